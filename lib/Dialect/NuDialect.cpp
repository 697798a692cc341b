//===- NuDialect.cpp - The nu dialect and its generated code --------------===//

#include "Nu/Dialect/DeviceOps.h"
#include "Nu/Dialect/GuardOps.h"
#include "Nu/Dialect/KernelOps.h"

#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::nu;

/// Only kernels have pointers other than `!llvm.ptr`, so the syntax leaves that
/// type out.
static ParseResult parseOpaquePointer(OpAsmParser &parser, Type &type) {
  type = LLVM::LLVMPointerType::get(parser.getContext());
  return failure(succeeded(parser.parseOptionalColon()) &&
                 parser.parseType(type));
}

static void printOpaquePointer(OpAsmPrinter &printer, Operation *, Type type) {
  if (type != LLVM::LLVMPointerType::get(type.getContext()))
    printer << " : " << type;
}

#include "Nu/Dialect/NuDialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "Nu/Dialect/NuTypes.cpp.inc"

#define GET_OP_CLASSES
#include "Nu/Dialect/NuOps.cpp.inc"

#define GET_OP_CLASSES
#include "Nu/Dialect/GuardOps.cpp.inc"

void NuDialect::initialize() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "Nu/Dialect/NuTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Nu/Dialect/NuOps.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Nu/Dialect/DeviceOps.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Nu/Dialect/GuardOps.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Nu/Dialect/KernelOps.cpp.inc"
      >();
}

bool ViewType::isValidElementType(Type type) {
  return type.isSignlessIntOrFloat() &&
         llvm::is_contained({8U, 16U, 32U, 64U}, type.getIntOrFloatBitWidth());
}

LogicalResult ViewType::verify(function_ref<InFlightDiagnostic()> emitError,
                               Type elementType, unsigned rank) {
  if (isValidElementType(elementType))
    return success();
  return emitError() << "a view holds floats or integers of 8, 16, 32 or 64 "
                        "bits, not "
                     << elementType;
}
