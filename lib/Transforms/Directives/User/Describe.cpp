//===- Describe.cpp - The analyses, for users' directives -----------------===//

#include "../Directives.h"

#include "Nu/Analysis/Cost.h"
#include "Nu/Analysis/Legality.h"
#include "Nu/Analysis/Strides.h"
#include "Nu/Extensions/Plugin.h"

using namespace mlir;
using namespace mlir::nu;

static void addDistances(extension::Loop &facts, const Node &node,
                         ArrayRef<Pairs> dependences) {
  bool isFirst = true;
  facts.minDistance = facts.maxDistance = 0;
  for (const Pairs &pairs : dependences) {
    if (!pairs.source->findLevel(*node.loop) ||
        !pairs.sink->findLevel(*node.loop))
      continue;
    isl::aff distance = pairs.getDistance(node.getLevel());
    auto widen = [&](std::optional<int64_t> &bound, std::optional<int64_t> own,
                     auto isBeyond) {
      if (isFirst || !own || (bound && isBeyond(*own, *bound)))
        bound = own;
    };
    widen(facts.minDistance, minimumOf(distance, pairs.getSet()), std::less());
    widen(facts.maxDistance, maximumOf(distance, pairs.getSet()),
          std::greater());
    isFirst = false;
  }
}

static extension::Loop describeLoop(const Script &script, LoopId loop,
                                    ArrayRef<Pairs> dependences) {
  Node node = script.getNode(loop);
  extension::Loop facts{script.getLabel(loop), 0,
                        isIndependent(script.schedule, loop)};
  addDistances(facts, node, dependences);
  auto add = [](std::vector<std::string> &names, const Access &access) {
    if (!llvm::is_contained(names, access.array->name))
      names.push_back(access.array->name);
  };
  for (const Leaf &leaf : script.getLeaves(loop)) {
    std::optional<int64_t> trips = findTripCount(leaf, node.getLevel());
    facts.trips =
        trips && facts.trips ? std::max(trips, facts.trips) : std::nullopt;
    for (const Access &access : getPlacedStatement(leaf).accesses) {
      if (!access.op)
        continue;
      add(access.isWrite ? facts.writes : facts.reads, access);
      if (!access.array->isScratch() &&
          getElementStride(access, node.getLevel()) == 1)
        add(facts.contiguous, access);
    }
  }
  for (LoopId inner : script.getLoops(node))
    facts.loops.push_back(describeLoop(script, inner, dependences));
  return facts;
}

extension::Description Director::describe() const {
  extension::Description description{{},
                                     machine->vectorBytes,
                                     machine->l1Bytes,
                                     machine->l2Bytes,
                                     machine->hasDevice};
  for (LoopId root : getRoots())
    description.loops.push_back(describeLoop(
        *this, root, getPairs(schedule, getNode(root), focus.level)));
  return description;
}
