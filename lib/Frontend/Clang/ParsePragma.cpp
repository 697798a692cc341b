//===- ParsePragma.cpp - The syntax of a `#pragma nu` line ----------------===//

#include "ParsePragma.h"

#include "Messages.h"

#include "Nu/Dialect/Directives.h"

namespace clang::nu {

using llvm::failure;
using llvm::FailureOr;
using llvm::LogicalResult;
using llvm::success;
using mlir::nu::DirectiveInfo;
using mlir::nu::KernelDirectiveInfo;
using Tokens = ArrayRef<Token>;

/// The spelling of an identifier or keyword, and empty for any other token.
static StringRef getWord(const Token &token) {
  const IdentifierInfo *word =
      token.isAnnotation() ? nullptr : token.getIdentifierInfo();
  return word ? word->getName() : "";
}

bool namesDirective(const Token &token) {
  StringRef word = getWord(token);
  return word == "assume" || mlir::nu::findDirective(word) ||
         mlir::nu::findKernelDirective(word);
}

namespace {
class PragmaParser {
public:
  explicit PragmaParser(Preprocessor &preprocessor)
      : preprocessor(preprocessor) {}

  LogicalResult parseDirective(Tokens &rest);

  std::vector<WrittenDirective> directives;

private:
  LogicalResult parseArguments(Tokens &rest, SmallVectorImpl<Tokens> &list);
  LogicalResult parseOperands(const DirectiveInfo &info,
                              MutableArrayRef<Tokens> arguments);
  LogicalResult parseOperands(const KernelDirectiveInfo &info,
                              const Token &name, ArrayRef<Tokens> arguments);
  bool readExtents(Tokens tokens, StringRef word);
  bool readOptionName(Tokens tokens);
  LogicalResult parseName(Tokens tokens);
  LogicalResult parseCallees(ArrayRef<Tokens> arguments);
  LogicalResult parseCondition(Tokens tokens);
  LogicalResult parseFact(Tokens tokens);
  LogicalResult fail(const Token &token, const Twine &text) {
    return emitError(preprocessor.getDiagnostics(), token.getLocation(), text);
  }

  Preprocessor &preprocessor;
};
} // namespace

/// Takes a list in parentheses off `rest`, if it starts with one.
LogicalResult PragmaParser::parseArguments(Tokens &rest,
                                           SmallVectorImpl<Tokens> &list) {
  if (!rest.front().is(tok::l_paren))
    return success();
  const Token *start = rest.begin() + 1;
  int depth = 0;
  for (const Token &token : rest.drop_front()) {
    if (depth == 0 && token.isOneOf(tok::comma, tok::r_paren)) {
      if (start != &token)
        list.emplace_back(start, &token);
      else if (token.is(tok::comma) || !list.empty())
        return fail(token, "expected an argument");
      start = &token + 1;
      if (token.is(tok::comma))
        continue;
      rest = Tokens(start, rest.end());
      return success();
    }
    depth += token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace);
    depth -= token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace);
    if (depth < 0 || token.is(tok::semi))
      return fail(token, "expected ')'");
  }
  return fail(rest.back(), "expected ')'");
}

/// `a`, `p.x` or `s->data`.
LogicalResult PragmaParser::parseName(Tokens tokens) {
  std::string name;
  for (auto [position, token] : llvm::enumerate(tokens)) {
    bool fits = position % 2 == 0 ? token.is(tok::identifier)
                                  : token.isOneOf(tok::period, tok::arrow);
    if (!fits || (position % 2 == 1 && position + 1 == tokens.size()))
      return fail(token, "'" + directives.back().words.front() +
                             "' takes names of variables, such as 'a', 'p.x' "
                             "or 's->data'");
    name += preprocessor.getSpelling(token);
  }
  directives.back().words.push_back(name);
  return success();
}

LogicalResult PragmaParser::parseOperands(const DirectiveInfo &info,
                                          MutableArrayRef<Tokens> arguments) {
  WrittenDirective &directive = directives.back();
  if (info.name == "varies" && !arguments.empty()) {
    Tokens &first = arguments.front();
    Tokens value = first.drop_back();
    while (!value.empty() && getWord(value.back()) != "in")
      value = value.drop_back();
    if (value.size() < 2)
      return fail(first.front(),
                  *info.check(/*hasValue=*/false, /*numbers=*/{}, {}));
    directive.expressions.push_back(value.drop_back());
    first = first.drop_front(value.size());
  }
  for (auto [position, argument] : llvm::enumerate(arguments)) {
    bool isKeyword = argument.size() == 1 && !info.keyword.empty() &&
                     getWord(argument.front()) == info.keyword;
    if (!info.takesNameAt(position) && !isKeyword)
      directive.expressions.push_back(argument);
    else if (failed(parseName(argument)))
      return failure();
  }
  return success();
}

/// `f` or `space::f`.
LogicalResult PragmaParser::parseCallees(ArrayRef<Tokens> arguments) {
  for (Tokens tokens : arguments) {
    std::string name;
    for (auto [position, token] : llvm::enumerate(tokens)) {
      if (!token.is(position % 2 == 0 ? tok::identifier : tok::coloncolon) ||
          tokens.size() % 2 == 0)
        return fail(token, "'inline' takes the names of functions");
      name += preprocessor.getSpelling(token);
    }
    directives.back().words.push_back(name);
  }
  return success();
}

/// The `f` of `f(...)` at the start of `tokens`, or an empty string.
static StringRef getCallee(Tokens tokens) {
  return tokens.size() > 1 && tokens[1].is(tok::l_paren) ? getWord(tokens[0])
                                                         : "";
}

/// `grid(x, y)`. The number of extents becomes one of the directive's words.
bool PragmaParser::readExtents(Tokens tokens, StringRef word) {
  SmallVector<Tokens> extents;
  if (getCallee(tokens) != word)
    return false;
  tokens = tokens.drop_front();
  if (failed(parseArguments(tokens, extents)))
    return false;
  directives.back().words.push_back(std::to_string(extents.size()));
  directives.back().expressions.append(extents);
  return tokens.empty() && !extents.empty() && extents.size() <= 3;
}

bool PragmaParser::readOptionName(Tokens tokens) {
  if (tokens.size() != 1 || !tokens.front().is(tok::string_literal))
    return false;
  std::string spelling = preprocessor.getSpelling(tokens.front());
  StringRef name = StringRef(spelling).drop_front().drop_back();
  directives.back().words.emplace_back(name);
  return mlir::nu::isOptionName(name);
}

LogicalResult PragmaParser::parseOperands(const KernelDirectiveInfo &info,
                                          const Token &name,
                                          ArrayRef<Tokens> arguments) {
  WrittenDirective &directive = directives.back();
  bool fits = arguments.empty();
  if (info.name == "team") {
    directive.expressions.assign(arguments);
    fits = arguments.size() == 2;
  } else if (info.name == "call") {
    directive.expressions.assign(arguments.take_front());
    fits = arguments.size() == 3 && readExtents(arguments[1], "grid") &&
           readExtents(arguments[2], "group");
  } else if (info.name == "config") {
    fits = arguments.size() == 1 && readOptionName(arguments.front());
  } else if (info.form.ends_with("...)")) {
    fits = !arguments.empty() && llvm::all_of(arguments, [](Tokens variable) {
      return variable.size() == 1 && variable.front().is(tok::identifier);
    });
    for (Tokens variable : arguments)
      directive.words.emplace_back(getWord(variable.front()));
  }
  if (fits)
    return success();
  return fail(name, llvm::formatv("wrong arguments for '{0}'; write '{1}'",
                                  info.name, info.form));
}

static bool startsNamedFact(Tokens tokens) {
  return !getCallee(tokens).empty() && mlir::nu::findFact(getCallee(tokens));
}

LogicalResult PragmaParser::parseCondition(Tokens tokens) {
  // Clang would only say that it knows no such function. In C++ it may yet find
  // one, further down in the class.
  const Token &first = tokens.front();
  if (!preprocessor.getLangOpts().CPlusPlus && !getCallee(tokens).empty() &&
      first.is(tok::identifier) &&
      !first.getIdentifierInfo()->getFETokenInfo() &&
      !first.getIdentifierInfo()->getBuiltinID())
    return fail(first, mlir::nu::describeUnknown(
                           "fact", getWord(first),
                           {"distinct", "noalias", "nonnegative", "pure"}));
  size_t end = 1;
  while (end < tokens.size() && !(tokens[end].is(tok::ampamp) &&
                                  startsNamedFact(tokens.drop_front(end + 1))))
    ++end;
  directives.back().expressions.push_back(tokens.take_front(end));
  return end < tokens.size() ? parseFact(tokens.drop_front(end + 1))
                             : success();
}

LogicalResult PragmaParser::parseFact(Tokens tokens) {
  WrittenDirective &fact = directives.emplace_back(
      WrittenDirective{tokens.front().getLocation(), {"assume"}});
  if (!startsNamedFact(tokens))
    return parseCondition(tokens);
  StringRef kind = getCallee(tokens);
  Tokens rest = tokens.drop_front();
  fact.words.emplace_back(kind);
  if (failed(parseArguments(rest, fact.expressions)))
    return failure();
  if (fact.expressions.size() < (kind == "noalias" ? 2 : 1))
    return fail(tokens.front(), "too few arguments for '" + kind + "'");
  if (rest.empty())
    return success();
  if (!rest.front().is(tok::ampamp) || rest.size() == 1)
    return fail(rest.front(), "expected ',' and another fact, or ')'");
  return parseFact(rest.drop_front());
}

LogicalResult PragmaParser::parseDirective(Tokens &rest) {
  const Token &name = rest.consume_front();
  if (getWord(name).empty())
    return fail(name, "expected the name of a directive");
  if (!namesDirective(name))
    return fail(name, mlir::nu::describeUnknownDirective(getWord(name)));
  SmallVector<Tokens> arguments;
  if (failed(parseArguments(rest, arguments)))
    return failure();

  if (const DirectiveInfo *info = mlir::nu::findDirective(getWord(name))) {
    directives.push_back({name.getLocation(), {info->name.str()}});
    return info->name == "inline" ? parseCallees(arguments)
                                  : parseOperands(*info, arguments);
  }
  if (const auto *info = mlir::nu::findKernelDirective(getWord(name))) {
    directives.push_back({name.getLocation(), {info->name.str()}});
    return parseOperands(*info, name, arguments);
  }
  if (arguments.empty())
    return fail(name,
                "wrong arguments for 'assume'; write 'assume(fact, ...)'");
  return success(llvm::all_of(
      arguments, [&](Tokens fact) { return succeeded(parseFact(fact)); }));
}

FailureOr<std::vector<WrittenDirective>> parsePragma(Preprocessor &preprocessor,
                                                     Tokens line) {
  PragmaParser parser(preprocessor);
  do {
    if (failed(parser.parseDirective(line)))
      return failure();
    if (line.front().is(tok::comma))
      line.consume_front();
  } while (!line.front().is(tok::eod));
  return std::move(parser.directives);
}

} // namespace clang::nu
