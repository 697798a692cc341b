//===- Record.cpp - The fields of a record, nested ones too ---------------===//

#include "Record.h"

#include "llvm/IR/PatternMatch.h"

#include <numeric>

namespace llvm::nu {

using namespace PatternMatch;

const Field::Dimension *Field::findDimension(int64_t step) const {
  for (const Dimension &dimension : dimensions)
    if (step % dimension.stride == 0 &&
        std::abs(step) < dimension.stride * dimension.count)
      return &dimension;
  return nullptr;
}

void Record::add(Field field, const DataLayout &layout) {
  field.bytes = static_cast<int64_t>(layout.getTypeAllocSize(field.type));
  if (field.bytes == 0)
    return;
  if (keepsStrings && field.type->isArrayTy() &&
      field.type->getArrayElementType()->isIntegerTy(8))
    return fields.push_back(field);
  if (field.type->isArrayTy()) {
    // Rows of rows are one dimension, which is how flang subscripts them.
    while (field.type->isArrayTy())
      field.type = field.type->getArrayElementType();
    auto stride = static_cast<int64_t>(layout.getTypeAllocSize(field.type));
    int64_t count = field.bytes / stride;
    for (Field::Dimension &outer : field.dimensions)
      outer.cells *= count;
    field.dimensions.push_back({stride, count, 1});
    field.cells *= count;
    return add(field, layout);
  }
  // A complex number has no name.
  auto *record = dyn_cast<StructType>(field.type);
  if (!record || record->isLiteral() || record->getName().starts_with("union."))
    return fields.push_back(field);
  for (auto [position, type] : enumerate(record->elements())) {
    Field member = field;
    auto offset = static_cast<int64_t>(
        layout.getStructLayout(record)->getElementOffset(position));
    member.type = type;
    member.offset += offset;
    member.comesFirst = offset == 0;
    add(member, layout);
  }
}

Record::Record(StructType *type, const DataLayout &layout, bool keepsStrings)
    : bytes(std::max<int64_t>(
          static_cast<int64_t>(layout.getTypeAllocSize(type)), 1)),
      keepsStrings(keepsStrings) {
  add({type, 0, 0}, layout);
}

Cell Record::find(int64_t offset) const {
  for (const Field &field : fields) {
    Cell cell{&field, 0, mod(offset, bytes) - field.offset};
    if (cell.rest < 0)
      continue;
    for (const Field::Dimension &dimension : field.dimensions) {
      int64_t steps =
          std::min(cell.rest / dimension.stride, dimension.count - 1);
      cell.number += steps * dimension.cells;
      cell.rest -= steps * dimension.stride;
    }
    if (cell.rest < field.bytes)
      return cell;
  }
  return {};
}

static int64_t findFactor(Value *value, unsigned depth) {
  constexpr unsigned maxDepth = 10, maxBits = 48;
  Value *left = nullptr, *right = nullptr;
  if (auto *number = dyn_cast<ConstantInt>(value))
    return number->getValue().isSignedIntN(maxBits)
               ? std::abs(number->getSExtValue())
               : 1;
  // Narrower arithmetic may wrap.
  if (depth == maxDepth || !value->getType()->isIntegerTy(64))
    return 1;
  int64_t product = 0;
  if (match(value, m_Mul(m_Value(left), m_Value(right))))
    return MulOverflow(findFactor(left, depth + 1),
                       findFactor(right, depth + 1), product)
               ? 1
               : product;
  if (match(value, m_Add(m_Value(left), m_Value(right))))
    return std::gcd(findFactor(left, depth + 1), findFactor(right, depth + 1));
  return 1;
}

int64_t findFactor(Value *value) { return findFactor(value, 0); }

Value *divideExactly(IRBuilder<> &builder, Value *value, int64_t divisor) {
  Value *left = nullptr, *right = nullptr;
  if (divisor != 1 && match(value, m_Add(m_Value(left), m_Value(right)))) {
    left = divideExactly(builder, left, divisor);
    return builder.CreateNSWAdd(left, divideExactly(builder, right, divisor));
  }
  if (divisor != 1 && match(value, m_Mul(m_Value(left), m_Value(right)))) {
    int64_t part = std::gcd(findFactor(left), divisor);
    left = divideExactly(builder, left, part);
    return builder.CreateNSWMul(left,
                                divideExactly(builder, right, divisor / part));
  }
  value = builder.CreateSExtOrTrunc(value, builder.getInt64Ty());
  return divisor == 1
             ? value
             : builder.CreateExactSDiv(value, builder.getInt64(divisor));
}

} // namespace llvm::nu
