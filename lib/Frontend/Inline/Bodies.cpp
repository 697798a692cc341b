//===- Bodies.cpp - Functions that other files may inline -----------------===//
//
// A folder holds the bitcode of each source, followed by its digest, and for
// each function a small file with the name of that one.
//
//===----------------------------------------------------------------------===//

#include "Bodies.h"

#include "../CodeHash.h"
#include "../DirectedLoops.h"
#include "../Fortran/Fortran.h"
#include "../SourceNames.h"

#include "Nu/Dialect/Markers.h"
#include "Nu/Frontend/LowerKernels.h"
#include "Nu/Target/Runtime.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Linker/IRMover.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace llvm::nu {

/// In the bitcode, each offered function has one of these.
constexpr StringLiteral stampAttribute = "nu-stamp";
constexpr StringLiteral obstacleAttribute = "nu-obstacle";

constexpr unsigned digestLength = 16;

/// Also names files, for which a symbol may be too long.
static std::string getDigest(StringRef text) {
  return utohexstr(xxh3_64bits(text), /*LowerCase=*/true, digestLength);
}

std::string getWrittenName(const Function &function) {
  return getFunctionName(function.getName().split('.').first,
                         isFortran(*function.getParent()));
}

//===----------------------------------------------------------------------===//
// Export
//===----------------------------------------------------------------------===//

/// Why code that reaches `global` cannot move out of the file of `function`.
static std::string findObstacle(GlobalValue &global, const Function &function) {
  auto *variable = dyn_cast<GlobalVariable>(&global);
  if (isKernelMarker(global.getName()))
    return "it has a directive of explicit kernels";
  bool isPrivate =
      global.hasLocalLinkage()
          ? !isa<Function>(global) && !(variable && variable->isConstant())
          : global.hasHiddenVisibility() && !global.isDiscardableIfUnused() &&
                !function.hasHiddenVisibility();
  if (!isPrivate)
    return "";
  return "it uses '" + getVariableName(&global, function) +
         "', which is private to its file or library";
}

static void stamp(Function &function) {
  CodeHash hash;
  hash.add(function.getName());
  hash.add(function);
  for (GlobalValue *global : hash.globals)
    if (std::string reason = findObstacle(*global, function); !reason.empty())
      return function.addFnAttr(obstacleAttribute, reason);
  Type *byte = Type::getInt8Ty(function.getContext());
  auto *symbol = new GlobalVariable(
      *function.getParent(), byte, /*isConstant=*/true,
      GlobalValue::WeakAnyLinkage, Constant::getNullValue(byte),
      "__nu_body." + hash.finish());
  symbol->setVisibility(function.getVisibility());
  function.addFnAttr(stampAttribute, symbol->getName());
}

Error exportBodies(Module &module, StringRef folder, StringRef prefix) {
  SmallVector<Function *> offered;
  SmallString<128> key(module.getSourceFileName());
  std::ignore = sys::fs::make_absolute(key);
  for (Function &function : module)
    if (!function.isDeclaration() && function.hasExternalLinkage() &&
        !function.isInterposable() && function.getName().starts_with(prefix)) {
      offered.push_back(&function);
      // Macros may make several sets of functions of one source.
      key += function.getName();
    }
  if (offered.empty())
    return Error::success();
  if (std::error_code code = sys::fs::create_directories(folder))
    return createFileError(folder, code);

  for_each(make_pointee_range(offered), stamp);
  std::string name = getDigest(key) + ".bc";
  std::string bitcode;
  raw_string_ostream writer(bitcode);
  WriteBitcodeToFile(module, writer);
  Error error = writeToOutput((folder + "/" + name).str(), [&](auto &stream) {
    stream << bitcode << getDigest(bitcode);
    return Error::success();
  });
  for (Function *function : offered) {
    function->removeFnAttr(stampAttribute);
    function->removeFnAttr(obstacleAttribute);
    if (!error)
      error =
          writeToOutput((folder + "/" + getDigest(function->getName())).str(),
                        [&](auto &stream) {
                          stream << name;
                          return Error::success();
                        });
  }
  return error;
}

//===----------------------------------------------------------------------===//
// Import
//===----------------------------------------------------------------------===//

/// The module in `folder` that defines `symbol`, with its bodies still unread.
static std::unique_ptr<Module> findDefiner(StringRef folder, StringRef symbol,
                                           LLVMContext &context) {
  auto name = MemoryBuffer::getFile(folder + "/" + getDigest(symbol));
  if (!name)
    return nullptr;
  auto file = MemoryBuffer::getFile(folder + "/" + (*name)->getBuffer());
  StringRef bitcode = file ? (*file)->getBuffer() : "";
  // A damaged body might still be read, and would pass under its stamp.
  if (bitcode.size() < digestLength ||
      !bitcode.consume_back(getDigest(bitcode.drop_back(digestLength))))
    return nullptr;
  std::unique_ptr<Module> module =
      expectedToOptional(getOwningLazyBitcodeModule(
                             MemoryBuffer::getMemBufferCopy(bitcode), context))
          .value_or(nullptr);
  Function *function = module ? module->getFunction(symbol) : nullptr;
  return function && !function->isDeclaration() ? std::move(module) : nullptr;
}

/// A body's own directives of inlining are not followed from here.
static void eraseInlineMarkers(Function &function) {
  for (Instruction &inst : make_early_inc_range(instructions(function)))
    if (isMarker(inst, markers::inlineNamed) ||
        isMarker(inst, markers::inlineEnd))
      inst.eraseFromParent();
}

Expected<Function *> BodyImporter::load(Function &declaration) {
  std::unique_ptr<Module> source;
  for (StringRef folder : folders)
    if (!source)
      source = findDefiner(folder, declaration.getName(), module.getContext());
  if (!source)
    return createStringError(
        "it has no body in this file, and no other file has offered one");
  Function *body = source->getFunction(declaration.getName());
  if (!body->hasFnAttribute(stampAttribute))
    return createStringError(
        body->getFnAttribute(obstacleAttribute).getValueAsString());
  if (source->getTargetTriple() != module.getTargetTriple() ||
      source->getDataLayout() != module.getDataLayout() ||
      isFortran(*source) != isFortran(module))
    return createStringError("its body is for another target or language");
  StringRef stamp = body->getFnAttribute(stampAttribute).getValueAsString();

  // The declaration stays, for the code that runs as written.
  std::string name = (declaration.getName() + ".imported").str();
  body->setName(name);
  if (Error error = source->materializeMetadata())
    return error;
  for (NamedMDNode &list : make_early_inc_range(source->named_metadata()))
    if (list.getName() != "llvm.dbg.cu")
      source->eraseNamedMetadata(&list);
  SmallVector<std::string> newVariables;
  for (GlobalVariable &variable : source->globals())
    if (variable.hasExternalLinkage() && !variable.isThreadLocal() &&
        !module.getNamedValue(variable.getName()))
      newVariables.emplace_back(variable.getName());
  // The move may replace declarations, but not the last definition.
  Function *last =
      &*find_if(reverse(module),
                std::not_fn(std::mem_fn(&Function::isDeclarationForLinker)));
  if (Error error = IRMover(module).move(
          std::move(source), {body},
          [](GlobalValue &needed, const IRMover::ValueAdder &add) {
            if (needed.hasLinkOnceLinkage())
              add(needed);
          },
          /*IsPerformingImport=*/true))
    return error;
  for (Function &added :
       make_range(std::next(last->getIterator()), module.end()))
    eraseInlineMarkers(added);

  body = module.getFunction(name);
  body->setLinkage(GlobalValue::InternalLinkage);
  body->removeFnAttr(stampAttribute);
  // The caller's link may not see the libraries that the callee's did.
  for (StringRef added : newVariables)
    if (GlobalVariable *variable = module.getNamedGlobal(added);
        variable && variable->isDeclaration()) {
      variable->setLinkage(GlobalValue::ExternalWeakLinkage);
      variable->setDSOLocal(!variable->hasDefaultVisibility());
    }
  CodeHash reach;
  reach.add(*body);
  reliances[body].stamps.insert_range(make_filter_range(
      reach.globals, std::mem_fn(&GlobalValue::hasExternalWeakLinkage)));
  reliances[body].stamps.insert(new GlobalVariable(
      module, Type::getInt8Ty(module.getContext()), /*isConstant=*/true,
      GlobalValue::ExternalWeakLinkage, nullptr, stamp));
  return body;
}

Expected<Function *> BodyImporter::import(Function &declaration) {
  if (!imported.contains(&declaration)) {
    Expected<Function *> body = load(declaration);
    imported[&declaration] = body ? std::pair(*body, std::string())
                                  : std::pair<Function *, std::string>(
                                        nullptr, toString(body.takeError()));
  }
  auto [body, reason] = imported[&declaration];
  if (!body)
    return createStringError(reason);
  return body;
}

/// A copy of `function` that Nu leaves alone.
static Function *copyAsWritten(Function &function) {
  ValueToValueMapTy mapping;
  Function *copy = CloneFunction(&function, mapping);
  copy->setName(function.getName() + ".as_written");
  copy->setLinkage(GlobalValue::InternalLinkage);
  copy->removeFnAttr(Attribute::AlwaysInline);
  copy->addFnAttr(Attribute::NoInline);
  copy->addFnAttr(compiledAttribute);
  eraseInlineMarkers(*copy);
  for (Instruction &inst : make_early_inc_range(instructions(copy)))
    if (isMarker(inst))
      inst.eraseFromParent();
  return copy;
}

Error BodyImporter::rely(Function &user, Function &source) {
  auto stamps = reliances.lookup(&source).stamps;
  if (stamps.empty())
    return Error::success();
  if (!reliances.contains(&user)) {
    if (user.isVarArg() || user.isPresplitCoroutine() ||
        any_of(user, std::mem_fn(&BasicBlock::hasAddressTaken)))
      return createStringError("its body is in another file, and its caller is "
                               "variadic or can be entered in the middle");
    reliances[&user].asWritten = copyAsWritten(user);
  }
  reliances[&user].stamps.insert_range(stamps);
  return Error::success();
}

/// Has `function` hand over to `asWritten` unless all of `stamps` are linked.
static void addTest(Function &function, Function &asWritten,
                    ArrayRef<Constant *> stamps) {
  BasicBlock &entry = function.getEntryBlock();
  auto start = entry.getFirstNonPHIOrDbgOrAlloca();
  // Only in the first block does a variable have a fixed place in the frame.
  for (Instruction &inst : make_early_inc_range(make_range(start, entry.end())))
    if (auto *local = dyn_cast<AllocaInst>(&inst);
        local && local->isStaticAlloca())
      local->moveBefore(start);
  BasicBlock *current = entry.splitBasicBlock(start);
  BasicBlock *stale = BasicBlock::Create(function.getContext(), "", &function);
  entry.getTerminator()->eraseFromParent();

  IRBuilder<> builder(&entry);
  if (DISubprogram *scope = function.getSubprogram())
    builder.SetCurrentDebugLocation(
        DILocation::get(function.getContext(), scope->getLine(), 0, scope));
  builder.CreateCondBr(
      builder.CreateAnd(map_to_vector(stamps,
                                      [&](Constant *stamp) -> Value * {
                                        return builder.CreateIsNotNull(stamp);
                                      })),
      current, stale);
  builder.SetInsertPoint(stale);
  if (mlir::nu::hasRuntimeFor(function.getParent()->getTargetTriple()))
    builder.CreateCall(function.getParent()->getOrInsertFunction(
        "__nu_count_fallback", builder.getVoidTy()));
  CallInst *call = builder.CreateCall(
      &asWritten, SmallVector<Value *>(make_pointer_range(function.args())));
  call->setCallingConv(function.getCallingConv());
  call->setAttributes(
      function.getAttributes().removeFnAttributes(function.getContext()));
  if (call->getType()->isVoidTy())
    builder.CreateRetVoid();
  else
    builder.CreateRet(call);
}

void BodyImporter::finish() {
  for (auto &[function, reliance] : reliances)
    if (reliance.asWritten)
      addTest(*function, *reliance.asWritten, reliance.stamps.getArrayRef());
  // One body may hold the last call of another.
  auto eraseIfUnused = [](auto &entry) {
    bool isUnused = !entry.second.asWritten && entry.first->use_empty();
    if (isUnused)
      entry.first->eraseFromParent();
    return isUnused;
  };
  for (size_t before = 0; before != reliances.size();) {
    before = reliances.size();
    reliances.remove_if(eraseIfUnused);
  }
}

} // namespace llvm::nu
