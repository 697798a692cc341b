//===- Aliases.cpp - What a kernel's pointers may reach -------------------===//

#include "Aliases.h"

#include "../SourceNames.h"

#include "Nu/Dialect/Markers.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

#include <set>

namespace llvm::nu {

bool mayPointInto(Value *pointer, Value *variable) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(pointer, objects, /*LI=*/nullptr, /*MaxLookup=*/0);
  auto *local = dyn_cast<AllocaInst>(variable);
  return any_of(objects, [&](const Value *object) {
    if (isIdentifiedObject(object) || isa<ConstantData>(object))
      return object == variable;
    return !local || (!isa<Argument>(object) && isAddressKept(*local));
  });
}

/// `stretch`, which counts from the result of `step`, from its operand instead.
/// A subscript that varies stands for all of its array.
static Stretch stepBack(Stretch stretch, GetElementPtrInst &step) {
  const DataLayout &layout = step.getDataLayout();
  SmallVector<Value *> fixed(make_range(
      step.idx_begin(), find_if_not(step.indices(), [](const Use &index) {
        return isa<ConstantInt>(index);
      })));
  Type *source = step.getSourceElementType();
  int64_t offset =
      fixed.empty() ? 0 : layout.getIndexedOffsetInType(source, fixed);
  if (fixed.size() == step.getNumIndices()) {
    stretch.offset += offset;
    return stretch;
  }
  auto bytes = static_cast<int64_t>(
      fixed.empty() ? 0
                    : layout
                          .getTypeAllocSize(
                              GetElementPtrInst::getIndexedType(source, fixed))
                          .getFixedValue());
  stretch.offset = offset + (bytes ? 0 : stretch.offset);
  stretch.bytes = std::max(stretch.bytes, bytes);
  stretch.isOpen = !bytes;
  return stretch;
}

SmallVector<Stretch> findWrittenStretches(const Kernel &kernel) {
  SmallVector<Stretch> pending, found;
  for (Instruction &inst : instructions(kernel.body)) {
    if (!isa<StoreInst, AtomicRMWInst>(inst))
      continue;
    bool isStore = isa<StoreInst>(inst);
    uint64_t bytes = inst.getDataLayout().getTypeStoreSize(
        inst.getOperand(!isStore)->getType());
    pending.push_back({inst.getOperand(isStore), 0, static_cast<int64_t>(bytes),
                       false, &inst});
  }
  SmallPtrSet<Value *, 8> merges;
  std::set<std::tuple<Value *, int64_t, int64_t, bool>> seen;
  while (!pending.empty()) {
    Stretch stretch = pending.pop_back_val();
    auto follow = [&](Value *source) {
      pending.emplace_back(stretch).base = source;
    };
    if (!seen.emplace(stretch.base, stretch.offset, stretch.bytes,
                      stretch.isOpen)
             .second)
      continue;
    if (auto *step = dyn_cast<GetElementPtrInst>(stretch.base)) {
      stretch = stepBack(stretch, *step);
      follow(step->getPointerOperand());
    } else if (isa<PHINode, SelectInst, FreezeInst>(stretch.base)) {
      // A pointer that walks is an open array from where it starts.
      bool walks = isa<PHINode>(stretch.base);
      if (walks && !merges.insert(stretch.base).second)
        continue;
      stretch.isOpen |= walks;
      for (Value *source : cast<User>(stretch.base)->operand_values())
        if (source->getType()->isPointerTy())
          follow(source);
    } else if (auto *parameter = dyn_cast<Argument>(stretch.base);
               parameter && kernel.getInput(*parameter)) {
      found.emplace_back(stretch).base = kernel.getInput(*parameter);
    }
  }
  return found;
}

/// Splits `pointer` into a base and a constant number of bytes.
static std::pair<Value *, int64_t> split(Value *pointer,
                                         const DataLayout &layout) {
  int64_t offset = 0;
  Value *base = GetPointerBaseWithConstantOffset(pointer, offset, layout);
  return {base, offset};
}

LogicalResult requireUnwritten(const Kernel &kernel, Refusals &refusals) {
  const DataLayout &layout = kernel.body->getDataLayout();
  IRBuilder<> builder(kernel.site);
  Value *isApart = builder.getTrue();
  for (const Stretch &stretch : findWrittenStretches(kernel)) {
    auto [written, start] = split(stretch.base, layout);
    start += stretch.offset;
    for (auto [address, bytes] : kernel.fixedCells) {
      auto [read, offset] = split(address, layout);
      if (read == written && offset + bytes > start &&
          (stretch.isOpen || offset < start + stretch.bytes))
        return refusals.add(*stretch.store,
                            "a kernel cannot overwrite a record's pointer that "
                            "it follows; swap pointers of its own instead");
      if (read == written ||
          (isIdentifiedObject(read) && !mayPointInto(written, read)) ||
          (isIdentifiedObject(written) && !mayPointInto(read, written)))
        continue;
      Value *distance = builder.CreateAdd(
          builder.CreatePtrDiff(builder.getInt8Ty(), read, written),
          builder.getInt64(offset + bytes - 1 - start));
      isApart = builder.CreateAnd(
          builder.CreateICmpUGE(distance,
                                builder.getInt64(stretch.bytes + bytes - 1)),
          isApart);
    }
  }
  kernel.require(builder, isApart,
                 "writes through a pointer to a variable that is read once, "
                 "at the launch\nnote: read and write it in the same way");
  return success();
}

LogicalResult checkMemoryClasses(const Kernel &kernel, Refusals &refusals) {
  for (AllocaInst *variable :
       collect<AllocaInst>(*kernel.site->getFunction())) {
    bool isLocal = findMarkerOn(*variable, markers::local);
    if (!isLocal && !findMarkerOn(*variable, markers::privateToItem))
      continue;
    for (Argument *array : kernel.getArrays())
      if (Value *input = kernel.getInput(*array);
          input != variable && mayPointInto(input, variable))
        return refusals.add(
            *kernel.site,
            formatv("'{0}' is '{1}', so a team cannot reach it through a "
                    "pointer or a lambda from outside; make those in the team",
                    getSourceName(variable), isLocal ? "local" : "private"));
  }
  return success();
}

} // namespace llvm::nu
