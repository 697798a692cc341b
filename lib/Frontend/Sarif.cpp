//===- Sarif.cpp - The report, for editors and for nu-report --------------===//

#include "Sarif.h"

#include "SourceLines.h"

#include "Nu/Analysis/Print.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

namespace llvm::nu {

using mlir::nu::Remark;

std::string drawDependences(mlir::nu::RegionOp region, StringRef function) {
  mlir::nu::AnalysisPrinter printer({"lattice", "svg"});
  std::string picture;
  raw_string_ostream stream(picture);
  if (!printer.addRegion(region, function) &&
      printer.getWarnings(region.getLoc()).empty())
    printer.print(stream);
  return picture;
}

static json::Object toText(StringRef text) {
  return json::Object{
      {"text", json::isUTF8(text) ? text.str() : json::fixUTF8(text)}};
}

static std::string toUri(StringRef file) {
  SmallString<128> path(file);
  std::ignore = sys::fs::make_absolute(path);
  sys::path::remove_dots(path);
  std::string uri = "file://";
  for (char c : path)
    uri += isAlnum(c) || StringRef("/-._~").contains(c)
               ? std::string(1, c)
               : "%" + toHex(StringRef(&c, 1));
  return uri;
}

namespace {
class SarifWriter {
public:
  explicit SarifWriter(StringRef source) : source(source) {}

  void addFate(const Fate &fate);
  void addMessage(DiagnosticSeverity severity, const Remark &message);
  json::Value finish();

private:
  json::Object locate(const Span &span);
  json::Object locate(mlir::Location loc);
  json::Array relate(ArrayRef<Remark> notes);
  std::string readLines(const Span &span);

  StringRef source;
  StringMap<std::unique_ptr<MemoryBuffer>> files;
  json::Array results;
};
} // namespace

std::string SarifWriter::readLines(const Span &span) {
  auto [file, isNew] = files.try_emplace(span.file);
  if (isNew && sys::fs::is_regular_file(span.file))
    if (auto buffer = MemoryBuffer::getFile(span.file))
      file->second = std::move(*buffer);
  StringRef text = file->second ? file->second->getBuffer() : "";
  std::string lines;
  for (StringRef line : getLines(text, span.line, span.lastLine))
    lines += (line + "\n").str();
  return lines;
}

json::Object SarifWriter::locate(const Span &span) {
  json::Object place{
      {"artifactLocation",
       json::Object{{"uri", toUri(span.line ? span.file : source)}}}};
  if (span.line)
    place["region"] = json::Object{{"startLine", span.line},
                                   {"startColumn", std::max(span.column, 1U)}};
  if (span.lastLine)
    place["contextRegion"] = json::Object{{"startLine", span.line},
                                          {"endLine", span.lastLine},
                                          {"snippet", toText(readLines(span))}};
  return json::Object{{"physicalLocation", std::move(place)}};
}

json::Object SarifWriter::locate(mlir::Location loc) {
  auto place = loc->findInstanceOf<mlir::FileLineColLoc>();
  return locate(place ? Span{place.getFilename().str(), place.getLine(),
                             place.getColumn()}
                      : Span());
}

json::Array SarifWriter::relate(ArrayRef<Remark> notes) {
  json::Array related;
  for (const Remark &note : notes) {
    json::Object place = locate(note.loc);
    place["id"] = related.size();
    place["message"] = toText(note.text);
    related.push_back(std::move(place));
  }
  return related;
}

void SarifWriter::addFate(const Fate &fate) {
  json::Object properties{{"nest", toText(fate.span.getKey())["text"]}};
  if (!fate.advice.empty())
    properties["nextStep"] = fate.advice.str();
  if (!fate.picture.empty())
    properties["dependences"] = toText(fate.picture)["text"];
  results.push_back(json::Object{
      {"ruleId", fate.isOptimized ? "optimised" : "left-as-written"},
      {"level", "note"},
      {"message",
       toText(join(map_range(fate.remarks, std::mem_fn(&Remark::text)), "\n"))},
      {"locations", json::Array{locate(fate.span)}},
      {"properties", std::move(properties)}});
}

void SarifWriter::addMessage(DiagnosticSeverity severity,
                             const Remark &message) {
  results.push_back(
      json::Object{{"ruleId", "directive"},
                   {"level", severity == DS_Error ? "error" : "warning"},
                   {"message", toText(message.text)},
                   {"locations", json::Array{locate(message.loc)}},
                   {"relatedLocations", relate(message.notes)}});
}

json::Value SarifWriter::finish() {
  json::Object run{
      {"tool", json::Object{{"driver", json::Object{{"name", "Nu"}}}}},
      {"results", std::move(results)}};
  return json::Object{{"version", "2.1.0"},
                      {"runs", json::Array{std::move(run)}}};
}

Error writeSarif(const Report &report, StringRef source, StringRef folder) {
  SarifWriter writer(source);
  for (const auto &[severity, message] : report.messages)
    writer.addMessage(severity, message);
  for (const Fate &fate : report.fates)
    writer.addFate(fate);

  SmallString<128> path(folder);
  sys::path::append(path,
                    formatv("{0}.{1:x-8}.sarif", sys::path::filename(source),
                            static_cast<uint32_t>(xxh3_64bits(toUri(source)))));
  if (std::error_code error = sys::fs::create_directories(folder))
    return createFileError(folder, error);
  return writeToOutput(path, [&](raw_ostream &stream) {
    stream << formatv("{0:1}\n", writer.finish());
    return Error::success();
  });
}

} // namespace llvm::nu
