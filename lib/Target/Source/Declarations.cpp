//===- Declarations.cpp - Where each variable is declared --------
//----------===//

#include "Tidy.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

namespace {
struct Sighting {
  unsigned count = 0;
  /// The first statement of the list that names the variable, other than its
  /// `Declare`.
  std::optional<size_t> first;
};
using Sightings = llvm::MapVector<Variable *, Sighting>;
} // namespace

/// Returns the variables that are also used outside `list`.
static Sightings
declareIn(Statements &list, Expressions &exprs,
          const DenseMap<const Variable *, unsigned> &mentions) {
  Sightings seen;
  for (auto [position, statement] : llvm::enumerate(list)) {
    auto see = [&, at = position, kind = statement.kind](Variable *variable,
                                                         unsigned count) {
      Sighting &sighting = seen[variable];
      sighting.count += count;
      if (!sighting.first && kind != Statement::Declare)
        sighting.first = at;
    };
    statement.walkExprs([&](const Expr *part) {
      if (part->variable && !part->variable->isDeclared)
        see(part->variable, 1);
    });
    for (Statements *inner : {&statement.body, &statement.orElse})
      for (auto [variable, sighting] : declareIn(*inner, exprs, mentions))
        see(variable, sighting.count);
  }

  DenseMap<size_t, Statements> added;
  seen.remove_if([&](const auto &entry) {
    auto [variable, sighting] = entry;
    if (sighting.count < mentions.lookup(variable))
      return false;
    if (!sighting.first)
      return true;
    Statement &first = list[*sighting.first];
    if (first.assigns(variable) &&
        !first.value->contains(
            [&](const Expr *part) { return part->variable == entry.first; }))
      first.declares = true;
    else
      added[*sighting.first].push_back(
          {Statement::Declare, exprs.getVariable(variable)});
    return true;
  });
  Statements placed;
  for (auto [position, statement] : llvm::enumerate(list)) {
    llvm::append_range(placed, added.lookup(position));
    if (statement.kind != Statement::Declare)
      placed.push_back(std::move(statement));
  }
  list = std::move(placed);
  return seen;
}

void source::placeDeclarations(Function &function, Expressions &exprs) {
  declareIn(function.body, exprs, countMentions(function.body));
}
