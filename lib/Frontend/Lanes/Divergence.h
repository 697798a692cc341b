//===- Divergence.h - Where the iterations of a loop differ ---------------===//

#ifndef NU_LIB_FRONTEND_LANES_DIVERGENCE_H
#define NU_LIB_FRONTEND_LANES_DIVERGENCE_H

#include "Analyses.h"

namespace llvm::nu::lanes {

/// What differs among iterations of a loop that run side by side. The loop's
/// latch is its only way out, and the loops inside are in closed form.
///
/// The blocks form a tree. A block's parent is its dominator, except that the
/// exits of an inner loop hang from its preheader. In preorder, each block
/// comes after those that lead to it, and each inner loop is contiguous.
class Divergence {
public:
  Divergence(Loop &loop, Analyses &analyses);

  /// Notes that `sources` vary, and so does all that depends on them.
  void add(ArrayRef<Instruction *> sources);

  /// Of a terminator: whether lanes may part there.
  bool varies(const Value *value) const { return varying.contains(value); }
  /// Whether all the lanes of its parent reach `block`, or none. For a header:
  /// whether all leave the loop together.
  bool isCoherent(BasicBlock *block) const { return get(block).isCoherent; }
  /// Whether lanes may reach `block` by different edges or at different times.
  bool isJoin(BasicBlock *block) const { return get(block).isJoin; }
  /// Whether every lane of the loop runs `block`, if any does.
  bool isFull(BasicBlock *block) const;

  BasicBlock *getParent(BasicBlock *block) const { return get(block).parent; }
  ArrayRef<BasicBlock *> getChildren(BasicBlock *block) const {
    return get(block).children;
  }
  ArrayRef<BasicBlock *> getPreorder() const { return preorder; }
  /// Where the ways from the end of `block` meet again.
  BasicBlock *getMeeting(BasicBlock *block) const;

private:
  struct Node {
    BasicBlock *parent = nullptr;
    SmallVector<BasicBlock *, 2> children;
    bool isCoherent = true, isJoin = false;
  };

  const Node &get(BasicBlock *block) const { return nodes.find(block)->second; }
  void listPreorder(BasicBlock *block);
  void part(BasicBlock *fork, SmallVectorImpl<Instruction *> &found);

  Loop &loop;
  Analyses &analyses;
  DenseMap<BasicBlock *, Node> nodes;
  SmallVector<BasicBlock *> preorder;
  DenseSet<const Value *> varying;
};

} // namespace llvm::nu::lanes

#endif // NU_LIB_FRONTEND_LANES_DIVERGENCE_H
