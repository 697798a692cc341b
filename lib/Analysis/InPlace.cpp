//===- InPlace.cpp - One array as both input and output -------------------===//

#include "Nu/Analysis/InPlace.h"

#include "Nu/Analysis/Kernels.h"
#include "Nu/Analysis/Legality.h"

using namespace mlir;
using namespace mlir::nu;

/// Whether equal subscripts of the two, and no others, would be one cell. The
/// guard checks that among the subscripts of `output`.
static bool haveOneShape(const Array &input, const Array &output) {
  return input.offset == output.offset &&
         getBytes(input.elementType) == getBytes(output.elementType) &&
         llvm::equal(input.dimensions, output.dimensions,
                     [&](const Term &read, const Term &written) {
                       return read.scale == written.scale &&
                              (&read == input.dimensions.begin() ||
                               read.values.is_subset(written.values).is_true());
                     });
}

/// Whether the two are different fields of the same records.
static bool areOtherFields(const Array &a, const Array &b) {
  std::optional<int64_t> record = a.dimensions.back().scale.getConstant();
  if (record <= 0 || record != b.dimensions.back().scale.getConstant())
    return false;
  int64_t gap = llvm::mod(b.offset - a.offset, *record);
  return gap >= getBytes(a.elementType) &&
         gap + getBytes(b.elementType) <= *record;
}

/// Whether `statements`, in their order as written, read a cell of `input` once
/// they have written that of `output`.
static bool readsAfterWriting(ArrayRef<const Statement *> statements,
                              const Array &input, const Array &output) {
  SmallVector<Use> reads, writes;
  for (const Statement *statement : statements) {
    for (const Access &access : statement->accesses) {
      if (access.array == &input)
        reads.push_back({statement, &access});
      else if (access.array == &output && access.isWrite)
        writes.push_back({statement, &access});
    }
  }
  return llvm::any_of(writes, [&](const Use &write) {
    return llvm::any_of(reads, [&](const Use &read) {
      return !isEmpty(getOrderedPairs(write, read, /*sharedDepth=*/0));
    });
  });
}

bool InPlace::allows(const Array &input, const Array &output) {
  if (!haveOneShape(input, output))
    return areOtherFields(input, output);
  if (proofsLeft == 0)
    return false;
  --proofsLeft;
  Model &model = schedule.getModel();
  // Steps may have moved reads into other statements.
  if (readsAfterWriting(model.source, input, output) ||
      readsAfterWriting(
          llvm::map_to_vector(schedule.leaves, std::mem_fn(&Leaf::statement)),
          input, output))
    return false;

  Schedule merged = schedule;
  for (Leaf &leaf : merged.leaves) {
    Statement &own = model.statements.emplace_back(*leaf.statement);
    llvm::erase_if(own.accesses, [&](const Access &access) {
      return access.array != (access.isWrite ? &output : &input);
    });
    for (Access &access : own.accesses)
      access.array = &output;
    leaf.statement = &own;
  }
  llvm::erase_if(merged.leaves, [](const Leaf &leaf) {
    return leaf.statement->accesses.empty();
  });
  return !findViolation(merged, merged.getRoot());
}

bool InPlace::allows(Value a, Value b) {
  auto findArrays = [&](Value base) {
    return llvm::filter_to_vector(
        llvm::make_pointer_range(schedule.getModel().arrays),
        [&](const Array *array) { return array->base == base; });
  };
  auto isWritten = std::mem_fn(&Array::isWritten);
  auto inputs = findArrays(a), outputs = findArrays(b);
  if (llvm::any_of(inputs, isWritten))
    std::swap(inputs, outputs);
  // LLVM is no longer told that the two are apart, which it would need to know
  // to vectorise a loop by itself.
  auto isLeftToLLVM = [&](const Leaf &leaf) {
    return !leaf.getVectorLane() &&
           llvm::any_of(leaf.statement->accesses, [&](const Access &access) {
             return access.isWrite && llvm::is_contained(outputs, access.array);
           });
  };
  if (llvm::any_of(inputs, isWritten) || hasKernels(schedule) ||
      llvm::any_of(schedule.leaves, isLeftToLLVM))
    return false;
  return llvm::all_of(outputs, [&](const Array *output) {
    return !output->isWritten || llvm::all_of(inputs, [&](const Array *input) {
      return allows(*input, *output);
    });
  });
}
