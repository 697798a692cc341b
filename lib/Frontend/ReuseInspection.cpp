//===- ReuseInspection.cpp - One pass over the subscripts for many runs ---===//

#include "ReuseInspection.h"

#include "Dispatch.h"
#include "Effects.h"
#include "Summaries/Library.h"

#include "Nu/Dialect/GuardOps.h"
#include "Nu/Dialect/Utils.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace mlir;
using namespace mlir::nu;
using llvm::Instruction;
using llvm::MemoryLocation;

namespace {
/// Finds out whether code may write to a location.
class Writers {
public:
  Writers(llvm::nu::PreparedFunction &function, const MemoryLocation &location)
      : function(function), location(location) {}

  bool mayWrite(Instruction &inst);

private:
  bool mayOverlap(const MemoryLocation &written, const Instruction &inst);

  llvm::nu::PreparedFunction &function;
  MemoryLocation location;
  llvm::SmallPtrSet<llvm::Function *, 8> searched;
};
} // namespace

bool Writers::mayOverlap(const MemoryLocation &written,
                         const Instruction &inst) {
  if (inst.getFunction() == &function.copy)
    return !function.aliases.isNoAlias(written, location);
  // In a callee, only types tell, and that its variables are its own.
  llvm::SimpleAAQueryInfo query(function.aliases);
  return !isa<llvm::AllocaInst>(llvm::getUnderlyingObject(written.Ptr)) &&
         llvm::TypeBasedAAResult(/*UsingTypeSanitizer=*/false)
                 .alias(written, location, query, nullptr) !=
             llvm::AliasResult::NoAlias;
}

bool Writers::mayWrite(Instruction &inst) {
  constexpr unsigned maxSearched = 32;
  // Another thread's writes would show from here on.
  if (inst.isAtomic() || inst.isVolatile())
    return true;
  // A scheduled nest does what the loops beside it do.
  if (!inst.mayWriteToMemory() || llvm::nu::isHint(inst) ||
      llvm::nu::isNusOwnCall(inst))
    return false;
  if (auto *store = dyn_cast<llvm::StoreInst>(&inst))
    return mayOverlap(MemoryLocation::get(store), inst);
  if (auto *fill = dyn_cast<llvm::MemIntrinsic>(&inst))
    return mayOverlap(MemoryLocation::getForDest(fill), inst);
  auto *call = dyn_cast<llvm::CallBase>(&inst);
  if (!call || llvm::nu::isMathCall(*call))
    return !call;
  if (auto touches = llvm::nu::findLibraryTouches(*call))
    return llvm::any_of(*touches, [&](const llvm::nu::Touch &touch) {
      return touch.isWrite &&
             mayOverlap(MemoryLocation::getAfter(touch.pointer), inst);
    });
  llvm::Function *callee = call->getCalledFunction();
  if (!callee || callee->isDeclarationForLinker() || callee->isInterposable() ||
      searched.size() > maxSearched)
    return true;
  return searched.insert(callee).second &&
         llvm::any_of(llvm::instructions(callee),
                      [&](Instruction &inner) { return mayWrite(inner); });
}

/// The outermost loop around `candidate` that leaves `locations` alone, or
/// null.
static llvm::Loop *findQuietLoop(llvm::nu::Candidate &candidate,
                                 ArrayRef<MemoryLocation> locations) {
  auto isQuiet = [&](llvm::Loop &loop, const MemoryLocation &location) {
    // Of a pointer that is swapped, alias analysis speaks for one iteration.
    const llvm::Value *object = llvm::getUnderlyingObject(location.Ptr);
    if (isa<llvm::PHINode, llvm::SelectInst, llvm::CallBase>(object) &&
        !candidate.function.dominators.dominates(object,
                                                 &loop.getHeader()->front()))
      return false;
    Writers writers(candidate.function, location);
    return llvm::none_of(loop.blocks(), [&](llvm::BasicBlock *block) {
      return llvm::any_of(
          *block, [&](Instruction &inst) { return writers.mayWrite(inst); });
    });
  };
  llvm::Loop *quiet = nullptr;
  for (llvm::Loop *loop = candidate.nests.front()->getParentLoop();
       loop && loop->getLoopPreheader() &&
       llvm::all_of(locations,
                    [&](auto &each) { return isQuiet(*loop, each); });
       loop = loop->getParentLoop())
    quiet = loop;
  return quiet;
}

/// The arguments of its function that `pass` depends on.
static SmallVector<BlockArgument> findInputs(Operation *pass) {
  SetVector<Value> used;
  getUsedValuesDefinedAbove(pass->getRegions(), used);
  SmallVector<BlockArgument> inputs;
  for (size_t next = 0; next < used.size(); ++next) {
    if (Operation *op = used[next].getDefiningOp())
      used.insert_range(op->getOperands());
    else
      inputs.push_back(cast<BlockArgument>(used[next]));
  }
  return inputs;
}

static Value toWord(ImplicitLocOpBuilder &builder, Value value) {
  Type i64 = builder.getI64Type();
  value = LLVM::FreezeOp::create(builder, value);
  if (isa<LLVM::LLVMPointerType>(value.getType()))
    return LLVM::PtrToIntOp::create(builder, i64, value);
  value = builder.createOrFold<arith::BitcastOp>(
      builder.getIntegerType(value.getType().getIntOrFloatBitWidth()), value);
  return value.getType() == i64 ? value
                                : arith::ExtUIOp::create(builder, i64, value);
}

/// Runs `pass` only if `memory` lacks its results for `inputs`. Its words are a
/// flag, the inputs and the results.
static void memoize(Operation *pass, ArrayRef<BlockArgument> inputs,
                    Value memory) {
  ImplicitLocOpBuilder builder(pass->getLoc(), pass);
  Type i64 = builder.getI64Type();
  auto getCell = [&](size_t word) -> Value {
    return ViewOp::create(builder, "inspected", i64, memory,
                          builder.getIndexAttr(static_cast<int64_t>(8 * word)),
                          ArrayRef<OpFoldResult>());
  };
  auto load = [&](size_t word) -> Value {
    return LoadOp::create(builder, getCell(word), ValueRange());
  };
  SmallVector<Value> words{
      arith::ConstantOp::create(builder, builder.getI64IntegerAttr(1))};
  for (Value input : inputs)
    words.push_back(toWord(builder, input));
  Value isKnown = arith::ConstantOp::create(builder, builder.getBoolAttr(true));
  for (auto [word, key] : llvm::enumerate(words))
    isKnown = builder.createOrFold<arith::AndIOp>(
        arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, load(word),
                              key),
        isKnown);

  auto branch = scf::IfOp::create(builder, pass->getResultTypes(), isKnown,
                                  /*withElseRegion=*/true);
  pass->replaceAllUsesWith(branch);
  builder.setInsertionPointToStart(branch.thenBlock());
  SmallVector<Value> kept;
  for (Type type : pass->getResultTypes()) {
    Value word = load(words.size() + kept.size());
    kept.push_back(type == i64 ? word
                               : arith::TruncIOp::create(builder, type, word));
  }
  scf::YieldOp::create(builder, kept);

  pass->moveBefore(branch.elseBlock(), branch.elseBlock()->end());
  builder.setInsertionPointAfter(pass);
  for (Value result : pass->getResults())
    words.push_back(toWord(builder, result));
  for (auto [word, value] : llvm::enumerate(words))
    StoreOp::create(builder, value, getCell(word), ValueRange());
  scf::YieldOp::create(builder, pass->getResults());
}

std::optional<Remark>
llvm::nu::reuseInspection(Candidate &candidate,
                          raising::RaisedCandidate &raised) {
  func::FuncOp function = *raised.function;
  std::optional<Remark> remark;
  for (Operation *pass : collect<scf::ExecuteRegionOp>(function)) {
    if (!pass->hasAttr(inspectionAttrName))
      continue;
    SmallVector<BlockArgument> inputs = findInputs(pass);
    SmallVector<MemoryLocation> locations;
    for (BlockArgument input : inputs)
      for (const MemoryLocation &location : raised.accessed)
        if (location.Ptr == raised.arguments[input.getArgNumber()])
          locations.push_back(location);
    Loop *loop = findQuietLoop(candidate, locations);
    if (!loop || !raised.rowTables.empty())
      continue;

    IRBuilder<> builder(&candidate.function.copy.getEntryBlock().front());
    auto *type = ArrayType::get(builder.getInt64Ty(),
                                1 + inputs.size() + pass->getNumResults());
    raised.arguments.push_back(builder.CreateAlloca(type));
    builder.SetInsertPoint(loop->getLoopPreheader()->getTerminator());
    builder.CreateStore(Constant::getNullValue(type), raised.arguments.back());
    (void)function.insertArgument(
        function.getNumArguments(),
        LLVM::LLVMPointerType::get(function.getContext()), {}, pass->getLoc());
    memoize(pass, inputs, function.getArguments().back());
    DebugLoc start = loop->getStartLoc();
    remark = {
        function.getLoc(),
        formatv("its subscripts are inspected once for the loop at line {0}",
                start ? start.getLine() : 0)};
  }
  return remark;
}
