//===- Packages.cpp - The VHDL that is the same for every loop ------------===//
//
// All of it is both VHDL-93 and VHDL-2008.
//
//===----------------------------------------------------------------------===//

#include "Text.h"

namespace mlir::nu::vhdl {

const StringRef reserved =
    // The language, with its property specifications.
    "abs access after alias all and architecture array assert assume "
    "assume_guarantee attribute begin block body buffer bus case component "
    "configuration constant context cover default disconnect downto else elsif "
    "end "
    "entity exit fairness file for force function generate generic group "
    "guarded if "
    "impure in inertial inherit inout is label library linkage literal loop "
    "map mod nand new "
    "next nor not null of on open or others out package parameter port "
    "postponed private "
    "procedure process property protected pure range record register reject "
    "release "
    "rem report restrict restrict_guarantee return rol ror select sequence "
    "severity "
    "shared signal sla sll sra srl strong subtype then to transport type "
    "unaffected "
    "units until use variable view vmode vpkg vprop vunit wait when while with "
    "xnor xor "
    // Its libraries.
    "boolean failure false ieee integer natural ns positive read_mode resize "
    "rising_edge "
    "shift_left shift_right signed std std_logic string to_signed true "
    "unsigned work "
    // Nu's own.
    "choose clock compare_cells data_file done draw_cells draw_value "
    "floor_quotient "
    "get_cell integer_to_real list_cell list_changes memory_cells memory_size "
    "nonzero "
    "nu_circuit nu_cycles nu_draining nu_file nu_idle nu_index nu_interval "
    "nu_iterations nu_latency nu_launching nu_name nu_preparing nu_running "
    "nu_seeds "
    "nu_state nu_states nu_step nu_tick nu_value places put_cell random_seed "
    "random_state read_cell real_equal real_fma real_is_nan real_less "
    "real_magnitude "
    "real_negation real_product real_quotient real_resized real_sum "
    "real_to_integer "
    "reset start times";

const PackageText integerFunctions{R"(
  function choose(condition : boolean; a, b : signed) return signed;
  function choose(condition, a, b : boolean) return boolean;
  function times(a, b : signed) return signed;
  function floor_quotient(a, b : signed) return signed;
  -- An operator also works when its result is not wanted, so it takes anything.
  function nonzero(a : signed) return signed;
  function places(a : signed) return natural;
)",
                                   R"(
  function choose(condition : boolean; a, b : signed) return signed is
  begin
    if condition then
      return a;
    end if;
    return b;
  end function;

  function choose(condition, a, b : boolean) return boolean is
  begin
    return (condition and a) or (not condition and b);
  end function;

  function times(a, b : signed) return signed is
  begin
    return signed(resize(unsigned(a * b), a'length));
  end function;

  function floor_quotient(a, b : signed) return signed is
  begin
    return choose(a rem b /= 0 and (a < 0) /= (b < 0), a / b - 1, a / b);
  end function;

  function nonzero(a : signed) return signed is
  begin
    return choose(a = 0, not a, a);
  end function;

  function places(a : signed) return natural is
  begin
    return to_integer(resize(unsigned(a), 6));
  end function;
)"};

const PackageText realFunctions{R"(
  -- IEEE 754 arithmetic on 32 or 64 bits, rounded to the nearest.
  function real_is_nan(a : signed) return boolean;
  function real_equal(a, b : signed) return boolean;
  function real_less(a, b : signed) return boolean;
  function real_negation(a : signed) return signed;
  function real_magnitude(a : signed) return signed;
  function real_sum(a, b : signed) return signed;
  function real_product(a, b : signed) return signed;
  function real_quotient(a, b : signed) return signed;
  function real_fma(a, b, c : signed) return signed;
  function real_resized(a : signed; width : positive) return signed;
  function integer_to_real(a : signed; width : positive) return signed;
  function real_to_integer(a : signed; width : positive) return signed;
)",
                                R"(
  -- A finite real is its digits, times two to the power of its scale.
  subtype scales is integer range -8192 to 8191;

  function fraction_bits(width : positive) return positive is
  begin
    return 23 + 29 * (width / 64);
  end function;

  function bias(width : positive) return positive is
  begin
    return 2 ** (width - fraction_bits(width) - 2) - 1;
  end function;

  function infinity(width : positive) return signed is
  begin
    return shift_left(to_signed(2 * bias(width) + 1, width), fraction_bits(width));
  end function;

  function nan(width : positive) return signed is
  begin
    return infinity(width) or shift_right(infinity(width), 1);
  end function;

  function with_sign(is_negative : boolean; a : signed) return signed is
  begin
    return choose(is_negative, real_negation(a), a);
  end function;

  function real_negation(a : signed) return signed is
  begin
    return a xor shift_left(to_signed(1, a'length), a'length - 1);
  end function;

  function real_magnitude(a : signed) return signed is
  begin
    return with_sign(a < 0, a);
  end function;

  function real_is_nan(a : signed) return boolean is
  begin
    return real_magnitude(a) > infinity(a'length);
  end function;

  function is_infinite(a : signed) return boolean is
  begin
    return real_magnitude(a) = infinity(a'length);
  end function;

  function is_zero(a : signed) return boolean is
  begin
    return real_magnitude(a) = 0;
  end function;

  function real_equal(a, b : signed) return boolean is
  begin
    return (a = b and not real_is_nan(a)) or (is_zero(a) and is_zero(b));
  end function;

  function real_less(a, b : signed) return boolean is
  begin
    return not (real_is_nan(a) or real_is_nan(b) or real_equal(a, b)) and
      (a < b) /= (a < 0 and b < 0);
  end function;

  function exponent(a : signed) return scales is
  begin
    return to_integer(resize(shift_right(unsigned(real_magnitude(a)), fraction_bits(a'length)), 11));
  end function;

  function digits(a : signed) return unsigned is
    variable result : unsigned(fraction_bits(a'length) downto 0);
  begin
    result := resize(unsigned(a), result'length);
    result(result'left) := '0';
    if exponent(a) /= 0 then
      result(result'left) := '1';
    end if;
    return result;
  end function;

  function scale(a : signed) return scales is
  begin
    if exponent(a) = 0 then
      return 1 - bias(a'length) - fraction_bits(a'length);
    end if;
    return exponent(a) - bias(a'length) - fraction_bits(a'length);
  end function;

  function leading_zeros(a : unsigned) return scales is
    constant bits : unsigned(a'length - 1 downto 0) := a;
    variable count : scales := a'length;
  begin
    for position in 0 to a'length - 1 loop
      if bits(position) = '1' then
        count := a'length - 1 - position;
      end if;
    end loop;
    return count;
  end function;

  function padded(a : unsigned; count : natural) return unsigned is
  begin
    return shift_left(resize(a, a'length + count), count);
  end function;

  -- The lowest bit remembers whether any of those shifted out was set.
  function shift_sticky(a : unsigned; count : natural) return unsigned is
    variable result : unsigned(a'length - 1 downto 0);
  begin
    result := shift_right(a, count);
    if shift_left(result, count) /= a then
      result(0) := '1';
    end if;
    return result;
  end function;

  function rounded(is_negative : boolean; value : unsigned; power : scales; width : positive)
    return signed is
    constant fraction : positive := fraction_bits(width);
    constant cut : positive := value'length + 1;
    variable bits : unsigned(cut + fraction downto 0);
    variable biased : scales;
    variable result : unsigned(width - 1 downto 0);
  begin
    bits := shift_left(padded(value, fraction + 2), leading_zeros(value));
    biased := power + value'length - 1 - leading_zeros(value) + bias(width);
    if biased < 1 then
      bits := shift_sticky(bits, 1 - biased);
      biased := 1;
    end if;
    -- The leading digit and the rounding both carry into the exponent.
    result := shift_left(to_unsigned(biased - 1, width), fraction) + bits(bits'left downto cut);
    if bits(cut - 1) = '1' and (bits(cut) = '1' or bits(cut - 2 downto 0) /= 0) then
      result := result + 1;
    end if;
    if value = 0 then
      result := (others => '0');
    elsif biased > 2 * bias(width) then
      result := unsigned(infinity(width));
    end if;
    return with_sign(is_negative, signed(result));
  end function;

  -- Adds two numbers with equally many digits, and rounds once.
  function rounded_sum(a_is_negative : boolean; a : unsigned; a_scale : scales;
                       b_is_negative : boolean; b : unsigned; b_scale : scales;
                       width : positive) return signed is
    variable x, y, total : unsigned(a'length + 3 downto 0);
    variable x_scale, y_scale : scales;
    variable is_negative : boolean;
  begin
    x := resize(padded(shift_left(a, leading_zeros(a)), 3), x'length);
    y := resize(padded(shift_left(b, leading_zeros(b)), 3), y'length);
    x_scale := a_scale - leading_zeros(a) - 3;
    y_scale := b_scale - leading_zeros(b) - 3;
    if a = 0 then
      x_scale := y_scale;
    elsif b /= 0 and x_scale < y_scale then
      x := shift_sticky(x, y_scale - x_scale);
      x_scale := y_scale;
    elsif b /= 0 then
      y := shift_sticky(y, x_scale - y_scale);
    end if;
    is_negative := choose(x > y, a_is_negative, b_is_negative and (x < y or a_is_negative));
    if a_is_negative = b_is_negative then
      total := x + y;
    elsif x > y then
      total := x - y;
    else
      total := y - x;
    end if;
    return rounded(is_negative, total, x_scale, width);
  end function;

  function real_sum(a, b : signed) return signed is
  begin
    if real_is_nan(a) or real_is_nan(b) or (is_infinite(a) and a = real_negation(b)) then
      return nan(a'length);
    elsif is_infinite(a) or is_infinite(b) then
      return choose(is_infinite(a), a, b);
    end if;
    return rounded_sum(a < 0, digits(a), scale(a), b < 0, digits(b), scale(b), a'length);
  end function;

  function has_no_product(a, b : signed) return boolean is
  begin
    return real_is_nan(a) or real_is_nan(b) or
      (is_infinite(a) and is_zero(b)) or (is_zero(a) and is_infinite(b));
  end function;

  function real_product(a, b : signed) return signed is
    constant is_negative : boolean := (a < 0) /= (b < 0);
  begin
    if has_no_product(a, b) then
      return nan(a'length);
    elsif is_infinite(a) or is_infinite(b) then
      return with_sign(is_negative, infinity(a'length));
    end if;
    return rounded(is_negative, digits(a) * digits(b), scale(a) + scale(b), a'length);
  end function;

  function real_fma(a, b, c : signed) return signed is
    constant is_negative : boolean := (a < 0) /= (b < 0);
    constant count : positive := fraction_bits(a'length) + 1;
  begin
    if has_no_product(a, b) or real_is_nan(c) then
      return nan(a'length);
    elsif is_infinite(a) or is_infinite(b) then
      return choose(is_infinite(c) and (c < 0) /= is_negative, nan(a'length),
                    with_sign(is_negative, infinity(a'length)));
    elsif is_infinite(c) then
      return c;
    end if;
    return rounded_sum(is_negative, digits(a) * digits(b), scale(a) + scale(b),
                       c < 0, padded(digits(c), count), scale(c) - count, a'length);
  end function;

  function real_quotient(a, b : signed) return signed is
    constant is_negative : boolean := (a < 0) /= (b < 0);
    constant count : positive := fraction_bits(a'length) + 4;
    variable x, quotient : unsigned(2 * count - 4 downto 0);
    variable y : unsigned(count - 4 downto 0);
  begin
    if real_is_nan(a) or real_is_nan(b) or (is_zero(a) and is_zero(b)) or
      (is_infinite(a) and is_infinite(b)) then
      return nan(a'length);
    elsif is_infinite(a) or is_zero(b) then
      return with_sign(is_negative, infinity(a'length));
    elsif is_infinite(b) then
      return with_sign(is_negative, to_signed(0, a'length));
    end if;
    x := padded(shift_left(digits(a), leading_zeros(digits(a))), count);
    y := shift_left(digits(b), leading_zeros(digits(b)));
    quotient := x / y;
    if x rem y /= 0 then
      quotient(0) := '1';
    end if;
    return rounded(is_negative, resize(quotient, count + 1), scale(a) - leading_zeros(digits(a)) -
                   scale(b) + leading_zeros(digits(b)) - count, a'length);
  end function;

  function real_resized(a : signed; width : positive) return signed is
  begin
    if real_is_nan(a) then
      return nan(width);
    elsif is_infinite(a) then
      return with_sign(a < 0, infinity(width));
    end if;
    return rounded(a < 0, digits(a), scale(a), width);
  end function;

  function integer_to_real(a : signed; width : positive) return signed is
  begin
    return rounded(a < 0, unsigned(abs a), 0, width);
  end function;

  function real_to_integer(a : signed; width : positive) return signed is
    variable whole : unsigned(63 downto 0);
  begin
    whole := resize(digits(a), 64);
    if scale(a) < 0 then
      whole := shift_right(whole, -scale(a));
    else
      whole := shift_left(whole, scale(a));
    end if;
    return choose(a < 0, -signed(resize(whole, width)), signed(resize(whole, width)));
  end function;
)"};

const PackageText benchFunctions{R"(
  -- A cell of any width takes the low bits of a word.
  type memory_cells is array (integer range <>) of signed(63 downto 0);
  type random_state is array (1 to 2) of positive;

  -- Cells outside the memory read as zero.
  function get_cell(cells : memory_cells; address : signed; width : positive) return signed;
  procedure put_cell(cells : inout memory_cells; address, value : signed; enable : boolean);
  procedure draw_value(state : inout random_state; value : out signed; is_real : boolean);
  procedure draw_cells(state : inout random_state; cells : out memory_cells; width : positive;
                       is_real : boolean);
  procedure compare_cells(name : string; cells, expected : memory_cells);
  -- A cell is a line of text: a name, an index, and its bits in hexadecimal.
  procedure read_cell(file source : std.textio.text; name : inout std.textio.line;
                      index : out integer; value : out signed);
  procedure list_cell(name : string; index : integer; value : signed);
  procedure list_changes(name : string; cells, given : memory_cells; width : positive);
)",
                                 R"(
  constant hexadecimal : string(1 to 16) := "0123456789abcdef";

  function get_cell(cells : memory_cells; address : signed; width : positive) return signed is
  begin
    if is_x(std_logic_vector(address)) or address < cells'low or address > cells'high then
      return to_signed(0, width);
    end if;
    return cells(to_integer(address))(width - 1 downto 0);
  end function;

  procedure put_cell(cells : inout memory_cells; address, value : signed; enable : boolean) is
  begin
    if enable then
      assert address >= cells'low and address <= cells'high
        report "a store lies outside the memory; raise memory_size" severity failure;
      cells(to_integer(address)) := signed(resize(unsigned(value), 64));
    end if;
  end procedure;

  -- Integers have any length up to their width, and reals lie near one.
  procedure draw_value(state : inout random_state; value : out signed; is_real : boolean) is
    constant top : integer := value'length - 1;
    variable share : real;
    variable bits : signed(top downto 0);
  begin
    for position in bits'range loop
      ieee.math_real.uniform(state(1), state(2), share);
      bits(position) := '0';
      if share < 0.5 then
        bits(position) := '1';
      end if;
    end loop;
    ieee.math_real.uniform(state(1), state(2), share);
    if is_real then
      bits(top - 2 downto top - 6 - 3 * (top / 63)) := (others => not bits(top - 1));
    else
      bits := shift_right(bits, integer(share * share * real(top)));
    end if;
    value := bits;
  end procedure;

  procedure draw_cells(state : inout random_state; cells : out memory_cells; width : positive;
                       is_real : boolean) is
    variable value : signed(width - 1 downto 0);
  begin
    for index in cells'range loop
      draw_value(state, value, is_real);
      cells(index) := signed(resize(unsigned(value), 64));
    end loop;
  end procedure;

  procedure compare_cells(name : string; cells, expected : memory_cells) is
  begin
    for index in cells'range loop
      assert std_logic_vector(cells(index)) = std_logic_vector(expected(index))
        report name & "[" & integer'image(index) & "] differs" severity failure;
    end loop;
  end procedure;

  procedure read_cell(file source : std.textio.text; name : inout std.textio.line;
                      index : out integer; value : out signed) is
    variable rest : std.textio.line;
    variable letter : character;
    variable bits : unsigned(63 downto 0) := (others => '0');
    variable digit : integer;
  begin
    std.textio.deallocate(name);
    name := new string'("");
    std.textio.readline(source, rest);
    while rest'length > 0 loop
      std.textio.read(rest, letter);
      exit when letter <= ' ';
      std.textio.write(name, letter);
    end loop;
    if name'length = 0 then
      return;
    end if;
    std.textio.read(rest, index);
    for position in rest'range loop
      digit := -1;
      for candidate in 0 to 15 loop
        if rest(position) = hexadecimal(candidate + 1) or
          (candidate > 9 and character'pos(rest(position)) = 55 + candidate) then
          digit := candidate;
        end if;
      end loop;
      if rest(position) > ' ' then
        assert digit >= 0 report name.all & " is not hexadecimal" severity failure;
        bits := shift_left(bits, 4) + digit;
      end if;
    end loop;
    value := signed(bits);
  end procedure;

  procedure list_cell(name : string; index : integer; value : signed) is
    variable text : std.textio.line;
  begin
    std.textio.write(text, name & " " & integer'image(index) & " ");
    for digit in (value'length - 1) / 4 downto 0 loop
      std.textio.write(text, hexadecimal(
        1 + to_integer(resize(shift_right(unsigned(value), 4 * digit), 4))));
    end loop;
    std.textio.writeline(std.textio.output, text);
  end procedure;

  procedure list_changes(name : string; cells, given : memory_cells; width : positive) is
  begin
    for index in cells'range loop
      if std_logic_vector(cells(index)) /= std_logic_vector(given(index)) then
        list_cell(name, index, cells(index)(width - 1 downto 0));
      end if;
    end loop;
  end procedure;
)"};

} // namespace mlir::nu::vhdl
