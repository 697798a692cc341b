//===- Runtime.cpp - Link the embedded runtime ----------------------------===//

#include "Nu/Target/Runtime.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

alignas(4) static constexpr uint8_t x86Bitcode[] = {
#include "Runtime-x86_64.inc"
};
alignas(4) static constexpr uint8_t aarch64Bitcode[] = {
#include "Runtime-aarch64.inc"
};

alignas(4) static constexpr uint8_t portableRowsBitcode[] = {
#include "PortableRows.inc"
};

static ArrayRef<uint8_t> getBitcode(const Triple &triple) {
  if (!triple.isOSLinux() || triple.isAndroid() || triple.isX32() ||
      triple.getEnvironment() == Triple::GNUILP32)
    return {};
  if (triple.getArch() == Triple::x86_64)
    return x86Bitcode;
  if (triple.getArch() == Triple::aarch64)
    return aarch64Bitcode;
  return {};
}

bool mlir::nu::hasRuntimeFor(const Triple &triple) {
  return !getBitcode(triple).empty();
}

/// Makes the linker keep one copy of `definition`, and points `user`'s calls
/// at it. The version keeps apart objects from different builds of Nu.
static void share(GlobalObject &definition, StringRef version, Module &user) {
  StringRef stem = definition.getName();
  bool isPublic = stem.consume_front("__nu_");
  std::string name = ("__nu_" + stem + "." + version).str();
  if (Function *callee =
          isPublic ? user.getFunction(definition.getName()) : nullptr) {
    callee->replaceAllUsesWith(
        user.getOrInsertFunction(name, callee->getFunctionType()).getCallee());
    callee->eraseFromParent();
  }
  definition.setName(name);
  definition.setLinkage(GlobalValue::LinkOnceODRLinkage);
  definition.setVisibility(GlobalValue::HiddenVisibility);
  definition.setComdat(definition.getParent()->getOrInsertComdat(name));
}

void mlir::nu::linkRuntime(Module &module) {
  ArrayRef<uint8_t> bitcode = getBitcode(module.getTargetTriple());
  assert(!bitcode.empty() && "no runtime for this target");
  std::unique_ptr<Module> runtime = cantFail(
      parseBitcodeFile(MemoryBufferRef(toStringRef(bitcode), "nu runtime"),
                       module.getContext()));

  // The user's options decide how the whole object is built.
  runtime->setTargetTriple(module.getTargetTriple());
  runtime->setDataLayout(module.getDataLayout());
  while (!runtime->named_metadata_empty())
    runtime->eraseNamedMetadata(&*runtime->named_metadata_begin());

  std::string version =
      formatv("{0:x-8}", static_cast<uint32_t>(xxh3_64bits(bitcode)));
  for (GlobalObject &object : runtime->global_objects())
    if (!object.isDeclaration() && !object.hasPrivateLinkage() &&
        !object.hasAppendingLinkage())
      share(object, version, module);

  [[maybe_unused]] bool failed =
      Linker::linkModules(module, std::move(runtime), Linker::LinkOnlyNeeded);
  assert(!failed && "the runtime's names are reserved");
}

void mlir::nu::linkPortableRows(Module &module) {
  std::unique_ptr<Module> rows = cantFail(parseBitcodeFile(
      MemoryBufferRef(toStringRef(ArrayRef(portableRowsBitcode)), "nu rows"),
      module.getContext()));
  rows->setTargetTriple(module.getTargetTriple());
  rows->setDataLayout(module.getDataLayout());
  rows->eraseNamedMetadata(rows->getModuleFlagsMetadata());
  [[maybe_unused]] bool failed =
      Linker::linkModules(module, std::move(rows), Linker::LinkOnlyNeeded);
  assert(!failed && "the runtime's names are reserved");
}
