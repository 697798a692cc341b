//===- Errors.cpp - What a kernel's calls do to errno ---------------------===//
//
// A device's functions set no `errno`, so the kernel tells from each result
// what the host's library would have done. The runtime hands that to the
// caller.
//
//===----------------------------------------------------------------------===//

#include "Common/Builders.h"
#include "Device/Abi.h"
#include "NuToGPU/Grids.h"

using namespace mlir;
using namespace mlir::nu;

static SmallVector<LibmOp> findFallibleCalls(Operation *root) {
  return llvm::filter_to_vector(collect<LibmOp>(root), [](LibmOp call) {
    std::optional<MathFunction> function = findMathFunction(call);
    return function && (!function->isExact || function->name == "sqrt");
  });
}

bool nu::maySetErrno(Operation *root) {
  return !findFallibleCalls(root).empty();
}

/// The error of `call`, or else `before`.
static Value createError(ImplicitLocOpBuilder &builder, LibmOp call,
                         Value before) {
  using enum arith::CmpFPredicate;
  auto compare = [&](arith::CmpFPredicate predicate, Value value,
                     double number) -> Value {
    return arith::CmpFOp::create(
        builder, predicate, value,
        arith::ConstantOp::create(
            builder, builder.getFloatAttr(value.getType(), number)));
  };
  auto both = [&](Value a, Value b) -> Value {
    return arith::AndIOp::create(builder, a, b);
  };
  auto report = [&](Value condition, int64_t error, Value otherwise) -> Value {
    return arith::SelectOp::create(
        builder, condition, createInteger(builder, before.getType(), error),
        otherwise);
  };
  StringRef name = findMathFunction(call).value_or(MathFunction()).name;
  Value first = call.getArguments()[0], result = call.getResult();
  if (name == "sqrt")
    return report(compare(OLT, first, 0), NuDomainError, before);

  auto compareSize = [&](arith::CmpFPredicate predicate, Value value) {
    return compare(predicate, math::AbsFOp::create(builder, value),
                   std::numeric_limits<double>::infinity());
  };
  Value isDomainError = compare(UNO, result, 0);
  Value isRangeError = compareSize(OEQ, result);
  // These are zero only by underflow.
  if (llvm::is_contained({"erfc", "exp", "exp10", "exp2", "pow", "tgamma"},
                         name))
    isRangeError = arith::OrIOp::create(
        builder, isRangeError,
        both(compare(OEQ, result, 0), compare(ONE, first, 0)));
  for (Value argument : call.getArguments()) {
    isDomainError = both(isDomainError, compare(ORD, argument, 0));
    isRangeError = both(isRangeError, compareSize(OLT, argument));
  }
  return report(isDomainError, NuDomainError,
                report(isRangeError, NuRangeError, before));
}

void nu::reportErrors(Block &body, Value errors) {
  Operation *kernel = body.getParentOp();
  auto builder = ImplicitLocOpBuilder::atBlockBegin(kernel->getLoc(), &body);
  Type type = builder.getI32Type();
  Value none = createInteger(builder, type, 0);
  // One store at the end keeps the loops free of them.
  Value own = LocalOp::create(builder, "errno", type);
  StoreOp::create(builder, none, own, ValueRange());
  for (LibmOp call : findFallibleCalls(kernel)) {
    builder.setInsertionPointAfter(call);
    Value before = LoadOp::create(builder, own, ValueRange());
    StoreOp::create(builder, createError(builder, call, before), own,
                    ValueRange());
  }
  builder.setInsertionPoint(body.getTerminator());
  Value error = LoadOp::create(builder, own, ValueRange());
  auto branch = scf::IfOp::create(
      builder,
      arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, error, none),
      /*withElseRegion=*/false);
  builder.setInsertionPointToStart(branch.thenBlock());
  LLVM::StoreOp::create(builder, error, errors, sizeof(int32_t));
}
