//===- FortranDirectives.cpp - The syntax of a `!$nu` line ----------------===//

#include "FortranDirectives.h"

#include "FortranStatements.h"

#include "Nu/Dialect/Directives.h"

#include "llvm/Support/Regex.h"

namespace llvm::nu {

using mlir::nu::DirectiveInfo;
using mlir::nu::Fact;

/// Splits `text` at each `separator` outside brackets.
static SmallVector<StringRef> splitList(StringRef text, StringRef separator) {
  SmallVector<StringRef> parts;
  size_t start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    StringRef rest = text.substr(at);
    if (rest.front() == '(') {
      at += std::min(findClosingBracket(rest), rest.size());
    } else if (rest.starts_with_insensitive(separator)) {
      parts.push_back(text.slice(start, at).trim());
      start = at + separator.size();
    }
  }
  parts.push_back(text.substr(start).trim());
  return parts;
}

namespace {
/// `name` or `name(argument, ...)`.
struct Clause {
  std::string name;
  SmallVector<StringRef> arguments;
};

class DirectiveParser {
public:
  Error parse(StringRef text);

  SmallVector<MarkerCall, 0> calls;

private:
  Error parseOperands(const DirectiveInfo &info, Clause clause);
  Error parseFact(StringRef text);
  Error parseCallees(const Clause &clause);
  void start(const Twine &text) {
    calls.push_back({{FortranMarker::directive, text.str()}});
  }
  void pass(FortranMarker::Type type, StringRef expression) {
    calls.back().marker.types += static_cast<char>(type);
    calls.back().arguments.emplace_back(expression);
  }
};
} // namespace

static Expected<Clause> takeClause(StringRef &text) {
  Clause clause{
      text.take_while([](char c) { return isAlnum(c) || c == '_'; }).lower()};
  if (clause.name.empty())
    return createStringError("expected the name of a directive");
  text = text.drop_front(clause.name.size()).ltrim();
  if (!text.starts_with("("))
    return clause;
  size_t end = findClosingBracket(text);
  if (end == StringRef::npos)
    return createStringError("expected ')'");
  if (StringRef list = text.slice(1, end).trim(); !list.empty())
    clause.arguments = splitList(list, ",");
  if (is_contained(clause.arguments, ""))
    return createStringError("expected an argument");
  text = text.drop_front(end + 1).ltrim();
  return clause;
}

Error DirectiveParser::parseOperands(const DirectiveInfo &info, Clause clause) {
  start(info.name);
  if (info.name == "varies" && !clause.arguments.empty()) {
    SmallVector<StringRef> parts;
    if (!Regex("^(.+)[ \t]in[ \t](.+)$", Regex::IgnoreCase)
             .match(clause.arguments.front(), &parts))
      return createStringError(info.check(false, {}, {}).value_or(""));
    pass(FortranMarker::Integer, parts[1]);
    clause.arguments.front() = parts[2];
  }
  for (auto [position, argument] : enumerate(clause.arguments)) {
    std::string name = argument.lower();
    erase_if(name, isSpace);
    if (!info.takesNameAt(position) && name != info.keyword)
      pass(FortranMarker::Integer, argument);
    else if (Regex("^[a-z][a-z0-9_]*(%[a-z][a-z0-9_]*)*$").match(name))
      calls.back().marker.text += " " + name;
    else
      return createStringError("'" + info.name +
                               "' takes names of variables, such as 'a' or "
                               "'s%u'");
  }
  return Error::success();
}

Error DirectiveParser::parseFact(StringRef text) {
  StringRef rest = text;
  std::optional<Clause> clause = expectedToOptional(takeClause(rest));
  std::optional<Fact> fact =
      clause && rest.empty() && !clause->arguments.empty()
          ? mlir::nu::findFact(clause->name)
          : std::nullopt;
  if (!clause || !fact) {
    start("assume");
    pass(FortranMarker::Logical, text);
    return Error::success();
  }
  if (fact == Fact::Pure)
    return createStringError("'pure' is for C and C++; Nu inlines a Fortran "
                             "function that is defined in the same file");
  if (fact == Fact::NoAlias && clause->arguments.size() < 2)
    return createStringError("too few arguments for 'noalias'");
  start("assume " + clause->name);
  for (StringRef array : clause->arguments)
    pass(FortranMarker::Array, array);
  return Error::success();
}

Error DirectiveParser::parseCallees(const Clause &clause) {
  for (StringRef name : clause.arguments)
    if (!Regex("^[a-z][a-z0-9_]*$", Regex::IgnoreCase).match(name))
      return createStringError("'inline' takes the names of procedures");
  calls.push_back({{FortranMarker::inlineNamed,
                    StringRef(join(clause.arguments, " ")).lower()}});
  return Error::success();
}

Error DirectiveParser::parse(StringRef text) {
  if (Regex("^[ \t]*end[ \t]*inline[ \t]*$", Regex::IgnoreCase).match(text)) {
    calls.push_back({{FortranMarker::inlineEnd}});
    return Error::success();
  }
  do {
    text = text.ltrim();
    Expected<Clause> clause = takeClause(text);
    if (!clause)
      return clause.takeError();
    text.consume_front(",");
    if (clause->name == "inline" && !clause->arguments.empty()) {
      if (Error error = parseCallees(*clause))
        return error;
      continue;
    }
    if (const DirectiveInfo *info = mlir::nu::findDirective(clause->name)) {
      if (Error error = parseOperands(*info, *clause))
        return error;
      continue;
    }
    if (clause->name != "assume")
      return createStringError(
          mlir::nu::describeUnknownDirective(clause->name));
    if (clause->arguments.empty())
      return createStringError(
          "wrong arguments for 'assume'; write 'assume(fact, ...)'");
    for (StringRef argument : clause->arguments) {
      // Only `.and.` at the top of an expression joins separate facts.
      bool isConjunction =
          all_of(ArrayRef<StringRef>{".or.", ".eqv.", ".neqv.", ".xor."},
                 [&](StringRef loose) {
                   return splitList(argument, loose).size() == 1;
                 });
      for (StringRef fact : splitList(argument, isConjunction ? ".and." : ","))
        if (Error error = parseFact(fact))
          return error;
    }
  } while (!text.trim().empty());
  return Error::success();
}

Expected<SmallVector<MarkerCall, 0>> parseFortranDirectives(StringRef text) {
  DirectiveParser parser;
  if (Error error = parser.parse(text))
    return error;
  return std::move(parser.calls);
}

} // namespace llvm::nu
