//===- PrintTree.cpp - A schedule's loops and statements as text ----------===//

#include "PrintTree.h"

using namespace mlir;
using namespace mlir::nu;

static void printLoop(const Loop &loop, raw_ostream &stream) {
  stream << "do " << loop.label;
  if (loop.spread)
    stream << " spread";
  if (loop.groupSize && !loop.spread)
    stream << " nuwork(" << loop.groupSize << ')';
  else if (loop.isParallel)
    stream << " parallel";
  if (loop.unrollFactor > 1)
    stream << " unroll(" << loop.unrollFactor << ')';
  if (loop.transposed > 1)
    stream << " transpose(" << loop.transposed << ')';
  if (loop.chunks > 1)
    stream << " nest(" << loop.chunks << ')';
  for (const Array *array : loop.staged)
    stream << " stage(" << array->name << ')';
}

static void printLeaf(const Schedule &schedule, const Leaf &leaf,
                      raw_ostream &stream) {
  SetVector<StringRef> written, read;
  for (const Access &access : leaf.statement->accesses)
    (access.isWrite ? written : read).insert(access.array->name);
  stream << "write(" << llvm::join(written, ", ") << ") read("
         << llvm::join(read, ", ") << ')';
  for (const Lane &lane : leaf.lanes)
    stream << (lane.isVector ? " vectorize(" : " dmine(")
           << schedule[lane.loop].label << ", " << lane.count << ')';
}

static void printChildren(const Schedule &schedule, const Node &parent,
                          raw_ostream &stream) {
  for (const Node &child : schedule.getChildren(parent)) {
    stream.indent(2 * (parent.depth + 1));
    if (child.loop) {
      printLoop(schedule[*child.loop], stream);
      printChildren(schedule, child, stream << '\n');
    } else {
      printLeaf(schedule, schedule.leaves[child.begin], stream);
      stream << '\n';
    }
  }
}

void nu::printTree(const Schedule &schedule, raw_ostream &stream) {
  printChildren(schedule, schedule.getRoot(), stream);
}
