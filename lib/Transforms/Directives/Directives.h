//===- Directives.h - The stages of honouring directives ------------------===//
//
// Directives that copy or cut code rewrite the IR first. They keep the order of
// all operations, and so need no proof. The rest become checked steps.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_TRANSFORMS_DIRECTIVES_DIRECTIVES_H
#define NU_LIB_TRANSFORMS_DIRECTIVES_DIRECTIVES_H

#include "Nu/Analysis/Machine.h"
#include "Nu/Transforms/Script.h"

namespace mlir::nu {

namespace extension {
struct Definition;
struct Description;
} // namespace extension

/// The directives on `loop`, in the order written.
SmallVector<DirectiveOp> getDirectivesOn(DoOp loop);

/// Makes sure that the `nu.cut` for statement `number` is in `block`, and
/// returns it. Null if there are too few statements.
CutOp findOrAddCut(Block &block, int64_t number);

//===----------------------------------------------------------------------===//
// Rewrites
//===----------------------------------------------------------------------===//

/// A value, and the constants for which code is to be copied.
struct Versions {
  Value value;
  SmallVector<int64_t> constants;
};

/// What `varies` or `unswitch` chooses by. The value is available at `op`.
Refusal findVersions(DirectiveOp op, Versions &versions);

/// Builds the choice among the versions, with results of `types`. `emit` gets
/// the constant of each, or none for the general one, and gives its results.
ValueRange
emitVersions(ImplicitLocOpBuilder &builder, const Versions &versions,
             TypeRange types,
             function_ref<SmallVector<Value>(std::optional<int64_t>)> emit);

/// Makes `scope` the version in which `value` is `constant`, or the general
/// one.
void specialize(Operation *scope, Value value, std::optional<int64_t> constant);

/// Replaces the loop of `op` with a choice among its versions.
void versionLoop(DirectiveOp op, const Versions &versions);

Refusal distributeIf(DirectiveOp op);

/// If `op` is a user's directive, does the part of it that changes the IR.
Refusal startUserDirective(DirectiveOp op);

/// Applies a rule or a strategy to what `loop` stores and tests.
Refusal rewriteExpressions(DoOp loop, const extension::Definition &definition);

/// How far `end` lies from `first` in the direction of `step`, without sign;
/// zero for a loop that does not run.
Value emitDistance(ImplicitLocOpBuilder &builder, Value first, Value end,
                   Value step);

/// Leaves one load for each value of the scalars that `reduce` names, so that
/// their updates can be recognised.
void mergeLoadsOfReduced(RegionOp region);

/// Makes each loop whose step is not a constant count its iterations instead.
void countIterations(RegionOp region);

//===----------------------------------------------------------------------===//
// Steps
//===----------------------------------------------------------------------===//

/// Marks an `inline` in a general version, where bounds need not be constants.
constexpr StringLiteral wherePossibleAttrName = "where_possible";

/// A directive that is about to become steps.
struct Request {
  StringRef name;
  SmallVector<int64_t> numbers;
  SmallVector<StringRef> names;
  isl::pw_aff value;
  /// The loop as written that it stands before.
  const SourceLoop *source;
  bool isWherePossible = false;

  /// As the user would write it.
  std::string toString() const;
};

/// What is wrong with the positions in an `interchange`, if anything.
std::optional<std::string> checkOrder(const Request &request);

/// A script, with the place in its tree that directives act on.
class Director : public Script {
public:
  Director(const Schedule &schedule, const Machine &machine)
      : Script(schedule), machine(&machine) {}

  /// Turns to the nest that has come of `loop`.
  void moveTo(const SourceLoop *loop);
  /// Takes the steps of `request`, or else none, and says why.
  Refusal honour(const Request &request);

  /// The outermost loops of the nest: several, once it has been cut apart.
  SmallVector<LoopId> getRoots() const;
  /// The loops at `position` in the nest of `root`, which is at 0.
  SmallVector<LoopId> getLoopsAt(LoopId root, unsigned position) const;

  /// For users' directives.
  extension::Description describe() const;
  Refusal take(const Step &step);
  Refusal scheduleAutomatically();

  /// The nest is made of the leaves that lie in one of `sources` as written,
  /// from `level` inwards.
  struct Focus {
    SmallVector<const SourceLoop *> sources;
    unsigned level = 0;
    /// Or of all but so many leaves at the start and the end of the schedule.
    std::optional<std::pair<size_t, size_t>> margins;
  };
  Focus focus;
  /// Whether a user's directive is at fault, whatever its nest.
  bool hasFault = false;

private:
  Refusal compose(const extension::Definition &definition,
                  const Request &request);
  bool refuse(LoopId loop, const Twine &reason, bool dependsOnBounds = false);
  bool dispatch(const Request &request, LoopId root);
  bool applyToBand(const Request &request, LoopId root);
  bool applyToEachLevel(const Request &request, LoopId root);

  bool makeKernels(LoopId root, ArrayRef<int64_t> groupSizes);
  bool inlineNest(LoopId loop, bool isWherePossible);
  bool fuseNext(LoopId root, int64_t count);
  bool splitAt(LoopId root, const isl::pw_aff &value);
  bool distributeBody(const Request &request, LoopId root);

  const Machine *machine;
};

/// Has the whole schedule work on a dense copy of the array `name`, or of each
/// of its fields. A refusal that concerns no access is at `loc`.
Refusal changeLayout(Schedule &schedule, Location loc, StringRef name,
                     bool splitsRecords);

/// Rewrites the first linear recurrence that a `reduce` names as a scan, and
/// tells whether there was one. The director's model is then out of date.
bool makeScan(const Director &director);

/// A change to the directives that makes `refused`, which is at `loc`, legal.
/// `isFirst` tells that no directive on its loop has come before it.
std::optional<Remark> findAdvice(const Director &director,
                                 const Request &refused, Location loc,
                                 bool isFirst);

} // namespace mlir::nu

#endif // NU_LIB_TRANSFORMS_DIRECTIVES_DIRECTIVES_H
