//===- TranslateStack.cpp - Local arrays, and where arrays start ----------===//

#include "Translator.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

/// What `malloc` gives, and what x86-64 gives any array of at least this size.
constexpr int64_t usualAlignment = 16;

static bool alignsArrays(ModuleOp module) {
  auto triple = module->getAttrOfType<StringAttr>(
      LLVM::LLVMDialect::getTargetTripleAttrName());
  return triple && triple.getValue().starts_with("x86_64");
}

/// Makes `array` start at a multiple of `alignment`, if that can matter.
void Translator::align(Variable &array, int64_t alignment, Operation *owner) {
  int64_t cell = getBytes(array.type), bytes = array.size * cell;
  bool isUsual = alignment <= usualAlignment && alignsArrays(module);
  if (alignment <= cell || (isUsual && bytes >= usualAlignment))
    return;
  if (language == Language::C) {
    array.alignment = alignment;
    return;
  }
  // Fortran has no word for it, but wider cells or more of them may do.
  auto global = dyn_cast<LLVM::GlobalOp>(owner);
  if (alignment <= 8) {
    array.type = getIntegerType(alignment);
    array.size = llvm::divideCeilSigned(bytes, alignment);
  } else if (isUsual) {
    array.size = usualAlignment / cell;
  } else if ((global && !isLocal(global.getLinkage())) ||
             exposure.find(owner)) {
    refuse("'" + array.name + "' must start at a multiple of " +
           Twine(alignment) + " bytes; only --emit=c can say so");
  }
}

/// Finds the local arrays whose size is no constant. They take heap memory,
/// which the function gives back as it returns.
void Translator::declareHeapArrays(LLVM::LLVMFuncOp function) {
  heapArrays.clear();
  function.walk([&](LLVM::AllocaOp op) {
    if (matchPattern(op.getArraySize(), m_Constant()))
      return;
    Variable *block = heapArrays[op] =
        exprs.addVariable({getSourceName(op.getLoc()).str(), findCellType(op),
                           Variable::Pointer});
    block->isApart = true;
    assign(exprs.getVariable(block), exprs.getConstant(Scalar::Address, 0));
  });
}

void Translator::release(Variable *block) {
  assign(nullptr, callLibrary("free", Scalar::Void,
                              exprs.getAddress(block, exprs.getIndex(0))));
}

/// Whether `op` has a scope of its own, which ends the array of the time
/// before.
static bool isScoped(LLVM::AllocaOp op) {
  int scopes = 0;
  for (Operation &earlier :
       llvm::make_range(op->getBlock()->begin(), op->getIterator()))
    scopes = std::max(0, scopes + isa<LLVM::StackSaveOp>(earlier) -
                             isa<LLVM::StackRestoreOp>(earlier));
  return scopes > 0;
}

void Translator::allocateOnHeap(LLVM::AllocaOp op, Variable *block,
                                const Expr *bytes) {
  bool runsOnce = op->getBlock()->isEntryBlock() &&
                  isa<LLVM::LLVMFuncOp>(op->getParentOp());
  if (!runsOnce && !isScoped(op))
    return refuse("it takes more and more of the stack");
  if (!runsOnce)
    release(block);
  const Expr *address = nullptr;
  if (int64_t alignment = op.getAlignment().value_or(1);
      alignment > usualAlignment) {
    // The size must be a multiple of the alignment.
    bytes = exprs.get(
        Code::And, exprs.get(Code::WrapAdd, bytes, exprs.getIndex(alignment)),
        exprs.getIndex(-alignment));
    address = callLibrary("aligned_alloc", Scalar::Address,
                          {exprs.getIndex(alignment), bytes});
  } else {
    address = callLibrary("malloc", Scalar::Address, bytes);
  }
  assign(exprs.getVariable(block), address);
  places[op] = {block, exprs.getIndex(0)};
}

void Translator::translateAlloca(LLVM::AllocaOp op) {
  Layout layout(op.getElemType());
  const Expr *count = get(op.getArraySize());
  if (!layout.isKnown)
    return refuse(
        llvm::formatv("it has a variable of the type {0}", op.getElemType()));
  if (Variable *block = heapArrays.lookup(op))
    return allocateOnHeap(
        op, block,
        exprs.get(Code::WrapMul,
                  exprs.get(Code::ZeroExtend, Scalar::I64, count),
                  exprs.getIndex(layout.bytes)));
  if (!isScoped(op) && op->getBlock()->isReachable(op->getBlock()))
    return refuse("it takes more and more of the stack");
  Scalar cells = layout.getCellType();
  Variable *array = exprs.addVariable(
      {getSourceName(op.getLoc()).str(), cells, Variable::Array,
       std::max<int64_t>(count->bits * layout.bytes / getBytes(cells), 1)});
  array->isApart = true;
  align(*array, op.getAlignment().value_or(layout.alignment), op);
  // Its address may outlive the block.
  onEntry.push_back({Statement::Declare, exprs.getVariable(array)});
  places[op] = {array, exprs.getIndex(0)};
}
