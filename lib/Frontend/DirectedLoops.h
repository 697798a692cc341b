//===- DirectedLoops.h - The directives of a function's loops -------------===//

#ifndef NU_FRONTEND_DIRECTEDLOOPS_H
#define NU_FRONTEND_DIRECTEDLOOPS_H

#include "Nu/Dialect/Directives.h"

#include "llvm/Analysis/LoopInfo.h"

namespace llvm::nu {

using mlir::nu::Fact;

/// What a marker says.
struct Directive {
  explicit Directive(CallBase &marker);

  /// The arguments other than numbers. Replacing an earlier nest may change
  /// them.
  SmallVector<Value *> getValues() const {
    auto *first = marker->arg_begin() + 1;
    return {first, first + valueCount};
  }

  CallBase *marker;
  StringRef name;
  SmallVector<StringRef> names;
  unsigned valueCount = 0;
  SmallVector<int64_t> numbers;
  /// Set for `assume`.
  std::optional<Fact> fact;
  /// What is wrong with it, if anything.
  std::optional<std::string> fault;
};

/// Matches the markers of a function with its loops. Those of a loop that was
/// simplified away need nothing more.
class DirectedLoops {
public:
  void analyze(Function &function, const LoopInfo &loops,
               const DominatorTree &dominators);

  /// In the order of the source.
  ArrayRef<Directive> getDirectives(const Loop &loop) const {
    return lookup(directives, loop);
  }
  ArrayRef<Directive> getFacts(const Loop &loop) const {
    return lookup(facts, loop);
  }
  bool isDirected(const Loop &loop) const { return directives.contains(&loop); }
  bool hasFacts() const { return !facts.empty(); }
  /// Whether `loop` cannot be optimised together with other code: it is
  /// directed, or has facts about arrays or calls, which end with it.
  bool standsAlone(const Loop &loop) const;
  /// Whether a loop inside `loop` stands alone.
  bool enclosesLoneLoop(const Loop &loop) const;
  /// How many loops, from this one on, its directives may merge.
  int64_t countFused(const Loop &loop) const;

  SmallVector<Directive, 0> faulty;

private:
  using Map = DenseMap<const Loop *, SmallVector<Directive, 0>>;
  static ArrayRef<Directive> lookup(const Map &map, const Loop &loop) {
    auto found = map.find(&loop);
    return found == map.end() ? ArrayRef<Directive>() : found->second;
  }

  Map directives;
  Map facts;
};

/// Whether `inst` calls `marker`, one of Markers.h.
bool isMarker(const Instruction &inst, StringRef marker);
bool isMarker(const Instruction &inst);

/// Says what markers do, and returns the functions that call any.
SmallPtrSet<Function *, 8> prepareMarkers(Module &module);
void eraseMarkers(Module &module);

} // namespace llvm::nu

#endif // NU_FRONTEND_DIRECTEDLOOPS_H
