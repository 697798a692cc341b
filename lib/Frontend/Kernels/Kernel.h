//===- Kernel.h - A kernel on its way from a launch to its code -----------===//

#ifndef NU_LIB_FRONTEND_KERNELS_KERNEL_H
#define NU_LIB_FRONTEND_KERNELS_KERNEL_H

#include "Utils.h"

#include "Nu/Dialect/DeviceOps.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/ValueHandle.h"

namespace llvm::nu {

constexpr unsigned axes = 3;
using Extents = std::array<Value *, axes>;

enum class Id : uint8_t { Global, Local, Group };
constexpr unsigned idCount = 3 * axes;

/// A load, a store or an atomic update.
struct Access {
  Instruction *inst;
  /// The parameters of the body that it may go through.
  SmallVector<Argument *, 1> arrays;
  /// From the parameter, in bytes.
  Value *offset;
  uint64_t bytes;
};

/// The code of one work-item, for one launch.
struct Kernel {
  /// Has the host pass `value` to the body, and returns it there. Pointers to
  /// `body` and to its parameters do not survive this.
  Value *addInput(Value *value);
  /// What the host passes. Null for an id, and for the work-group memory.
  Value *getInput(const Argument &parameter) const {
    return inputs[parameter.getArgNo()];
  }
  Argument *getId(Id id, unsigned axis) const {
    return body->getArg(firstId + static_cast<unsigned>(id) * axes + axis);
  }
  Argument *getGroupMemory() const { return body->getArg(firstId + idCount); }
  /// The pointers from the host that the body uses.
  SmallVector<Argument *> getArrays() const;
  /// The host's numbers that the body, or the code around it, needs.
  SetVector<Value *> getScalars() const;
  /// The arguments of the body, given its ids and how to get the host's values.
  SmallVector<Value *>
  getArguments(ArrayRef<Value *> ids, Value *groupMemory,
               function_ref<Value *(Value *)> lookUp) const;
  /// Such as "heat.c:12".
  std::string getLocation() const;
  /// Ends the program unless `condition` holds. `fault` follows the words "the
  /// kernel at heat.c:12".
  void require(IRBuilder<> &builder, Value *condition,
               const Twine &fault) const;

  /// The marker of the launch. The host's code goes between `start` and it.
  CallInst *site = nullptr;
  BasicBlock *start = nullptr;
  /// The host's 64-bit values. The grid counts work-items.
  Value *device = nullptr;
  Extents grid{}, groupSize{}, groups{};

  Function *body = nullptr;
  SmallVector<WeakTrackingVH> inputs;
  unsigned firstId = 0;

  bool hasBarrier = false, hasGlobalBarrier = false;
  /// Whether it computes with real numbers, and does so under `-ffast-math`.
  bool usesReals = false, isFastMath = false;
  uint64_t groupMemoryBytes = 0;
  /// The calls of `markers::extent` that were in the body, as the host's
  /// pointer and number of bytes.
  DenseMap<Value *, Value *> declaredBytes;
  /// The host's pointers that are images, and their names in the body.
  SmallPtrSet<Value *, 2> images;
  DenseMap<Value *, std::string> names;
  /// The address and size of each cell that the host has loaded for it.
  SetVector<std::pair<Value *, int64_t>> fixedCells;
  /// Whether libnurt must be told of the host's loads.
  bool announcesLoads = false;
  /// Those to the host's memory.
  SmallVector<Access> accesses;
};

/// Frames and work-group memory are aligned to this, and no access to more.
constexpr Align maxAlignment = Align::Constant<16>();

//===----------------------------------------------------------------------===//
// The steps, in order
//===----------------------------------------------------------------------===//

/// The call of a kernel that a `markers::call` is for, or null.
CallInst *findLaunchedCall(CallInst &marker);

/// Whether a pointer to `variable` may be made outside the ignored blocks.
bool isAddressKept(const AllocaInst &variable,
                   function_ref<bool(BasicBlock *)> isIgnored = nullptr);

/// Keeps in memory the variables that the teams of `host` may reach through a
/// pointer. Their markers name only those that they reach by name.
void shareVariablesBehindPointers(Function &host);

/// Moves the block after a team's `marker`, or the call after a launch's, into
/// a body of its own.
LogicalResult outline(CallInst &marker, Kernel &kernel, Refusals &refusals);

/// Inlines all calls, adding the callees to `inlined`, and binds the ids and
/// the memory classes. Refuses what no device can run.
LogicalResult flatten(Kernel &kernel, SmallPtrSetImpl<Function *> &inlined,
                      Refusals &refusals);

/// Leaves no pointer but a parameter or a variable plus a number of bytes,
/// right before its access. So every address space is known, and only numbers
/// live across barriers.
LogicalResult resolvePointers(Kernel &kernel, Refusals &refusals);

/// A copy of a body that stops at barriers. It has two more parameters: the
/// work-item's frame, and the barrier to go on from. Like `NuGroup`, it returns
/// the barrier that it reaches.
struct Resumable {
  Function *step;
  /// The numbers of the barriers.
  SmallVector<unsigned> barriers;
  /// Zero without barriers. The first 32 bits are left to the caller.
  uint64_t frameBytes = 0;
};
Resumable makeResumable(const Kernel &kernel, bool stopsAtGroupBarriers);

/// Code for one kind of target, and the frame that it needs.
struct Entry {
  Function *function = nullptr;
  uint64_t frameBytes = 0;
};
/// A `NuGroup` for threads.
Entry buildGroupFunction(const Kernel &kernel);
/// A kernel in `device`, with the placeholders of Nu/Target/Placeholders.h.
Entry buildDeviceKernel(const Kernel &kernel, Module &device);

/// Replaces the marker with a call of a new function that launches on either
/// or both of the entries. Returns that call.
CallInst *emitLaunch(Kernel &kernel, Entry onThreads, Entry onDevice,
                     Constant *deviceCode, int64_t number);

/// The function of <math.h> that `call` amounts to, if kernels may call it.
std::optional<mlir::nu::MathFunction> findMathFunction(const CallBase &call);

/// Rewrites the integers that small records travel in, such as `i24`, which
/// SPIR-V lacks.
void widenOddIntegers(Function &body);

/// The functions of <nu.h> for a work-item: the ids, then the sizes.
constexpr StringLiteral itemFunctions[] = {"nu_global_id",  "nu_local_id",
                                           "nu_group_id",   "nu_global_size",
                                           "nu_local_size", "nu_group_count"};

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_KERNELS_KERNEL_H
