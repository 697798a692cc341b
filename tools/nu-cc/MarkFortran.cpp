//===- MarkFortran.cpp - `!$nu` lines become calls of markers -------------===//

#include "MarkFortran.h"

#include "FortranDirectives.h"

#include "Nu/Dialect/Directives.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

#include <map>

namespace llvm::nu {

using Statement = FortranStatement;

namespace {
class SourceMarker {
public:
  SourceMarker(StringRef source, StringRef path, SourceForm form)
      : source(source), form(form), statements(scanFortran(source, form)),
        path(path) {}

  std::optional<std::string> run(IncludeMarker markInclude);

private:
  void markDirective(const Statement &directive);
  bool moveLabel(const Statement &target, const Statement &directive);
  void markInline(const Statement &directive, StringRef names);
  const Statement *findEndInline(const Statement &directive) const;
  void markDeclaration(const Statement &directive, const MarkerCall &call);
  void markInclude(const Statement &statement, IncludeMarker markFile);
  void followLineMarker(const Statement &statement);
  const Statement *findCodeAfter(const Statement &statement) const;
  const Statement *findEnd(const Statement &opener) const;
  void insertCuts(const Statement &opener);
  bool insertCutsInIf(const Statement &target);
  void insertCall(const Statement &after, const MarkerCall &call, size_t first);
  void insertError(const Statement &directive, const Twine &message);
  std::string wrap(StringRef code) const;
  std::string placeAt(unsigned line) const;
  std::string write() const;

  StringRef source;
  SourceForm form;
  std::vector<Statement> statements;
  /// Where the source says that it comes from.
  std::string path;
  int lineShift = 0;

  struct Edit {
    std::string lines;
    /// The `#line` that the source goes on with.
    std::string resumption;
    bool replaces = false;
  };
  Edit &editAfter(const Statement &statement);
  std::map<const Statement *, Edit> edits;
  SmallPtrSet<const Statement *, 8> marked, cut, ended, unlabelled;
  bool isChanged = false;
};
} // namespace

std::string SourceMarker::placeAt(unsigned line) const {
  // A string of Fortran has no escapes.
  char quote = StringRef(path).contains('"') ? '\'' : '"';
  return formatv("#line {0} {1}{2}{1}\n", line + lineShift, quote, path);
}

SourceMarker::Edit &SourceMarker::editAfter(const Statement &statement) {
  Edit &edit = edits[&statement];
  bool endsLine = !source.substr(statement.end).starts_with(";");
  edit.resumption = placeAt(statement.lastLine + endsLine);
  return edit;
}

/// The lines of one statement. Only fixed form needs several, and they break
/// between tokens, which leaves macros whole.
std::string SourceMarker::wrap(StringRef code) const {
  constexpr size_t room = 64;
  std::string lines = "      ";
  while (form.isFixed && code.size() > room) {
    size_t last = code.take_front(room).find_last_of(" ,()/*+-");
    size_t length = last == StringRef::npos ? room : last + 1;
    lines += (code.take_front(length) + "\n     &").str();
    code = code.drop_front(length);
  }
  return (lines + code + "\n").str();
}

/// A block keeps the interface to itself, and may stand wherever a loop may.
void SourceMarker::insertCall(const Statement &after, const MarkerCall &call,
                              size_t first) {
  constexpr size_t maxLiteral = 40;
  std::string dummies = "n", declarations = wrap("integer(8), value :: n");
  std::string actuals = formatv("{0}_8", first);
  for (auto [position, type, argument] :
       enumerate(call.marker.types, call.arguments)) {
    bool isInteger = type == FortranMarker::Integer;
    bool isArray = type == FortranMarker::Array;
    dummies += formatv(", x{0}", position);
    declarations +=
        wrap(formatv("{0} :: x{1}",
                     isInteger ? "integer(8), value"
                     : isArray ? "type(*), dimension(..), intent(in)"
                               : "logical(1), value",
                     position)
                 .str());
    actuals += formatv(isInteger ? ", 0_8 + ({0})"
                       : isArray ? ", {0}"
                                 : ", logical({0}, 1)",
                       argument);
  }
  std::string callee = call.marker.getCallee(), name;
  for (size_t at = 0; at < callee.size(); at += maxLiteral)
    name += (at ? " // '" : "'") + callee.substr(at, maxLiteral) + "'";

  editAfter(after).lines += wrap("block") + wrap("interface") +
                            wrap("pure subroutine nu_marker(" + dummies +
                                 ") bind(c, name=" + name + ")") +
                            declarations + wrap("end subroutine") +
                            wrap("end interface") + placeAt(after.firstLine) +
                            wrap("call nu_marker(" + actuals + ")") +
                            wrap("end block");
  isChanged = true;
}

void SourceMarker::insertError(const Statement &directive,
                               const Twine &message) {
  editAfter(directive).lines +=
      (placeAt(directive.firstLine) + "#error " + message + "\n").str();
  isChanged = true;
}

const Statement *SourceMarker::findCodeAfter(const Statement &statement) const {
  const Statement *end = statements.data() + statements.size();
  const Statement *next = std::find_if(&statement + 1, end, [](auto &other) {
    return other.kind == Statement::Code;
  });
  return next == end ? nullptr : next;
}

/// The last statement of the construct that `opener` starts, which is `opener`
/// itself if it starts none. Null if it has no end.
const Statement *SourceMarker::findEnd(const Statement &opener) const {
  // For each open construct, the label that ends it.
  SmallVector<unsigned> open;
  for (const Statement *next = &opener; next; next = findCodeAfter(*next)) {
    Statement::Role role = next->getRole();
    size_t depth = open.size();
    while (next->label && !open.empty() && open.back() == next->label)
      open.pop_back();
    if (role == Statement::Closes && depth == open.size() && !open.empty())
      open.pop_back();
    else if (is_contained({Statement::OpensIf, Statement::OpensOther}, role))
      open.push_back(0);
    else if (role == Statement::OpensDo)
      open.push_back(next->getEndLabel());
    if (open.empty())
      return next;
  }
  return nullptr;
}

/// Numbers the gaps between the statements of the block after `opener`.
void SourceMarker::insertCuts(const Statement &opener) {
  const Statement *end = findEnd(opener);
  if (!end || !cut.insert(&opener).second)
    return;
  const Statement *last = findEnd(*findCodeAfter(opener));
  for (size_t count = 1; last && last < end; ++count) {
    const Statement &next = *findCodeAfter(*last);
    if (is_contained({Statement::Else, Statement::Closes}, next.getRole()) ||
        (&next == end && next.text == "continue"))
      return;
    insertCall(*last, {{FortranMarker::cut}}, count);
    last = findEnd(next);
  }
}

/// Cuts `target` if it is an `if`, or else the first among its statements.
bool SourceMarker::insertCutsInIf(const Statement &target) {
  const Statement *end = findEnd(target), *next = &target;
  while (next && next < end && next->getRole() != Statement::OpensIf) {
    const Statement *last = next == &target ? next : findEnd(*next);
    next = last ? findCodeAfter(*last) : nullptr;
  }
  if (!next || next >= end)
    return false;
  insertCuts(*next);
  return true;
}

/// The `end inline` that comes before any other `inline` with names, or null.
const Statement *SourceMarker::findEndInline(const Statement &directive) const {
  for (const Statement &next :
       drop_begin(statements, &directive - statements.data() + 1)) {
    if (next.kind != Statement::Directive)
      continue;
    for (const MarkerCall &call :
         expectedToOptional(parseFortranDirectives(next.text))
             .value_or(SmallVector<MarkerCall, 0>())) {
      if (call.marker.kind == FortranMarker::inlineEnd)
        return &next;
      if (call.marker.kind == FortranMarker::inlineNamed)
        return nullptr;
    }
  }
  return nullptr;
}

void SourceMarker::markInline(const Statement &directive, StringRef names) {
  const Statement *first = findCodeAfter(directive);
  const Statement *last = names.empty() ? nullptr : findEndInline(directive);
  if (last)
    ended.insert(last);
  else if (first && !is_contained({Statement::Else, Statement::Closes},
                                  first->getRole()))
    last = findEnd(*first);
  if (!last)
    return insertError(directive, "'inline' must stand before a statement");
  size_t number = &directive - statements.data();
  insertCall(directive, {{FortranMarker::inlineNamed, names.str()}}, number);
  insertCall(*last, {{FortranMarker::inlineEnd}}, number);
}

void SourceMarker::markDeclaration(const Statement &directive,
                                   const MarkerCall &call) {
  for (StringRef name : drop_begin(split(call.marker.text, ' '))) {
    if (name.contains('%'))
      return insertError(directive, "on a declaration, '" + call.getName() +
                                        "' takes variables, not components");
    std::string value = FortranLayout{call.getName().str(), name.str(),
                                      directive.firstLine + lineShift}
                            .getValue();
    // A unit may use modules that have the same directive on the same line.
    uint64_t key = xxh3_64bits((sys::path::filename(path) + value).str());

    editAfter(directive).lines +=
        placeAt(directive.firstLine) +
        wrap(formatv("character(*), parameter :: {0}{1:x-} = '{2}'",
                     FortranLayout::prefix, key, value)
                 .str());
    isChanged = true;
  }
}

/// A jump to the label of `target` must pass the markers in front of it.
bool SourceMarker::moveLabel(const Statement &target,
                             const Statement &directive) {
  if (!target.label || !unlabelled.insert(&target).second)
    return true;
  editAfter(directive).lines += formatv("{0,-5} continue\n", target.label);
  return std::none_of(&directive, &target, [](const Statement &between) {
    return between.kind == Statement::Preprocessor;
  });
}

void SourceMarker::markDirective(const Statement &directive) {
  auto calls = parseFortranDirectives(directive.text);
  if (!calls)
    return insertError(directive, toString(calls.takeError()));
  const Statement *target = findCodeAfter(directive);
  Statement::Role role = target ? target->getRole() : Statement::Closes;
  for (MarkerCall &call : *calls) {
    StringRef name = call.getName();
    if (call.marker.kind == FortranMarker::inlineEnd) {
      if (!ended.contains(&directive))
        insertError(directive, "'end inline' follows no 'inline' with names");
      continue;
    }
    bool hasCallees = call.marker.kind == FortranMarker::inlineNamed;
    if (hasCallees || (name == "inline" && role != Statement::OpensDo)) {
      markInline(directive, hasCallees ? call.marker.text : "");
      continue;
    }
    if (mlir::nu::changesLayout(name) && role != Statement::OpensDo &&
        name != call.marker.text) {
      markDeclaration(directive, call);
      continue;
    }
    if (name == "distribute_if" && role == Statement::OpensIf)
      call.marker.kind = FortranMarker::inner;
    else if (role != Statement::OpensDo)
      return insertError(directive,
                         "'" + name + "' must stand before a 'do' loop");
    if (!moveLabel(*target, directive))
      return insertError(directive, "a preprocessor line stands between '" +
                                        name +
                                        "' and a label; move the label "
                                        "to a 'continue' before the directive");
    size_t loop = target - statements.data();
    insertCall(directive, call, loop);
    if (role == Statement::OpensDo && marked.insert(target).second)
      insertCall(*target, {{FortranMarker::body}}, loop);
    if (name == "distribute" && !call.arguments.empty())
      insertCuts(*target);
    if (name == "distribute_if" && !insertCutsInIf(*target))
      return insertError(directive, "'distribute_if' finds no 'if' construct "
                                    "among the statements of the loop");
  }
}

void SourceMarker::markInclude(const Statement &statement,
                               IncludeMarker markFile) {
  bool isPreprocessed = statement.kind == Statement::Preprocessor;
  StringRef name = statement.text;
  if (isPreprocessed && name.contains_insensitive("__has_include"))
    markFile("", IncludeKind::Quoted);
  if (!name.consume_front_insensitive("include"))
    return;
  name = name.ltrim();
  if (name.empty() || !StringRef("'\"<").contains(name.front())) {
    if (isPreprocessed)
      markFile("", IncludeKind::Quoted);
    return;
  }
  char quote = name.front() == '<' ? '>' : name.front();
  Included file = markFile(name.drop_front().split(quote).first,
                           !isPreprocessed ? IncludeKind::Fortran
                           : quote == '>'  ? IncludeKind::Angled
                                           : IncludeKind::Quoted);
  if (file.path.empty())
    return;
  // Each keeps its form, since macros do not reach into Fortran's own includes.
  quote = StringRef(file.path).contains('"') ? '\'' : '"';
  Edit &edit = editAfter(statement);
  edit.lines =
      formatv("{0}{1}include {2}{3}{2}\n", placeAt(statement.firstLine),
              isPreprocessed ? "#" : "      ", quote, file.path);
  edit.replaces = true;
  isChanged |= file.isCopy;
}

void SourceMarker::followLineMarker(const Statement &statement) {
  SmallVector<StringRef> parts;
  int line = 0;
  if (Regex("^(line)?[ \t]*([0-9]+)[ \t]*(\"(.*)\")?")
          .match(statement.text, &parts) &&
      to_integer(parts[2], line, 10)) {
    lineShift = line - static_cast<int>(statement.lastLine) - 1;
    if (!parts[4].empty())
      path = parts[4];
  }
  // The lines that were added to a branch may have been skipped.
  if (StringRef text = statement.text;
      text.starts_with("el") || text.starts_with("endif"))
    editAfter(statement);
}

std::string SourceMarker::write() const {
  SmallVector<const Statement *> order(make_first_range(edits));
  sort(order, [](auto *a, auto *b) { return a->end < b->end; });
  std::string blanked = source.str();
  for (const Statement *statement : unlabelled)
    for (size_t at = statement->begin;
         at < statement->end && !isAlpha(blanked[at]); ++at)
      if (isDigit(blanked[at]))
        blanked[at] = ' ';
  StringRef kept = blanked;
  std::string text;
  size_t done = 0;
  for (const Statement *statement : order) {
    const Edit &edit = edits.at(statement);
    text += kept.slice(done, edit.replaces ? statement->begin : statement->end);
    text += "\n" + edit.lines + edit.resumption;
    done = statement->end + 1;
    // What follows a `;` keeps its column.
    if (source.substr(statement->end).starts_with(";"))
      text.append(statement->end - source.rfind('\n', statement->end), ' ');
  }
  return (text + kept.substr(done)).str();
}

std::optional<std::string> SourceMarker::run(IncludeMarker markFile) {
  std::string start = placeAt(1);
  for (const Statement &statement : statements) {
    if (statement.kind == Statement::Directive)
      markDirective(statement);
    else
      markInclude(statement, markFile);
    if (statement.kind == Statement::Preprocessor)
      followLineMarker(statement);
  }
  if (!isChanged)
    return std::nullopt;
  return start + write();
}

std::optional<std::string> markFortran(StringRef source, StringRef path,
                                       SourceForm form,
                                       IncludeMarker markInclude) {
  source.consume_front("\xEF\xBB\xBF");
  return SourceMarker(source, path, form).run(markInclude);
}

} // namespace llvm::nu
