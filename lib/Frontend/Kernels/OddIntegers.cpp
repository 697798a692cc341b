//===- OddIntegers.cpp - Integers of 24, 40, 48 and 56 bits ---------------===//

#include "Kernel.h"

#include "llvm/ADT/PostOrderIterator.h"

namespace llvm::nu {

static bool isOdd(const Value *value) {
  Type *type = value->getType();
  return type->isIntegerTy() &&
         is_contained({24U, 40U, 48U, 56U}, type->getIntegerBitWidth());
}

namespace {
/// Holds each odd integer in the low bits of an `i64`, whose others are zero.
class Widener {
public:
  explicit Widener(Function &body) : body(body), builder(body.getContext()) {}

  void run();

private:
  Value *get(Value *value);
  Value *mask(Value *wide, Type *type) {
    return builder.CreateAnd(
        wide, maskTrailingOnes<uint64_t>(type->getIntegerBitWidth()));
  }
  Value *widenAccess(Instruction &inst);
  Value *widen(Instruction &inst);

  Function &body;
  IRBuilder<> builder;
  DenseMap<Value *, Value *> widened;
};
} // namespace

Value *Widener::get(Value *value) {
  if (isa<UndefValue>(value))
    return builder.getInt64(0);
  Value *wide = widened.lookup(value);
  return wide ? wide : builder.CreateZExt(value, builder.getInt64Ty());
}

Value *Widener::widenAccess(Instruction &inst) {
  auto *store = dyn_cast<StoreInst>(&inst);
  Value *wide = store ? get(store->getValueOperand()) : builder.getInt64(0);
  for (unsigned bit = 0; bit < getLoadStoreType(&inst)->getIntegerBitWidth();
       bit += 8) {
    Value *address = builder.CreateInBoundsPtrAdd(
        getLoadStorePointerOperand(&inst), builder.getInt64(bit / 8));
    if (store)
      builder.CreateStore(builder.CreateTrunc(builder.CreateLShr(wide, bit),
                                              builder.getInt8Ty()),
                          address);
    else
      wide = builder.CreateOr(
          builder.CreateShl(get(builder.CreateFreeze(builder.CreateLoad(
                                builder.getInt8Ty(), address))),
                            bit),
          wide);
  }
  return wide;
}

/// Null for an operation that packing a record does not need.
Value *Widener::widen(Instruction &inst) {
  builder.SetInsertPoint(&inst);
  if (isa<LoadInst, StoreInst>(inst))
    return widenAccess(inst);
  if (isa<PHINode>(inst))
    return builder.CreatePHI(builder.getInt64Ty(), inst.getNumOperands());
  if (auto *select = dyn_cast<SelectInst>(&inst))
    return builder.CreateSelect(select->getCondition(),
                                get(select->getTrueValue()),
                                get(select->getFalseValue()));
  if (isa<ZExtInst, TruncInst, FreezeInst>(inst)) {
    Value *wide = get(inst.getOperand(0));
    return isOdd(&inst) ? mask(wide, inst.getType())
                        : builder.CreateZExtOrTrunc(wide, inst.getType());
  }
  if (!inst.isBitwiseLogicOp() && !inst.isLogicalShift())
    return nullptr;
  return mask(builder.CreateBinOp(cast<BinaryOperator>(inst).getOpcode(),
                                  get(inst.getOperand(0)),
                                  get(inst.getOperand(1))),
              inst.getType());
}

void Widener::run() {
  SmallVector<Instruction *> odd;
  for (BasicBlock *block : ReversePostOrderTraversal(&body))
    for (Instruction &inst : *block)
      if (isOdd(&inst) || any_of(inst.operand_values(), isOdd))
        odd.push_back(&inst);
  erase_if(odd,
           [&](Instruction *inst) { return !(widened[inst] = widen(*inst)); });
  for (Instruction *inst : odd) {
    if (auto *phi = dyn_cast<PHINode>(inst)) {
      for (auto [value, block] :
           zip_equal(phi->incoming_values(), phi->blocks())) {
        builder.SetInsertPoint(block->getTerminator());
        cast<PHINode>(widened[phi])->addIncoming(get(value), block);
      }
    } else if (isa<StoreInst>(inst)) {
      inst->eraseFromParent();
    } else if (!isOdd(inst)) {
      inst->replaceAllUsesWith(widened[inst]);
    }
  }
  if (!odd.empty())
    runPasses(body, "adce");
}

void widenOddIntegers(Function &body) { Widener(body).run(); }

} // namespace llvm::nu
