//===- Subscripts.cpp - Subscripts in 64 bits -----------------------------===//

#include "Clean.h"

#include "Counting.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

namespace llvm::nu::lanes {

using namespace PatternMatch;

namespace {
class SubscriptWidener {
public:
  void run(Function &function) {
    SmallVector<Instruction *> extensions;
    for (Instruction &inst : instructions(function))
      if (match(&inst, m_SExtLike(m_Value())) &&
          inst.getType()->isIntegerTy(64) && reachesAddress(inst))
        extensions.push_back(&inst);
    for (Instruction *extension : extensions)
      extension->replaceAllUsesWith(get(extension->getOperand(0), *extension));
    // A narrow counter that is left only to end its loop would hide the count.
    auto isWidened = [&](Value *value) {
      return isa<Instruction>(value) && wide.contains(value);
    };
    for (Instruction &inst : instructions(function))
      if (auto *test = dyn_cast<ICmpInst>(&inst);
          test && !test->isUnsigned() && any_of(test->operands(), isWidened) &&
          any_of(test->users(), IsaPred<BranchInst>))
        for (Use &use : test->operands())
          use.set(get(use, *test));
  }

private:
  Value *get(Value *value, Instruction &user) {
    auto *inst = dyn_cast<Instruction>(value);
    BasicBlock &entry = user.getFunction()->getEntryBlock();
    if (Value *known = wide.lookup(value))
      return known;
    BasicBlock::iterator after =
        inst ? *inst->getInsertionPointAfterDef() : entry.getFirstInsertionPt();
    IRBuilder<> builder(inst ? inst->getParent() : &entry, after);
    Value *result = inst ? redo(*inst, builder) : nullptr;
    return wide[value] = result
                             ? result
                             : builder.CreateSExt(value, builder.getInt64Ty());
  }

  Value *redo(Instruction &inst, IRBuilder<> &builder) {
    auto operand = [&](unsigned position) {
      return get(inst.getOperand(position), inst);
    };
    Value *source = nullptr;
    if (match(&inst, m_NSWTrunc(m_Value(source))))
      return builder.CreateSExtOrTrunc(source, builder.getInt64Ty());
    if (match(&inst, m_DisjointOr(m_Value(), m_Value())))
      return builder.CreateNSWAdd(operand(0), operand(1));
    if (isa<BinaryOperator>(inst) && isa<OverflowingBinaryOperator>(inst) &&
        inst.hasNoSignedWrap())
      return builder.Insert(BinaryOperator::CreateNSW(
          cast<BinaryOperator>(inst).getOpcode(), operand(0), operand(1)));
    auto *phi = dyn_cast<PHINode>(&inst);
    if (!phi)
      return nullptr;
    PHINode *copy = PHINode::Create(builder.getInt64Ty(), phi->getNumOperands(),
                                    "", phi->getIterator());
    wide[phi] = copy;
    for (auto [position, block] : enumerate(phi->blocks()))
      copy->addIncoming(operand(position), block);
    return copy;
  }

  DenseMap<Value *, Value *> wide;
};
} // namespace

void widenSubscripts(Function &function) { SubscriptWidener().run(function); }

} // namespace llvm::nu::lanes
