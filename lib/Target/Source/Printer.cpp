//===- Printer.cpp - Expressions, helpers and long lines ------------------===//

#include "Printer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <charconv>

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

static bool matches(Spelling::Types types, Scalar type) {
  return types == Spelling::Any ||
         (types == Spelling::Bools && type == Scalar::Bool) ||
         (types == Spelling::Integers && isInteger(type)) ||
         (types == Spelling::Longs && type == Scalar::I64) ||
         (types == Spelling::Reals && isReal(type)) ||
         (types == Spelling::Addresses && type == Scalar::Address);
}

static std::string getHelperName(StringRef name, Scalar type) {
  return llvm::formatv("{0}_{1}{2}", name, isReal(type) ? 'f' : 'i',
                       8 * getBytes(type));
}

static Scalar getOperandType(const Expr *expr) {
  return expr->operands.empty() ? expr->type : expr->operands.back()->type;
}

const Spelling *Printer::findSpelling(const Expr *expr) const {
  const Spelling *found =
      llvm::find_if(spellings, [&](const Spelling &spelling) {
        return spelling.op == expr->op &&
               matches(spelling.types, getOperandType(expr));
      });
  assert(found != spellings.end() && "each language spells each operator");
  return found;
}

std::string Printer::callHelper(StringRef name, Scalar type, Scalar result) {
  std::string called = getHelperName(name, type);
  if (!definedHelpers.insert(called).second)
    return called;
  const Helper *helper = llvm::find_if(helpers, [&](const Helper &other) {
    return other.name == name && matches(other.types, type);
  });
  std::string body = expand(helper->body, type, result, {});
  SmallVector<StringRef> words;
  llvm::SplitString(body, words, " \n(),;-");
  std::swap(output, helperText);
  llvm::SaveAndRestore outermost(depth, 0U);
  printHelper(
      {helper, called, type, result, llvm::is_contained(words, "b") ? 2U : 1U},
      body);
  std::swap(output, helperText);
  return called;
}

std::string Printer::expand(StringRef pattern, Scalar type, Scalar result,
                            ArrayRef<std::string> operands) {
  std::string text;
  while (!pattern.empty()) {
    char next = pattern.front();
    pattern = pattern.drop_front();
    if (next == '@') {
      StringRef name = pattern.take_until([](char c) { return c == '('; });
      pattern = pattern.drop_front(name.size());
      text += callHelper(name, type, operands.empty() ? type : result);
    } else if (next != '$') {
      text += next;
    } else {
      char mark = pattern.front();
      pattern = pattern.drop_front();
      std::string bits = std::to_string(8 * getBytes(type));
      text += mark == 'T'   ? spell(result).str()
              : mark == 'U' ? "uint" + bits + "_t"
              : mark == 'B' ? bits
                            : operands[mark - '0'];
    }
  }
  return text;
}

/// Whether `expr` only widens 32 bits to 64.
static bool isWidened(const Expr *expr) {
  return expr->is(Code::Convert) && expr->type == Scalar::I64 &&
         (*expr)[0]->type == Scalar::I32;
}

Printer::Text Printer::spellOperation(const Expr *expr, bool mayBeNarrow) {
  const Spelling &spelling = *findSpelling(expr);
  used.insert(expr->op);
  // As in `lane + 8`, which needs no 64 bits.
  bool isSmall = mayBeNarrow && expr->op <= Code::Mul &&
                 Interval::of(Scalar::I32).contains(expr->range);
  // Of the last two operands, one keeps its width unless they are compared.
  size_t count = expr->operands.size(), narrow = count - 1;
  if (count >= 2 && !(*expr)[narrow]->is(Code::Constant) &&
      ((*expr)[narrow - 1]->is(Code::Constant) || !isWidened((*expr)[narrow])))
    --narrow;
  bool isShift =
      expr->op >= Code::ShiftLeft && expr->op <= Code::UnsignedShiftRight;
  SmallVector<std::string> operands;
  for (auto [position, operand] : llvm::enumerate(expr->operands)) {
    bool isChain = position == 0 && operand->is(expr->op) &&
                   !isReal(expr->type) &&
                   (expr->is(Code::And) || expr->is(Code::Or));
    operands.push_back(
        spell(operand,
              isChain         ? spelling.binding
              : position == 0 ? spelling.first
                              : spelling.others,
              (isShift && position == 1) ||
                  (spelling.mixesWidths && (position == narrow || isSmall ||
                                            spelling.binding == Binding::Test ||
                                            spelling.text.starts_with("@")))));
  }
  return {expand(spelling.text, getOperandType(expr), expr->type, operands),
          spelling.binding};
}

std::string Printer::spell(const Expr *expr, Binding needed, bool mayBeNarrow) {
  if (mayBeNarrow && isWidened(expr))
    return spell((*expr)[0], needed, true);
  Text text = expr->op <= Code::Call ? spellLeaf(expr, mayBeNarrow)
                                     : spellOperation(expr, mayBeNarrow);
  return text.binding < needed ? "(" + text.text + ")" : text.text;
}

double Printer::getReal(const Expr *real) {
  return real->type == Scalar::F32
             ? llvm::bit_cast<float>(static_cast<int32_t>(real->bits))
             : llvm::bit_cast<double>(real->bits);
}

std::string Printer::spellDigits(const Expr *real) {
  std::array<char, 32> buffer;
  char *end =
      real->type == Scalar::F32
          ? std::to_chars(buffer.begin(), buffer.end(),
                          static_cast<float>(getReal(real)))
                .ptr
          : std::to_chars(buffer.begin(), buffer.end(), getReal(real)).ptr;
  std::string digits(buffer.begin(), end);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0"
                                                         : digits;
}

SmallVector<const Variable *> Printer::findReductions(const Statement &loop) {
  SmallVector<const Variable *> sums;
  for (const Statement &statement : loop.body)
    if (statement.kind == Statement::Assign && statement.value->is(Code::Or) &&
        statement.target->is(Code::Variable) &&
        (*statement.value)[0] == statement.target)
      sums.push_back(statement.target->variable);
  return sums;
}

bool Printer::isUneven(const Statement &loop) {
  DenseSet<const Variable *> varying{loop.target->variable};
  auto varies = [&](const Expr *expr) {
    return expr->contains(
        [&](const Expr *part) { return varying.contains(part->variable); });
  };
  bool isUneven = false;
  walk(loop.body, [&](const Statement &statement) {
    if (statement.kind == Statement::Assign && statement.target &&
        varies(statement.value))
      varying.insert(statement.target->variable);
    isUneven |= statement.kind == Statement::While ||
                (statement.kind == Statement::For &&
                 (varies(statement.first) || varies(statement.value)));
  });
  return isUneven;
}

void Printer::indented(function_ref<void()> fill) {
  llvm::SaveAndRestore deeper(depth, depth + 1);
  fill();
}

/// The space among the first `room` characters that has the fewest brackets
/// around it, unless that leaves the line short.
static size_t findBreak(StringRef text, size_t room) {
  size_t best = text.find(' ', room);
  int brackets = 0, fewest = INT_MAX;
  for (auto [position, c] : llvm::enumerate(text.take_front(room + 1))) {
    brackets += (c == '(' || c == '[') - (c == ')' || c == ']');
    // After a comma or an operator.
    int cost =
        2 * brackets +
        (position > 0 && StringRef(",;|&").contains(text[position - 1])    ? 0
         : position > 0 && StringRef("+-=.:").contains(text[position - 1]) ? 1
                                                                           : 9);
    if (c == ' ' && (position < room / 2 || cost <= fewest)) {
      best = position;
      fewest = position < room / 2 ? INT_MAX : cost;
    }
  }
  return best;
}

void Printer::line(const Twine &whole) {
  // Fortran allows 132 columns, and no word is longer than half of that.
  constexpr size_t width = 98, maxIndentation = 36;
  std::string text = whole.str();
  auto [ending, lead] = getContinuation(text);
  std::string start(
      text.empty() ? 0 : std::min<size_t>(2 * depth, maxIndentation), ' ');
  lead.insert(0, start);
  for (StringRef rest = text;; start = lead) {
    size_t end = start.size() + rest.size() <= width
                     ? StringRef::npos
                     : findBreak(rest, width - start.size());
    output += start + rest.take_front(end).str();
    if (end == StringRef::npos)
      break;
    output += ending.str() + "\n";
    rest = rest.drop_front(end + 1);
  }
  output += '\n';
}

std::optional<std::string> Printer::print(Program &program, StringRef origin) {
  for (const Helper &helper : helpers)
    for (Scalar type : {Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64,
                        Scalar::F32, Scalar::F64})
      identifiers.takeExactly(getHelperName(helper.name, type));
  if (failed(prepare(program)))
    return std::nullopt;
  for (const Function *function : program.functions)
    if (function->isDefined)
      printFunction(*function);
  std::string functionText = std::exchange(output, "");
  printFile(program, origin, std::string(helperText), functionText);
  return std::move(output);
}
