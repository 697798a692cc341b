// The shortest paths between all pairs of nodes, with a work-item for each
// pair.
//
//   nu-cc -O2 --nu-target=opencl floyd-warshall.c -o paths && ./paths
//   --nodes=500

#include <nu.h>
#include <stdio.h>
#include <stdlib.h>

#pragma nu config("nodes")
static int nodes = 256;
#pragma nu config("group")
static int groupSize = 64;

/// Round `k` changes neither row `k` nor column `k`, since no length is
/// negative.
static void findPaths(int n, int *paths) {
#pragma nu team((n * n + groupSize - 1) / groupSize, groupSize)
  {
    long i = nu_global_id(0) / n, j = nu_global_id(0) % n;
    for (int k = 0; k < n; k++) {
      if (i < n && paths[i * n + k] + paths[k * n + j] < paths[i * n + j])
        paths[i * n + j] = paths[i * n + k] + paths[k * n + j];
#pragma nu globalbarrier
    }
  }
}

static void findPathsPlainly(int n, int *paths) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (paths[i * n + k] + paths[k * n + j] < paths[i * n + j])
          paths[i * n + j] = paths[i * n + k] + paths[k * n + j];
}

int main(void) {
  int pairs = nodes * nodes;
  int *paths = calloc(pairs, sizeof(int)), *plain = calloc(pairs, sizeof(int));
  for (int pair = 0; pair < pairs; pair++)
    paths[pair] = plain[pair] = rand() % 50 ? 1000000 : 1 + rand() % 1000;

  findPaths(nodes, paths);
  findPathsPlainly(nodes, plain);

  int wrong = 0;
  for (int pair = 0; pair < pairs; pair++)
    wrong += paths[pair] != plain[pair];
  printf("%d pairs, %d wrong\n", pairs, wrong);
  free(paths);
  free(plain);
  return wrong != 0;
}
