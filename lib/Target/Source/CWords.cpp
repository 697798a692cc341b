//===- CWords.cpp - Operators, helpers and reserved names -----------------===//

#include "CWords.h"

namespace mlir::nu::source::c {

using enum Binding;
using enum Spelling::Types;

// clang-format off
constexpr Spelling spellingTable[] = {
    {Code::Add, Any, "$0 + $1", Sum, Sum, Product, true},
    {Code::Sub, Any, "$0 - $1", Sum, Sum, Product, true},
    {Code::Mul, Any, "$0 * $1", Product, Product, Unary, true},
    {Code::Div, Any, "$0 / $1", Product, Product, Unary, true},
    {Code::Rem, Any, "$0 % $1", Product, Product, Unary, true},
    {Code::Neg, Any, "-$0", Unary, Atom},
    {Code::FloorDiv, Any, "@floor_div($0, $1)", Atom, Choice, Choice, true},
    {Code::WrapAdd, Any, "@wrap_add($0, $1)", Atom, Choice, Choice, true},
    {Code::WrapSub, Any, "@wrap_sub($0, $1)", Atom, Choice, Choice, true},
    {Code::WrapMul, Any, "@wrap_mul($0, $1)", Atom, Choice, Choice, true},
    {Code::Abs, Any, "@abs($0)"},
    {Code::UnsignedDiv, Any, "($T)(($U)$0 / ($U)$1)", Unary, Unary},
    {Code::UnsignedRem, Any, "($T)(($U)$0 % ($U)$1)", Unary, Unary},
    {Code::ShiftLeft, Any, "($T)(($U)$0 << $1)", Unary, Unary},
    {Code::ShiftRight, Any, "$0 >> $1", Bits, Unary},
    {Code::UnsignedShiftRight, Any, "($T)(($U)$0 >> $1)", Unary, Unary},
    {Code::And, Bools, "$0 && $1", And, Test},
    {Code::Or, Bools, "$0 || $1", Or, Test},
    {Code::Xor, Bools, "$0 != $1", Test, Atom},
    {Code::And, Any, "$0 & $1", Bits, Unary, Unary, true},
    {Code::Or, Any, "$0 | $1", Bits, Unary, Unary, true},
    {Code::Xor, Any, "$0 ^ $1", Bits, Unary, Unary, true},
    {Code::Not, Any, "!$0", Unary, Unary},
    {Code::CountOnes, Any, "@count_ones($0)"},
    {Code::LeadingZeros, Any, "@leading_zeros($0)"},
    {Code::TrailingZeros, Any, "@trailing_zeros($0)"},
    {Code::Min, Any, "@min($0, $1)", Atom, Choice, Choice, true},
    {Code::Max, Any, "@max($0, $1)", Atom, Choice, Choice, true},
    {Code::Minimum, Any, "@minimum($0, $1)"},
    {Code::Maximum, Any, "@maximum($0, $1)"},
    {Code::Eq, Any, "$0 == $1", Test, Sum, Sum, true},
    {Code::Ne, Any, "$0 != $1", Test, Sum, Sum, true},
    {Code::Lt, Any, "$0 < $1", Test, Sum, Sum, true},
    {Code::Le, Any, "$0 <= $1", Test, Sum, Sum, true},
    {Code::Gt, Any, "$0 > $1", Test, Sum, Sum, true},
    {Code::Ge, Any, "$0 >= $1", Test, Sum, Sum, true},
    {Code::UnsignedLt, Any, "($U)$0 < ($U)$1", Test, Unary, Unary, true},
    {Code::UnsignedLe, Any, "($U)$0 <= ($U)$1", Test, Unary, Unary, true},
    {Code::Within, Any, "@is_within($0, $1)", Atom, Choice, Choice, true},
    {Code::ProductFits, Any, "@product_fits($0, $1)", Atom, Choice, Choice, true},
    {Code::Select, Addresses, "$0 ? (void *)$1 : (void *)$2", Choice, Test, Unary},
    {Code::Select, Any, "$0 ? $1 : $2", Choice, Test, Sum, true},
    {Code::IfOrZero, Any, "$0 ? $1 : 0", Choice, Test, Sum},
    {Code::Convert, Any, "($T)$0", Unary, Unary},
    {Code::Truncate, Any, "($T)$0", Unary, Unary},
    {Code::ZeroExtend, Any, "($T)($U)$0", Unary, Unary},
    {Code::Bitcast, Any, "@reinterpret($0)"},
    {Code::ThreadId, Any, "(int64_t)omp_get_thread_num()", Unary},
    {Code::ThreadCount, Any, "(int64_t)omp_get_max_threads()", Unary},
    {Code::RoundsToNearest, Any, "rounds_to_nearest()"},
    {Code::Displace, Any, "(char *)$0 + $1", Sum, Unary, Unary, true},
    {Code::Rounded, Any, "ROUNDED($0)"},
    {Code::Prefetch, Any, "PREFETCH($0, $1)", Atom, Choice, Choice, true},
};

constexpr Helper helperTable[] = {
    {"floor_div", Any, "return a / b - (a % b != 0 && (a < 0) != (b < 0));"},
    {"wrap_add", Any, "return ($T)(($U)a + ($U)b);"},
    {"wrap_sub", Any, "return ($T)(($U)a - ($U)b);"},
    {"wrap_mul", Any, "return ($T)(1U * ($U)a * ($U)b);"},
    {"abs", Any, "return a < 0 ? ($T)-($U)a : a;"},
    {"magnitude", Any, "return a < 0 ? -a : a;"},
    {"count_ones", Any, "$T count = 0;\nfor ($U rest = a; rest != 0; rest &= rest - 1)\n"
                        "  count++;\nreturn count;"},
    {"leading_zeros", Any, "$T count = $B;\nfor ($U rest = a; rest != 0; rest >>= 1)\n"
                           "  count--;\nreturn count;"},
    {"trailing_zeros", Any, "return @count_ones(~a & (($U)a - 1));"},
    {"min", Reals, "$T lesser = b < a ? b : a;\nreturn a != a ? b : lesser;"},
    {"max", Reals, "$T greater = b > a ? b : a;\nreturn a != a ? b : greater;"},
    {"min", Any, "return a < b ? a : b;"},
    {"max", Any, "return a > b ? a : b;"},
    {"minimum", Any, "return -@maximum(-a, -b);"},
    {"maximum", Any, "return a > b ? a : b > a ? b : a == b && a != 0 ? a : a + b;"},
    {"is_within", Any, "return -b <= a && a <= b;"},
    {"product_fits", Any, "return a == -1 ? b != INT64_MIN : a == 0 || @wrap_mul(a, b) / a == b;"},
    {"reinterpret", Reals, "union { float f32; double f64; $T to; } both = {.f$B = a};\nreturn both.to;"},
    {"reinterpret", Any, "union { $U from; $T to; } both = {a};\nreturn both.to;"},
};
// clang-format on

const ArrayRef<Spelling> spellings = spellingTable;
const ArrayRef<Helper> helpers = helperTable;

const StringRef reserved =
    "PREFETCH ROUNDED alignas alignof asm auto bool break case char const "
    "constexpr "
    "continue default do double else enum extern false float for goto i386 if "
    "inline int linux long main_argv main_envp nullptr omp_get_max_threads "
    "omp_get_thread_num register restrict return rounds_to_nearest short "
    "signed sizeof static static_assert struct switch thread_local true "
    "typedef typeof typeof_unqual union unix unsigned void volatile while";

} // namespace mlir::nu::source::c
