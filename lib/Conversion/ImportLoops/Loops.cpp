//===- Loops.cpp - scf.for to nu.do ---------------------------------------===//

#include "ImportLoops/Steps.h"
#include "ImportLoops/Storage.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::nu;

static std::string getLabel(scf::ForOp loop) {
  unsigned depth = 0;
  for (auto outer = loop->getParentOfType<DoOp>(); outer;
       outer = outer->getParentOfType<DoOp>())
    depth += outer.getDepth();
  StringRef letters = "ijklmn";
  std::string byDepth = depth < letters.size() ? letters.substr(depth, 1).str()
                                               : "i" + std::to_string(depth);
  return getNameOr(loop.getInductionVar().getLoc(),
                   getNameOr(loop.getLoc(), byDepth));
}

namespace {

/// Converts loops from the outside in. A carried value lives in a local only
/// across the edges of its loop's body, so a loop that continues another's
/// accumulator can continue in its local.
class LoopImporter {
public:
  void import(scf::ForOp loop);

private:
  Value takeLocal(ImplicitLocOpBuilder &builder, BlockArgument carried,
                  Value initial);
  void replaceWithLoad(ImplicitLocOpBuilder &builder, Value value, Value local);

  /// The local that each replacement of a carried value was loaded from.
  DenseMap<Value, Value> origins;
};

} // namespace

/// Returns a local that holds `initial`.
Value LoopImporter::takeLocal(ImplicitLocOpBuilder &builder,
                              BlockArgument carried, Value initial) {
  if (Value local = origins.lookup(initial);
      local && initial.hasOneUse() &&
      initial.getParentBlock() == builder.getBlock())
    return local;
  Value local = LocalOp::create(builder, getNameOr(carried.getLoc(), "carried"),
                                getStorageType(carried.getType()));
  storeNumber(builder, initial, local);
  return local;
}

void LoopImporter::replaceWithLoad(ImplicitLocOpBuilder &builder, Value value,
                                   Value local) {
  // Storing the value back where it is would change nothing.
  auto store =
      value.hasOneUse() ? dyn_cast<StoreOp>(*value.user_begin()) : StoreOp();
  if (store && store.getView() == local) {
    if (builder.getInsertionPoint() == store->getIterator())
      builder.setInsertionPointAfter(store);
    store.erase();
  }
  if (value.use_empty())
    return;
  Value loaded = loadNumber(builder, value.getType(), local);
  value.replaceAllUsesWith(loaded);
  origins[loaded] = local;
}

void LoopImporter::import(scf::ForOp loop) {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  SmallVector<Operation *> directives;
  for (Operation *op = loop->getPrevNode();
       op && (isa<DirectiveOp>(op) || (!op->getNumRegions() && isPure(op)));
       op = op->getPrevNode())
    if (isa<DirectiveOp>(op))
      directives.push_back(op);
  SmallVector<Value> locals;
  for (auto [carried, initial] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getInitArgs()))
    locals.push_back(takeLocal(builder, carried, initial));

  // A store between them would part the directives from their loop.
  for (Operation *directive : llvm::reverse(directives))
    directive->moveBefore(loop);
  auto nest = DoOp::create(builder, loop.getLowerBound(), loop.getUpperBound(),
                           loop.getStep(), getLabel(loop));
  for (auto [result, local] : llvm::zip_equal(loop.getResults(), locals))
    replaceWithLoad(builder, result, local);

  Operation *yield = loop.getBody()->getTerminator();
  builder.setInsertionPoint(yield);
  for (auto [next, local] : llvm::zip_equal(yield->getOperands(), locals))
    storeNumber(builder, next, local);
  yield->erase();

  Block *body = nest.getBody();
  body->getOperations().splice(body->end(), loop.getBody()->getOperations());
  loop.getInductionVar().replaceAllUsesWith(nest.getIndex());
  builder.setInsertionPointToStart(body);
  for (auto [carried, local] :
       llvm::zip_equal(loop.getRegionIterArgs(), locals))
    replaceWithLoad(builder, carried, local);

  SmallVector<Value> initials = loop.getInitArgs();
  loop.erase();
  for (Value initial : initials)
    if (origins.contains(initial) && initial.use_empty()) {
      origins.erase(initial);
      initial.getDefiningOp()->erase();
    }
}

static bool fitsDoOp(scf::ForOp loop) {
  Type type = loop.getStep().getType();
  return !loop.getUnsignedCmp() && !matchPattern(loop.getStep(), m_Zero()) &&
         (type.isIndex() || type.getIntOrFloatBitWidth() <= 64) &&
         llvm::all_of(loop.getResultTypes(), getStorageType);
}

void nu::importLoops(FunctionOpInterface function) {
  SmallVector<scf::ForOp> loops;
  function.walk<WalkOrder::PreOrder>([&](scf::ForOp loop) {
    if (fitsDoOp(loop))
      loops.push_back(loop);
  });
  LoopImporter importer;
  for (scf::ForOp loop : loops)
    importer.import(loop);
}
