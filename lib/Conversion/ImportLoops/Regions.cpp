//===- Regions.cpp - Wrap runs of nests in regions ------------------------===//

#include "Common/Builders.h"
#include "ImportLoops/Steps.h"
#include "ImportLoops/Storage.h"

#include "Nu/Dialect/FusedLoops.h"

using namespace mlir;
using namespace mlir::nu;

/// Regions are kept well within the model's limit on statements.
constexpr size_t maxStores = 48;

/// Such a fact ends with the next loop, which so needs a region of its own.
static bool isFactAboutArrays(Operation *op) {
  return isa<AssumeOp>(op) && !cast<AssumeOp>(op).getFact().empty();
}

/// Whether the model understands `op`, whatever its regions hold.
static bool isModelled(Operation *op) {
  if (isFactAboutArrays(op))
    return false;
  if (auto loop = dyn_cast<DoOp>(op))
    return !loop.getParallel();
  if (auto load = dyn_cast<LoadOp>(op))
    return !isa<VectorType>(load.getType());
  if (auto store = dyn_cast<StoreOp>(op))
    return !isa<VectorType>(store.getValue().getType());
  if (isa<scf::IfOp, scf::WhileOp, LibmOp, LocalOp, RequireOp, AssumeOp,
          DirectiveOp, CutOp>(op))
    return true;
  return !isa<ViewOp>(op) && !op->getNumRegions() && isMemoryEffectFree(op);
}

static size_t countStores(Operation *op) { return collect<StoreOp>(op).size(); }

/// Whether the loops in `op` would be lost in a region around it: the model
/// takes a loop with a variable step as one statement, and has a limit of size.
static bool hidesInnerLoops(Operation *op) {
  auto loop = dyn_cast<DoOp>(op);
  if (!loop ||
      llvm::none_of(loop.getOps(),
                    [](Operation &inner) { return hasLoop(&inner); }) ||
      isa_and_present<DirectiveOp>(op->getPrevNode()))
    return false;
  return !getConstantIntValue(loop.getSteps()[0]) ||
         countStores(op) > maxStores;
}

/// Whether `op` may stand directly in a region.
static bool fitsRegion(Operation *op) {
  // Nests under a condition or a `while` do better in regions of their own.
  if ((!isa<DoOp>(op) && hasLoop(op)) || hidesInnerLoops(op))
    return false;
  // Its results may have to leave the region through memory.
  if (!isa<LocalOp>(op) && !llvm::all_of(op->getResultTypes(), getStorageType))
    return false;
  WalkResult result = op->walk([](Operation *inner) {
    return isModelled(inner) ? WalkResult::advance() : WalkResult::interrupt();
  });
  return !result.wasInterrupted();
}

/// Makes `value`, which `region` defines, available to its users outside.
static void exportValue(RegionOp region, Value value) {
  auto isOutside = [&](OpOperand &use) {
    return !region->isAncestor(use.getOwner());
  };
  if (llvm::none_of(value.getUses(), isOutside))
    return;
  Operation *definition = value.getDefiningOp();
  if (isa<LocalOp>(definition) || definition->hasTrait<OpTrait::ConstantLike>())
    return definition->moveBefore(region);

  ImplicitLocOpBuilder builder(value.getLoc(), region);
  Value slot = LocalOp::create(builder, getNameOr(value.getLoc(), "result"),
                               getStorageType(value.getType()));
  builder.setInsertionPointAfter(definition);
  storeNumber(builder, value, slot);
  builder.setInsertionPointAfter(region);
  value.replaceUsesWithIf(loadNumber(builder, value.getType(), slot),
                          isOutside);
}

static void wrap(Operation *first, Operation *last) {
  OpBuilder builder(first);
  auto region = RegionOp::create(builder, first->getLoc());
  Block &body = region.getRegion().emplaceBlock();
  body.getOperations().splice(body.end(), first->getBlock()->getOperations(),
                              first->getIterator(),
                              std::next(last->getIterator()));
  SmallVector<Value> values;
  for (Operation &op : body)
    llvm::append_range(values, op.getResults());
  for (Value value : values)
    exportValue(region, value);
}

/// The first of the assumptions, and of their operands, that lead up to
/// `start`.
static Operation *includeAssumptions(Operation *start) {
  SmallPtrSet<Operation *, 8> needed;
  for (Operation *op = start->getPrevNode();
       op && (isa<AssumeOp>(op) || (isPure(op) && fitsRegion(op)));
       op = op->getPrevNode()) {
    if (!isa<AssumeOp>(op) && !needed.contains(op))
      continue;
    start = op;
    for (Value operand : op->getOperands())
      needed.insert(operand.getDefiningOp());
  }
  return start;
}

static void formRegionsIn(Operation *parent);

static void formRegionsIn(Block &block) {
  SmallVector<std::pair<Operation *, Operation *>> runs;
  bool isInRun = false;
  bool isDirected = false;
  bool hasFacts = false;
  int64_t fusedLeft = 0;
  size_t stores = 0;
  for (Operation &op : block) {
    if (!fitsRegion(&op)) {
      isInRun = false;
      hasFacts |= isFactAboutArrays(&op);
      formRegionsIn(&op);
    } else if (auto directive = dyn_cast<DirectiveOp>(op)) {
      // A nest with directives is not scheduled together with its neighbours.
      DoOp loop = directive.getLoop();
      if (loop && fitsRegion(loop) && !std::exchange(isDirected, true) &&
          fusedLeft <= 0) {
        runs.emplace_back(&op, nullptr);
        isInRun = true;
      }
      if (directive.getName() == "fuse")
        fusedLeft =
            std::max(fusedLeft, countFusedLoops(directive.getNumbers()));
    } else if (isa<DoOp>(op)) {
      bool standsAlone =
          !isDirected && fusedLeft <= 0 && contains<DirectiveOp>(&op);
      bool isFull = !isDirected && fusedLeft <= 0 &&
                    stores + countStores(&op) > maxStores;
      if (!std::exchange(isInRun, true) || standsAlone || isFull) {
        runs.emplace_back(&op, nullptr);
        stores = 0;
      }
      stores += countStores(&op);
      runs.back().second = &op;
      bool endsRun =
          std::exchange(isDirected, false) || standsAlone || fusedLeft > 0;
      endsRun |= std::exchange(hasFacts, false);
      isInRun = --fusedLeft > 0 || !endsRun;
    }
  }
  for (auto [first, last] : runs)
    if (last)
      wrap(includeAssumptions(first), last);
}

static void formRegionsIn(Operation *parent) {
  if (isa<RegionOp, FallbackOp>(parent))
    return;
  for (Region &region : parent->getRegions())
    for (Block &block : region)
      formRegionsIn(block);
}

/// A region may use only its own locals. Gives `local` to the region that alone
/// uses it, or else makes it ordinary memory.
static void settle(LocalOp local) {
  if (local->getParentOfType<RegionOp>())
    return;
  SmallVector<RegionOp> regions =
      llvm::map_to_vector(local->getUsers(), [](Operation *user) {
        return user->getParentOfType<RegionOp>();
      });
  if (llvm::count(regions, RegionOp()) == std::ssize(regions))
    return;
  if (llvm::all_equal(regions) && regions[0]->getBlock() == local->getBlock())
    local->moveBefore(&regions[0].getBody()->front());
  else
    placeOnStack(local);
}

void nu::formRegions(FunctionOpInterface function) {
  formRegionsIn(function.getOperation());
  for (LocalOp local : collect<LocalOp>(function))
    settle(local);
}
