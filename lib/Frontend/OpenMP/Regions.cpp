//===- Regions.cpp - Parallel regions and the variables they capture ------===//

#include "Regions.h"

#include "../SourceNames.h"
#include "OpenMP.h"

namespace llvm::nu {

constexpr StringLiteral loneAttribute = "nu-lone-capture";

bool calls(const Value *value, StringRef prefix) {
  const auto *call = dyn_cast<CallInst>(value);
  return call && call->getCalledOperand()->getName().starts_with(prefix);
}

/// Under `-g`, clang puts a region's code into a function of its own, which the
/// forked one calls.
static bool isDebugBody(const Function &function) {
  return function.getName().contains(".omp_outlined_debug__");
}

bool isRegion(const Function &function) {
  return function.hasLocalLinkage() &&
         (any_of(function.users(), isFork) || isDebugBody(function));
}

/// Whether `call` hands the pointer of `use` to a region that only accesses it.
static bool onlyLends(const Use &use, bool mayWrite) {

  const auto *call = dyn_cast<CallInst>(use.getUser());
  if (!call || !call->isArgOperand(&use))
    return false;
  unsigned position = use.getOperandNo();
  const Function *callee = call->getCalledFunction();
  if (isFork(call) && position >= firstCapture) {
    callee = dyn_cast<Function>(call->getArgOperand(regionOperand));
    --position;
  } else if (!callee || !isRegion(*callee)) {
    return false;
  }
  return callee && position < callee->arg_size() &&
         onlyAccesses(*callee->getArg(position), mayWrite);
}

bool onlyAccesses(const Value &pointer, bool mayWrite) {
  return all_of(pointer.uses(), [&](const Use &use) {
    const User *user = use.getUser();
    if (const auto *load = dyn_cast<LoadInst>(user))
      return load->isSimple();
    if (const auto *store = dyn_cast<StoreInst>(user)) {
      if (use.getOperandNo() == 1)
        return mayWrite && store->isSimple();
      // clang keeps each parameter in a variable.
      const auto *home = dyn_cast<AllocaInst>(store->getPointerOperand());
      return isa<Argument>(pointer) && home &&
             all_of(home->users(), [&](const User *other) {
               return other == store ||
                      (isa<LoadInst>(other) && onlyAccesses(*other, mayWrite));
             });
    }
    return isa<LifetimeIntrinsic>(user) || onlyLends(use, mayWrite);
  });
}

/// The variable of the enclosing function that `parameter` of a region points
/// to, if it is always the same.
static AllocaInst *findCaptured(const Argument &parameter) {
  const Function &region = *parameter.getParent();
  Value *passed = nullptr;
  if (isDebugBody(region)) {
    if (!region.hasOneUse())
      return nullptr;
    // The forked function passes on its own parameters.
    const Function &forked = *cast<CallInst>(region.user_back())->getFunction();
    return forked.arg_size() == region.arg_size()
               ? findCaptured(*forked.getArg(parameter.getArgNo()))
               : nullptr;
  }
  for (const User *user : region.users()) {
    const auto *call = dyn_cast<CallInst>(user);
    unsigned position = parameter.getArgNo() + isFork(user);
    if (!call || position >= call->arg_size() ||
        (passed && passed != call->getArgOperand(position)))
      return nullptr;
    passed = call->getArgOperand(position);
  }
  return dyn_cast_if_present<AllocaInst>(passed);
}

void copyCaptures(Function &copy, const Function &original) {
  IRBuilder<> builder(&copy.getEntryBlock().front());
  for (const Argument &parameter : drop_begin(original.args(), 2)) {
    AllocaInst *variable =
        parameter.getType()->isPointerTy() ? findCaptured(parameter) : nullptr;
    if (!variable || variable->isArrayAllocation() ||
        !variable->getAllocatedType()->isSingleValueType() ||
        !onlyAccesses(*variable, /*mayWrite=*/true))
      continue;
    Argument *pointer = copy.getArg(parameter.getArgNo());
    if (!onlyAccesses(parameter, /*mayWrite=*/false)) {
      pointer->addAttr(Attribute::get(copy.getContext(), loneAttribute));
      continue;
    }
    Value *own = builder.CreateAlloca(variable->getAllocatedType());
    pointer->replaceAllUsesWith(own);
    LoadInst *value = builder.CreateLoad(variable->getAllocatedType(), pointer);
    setSourceName(*value, getVariableName(variable, *variable->getFunction()));
    builder.CreateStore(value, own);
  }
}

bool isLoneCapture(const Value &pointer) {
  const auto *parameter = dyn_cast<Argument>(&pointer);
  return parameter && parameter->getParent()->getAttributes().hasParamAttr(
                          parameter->getArgNo(), loneAttribute);
}

} // namespace llvm::nu
