//===- Bodies.h - Functions that other files may inline -------------------===//
//
// A build may compile a callee again and not its caller. So the callee's object
// defines a *stamp*, a symbol named after a digest of the body, and a function
// that has taken in the body first tests that this symbol was linked. If it was
// not, a copy of the function runs that makes its calls as written.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_FRONTEND_INLINE_BODIES_H
#define NU_LIB_FRONTEND_INLINE_BODIES_H

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

namespace llvm::nu {

/// Stamps the functions of `module` whose symbols start with `prefix`, and
/// writes them to `folder`. Compilers may share a folder at the same time.
Error exportBodies(Module &module, StringRef folder, StringRef prefix = "");

class BodyImporter {
public:
  /// The first of `folders` that has a function counts.
  BodyImporter(Module &module, ArrayRef<std::string> folders)
      : module(module), folders(folders) {}

  /// An internal function that does what `declaration` does, or the reason why
  /// there is none, as a clause: "it uses 'n', which ...". Only a function that
  /// has been passed to `rely` with it may call or inline it.
  Expected<Function *> import(Function &declaration);

  /// To be called before `user` takes in code of `source`, which is an imported
  /// function or any other. Fails if `user` would need a test and cannot have
  /// one.
  Error rely(Function &user, Function &source);

  /// Adds the tests, and erases the imported functions that nothing calls.
  void finish();

private:
  struct Reliance {
    SmallSetVector<Constant *, 2> stamps;
    /// The function before it took in anything. Null if it is itself imported.
    Function *asWritten = nullptr;
  };

  Expected<Function *> load(Function &declaration);

  Module &module;
  SmallVector<std::string> folders;
  /// For each declaration, its body or else the reason.
  DenseMap<Function *, std::pair<Function *, std::string>> imported;
  MapVector<Function *, Reliance> reliances;
};

/// The name of `function` in its source, with the namespaces and classes of
/// C++.
std::string getWrittenName(const Function &function);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_INLINE_BODIES_H
