//===- RaiseControlFlow.cpp - Branches and loops become structured --------===//
//
// A block is raised as soon as all the edges into it have been, which is inside
// the `scf.if` of the branch that dominates it. Edges that cannot be followed
// yet leave that `scf.if` as results: a flag, and the values of the target's
// phis. So any reducible graph is raised, and no code is duplicated.
//
//===----------------------------------------------------------------------===//

#include "Raiser.h"

#include "Fortran/Fortran.h"
#include "SourceNames.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::raising;

Exit Raiser::leave(llvm::BasicBlock *from, llvm::BasicBlock *to) {
  Exit exit{to};
  for (llvm::PHINode &phi : to->phis())
    exit.phis.push_back(
        getChosenValue(phi, phi.getIncomingValueForBlock(from)));
  return exit;
}

bool Raiser::isReady(const Exit &exit) {
  llvm::Loop *loop = candidate.function.loops.getLoopFor(exit.target);
  if (loop && loop->getHeader() == exit.target)
    return loop->getParentLoop() == currentLoop;
  return loop == currentLoop && exit.edges + deadEdges.lookup(exit.target) ==
                                    llvm::pred_size(exit.target);
}

/// Raises all that can be reached from `exits` alone in the current iteration.
Exits Raiser::advance(Exits exits) {
  while (true) {
    auto *ready =
        llvm::find_if(exits, [&](Exit &exit) { return isReady(exit); });
    if (ready == exits.end())
      return exits;
    Exit next = *ready;
    exits.erase(ready);
    exits = exits.empty()
                ? raiseBlock(next)
                : raiseIf(
                      next.taken, [&] { return advance(raiseBlock(next)); },
                      [&] { return exits; });
  }
}

Exits Raiser::raiseBlock(const Exit &entry) {
  llvm::Loop *loop = candidate.function.loops.getLoopFor(entry.target);
  if (loop != currentLoop)
    return raiseLoop(*loop, entry);
  raiseStraightCode(entry.target, entry.phis);
  if (entry.target == candidate.getExit())
    return {};
  return raiseTerminator(entry.target);
}

void Raiser::raiseStraightCode(llvm::BasicBlock *block, ValueRange phis) {
  for (auto [phi, value] : llvm::zip_equal(block->phis(), phis))
    bindChoice(phi, value);
  declareTemporaries(block);
  for (llvm::Instruction &inst : llvm::make_range(
           block->getFirstNonPHIIt(), block->getTerminator()->getIterator())) {
    moveTo(inst);
    if (!obstacle && !skipped.contains(&inst))
      raiseInstruction(inst);
  }
}

Exits Raiser::raiseTerminator(llvm::BasicBlock *block) {
  llvm::Instruction *terminator = block->getTerminator();
  moveTo(*terminator);
  if (auto *cases = dyn_cast<llvm::SwitchInst>(terminator))
    return raiseCases(*cases, cases->case_begin());
  auto *branch = cast<llvm::BranchInst>(terminator);
  if (const auto *bailout = candidate.function.bailouts.find(block))
    raiseBailout(*bailout);
  if (branch->isUnconditional() || skipStridedCopy(*branch))
    return {leave(block, branch->getSuccessor(0))};
  return raiseIf(
      getValue(branch->getCondition()),
      [&] { return advance({leave(block, branch->getSuccessor(0))}); },
      [&] { return advance({leave(block, branch->getSuccessor(1))}); });
}

/// Whether `branch` chooses flang's copy of a loop for contiguous arrays, as
/// the preamble requires. The other copy is then left out.
bool Raiser::skipStridedCopy(llvm::BranchInst &branch) {
  llvm::nu::PreparedFunction &function = candidate.function;
  if (!fortran || !llvm::nu::choosesByStride(branch, function.loops) ||
      !branch.getSuccessor(1)->getSinglePredecessor() ||
      !fortran->implies(branch.getCondition()))
    return false;
  SmallVector<llvm::BasicBlock *> dead, targets;
  function.dominators.getDescendants(branch.getSuccessor(1), dead);
  for (llvm::BasicBlock *block : dead)
    for (llvm::BasicBlock *next : llvm::successors(block))
      if (!llvm::is_contained(dead, next))
        targets.push_back(next);
  if (targets.size() != 1 ||
      !llvm::nu::alwaysReaches(branch.getParent(), targets.front(),
                               function.loops))
    return false;
  ++deadEdges[targets.front()];
  return true;
}

void Raiser::raiseBailout(const llvm::nu::Bailouts::Bailout &bailout) {
  Value condition = getValue(bailout.condition);
  if (dependsOnData(condition))
    return refuse("it can be left early");
  RequireOp::create(builder, loc,
                    bailout.goesOnIf ? condition : negate(builder, condition));
}

Exits Raiser::raiseCases(llvm::SwitchInst &inst,
                         llvm::SwitchInst::CaseIt next) {
  if (next == inst.case_end())
    return advance({leave(inst.getParent(), inst.getDefaultDest())});
  Value matches = exact().build<arith::CmpIOp>(arith::CmpIPredicate::eq,
                                               getValue(inst.getCondition()),
                                               getValue(next->getCaseValue()));
  return raiseIf(
      matches,
      [&] {
        return advance({leave(inst.getParent(), next->getCaseSuccessor())});
      },
      [&] { return raiseCases(inst, next + 1); });
}

static Exit *findExit(Exits &exits, llvm::BasicBlock *target) {
  auto *found =
      llvm::find_if(exits, [&](Exit &exit) { return exit.target == target; });
  return found == exits.end() ? nullptr : found;
}

namespace {
/// The two sides of a condition, and the values that they hand on.
class Branches {
public:
  explicit Branches(Value condition) : condition(condition) {}

  /// Arranges that `build` sets `joined` to the value of the side that ran. A
  /// side whose value does not matter passes null.
  void join(Value &joined, Value ifTrue, Value ifFalse) {
    joins.push_back({&joined, {ifTrue, ifFalse}});
  }
  void build(ExactMath math);

  Block blocks[2];

private:
  struct Join {
    Value *joined;
    Value sides[2];
  };
  Value joinOutside(Join &join, ExactMath math);

  Value condition;
  SmallVector<Join> joins;
};
} // namespace

/// The joined value if it can be computed without the branch, or else null.
/// Integers are speculated, which keeps conditions and subscripts affine.
Value Branches::joinOutside(Join &join, ExactMath math) {
  Hoister hoister(math.builder, {&blocks[0], &blocks[1]});
  for (auto [value, block] : llvm::zip_equal(join.sides, blocks))
    if (value && value.getParentBlock() == &block &&
        !(value.getType().isInteger() && hoister.hoist(value)))
      return nullptr;
  auto [ifTrue, ifFalse] = join.sides;
  if (!ifTrue || !ifFalse)
    return ifTrue ? ifTrue : ifFalse;
  if (ifTrue.getType().isInteger(1) && matchPattern(ifTrue, m_Zero()) &&
      matchPattern(ifFalse, m_One()))
    return negate(math.builder, condition);
  return math.build<arith::SelectOp>(condition, ifTrue, ifFalse);
}

void Branches::build(ExactMath math) {
  llvm::erase_if(joins, [&](Join &join) {
    return bool(*join.joined = joinOutside(join, math));
  });
  if (blocks[0].empty() && blocks[1].empty())
    return;
  auto types = llvm::map_to_vector(joins, [](Join &join) {
    return (join.sides[0] ? join.sides[0] : join.sides[1]).getType();
  });
  bool isFlipped = blocks[0].empty();
  Value test = isFlipped ? negate(math.builder, condition) : condition;
  auto ifOp = scf::IfOp::create(math.builder, math.loc, types, test,
                                /*addThenBlock=*/true, /*addElseBlock=*/true);
  for (unsigned side : {0, 1}) {
    Block &block = ifOp->getRegion(side ^ isFlipped).front();
    block.getOperations().splice(block.end(), blocks[side].getOperations());
    auto atEnd = OpBuilder::atBlockEnd(&block);
    SmallVector<Value> yielded;
    for (auto [join, type] : llvm::zip_equal(joins, types))
      yielded.push_back(join.sides[side]
                            ? join.sides[side]
                            : arith::ConstantOp::create(
                                  atEnd, math.loc, atEnd.getZeroAttr(type)));
    scf::YieldOp::create(atEnd, math.loc, yielded);
  }
  for (auto [join, result] : llvm::zip_equal(joins, ifOp.getResults()))
    *join.joined = result;
}

Exits Raiser::raiseIf(Value condition, function_ref<Exits()> raiseThen,
                      function_ref<Exits()> raiseElse) {
  ExactMath outside = exact();
  Branches branches(condition);
  Exits sides[2], joined;
  for (unsigned side : {0, 1}) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(&branches.blocks[side]);
    sides[side] = side == 0 ? raiseThen() : raiseElse();
    if (sides[side].size() == 1)
      sides[side].front().taken = getConstant(builder.getBoolAttr(true));
    for (Exit &exit : sides[side]) {
      if (Exit *known = findExit(joined, exit.target))
        known->edges += exit.edges;
      else
        joined.push_back(exit);
    }
  }

  Value never = getConstant(builder.getBoolAttr(false));
  for (Exit &exit : joined) {
    Exit *ifTrue = findExit(sides[0], exit.target);
    Exit *ifFalse = findExit(sides[1], exit.target);
    if (joined.size() > 1)
      branches.join(exit.taken, ifTrue ? ifTrue->taken : never,
                    ifFalse ? ifFalse->taken : never);
    for (auto [i, phi] : llvm::enumerate(exit.phis))
      branches.join(phi, ifTrue ? ifTrue->phis[i] : nullptr,
                    ifFalse ? ifFalse->phis[i] : nullptr);
  }
  branches.build(outside);
  return joined;
}

/// The blocks of `a && b && ...` at the top of `loop`, if it has no other way
/// out and all but the first can run whatever the earlier ones decide.
SmallVector<llvm::BasicBlock *> Raiser::findTestBlocks(llvm::Loop &loop) {
  SmallVector<llvm::BasicBlock *> exiting, tests;
  loop.getExitingBlocks(exiting);
  llvm::BasicBlock *exit = loop.getUniqueExitBlock(), *block = loop.getHeader();
  auto canSpeculate = [&](llvm::Instruction &inst) {
    if (isa<llvm::LoadInst>(inst))
      return preamble.getInvariant(&inst) != nullptr;
    return inst.isTerminator() || llvm::isSafeToSpeculativelyExecute(&inst);
  };
  while (tests.size() < exiting.size()) {
    auto *branch = dyn_cast<llvm::BranchInst>(block->getTerminator());
    if (!branch || !llvm::is_contained(llvm::successors(block), exit))
      return {};
    if (!tests.empty() &&
        (!block->getSinglePredecessor() || !llvm::all_of(*block, canSpeculate)))
      return {};
    tests.push_back(block);
    block = branch->getSuccessor(branch->getSuccessor(0) == exit);
  }
  auto isSameOnAllEdges = [](llvm::PHINode &phi) {
    return llvm::all_equal(phi.incoming_values());
  };
  if (!llvm::all_of(exit->phis(), isSameOnAllEdges))
    return {};
  return tests;
}

/// Fills `open` for a loop that leaves from `tests` only, and returns its exit.
Exit Raiser::raiseTestAndBody(ArrayRef<llvm::BasicBlock *> tests,
                              OpenLoop &open) {
  llvm::BasicBlock *next = nullptr;
  for (llvm::BasicBlock *block : tests) {
    if (block != tests.front())
      raiseStraightCode(block, {});
    auto *branch = cast<llvm::BranchInst>(block->getTerminator());
    bool staysIfFalse = currentLoop->contains(branch->getSuccessor(1));
    next = branch->getSuccessor(staysIfFalse);
    Value stays = getValue(branch->getCondition());
    if (staysIfFalse)
      stays = negate(builder, stays);
    open.proceed = open.proceed ? exact().build<arith::SelectOp>(
                                      open.proceed, stays,
                                      getConstant(builder.getBoolAttr(false)))
                                : stays;
  }
  Exit out = leave(tests.back(), currentLoop->getUniqueExitBlock());
  out.edges = tests.size();
  if (next != tests.front())
    builder.setInsertionPointToEnd(&open.body);
  open.nexts = advance({leave(tests.back(), next)}).front().phis;
  return out;
}

/// Fills the test and the body of `open`, and returns the ways out of the loop.
Exits Raiser::raiseIteration(llvm::Loop &loop, OpenLoop &open) {
  llvm::SaveAndRestore inLoop(currentLoop, &loop);
  OpBuilder::InsertionGuard guard(builder);
  llvm::BasicBlock *header = loop.getHeader();
  builder.setInsertionPointToEnd(&open.test);
  raiseStraightCode(header, open.test.getArguments());
  if (auto tests = findTestBlocks(loop); !tests.empty())
    return {raiseTestAndBody(tests, open)};

  Exits exits = advance(raiseTerminator(header));
  Exit *back = findExit(exits, header);
  open.proceed = back->taken;
  open.nexts = back->phis;
  exits.erase(back);
  return exits;
}

Exits Raiser::raiseLoop(llvm::Loop &loop, const Exit &entry) {
  OpenLoop open(getLocation(loop.getStartLoc(), *builder.getContext()));
  open.inits = entry.phis;
  for (auto [phi, init] :
       llvm::zip_equal(loop.getHeader()->phis(), open.inits)) {
    open.test.addArgument(init.getType(), open.loc);
    std::string name = llvm::nu::getSourceName(&phi);
    open.names.push_back(name.empty() ? "tmp" : name);
  }

  Exits exits = raiseIteration(loop, open);
  SmallVector<Value *> needed;
  for (Exit &exit : exits) {
    llvm::append_range(needed, llvm::make_pointer_range(exit.phis));
    if (exits.size() > 1)
      needed.push_back(&exit.taken);
  }
  llvm::append_range(open.results, llvm::make_pointee_range(needed));

  FailureOr<SmallVector<Value>> results =
      buildCountedLoop(builder, open, variables);
  if (failed(results)) {
    // Such a nest would be a single statement, and hide the loops inside it.
    if (!obstacle && (llvm::is_contained(candidate.nests, &loop) ||
                      candidate.function.directed.isDirected(loop)))
      obstacle = llvm::nu::explainUnknownCount(loop);
    results = buildWhileLoop(builder, open);
  } else {
    raiseDirectives(loop, open.counted);
  }
  for (auto [value, result] : llvm::zip_equal(needed, *results))
    *value = result;
  return exits;
}
