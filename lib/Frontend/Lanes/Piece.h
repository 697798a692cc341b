//===- Piece.h - A range of a loop's iterations, as a function ------------===//

#ifndef NU_LIB_FRONTEND_LANES_PIECE_H
#define NU_LIB_FRONTEND_LANES_PIECE_H

#include "Counting.h"

#include "llvm/ADT/SetVector.h"

namespace llvm::nu::lanes {

/// A function that runs iterations of a loop from `Begin` towards `End`, and
/// returns the number of the first that it did not run. The loop itself can
/// then do the rest. The function is erased unless it has been called.
class Piece {
public:
  /// The parameters, which the inputs follow.
  enum Parameter : uint8_t {
    /// The carried variables, in eight bytes each.
    State,
    /// What `__nu_parallel` would need. The captures start with a free cell.
    Task,
    Captures,
    /// What a task finds in that cell.
    Buffer,
    Begin,
    End,
    /// Negative outside a task.
    Thread,
    FirstInput
  };

  /// The function holds only the iteration `Begin` so far. Each of the `rare`
  /// blocks has become a call for which `isExit` holds. The variables that are
  /// `isOwn` move into it.
  Piece(Loop &loop, const Counting &counting,
        const SmallPtrSetImpl<BasicBlock *> &rare,
        function_ref<bool(AllocaInst &)> isOwn);
  Piece(const Piece &) = delete;
  ~Piece();

  /// Puts the loop around the iteration. Its header and its latch do nothing
  /// else, and it runs at least once.
  void addLoop();

  /// A task for `__nu_parallel` that calls the function, for `unit` iterations
  /// at a time, and its captures, which are filled at `builder`.
  std::pair<Value *, Value *> emitTask(IRBuilder<> &builder, unsigned unit);

  /// Runs up to `count` iterations in front of the loop, and has the loop go on
  /// from there.
  void call(Value *count, std::pair<Value *, Value *> task);

  /// Whether `inst` takes a condition under which the piece must leave its
  /// iteration to the loop.
  static bool isExit(const Instruction &inst);
  static CallInst *emitExit(IRBuilder<> &builder, Value *condition);

  Argument *get(Parameter parameter) const {
    return function->getArg(parameter);
  }

  Function *function;
  SetVector<Value *> inputs;

private:
  void findInputs(function_ref<bool(AllocaInst &)> isOwn);
  void createFunction();
  void copyBody();
  void cutExits(BasicBlock *exit);

  Loop &loop;
  const Counting &counting;
  SetVector<BasicBlock *> blocks;
  /// From outside the loop, each after its operands.
  SetVector<Instruction *> repeated;
};

/// The blocks of `loop` that a piece cannot run, with those that must lead to
/// one.
SmallPtrSet<BasicBlock *, 8> findRareBlocks(const Loop &loop);

} // namespace llvm::nu::lanes

#endif // NU_LIB_FRONTEND_LANES_PIECE_H
