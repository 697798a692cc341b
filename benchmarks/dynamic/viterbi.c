// The likeliest path through a hidden Markov model, with back pointers.

#include "harness.h"

void decode(int steps, int states, const float *transition,
            const float *emission, float *score, int *previous) {
  for (int t = 1; t < steps; t++)
    for (int s = 0; s < states; s++) {
      float best = score[(t - 1) * states] + transition[s];
      int from = 0;
      for (int p = 1; p < states; p++) {
        float candidate =
            score[(t - 1) * states + p] + transition[p * states + s];
        if (candidate > best) {
          best = candidate;
          from = p;
        }
      }
      score[t * states + s] = best + emission[t * states + s];
      previous[t * states + s] = from;
    }
}

void benchmark(void) {
  int steps = extent(1000, 21), states = extent(400, 67);
  float *transition = randomFloats(states * states);
  float *emission = randomFloats(steps * states);
  float *score = randomFloats(steps * states);
  int *previous = randomInts(steps * states, 1);
  startTimer();
  decode(steps, states, transition, emission, score, previous);
  stopTimer();
  countOperations(4.0 * steps * states * states, 4);
}
