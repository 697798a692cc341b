//===- Library.cpp - The definitions that are loaded ----------------------===//

#include "Nu/Extensions/Library.h"

#include "Python.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::extension;

constexpr unsigned maxRestNumbers = 32;

std::string Fault::toString() const {
  return place.line ? llvm::formatv("{0}:{1}:{2}: error: {3}", place.file,
                                    place.line, place.column, text)
                          .str()
                    : place.file + ": error: " + text;
}

void Library::insert(Definition definition) {
  auto &[own, info] = entries.emplace_back(Entry{std::move(definition)});
  info.name = own.name;
  info.forms = own.form;
  info.minNumbers = own.numbers.size() - own.defaults.size();
  info.maxNumbers =
      own.numbers.size() + (own.rest.empty() ? 0 : maxRestNumbers);
  info.minNumber = -maxNumber;
  info.leadingNames = own.arrays.size();
}

std::optional<Fault> Library::define(StringRef text, const Place &place) {
  std::vector<Definition> definitions;
  if (std::optional<Fault> fault = parseDefinitions(text, place, definitions))
    return fault;
  for (Definition &definition : definitions)
    insert(std::move(definition));
  return std::nullopt;
}

std::optional<Fault> Library::add(StringRef signature, Directive run,
                                  const Place &place) {
  Definition definition;
  definition.run = std::move(run);
  std::optional<Fault> fault = parseSignature(signature, place, definition);
  if (!fault)
    insert(std::move(definition));
  return fault;
}

const Library::Entry *Library::findEntry(StringRef name) const {
  for (const Entry &entry : llvm::reverse(entries))
    if (entry.definition.name == name)
      return &entry;
  return nullptr;
}

const Definition *Library::find(StringRef name) const {
  const Entry *entry = findEntry(name);
  return entry ? &entry->definition : nullptr;
}

const DirectiveInfo *Library::findInfo(StringRef name) const {
  const Entry *entry = findEntry(name);
  return entry ? &entry->info : nullptr;
}

void Library::declare() const {
  for (const Entry &entry : entries)
    declareDirective(findInfo(entry.definition.name));
}

bool Library::hasTemplates() const {
  return llvm::any_of(entries, [](const Entry &entry) {
    return entry.definition.attachment.has_value();
  });
}

SmallVector<Library::Match>
Library::findTemplates(StringRef function, ArrayRef<std::string> parameters,
                       bool hasDevice) const {
  SmallVector<Match> matches;
  for (const auto &[definition, info] : entries) {
    const std::optional<Attachment> &wanted = definition.attachment;
    if (!wanted || !wanted->function.match(function) ||
        wanted->needsDevice.value_or(hasDevice) != hasDevice ||
        parameters.size() < wanted->parameters.size() ||
        (parameters.size() > wanted->parameters.size() &&
         !wanted->allowsMore) ||
        find(definition.name) != &definition)
      continue;
    Match &match = matches.emplace_back(Match{&definition});
    for (auto [own, actual] : llvm::zip(wanted->parameters, parameters))
      if (own != "_")
        match.arrays.push_back(actual);
  }
  return matches;
}

//===----------------------------------------------------------------------===//
// Files
//===----------------------------------------------------------------------===//

/// Takes the first line that is more than a comment off `text`, which starts at
/// `place`.
static StringRef takeLine(StringRef &text, Place &place) {
  text.consume_front("\xEF\xBB\xBF");
  StringRef line;
  for (; line.empty() && !text.empty(); ++place.line) {
    std::tie(line, text) = text.split('\n');
    line = line.split('#').first.trim();
  }
  return line;
}

std::optional<Fault> Library::loadFromSchedule(StringRef path) {
  // A pipe cannot be read twice.
  if (!llvm::sys::fs::is_regular_file(path))
    return std::nullopt;
  auto buffer = llvm::MemoryBuffer::getFile(path);
  return buffer ? defineFromSchedule((*buffer)->getBuffer(), path)
                : std::nullopt;
}

std::optional<Fault> Library::defineFromSchedule(StringRef text,
                                                 StringRef path) {
  Place start{path.str(), 1}, ignored;
  takeLine(text, start);
  StringRef rest = text, fromLine = text;
  if (!startsDefinition(takeLine(rest, ignored)))
    return std::nullopt;
  do
    fromLine = rest;
  while (!rest.empty() && !startsNest(takeLine(rest, ignored)));
  return define(text.drop_back(fromLine.size()), start);
}

std::optional<Fault> Library::loadPlugin(StringRef path) {
  struct Collector : Registry {
    void add(const std::string &signature, Directive run,
             const Place &place) override {
      fault = fault ? fault : library->add(signature, std::move(run), place);
    }
    void define(const std::string &text, const Place &place) override {
      fault = fault ? fault : library->define(text, place);
    }
    Library *library = nullptr;
    std::optional<Fault> fault;
  };
  // Without a slash, the system's folders would be searched.
  std::string file = (path.contains('/') ? "" : "./") + path.str();
  void *plugin = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!plugin)
    return Fault{{path.str()}, std::string("cannot load it: ") + dlerror()};
  auto extend =
      reinterpret_cast<decltype(&nuExtendV1)>(dlsym(plugin, "nuExtendV1"));
  if (!extend)
    return Fault{{path.str()},
                 "it is no plugin for this Nu: it defines no 'nuExtendV1'"};
  Collector collector;
  collector.library = this;
  extend(collector);
  return collector.fault;
}

std::optional<Fault> Library::load(StringRef path) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return Fault{{path.str()},
                 "cannot read it: " + buffer.getError().message()};
  if (path.ends_with(".py"))
    return loadPython(path, *this);
  if (path.ends_with(".so"))
    return loadPlugin(path);
  StringRef text = (*buffer)->getBuffer();
  Place start{path.str(), 1};
  StringRef version = takeLine(text, start);
  if (!version.consume_front("nu-schedule") || version.trim() != "1")
    return Fault{
        {path.str(), 1},
        "expected 'nu-schedule 1', or a file that ends in '.py' or '.so'"};
  return define(text, start);
}

std::optional<Fault> Library::loadAll(ArrayRef<std::string> paths,
                                      StringRef schedule) {
  for (StringRef path : paths)
    if (std::optional<Fault> fault = load(path))
      return fault;
  return schedule.empty() ? std::nullopt : loadFromSchedule(schedule);
}

//===----------------------------------------------------------------------===//
// Descriptions
//===----------------------------------------------------------------------===//

static llvm::json::Array toJson(ArrayRef<std::string> names) {
  llvm::json::Array all;
  for (StringRef name : names)
    all.push_back(toText(name));
  return all;
}

static llvm::json::Array toJson(ArrayRef<extension::Loop> loops) {
  llvm::json::Array all;
  for (const extension::Loop &loop : loops)
    all.push_back(llvm::json::Object{{"label", toText(loop.label)},
                                     {"trips", loop.trips},
                                     {"is_independent", loop.isIndependent},
                                     {"min_distance", loop.minDistance},
                                     {"max_distance", loop.maxDistance},
                                     {"reads", ::toJson(loop.reads)},
                                     {"writes", ::toJson(loop.writes)},
                                     {"contiguous", ::toJson(loop.contiguous)},
                                     {"loops", ::toJson(loop.loops)}});
  return all;
}

std::string extension::toJson(const Description &description) {
  return llvm::formatv("{0}", llvm::json::Value(llvm::json::Object{
                                  {"loops", ::toJson(description.loops)},
                                  {"vector_bytes", description.vectorBytes},
                                  {"l1_bytes", description.l1Bytes},
                                  {"l2_bytes", description.l2Bytes},
                                  {"has_device", description.hasDevice}}));
}
