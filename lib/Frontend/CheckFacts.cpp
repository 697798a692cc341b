//===- CheckFacts.cpp - Assumptions become checks at run time -------------===//
//
// The user gives no extents, so facts about arrays are checked on the elements
// that the loop touches, as it touches them.
//
//===----------------------------------------------------------------------===//

#include "Facts.h"

#include "Nu/Frontend/Message.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"

namespace llvm::nu {

namespace {
class FactChecker {
public:
  FactChecker(Loop &loop, const Directive &assumption)
      : loop(loop), assumption(assumption), builder(assumption.marker) {}

  void run();

private:
  void call(StringRef name, ArrayRef<Value *> arguments);
  void require(Value *condition) {
    call("__nu_check",
         {builder.CreateZExt(condition, builder.getInt32Ty()), message});
  }
  Value *createHistory();
  void checkAccess(Instruction &access, unsigned array);

  Loop &loop;
  const Directive &assumption;
  IRBuilder<> builder;
  Value *message = nullptr;
  /// For each array, what the runtime remembers of the accesses so far.
  SmallVector<Value *> histories;
};
} // namespace

static StringRef describeBreach(Fact fact) {
  switch (fact) {
  case Fact::Distinct:
    return "two elements that were assumed distinct are equal";
  case Fact::NoAlias:
    return "arrays that were assumed not to alias overlap";
  case Fact::NonNegative:
    return "an element that was assumed nonnegative is negative";
  default:
    return "an assumed condition is false";
  }
}

void FactChecker::call(StringRef name, ArrayRef<Value *> arguments) {
  auto *type = FunctionType::get(
      builder.getVoidTy(),
      map_to_vector(arguments, std::mem_fn(&Value::getType)), false);
  builder.CreateCall(
      assumption.marker->getModule()->getOrInsertFunction(name, type),
      arguments);
}

/// One that lasts for a run of the loop.
Value *FactChecker::createHistory() {
  IRBuilderBase::InsertPointGuard guard(builder);
  builder.SetInsertPointPastAllocas(assumption.marker->getFunction());
  Value *history = builder.CreateAlloca(builder.getPtrTy());
  builder.CreateStore(Constant::getNullValue(builder.getPtrTy()), history);
  SmallVector<BasicBlock *> exits;
  loop.getUniqueExitBlocks(exits);
  for (BasicBlock *exit : exits) {
    builder.SetInsertPoint(exit->getFirstInsertionPt());
    call("__nu_check_end", history);
  }
  return history;
}

void FactChecker::checkAccess(Instruction &access, unsigned array) {
  builder.SetInsertPoint(access.getNextNode());
  Type *type = getLoadStoreType(&access);
  Value *address = getLoadStorePointerOperand(&access);
  uint64_t bytes = access.getDataLayout().getTypeStoreSize(type);
  bool isWrite = isa<StoreInst>(access);
  if (assumption.fact == Fact::NoAlias)
    return call("__nu_check_apart",
                {histories.front(), address, builder.getInt64(bytes),
                 builder.getInt64(array), builder.getInt32(isWrite), message});
  if (isWrite)
    return;
  Value *zero = Constant::getNullValue(type);
  if (assumption.fact == Fact::NonNegative && type->isFloatingPointTy())
    require(builder.CreateFCmpUGE(&access, zero));
  else if (assumption.fact == Fact::NonNegative && type->isIntegerTy())
    require(builder.CreateICmpSGE(&access, zero));
  else if (type->isIntegerTy() && bytes <= sizeof(uint64_t))
    call("__nu_check_distinct",
         {histories[array], address, builder.getInt64(bytes), message});
}

void FactChecker::run() {
  std::string text =
      ("error: " + describeBreach(*assumption.fact) + "\n").str();
  Message located{DS_Error, text};
  if (const DebugLoc &loc = assumption.marker->getDebugLoc())
    located = {DS_Error, text, loc->getFilename(), loc.getLine(), loc.getCol()};
  message = builder.CreateGlobalString(located.toString());
  if (assumption.fact == Fact::Condition)
    return require(builder.CreateIsNotNull(assumption.getValues().front()));

  size_t count = assumption.fact == Fact::Distinct
                     ? assumption.valueCount
                     : assumption.fact == Fact::NoAlias;
  while (histories.size() < count)
    histories.push_back(createHistory());
  for (BasicBlock *block : loop.blocks())
    for (Instruction &inst : make_early_inc_range(*block))
      if (Value *pointer = getLoadStorePointerOperand(&inst))
        if (auto array = findArray(pointer, assumption))
          checkAccess(inst, *array);
}

void insertChecks(const LoopInfo &loops, const DirectedLoops &directed) {
  for (Loop *loop : loops.getLoopsInPreorder())
    for (const Directive &assumption : directed.getFacts(*loop))
      if (assumption.fact != Fact::Pure)
        FactChecker(*loop, assumption).run();
}

} // namespace llvm::nu
