//===- Markers.cpp - Makes flang's module look like clang's ---------------===//

#include "Fortran.h"

#include "Nu/Dialect/Markers.h"
#include "Nu/Frontend/FortranMarkers.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/WithColor.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

namespace llvm::nu {

static cl::list<std::string>
    copies("nu-copy", cl::desc("A marked copy, and next time its source"));

static cl::opt<bool> wraps("nu-wrapv", cl::desc("Integers wrap around"));

bool wrapsIntegers() { return wraps; }

bool isFortran(const Module &module) {
  const NamedMDNode *producers = module.getNamedMetadata("llvm.ident");
  return producers && any_of(producers->operands(), [](const MDNode *node) {
           return cast<MDString>(node->getOperand(0))
               ->getString()
               .contains("flang version");
         });
}

void printFortranMessage(const Message &message) {
  std::string place = message.line ? formatv("{0}:{1}:{2}", message.file,
                                             message.line, message.column)
                                   : std::string("nu-fc");
  (message.severity == DS_Error     ? WithColor::error(errs(), place)
   : message.severity == DS_Warning ? WithColor::warning(errs(), place)
                                    : WithColor::note(errs(), place))
      << message.text << '\n';
}

std::string getFortranPath(const DIFile &file) {
  SmallString<128> path(file.getFilename()), here;
  sys::path::make_absolute(file.getDirectory(), path);
  sys::path::remove_dots(path);
  StringRef relative = path;
  if (!sys::fs::current_path(here))
    relative.consume_front((here + "/").str());
  return relative.str();
}

static void nameSource(Module &module) {
  SmallString<128> here;
  std::ignore = sys::fs::current_path(here);
  for (DICompileUnit *unit : module.debug_compile_units()) {
    DIFile *file = unit->getFile();
    for (size_t at = 0; at + 1 < copies.size(); at += 2) {
      if (!sys::fs::equivalent(getFortranPath(*file), copies[at]))
        continue;
      file->replaceOperandWith(
          0, MDString::get(module.getContext(), copies[at + 1]));
      file->replaceOperandWith(1, MDString::get(module.getContext(), here));
    }
    // The later units are those of imported functions.
    if (unit == *module.debug_compile_units_begin())
      module.setSourceFileName(getFortranPath(*file));
  }
}

namespace {
struct MarkerCall {
  CallInst *call;
  FortranMarker marker;

  Value *getNumber() const { return call->getArgOperand(0); }
};

class MarkerTranslator {
public:
  MarkerTranslator(Function &function, ArrayRef<MarkerCall> calls)
      : calls(calls), dominators(function), loops(dominators),
        builder(function.getContext()) {}

  void run();

private:
  void callMarker(StringRef name, ArrayRef<Value *> arguments);
  void callDirective(StringRef name, const MarkerCall &directive);
  void markLoop(const MarkerCall &body);
  void separateStatements(Loop &loop);

  ArrayRef<MarkerCall> calls;
  DominatorTree dominators;
  LoopInfo loops;
  IRBuilder<> builder;
};
} // namespace

void MarkerTranslator::callMarker(StringRef name, ArrayRef<Value *> arguments) {
  builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          name, FunctionType::get(builder.getVoidTy(), /*isVarArg=*/true)),
      arguments);
}

void MarkerTranslator::callDirective(StringRef name,
                                     const MarkerCall &directive) {
  builder.SetCurrentDebugLocation(directive.call->getDebugLoc());
  SmallVector<Value *> arguments{
      builder.CreateGlobalString(directive.marker.text)};
  for (auto [type, argument] :
       zip(directive.marker.types, drop_begin(directive.call->args()))) {
    Value *value = argument;
    // A descriptor starts with the address of its array.
    if (type == FortranMarker::Array)
      value = IRBuilder<>(directive.call).CreateLoad(builder.getPtrTy(), value);
    else if (auto *wide = dyn_cast<SExtInst>(value))
      value = wide->getOperand(0);
    arguments.push_back(value);
  }
  callMarker(name, arguments);
}

/// Keeps a statement from taking over the values that the one before stored.
void MarkerTranslator::separateStatements(Loop &loop) {
  for (BasicBlock *block : loop.blocks())
    for (Instruction &inst : make_early_inc_range(*block))
      if (auto *store = dyn_cast<StoreInst>(&inst);
          store && isa<GetElementPtrInst>(store->getPointerOperand())) {
        builder.SetInsertPoint(store->getNextNode());
        callMarker(markers::cut, builder.getInt64(0));
      }
}

/// Puts the directives right before the loop that `body` stands in. Its bounds
/// may have loops of their own, and flang may have made two copies of it.
void MarkerTranslator::markLoop(const MarkerCall &body) {
  auto directives = to_vector(make_filter_range(calls, [&](auto &other) {
    return other.marker.kind == FortranMarker::directive &&
           other.getNumber() == body.getNumber();
  }));
  // The preprocessor may have removed them.
  if (directives.empty())
    return;
  erase_if(directives, [&](const MarkerCall &directive) {
    return !dominators.dominates(directive.call, body.call);
  });
  if (directives.empty())
    return body.call->getContext().emitError(
        "cannot apply a directive in '" + body.call->getFunction()->getName() +
        "': a 'goto' passes it by on the way to its loop");
  Loop *loop = nullptr;
  for (Loop *around = loops.getLoopFor(body.call->getParent());
       around && !around->contains(directives.back().call);
       around = around->getParentLoop())
    loop = around;
  // A body that always leaves is no loop.
  if (!loop)
    return;

  simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr,
               /*PreserveLCSSA=*/false);
  builder.SetInsertPoint(loop->getLoopPreheader()->getTerminator());
  for (const MarkerCall &directive : directives)
    callDirective(markers::directive, directive);
  SmallVector<BasicBlock *> exits;
  loop->getUniqueExitBlocks(exits);
  for (BasicBlock *exit : exits) {
    builder.SetInsertPoint(&*exit->getFirstInsertionPt());
    callMarker(markers::end, {});
  }
  if (any_of(directives, [](const MarkerCall &directive) {
        return !StringRef(directive.marker.text).starts_with("assume");
      }))
    separateStatements(*loop);
}

void MarkerTranslator::run() {
  for (const MarkerCall &found : calls) {
    builder.SetInsertPoint(found.call);
    if (!dominators.isReachableFromEntry(found.call->getParent()))
      continue;
    if (found.marker.kind == FortranMarker::body)
      markLoop(found);
    else if (found.marker.kind == FortranMarker::inner)
      callDirective(markers::innerDirective, found);
    else if (found.marker.kind == FortranMarker::cut)
      callMarker(markers::cut, found.getNumber());
    else if (found.marker.kind == FortranMarker::inlineNamed)
      callMarker(
          markers::inlineNamed,
          {found.getNumber(), builder.CreateGlobalString(found.marker.text)});
    else if (found.marker.kind == FortranMarker::inlineEnd)
      callMarker(markers::inlineEnd, found.getNumber());
  }
  for (const MarkerCall &found : calls)
    found.call->eraseFromParent();
}

void adoptFortranModule(Module &module) {
  // flang has no inline assembly, but Nu's runtime has.
  InitializeAllAsmParsers();
  nameSource(module);
  for (Function &function : module) {
    SmallVector<MarkerCall> calls;
    for (Instruction &inst : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&inst); call && !call->arg_empty())
        if (auto marker =
                FortranMarker::fromCallee(call->getCalledOperand()->getName()))
          calls.push_back({call, *marker});
    if (!calls.empty())
      MarkerTranslator(function, calls).run();
  }
  for (Function &function : make_early_inc_range(module))
    if (function.use_empty() && FortranMarker::fromCallee(function.getName()))
      function.eraseFromParent();
}

} // namespace llvm::nu
