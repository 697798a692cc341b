//===- Checks.cpp - Hoist checks out of loops -----------------------------===//

#include "Common/Builders.h"
#include "ImportLoops/Conditions.h"
#include "ImportLoops/Steps.h"

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::nu;

/// Names the function to call, with the same arguments, if a `nu.require` of
/// this one may fail.
constexpr StringLiteral otherwiseAttrName = "nu.otherwise";

static LogicalResult guardFunction(func::FuncOp function,
                                   FlatSymbolRefAttr otherwise) {
  auto callee =
      SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(function, otherwise);
  if (!callee || callee.getFunctionType() != function.getFunctionType() ||
      !function.getBody().hasOneBlock() ||
      !isa<func::ReturnOp>(function.front().back()))
    return function.emitError("'nu.otherwise' must name a function of the "
                              "same type, on a function of one block");
  SmallVector<RequireOp> requirements = collect<RequireOp>(function);
  llvm::erase_if(requirements, [](RequireOp requirement) {
    return requirement->getParentOfType<RegionOp>();
  });
  Block &body = function.front();
  Operation *first = &body.front();
  ImplicitLocOpBuilder builder(function.getLoc(), first);
  Conditions conditions(function);
  SmallVector<isl::set> failures;
  for (RequireOp requirement : requirements)
    failures.push_back(
        conditions.findFailure(requirement.getCondition(), requirement)
            .parameters);
  Value holds = conditions.emitAvoids(builder, failures);
  for (RequireOp requirement : requirements) {
    if (requirement == first)
      first = first->getNextNode();
    requirement.erase();
  }

  Block *usual = body.splitBlock(first);
  Block *unusual = builder.createBlock(usual);
  func::ReturnOp::create(
      builder,
      func::CallOp::create(builder, callee, body.getArguments()).getResults());
  builder.setInsertionPointToEnd(&body);
  cf::CondBranchOp::create(builder, holds, usual, unusual);
  return success();
}

/// Removes the conditions and choices that have become constant.
static void fold(DoOp loop) {
  RewritePatternSet patterns(loop.getContext());
  patterns.add(+[](scf::IfOp branch, PatternRewriter &rewriter) {
    std::optional<int64_t> truth = getConstantIntValue(branch.getCondition());
    if (!truth)
      return failure();
    SmallVector<Value> results;
    if (Block *arm = *truth ? branch.thenBlock() : branch.elseBlock()) {
      results = arm->getTerminator()->getOperands();
      rewriter.eraseOp(arm->getTerminator());
      rewriter.inlineBlockBefore(arm, branch);
    }
    rewriter.replaceOp(branch, results);
    return success();
  });
  SmallVector<Operation *> ops;
  loop.getRegion().walk([&](Operation *op) { ops.push_back(op); });
  (void)applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

/// Gives `loop` a version without the expectations that can be decided in front
/// of it. The other version runs as written.
static void versionLoop(DoOp loop) {
  SmallVector<LLVM::ExpectOp> expectations = collect<LLVM::ExpectOp>(loop);
  llvm::erase_if(expectations, [](LLVM::ExpectOp op) {
    return !op.getType().isInteger(1) ||
           !matchPattern(op.getExpected(), m_One()) ||
           op->getParentOfType<FallbackOp>();
  });
  if (expectations.empty())
    return;
  Conditions conditions(loop);
  SmallVector<isl::set> failures;
  llvm::erase_if(expectations, [&](LLVM::ExpectOp op) {
    Conditions::Failure failure = conditions.findFailure(op.getVal(), op);
    if (!failure.isHopeless)
      failures.push_back(failure.parameters);
    return failure.isHopeless;
  });
  if (expectations.empty())
    return;

  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  Value holds = conditions.emitAvoids(builder, failures);
  if (matchPattern(holds, m_Zero()))
    return;
  builder.setInsertionPointAfter(loop);
  auto version = scf::IfOp::create(builder, holds, /*withElseRegion=*/false);
  builder.createBlock(&FallbackOp::create(builder, holds).getRegion());
  builder.clone(*loop)->walk([](Operation *op) {
    if (isa<DirectiveOp, AssumeOp>(op))
      op->erase();
  });

  Operation *end = version.thenYield();
  SmallVector<Operation *> facts;
  for (Operation *op = loop->getPrevNode();
       op && (isa<AssumeOp, DirectiveOp>(op) || isPure(op));
       op = op->getPrevNode())
    if (isa<AssumeOp>(op))
      facts.push_back(op);
  for (Operation *fact : facts)
    fact->moveBefore(end);
  for (DirectiveOp directive :
       llvm::to_vector(loop->getBlock()->getOps<DirectiveOp>()))
    if (directive.getLoop() == loop)
      directive->moveBefore(end);
  loop->moveBefore(end);
  for (LLVM::ExpectOp op : expectations)
    op.replaceAllUsesWith(op.getExpected());
  fold(loop);
}

static void versionLoopsIn(Operation *parent) {
  SmallVector<DoOp> loops;
  parent->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != parent && isa<DoOp>(op))
      loops.push_back(cast<DoOp>(op));
    return op != parent && isa<DoOp, RegionOp, FallbackOp>(op)
               ? WalkResult::skip()
               : WalkResult::advance();
  });
  for (DoOp loop : loops) {
    versionLoop(loop);
    // What depends on loaded values may still be decided further in.
    versionLoopsIn(loop);
  }
}

LogicalResult nu::hoistChecks(FunctionOpInterface function) {
  auto otherwise =
      function->getAttrOfType<FlatSymbolRefAttr>(otherwiseAttrName);
  function->removeAttr(otherwiseAttrName);
  if (otherwise && isa<func::FuncOp>(function) &&
      failed(guardFunction(cast<func::FuncOp>(function), otherwise)))
    return failure();
  versionLoopsIn(function);
  // The model does not look through the expectations that are left.
  for (LLVM::ExpectOp op : collect<LLVM::ExpectOp>(function))
    if (isInLoop(op)) {
      op.replaceAllUsesWith(op.getVal());
      op.erase();
    }
  return success();
}
