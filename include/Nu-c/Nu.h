//===- Nu.h - Nu's C API --------------------------------------------------===//
//
// Build or parse a module, schedule it, compile it, and call it. These
// functions are in libNu; docs/Embedding.md shows them at work.
//
// All are thread-safe, and none ends the process. Handles are numbers that are
// never reused, so a stale or invented one gives `NuBadHandle`. A function that
// fails leaves its outputs as they were.
//
//===----------------------------------------------------------------------===//

#ifndef NU_C_NU_H
#define NU_C_NU_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A new minor version only adds to the API. The major version is the one in
/// the library's file name.
#define NU_API_MAJOR 1
#define NU_API_MINOR 1
#define NU_API_VERSION (NU_API_MAJOR << 16 | NU_API_MINOR)

/// The `NU_API_VERSION` of the library that is loaded.
uint32_t nuGetApiVersion(void);
/// Nu's release, such as "0.1.0".
const char *nuGetVersion(void);

//===----------------------------------------------------------------------===//
// Errors and diagnostics
//===----------------------------------------------------------------------===//

typedef enum {
  NuOk,
  NuBadHandle,
  NuBadArgument,
  /// The IR is invalid, or a directive or a schedule was refused.
  NuCompileError,
  /// A file, the linker, memory or a device is not to be had.
  NuSystemError,
  /// Nu or LLVM has a bug.
  NuInternalError
} NuStatus;

/// Describes the last failure on this thread. Valid until the next one.
const char *nuGetLastError(void);

typedef enum { NuNote, NuRemark, NuWarning, NuError } NuSeverity;

/// Its strings live until the handler returns.
typedef struct {
  NuSeverity severity;
  /// Empty, with zeros after it, if the place is unknown.
  const char *file;
  unsigned line;
  unsigned column;
  const char *message;
} NuDiagnostic;

/// Runs on the calling thread, just before the call that caused the diagnostic
/// returns. Notes follow the diagnostic that they belong to.
typedef void (*NuDiagnosticHandler)(const NuDiagnostic *diagnostic, void *data);

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

typedef struct {
  uint64_t id;
} NuModule;

NuStatus nuModuleCreate(NuModule *module);
/// Also ends the life of its blocks and values, but not of its programs.
NuStatus nuModuleDestroy(NuModule module);

/// Without a handler, errors reach `nuGetLastError` and the rest is dropped.
NuStatus nuModuleSetHandler(NuModule module, NuDiagnosticHandler handler,
                            void *data);

/// The names are "target", "arch", "triple", "auto", "report", "schedule" and
/// "write-schedule", with the meanings of `nu-translate`'s options. "auto" and
/// "report" are "on" or "off". "load" may be set many times, and loads its file
/// at once; so does "schedule" with the definitions in its own.
NuStatus nuModuleSetOption(NuModule module, const char *name,
                           const char *value);

/// Adds the functions in `size` bytes of MLIR. Diagnostics call them `file`.
NuStatus nuModuleParse(NuModule module, const char *text, size_t size,
                       const char *file);

/// Applies the directives, the schedule file and the auto-scheduler. The module
/// can then only be printed and compiled. Compiling alone schedules a copy.
NuStatus nuModuleSchedule(NuModule module);

/// Gives the module as MLIR, valid until it is next printed or is destroyed.
NuStatus nuModulePrint(NuModule module, const char **text);

/// Gives an analysis of the loops as they are written, valid as long as printed
/// text is. The strings are those of `--nu-print`, `--nu-format` and
/// `--nu-values`.
NuStatus nuModuleAnalyze(NuModule module, const char *analysis,
                         const char *format, const char *values,
                         const char **text);

/// Writes the whole file or nothing. The formats are "exe", "shared", "object",
/// "llvm", "ptx", "hsaco" and "spirv".
NuStatus nuModuleEmit(NuModule module, const char *format, const char *path);

//===----------------------------------------------------------------------===//
// Building
//===----------------------------------------------------------------------===//

// Types and attributes are written as in MLIR. Each function adds to the end of
// a block. The module is verified when it is scheduled or compiled.

typedef struct {
  uint64_t id;
} NuBlock;

typedef struct {
  uint64_t id;
} NuValue;

/// Sets the place in the user's source of all that is built from now on.
NuStatus nuModuleSetLocation(NuModule module, const char *file, unsigned line,
                             unsigned column);

/// `type` is such as "(memref<?xf64>, index) -> f64".
NuStatus nuModuleAddFunction(NuModule module, const char *name,
                             const char *type, NuBlock *body);

/// A function's argument, or a loop's index.
NuStatus nuBlockGetArgument(NuBlock block, size_t position, NuValue *argument);

/// Gives an argument or a memref the name that reports, directives and
/// templates know it by.
NuStatus nuModuleNameValue(NuModule module, NuValue value, const char *name);

/// Adds an operation without regions, such as "arith.addf" or "func.return".
/// `attributes` is null or such as "{value = 1 : index}". `resultType` and
/// `result` are null if there is no result.
NuStatus nuBlockAddOperation(NuBlock block, const char *name,
                             const NuValue *operands, size_t operandCount,
                             const char *attributes, const char *resultType,
                             NuValue *result);

/// Adds a `nu.do`. Reports and schedules call it `label`.
NuStatus nuBlockAddLoop(NuBlock block, NuValue first, NuValue end, NuValue step,
                        const char *label, NuBlock *body);

/// Adds an `scf.if` without results. `otherwise` may be null.
NuStatus nuBlockAddCondition(NuBlock block, NuValue condition, NuBlock *then,
                             NuBlock *otherwise);

/// Adds a directive, such as "tile(32, 64)", for the loop that is added next.
NuStatus nuBlockAddDirective(NuBlock block, const char *directive);

//===----------------------------------------------------------------------===//
// Directives of your own
//===----------------------------------------------------------------------===//

// docs/Extending.md describes the language. Define a directive before the code
// that names it is parsed or compiled. Each `file` and `line` is where errors
// say that the text stands.

/// Adds rules, strategies, directives and templates, written as in a schedule
/// file.
NuStatus nuModuleDefine(NuModule module, const char *text, const char *file,
                        unsigned line);

/// Valid during the call that receives it, on that thread.
typedef struct {
  uint64_t id;
} NuNest;

/// Returns `NuOk`, or `NuCompileError` to refuse the nest for the last reason
/// that was given. Any other status ends the compilation for that reason. It
/// may be called several times for one nest, and cannot use the nest's module.
typedef NuStatus (*NuDirective)(NuNest nest, const char *const *arrays,
                                size_t arrayCount, const int64_t *numbers,
                                size_t numberCount, void *data);

/// `signature` is such as "blocked(array a, rows, columns = 64)".
NuStatus nuModuleDefineDirective(NuModule module, const char *signature,
                                 NuDirective directive, void *data,
                                 const char *file, unsigned line);

/// Gives the loops and what is known of them as JSON, valid until the nest is
/// next described.
NuStatus nuNestDescribe(NuNest nest, const char **json);

/// Takes all of `steps` or none. `NuCompileError` is a refusal, whose witness
/// is the last error. `NuBadArgument` is a fault that ends the compilation.
NuStatus nuNestApply(NuNest nest, const char *steps, const char *file,
                     unsigned line);

/// Gives a reason of the directive's own.
NuStatus nuNestSetReason(NuNest nest, const char *reason, const char *file,
                         unsigned line);

//===----------------------------------------------------------------------===//
// Programs
//===----------------------------------------------------------------------===//

typedef struct {
  uint64_t id;
} NuProgram;

/// To be cast to the function's own type.
typedef void (*NuFunction)(void);

/// Compiles the module and loads the code into this process. Fails if none of
/// its targets is present.
NuStatus nuModuleCompile(NuModule module, NuProgram *program);

/// Finds a public function, which may be called until the program is destroyed.
NuStatus nuProgramLookup(NuProgram program, const char *name,
                         NuFunction *function);

NuStatus nuProgramDestroy(NuProgram program);

//===----------------------------------------------------------------------===//
// Resident buffers
//===----------------------------------------------------------------------===//

/// Memory that stays on the devices across calls. It starts as zeros.
typedef struct {
  uint64_t id;
} NuBuffer;

NuStatus nuBufferCreate(size_t bytes, NuBuffer *buffer);
NuStatus nuBufferDestroy(NuBuffer buffer);

/// The address to give to compiled functions. It never changes.
NuStatus nuBufferGetAddress(NuBuffer buffer, void **address);

/// Copy bytes out of the buffer and into it, wherever they are.
NuStatus nuBufferRead(NuBuffer buffer, size_t offset, size_t bytes, void *to);
NuStatus nuBufferWrite(NuBuffer buffer, size_t offset, size_t bytes,
                       const void *from);

#ifdef __cplusplus
}
#endif

#endif // NU_C_NU_H
