//===- Parse.cpp - Reads MLIR, and keeps the names in it ------------------===//

#include "Parse.h"

#include "Nu/Target/Identifiers.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::nu;

/// Empty if `value` has a name already, or only a number in the text.
static StringRef findName(Value value,
                          const AsmParserState::SMDefinition &definition) {
  StringRef name(definition.loc.Start.getPointer(),
                 definition.loc.End.getPointer() -
                     definition.loc.Start.getPointer());
  return name.consume_front("%") && !llvm::all_of(name, llvm::isDigit) &&
                 !value.getLoc()->findInstanceOf<NameLoc>()
             ? name
             : "";
}

OwningOpRef<ModuleOp> nu::parseWithNames(llvm::SourceMgr &sources,
                                         MLIRContext &context,
                                         bool labelsLoops) {
  const llvm::MemoryBuffer *file =
      sources.getMemoryBuffer(sources.getMainFileID());
  if (isBytecode(*file))
    return parseSourceFile<ModuleOp>(sources, &context);
  Block block;
  AsmParserState state;
  if (failed(
          parseAsmSourceFile(sources, &block, ParserConfig(&context), &state)))
    return nullptr;

  for (const AsmParserState::BlockDefinition &parsed : state.getBlockDefs()) {
    bool isLoop = isa_and_present<affine::AffineForOp, scf::ForOp>(
        parsed.block->getParentOp());
    for (auto [argument, definition] :
         llvm::zip(parsed.block->getArguments(), parsed.arguments))
      if (StringRef name = findName(argument, definition); !name.empty())
        argument.setLoc(isLoop && labelsLoops && argument.getArgNumber() == 0
                            ? NameLoc::get(StringAttr::get(&context, name),
                                           argument.getLoc())
                            : addSourceName(argument.getLoc(), name));
  }
  for (const AsmParserState::OperationDefinition &parsed : state.getOpDefs())
    if (isa<memref::AllocOp, memref::AllocaOp>(parsed.op) &&
        !parsed.resultGroups.empty())
      if (StringRef name = findName(parsed.op->getResult(0),
                                    parsed.resultGroups[0].definition);
          !name.empty())
        parsed.op->setLoc(addSourceName(parsed.op->getLoc(), name));
  return mlir::detail::constructContainerOpForParserIfNecessary<ModuleOp>(
      &block, &context,
      FileLineColLoc::get(&context, file->getBufferIdentifier(), 0, 0));
}
