//===- Uncollapse.cpp - Turns a collapsed loop back into a nest -----------===//
//
// A thread's share starts and ends in the middle of a row. So the nest stands
// in a loop of up to three rounds: the rest of the first row, the whole rows,
// and the start of the last.
//
//===----------------------------------------------------------------------===//

#include "../Lanes/Counting.h"
#include "Regions.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"

namespace llvm::nu {

using namespace PatternMatch;

namespace {
/// A loop's `position`, which is its `counter` plus `offset`, is divided by the
/// `length` of a row.
struct Collapse {
  PHINode *counter;
  Value *position, *offset, *length;
};
} // namespace

static std::optional<Collapse> findCollapse(Loop &loop) {
  for (BasicBlock *block : loop.blocks()) {
    for (Instruction &inst : *block) {
      if (inst.getOpcode() != Instruction::SDiv &&
          inst.getOpcode() != Instruction::UDiv)
        continue;
      Value *position = inst.getOperand(0), *length = inst.getOperand(1);
      Value *counter = position,
            *offset = Constant::getNullValue(inst.getType());
      if (!isa<PHINode>(position))
        match(position, m_Add(m_Value(counter), m_Value(offset)));
      auto *phi = dyn_cast<PHINode>(counter);

      bool isHoisted = false;
      if (phi && phi->getParent() == loop.getHeader() &&
          inst.hasMetadata(collapseTag) && loop.isLoopInvariant(offset) &&
          match(phi->getIncomingValueForBlock(loop.getLoopLatch()),
                m_Add(m_Specific(phi), m_One())) &&
          loop.makeLoopInvariant(length, isHoisted))
        return Collapse{phi, position, offset, length};
    }
  }
  return std::nullopt;
}

/// Has the body use `row` and `column` where it worked them out.
static void replaceDigits(const Collapse &collapse, Value *row, Value *column) {
  auto position = m_Specific(collapse.position);
  auto length = m_Specific(collapse.length);
  auto replace = [](User *user, Value *digit) {
    user->replaceAllUsesWith(digit);
    cast<Instruction>(user)->eraseFromParent();
  };
  for (User *user : to_vector(collapse.position->users()))
    if (match(user, m_IDiv(position, length)))
      replace(user, row);
  for (User *user : to_vector(collapse.position->users()))
    if (match(user, m_IRem(position, length)) ||
        match(user, m_Sub(position, m_c_Mul(m_Specific(row), length))))
      replace(user, column);
}

/// The uses of the header's values after the loop, unless one cannot be served.
static std::optional<SmallPtrSet<Use *, 8>>
findLaterUses(Loop &loop, BasicBlock *body, BasicBlock *exit, PHINode *counter,
              DominatorTree &dominators) {
  BasicBlock *header = loop.getHeader();
  SmallPtrSet<Use *, 8> later;
  for (Instruction &inst : *header) {
    for (Use &use : inst.uses()) {
      if (loop.contains(cast<Instruction>(use.getUser())) ||
          dominators.dominates(BasicBlockEdge(header, body), use))
        continue;
      // It may also come after another exit, as with `cancel`.
      if (!dominators.dominates(BasicBlockEdge(header, exit), use) ||
          !isa<PHINode>(inst) || &inst == counter)
        return std::nullopt;
      later.insert(&use);
    }
  }
  return later;
}

static MDNode *makeLoopId(LLVMContext &context, ArrayRef<Metadata *> hints) {
  MDNode *id = MDNode::getDistinct(context, hints);
  id->replaceOperandWith(0, id);
  return id;
}

namespace {
/// The loops of rounds and of rows, around the loop that is left with a row.
class OuterLoops {
public:
  OuterLoops(Loop &loop, const Collapse &collapse)
      : loop(loop), collapse(collapse), header(loop.getHeader()),
        preheader(loop.getLoopPreheader()), latch(loop.getLoopLatch()),
        builder(preheader->getTerminator()) {}

  void emitRounds(Value *count, BasicBlock *exit);
  void emitRows();
  /// Hands the loop's other variables from row to row.
  void carryVariables(const SmallPtrSetImpl<Use *> &later);
  void countColumns(BasicBlock *body);

private:
  BasicBlock *addBlock() {
    return BasicBlock::Create(header->getContext(), "", header->getParent(),
                              header);
  }

  Loop &loop;
  const Collapse &collapse;
  BasicBlock *header, *preheader, *latch;
  IRBuilder<> builder;
  BasicBlock *rounds = addBlock(), *round = addBlock(), *rows = addBlock(),
             *rowEnd = addBlock(), *roundEnd = addBlock();
  Type *narrow = collapse.counter->getType();
  Value *firstRow = nullptr, *endRow = nullptr, *firstColumn = nullptr,
        *endColumn = nullptr;
  PHINode *row = nullptr;
};
} // namespace

void OuterLoops::emitRounds(Value *count, BasicBlock *exit) {
  Type *wide = builder.getInt64Ty();
  Value *one = builder.getInt64(1);
  Value *length = builder.CreateZExt(collapse.length, wide);
  Value *first = builder.CreateZExt(
      builder.CreateAdd(collapse.counter->getIncomingValueForBlock(preheader),
                        collapse.offset),
      wide);
  Value *end = builder.CreateAdd(first, count);
  preheader->getTerminator()->setSuccessor(0, rounds);

  builder.SetInsertPoint(rounds);
  PHINode *position = builder.CreatePHI(wide, 2);
  builder.CreateCondBr(builder.CreateICmpULT(position, end), round, exit);
  exit->replacePhiUsesWith(header, rounds);

  builder.SetInsertPoint(round);
  firstRow = builder.CreateUDiv(position, length);
  firstColumn = builder.CreateURem(position, length);
  Value *left = builder.CreateSub(end, position);
  Value *isWhole = builder.CreateAnd(builder.CreateIsNull(firstColumn),
                                     builder.CreateICmpUGE(left, length));
  endRow = builder.CreateSelect(isWhole, builder.CreateUDiv(end, length),
                                builder.CreateAdd(firstRow, one));
  endColumn = builder.CreateBinaryIntrinsic(
      Intrinsic::umin, length, builder.CreateAdd(firstColumn, left));
  IRBuilder<> atEnd(roundEnd);
  Value *reached = atEnd.CreateAdd(
      atEnd.CreateMul(atEnd.CreateSub(endRow, one), length), endColumn);
  for (Value **bound : {&firstRow, &endRow, &firstColumn, &endColumn})
    *bound = builder.CreateTrunc(*bound, narrow);
  builder.CreateBr(rows);

  builder.SetInsertPoint(roundEnd);
  position->addIncoming(first, preheader);
  position->addIncoming(reached, roundEnd);
  LLVMContext &context = header->getContext();
  Metadata *hint = MDNode::get(context, MDString::get(context, smallChunkHint));
  builder.CreateBr(rounds)->setMetadata(LLVMContext::MD_loop,
                                        makeLoopId(context, {nullptr, hint}));
}

void OuterLoops::emitRows() {
  builder.SetInsertPoint(rows);
  row = builder.CreatePHI(narrow, 2);
  builder.CreateCondBr(builder.CreateICmpULT(row, endRow), header, roundEnd);
  builder.SetInsertPoint(rowEnd);
  row->addIncoming(firstRow, round);
  row->addIncoming(builder.CreateNUWAdd(row, ConstantInt::get(narrow, 1)),
                   rowEnd);
  builder.CreateBr(rows)->setMetadata(
      LLVMContext::MD_loop,
      makeLoopId(header->getContext(),
                 to_vector_of<Metadata *>(loop.getLoopID()->operands())));
}

void OuterLoops::carryVariables(const SmallPtrSetImpl<Use *> &later) {
  for (PHINode &phi : header->phis()) {
    if (&phi == collapse.counter)
      continue;
    PHINode *ofRound = PHINode::Create(phi.getType(), 2, "", rounds->begin());
    PHINode *ofRow = PHINode::Create(phi.getType(), 2, "", rows->begin());
    phi.replaceUsesWithIf(ofRound,
                          [&](Use &use) { return later.contains(&use); });
    ofRound->addIncoming(phi.getIncomingValueForBlock(preheader), preheader);
    ofRound->addIncoming(ofRow, roundEnd);
    ofRow->addIncoming(ofRound, round);
    ofRow->addIncoming(&phi, rowEnd);
    phi.setIncomingValueForBlock(preheader, ofRow);
  }
  header->replacePhiUsesWith(preheader, rows);
}

void OuterLoops::countColumns(BasicBlock *body) {
  PHINode *column = PHINode::Create(narrow, 2, "", header->begin());
  builder.SetInsertPoint(latch->getTerminator());
  column->addIncoming(firstColumn, rows);
  column->addIncoming(builder.CreateNSWAdd(column, ConstantInt::get(narrow, 1)),
                      latch);
  builder.SetInsertPoint(header, header->getFirstNonPHIIt());
  replaceDigits(collapse, row, column);
  Value *flat =
      builder.CreateAdd(builder.CreateMul(row, collapse.length), column);
  collapse.counter->replaceAllUsesWith(
      builder.CreateSub(flat, collapse.offset));
  collapse.counter->eraseFromParent();
  Instruction *test = header->getTerminator();
  builder.SetInsertPoint(test);
  builder.CreateCondBr(builder.CreateICmpSLT(column, endColumn), body, rowEnd);
  test->eraseFromParent();
}

bool uncollapse(Loop &loop, FunctionAnalysisManager &manager) {
  std::optional<Collapse> collapse =
      loop.isLoopSimplifyForm() ? findCollapse(loop) : std::nullopt;
  if (!collapse)
    return false;
  Function &function = *loop.getHeader()->getParent();
  Value *count = nullptr;
  {
    SCEVExpander expander(manager.getResult<ScalarEvolutionAnalysis>(function),
                          "");
    count = lanes::emitTripCount(loop, expander,
                                 manager.getResult<AAManager>(function));
  }
  if (!count)
    return false;

  auto *test = cast<BranchInst>(loop.getHeader()->getTerminator());
  BasicBlock *body = test->getSuccessor(0), *exit = test->getSuccessor(1);
  if (!loop.contains(body))
    std::swap(body, exit);
  auto later =
      findLaterUses(loop, body, exit, collapse->counter,
                    manager.getResult<DominatorTreeAnalysis>(function));
  if (!later)
    return false;
  OuterLoops outer(loop, *collapse);
  outer.emitRounds(count, exit);
  outer.emitRows();
  outer.carryVariables(*later);
  outer.countColumns(body);
  return true;
}

} // namespace llvm::nu
