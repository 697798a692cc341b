//===- Module.cpp - Modules, their options and diagnostics ----------------===//

#include "Module.h"

#include "Nu/Transforms/UserDirectives.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/SourceMgr.h"

#include <csetjmp>

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::capi;

static Module::Message describe(const Diagnostic &diagnostic) {
  constexpr NuSeverity severities[] = {NuNote, NuWarning, NuError, NuRemark};
  Module::Message message{
      severities[llvm::to_underlying(diagnostic.getSeverity())]};
  message.text = diagnostic.str();
  if (auto place = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>()) {
    message.file = place.getFilename().str();
    message.line = place.getLine();
    message.column = place.getColumn();
  }
  return message;
}

Module::Module()
    : context(createTranslationContext()),
      op(ModuleOp::create(UnknownLoc::get(context.get()))),
      location(op->getLoc()) {
  useLibrary(*context, library);
  context->getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
    messages.push_back(describe(diagnostic));
    for (const Diagnostic &note : diagnostic.getNotes())
      messages.push_back(describe(note));
  });
}

Module::~Module() {
  forgetParts();
  if (isBroken) {
    op.release();
    std::ignore = context.release();
  }
}

void Module::forgetParts() {
  for (uint64_t id : std::exchange(parts, {}))
    Handles<Part>::get().remove(id);
}

NuStatus Module::checkIsOpen() const {
  return isScheduled ? fail(NuBadArgument, "the module is already scheduled")
                     : NuOk;
}

NuStatus Module::failWithDiagnostic() {
  const Message *error = llvm::find_if(messages, [](const Message &message) {
    return message.severity == NuError;
  });
  SmallVector<std::string> lines;
  for (const Message *at = error;
       at != messages.end() && (at == error || at->severity == NuNote); ++at)
    lines.push_back((at->file.empty() ? std::string()
                                      : llvm::formatv("{0}:{1}:{2}: ", at->file,
                                                      at->line, at->column)) +
                    (at == error ? "error: " : "note: ") + at->text);
  return fail(NuCompileError, llvm::join(lines, "\n"));
}

NuStatus Module::check(const std::optional<extension::Fault> &fault) {
  if (!fault)
    return NuOk;
  emitError(getLocation(fault->place, context.get()), fault->text);
  return failWithDiagnostic();
}

/// Runs `action`, and turns a fatal error of LLVM's in it into a status.
static NuStatus survive(function_ref<NuStatus()> action) {
  static thread_local std::jmp_buf *escape;
  static std::once_flag isInstalled;
  std::call_once(isInstalled, [] {
    llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
      if (!escape) {
        llvm::errs() << "LLVM ERROR: " << reason << '\n';
        return;
      }
      fail(NuInternalError, Twine("LLVM has failed: ") + reason);
      std::longjmp(*std::exchange(escape, nullptr), 1);
    });
  });
  // A user's directive may compile another module.
  std::jmp_buf here, *outer = escape;
  if (setjmp(here)) {
    escape = outer;
    return NuInternalError;
  }
  escape = &here;
  NuStatus status = action();
  escape = outer;
  return status;
}

NuStatus capi::withModule(NuModule handle,
                          function_ref<NuStatus(Module &)> action) {
  std::shared_ptr<Module> module = Handles<Module>::get().find(handle.id);
  if (!module)
    return failOnHandle("module");
  if (module->lockedBy == std::this_thread::get_id())
    return fail(NuBadArgument, "a directive cannot use the module of its nest");
  std::unique_lock lock(module->mutex);
  if (module->isBroken)
    return fail(NuInternalError, "an earlier failure has broken this module");
  module->lockedBy = std::this_thread::get_id();
  NuStatus status = survive([&] { return action(*module); });
  module->lockedBy = std::thread::id();
  module->isBroken = status == NuInternalError;

  // The handler may call the API.
  SmallVector<Module::Message, 0> messages =
      std::exchange(module->messages, {});
  auto [handler, data] = std::pair(module->handler, module->handlerData);
  lock.unlock();
  if (handler)
    for (const Module::Message &message : messages) {
      NuDiagnostic diagnostic{message.severity, message.file.c_str(),
                              message.line, message.column,
                              message.text.c_str()};
      handler(&diagnostic, data);
    }
  return status;
}

NuStatus capi::checkNesting(StringRef text) {
  constexpr int maxDepth = 256;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      for (++at; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at)
        at += text[at] == '\\';
    } else if (text.substr(at, 2) == "//") {
      at = std::min(text.find('\n', at), text.size());
    } else if (text.substr(at, 2) == "->") {
      ++at;
    } else if (StringRef(")]}>").contains(text[at])) {
      depth = std::max(depth - 1, 0);
    } else if (StringRef("([{<").contains(text[at]) && ++depth > maxDepth) {
      return fail(NuCompileError,
                  "brackets are nested more than " + Twine(maxDepth) + " deep");
    }
  }
  return NuOk;
}

NuStatus nuModuleCreate(NuModule *module) {
  if (!module)
    return failOnNull(__func__);
  module->id = Handles<Module>::get().add(std::make_shared<Module>());
  return NuOk;
}

NuStatus nuModuleDestroy(NuModule module) {
  return Handles<Module>::get().remove(module.id) ? NuOk
                                                  : failOnHandle("module");
}

NuStatus nuModuleSetHandler(NuModule handle, NuDiagnosticHandler handler,
                            void *data) {
  return withModule(handle, [&](Module &module) {
    module.handler = handler;
    module.handlerData = data;
    return NuOk;
  });
}

static NuStatus setOption(Module &module, StringRef name, StringRef value) {
  TranslateOptions &options = module.options;
  if (name == "target" || name == "arch") {
    SmallVector<StringRef> items;
    value.split(items, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
    (name == "target" ? module.targets : module.chips) =
        llvm::to_vector_of<std::string>(items);
  } else if (name == "auto" || name == "report") {
    if (value != "on" && value != "off")
      return fail(NuBadArgument, "the option '" + name + "' is 'on' or 'off'");
    (name == "auto" ? options.optimize : options.report) = value == "on";
  } else if (name == "triple") {
    module.triple = value;
  } else if (name == "schedule") {
    if (NuStatus status = module.check(module.library.loadFromSchedule(value)))
      return status;
    options.schedule = value;
  } else if (name == "load") {
    return module.check(module.library.load(value));
  } else if (name == "write-schedule") {
    options.writeSchedule = value;
  } else {
    return fail(NuBadArgument, "unknown option '" + name + "'");
  }
  return NuOk;
}

NuStatus nuModuleSetOption(NuModule handle, const char *name,
                           const char *value) {
  if (!name || !value)
    return failOnNull(__func__);
  return withModule(handle, [&](Module &module) {
    NuStatus status = module.checkIsOpen();
    return status ? status : setOption(module, name, value);
  });
}

static NuStatus parse(Module &module, StringRef text, StringRef file) {
  if (NuStatus status = checkNesting(text))
    return status;
  text.consume_front("\xEF\xBB\xBF");
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text, file),
                             llvm::SMLoc());
  OwningOpRef<ModuleOp> parsed =
      parseSourceFile<ModuleOp>(sources, module.context.get());
  if (!parsed)
    return module.failWithDiagnostic();
  for (auto symbol : parsed->getOps<SymbolOpInterface>())
    if (module.op->lookupSymbol(symbol.getNameAttr())) {
      emitError(symbol.getLoc())
          << "the module already has a '" << symbol.getName() << "'";
      return module.failWithDiagnostic();
    }

  // Schedule files name nests by the module's file.
  if (module.op->getBody()->empty())
    module.op.get()->setLoc(parsed->getLoc());
  for (NamedAttribute attribute : parsed.get()->getDiscardableAttrs())
    module.op.get()->setAttr(attribute.getName(), attribute.getValue());
  Block *body = module.op->getBody();
  body->getOperations().splice(body->end(), parsed->getBody()->getOperations());
  return NuOk;
}

NuStatus nuModuleParse(NuModule handle, const char *text, size_t size,
                       const char *file) {
  if (!text || !file)
    return failOnNull(__func__);
  return withModule(handle, [&](Module &module) {
    NuStatus status = module.checkIsOpen();
    return status ? status : parse(module, {text, size}, file);
  });
}

NuStatus nuModulePrint(NuModule handle, const char **text) {
  if (!text)
    return failOnNull(__func__);
  return withModule(handle, [&](Module &module) {
    module.printed.clear();
    llvm::raw_string_ostream stream(module.printed);
    module.op->print(stream);
    *text = module.printed.c_str();
    return NuOk;
  });
}
