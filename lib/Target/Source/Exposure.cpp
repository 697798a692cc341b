//===- Exposure.cpp - Follows an address through values and memory --------===//
//
// The `follow` functions and `putInto` return false where they lose sight of
// the address.
//
//===----------------------------------------------------------------------===//

#include "Exposure.h"

#include "Nu/Dialect/NuOps.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

constexpr int maxDepth = 4;

bool source::isLocal(LLVM::Linkage linkage) {
  using enum LLVM::Linkage;
  return llvm::is_contained(
      {Private, Internal, Linkonce, LinkonceODR, AvailableExternally}, linkage);
}

bool source::describesType(LLVM::GlobalOp op) {
  StringRef name = op.getSymName();
  return name.starts_with("_Q") && (name.contains("EX") || name.contains("E."));
}

/// Whether `op` takes a first field, given a record or an address at `depth`.
/// In a descriptor of flang's, that leads to the elements and not to their
/// type.
static bool takesFirstField(Operation *op, int depth) {
  if (auto extract = dyn_cast<LLVM::ExtractValueOp>(op))
    return depth == 0 && isa<LLVM::LLVMPointerType>(extract.getType()) &&
           extract.getPosition().back() == 0;
  auto load = dyn_cast<LLVM::LoadOp>(op);
  if (!load || depth != 1 || !isa<LLVM::LLVMPointerType>(load.getType()))
    return false;
  auto offset = load.getAddr().getDefiningOp<LLVM::GEPOp>();
  return !offset || llvm::all_of(offset.getRawConstantIndices(),
                                 [](int32_t index) { return index == 0; });
}

static bool mayHoldAddress(Type type) {
  return type.walk(
                 [](LLVM::LLVMPointerType) { return WalkResult::interrupt(); })
             .wasInterrupted() ||
         isa<LLVM::LLVMStructType, LLVM::LLVMArrayType, ViewType>(type);
}

Exposure::Exposure(ModuleOp module) : symbols(module) {
  module.walk([&](Operation *op) {
    if (auto address = dyn_cast<LLVM::AddressOfOp>(op))
      addresses[symbols.lookup(address.getGlobalName())].push_back(address);
    else if (auto call = dyn_cast<LLVM::CallOp>(op); call && call.getCallee())
      calls[symbols.lookup(*call.getCallee())].push_back(call);
  });
}

void Exposure::reach(Value value, int depth) {
  if (depth >= 0 && mayHoldAddress(value.getType()))
    reached.insert({value, depth});
}

void Exposure::reachAddressesOf(Operation *symbol, int depth) {
  for (Value address : addresses.lookup(symbol))
    reach(address, depth);
}

/// The memory at `pointer` gets a value of that `depth`.
bool Exposure::putInto(Value pointer, int depth) {
  if (depth < 0)
    return true;
  while (isa_and_present<LLVM::GEPOp, ViewOp>(pointer.getDefiningOp()))
    pointer = pointer.getDefiningOp()->getOperand(0);
  if (depth == maxDepth)
    return false;
  if (auto address = pointer.getDefiningOp<LLVM::AddressOfOp>()) {
    auto global = symbols.lookup<LLVM::GlobalOp>(address.getGlobalName());
    if (!global || !isLocal(global.getLinkage()))
      return false;
    reachAddressesOf(global, depth + 1);
    return true;
  }
  reach(pointer, depth + 1);
  return isa_and_present<LLVM::AllocaOp, LocalOp>(pointer.getDefiningOp());
}

/// Whether a library's function only works on the cells that it is given.
static bool ignoresAddresses(StringRef name) {
  static constexpr StringLiteral library[] = {
      "fprintf", "fputs",    "fread",   "fwrite", "memcmp",  "printf", "puts",
      "strcmp",  "snprintf", "sprintf", "strlen", "strncmp", "strcpy"};
  return llvm::is_contained(library, name) || name.starts_with("nu_mpi_") ||
         (name.starts_with("_FortranA") && !name.contains("ClassIs") &&
          !name.contains("SameTypeAs") && !name.contains("ExtendsTypeOf") &&
          !name.contains("IsAssociatedWith"));
}

bool Exposure::followCall(LLVM::CallOp call, OpOperand &use, int depth) {
  if (!call.getCallee())
    return use.getOperandNumber() == 0;
  auto callee = symbols.lookup<LLVM::LLVMFuncOp>(*call.getCallee());
  if (!callee)
    return false;
  if (!callee.isExternal()) {
    if (use.getOperandNumber() >= callee.getNumArguments())
      return false;
    reach(callee.getArgument(use.getOperandNumber()), depth);
    return true;
  }
  // Flang's runtime fills in the descriptor that it is given first.
  StringRef name = callee.getName();
  bool fillsFirst = name.starts_with("_FortranA") &&
                    !name.starts_with("_FortranAio") &&
                    use.getOperandNumber() > 0 &&
                    mayHoldAddress(call.getOperand(0).getType());
  return ignoresAddresses(name) &&
         (!fillsFirst || putInto(call.getOperand(0), std::max(depth - 1, 0)));
}

bool Exposure::followReturn(Operation *exit, int depth) {
  if (auto global = dyn_cast<LLVM::GlobalOp>(exit->getParentOp())) {
    // Descriptions of types refer to each other.
    reachAddressesOf(global, std::min(depth + 1, maxDepth));
    return isLocal(global.getLinkage());
  }
  auto function = dyn_cast<LLVM::LLVMFuncOp>(exit->getParentOp());
  if (!function || !isLocal(function.getLinkage()) ||
      addresses.contains(function))
    return false;
  for (LLVM::CallOp call : calls.lookup(function))
    reach(call.getResult(), depth);
  return true;
}

bool Exposure::follow(OpOperand &use, int depth) {
  Operation *op = use.getOwner();
  if (followsType && takesFirstField(op, depth))
    return true;
  if (isa<LLVM::ICmpOp>(op))
    return depth > 0 || llvm::any_of(op->getOperands(), [](Value operand) {
             return operand.getDefiningOp<LLVM::ZeroOp>() != nullptr;
           });
  // The guard of a nest only asks whether arrays overlap.
  if (isa<LLVM::PtrToIntOp>(op))
    return depth > 0 ||
           op->getParentOfType<SymbolOpInterface>().getName().contains(".nu");
  if (auto call = dyn_cast<LLVM::CallOp>(op))
    return followCall(call, use, depth);
  if (isa<LLVM::ReturnOp>(op))
    return followReturn(op, depth);
  if (isa<LLVM::StoreOp, StoreOp>(op))
    return use.getOperandNumber() != 0 || putInto(op->getOperand(1), depth);
  if (isa<LLVM::MemcpyOp, LLVM::MemmoveOp>(op))
    return use.getOperandNumber() != 1 || putInto(op->getOperand(0), depth - 1);
  if (auto branch = dyn_cast<BranchOpInterface>(op)) {
    if (auto next = branch.getSuccessorBlockArgument(use.getOperandNumber()))
      reach(*next, depth);
    return true;
  }
  // What enters or leaves a region may become any value that it carries.
  if (op->hasTrait<OpTrait::IsTerminator>())
    op = op->getParentOp();
  for (Region &region : op->getRegions())
    for (Value argument : region.getArguments())
      reach(argument, depth);
  for (Value result : op->getResults())
    reach(result, depth - isa<LLVM::LoadOp, LoadOp>(op));
  return true;
}

Operation *Exposure::find(Operation *owner) {
  auto global = dyn_cast<LLVM::GlobalOp>(owner);
  followsType = global && describesType(global);
  reached.clear();
  reachAddressesOf(owner, 0);
  for (Value result : owner->getResults())
    reach(result, 0);
  for (size_t next = 0; next < reached.size(); ++next) {
    auto [value, depth] = reached[next];
    for (OpOperand &use : value.getUses())
      if (!follow(use, depth))
        return use.getOwner();
  }
  return nullptr;
}
