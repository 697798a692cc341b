//===- Effects.c - Visitors for the summaries of functions ----------------===//

#include "Runtime.h"

static void note(Visitor *visitor, int64_t low, int64_t high, int64_t isWrite) {
  Effects *effects = (Effects *)visitor;
  if (low <= high && effects->count++ < MaxEffects)
    effects->ranges[effects->count - 1] = (Touched){low, high, isWrite};
}

void __nu_start_effects(Effects *effects) {
  effects->visitor.visit = note;
  effects->count = 0;
}

[[gnu::noinline]] int64_t __nu_avoids(const Effects *effects, int64_t low,
                                      int64_t high, int64_t isWritten) {
  if (effects->count > MaxEffects)
    return false;
  for (int64_t at = 0; at < effects->count; ++at) {
    Touched range = effects->ranges[at];
    if ((isWritten || range.isWrite) && range.low <= high && low <= range.high)
      return false;
  }
  return true;
}
