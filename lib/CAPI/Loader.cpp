//===- Loader.cpp - libNu, which loads the compiler privately -------------===//
//
// A program that links libNu gets its dependencies in the global scope. There,
// LLVM's symbols would capture those of other copies, such as an OpenCL
// driver's. So libNu has none, and passes each call on to libNuCompiler.
//
//===----------------------------------------------------------------------===//

#include "Nu-c/Nu.h"

#include <climits>
#include <cstring>
#include <dlfcn.h>

/// Why the compiler could not be loaded.
static const char *loadError;

static char compilerPath[PATH_MAX + sizeof NU_COMPILER];

/// `$ORIGIN` would not do: where a sanitizer or a profiler wraps `dlopen`, it
/// is the wrapper's folder.
[[gnu::constructor]] static void findCompiler() {
  Dl_info symbol;
  void *self = nullptr;
  dladdr1(compilerPath, &symbol, &self, RTLD_DL_LINKMAP);
  dlinfo(self, RTLD_DI_ORIGIN, compilerPath);
  strncat(compilerPath, NU_COMPILER, sizeof NU_COMPILER - 1);
}

static void *findFunction(const char *name) {
  static void *compiler = [] {
    void *library = dlopen(compilerPath, RTLD_NOW | RTLD_LOCAL);
    if (!library)
      loadError = strdup(dlerror());
    return library;
  }();
  return compiler ? dlsym(compiler, name) : nullptr;
}

template <auto Function, typename... Arguments>
static NuStatus forward(const char *name, Arguments... arguments) {
  static auto real = reinterpret_cast<decltype(Function)>(findFunction(name));
  return real ? real(arguments...) : NuSystemError;
}

uint32_t nuGetApiVersion() { return NU_API_VERSION; }

const char *nuGetVersion() { return NU_VERSION; }

const char *nuGetLastError() {
  static auto real =
      reinterpret_cast<decltype(&nuGetLastError)>(findFunction(__func__));
  return real ? real() : loadError;
}

NuStatus nuModuleCreate(NuModule *module) {
  return forward<nuModuleCreate>(__func__, module);
}

NuStatus nuModuleDestroy(NuModule module) {
  return forward<nuModuleDestroy>(__func__, module);
}

NuStatus nuModuleSetHandler(NuModule module, NuDiagnosticHandler handler,
                            void *data) {
  return forward<nuModuleSetHandler>(__func__, module, handler, data);
}

NuStatus nuModuleSetOption(NuModule module, const char *name,
                           const char *value) {
  return forward<nuModuleSetOption>(__func__, module, name, value);
}

NuStatus nuModuleParse(NuModule module, const char *text, size_t size,
                       const char *file) {
  return forward<nuModuleParse>(__func__, module, text, size, file);
}

NuStatus nuModuleSchedule(NuModule module) {
  return forward<nuModuleSchedule>(__func__, module);
}

NuStatus nuModulePrint(NuModule module, const char **text) {
  return forward<nuModulePrint>(__func__, module, text);
}

NuStatus nuModuleAnalyze(NuModule module, const char *analysis,
                         const char *format, const char *values,
                         const char **text) {
  return forward<nuModuleAnalyze>(__func__, module, analysis, format, values,
                                  text);
}

NuStatus nuModuleEmit(NuModule module, const char *format, const char *path) {
  return forward<nuModuleEmit>(__func__, module, format, path);
}

NuStatus nuModuleSetLocation(NuModule module, const char *file, unsigned line,
                             unsigned column) {
  return forward<nuModuleSetLocation>(__func__, module, file, line, column);
}

NuStatus nuModuleAddFunction(NuModule module, const char *name,
                             const char *type, NuBlock *body) {
  return forward<nuModuleAddFunction>(__func__, module, name, type, body);
}

NuStatus nuBlockGetArgument(NuBlock block, size_t position, NuValue *argument) {
  return forward<nuBlockGetArgument>(__func__, block, position, argument);
}

NuStatus nuBlockAddOperation(NuBlock block, const char *name,
                             const NuValue *operands, size_t operandCount,
                             const char *attributes, const char *resultType,
                             NuValue *result) {
  return forward<nuBlockAddOperation>(__func__, block, name, operands,
                                      operandCount, attributes, resultType,
                                      result);
}

NuStatus nuBlockAddLoop(NuBlock block, NuValue first, NuValue end, NuValue step,
                        const char *label, NuBlock *body) {
  return forward<nuBlockAddLoop>(__func__, block, first, end, step, label,
                                 body);
}

NuStatus nuBlockAddCondition(NuBlock block, NuValue condition, NuBlock *then,
                             NuBlock *otherwise) {
  return forward<nuBlockAddCondition>(__func__, block, condition, then,
                                      otherwise);
}

NuStatus nuBlockAddDirective(NuBlock block, const char *directive) {
  return forward<nuBlockAddDirective>(__func__, block, directive);
}

NuStatus nuModuleNameValue(NuModule module, NuValue value, const char *name) {
  return forward<nuModuleNameValue>(__func__, module, value, name);
}

NuStatus nuModuleDefine(NuModule module, const char *text, const char *file,
                        unsigned line) {
  return forward<nuModuleDefine>(__func__, module, text, file, line);
}

NuStatus nuModuleDefineDirective(NuModule module, const char *signature,
                                 NuDirective directive, void *data,
                                 const char *file, unsigned line) {
  return forward<nuModuleDefineDirective>(__func__, module, signature,
                                          directive, data, file, line);
}

NuStatus nuNestDescribe(NuNest nest, const char **json) {
  return forward<nuNestDescribe>(__func__, nest, json);
}

NuStatus nuNestApply(NuNest nest, const char *steps, const char *file,
                     unsigned line) {
  return forward<nuNestApply>(__func__, nest, steps, file, line);
}

NuStatus nuNestSetReason(NuNest nest, const char *reason, const char *file,
                         unsigned line) {
  return forward<nuNestSetReason>(__func__, nest, reason, file, line);
}

NuStatus nuModuleCompile(NuModule module, NuProgram *program) {
  return forward<nuModuleCompile>(__func__, module, program);
}

NuStatus nuProgramLookup(NuProgram program, const char *name,
                         NuFunction *function) {
  return forward<nuProgramLookup>(__func__, program, name, function);
}

NuStatus nuProgramDestroy(NuProgram program) {
  return forward<nuProgramDestroy>(__func__, program);
}

NuStatus nuBufferCreate(size_t bytes, NuBuffer *buffer) {
  return forward<nuBufferCreate>(__func__, bytes, buffer);
}

NuStatus nuBufferDestroy(NuBuffer buffer) {
  return forward<nuBufferDestroy>(__func__, buffer);
}

NuStatus nuBufferGetAddress(NuBuffer buffer, void **address) {
  return forward<nuBufferGetAddress>(__func__, buffer, address);
}

NuStatus nuBufferRead(NuBuffer buffer, size_t offset, size_t bytes, void *to) {
  return forward<nuBufferRead>(__func__, buffer, offset, bytes, to);
}

NuStatus nuBufferWrite(NuBuffer buffer, size_t offset, size_t bytes,
                       const void *from) {
  return forward<nuBufferWrite>(__func__, buffer, offset, bytes, from);
}
