//===- Circuit.cpp - Builds nodes, each once ------------------------------===//

#include "Circuit.h"

using namespace mlir;
using namespace mlir::nu::vhdl;

static int64_t addMultiple(int64_t sum, int64_t term, int64_t factor) {
  return llvm::SignExtend64<addressBits>(static_cast<uint64_t>(term) * factor +
                                         sum);
}

void Subscript::add(const Subscript &other, int64_t factor) {
  constant = addMultiple(constant, other.constant, factor);
  slope = addMultiple(slope, other.slope, factor);
  for (auto [term, count] : other.terms)
    if ((terms[term] = addMultiple(terms.lookup(term), count, factor)) == 0)
      terms.erase(term);
}

bool Subscript::isParallelTo(const Subscript &other) const {
  Subscript difference = *this;
  difference.add(other, -1);
  return difference.isConstant();
}

static std::string spellConstant(unsigned width, int64_t number) {
  if (width == 0)
    return number ? "true" : "false";
  if (-INT32_MAX <= number && number <= INT32_MAX)
    return llvm::formatv("to_signed({0}, {1})", number, width);
  return llvm::formatv("resize(signed'(x\"{0:x-16}\"), {1})",
                       static_cast<uint64_t>(number), width);
}

Node *Circuit::getConstant(unsigned width, int64_t number) {
  number = width == 0 ? number & 1
                      : llvm::SignExtend64(number, std::min(width, 64U));
  std::string text = spellConstant(width, number);
  Node *&node = known[{text, width, {}}];
  if (!node)
    node = add({.kind = Node::Constant,
                .width = width,
                .text = text,
                .number = number,
                .isFixed = true});
  return node;
}

Node *Circuit::getOperator(const Twine &text, unsigned width, Delay delay,
                           ArrayRef<Node *> operands) {
  Node *&node = known[{text.str(), width, SmallVector<Node *>(operands)}];
  if (!node) {
    node = add({Node::Operator, width, SmallVector<Node *>(operands),
                text.str(), delay});
    node->isFixed = llvm::all_of(operands, std::mem_fn(&Node::isFixed));
  }
  return node;
}

Node *Circuit::getBoth(Node *a, Node *b) {
  if (a->kind == Node::Constant)
    return a->number ? b : a;
  return b->kind == Node::Constant ? getBoth(b, a)
                                   : getOperator("$0 and $1", 0, Gate, {a, b});
}

Node *Circuit::getChoice(Node *condition, Node *a, Node *b) {
  if (condition->kind == Node::Constant || a == b)
    return condition->number ? a : b;
  return getOperator("choose($0, $1, $2)", a->width, Gate, {condition, a, b});
}

Node *Circuit::resize(Node *value, unsigned width, bool isSigned) {
  if (value->width == width)
    return value;
  if (value->width == 0)
    return getChoice(value, getConstant(width, isSigned ? -1 : 1),
                     getConstant(width, 0));
  if (width == 0)
    return getOperator("resize(unsigned($0), 1) = 1", 0, Wire, value);
  if (value->kind == Node::Constant && (isSigned || value->number >= 0))
    return getConstant(width, value->number);
  return getOperator(isSigned && width > value->width
                         ? "resize($0, $W)"
                         : "signed(resize(unsigned($0), $W))",
                     width, Wire, value);
}

Node *Circuit::getAddress(const Subscript &subscript, Node *at) {
  Node *sum = nullptr;
  int64_t constant = subscript.constant;
  auto addTerm = [&](Node *term, int64_t factor) {
    if (factor == 0 || term->kind == Node::Constant) {
      constant =
          factor ? addMultiple(constant, term->number, factor) : constant;
      return;
    }
    term = resize(term, addressBits);
    if (factor != 1)
      term = getOperator("times($0, $1)", addressBits, Multiplier,
                         {term, getConstant(addressBits, factor)});
    sum = sum ? getOperator("$0 + $1", addressBits, Adder, {sum, term}) : term;
  };
  for (auto [term, factor] : subscript.terms)
    addTerm(term, factor);
  addTerm(at, subscript.slope);
  Node *offset = getConstant(addressBits, constant);
  return !sum ? offset
         : constant == 0
             ? sum
             : getOperator("$0 + $1", addressBits, Adder, {sum, offset});
}
