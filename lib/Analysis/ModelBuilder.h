//===- ModelBuilder.h - The state shared by the parts of buildModel -------===//

#ifndef NU_LIB_ANALYSIS_MODELBUILDER_H
#define NU_LIB_ANALYSIS_MODELBUILDER_H

#include "Assumptions.h"
#include "Integers.h"
#include "Shapes.h"
#include "Slices.h"

#include "Nu/Dialect/Utils.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::nu::modelling {

constexpr size_t maxDomainPieces = 8;

/// A place in the modelled loops and conditions.
struct Scope {
  isl::set domain;
  SmallVector<const SourceLoop *> loops;
  SmallVector<Symbol> counters;
  SmallVector<Polynomial> indices;
  bool isConditional = false;
};

/// The part of an access that waits for the shapes of the arrays.
struct PendingAccess {
  Statement *statement;
  size_t position;
  const Scope *scope;
  Reference reference;
};

class ModelBuilder {
public:
  explicit ModelBuilder(Model &model)
      : model(model), invariance(model.region), symbols(model),
        integers(symbols, invariance, model.guard),
        assumptions(model, symbols, integers),
        hasDirectives(contains<DirectiveOp>(model.region)) {}

  Refusal build();

private:
  void refuse(Location loc, std::string reason) {
    if (!refusal)
      refusal = Remark{loc, std::move(reason)};
  }

  // BuildModel.cpp
  void checkOperations();
  void alignParameters();
  void enterBlock(Block &block, const Scope &scope);
  bool enterLoop(DoOp loop, Scope scope, ArrayRef<Operation *> directives);
  void addDirective(DirectiveOp op, const SourceLoop *loop, const Scope &outer);
  bool enterFlatLoop(DoOp loop, Scope scope);
  bool enterCondition(scf::IfOp branch, const Scope &scope);
  void assumeNotEmpty(const Scope &body);
  void addRequirement(RequireOp op, const isl::set &domain);

  // ModelAccesses.cpp
  void addStatement(const Slice &slice);
  void addNestedAccesses(Operation *op, Statement &statement,
                         const Scope &scope, const isl::set &domain,
                         bool isConditional);
  void defineUnknownIndices(DoOp loop, const isl::set &domain);
  void addAccess(Statement &statement, const Scope &scope, Access access,
                 Value view, ValueRange subscripts, const isl::set &domain);
  void addScratch(Value owner, StringRef name, Type type, unsigned rank,
                  const Scope &scope);

  void resolveAccesses();
  void resolve(PendingAccess &pending);
  void requireDisjointBases();
  void assumeForwardOffsets(const isl::set &stated);

  Model &model;
  Invariance invariance;
  Symbols symbols;
  Integers integers;
  Assumptions assumptions;
  bool hasDirectives;
  Refusal refusal;

  /// The indices of flat loops, whose values generated code does not have.
  SmallVector<Value> flatIndices;
  SmallVector<Run> runs;
  std::deque<Scope> scopes;
  std::deque<PendingAccess> pendingAccesses;
  /// For each local and each value passed between statements, its array and how
  /// many loops enclose it.
  DenseMap<Value, std::pair<const Array *, size_t>> scratch;
};

} // namespace mlir::nu::modelling

#endif // NU_LIB_ANALYSIS_MODELBUILDER_H
