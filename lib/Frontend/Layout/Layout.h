//===- Layout.h - Layouts that declarations ask for -----------------------===//

#ifndef NU_LIB_FRONTEND_LAYOUT_LAYOUT_H
#define NU_LIB_FRONTEND_LAYOUT_LAYOUT_H

#include "../Messenger.h"

namespace llvm::nu {

/// Honours or refuses each `markers::layout` of `module`, and of the Fortran
/// modules that it uses, whose files lie in `moduleFolders`.
void changeLayouts(Module &module, ArrayRef<std::string> moduleFolders,
                   Messenger &messenger);

/// An array whose declaration has a directive.
struct DeclaredArray {
  /// A global or a local variable. That of an allocatable array is its
  /// descriptor.
  Value *storage;
  std::string name;
  /// Zero if the type of `storage` has to tell.
  uint64_t elementBytes = 0;
  /// Of the directive, if it is known.
  Position position;
  /// That of its `struct` in C, or empty.
  std::string recordName;

  Type *getType() const;
};

/// What prevents a change of layout, as a clause about the array.
struct Prevention {
  std::string reason;
  /// Null if it is the declaration itself.
  Instruction *use = nullptr;
};

/// Gives each field of the records an array of its own. The symbols are new, so
/// a file that has not seen the directive fails to link.
std::optional<Prevention> splitIntoFields(const DeclaredArray &array,
                                          Module &module);

/// Gives the array one dimension. Its bytes stay where they are.
std::optional<Prevention> linearize(const DeclaredArray &array, Module &module);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_LAYOUT_LAYOUT_H
