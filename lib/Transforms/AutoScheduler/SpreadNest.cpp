//===- SpreadNest.cpp - Chooses the loops that ranks share ----------------===//
//
// A rank is a CPU, so a nest first gets the CPU's schedule. The ranks then
// share the loop that walks down the rows of its results, however deep in the
// tiles that lies.
//
//===----------------------------------------------------------------------===//

#include "Scheduler.h"

#include "Nu/Transforms/Generate.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;

/// Whether the loop at `level` picks the first subscript of `write` that moves
/// in the loops from `first` inwards. Its ranges then write intervals apart.
static bool picksRows(const Leaf &leaf, const Access &write, unsigned first,
                      unsigned level) {
  auto follows = [&](const isl::pw_aff &subscript, const Level &loop) {
    return llvm::any_of(llvm::seq(countDims(leaf.domain)), [&](unsigned d) {
      return involves(subscript, d) && involves(loop.time, d);
    });
  };
  for (const isl::pw_aff &subscript :
       write.subscripts.value_or(SmallVector<isl::pw_aff>()))
    if (llvm::any_of(
            llvm::drop_begin(leaf.levels, first),
            [&](const Level &loop) { return follows(subscript, loop); }))
      return follows(subscript, leaf.levels[level]);
  return false;
}

static bool spreadRows(Scheduler &scheduler, LoopId root) {
  unsigned first = scheduler.getNode(root).getLevel();
  return llvm::any_of(scheduler.schedule.getSpine(root), [&](LoopId loop) {
    unsigned level = scheduler.getNode(loop).getLevel();
    for (const Leaf &leaf : scheduler.getLeaves(root))
      for (const Access &access : leaf.statement->accesses)
        if (access.isWrite && !access.array->isScratch() && !access.reduction &&
            !picksRows(leaf, access, first, level))
          return false;
    return scheduler.apply(Primitive::Spread, root, {},
                           loop == root ? "" : scheduler.getLabel(loop));
  });
}

static void spreadBody(Scheduler &scheduler, const Node &parent) {
  for (LoopId loop : scheduler.getLoops(parent))
    if (!spreadRows(scheduler, loop))
      spreadBody(scheduler, scheduler.getNode(loop));
}

bool nu::spreadNest(Scheduler &scheduler, LoopId root, ArrayRef<LoopId> free) {
  Node node = scheduler.getNode(root);
  size_t later = scheduler.schedule.leaves.size() - node.end;
  Machine core = *scheduler.machine;
  core.hasDevice = false;
  llvm::SaveAndRestore<const Machine *> onCore(scheduler.machine, &core);
  auto scheduleAndSpread = [&] {
    scheduleLoop(scheduler, root);
    Node all{node.begin,
             static_cast<unsigned>(scheduler.schedule.leaves.size() - later),
             node.getLevel()};
    // The loops around a reduction stay on the host.
    for (LoopId loop : scheduler.getLoops(all))
      if (!spreadRows(scheduler, loop) && free.empty())
        spreadBody(scheduler, scheduler.getNode(loop));
    return !findBusyHostLeaf(scheduler.schedule,
                             scheduler.schedule.getLeaves(all)) &&
           !checkBuffers(scheduler.schedule);
  };
  if (scheduler.attempt(scheduleAndSpread))
    return true;

  // The CPU's order has lost the rows, so they go first, and stay whole.
  return llvm::any_of(free, [&](LoopId rows) {
    return scheduler.attempt([&] {
      SmallVector<LoopId> order = scheduler.schedule.getSpine(root);
      llvm::erase(order, rows);
      order.insert(order.begin(), rows);
      if ((rows != root && !scheduler.apply(Primitive::Interchange, order)) ||
          !scheduler.apply(Primitive::Parallel, rows))
        return false;
      scheduleBody(scheduler, scheduler.getNode(rows));
      return spreadRows(scheduler, rows) && !checkBuffers(scheduler.schedule);
    });
  });
}
