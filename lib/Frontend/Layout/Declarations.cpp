//===- Declarations.cpp - Finds the directives on arrays ------------------===//

#include "Layout.h"

#include "../Fortran/Fortran.h"

#include "Nu/Dialect/Markers.h"
#include "Nu/Frontend/FortranMarkers.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"

namespace llvm::nu {

Type *DeclaredArray::getType() const {
  auto *local = dyn_cast<AllocaInst>(storage);
  return local ? local->getAllocatedType()
               : cast<GlobalVariable>(storage)->getValueType();
}

namespace {
struct Request {
  std::string directive;
  DeclaredArray array;
};
using Requests = std::vector<Request>;
} // namespace

/// Returns whether `text` is a marker of C.
static bool readMarker(StringRef text, Value *storage, Position position,
                       Requests &requests) {
  SmallVector<StringRef> words(split(text, ' '));
  uint64_t bytes = 0;
  if (words.size() != 5 || words[0] != markers::layout ||
      !to_integer(words[3], bytes))
    return false;
  requests.push_back(
      {words[1].str(),
       {storage, words[2].str(), bytes, std::move(position), words[4].str()}});
  return true;
}

static void findInC(Module &module, Requests &requests) {
  for (GlobalVariable &global : module.globals()) {
    SmallVector<DIGlobalVariableExpression *> names;
    global.getDebugInfo(names);
    const DIGlobalVariable *name =
        names.empty() ? nullptr : names.front()->getVariable();
    if (readMarker(global.getSection(), &global,
                   name ? Position(name->getFilename(), name->getLine(), 1)
                        : Position(),
                   requests))
      global.setSection("");
  }
  for (Function &intrinsic : module) {
    if (intrinsic.getIntrinsicID() != Intrinsic::var_annotation)
      continue;
    for (User *user : make_early_inc_range(intrinsic.users())) {
      auto *call = cast<CallBase>(user);
      StringRef text;
      if (isa<AllocaInst>(call->getOperand(0)) &&
          getConstantStringInfo(call->getOperand(1), text) &&
          readMarker(text, call->getOperand(0), *call, requests))
        call->eraseFromParent();
    }
  }
}

/// The local variable `name` of the procedure that holds `line`. A mangled
/// `scope` ends with the name of that procedure, unless it is the program.
static AllocaInst *findLocal(Module &module, StringRef scope, StringRef name,
                             unsigned line) {
  StringRef procedure = scope.rsplit('F').second.take_until(isUpper);
  Function *owner = nullptr;
  for (Function &function : module)
    if (DISubprogram *code = function.getSubprogram();
        code && !function.isDeclaration() && code->getLine() <= line &&
        (procedure.empty() ? code->isMainSubprogram()
                           : code->getName() == procedure) &&
        (!owner || owner->getSubprogram()->getLine() < code->getLine()))
      owner = &function;
  if (!owner)
    return nullptr;
  AllocaInst *found = nullptr;
  unsigned count = 0;
  for (Instruction &inst : instructions(owner))
    for (DbgVariableRecord &record : filterDbgVars(inst.getDbgRecordRange()))
      if (record.isDbgDeclare() && record.getVariable()->getName() == name &&
          !record.getVariable()->isParameter()) {
        found = dyn_cast_or_null<AllocaInst>(record.getAddress());
        ++count;
      }
  // A `block` may have a namesake.
  return count == 1 ? found : nullptr;
}

static void findInFortran(Module &module, Requests &requests,
                          Messenger &messenger) {
  for (GlobalVariable &global : module.globals()) {
    auto [scope, rest] =
        global.getName().split(("EC" + FortranLayout::prefix).str());
    StringRef text;
    if (rest.empty() || !getConstantStringInfo(&global, text))
      continue;
    std::optional<FortranLayout> layout = FortranLayout::fromValue(text);
    if (!layout)
      continue;
    Position position(module.getSourceFileName(), layout->line, 1);
    Value *storage = module.getNamedGlobal((scope + "E" + layout->array).str());
    if (!storage && scope.contains('F'))
      storage = findLocal(module, scope, layout->array, layout->line);
    if (storage)
      requests.push_back(
          {layout->directive, {storage, layout->array, 0, position}});
    // The constants of a used module come without its variables.
    else if (scope.contains('F') || global.hasExternalLinkage())
      messenger.fail(position,
                     "cannot apply '" + layout->directive + "' to '" +
                         layout->array +
                         "': this scope declares no such array with storage of "
                         "its own; for an argument or a member of a common "
                         "block, put the directive on a loop");
  }
}

/// A module's file lists its named constants, and so its directives.
static SmallVector<FortranLayout>
readModuleFile(StringRef name, ArrayRef<std::string> folders) {
  SmallVector<FortranLayout> layouts;
  for (StringRef folder : folders) {
    auto file = MemoryBuffer::getFile(folder + "/" + name + ".mod");
    if (!file)
      continue;
    for (StringRef line : split((*file)->getBuffer(), '\n'))
      if (line.contains(("::" + FortranLayout::prefix).str()))
        if (auto layout = FortranLayout::fromValue(
                line.split('"').second.split('"').first))
          layouts.push_back(*layout);
    break;
  }
  return layouts;
}

static void findInUsedModules(Module &module, ArrayRef<std::string> folders,
                              Requests &requests) {
  Regex variable("^_QM([a-z0-9_]+)(.*S([a-z0-9_]+))?E([a-z0-9_]+)$");
  StringMap<SmallVector<FortranLayout>> files;
  for (GlobalVariable &global : module.globals()) {
    SmallVector<StringRef> parts;
    if (!global.isDeclaration() || !variable.match(global.getName(), &parts))
      continue;
    std::string name =
        (parts[1] + (parts[3].empty() ? "" : "-") + parts[3]).str();
    auto [file, isNew] = files.try_emplace(name);
    if (isNew)
      file->second = readModuleFile(name, folders);
    for (const FortranLayout &layout : file->second)
      if (layout.array == parts[4])
        requests.push_back({layout.directive, {&global, layout.array}});
  }
}

void changeLayouts(Module &module, ArrayRef<std::string> moduleFolders,
                   Messenger &messenger) {
  Requests requests;
  if (isFortran(module)) {
    findInFortran(module, requests, messenger);
    findInUsedModules(module, moduleFolders, requests);
  } else {
    findInC(module, requests);
  }
  // The arrays of fields have one dimension anyway.
  MapVector<Value *, const Request *> chosen;
  for (const Request &request : requests)
    if (!chosen.contains(request.array.storage) ||
        request.directive != "linearize")
      chosen[request.array.storage] = &request;
  for (const Request *request : make_second_range(chosen)) {
    const auto &[directive, array] = *request;
    if (std::optional<Prevention> prevention =
            directive == "linearize" ? linearize(array, module)
                                     : splitIntoFields(array, module))
      messenger.fail(prevention->use ? Position(*prevention->use)
                                     : array.position,
                     "cannot apply '" + directive + "' to '" + array.name +
                         "': " + prevention->reason);
  }
}

} // namespace llvm::nu
