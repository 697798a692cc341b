//===- BuildModel.cpp - From a region to its model ------------------------===//

#include "FlatLoops.h"
#include "ModelBuilder.h"

#include "Nu/Dialect/Limits.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::modelling;

void ModelBuilder::checkOperations() {
  size_t count = 0;
  model.region.getRegion().walk([&](Operation *op) {
    if (++count > maxNestOperations)
      refuse(
          model.region.getLoc(),
          llvm::formatv("it has more than {0} operations", maxNestOperations));
    bool isKnown =
        isa<DoOp, LoadOp, StoreOp, LocalOp, LibmOp, RequireOp, AssumeOp,
            DirectiveOp, CutOp, scf::IfOp, scf::WhileOp>(op) ||
        (op->getNumRegions() == 0 && isMemoryEffectFree(op));
    if (!isKnown)
      refuse(op->getLoc(),
             llvm::formatv("the effects of '{0}' are unknown", op->getName()));
    if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<VectorType>) ||
        llvm::any_of(op->getResultTypes(), llvm::IsaPred<VectorType>))
      refuse(op->getLoc(), "it already uses vectors");
    return refusal ? WalkResult::interrupt() : WalkResult::advance();
  });
}

void ModelBuilder::enterBlock(Block &block, const Scope &scope) {
  bool isInRun = false;
  SmallVector<Operation *> directives;
  for (Operation &op : block) {
    if (op.hasTrait<OpTrait::IsTerminator>() ||
        (op.getNumResults() > 0 && invariance.contains(op.getResult(0))))
      continue;
    auto loop = dyn_cast<DoOp>(op);
    auto branch = dyn_cast<scf::IfOp>(op);
    if (auto require = dyn_cast<RequireOp>(op)) {
      addRequirement(require, scope.domain);
    } else if (auto assume = dyn_cast<AssumeOp>(op)) {
      assumptions.add(assume, scope.domain);
    } else if (auto local = dyn_cast<LocalOp>(op)) {
      addScratch(local, local.getName(), local.getType().getElementType(),
                 local.getShape().size(), scope);
    } else if (isa<DirectiveOp>(op)) {
      directives.push_back(&op);
    } else if (loop && (enterFlatLoop(loop, scope) ||
                        enterLoop(loop, scope, directives))) {
      isInRun = false;
      directives.clear();
    } else if (isa<CutOp>(op) || (branch && enterCondition(branch, scope))) {
      isInRun = false;
    } else {
      if (!std::exchange(isInRun, true)) {
        runs.emplace_back();
        scopes.push_back(scope);
      }
      if (loop)
        runs.back().append(std::exchange(directives, {}));
      runs.back().push_back(&op);
    }
  }
}

void ModelBuilder::addDirective(DirectiveOp op, const SourceLoop *loop,
                                const Scope &outer) {
  LoopDirective &directive =
      model.directives.emplace_back(LoopDirective{op, loop});
  if (!op.getValue())
    return;
  Polynomial value = integers.getSigned(op.getValue(), outer.domain);
  std::optional<isl::pw_aff> function = symbols.toAffine(value);
  if (function && !symbols.dependsOnData(value))
    directive.value = symbols.bind(*function, outer.counters);
}

bool ModelBuilder::enterLoop(DoOp loop, Scope scope,
                             ArrayRef<Operation *> directives) {
  Scope outer = scope;
  if (scope.loops.size() + loop.getDepth() > maxLoopDepth)
    return false;
  bool isDeep = !scope.loops.empty() || loop.getDepth() > 1 ||
                !loop.getBody()->getOps<DoOp>().empty();
  bool startsAtParameter = false;
  for (unsigned level = 0; level < loop.getDepth(); ++level) {
    int64_t step = getConstantIntValue(loop.getSteps()[level]).value_or(0);
    Polynomial first =
        integers.getSigned(loop.getLowerBounds()[level], scope.domain);
    Polynomial end =
        integers.getSigned(loop.getUpperBounds()[level], scope.domain);
    if (step == 0 || symbols.dependsOnData(first) || symbols.dependsOnData(end))
      return false;

    // With unit steps the counter is the index or its negation, which keeps
    // subscripts free of the bounds.
    Symbol counter = symbols.addIndex(loop.getLabel(level));
    int64_t direction = step > 0 ? 1 : -1;
    Polynomial index =
        Polynomial({counter}, step) + (step == direction ? 0 : first);
    std::optional<isl::pw_aff> done =
        symbols.toAffine((index - first) * direction);
    std::optional<isl::pw_aff> left =
        symbols.toAffine((end - index) * direction);
    if (!done || !left || !symbols.toAffine(index))
      return false;
    isl::pw_aff zero = symbols.getConstant(0);
    scope.domain = scope.domain.intersect(done->ge_set(zero))
                       .intersect(left->gt_set(zero))
                       .coalesce();
    scope.loops.push_back(&model.loops.emplace_back(
        SourceLoop{loop.getLabel(level), loop.getIndex(level), loop.getLoc()}));
    scope.counters.push_back(counter);
    scope.indices.push_back(index);
    startsAtParameter |=
        step > 0 && first.getDegree() > 0 && !symbols.varies(first);
  }
  if (piecesOf(scope.domain).size() > maxDomainPieces)
    return false;

  for (auto [index, value] :
       llvm::zip_equal(loop.getBody()->getArguments(),
                       ArrayRef(scope.indices).take_back(loop.getDepth())))
    integers.define(index, value);
  for (Operation *op : directives)
    addDirective(cast<DirectiveOp>(op), scope.loops[outer.loops.size()], outer);
  // Lone loops and remainder loops are often empty in earnest.
  if (isDeep && !startsAtParameter && !scope.isConditional)
    assumeNotEmpty(scope);
  enterBlock(*loop.getBody(), scope);
  return true;
}

bool ModelBuilder::enterFlatLoop(DoOp loop, Scope scope) {
  // Directives count the loops as they are written.
  if (hasDirectives || loop.getDepth() != 1 ||
      !isZeroInteger(loop.getLowerBounds()[0]) ||
      !isOneInteger(loop.getSteps()[0]))
    return false;
  SmallVector<Polynomial> counts = findRowsOfFlatLoop(
      loop, integers.getSigned(loop.getUpperBounds()[0], scope.domain),
      model.region, symbols, invariance);
  if (counts.empty() || scope.loops.size() + counts.size() > maxLoopDepth)
    return false;

  isl::set outer = scope.domain;
  isl::pw_aff zero = symbols.getConstant(0);
  Polynomial index;
  for (const Polynomial &count : counts) {
    Symbol counter = symbols.addIndex(loop.getLabel());
    Polynomial own({counter}, 1);
    isl::pw_aff at = symbols.toAffine(own).value_or(zero);
    isl::pw_aff end = symbols.toAffine(count).value_or(zero);
    // Two negative counts would make a positive one.
    model.guard.forbidden.push_back(
        symbols.toParameters(outer.intersect(end.lt_set(zero))));
    scope.domain =
        scope.domain.intersect(at.ge_set(zero)).intersect(at.lt_set(end));
    scope.loops.push_back(&model.loops.emplace_back(
        SourceLoop{loop.getLabel(), nullptr, loop.getLoc()}));
    scope.counters.push_back(counter);
    scope.indices.push_back(own);
    index = index * count + own;
  }
  integers.define(loop.getIndex(), index);
  flatIndices.push_back(loop.getIndex());
  enterBlock(*loop.getBody(), scope);
  return true;
}

/// Leaving empty nests to the fallback spares every later step their cases.
void ModelBuilder::assumeNotEmpty(const Scope &body) {
  isl::set sizes = symbols.toParameters(body.domain);
  sizes = model.guard.assumed.intersect(hullOf(sizes)).remove_redundancies();
  if (!isEmpty(sizes))
    model.guard.assumed = sizes;
}

bool ModelBuilder::enterCondition(scf::IfOp branch, const Scope &scope) {
  if (branch.getNumResults() > 0)
    return false;
  std::optional<isl::set> holds =
      integers.getCondition(branch.getCondition(), scope.domain);
  if (!holds)
    return false;
  Scope taken = scope;
  taken.isConditional = true;
  Scope skipped = taken;
  taken.domain = scope.domain.intersect(*holds).coalesce();
  skipped.domain = scope.domain.subtract(*holds).coalesce();
  if (piecesOf(taken.domain).size() > maxDomainPieces ||
      (branch.elseBlock() && piecesOf(skipped.domain).size() > maxDomainPieces))
    return false;
  enterBlock(*branch.thenBlock(), taken);
  if (branch.elseBlock())
    enterBlock(*branch.elseBlock(), skipped);
  return true;
}

void ModelBuilder::addRequirement(RequireOp op, const isl::set &domain) {
  if (std::optional<isl::set> holds =
          integers.getCondition(op.getCondition(), domain))
    model.guard.forbidden.push_back(
        symbols.toParameters(domain.subtract(*holds)));
  else if (!integers.requireOrder(op.getCondition(), domain))
    refuse(op.getLoc(), "whether this loop runs as counted depends on data");
}

void ModelBuilder::alignParameters() {
  isl::space space = symbols.finish();
  Guard &guard = model.guard;
  guard.assumed = guard.assumed.align_params(space);
  auto simplify = [&](isl::set &set) {
    set = set.align_params(space).gist_params(guard.assumed).coalesce();
  };
  llvm::for_each(guard.forbidden, simplify);
  for (RangeCheck &check : guard.ranges)
    for (Term &term : check.terms)
      simplify(term.values);
  for (Array &array : model.arrays)
    for (Term &term : array.dimensions)
      simplify(term.values);

  for (Statement &statement : model.statements) {
    isl::set &domain = statement.domain;
    domain = domain.align_params(space).intersect_params(guard.assumed);
    domain = domain.coalesce().remove_redundancies();
    auto align = [&](isl::pw_aff &function) {
      function = isl::manage(
          isl_pw_aff_align_params(function.release(), space.copy()));
      if (piecesOf(function).size() > 1)
        function = function.gist(domain).coalesce();
    };
    llvm::for_each(statement.indices, align);
    for (Access &access : statement.accesses) {
      access.cells = access.cells.align_params(space).intersect_domain(domain);
      if (access.subscripts)
        llvm::for_each(*access.subscripts, align);
    }
  }
  for (LoopDirective &directive : model.directives)
    if (!directive.value.is_null())
      directive.value = isl::manage(
          isl_pw_aff_align_params(directive.value.release(), space.copy()));
  llvm::erase_if(model.source, [](const Statement *statement) {
    return isEmpty(statement->domain);
  });
}

Refusal ModelBuilder::build() {
  checkOperations();
  if (refusal)
    return refusal;
  model.guard.assumed = symbols.getUniverse();
  for (auto [value, least, greatest] : model.inspected)
    integers.defineBetween(value, least, greatest);
  enterBlock(*model.region.getBody(), {symbols.getUniverse()});

  SmallVector<Slice> slices = cutIntoSlices(model.region, runs, invariance);
  if (slices.size() > maxStatements)
    refuse(model.region.getLoc(),
           llvm::formatv("it has more than {0} statements", maxStatements));
  for (const Slice &slice : slices)
    if (!refusal)
      addStatement(slice);
  resolveAccesses();
  if (!refusal)
    requireDisjointBases();
  if (!refusal) {
    isl::set unstated = model.guard.assumed;
    assumptions.apply();
    if (model.favorsLikelySizes)
      assumeForwardOffsets(model.guard.assumed.gist(unstated));
    alignParameters();
  }
  if (model.isl.hasFailed())
    return model.getBudgetRefusal();
  return refusal;
}

Refusal nu::buildModel(Model &model) { return ModelBuilder(model).build(); }
