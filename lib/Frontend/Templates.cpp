//===- Templates.cpp - Puts templates before their loops ------------------===//

#include "Templates.h"

#include "Nu/Dialect/Markers.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

#include <map>

namespace llvm::nu {

using mlir::nu::extension::Fault;
using mlir::nu::extension::Library;

static SmallVector<std::string> getParameters(const Function &function) {
  std::map<unsigned, std::string> names;
  for (const Instruction &inst : instructions(function))
    for (DbgVariableRecord &record : filterDbgVars(inst.getDbgRecordRange()))
      if (DILocalVariable *variable = record.getVariable();
          variable->isParameter() && !variable->isArtificial() &&
          variable->getScope() == function.getSubprogram())
        names[variable->getArg()] =
            variable->getName().empty() ? "_" : variable->getName();
  return to_vector(make_second_range(names));
}

/// Positions go by the source, since flang makes two copies of some loops.
static SmallVector<Loop *> getLoopsAt(ArrayRef<Loop *> siblings,
                                      unsigned position) {
  std::map<std::pair<unsigned, unsigned>, SmallVector<Loop *>> places;
  for (Loop *loop : siblings)
    if (DebugLoc start = loop->getStartLoc())
      places[{start.getLine(), start.getCol()}].push_back(loop);
  SmallVector<Loop *> loops;
  for (auto [index, copies] : enumerate(make_second_range(places)))
    if (position == 0 || position == index + 1)
      loops.append(copies);
  return loops;
}

static void mark(Loop &loop, const Library::Match &match) {
  IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
  auto call = [&, start = loop.getStartLoc()](StringRef marker,
                                              ArrayRef<Value *> arguments) {
    builder.SetCurrentDebugLocation(start);
    builder.CreateCall(
        loop.getHeader()->getModule()->getOrInsertFunction(
            marker, FunctionType::get(builder.getVoidTy(), /*isVarArg=*/true)),
        arguments);
  };
  call(markers::directive,
       builder.CreateGlobalString(match.definition->name + " " +
                                  join(match.arrays, " ")));
  SmallVector<BasicBlock *> exits;
  loop.getUniqueExitBlocks(exits);
  for (BasicBlock *exit : exits) {
    builder.SetInsertPoint(&*exit->getFirstInsertionPt());
    call(markers::end, {});
  }
}

std::optional<Fault> attachTemplates(Module &module, const Library &library,
                                     bool hasDevice) {
  for (Function &function : module) {
    if (!library.hasTemplates() || function.isDeclarationForLinker() ||
        !function.getSubprogram())
      continue;
    // An instance of a C++ template goes by the template's name.
    StringRef name = function.getSubprogram()->getName().split('<').first;
    SmallVector<std::string> parameters = getParameters(function);
    SmallVector<Library::Match> matches =
        library.findTemplates(name, parameters, hasDevice);
    if (matches.empty())
      continue;
    DominatorTree dominators(function);
    LoopInfo all(dominators);
    for (Loop *nest : to_vector(all))
      simplifyLoop(nest, &dominators, &all, nullptr, nullptr, nullptr,
                   /*PreserveLCSSA=*/false);
    // The directive nearest to a loop applies first.
    for (const Library::Match &match : reverse(matches)) {
      SmallVector<Loop *> loops;
      if (std::optional<Fault> fault = findAttachedLoops(
              match, name,
              [&](Loop *loop, unsigned position) {
                return getLoopsAt(loop ? loop->getSubLoops()
                                       : all.getTopLevelLoops(),
                                  position);
              },
              loops))
        return fault;
      for (Loop *loop : loops) {
        if (!loop->getLoopPreheader())
          return Fault{match.definition->place,
                       "a computed 'goto' enters a loop of '" + name.str() +
                           "', which this template is for"};
        mark(*loop, match);
      }
    }
  }
  return std::nullopt;
}

} // namespace llvm::nu
