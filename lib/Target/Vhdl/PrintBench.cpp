//===- PrintBench.cpp - A test bench that runs the loop beside the circuit ===//
//
// The bench is the circuit's memories. It runs the loop first, one access after
// another as in the source, and then expects the same from the circuit.
//
//===----------------------------------------------------------------------===//

#include "Text.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::vhdl;
using llvm::formatv;

namespace {
class BenchPrinter {
public:
  BenchPrinter(Circuit &circuit, const Interface &interface)
      : circuit(circuit), interface(interface),
        identifiers(interface.identifiers) {}

  void print(StringRef name, raw_ostream &os);

private:
  void chooseSizes();
  int64_t estimateReach() const;
  std::string addVariable(StringRef wish, unsigned width);
  std::string compute(Node *node);
  void printAccesses(Phase phase);
  void printModel();
  void printInputs();
  void printMemory(const Memory &memory);
  void printPort(const MemoryPort &port);

  Circuit &circuit;
  const Interface &interface;
  Identifiers identifiers;
  /// The inputs that bounds or addresses depend on, with values that suit them.
  llvm::MapVector<Node *, int64_t> sizes;
  DenseMap<Node *, std::string> names;
  /// The cells as the loop leaves them.
  DenseMap<const Memory *, std::string> expected;
  llvm::StringMap<std::string> wires;
  std::string indentation = "    ";
  std::string generics, variables, randomData, givenData, copies, model, ticks,
      checks, listing;
};
} // namespace

static void findInputs(Node *node, SetVector<Node *> &seen) {
  if (seen.insert(node) && node->kind == Node::Operator)
    for (Node *operand : node->operands)
      findInputs(operand, seen);
}

void BenchPrinter::chooseSizes() {
  SetVector<Node *> far, near;
  findInputs(circuit.step > 0 ? circuit.limit : circuit.first, far);
  findInputs(circuit.step > 0 ? circuit.first : circuit.limit, near);
  for (const Access &access : circuit.accesses)
    for (Node *term : llvm::make_first_range(access.subscript.terms))
      findInputs(term, near);
  far.remove_if(
      [](Node *node) { return node->kind != Node::Input || node->isReal; });
  for (Node *input : circuit.inputs) {
    if (far.contains(input))
      sizes[input] = input == far[0] ? 100 : 3;
    else if (near.contains(input) && !input->isReal)
      sizes[input] = 3;
  }
}

/// How far from zero addresses go, generously.
int64_t BenchPrinter::estimateReach() const {
  int64_t index = 512, reach = 4096;
  for (Node *bound : {circuit.first, circuit.limit})
    index = std::max<int64_t>(
        index,
        std::abs(std::clamp<int64_t>(bound->number, -INT32_MAX, INT32_MAX)));
  for (const Access &access : circuit.accesses) {
    int64_t own = std::abs(access.subscript.constant) +
                  std::abs(access.subscript.slope) * index;
    for (int64_t factor : llvm::make_second_range(access.subscript.terms))
      own += std::abs(factor) * 512;
    reach = std::max(reach, own);
  }
  return std::min<int64_t>(reach, INT32_MAX / 2);
}

std::string BenchPrinter::addVariable(StringRef wish, unsigned width) {
  std::string name = identifiers.take(wish);
  variables += "    " + spellDeclaration("variable", name, width);
  return name;
}

std::string BenchPrinter::compute(Node *node) {
  if (node->kind == Node::Constant)
    return node->text;
  if (!names.contains(node)) {
    std::string text =
        spellOperator(*node, [&](Node *operand) { return compute(operand); });
    std::string name =
        addVariable("v" + std::to_string(names.size()), node->width);
    model += formatv("{0}{1} := {2};\n", indentation, name, text);
    names[node] = name;
  }
  return names[node];
}

void BenchPrinter::printAccesses(Phase phase) {
  for (const Access &access : circuit.accesses) {
    if (access.phase != phase)
      continue;
    std::string address =
        compute(circuit.getAddress(access.subscript, circuit.counter));
    std::string cells = expected.lookup(access.memory);
    if (access.condition) {
      std::string value = compute(access.value),
                  condition = compute(access.condition);
      model += formatv("{0}put_cell({1}, {2}, {3}, {4});\n", indentation, cells,
                       address, value, condition);
      continue;
    }
    names[access.value] =
        addVariable(access.memory->name + "_value", access.memory->width);
    model += formatv("{0}{1} := get_cell({2}, {3}, {4});\n", indentation,
                     names[access.value], cells, address, access.memory->width);
  }
}

void BenchPrinter::printModel() {
  printAccesses(Phase::Before);
  std::string counter = names[circuit.counter] =
      addVariable(circuit.counter->text, circuit.counter->width);
  std::string first = compute(circuit.first), limit = compute(circuit.limit);
  model += formatv("    {0} := {1};\n    while {2} loop\n", counter, first,
                   spellTest(circuit, counter, limit));
  // What the body computes is not at hand after a loop that never ran.
  DenseMap<Node *, std::string> before = names;
  indentation = "      ";
  printAccesses(Phase::Inside);
  indentation = "    ";
  names = before;
  model += formatv("      {0} := {0} + ({1});\n      nu_iterations := "
                   "nu_iterations + 1;\n    end loop;\n",
                   counter, circuit.step);
  printAccesses(Phase::After);
  // The model shares the circuit's assumptions, so agreeing proves nothing
  // here.
  if (circuit.mayBeInvalid)
    checks.insert(0, formatv("    assert {0} = 0 report \"the circuit does not "
                             "hold for these inputs\" severity failure;\n",
                             wires[circuit.outputs.back().name]));
  for (const Output &output : circuit.outputs) {
    checks += formatv(
        "    assert {0} = {1} report \"{2} differs\" severity failure;\n",
        wires[output.name], compute(output.value), output.name);
    listing += formatv("      list_cell(\"{0}\", 0, {1});\n", output.name,
                       wires[output.name]);
  }
}

void BenchPrinter::printInputs() {
  for (Node *input : circuit.inputs) {
    std::string name = names[input] =
        addVariable(input->text + "_value", input->width);
    if (auto *size = sizes.find(input); size != sizes.end()) {
      generics +=
          formatv(";\n    {0} : integer := {1}", input->text, size->second);
      randomData += formatv(
          "      {0} := signed(resize(unsigned(to_signed({1}, 64)), {2}));\n",
          name, input->text, input->width);
    } else {
      randomData += formatv("      draw_value(nu_seeds, {0}, {1});\n", name,
                            input->isReal);
    }
    givenData += formatv("        elsif nu_name.all = \"{0}\" then\n          "
                         "{1} := nu_value({2} downto 0);\n",
                         input->text, name, input->width - 1);
    copies += formatv("    {0} <= {1};\n", wires[input->text], name);
  }
}

void BenchPrinter::printMemory(const Memory &memory) {
  auto addCells = [&](StringRef name) {
    variables += formatv("    variable {0} : memory_cells(-memory_size to "
                         "memory_size) := (others => (others => '0'));\n",
                         name);
    return name.str();
  };
  const std::string &name = memory.name;
  if (memory.isLocal) {
    expected[&memory] = addCells(identifiers.take(name));
    return;
  }
  expected[&memory] = addCells(name);
  randomData += formatv("      draw_cells(nu_seeds, {0}, {1}, {2});\n", name,
                        memory.width, memory.isReal);
  givenData += formatv("        elsif nu_name.all = \"{0}\" then\n          "
                       "{0}(nu_index) := nu_value;\n",
                       name);
  if (!memory.isWritten)
    return;
  std::string wanted = expected[&memory] =
      addCells(identifiers.take(name + "_expected"));
  std::string given = addCells(identifiers.take(name + "_given"));
  copies += formatv("    {1} := {0};\n    {2} := {0};\n", name, wanted, given);
  checks += formatv("    compare_cells(\"{0}\", {0}, {1});\n", name, wanted);
  listing += formatv("      list_changes(\"{0}\", {0}, {1}, {2});\n", name,
                     given, memory.width);
}

void BenchPrinter::printPort(const MemoryPort &port) {
  if (port.enable.empty())
    ticks.insert(0,
                 formatv("      {0} <= get_cell({1}, {2}, {3}) after 1 ns;\n",
                         wires[port.data], port.memory->name,
                         wires[port.address], port.memory->width));
  else
    ticks += formatv("      put_cell({0}, {1}, {2}, {3} = '1');\n",
                     port.memory->name, wires[port.address], wires[port.data],
                     wires[port.enable]);
}

constexpr const char *bench = R"(entity {0} is
  generic (
    random_seed : positive := 1;
    memory_size : positive := {1};
    data_file : string := ""{2});
end entity;

architecture bench of {0} is
{3}begin
  nu_circuit : entity work.{4} port map (
{5});

  process
    variable nu_seeds : random_state := (random_seed, 1);
    variable nu_iterations, nu_cycles : natural := 0;
    file nu_file : std.textio.text;
    variable nu_name : std.textio.line;
    variable nu_index : integer;
    variable nu_value : signed(63 downto 0);
{6}
    -- One cycle of the clock and the memories.
    procedure nu_tick is
    begin
      wait for 5 ns;
{7}      clock <= '1', '0' after 5 ns;
      wait for 5 ns;
    end procedure;
  begin
    if data_file = "" then
{8}    else
      std.textio.file_open(nu_file, data_file, read_mode);
      while not std.textio.endfile(nu_file) loop
        read_cell(nu_file, nu_name, nu_index, nu_value);
        if nu_name.all = "" then
          null;
{9}        else
          report "there is no input called " & nu_name.all severity failure;
        end if;
      end loop;
    end if;
{10}
    -- The loop, as it was written.
{11}
    -- The circuit.
    reset <= '1';
    nu_tick;
    reset <= '0';
    start <= '1';
    while done /= '1' loop
      nu_tick;
      start <= '0';
      nu_cycles := nu_cycles + 1;
      assert nu_cycles <= nu_iterations * {12} + {13}
        report "the circuit is late" severity failure;
    end loop;
{14}    if data_file /= "" then
{15}    end if;
    report "passed: " & integer'image(nu_iterations) & " iterations in " &
      integer'image(nu_cycles) & " cycles";
    wait;
  end process;
end architecture;
)";

void BenchPrinter::print(StringRef name, raw_ostream &os) {
  std::string signals;
  SmallVector<std::string> connections;
  for (const Port &port : interface.ports) {
    // A generic may have the name of an input.
    bool isScalar = llvm::any_of(
        circuit.inputs, [&](Node *input) { return input->text == port.name; });
    std::string wire = wires[port.name] =
        isScalar ? identifiers.take(port.name + "_port") : port.name;
    signals += port.width ? "  " + spellDeclaration("signal", wire, port.width)
                          : "  signal " + wire + " : std_logic := '0';\n";
    connections.push_back("    " + port.name + " => " + wire);
  }
  chooseSizes();
  printInputs();
  for (const Memory &memory : circuit.memories)
    printMemory(memory);
  for (const MemoryPort &port : interface.memoryPorts)
    printPort(port);
  printModel();

  // One cycle in each state of the controller, and those that do its work.
  constexpr int states = 4;
  int64_t overhead =
      states + circuit.latency + llvm::count_if(circuit.live, [](Node *node) {
        return node->kind == Node::Preload;
      });
  os << formatv(bench, name, estimateReach(), generics, signals, circuit.name,
                llvm::join(connections, ",\n"), variables, ticks, randomData,
                givenData, copies, model, circuit.interval, overhead, checks,
                listing);
}

void vhdl::printBench(Circuit &circuit, const Interface &interface,
                      StringRef name, raw_ostream &os) {
  BenchPrinter(circuit, interface).print(name, os);
}
