//===- KernelOps.cpp - Explicit kernels -----------------------------------===//

#include "Nu/Dialect/KernelOps.h"

#include "Nu/Dialect/DeviceOps.h"
#include "Nu/Dialect/Directives.h"

#include "mlir/Interfaces/FunctionImplementation.h"

using namespace mlir;
using namespace mlir::nu;

#define GET_OP_CLASSES
#include "Nu/Dialect/KernelOps.cpp.inc"

ParseResult KernelOp::parse(OpAsmParser &parser, OperationState &result) {
  auto getType = [](Builder &builder, ArrayRef<Type> inputs,
                    ArrayRef<Type> results,
                    function_interface_impl::VariadicFlag, std::string &) {
    return builder.getFunctionType(inputs, results);
  };
  return function_interface_impl::parseFunctionOp(
      parser, result, /*allowVariadic=*/false,
      getFunctionTypeAttrName(result.name), getType,
      getArgAttrsAttrName(result.name), getResAttrsAttrName(result.name));
}

void KernelOp::print(OpAsmPrinter &printer) {
  function_interface_impl::printFunctionOp(
      printer, *this, /*isVariadic=*/false, getFunctionTypeAttrName(),
      getArgAttrsAttrName(), getResAttrsAttrName());
}

LogicalResult KernelOp::verify() {
  if (!getResultTypes().empty())
    return emitOpError("cannot return a value");
  if (llvm::any_of(getArgumentTypes(), llvm::IsaPred<ViewType>))
    return emitOpError("cannot take a view; pass its base, or a memref");
  return success();
}

LogicalResult CallOp::verify() {
  for (size_t rank : {getGrid().size(), getGroup().size()})
    if (rank == 0 || rank > maxGridRank)
      return emitOpError(
          "needs one, two or three sizes for its grid and for its group");
  return success();
}

LogicalResult CallOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto kernel =
      symbols.lookupNearestSymbolFrom<KernelOp>(*this, getKernelAttr());
  if (!kernel)
    return emitOpError("finds no 'nu.kernel' ") << getKernelAttr();
  if (!llvm::equal(getArguments().getTypes(), kernel.getArgumentTypes()))
    return emitOpError("needs arguments for ") << kernel.getFunctionType();
  return success();
}

LogicalResult GroupLocalOp::verify() {
  if (getShape().size() != getType().getRank())
    return emitOpError("needs ")
           << getType().getRank() << " extents, not " << getShape().size();
  int64_t bytes = getType().getElementBytes();
  for (int64_t extent : getShape())
    if (llvm::MulOverflow(bytes, extent, bytes))
      return emitOpError("is too large");
  return success();
}

LogicalResult AtomicOp::verify() {
  auto view = dyn_cast<ViewType>(getArray().getType());
  auto memref = dyn_cast<MemRefType>(getArray().getType());
  Type type = view ? view.getElementType() : memref.getElementType();
  size_t rank = view ? view.getRank() : memref.getRank();
  if (getSubscripts().size() != rank)
    return emitOpError("needs ")
           << rank << " subscripts, not " << getSubscripts().size();
  if (memref &&
      !llvm::all_of(getSubscripts().getTypes(), llvm::IsaPred<IndexType>))
    return emitOpError("needs indices for a memref");
  bool isReal = type.isF32() || type.isF64();
  if (getValue().getType() != type || !ViewType::isValidElementType(type) ||
      !(isReal || type.isInteger()))
    return emitOpError(
        "needs an integer, an f32 or an f64, of the array's type");
  if (!findAtomicOperation(getKind()) ||
      stringifyAtomicRMWKind(getKind()).ends_with("f") != isReal)
    return emitOpError("cannot apply '")
           << stringifyAtomicRMWKind(getKind()) << "' to " << type;
  return success();
}

LogicalResult ConfigOp::verify() {
  if (!isOptionName(getOption()))
    return emitOpError(
        "needs a name of letters, digits, '-' and '_', other than 'help'");
  return success();
}

LogicalResult ConfigOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto global =
      symbols.lookupNearestSymbolFrom<memref::GlobalOp>(*this, getGlobalAttr());
  if (!global || global.getConstant() || global.isExternal() ||
      global.getType().getRank() != 0)
    return emitOpError("needs the definition of a writable 'memref.global' "
                       "without dimensions");
  Type type = global.getType().getElementType();
  if (!type.isF32() && !type.isF64() && !type.isIndex() && !type.isInteger(1) &&
      !(type.isInteger() && ViewType::isValidElementType(type)))
    return emitOpError("cannot set a ") << type;
  return success();
}
