//===- Pointers.cpp - Pointers that move become subscripts ----------------===//

#include "FieldUses.h"

namespace llvm::nu {

/// Turns `*(c ? &x : &y)`, as in `std::max`, into a choice of values.
static bool loadBeforeChoosing(PHINode &choice) {
  auto *load =
      choice.hasOneUse() ? dyn_cast<LoadInst>(choice.user_back()) : nullptr;
  if (!load || !load->isSimple() || load->getParent() != choice.getParent() ||
      !all_of(choice.blocks(),
              [](BasicBlock *from) { return from->getSingleSuccessor(); }) ||
      any_of(make_range(choice.getIterator(), load->getIterator()),
             [](Instruction &inst) {
               return inst.mayHaveSideEffects() && !inst.isLifetimeStartOrEnd();
             }))
    return false;
  PHINode *value = IRBuilder<>(&choice).CreatePHI(load->getType(), 2);
  for (auto [pointer, from] :
       zip_equal(choice.incoming_values(), choice.blocks())) {
    Instruction *early = load->clone();
    early->setOperand(0, pointer);
    early->insertBefore(from->getTerminator()->getIterator());
    value->addIncoming(early, from);
  }
  load->replaceAllUsesWith(value);
  load->eraseFromParent();
  choice.eraseFromParent();
  return true;
}

namespace {
/// Numbers the records that pointers to one place in a record point into.
class Numbering {
public:
  Numbering(const FieldAddress &example, const Record &record)
      : root(example.root), offset(mod(example.offset, record.bytes)),
        record(record) {}

  /// Null if `pointer` may point elsewhere. `added` bytes count as part of it.
  Value *getNumber(Value *pointer, Instruction *before, int64_t added = 0);
  /// Replaces each phi that has been met with a subscript.
  void finish();

private:
  Value *root;
  int64_t offset;
  const Record &record;
  MapVector<PHINode *, PHINode *> numbers;
};
} // namespace

Value *Numbering::getNumber(Value *pointer, Instruction *before,
                            int64_t added) {
  IRBuilder<> builder(before);
  if (auto *gep = dyn_cast<GEPOperator>(pointer)) {
    SmallMapVector<Value *, APInt, 4> terms;
    APInt constant(64, 0);
    if (!gep->collectOffset(before->getDataLayout(), 64, terms, constant))
      return nullptr;
    Value *sum = getNumber(gep->getPointerOperand(), before,
                           added + constant.getSExtValue());
    for (auto &[value, stride] : terms) {
      if (!sum || stride.srem(record.bytes) != 0)
        return nullptr;
      sum = builder.CreateNSWAdd(
          sum, builder.CreateNSWMul(divideExactly(builder, value, 1),
                                    builder.getInt(stride.sdiv(record.bytes))));
    }
    return sum;
  }
  if (pointer == root)
    return mod(added, record.bytes) == offset
               ? builder.getInt64(divideFloorSigned(added, record.bytes))
               : nullptr;
  auto *phi = dyn_cast<PHINode>(pointer);
  if (!phi || added % record.bytes != 0)
    return nullptr;
  if (!numbers.contains(phi)) {
    PHINode *number = numbers[phi] =
        IRBuilder<>(phi).CreatePHI(builder.getInt64Ty(), 2);
    for (auto [incoming, from] :
         zip_equal(phi->incoming_values(), phi->blocks())) {
      // A switch may come here by several edges.
      Value *next = number->getBasicBlockIndex(from) >= 0
                        ? number->getIncomingValueForBlock(from)
                        : getNumber(incoming, from->getTerminator());
      if (!next)
        return nullptr;
      number->addIncoming(next, from);
    }
  }
  return added == 0 ? static_cast<Value *>(numbers[phi])
                    : builder.CreateNSWAdd(
                          numbers[phi], builder.getInt64(added / record.bytes));
}

void Numbering::finish() {
  for (auto [phi, number] : numbers) {
    IRBuilder<> builder(&*phi->getParent()->getFirstInsertionPt());
    phi->replaceAllUsesWith(builder.CreatePtrAdd(
        builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), record.bytes),
                          root, number),
        builder.getInt64(offset)));
    phi->eraseFromParent();
  }
}

bool replaceWithSubscripts(Instruction &user, const FieldAddress &address,
                           const Record &record) {
  auto *phi = dyn_cast<PHINode>(&user);
  if (phi && loadBeforeChoosing(*phi))
    return true;
  Numbering numbering(address, record);
  if (phi) {
    if (isa<LoadInst>(address.root) || !numbering.getNumber(phi, phi))
      return false;
  } else {
    Value *left = numbering.getNumber(user.getOperand(0), &user);
    Value *right =
        left ? numbering.getNumber(user.getOperand(1), &user) : nullptr;
    if (!right)
      return false;
    user.replaceAllUsesWith(IRBuilder<>(&user).CreateICmp(
        cast<ICmpInst>(user).getSignedPredicate(), left, right));
    user.eraseFromParent();
  }
  numbering.finish();
  return true;
}

} // namespace llvm::nu
