//===- Messenger.cpp - Errors at places in LLVM IR ------------------------===//

#include "Messenger.h"

#include "Fortran/Fortran.h"
#include "SourceNames.h"

namespace llvm::nu {

Position::Position(const Instruction &inst) : Position() {
  // What a front end adds to a statement may have no position of its own.
  const Instruction *placed = &inst;
  while (placed && !(placed->getDebugLoc() && placed->getDebugLoc().getLine()))
    placed = placed->getNextNode();
  if (!placed)
    return;
  const DILocation *loc = findUserLocation(placed->getDebugLoc());
  *this = {isFortran(*inst.getModule()) ? getFortranPath(*loc->getFile())
                                        : loc->getFilename().str(),
           loc->getLine(), loc->getColumn()};
}

Messenger::Messenger(Module &module, MessageHandler handler)
    : module(module), handler(std::move(handler)),
      mustExit(!this->handler && isFortran(module)) {
  if (mustExit)
    this->handler = printFortranMessage;
}

void Messenger::show(DiagnosticSeverity severity, const Position &position,
                     const Twine &text) {
  hasErrors |= severity == DS_Error;
  std::string whole = text.str();
  Message message{severity, whole, position.file, position.line,
                  position.column};
  if (handler)
    handler(message);
  else
    module.getContext().diagnose(
        DiagnosticInfoGeneric(message.toString(), severity));
}

void Messenger::finish() const {
  if (!hasErrors || !mustExit)
    return;
  endCompilation();
}

} // namespace llvm::nu
