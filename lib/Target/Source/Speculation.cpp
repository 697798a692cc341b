//===- Speculation.cpp - Operations that run whether or not they count ----===//

#include "Speculation.h"

#include "Nu/Dialect/NuOps.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::nu;

static bool mayBeDiscarded(OpOperand &use) {
  Operation *user = use.getOwner();
  if (auto store = dyn_cast<StoreOp>(user))
    return store.getMask() && store.getValue() == use.get();
  return isa<LLVM::FreezeOp>(user) ||
         (isa<LLVM::SelectOp>(user) && use.getOperandNumber() > 0);
}

/// The lanes that are done with such a loop go on computing.
static bool isInWhileOfLanes(Operation *op) {
  auto loop = op->getParentOfType<scf::WhileOp>();
  return loop && isa<VectorType>(op->getResult(0).getType()) &&
         llvm::any_of(loop.getOperandTypes(), [](Type type) {
           return isa<VectorType>(type) &&
                  getElementTypeOrSelf(type).isInteger(1);
         });
}

DenseSet<Operation *> source::findSpeculated(Operation *root) {
  DenseSet<Operation *> speculated;
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    auto isOptional = [&](OpOperand &use) {
      return mayBeDiscarded(use) || speculated.contains(use.getOwner());
    };
    if (op->getNumResults() == 1 && op->getNumRegions() == 0 && isPure(op) &&
        (llvm::all_of(op->getUses(), isOptional) || isInWhileOfLanes(op)))
      speculated.insert(op);
  });
  return speculated;
}
