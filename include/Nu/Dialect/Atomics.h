//===- Atomics.h - Atomic updates within a region -------------------------===//
//
// In a `nu.region`, a `nu.atomic` is a `nu.store` of its operand, marked with
// its kind. The model takes it for a store that may not happen, to a cell that
// it does not know, which nothing may forward, remove or keep in a register.
//
//===----------------------------------------------------------------------===//

#ifndef NU_DIALECT_ATOMICS_H
#define NU_DIALECT_ATOMICS_H

#include "Nu/Dialect/NuOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::nu {

constexpr StringLiteral atomicAttrName = "nu.atomic";

/// The kind of update that `op` is, if any. It may be null.
inline std::optional<arith::AtomicRMWKind> getAtomicKind(Operation *op) {
  auto kind = op ? op->getAttrOfType<arith::AtomicRMWKindAttr>(atomicAttrName)
                 : nullptr;
  return kind ? std::optional(kind.getValue()) : std::nullopt;
}

inline void makeAtomic(StoreOp store, arith::AtomicRMWKind kind) {
  store->setAttr(atomicAttrName,
                 arith::AtomicRMWKindAttr::get(store.getContext(), kind));
}

/// The operation of `atomicrmw` for each kind that Nu has.
constexpr std::pair<arith::AtomicRMWKind, LLVM::AtomicBinOp>
    atomicOperations[] = {
        {arith::AtomicRMWKind::addi, LLVM::AtomicBinOp::add},
        {arith::AtomicRMWKind::andi, LLVM::AtomicBinOp::_and},
        {arith::AtomicRMWKind::ori, LLVM::AtomicBinOp::_or},
        {arith::AtomicRMWKind::xori, LLVM::AtomicBinOp::_xor},
        {arith::AtomicRMWKind::mins, LLVM::AtomicBinOp::min},
        {arith::AtomicRMWKind::maxs, LLVM::AtomicBinOp::max},
        {arith::AtomicRMWKind::minu, LLVM::AtomicBinOp::umin},
        {arith::AtomicRMWKind::maxu, LLVM::AtomicBinOp::umax},
        {arith::AtomicRMWKind::addf, LLVM::AtomicBinOp::fadd},
        {arith::AtomicRMWKind::minnumf, LLVM::AtomicBinOp::fmin},
        {arith::AtomicRMWKind::maxnumf, LLVM::AtomicBinOp::fmax}};

inline std::optional<LLVM::AtomicBinOp>
findAtomicOperation(arith::AtomicRMWKind kind) {
  for (auto [own, operation] : atomicOperations)
    if (own == kind)
      return operation;
  return std::nullopt;
}

} // namespace mlir::nu

#endif // NU_DIALECT_ATOMICS_H
