//===- Declarations.cpp - What annotations say of declarations ------------===//

#include "Declarations.h"

#include "Kernel.h"

#include "Config.h"
#include "Nu/Dialect/Markers.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <map>

namespace llvm::nu {

//===----------------------------------------------------------------------===//
// Config variables
//===----------------------------------------------------------------------===//

/// Has `main` remove the options from its arguments.
static void hideOptions(Function &main) {
  if (main.isDeclaration() || main.arg_size() < 2 ||
      !main.getArg(0)->getType()->isIntegerTy(32))
    return;
  IRBuilder<> builder(&*main.front().getFirstNonPHIOrDbgOrAlloca());
  Argument *count = main.getArg(0);
  CallInst *call = createCall(builder, "__nu_config_remove", count->getType(),
                              {count, main.getArg(1)});
  count->replaceAllUsesWith(call);
  call->setArgOperand(0, count);
}

void addConfigVariables(Module &module, ArrayRef<ConfigVariable> variables) {
  if (variables.empty())
    return;
  IRBuilder<> builder(module.getContext());
  auto addConstructor = [&](StringRef name, ArrayRef<Type *> parameters,
                            int priority) {
    Function *function = Function::createWithDefaultAttr(
        FunctionType::get(builder.getVoidTy(), parameters, /*isVarArg=*/false),
        GlobalValue::InternalLinkage, 0, name, &module);
    appendToGlobalCtors(module, function, priority);
    builder.SetInsertPoint(
        BasicBlock::Create(module.getContext(), "", function));
    builder.SetInsertPoint(builder.CreateRetVoid());
    return function;
  };
  // Before the program's own constructors, which may read the variables.
  constexpr int priority = 99;
  addConstructor("nu.config.register", {}, priority);
  for (auto [variable, kind, option] : variables) {
    int64_t number = StringSwitch<int64_t>(kind)
                         .Case("bool", NuConfigBool)
                         .Case("signed", NuConfigSigned)
                         .Case("unsigned", NuConfigUnsigned)
                         .Case("float", NuConfigFloat)
                         .Default(NuConfigString);
    Constant *record = ConstantStruct::getAnon(
        {builder.CreateGlobalString(option), variable, builder.getInt64(number),
         builder.getInt64(
             module.getDataLayout().getTypeStoreSize(variable->getValueType())),
         Constant::getNullValue(builder.getPtrTy())});
    createCall(
        builder, "__nu_config_register", builder.getVoidTy(),
        new GlobalVariable(module, record->getType(), /*isConstant=*/false,
                           GlobalValue::PrivateLinkage, record, "nu.config"));
  }
  Function *parse =
      addConstructor("nu.config.parse",
                     {builder.getInt32Ty(), builder.getPtrTy()}, priority + 1);
  createCall(builder, "__nu_config_parse", builder.getVoidTy(),
             {parse->getArg(0), parse->getArg(1)});
  if (Function *main = module.getFunction("main"))
    hideOptions(*main);
}

//===----------------------------------------------------------------------===//
// Annotations
//===----------------------------------------------------------------------===//

static StringRef getText(Value *string) {
  StringRef text;
  getConstantStringInfo(string, text);
  return text;
}

static bool readGlobalAnnotations(Module &module) {
  GlobalVariable *list = module.getNamedGlobal("llvm.global.annotations");
  if (!list)
    return false;
  SmallVector<Constant *> others;
  SmallVector<ConfigVariable> variables;
  // By their lines, since `--help` lists the variables in this order.
  std::multimap<uint64_t, Constant *> entries;
  for (Value *entry : list->getInitializer()->operand_values())
    entries.emplace(
        cast<ConstantInt>(cast<Constant>(entry)->getOperand(3))->getZExtValue(),
        cast<Constant>(entry));
  for (Constant *entry : make_second_range(entries)) {
    Value *target = entry->getOperand(0);
    StringRef text = getText(entry->getOperand(1));
    auto *variable = dyn_cast<GlobalVariable>(target);
    if (auto *function = dyn_cast<Function>(target);
        function && text == markers::kernel) {
      function->addFnAttr(text);
    } else if (variable && text == markers::image) {
      variable->addAttribute(text);
    } else if (auto [marker, rest] = text.split(' ');
               variable && marker == markers::config) {
      variables.push_back(
          {variable, rest.split(' ').first, rest.split(' ').second});
    } else {
      others.push_back(entry);
    }
  }
  if (others.size() == list->getInitializer()->getNumOperands())
    return false;
  if (!others.empty()) {
    auto *type = ArrayType::get(others.front()->getType(), others.size());
    auto *shorter = new GlobalVariable(module, type, /*isConstant=*/false,
                                       list->getLinkage(),
                                       ConstantArray::get(type, others));
    shorter->setSection(list->getSection());
    shorter->takeName(list);
  }
  list->eraseFromParent();
  addConfigVariables(module, variables);
  return true;
}

/// Of a pointer, it is what the variable is set to that is an image.
static void markVariable(CallInst &annotation, StringRef marker) {
  Value *variable = annotation.getArgOperand(0);
  IRBuilder<> builder(&annotation);
  auto *slot = dyn_cast<AllocaInst>(variable);
  if (marker != markers::image || !slot ||
      !slot->getAllocatedType()->isPointerTy()) {
    createCall(builder, marker, builder.getVoidTy(), variable);
    return;
  }
  for (User *user : variable->users()) {
    if (auto *store = dyn_cast<StoreInst>(user);
        store && store->getPointerOperand() == variable) {
      builder.SetInsertPoint(store);
      createCall(builder, marker, builder.getVoidTy(),
                 store->getValueOperand());
    }
  }
}

bool readAnnotations(Module &module) {
  bool hasAny = readGlobalAnnotations(module);
  for (CallInst *annotation : findCalls(module, "llvm.var.annotation.p0.p0")) {
    StringRef text = getText(annotation->getArgOperand(1));
    if (!is_contained({markers::local, markers::privateToItem, markers::image},
                      text))
      continue;
    markVariable(*annotation, text);
    annotation->eraseFromParent();
    hasAny = true;
  }
  return hasAny;
}

//===----------------------------------------------------------------------===//
// Kernels of other files
//===----------------------------------------------------------------------===//

constexpr unsigned launchValues = 1 + 2 * axes;

/// It takes the arguments of the kernel, and then those of `markers::call`.
static Function *getLauncher(Function &kernel) {
  SmallVector<Type *> types(kernel.getFunctionType()->params());
  types.append(launchValues, Type::getInt64Ty(kernel.getContext()));
  auto *launcher = cast<Function>(
      kernel.getParent()
          ->getOrInsertFunction((kernel.getName() + ".nu_launch").str(),
                                FunctionType::get(kernel.getReturnType(), types,
                                                  /*isVarArg=*/false))
          .getCallee());
  launcher->copyAttributesFrom(&kernel);
  launcher->removeFnAttr(markers::kernel);
  launcher->removeFnAttr(Attribute::Memory);
  return launcher;
}

static void defineLauncher(Function &kernel) {
  Function *launcher = getLauncher(kernel);
  IRBuilder<> builder(BasicBlock::Create(kernel.getContext(), "", launcher));
  if (DISubprogram *source = kernel.getSubprogram()) {
    DIBuilder details(*kernel.getParent(), /*AllowUnresolved=*/false,
                      source->getUnit());
    DISubprogram *scope = details.createFunction(
        source->getFile(), launcher->getName(), "", source->getFile(),
        source->getLine(),
        details.createSubroutineType(details.getOrCreateTypeArray({})),
        source->getLine(), DINode::FlagArtificial,
        DISubprogram::SPFlagDefinition);
    details.finalizeSubprogram(scope);
    launcher->setSubprogram(scope);
    builder.SetCurrentDebugLocation(
        DILocation::get(kernel.getContext(), source->getLine(), 0, scope));
  }
  SmallVector<Value *> arguments(make_pointer_range(launcher->args()));
  createCall(builder, markers::call, builder.getVoidTy(),
             ArrayRef(arguments).take_back(launchValues));
  builder.CreateCall(&kernel, ArrayRef(arguments).drop_back(launchValues))
      ->setAttributes(
          kernel.getAttributes().removeFnAttributes(kernel.getContext()));
  builder.CreateRetVoid();
}

static void callLauncher(CallInst &marker, CallBase &call) {
  SmallVector<Value *> arguments(call.args());
  append_range(arguments, marker.args());
  IRBuilder<> builder(&call);
  builder.CreateCall(getLauncher(*call.getCalledFunction()), arguments)
      ->setAttributes(call.getAttributes());
  call.eraseFromParent();
  marker.eraseFromParent();
}

void connectKernelsAcrossFiles(Module &module) {
  for (CallInst *marker : findCalls(module, markers::call))
    if (CallInst *call = findLaunchedCall(*marker);
        call && call->getCalledFunction()->isDeclaration())
      callLauncher(*marker, *call);
  for (Function *function : to_vector(make_pointer_range(module)))
    if (function->hasFnAttribute(markers::kernel) &&
        function->hasExternalLinkage() && !function->isDeclaration())
      defineLauncher(*function);
}

} // namespace llvm::nu
