//===- WriteVhdl.cpp - From a module to a file of circuits ----------------===//

#include "Nu/Target/Vhdl.h"

#include "Text.h"

#include "Nu/Dialect/Utils.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::vhdl;
using llvm::formatv;

std::string vhdl::spellType(unsigned width) {
  return width ? formatv("signed({0} downto 0)", width - 1).str() : "boolean";
}

std::string vhdl::spellDeclaration(StringRef kind, StringRef name,
                                   unsigned width) {
  return formatv("{0} {1} : {2} := {3};\n", kind, name, spellType(width),
                 width ? "(others => '0')" : "false");
}

std::string vhdl::spellOperator(const Node &node,
                                function_ref<std::string(Node *)> spell) {
  std::string text;
  SmallVector<StringRef> pieces(llvm::split(node.text, '$'));
  for (auto [position, piece] : llvm::enumerate(pieces)) {
    if (position > 0)
      text += piece[0] == 'W' ? std::to_string(node.width)
                              : spell(node.operands[piece[0] - '0']);
    text += piece.drop_front(position > 0);
  }
  return text;
}

std::string vhdl::spellTest(const Circuit &circuit, StringRef counter,
                            StringRef limit) {
  return (counter + (circuit.step > 0 ? " < " : " > ") + limit).str();
}

Interface::Interface(Circuit &circuit, Identifiers taken)
    : ports{{"clock", true, 0},
            {"reset", true, 0},
            {"start", true, 0},
            {"done", false, 0}},
      identifiers(std::move(taken)) {
  auto addPort = [&](StringRef wish, bool isInput, unsigned width) {
    return ports.emplace_back(Port{identifiers.take(wish), isInput, width})
        .name;
  };
  for (Memory &memory : circuit.memories)
    if (!memory.isLocal)
      memory.name = identifiers.take(memory.name);
  for (Node *input : circuit.inputs)
    input->text = addPort(input->text, true, input->width);
  for (Output &output : circuit.outputs)
    output.name = addPort(output.name, false, output.value->width);

  for (Memory &memory : circuit.memories) {
    auto find = [&](Node::Kind kind) {
      return llvm::filter_to_vector(circuit.live, [&](Node *node) {
        return node->kind == kind && node->memory == &memory;
      });
    };
    auto reads = find(Node::Read), writes = find(Node::Write);
    if (reads.empty() && !find(Node::Preload).empty())
      reads.push_back(nullptr);
    for (bool isWrite : {false, true}) {
      for (auto [position, node] : llvm::enumerate(isWrite ? writes : reads)) {
        std::string stem = memory.name + (isWrite ? "_write" : "_read") +
                           (position ? std::to_string(position + 1) : "");
        memoryPorts.push_back(
            {&memory, node, addPort(stem + "_address", false, addressBits),
             addPort(stem + "_data", !isWrite, memory.width),
             isWrite ? addPort(stem + "_enable", false, 0) : ""});
      }
    }
  }
}

static void printContext(ArrayRef<StringRef> packages, raw_ostream &os) {
  os << "\nlibrary ieee;\nuse ieee.std_logic_1164.all;\nuse "
        "ieee.numeric_std.all;\n";
  for (StringRef package : packages)
    os << "use work." << package << ".all;\n";
  os << '\n';
}

static void printPackage(StringRef name, ArrayRef<PackageText> parts,
                         raw_ostream &os) {
  printContext({}, os);
  os << "package " << name << " is";
  for (const PackageText &part : parts)
    os << part.declarations;
  os << "end package;\n\npackage body " << name << " is";
  for (const PackageText &part : parts)
    os << part.bodies;
  os << "end package body;\n";
}

static std::string printFile(std::deque<Circuit> &circuits, StringRef origin) {
  Identifiers units(reserved, /*ignoresCase=*/true);
  for (Circuit &circuit : circuits)
    circuit.name = units.take(circuit.name);
  auto benches = llvm::map_to_vector(circuits, [&](Circuit &circuit) {
    return units.take(circuit.name + "_tb");
  });
  std::string operators = units.take(circuits[0].name + "_operators"),
              tools = units.take(circuits[0].name + "_tb_tools");
  auto interfaces = llvm::map_to_vector<0>(
      circuits, [&](Circuit &circuit) { return Interface(circuit, units); });

  std::string text;
  llvm::raw_string_ostream os(text);
  os << "-- Written by Nu from " << makeComment(origin) << ".\n";
  SmallVector<PackageText> parts{integerFunctions};
  if (llvm::any_of(circuits, std::mem_fn(&Circuit::hasReals)))
    parts.push_back(realFunctions);
  printPackage(operators, parts, os);
  for (auto [circuit, interface] : llvm::zip_equal(circuits, interfaces)) {
    std::string summary =
        formatv("circuit '{0}': interval {1}, latency {2}", circuit.name,
                circuit.interval, circuit.latency);
    if (circuit.mayBeInvalid)
      summary += "; its results hold only if the output '" +
                 circuit.outputs.back().name + "' is 0";
    emitRemark(circuit.loc, summary);
    printContext({operators}, os);
    os << "-- The " << summary << ".\n";
    printEntity(circuit, interface, os);
  }
  os << "\n-- pragma translate_off\n";
  printPackage(tools, benchFunctions, os);
  for (auto [circuit, interface, bench] :
       llvm::zip_equal(circuits, interfaces, benches)) {
    printContext({operators, tools}, os);
    printBench(circuit, interface, bench, os);
  }
  os << "-- pragma translate_on\n";
  return text;
}

std::optional<std::string> nu::writeVhdl(ModuleOp module, StringRef origin) {
  std::deque<Circuit> circuits;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function.isPrivate() ||
        !contains<DoOp, scf::ForOp, scf::WhileOp, scf::ParallelOp,
                  cf::CondBranchOp>(function))
      continue;
    Circuit &circuit = circuits.emplace_back(function.getLoc());
    StringRef name = getSourceName(function.getLoc());
    circuit.name = name.empty() ? function.getName() : name;
    if (failed(readLoop(function, circuit)))
      return std::nullopt;
    connect(circuit);
    schedule(circuit);
  }
  if (circuits.empty()) {
    emitError(module.getLoc(), "there is no loop to make a circuit of");
    return std::nullopt;
  }
  return printFile(circuits, origin);
}
