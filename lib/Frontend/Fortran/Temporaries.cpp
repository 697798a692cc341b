//===- Temporaries.cpp - Arrays that live within one iteration ------------===//

#include "Fortran.h"

namespace llvm::nu {

constexpr StringLiteral temporaryAttribute = "nu-temporary";

static bool calls(const Value *value, StringRef name) {
  const auto *call = dyn_cast<CallInst>(value);
  return call && call->getCalledOperand()->getName() == name;
}

/// The one `free` of `array`, if all its other uses are loads and stores of one
/// type in `loop`.
static CallInst *findRelease(Instruction &array, const Loop &loop) {
  CallInst *release = nullptr;
  Type *type = nullptr;
  SmallVector<Use *> uses(make_pointer_range(array.uses()));
  while (!uses.empty()) {
    Use *use = uses.pop_back_val();
    auto *user = cast<Instruction>(use->getUser());
    if (!loop.contains(user))
      return nullptr;
    if (isa<GetElementPtrInst>(user))
      append_range(uses, make_pointer_range(user->uses()));
    else if (calls(user, "free") && !release)
      release = cast<CallInst>(user);
    else if (getLoadStorePointerOperand(user) == use->get() &&
             (!type || type == getLoadStoreType(user)))
      type = getLoadStoreType(user);
    else
      return nullptr;
  }
  return type && (type->isIntegerTy() || type->isFloatingPointTy()) ? release
                                                                    : nullptr;
}

void markTemporaries(const LoopInfo &loops) {
  for (Loop *nest : loops)
    for (BasicBlock *block : nest->blocks())
      for (Instruction &inst : *block)
        if (CallInst *release =
                calls(&inst, "malloc")
                    ? findRelease(inst, *loops.getLoopFor(block))
                    : nullptr;
            release &&
            loops.getLoopFor(release->getParent()) == loops.getLoopFor(block))
          for (CallInst *call : {cast<CallInst>(&inst), release})
            call->addFnAttr(
                Attribute::get(call->getContext(), temporaryAttribute));
}

bool isTemporary(const Value &value) {
  const auto *call = dyn_cast<CallInst>(&value);
  return call && call->hasFnAttr(temporaryAttribute);
}

} // namespace llvm::nu
