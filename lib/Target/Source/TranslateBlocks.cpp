//===- TranslateBlocks.cpp - Branches become conditions and loops ---------===//
//
// A block with one way in is written where that way is. Any other follows the
// code of its dominator, or the loop that it leaves, and is reached by a
// forward jump. Few of those jumps outlive `tidyJumps`.
//
//===----------------------------------------------------------------------===//

#include "Translator.h"

#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/IR/Dominance.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

/// C compilers need not nest more than 127 blocks, but all take 256.
constexpr unsigned maxDepth = 200;

class source::BlockTranslator {
public:
  BlockTranslator(Translator &translator, Region &body)
      : translator(translator), exprs(translator.exprs), body(body),
        tree(dominance.getDomTree(&body)), loops(tree) {}

  void run();

private:
  void place(Block *block);
  void translateTree(Block *block);
  void translateFollowers(ArrayRef<Block *> followers);
  void translateEdge(Operation *branch, unsigned successor);
  Statements collectEdge(Operation *branch, unsigned successor);
  void translateSwitch(LLVM::SwitchOp cases);
  void translateTerminator(Operation *op);
  /// A loop's header has a second label, at the end of the loop's body.
  unsigned getLabel(Block *block, bool repeats) {
    return 2 * order.lookup(block) + repeats;
  }

  Translator &translator;
  Expressions &exprs;
  Region &body;
  DominanceInfo dominance;
  llvm::DominatorTreeBase<Block, false> &tree;
  CFGLoopInfo loops;
  /// In reverse post-order.
  DenseMap<Block *, unsigned> order;
  DenseSet<Block *> labelled;
  DenseMap<Block *, SmallVector<Block *>> afterBlock, afterLoop;
  unsigned depth = 0;
};

void BlockTranslator::place(Block *block) {
  unsigned ways = 0;
  for (Block *from : block->getPredecessors()) {
    if (!order.contains(from) || tree.dominates(block, from))
      continue;
    if (order[from] > order[block])
      translator.refuse("it jumps into a loop");
    ++ways;
  }
  Block *dominator = tree.getNode(block)->getIDom()->getBlock();
  CFGLoop *left = nullptr;
  for (CFGLoop *loop = loops.getLoopFor(dominator);
       loop && !loop->contains(block); loop = loop->getParentLoop())
    left = loop;
  bool onlyReturns =
      isa<LLVM::ReturnOp>(block->front()) && block->getNumArguments() > 0;
  if (onlyReturns ||
      (ways == 1 && (!left || isa<LLVM::UnreachableOp>(block->back()))))
    return;
  labelled.insert(block);
  (left ? afterLoop[left->getHeader()] : afterBlock[dominator])
      .push_back(block);
}

void BlockTranslator::translateFollowers(ArrayRef<Block *> followers) {
  for (Block *block : followers) {
    translator.append(
        {.kind = Statement::Label, .label = getLabel(block, false)});
    translateTree(block);
  }
}

void BlockTranslator::translateTree(Block *block) {
  Translator::Known::ScopeTy scope(translator.known);
  auto fill = [&] {
    translator.translateOps(*block);
    if (!translator.hasFailed)
      translateTerminator(block->getTerminator());
    translateFollowers(afterBlock.lookup(block));
  };
  if (!loops.isLoopHeader(block))
    return fill();
  Statements repeated = translator.collect(fill);
  repeated.push_back(
      {.kind = Statement::Label, .label = getLabel(block, true)});
  translator.append({.kind = Statement::While, .body = std::move(repeated)});
  translateFollowers(afterLoop.lookup(block));
}

void BlockTranslator::translateEdge(Operation *branch, unsigned successor) {
  Block *to = branch->getSuccessor(successor);
  OperandRange passed = cast<BranchOpInterface>(branch)
                            .getSuccessorOperands(successor)
                            .getForwardedOperands();
  bool repeats = tree.dominates(to, branch->getBlock());
  if (labelled.contains(to) || loops.isLoopHeader(to))
    translator.assignAll(to->getArguments(), passed);
  else
    translator.bind(to->getArguments(), passed);
  if (repeats || labelled.contains(to))
    translator.append(
        {.kind = Statement::Jump, .label = getLabel(to, repeats)});
  else
    translateTree(to);
}

Statements BlockTranslator::collectEdge(Operation *branch, unsigned successor) {
  llvm::SaveAndRestore deeper(depth, depth + 1);
  if (depth > maxDepth)
    translator.refuse("its conditions are more than " + Twine(maxDepth) +
                      " deep");
  return translator.collect([&] { translateEdge(branch, successor); });
}

/// Every arm ends in a jump, so the tests need not nest.
void BlockTranslator::translateSwitch(LLVM::SwitchOp cases) {
  const Expr *value = translator.get(cases.getValue());
  if (cases.getCaseValues())
    for (auto [position, number] :
         llvm::enumerate(cases.getCaseValues()->getValues<APInt>()))
      translator.append(
          {.kind = Statement::If,
           .value =
               exprs.get(Code::Eq, value,
                         exprs.getConstant(value->type, number.getSExtValue())),
           .body = collectEdge(cases, position + 1)});
  translateEdge(cases, 0);
}

void BlockTranslator::translateTerminator(Operation *op) {
  if (isa<LLVM::BrOp>(op))
    return translateEdge(op, 0);
  if (auto cases = dyn_cast<LLVM::SwitchOp>(op))
    return translateSwitch(cases);
  auto branch = dyn_cast<LLVM::CondBrOp>(op);
  if (!branch)
    return translator.translateExit(op);
  translator.append({.kind = Statement::If,
                     .value = translator.get(branch.getCondition()),
                     .body = collectEdge(op, 0),
                     .orElse = collectEdge(op, 1)});
}

void BlockTranslator::run() {
  llvm::ReversePostOrderTraversal<Block *> blocks(&body.front());
  for (Block *block : blocks)
    order.try_emplace(block, order.size());
  for (Block *block : llvm::drop_begin(blocks)) {
    place(block);
    if (labelled.contains(block) || loops.isLoopHeader(block))
      translator.declare(block->getArguments());
  }
  if (!translator.hasFailed)
    translateTree(&body.front());
}

void Translator::translateExit(Operation *op) {
  llvm::SaveAndRestore position(current, op);
  if (isa<LLVM::InvokeOp>(op))
    return refuse("it handles exceptions; compile with -fno-exceptions");
  if (!isa<LLVM::ReturnOp, LLVM::UnreachableOp>(op))
    return refuse("it has the operation '" + op->getName().getStringRef() +
                  "'");
  for (Variable *block : llvm::make_second_range(heapArrays))
    release(block);
  Scalar result = getFunction(op->getParentOfType<LLVM::LLVMFuncOp>())->result;
  append({.kind = Statement::Return,
          .value = result == Scalar::Void ? nullptr
                   : op->getNumOperands() ? get(op->getOperand(0))
                                          : exprs.getConstant(result, 0)});
}

void Translator::translateBlocks(Region &body) {
  if (!body.hasOneBlock())
    return BlockTranslator(*this, body).run();
  translateOps(body.front());
  if (!hasFailed)
    translateExit(body.front().getTerminator());
}
