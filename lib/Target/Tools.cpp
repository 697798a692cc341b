//===- Tools.cpp - LLVM's back ends, and linkers --------------------------===//

#include "Tools.h"

#include "Nu/Target/Emit.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/TargetSelect.h"

#include <mutex>

using namespace llvm;

void mlir::nu::initializeTargets() {
  static std::once_flag isDone;
  std::call_once(isDone, [] {
    InitializeAllTargetInfos();
    InitializeAllTargets();
    InitializeAllTargetMCs();
    InitializeAllAsmPrinters();
    InitializeAllAsmParsers();
  });
}

std::string mlir::nu::generateCode(Module &module, TargetMachine &target,
                                   CodeGenFileType type) {
  SmallString<0> object;
  raw_svector_ostream stream(object);
  legacy::PassManager passes;
  target.addPassesToEmitFile(passes, stream, nullptr, type);
  passes.run(module);
  return std::string(object);
}

static Expected<std::string> readFile(StringRef path) {
  auto file = MemoryBuffer::getFile(path);
  if (!file)
    return createFileError(path, file.getError());
  return (*file)->getBuffer().str();
}

Expected<std::string> mlir::nu::link(StringRef linker, StringRef object,
                                     ArrayRef<StringRef> arguments) {
  SmallString<128> folder;
  if (std::error_code error = sys::fs::createUniqueDirectory("nu", folder))
    return createStringError("cannot create a temporary folder: " +
                             error.message());
  scope_exit removeFolder(
      [&] { std::ignore = sys::fs::remove_directories(folder); });
  std::string input = (folder + "/input.o").str(),
              output = (folder + "/output").str(),
              log = (folder + "/log").str();
  if (Error error = writeOutput(input, object, OutputKind::Object))
    return createFileError(input, std::move(error));

  std::string failure;
  SmallVector<StringRef> command{linker, input, "-o", output};
  append_range(command, arguments);
  if (sys::ExecuteAndWait(linker, command, std::nullopt,
                          {std::nullopt, log, log}, 0, 0, &failure) == 0)
    return readFile(output);

  // The linker's first complaint says it all.
  std::string complaints = expectedToOptional(readFile(log)).value_or("");
  StringRef first =
      StringRef(complaints).split("error: ").second.split('\n').first;
  return createStringError("cannot link: " +
                           (first.empty() ? StringRef(failure) : first));
}
