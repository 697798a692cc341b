//===- ScheduleServer.cpp - A language server for schedule files ----------===//

#include "ScheduleServer.h"

#include "Nu/Transforms/ScheduleFile.h"

#include "llvm/Support/LSP/Protocol.h"
#include "llvm/Support/LSP/Transport.h"

using namespace llvm;
using namespace llvm::lsp;

namespace {
struct ScheduleServer {
  void initialize(const NoParams &, Callback<json::Value> reply) {
    json::Object capabilities{
        {"textDocumentSync", static_cast<int>(TextDocumentSyncKind::Full)}};
    reply(json::Object{{"capabilities", std::move(capabilities)}});
  }
  void shutDown(const NoParams &, Callback<std::nullptr_t> reply) {
    isShutDown = true;
    reply(nullptr);
  }
  void open(const DidOpenTextDocumentParams &params) {
    check(params.textDocument.uri, params.textDocument.version,
          params.textDocument.text);
  }
  void change(const DidChangeTextDocumentParams &params) {
    if (!params.contentChanges.empty())
      check(params.textDocument.uri, params.textDocument.version,
            params.contentChanges.back().text);
  }
  void close(const DidCloseTextDocumentParams &params) {
    publish(PublishDiagnosticsParams(params.textDocument.uri, 0));
  }
  void check(const URIForFile &uri, int64_t version, StringRef text);

  OutgoingNotification<PublishDiagnosticsParams> publish;
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  bool isShutDown = false;
};
} // namespace

void ScheduleServer::check(const URIForFile &uri, int64_t version,
                           StringRef text) {
  PublishDiagnosticsParams found(uri, version);
  if (mlir::nu::Refusal fault =
          mlir::nu::ScheduleFile().parse(text, uri.file(), &context)) {
    auto place = cast<mlir::FileLineColLoc>(fault->loc);
    int line = static_cast<int>(place.getLine()) - 1;
    Diagnostic &diagnostic = found.diagnostics.emplace_back();
    diagnostic.range = {{line, static_cast<int>(place.getColumn()) - 1},
                        {line + 1, 0}};
    diagnostic.severity = lsp::DiagnosticSeverity::Error;
    diagnostic.source = "nu";
    diagnostic.message = fault->text;
  }
  publish(found);
}

LogicalResult mlir::nu::serveSchedules() {
  JSONTransport transport(stdin, outs());
  MessageHandler handler(transport);
  ScheduleServer server;
  handler.method("initialize", &server, &ScheduleServer::initialize);
  handler.method("shutdown", &server, &ScheduleServer::shutDown);
  handler.notification("textDocument/didOpen", &server, &ScheduleServer::open);
  handler.notification("textDocument/didChange", &server,
                       &ScheduleServer::change);
  handler.notification("textDocument/didClose", &server,
                       &ScheduleServer::close);
  server.publish = handler.outgoingNotification<PublishDiagnosticsParams>(
      "textDocument/publishDiagnostics");
  if (llvm::Error error = transport.run(handler)) {
    errs() << "nu-lsp-server: error: " << toString(std::move(error)) << '\n';
    return failure();
  }
  return success(server.isShutDown);
}
