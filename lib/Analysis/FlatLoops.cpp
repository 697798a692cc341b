//===- FlatLoops.cpp - One loop over all the rows of an array -------------===//

#include "FlatLoops.h"

#include "Integers.h"
#include "Shapes.h"

#include "Nu/Dialect/Utils.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::nu;

/// Whether all that `index` is used for is as the only subscript of accesses.
/// The bases of those are added to `bases`.
static bool isOnlySubscript(Value index, SetVector<Value> &bases) {
  return llvm::all_of(index.getUses(), [&](OpOperand &use) {
    return TypeSwitch<Operation *, bool>(use.getOwner())
        .Case<arith::ExtSIOp, arith::ExtUIOp, arith::IndexCastOp>(
            [&](Value wider) { return isOnlySubscript(wider, bases); })
        .Case<LoadOp, StoreOp>([&](auto access) {
          if (access.getSubscripts().size() != 1 ||
              &use != &access.getSubscriptsMutable()[0])
            return false;
          bases.insert(getStorage(access.getView()));
          return true;
        })
        .Default(false);
  });
}

/// The offsets in elements of the accesses to `bases`, in all of `region`.
static SmallVector<Polynomial> collectOffsets(const SetVector<Value> &bases,
                                              RegionOp region, Symbols &symbols,
                                              const Invariance &invariance) {
  // These only serve a guess, so they need no domains and no guard.
  Guard unused;
  Integers integers(symbols, invariance, unused);
  region.walk([&](DoOp loop) {
    for (Value index : loop.getBody()->getArguments())
      integers.define(index, {{symbols.addIndex("index")}, 1});
  });
  SmallVector<Polynomial> offsets;
  auto add = [&](auto access) {
    auto view = access.getView().template getDefiningOp<ViewOp>();
    if (!bases.contains(getStorage(access.getView())))
      return;
    if (!view) {
      if (Polynomial position = integers.getSigned(
              access.getSubscripts().front(), symbols.getUniverse());
          position.isValid())
        offsets.push_back(position);
      return;
    }
    Polynomial bytes =
        integers.getOffset(view, access.getSubscripts(), symbols.getUniverse());
    // A record counts as one element.
    int64_t size =
        view.getStaticStrides().empty() ? 0 : view.getStaticStrides().back();
    if (bytes.isValid() && size > 0)
      offsets.push_back(bytes.divide(size).first);
  };
  region.walk([&](LoadOp load) { add(load); });
  region.walk([&](StoreOp store) { add(store); });
  return offsets;
}

SmallVector<Polynomial>
nu::findRowsOfFlatLoop(DoOp loop, const Polynomial &trips, RegionOp region,
                       Symbols &symbols, const Invariance &invariance) {
  SetVector<Value> bases;
  if (!trips.isValid() || trips.getDegree() < 2 || symbols.varies(trips) ||
      !isOnlySubscript(loop.getIndex(), bases))
    return {};
  SmallVector<Polynomial> counts;
  Polynomial outer = trips;
  for (const Polynomial &stride : guessStrides(
           collectOffsets(bases, region, symbols, invariance), symbols)) {
    auto [count, rest] = outer.divide(stride);
    if (rest != 0 || !symbols.toAffine(count))
      return {};
    counts.push_back(count);
    outer = stride;
  }
  if (counts.size() < 2)
    counts.clear();
  return counts;
}
