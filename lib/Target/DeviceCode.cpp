//===- DeviceCode.cpp - Compiled kernels as data of their host ------------===//

#include "Nu/Target/Devices.h"

#include "Device/Abi.h"
#include "Nu/Target/Placeholders.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace mlir::nu;

static_assert(int(DeviceKind::Cuda) == NuTargetCuda &&
              int(DeviceKind::Hip) == NuTargetHip &&
              int(DeviceKind::OpenCL) == NuTargetOpenCL);

static bool usesDoubles(const Function &kernel) {
  return any_of(instructions(kernel), [](const Instruction &inst) {
    return inst.getType()->getScalarType()->isDoubleTy();
  });
}

Expected<GlobalVariable *>
mlir::nu::embedKernels(Module &host, const Module &kernels,
                       const DeviceTargets &targets,
                       const ImageObserver &observe) {
  IRBuilder<> builder(host.getContext());
  auto add = [&](Constant *data, bool isConstant = true) {
    auto *global =
        new GlobalVariable(host, data->getType(), isConstant,
                           GlobalValue::PrivateLinkage, data, "nu.device_data");
    global->setAlignment(Align::Of<int64_t>());
    return global;
  };
  Constant *null = Constant::getNullValue(builder.getPtrTy());
  auto addString = [&](StringRef text) {
    return text.empty()
               ? null
               : add(ConstantDataArray::getString(host.getContext(), text));
  };

  SmallVector<Constant *> images, descriptions;
  for (const DeviceTarget &target : targets.images) {
    Expected<std::string> image = compileKernels(kernels, target);
    if (!image)
      return image.takeError();
    if (observe)
      observe(*image);
    images.push_back(ConstantStruct::getAnon(
        {builder.getInt64(static_cast<int64_t>(target.kind)),
         addString(target.chip),
         add(ConstantDataArray::getString(host.getContext(), *image,
                                          /*AddNull=*/false)),
         builder.getInt64(image->size())}));
  }
  if (targets.areRankThreads()) {
    SmallVector<Constant *> entries;
    for (const Function &kernel : kernels)
      entries.append(
          {addString(kernel.getName()),
           cast<Constant>(host.getOrInsertFunction(kernel.getName(),
                                                   kernel.getFunctionType())
                              .getCallee())});
    images.push_back(ConstantStruct::getAnon(
        {builder.getInt64(NuTargetMpi), null,
         add(ConstantStruct::getAnon(entries)),
         builder.getInt64(kernels.size() * sizeof(NuRankKernel))}));
  }
  for (const Function &kernel : kernels)
    if (kernel.isDeclaration() == targets.areRankThreads())
      descriptions.push_back(ConstantStruct::getAnon(
          {addString(kernel.getName()),
           addString(kernel.getFnAttribute(placeholders::location)
                         .getValueAsString()),
           builder.getInt64(usesDoubles(kernel) ? NuKernelUsesDoubles : 0)}));
  return add(
      ConstantStruct::getAnon(
          {builder.getInt64(NuAbiVersion), add(ConstantStruct::getAnon(images)),
           builder.getInt64(images.size()),
           add(ConstantStruct::getAnon(descriptions)),
           builder.getInt64(descriptions.size()), /*state=*/null}),
      /*isConstant=*/false);
}
