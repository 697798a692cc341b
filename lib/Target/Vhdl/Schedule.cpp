//===- Schedule.cpp - The stages and the interval of a pipeline -----------===//
//
// Every node has hardware of its own, so only dependences hold an iteration
// back. For a given interval each node moves later until none has to. That ends
// unless a cycle of dependences needs a longer interval.
//
//===----------------------------------------------------------------------===//

#include "Circuit.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::vhdl;

/// The stage and the time within it.
using Moment = std::pair<int64_t, int>;

/// Returns whether `node` had to move, to start no earlier than `start`.
static bool delay(Node &node, Moment start) {
  Moment ready = node.kind == Node::Read ? Moment{start.first + 1, Adder}
                 : start.second + node.delay > Stage
                     ? Moment{start.first + 1, node.delay}
                     : Moment{start.first, start.second + node.delay};
  if (ready <= Moment{node.stage, node.offset})
    return false;
  std::tie(node.stage, node.offset) = ready;
  return true;
}

/// When `user` can have `operand`. From one iteration to the next it passes a
/// register, but needs no further one to reach the iteration after that.
static Moment findArrival(const Node &operand, const Node &user,
                          int64_t interval) {
  if (user.kind != Node::Previous)
    return {operand.stage, operand.offset};
  return {operand.stage + (operand.kind != Node::Previous) - interval, 0};
}

static bool delayAll(Circuit &circuit, int64_t interval) {
  bool hasMoved = false;
  for (Node *node : circuit.live) {
    if (!node->varies)
      continue;
    Moment start;
    for (Node *operand : llvm::map_range(node->operands, resolve))
      if (operand->varies)
        start = std::max(start, findArrival(*operand, *node, interval));
    hasMoved |= delay(*node, start);
  }
  for (const Order &order : circuit.orders)
    hasMoved |= delay(
        *order.later,
        {order.earlier->getPortStage() + 1 - order.distance * interval, 0});
  return hasMoved;
}

static bool trySchedule(Circuit &circuit, int64_t interval) {
  size_t rounds = 2;
  for (Node *node : circuit.live) {
    node->stage = node->offset = 0;
    // A round follows each path as far as the next of these.
    rounds += llvm::is_contained({Node::Previous, Node::Read, Node::Write},
                                 node->kind);
  }
  while (rounds-- > 0)
    if (!delayAll(circuit, interval))
      return true;
  return false;
}

void vhdl::schedule(Circuit &circuit) {
  // With two stages for each node, iterations do not overlap at all.
  auto intervals =
      llvm::seq<int>(1, 2 * static_cast<int>(circuit.live.size()) + 2);
  circuit.interval = *llvm::partition_point(
      intervals, [&](int interval) { return !trySchedule(circuit, interval); });
  [[maybe_unused]] bool fits = trySchedule(circuit, circuit.interval);
  assert(fits && "the longest interval fits any loop");
  for (Node *node : circuit.live)
    circuit.latency = std::max(circuit.latency, node->stage + 1);
}
