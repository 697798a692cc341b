//===- Inline.h - Inlining by name, and across files ----------------------===//

#ifndef NU_LIB_FRONTEND_INLINE_INLINE_H
#define NU_LIB_FRONTEND_INLINE_INLINE_H

#include "../Messenger.h"
#include "Bodies.h"

#include "llvm/IR/PassManager.h"

namespace llvm::nu {

/// Honours or refuses each `markers::inlineNamed`, and removes it.
void inlineNamedCallees(Module &module, BodyImporter &importer,
                        Messenger &messenger, FunctionAnalysisManager &manager);

/// Where a loop calls only small functions that can be inlined, and some are in
/// other files, has it call imported copies of those.
void importIntoLoops(Module &module, BodyImporter &importer);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_INLINE_INLINE_H
