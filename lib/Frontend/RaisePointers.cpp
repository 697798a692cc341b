//===- RaisePointers.cpp - Pointers become a base and subscripts ----------===//
//
// No pointer is a value inside a region. A phi or select of pointers into one
// array, a "choice", becomes an integer that counts units from that array's
// base, so that an iterator is an induction variable like any other.
//
//===----------------------------------------------------------------------===//

#include "Raiser.h"

#include "SourceNames.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

#include <numeric>

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::raising;

void Address::add(Value subscript, int64_t stride) {
  if (std::optional<int64_t> constant = getConstantIntValue(subscript)) {
    offset += uint64_t(*constant) * stride;
  } else if (stride != 0) {
    subscripts.push_back(subscript);
    strides.push_back(stride);
  }
}

int64_t Address::getUnit() const {
  return llvm::accumulate(strides, std::abs(offset),
                          std::gcd<int64_t, int64_t>);
}

/// Calls `visit` with each variable index of `gep` and its stride, and returns
/// the bytes that the constant indices add.
static int64_t visitIndices(llvm::GEPOperator &gep,
                            const llvm::DataLayout &layout,
                            function_ref<void(llvm::Value *, int64_t)> visit) {
  uint64_t bytes = 0;
  for (auto it = llvm::gep_type_begin(gep); it != llvm::gep_type_end(gep);
       ++it) {
    auto *constant = dyn_cast<llvm::ConstantInt>(it.getOperand());
    if (llvm::StructType *record = it.getStructTypeOrNull()) {
      bytes += layout.getStructLayout(record)->getElementOffset(
          constant->getZExtValue());
      continue;
    }
    uint64_t stride = it.getSequentialElementStride(layout).getKnownMinValue();
    if (constant)
      bytes += constant->getValue().sextOrTrunc(64).getZExtValue() * stride;
    else
      visit(it.getOperand(), stride);
  }
  return bytes;
}

Address Raiser::raiseOffset(llvm::GEPOperator &gep) {
  if (gep.getSourceElementType()->isScalableTy())
    refuse("it indexes scalable vectors");
  Address address = getAddress(gep.getPointerOperand());
  address.offset += visitIndices(gep, candidate.function.copy.getDataLayout(),
                                 [&](llvm::Value *index, int64_t stride) {
                                   address.add(getValue(index), stride);
                                 });
  return address;
}

Address Raiser::getAddress(llvm::Value *pointer) {
  constexpr StringLiteral advice =
      "rows that are reached through pointers may overlap; use one array, as "
      "in 'double a[][n]' or 'a[i * n + j]'";
  if (auto known = addresses.find(pointer); known != addresses.end())
    return known->second;
  getType(pointer->getType());
  Address address{pointer};
  if (obstacle)
    return address;
  if (auto *gep = dyn_cast<llvm::GEPOperator>(pointer)) {
    address = raiseOffset(*gep);
  } else if (llvm::Value *invariant = preamble.getInvariant(pointer);
             invariant && invariant != pointer) {
    address = getAddress(invariant);
  } else if (std::optional<Address> row = getRowAddress(pointer)) {
    address = *row;
  } else if (candidate.defines(pointer)) {
    if (isa<llvm::AllocaInst>(pointer))
      refuse("it declares an array of variable length");
    else if (std::string name = llvm::nu::getSourceName(pointer); !name.empty())
      refuse("the pointer '" + name + "' cannot be read ahead of it", advice);
    else
      refuse("it uses a pointer that cannot be read ahead of it", advice);
  }
  return addresses[pointer] = address;
}

Value Raiser::multiply(const Monomial &factors) {
  ExactMath math = exact();
  Value product = math.constant(1, builder.getI64Type());
  for (Symbol symbol : factors)
    product = math.build<arith::MulIOp>(
        math.widen(getValue(fortran->getFactor(symbol))), product);
  return product;
}

/// The address of a load, a store or a fill.
Address Raiser::getAccessed(llvm::Value *pointer) {
  const auto *place = fortran ? fortran->find(pointer) : nullptr;
  if (!place)
    return getAddress(pointer);
  Address address{place->base};
  for (const auto &[monomial, bytes] : place->bytes.getTerms())
    address.add(multiply(monomial), bytes);
  return address;
}

/// The value of the source that `base` stands for.
llvm::Value *Raiser::getNamedBase(llvm::Value *base) const {
  return preamble.getOriginal(fortran ? fortran->getUnshifted(base) : base);
}

/// The array that `choice` points into, and a number of bytes that divides its
/// distance from the base.
std::pair<llvm::Value *, int64_t>
Raiser::findBaseAndUnit(llvm::Instruction &choice) {
  llvm::SetVector<llvm::Value *> sources, bases;
  sources.insert(&choice);
  int64_t unit = 0;
  auto divide = [&](llvm::Value *, int64_t bytes) {
    unit = std::gcd(unit, bytes);
  };
  for (unsigned i = 0; i < sources.size(); ++i) {
    llvm::Value *source = sources[i];
    if (auto *gep = dyn_cast<llvm::GEPOperator>(source)) {
      if (!gep->hasNoUnsignedSignedWrap())
        refuse("a pointer that it moves may wrap around");
      divide(nullptr, visitIndices(*gep, choice.getDataLayout(), divide));
      sources.insert(gep->getPointerOperand());
    } else if (!candidate.defines(source)) {
      if (!isa<llvm::UndefValue>(source) &&
          !(isa<llvm::ConstantPointerNull>(source) &&
            candidate.ownsTemporary(&choice)))
        bases.insert(getWholeAddress(source).base);
    } else if (auto *phi = dyn_cast<llvm::PHINode>(source)) {
      sources.insert_range(phi->incoming_values());
    } else if (auto *select = dyn_cast<llvm::SelectInst>(source)) {
      sources.insert_range(llvm::drop_begin(select->operand_values()));
    } else if (llvm::Value *invariant = preamble.getInvariant(source)) {
      sources.insert(invariant);
    } else if (isa<llvm::LoadInst>(source) &&
               !candidate.function.dominators.dominates(source, &choice)) {
      // Its address may not have been raised yet.
      return {nullptr, 1};
    } else {
      bases.insert(getWholeAddress(source).base);
    }
  }
  // The cells of a temporary must divide the unit.
  if (unit == 0 && candidate.ownsTemporary(&choice))
    unit = sizeof(double);
  return {bases.size() == 1 ? bases.front() : nullptr,
          std::max<int64_t>(unit, 1)};
}

/// The distance of `address` from its base, in units that divide it.
Value Raiser::flatten(const Address &address, int64_t unit) {
  ExactMath math = exact();
  Value sum = math.constant(address.offset / unit, builder.getI64Type());
  for (auto [subscript, stride] :
       llvm::zip_equal(address.subscripts, address.strides))
    sum = math.add(math.mul(math.widen(subscript), stride / unit), sum);
  return sum;
}

/// The value that stands for `option` as an operand of the phi or select.
Value Raiser::getChosenValue(llvm::Instruction &choice, llvm::Value *option) {
  if (!choice.getType()->isPointerTy())
    return getValue(option);
  // An empty container has no array. That is left to the original loops.
  if (isa<llvm::ConstantPointerNull>(llvm::getUnderlyingObject(option)) &&
      candidate.ownsTemporary(&choice))
    RequireOp::create(builder, loc, getConstant(builder.getBoolAttr(false)));
  int64_t unit = findBaseAndUnit(choice).second;
  return flatten(obstacle ? Address() : getAddress(option), unit);
}

void Raiser::bindChoice(llvm::Instruction &choice, Value value) {
  if (!choice.getType()->isPointerTy()) {
    values[&choice] = value;
    return;
  }
  auto [base, unit] = findBaseAndUnit(choice);
  Address address{base};
  if (base)
    address.add(value, unit);
  else if (llvm::Value *invariant = preamble.getInvariant(&choice))
    address = getAddress(invariant);
  else
    refuse("the pointer '" + llvm::nu::getSourceName(&choice) +
           "' moves from one array to another");
  if (!obstacle)
    addresses[&choice] = address;
}

Value Raiser::raisePointerComparison(llvm::ICmpInst &test) {
  if (llvm::Value *invariant = preamble.getInvariant(&test))
    return getValue(invariant);
  Address lhs = getWholeAddress(test.getOperand(0)),
          rhs = getWholeAddress(test.getOperand(1));
  if (obstacle)
    return nullptr;
  int64_t unit = std::max<int64_t>(std::gcd(lhs.getUnit(), rhs.getUnit()), 1);
  // An iterator that runs from `begin` meets `end` a whole number of units on.
  if (lhs.base != rhs.base) {
    llvm::IRBuilder<> &early = preamble.builder;
    llvm::Value *bytes =
        early.CreatePtrDiff(early.getInt8Ty(), rhs.base, lhs.base);
    preamble.require(
        early.CreateIsNull(early.CreateSRem(bytes, early.getInt64(unit))));
    rhs.add(getValue(early.CreateSDiv(bytes, early.getInt64(unit))), unit);
  }
  auto predicate = arith::symbolizeCmpIPredicate(
      llvm::CmpInst::getPredicateName(test.getSignedPredicate()));
  Value left = flatten(lhs, unit);
  return arith::CmpIOp::create(builder, loc, *predicate, left,
                               flatten(rhs, unit));
}

Value Raiser::raisePointerToInteger(llvm::PtrToIntInst &cast) {
  Address address = getWholeAddress(cast.getPointerOperand());
  Type type = getType(cast.getType());

  if (obstacle)
    return nullptr;
  // Only distances are taken within a temporary.
  if (candidate.ownsTemporary(address.base))
    return exact().wrap(flatten(address, 1), type);
  Value base = getValue(preamble.builder.CreatePtrToInt(
      address.base, preamble.builder.getInt64Ty()));
  return exact().wrap(
      arith::AddIOp::create(builder, loc, base, flatten(address, 1)), type);
}
