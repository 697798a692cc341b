//===- BuildKernel.cpp - Sizes the tiles of a vector kernel ---------------===//

#include "Scheduler.h"

#include "Nu/Analysis/Cost.h"
#include "Nu/Analysis/Strides.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::nu;

/// Independent chains that it takes to hide the latency of arithmetic.
constexpr int64_t chainsInFlight = 8;
/// The arithmetic in one unrolled body, in cycles, past which more is no help.
constexpr double maxBodyCycles = 48;
constexpr int64_t maxStreams = 16;
/// Bytes of a row that a thread should walk at a time, for prefetching to work.
constexpr int64_t streamBytes = 2048;

namespace {

class KernelBuilder {
public:
  KernelBuilder(Scheduler &scheduler, const Kernel &kernel);

  bool build();

private:
  bool buildRegisterTile(LoopId rows);
  bool buildVectorLoop();
  std::pair<int64_t, int64_t> chooseTile(LoopId rows) const;
  std::optional<LoopId> findInnerReuser(const Profile &profile,
                                        const Access &access) const;
  int64_t chooseVectorsForWhile() const;
  int64_t chooseVectorsForSource() const;
  int64_t chooseVectors() const;
  bool sharesRows(LoopId loop) const;
  std::optional<LoopId> getLongSum(int64_t minTrips) const;
  bool tileOutside(ArrayRef<LoopId> loops, ArrayRef<int64_t> sizes);
  void pack(LoopId rows, bool isSumTiled);
  void transposeRows();
  bool share(ArrayRef<LoopId> candidates);

  /// How many accesses of the main leaves `matches` accepts.
  int64_t
  count(function_ref<bool(const Profile &, const Access &)> matches) const;

  Scheduler &scheduler;
  const Kernel &kernel;
  const Machine &machine;
  unsigned level;
  SmallVector<Profile, 1> profiles;
  const Profile &busiest;
  SmallVector<LoopId> sums;
  LoopId vector;
  int64_t lanes;
  int64_t elementBytes;
  bool isPerfect;
  double bodyCycles = 0.5;
  /// The outermost loop that `tileOutside` has added.
  std::optional<LoopId> tiles;
};

} // namespace

KernelBuilder::KernelBuilder(Scheduler &scheduler, const Kernel &kernel)
    : scheduler(scheduler), kernel(kernel), machine(*scheduler.machine),
      level(scheduler.getNode(kernel.root).getLevel()),
      profiles(scheduler.getMainProfiles(kernel.root)),
      busiest(profiles.front()), sums(busiest.getReductions(level)),
      vector(kernel.vector), lanes(busiest.getLanes()),
      isPerfect(scheduler.isPerfect(kernel.root)) {
  for (const Profile &profile : profiles) {
    bodyCycles += getArithmeticCycles(profile.getStatement());
    lanes = std::min(lanes, profile.getLanes());
  }
  elementBytes = machine.vectorBytes / lanes;
  if (lanes % busiest.getTrips(vector) == 0)
    lanes = busiest.getTrips(vector);
}

int64_t KernelBuilder::count(
    function_ref<bool(const Profile &, const Access &)> matches) const {
  int64_t total = 0;
  for (const Profile &profile : profiles)
    for (const Access &access : profile.getAccesses())
      total += matches(profile, access);
  return total;
}

/// The one sum of a perfect nest, if it is long enough to cut into tiles.
std::optional<LoopId> KernelBuilder::getLongSum(int64_t minTrips) const {
  if (sums.size() == 1 && kernel.order.back() == sums[0] && isPerfect &&
      busiest.getTrips(sums[0]) >= minTrips)
    return sums[0];
  return std::nullopt;
}

bool KernelBuilder::tileOutside(ArrayRef<LoopId> loops,
                                ArrayRef<int64_t> sizes) {
  unsigned outermost = scheduler.getNode(vector).getLevel();
  for (LoopId loop : loops)
    outermost = std::min(outermost, scheduler.getNode(loop).getLevel());
  if (!scheduler.apply(Primitive::Tile, loops, sizes))
    return false;
  tiles = scheduler.getAncestor(vector, outermost);
  return true;
}

bool KernelBuilder::share(ArrayRef<LoopId> candidates) {
  // A loop that is known to be short would leave threads idle.
  constexpr int64_t minTrips = 4;
  return llvm::any_of(candidates, [&](LoopId loop) {
    return (loop == tiles || busiest.getTrips(loop) >= minTrips) &&
           shareAmongThreads(scheduler, loop, busiest.getIterations(level));
  });
}

/// The rows and vectors of the tile that fills the registers.
std::pair<int64_t, int64_t> KernelBuilder::chooseTile(LoopId rows) const {
  int64_t accumulators =
      count([&](const Profile &profile, const Access &access) {
        return access.isWrite &&
               profile.getMotion(access, sums.back()) == Motion::Still;
      });
  int64_t operands = count([&](const Profile &profile, const Access &access) {
    return profile.isReused(access, vector, rows);
  });
  int64_t needed = llvm::divideCeilSigned(busiest.getTrips(vector), lanes);
  int64_t vectors =
      std::min<int64_t>(operands * accumulators > 2 ? 2 : 3, needed);
  // Each operation beyond the one that accumulates has a result to keep.
  auto temporaries = std::min(
      static_cast<int64_t>(2 * bodyCycles) - 1 - accumulators, int64_t{1});
  int64_t spare = machine.vectorRegisters - vectors * operands - operands -
                  (operands > 1 ? temporaries : 0);
  int64_t height =
      std::min({spare / (vectors * std::max<int64_t>(accumulators, 1)),
                static_cast<int64_t>(maxBodyCycles / bodyCycles) / vectors,
                busiest.getTrips(rows), int64_t{8}});
  // These heights divide the sizes of the tiles and blocks around them.
  height = height == 7 || height == 5 ? height - 1 : height;
  return {std::max<int64_t>(height, 2), vectors};
}

/// Whether the loaded value is scaled by a factor from outside the nest.
static bool isScaled(const Access &access, RegionOp region) {
  if (!access.value.hasOneUse())
    return false;
  auto product = dyn_cast<arith::MulFOp>(*access.value.user_begin());
  return product && llvm::any_of(product->getOperands(), [&](Value operand) {
           return !region.getRegion().isAncestor(operand.getParentRegion());
         });
}

/// Packs the panel that all rows share, and the rows that all vectors share if
/// that saves work in the innermost loop.
void KernelBuilder::pack(LoopId rows, bool isSumTiled) {
  SetVector<std::pair<LoopId, StringRef>> wanted;
  for (const Access &access : busiest.getAccesses()) {
    Motion alongSum = busiest.getMotion(access, sums.back());
    if (alongSum == Motion::Still)
      continue;
    if (busiest.isReused(access, vector, rows))
      wanted.insert({rows, access.array->name});
    else if (isSumTiled && busiest.isReused(access, rows, vector) &&
             (alongSum != Motion::Contiguous ||
              isScaled(access, scheduler.schedule.getModel().region)))
      wanted.insert({vector, access.array->name});
  }
  for (auto [loop, name] : wanted)
    scheduler.apply(Primitive::Stage, loop, {}, name);
}

bool KernelBuilder::buildRegisterTile(LoopId rows) {
  auto [height, vectors] = chooseTile(rows);
  int64_t width = vectors * lanes;
  int64_t operands = count([&](const Profile &profile, const Access &access) {
    return profile.isReused(access, vector, rows);
  });

  // The tile's rows of the other operand take a third of L1, and the packed
  // panel half of L2.
  auto depth = static_cast<int64_t>(llvm::bit_floor<uint64_t>(std::max<int64_t>(
      machine.l1Bytes / 3 / (8 * elementBytes * operands), 32)));
  std::optional<LoopId> sum = getLongSum(depth + 1);
  if (!sum) {
    depth = 1;
    for (LoopId loop : sums)
      depth = std::min(depth * busiest.getTrips(loop), unknownTripCount);
  }
  int64_t panels = std::clamp<int64_t>(
      machine.l2Bytes / 2 / (depth * elementBytes * operands * width), 1, 20);
  // Threads then take panels, and need many.
  if (!isIndependent(scheduler.schedule, rows))
    panels = std::min<int64_t>(panels, 4);

  bool isSumTiled =
      sum && tileOutside({vector, *sum, rows}, {panels * width, depth, 0});
  if (!isSumTiled)
    tileOutside({vector, rows}, {panels * width, 0});
  if (!scheduler.apply(Primitive::Vectorize, vector, width) ||
      !scheduler.apply(Primitive::Dmine, rows, height))
    return false;

  SmallVector<LoopId> candidates(kernel.order.begin(),
                                 llvm::find(kernel.order, rows) + 1);
  if (tiles)
    candidates.push_back(*tiles);
  share(candidates);
  pack(rows, isSumTiled || depth < unknownTripCount);
  return true;
}

/// A loop within the vector loop that repeats a strided read, which is then
/// worth packing.
std::optional<LoopId>
KernelBuilder::findInnerReuser(const Profile &profile,
                               const Access &access) const {
  Motion motion = profile.getMotion(access, vector);
  if ((motion != Motion::Interleaved && motion != Motion::Strided) ||
      profile.getMotion(access, profile.getLoops().back()) == Motion::Still)
    return std::nullopt;
  unsigned depth = scheduler.getNode(vector).depth;
  for (LoopId loop : profile.getLoops())
    if (scheduler.getNode(loop).depth > depth &&
        profile.isReused(access, vector, loop))
      return loop;
  return std::nullopt;
}

/// Each round of a `while` waits for the last, so a short one leaves room for
/// more lanes. They all run until the slowest is done, which limits the gain.
int64_t KernelBuilder::chooseVectorsForWhile() const {
  constexpr int64_t registersForState = 8;
  constexpr double roundLatency = 24;
  double cycles = 0;
  for (Operation *op : busiest.getStatement().findLiveOps())
    if (auto loop = dyn_cast<scf::WhileOp>(op))
      cycles = std::max(cycles, getCycles(loop, lanes) / typicalTripCount);
  if (cycles == 0)
    return 1;
  return std::min(machine.vectorRegisters / registersForState,
                  static_cast<int64_t>(roundLatency / cycles));
}

/// GCC gives all the vectors of a loop one size, so even the narrowest cells
/// must fill a register.
int64_t KernelBuilder::chooseVectorsForSource() const {
  auto hasBorder = [](const isl::pw_aff &subscript) {
    return piecesOf(subscript).size() > 1;
  };
  // The bits of a reordered sum must not depend on the kind of output. A vector
  // that is clamped or wrapped at a border runs lane by lane.
  if (count([&](const Profile &, const Access &access) {
        return access.reduction ||
               (access.subscripts &&
                llvm::any_of(*access.subscripts, hasBorder));
      }))
    return 1;
  int64_t narrowest = elementBytes;
  for (const Access &access : busiest.getAccesses())
    if (busiest.getMotion(access, vector) == Motion::Contiguous)
      narrowest = std::min(narrowest, getBytes(access.value.getType()));
  return elementBytes / narrowest;
}

int64_t KernelBuilder::chooseVectors() const {
  bool hasInnerLoops = kernel.order.back() != vector || !isPerfect;
  int64_t streams = count([&](const Profile &profile, const Access &access) {
    return profile.getMotion(access, vector) >= Motion::Strided &&
           !findInnerReuser(profile, access) &&
           profile.getMotion(access, profile.getLoops().back()) !=
               Motion::Still;
  });
  int64_t written = count(
      [](const Profile &, const Access &access) { return access.isWrite; });
  int64_t vectors = 1;
  // Each lane of a strided access is a stream of its own, and prefetchers
  // follow only so many. A recurrence waits for its last result instead.
  if (hasInnerLoops && streams > 0)
    vectors = maxStreams / (sums.empty() ? lanes : streams * lanes);
  else if (hasInnerLoops)
    vectors = std::min(chainsInFlight / std::max<int64_t>(written, 2),
                       static_cast<int64_t>(maxBodyCycles / bodyCycles));
  else if (streams == 0)
    vectors = chooseVectorsForWhile();
  if (machine.isForSource && streams == 0)
    vectors = std::max(vectors, chooseVectorsForSource());
  vectors = std::min(vectors, busiest.getTrips(vector) / lanes);
  return llvm::bit_floor<uint64_t>(std::max<int64_t>(vectors, 1));
}

/// Whether an iteration of `loop` loads a row that one just before it has
/// loaded.
bool KernelBuilder::sharesRows(LoopId loop) const {
  unsigned position =
      llvm::find(busiest.getLoops(), loop) - busiest.getLoops().begin();
  auto trails = [&](const Access &behind, const Access &ahead, int64_t rows) {
    return behind.subscripts && ahead.subscripts &&
           llvm::equal(*behind.subscripts, *ahead.subscripts,
                       [&](const isl::pw_aff &a, const isl::pw_aff &b) {
                         std::optional<int64_t> slope = slopeOf(a, position);
                         return slope && getGap(b, a) == *slope * rows;
                       });
  };
  for (const Access &a : busiest.getAccesses())
    for (const Access &b : busiest.getAccesses())
      if (a.array == b.array && !a.isWrite && !b.isWrite &&
          busiest.getMotion(a, loop) == Motion::Strided &&
          (trails(a, b, 1) || trails(a, b, 2)))
        return true;
  return false;
}

/// Where each lane walks along a row of its own, takes the rows in blocks.
void KernelBuilder::transposeRows() {
  constexpr int64_t maxBlock = 16;
  int64_t block = std::min(lanes, maxBlock);
  SetVector<LoopId> loops;
  for (const Profile &profile : profiles) {
    LoopId inner = profile.getLoops().back();
    for (const Access &access : profile.getAccesses())
      if (profile.getMotion(access, vector) == Motion::Strided &&
          profile.getMotion(access, inner) == Motion::Contiguous &&
          profile.getTrips(inner) >= block && !findInnerReuser(profile, access))
        loops.insert(inner);
  }
  for (LoopId loop : loops)
    scheduler.apply(Primitive::Transpose, loop, block);
}

bool KernelBuilder::buildVectorLoop() {
  int64_t width = lanes * chooseVectors();
  int64_t chunk = std::max(streamBytes / elementBytes, width);
  bool isWide =
      busiest.getTrips(vector) > std::min(chunk, unknownTripCount - 1);
  SmallVector<LoopId> outer(kernel.order.begin(),
                            llvm::find(kernel.order, vector));

  // Sums down the columns of a matrix take a few rows at a time.
  constexpr int64_t rowsAtOnce = 8;
  std::optional<LoopId> sum = getLongSum(4 * rowsAtOnce);
  bool walksColumns =
      sum && count([&](const Profile &profile, const Access &access) {
        return profile.getMotion(access, vector) == Motion::Contiguous &&
               profile.getMotion(access, *sum) == Motion::Strided;
      });
  bool isShared = share(outer);
  if (walksColumns && isWide)
    tileOutside({vector, *sum}, {chunk, rowsAtOnce});
  else if (!isShared && isWide && kernel.order.back() == vector && isPerfect &&
           !scheduler.isInParallel(vector))
    // Threads take chunks of the vector loop, around any sequential loops.
    if (outer.empty() || !tileOutside({vector, outer[0]}, {chunk, 0}))
      tileOutside(vector, 16 * chunk);

  if (!scheduler.apply(Primitive::Vectorize, vector, width))
    return false;
  // Stencils are bound by their loads, which neighbouring rows share.
  constexpr int64_t stencilRows = 4;
  if (!outer.empty() && kernel.order.back() == vector && isPerfect &&
      busiest.getTrips(outer.back()) >= 2 * stencilRows &&
      bodyCycles * stencilRows <= maxBodyCycles && sharesRows(outer.back()))
    scheduler.apply(Primitive::Dmine, outer.back(), stencilRows);
  if (tiles)
    share(*tiles);
  else if (kernel.order.back() != vector || !isPerfect)
    share(vector);
  for (const Access &access : busiest.getAccesses())
    if (std::optional<LoopId> reuser = findInnerReuser(busiest, access))
      scheduler.apply(Primitive::Stage, *reuser, {}, access.array->name);
  transposeRows();
  return true;
}

bool KernelBuilder::build() {
  if (kernel.order != scheduler.schedule.getSpine(kernel.root) &&
      !scheduler.apply(Primitive::Interchange, kernel.order))
    return false;
  return kernel.rows ? buildRegisterTile(*kernel.rows) : buildVectorLoop();
}

bool nu::buildKernel(Scheduler &scheduler, const Kernel &kernel) {
  return scheduler.attempt(
      [&] { return KernelBuilder(scheduler, kernel).build(); });
}
