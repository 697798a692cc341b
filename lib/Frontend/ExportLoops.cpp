//===- ExportLoops.cpp - The loops of a translation unit, as written ------===//

#include "Attempt.h"
#include "Effects.h"
#include "Export.h"
#include "Fortran/Fortran.h"
#include "SourceNames.h"

#include "Nu/Target/Identifiers.h"
#include "Nu/Target/Vhdl.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"

namespace llvm::nu {

/// Makes the raised function one that returns nothing, and marks the slots of
/// what the code after the loop uses.
static void markResults(mlir::nu::raising::RaisedCandidate &raised) {
  mlir::func::FuncOp function = *raised.function;
  function.front().getTerminator()->setOperands({});
  function.setType(mlir::FunctionType::get(function.getContext(),
                                           function.getArgumentTypes(), {}));
  size_t slots = 0;
  for (auto [argument, source] :
       zip_equal(function.getArguments(), raised.arguments)) {
    if (source)
      continue;
    if (slots++ < raised.liveOuts.size()) {
      function.setArgAttr(argument.getArgNumber(), mlir::nu::resultSlotAttrName,
                          mlir::UnitAttr::get(function.getContext()));
      continue;
    }
    // The other slots are there for the guard.
    for (mlir::Operation *view : argument.getUsers())
      for (mlir::Operation *store : make_early_inc_range(view->getUsers()))
        store->erase();
  }
}

static bool isWrittenThrough(mlir::Value pointer) {
  return any_of(pointer.getUsers(), [](mlir::Operation *view) {
    return isa<mlir::nu::ViewOp>(view) &&
           any_of(view->getUsers(), IsaPred<mlir::nu::StoreOp>);
  });
}

/// Each pointer gets a memory of its own, which is wrong if the loop writes an
/// array that two of them may lead into. Returns such an array, or null.
static Value *findSplitArray(mlir::nu::raising::RaisedCandidate &raised) {
  DenseMap<const Value *, bool> isWritten;
  for (auto [argument, source] :
       zip_equal(raised.function->getArguments(), raised.arguments)) {
    if (!source || !source->getType()->isPointerTy() || argument.use_empty())
      continue;
    SmallVector<const Value *> arrays;
    getUnderlyingObjects(source, arrays, nullptr, /*MaxLookup=*/0);
    bool writes = isWrittenThrough(argument);
    for (const Value *array : arrays)
      if (auto [earlier, isNew] = isWritten.try_emplace(array, writes);
          !isNew && (writes || earlier->second))
        return const_cast<Value *>(array);
  }
  return nullptr;
}

/// Words for how `value` follows from named values, such as `end_minus_a`.
/// Empty if there are no short ones.
static std::string spellOrigin(Value *value, unsigned depth = 0) {
  static constexpr std::pair<unsigned, StringLiteral> words[] = {
      {Instruction::Add, "plus"},
      {Instruction::Sub, "minus"},
      {Instruction::Mul, "times"},
      {Instruction::SDiv, "over"},
      {Instruction::UDiv, "over"}};
  if (auto *number = dyn_cast<ConstantInt>(value))
    return number->isNegative() ? "" : toString(number->getValue(), 10, false);
  if (std::string name = getSourceName(value); !name.empty())
    return name;
  auto *inst = dyn_cast<Instruction>(value);
  if (isa_and_present<PtrToIntInst, PtrToAddrInst>(inst))
    return spellOrigin(inst->getOperand(0), depth);
  // The difference of two pointers is divided by the size of a byte.
  if (inst && inst->getOpcode() == Instruction::SDiv)
    if (auto *size = dyn_cast<Constant>(inst->getOperand(1));
        size && ConstantFoldConstant(size, inst->getDataLayout())->isOneValue())
      return spellOrigin(inst->getOperand(0), depth);
  const auto *word = find_if(words, [&](const auto &entry) {
    return inst && entry.first == inst->getOpcode();
  });
  // It reads from left to right, since a name has no brackets.
  constexpr unsigned maxDepth = 2;
  if (word == std::end(words) || depth == maxDepth)
    return "";
  std::string left = spellOrigin(inst->getOperand(0), depth + 1),
              right = spellOrigin(inst->getOperand(1), maxDepth);
  return left.empty() || right.empty()
             ? ""
             : (left + "_" + word->second + "_" + right).str();
}

/// Tells the user what each input means that is no variable of theirs.
static void explainInputs(mlir::nu::raising::RaisedCandidate &raised,
                          Loop &nest, Report &report) {
  for (auto [argument, source] :
       zip_equal(raised.function->getArguments(), raised.arguments)) {
    auto *inst = dyn_cast_if_present<Instruction>(source);
    if (!inst || inst->getType()->isPointerTy() || argument.use_empty() ||
        !mlir::nu::getSourceName(argument.getLoc()).empty())
      continue;
    if (std::string name = spellOrigin(inst); !name.empty()) {
      argument.setLoc(mlir::nu::addSourceName(argument.getLoc(), name));
      continue;
    }
    DebugLoc place = inst->getDebugLoc();
    report.show(DS_Warning,
                {mlir::nu::raising::getLocation(
                     place && place.getLine() ? place : nest.getStartLoc(),
                     *argument.getContext()),
                 "a value from here is computed outside the circuit, and is "
                 "its input 'arg" +
                     std::to_string(argument.getArgNumber()) + "'"});
  }
}

static void warnOfOtherEffects(PreparedFunction &function,
                               mlir::MLIRContext &context, Report &report) {
  for (Instruction &inst : instructions(function.copy))
    if (inst.mayWriteToMemory() && !isHint(inst) &&
        !isa<LifetimeIntrinsic>(inst) && !isMarker(inst) &&
        !function.loops.getLoopFor(inst.getParent()) &&
        !isa<UnreachableInst>(inst.getParent()->back()))
      return report.show(
          DS_Warning,
          {mlir::nu::raising::getLocation(inst.getDebugLoc(), context),
           "this stands outside the loop, and is not part of its circuit"});
}

static void raiseLoops(Function &function, FunctionAnalysisManager &analyses,
                       mlir::ModuleOp loops, Report &report) {
  mlir::MLIRContext &context = *loops.getContext();
  StringRef name = function.getSubprogram()
                       ? function.getSubprogram()->getName()
                       : function.getName();
  PreparedFunction prepared(function, analyses, /*dropsProbes=*/true,
                            Reshaping::ForDevice);
  for (Loop *nest : reverse(prepared.loops)) {
    if (isStridedCopy(*nest, prepared.loops))
      continue;
    Attempt attempt(prepared, nest, context);
    if (auto *obstacle = std::get_if<Obstacle>(&attempt.result))
      return report.show(
          DS_Error,
          {mlir::nu::raising::getLocation(
               obstacle->loc ? obstacle->loc : nest->getStartLoc(), context),
           "cannot make a circuit of this loop: " + obstacle->reason});
    auto &raised = std::get<mlir::nu::raising::RaisedCandidate>(attempt.result);
    if (Value *array = findSplitArray(raised))
      return report.show(
          DS_Error,
          {mlir::nu::raising::getLocation(nest->getStartLoc(), context),
           "cannot make a circuit of this loop: two of its pointers may lead "
           "into '" +
               getSourceName(array) +
               "', which it writes; use one pointer, with an offset in the "
               "subscript"});
    explainInputs(raised, *nest, report);
    markResults(raised);
    raised.function->setName(
        "loop" + std::to_string(loops.getBody()->getOperations().size()));
    (*raised.function)
        ->setLoc(mlir::nu::addSourceName(raised.function->getLoc(), name));
    loops.push_back(raised.function.release());
  }
  warnOfOtherEffects(prepared, context, report);
}

void exportLoops(Module &host, ArrayRef<Function *> functions,
                 FunctionAnalysisManager &analyses, mlir::ModuleOp loops,
                 const Exporter &exporter, Report &report) {
  // What loops call is inlined at -O0 too.
  for (Function &function : host) {
    if (function.hasOptNone()) {
      function.removeFnAttr(Attribute::OptimizeNone);
      function.removeFnAttr(Attribute::NoInline);
    }
  }
  for (Function *function : functions)
    if (!function->isDiscardableIfUnused())
      raiseLoops(*function, analyses, loops, report);
  if (!report.hasErrors)
    runExporter(host, report, *loops.getContext(),
                [&] { exporter(loops, host.getSourceFileName()); });
}

} // namespace llvm::nu
