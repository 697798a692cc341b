//===- Registers.cpp - Spares vectors their way through memory ------------===//
//
// LLVM does this for Nu's own code. A compiler that sees loops over lanes, in a
// function that OpenMP has outlined, cannot.
//
//===----------------------------------------------------------------------===//

#include "Effects.h"
#include "Tidy.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

/// Whether `statement` writes a cell of its own for each of its lanes.
static bool isVectorStore(const Statement &statement) {
  return statement.lanes && !statement.mask &&
         statement.sharing == Statement::None &&
         findSlope(statement.target) == 1;
}

/// The temporary in which `statement` leaves the value of `load`, if any.
static const Expr *findCopy(const Statement &statement, const Statement &load) {
  if (statement.lanes != load.lanes)
    return nullptr;
  if (statement.value == load.value && statement.target->variable->definition)
    return statement.target;
  return isVectorStore(statement) && statement.target == load.value &&
                 !mayChange(statement, (*load.value)[0]) &&
                 statement.value->is(Code::Element) &&
                 statement.value->variable->isPrivate
             ? statement.value
             : nullptr;
}

static void reuse(ArrayRef<Statement> before, Statement &load) {
  constexpr size_t maxDistance = 50;
  before = before.take_back(maxDistance);
  for (size_t position = before.size(); position-- > 0;) {
    const Expr *copy = findCopy(before[position], load);
    if (copy && llvm::none_of(before.drop_front(position + 1),
                              [&](const Statement &between) {
                                return mayChange(between, copy);
                              })) {
      load.value = load.target->variable->definition = copy;
      return;
    }
    if (mayChange(before[position], load.value))
      return;
  }
}

static bool loadsVector(const Statement &statement) {
  if (!statement.lanes || !statement.target->variable->definition)
    return false;
  const Expr *cell = statement.value->is(Code::IfOrZero) ? (*statement.value)[1]
                                                         : statement.value;
  return cell->is(Code::Element) && !cell->variable->isPrivate;
}

void source::reuseVectors(Function &function) {
  walkLists(function.body, [](Statements &list) {
    for (auto [position, statement] : llvm::enumerate(list))
      if (loadsVector(statement))
        reuse(ArrayRef(list).take_front(position), statement);
  });
}

/// Whether `store` keeps the old reals in the lanes that a mask leaves out.
static bool isBlend(const Statement &store) {
  if (!isVectorStore(store) || !isReal(store.target->type) ||
      !store.value->is(Code::Select))
    return false;
  const Expr *old = (*store.value)[2];
  return old->is(Code::Element) && (*old)[0]->is(Code::Convert) &&
         (*(*old)[0])[0]->isLane() && old->variable->definition == store.target;
}

/// The lanes that no store to `array` fills hold nothing worth keeping. `scope`
/// is all its life.
static void dropBlendsOf(const Variable *array,
                         MutableArrayRef<Statement> scope) {
  SmallVector<Statement *> stores;
  auto first = scope.size(), last = size_t{0};
  for (auto [position, root] : llvm::enumerate(scope)) {
    auto visit = [&, at = position](Statement &statement) {
      if (!statement.target || statement.target->variable != array)
        return;
      stores.push_back(&statement);
      first = std::min(first, at);
      last = at;
    };
    visit(root);
    for (Statements *inner : {&root.body, &root.orElse})
      walkLists(*inner, [&](Statements &list) { llvm::for_each(list, visit); });
  }

  std::map<Wide, const Statement *> vectors;
  for (const Statement *store : stores) {
    if (!isBlend(*store))
      return;
    Linear index((*store->target)[0]);
    const Statement *same =
        vectors.try_emplace(index.constant, store).first->second;
    if (index.terms.size() != 1 || index.constant % store->lanes != 0 ||
        store->lanes != stores[0]->lanes ||
        (*store->value)[0] != (*same->value)[0])
      return;
  }
  for (const Statement *store : llvm::make_second_range(vectors))
    for (const Statement &root : scope.slice(first, last + 1 - first))
      if (mayChange(root, (*store->value)[0]))
        return;
  for (Statement *store : stores)
    store->value = (*store->value)[1];
}

void source::dropBlends(Function &function) {
  walkLists(function.body, [](Statements &list) {
    for (auto [position, statement] : llvm::enumerate(list))
      if (statement.kind == Statement::Declare &&
          statement.target->variable->startsAsZero)
        dropBlendsOf(statement.target->variable,
                     MutableArrayRef(list).drop_front(position + 1));
  });
}
