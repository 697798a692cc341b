//===- Plugin.h - What the pass plugin offers a host's own plugin ---------===//

#ifndef NU_PLUGIN_PLUGIN_H
#define NU_PLUGIN_PLUGIN_H

#include "Nu/Extensions/Library.h"
#include "Nu/Frontend/Message.h"

namespace llvm::nu {

/// Without a handler, messages go to the `LLVMContext`, which shows no source.
void setMessageHandler(MessageHandler handler);

/// The definitions that the options name. A fault in them ends the process.
const mlir::nu::extension::Library &loadLibrary();

} // namespace llvm::nu

#endif // NU_PLUGIN_PLUGIN_H
