//===- ReadArithmetic.cpp - The operator for each operation ---------------===//

#include "Circuit.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::vhdl;

std::optional<unsigned> vhdl::getWidth(Type type) {
  if (type.isIndex())
    return 64;
  if (type.isInteger(1))
    return 0;
  if (type.isF32() || type.isF64() ||
      (type.isInteger() && type.getIntOrFloatBitWidth() <= 64))
    return type.getIntOrFloatBitWidth();
  return std::nullopt;
}

namespace {
struct Row {
  StringLiteral name, text;
  Delay delay;
};
} // namespace

// The functions are those of Packages.cpp.
constexpr Row operators[] = {
    {"arith.addi", "$0 + $1", Adder},
    {"arith.subi", "$0 - $1", Adder},
    {"arith.muli", "times($0, $1)", Multiplier},
    {"arith.divsi", "$0 / nonzero($1)", Stage},
    {"arith.remsi", "$0 rem nonzero($1)", Stage},
    {"arith.divui", "signed(unsigned($0) / unsigned(nonzero($1)))", Stage},
    {"arith.remui", "signed(unsigned($0) rem unsigned(nonzero($1)))", Stage},
    {"arith.floordivsi", "floor_quotient($0, nonzero($1))", Stage},
    {"arith.andi", "$0 and $1", Gate},
    {"arith.ori", "$0 or $1", Gate},
    {"arith.xori", "$0 xor $1", Gate},
    {"arith.shli", "shift_left($0, $S)", Adder},
    {"arith.shrsi", "shift_right($0, $S)", Adder},
    {"arith.shrui", "signed(shift_right(unsigned($0), $S))", Adder},
    {"arith.minsi", "choose($0 < $1, $0, $1)", Delay(Adder + Gate)},
    {"arith.maxsi", "choose($0 > $1, $0, $1)", Delay(Adder + Gate)},
    {"arith.minui", "choose(unsigned($0) < unsigned($1), $0, $1)",
     Delay(Adder + Gate)},
    {"arith.maxui", "choose(unsigned($0) > unsigned($1), $0, $1)",
     Delay(Adder + Gate)},
    {"math.absi", "abs $0", Adder},
    {"arith.negf", "real_negation($0)", Wire},
    {"math.absf", "real_magnitude($0)", Wire},
    {"arith.addf", "real_sum($0, $1)", Stage},
    {"arith.subf", "real_sum($0, real_negation($1))", Stage},
    {"arith.mulf", "real_product($0, $1)", Stage},
    {"arith.divf", "real_quotient($0, $1)", Stage},
    {"math.fma", "real_fma($0, $1, $2)", Stage},
    {"arith.minnumf", "choose(real_less($1, $0) or real_is_nan($0), $1, $0)",
     Multiplier},
    {"arith.maxnumf", "choose(real_less($0, $1) or real_is_nan($0), $1, $0)",
     Multiplier},
    {"arith.extf", "real_resized($0, $W)", Multiplier},
    {"arith.truncf", "real_resized($0, $W)", Stage},
    {"arith.sitofp", "integer_to_real($0, $W)", Stage},
    {"arith.uitofp", "integer_to_real(signed('0' & unsigned($0)), $W)", Stage},
    {"arith.fptosi", "real_to_integer($0, $W)", Stage},
    {"arith.fptoui", "real_to_integer($0, $W)", Stage},
};

static Node *compare(arith::CmpIPredicate predicate, ArrayRef<Node *> operands,
                     Circuit &circuit) {
  // In the order of the predicates.
  constexpr StringLiteral tests[] = {"=",  "/=", "<",  "<=", ">",
                                     ">=", "<",  "<=", ">",  ">="};
  StringRef test = tests[static_cast<size_t>(predicate)];
  unsigned width = std::max(operands[0]->width, 1U);
  return circuit.getOperator(
      predicate >= arith::CmpIPredicate::ult
          ? "unsigned($0) " + test + " unsigned($1)"
          : "$0 " + test + " $1",
      0, Adder,
      {circuit.resize(operands[0], width), circuit.resize(operands[1], width)});
}

static Node *compare(arith::CmpFPredicate predicate, ArrayRef<Node *> operands,
                     Circuit &circuit) {
  // In the order of the predicates, up to `ord`. The rest are their opposites.
  constexpr StringLiteral tests[] = {
      "false",
      "real_equal($0, $1)",
      "real_less($1, $0)",
      "real_less($1, $0) or real_equal($0, $1)",
      "real_less($0, $1)",
      "real_less($0, $1) or real_equal($0, $1)",
      "real_less($0, $1) or real_less($1, $0)",
      "not (real_is_nan($0) or real_is_nan($1))"};
  using enum arith::CmpFPredicate;
  bool isOrdered = predicate <= ORD;
  auto position = static_cast<size_t>(predicate);
  if (!isOrdered)
    position = predicate == UNO          ? static_cast<size_t>(ORD)
               : predicate == AlwaysTrue ? 0
                                         : static_cast<size_t>(UNO) - position;
  StringRef test = tests[position];
  return circuit.getOperator(isOrdered ? test.str()
                                       : ("not (" + test + ")").str(),
                             0, Multiplier, operands);
}

static Node *readRow(const Row &row, unsigned width, ArrayRef<Node *> operands,
                     Circuit &circuit) {
  auto [before, after] = row.text.split("$S");
  if (after.empty())
    return circuit.getOperator(row.text, width, row.delay, operands);
  if (operands[1]->kind == Node::Constant)
    return circuit.getOperator(before + Twine(operands[1]->number & 63) + after,
                               width, Wire, operands[0]);
  return circuit.getOperator(before + "places($1)" + after, width, row.delay,
                             operands);
}

Node *vhdl::readArithmetic(Operation *op, ArrayRef<Node *> operands,
                           Circuit &circuit) {
  unsigned width = *getWidth(op->getResultTypes()[0]);
  if (isa<arith::ExtSIOp, arith::IndexCastOp, arith::TruncIOp, arith::BitcastOp,
          LLVM::FreezeOp>(op))
    return circuit.resize(operands[0], width);
  if (isa<arith::ExtUIOp, arith::IndexCastUIOp>(op))
    return circuit.resize(operands[0], width, /*isSigned=*/false);
  if (isa<arith::SelectOp>(op))
    return circuit.getChoice(operands[0], operands[1], operands[2]);
  if (auto test = dyn_cast<arith::CmpIOp>(op))
    return compare(test.getPredicate(), operands, circuit);
  circuit.hasReals |=
      llvm::any_of(op->getOperandTypes(), llvm::IsaPred<FloatType>) ||
      isa<FloatType>(op->getResultTypes()[0]);
  if (auto test = dyn_cast<arith::CmpFOp>(op))
    return compare(test.getPredicate(), operands, circuit);

  const Row *row = llvm::find_if(operators, [&](const Row &other) {
    return other.name == op->getName().getStringRef();
  });
  if (row == std::end(operators))
    return nullptr;
  if (isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op))
    return readRow(*row, width, operands, circuit);
  // Only logic takes booleans.
  auto numbers = llvm::map_to_vector(operands, [&](Node *operand) {
    return circuit.resize(operand, std::max(operand->width, 1U));
  });
  return circuit.resize(readRow(*row, std::max(width, 1U), numbers, circuit),
                        width);
}
