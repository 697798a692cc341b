//===- PrintEntity.cpp - The pipeline and its controller ------------------===//

#include "Text.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::vhdl;
using llvm::formatv;

namespace {
class EntityPrinter {
public:
  EntityPrinter(const Circuit &circuit, const Interface &interface)
      : circuit(circuit), interface(interface),
        identifiers(interface.identifiers) {}

  void print(raw_ostream &os);

private:
  std::string addSignal(StringRef wish, unsigned width);
  void name(Node *node);
  std::string get(Node *node, int stage = 0);
  std::string getOperand(const Node &user, Node *operand);
  void printNode(Node *node);
  void printPort(const MemoryPort &port);

  const Circuit &circuit;
  const Interface &interface;
  Identifiers identifiers;
  /// A node's signal in its own stage, and then in each later one.
  DenseMap<Node *, SmallVector<std::string>> signals;
  DenseMap<Node *, std::string> constants;
  DenseSet<Memory *> preloaded;
  size_t preloadSteps = 0;
  unsigned temporaries = 0;
  /// The concurrent statements of each stage, after those of no stage.
  std::map<int, std::string> stages;
  std::string declarations, shifts, resets, onStart, onPreload, onLaunch,
      results;
};
} // namespace

std::string EntityPrinter::addSignal(StringRef wish, unsigned width) {
  std::string name = identifiers.take(wish);
  declarations += "  " + spellDeclaration("signal", name, width);
  return name;
}

void EntityPrinter::name(Node *node) {
  std::string wish = node->text;
  if (node->kind == Node::Operator)
    wish = "t" + std::to_string(++temporaries);
  else if (node->kind == Node::Input)
    wish += "_held";
  else if (node->memory)
    wish = node->memory->name + (node->kind == Node::Preload ? "_start"
                                 : node->kind == Node::Last  ? "_last"
                                                             : "_before");
  signals[node] = {node->kind == Node::Constant ? node->text
                                                : addSignal(wish, node->width)};
}

/// The signal of `node` in `stage`, through as many registers as that takes.
std::string EntityPrinter::get(Node *node, int stage) {
  node = resolve(node);
  SmallVector<std::string> &line = signals[node];
  size_t age = node->varies ? stage - node->stage : 0;
  while (line.size() <= age) {
    std::string next =
        addSignal(line[0] + "_s" + std::to_string(node->stage + line.size()),
                  node->width);
    shifts += formatv("      {0} <= {1};\n", next, line.back());
    if (node->width == 0)
      resets += formatv("        {0} <= false;\n", next);
    line.push_back(next);
  }
  return line[age];
}

/// GHDL cannot synthesise all of `numeric_std` on constants, so functions get
/// them through signals.
std::string EntityPrinter::getOperand(const Node &user, Node *operand) {
  StringRef text = user.text;
  bool isSimple = !text.contains("real") && !text.contains("floor") &&
                  !text.contains("unsigned") &&
                  llvm::any_of(user.operands, [](Node *other) {
                    return resolve(other)->kind != Node::Constant;
                  });
  if (operand->kind != Node::Constant || isSimple)
    return get(operand, user.stage);
  std::string &name = constants[operand];
  if (name.empty()) {
    name = addSignal("c" + std::to_string(constants.size()), operand->width);
    stages[-1] += formatv("  {0} <= {1};\n", name, operand->text);
  }
  return name;
}

void EntityPrinter::printNode(Node *node) {
  std::string name = get(node, node->stage);
  int stage = node->varies ? node->stage : -1;
  if (node->kind == Node::Operator) {
    stages[stage] += formatv("  {0} <= {1};\n", name,
                             spellOperator(*node, [&](Node *operand) {
                               return getOperand(*node, resolve(operand));
                             }));
  } else if (node->kind == Node::Previous) {
    stages[stage] +=
        formatv("  {0} <= {1} when {2} else {3};\n", name,
                get(node->operands[1]), get(circuit.isFirst, stage),
                get(node->operands[0], stage + circuit.interval));
  } else if (node->kind == Node::Input) {
    onStart += formatv("            {0} <= {1};\n", name, node->text);
  } else if (node->kind == Node::Last) {
    int ready = resolve(node->operands[0])->stage;
    onLaunch +=
        formatv("          {0} <= {1};\n", name, get(node->operands[1]));
    results +=
        formatv("      if {0} then\n        {1} <= {2};\n      end if;\n",
                get(circuit.valid, ready), name, get(node->operands[0], ready));
  }
}

void EntityPrinter::printPort(const MemoryPort &port) {
  int stage = port.node ? port.node->getPortStage() : -1;
  std::string address;
  if (port.enable.empty() && preloaded.insert(port.memory).second) {
    size_t step = 0;
    for (Node *node : circuit.live) {
      if (node->kind != Node::Preload || node->memory != port.memory)
        continue;
      address += formatv(
          "\n    {0} when nu_state = nu_preparing and nu_step = {1} else",
          get(node->operands[0]), step++);
      onPreload += formatv("          if nu_step = {0} then\n            {1} "
                           "<= {2};\n          end if;\n",
                           step, get(node), port.data);
    }
    preloadSteps = std::max(preloadSteps, step);
  }
  address += address.empty() ? " " : "\n    ";
  address += port.node ? get(port.node->operands[0], stage) : "(others => '0')";
  stages[stage] += formatv("  {0} <={1};\n", port.address, address);
  if (!port.enable.empty())
    stages[stage] += formatv("  {0} <= {1};\n  {2} <= '1' when {3} else '0';\n",
                             port.data, get(port.node->operands[1], stage),
                             port.enable, get(port.node->operands[2], stage));
}

constexpr const char *controller = R"(
  -- Reads the cells that registers start with, lets one iteration in every
  -- interval, and waits for the last to leave.
  process (clock)
  begin
    if rising_edge(clock) then
      done <= '0';
{0}      case nu_state is
        when nu_idle =>
          nu_step <= 0;
          if start = '1' then
{1}            nu_state <= nu_preparing;
          end if;
        when nu_preparing =>
{2}          if nu_step = {3} then
            nu_state <= nu_launching;
          else
            nu_step <= nu_step + 1;
          end if;
        when nu_launching =>
{4}          {5} <= {6};
          {7} <= true;
          nu_step <= 0;
          nu_state <= nu_running;
        when nu_running =>
          if {8} then
            {5} <= {5} + ({9});
            {7} <= false;
            nu_step <= nu_interval - 1;
          elsif nu_step /= 0 then
            nu_step <= nu_step - 1;
          else
            nu_state <= nu_draining;
          end if;
        when nu_draining =>
          if nu_step = nu_latency - 1 then
            done <= '1';
            nu_state <= nu_idle;
          else
            nu_step <= nu_step + 1;
          end if;
      end case;
      if reset = '1' then
        done <= '0';
        nu_state <= nu_idle;
      end if;
    end if;
  end process;
)";

constexpr const char *registers = R"(
  -- The registers between the stages.
  process (clock)
  begin
    if rising_edge(clock) then
{0}      if reset = '1' then
{1}      end if;
    end if;
  end process;
)";

void EntityPrinter::print(raw_ostream &os) {
  for (const MemoryPort &port : interface.memoryPorts)
    if (port.node)
      signals[port.node] = {port.data};
  for (Node *node : circuit.live)
    if (!signals.contains(node))
      name(node);
  std::string counter = get(circuit.counter), valid = get(circuit.valid);
  stages[0] =
      formatv("  {0} <= nu_state = nu_running and nu_step = 0 and {1};\n",
              valid, spellTest(circuit, counter, get(circuit.limit)));
  for (Node *node : circuit.live)
    printNode(node);
  for (const MemoryPort &port : interface.memoryPorts)
    printPort(port);
  for (const Output &output : circuit.outputs)
    stages[-1] += formatv("  {0} <= {1};\n", output.name, get(output.value));

  os << "entity " << circuit.name << " is\n  port (\n";
  llvm::interleave(
      interface.ports, os,
      [&](const Port &port) {
        os << formatv("    {0} : {1} {2}", port.name,
                      port.isInput ? "in" : "out",
                      port.width ? spellType(port.width) : "std_logic");
      },
      ";\n");
  os << formatv(R"();
end entity;

architecture pipeline of {0} is
  constant nu_interval : positive := {1};
  constant nu_latency : positive := {2};
  type nu_states is (nu_idle, nu_preparing, nu_launching, nu_running, nu_draining);
  signal nu_state : nu_states := nu_idle;
  signal nu_step : natural range 0 to {3} := 0;
{4}begin
)",
                circuit.name, circuit.interval, circuit.latency,
                std::max<size_t>({preloadSteps, size_t(circuit.interval),
                                  size_t(circuit.latency)}),
                declarations);
  llvm::ListSeparator gap("\n");
  for (auto &[stage, text] : stages)
    os << gap
       << (stage < 0 ? "  -- The same in every iteration.\n"
                     : "  -- Stage " + std::to_string(stage) + ".\n")
       << text;
  if (!shifts.empty())
    os << formatv(registers, shifts, resets);
  os << formatv(controller, results, onStart, onPreload, preloadSteps, onLaunch,
                counter, get(circuit.first), get(circuit.isFirst), valid,
                circuit.step)
     << "end architecture;\n";
}

void vhdl::printEntity(const Circuit &circuit, const Interface &interface,
                       raw_ostream &os) {
  EntityPrinter(circuit, interface).print(os);
}
