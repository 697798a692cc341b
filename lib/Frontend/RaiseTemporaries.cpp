//===- RaiseTemporaries.cpp - Allocations become local arrays -------------===//

#include "Raiser.h"

#include "SourceNames.h"
#include "Temporaries.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::raising;

/// Finds the temporaries of the candidate, and what only computes their sizes.
void Raiser::findTemporaries() {
  llvm::nu::PreparedFunction &function = candidate.function;
  llvm::SmallPtrSet<llvm::Value *, 4> tested;
  for (llvm::BasicBlock *block : candidate.getBlocks())
    if (const auto *bailout = function.bailouts.find(block))
      tested.insert(bailout->condition);
  auto onlyServesSkipped = [&](llvm::Instruction &inst) {
    auto isSkipped = [&](llvm::User *user) { return skipped.contains(user); };
    return !inst.mayHaveSideEffects() && !isa<llvm::PHINode>(inst) &&
           !tested.contains(&inst) && llvm::any_of(inst.users(), isSkipped) &&
           llvm::all_of(inst.users(), [&](llvm::User *user) {
             return isSkipped(user) ||
                    !function.dominators.isReachableFromEntry(
                        cast<llvm::Instruction>(user)->getParent());
           });
  };
  for (llvm::Instruction &inst : llvm::reverse(candidate.getInstructions())) {
    if (!llvm::nu::isTemporary(inst)) {
      if (onlyServesSkipped(inst))
        skipped.insert(&inst);
      continue;
    }
    // Raised code needs the size of what it has to clear.
    if (!isa<llvm::CallBase>(inst) ||
        cast<llvm::CallBase>(inst).getCalledOperand()->getName() != "calloc")
      skipped.insert(&inst);
    if (inst.getType()->isVoidTy() || isa<llvm::IntrinsicInst>(inst))
      continue;
    std::optional<llvm::nu::TemporaryUses> uses =
        llvm::nu::findUses(inst, function.loops, function.dominators);
    if (uses)
      declarations[uses->home].emplace_back(&inst, uses->element);
    else
      refuse("it allocates memory");
  }
}

/// Declares the temporaries that `block` leads to. The generator gives them
/// their shapes.
void Raiser::declareTemporaries(llvm::BasicBlock *block) {
  for (auto [allocation, element] : declarations.lookup(block)) {
    moveTo(*allocation);
    size_t rank = fortran ? fortran->getRank(allocation) : 1;
    if (rank == 0)
      return refuse("it allocates memory");
    // The original loops fail on a size that is negative or absurd.
    llvm::IRBuilder<> &early = preamble.builder;
    for (llvm::Value *operand : allocation->operand_values())
      if (llvm::Value *size = operand->getType()->isIntegerTy(64)
                                  ? preamble.getInvariant(operand)
                                  : nullptr)
        preamble.require(early.CreateICmpULT(size, early.getInt64(1L << 40)));

    std::string name = llvm::nu::getSourceName(allocation);
    auto array =
        LocalOp::create(builder, loc, name.empty() ? "temporary" : name,
                        getType(element), SmallVector<int64_t>(rank, 1));
    array->setAttr(unsizedAttrName, builder.getUnitAttr());
    (fortran ? temporaries : privateArrays)[allocation] = array;
    addresses[allocation] = {allocation};
  }
}

/// All that is left of a `calloc`.
void Raiser::clearTemporary(llvm::CallBase &call) {
  if (obstacle)
    return;
  if (!fillWords(call, {call.getArgOperand(0), call.getArgOperand(1)}, {&call},
                 std::nullopt, preamble.builder.getInt8(0), llvm::Align(8)))
    refuse(llvm::nu::describeCall(call));
}

void Raiser::raiseTemporaryAccess(llvm::Instruction &inst, LocalOp array) {
  ExactMath math = exact();
  SmallVector<Value> subscripts;
  for (const Polynomial &subscript :
       fortran->getSubscripts(llvm::getLoadStorePointerOperand(&inst))) {
    Value sum = math.constant(0, builder.getI64Type());
    for (const auto &[monomial, factor] : subscript.getTerms())
      sum = math.add(math.mul(multiply(monomial), factor), sum);
    subscripts.push_back(sum);
  }
  if (isa<llvm::StoreInst>(inst))
    StoreOp::create(builder, loc, getValue(inst.getOperand(0)), array,
                    subscripts);
  else
    values[&inst] = LoadOp::create(builder, loc, array, subscripts);
}
