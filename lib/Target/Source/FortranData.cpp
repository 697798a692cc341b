//===- FortranData.cpp - Array constructors and `data` statements ---------===//

#include "FortranData.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;
using llvm::formatv;

/// A statement may have 255 more lines, and gfortran's constructors 65,535
/// cells.
constexpr size_t maxListed = 250;
constexpr int64_t maxConstructed = 65535;

/// Cells that no statement names are zero, as in any static storage.
static SmallVector<std::string>
spellStatements(const Global &global, StringRef type, const Expr *zero,
                Identifiers &identifiers,
                function_ref<std::string(const Expr *)> spell) {
  SmallVector<std::string> statements;
  DenseMap<const Expr *, std::string> words;
  const std::string &name = global.variable->name;
  auto getWord = [&](const Expr *cell) {
    auto [known, isNew] = words.try_emplace(cell, spell(cell));
    // Only a literal or a name may stand in the list.
    if (isNew && StringRef(known->second).contains('(')) {
      std::string constant =
          identifiers.take("nu_datum" + std::to_string(words.size()));
      statements.push_back(formatv("{0}, parameter :: {1} = {2}", type,
                                   constant, known->second));
      known->second = constant;
    }
    return known->second;
  };
  for (size_t first = 0; first < global.contents.size(); first += maxListed) {
    auto cells = ArrayRef(global.contents).slice(first).take_front(maxListed);
    if (cells.front() == zero && llvm::all_equal(cells))
      continue;
    std::string list = llvm::join(llvm::map_to_vector(cells, getWord), ", ");
    statements.push_back(formatv("data {0}({1}:{2}) / {3} /", name, first,
                                 first + cells.size() - 1, list));
  }
  return statements;
}

fortran::Data
fortran::spellData(const Global &global, StringRef type, const Expr *zero,
                   Identifiers &identifiers,
                   function_ref<std::string(const Expr *)> spell) {
  int64_t size = global.variable->size;
  if (global.contents.empty())
    return {global.isCommon ? "" : " = " + spell(zero)};
  if (global.contents.size() > maxListed || size > maxConstructed)
    return {"", spellStatements(global, type, zero, identifiers, spell)};
  auto cells = llvm::map_to_vector(global.contents, spell);
  if (int64_t rest = size - static_cast<int64_t>(cells.size()))
    cells.push_back(formatv("spread({0}, 1, {1})", spell(zero), rest));
  return {" = [" + llvm::join(cells, ", ") + "]"};
}
