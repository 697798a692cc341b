//===- Subjects.cpp - What claims about a nest can name -------------------===//

#include "Subjects.h"

#include "../Effects.h"
#include "../Facts.h"
#include "../Fortran/Fortran.h"
#include "../SourceNames.h"

#include "Nu/Dialect/Markers.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

namespace llvm::nu {

constexpr unsigned maxDepth = 8;

/// Whether the expression of `value` can be written again in front of `nest`.
static bool canRepeat(Value *value, const Loop &nest, unsigned depth = 0) {
  auto *inst = dyn_cast<Instruction>(value);
  if (!inst || !nest.contains(inst))
    return true;
  return depth < maxDepth && isa<LoadInst, GetElementPtrInst, CastInst>(inst) &&
         !inst->isVolatile() &&
         all_of(
             inst->operand_values(),
             [&](Value *operand) {
               return canRepeat(operand, nest, depth + 1);
             });
}

/// What `pointer` is computed from, also if it moves with a loop. Null if there
/// are several such.
static Value *findBase(Value *pointer) {
  SmallVector<const Value *> bases;
  getUnderlyingObjects(pointer, bases, nullptr, /*MaxLookup=*/0);
  return bases.size() == 1 ? const_cast<Value *>(bases.front()) : nullptr;
}

/// Whether `value` goes into the computation of a user that `isWanted`.
static bool leadsTo(Value &value, function_ref<bool(User &)> isWanted) {
  constexpr unsigned maxSearched = 64;
  SetVector<Value *> reached;
  reached.insert(&value);
  for (unsigned i = 0; i < reached.size() && i < maxSearched; ++i) {
    for (User *user : reached[i]->users()) {
      if (isWanted(*user))
        return true;
      if (isa<CastInst, BinaryOperator, IntrinsicInst>(user))
        reached.insert(user);
    }
  }
  return false;
}

void Subjects::addAccess(Instruction &access) {
  Value *base = findBase(getLoadStorePointerOperand(&access));
  bool hasRows = isa_and_present<LoadInst>(base) && !canRepeat(base, nest);
  if (hasRows)
    base = findBase(cast<LoadInst>(base)->getPointerOperand());
  if (!base || !canRepeat(base, nest) ||
      getLoadStoreType(&access)->isPointerTy())
    return;
  std::string name = getSourceName(base);
  if (name.empty())
    name = getVariableName(base, *access.getFunction());
  // A variable that lies in memory is no array.
  if (name.empty() || canRepeat(getLoadStorePointerOperand(&access), nest))
    return;
  Array &array = arrays.try_emplace(name, Array{base}).first->second;
  if (array.base && !isSameExpression(array.base, base))
    array.base = nullptr;
  array.hasRows |= hasRows;
  array.isWritten |= isa<StoreInst>(access);
  array.holdsSubscripts |=
      access.getType()->isIntegerTy() &&
      leadsTo(access, [](User &user) { return isa<GetElementPtrInst>(user); });
  array.isCompared |=
      leadsTo(access, [](User &user) { return isa<CmpInst>(user); });
}

void Subjects::addInteger(Value *value, unsigned depth) {
  auto *inst = dyn_cast<Instruction>(value);
  if (!value->getType()->isIntegerTy() || isa<Constant>(value) ||
      !is_contained({8u, 16u, 32u, 64u},
                    value->getType()->getIntegerBitWidth()) ||
      (inst && nest.contains(inst) &&
       !(isa<LoadInst>(inst) && canRepeat(inst, nest))))
    return;
  if (std::string name = getSourceName(value); !name.empty())
    integers[name].insert(value);
  if (isa<CastInst, BinaryOperator>(value) && depth < maxDepth)
    for (Value *operand : inst->operand_values())
      addInteger(operand, depth + 1);
}

void Subjects::addSum(StringRef name, Value *old, Value *next) {
  auto passesOn = [&](Value *value) {
    auto *inst = dyn_cast<Instruction>(value);
    return inst && inst != old && nest.contains(inst) &&
           inst->getType() == old->getType() &&
           (isa<PHINode, SelectInst, BinaryOperator>(inst) ||
            (isa<IntrinsicInst>(inst) &&
             cast<IntrinsicInst>(inst)->getIntrinsicID() ==
                 Intrinsic::fmuladd));
  };
  SetVector<Value *> later, earlier;
  later.insert(old);
  for (unsigned i = 0; i < later.size(); ++i)
    for (User *user : later[i]->users())
      if (passesOn(user))
        later.insert(user);
  auto isOnTheWay = [&](Value *value) {
    return value != old && later.contains(value);
  };
  if (name.empty() || !isOnTheWay(next))
    return;
  earlier.insert(next);
  for (unsigned i = 0; i < earlier.size(); ++i) {
    auto *inst = cast<Instruction>(earlier[i]);
    if (!isa<PHINode, SelectInst>(inst))
      sums[name.str()].insert(inst);
    for (Value *operand : inst->operand_values())
      if (isOnTheWay(operand))
        earlier.insert(operand);
  }
}

void Subjects::addCall(CallBase &call) {
  Function *callee = call.getCalledFunction();
  if (!callee || !(isOpaqueCall(call) || isAssumedPure(call)) ||
      !takesNumbers(call) || callee->getName().starts_with("nu."))
    return;
  // Such a call is made for its effect, as those of `rand` and `putchar` are.
  if (call.use_empty() || call.arg_empty())
    return;
  // Any other is inlined once nothing else stands in the way.
  if (callee->isDeclaration() || callee->hasFnAttribute(Attribute::NoInline) ||
      any_of(instructions(callee), isOpaqueCall))
    callees.try_emplace(
        getFunctionName(callee->getName(), isFortran(*call.getModule())),
        callee);
}

Subjects::Subjects(Loop &nest) : nest(nest) {
  for (Loop *loop : nest.getLoopsInPreorder())
    for (PHINode &phi : loop->getHeader()->phis())
      if (phi.getType()->isFloatingPointTy() && loop->getLoopLatch())
        addSum(getSourceName(&phi), &phi,
               phi.getIncomingValueForBlock(loop->getLoopLatch()));
  for (BasicBlock *block : nest.blocks()) {
    for (Instruction &inst : *block) {
      for (Value *operand : inst.operand_values())
        addInteger(operand, 0);
      if (auto *call = dyn_cast<CallBase>(&inst))
        addCall(*call);
      if (isa<LoadInst, StoreInst>(inst))
        addAccess(inst);
      auto *store = dyn_cast<StoreInst>(&inst);
      Value *base = store ? findBase(store->getPointerOperand()) : nullptr;
      if (!base || !getLoadStoreType(store)->isFloatingPointTy())
        continue;
      for (Instruction &other : make_range(block->begin(), inst.getIterator()))
        if (auto *load = dyn_cast<LoadInst>(&other);
            load && isSameExpression(load->getPointerOperand(),
                                     store->getPointerOperand()))
          addSum(getVariableName(base, *inst.getFunction()), load,
                 store->getValueOperand());
    }
  }
}

SmallVector<Claim, 0> Subjects::propose() const {
  SmallVector<Claim, 0> claims;
  for (const std::string &name : make_first_range(sums))
    claims.push_back({std::nullopt, {name}});
  Claim apart{Fact::NoAlias};
  for (const auto &[name, array] : arrays) {
    if (!array.base)
      continue;
    if (array.isCompared && array.isWritten)
      claims.push_back({Fact::NonNegative, {name}});
    else if (array.isCompared)
      claims.insert(claims.begin() + std::ssize(sums),
                    {Fact::NonNegative, {name}});
    if (array.hasRows)
      continue;
    if (array.holdsSubscripts && !array.isWritten)
      claims.push_back({Fact::Distinct, {name}});
    apart.names.push_back(name);
  }
  if (apart.names.size() > 1)
    claims.push_back(apart);
  return claims;
}

std::optional<StringRef> Subjects::findUnknown(const Claim &claim) const {
  for (const std::string &name : claim.names) {
    Array array = arrays.lookup(name);
    bool isKnown =
        !claim.fact                     ? sums.contains(name)
        : claim.fact == Fact::Condition ? integers.contains(name)
        : claim.fact == Fact::Pure
            ? callees.contains(name)
            : array.base && (!array.hasRows || claim.fact == Fact::NonNegative);
    if (!isKnown)
      return name;
  }
  return std::nullopt;
}

std::string Subjects::listAll() const {
  return join(concat<const std::string>(make_first_range(arrays),
                                        make_first_range(integers),
                                        make_first_range(sums)),
              " ");
}

//===----------------------------------------------------------------------===//
// Supposition
//===----------------------------------------------------------------------===//

Supposition::Supposition(PreparedFunction &function, const Subjects &subjects,
                         ArrayRef<Claim> claims)
    : function(function), subjects(subjects),
      builder(function.copy.getContext(), ConstantFolder(),
              IRBuilderCallbackInserter(
                  [this](Instruction *inst) { added.push_back(inst); })) {
  builder.SetInsertPoint(subjects.nest.getLoopPreheader()->getTerminator());
  builder.SetCurrentDebugLocation(subjects.nest.getStartLoc());
  for (const Claim &claim : claims)
    state(claim);
  reread();
}

Supposition::~Supposition() {
  if (isKept)
    return;
  for (Instruction *inst : reverse(added))
    inst->eraseFromParent();
  for (GlobalVariable *string : strings)
    string->eraseFromParent();
  for (Instruction *inst : reordered)
    inst->setHasAllowReassoc(false);
  reread();
}

void Supposition::reread() {
  if (added.empty())
    return;
  prepareMarkers(*function.copy.getParent());
  function.directed = {};
  function.directed.analyze(function.copy, function.loops, function.dominators);
}

/// The copies only name a value, and go with their marker.
Value *Supposition::repeat(Value *value) {
  auto *inst = dyn_cast<Instruction>(value);
  if (!inst || !subjects.nest.contains(inst))
    return value;
  Instruction *copy = inst->clone();
  for (Use &operand : copy->operands())
    operand = repeat(operand);
  copy->dropUBImplyingAttrsAndMetadata();
  return builder.Insert(copy);
}

void Supposition::addMarker(StringRef text, ArrayRef<Value *> values) {
  SmallVector<Value *> arguments{
      strings.emplace_back(builder.CreateGlobalString(text))};
  append_range(arguments, values);
  builder.CreateCall(
      function.copy.getParent()->getOrInsertFunction(
          markers::directive, FunctionType::get(builder.getVoidTy(), true)),
      arguments);
}

void Supposition::stateCondition(const Claim &claim, bool takesLast) {
  Value *sum = builder.getInt64(claim.constant);
  for (auto [name, factor] : zip_equal(claim.names, claim.factors)) {
    const auto &values = subjects.integers.at(name);
    Value *term = builder.CreateSExt(
        repeat(takesLast ? values.back() : values.front()), sum->getType());
    sum = builder.CreateNSWAdd(
        builder.CreateNSWMul(term, builder.getInt64(factor)), sum);
  }
  addMarker("assume", builder.CreateICmpSGE(sum, builder.getInt64(0)));
}

void Supposition::state(const Claim &claim) {
  if (!claim.fact) {
    for (const std::string &name : claim.names)
      for (Instruction *inst : subjects.sums.at(name))
        if (!inst->hasAllowReassoc())
          reordered.emplace_back(inst)->setHasAllowReassoc(true);
  } else if (claim.fact == Fact::Condition) {
    stateCondition(claim, /*takesLast=*/false);
    stateCondition(claim, /*takesLast=*/true);
  } else {
    addMarker(("assume " + getFactName(*claim.fact)).str(),
              map_to_vector(claim.names, [&](const std::string &name) {
                return claim.fact == Fact::Pure
                           ? subjects.callees.at(name)
                           : repeat(subjects.arrays.lookup(name).base);
              }));
  }
}

} // namespace llvm::nu
