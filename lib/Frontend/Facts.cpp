//===- Facts.cpp - Which code an assumption is about ----------------------===//

#include "Facts.h"

#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/Local.h"

namespace llvm::nu {

constexpr StringLiteral pureAttribute = "nu-pure";

static bool isSameExpression(Value *lhs, Value *rhs, unsigned depth) {
  constexpr unsigned maxDepth = 8;
  auto *left = dyn_cast<Instruction>(lhs), *right = dyn_cast<Instruction>(rhs);
  if (lhs == rhs || !left || !right || depth == maxDepth)
    return lhs == rhs;
  return isa<LoadInst, GetElementPtrInst, CastInst, BinaryOperator>(left) &&
         left->isSameOperationAs(right) &&
         equal(left->operand_values(), right->operand_values(),
               [&](Value *a, Value *b) {
                 return isSameExpression(a, b, depth + 1);
               });
}

bool isSameExpression(Value *lhs, Value *rhs) {
  return isSameExpression(lhs, rhs, 0);
}

/// Whether `value` is loaded from a table by a subscript.
static bool isRowLookup(Value *value) {
  auto *load = dyn_cast<LoadInst>(value);
  for (auto *gep = load ? dyn_cast<GEPOperator>(load->getPointerOperand())
                        : nullptr;
       gep; gep = dyn_cast<GEPOperator>(gep->getPointerOperand()))
    if (!gep->hasAllConstantIndices())
      return true;
  return false;
}

std::optional<unsigned> findArray(Value *pointer, const Directive &assumption) {
  SmallVector<Value *> arrays = assumption.getValues();
  bool mayBeRow = assumption.fact == Fact::NonNegative;
  std::optional<unsigned> found;
  SetVector<Value *> sources;
  sources.insert(pointer);
  for (unsigned i = 0; i < sources.size(); ++i) {
    Value *source = sources[i];
    unsigned position =
        find_if(arrays,
                [&](Value *array) {
                  return isSameExpression(source, array->stripPointerCasts());
                }) -
        arrays.begin();
    if (position < arrays.size() && found.value_or(position) == position)
      found = position;
    else if (position < arrays.size())
      return std::nullopt;
    else if (auto *gep = dyn_cast<GEPOperator>(source))
      sources.insert(gep->getPointerOperand());
    else if (auto *phi = dyn_cast<PHINode>(source))
      sources.insert_range(phi->incoming_values());
    else if (auto *select = dyn_cast<SelectInst>(source))
      sources.insert_range(drop_begin(select->operand_values()));
    else if (isRowLookup(source) && std::exchange(mayBeRow, false))
      sources.insert(cast<LoadInst>(source)->getPointerOperand());
    else
      return std::nullopt;
  }
  return found;
}

static SmallVector<Value *> getPureFunctions(const Loop &loop,
                                             const DirectedLoops &directed) {
  SmallVector<Value *> functions;
  for (const Directive &assumption : directed.getFacts(loop))
    if (assumption.fact == Fact::Pure)
      append_range(functions, assumption.getValues());
  return functions;
}

SmallPtrSet<Value *, 4> findPureFunctions(const LoopInfo &loops,
                                          const DirectedLoops &directed) {
  SmallPtrSet<Value *, 4> functions;
  for (Loop *loop : loops.getLoopsInPreorder())
    functions.insert_range(getPureFunctions(*loop, directed));
  return functions;
}

void markPureCalls(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  DirectedLoops directed;
  directed.analyze(function, loops, dominators);
  SetVector<CallBase *> calls;
  for (Loop *loop : loops.getLoopsInPreorder())
    for (Value *callee : getPureFunctions(*loop, directed))
      for (BasicBlock *block : loop->blocks())
        for (Instruction &inst : *block)
          if (auto *call = dyn_cast<CallBase>(&inst);
              call && call->getCalledFunction() == callee)
            calls.insert(call);
  for (CallBase *call : calls) {
    assumePure(*call);
    if (auto *invoke = dyn_cast<InvokeInst>(call))
      changeToCall(invoke);
  }
}

void assumePure(CallBase &call) {
  // No more than this, since the function may read what the loop leaves be.
  call.addFnAttr(Attribute::get(call.getContext(), pureAttribute));
}

bool isAssumedPure(const CallBase &call) {
  return call.hasFnAttr(pureAttribute);
}

} // namespace llvm::nu
