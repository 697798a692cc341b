// Kernels, the functions that they call, and what may be passed to them.

// RUN: %on-threads
// RUN: %on-threads -O0 -g -fsanitize=undefined -fsanitize-trap=all
// RUN: %if opencl %{ %on-device -g %}

#include "Inputs/checks.h"

#include <math.h>

enum { Count = 1003 };

#pragma nu kernel
void saxpy(int n, float a, const float *x, float *y) {
  int i = (int)nu_global_id(0);
  if (i < n)
    y[i] = a * x[i] + y[i];
}

static void testSaxpy(void) {
  float *x = allocate(Count * sizeof *x), *y = allocate(Count * sizeof *y),
        wanted[Count];
  for (int i = 0; i < Count; ++i) {
    x[i] = (float)(draw() % 1000) / 7;
    y[i] = (float)(draw() % 1000) / 3;
    wanted[i] = 1.1F * x[i] + y[i];
  }
#pragma nu call(0, grid(Count + 100), group(64))
  saxpy(Count, 1.1F, x, y);
  EXPECT_SAME(y, wanted, Count);
  // An empty grid runs nothing.
#pragma nu call(NuDefaultDevice, grid(0), group(64))
  saxpy(Count, 1.1F, x, y);
  EXPECT_SAME(y, wanted, Count);
  free(x);
  free(y);
}

#pragma nu kernel
static void recordIds(long (*out)[5][11][3]) {
  for (int axis = 0; axis < 3; ++axis)
    out[nu_global_id(2)][nu_global_id(1)][nu_global_id(0)][axis] =
        nu_local_id(axis) + 10 * nu_group_id(axis) + 100 * nu_local_size(axis) +
        1000 * nu_group_count(axis) + 10000 * nu_global_size(axis);
}

/// Without a barrier, the work-items past the grid do not run.
static void testIds(int width) {
  static long out[3][5][11][3];
#pragma nu call(0, grid(11, 5, 2), group(width, 2))
  recordIds(out);
  for (int z = 0; z < 3; ++z)
    for (int y = 0; y < 5; ++y)
      for (int x = 0; x < 11; ++x) {
        EXPECT(out[z][y][x][0] == (z < 2 ? x % 4 + x / 4 * 10 + 113400 : 0));
        EXPECT(out[z][y][x][1] == (z < 2 ? y % 2 + y / 2 * 10 + 53200 : 0));
        EXPECT(out[z][y][x][2] == (z < 2 ? z * 10 + 22100 : 0));
      }
}

typedef struct {
  float re, im;
} Complex;

typedef struct {
  Complex corner;
  double step;
  short limit;
  int *counts;
} View;

static Complex square(Complex z) {
  return (Complex){z.re * z.re - z.im * z.im, 2 * z.re * z.im};
}

static int escape(Complex c, const View *view) {
  Complex z = {0, 0};
  int steps = 0;
  while (1) {
    z = square(z);
    z.re += c.re;
    z.im += c.im;
    if (sqrtf(z.re * z.re + z.im * z.im) > 2 || ++steps == view->limit)
      break;
  }
  switch (steps % 4) {
  case 0:
    return -steps;
  case 3:
    return abs(steps - 9);
  default:
    return steps;
  }
}

static int escapeAt(int i, View view, Complex shift) {
  Complex c = {view.corner.re + shift.re + (float)(i * view.step),
               view.corner.im + shift.im};
  return escape(c, &view);
}

#pragma nu kernel
static void mandelbrot(View view, Complex shift) {
  int i = (int)nu_global_id(0);
  view.counts[i] = escapeAt(i, view, shift);
}

static void testRecords(void) {
  View view = {{-2, 0.25F}, 0.003, 200, allocate(Count * sizeof(int))};
  Complex shift = {0.125F, 0.0625F};
  for (int round = 0; round < 3; ++round) {
    shift.im *= 2;
#pragma nu call(0, grid(Count), group(32))
    mandelbrot(view, shift);
  }
  for (int i = 0; i < Count; ++i)
    EXPECT(view.counts[i] == escapeAt(i, view, shift));
  free(view.counts);
}

typedef struct {
  unsigned key;
  char tag[6];
  double weight;
} Entry;

static const unsigned char order[5] = {3, 1, 4, 0, 2};
static Entry *entries;
static int rotation;

static Entry scramble(const Entry *from) {
  unsigned parts[5] = {0};
  for (int k = 0; k < 5; ++k)
    parts[order[k]] += from->key >> k;
  Entry entry = *from;
  entry.key =
      __builtin_bswap32(__builtin_rotateleft32(parts[from->key % 5], rotation));
  entry.tag[from->key % 6] = (char)__builtin_popcount(from->key);
  entry.weight = isnan(entry.weight) ? 1 : fmax(floor(entry.weight / 3), 7);
  return entry;
}

#pragma nu kernel image(from)
static void scrambleAll(const Entry *from, const Entry *end, int *optional) {
  for (const Entry *next = from + nu_global_id(0); next < end;
       next += nu_global_size(0))
    entries[next - from] = scramble(next);
  if (optional)
    *optional = 1;
}

static void testGlobals(void) {
  Entry *from = allocate(Count * sizeof *from);
  entries = allocate(Count * sizeof *entries);
  rotation = 5;
  for (int i = 0; i < Count; ++i) {
    from[i].key = draw();
    from[i].weight = i % 9 ? draw() % 100 : NAN;
  }
#pragma nu call(0, grid(128), group(32))
  scrambleAll(from, from + Count, NULL);
  for (int i = 0; i < Count; ++i) {
    Entry wanted = scramble(from + i);
    EXPECT(entries[i].key == wanted.key && entries[i].weight == wanted.weight);
    EXPECT_SAME(entries[i].tag, wanted.tag, 6);
  }
  free(from);
  free(entries);
}

typedef struct {
  unsigned char red, green, blue;
} Pixel;

static Pixel tint(Pixel pixel, Pixel by) {
  return pixel.red % 2
             ? by
             : (Pixel){~pixel.blue, pixel.green + by.green, pixel.red};
}

#pragma nu kernel
static void tintAll(Pixel *pixels, Pixel by) {
  pixels[nu_global_id(0)] = tint(pixels[nu_global_id(0)], by);
}

static void testSmallRecords(Pixel by) {
  static Pixel pixels[Count], wanted[Count];
  for (int i = 0; i < Count; ++i) {
    pixels[i] = (Pixel){draw(), draw(), draw()};
    wanted[i] = tint(pixels[i], by);
  }
#pragma nu call(0, grid(Count), group(32))
  tintAll(pixels, by);
  EXPECT_SAME(pixels, wanted, Count);
}

int main(void) {
  testSaxpy();
  testIds(4);
  testRecords();
  testGlobals();
  testSmallRecords((Pixel){1, 2, 3});
}
