//===- AliasTags.cpp - What flang's tags say across calls -----------------===//

#include "Fortran.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"

namespace llvm::nu {

static StringRef getName(const MDNode *type) {
  const auto *name = dyn_cast<MDString>(type->getOperand(0));
  return name ? name->getString() : "";
}

void weakenInlinedTags(Function &function, StringRef name) {
  std::string ownRoot = ("Flang function root " + name).str();
  for (Instruction &inst : instructions(function)) {
    MDNode *tag = inst.getMetadata(LLVMContext::MD_tbaa), *data = nullptr;
    if (!tag)
      continue;
    auto *type = cast<MDNode>(tag->getOperand(0));
    for (; type->getNumOperands() > 1; type = cast<MDNode>(type->getOperand(1)))
      if (getName(type) == "any data access")
        data = type;
    if (data && getName(type) != ownRoot)
      inst.setMetadata(
          LLVMContext::MD_tbaa,
          MDBuilder(inst.getContext()).createTBAAStructTagNode(data, data, 0));
  }
}

} // namespace llvm::nu
