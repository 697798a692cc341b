//===- Assignments.cpp - Copies that flang leaves to its library ----------===//

#include "Descriptors.h"
#include "Fortran.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace llvm::nu {

/// Up to this many elements are all read before any is written, which makes an
/// overlap harmless.
constexpr int64_t maxElementsAtOnce = 16;

namespace {
/// A call of `Assign` that neither allocates nor converts.
struct Assignment {
  /// The values of the descriptors.
  Value *to, *from;
  unsigned rank;
  uint64_t bytes;
  /// Whether one element goes to all.
  bool isFill;
  /// The number of elements, if that is a constant.
  std::optional<int64_t> count = 1;

  bool isSmall() const {
    return rank == 0 ||
           (count && *count <= maxElementsAtOnce && isPowerOf2_64(bytes) &&
            bytes <= 8 && !descriptor::isOfRecords(to));
  }
};
} // namespace

static std::optional<Assignment> readAssignment(const Instruction &inst) {
  const auto *call = dyn_cast<CallInst>(&inst);
  if (!call || call->getCalledOperand()->getName() != "_FortranAAssign")
    return std::nullopt;
  Value *to = descriptor::findValue(*call->getOperand(0));
  Value *from = descriptor::findValue(*call->getOperand(1));
  if (!to || !from || !descriptor::isFixed(to) || !descriptor::isPlain(to) ||
      !descriptor::isPlain(from) || !descriptor::getAddress(to) ||
      !descriptor::getAddress(from))
    return std::nullopt;
  auto *bytes = dyn_cast_or_null<ConstantInt>(descriptor::getBytes(to));
  unsigned rank = descriptor::getRank(to->getType()).value_or(0);
  unsigned given = descriptor::getRank(from->getType()).value_or(0);
  if (!bytes || bytes->isZero() || bytes != descriptor::getBytes(from) ||
      (given != 0 && given != rank))
    return std::nullopt;

  Assignment found{to, from, rank, bytes->getZExtValue(), given == 0};
  for (unsigned d = 0; d < rank; ++d) {
    Value *extent = descriptor::getExtent(to, d);
    if (!extent || !descriptor::getStride(to, d) ||
        (given != 0 && !descriptor::getStride(from, d)))
      return std::nullopt;
    auto *known = dyn_cast<ConstantInt>(extent);
    // The library reports shapes that differ.
    bool isKnown = found.count && known && known->getValue().ule(INT16_MAX) &&
                   *found.count <= INT16_MAX &&
                   (given == 0 || extent == descriptor::getExtent(from, d));
    found.count = isKnown ? std::optional(*found.count * known->getSExtValue())
                          : std::nullopt;
  }
  return found;
}

bool isSmallAssignment(const Instruction &inst) {
  std::optional<Assignment> assignment = readAssignment(inst);
  return assignment && assignment->isSmall();
}

static Value *getElement(IRBuilder<> &builder, Value *whole,
                         ArrayRef<Value *> subscripts) {
  Value *address = descriptor::getAddress(whole);
  for (unsigned d : seq(descriptor::getRank(whole->getType()).value_or(0)))
    address = builder.CreatePtrAdd(
        address,
        builder.CreateNSWMul(subscripts[d], descriptor::getStride(whole, d)));
  return address;
}

/// The type of `bytes` that `address` is known to point to, or null.
static Type *findElementType(Value *address, uint64_t bytes,
                             const DataLayout &layout) {
  Type *type = nullptr;
  if (auto *gep = dyn_cast<GEPOperator>(address))
    type = gep->getResultElementType();
  else if (auto *local = dyn_cast<AllocaInst>(address))
    type = local->getAllocatedType();
  else if (auto *global = dyn_cast<GlobalVariable>(address))
    type = global->getValueType();
  while (type && type->isArrayTy())
    type = type->getArrayElementType();
  return type && layout.getTypeAllocSize(type) == bytes ? type : nullptr;
}

static Type *findElementType(const Assignment &assignment,
                             const DataLayout &layout) {
  Type *type = findElementType(descriptor::getAddress(assignment.to),
                               assignment.bytes, layout);
  return type ? type
              : findElementType(descriptor::getAddress(assignment.from),
                                assignment.bytes, layout);
}

/// Copies one number at a time, so that each keeps its type.
static void copyParts(IRBuilder<> &builder, Type *type, Value *to,
                      Value *from) {
  if (!type->isAggregateType()) {
    builder.CreateStore(builder.CreateLoad(type, from), to);
    return;
  }
  for (unsigned part :
       seq<unsigned>(type->isArrayTy() ? type->getArrayNumElements()
                                       : type->getStructNumElements())) {
    Value *target = builder.CreateConstGEP2_32(type, to, 0, part);
    copyParts(builder, GetElementPtrInst::getTypeAtIndex(type, uint64_t{part}),
              target, builder.CreateConstGEP2_32(type, from, 0, part));
  }
}

/// Two records of one type are the same or apart.
static void copyRecord(IRBuilder<> &builder, const Assignment &assignment,
                       Value *to, Value *from) {
  constexpr uint64_t maxBytesByParts = 256;
  auto *type = dyn_cast_or_null<StructType>(
      findElementType(assignment, builder.GetInsertBlock()->getDataLayout()));
  if (type && !type->isPacked() && assignment.bytes <= maxBytesByParts)
    copyParts(builder, type, to, from);
  else
    builder.CreateMemCpy(to, Align(), from, Align(), assignment.bytes);
}

static void copyAtOnce(IRBuilder<> &builder, const Assignment &assignment) {
  Type *type =
      findElementType(assignment, builder.GetInsertBlock()->getDataLayout());
  if (!type || type->isAggregateType())
    type = builder.getIntNTy(assignment.bytes * 8);
  SmallVector<std::pair<Value *, Value *>> stores;
  for (int64_t number : seq(assignment.count.value_or(0))) {
    SmallVector<Value *> subscripts;
    for (unsigned d = 0; d < assignment.rank; ++d) {
      int64_t extent =
          cast<ConstantInt>(descriptor::getExtent(assignment.to, d))
              ->getSExtValue();
      subscripts.push_back(builder.getInt64(number % extent));
      number /= extent;
    }
    Value *value = builder.CreateLoad(
        type, getElement(builder, assignment.from, subscripts));
    stores.emplace_back(value, getElement(builder, assignment.to, subscripts));
  }
  for (auto [value, address] : stores)
    builder.CreateStore(value, address);
}

/// Leaves `builder` in new loops over the elements, and gives their subscripts.
static SmallVector<Value *> enterLoops(IRBuilder<> &builder,
                                       const Assignment &assignment) {
  DebugLoc loc = builder.getCurrentDebugLocation();
  SmallVector<Value *> subscripts(assignment.rank);
  for (unsigned d : reverse(seq(assignment.rank))) {
    Value *extent = descriptor::getExtent(assignment.to, d);
    Instruction *ifAny = SplitBlockAndInsertIfThen(
        builder.CreateICmpSGT(extent, builder.getInt64(0)),
        builder.GetInsertPoint(), /*Unreachable=*/false);
    auto [body, index] =
        SplitBlockAndInsertSimpleForLoop(extent, ifAny->getIterator());
    subscripts[d] = index;
    builder.SetInsertPoint(body);
    builder.SetCurrentDebugLocation(loc);
  }
  return subscripts;
}

static void copyInOrder(IRBuilder<> &builder, const Assignment &assignment) {
  SmallVector<Value *> subscripts = enterLoops(builder, assignment);
  Value *to = getElement(builder, assignment.to, subscripts);
  copyRecord(builder, assignment, to,
             getElement(builder, assignment.from, subscripts));
}

/// Reads all records before it writes any. Shapes that differ end the program,
/// as they do in the library.
static void copyThroughBuffer(Instruction &call, const Assignment &assignment) {
  IRBuilder<> builder(&call);
  SmallVector<Value *> strides{builder.getInt64(assignment.bytes)};
  Value *differ = builder.getFalse();
  for (unsigned d : seq(assignment.rank)) {
    Value *extent = descriptor::getExtent(assignment.to, d);
    strides.push_back(builder.CreateMul(strides.back(), extent));
    if (Value *given = descriptor::getExtent(assignment.from, d))
      differ = builder.CreateOr(builder.CreateICmpNE(extent, given), differ);
  }
  Value *buffer =
      builder.CreateMalloc(builder.getInt64Ty(), builder.getInt8Ty(),
                           strides.pop_back_val(), nullptr);
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(differ, &call, /*Unreachable=*/true));
  builder.CreateIntrinsic(Intrinsic::trap, {});

  for (bool isReading : {true, false}) {
    builder.SetInsertPoint(&call);
    SmallVector<Value *> subscripts = enterLoops(builder, assignment);
    Value *saved = buffer;
    for (auto [subscript, stride] : zip_equal(subscripts, strides))
      saved =
          builder.CreatePtrAdd(saved, builder.CreateNSWMul(subscript, stride));
    Value *element = getElement(
        builder, isReading ? assignment.from : assignment.to, subscripts);
    copyRecord(builder, assignment, isReading ? saved : element,
               isReading ? element : saved);
  }
  builder.SetInsertPoint(&call);
  builder.CreateFree(buffer);
}

/// Whether records may be copied in the order in which they lie.
static bool canCopyInOrder(const Assignment &assignment) {
  const Value *to = getUnderlyingObject(descriptor::getAddress(assignment.to));
  const Value *from =
      getUnderlyingObject(descriptor::getAddress(assignment.from));
  return assignment.isFill ||
         (assignment.count && to != from && isIdentifiedObject(to) &&
          isIdentifiedObject(from));
}

void expandAssignments(Function &function, AssignmentsOf kind) {
  SmallVector<std::pair<Instruction *, Assignment>, 0> found;
  for (Instruction &inst : instructions(function))
    if (std::optional<Assignment> assignment = readAssignment(inst);
        assignment &&
        (assignment->isSmall() || (kind == AssignmentsOf::AllRecords &&
                                   descriptor::isOfRecords(assignment->to))))
      found.emplace_back(&inst, *assignment);
  for (auto &[call, assignment] : found) {
    IRBuilder<> builder(call);
    if (assignment.rank != 0 && assignment.isSmall())
      copyAtOnce(builder, assignment);
    else if (canCopyInOrder(assignment))
      copyInOrder(builder, assignment);
    else
      copyThroughBuffer(*call, assignment);
    call->eraseFromParent();
  }
}

void expandLibraryCalls(Function &function) {
  expandAssignments(function, AssignmentsOf::SmallThings);
  expandRemainders(function);
  descriptor::forwardAll(function);
}

} // namespace llvm::nu
