//===- nu-fc.cpp - flang, with Nu's plugin --------------------------------===//
//
// flang has no way to hand on a directive that it does not know. So it is given
// a marked copy of each source that has `!$nu` lines.
//
//===----------------------------------------------------------------------===//

#include "Driver.h"
#include "MarkFortran.h"

#include "Nu/Extensions/Library.h"
#include "Nu/Frontend/FortranMarkers.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"

using namespace llvm;
using namespace llvm::nu;

const char *const llvm::nu::driverName = "nu-fc";

namespace {
/// The marked copies of one command's sources, in a temporary folder.
class Copies {
public:
  explicit Copies(ArrayRef<const char *> arguments);
  Copies(const Copies &) = delete;
  ~Copies() {
    if (!folder.empty())
      std::ignore = sys::fs::remove_directories(folder);
  }

  /// The command line with each source that needs a copy replaced by it.
  Arguments substitute();
  bool isEmpty() const { return count == 0; }

  bool hasSources = false;
  bool hasErrors = false;
  /// Also true of a source that nu-fc has preprocessed.
  bool hasMarkers = false;
  /// Whether a source may have a module, which offers its procedures, or use
  /// one, which may have directives.
  bool hasModules = false;
  SmallVector<StringRef> includeFolders;
  StringRef moduleFolder = ".";

private:
  std::optional<SourceForm> findForm(StringRef path, StringRef language) const;
  std::optional<std::string> mark(StringRef path, SourceForm form);
  Included markIncluded(StringRef name, IncludeKind kind, StringRef includer,
                        SourceForm form);
  std::string write(StringRef path, StringRef text, bool needsNeighbours);
  void refuseHiddenDirectives(StringRef source, SourceForm form);

  ArrayRef<const char *> arguments;
  /// The `-D` and `-U` options.
  SmallVector<std::string> macros;
  /// Whether the current source includes a file that a macro names.
  bool hasHiddenInclude = false;
  std::optional<bool> isFixed;
  size_t fixedWidth = SourceForm().width;
  /// The files whose include lines are being followed.
  SmallVector<sys::fs::UniqueID> open;
  /// Those, and the ones that are done.
  SmallVector<sys::fs::UniqueID> followed;
  SmallString<64> folder;
  unsigned count = 0;
};
} // namespace

Copies::Copies(ArrayRef<const char *> arguments) : arguments(arguments) {
  StringRef previous;
  for (StringRef argument : arguments) {
    StringRef option = std::exchange(previous, argument);
    auto isValueOf = [&](StringRef name) {
      return option == name ||
             (argument.consume_front(name) && !argument.empty());
    };
    if (isValueOf("-I"))
      includeFolders.push_back(argument);
    else if (isValueOf("-D"))
      macros.push_back(("-D" + argument).str());
    else if (isValueOf("-U"))
      macros.push_back(("-U" + argument).str());
    else if (isValueOf("-J") || isValueOf("-module-dir"))
      moduleFolder = argument;
    else if (is_contained({"-ffixed-form", "-ffree-form"}, argument))
      isFixed = argument == "-ffixed-form";
    else if (argument.consume_front("-ffixed-line-length") &&
             (!to_integer(argument.substr(1), fixedWidth) || fixedWidth < 7))
      fixedWidth = StringRef::npos;
  }
}

/// Nothing unless `path` is Fortran, by its name or by the last `-x`.
std::optional<SourceForm> Copies::findForm(StringRef path,
                                           StringRef language) const {
  std::string suffix = sys::path::extension(path).lower();
  bool looksFixed =
      is_contained({".f", ".f77", ".for", ".fpp", ".ftn"}, StringRef(suffix));
  bool looksFree = is_contained(
      {".f90", ".f95", ".f03", ".f08", ".f18", ".cuf"}, StringRef(suffix));
  if (language == "none" ? !looksFixed && !looksFree
                         : !language.starts_with("f95"))
    return std::nullopt;
  return SourceForm{isFixed.value_or(looksFixed), fixedWidth};
}

/// Makes the empty folder `copy` look like the root, by symbolic links, but for
/// the way to `source`. Leaves in it the folder that stands for that of
/// `source`.
static std::error_code linkNeighbours(StringRef source,
                                      SmallVectorImpl<char> &copy) {
  SmallString<128> whole, real("/");
  StringRef home = sys::path::parent_path(source);
  std::error_code error = sys::fs::real_path(home.empty() ? "." : home, whole);
  sys::path::append(whole, sys::path::filename(source));
  StringRef way = sys::path::relative_path(whole);
  for (auto step = sys::path::begin(way); !error; ++step) {
    // A folder on the way may not be for us to list.
    std::error_code unlisted;
    for (sys::fs::directory_iterator entry(real, unlisted), end;
         entry != end && !unlisted && !error; entry.increment(unlisted))
      if (StringRef name = sys::path::filename(entry->path()); name != *step)
        error = sys::fs::create_link(entry->path(), copy + "/" + name);
    if (error || std::next(step) == sys::path::end(way))
      break;
    sys::path::append(real, *step);
    sys::path::append(copy, *step);
    error = sys::fs::create_directory(copy);
  }
  return error;
}

/// The copy keeps the file's name, from which flang derives others. It
/// `needsNeighbours` if it includes a file whose name only flang will know.
std::string Copies::write(StringRef path, StringRef text,
                          bool needsNeighbours) {
  std::error_code error;
  if (folder.empty())
    error = sys::fs::createUniqueDirectory("nu-fc", folder);
  SmallString<128> copy(folder);
  sys::path::append(copy, Twine(count++));
  if (!error)
    error = sys::fs::create_directory(copy);
  if (!error && needsNeighbours)
    error = linkNeighbours(path, copy);
  sys::path::append(copy, sys::path::filename(path));
  sys::RemoveFileOnSignal(copy);
  if (Error failure = error ? errorCodeToError(error)
                            : writeToOutput(copy, [&](raw_ostream &stream) {
                                stream << text;
                                return Error::success();
                              }))
    fail("cannot write a copy of '" + path +
         "': " + toString(std::move(failure)));
  return copy.str().str();
}

std::optional<std::string> Copies::mark(StringRef path, SourceForm form) {
  sys::fs::UniqueID file{};
  // What cannot be read is flang's to report.
  if (path != "-" &&
      (sys::fs::getUniqueID(path, file) || is_contained(open, file)))
    return std::nullopt;
  auto source = MemoryBuffer::getFileOrSTDIN(path);
  if (!source)
    return std::nullopt;
  open.push_back(file);
  followed.push_back(file);
  bool needsNeighbours = false;
  std::optional<std::string> marked =
      markFortran((*source)->getBuffer(), path, form,
                  [&](StringRef name, IncludeKind kind) {
                    needsNeighbours |= name.empty();
                    return markIncluded(name, kind, path, form);
                  });
  open.pop_back();
  hasHiddenInclude |= needsNeighbours;
  hasMarkers |=
      marked || (*source)->getBuffer().contains_insensitive("nu_marker") ||
      (*source)->getBuffer().contains_insensitive(FortranLayout::prefix);
  hasModules =
      hasModules ||
      any_of(scanFortran((*source)->getBuffer().ltrim("\xEF\xBB\xBF"), form),
             std::mem_fn(&FortranStatement::involvesModule));
  // A pipe cannot be read again.
  if (!marked && (path == "-" || !sys::fs::is_regular_file(path)))
    marked = (*source)->getBuffer();
  if (!marked)
    return std::nullopt;
  return write(path, *marked, needsNeighbours);
}

/// Searches as flang does: beside `includer`, in the current folder, and along
/// `-I`.
Included Copies::markIncluded(StringRef name, IncludeKind kind,
                              StringRef includer, SourceForm form) {
  // Preprocessing leaves these lines for the compilation that follows.
  if (kind == IncludeKind::Fortran && is_contained(arguments, StringRef("-E")))
    return {};
  SmallVector<StringRef> folders{""};
  if (kind != IncludeKind::Angled)
    folders.insert(folders.begin(), sys::path::parent_path(includer));
  folders.append(includeFolders);
  for (StringRef searched : folders) {
    SmallString<128> path(sys::path::is_absolute(name) ? "" : searched);
    sys::path::append(path, name);
    if (!sys::fs::exists(path) || sys::fs::is_directory(path))
      continue;
    if (std::optional<std::string> copy = mark(path, form))
      return {*copy, /*isCopy=*/true};
    std::ignore = sys::fs::make_absolute(path);
    return {path.str().str()};
  }
  return {};
}

/// A file that a macro names cannot be replaced by a copy. Only flang knows
/// which it is, and reports any other fault later.
void Copies::refuseHiddenDirectives(StringRef source, SourceForm form) {
  SmallString<64> output;
  if (sys::fs::createTemporaryFile("nu-fc", "i", output))
    fail("cannot create a temporary file");
  FileRemover remover(output);
  SmallVector<StringRef> command{NU_HOST_TOOLS "/flang", "-E", "-cpp",
                                 form.isFixed ? "-ffixed-form" : "-ffree-form"};
  append_range(command, macros);
  for (StringRef searched : includeFolders)
    command.append({"-I", searched});
  command.append({"-x", "f95-cpp-input", source});
  sys::ExecuteAndWait(command.front(), command, std::nullopt,
                      {"", output.str(), ""});
  auto preprocessed = MemoryBuffer::getFile(output);
  StringSet<> seen;
  for (StringRef line :
       split(preprocessed ? (*preprocessed)->getBuffer() : "", '\n')) {
    StringRef path = line.split('"').second.rsplit('"').first;
    if (!line.starts_with("#line") || !seen.insert(path).second)
      continue;
    auto file = MemoryBuffer::getFile(path);
    sys::fs::UniqueID identity{};
    if (!file || sys::fs::getUniqueID(path, identity) ||
        is_contained(followed, identity))
      continue;
    for (const FortranStatement &statement :
         scanFortran((*file)->getBuffer().ltrim("\xEF\xBB\xBF"), form)) {
      if (statement.kind != FortranStatement::Directive)
        continue;
      SmallString<128> real;
      std::ignore = sys::fs::real_path(path, real);
      errs() << real << ':' << statement.firstLine
             << ": error: this directive is in a file that a macro names; "
                "write the name in the '#include' line\n";
      hasErrors = true;
    }
  }
}

Arguments Copies::substitute() {
  Arguments added, kept;
  StringRef previous, language = "none";
  for (const char *argument : arguments) {
    StringRef text = argument, option = std::exchange(previous, argument);
    if (option == "-x" || (text.consume_front("-x") && !text.empty()))
      language = text;
    std::optional<SourceForm> form = findForm(argument, language);
    std::optional<std::string> copy =
        form && option != "-o" ? mark(argument, *form) : std::nullopt;
    kept.push_back(copy ? save(*copy) : argument);
    hasSources |= form.has_value();
    if (std::exchange(hasHiddenInclude, false) && form)
      refuseHiddenDirectives(kept.back(), *form);
    if (!copy)
      continue;
    added.append({"-mllvm", save("-nu-copy=" + *copy), "-mllvm",
                  save(Twine("-nu-copy=") + argument)});
  }
  added.append(kept);
  return added;
}

static bool links(ArrayRef<const char *> arguments) {
  return none_of(arguments, [](StringRef argument) {
    return is_contained({"-c", "-S", "-E", "-fsyntax-only"}, argument);
  });
}

static void addPlugin(const Request &request, const Copies &copies,
                      Arguments &command) {
  const char *plugin = request.findLibrary(NU_PLUGIN);
  // Loading it early makes its options known.
  command.append({save(Twine("-fpass-plugin=") + plugin), "-Xflang", "-load",
                  "-Xflang", plugin});
  for (const char *option : request.getPluginOptions())
    command.append({"-mllvm", option});
  command.append({"-mllvm", save("-nu-module-dir=" + copies.moduleFolder)});
  for (StringRef folder : copies.includeFolders)
    command.append({"-mllvm", save("-nu-module-path=" + folder)});
  if (any_of(expandResponseFiles(request.passed), [](StringRef flag) {
        return flag == "-fwrapv" || flag == "-fno-strict-overflow";
      }))
    command.append({"-mllvm", "-nu-wrapv"});
  if (request.needsMoreDebugInfo())
    command.append({"-Xflang", "-debug-info-kind=standalone"});
}

/// Lets `!$nu` lines name the user's own directives.
static void declareDirectives(const Request &request) {
  SmallVector<std::string> paths;
  StringRef schedule;
  for (StringRef option : request.pluginOptions)
    if (option.consume_front("--nu-load="))
      paths.emplace_back(option);
    else if (option.consume_front("--nu-schedule="))
      schedule = option;
  static mlir::nu::extension::Library library;
  if (auto fault = library.loadAll(paths, schedule)) {
    errs() << fault->toString() << '\n';
    exit(1);
  }
  library.declare();
}

int main(int argc, char **argv) {
  Request request(argc, argv);
  declareDirectives(request);
  Arguments expanded = expandResponseFiles(request.passed);
  Copies copies(expanded);
  Arguments substituted = copies.substitute();
  if (copies.hasErrors)
    return 1;

  Arguments command{NU_HOST_TOOLS "/flang"};
  if (copies.hasSources &&
      (copies.hasMarkers || copies.hasModules || request.optimizesForSpeed ||
       !request.pluginOptions.empty()))
    addPlugin(request, copies, command);
  if (links(expanded))
    request.addLibraries(command);
  command.append(copies.isEmpty() ? request.passed : substituted);
  if (copies.isEmpty())
    become(command);

  std::string error;
  int status =
      sys::ExecuteAndWait(command.front(), to_vector_of<StringRef>(command),
                          std::nullopt, {}, 0, 0, &error);
  if (status < 0)
    errs() << driverName << ": error: flang failed: " << error << '\n';
  return status < 0 ? 1 : status;
}
