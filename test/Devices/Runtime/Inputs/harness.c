//===- harness.c - Launch the tests' kernels as generated code would ------===//

#include "Harness.h"

#include <errno.h>

void expect(bool holds, const char *condition, const char *file, int line) {
  if (holds)
    return;
  fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
  _Exit(3);
}

static char ptx[1 << 16], spirv[1 << 16];

NuImage images[] = {{NuTargetCuda, nullptr, "ptx, unterminated", 3},
                    {NuTargetHip, "gfx90a", "gfx90a", 6},
                    {NuTargetHip, "gfx1100", "gfx1100", 7},
                    {NuTargetOpenCL, nullptr, spirv}};
NuKernel kernels[] = {{"scale", "scale.c:12"}, {"accumulate"}, {"smooth"},
                      {"histogram"},           {"number"},     {"flip"}};
NuModule module = {NuAbiVersion, images, 4, kernels, 6};

/// The size of the file beside `program`, or zero if there is none.
static size_t readImage(const char *program, const char *suffix, char *code) {
  char path[4096];
  snprintf(path, sizeof path, "%s.%s", program, suffix);
  FILE *file = fopen(path, "rb");
  if (!file)
    return 0;
  size_t bytes = fread(code, 1, sizeof spirv, file);
  fclose(file);
  return bytes;
}

/// Only a bundle for a GPU has real PTX.
[[gnu::constructor]] static void readImages(int, char **argv) {
  images[3].bytes = readImage(argv[0], "spv", spirv);
  EXPECT(images[3].bytes);
  size_t bytes = readImage(argv[0], "ptx", ptx);
  if (bytes)
    images[0] = (NuImage){NuTargetCuda, nullptr, ptx, bytes};
}

/// Element `i * stride` for each `i` below `n`, and `halo` more on either side
/// within those bounds.
static NuAccess sweep(long n, long stride, long halo) {
  long step = stride * CellBytes;
  long last = (n - 1) * step, lastOfGroup = (GroupItems - 1) * step;
  if (stride < 0)
    return (NuAccess){
        {last, CellBytes}, {lastOfGroup, CellBytes}, GroupItems * step};
  return (NuAccess){{0, last + CellBytes},
                    {-halo * CellBytes, lastOfGroup + (halo + 1) * CellBytes},
                    GroupItems * step};
}

Call describe(Loop loop) {
  long stride = loop.stride ? loop.stride : 1;
  Call call = {
      .launch = {.module = &module,
                 .kernel = loop.kernel,
                 .device = NuChosenDevices,
                 .groups = {(loop.n + GroupItems - 1) / GroupItems, 1, 1},
                 .groupSize = {GroupItems, 1, 1}},
      .to = {.base = loop.to, .writes = sweep(loop.n, stride, 0)},
      .from = {.base = (void *)loop.from},
      .scalars = {{loop.n, 8}, {loop.k, 4}, {stride, 2}, {loop.bias, 1}}};
  if (loop.from)
    call.from.reads = sweep(loop.n, 1, loop.kernel == Smooth);
  if (loop.kernel == Histogram)
    call.to.writes = (NuAccess){{0, (long)loop.k * CellBytes}};
  if (loop.kernel == Histogram || loop.kernel == Accumulate)
    call.to.reads = call.to.writes;
  if (loop.kernel != Histogram && labs(stride) == 1)
    call.to.flags = NuBufferOverwritten;
  if (loop.kernel == Flip)
    call.launch.groupMemoryBytes = GroupItems * CellBytes;
  return call;
}

void submit(Call call) {
  NuBuffer buffers[] = {call.to, call.from};
  call.launch.buffers = buffers;
  call.launch.bufferCount = 2;
  call.launch.scalars = call.scalars;
  call.launch.scalarCount = 4;
  errno = EDOM;
  __nu_device_launch(&call.launch);
  EXPECT(errno == EDOM);
}

void runOnDevice(Loop loop) { submit(describe(loop)); }

void runOnHost(Loop loop) {
  unsigned *to = loop.to;
  const unsigned *from = loop.from;
  for (long i = 0; i < loop.n; ++i) {
    switch (loop.kernel) {
    case Scale:
      to[i * (loop.stride ? loop.stride : 1)] = from[i] * loop.k + loop.bias;
      break;
    case Accumulate:
      to[i] += from[i];
      break;
    case Smooth:
      to[i] = from[i - (i > 0)] + 3 * from[i] + 5 * from[i + (i < loop.n - 1)];
      break;
    case Histogram:
      ++to[from[i] % loop.k];
      break;
    case Number:
      to[i] = i;
      break;
    case Flip:
      to[i] = from[i ^ (GroupItems - 1)];
      break;
    }
  }
}

unsigned *newArray(long n, unsigned seed) {
  enum { LargestPage = 1 << 16 };
  unsigned *array = aligned_alloc(
      LargestPage, __builtin_align_up(n * CellBytes, LargestPage));
  for (long i = 0; i < n; ++i)
    array[i] = (i + seed) * 2654435761U >> 7;
  return array;
}

void forgetMoves(void) {
  nu_reset_counter(NuBytesToDevice);
  nu_reset_counter(NuBytesToHost);
}

bool moved(long cellsToDevice, long cellsToHost) {
  double toDevice = nu_counter(NuBytesToDevice) / CellBytes;
  double toHost = nu_counter(NuBytesToHost) / CellBytes;
  forgetMoves();
  if (toDevice == cellsToDevice && toHost == cellsToHost)
    return true;
  fprintf(stderr, "%g cells went to devices, and %g back\n", toDevice, toHost);
  return false;
}
