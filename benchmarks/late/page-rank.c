// PageRank over the incoming links of each page.

#include "harness.h"

void rank(int rounds, int pages, const int *firstLink, const int *source,
          const int *degree, float *score, float *share) {
  for (int round = 0; round < rounds; round++) {
    for (int p = 0; p < pages; p++)
      share[p] = score[p] / (degree[p] + 1);
    for (int p = 0; p < pages; p++) {
      float sum = 0;
      for (int link = firstLink[p]; link < firstLink[p + 1]; link++)
        sum += share[source[link]];
      score[p] = 0.15F / pages + 0.85F * sum;
    }
  }
}

void benchmark(void) {
  int rounds = extent(20, 3), pages = extent(100000, 1009);
  int *firstLink = randomInts(pages + 1, 32);
  firstLink[0] = 0;
  for (int p = 0; p < pages; p++)
    firstLink[p + 1] += firstLink[p];
  int *source = randomInts(firstLink[pages], pages),
      *degree = randomInts(pages, 32);
  float *score = randomFloats(pages), *share = randomFloats(pages);
  startTimer();
  rank(rounds, pages, firstLink, source, degree, score, share);
  stopTimer();
  countOperations(1.0 * rounds * firstLink[pages], 4);
}
