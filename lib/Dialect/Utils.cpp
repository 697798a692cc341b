//===- Utils.cpp - Helpers for code that rewrites the dialect -------------===//

#include "Nu/Dialect/Utils.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::nu;

Value nu::createAlloca(Block &block, Location loc, Type type,
                       unsigned alignment) {
  auto builder = ImplicitLocOpBuilder::atBlockBegin(loc, &block);
  return LLVM::AllocaOp::create(
      builder, builder.getType<LLVM::LLVMPointerType>(), type,
      arith::ConstantIntOp::create(builder, 1, 64), alignment);
}

Block &nu::getEntryBlock(Operation *op) {
  return op->getParentOfType<FunctionOpInterface>().front();
}

static constexpr unsigned cacheLineBytes = 64;

/// The block that runs once on each thread that reaches `op`, or will when
/// parallel nests have been outlined.
static Block &getFrame(Operation *op) {
  Block *frame = &getEntryBlock(op);
  for (auto loop = op->getParentOfType<DoOp>(); loop;
       loop = loop->getParentOfType<DoOp>())
    if (loop.getParallel())
      frame = loop.getBody();
  return *frame;
}

ViewOp nu::placeOnStack(LocalOp local) {
  ViewType type = local.getType();
  ArrayRef<int64_t> shape = local.getShape();
  Type stored = type.getElementType();
  if (!shape.empty())
    stored = LLVM::LLVMArrayType::get(stored, computeProduct(shape));
  Value base =
      createAlloca(getFrame(local), local.getLoc(), stored,
                   shape.empty() ? type.getElementBytes() : cacheLineBytes);

  ImplicitLocOpBuilder builder(local.getLoc(), local);
  SmallVector<OpFoldResult> strides;
  for (int64_t elements : computeSuffixProduct(shape))
    strides.push_back(builder.getIndexAttr(elements * type.getElementBytes()));
  auto view = ViewOp::create(builder, local.getName(), type.getElementType(),
                             base, builder.getIndexAttr(0), strides);
  view.setNoalias(true);
  local.replaceAllUsesWith(view.getResult());

  // The markers tell LLVM that no value flows from one iteration to the next,
  // and let locals of different nests share their bytes.
  Block *block = local->getBlock();
  if (!isa<FunctionOpInterface>(block->getParentOp()) &&
      block->getParent()->hasOneBlock()) {
    LLVM::LifetimeStartOp::create(builder, base);
    if (block->mightHaveTerminator())
      builder.setInsertionPoint(block->getTerminator());
    else
      builder.setInsertionPointToEnd(block);
    LLVM::LifetimeEndOp::create(builder, base);
  }
  local.erase();
  return view;
}

void nu::splitLevels(DoOp nest) {
  Block *body = nest.getBody();
  for (unsigned level = nest.getDepth() - 1; level > 0; --level) {
    auto builder = OpBuilder::atBlockBegin(body);
    auto inner =
        DoOp::create(builder, nest.getLoc(), nest.getLowerBounds()[level],
                     nest.getUpperBounds()[level], nest.getSteps()[level],
                     nest.getLabel(level));
    inner.getBody()->getOperations().splice(
        inner.getBody()->end(), body->getOperations(),
        std::next(inner->getIterator()), body->end());
    nest.getIndex(level).replaceAllUsesWith(inner.getIndex());
    body->eraseArgument(level);
    nest.getLowerBoundsMutable().erase(level);
    nest.getUpperBoundsMutable().erase(level);
    nest.getStepsMutable().erase(level);
    nest.setLabelsAttr(
        builder.getArrayAttr(nest.getLabels().getValue().drop_back()));
  }
}

LogicalResult nu::checkNoDirectivesLeft(Operation *root) {
  SmallVector<DirectiveOp> left = collect<DirectiveOp>(root);
  if (left.empty())
    return success();
  DirectiveOp op = left.front();
  InFlightDiagnostic error = emitError(op.getLoc())
                             << '\'' << op.getName() << "' ";
  if (!op.getLoop())
    return error << "has no loop under it";
  if (op->getParentOfType<RegionOp>())
    return error << "has not been applied; 'nu-apply-directives' does that";
  return error
         << "stands before a loop that is in no 'nu.region'; 'nu-import-loops' "
            "forms those around loops without unknown effects";
}

void nu::allowOverflow(Operation *op) {
  llvm::TypeSwitch<Operation *>(op)
      .Case<arith::AddIOp, arith::SubIOp, arith::MulIOp>([](auto typed) {
        typed.setOverflowFlags(arith::IntegerOverflowFlags::none);
      });
}

bool nu::roundsToInteger(LibmOp call) {
  return llvm::equal(call.getArguments().getTypes(), call->getResultTypes()) &&
         isa<FloatType>(getElementTypeOrSelf(call.getType())) &&
         llvm::is_contained({"rint", "rintf", "nearbyint", "nearbyintf"},
                            call.getCallee());
}
