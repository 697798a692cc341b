//===- Offloading.h - The kernels of a plan, and their data ---------------===//
//
// The code is the same for every target. Lowering turns it into launches and
// transfers, or into threads.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_TRANSFORMS_GENERATOR_OFFLOADING_H
#define NU_LIB_TRANSFORMS_GENERATOR_OFFLOADING_H

#include "Emission.h"

#include "Nu/Analysis/Kernels.h"
#include "Nu/Dialect/DeviceOps.h"

namespace mlir::nu {

//===----------------------------------------------------------------------===//
// Grids
//===----------------------------------------------------------------------===//

/// Whether `node` is the first loop of a grid.
bool isKernel(const Plan &plan, const Node &node);
SmallVector<Node> findKernels(const Plan &plan);
/// How many loops enclose a work-item of the kernel at `node`.
unsigned getGridDepth(const Plan &plan, const Node &node);

/// The loop whose ranges the ranks take, if the kernel at `node` is spread, and
/// otherwise `node`.
Node findSlicedLoop(const Plan &plan, const Node &node);
inline bool isSpread(const Plan &plan, const Node &node) {
  return plan.schedule[node.loop.value_or(0)].spread.has_value();
}

/// Refuses kernels that later steps have spoilt, or whose scratch is too large.
Refusal checkKernels(const Plan &plan);

/// Whether the kernels have enough work to keep a device busy.
Value emitFillsDevice(Emission &emission);
/// Whether they beat the original nest, with the transfers that they need.
Value emitRepays(Emission &emission, Value fills);
/// Runs `emit`, which tells whether its code has run, if kernels are to.
Value emitOffloaded(Emission &emission, Value pays, function_ref<Value()> emit);

/// The first value of the last dimension of `range` at the current point, and
/// how many it spans.
std::pair<Value, Value> emitRange(Emission &emission, const isl::set &range,
                                  const isl::set &context);

/// Emits a grid over a box around the iterations of the kernel at `node`, and
/// has `emit` fill it. `context` holds the values of the loops around it.
void emitKernel(Emission &emission, const Storage &storage, const Node &node,
                const isl::set &context, Value work, function_ref<void()> emit);
/// Runs `emit` for the one iteration of a grid's loop that a work-item has, if
/// that lies from `begin` up to `end`.
void emitWorkItem(Emission &emission, Value counter, Value begin, Value end,
                  function_ref<void()> emit);

bool stagesAnything(const Plan &plan, const Node &kernel);
/// Whether what `loop` stages goes to work-group memory.
bool isStagedByGroups(const Schedule &schedule, LoopId loop);
/// Gives `grid` its second region, if the kernel at `node` stages anything.
void emitGroupRegion(const Emission &emission, const Node &node,
                     const isl::set &context, ValueRange firsts, GridOp grid);

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

/// Keeps in `placed` the bounds on what the approximate accesses of `leaf`
/// touch.
void placeApproximateCells(const Leaf &leaf, Statement &placed);

/// How far `extra` bytes into a cell lie from the base of `array`.
Value emitOffset(Emission &emission, const Array &array, ValueRange subscripts,
                 int64_t extra);

/// Whether transfers rely on the rows of `array` not running into each other.
bool needsShapeToCopy(const Plan &plan, const Array &array);
/// Requires that all that kernels have copied for them can be read.
void requireUncertainMemory(Emission &emission, CheckedArithmetic &checked);

/// Whether `child` holds no kernel, and its siblings do.
bool isHostCodeAmongKernels(const Plan &plan, const Node &parent,
                            const Node &child);
void announceHostAccesses(Emission &emission, const Storage &storage,
                          const Node &node, const isl::set &context);
/// States at the start of `body` what the kernel at `node` touches. `first`
/// is the counter of its sliced loop in the first work-item.
void announceKernelAccesses(Emission &emission, const Storage &storage,
                            const Node &node, const isl::set &context,
                            Value first, Block &body);

/// Brings the results of the kernels, if any, back to the host.
void emitWriteBack(Emission &emission, const Storage &storage);

} // namespace mlir::nu

#endif // NU_LIB_TRANSFORMS_GENERATOR_OFFLOADING_H
