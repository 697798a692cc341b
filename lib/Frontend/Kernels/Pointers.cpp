//===- Pointers.cpp - Each pointer as an array and an offset --------------===//

#include "Aliases.h"
#include "Invariants.h"

#include "../SourceNames.h"

#include "Nu/Dialect/Markers.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

namespace llvm::nu {

using Roots = SmallVector<Value *, 1>;

/// What `pointer` may point into. Only with `includesNull` is nothing among
/// that.
static Roots findRoots(Value *pointer, bool includesNull = false) {
  Roots roots;
  SetVector<Value *> sources;
  sources.insert(pointer);
  for (size_t next = 0; next < sources.size(); ++next) {
    Value *source = sources[next];
    if (isa<GetElementPtrInst, FreezeInst>(source))
      sources.insert(cast<Instruction>(source)->getOperand(0));
    else if (auto *phi = dyn_cast<PHINode>(source))
      sources.insert_range(phi->incoming_values());
    else if (auto *select = dyn_cast<SelectInst>(source))
      sources.insert_range(drop_begin(select->operand_values()));
    else if (!isa<ConstantData>(source) || includesNull)
      roots.push_back(source);
  }
  return roots;
}

/// The pointer through which `inst` accesses memory, or null.
static Use *getAddress(Instruction &inst) {
  if (!isa<LoadInst, StoreInst, AtomicRMWInst>(inst))
    return nullptr;
  return &inst.getOperandUse(isa<StoreInst>(inst) ? 1 : 0);
}

//===----------------------------------------------------------------------===//
// Inputs
//===----------------------------------------------------------------------===//

static void passGlobals(Kernel &kernel) {
  SetVector<Constant *> constants;
  for (Instruction &inst : instructions(kernel.body))
    for (Value *operand : inst.operand_values())
      if (auto *constant = dyn_cast<Constant>(operand);
          constant && !isa<ConstantData, Function>(constant))
        constants.insert(constant);
  convertUsersOfConstantsToInstructions(
      filter_to_vector(constants, IsaPred<ConstantExpr>), kernel.body,
      /*RemoveDeadConstants=*/false, /*IncludeSelf=*/true);
  for (Instruction *inst : collect<Instruction>(*kernel.body))
    for (Use &operand : inst->operands())
      if (isa<GlobalVariable, GlobalAlias>(operand))
        operand = kernel.addInput(operand);
}

static void replaceWithInput(Instruction &inst, Kernel &kernel,
                             Invariants &invariants) {
  Value *input = invariants.getOnHost(&inst);
  kernel.names[input] = getSourceName(&inst);
  inst.replaceAllUsesWith(kernel.addInput(input));
}

/// Has the host load the pointers that globals and records hold.
static void hoistPointers(Kernel &kernel) {
  Invariants invariants(
      kernel, [](LoadInst &load) { return load.getType()->isPointerTy(); });
  for (Instruction *inst : collect<Instruction>(*kernel.body))
    if (isa<LoadInst, IntToPtrInst>(inst) && inst->getType()->isPointerTy() &&
        invariants.contains(inst))
      replaceWithInput(*inst, kernel, invariants);
}

/// Whether `load` may decide which memory the kernel touches.
static bool steersAccesses(LoadInst &load) {
  SetVector<Value *> derived;
  derived.insert(&load);
  for (size_t next = 0; next < derived.size(); ++next)
    derived.insert_range(derived[next]->users());
  return any_of(derived,
                IsaPred<GetElementPtrInst, BranchInst, SwitchInst, AssumeInst>);
}

/// Has the host read the variables, other than arrays, that the kernel does not
/// assign.
static void hoistVariables(Kernel &kernel) {
  auto getInput = [&](Value *root) {
    auto *parameter = dyn_cast<Argument>(root);
    return parameter ? kernel.getInput(*parameter) : nullptr;
  };
  SmallVector<Stretch> written = findWrittenStretches(kernel);
  // Where the host needs the value, `requireUnwritten` rules out the pointers.
  auto isWritten = [&](LoadInst &load, Value *variable) {
    return any_of(written, [&](const Stretch &stretch) {
      return getUnderlyingObject(stretch.base) == variable ||
             (kernel.hasBarrier && mayPointInto(stretch.base, variable) &&
              !steersAccesses(load));
    });
  };

  Invariants invariants(kernel, [&](LoadInst &load) {
    Value *input =
        getInput(load.getPointerOperand()->stripInBoundsConstantOffsets());
    Type *type = nullptr;
    if (auto *global = dyn_cast_or_null<GlobalVariable>(input))
      type = global->getValueType();
    else if (auto *variable = dyn_cast_or_null<AllocaInst>(input);
             variable && !variable->isArrayAllocation())
      type = variable->getAllocatedType();
    return type && !type->isArrayTy() && !load.getType()->isVectorTy() &&
           !isWritten(load, input);
  });
  for (LoadInst *load : collect<LoadInst>(*kernel.body))
    if (invariants.contains(load))
      replaceWithInput(*load, kernel, invariants);
}

/// Takes what the body's markers say of the host's pointers.
static void readArrayMarkers(Kernel &kernel) {
  Invariants invariants(kernel, [](LoadInst &) { return false; });
  for (CallInst *marker : collect<CallInst>(*kernel.body)) {
    bool isImage = getCalleeName(*marker) == markers::image;
    if (!isImage && getCalleeName(*marker) != markers::extent)
      continue;
    auto *parameter = dyn_cast<Argument>(marker->getArgOperand(0));
    if (Value *input = parameter ? kernel.getInput(*parameter) : nullptr) {
      if (isImage)
        kernel.images.insert(input);
      else if (invariants.contains(marker->getArgOperand(1)) &&
               !kernel.declaredBytes.contains(input))
        kernel.declaredBytes[input] =
            invariants.getOnHost(marker->getArgOperand(1));
    }
    marker->eraseFromParent();
  }
  for (Argument *array : kernel.getArrays()) {
    Value *input = kernel.getInput(*array);
    Value *object = getUnderlyingObject(input);
    auto *loaded = dyn_cast<LoadInst>(
        isa<FreezeInst>(object) ? cast<FreezeInst>(object)->getOperand(0)
                                : object);
    auto *global =
        dyn_cast<GlobalVariable>(loaded ? loaded->getPointerOperand() : object);
    if (findMarkerOn(*object, markers::image) ||
        (global && global->hasAttribute(markers::image)))
      kernel.images.insert(input);
    if (CallInst *marker = findMarkerOn(*input, markers::extent))
      kernel.declaredBytes.try_emplace(input, marker->getArgOperand(1));
    for (Value *named : {static_cast<Value *>(array), input, object})
      if (std::string &name = kernel.names[input]; name.empty())
        name = getSourceName(named);
  }
}

//===----------------------------------------------------------------------===//
// Offsets
//===----------------------------------------------------------------------===//

namespace {
class PointerResolver {
public:
  PointerResolver(Kernel &kernel, Refusals &refusals)
      : kernel(kernel), refusals(refusals) {}

  LogicalResult check();
  void run();

private:
  /// A pointer is the root of some number, where zero is none, plus an offset.
  enum class Part : uint8_t { Root, Offset };

  LogicalResult checkAccess(Instruction &inst, const Roots &roots);
  void passAddresses();
  Value *get(Part part, Value *pointer);
  Value *computeOffset(GetElementPtrInst &gep);
  Value *choose(IRBuilder<> &builder, Value *pointer,
                function_ref<Value *(Value *)> ofRoot, bool includesNull);
  Value *getNumber(IRBuilder<> &builder, Value *pointer);
  void rewriteAccess(Instruction &inst, Use &address);
  Value *rewriteComparison(ICmpInst &test);

  Kernel &kernel;
  Refusals &refusals;
  SetVector<Value *> numberedRoots;
  DenseMap<Value *, Value *> parts[2];
  /// For each of the host's pointers, the parameter that holds it as a number.
  DenseMap<Value *, unsigned> addresses;
};
} // namespace

LogicalResult PointerResolver::checkAccess(Instruction &inst,
                                           const Roots &roots) {
  auto getClass = [&](Value *root) {
    return isa<AllocaInst>(root) ? 0 : 1 + (root == kernel.getGroupMemory());
  };
  if (!all_equal(map_range(roots, getClass)))
    return refusals.add(
        inst, "a pointer in a kernel stays within private, work-group or "
              "global memory, but this may reach two of them");
  for (Value *root : roots)
    if (auto *array = dyn_cast<Argument>(root);
        array && !isa<LoadInst>(inst) &&
        kernel.images.contains(kernel.getInput(*array)))
      return refusals.add(
          inst, "a kernel cannot write to the image '" +
                    kernel.names.lookup(kernel.getInput(*array)) + "'");
  return success();
}

LogicalResult PointerResolver::check() {
  for (Instruction &inst : instructions(kernel.body)) {
    if (auto *store = dyn_cast<StoreInst>(&inst);
        store && store->getValueOperand()->getType()->isPointerTy())
      return refusals.add(inst,
                          "a kernel cannot store a pointer; keep an index, or "
                          "a pointer of its own for each work-item");
    if (inst.getType()->isPointerTy() &&
        !isa<AllocaInst, GetElementPtrInst, PHINode, SelectInst, FreezeInst>(
            inst))
      return refusals.add(inst,
                          "a kernel cannot follow a pointer that it computes "
                          "or picks from memory; use one array and indices");
    if (!isa<CallInst>(inst) &&
        any_of(inst.operand_values(), IsaPred<Function>))
      return refusals.add(inst,
                          "a kernel cannot use the address of a function");
  }
  for (Instruction &inst : instructions(kernel.body))
    if (Use *address = getAddress(inst);
        address && failed(checkAccess(inst, findRoots(*address))))
      return failure();
  return success();
}

Value *PointerResolver::computeOffset(GetElementPtrInst &gep) {
  Value *offset = get(Part::Offset, gep.getPointerOperand());
  IRBuilder<> builder(&gep);
  SmallMapVector<Value *, APInt, 4> terms;
  APInt constant(64, 0);
  gep.collectOffset(gep.getDataLayout(), 64, terms, constant);
  auto add = [&](Value *term) {
    offset = offset == builder.getInt64(0)
                 ? term
                 : builder.CreateAdd(offset, term, "", /*HasNUW=*/false,
                                     gep.hasNoUnsignedSignedWrap());
  };
  for (auto &[index, stride] : terms)
    add(builder.CreateMul(
        builder.CreateSExtOrTrunc(index, builder.getInt64Ty()),
        builder.getInt(stride), "",
        /*HasNUW=*/false, gep.hasNoUnsignedSignedWrap()));
  if (!constant.isZero())
    add(builder.getInt(constant));
  return offset;
}

Value *PointerResolver::get(Part part, Value *pointer) {
  DenseMap<Value *, Value *> &known = parts[static_cast<int>(part)];
  if (Value *found = known.lookup(pointer))
    return found;
  Type *type = Type::getInt64Ty(pointer->getContext());
  Value *result = nullptr;
  if (auto *phi = dyn_cast<PHINode>(pointer)) {
    PHINode *twin = PHINode::Create(type, phi->getNumIncomingValues(), "",
                                    phi->getIterator());
    known[pointer] = twin;
    for (auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks()))
      twin->addIncoming(get(part, value), block);
    result = twin;
  } else if (auto *select = dyn_cast<SelectInst>(pointer)) {
    result = IRBuilder<>(select).CreateSelect(
        select->getCondition(), get(part, select->getTrueValue()),
        get(part, select->getFalseValue()));
  } else if (isa<GetElementPtrInst>(pointer) && part == Part::Offset) {
    result = computeOffset(cast<GetElementPtrInst>(*pointer));
  } else if (isa<GetElementPtrInst, FreezeInst>(pointer)) {
    result = get(part, cast<Instruction>(pointer)->getOperand(0));
  } else if (part == Part::Offset || isa<ConstantData>(pointer)) {
    result = ConstantInt::get(type, 0);
  } else {
    numberedRoots.insert(pointer);
    result = ConstantInt::get(type, find(numberedRoots, pointer) -
                                        numberedRoots.begin() + 1);
  }
  return known.try_emplace(pointer, result).first->second;
}

/// `ofRoot` of the root that `pointer` has at run time.
Value *PointerResolver::choose(IRBuilder<> &builder, Value *pointer,
                               function_ref<Value *(Value *)> ofRoot,
                               bool includesNull) {
  Value *chosen = nullptr;
  for (Value *root : findRoots(pointer, includesNull))
    chosen = chosen ? builder.CreateSelect(
                          builder.CreateICmpEQ(get(Part::Root, pointer),
                                               get(Part::Root, root)),
                          ofRoot(root), chosen)
                    : ofRoot(root);
  return chosen;
}

/// The host's address, or for other memory a number that no other has.
Value *PointerResolver::getNumber(IRBuilder<> &builder, Value *pointer) {
  auto ofRoot = [&](Value *root) -> Value * {
    auto *parameter = dyn_cast<Argument>(root);
    if (Value *input = parameter ? kernel.getInput(*parameter) : nullptr)
      return kernel.body->getArg(addresses.at(input));
    return builder.CreateShl(builder.CreateNeg(get(Part::Root, root)), 32);
  };
  return builder.CreateAdd(
      choose(builder, pointer, ofRoot, /*includesNull=*/true),
      get(Part::Offset, pointer));
}

Value *PointerResolver::rewriteComparison(ICmpInst &test) {
  IRBuilder<> builder(&test);
  Value *left = test.getOperand(0), *right = test.getOperand(1);
  if (Roots roots = findRoots(left);
      roots.size() == 1 && roots == findRoots(right) && test.isRelational())
    return builder.CreateICmp(test.getSignedPredicate(),
                              get(Part::Offset, left),
                              get(Part::Offset, right));
  return builder.CreateICmp(test.getPredicate(), getNumber(builder, left),
                            getNumber(builder, right));
}

void PointerResolver::rewriteAccess(Instruction &inst, Use &address) {
  Roots roots = findRoots(address);
  if (roots.empty()) {
    inst.replaceAllUsesWith(PoisonValue::get(inst.getType()));
    inst.eraseFromParent();
    return;
  }
  IRBuilder<> builder(&inst);
  Value *offset = get(Part::Offset, address);
  address = builder.CreatePtrAdd(
      choose(builder, address, std::identity(), /*includesNull=*/false),
      offset);
  auto *update = dyn_cast<AtomicRMWInst>(&inst);
  if (!update)
    setLoadStoreAlignment(&inst,
                          std::min(getLoadStoreAlignment(&inst), maxAlignment));
  if (update && isa<AllocaInst>(roots.front()))
    lowerAtomicRMWInst(update);
  if (isa<AllocaInst>(roots.front()) ||
      roots.front() == kernel.getGroupMemory())
    return;
  Type *type = update ? update->getType() : getLoadStoreType(&inst);
  kernel.accesses.push_back({&inst, map_to_vector<1>(roots, CastTo<Argument>),
                             offset,
                             inst.getDataLayout().getTypeStoreSize(type)});
}

static bool readsAddress(Instruction &inst) {
  return isa<PtrToIntInst, ICmpInst>(inst) &&
         inst.getOperand(0)->getType()->isPointerTy();
}

void PointerResolver::passAddresses() {
  if (none_of(instructions(kernel.body), readsAddress))
    return;
  IRBuilder<> host(kernel.site);
  for (Value *input : map_to_vector(kernel.getArrays(), [&](Argument *array) {
         return kernel.getInput(*array);
       }))
    addresses[input] =
        cast<Argument>(kernel.addInput(host.CreateFreeze(
                           host.CreatePtrToInt(input, host.getInt64Ty()))))
            ->getArgNo();
}

void PointerResolver::run() {
  passAddresses();
  SmallVector<Instruction *> originals = collect<Instruction>(*kernel.body),
                             pointers;
  for (Instruction *inst : originals) {
    if (Use *address = getAddress(*inst)) {
      rewriteAccess(*inst, *address);
    } else if (readsAddress(*inst)) {
      IRBuilder<> builder(inst);
      auto *test = dyn_cast<ICmpInst>(inst);
      inst->replaceAllUsesWith(
          test ? rewriteComparison(*test)
               : builder.CreateZExtOrTrunc(
                     getNumber(builder, inst->getOperand(0)), inst->getType()));
      pointers.push_back(inst);
    } else if (inst->getType()->isPointerTy() && !isa<AllocaInst>(inst)) {
      pointers.push_back(inst);
    }
  }
  for (Instruction *inst : pointers)
    inst->dropAllReferences();
  for (Instruction *inst : pointers)
    inst->eraseFromParent();
}

LogicalResult resolvePointers(Kernel &kernel, Refusals &refusals) {
  passGlobals(kernel);
  hoistPointers(kernel);
  hoistVariables(kernel);
  readArrayMarkers(kernel);
  runPasses(*kernel.body, "early-cse,adce");
  PointerResolver resolver(kernel, refusals);
  if (failed(resolver.check()) ||
      failed(checkMemoryClasses(kernel, refusals)) ||
      failed(requireUnwritten(kernel, refusals)))
    return failure();
  resolver.run();
  return success();
}

} // namespace llvm::nu
