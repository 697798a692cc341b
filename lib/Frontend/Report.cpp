//===- Report.cpp - What became of each nest ------------------------------===//

#include "Report.h"

#include "Raise.h"
#include "SourceNames.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

#include <map>

namespace llvm::nu {

using mlir::nu::Remark;

Remark explain(const Obstacle &obstacle, const Loop &nest,
               mlir::MLIRContext &context) {
  DebugLoc start = findUserLocation(nest.getStartLoc());
  std::string text = "left as written: " + obstacle.reason;
  DebugLoc where = findUserLocation(obstacle.loc);
  if (where && start && where.getLine() != 0 && where != start)
    text += where->getFile() == start->getFile()
                ? formatv(" (line {0})", where.getLine()).str()
                : formatv(" ({0}:{1})", where->getFilename(), where.getLine())
                      .str();
  return {mlir::nu::raising::getLocation(start, context), text};
}

Remark explain(const Obstacle &obstacle, const Directive &directive,
               mlir::MLIRContext &context) {
  using mlir::nu::raising::getLocation;
  Remark error{getLocation(directive.marker->getDebugLoc(), context),
               formatv("cannot apply '{0}' to this loop: {1}", directive.name,
                       obstacle.reason)};
  if (obstacle.loc && obstacle.loc.getLine() != 0)
    error.notes.push_back(
        {getLocation(obstacle.loc, context),
         obstacle.advice.empty() ? "here" : obstacle.advice.str()});
  return error;
}

void Report::show(DiagnosticSeverity severity, const Remark &remark) {
  hasErrors |= severity == DS_Error;
  if (!shown.emplace(remark.loc.getAsOpaquePointer(), remark.text).second)
    return;
  messages.emplace_back(severity, remark);
  send(severity, remark);
}

SmallVector<Remark> Report::getRemarks() const {
  // A region that runs fused with others says nothing of its own loop.
  DenseSet<mlir::Location> fused;
  for (const Fate &fate : fates)
    if (fate.isWhole)
      fused.insert_range(map_range(fate.remarks, std::mem_fn(&Remark::loc)));
  SmallVector<Remark> remarks;
  for (const Fate &fate : fates)
    copy_if(fate.remarks, std::back_inserter(remarks),
            [&](const Remark &remark) {
              return fate.isOptimized || !fused.contains(remark.loc);
            });
  return remarks;
}

std::string Span::getKey() const {
  return formatv("{0}:{1}:{2}", file, line, column);
}

Span findSpan(ArrayRef<Loop *> run, mlir::MLIRContext &context) {
  DebugLoc start = run.front()->getStartLoc();
  auto place = dyn_cast<mlir::FileLineColLoc>(
      mlir::nu::raising::getLocation(start, context));
  if (!place || place.getLine() == 0)
    return {};
  SmallString<128> path(place.getFilename());
  // clang names a file from the folder that it shares with the current one.
  if (!sys::fs::exists(path))
    sys::path::make_absolute(start->getDirectory(), path);
  std::ignore = sys::fs::make_absolute(path);
  sys::path::remove_dots(path);
  Span span{path.str().str(), place.getLine(), place.getColumn(),
            place.getLine()};
  for (Loop *nest : run)
    for (BasicBlock *block : nest->blocks())
      for (Instruction &inst : *block)
        if (DebugLoc loc = inst.getDebugLoc();
            loc && loc.getInlinedAt() == start.getInlinedAt() &&
            loc->getFile() == start->getFile() &&
            loc.getLine() > span.lastLine && place.getLine() == start.getLine())
          span.lastLine = loc.getLine();
  return span;
}

void Report::send(DiagnosticSeverity severity, const Remark &remark) {
  Message message{severity, remark.text};
  if (auto loc = remark.loc->findInstanceOf<mlir::FileLineColLoc>())
    message = {severity, remark.text, loc.getFilename(), loc.getLine(),
               loc.getColumn()};
  if (handler)
    handler(message);
  else
    context.diagnose(DiagnosticInfoGeneric(message.toString(), severity));
  for (const Remark &note : remark.notes)
    send(DS_Note, note);
}

namespace {
class RuntimeRemarkFilter : public DiagnosticHandler {
public:
  explicit RuntimeRemarkFilter(std::unique_ptr<DiagnosticHandler> host)
      : host(std::move(host)) {}

  bool handleDiagnostics(const DiagnosticInfo &info) override {
    const auto *remark = dyn_cast<DiagnosticInfoOptimizationBase>(&info);
    return (remark && remark->getFunction().getName().starts_with("__nu_")) ||
           host->handleDiagnostics(info);
  }
  bool isAnalysisRemarkEnabled(StringRef pass) const override {
    return host->isAnalysisRemarkEnabled(pass);
  }
  bool isMissedOptRemarkEnabled(StringRef pass) const override {
    return host->isMissedOptRemarkEnabled(pass);
  }
  bool isPassedOptRemarkEnabled(StringRef pass) const override {
    return host->isPassedOptRemarkEnabled(pass);
  }
  bool isAnyRemarkEnabled() const override {
    return host->isAnyRemarkEnabled();
  }

private:
  std::unique_ptr<DiagnosticHandler> host;
};
} // namespace

void hideRuntimeRemarks(LLVMContext &context) {
  if (context.getDiagHandlerPtr()->isAnyRemarkEnabled())
    context.setDiagnosticHandler(
        std::make_unique<RuntimeRemarkFilter>(context.getDiagnosticHandler()));
}

void printReport(ArrayRef<Remark> remarks, StringRef file, raw_ostream &os) {
  using Position = std::tuple<StringRef, unsigned, unsigned>;
  std::map<Position, SetVector<StringRef>> texts;
  for (const Remark &remark : remarks) {
    auto loc = remark.loc->findInstanceOf<mlir::FileLineColLoc>();
    texts[loc ? Position(loc.getFilename(), loc.getLine(), loc.getColumn())
              : Position(file, 0, 0)]
        .insert(remark.text);
  }
  for (auto &[position, here] : texts) {
    auto [name, line, column] = position;
    std::string prefix =
        line ? formatv("{0}:{1}:{2}", name, line, column) : name.str();
    for (StringRef text : here)
      WithColor::remark(os, prefix) << text << '\n';
  }
}

} // namespace llvm::nu
