//===- Module.h - What a NuModule stands for ------------------------------===//

#ifndef NU_LIB_CAPI_MODULE_H
#define NU_LIB_CAPI_MODULE_H

#include "Handles.h"

#include "Nu/Extensions/Library.h"
#include "Nu/Pipelines/Translate.h"

#include <atomic>
#include <thread>

namespace mlir::nu::capi {

/// A block or a value that the caller has a handle to.
struct Part {
  NuModule owner;
  Block *block = nullptr;
  Value value;
};

struct Module {
  Module();
  ~Module();

  /// Fails with the first error that was emitted during this call.
  NuStatus failWithDiagnostic();
  NuStatus check(const std::optional<extension::Fault> &fault);
  /// Fails unless functions and operations may still be added.
  NuStatus checkIsOpen() const;
  /// Ends the life of the handles to its blocks and values.
  void forgetParts();

  extension::Library library;
  std::unique_ptr<MLIRContext> context;
  OwningOpRef<ModuleOp> op;
  bool isScheduled = false;
  Location location;
  SmallVector<uint64_t> parts;
  std::string printed;

  TranslateOptions options;
  SmallVector<std::string> targets, chips;
  std::string triple;

  struct Message {
    NuSeverity severity;
    std::string file;
    unsigned line, column;
    std::string text;
  };
  SmallVector<Message, 0> messages;
  NuDiagnosticHandler handler = nullptr;
  void *handlerData = nullptr;

  std::mutex mutex;
  std::atomic<std::thread::id> lockedBy;
  /// A fatal error of LLVM's has left the context in an unknown state.
  bool isBroken = false;
};

/// Runs `action` alone on the module, and then delivers its diagnostics.
NuStatus withModule(NuModule handle, function_ref<NuStatus(Module &)> action);

/// Fails if parsing `text` might overflow the stack.
NuStatus checkNesting(StringRef text);

/// Compiles a copy of `module` to the contents of a file in `format`.
NuStatus compileTo(Module &module, StringRef format, std::string &contents);

} // namespace mlir::nu::capi

#endif // NU_LIB_CAPI_MODULE_H
