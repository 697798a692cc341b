// RUN: clang %s -I%root/include -L%binary-dir/lib -Wl,-rpath,%binary-dir/lib -lNu -o %t
// RUN: rm -f %t.out && %t %t.out | FileCheck %s
// RUN: llvm-readobj --file-header %t.out | FileCheck %s --check-prefix=ARM
// ARM: Arch: aarch64

#include <Nu-c/Nu.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect(NuStatus wanted, NuStatus status) {
  if (status != NuOk)
    printf("%s\n", nuGetLastError());
  if (status != wanted) {
    printf("status %d in place of %d\n", status, wanted);
    exit(1);
  }
}

static void ok(NuStatus status) { expect(NuOk, status); }

static void show(const NuDiagnostic *found, void *data) {
  printf("%s %d at %s:%u\n", (const char *)data, found->severity, found->file,
         found->line);
}

static NuValue add(NuBlock block, const char *name, const NuValue *operands,
                   size_t count, const char *attributes, const char *type) {
  NuValue result = {0};
  ok(nuBlockAddOperation(block, name, operands, count, attributes, type,
                         &result));
  return result;
}

/// for (i = 1; i < 1000; ++i) a[i] = a[i - 1] + a[i];
static NuModule buildScan(const char *directive) {
  NuModule module;
  NuBlock body, loop;
  NuValue a, i;
  ok(nuModuleCreate(&module));
  ok(nuModuleSetLocation(module, "scan.src", 7, 1));
  ok(nuModuleAddFunction(module, "scan", "(memref<1000xf64>) -> ()", &body));
  ok(nuBlockGetArgument(body, 0, &a));
  NuValue one = add(body, "arith.constant", 0, 0, "{value=1:index}", "index");
  NuValue end =
      add(body, "arith.constant", 0, 0, "{value=1000:index}", "index");
  ok(nuBlockAddDirective(body, directive));
  ok(nuBlockAddLoop(body, one, end, one, "i", &loop));
  ok(nuBlockGetArgument(loop, 0, &i));
  NuValue before = add(loop, "arith.subi", (NuValue[]){i, one}, 2, 0, "index");
  NuValue x = add(loop, "memref.load", (NuValue[]){a, before}, 2, 0, "f64");
  NuValue y = add(loop, "memref.load", (NuValue[]){a, i}, 2, 0, "f64");
  NuValue sum = add(loop, "arith.addf", (NuValue[]){x, y}, 2, 0, "f64");
  add(loop, "memref.store", (NuValue[]){sum, a, i}, 3, 0, 0);
  add(body, "func.return", 0, 0, 0, 0);
  return module;
}

static void *runScan(void *last) {
  NuModule module = buildScan("unroll(4)");
  NuProgram program;
  NuFunction scan;
  NuBuffer buffer;
  void *address;
  double ones[1000];
  for (int i = 0; i < 1000; ++i)
    ones[i] = 1;
  ok(nuModuleCompile(module, &program));
  ok(nuModuleDestroy(module));
  ok(nuProgramLookup(program, "scan", &scan));
  ok(nuBufferCreate(sizeof ones, &buffer));
  ok(nuBufferWrite(buffer, 0, sizeof ones, ones));
  ok(nuBufferGetAddress(buffer, &address));
  ((void (*)(void *, void *, long, long, long))scan)(address, address, 0, 1000,
                                                     1);
  ok(nuBufferRead(buffer, sizeof ones - 8, 8, last));
  ok(nuBufferDestroy(buffer));
  ok(nuProgramDestroy(program));
  return NULL;
}

static void testThreads(void) {
  pthread_t threads[3];
  double last[3];
  for (int t = 0; t < 3; ++t)
    pthread_create(&threads[t], NULL, runScan, &last[t]);
  for (int t = 0; t < 3; ++t)
    pthread_join(threads[t], NULL);
  // CHECK: 1000 1000 1000
  printf("%g %g %g\n", last[0], last[1], last[2]);
}

static void testScheduleAndEmit(const char *path) {
  NuModule module = buildScan("unroll(4)");
  const char *text;
  ok(nuModuleSetOption(module, "triple", "aarch64-linux-gnu"));
  ok(nuModuleSchedule(module));
  ok(nuModulePrint(module, &text));
  // CHECK: nu.fallback
  puts(text);
  ok(nuModuleEmit(module, "object", path));
  // CHECK: the module is already scheduled
  expect(NuBadArgument, nuModuleParse(module, "", 0, "more"));
  // CHECK-NEXT: unknown format 'elf'
  expect(NuBadArgument, nuModuleEmit(module, "elf", path));
  // CHECK-NEXT: cannot write '/dev/null/x'
  expect(NuSystemError, nuModuleEmit(module, "llvm", "/dev/null/x"));
  ok(nuModuleDestroy(module));
}

static void testRefusals(void) {
  NuModule module = buildScan("parallel");
  ok(nuModuleSetHandler(module, show, "got"));
  // CHECK-NEXT: got 3 at scan.src:7
  // CHECK-NEXT: got 0 at scan.src:7
  // CHECK: scan.src:7:1: error: cannot
  // CHECK-NEXT: note: iteration (i=1) writes
  expect(NuCompileError, nuModuleSchedule(module));
  ok(nuModuleSetHandler(module, NULL, NULL));
  // CHECK: bad.mlir:1:{{.*}}error:
  expect(NuCompileError, nuModuleParse(module, "func.func @", 11, "bad.mlir"));
  static char deep[100000];
  memset(deep, '(', sizeof deep);
  // CHECK: nested more than 256 deep
  expect(NuCompileError, nuModuleParse(module, deep, sizeof deep, "deep"));
  // CHECK-NEXT: unknown option 'fast'
  expect(NuBadArgument, nuModuleSetOption(module, "fast", "on"));
  ok(nuModuleSetOption(module, "target", "abacus"));
  // CHECK-NEXT: abacus
  expect(NuBadArgument, nuModuleSchedule(module));
  ok(nuModuleDestroy(module));
}

static void testBadInput(void) {
  NuModule module, other;
  NuBlock body, foreign, arm;
  NuValue x, y;
  NuProgram program;
  NuFunction function;
  NuBuffer buffer;
  ok(nuModuleCreate(&module));
  ok(nuModuleCreate(&other));
  ok(nuModuleAddFunction(module, "f", "(i1) -> ()", &body));
  ok(nuModuleAddFunction(other, "f", "(i1) -> ()", &foreign));
  ok(nuBlockGetArgument(body, 0, &x));
  // CHECK-NEXT: no argument 1
  expect(NuBadArgument, nuBlockGetArgument(body, 1, &y));
  // CHECK-NEXT: not that of a living value of this module
  expect(NuBadHandle, nuBlockAddCondition(foreign, x, &arm, NULL));
  // CHECK-NEXT: expected 2 operands
  expect(NuCompileError,
         nuBlockAddOperation(body, "arith.addf", &x, 1, NULL, "f64", &y));
  // CHECK-NEXT: unknown operation
  expect(NuBadArgument, nuBlockAddOperation(body, "a.b", 0, 0, 0, 0, 0));
  ok(nuBlockAddCondition(body, x, &arm, NULL));
  // CHECK-NEXT: terminator
  expect(NuCompileError, nuModuleCompile(module, &program));
  add(body, "func.return", 0, 0, 0, 0);
  ok(nuModuleCompile(module, &program));
  // CHECK: no public function 'malloc'
  expect(NuBadArgument, nuProgramLookup(program, "malloc", &function));
  // CHECK-NEXT: null pointer
  expect(NuBadArgument, nuModuleCompile(module, NULL));

  ok(nuModuleDestroy(module));
  // CHECK-NEXT: living module
  expect(NuBadHandle, nuModuleDestroy(module));
  // CHECK-NEXT: living block
  expect(NuBadHandle, nuBlockGetArgument(body, 0, &x));
  // CHECK-NEXT: living program
  expect(NuBadHandle, nuProgramDestroy((NuProgram){other.id}));
  // CHECK-NEXT: cannot allocate
  expect(NuSystemError, nuBufferCreate((size_t)1 << 60, &buffer));
  ok(nuBufferCreate(8, &buffer));
  // CHECK-NEXT: outside a buffer of 8 bytes
  expect(NuBadArgument, nuBufferRead(buffer, 4, (size_t)-1, &x));
}

static NuModule extended;
static NuNest lastNest;

/// Uses threads if it may, and otherwise unrolls.
static NuStatus share(NuNest nest, const char *const *arrays, size_t arrayCount,
                      const int64_t *numbers, size_t numberCount, void *data) {
  const char *json = NULL;
  ok(nuNestDescribe(lastNest = nest, &json));
  printf("%s %s(%zu) %d(%zu) %s\n", (const char *)data, arrays[0], arrayCount,
         (int)numbers[0], numberCount, json);
  expect(NuCompileError, nuNestApply(nest, "parallel", "share.src", 1));
  expect(NuBadArgument, nuModuleSchedule(extended));
  return nuNestApply(nest, "twice", "share.src", 2);
}

static void testOwnDirectives(void) {
  extended = buildScan("share(arg0)");
  // CHECK-NEXT: error: unknown directive 'share'
  expect(NuCompileError, nuModuleSchedule(extended));
  // CHECK-NEXT: mine.src:3:{{.*}} error: expected ':'
  expect(NuCompileError, nuModuleDefine(extended, "rule r", "mine.src", 3));
  ok(nuModuleDefine(extended, "directive twice: unroll(2)", "mine.src", 3));
  ok(nuModuleDefineDirective(extended, "share(array a, n = 5)", share, "data",
                             "mine.src", 4));
  // CHECK-NEXT: data arg0(1) 5(1) {{.*}}"is_independent":false{{.*}}"trips":999
  // CHECK-NEXT: iteration (i=1) writes arg0[1], which iteration (i=2) reads
  // CHECK-NEXT: cannot use the module of its nest
  ok(nuModuleSchedule(extended));
  // CHECK-NEXT: living nest
  expect(NuBadHandle, nuNestApply(lastNest, "parallel", "share.src", 3));
  ok(nuModuleDestroy(extended));
}

int main(int argc, char **argv) {
  if (argc != 2 || nuGetApiVersion() != NU_API_VERSION)
    return 1;
  testThreads();
  testScheduleAndEmit(argv[1]);
  testRefusals();
  testBadInput();
  testOwnDirectives();
}
