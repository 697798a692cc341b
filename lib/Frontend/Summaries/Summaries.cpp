//===- Summaries.cpp - What functions read and write, across files --------===//

#include "Summaries.h"

#include "../Effects.h"
#include "../FunctionObstacles.h"
#include "../PreparedFunction.h"
#include "Library.h"
#include "RangeLister.h"

#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/xxhash.h"

namespace llvm::nu {

/// As the front end wrote it. Larger functions are rarely mere helpers.
constexpr unsigned maxInstructions = 600;

namespace {
/// Writes the body of a summary.
class Summarizer : public RangeLister {
public:
  Summarizer(Summaries &summaries, PreparedFunction &function,
             Function &summary, IRBuilder<> &builder)
      : RangeLister(summaries, builder, summary.getArg(0), &function.loops),
        function(function) {
    Argument *next = summary.getArg(1);
    for (Argument &argument : function.copy.args())
      if (argument.getType()->isIntOrPtrTy())
        exact[&argument] = ++next;
  }

  bool hasLoads = false;

private:
  Value *getExact(Value *value) override;
  Value *repeat(Instruction &inst);
  bool canLoadAhead(LoadInst &load) const;

  PreparedFunction &function;
  DenseMap<Value *, Value *> exact;
};
} // namespace

Value *Summarizer::getExact(Value *value) {
  if (isa<Constant>(value))
    return value;
  if (auto [entry, isNew] = exact.try_emplace(value); !isNew)
    return entry->second;
  auto *inst = dyn_cast<Instruction>(value);
  Value *result =
      inst && inst->getType()->isIntOrPtrTy() ? repeat(*inst) : nullptr;
  return exact[value] = result;
}

bool Summarizer::canLoadAhead(LoadInst &load) const {
  // Any callee might end the program first, as on a null pointer.
  bool isCertain = alwaysReaches(&function.copy.getEntryBlock(),
                                 load.getParent(), function.loops) &&
                   none_of(instructions(function.copy), isOpaqueCall);
  return load.isSimple() &&
         !isa<AllocaInst>(getUnderlyingObject(load.getPointerOperand())) &&
         (isCertain ||
          isDereferenceablePointer(load.getPointerOperand(), load.getType(),
                                   load.getDataLayout())) &&
         findClobbers(load, to_vector(make_pointer_range(function.copy)),
                      function.aliases)
             .empty();
}

Value *Summarizer::repeat(Instruction &inst) {
  // No caller sees the function's own variables, so any address will do.
  if (isa<AllocaInst>(inst))
    return Constant::getNullValue(inst.getType());
  auto *load = dyn_cast<LoadInst>(&inst);
  if (load ? !canLoadAhead(*load)
           : !isSafeToSpeculativelyExecute(&inst) || inst.mayReadFromMemory() ||
                 isa<ICmpInst, PtrToIntInst>(inst))
    return nullptr;
  SmallVector<Value *> operands;
  for (Value *operand : inst.operand_values())
    if (!operands.emplace_back(getExact(operand)))
      return nullptr;
  // The visitor may first have to fetch the value from a device.
  if (load && !list(*load, builder.getFalse()))
    return nullptr;
  hasLoads |= load != nullptr;
  Instruction *copy = builder.Insert(inst.clone());
  copy->dropUBImplyingAttrsAndMetadata();
  copy->dropPoisonGeneratingAnnotations();
  copy->setDebugLoc({});
  for (auto [use, operand] : zip_equal(copy->operands(), operands))
    use.set(operand);
  return builder.CreateFreeze(copy);
}

Function *Summaries::declare(Function &callee) {
  IRBuilder<> builder(module.getContext());
  SmallVector<Type *> types{builder.getPtrTy(), builder.getInt1Ty()};
  copy_if(callee.getFunctionType()->params(), std::back_inserter(types),
          std::mem_fn(&Type::isIntOrPtrTy));
  Function *summary = Function::createWithDefaultAttr(
      FunctionType::get(builder.getInt1Ty(), types, /*isVarArg=*/false),
      GlobalValue::InternalLinkage, callee.getAddressSpace(),
      GlobalValue::dropLLVMManglingEscape(callee.getName()) + ".summary",
      &module);
  summary->setDoesNotThrow();
  return summary;
}

/// Fills `function` with `return condition && result(builder)`.
static void defineAnd(Function &function,
                      function_ref<Value *(IRBuilder<> &)> getCondition,
                      function_ref<Value *(IRBuilder<> &)> getResult) {
  auto addBlock = [&] {
    return BasicBlock::Create(function.getContext(), "", &function);
  };
  BasicBlock *entry = addBlock(), *known = addBlock(), *unknown = addBlock();
  IRBuilder<> builder(known);
  builder.CreateRet(getResult(builder));
  builder.SetInsertPoint(unknown);
  builder.CreateRet(builder.getFalse());
  builder.SetInsertPoint(entry);
  builder.CreateCondBr(getCondition(builder), known, unknown);
}

Function *Summaries::summarize(Function &callee) {
  if (callee.getInstructionCount() > maxInstructions ||
      findAutomaticObstacle(callee) ||
      any_of(callee.args(),
             std::mem_fn(&Argument::hasPassPointeeByValueCopyAttr)) ||
      any_of(instructions(callee), [&](Instruction &inst) {
        return isOpaqueCall(inst) && !mayKnow(cast<CallBase>(inst));
      }))
    return nullptr;
  PreparedFunction prepared(callee, manager, /*dropsProbes=*/false);
  prepared.bailouts.restore();
  Function *summary = declare(callee);
  bool isListed = false, hasLoads = false;
  defineAnd(
      *summary,
      [&](IRBuilder<> &builder) -> Value * {
        if (hasLoads)
          return summary->getArg(1);
        return builder.getTrue();
      },
      [&](IRBuilder<> &builder) {
        Summarizer summarizer(*this, prepared, *summary, builder);
        isListed = all_of(instructions(prepared.copy), [&](Instruction &inst) {
          const Value *pointer = getLoadStorePointerOperand(&inst);
          return (pointer && isa<AllocaInst>(getUnderlyingObject(pointer))) ||
                 summarizer.list(inst, /*mayLoad=*/builder.getFalse());
        });
        hasLoads = summarizer.hasLoads;
        return summarizer.isComplete;
      });
  if (isListed)
    return summary;
  summary->eraseFromParent();
  return nullptr;
}

/// The symbol that an object exports for `callee`. It takes the address that
/// the caller has for `callee`, and then a summary's arguments. Declarations of
/// another type, and other versions of this convention, get another name.
static Function *declareExport(Function &callee, Function &summary) {
  constexpr unsigned version = 1;
  SmallVector<Type *> types{callee.getType()};
  append_range(types, summary.getFunctionType()->params());
  std::string name =
      formatv("{0}.nu.summary{1}.{2:x-8}",
              GlobalValue::dropLLVMManglingEscape(callee.getName()), version,
              static_cast<uint32_t>(xxh3_64bits(
                  formatv("{0}", *callee.getFunctionType()).str())));
  Function *exported = Function::createWithDefaultAttr(
      FunctionType::get(summary.getReturnType(), types, /*isVarArg=*/false),
      GlobalValue::ExternalWeakLinkage, callee.getAddressSpace(), name,
      callee.getParent());
  exported->setVisibility(GlobalValue::HiddenVisibility);
  exported->setDoesNotThrow();
  return exported;
}

Function *Summaries::import(Function &callee) {
  Function *summary = declare(callee);
  Function *exported = declareExport(callee, *summary);
  defineAnd(
      *summary,
      [&](IRBuilder<> &builder) { return builder.CreateIsNotNull(exported); },
      [&](IRBuilder<> &builder) {
        SmallVector<Value *> arguments{&callee};
        append_range(arguments, make_pointer_range(summary->args()));
        return builder.CreateCall(exported, arguments);
      });
  return summary;
}

void Summaries::exportSummary(Function &callee, Function &summary) {
  Function *exported = declareExport(callee, summary);
  exported->setLinkage(GlobalValue::ExternalLinkage);
  // Unlike the function's own name, this cannot be bound to other code.
  auto *here =
      GlobalAlias::create(GlobalValue::PrivateLinkage, "nu.here", &callee);
  defineAnd(
      *exported,
      [&](IRBuilder<> &builder) {
        return builder.CreateICmpEQ(exported->getArg(0), here);
      },
      [&](IRBuilder<> &builder) {
        return builder.CreateCall(
            &summary, to_vector_of<Value *>(
                          make_pointer_range(drop_begin(exported->args()))));
      });
}

/// Whether `callee` belongs to a compiler's or the system's library.
static bool isFromLibrary(Function &callee, const TargetLibraryInfo &library) {
  static constexpr StringLiteral prefixes[] = {
      "__", "_Fortran", "_ZNKSt", "_ZNSt", "_ZSt", "MPI_", "mpi_", "omp_"};
  LibFunc known;
  return library.getLibFunc(callee, known) ||
         any_of(prefixes, [&](StringRef prefix) {
           return callee.getName().starts_with(prefix);
         });
}

Function *Summaries::find(Function &callee) {
  // A recursive call finds this entry.
  if (auto [entry, isNew] = known.try_emplace(&callee); !isNew)
    return entry->second;
  Function *summary = nullptr;
  if (callee.isVarArg() || callee.isIntrinsic() || callee.doesNotReturn())
    return nullptr;
  if (!callee.isDeclarationForLinker() && !callee.isInterposable())
    summary = summarize(callee);
  else if (crossesFiles && !isFromLibrary(callee, TargetLibraryInfo(library)))
    summary = import(callee);
  return known[&callee] = summary;
}

bool Summaries::mayKnow(CallBase &call) {
  Function *callee = call.getCalledFunction();
  return callee && isa<CallInst>(call) &&
         ((crossesFiles && findLibraryTouches(call)) || find(*callee));
}

void Summaries::finish() {
  if (crossesFiles)
    for (Function *function : to_vector(make_pointer_range(module)))
      if (function->hasExternalLinkage() && !function->isDeclaration() &&
          !function->isInterposable() && function->getName() != "main" &&
          !function->getName().starts_with("nu.copy"))
        if (Function *summary = find(*function))
          exportSummary(*function, *summary);
  // One that is unused may have been the only caller of another.
  for (bool isErased = true; std::exchange(isErased, false);) {
    for (Function *&summary : make_second_range(known)) {
      if (!summary || !summary->use_empty())
        continue;
      std::exchange(summary, nullptr)->eraseFromParent();
      isErased = true;
    }
  }
}

} // namespace llvm::nu
