//===- RaiseRows.cpp - Tables of row pointers become arrays ---------------===//

#include "Raiser.h"

#include "SourceNames.h"

#include "Nu/Dialect/RowTables.h"

#include <numeric>

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::raising;

/// The table that `load` reads, with a stride of zero if it has no subscript.
static RowTable locate(llvm::LoadInst &load, llvm::nu::Preamble &preamble) {
  RowTable table{&load, load.getPointerOperand(), 0, 0};
  while (auto *gep = dyn_cast<llvm::GEPOperator>(table.base)) {
    llvm::SmallMapVector<llvm::Value *, APInt, 4> indices;
    APInt offset(64, 0);
    if (!gep->collectOffset(load.getDataLayout(), 64, indices, offset))
      return {&load, nullptr};
    table.field += offset.getSExtValue();
    for (const APInt &stride : llvm::make_second_range(indices))
      table.stride = std::gcd(table.stride, stride.getSExtValue());
    table.base = gep->getPointerOperand();
  }
  table.base = preamble.getInvariant(table.base);
  return table;
}

static bool holds(const RowTable &table, const RowTable &entry) {
  return entry.base == table.base && entry.stride % table.stride == 0 &&
         (entry.field - table.field) % table.stride == 0;
}

void Raiser::findRowTables() {
  for (llvm::Instruction &inst : candidate.getInstructions()) {
    auto *load = dyn_cast<llvm::LoadInst>(&inst);
    if (!load || !load->isSimple() || !load->getType()->isPointerTy() ||
        preamble.getInvariant(load))
      continue;
    RowTable entry = locate(*load, preamble);
    if (!entry.base || entry.stride == 0 || entry.stride % 8 != 0 ||
        llvm::any_of(rowTables,
                     [&](RowTable &table) { return holds(table, entry); }))
      continue;
    entry.field = llvm::mod(entry.field, entry.stride);
    rowTables.push_back(entry);
  }
}

/// Where `pointer` points, if it is loaded from a table.
std::optional<Address> Raiser::getRowAddress(llvm::Value *pointer) {
  auto *load = dyn_cast<llvm::LoadInst>(pointer);
  if (!load || rowTables.empty())
    return std::nullopt;
  RowTable entry = locate(*load, preamble);
  auto *table = llvm::find_if(
      rowTables, [&](RowTable &other) { return holds(other, entry); });
  if (table == rowTables.end())
    return std::nullopt;

  // A row that was looked up earlier, such as a pivot's, is one of the same
  // array if the table still has it.
  OpBuilder::InsertionGuard guard(builder);
  Address place = getAddress(load->getPointerOperand());
  if (!candidate.defines(load)) {
    llvm::IRBuilder<> &early = preamble.builder;
    preamble.requireReadable(*load, load->getPointerOperand(), table->example);
    preamble.require(early.CreateICmpEQ(
        load, early.CreateLoad(load->getType(), load->getPointerOperand())));
    builder.setInsertionPointToEnd(&prologue);
  }
  place.offset -= table->field;
  Address address{table->example};
  address.row = flatten(place, table->stride);
  if (place.row || place.base != table->base || dependsOnData(address.row))
    return std::nullopt;
  return address;
}

/// An address for a use that has no place for a row.
Address Raiser::getWholeAddress(llvm::Value *pointer) {
  Address address = getAddress(pointer);
  if (address.row)
    refuse("it moves or compares a pointer into a row of '" +
               llvm::nu::getSourceName(
                   getNamedBase(findRowTable(address.base)->base)) +
               "'",
           "subscript the rows, between bounds that are the same for all");
  return address;
}

RowTable *Raiser::findRowTable(llvm::Value *base) {
  auto *table = llvm::find_if(
      rowTables, [&](RowTable &other) { return other.example == base; });
  return table == rowTables.end() ? nullptr : table;
}

Value Raiser::getTableArgument(RowTable &table) {
  // An argument of its own keeps the table apart from other views of its
  // memory.
  llvm::IRBuilder<> &early = preamble.builder;
  if (!table.argument)
    table.argument = addArgument(
        early.Insert(llvm::GetElementPtrInst::Create(
            early.getInt8Ty(), table.base, early.getInt64(table.field))),
        LLVM::LLVMPointerType::get(builder.getContext()));
  return table.argument;
}

/// Checking the rows would take as long as a nest that reads one element of
/// each.
void Raiser::checkRowTables() {
  bool hasRows = false, hasDepth = false;
  raised.region.walk(
      [&](DoOp loop) { hasDepth |= bool(loop->getParentOfType<DoOp>()); });
  for (RowTable &table : rowTables)
    hasRows |= bool(table.argument);
  if (hasRows && !hasDepth && directives.empty())
    refuse("it takes too little from each row to check that rows lie apart");
}
