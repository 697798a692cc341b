//===- Identifiers.h - Users' names in generated text ---------------------===//

#ifndef NU_TARGET_IDENTIFIERS_H
#define NU_TARGET_IDENTIFIERS_H

#include "mlir/IR/Location.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::nu {

/// Adds a name for generated text alone. Unlike a `NameLoc`, it changes no name
/// in a schedule.
Location addSourceName(Location loc, StringRef name);

/// The name from `addSourceName`, or else that of a `NameLoc`, or nothing.
StringRef getSourceName(Location loc);

/// The letters and digits of `text`, joined by single underscores and starting
/// with a letter, as C, Fortran and VHDL all allow. Empty if it has none.
std::string makeIdentifier(StringRef text);

/// `text` without what could end or continue a comment.
std::string makeComment(StringRef text);

/// The identifiers that are taken in a scope.
class Identifiers {
public:
  /// `reserved` holds words between spaces.
  Identifiers(StringRef reserved, bool ignoresCase);

  /// Takes `wish` as an identifier, or else the first free one of `wish_2`,
  /// `wish_3` and so on, among those that `suits` accepts.
  std::string take(StringRef wish, function_ref<bool(StringRef)> suits = {});
  /// Takes `name` as it is. False if it was taken.
  bool takeExactly(StringRef name) { return taken.insert(fold(name)).second; }
  void release(StringRef name) { taken.erase(fold(name)); }
  bool isTaken(StringRef name) const { return taken.contains(fold(name)); }
  /// Equal for names that the language does not tell apart.
  std::string fold(StringRef name) const {
    return ignoresCase ? name.lower() : name.str();
  }

private:
  llvm::StringSet<> taken;
  bool ignoresCase;
};

} // namespace mlir::nu

#endif // NU_TARGET_IDENTIFIERS_H
