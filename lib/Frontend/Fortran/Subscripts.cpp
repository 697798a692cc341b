//===- Subscripts.cpp - Fortran's addresses, in the form of C's -----------===//

#include "Subscripts.h"

#include "../SourceNames.h"
#include "Fortran.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/PatternMatch.h"

namespace llvm::nu {

using namespace PatternMatch;
using mlir::nu::Polynomial;

constexpr unsigned maxDepth = 24;
/// From ISO_Fortran_binding.h: where a descriptor has its first extent and its
/// first stride in bytes, and the size of a dimension's entry.
constexpr int64_t firstExtentOffset = 32, firstStrideOffset = 40,
                  dimensionBytes = 24, maxRank = 15;

/// The operation of `value` if it is part of a 64-bit polynomial.
static BinaryOperator *getArithmetic(Value *value) {
  auto *op = dyn_cast<BinaryOperator>(value);
  if (!op || !op->getType()->isIntegerTy(64))
    return nullptr;
  return is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul},
                      op->getOpcode()) ||
                 match(op, m_AShr(m_Value(), m_ConstantInt())) ||
                 match(op, m_SDiv(m_Value(), m_ConstantInt()))
             ? op
             : nullptr;
}

/// One value for all the loads of a descriptor's field.
Value *FortranSubscripts::getCanonical(Value *value) {
  Value *invariant = preamble.getInvariant(value);
  return invariant ? invariant : value;
}

void FortranSubscripts::addAccess(Value *pointer, Type *type) {
  const DataLayout &layout = candidate.function.copy.getDataLayout();
  int64_t size = layout.getTypeAllocSize(type).getKnownMinValue();
  Access access{pointer, size};
  Value *base = pointer;
  while (auto *gep = dyn_cast<GEPOperator>(base)) {
    SmallMapVector<Value *, APInt, 4> indices;
    APInt offset(64, 0);
    if (!gep->collectOffset(layout, 64, indices, offset))
      return;
    access.offset += offset.getSExtValue();
    for (auto &[index, stride] : indices)
      access.indices.push_back({index, stride.getSExtValue()});
    size = std::max<int64_t>(
        size, layout.getTypeAllocSize(gep->getSourceElementType()));
    base = gep->getPointerOperand();
  }
  if (!isTemporary(*base) || !candidate.defines(base))
    base = preamble.getInvariant(base);
  if (!base)
    return;
  // The members of a common block are arrays of their own.
  if (int64_t start =
          findCommonMember(base, access.offset, candidate.function.copy)) {
    base = preamble.builder.CreateConstGEP1_64(preamble.builder.getInt8Ty(),
                                               base, start);
    access.offset -= start;
  }
  Array &array = arrays[base];
  array.elementBytes = std::max(array.elementBytes, size);
  for (Index index : access.indices)
    collectLeaves(index.value, array);
  array.accesses.push_back(access);
}

void FortranSubscripts::collectLeaves(Value *value, Array &array,
                                      unsigned depth) {
  BinaryOperator *op = getArithmetic(value);
  if (!array.leaves.insert(op ? op : getCanonical(value)) || !op ||
      depth == maxDepth)
    return;
  for (Value *operand : op->operand_values())
    collectLeaves(operand, array, depth + 1);
  if (op->getOpcode() == Instruction::Sub && !getArithmetic(op->getOperand(1)))
    array.subtracted.insert(getCanonical(op->getOperand(1)));
}

/// The object that `value` is loaded from, and how far into it.
static std::pair<Value *, int64_t> findField(Value *value) {
  auto *load = dyn_cast<LoadInst>(value);
  int64_t offset = 0;
  Value *object =
      load ? GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset,
                                              load->getDataLayout())
           : nullptr;
  return {object, offset};
}

void FortranSubscripts::requireContiguous(Value *base, const Array &array) {
  auto [descriptor, start] = findField(base);

  std::map<int64_t, SmallVector<Value *, 1>> byDimension;
  for (Value *leaf : array.leaves) {
    if (candidate.defines(leaf) || !leaf->getType()->isIntegerTy(64))
      continue;
    auto [object, offset] = findField(leaf);
    offset -= start;
    int64_t dimension = (offset - firstExtentOffset) / dimensionBytes;
    int64_t field = offset - dimension * dimensionBytes;
    bool isField =
        object && object == descriptor && dimension >= 0 && dimension < maxRank;
    // flang clamps the extents that it computes.
    if ((isField && field == firstExtentOffset) ||
        match(leaf, m_SMax(m_Value(), m_Zero())))
      extents.insert(leaf);
    else if (isField && field == firstStrideOffset)
      byDimension[dimension].push_back(leaf);
  }
  if (byDimension.empty())
    return;

  IRBuilder<> &builder = preamble.builder;
  // Debug information leaves out the padding at the end of a derived type.
  int64_t bytes = std::max<int64_t>(
      array.elementBytes, alignTo(getElementBytes(preamble.getOriginal(base)),
                                  MinAlign(array.elementBytes, 8)));
  std::string name = getSourceName(preamble.getOriginal(base));
  std::string reason = "'" + name + "' is strided or reversed";
  Polynomial form = bytes;
  Value *inner = builder.getInt64(bytes);
  for (auto &[dimension, loads] : byDimension) {
    if (dimension > 0) {
      Value *count = builder.CreateSDiv(loads.front(), inner);
      preamble.require(builder.CreateICmpSGT(count, builder.getInt64(0)),
                       reason);
      inner = builder.CreateMul(count, inner);
      form = form * getSymbol(count);
      extents.insert(count);
      setSourceName(*cast<Instruction>(count),
                    formatv("size({0}, {1})", name, dimension).str());
    }
    for (Value *stride : loads) {
      preamble.require(builder.CreateICmpEQ(stride, inner), reason);
      strides[stride] = form;
    }
  }
}

Polynomial FortranSubscripts::getSymbol(Value *value) {
  factors.insert(value);
  return {{static_cast<mlir::nu::Symbol>(llvm::find(factors, value) -
                                         factors.begin())},
          1};
}

Polynomial FortranSubscripts::expand(Value *value, unsigned depth) {
  if (auto *number = dyn_cast<ConstantInt>(value);
      number && number->getBitWidth() <= 64)
    return number->getSExtValue();
  BinaryOperator *op = getArithmetic(value);
  if (!op || depth == maxDepth) {
    auto stride = strides.find(getCanonical(value));
    return stride == strides.end() ? getSymbol(getCanonical(value))
                                   : stride->second;
  }
  if (auto known = expanded.find(value); known != expanded.end())
    return known->second;
  Polynomial left = expand(op->getOperand(0), depth + 1);
  Polynomial right = expand(op->getOperand(1), depth + 1);
  if (op->getOpcode() == Instruction::Add)
    return expanded[value] = left + right;
  if (op->getOpcode() == Instruction::Sub)
    return expanded[value] = left - right;
  if (op->getOpcode() == Instruction::Mul)
    return expanded[value] = left * right;
  // flang divides strides in bytes by the size of an element.
  int64_t divisor = right.getConstant().value_or(0);
  if (op->getOpcode() == Instruction::AShr)
    divisor = divisor >= 0 && divisor < 16 ? 1 << divisor : 0;
  bool isOfStride = any_of(left.getTerms(), [&](const auto &term) {
    return any_of(term.first, [&](mlir::nu::Symbol symbol) {
      return isExtent(factors[symbol]);
    });
  });
  bool divides = divisor > 0 && isOfStride && left.getContent() % divisor == 0;
  return expanded[value] =
             divides ? left.divide(divisor).first : getSymbol(getCanonical(op));
}

/// Moves to the base the terms with a lower bound, if all accesses share them.
Value *FortranSubscripts::foldLowerBounds(Value *base, Array &array) {
  auto isInvariant = [&](mlir::nu::Symbol symbol) {
    return !candidate.defines(factors[symbol]);
  };
  Polynomial shift;
  for (mlir::nu::Symbol bound = 0; bound < factors.size(); ++bound) {
    if (!array.subtracted.contains(factors[bound]) || !isInvariant(bound))
      continue;
    auto parts = map_to_vector(array.accesses, [&](const Access &access) {
      Polynomial part, rest = access.bytes - shift;
      for (const auto &[monomial, coefficient] : rest.getTerms())
        if (is_contained(monomial, bound) && all_of(monomial, isInvariant))
          part = part + Polynomial(monomial, coefficient);
      return part;
    });
    if (all_equal(parts))
      shift = shift + parts.front();
  }
  if (shift == 0 || !shift.isValid())
    return base;

  IRBuilder<> &builder = preamble.builder;
  Value *bytes = builder.getInt64(0);
  for (const auto &[monomial, coefficient] : shift.getTerms()) {
    Value *term = builder.getInt64(coefficient);
    for (mlir::nu::Symbol symbol : monomial)
      term = builder.CreateMul(
          term, builder.CreateSExt(factors[symbol], builder.getInt64Ty()));
    bytes = builder.CreateAdd(bytes, term);
  }
  for (Access &access : array.accesses)
    access.bytes = access.bytes - shift;
  Value *origin = builder.CreatePtrAdd(base, bytes);
  unshifted[origin] = base;
  return origin;
}

/// The counters of an array expression that step through `access` by `steps`,
/// and then its part of a complex element. Empty if it has another form. The
/// first access fills `steps`.
SmallVector<Polynomial>
FortranSubscripts::splitByCounters(const Access &access, int64_t size,
                                   SmallVectorImpl<Polynomial> &steps) const {
  bool isFirst = steps.empty();
  SmallVector<Polynomial> subscripts(steps.size());
  Polynomial rest = access.bytes;
  for (auto [symbol, factor] : enumerate(factors)) {
    Polynomial counter({static_cast<mlir::nu::Symbol>(symbol)}, 1);
    Polynomial step = countsElements(*factor) ? rest.divide(counter).first : 0;
    if (step == 0)
      continue;
    rest = rest - (counter - 1) * step;
    if (isFirst) {
      steps.push_back(step);
      subscripts.emplace_back();
    }
    size_t position = llvm::find(steps, step) - steps.begin();
    if (position == steps.size() || subscripts[position] != 0)
      return {};
    subscripts[position] = counter;
  }
  int64_t part = rest.getConstant().value_or(-1);
  if (part < 0 || part >= size || part % access.size != 0 ||
      is_contained(subscripts, Polynomial()))
    return {};
  if (size > access.size)
    subscripts.emplace_back(part / access.size);
  return subscripts;
}

void FortranSubscripts::shapeTemporary(Value *base, const Array &array) {
  SmallVector<Polynomial> steps;
  auto split = map_to_vector(array.accesses, [&](const Access &access) {
    return splitByCounters(access, array.elementBytes, steps);
  });
  if (any_of(split, [](ArrayRef<Polynomial> subscripts) {
        return subscripts.empty();
      })) {
    for (auto [access, subscripts] : zip_equal(array.accesses, split)) {
      auto [position, odd] = access.bytes.divide(access.size);
      if (odd != 0 || !position.isValid())
        return;
      subscripts = {position};
    }
    steps.clear();
  }
  // The longest step comes first, as in C.
  auto order = to_vector(seq(split.front().size()));
  auto getLength = [&](size_t d) {
    return std::pair(steps[d].getDegree(), steps[d].getContent());
  };
  std::sort(order.begin(), order.begin() + steps.size(),
            [&](size_t a, size_t b) { return getLength(a) > getLength(b); });
  for (auto [access, subscripts] : zip_equal(array.accesses, split))
    temporaries[access.pointer] =
        map_to_vector<0>(order, [&](size_t d) { return subscripts[d]; });
  ranks[base] = order.size();
}

FortranSubscripts::FortranSubscripts(Candidate &candidate, Preamble &preamble)
    : candidate(candidate), preamble(preamble) {
  for (Instruction &inst : candidate.getInstructions()) {
    if (isa<LoadInst, StoreInst>(inst) && !preamble.getInvariant(&inst))
      addAccess(getLoadStorePointerOperand(&inst), getLoadStoreType(&inst));
    if (auto *fill = dyn_cast<MemIntrinsic>(&inst))
      addAccess(fill->getRawDest(), preamble.builder.getInt8Ty());
    if (auto *copy = dyn_cast<MemTransferInst>(&inst))
      addAccess(copy->getRawSource(), preamble.builder.getInt8Ty());
  }
  for (auto &[base, array] : arrays)
    requireContiguous(base, array);
  for (auto &[base, array] : arrays) {
    for (Access &access : array.accesses) {
      access.bytes = access.offset;
      for (Index index : access.indices)
        access.bytes = access.bytes + expand(index.value) * index.stride;
    }
    if (candidate.defines(base)) {
      shapeTemporary(base, array);
      continue;
    }
    Value *origin = foldLowerBounds(base, array);
    for (Access &access : array.accesses)
      if (access.bytes.isValid())
        places[access.pointer] = {origin, access.bytes};
  }
}

bool FortranSubscripts::implies(Value *condition) {
  Value *left = nullptr, *right = nullptr;
  if (match(condition, m_And(m_Value(left), m_Value(right))))
    return implies(left) && implies(right);
  return match(condition, m_SpecificICmp(CmpInst::ICMP_EQ, m_Value(left),
                                         m_Value(right))) &&
         strides.contains(getCanonical(left)) && expand(left) == expand(right);
}

} // namespace llvm::nu
