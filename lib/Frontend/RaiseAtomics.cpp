//===- RaiseAtomics.cpp - The updates of `#pragma nu atomic` --------------===//

#include "Raiser.h"

#include "Nu/Dialect/Atomics.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::raising;

void Raiser::raiseAtomic(llvm::AtomicRMWInst &update) {
  Address address = getAccessed(update.getPointerOperand());
  Value operand = getValue(update.getValOperand());
  noteAccess(address.base, update, /*isWrite=*/true);
  if (obstacle)
    return;

  // A difference is a sum, and so may change places with one.
  StringRef name = llvm::AtomicRMWInst::getOperationName(update.getOperation());
  if (name == "sub") {
    name = "add";
    operand = arith::SubIOp::create(
        builder, loc, getConstant(builder.getZeroAttr(operand.getType())),
        operand);
  } else if (name == "fsub") {
    name = "fadd";
    operand = arith::NegFOp::create(builder, loc, operand);
  }
  auto [view, subscripts] = getElement(address, operand.getType());
  for (auto [kind, operation] : atomicOperations)
    if (stringifyAtomicBinOp(operation).ltrim('_') == name)
      return makeAtomic(
          StoreOp::create(builder, loc, operand, view, subscripts), kind);
  refuse("it has an atomic operation");
}
