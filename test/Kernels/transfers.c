// What a launch copies, and that it harms nothing beside its arrays.

// REQUIRES: opencl
// RUN: %on-device
// RUN: not %t.opencl unbounded 2>&1 | FileCheck %s

#include "Inputs/checks.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
  Rows = 50,
  Columns = 70,
  Cells = Rows * Columns,
  Bytes = Cells * sizeof(int)
};

static void expectBytes(double toDevice, double toHost, int line) {
  expect(nu_counter(NuBytesToDevice) == toDevice, line,
         "the bytes to the device");
  expect(nu_counter(NuBytesToHost) == toHost, line, "the bytes to the host");
  nu_reset_counter(NuBytesToDevice);
  nu_reset_counter(NuBytesToHost);
}
#define EXPECT_BYTES(toDevice, toHost) expectBytes(toDevice, toHost, __LINE__)

#pragma nu kernel
static void fill(int rows, int columns, int pitch, int *out) {
  int i = (int)nu_global_id(1), j = (int)nu_global_id(0);
  if (i >= rows || j >= columns)
    return;
  out[i * pitch + j] = i + j;
}

/// What is wholly overwritten is not uploaded, and gaps keep their values.
static void testOverwriting(void) {
  int *out = allocate(Bytes);
  for (int columns = Columns; columns >= Columns - 1; --columns) {
    memset(out, -1, Bytes);
#pragma nu call(0, grid(100, 100), group(8, 4))
    fill(Rows, columns, Columns, out);
    EXPECT_BYTES(columns == Columns ? 0 : Bytes - 4,
                 columns == Columns ? Bytes : Bytes - 4);
    for (int cell = 0; cell < Cells; ++cell)
      EXPECT(out[cell] ==
             (cell % Columns < columns ? cell / Columns + cell % Columns : -1));
  }
  free(out);
}

#pragma nu kernel
static void rotate(size_t n, const int *in, int *out) {
  size_t i = nu_global_id(0);
  if (i < n)
    out[i] = in[i + 1 < n ? i + 1 : 0];
}

static void testTimeLoop(int steps) {
  int *now = allocate(Bytes), *next = allocate(Bytes);
  for (int cell = 0; cell < Cells; ++cell)
    now[cell] = cell;
  for (int step = 0; step < steps; ++step) {
#pragma nu call(0, grid(4096), group(64))
    rotate(Cells, now, next);
    int *old = now;
    now = next;
    next = old;
  }
  EXPECT_BYTES(Bytes, 2 * Bytes);
  for (int cell = 0; cell < Cells; ++cell)
    EXPECT(now[cell] == (cell + steps) % Cells);
  free(now);
  free(next);
}

/// Its bounds reach `n` cells past both ends of the array.
#pragma nu kernel
static void mirror(int n, int *cells) {
  int i = (int)nu_global_id(0);
  if (i * i < n * n)
    cells[i + i - i] += 1;
}

static void testLooseBounds(void) {
  size_t page = getpagesize();
  int n = (int)(page / sizeof(int));
  char *pages =
      mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(mprotect(pages + page, page, PROT_READ | PROT_WRITE) == 0);
  int *fenced = (int *)(pages + page), *onHeap = allocate(page);
  for (int round = 0; round < 3; ++round) {
#pragma nu call(0, grid(2 * n), group(64))
    mirror(n, fenced);
#pragma nu call(0, grid(2 * n), group(64))
    mirror(n, onHeap);
    free(allocate(100));
  }
  for (int cell = 0; cell < n; ++cell)
    EXPECT(fenced[cell] == 3 && onHeap[cell] == 3);
  free(onHeap);
  nu_reset_counter(NuBytesToDevice);
  nu_reset_counter(NuBytesToHost);
}

typedef struct {
  float weight;
  int column;
} Element;

/// Only the data bounds these subscripts.
#pragma nu kernel
static void multiply(const long *starts, const Element *elements,
                     const float *x, float *y) {
  long row = nu_global_id(0);
  float sum = 0;
  for (long k = starts[row]; k < starts[row + 1]; ++k)
    sum += elements[k].weight * x[elements[k].column];
  y[row] = sum;
}

static void testIndices(void) {
  long *starts = allocate((Rows + 1) * sizeof *starts);
  Element *elements = allocate(sizeof(Element[Rows][2]));
  float *x = allocate(Bytes), *y = allocate(Rows * sizeof *y);
  for (int k = 0; k < 2 * Rows; ++k) {
    starts[k / 2 + 1] = k + 1;
    elements[k] = (Element){2, 1000 + 3 * k};
    x[elements[k].column] = (float)k;
  }
#pragma nu call(0, grid(Rows), group(16))
  multiply(starts, elements, x, y);
  EXPECT(nu_counter(NuBytesToDevice) < 3000);
  for (int row = 0; row < Rows; ++row)
    EXPECT(y[row] == 8 * row + 2);
  nu_reset_counter(NuBytesToDevice);
  nu_reset_counter(NuBytesToHost);
}

#pragma nu kernel
static void chase(int *links, int *ends) {
  int at = (int)nu_global_id(0);
  while (links[at] != at)
    at = links[at];
  ends[nu_global_id(0)] = at;
}

static void testResident(void) {
  NuResident *links = nu_buffer_create(Bytes), *ends = nu_buffer_create(Bytes);
  int *link = nu_buffer_write(links, 0, Bytes);
  for (int cell = 0; cell < Cells; ++cell)
    link[cell] = cell % 10 ? cell - 1 : cell;
  for (int round = 0; round < 3; ++round) {
#pragma nu call(0, grid(Cells), group(64))
    chase(nu_buffer_data(links), nu_buffer_data(ends));
    EXPECT(*(const int *)nu_buffer_read(ends, 4 * 123, 4) == 120);
  }
  EXPECT(nu_counter(NuBytesToDevice) <= Bytes + getpagesize());
  EXPECT(nu_counter(NuBytesToHost) == 3 * 4);
  nu_buffer_destroy(links);
  nu_buffer_destroy(ends);
}

int main(int argc, char **argv) {
  if (argc > 1) {
    // CHECK: nu: error: a subscript of 'links' in the kernel at transfers.c:[[@LINE+2]] has no known bounds
    // CHECK-NEXT: note: declare the parameter with its size, as in 'links[n]'
#pragma nu call(0, grid(Cells), group(64))
    chase(allocate(Bytes), allocate(Bytes));
  }
  testOverwriting();
  testTimeLoop(11);
  testLooseBounds();
  testIndices();
  testResident();
}
