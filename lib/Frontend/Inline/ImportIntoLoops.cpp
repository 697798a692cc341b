//===- ImportIntoLoops.cpp - Small helpers from other files ---------------===//

#include "Inline.h"

#include "../DirectedLoops.h"
#include "../Fortran/Fortran.h"
#include "../FunctionObstacles.h"

#include "Nu/Frontend/LowerKernels.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ValueMap.h"

namespace llvm::nu {

/// Instructions, as the front end wrote them, of a helper with its callees.
constexpr unsigned maxHelperSize = 600;

namespace {
class HelperFinder {
public:
  HelperFinder(Module &module, BodyImporter &importer)
      : importer(importer), library(module.getTargetTriple()) {}

  void run(Function &function);

private:
  static constexpr unsigned never = std::numeric_limits<unsigned>::max();

  bool needsNoBody(const CallBase &call) const;
  unsigned measure(CallBase &call);
  void redirect(CallBase &call);

  BodyImporter &importer;
  TargetLibraryInfoImpl library;
  ValueMap<Function *, unsigned> sizes;
  /// The body of each helper that has passed.
  ValueMap<Function *, Function *> bodies;
};
} // namespace

/// Whether `call` is an operation, or ends the program.
bool HelperFinder::needsNoBody(const CallBase &call) const {
  const Function *callee = call.getCalledFunction();
  LibFunc known;
  return isa<IntrinsicInst>(call) || isMarker(call) || call.doesNotReturn() ||
         isRemainder(call) ||
         (callee && callee->isDeclaration() &&
          library.getLibFunc(*callee, known) &&
          callee->getReturnType()->isFloatingPointTy());
}

unsigned HelperFinder::measure(CallBase &call) {
  if (needsNoBody(call))
    return 0;
  Function *callee = call.getCalledFunction();
  if (!callee)
    return never;
  // A recursive call finds this entry.
  if (auto [entry, isNew] = sizes.insert({callee, never}); !isNew)
    return entry->second;
  Function *body =
      callee->isDeclaration()
          ? expectedToOptional(importer.import(*callee)).value_or(nullptr)
          : callee;
  if (!body || body->getFunctionType() != callee->getFunctionType() ||
      body->hasFnAttribute(Attribute::NoInline))
    return never;
  unsigned size = body->getInstructionCount();
  for (Instruction &inst : instructions(body)) {
    auto *inner = dyn_cast<CallBase>(&inst);
    if (!inner || size > maxHelperSize)
      continue;
    size = SaturatingAdd(size, measure(*inner));
    // A function of this file would need a test, which no loop can take in.
    if (body == callee && bodies.count(inner->getCalledFunction()))
      return never;
  }
  if (size > maxHelperSize)
    return never;
  if (body != callee) {
    bodies[callee] = body;
    for (Instruction &inst : instructions(body))
      if (auto *inner = dyn_cast<CallBase>(&inst))
        redirect(*inner);
  }
  return sizes[callee] = size;
}

void HelperFinder::redirect(CallBase &call) {
  if (Function *body = bodies.lookup(call.getCalledFunction()))
    if (!errorToBool(importer.rely(*call.getFunction(), *body)))
      call.setCalledFunction(body);
}

void HelperFinder::run(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop *loop : loops.getLoopsInPreorder()) {
    SmallVector<CallBase *> calls;
    for (BasicBlock *block : loop->blocks())
      for (Instruction &inst : *block)
        if (auto *call = dyn_cast<CallBase>(&inst))
          calls.push_back(call);
    if (all_of(calls, [&](CallBase *call) { return measure(*call) != never; }))
      for (CallBase *call : calls)
        redirect(*call);
  }
}

void importIntoLoops(Module &module, BodyImporter &importer) {
  HelperFinder finder(module, importer);
  // An import may replace the declarations that its body needs.
  for (Value *value : to_vector_of<WeakVH>(make_pointer_range(module)))
    if (auto *function = cast_if_present<Function>(value);
        function && !function->isDeclarationForLinker() &&
        !function->hasFnAttribute(compiledAttribute) &&
        !findAutomaticObstacle(*function))
      finder.run(*function);
}

} // namespace llvm::nu
