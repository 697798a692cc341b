//===- Interpreter.cpp - What strategies mean, whatever they act on -------===//

#include "Interpreter.h"

using namespace mlir;
using namespace mlir::nu;
using extension::Strategy;

constexpr unsigned maxRepeats = 1000, maxDepth = 1000, maxRuns = 1'000'000;

bool Interpreter::stop(const extension::Place &place, const Twine &text) {
  if (!fault)
    fault = Remark{getLocation(place, context), text.str()};
  return false;
}

bool Interpreter::stopEndless(const Strategy &strategy, const Twine &symptom) {
  return stop(strategy.place,
              "this never stops: " + symptom +
                  (lastApplied.empty()
                       ? ""
                       : "; the last to apply was '" + lastApplied + "'"));
}

bool Interpreter::runOnAll(const Strategy &strategy) {
  bool haveAll = true;
  visitChildren([&] { return haveAll = run(strategy); });
  return haveAll;
}

bool Interpreter::combine(const Strategy &strategy) {
  auto runPart = [&](const Strategy &part) { return run(part); };
  ArrayRef<Strategy> parts = strategy.parts;
  switch (strategy.kind) {
  case Strategy::Kind::Call:
    return call(strategy);
  case Strategy::Kind::Sequence:
    return llvm::all_of(parts, runPart);
  case Strategy::Kind::Choice:
    return llvm::any_of(parts, runPart);
  case Strategy::Kind::Try:
    run(parts[0]);
    return true;
  case Strategy::Kind::Repeat:
    for (unsigned round = 0; round < maxRepeats; ++round)
      if (!run(parts[0]))
        return true;
    return stopEndless(strategy,
                       "it has repeated " + Twine(maxRepeats) + " times");
  case Strategy::Kind::All:
    return runOnAll(parts[0]);
  case Strategy::Kind::One: {
    bool hasOne = false;
    visitChildren([&] { return !(hasOne = run(parts[0])); });
    return hasOne;
  }
  case Strategy::Kind::TopDown:
    return run(parts[0]) && runOnAll(strategy);
  case Strategy::Kind::BottomUp:
    return runOnAll(strategy) && run(parts[0]);
  }
  llvm_unreachable("unknown strategy");
}

bool Interpreter::run(const Strategy &strategy) {
  if (fault)
    return false;
  if (depth == maxDepth)
    return stopEndless(strategy, "it is nested " + Twine(maxDepth) + " deep");
  if (++runs > maxRuns)
    return stopEndless(strategy, "it has made " + Twine(maxRuns) + " attempts");
  ++depth;
  bool isDone = attempt(strategy, [&] { return combine(strategy) && !fault; });
  --depth;
  return isDone;
}
