//===- ModelAccesses.cpp - A model's statements, accesses and arrays ------===//

#include "ModelBuilder.h"

#include "Nu/Dialect/Atomics.h"
#include "Nu/Dialect/RowTables.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::modelling;

void ModelBuilder::addScratch(Value owner, StringRef name, Type type,
                              unsigned rank, const Scope &scope) {
  Array &array = model.arrays.emplace_back(Array{name.str(), type});
  array.isWritten = true;
  array.isScalar = rank == 0;
  array.localRank = rank;
  scratch[owner] = {&array, scope.loops.size()};
}

void ModelBuilder::addStatement(const Slice &slice) {
  const Scope &scope = scopes[slice.run];
  Statement &statement =
      model.statements.emplace_back(Statement{slice.ops.back()->getLoc()});
  statement.position =
      Statement::spacing * static_cast<int>(model.source.size());
  statement.loops = scope.loops;
  statement.ops = slice.ops;
  statement.domain = symbols.bind(scope.domain, scope.counters);
  for (const Polynomial &index : scope.indices)
    statement.indices.push_back(symbols.bind(
        symbols.toAffine(index).value_or(isl::pw_aff()), scope.counters));
  model.source.push_back(&statement);

  for (Value input : slice.inputs)
    addAccess(statement, scope, {.isWrite = false, .value = input}, input, {},
              scope.domain);
  for (Operation *op : slice.ops)
    addNestedAccesses(op, statement, scope, scope.domain, false);
  for (Value output : slice.outputs) {
    Type type = output.getType();
    if (!type.isIndex() && !type.isInteger(1) &&
        !ViewType::isValidElementType(type))
      refuse(output.getLoc(),
             llvm::formatv("a value of type {0} lives across loops", type));
    addScratch(output, "temporary", type, /*rank=*/0, scope);
    addAccess(statement, scope, {.isWrite = true, .value = output}, output, {},
              scope.domain);
  }
}

void ModelBuilder::defineUnknownIndices(DoOp loop, const isl::set &domain) {
  for (unsigned level = 0; level < loop.getDepth(); ++level) {
    if (llvm::any_of(model.inspected, [&](auto &bounds) {
          return bounds[0] == loop.getIndex(level);
        }))
      continue;
    int64_t step = getConstantIntValue(loop.getSteps()[level]).value_or(0);
    Polynomial first = integers.getSigned(loop.getLowerBounds()[level], domain);
    Polynomial end = integers.getSigned(loop.getUpperBounds()[level], domain);
    auto describe = [&](const isl::pw_aff &index) {
      std::optional<isl::pw_aff> a = symbols.toAffine(first);
      std::optional<isl::pw_aff> b = symbols.toAffine(end);
      if (!a || !b)
        return symbols.getUniverse();
      isl::set up = index.ge_set(*a).intersect(index.lt_set(*b));
      isl::set down = index.le_set(*a).intersect(index.gt_set(*b));
      if (step == 0)
        return up.unite(down);
      return step > 0 ? up : down;
    };
    integers.define(loop.getIndex(level),
                    symbols.addUnknown(describe, {first, end}));
  }
}

void ModelBuilder::addNestedAccesses(Operation *op, Statement &statement,
                                     const Scope &scope, const isl::set &domain,
                                     bool isConditional) {
  if (auto load = dyn_cast<LoadOp>(op))
    return addAccess(statement, scope,
                     {nullptr, false, isConditional, op, load}, load.getView(),
                     load.getSubscripts(), domain);
  if (auto store = dyn_cast<StoreOp>(op))
    return addAccess(statement, scope,
                     {nullptr, true, isConditional, op, store.getValue()},
                     store.getView(), store.getSubscripts(), domain);
  if (auto require = dyn_cast<RequireOp>(op))
    return addRequirement(require, domain);
  if (auto loop = dyn_cast<DoOp>(op))
    defineUnknownIndices(loop, domain);

  std::optional<isl::set> holds;
  if (auto branch = dyn_cast<scf::IfOp>(op))
    holds = integers.getConditionOnData(branch.getCondition(), domain);
  for (Region &region : op->getRegions()) {
    isl::set inner = domain;
    if (holds)
      inner = region.getRegionNumber() == 0 ? domain.intersect(*holds)
                                            : domain.subtract(*holds);
    if (piecesOf(inner).size() > maxDomainPieces)
      inner = domain;
    for (Operation &nested : region.getOps())
      addNestedAccesses(&nested, statement, scope, inner, true);
  }
}

void ModelBuilder::addAccess(Statement &statement, const Scope &scope,
                             Access access, Value view, ValueRange subscripts,
                             const isl::set &domain) {
  Reference reference{view.getDefiningOp<ViewOp>(), access.isWrite, 0, domain};
  Location loc = access.op ? access.op->getLoc() : statement.loc;
  if (auto local = scratch.find(view); local != scratch.end()) {
    auto [array, depth] = local->second;
    reference.array = array;
    for (Symbol counter : ArrayRef(scope.counters).take_front(depth))
      reference.subscripts.push_back({{counter}, 1});
    for (Value subscript : subscripts)
      reference.subscripts.push_back(integers.getSigned(subscript, domain));
  } else if (view.getDefiningOp<LocalOp>() && !invariance.contains(view)) {
    // It is declared within the statement, so no other can see it.
    return;
  } else if (!reference.view || !invariance.contains(view)) {
    return refuse(loc, "the array that it accesses changes within the nest");
  } else {
    reference.offset = integers.getOffset(reference.view, subscripts, domain);
    if (reference.view->hasAttr(rowTableAttrName))
      reference.row = integers.getSigned(subscripts.front(), domain);
    if (!reference.offset.isValid())
      return refuse(loc, "this subscript is too large to analyse");
  }
  pendingAccesses.push_back(
      {&statement, statement.accesses.size(), &scope, reference});
  statement.accesses.push_back(access);
}

void ModelBuilder::resolve(PendingAccess &pending) {
  Access &access = pending.statement->accesses[pending.position];
  const Reference &reference = pending.reference;
  ArrayRef<Symbol> counters = pending.scope->counters;
  access.array = reference.array;
  access.subscripts.emplace();
  isl::set cells = widen(reference.domain, 0);
  for (const Polynomial &subscript : reference.subscripts) {
    cells = isl::manage(isl_set_flat_product(
        cells.release(),
        symbols.getValues(subscript, reference.domain).release()));
    std::optional<isl::pw_aff> function = symbols.toAffine(subscript);
    if (!function || symbols.dependsOnData(subscript))
      access.subscripts.reset();
    else if (access.subscripts)
      access.subscripts->push_back(symbols.bind(*function, counters));
  }
  access.cells = symbols.bindRelation(cells, counters);
  if (getAtomicKind(access.op)) {
    access.subscripts.reset();
    access.isConditional = true;
  }
  for (Value index : flatIndices)
    if (!access.subscripts && access.op &&
        index.getParentRegion()->isAncestor(access.op->getParentRegion()))
      refuse(access.op->getLoc(),
             "the rows of this array are not those of its loop");
  if (reference.row && !access.subscripts)
    refuse(access.op->getLoc(),
           llvm::formatv("'{0}' has a pointer for each row, and a subscript "
                         "that is not affine",
                         access.array->name));
  if (access.array->isScratch() && !access.subscripts)
    refuse(pending.statement->loc,
           llvm::formatv("a subscript of the local array '{0}' is not affine",
                         access.array->name));
}

void ModelBuilder::resolveAccesses() {
  llvm::MapVector<Value, SmallVector<Reference *>> references;
  llvm::MapVector<const Array *, SmallVector<Reference *>> locals;
  for (Reference &reference : llvm::map_range(
           pendingAccesses, std::mem_fn(&PendingAccess::reference))) {
    if (!reference.array)
      references[reference.view.getBase()].push_back(&reference);
    else if (reference.array->localRank == 1)
      locals[reference.array].push_back(&reference);
  }
  for (auto &[array, group] : locals)
    if (!refusal)
      recoverLocalShape(group, symbols, model);
  for (auto &[base, group] : references)
    if (!refusal)
      refusal = recoverShapes(group, symbols, model);
  for (PendingAccess &pending : pendingAccesses)
    if (!refusal)
      resolve(pending);
  for (PendingAccess &pending : pendingAccesses)
    if (!refusal)
      assumptions.findKey(*pending.statement, pending.position,
                          pending.reference);
}

void ModelBuilder::requireDisjointBases() {
  struct Base {
    bool isWritten = false;
    bool isUnique = true;
    StringRef name;
    /// An access whose reach the guard cannot compute.
    const PendingAccess *unbounded = nullptr;
  };
  llvm::MapVector<Value, Base> bases;
  for (PendingAccess &pending : pendingAccesses) {
    const Array &array = *pending.reference.array;
    if (array.isScratch())
      continue;
    Base &base = bases[array.base];
    base.isWritten |= array.isWritten;
    base.isUnique &= pending.reference.view.getNoalias();
    base.name = array.name;
    if (!pending.statement->accesses[pending.position].subscripts &&
        !llvm::all_of(array.dimensions, std::mem_fn(&Term::isBounded)))
      base.unbounded = &pending;
  }
  for (auto *a = bases.begin(); a != bases.end(); ++a) {
    for (auto *b = a + 1; b != bases.end(); ++b) {
      const Base *left = &a->second;
      const Base *right = &b->second;
      if (left->isUnique || right->isUnique ||
          (!left->isWritten && !right->isWritten) ||
          assumptions.areApart(a->first, b->first))
        continue;
      model.guard.disjoint.emplace_back(a->first, b->first);
      if (right->unbounded)
        std::swap(left, right);
      if (const PendingAccess *culprit = left->unbounded)
        refuse(
            culprit->statement->accesses[culprit->position].op->getLoc(),
            llvm::formatv("this subscript of '{0}' has no known bounds, so "
                          "it may reach '{1}'; 'restrict' would rule that out",
                          left->name, right->name));
    }
  }
}

static bool shareParameter(const isl::set &first, const isl::set &second) {
  isl::set aligned = first.align_params(second.space());
  for (int at = 0; at < isl_set_dim(second.get(), isl_dim_param); ++at)
    if (second.involves_dims(isl::dim::param, at, 1).is_true() &&
        aligned.involves_dims(isl::dim::param, at, 1).is_true())
      return true;
  return false;
}

/// In `best[room - weight]`, the sign of the offset decides which way values
/// flow. It is hardly ever negative, so that case is left to the fallback,
/// unless the conditions that the user has `stated` speak of the offset.
void ModelBuilder::assumeForwardOffsets(const isl::set &stated) {
  for (const PendingAccess &write : pendingAccesses) {
    for (const PendingAccess &read : pendingAccesses) {
      if (!write.reference.isWrite || read.statement != write.statement ||
          read.reference.array != write.reference.array ||
          write.reference.subscripts.size() != 1)
        continue;
      Polynomial gap =
          write.reference.subscripts[0] - read.reference.subscripts[0];
      if (gap.getTerms().size() != 1 || gap.getDegree() != 1 ||
          symbols.varies(gap))
        continue;
      isl::pw_aff zero = symbols.getConstant(0);
      isl::pw_aff offset =
          symbols.toAffine(Polynomial(gap.getTerms().begin()->first, 1))
              .value_or(zero);
      isl::set forward = symbols.toParameters(offset.ge_set(zero));
      isl::set sizes = model.guard.assumed.intersect(forward);
      if (!isEmpty(sizes) && !shareParameter(stated, forward))
        model.guard.assumed = sizes;
    }
  }
}
