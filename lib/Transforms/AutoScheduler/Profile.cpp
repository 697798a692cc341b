//===- Profile.cpp - What a leaf costs under each choice of loops ---------===//

#include "Profile.h"

#include "Nu/Analysis/Cost.h"
#include "Nu/Analysis/Reductions.h"
#include "Nu/Analysis/Strides.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::nu;

/// Packing pays if each element is then read this often.
constexpr int64_t minReuse = 8;
/// The cycles before the result of a floating-point operation can be used.
constexpr double floatLatency = 4;

static Motion findMotion(const Statement &statement, const Access &access,
                         unsigned level) {
  if (!access.subscripts) {
    std::optional<int64_t> stride =
        getIndirectStride(statement, access.op, level);
    if (stride == 0)
      return Motion::Still;
    return stride == 1 ? Motion::Contiguous : Motion::Unknown;
  }
  if (!movesWith(access, level))
    return Motion::Still;
  // Scratch is laid out to suit the vectors.
  if (access.array->isScratch())
    return Motion::Contiguous;

  // Clamped and wrapped subscripts count as their steepest case.
  Access interior = access;
  auto getSteepness = [&](const Piece &piece) {
    return std::pair(std::abs(slopeOf(piece.value, level).value_or(0)),
                     involves(piece.value, level));
  };
  for (isl::pw_aff &subscript : *interior.subscripts)
    if (SmallVector<Piece> pieces = piecesOf(subscript); !pieces.empty())
      subscript = std::ranges::max(pieces, {}, getSteepness).value;
  int64_t stride = getElementStride(interior, level).value_or(0);
  if (std::abs(stride) == 1)
    return Motion::Contiguous;
  return stride > 1 && stride <= maxInterleaving ? Motion::Interleaved
                                                 : Motion::Strided;
}

Profile::Profile(const Leaf &leaf, ArrayRef<int64_t> trips,
                 const Machine &machine)
    : placed(getPlacedStatement(leaf)), trips(trips) {
  for (const Level &level : leaf.levels)
    loops.push_back(level.loop);

  for (const Access &access : placed.accesses) {
    motions.emplace_back();
    for (unsigned level = 0; level < loops.size(); ++level)
      motions.back().push_back(findMotion(placed, access, level));
  }
  lanes = std::max<int64_t>(machine.vectorBytes / getLaneBytes(placed), 1);
}

int64_t Profile::getTrips(LoopId loop) const {
  const auto *found = llvm::find(loops, loop);
  return found == loops.end() ? 1 : trips[found - loops.begin()];
}

double Profile::getIterations(unsigned firstLevel) const {
  double iterations = 1;
  for (int64_t count : ArrayRef(trips).drop_front(firstLevel))
    iterations *= static_cast<double>(count);
  return iterations;
}

Motion Profile::getMotion(const Access &access, LoopId loop) const {
  const auto *found = llvm::find(loops, loop);
  if (found == loops.end())
    return Motion::Still;
  return motions[&access - placed.accesses.data()][found - loops.begin()];
}

SmallVector<LoopId> Profile::getReductions(unsigned firstLevel) const {
  return llvm::filter_to_vector(getLoops(firstLevel), [&](LoopId loop) {
    // Temporaries of the innermost loop do not count.
    bool hasAccumulator = false;
    for (const Access &access : placed.accesses) {
      if (!access.isWrite)
        continue;
      if (getMotion(access, loop) == Motion::Still)
        hasAccumulator = true;
      else if (!access.array->isScratch())
        return false;
    }
    return hasAccumulator && getTrips(loop) > 1;
  });
}

bool Profile::isReused(const Access &access, LoopId loop, LoopId reuser) const {
  return !access.isWrite && !access.isConditional &&
         getMotion(access, loop) != Motion::Still &&
         getMotion(access, reuser) == Motion::Still &&
         getTrips(reuser) >= minReuse &&
         llvm::none_of(placed.accesses, [&](const Access &other) {
           return other.isWrite && getMotion(other, reuser) == Motion::Still;
         });
}

bool Profile::isStreaming(unsigned firstLevel) const {
  return loops.size() > firstLevel && getReductions(firstLevel).empty() &&
         llvm::all_of(placed.accesses, [&](const Access &access) {
           return getMotion(access, loops.back()) <= Motion::Interleaved;
         });
}

/// Lane by lane, or from a packed copy if a sum reads it again and again.
double Profile::getStridedCycles(const Access &access, LoopId loop,
                                 unsigned firstLevel, bool isInSum) const {
  auto width = static_cast<double>(lanes);
  double reuse = 1;
  for (LoopId reuser : getLoops(firstLevel))
    if (isInSum && isReused(access, loop, reuser))
      reuse *= static_cast<double>(getTrips(reuser));
  if (reuse > 1)
    return 1.25 + width / reuse;
  return width * (access.isWrite ? 1 : 0.6);
}

double Profile::getAccessCycles(const Access &access, LoopId loop,
                                unsigned firstLevel) const {
  SmallVector<LoopId> reductions = getReductions(firstLevel);
  llvm::erase(reductions, loop);
  // What stays put in the innermost loop is loaded once for all its iterations.
  double share = 1;
  if (!reductions.empty() &&
      getMotion(access, reductions.back()) == Motion::Still)
    share /= static_cast<double>(getTrips(reductions.back()));

  // A scalar that the leaf itself updates is in a register.
  if (access.array->isScalar &&
      llvm::any_of(placed.accesses, [&](const Access &other) {
        return other.isWrite && other.array == access.array;
      }))
    return 0;

  auto width = static_cast<double>(lanes);
  switch (getMotion(access, loop)) {
  case Motion::Still:
    return share * 0.5;
  case Motion::Contiguous:
    return share;
  case Motion::Interleaved:
    // In an innermost loop, records are stored whole, by Nu or by LLVM.
    if (!writesNear(placed, access) || loop == loops.back())
      return share * 3;
    [[fallthrough]];
  case Motion::Strided:
    return share *
           getStridedCycles(access, loop, firstLevel, !reductions.empty());
  case Motion::Unknown:
    return width * 2.5;
  }
  llvm_unreachable("unknown motion");
}

double Profile::getVectorCycles(LoopId loop, unsigned firstLevel) const {
  double cycles = getArithmeticCycles(placed, lanes);
  for (const Access &access : placed.accesses)
    cycles += getAccessCycles(access, loop, firstLevel);
  int64_t count = getTrips(loop);
  return cycles * static_cast<double>(llvm::divideCeil(count, lanes)) /
         static_cast<double>(count);
}

double Profile::getScalarCycles(bool isCarried) const {
  double arithmetic = getArithmeticCycles(placed);
  double cycles = arithmetic;
  bool isContiguous = true;
  for (const Access &access : placed.accesses) {
    Motion motion =
        loops.empty() ? Motion::Still : getMotion(access, loops.back());
    if (motion != Motion::Still && !access.array->isScalar)
      cycles += motion == Motion::Strided ? 1.5 : 0.5;
    isContiguous &= motion <= Motion::Contiguous;
  }
  cycles *= scalarShare;
  // Once unrolled, short chains overlap with their neighbours.
  if (!isCarried || loops.empty() || trips.back() <= maxUnrolledTrips)
    return cycles;

  bool isOrdered = llvm::any_of(placed.findLiveOps(), [](Operation *op) {
    return isa<arith::ArithFastMathInterface>(op) && !allowsReassociation(op);
  });
  if (!llvm::is_contained(getReductions(0), loops.back()))
    return std::max(cycles, floatLatency + 2 * arithmetic);
  // LLVM vectorises a reduction that may be reordered. One over a window, which
  // slides along with an outer loop, is seldom long enough for that.
  bool isWindow = llvm::any_of(placed.accesses, [&](const Access &access) {
    return llvm::count_if(loops,
                          [&](LoopId loop) {
                            return getMotion(access, loop) ==
                                   Motion::Contiguous;
                          }) > 1 &&
           !access.array->isScratch();
  });
  if (!isOrdered && isContiguous && !isWindow)
    return 2 * cycles / static_cast<double>(lanes);
  return std::max(cycles, isOrdered ? floatLatency : 1);
}
