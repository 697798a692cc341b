//===- Ranks.cpp - The start of a program under MPI -----------------------===//

#include "Ranks.h"

#include "Device/Abi.h"

#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace llvm::nu {

/// As C or Fortran spells it. Other libraries have names in `mpi_` too.
static bool isOfMpi(const Function &function) {
  StringRef name = function.getName();
  return function.isDeclaration() &&
         (name.starts_with("MPI_") || name.starts_with("PMPI_") ||
          (name.starts_with("mpi_") && name.ends_with("_")));
}

static void refuseOwnCalls(Module &module, Refusals &refusals) {
  for (Function &function : module)
    for (CallBase *call : collect<CallBase>(function))
      if (Function *callee = dyn_cast<Function>(call->getCalledOperand());
          callee && isOfMpi(*callee))
        return (void)refusals.add(
            *call, "under --nu-target=mpi only rank 0 runs the program, so it "
                   "cannot call '" +
                       callee->getName().rtrim('_') +
                       "'; build an MPI program for 'cpu' or a GPU");
}

void joinRanks(Module &module, const mlir::nu::DeviceTargets &targets,
               Refusals &refusals) {
  refuseOwnCalls(module, refusals);
  IRBuilder<> builder(module.getContext());
  Function *start = Function::createWithDefaultAttr(
      FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false),
      GlobalValue::InternalLinkage, 0, "nu.join_ranks", &module);
  // Also before `config` variables are set, so that `--help` prints once.
  constexpr int priority = 98;
  appendToGlobalCtors(module, start, priority);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", start));
  int64_t target = targets.areRankThreads()
                       ? int64_t{NuTargetMpi}
                       : static_cast<int64_t>(targets.images.front().kind);
  createCall(
      builder, "__nu_join_ranks", builder.getVoidTy(),
      {builder.getInt64(target), createCall(builder, "__nu_fair_thread_count",
                                            builder.getInt64Ty(), {})});
  builder.CreateRetVoid();
}

} // namespace llvm::nu
