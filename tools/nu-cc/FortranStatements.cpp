//===- FortranStatements.cpp - Where the statements of a source lie -------===//

#include "FortranStatements.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace llvm::nu {

size_t findClosingBracket(StringRef text) {
  int depth = 0;
  char quote = 0;
  for (auto [position, c] : enumerate(text)) {
    if (quote || c == '\'' || c == '"')
      quote = !quote ? c : c == quote ? '\0' : quote;
    else if ((depth += (c == '(') - (c == ')')) <= 0)
      return c == ')' && depth == 0 ? position : StringRef::npos;
  }
  return StringRef::npos;
}

static bool isNameCharacter(char c) { return isAlnum(c) || c == '_'; }

/// `text` without the name of its construct.
static StringRef dropConstructName(StringRef text) {
  StringRef rest = text.drop_while(isNameCharacter);
  return rest.starts_with(":") && !rest.starts_with("::") ? rest.drop_front()
                                                          : text;
}

/// `text` without what stands in its brackets.
static std::string getOutline(StringRef text) {
  std::string outline;
  while (!text.empty()) {
    outline += text.front();
    text = text.substr(text.front() == '(' ? findClosingBracket(text) : 1);
  }
  return outline;
}

FortranStatement::Role FortranStatement::getRole() const {
  if (kind != Code)
    return Plain;
  std::string kept = getOutline(dropConstructName(text));
  StringRef outline = kept;
  // Keywords are not reserved, and `do10i=1.5` assigns to a variable.
  if (outline.contains('='))
    return outline.starts_with("do") && outline.split('=').second.contains(',')
               ? OpensDo
               : Plain;
  if (outline.starts_with("do") && !outline.starts_with("double"))
    return OpensDo;
  if (outline == "if()then")
    return OpensIf;
  if (outline.starts_with("else"))
    return Else;
  for (StringRef construct : {"associate", "block", "critical", "do", "forall",
                              "if", "select", "where"})
    if (outline.starts_with(("end" + construct).str()))
      return Closes;
  return is_contained({"associate()", "block", "critical", "forall()",
                       "selectcase()", "selectrank()", "selecttype()",
                       "where()"},
                      outline)
             ? OpensOther
             : Plain;
}

bool FortranStatement::involvesModule() const {
  StringRef words = text;
  return kind == Code &&
         (words.starts_with("module") || words.starts_with("submodule(") ||
          words.starts_with("use")) &&
         words.count('=') == words.count("=>");
}

unsigned FortranStatement::getEndLabel() const {
  StringRef rest = dropConstructName(text).drop_front(2);
  unsigned number = 0;
  return rest.consumeInteger(10, number) ? 0 : number;
}

namespace {
class Scanner {
public:
  Scanner(StringRef source, SourceForm form) : source(source), form(form) {}
  std::vector<FortranStatement> run();

private:
  void scanLine();
  bool scanDirective();
  void scanFixedLine();
  void scanCode(StringRef code);
  FortranStatement &start(FortranStatement::Kind kind);
  void endAt(FortranStatement &statement, const char *end) const {
    statement.end = end - source.begin();
    statement.lastLine = number;
  }

  StringRef source;
  SourceForm form;
  std::vector<FortranStatement> statements;
  /// The current line, with any carriage return.
  StringRef line;
  unsigned number = 0;
  /// The statement that more code would continue.
  std::optional<size_t> open;
  bool isDirectiveOpen = false;
  char quote = 0;
};
} // namespace

FortranStatement &Scanner::start(FortranStatement::Kind kind) {
  FortranStatement &statement = statements.emplace_back();
  statement.kind = kind;
  statement.begin = line.begin() - source.begin();
  statement.firstLine = number;
  endAt(statement, line.end());
  return statement;
}

bool Scanner::scanDirective() {
  StringRef text = (form.isFixed ? line.take_front(form.width) : line).trim();
  bool isInFirstColumn = form.isFixed && text.begin() == line.begin();
  if (text.empty() ||
      !StringRef(isInFirstColumn ? "!*cC" : "!").contains(text.front()) ||
      !text.drop_front().starts_with_insensitive("$nu"))
    return false;
  text = text.drop_front(4);
  bool isContinued = std::exchange(isDirectiveOpen, false);
  bool followsDirective = !statements.empty() &&
                          statements.back().kind == FortranStatement::Directive;
  // Any mark in the sixth column continues a line of fixed form.
  if (isInFirstColumn && followsDirective && text.size() > 1 &&
      text[0] == ' ' && !isSpace(text[1]) &&
      !(isAlpha(text[1]) && text.size() > 2 && isAlpha(text[2]))) {
    isContinued |= text[1] != '0';
    text = text.drop_front(2);
  } else if (!text.empty() && isNameCharacter(text.front())) {
    return false;
  }
  text = text.split('!').first.trim();
  bool isJoined = text.consume_front("&");
  isDirectiveOpen = text.consume_back("&");
  FortranStatement &directive = (isContinued || isJoined) && followsDirective
                                    ? statements.back()
                                    : start(FortranStatement::Directive);
  directive.text += ((isJoined ? "" : " ") + text).str();
  endAt(directive, line.end());
  return true;
}

void Scanner::scanCode(StringRef code) {
  bool isContinued = form.isFixed;
  for (const char &c : code) {
    if (!quote && c == '!')
      break;
    if (!quote && isSpace(c))
      continue;
    if (StringRef rest = StringRef(&c + 1, code.end() - &c - 1).ltrim();
        !form.isFixed && c == '&' &&
        (rest.empty() || (!quote && rest.front() == '!'))) {
      isContinued = true;
      break;
    }
    if (!quote && c == ';') {
      if (open)
        endAt(statements[*std::exchange(open, std::nullopt)], &c);
      continue;
    }
    if (!open) {
      open = statements.size();
      start(FortranStatement::Code);
    }
    FortranStatement &statement = statements[*open];
    if (statement.text.empty() && isDigit(c))
      statement.label = statement.label * 10 + (c - '0');
    else
      statement.text += quote ? c : toLower(c);
    if (quote ? c == quote : c == '\'' || c == '"')
      quote = quote ? '\0' : c;
  }
  if (open)
    endAt(statements[*open], line.end());
  if (!isContinued) {
    open.reset();
    quote = 0;
  }
}

void Scanner::scanFixedLine() {
  constexpr size_t margin = 6;
  if (StringRef("*cCdD").contains(line.front()))
    return;
  // A tab ends the margin, and a digit after it marks a continuation.
  size_t tab = line.take_front(margin).find('\t');
  bool hasTab = tab != StringRef::npos;
  StringRef mark = line.substr(hasTab ? tab + 1 : margin - 1, 1).trim();
  bool isContinued =
      !mark.empty() && mark != "0" && (!hasTab || isDigit(mark.front()));
  StringRef label = line.take_front(hasTab ? tab : margin - 1);
  StringRef code =
      line.substr(hasTab ? tab + 1 + isContinued : margin, form.width - margin);
  if (label.contains('!') ||
      (!isContinued && (code.trim().empty() || code.trim().front() == '!')))
    return;
  if (!isContinued) {
    open.reset();
    quote = 0;
    scanCode(label);
  }
  scanCode(code);
}

void Scanner::scanLine() {
  StringRef text = line.trim();
  bool isInMarkColumn = form.isFixed && text.begin() == line.begin() + 5;
  if (text.empty() || (!isInMarkColumn && scanDirective()))
    return;
  if (text.front() == '#' && !isInMarkColumn)
    start(FortranStatement::Preprocessor).text = text.drop_front().ltrim();
  else if (form.isFixed)
    scanFixedLine();
  else if (text.front() != '!')
    scanCode(open && text.front() == '&' ? text.drop_front() : text);
}

std::vector<FortranStatement> Scanner::run() {
  for (StringRef next : split(source, '\n')) {
    line = next;
    ++number;
    scanLine();
  }
  return std::move(statements);
}

std::vector<FortranStatement> scanFortran(StringRef source, SourceForm form) {
  return Scanner(source, form).run();
}

} // namespace llvm::nu
