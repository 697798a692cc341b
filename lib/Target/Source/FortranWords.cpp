//===- FortranWords.cpp - Operators, helpers and reserved names -----------===//

#include "FortranWords.h"

namespace mlir::nu::source::fortran {

using enum Binding;
using enum Spelling::Types;

// A compiler may regroup reals unless brackets forbid it. Where a type is
// expected, its name stands for its kind.
// clang-format off
constexpr Spelling spellingTable[] = {
    {Code::Add, Reals, "$0 + $1", Sum, Unary},
    {Code::Sub, Reals, "$0 - $1", Sum, Unary},
    {Code::Mul, Reals, "$0 * $1", Product, Unary},
    {Code::Div, Reals, "$0 / $1", Product, Unary},
    {Code::Add, Any, "$0 + $1", Sum, Sum, Product, true},
    {Code::Sub, Any, "$0 - $1", Sum, Sum, Product, true},
    {Code::Mul, Any, "$0 * $1", Product, Product, Unary, true},
    {Code::Div, Any, "$0 / $1", Product, Product, Unary, true},
    {Code::Rem, Any, "mod($0, $1)"},
    {Code::Neg, Any, "-$0", Bits, Atom},
    {Code::FloorDiv, Any, "@floor_div($0, $1)"},
    {Code::WrapAdd, Any, "@wrap_add($0, $1)"},
    {Code::WrapSub, Any, "@wrap_sub($0, $1)"},
    {Code::WrapMul, Any, "@wrap_mul($0, $1)"},
    {Code::Abs, Any, "@abs($0)"},
    {Code::UnsignedDiv, Any, "@unsigned_div($0, $1)"},
    {Code::UnsignedRem, Any, "@unsigned_rem($0, $1)"},
    {Code::ShiftLeft, Any, "shiftl($0, $1)"},
    {Code::ShiftRight, Any, "shifta($0, $1)"},
    {Code::UnsignedShiftRight, Any, "shiftr($0, $1)"},
    {Code::And, Bools, "$0 .and. $1", And, Test},
    {Code::Or, Bools, "$0 .or. $1", Or, Test},
    {Code::Xor, Bools, "$0 .neqv. $1", Choice, Atom},
    {Code::And, Any, "iand($0, $1)"},
    {Code::Or, Any, "ior($0, $1)"},
    {Code::Xor, Any, "ieor($0, $1)"},
    {Code::Not, Any, ".not. $0", Test, Atom},
    {Code::CountOnes, Any, "int(popcnt($0), $T)"},
    {Code::LeadingZeros, Any, "int(leadz($0), $T)"},
    {Code::TrailingZeros, Any, "int(trailz($0), $T)"},
    {Code::Min, Reals, "@min($0, $1)"},
    {Code::Max, Reals, "@max($0, $1)"},
    {Code::Min, Any, "min($0, $1)"},
    {Code::Max, Any, "max($0, $1)"},
    {Code::Minimum, Any, "@minimum($0, $1)"},
    {Code::Maximum, Any, "@maximum($0, $1)"},
    {Code::Eq, Any, "$0 == $1", Test, Sum, Sum, true},
    {Code::Ne, Any, "$0 /= $1", Test, Sum, Sum, true},
    {Code::Lt, Any, "$0 < $1", Test, Sum, Sum, true},
    {Code::Le, Any, "$0 <= $1", Test, Sum, Sum, true},
    {Code::Gt, Any, "$0 > $1", Test, Sum, Sum, true},
    {Code::Ge, Any, "$0 >= $1", Test, Sum, Sum, true},
    {Code::UnsignedLt, Any, "blt($0, $1)"},
    {Code::UnsignedLe, Any, "ble($0, $1)"},
    {Code::Within, Any, "@is_within($0, $1)"},
    {Code::ProductFits, Any, "@product_fits($0, $1)"},
    {Code::Select, Any, "merge($1, $2, $0)"},
    {Code::Convert, Bools, "merge(1_$T, 0_$T, $0)"},
    {Code::Convert, Addresses, "transfer($0, 0_i64)"},
    {Code::Convert, Any, "int($0, $T)"},
    {Code::Truncate, Any,
     "int(shifta(shiftl($0, $B - bit_size(0_$T)), $B - bit_size(0_$T)), $T)"},
    {Code::ZeroExtend, Any, "ibits(int($0, $T), 0, $B)"},
    {Code::Bitcast, Reals, "transfer($0, 0_$T)"},
    {Code::Bitcast, Any, "transfer($0, 0.0_$T)"},
    {Code::ThreadId, Any, "thread_number()"},
    {Code::ThreadCount, Any, "thread_count()"},
    {Code::Displace, Any, "transfer(transfer($0, 0_i64) + ($1), c_null_ptr)"},
    {Code::Rounded, Any, "($0)"},
    {Code::RoundsToNearest, Any, "rounds_to_nearest()"},
};

// No integer may overflow here either.
constexpr Helper helperTable[] = {
    {"floor_div", Any, "r = a / b\nif (mod(a, b) /= 0 .and. (a < 0 .neqv. b < 0)) r = r - 1_$T"},
    {"wrap_add", Longs,
     "integer(i64) :: low\nlow = ibits(a, 0, 32) + ibits(b, 0, 32)\n"
     "r = ior(shiftl(shiftr(a, 32) + shiftr(b, 32) + shiftr(low, 32), 32), ibits(low, 0, 32))"},
    {"wrap_sub", Longs, "r = not(@wrap_add(not(a), b))"},
    {"wrap_mul", Longs,
     "integer :: k\nr = 0\ndo k = 0, 48, 16\n"
     "  r = @wrap_add(r, shiftl(ibits(a, 0, 32) * ibits(b, k, 16), k))\n"
     "  r = @wrap_add(r, shiftl(shiftl(shiftr(a, 32) * ibits(b, k, 16), k), 32))\nend do"},
    {"wrap_add", Any, "r = int(shifta(shiftl(int(a, i64) + b, 64 - $B), 64 - $B), $T)"},
    {"wrap_sub", Any, "r = int(shifta(shiftl(int(a, i64) - b, 64 - $B), 64 - $B), $T)"},
    {"wrap_mul", Any, "r = int(shifta(shiftl(int(a, i64) * b, 64 - $B), 64 - $B), $T)"},
    {"abs", Any, "r = merge(@wrap_sub(0_$T, a), a, a < 0)"},
    {"unsigned_div", Any,
     "r = 0\nif (b > 0) r = shiftl(shiftr(a, 1) / b, 1)\n"
     "if (bge(@wrap_sub(a, @wrap_mul(r, b)), b)) r = ior(r, 1_$T)"},
    {"unsigned_rem", Any, "r = @wrap_sub(a, @wrap_mul(@unsigned_div(a, b), b))"},
    {"min", Any, "r = merge(b, a, b < a .or. a /= a)"},
    {"max", Any, "r = merge(b, a, b > a .or. a /= a)"},
    {"minimum", Any, "r = -@maximum(-a, -b)"},
    {"maximum", Any, "r = merge(a, merge(b, a + b, b > a), a > b .or. (a == b .and. a /= 0))"},
    {"is_within", Any, "r = -b <= a .and. a <= b"},
    {"product_fits", Any,
     "r = a == 0 .or. (a == -1 .and. b >= -huge(b))\n"
     "if (a < -1 .or. a > 0) r = @wrap_mul(a, b) / a == b"},
};
// clang-format on

const ArrayRef<Spelling> spellings = spellingTable;
const ArrayRef<Helper> helpers = helperTable;

const StringRef reserved =
    "address_of bge bit_size ble blt c_bool c_f_pointer c_funloc c_loc "
    "c_null_ptr c_ptr f32 f64 huge i16 i32 i64 i8 iand ibits ieor int ior "
    "iso_c_binding leadz logical max merge min mod not omp_get_max_threads "
    "omp_get_thread_num omp_lib popcnt real returned rounds_to_nearest spread "
    "shifta shiftl shiftr thread_count thread_number trailz transfer "
    "unbounded unused";

const StringRef intrinsics =
    "abort abs access achar acos acosd acosh adjustl adjustr aimag aint alarm "
    "algama all allocated alog alog10 amax0 amax1 amin0 amin1 amod and anint "
    "any asin asind asinh associated atan atan2 atan2d atand atanh atomic_add "
    "atomic_and atomic_cas atomic_define atomic_fetch_add atomic_fetch_and "
    "atomic_fetch_or atomic_fetch_xor atomic_or atomic_ref atomic_xor "
    "backtrace besj0 besj1 besjn bessel_j0 bessel_j1 bessel_jn bessel_y0 "
    "bessel_y1 bessel_yn besy0 besy1 besyn bgt btest cabs ccos ceiling cexp "
    "char chdir chmod clog cmplx co_broadcast co_max co_min co_reduce co_sum "
    "command_argument_count complex conjg cos cosd cosh cotan cotand count "
    "cpu_time cshift csin csqrt ctime dabs dacos dasin datan datan2 "
    "date_and_time dble dcmplx dconjg dcos dcosh ddim derf derfc dexp dfloat "
    "dgamma digits dim dimag dint dlog dlog10 dmax1 dmin1 dmod dnint "
    "dot_product dprod dreal dshiftl dshiftr dsign dsin dsinh dsqrt dtan "
    "dtanh dtime eoshift epsilon erf erfc erfc_scaled etime event_query "
    "execute_command_line exit exp exponent extends_type_of fdate fget fgetc "
    "findloc float floor flush fnum fput fputc fraction free fseek fstat "
    "ftell gamma gerror get_command get_command_argument "
    "get_environment_variable getarg getcwd getenv getgid getlog getpid "
    "getuid gmtime hostnm hypot iabs iachar iall iany iargc ibclr ibset ichar "
    "idate idim idint idnint ierrno ifix imag image_index imagpart index int2 "
    "int8 iparity irand is_contiguous is_iostat_end is_iostat_eor isatty "
    "ishft ishftc isign isnan itime kill kind lbound lcobound len len_trim "
    "lgamma lge lgt link lle llt lnblnk loc log log10 log_gamma long lshift "
    "lstat ltime malloc maskl maskr matmul max0 max1 maxexponent maxloc "
    "maxval mclock mclock8 merge_bits min0 min1 minexponent minloc minval "
    "modulo move_alloc mvbits nearest new_line nint norm2 null num_images or "
    "out_of_range pack parity perror poppar precision present product radix "
    "ran rand random_init random_number random_seed range rank realpart "
    "reduce rename repeat reshape rrspacing rshift same_type_as scale scan "
    "secnds second selected_char_kind selected_int_kind selected_real_kind "
    "set_exponent shape short sign signal sin sind sinh size sizeof sleep "
    "sngl spacing sqrt srand stat storage_size sum symlnk system system_clock "
    "tan tand tanh this_image time time8 tiny transpose trim ttynam ubound "
    "ucobound umask unlink unpack verify xor";

} // namespace mlir::nu::source::fortran
