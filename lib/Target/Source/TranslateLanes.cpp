//===- TranslateLanes.cpp - Operations that move values between lanes -----===//

#include "Translator.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

constexpr size_t maxWindowParts = 4;

const Expr *Translator::getLane(Value vector, int64_t lane) {
  Parts parts = getParts(vector);
  return parts.size() > 1 ? parts[lane]
                          : exprs.inLane(parts[0], exprs.getIndex(lane));
}

/// One expression for lanes that are equal, or constants in equal steps.
const Expr *Translator::findRamp(ArrayRef<const Expr *> lanes) {
  if (llvm::all_equal(lanes))
    return lanes[0];
  Scalar type = lanes[0]->type;
  Wide step = Wide{lanes[1]->bits} - lanes[0]->bits;
  for (auto [position, lane] : llvm::enumerate(lanes))
    if (!isInteger(type) ||
        !lane->isConstant(lanes[0]->bits + step * Wide(position)))
      return nullptr;
  if (!Interval::of(type).contains({0, Wide(lanes.size())}))
    return nullptr;
  const Expr *lane = exprs.convert(exprs.getLane(lanes.size()), type);
  return exprs.get(
      Code::WrapAdd,
      exprs.get(Code::WrapMul, exprs.getConstant(type, step), lane), lanes[0]);
}

/// Puts scalars into the lanes of a vector.
const Expr *Translator::gather(ArrayRef<const Expr *> lanes) {
  const Expr *vector = addTemporary(lanes[0]->type, lanes.size(), "");
  for (auto [position, lane] : llvm::enumerate(lanes))
    assign(exprs.inLane(vector, exprs.getIndex(position)), lane);
  return vector;
}

/// If the lanes take turns among some vectors, as in a transposition, writes
/// those into one array. Compilers turn that loop back into shuffles.
const Expr *Translator::findInterleaving(ArrayRef<Pick> wanted) {
  SetVector<Value> sources;
  for (const Pick &pick : wanted)
    sources.insert(pick.vector);
  auto count = static_cast<int64_t>(sources.size());
  int64_t first = wanted[0].lane, lanes = getLanes(sources[0].getType());
  for (auto [position, pick] : llvm::enumerate(wanted))
    if (pick.vector != sources[position % count] ||
        pick.lane != first + static_cast<int64_t>(position) / count ||
        getLanes(pick.vector.getType()) != lanes)
      return nullptr;

  auto rows = llvm::map_to_vector(sources, [&](Value row) { return get(row); });
  std::pair key(exprs.getCall(&interleaving, rows), lanes);
  const Expr *tile = known.lookup(key);
  if (!tile) {
    known.insert(key,
                 tile = addTemporary(rows[0]->type, count * lanes, "tile"));
    for (auto [position, row] : llvm::enumerate(rows)) {
      Linear index(exprs.getIndex(position));
      index.add(exprs.getLaneIndex(lanes), count);
      assign(exprs.getElement(tile->variable, exprs.get(index)), row, lanes);
    }
  }
  return exprs.getElement(tile->variable,
                          exprs.get(Code::Add, exprs.getIndex(first * count),
                                    exprs.getLaneIndex(wanted.size())));
}

/// If the lanes take equal steps through one vector and on into the next, as in
/// a shift, lays those side by side in one array.
const Expr *Translator::findWindow(ArrayRef<Pick> wanted) {
  const Pick *pair = llvm::adjacent_find(
      wanted, [](Pick a, Pick b) { return a.vector == b.vector; });
  if (pair == wanted.end())
    return nullptr;
  int64_t step = pair[1].lane - pair[0].lane;
  SmallVector<std::pair<int64_t, Value>> starts;
  for (auto [position, pick] : llvm::enumerate(wanted))
    if (std::pair start(step * static_cast<int64_t>(position) - pick.lane,
                        pick.vector);
        !llvm::is_contained(starts, start))
      starts.push_back(start);
  llvm::sort(starts, llvm::less_first());
  // A vector covers the end of the one before it.
  for (auto [position, pick] : llvm::enumerate(wanted))
    for (int64_t start : llvm::make_first_range(starts))
      if (int64_t cell = step * static_cast<int64_t>(position);
          cell - pick.lane < start && start <= cell)
        return nullptr;
  int64_t lanes = getLanes(wanted[0].vector.getType()),
          origin = starts[0].first;
  if (starts.size() > maxWindowParts ||
      llvm::adjacent_find(starts,
                          [](auto a, auto b) { return a.first == b.first; }) !=
          starts.end() ||
      llvm::any_of(wanted, [&](Pick pick) {
        return getLanes(pick.vector.getType()) != lanes;
      }))
    return nullptr;

  Variable *window =
      addTemporary(getScalar(wanted[0].vector.getType()),
                   starts.back().first - origin + lanes, "window")
          ->variable;
  auto getCell = [&](int64_t start, int64_t count, int64_t stride) {
    return exprs.getElement(
        window, exprs.get(Linear(exprs.getIndex(start - origin))
                              .add(exprs.getLaneIndex(count), stride)));
  };
  for (auto [start, vector] : starts)
    assign(getCell(start, lanes, 1), get(vector), lanes);
  return getCell(0, wanted.size(), step);
}

/// Only the last of a chain of shuffles moves anything.
void Translator::translateShuffle(vector::ShuffleOp shuffle) {
  int64_t split = getLanes(shuffle.getV1().getType());
  SmallVector<Pick> wanted;
  for (int64_t lane : shuffle.getMask()) {
    Pick pick = lane < split ? Pick{shuffle.getV1(), std::max<int64_t>(lane, 0)}
                             : Pick{shuffle.getV2(), lane - split};
    auto earlier = picks.find(pick.vector);
    wanted.push_back(earlier == picks.end() ? pick
                                            : earlier->second[pick.lane]);
  }
  picks[shuffle] = wanted;
  if (llvm::all_of(shuffle->getUsers(), llvm::IsaPred<vector::ShuffleOp>))
    return;

  const Expr *result = nullptr;
  auto positions = llvm::map_to_vector(
      wanted, [&](Pick pick) { return exprs.getIndex(pick.lane); });
  if (llvm::any_of(wanted,
                   [&](Pick pick) { return pick.vector != wanted[0].vector; }))
    result = findInterleaving(wanted);
  else if (const Expr *ramp = findRamp(positions))
    result = exprs.inLane(get(wanted[0].vector), ramp);
  if (!result)
    result = findWindow(wanted);
  if (!result)
    result = gather(llvm::map_to_vector(
        wanted, [&](Pick pick) { return getLane(pick.vector, pick.lane); }));
  values[shuffle] = {result};
}

void Translator::translateReduction(vector::ReductionOp reduction) {
  using enum vector::CombiningKind;
  Scalar type = getScalar(reduction.getType());
  constexpr std::pair<vector::CombiningKind, Code> operators[] = {
      {AND, Code::And},          {OR, Code::Or},           {XOR, Code::Xor},
      {ADD, Code::Add},          {MUL, Code::Mul},         {MINSI, Code::Min},
      {MAXSI, Code::Max},        {MINNUMF, Code::Min},     {MAXNUMF, Code::Max},
      {MINIMUMF, Code::Minimum}, {MAXIMUMF, Code::Maximum}};
  const auto *found = llvm::find_if(operators, [&](auto entry) {
    return entry.first == reduction.getKind();
  });
  if (found == std::end(operators) ||
      (type == Scalar::Bool && found->second < Code::And) ||
      (type == Scalar::Bool && found->second > Code::Xor))
    return refuse("it has a reduction of an unusual kind");
  Code op = found->second;
  if (isInteger(type) && op <= Code::Mul)
    op = op == Code::Add ? Code::WrapAdd : Code::WrapMul;

  Value vector = reduction.getVector();
  int64_t lanes = getLanes(vector.getType());
  const Expr *total = reduction.getAcc() ? get(reduction.getAcc()) : nullptr;
  if (type == Scalar::Bool && op == Code::Or && !total &&
      getParts(vector).size() == 1) {
    total = addTemporary(Scalar::I32, 0, "any");
    const Expr *zero = exprs.getConstant(Scalar::I32, 0);
    assign(total, zero);
    assign(total,
           exprs.get(Code::Or, total, exprs.convert(get(vector), Scalar::I32)),
           lanes);
    return define(reduction, exprs.get(Code::Ne, total, zero));
  }
  for (int64_t lane = 0; lane < lanes; ++lane)
    total = total ? simplify(exprs.get(op, total, getLane(vector, lane)))
                  : getLane(vector, lane);
  define(reduction, total);
}

bool Translator::translateLanes(Operation *op) {
  auto getAll = [&](Value vector) {
    Parts parts;
    for (int64_t lane : llvm::seq(getLanes(vector.getType())))
      parts.push_back(getLane(vector, lane));
    return parts;
  };
  if (auto shuffle = dyn_cast<vector::ShuffleOp>(op)) {
    translateShuffle(shuffle);
  } else if (auto reduction = dyn_cast<vector::ReductionOp>(op)) {
    translateReduction(reduction);
  } else if (auto spread = dyn_cast<vector::BroadcastOp>(op)) {
    define(spread, get(spread.getSource()));
  } else if (auto step = dyn_cast<vector::StepOp>(op)) {
    define(step, exprs.getLaneIndex(getLanes(step.getType())));
  } else if (auto list = dyn_cast<vector::FromElementsOp>(op)) {
    auto parts = llvm::map_to_vector<1>(list.getElements(),
                                        [&](Value lane) { return get(lane); });
    bool isLoaded = llvm::all_of(parts, [](const Expr *lane) {
      return lookThrough(lane)->is(Code::Element);
    });
    values[list] = isLoaded ? Parts{gather(parts)} : parts;
  } else if (auto extract = dyn_cast<vector::ExtractOp>(op);
             extract && extract.getNumIndices() == 1) {
    define(extract,
           extract.hasDynamicPosition()
               ? exprs.inLane(get(extract.getSource()),
                              get(extract.getDynamicPosition()[0]))
               : getLane(extract.getSource(),
                         std::max<int64_t>(extract.getStaticPosition()[0], 0)));
  } else if (auto insert = dyn_cast<vector::InsertOp>(op);
             insert && insert.getNumIndices() == 1 &&
             !insert.hasDynamicPosition()) {
    Parts parts = getAll(insert.getDest());
    parts[std::max<int64_t>(insert.getStaticPosition()[0], 0)] =
        get(insert.getValueToStore());
    values[insert] = parts;
  } else {
    return false;
  }
  return true;
}

/// Copies between `vector` and what `addresses` point to, one lane at a time.
void Translator::accessLanes(Value addresses, Value mask, const Expr *vector,
                             bool isStore) {
  int64_t lanes = getLanes(addresses.getType());
  const Expr *all = get(addresses), *isOn = get(mask);
  const Expr *lane =
      exprs.getVariable(exprs.addVariable({.name = "row",
                                           .type = Scalar::I64,
                                           .range = {0, lanes - 1},
                                           .isDeclared = true}));
  Statements copy = collect([&] {
    Variable *pointer =
        addPointer(exprs.convert(exprs.inLane(all, lane), Scalar::Address),
                   vector->type, "cell");
    const Expr *cell = exprs.getElement(pointer, exprs.getIndex(0)),
               *own = exprs.inLane(vector, lane);
    assign(isStore ? cell : own, isStore ? own : cell);
  });
  append({.kind = Statement::For,
          .target = lane,
          .value = exprs.getIndex(lanes),
          .first = exprs.getIndex(0),
          .body = {{.kind = Statement::If,
                    .value = exprs.inLane(isOn, lane),
                    .body = copy}}});
}

/// Lanes that each have a row of their own. Their addresses stay integers.
bool Translator::translatePointerLanes(Operation *op) {
  if (auto cast = dyn_cast<LLVM::IntToPtrOp>(op);
      cast && getLanes(cast.getType()) &&
      getScalar(cast.getArg().getType()) == Scalar::I64) {
    values[cast] = getParts(cast.getArg());
  } else if (auto load = dyn_cast<LLVM::masked_gather>(op);
             load && !load.getPassThru().empty() &&
             getScalar(load.getType()) != Scalar::Void) {
    int64_t lanes = getLanes(load.getType());
    const Expr *vector = addTemporary(getScalar(load.getType()), lanes, "");
    assign(vector, get(load.getPassThru()[0]), lanes);
    accessLanes(load.getPtrs(), load.getMask(), vector, /*isStore=*/false);
    values[load] = {vector};
  } else if (auto store = dyn_cast<LLVM::masked_scatter>(op)) {
    accessLanes(store.getPtrs(), store.getMask(), get(store.getValue()),
                /*isStore=*/true);
  } else {
    return false;
  }
  return true;
}
