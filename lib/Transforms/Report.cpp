//===- Report.cpp - A schedule in the user's terms ------------------------===//

#include "Report.h"

#include "Nu/Analysis/Cost.h"
#include "Nu/Transforms/Primitives.h"

using namespace mlir;
using namespace mlir::nu;

static bool hasThreads(const Schedule &schedule, const Leaf &leaf) {
  return llvm::any_of(leaf.levels, [&](const Level &level) {
    return schedule[level.loop].isParallel || schedule[level.loop].spread;
  });
}

bool nu::gainsAnything(const Schedule &schedule) {
  return !addsOnlyThreads(schedule) ||
         llvm::any_of(schedule.leaves, [&](const Leaf &leaf) {
           return hasThreads(schedule, leaf);
         });
}

namespace {

/// The loops and arrays of a nest that each kind of step has reached.
struct Summary {
  SetVector<StringRef> tiled, packed, interleaved, vectorised, threaded, grid,
      spread;

  void add(const Schedule &schedule, const Leaf &leaf);
  std::string toString() const;
};

} // namespace

void Summary::add(const Schedule &schedule, const Leaf &leaf) {
  auto getName = [&](LoopId loop) {
    StringRef name = schedule[loop].name;
    while (name.consume_back(".tile"))
      tiled.insert(name);
    return name;
  };
  for (const Level &level : leaf.levels) {
    StringRef name = getName(level.loop);
    const Loop &loop = schedule[level.loop];
    if (loop.spread)
      spread.insert(getName(*loop.spread));
    if (loop.isParallel)
      (loop.groupSize && !loop.spread ? grid : threaded).insert(name);
    for (const Array *array : schedule[level.loop].staged)
      packed.insert(array->name);
  }
  for (const Lane &lane : leaf.lanes)
    (lane.isVector ? vectorised : interleaved).insert(getName(lane.loop));
}

std::string Summary::toString() const {
  SmallVector<std::string> parts;
  auto describe = [&](StringRef what, const SetVector<StringRef> &names) {
    if (!names.empty())
      parts.push_back((what + " '" + llvm::join(names, "', '") + "'").str());
  };
  describe("tiled", tiled);
  describe("packed", packed);
  describe("interleaved", interleaved);
  describe("vectorised", vectorised);
  describe("threads on", threaded);
  describe("a kernel over", grid);
  describe("ranks on", spread);
  return llvm::join(parts, "; ");
}

/// Why a nest that has not been changed gets neither threads nor vectors.
static std::string findObstacle(const Schedule &schedule, LoopId loop) {
  Schedule trial = schedule;
  if (Refusal refusal = parallel(trial, loop))
    return llvm::formatv("loop '{0}' is sequential: {1}", schedule[loop].name,
                         refusal->text);
  return "it has too few iterations to gain";
}

SmallVector<Remark> nu::describeSchedule(const Schedule &schedule) {
  llvm::MapVector<const SourceLoop *, SmallVector<const Leaf *>> nests;
  for (const Leaf &leaf : schedule.leaves)
    if (!leaf.statement->loops.empty())
      nests[leaf.statement->loops.front()].push_back(&leaf);

  SmallVector<Remark> remarks;
  bool isGain = gainsAnything(schedule);
  for (auto &[source, leaves] : nests) {
    Summary summary;
    for (const Leaf *leaf : leaves)
      summary.add(schedule, *leaf);
    if (isGain && llvm::any_of(leaves, [&](const Leaf *leaf) {
          return !leaf->lanes.empty() || hasThreads(schedule, *leaf);
        }))
      remarks.push_back({source->loc, "optimised: " + summary.toString()});
    else if (!leaves.back()->levels.empty())
      remarks.push_back(
          {source->loc,
           "left as written: " +
               findObstacle(schedule, leaves.back()->levels[0].loop)});
  }
  return remarks;
}
