//===- HeapGlobals.h - Globals that alone point to their memory -----------===//
//
// LLVM knows that two such arrays are apart only while no pointer to them is
// passed on. Nu's calls do pass them on, which would slow down the loops that
// it leaves alone. So what was known is written down as alias scopes.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_FRONTEND_HEAPGLOBALS_H
#define NU_LIB_FRONTEND_HEAPGLOBALS_H

#include "llvm/IR/PassManager.h"

namespace llvm::nu {

class HeapGlobals {
public:
  /// `module` must still be as its front end wrote it.
  HeapGlobals(Module &module, ModuleAnalysisManager &manager);

  void addScopes(Module &module) const;

private:
  SmallVector<GlobalVariable *> globals;
};

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_HEAPGLOBALS_H
