//===- Directives.cpp - Directives of the caller's own --------------------===//

#include "Module.h"

#include "llvm/ADT/ScopeExit.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::capi;

namespace {
/// What a NuNest stands for.
struct OpenNest {
  extension::Nest &nest;
  std::thread::id thread = std::this_thread::get_id();
  std::string description;
};
} // namespace

NuStatus nuModuleDefine(NuModule handle, const char *text, const char *file,
                        unsigned line) {
  if (!text || !file)
    return failOnNull(__func__);
  return withModule(handle, [&](Module &module) {
    return module.check(module.library.define(text, {file, line}));
  });
}

static bool call(NuDirective directive, void *data, extension::Nest &nest,
                 const extension::Arguments &arguments) {
  uint64_t id = Handles<OpenNest>::get().add(std::make_shared<OpenNest>(nest));
  llvm::scope_exit close([&] { Handles<OpenNest>::get().remove(id); });
  SmallVector<const char *> arrays = llvm::map_to_vector(
      arguments.arrays, [](const std::string &name) { return name.c_str(); });
  NuStatus status =
      directive({id}, arrays.data(), arrays.size(), arguments.numbers.data(),
                arguments.numbers.size(), data);
  if (status != NuOk && status != NuCompileError)
    nest.stop();
  return status == NuOk;
}

NuStatus nuModuleDefineDirective(NuModule handle, const char *signature,
                                 NuDirective directive, void *data,
                                 const char *file, unsigned line) {
  if (!signature || !directive || !file)
    return failOnNull(__func__);
  return withModule(handle, [&](Module &module) {
    return module.check(module.library.add(
        signature, std::bind_front(call, directive, data), {file, line}));
  });
}

static NuStatus withNest(NuNest handle,
                         function_ref<NuStatus(OpenNest &)> action) {
  std::shared_ptr<OpenNest> open = Handles<OpenNest>::get().find(handle.id);
  return open && open->thread == std::this_thread::get_id()
             ? action(*open)
             : failOnHandle("nest of this thread");
}

NuStatus nuNestDescribe(NuNest handle, const char **json) {
  if (!json)
    return failOnNull(__func__);
  return withNest(handle, [&](OpenNest &open) {
    open.description = toJson(open.nest.describe());
    *json = open.description.c_str();
    return NuOk;
  });
}

NuStatus nuNestApply(NuNest handle, const char *steps, const char *file,
                     unsigned line) {
  if (!steps || !file)
    return failOnNull(__func__);
  return withNest(handle, [&](OpenNest &open) {
    if (open.nest.apply(steps, {file, line}))
      return NuOk;
    return fail(open.nest.hasStopped() ? NuBadArgument : NuCompileError,
                open.nest.getRefusal());
  });
}

NuStatus nuNestSetReason(NuNest handle, const char *reason, const char *file,
                         unsigned line) {
  if (!reason || !file)
    return failOnNull(__func__);
  return withNest(handle, [&](OpenNest &open) {
    open.nest.refuse(reason, {file, line});
    return NuOk;
  });
}
