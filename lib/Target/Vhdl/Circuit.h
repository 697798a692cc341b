//===- Circuit.h - A loop as a graph of operators -------------------------===//
//
// `readLoop` turns a function into nodes and a list of accesses. `connect` then
// decides which loads need a port and which a register, and `schedule` gives
// each node a stage of the pipeline.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_TARGET_VHDL_CIRCUIT_H
#define NU_LIB_TARGET_VHDL_CIRCUIT_H

#include "Nu/Target/Identifiers.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/MapVector.h"

#include <deque>
#include <map>

namespace mlir::nu::vhdl {

constexpr unsigned addressBits = 32;

/// What an operator costs, where a stage has room for `Stage`.
enum Delay : uint8_t {
  Wire = 0,
  Gate = 1,
  Adder = 2,
  Multiplier = 5,
  Stage = 8
};

/// An array of the loop, which has a memory to itself, or a local variable.
struct Memory {
  std::string name;
  unsigned width;
  bool isReal = false, isLocal = false, isWritten = false;
};

struct Node {
  enum Kind : uint8_t {
    Constant,
    /// A port that is read at the start.
    Input,
    /// `text`, with `$0` for the first operand and so on.
    Operator,
    /// What an access loads: its operand, once it is connected.
    Load,
    /// These enter the first stage: the loop's counter, whether this is the
    /// first iteration, and whether there is an iteration in the stage at all.
    Counter,
    First,
    Valid,
    /// A port of `memory`, given an address; the other also gets a value and a
    /// condition.
    Read,
    Write,
    /// A cell that is read before the first iteration, given its address.
    Preload,
    /// The first operand in the iteration before, or in the last one. Without
    /// such an iteration, the second operand.
    Previous,
    Last,
  };

  /// The stage in which its operands are needed.
  int getPortStage() const { return stage - (kind == Read); }

  Kind kind;
  /// 0 for a boolean. A real is its bits.
  unsigned width;
  SmallVector<Node *> operands;
  std::string text;
  Delay delay = Wire;
  Memory *memory = nullptr;
  /// The value of a constant.
  int64_t number = 0;
  bool isReal = false;
  /// Whether it follows from the inputs alone.
  bool isFixed = false;

  /// Whether it goes down the pipeline, and where it is ready.
  bool varies = false;
  int stage = 0, offset = 0;
};

/// A cell as a function of the index, in the arithmetic of addresses.
struct Subscript {
  void add(const Subscript &other, int64_t factor);
  bool isConstant() const { return slope == 0 && terms.empty(); }
  /// Whether the two differ by a constant.
  bool isParallelTo(const Subscript &other) const;

  int64_t constant = 0, slope = 0;
  llvm::MapVector<Node *, int64_t> terms;
};

enum class Phase : uint8_t { Before, Inside, After };

struct Access {
  Memory *memory;
  Subscript subscript;
  Phase phase;
  /// The `Load`, or else what is stored and whether.
  Node *value, *condition = nullptr;
};

/// A port of the iteration `distance` later must act after another.
struct Order {
  Node *earlier, *later;
  int64_t distance;
};

struct Output {
  std::string name;
  Node *value;
};

class Circuit {
public:
  explicit Circuit(Location loc) : loc(loc) {}

  Node *add(Node node) { return &nodes.emplace_back(std::move(node)); }
  Node *getConstant(unsigned width, int64_t number);
  Node *getOperator(const Twine &text, unsigned width, Delay delay,
                    ArrayRef<Node *> operands);
  Node *getBoth(Node *a, Node *b);
  Node *getChoice(Node *condition, Node *a, Node *b);
  Node *resize(Node *value, unsigned width, bool isSigned = true);
  /// The address of `subscript` where the index is `at`.
  Node *getAddress(const Subscript &subscript, Node *at);

  Location loc;
  std::string name;
  std::deque<Memory> memories;
  SmallVector<Node *> inputs;
  SmallVector<Output> outputs;
  /// In the order of the source.
  SmallVector<Access> accesses;
  /// The counter goes from `first` by `step`, while it is short of `limit`.
  Node *counter = nullptr, *first = nullptr, *limit = nullptr;
  int64_t step = 1;
  bool hasReals = false;
  /// Whether the last output tells of inputs for which this is not the loop.
  bool mayBeInvalid = false;

  /// From `connect`: the nodes that are needed, each after its operands except
  /// for that of a `Previous`.
  SmallVector<Node *> live;
  Node *valid = nullptr, *isFirst = nullptr;
  SmallVector<Order> orders;

  /// From `schedule`: the cycles between two iterations, and those of one.
  int interval = 1, latency = 1;

private:
  std::deque<Node> nodes;
  std::map<std::tuple<std::string, unsigned, SmallVector<Node *>>, Node *>
      known;
};

/// What `node` stands for in the circuit, where loads are only wires.
inline Node *resolve(Node *node) {
  while (node->kind == Node::Load)
    node = node->operands[0];
  return node;
}

/// Fails after saying why `function` is not of the kind that has a circuit.
LogicalResult readLoop(func::FuncOp function, Circuit &circuit);
/// Null unless `op` is arithmetic that has an operator.
Node *readArithmetic(Operation *op, ArrayRef<Node *> operands,
                     Circuit &circuit);
/// Nothing unless circuits have `type`.
std::optional<unsigned> getWidth(Type type);
void connect(Circuit &circuit);
void schedule(Circuit &circuit);

} // namespace mlir::nu::vhdl

#endif // NU_LIB_TARGET_VHDL_CIRCUIT_H
