//===- Kernel.cpp - A kernel on its way from a launch to its code ---------===//

#include "Kernel.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/Path.h"

namespace llvm::nu {

Value *Kernel::addInput(Value *value) {
  if (isa<ConstantData>(value))
    return value;
  size_t position = find(inputs, value) - inputs.begin();
  if (position == inputs.size()) {
    inputs.emplace_back(value);
    body = &changeSignature(*body, body->getReturnType(), value->getType());
  }
  return body->getArg(position);
}

SmallVector<Argument *> Kernel::getArrays() const {
  return filter_to_vector(
      make_pointer_range(body->args()), [&](Argument *parameter) {
        return parameter->getType()->isPointerTy() && getInput(*parameter) &&
               !parameter->use_empty();
      });
}

SetVector<Value *> Kernel::getScalars() const {
  SetVector<Value *> scalars;
  for (const Extents &extents : {grid, groupSize, groups})
    scalars.insert_range(extents);
  for (Argument &parameter : body->args())
    if (!parameter.getType()->isPointerTy() && getInput(parameter) &&
        !parameter.use_empty())
      scalars.insert(getInput(parameter));
  scalars.remove_if(IsaPred<ConstantData>);
  return scalars;
}

SmallVector<Value *>
Kernel::getArguments(ArrayRef<Value *> ids, Value *groupMemory,
                     function_ref<Value *(Value *)> lookUp) const {
  SmallVector<Value *> arguments;
  for (Argument &parameter : body->args()) {
    if (Value *input = getInput(parameter))
      arguments.push_back(parameter.use_empty()
                              ? PoisonValue::get(parameter.getType())
                              : lookUp(input));
    else
      arguments.push_back(ids.empty() ? groupMemory : ids.consume_front());
  }
  return arguments;
}

std::string Kernel::getLocation() const {
  if (const DebugLoc &loc = site->getDebugLoc(); loc && loc.getLine() != 0)
    return formatv("{0}:{1}", sys::path::filename(loc->getFilename()),
                   loc.getLine());
  return ("'" + site->getFunction()->getName() + "'").str();
}

void Kernel::require(IRBuilder<> &builder, Value *condition,
                     const Twine &fault) const {
  if (condition != builder.getTrue())
    createCall(builder, "__nu_require", builder.getVoidTy(),
               {builder.CreateZExt(condition, builder.getInt64Ty()),
                builder.CreateGlobalString(
                    ("the kernel at " + getLocation() + " " + fault).str())});
}

} // namespace llvm::nu
