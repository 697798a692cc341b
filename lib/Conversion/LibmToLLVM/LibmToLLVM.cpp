//===- LibmToLLVM.cpp - Calls of the C math library -----------------------===//

#include "Common/Builders.h"
#include "Nu/Conversion/Passes.h"
#include "Nu/Dialect/Utils.h"

#include "mlir/IR/TypeUtilities.h"

namespace mlir::nu {
#define GEN_PASS_DEF_LIBMTOLLVMPASS
#include "Nu/Conversion/Passes.h.inc"
} // namespace mlir::nu

using namespace mlir;
using namespace mlir::nu;

static void markOnlyWritesErrno(LLVM::LLVMFuncOp function) {
  constexpr auto none = LLVM::ModRefInfo::NoModRef;
  function.setMemoryEffectsAttr(LLVM::MemoryEffectsAttr::get(
      function.getContext(), none, none, none,
      /*errnoMem=*/LLVM::ModRefInfo::Mod, none, none));
  function.setNoUnwind(true);
  function.setWillReturn(true);
}

/// Has the library report a square root's domain error in its own way. The
/// call goes through a cold function, which keeps it out of the loop's way.
static void reportDomainError(ImplicitLocOpBuilder &builder, LibmOp root) {
  auto define = [&](LLVM::LLVMFuncOp function) {
    markOnlyWritesErrno(function);
    function.setLinkage(LLVM::Linkage::Internal);
    function.setNoInline(true);
    function.setPassthroughAttr(builder.getStrArrayAttr({"cold"}));
    auto body = ImplicitLocOpBuilder::atBlockBegin(
        function.getLoc(), function.addEntryBlock(builder));
    Type type = getElementTypeOrSelf(root.getType());
    Value negative =
        arith::ConstantOp::create(body, body.getFloatAttr(type, -1));
    createCall(body, root.getCallee(), type, negative, markOnlyWritesErrno);
    LLVM::ReturnOp::create(body, ValueRange());
  };
  createCall(builder, ("nu.domain_error." + root.getCallee()).str(), Type(), {},
             define);
}

static Value createSquareRoot(ImplicitLocOpBuilder &builder, LibmOp root) {
  Value argument = root.getArguments()[0];
  Value zero =
      arith::ConstantOp::create(builder, builder.getZeroAttr(root.getType()));
  Value negative =
      arith::CmpFOp::create(builder, arith::CmpFPredicate::OLT, argument, zero);
  if (root.getMask())
    negative = arith::AndIOp::create(builder, negative, root.getMask());
  if (isa<VectorType>(negative.getType()))
    negative = vector::ReductionOp::create(builder, vector::CombiningKind::OR,
                                           negative);
  auto branch = scf::IfOp::create(builder, negative, /*withElseRegion=*/false);
  auto cold =
      ImplicitLocOpBuilder::atBlockBegin(root.getLoc(), branch.thenBlock());
  reportDomainError(cold, root);
  return math::SqrtOp::create(builder, argument);
}

/// Returns `result` with the call's value in `lane`.
static Value createLaneCall(ImplicitLocOpBuilder &builder, LibmOp call,
                            int64_t lane, Value result) {
  SmallVector<Value> arguments = call.getArguments();
  for (Value &argument : arguments)
    if (isa<VectorType>(argument.getType()))
      argument = vector::ExtractOp::create(builder, argument, lane);
  Value value = createCall(builder, call.getCallee(),
                           getElementTypeOrSelf(call.getType()), arguments,
                           markOnlyWritesErrno);
  return vector::InsertOp::create(builder, value, result, lane);
}

static Value createLaneCalls(ImplicitLocOpBuilder &builder, LibmOp call) {
  auto type = cast<VectorType>(call.getType());
  Value result = arith::ConstantOp::create(builder, builder.getZeroAttr(type));
  for (int64_t lane = 0; lane < type.getNumElements(); ++lane) {
    if (!call.getMask()) {
      result = createLaneCall(builder, call, lane, result);
      continue;
    }
    Value active = vector::ExtractOp::create(builder, call.getMask(), lane);
    auto branch = scf::IfOp::create(builder, type, active,
                                    /*withElseRegion=*/true);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(branch.thenBlock());
    scf::YieldOp::create(builder, createLaneCall(builder, call, lane, result));
    builder.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(builder, result);
    result = branch.getResult(0);
  }
  return result;
}

static bool isSquareRoot(LibmOp call) {
  Type type = getElementTypeOrSelf(call.getType());
  return llvm::equal(call.getArguments().getTypes(), call->getResultTypes()) &&
         ((type.isF64() && call.getCallee() == "sqrt") ||
          (type.isF32() && call.getCallee() == "sqrtf"));
}

static void lowerCall(LibmOp call) {
  ImplicitLocOpBuilder builder(call.getLoc(), call);
  Value result;
  if (isSquareRoot(call))
    result = createSquareRoot(builder, call);
  else if (roundsToInteger(call))
    result = LLVM::NearbyintOp::create(builder, call.getArguments()[0]);
  else if (isa<VectorType>(call.getType()))
    result = createLaneCalls(builder, call);
  else
    result = createCall(builder, call.getCallee(), call.getType(),
                        call.getArguments(), markOnlyWritesErrno);
  call.replaceAllUsesWith(result);
  call.erase();
}

/// Turns `op` into a `nu.libm` if upstream would approximate or refuse it.
static void preferLibrary(Operation *op) {
  if (!isa<math::AcoshOp, math::AsinhOp, math::AtanhOp, math::CbrtOp,
           math::ErfOp, math::ErfcOp, math::ExpM1Op, math::Log1pOp>(op))
    return;
  Type type = op->getResult(0).getType(), element = getElementTypeOrSelf(type);
  auto shaped = dyn_cast<ShapedType>(type);
  if (!isa<Float32Type, Float64Type>(element) ||
      (shaped && !(isa<VectorType>(type) && shaped.getRank() == 1)))
    return;
  OpBuilder builder(op);
  std::string name =
      (op->getName().stripDialect() + (element.isF32() ? "f" : "")).str();
  op->replaceAllUsesWith(LibmOp::create(builder, op->getLoc(), type, name,
                                        op->getOperands(), Value()));
  op->erase();
}

namespace {
struct LibmToLLVM : nu::impl::LibmToLLVMPassBase<LibmToLLVM> {
  void runOnOperation() override {
    getOperation().walk(preferLibrary);
    getOperation().walk(lowerCall);
  }
};
} // namespace
