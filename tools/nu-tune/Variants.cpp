//===- Variants.cpp - The schedules next to a schedule --------------------===//

#include "Variants.h"

using namespace mlir;
using namespace mlir::nu;

/// Moves the splits that go by the tiles of `loop` along with their size.
static void moveSplits(MutableArrayRef<Step> later, StringRef loop,
                       int64_t from, int64_t to) {
  std::string tiles = (loop.split('.').first + ".tile").str();
  for (Step &step : later) {
    if (step.primitive != Primitive::Split ||
        !StringRef(step.name).starts_with(tiles) ||
        std::abs(step.numbers[0]) != from)
      continue;
    step.numbers[0] = step.numbers[0] / from * to;
    if (step.numbers[1] >= from / 2)
      step.numbers[1] += to - from;
  }
}

static SmallVector<int64_t> findNeighbours(Primitive primitive, int64_t size) {
  SmallVector<int64_t> sizes{2 * size};
  if (size % 2 == 0)
    sizes.push_back(size / 2);
  if (primitive == Primitive::Dmine)
    sizes.append({size + 2, size - 2});
  // Registers come in twos, threes and fours.
  if (primitive == Primitive::Vectorize && size % 3 == 0)
    sizes.assign({size / 3 * 2, size / 3 * 4});
  else if (primitive == Primitive::Vectorize && size % 2 == 0)
    sizes.push_back(size / 2 * 3);
  llvm::erase_if(sizes, [](int64_t other) { return other < 2; });
  return sizes;
}

std::vector<Variant> nu::findVariants(ArrayRef<Step> steps) {
  std::vector<Variant> variants;
  // The steps for the bulk of the work come last.
  for (size_t position = steps.size(); position-- > 0;) {
    const Step &step = steps[position];
    using enum Primitive;
    if (!llvm::is_contained({Tile, Vectorize, Dmine, Unroll}, step.primitive))
      continue;
    for (auto [which, size] : llvm::enumerate(step.numbers)) {
      for (int64_t other : findNeighbours(step.primitive, size)) {
        SmallVector<Step> changed(steps);
        changed[position].numbers[which] = other;
        if (step.primitive == Tile)
          moveSplits(MutableArrayRef(changed).drop_front(position),
                     step.loops[which], size, other);
        variants.push_back({changed, changed[position].toString()});
      }
    }
  }
  for (size_t position = steps.size(); position-- > 0;) {
    using enum Primitive;
    if (!llvm::is_contained({Dmine, Parallel, Stage, Transpose, Vectorize},
                            steps[position].primitive) ||
        steps.size() == 1)
      continue;
    SmallVector<Step> changed(steps);
    changed.erase(changed.begin() + position);
    variants.push_back({changed, "without " + steps[position].toString()});
  }
  return variants;
}
