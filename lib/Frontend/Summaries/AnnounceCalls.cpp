//===- AnnounceCalls.cpp - Calls that leave arrays on the device ----------===//

#include "AnnounceCalls.h"

#include "../Dispatch.h"
#include "../Effects.h"
#include "RangeLister.h"

#include "llvm/IR/InstIterator.h"

namespace llvm::nu {

static void announce(CallBase &call, Summaries &summaries) {
  Module &module = *call.getModule();
  IRBuilder<> builder(&call);
  Instruction *visitor = builder.CreateCall(
      module.getOrInsertFunction("__nu_get_fetcher", builder.getPtrTy()));
  RangeLister lister(summaries, builder, visitor);
  Value *isComplete = lister.list(call, /*mayLoad=*/builder.getTrue())
                          ? lister.isComplete
                          : builder.getFalse();
  builder.CreateCall(module.getOrInsertFunction("__nu_finish_fetching",
                                                builder.getVoidTy(),
                                                builder.getInt64Ty()),
                     builder.CreateZExt(isComplete, builder.getInt64Ty()));
  for (Instruction &inst :
       make_range(visitor->getIterator(), std::next(call.getIterator())))
    markHarmless(inst);
}

void announceCalls(PreparedFunction &function, Summaries &summaries) {
  // Null stands for the code outside all loops.
  SmallPtrSet<const Loop *, 8> around{nullptr};
  for (Instruction &inst :
       make_filter_range(instructions(function.copy), isDispatch))
    for (const Loop *loop = function.loops.getLoopFor(inst.getParent()); loop;
         loop = loop->getParentLoop())
      around.insert(loop);
  SmallVector<CallBase *> calls;
  for (Instruction &inst :
       make_filter_range(instructions(function.copy), isOpaqueCall))
    if (around.contains(function.loops.getLoopFor(inst.getParent())) &&
        !isNusOwnCall(inst) && summaries.mayKnow(cast<CallBase>(inst)))
      calls.push_back(cast<CallBase>(&inst));
  for (CallBase *call : calls)
    announce(*call, summaries);
}

} // namespace llvm::nu
