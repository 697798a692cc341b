//===- Cost.cpp - Rough prices of operations and loops --------------------===//

#include "Nu/Analysis/Cost.h"

#include "Nu/Analysis/Legality.h"
#include "Nu/Analysis/Ranges.h"
#include "Nu/Analysis/Strides.h"
#include "Nu/Dialect/RareCalls.h"
#include "Nu/Dialect/Utils.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::nu;

bool nu::dividesInReals(Operation *op) {
  return isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(
             op) &&
         getBytes(op->getResult(0).getType()) <= 4 &&
         !matchPattern(op->getOperand(1), m_Constant());
}

bool nu::isVectorMath(Operation *op) {
  return isa<math::ExpOp, math::Exp2Op, math::LogOp, math::Log2Op,
             math::Log10Op, math::PowFOp, math::SinOp, math::CosOp, math::TanOp,
             math::AsinOp, math::AcosOp, math::AtanOp, math::Atan2Op,
             math::SinhOp, math::CoshOp, math::TanhOp>(op) &&
         bitEnumContainsAll(cast<arith::ArithFastMathInterface>(op)
                                .getFastMathFlagsAttr()
                                .getValue(),
                            arith::FastMathFlags::afn);
}

static double getOwnCycles(Operation *op, int64_t lanes) {
  auto laneByLane = [&](double cycles) {
    return lanes == 1 ? cycles : (cycles + 2) * static_cast<double>(lanes);
  };
  auto call = dyn_cast<LibmOp>(op);
  if (isa<arith::DivFOp, math::SqrtOp>(op) ||
      (call && llvm::is_contained({"sqrt", "sqrtf"}, call.getCallee())))
    return lanes == 1 ? 4 : 8;
  if (call)
    return roundsToInteger(call) ? 0.5 : laneByLane(20);
  if (lanes > 1 && dividesInReals(op))
    return 20;
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(op))
    return matchPattern(op->getOperand(1), m_Constant()) ? 2 : laneByLane(6);
  if (isa<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp, arith::IndexCastOp,
          arith::NegFOp, LoadOp, StoreOp, LocalOp, DirectiveOp, CutOp,
          AssumeOp>(op) ||
      op->hasTrait<OpTrait::IsTerminator>() ||
      op->hasTrait<OpTrait::ConstantLike>())
    return 0;
  if (lanes > 1 && isVectorMath(op))
    return 16;
  if (isa<math::MathDialect>(op->getDialect()) &&
      !isa<math::FmaOp, math::AbsFOp, math::AbsIOp, math::CopySignOp,
           math::FloorOp, math::CeilOp, math::TruncOp, math::RoundOp,
           math::RoundEvenOp, math::CtPopOp, math::CountLeadingZerosOp,
           math::CountTrailingZerosOp>(op))
    return laneByLane(10);
  return 0.5;
}

/// Whether `op` is a condition that only reports an error, and so is not taken.
static bool isErrorCheck(Operation *op) {
  auto branch = dyn_cast<scf::IfOp>(op);
  return branch && !branch.elseBlock() &&
         llvm::all_of(branch.thenBlock()->without_terminator(),
                      [](Operation &nested) {
                        return isa<LibmOp>(nested) && nested.use_empty();
                      });
}

double nu::getCycles(Operation *op, int64_t lanes) {
  double cycles = getOwnCycles(op, lanes);
  if (isErrorCheck(op))
    return cycles;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      if (auto call = dyn_cast<LibmOp>(nested);
          !call || !call.getCallee().starts_with(rareCalleePrefix))
        cycles += getCycles(&nested, lanes);
  return isa<DoOp, scf::WhileOp>(op) ? cycles * typicalTripCount : cycles;
}

double nu::getArithmeticCycles(const Statement &statement, int64_t lanes) {
  DenseSet<Operation *> live = statement.findLiveOps();
  double cycles = 0;
  for (Operation *op : statement.ops)
    if (live.contains(op))
      cycles += getCycles(op, lanes);
  return cycles;
}

int64_t nu::getLaneBytes(const Statement &statement) {
  int64_t widest = 1;
  for (const Access &access : statement.accesses)
    widest = std::max(widest, getBytes(access.value.getType()));
  Ranges ranges;
  for (Operation *op : statement.findLiveOps()) {
    for (Value result : op->getResults()) {
      Type type = result.getType();
      if (std::optional<Narrowing> narrowing = ranges.findNarrowing(result))
        widest = std::max<int64_t>(widest, narrowing->width / 8);
      else if (type.isIntOrFloat())
        widest = std::max(widest, isa<FloatType>(type)
                                      ? getBytes(type)
                                      : std::min<int64_t>(getBytes(type), 4));
    }
  }
  return widest;
}

static bool isVectorizedByLLVM(const Statement &statement,
                               int64_t maxStride = 1) {
  unsigned inner = statement.loops.size() - 1;
  return llvm::none_of(statement.findLiveOps(),
                       [](Operation *op) {
                         return isa<LibmOp, scf::WhileOp>(op) ||
                                isVectorMath(op) || op->hasAttr(chosenAttrName);
                       }) &&
         llvm::none_of(statement.ops, dividesInReals) &&
         llvm::all_of(statement.accesses, [&](const Access &access) {
           return access.array->isScratch()
                      ? access.array->isScalar
                      : std::abs(getElementStride(access, inner)
                                     .value_or(maxStride + 1)) <= maxStride;
         });
}

/// Whether `statement` reads a row that it writes, at a distance that only the
/// run knows. LLVM would test the two for overlap.
static bool hasUnknownDistance(const Statement &statement) {
  return llvm::any_of(statement.accesses, [&](const Access &write) {
    return write.isWrite && !write.array->isScratch() &&
           llvm::any_of(statement.accesses, [&](const Access &other) {
             return other.array == write.array &&
                    !getGap(other.subscripts->back(), write.subscripts->back());
           });
  });
}

double nu::getCyclesAsWritten(const Schedule &schedule, const Leaf &leaf) {
  // The widest vectors make for the least work, and so the fewest launches.
  constexpr int64_t vectorBytes = 64;
  const Statement &statement = *leaf.statement;
  double cycles = std::max(getArithmeticCycles(statement), 1.0);
  if (leaf.levels.empty() || statement.loops.empty() ||
      llvm::any_of(statement.ops, contains<DoOp>) ||
      !isVectorizedByLLVM(statement, maxInterleaving) ||
      !isIndependent(schedule, leaf.levels.back().loop))
    return cycles;
  int64_t lanes = std::max<int64_t>(vectorBytes / getLaneBytes(statement), 1);
  return (cycles + static_cast<double>(statement.accesses.size()) / 2) /
         static_cast<double>(lanes);
}

bool nu::addsOnlyThreads(const Schedule &schedule) {
  if (llvm::all_of(schedule.leaves,
                   [](const Leaf &leaf) { return leaf.lanes.empty(); }))
    return true;
  if (!llvm::equal(
          llvm::map_range(schedule.leaves, std::mem_fn(&Leaf::statement)),
          schedule.getModel().source))
    return false;
  DenseMap<const SourceLoop *, LoopId> copies;
  return llvm::all_of(schedule.leaves, [&](const Leaf &leaf) {
    SmallVector<const SourceLoop *> order;
    for (auto [position, level] : llvm::enumerate(leaf.levels)) {
      const Loop &loop = schedule[level.loop];
      // The threads take strips of the innermost loop.
      if (!loop.source && position + 2 == leaf.levels.size())
        continue;
      if (loop.isRenumbered ||
          copies.try_emplace(loop.source, level.loop).first->second !=
              level.loop)
        return false;
      order.push_back(loop.source);
    }
    return order == leaf.statement->loops &&
           (leaf.lanes.empty() ||
            (leaf.lanes.size() == 1 && leaf.getVectorLane() &&
             leaf.lanes[0].loop == leaf.levels.back().loop &&
             isVectorizedByLLVM(*leaf.statement) &&
             !hasUnknownDistance(*leaf.statement)));
  });
}

std::optional<int64_t> nu::findTripCount(const Leaf &leaf, unsigned level) {
  Pairs pairs(leaf, leaf,
              isl::manage(isl_set_flat_product(leaf.domain.copy(),
                                               leaf.domain.copy())));
  std::optional<int64_t> span =
      maximumOf(pairs.getDistance(level), pairs.within(level).getSet());
  return span ? std::optional(*span + 1) : std::nullopt;
}
