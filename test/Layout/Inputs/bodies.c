#include "bodies.h"

struct Body bodies[Count];
int table[4][5] = {
    {1, 2, 3, 4, 5}, {6, 7, 8, 9, 10}, {1, 3, 5, 7, 9}, {2, 4, 6, 8, 10}};

void move(int n, float dt) {
  for (int i = 0; i < n; i++)
    bodies[i].at.x += dt * bodies[i].at.y;
  for (int i = 0; i < n; i++)
    table[i % 4][i % 5] += i;
}
