//===- Program.cpp - Compiled code in this process ------------------------===//

#include "Module.h"

#include "Nu/Target/Emit.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"

#include "nu.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::capi;

namespace {
struct Program {
  std::unique_ptr<void, decltype(&dlclose)> library{nullptr, dlclose};
  /// `dlsym` would also find the functions of the C library.
  llvm::StringSet<> functions;
};
} // namespace

/// The runtime would end the process at the first launch.
static NuStatus checkTargetIsPresent(ArrayRef<std::string> targets) {
  SmallVector<std::string> problems;
  if (targets.empty() || llvm::is_contained(targets, "cpu"))
    return NuOk;
  for (const std::string &target : targets) {
    const char *problem = nu_target_problem(target.c_str());
    if (!problem)
      return NuOk;
    problems.push_back(target + ": " + problem);
  }
  return fail(NuSystemError, "no device: " + llvm::join(problems, "; "));
}

static NuStatus load(StringRef contents, Program &program) {
  SmallString<128> path;
  if (std::error_code error =
          llvm::sys::fs::createTemporaryFile("nu-%%%%%%%%%%", "so", path))
    return fail(NuSystemError,
                "cannot create a temporary file: " + error.message());
  llvm::FileRemover remover(path);
  if (llvm::Error error =
          writeOutput(path, contents, OutputKind::SharedLibrary))
    return fail(NuSystemError, toString(std::move(error)));
  program.library.reset(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
  return program.library
             ? NuOk
             : fail(NuSystemError, Twine("cannot load the code: ") + dlerror());
}

NuStatus nuModuleCompile(NuModule handle, NuProgram *result) {
  if (!result)
    return failOnNull(__func__);
  return withModule(handle, [&](Module &module) {
    std::string contents;
    auto program = std::make_shared<Program>();
    NuStatus status = NuOk;
    if ((status = compileTo(module, "shared", contents)) ||
        (status = checkTargetIsPresent(module.targets)) ||
        (status = load(contents, *program)))
      return status;
    for (auto function : module.op->getOps<FunctionOpInterface>())
      if (!function.isExternal())
        program->functions.insert(function.getName());
    result->id = Handles<Program>::get().add(program);
    return NuOk;
  });
}

NuStatus nuProgramLookup(NuProgram handle, const char *name,
                         NuFunction *function) {
  if (!name || !function)
    return failOnNull(__func__);
  std::shared_ptr<Program> program = Handles<Program>::get().find(handle.id);
  if (!program)
    return failOnHandle("program");
  void *address = program->functions.contains(name)
                      ? dlsym(program->library.get(), name)
                      : nullptr;
  if (!address)
    return fail(NuBadArgument,
                Twine("the program has no public function '") + name + "'");
  *function = reinterpret_cast<NuFunction>(address);
  return NuOk;
}

NuStatus nuProgramDestroy(NuProgram program) {
  return Handles<Program>::get().remove(program.id) ? NuOk
                                                    : failOnHandle("program");
}
