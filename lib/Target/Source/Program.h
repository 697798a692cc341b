//===- Program.h - What C and Fortran have in common ----------------------===//
//
// A module is translated to this tree, which is tidied and then printed in
// either language. All integers are signed, and all arrays have one subscript,
// which starts at zero.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_TARGET_SOURCE_PROGRAM_H
#define NU_LIB_TARGET_SOURCE_PROGRAM_H

#include "mlir/IR/Location.h"

#include <deque>

namespace mlir::nu::source {

enum class Scalar : uint8_t {
  Void,
  Bool,
  I8,
  I16,
  I32,
  I64,
  F32,
  F64,
  Address
};

inline bool isInteger(Scalar type) {
  return type >= Scalar::I8 && type <= Scalar::I64;
}
inline bool isReal(Scalar type) {
  return type == Scalar::F32 || type == Scalar::F64;
}
int64_t getBytes(Scalar type);
Scalar getIntegerType(int64_t bytes);

/// Holds any sum or product of two 64-bit integers.
using Wide = __int128;

/// Both ends are included.
struct Interval {
  /// All the values of `type`.
  static Interval of(Scalar type);
  bool contains(Interval other) const {
    return low <= other.low && other.high <= high;
  }

  Wide low, high;
};

struct Expr;
struct Function;

struct Variable {
  /// An array owns its cells, and a pointer refers to cells elsewhere.
  enum Kind : uint8_t { Plain, Array, Pointer };

  const Variable *getStorage() const { return aliased ? aliased : this; }

  /// What the user called it, until `chooseNames` makes that an identifier.
  std::string name;
  /// Its type, or that of its cells.
  Scalar type;
  Kind kind = Plain;
  int64_t size = 0;
  Interval range = Interval::of(type);
  /// In bytes, if an array needs more than it would get anyway.
  int64_t alignment = 0;
  /// What it is given, if only one statement assigns it.
  const Expr *definition = nullptr;
  /// The variable whose cells this pointer sees as another type.
  const Variable *aliased = nullptr;
  /// Whether no other variable reaches its cells.
  bool isPrivate = false;
  /// Whether no other variable that is `isApart` does.
  bool isApart = false;
  /// Whether a guard lets it start at the same address as another such.
  bool mayBeShared = false;
  /// Whether it is declared with the module, the function or a loop.
  bool isDeclared = false;
  bool isVolatile = false;
  /// Whether an array is read before all of it is written.
  bool startsAsZero = false;
  /// Whether it only receives the result of a call.
  bool isIgnored = false;
  /// Whether it counts the lanes of a vector.
  bool isLane = false;
};

enum class Code : uint8_t {
  // clang-format off
  Constant, Variable,
  /// A cell of a variable, and its address.
  Element, AddressOf,
  FunctionAddress, Call,
  /// Integers do not overflow in these.
  Add, Sub, Mul, Div, Rem, Neg, FloorDiv,
  WrapAdd, WrapSub, WrapMul, Abs, UnsignedDiv, UnsignedRem,
  ShiftLeft, ShiftRight, UnsignedShiftRight, And, Or, Xor, Not,
  CountOnes, LeadingZeros, TrailingZeros,
  /// Of reals, `Min` and `Max` pass over a NaN, and the other two return it.
  Min, Max, Minimum, Maximum,
  Eq, Ne, Lt, Le, Gt, Ge, UnsignedLt, UnsignedLe,
  /// Whether the magnitude of one operand is at most the other; whether their
  /// product does not overflow.
  Within, ProductFits,
  /// `Select` may evaluate both choices. `IfOrZero` does not, and stands only
  /// at the top of an assignment.
  Select, IfOrZero,
  /// `Convert` keeps the value, as far as the new type can.
  Convert, Truncate, ZeroExtend, Bitcast,
  ThreadId, ThreadCount, RoundsToNearest,
  /// A hint, given an address and the bytes from it.
  Prefetch,
  /// The address so many bytes from another, in the first value of a global.
  Displace,
  /// A product that must not be fused with a sum.
  Rounded,
  // clang-format on
};

/// Equal expressions are one object, which `Expressions` owns.
struct Expr {
  bool is(Code other) const { return op == other; }
  bool isConstant(int64_t number) const {
    return is(Code::Constant) && bits == number;
  }
  bool isLane() const { return is(Code::Variable) && variable->isLane; }
  /// Whether it is a NaN with a sign or a payload.
  bool isUnusualNaN() const;
  const Expr *operator[](size_t position) const { return operands[position]; }
  /// Calls `visit` for this expression and for all its parts.
  void walk(function_ref<void(const Expr *)> visit) const;
  bool contains(function_ref<bool(const Expr *)> test) const;

  Code op;
  Scalar type;
  SmallVector<const Expr *, 2> operands;
  /// An integer constant, or the bits of a real one. For a call, whether only
  /// its result matters.
  int64_t bits = 0;
  Variable *variable = nullptr;
  Function *function = nullptr;

  Interval range;
  /// How many nodes it has, and its place in the order of creation.
  unsigned size = 1, number = 0;
};

struct Statement;
using Statements = std::vector<Statement>;

struct Statement {
  enum Kind : uint8_t {
    /// `target` starts here, with any contents.
    Declare,
    /// `target = value`. A call may have no target.
    Assign,
    /// `value` chooses between `body` and `orElse`.
    If,
    /// `target` goes from `first` by `step`, while it is short of `value`.
    For,
    /// Repeats while `value` holds, or for ever if there is none.
    While,
    Break,
    Continue,
    /// Goes forwards, to a `Label` in this list or in one around it.
    Jump,
    Label,
    Return,
  };
  /// What OpenMP may do with a loop, or must do for an assignment.
  enum Sharing : uint8_t { None, Lanes, Threads, Atomic };

  /// Calls `visit` for this statement and for those in it.
  void walk(function_ref<void(const Statement &)> visit) const;
  /// The expressions of this statement alone. Some are null.
  std::array<const Expr **, 5> getExprs() {
    return {&target, &value, &mask, &first, &work};
  }
  /// Calls `visit` for every part of them.
  void walkExprs(function_ref<void(const Expr *)> visit) const;
  bool assigns(const Variable *variable) const {
    return kind == Assign && target && target->is(Code::Variable) &&
           target->variable == variable;
  }

  Kind kind;
  const Expr *target = nullptr, *value = nullptr;
  /// Unless 0, an assignment happens for this many values of the lane variable
  /// at once, where `mask` holds. `formLaneLoops` makes loops of these.
  int64_t lanes = 0;
  const Expr *mask = nullptr;
  const Expr *first = nullptr;
  int64_t step = 1;
  Sharing sharing = None;
  /// Whether threads repay their cost.
  const Expr *work = nullptr;
  unsigned label = 0;
  /// Whether an assignment also declares its target.
  bool declares = false;
  /// Whether a guard has shown that different variables have different cells.
  bool isGuarded = false;
  Statements body, orElse;
};

void walk(const Statements &list, function_ref<void(const Statement &)> visit);
/// Calls `visit` for `list` and all the lists in it, inner ones first.
void walkLists(Statements &list, function_ref<void(Statements &)> visit);

/// What a function and a global variable have in common.
struct Symbol {
  /// Empty if only this file knows it.
  std::string linkName;
  Location loc;
  bool isDefined = false;
  /// Whether other files may define it too, and the linker keeps one.
  bool isMerged = false;
};

struct Function : Symbol {
  /// Whether it is one of those in Ranks.c.inc.
  bool isForRanks() const {
    return !isDefined && StringRef(linkName).starts_with("nu_mpi_");
  }

  std::string name;
  Scalar result = Scalar::Void;
  SmallVector<Variable *> parameters;
  bool isVariadic = false;
  /// Whether it stands for any function that the first argument points to.
  bool isIndirect = false;
  /// Whether machines have it as an instruction.
  bool isInstruction = false;
  bool isAddressTaken = false;
  /// The type of both parts, if it returns a complex number. A call then has
  /// one more operand, which is the array for them.
  Scalar complexResult = Scalar::Void;
  Statements body;
};

struct Global : Symbol {
  Variable *variable;
  /// The first cells. The others are zero.
  SmallVector<const Expr *> contents;
  bool isConstant = false;
  /// Whether it gives way to any definition that has a value.
  bool isCommon = false;
};

struct Program {
  bool usesRanks() const {
    return llvm::any_of(functions, std::mem_fn(&Function::isForRanks));
  }

  std::deque<Variable> variables;
  std::deque<Function> allFunctions;
  std::deque<Global> allGlobals;
  /// Those that are printed.
  SmallVector<Function *> functions;
  SmallVector<Global *> globals;
};

} // namespace mlir::nu::source

#endif // NU_LIB_TARGET_SOURCE_PROGRAM_H
