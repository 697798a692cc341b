//===- Connect.cpp - Ports and registers for the accesses -----------------===//
//
// Accesses that follow each other through a memory form a stream. Only its head
// reads the memory. The others get each cell from the access in front of them,
// through registers that are filled before the first iteration. So a filter
// needs one port, and a recurrence does not wait for its own store.
//
//===----------------------------------------------------------------------===//

#include "Circuit.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::vhdl;

/// More iterations than this apart, accesses meet in the memory.
constexpr int64_t maxRegisters = 16;

namespace {
/// The accesses to one cell in each iteration, in order.
using Site = SmallVector<Access *>;
/// Sites in the order in which they come to a cell.
using Stream = SmallVector<Site>;

class Connector {
public:
  explicit Connector(Circuit &circuit) : circuit(circuit) {}

  void run();

private:
  std::optional<int64_t> findDistance(const Subscript &a,
                                      const Subscript &b) const;
  SmallVector<Stream> findStreams(ArrayRef<Access *> accesses) const;
  bool canForward(ArrayRef<Stream> streams) const;
  Node *addPort(Node::Kind kind, const Access &access,
                ArrayRef<Node *> operands = {});
  Node *preload(Memory *memory, const Subscript &subscript);
  Node *follow(const Site &site, Node *value, Phase phase);
  void write(const Site &site);
  void connectCell(const Site &site);
  void connectStream(const Stream &stream);
  void connectDirectly(Access &access);
  void keep(Node *node);
  void order(Node *a, const Subscript &first, Node *b, const Subscript &second);

  Circuit &circuit;
  /// In the order in which one iteration must use them.
  SmallVector<std::pair<Node *, Subscript>> ports;
  DenseMap<std::pair<Memory *, Node *>, Node *> preloads;
  DenseSet<Node *> kept;
  SmallVector<Node *> carried;
};
} // namespace

/// How many iterations after `a` the parallel subscript `b` comes to a cell, if
/// it ever does.
std::optional<int64_t> Connector::findDistance(const Subscript &a,
                                               const Subscript &b) const {
  int64_t pace = a.slope * circuit.step, gap = a.constant - b.constant;
  if (pace == 0 ? gap != 0 : gap % pace != 0)
    return std::nullopt;
  return pace == 0 ? 0 : gap / pace;
}

SmallVector<Stream> Connector::findStreams(ArrayRef<Access *> accesses) const {
  SmallVector<Stream> streams;
  for (Access *access : accesses) {
    auto getDistance = [&](const Site &site) {
      return findDistance(site[0]->subscript, access->subscript);
    };
    Stream *stream = llvm::find_if(streams, [&](const Stream &other) {
      return other[0][0]->subscript.isParallelTo(access->subscript) &&
             getDistance(other[0]);
    });
    if (stream == streams.end())
      stream = &streams.emplace_back();
    Site *site = llvm::find_if(
        *stream, [&](const Site &other) { return getDistance(other) <= 0; });
    if (site == stream->end() || getDistance(*site) != 0)
      site = stream->insert(site, Site());
    site->push_back(access);
  }
  return streams;
}

/// Whether every store to a memory reaches its loads within their stream.
bool Connector::canForward(ArrayRef<Stream> streams) const {
  for (const Stream &stream : streams) {
    if (!stream[0][0]->subscript.isParallelTo(streams[0][0][0]->subscript))
      return false;
    for (auto [ahead, behind] : llvm::zip(stream, llvm::drop_begin(stream)))
      if (findDistance(ahead[0]->subscript, behind[0]->subscript) >
          maxRegisters)
        return false;
  }
  return true;
}

Node *Connector::addPort(Node::Kind kind, const Access &access,
                         ArrayRef<Node *> operands) {
  Node *port = circuit.add(
      {.kind = kind,
       .width = access.memory->width,
       .operands = {circuit.getAddress(access.subscript, circuit.counter)},
       .memory = access.memory});
  port->operands.append(operands.begin(), operands.end());
  return ports.emplace_back(port, access.subscript).first;
}

/// What the cell of the first iteration holds at the start.
Node *Connector::preload(Memory *memory, const Subscript &subscript) {
  if (memory->isLocal)
    return circuit.getConstant(memory->width, 0);
  Node *address = circuit.getAddress(subscript, circuit.first);
  Node *&node = preloads[{memory, address}];
  if (!node)
    node = circuit.add({.kind = Node::Preload,
                        .width = memory->width,
                        .operands = {address},
                        .memory = memory});
  return node;
}

/// Connects the loads of one phase, and returns what the cell holds after it.
Node *Connector::follow(const Site &site, Node *value, Phase phase) {
  for (Access *access : site) {
    if (access->phase != phase)
      continue;
    if (access->condition)
      value = circuit.getChoice(access->condition, access->value, value);
    else
      access->value->operands = {value};
  }
  return value;
}

/// One port serves all the stores of a site.
void Connector::write(const Site &site) {
  Node *value = nullptr, *condition = nullptr;
  for (Access *access : site) {
    if (!access->condition || access->memory->isLocal)
      continue;
    value = value ? circuit.getChoice(access->condition, access->value, value)
                  : access->value;
    condition = condition ? circuit.getOperator("$0 or $1", 0, Gate,
                                                {condition, access->condition})
                          : access->condition;
  }
  if (value)
    addPort(Node::Write, *site[0],
            {value, circuit.getBoth(circuit.valid, condition)});
}

/// A cell that stays the same is a register.
void Connector::connectCell(const Site &site) {
  Memory *memory = site[0]->memory;
  Node *value =
      follow(site, preload(memory, site[0]->subscript), Phase::Before);
  if (llvm::any_of(site, [](Access *access) {
        return access->condition && access->phase == Phase::Inside;
      })) {
    Node *previous = circuit.add(
        {.kind = Node::Previous, .width = memory->width, .memory = memory});
    previous->operands = {follow(site, previous, Phase::Inside), value};
    value = circuit.add({.kind = Node::Last,
                         .width = memory->width,
                         .operands = previous->operands,
                         .memory = memory});
  } else {
    follow(site, value, Phase::Inside);
  }
  follow(site, value, Phase::After);
  write(site);
}

void Connector::connectStream(const Stream &stream) {
  Memory *memory = stream[0][0]->memory;
  Node *value = nullptr;
  Subscript ahead;
  for (const Site &site : stream) {
    int64_t distance =
        value ? *findDistance(ahead, site[0]->subscript) : INT64_MAX;
    if (distance > maxRegisters)
      value = addPort(Node::Read, *site[0]);
    else
      while (distance-- > 0) {
        ahead.add({ahead.slope}, -circuit.step);
        value = circuit.add({.kind = Node::Previous,
                             .width = memory->width,
                             .operands = {value, preload(memory, ahead)},
                             .memory = memory});
      }
    ahead = site[0]->subscript;
    value = follow(site, value, Phase::Inside);
    write(site);
  }
}

void Connector::connectDirectly(Access &access) {
  if (access.condition)
    write({&access});
  else
    access.value->operands = {access.phase == Phase::Inside
                                  ? addPort(Node::Read, access)
                                  : preload(access.memory, access.subscript)};
}

void Connector::keep(Node *node) {
  node = resolve(node);
  if (!kept.insert(node).second)
    return;
  bool isCarried = node->kind == Node::Previous;
  if (isCarried)
    carried.push_back(node->operands[0]);
  for (Node *operand : llvm::drop_begin(node->operands, isCarried))
    keep(operand);
  node->varies =
      node->kind == Node::Operator
          ? llvm::any_of(node->operands,
                         [](Node *operand) { return resolve(operand)->varies; })
          : !llvm::is_contained(
                {Node::Constant, Node::Input, Node::Preload, Node::Last},
                node->kind);
  circuit.live.push_back(node);
}

void Connector::order(Node *a, const Subscript &first, Node *b,
                      const Subscript &second) {
  if (a->memory != b->memory ||
      (a->kind == Node::Read && b->kind == Node::Read) || !kept.contains(a) ||
      !kept.contains(b))
    return;
  bool isKnown = first.isParallelTo(second);
  std::optional<int64_t> distance = isKnown ? findDistance(first, second) : 0;
  if (!distance)
    return;
  circuit.orders.push_back(*distance >= 0 ? Order{a, b, *distance}
                                          : Order{b, a, -*distance});
  if (!isKnown || first.slope == 0)
    circuit.orders.push_back({b, a, 1});
}

void Connector::run() {
  circuit.valid =
      circuit.add({.kind = Node::Valid, .width = 0, .text = "valid"});
  circuit.isFirst =
      circuit.add({.kind = Node::First, .width = 0, .text = "is_first"});
  llvm::MapVector<Memory *, SmallVector<Access *>> byMemory;
  for (Access &access : circuit.accesses)
    byMemory[access.memory].push_back(&access);
  for (auto &[memory, accesses] : byMemory) {
    SmallVector<Stream> streams = findStreams(accesses);
    if (memory->isWritten && !canForward(streams))
      for (Access *access : accesses)
        connectDirectly(*access);
    else
      for (const Stream &stream : streams)
        stream[0][0]->subscript.slope == 0 ? connectCell(stream[0])
                                           : connectStream(stream);
  }

  for (Node *node : {circuit.counter, circuit.valid, circuit.isFirst,
                     circuit.first, circuit.limit})
    keep(node);
  llvm::for_each(circuit.inputs, [&](Node *input) { keep(input); });
  for (Node *port : llvm::make_first_range(ports))
    if (port->kind == Node::Write)
      keep(port);
  for (const Output &output : circuit.outputs)
    keep(output.value);
  while (!carried.empty())
    keep(carried.pop_back_val());
  for (auto [position, a] : llvm::enumerate(ports))
    for (auto &b : llvm::drop_begin(ports, position + 1))
      order(a.first, a.second, b.first, b.second);
}

void vhdl::connect(Circuit &circuit) { Connector(circuit).run(); }
