//===- Parse.cpp - The syntax of definitions ------------------------------===//

#include "Cursor.h"

#include "Nu/Dialect/Directives.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::extension;

constexpr unsigned maxNesting = 64, maxParts = 1000;

bool extension::startsDefinition(StringRef line) {
  static const llvm::Regex start(
      "^(directive|rule|strategy|template)[ \t]+[^ \t:,]");
  return start.match(line.take_until([](char c) { return c == '\n'; }));
}

bool extension::startsNest(StringRef line) {
  // A step has a colon after its label.
  static const llvm::Regex start("^([0-9]+[ \t]+)?nests?[ \t]+[^ \t:,(]");
  return start.match(line.take_until([](char c) { return c == '\n'; }));
}

static std::optional<Strategy::Kind> findCombinator(StringRef name) {
  using enum Strategy::Kind;
  return llvm::StringSwitch<std::optional<Strategy::Kind>>(name)
      .Case("try", Try)
      .Case("repeat", Repeat)
      .Case("all", All)
      .Case("one", One)
      .Case("top_down", TopDown)
      .Case("bottom_up", BottomUp)
      .Default(std::nullopt);
}

namespace {
class Parser : public Cursor {
public:
  using Cursor::Cursor;

  Definition parseDefinition();
  void parseName(Definition &definition);
  void parseParameters(Definition &definition);
  Strategy parseLines();

private:
  /// Counts one more part of a definition, which lasts as long as the result.
  auto enter() {
    if (++nesting > maxNesting || ++parts > maxParts)
      fail("a definition may have " + Twine(maxParts) + " parts, nested " +
           Twine(maxNesting) + " deep");
    return llvm::scope_exit([this] { --nesting; });
  }
  /// Reads the rest of `(item, ...)`.
  void parseList(function_ref<void()> parseItem);
  int64_t parseInteger();

  Expression parseOperand();
  Expression parseBinary(size_t level);
  Expression parseExpression();
  Rule parseRule();

  Strategy parseCall();
  Strategy parseChain();
  Strategy parseSeparated(Strategy::Kind kind);
  void parseAttachment(Definition &definition);

  unsigned nesting = 0, parts = 0;
};
} // namespace

void Parser::parseList(function_ref<void()> parseItem) {
  if (accept(")"))
    return;
  do
    parseItem();
  while (accept(","));
  expect(")");
}

int64_t Parser::parseInteger() {
  int64_t sign = accept("-") ? -1 : 1, number = 0;
  StringRef digits = peek().take_while(llvm::isDigit);
  if (digits.getAsInteger(10, number) || number > maxNumber)
    fail("expected a number up to " + Twine(maxNumber));
  take(digits.size());
  return sign * number;
}

//===----------------------------------------------------------------------===//
// Expressions and rules
//===----------------------------------------------------------------------===//

Expression Parser::parseOperand() {
  using enum Expression::Kind;
  auto part = enter();
  if (accept("(")) {
    Expression inner = parseExpression();
    expect(")");
    return inner;
  }
  if (accept("$"))
    return {Hole, expectWord("the name of a hole")};
  static const llvm::Regex number("^-?[0-9]+(\\.[0-9]*)?([eE][-+]?[0-9]+)?");
  if (SmallVector<StringRef> found; number.match(peek().take_front(80), &found))
    return {Number, take(found[0].size()).str()};
  if (accept("-"))
    return {Operation, "-", {parseOperand()}};
  Expression name{Name, expectWord("an expression")};
  if (accept("(")) {
    name.kind = Operation;
    parseList([&] { name.operands.push_back(parseExpression()); });
  }
  return name;
}

Expression Parser::parseBinary(size_t level) {
  // C's, from the loosest.
  static constexpr StringLiteral levels[] = {
      "|", "^", "&", "== !=", "<= >= < >", "<< >>", "+ -", "* / %"};
  if (level == std::size(levels))
    return parseOperand();
  Expression left = parseBinary(level + 1);
  while (!peek().starts_with("->")) {
    auto operators = llvm::split(levels[level], ' ');
    auto found = llvm::find_if(
        operators, [&](StringRef spelling) { return accept(spelling); });
    if (found == operators.end())
      break;
    left = {Expression::Kind::Operation,
            (*found).str(),
            {left, parseBinary(level + 1)}};
  }
  return left;
}

Expression Parser::parseExpression() {
  Expression condition = parseBinary(0);
  if (!accept("?"))
    return condition;
  auto part = enter();
  Expression chosen = parseExpression();
  expect(":");
  return {
      Expression::Kind::Operation, "?", {condition, chosen, parseExpression()}};
}

static void forEachPart(const Expression &expression,
                        function_ref<void(const Expression &)> visit) {
  visit(expression);
  for (const Expression &operand : expression.operands)
    forEachPart(operand, visit);
}

Rule Parser::parseRule() {
  // Only holes reach the program's values, so no name can be captured.
  llvm::StringSet<> holes;
  auto parseQuoted = [&](bool isPattern) {
    skipLines();
    Place start = getPlace();
    Expression quoted = parseExpression();
    forEachPart(quoted, [&](const Expression &part) {
      if (part.kind == Expression::Kind::Name)
        fail(start, "a rule cannot name the variable '" + part.text +
                        "'; write a hole, as in '$" + part.text + "'");
      else if (part.kind == Expression::Kind::Hole && isPattern)
        holes.insert(part.text);
      else if (part.kind == Expression::Kind::Hole &&
               !holes.contains(part.text))
        fail(start, "the pattern has no hole '$" + part.text + "'");
    });
    skipLines();
    return quoted;
  };
  Rule rule;
  rule.pattern = parseQuoted(true);
  expect("->");
  rule.replacement = parseQuoted(false);
  if (acceptWord("where"))
    do
      rule.conditions.push_back(parseQuoted(false));
    while (accept(","));
  return rule;
}

//===----------------------------------------------------------------------===//
// Strategies
//===----------------------------------------------------------------------===//

Strategy Parser::parseCall() {
  auto part = enter();
  Strategy call{Strategy::Kind::Call, getPlace()};
  std::optional<Strategy::Kind> combinator = findCombinator(peekWord());
  if (combinator || peek().starts_with("(")) {
    take(peekWord().size());
    expect("(");
    call.kind = combinator.value_or(Strategy::Kind::Sequence);
    call.parts.push_back(parseSeparated(Strategy::Kind::Choice));
    expect(")");
    return call;
  }
  call.name = expectWord("a directive, a step or a rule");
  if (peek().starts_with(",") || peek().starts_with(":")) {
    call.labels = {call.name};
    while (accept(","))
      call.labels.push_back(expectWord("the label of a loop"));
    expect(":");
    call.name = expectWord("a step");
  }
  if (accept("("))
    parseList([&] { call.arguments.push_back(parseExpression()); });
  return call;
}

static Strategy unwrap(Strategy group) {
  return group.parts.size() == 1 ? group.parts.front() : group;
}

/// As in a pragma, the rightmost applies first.
Strategy Parser::parseChain() {
  Strategy chain{Strategy::Kind::Sequence, getPlace()};
  do
    chain.parts.insert(chain.parts.begin(), parseCall());
  while (!peekWord().empty());
  return unwrap(chain);
}

/// `a; b | c` is a choice between a sequence and `c`.
Strategy Parser::parseSeparated(Strategy::Kind kind) {
  bool isChoice = kind == Strategy::Kind::Choice;
  Strategy group{kind, getPlace()};
  do {
    skipLines();
    group.parts.push_back(isChoice ? parseSeparated(Strategy::Kind::Sequence)
                                   : parseChain());
  } while (accept(isChoice ? "|" : ";"));
  return unwrap(group);
}

Strategy Parser::parseLines() {
  Strategy lines{Strategy::Kind::Sequence, getPlace()};
  for (skipLines();
       !peek().empty() && !startsDefinition(peek()) && !startsNest(peek());
       skipLines()) {
    Strategy line = parseSeparated(Strategy::Kind::Choice);
    llvm::append_range(lines.parts, line.kind == Strategy::Kind::Sequence
                                        ? ArrayRef(line.parts)
                                        : ArrayRef(line));
    if (!isAtEndOfLine())
      fail("expected ';', '|' or the end of the line");
  }
  return lines;
}

//===----------------------------------------------------------------------===//
// Headings
//===----------------------------------------------------------------------===//

void Parser::parseName(Definition &definition) {
  definition.place = getPlace();
  StringRef name = definition.name = expectWord("a name");
  // Fortran knows no case.
  if (name.contains('.') || name != name.lower())
    fail(definition.place, "a name has small letters, digits and '_'");
  if (isBuiltInDirective(name) || findCombinator(name) || name == "auto")
    fail(definition.place, "'" + name + "' is built in; choose another name");
  definition.form = name;
}

void Parser::parseParameters(Definition &definition) {
  if (!accept("("))
    return;
  SmallVector<std::string> all;
  parseList([&] {
    bool isArray = acceptWord("array");
    Place start = getPlace();
    std::string name = expectWord("a parameter");
    if (llvm::is_contained(all, name))
      fail(start, "there are two parameters '" + name + "'");
    bool isRest = !isArray && accept("...");
    bool hasDefault = !isArray && !isRest && accept("=");
    if (!definition.rest.empty() || (isArray && !definition.numbers.empty()) ||
        (!definition.defaults.empty() && !isRest && !hasDefault))
      fail(start, "arrays come first, then numbers, those with defaults, and "
                  "one with '...'");
    if (hasDefault)
      definition.defaults.push_back(parseInteger());
    if (isRest)
      definition.rest = name;
    else
      (isArray ? definition.arrays : definition.numbers).push_back(name);
    all.push_back(name);
  });
  if (!all.empty())
    definition.form += "(" + llvm::join(all, ", ") +
                       (definition.rest.empty() ? ")" : ", ...)");
}

/// `for PATTERN(parameters) at 1.2 if device`
void Parser::parseAttachment(Definition &definition) {
  Attachment &attachment = definition.attachment.emplace();
  if (!acceptWord("for"))
    fail("expected 'for' and a function, as in 'for diffuse*(u, v)'");
  StringRef pattern = peek().substr(0, peek().find_first_of("( \t\r\n"));
  attachment.text = std::make_shared<std::string>(pattern);
  if (llvm::Error error = llvm::GlobPattern::create(*attachment.text, maxParts)
                              .moveInto(attachment.function))
    fail(toString(std::move(error)));
  take(pattern.size());
  expect("(");
  parseList([&] {
    if (attachment.allowsMore)
      fail("'...' comes last");
    if (!(attachment.allowsMore = accept("...")))
      attachment.parameters.push_back(expectWord("a parameter"));
  });
  llvm::copy_if(attachment.parameters, std::back_inserter(definition.arrays),
                [](StringRef name) { return name != "_"; });
  definition.form += "(" + llvm::join(definition.arrays, ", ") + ")";

  if (acceptWord("at"))
    do {
      int64_t position = parseInteger();
      if (position < 1)
        fail("loops are counted from 1");
      attachment.path.push_back(position);
    } while (accept("."));
  if (acceptWord("if") && !*(attachment.needsDevice = acceptWord("device")) &&
      !acceptWord("cpu"))
    fail("expected 'cpu' or 'device'");
}

Definition Parser::parseDefinition() {
  parts = 0;
  Definition definition;
  if (!startsDefinition(peek()))
    fail(startsNest(peek())
             ? "give a file with nests to '--nu-schedule'"
             : "expected 'directive', 'rule', 'strategy' or 'template'");
  StringRef keyword = take(peekWord().size());
  parseName(definition);
  if (keyword == "rule") {
    definition.kind = Definition::Kind::Rule;
    expect(":");
    definition.rule = parseRule();
    return definition;
  }
  if (keyword == "strategy")
    definition.kind = Definition::Kind::Strategy;
  else if (keyword == "template")
    parseAttachment(definition);
  else
    parseParameters(definition);
  if (keyword != "strategy" && acceptWord("on"))
    do
      definition.loops.push_back(expectWord("a name for a loop"));
    while (accept(","));
  expect(":");
  definition.body = parseLines();
  if (definition.body.parts.empty())
    fail(definition.place, "'" + definition.name + "' has no body");
  return definition;
}

std::optional<Fault>
extension::parseDefinitions(StringRef text, const Place &place,
                            std::vector<Definition> &definitions) {
  Parser parser(text, place);
  for (parser.skipLines(); !parser.peek().empty(); parser.skipLines())
    definitions.push_back(parser.parseDefinition());
  return parser.fault;
}

/// The column in a string of a host language says nothing of its file.
static std::optional<Fault> finish(Parser &parser, const Place &place) {
  if (!parser.peek().empty())
    parser.fail("expected the end of the text");
  if (parser.fault)
    parser.fault->place = place;
  return parser.fault;
}

std::optional<Fault> extension::parseSignature(StringRef text,
                                               const Place &place,
                                               Definition &definition) {
  Parser parser(text, place);
  parser.parseName(definition);
  parser.parseParameters(definition);
  definition.place = place;
  return finish(parser, place);
}

static void moveTo(Strategy &strategy, const Place &place) {
  strategy.place = place;
  for (Strategy &part : strategy.parts)
    moveTo(part, place);
}

std::optional<Fault> extension::parseSteps(StringRef text, const Place &place,
                                           Strategy &steps) {
  Parser parser(text, place);
  steps = parser.parseLines();
  moveTo(steps, place);
  return finish(parser, place);
}
