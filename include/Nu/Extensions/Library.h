//===- Library.h - The definitions that are loaded ------------------------===//

#ifndef NU_EXTENSIONS_LIBRARY_H
#define NU_EXTENSIONS_LIBRARY_H

#include "Nu/Dialect/Directives.h"
#include "Nu/Extensions/Definitions.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <deque>

namespace mlir::nu::extension {

/// A later definition replaces an earlier one of its name.
class Library {
public:
  /// Loads a Python script (`.py`), a plugin (`.so`) or a schedule file that
  /// holds only definitions.
  std::optional<Fault> load(StringRef path);
  /// Loads the definitions at the top of a schedule file. Its other faults are
  /// left to the reader of its nests.
  std::optional<Fault> loadFromSchedule(StringRef path);
  std::optional<Fault> defineFromSchedule(StringRef text, StringRef path);
  /// What a tool's `--nu-load` and `--nu-schedule` ask for.
  std::optional<Fault> loadAll(ArrayRef<std::string> paths, StringRef schedule);

  std::optional<Fault> define(StringRef text, const Place &place);
  std::optional<Fault> add(StringRef signature, Directive run,
                           const Place &place);

  /// Null if there is none of that name.
  const Definition *find(StringRef name) const;
  const DirectiveInfo *findInfo(StringRef name) const;
  /// Lets `findDirective` find each definition. The library must then live on.
  void declare() const;

  /// A template as a directive with its arguments.
  struct Match {
    const Definition *definition;
    SmallVector<StringRef> arrays;
  };
  bool hasTemplates() const;
  /// The templates for a function, in the order of their definitions.
  SmallVector<Match> findTemplates(StringRef function,
                                   ArrayRef<std::string> parameters,
                                   bool hasDevice) const;

private:
  struct Entry {
    Definition definition;
    DirectiveInfo info;
  };
  void insert(Definition definition);
  const Entry *findEntry(StringRef name) const;
  std::optional<Fault> loadPlugin(StringRef path);

  std::deque<Entry> entries;
};

/// The loops of a function that the template of `match` is for.
/// `getLoopsAt(loop, position)` gives those at a position from 1 inside `loop`,
/// or all for 0. A null loop is the function.
template <typename LoopT, typename GetLoops>
std::optional<Fault> findAttachedLoops(const Library::Match &match,
                                       StringRef function, GetLoops getLoopsAt,
                                       SmallVector<LoopT> &loops) {
  loops = getLoopsAt(LoopT(), 0);
  for (auto [depth, position] :
       llvm::enumerate(match.definition->attachment->path)) {
    SmallVector<LoopT> inner;
    for (LoopT loop : depth == 0 ? SmallVector<LoopT>{LoopT()} : loops)
      inner.append(getLoopsAt(loop, position));
    if ((loops = inner).empty())
      return Fault{match.definition->place,
                   "the template '" + match.definition->name + "' fits '" +
                       function.str() +
                       "', which has no loop at that position"};
  }
  return std::nullopt;
}

/// As the C API and Python's scripts receive it.
std::string toJson(const Description &description);

} // namespace mlir::nu::extension

#endif // NU_EXTENSIONS_LIBRARY_H
