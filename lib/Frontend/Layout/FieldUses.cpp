//===- FieldUses.cpp - Shows that each use is of one field ----------------===//

#include "FieldUses.h"

#include "../DirectedLoops.h"
#include "../Fortran/Descriptors.h"
#include "../Fortran/Fortran.h"
#include "../SourceNames.h"

#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace llvm::nu {

using namespace PatternMatch;

/// Of a function that is inlined because it is passed a record.
constexpr unsigned maxInlinedSize = 5000;
/// Each call on the way to a field takes a few rounds.
constexpr unsigned maxRounds = 48;

/// "it is passed to 'f'".
static Prevention describePassing(CallBase &call) {
  Function *callee = call.getCalledFunction();
  StringRef name = callee ? callee->getName() : "";
  if (name.starts_with("_FortranAio"))
    return {"whole records of it are read or written as data", &call};
  if (name.starts_with("_FortranAAssign"))
    return {"flang's library assigns to or from it as a whole", &call};
  if (name == "_FortranAInitialize")
    return {"its type has default values, which only a saved array can keep",
            &call};
  if (!callee)
    return {"it is passed to a function through a pointer", &call};
  name.consume_front("_FortranA");
  return {"it is passed to '" +
              getFunctionName(name, isFortran(*call.getModule())) +
              "', which would expect the old layout",
          &call};
}

static Prevention describeEscape(Instruction &user) {
  if (auto *call = dyn_cast<CallBase>(&user))
    return describePassing(*call);
  if (isa<PHINode, SelectInst>(user))
    return {"it is reached through a pointer that may also point to other data",
            &user};
  return {isa<StoreInst, InsertValueInst>(user) ? "its address is stored"
          : isa<ReturnInst>(user) ? "its address is returned"
                                  : "its address is used as a value",
          &user};
}

/// Leaves only instructions as the users of `storage`.
static std::optional<Prevention> exposeUses(Value &storage) {
  auto *global = dyn_cast<GlobalVariable>(&storage);
  if (!global)
    return std::nullopt;
  convertUsersOfConstantsToInstructions({global});
  global->removeDeadConstantUsers();
  if (all_of(global->users(), IsaPred<Instruction>))
    return std::nullopt;
  return Prevention{"its address is in the initial value of a variable"};
}

/// `pointer` lies `offset` bytes into the descriptor or into a copy of it.
static std::optional<Prevention>
followDescriptor(Value &pointer, int64_t offset, Value &original,
                 SmallPtrSetImpl<Value *> &seen,
                 SmallVectorImpl<Value *> &loads) {
  static constexpr StringLiteral harmless[] = {
      "_FortranAAllocatableSetBounds", "_FortranAAllocatableAllocate",
      "_FortranAAllocatableDeallocate"};
  if (!seen.insert(&pointer).second)
    return std::nullopt;
  for (Use &use : pointer.uses()) {
    auto &user = *cast<Instruction>(use.getUser());
    std::optional<Prevention> prevention;
    auto *copy = dyn_cast<MemCpyInst>(&user);
    auto *call = dyn_cast<CallBase>(&user);
    if (auto *gep = dyn_cast<GetElementPtrInst>(&user)) {
      APInt added(64, 0);
      // Only the dimensions are looked up by a number from the run.
      if (!gep->accumulateConstantOffset(user.getDataLayout(), added))
        added = 1;
      prevention = followDescriptor(user, offset + added.getSExtValue(),
                                    original, seen, loads);
    } else if (isa<LoadInst>(user) && !user.getType()->isAggregateType()) {
      if (offset == 0)
        loads.push_back(&user);
    } else if (copy && use.getOperandNo() == 1 &&
               isa<AllocaInst>(copy->getRawDest()) && offset == 0) {
      prevention =
          followDescriptor(*copy->getRawDest(), 0, original, seen, loads);
    } else if (copy && use.getOperandNo() == 0) {
      // It starts out unallocated, and a copy of it holds nothing else.
      Value *source = copy->getRawSource();
      auto *value = dyn_cast_or_null<Constant>(descriptor::findValue(*source));
      if (source != &original &&
          !(value && value->getAggregateElement(0u)->isNullValue()))
        prevention = {"it is given other storage", &user};
    } else if (!call ||
               !is_contained(harmless, call->getCalledOperand()->getName())) {
      prevention = describeEscape(user);
    }
    if (prevention)
      return prevention;
  }
  return std::nullopt;
}

std::optional<Prevention> findAddressLoads(Value &descriptor,
                                           SmallVectorImpl<Value *> &loads) {
  SmallPtrSet<Value *, 16> seen;
  if (std::optional<Prevention> prevention = exposeUses(descriptor))
    return prevention;
  return followDescriptor(descriptor, 0, descriptor, seen, loads);
}

StoreInst *findDescriptorStore(InsertValueInst &part) {
  Instruction *last = &part;
  while (isa<InsertValueInst>(last) && last->hasOneUse())
    last = last->user_back();
  return dyn_cast<StoreInst>(last);
}

namespace {
/// One round of the search.
class UseFinder {
public:
  UseFinder(const Record &record, FieldUses &uses)
      : record(record), uses(uses) {}

  void follow(Value &pointer, const FieldAddress &address);
  /// Makes some of the repairs, or without patience gives up on the first.
  std::optional<Prevention> repair(bool hasPatience);

  /// The first use that nothing here can help.
  std::optional<Prevention> prevention;
  /// Changes that bring uses closer to fields, by what they change. Each
  /// returns whether it worked.
  MapVector<Value *, std::function<bool()>> repairs;

private:
  void visit(Use &use, const FieldAddress &address);
  void visitOffset(GetElementPtrInst &gep, FieldAddress address);
  void trackMember(GetElementPtrInst &gep, int64_t offset,
                   FieldAddress &address) const;
  void visitAccess(Use &use, const FieldAddress &address, Type *type);
  void visitCall(Use &use, const FieldAddress &address);
  void visitDescriptor(Use &use, const FieldAddress &address);
  bool isWithinCell(const FieldAddress &address, uint64_t bytes) const;
  bool isScalarComponent(Value &pointer, const FieldAddress &address) const;
  void prevent(Prevention found) {
    if (!prevention)
      prevention = std::move(found);
  }

  const Record &record;
  FieldUses &uses;
};
} // namespace

bool stepsOverRecords(FieldAddress::Term term, const Record &record) {
  return (term.stride == 1 ? findFactor(term.value) : term.stride) %
             record.bytes ==
         0;
}

/// Whether the `bytes` at `address` lie in one cell of one field, whatever the
/// values of its terms.
bool UseFinder::isWithinCell(const FieldAddress &address,
                             uint64_t bytes) const {
  Cell cell = record.find(address.offset);
  return cell.field && !address.mayCrossMembers &&
         bytes <= static_cast<uint64_t>(cell.field->bytes - cell.rest) &&
         all_of(address.terms, [&](FieldAddress::Term term) {
           return stepsOverRecords(term, record) ||
                  cell.field->findDimension(term.stride);
         });
}

/// C keeps a pointer to a member within that member, but its address does not
/// always tell which one that is. `gep` adds `offset` and terms to `address`.
void UseFinder::trackMember(GetElementPtrInst &gep, int64_t offset,
                            FieldAddress &address) const {
  if (gep.getNumIndices() == 0 || isFortran(*gep.getModule()))
    return;
  auto getBytes = [&](Type *type) {
    return static_cast<int64_t>(gep.getDataLayout().getTypeAllocSize(type));
  };
  auto locate = [&](int64_t place) {
    return std::pair(divideFloorSigned(place, record.bytes),
                     record.find(place).field);
  };
  Type *source = gep.getSourceElementType();
  if (Value *step = gep.getOperand(1); !isa<Constant>(step))
    address.mayCrossMembers |=
        address.isBetweenMembers &&
        !stepsOverRecords({step, getBytes(source)}, record);
  if (!gep.hasAllConstantIndices())
    address.isBetweenMembers = false;
  else if (offset != 0)
    address.isBetweenMembers =
        !(source->isStructTy() && gep.getNumIndices() > 1) &&
        getBytes(gep.getResultElementType()) % record.bytes != 0 &&
        locate(address.offset) != locate(address.offset + offset);
}

void UseFinder::visitOffset(GetElementPtrInst &gep, FieldAddress address) {
  SmallMapVector<Value *, APInt, 4> terms;
  APInt offset(64, 0);
  if (gep.getType()->isVectorTy() ||
      gep.getDataLayout().getIndexTypeSizeInBits(gep.getType()) != 64 ||
      !gep.collectOffset(gep.getDataLayout(), 64, terms, offset))
    return prevent(describeEscape(gep));
  trackMember(gep, offset.getSExtValue(), address);
  address.offset += offset.getSExtValue();
  for (auto &[value, stride] : terms) {
    // A pointer to bytes may run through a whole record.
    if (gep.getSourceElementType()->isIntegerTy(8) &&
        findFactor(value) % record.bytes != 0)
      return prevent({"it is reached as bytes", &gep});
    address.terms.push_back({value, stride.getSExtValue()});
  }
  uses.leftovers.push_back(&gep);
  follow(gep, address);
}

void UseFinder::visitAccess(Use &use, const FieldAddress &address, Type *type) {
  auto &user = *cast<Instruction>(use.getUser());
  if (isWithinCell(address, user.getDataLayout().getTypeStoreSize(type)))
    uses.operands.emplace_back(&use, address);
  else if (!isWithinCell(address, 1) || user.isAtomic() || user.isVolatile())
    prevent({"this access may reach more than one field", &user});
  else
    repairs.try_emplace(&user, [&use, type] {
      goThroughCopy(use, type);
      return true;
    });
}

/// Fortran lets a callee reach nothing through such an argument but itself.
bool UseFinder::isScalarComponent(Value &pointer,
                                  const FieldAddress &address) const {
  const Field *field = record.find(address.offset).field;
  auto *gep = dyn_cast<GetElementPtrInst>(&pointer);
  return isWithinCell(address, 1) && field->dimensions.empty() &&
         (!field->comesFirst ||
          (gep && gep->getSourceElementType()->isStructTy() &&
           gep->getResultElementType() == field->type));
}

static bool canInline(CallBase &call) {
  Function *callee = call.getCalledFunction();
  return callee && !callee->isDeclaration() && !callee->isInterposable() &&
         callee != call.getFunction() &&
         callee->getInstructionCount() <= maxInlinedSize &&
         callee->getFnAttribute("target-features") ==
             call.getFunction()->getFnAttribute("target-features") &&
         isInlineViable(*callee).isSuccess();
}

static bool inlineCall(CallBase &call) {
  Function &caller = *call.getFunction();
  InlineFunctionInfo info;
  if (!InlineFunction(call, info, /*MergeAttributes=*/true, nullptr,
                      /*InsertLifetime=*/false)
           .isSuccess())
    return false;
  if (isFortran(*caller.getParent()))
    weakenInlinedTags(caller, caller.getName());
  return true;
}

void UseFinder::visitCall(Use &use, const FieldAddress &address) {
  auto &call = *cast<CallBase>(use.getUser());
  Function *callee = call.getCalledFunction();
  if (!call.isArgOperand(&use))
    return prevent(describeEscape(call));
  if (auto *transfer = dyn_cast<MemIntrinsic>(&call)) {
    auto *length = dyn_cast<ConstantInt>(transfer->getLength());
    if (length && isWithinCell(address, length->getZExtValue()))
      uses.operands.emplace_back(&use, address);
    else
      repairs.try_emplace(&call, [transfer, address, &record = record] {
        return splitTransfer(*transfer, address, record);
      });
  } else if (isMarker(call) && isWithinCell(address, 1)) {
    uses.operands.emplace_back(&use, address);
  } else if (Type *type = call.getParamByValType(use.getOperandNo())) {
    repairs.try_emplace(&call, [&use, type] {
      goThroughCopy(use, type);
      return true;
    });
  } else if (isFortran(*call.getModule()) &&
             (isScalarComponent(*use, address) ||
              (callee && callee->getName().starts_with("_FortranAio") &&
               isWithinCell(address, 1) &&
               record.find(address.offset).field->dimensions.empty()))) {
    uses.operands.emplace_back(&use, address);
  } else if (canInline(call)) {
    repairs.try_emplace(&call, [&call] { return inlineCall(call); });
  } else {
    prevent(describePassing(call));
  }
}

/// The call that the descriptor which `store` writes is for, if there is one.
static CallBase *findReader(StoreInst &store) {
  Value *home = store.getPointerOperand();
  if (!isa<AllocaInst>(home))
    return nullptr;
  for (User *user : home->users()) {
    auto *copy = dyn_cast<MemCpyInst>(user);
    if (copy && isa<AllocaInst>(copy->getRawDest()))
      for (User *next : copy->getRawDest()->users())
        if (isa<CallBase>(next) && !isa<IntrinsicInst>(next))
          return cast<CallBase>(next);
    if (!copy && isa<CallBase>(user))
      return cast<CallBase>(user);
  }
  return nullptr;
}

/// A section such as `a(2:n)%x` gets new strides, which its readers follow.
void UseFinder::visitDescriptor(Use &use, const FieldAddress &address) {
  auto &part = *cast<InsertValueInst>(use.getUser());
  std::optional<unsigned> rank = descriptor::getRank(part.getType());
  StoreInst *store = findDescriptorStore(part);
  if (!rank || !store)
    return prevent(describeEscape(part));
  Value *whole = store->getValueOperand();
  CallBase *reader = findReader(*store);
  auto *bytes = dyn_cast_or_null<ConstantInt>(descriptor::getBytes(whole));
  bool isOneField = bytes && !descriptor::isOfRecords(whole) &&
                    isWithinCell(address, bytes->getZExtValue());
  // Other code may take a component's own elements to be contiguous.
  bool isForLibrary =
      reader &&
      reader->getCalledOperand()->getName().starts_with("_FortranAio");
  for (unsigned d = 0; d < *rank && isOneField; ++d) {
    Value *stride = descriptor::getStride(whole, d);
    isOneField = stride && (findFactor(stride) % record.bytes == 0 ||
                            (isForLibrary && isa<ConstantInt>(stride) &&
                             record.find(address.offset)
                                 .field->findDimension(findFactor(stride))));
  }
  if (isOneField)
    uses.operands.emplace_back(&use, address);
  else if (reader && canInline(*reader))
    repairs.try_emplace(reader, [reader] { return inlineCall(*reader); });
  else
    prevent(reader ? describePassing(*reader)
                   : Prevention{"a pointer or a section is made of it", store});
}

static bool promote(AllocaInst &variable) {
  DominatorTree dominators(*variable.getFunction());
  PromoteMemToReg(&variable, dominators);
  return true;
}

void UseFinder::visit(Use &use, const FieldAddress &address) {
  auto &user = *cast<Instruction>(use.getUser());
  auto *store = dyn_cast<StoreInst>(&user);
  auto *variable =
      store ? dyn_cast<AllocaInst>(store->getPointerOperand()) : nullptr;
  auto isNullTest = [](User *test) {
    return match(test, m_ICmp(m_Value(), m_Zero()));
  };
  if (auto *gep = dyn_cast<GetElementPtrInst>(&user))
    visitOffset(*gep, address);
  else if (isa<LoadInst>(user) || (store && use.getOperandNo() == 1))
    visitAccess(use, address, getLoadStoreType(&user));
  else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(user) &&
           use.getOperandNo() == 0)
    visitAccess(use, address, user.getOperand(1)->getType());
  else if (isa<LifetimeIntrinsic>(user))
    uses.leftovers.push_back(&user);
  else if (isa<CallBase>(user))
    visitCall(use, address);
  else if (isa<InsertValueInst>(user))
    visitDescriptor(use, address);
  else if (variable && variable->isStaticAlloca() &&
           isAllocaPromotable(variable))
    repairs.try_emplace(variable, [variable] { return promote(*variable); });
  else if (isa<PHINode>(user) ||
           (isa<ICmpInst>(user) && !isa<LoadInst>(address.root)))
    repairs.try_emplace(&user, [&user, address, &record = record] {
      return replaceWithSubscripts(user, address, record);
    });
  // Whether an array is allocated has nothing to do with its layout.
  else if (!isa<LoadInst>(use) ||
           !(isNullTest(&user) ||
             (isa<PtrToIntInst>(user) && all_of(user.users(), isNullTest))))
    prevent(describeEscape(user));
}

void UseFinder::follow(Value &pointer, const FieldAddress &address) {
  // Uses are listed last to first.
  SmallVector<Use *> all(make_pointer_range(pointer.uses()));
  for (Use *use : reverse(all))
    visit(*use, address);
}

std::optional<Prevention> UseFinder::repair(bool hasPatience) {
  // These replace values that the other repairs may hold, so those wait.
  auto getUrgency = [](Value *subject) {
    return isa<AllocaInst>(subject)          ? 2
           : isa<PHINode, ICmpInst>(subject) ? 1
                                             : 0;
  };
  int urgency = *max_element(map_range(make_first_range(repairs), getUrgency));
  SmallVector<std::pair<WeakVH, std::function<bool()>>, 0> due;
  for (auto &[subject, change] : repairs)
    if (getUrgency(subject) == urgency)
      due.emplace_back(subject, change);
  for (auto &[subject, change] : due) {
    if (!subject || (hasPatience && change()))
      continue;
    auto &inst = cast<Instruction>(*subject);
    if (isa<MemIntrinsic>(inst))
      return Prevention{"this copies or sets bytes that are not whole fields "
                        "or small records",
                        &inst};
    return describeEscape(inst);
  }
  return std::nullopt;
}

/// Takes out of flang's hands what it does with descriptors of `roots`.
static void resolveDescriptors(ArrayRef<Value *> roots) {
  SetVector<Function *> functions;
  for (Value *root : roots)
    for (User *user : root->users())
      functions.insert(cast<Instruction>(user)->getFunction());
  for (Function *function : functions) {
    if (!isFortran(*function->getParent()))
      continue;
    expandAssignments(*function, AssignmentsOf::AllRecords);
    descriptor::forwardAll(*function);
  }
}

static std::optional<Prevention> findRoots(const DeclaredArray &array,
                                           SmallVectorImpl<Value *> &roots) {
  roots.clear();
  if (descriptor::getRank(array.getType()))
    return findAddressLoads(*array.storage, roots);
  roots.push_back(array.storage);
  return exposeUses(*array.storage);
}

std::optional<Prevention> findFieldUses(const DeclaredArray &array,
                                        const Record &record, FieldUses &uses) {
  for (unsigned round = 0;; ++round) {
    SmallVector<Value *> roots;
    if (std::optional<Prevention> prevention = findRoots(array, roots))
      return prevention;
    resolveDescriptors(roots);
    if (std::optional<Prevention> prevention = findRoots(array, roots))
      return prevention;

    uses = {};
    UseFinder finder(record, uses);
    for (Value *root : roots)
      finder.follow(*root, {root});
    if (finder.prevention || finder.repairs.empty())
      return finder.prevention;
    if (std::optional<Prevention> prevention = finder.repair(round < maxRounds))
      return prevention;
  }
}

} // namespace llvm::nu
