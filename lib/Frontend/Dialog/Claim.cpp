//===- Claim.cpp - What a user can be asked to vouch for ------------------===//

#include "Claim.h"

#include "llvm/ADT/StringExtras.h"

namespace llvm::nu {

using mlir::nu::Fact;

static constexpr std::pair<Fact, StringLiteral> factNames[] = {
    {Fact::Distinct, "distinct"},
    {Fact::NoAlias, "noalias"},
    {Fact::NonNegative, "nonnegative"},
    {Fact::Pure, "pure"}};

StringRef getFactName(Fact fact) {
  for (auto [known, name] : factNames)
    if (known == fact)
      return name;
  return "";
}

/// Takes `name(` and `)` off `text`, if it has them.
static bool unwrap(StringRef &text, StringRef name) {
  StringRef inner = text.trim();
  if (!inner.consume_front(name) || !inner.consume_front("(") ||
      !inner.consume_back(")"))
    return false;
  text = inner.trim();
  return true;
}

static std::optional<Claim> parseNames(std::optional<Fact> fact,
                                       StringRef text) {
  Claim claim{fact};
  for (StringRef name : split(text, ','))
    claim.names.emplace_back(name.trim());
  if (is_contained(claim.names, "") ||
      (fact == Fact::NoAlias && claim.names.size() < 2))
    return std::nullopt;
  return claim;
}

/// Adds `sign` times a sum such as `2 * n - k + 1`, whose operators stand
/// between blanks.
static bool addSum(Claim &claim, StringRef text, int64_t sign) {
  SmallVector<StringRef> storage;
  SplitString(text, storage);
  ArrayRef<StringRef> words = storage;
  for (int64_t factor = sign; !words.empty();) {
    StringRef word = words.consume_front();
    int64_t number = 1;
    bool isNumber = !word.getAsInteger(10, number);
    if (number > mlir::nu::maxNumber || number < -mlir::nu::maxNumber)
      return false;
    if (isNumber && words.size() > 1 && words.front() == "*") {
      word = words[1];
      words = words.drop_front(2);
      isNumber = false;
    }
    if (isNumber) {
      claim.constant += factor * number;
    } else {
      claim.names.emplace_back(word);
      claim.factors.push_back(factor * number);
    }
    if (words.empty())
      return true;
    if (words.front() != "+" && words.front() != "-")
      return false;
    factor = words.consume_front() == "+" ? sign : -sign;
  }
  return false;
}

static std::optional<Claim> parseCondition(StringRef text) {
  for (StringRef relation : {" >= ", " <= ", " > ", " < "}) {
    auto [left, right] = text.split(relation);
    int64_t sign = relation.contains('>') ? 1 : -1;
    Claim claim{Fact::Condition, {}, {}, relation.contains('=') ? 0 : -1};
    if (addSum(claim, left, sign) && addSum(claim, right, -sign) &&
        !claim.names.empty())
      return claim;
  }
  return std::nullopt;
}

std::optional<Claim> Claim::parse(StringRef text) {
  if (unwrap(text, "reduce"))
    return parseNames(std::nullopt, text);
  if (!unwrap(text, "assume"))
    return std::nullopt;
  for (auto [fact, name] : factNames)
    if (unwrap(text, name))
      return parseNames(fact, text);
  return parseCondition(text);
}

/// The terms of a condition that have `sign`, and then `constant`.
static std::string printSide(const Claim &claim, int64_t sign,
                             int64_t constant) {
  SmallVector<std::string> terms;
  for (auto [name, factor] : zip_equal(claim.names, claim.factors))
    if (factor * sign > 0)
      terms.push_back(factor == sign ? name
                                     : itostr(factor * sign) + " * " + name);
  if (terms.empty())
    return itostr(constant);
  return join(terms, " + ") + (constant > 0   ? " + " + itostr(constant)
                               : constant < 0 ? " - " + itostr(-constant)
                                              : "");
}

static std::string printCondition(const Claim &claim) {
  int64_t sign = *max_element(claim.factors) > 0 ? 1 : -1;
  return printSide(claim, sign, 0) + (sign > 0 ? " >= " : " <= ") +
         printSide(claim, -sign, -sign * claim.constant);
}

std::string Claim::toString() const {
  if (!fact)
    return "reduce(" + join(names, ", ") + ")";
  if (fact == Fact::Condition)
    return "assume(" + printCondition(*this) + ")";
  return ("assume(" + getFactName(*fact) + "(" + join(names, ", ") + "))")
      .str();
}

std::string Claim::getQuestion() const {
  std::string list = listNames(to_vector_of<StringRef>(names));
  if (!fact)
    return "May the sum or product in " + list + " be taken in another order?";
  switch (*fact) {
  case Fact::Condition:
    return "Is " + printCondition(*this) + " whenever this loop runs?";
  case Fact::Distinct:
    return "Are the elements that this loop reads from " + list +
           " all different?";
  case Fact::NoAlias:
    return "Are " + list +
           " separate arrays, so that writing one never changes another?";
  case Fact::NonNegative:
    return "Is every element that this loop reads from " + list +
           " zero or greater?";
  case Fact::Pure:
    return "Does " + list +
           " only compute its result, changing nothing and reading nothing "
           "that "
           "this loop writes?";
  }
  llvm_unreachable("all facts are covered");
}

StringRef Claim::getRisk() const {
  if (!fact)
    return "The last digits may change, but not with the number of threads.";
  if (fact == Fact::Condition)
    return "None. Where it is false, the loop runs as written.";
  if (fact == Fact::Pure)
    return "A wrong yes gives wrong results.";
  return "A wrong yes gives wrong results; --nu-check-assumptions tests it.";
}

std::string listNames(ArrayRef<StringRef> names) {
  return "'" + join(names.drop_back(), "', '") +
         (names.size() > 1 ? "' and '" : "") + names.back().str() + "'";
}

} // namespace llvm::nu
