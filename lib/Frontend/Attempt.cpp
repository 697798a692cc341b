//===- Attempt.cpp - A candidate with what raising made of it -------------===//

#include "Attempt.h"

#include "llvm/Support/TimeProfiler.h"

namespace llvm::nu {

Attempt::Attempt(PreparedFunction &function, ArrayRef<Loop *> nests,
                 mlir::MLIRContext &context, Summaries *summaries)
    : candidate(function, nests, summaries) {
  TimeTraceScope timer("NuRaise", function.original.getName());
  if (std::optional<Obstacle> obstacle = candidate.analyze())
    result = *obstacle;
  else
    result = mlir::nu::raising::raise(candidate, preamble.emplace(candidate),
                                      context);
}

bool canRaiseInRun(PreparedFunction &function, Loop &nest,
                   mlir::MLIRContext &context) {
  return !function.directed.standsAlone(nest) &&
         std::holds_alternative<mlir::nu::raising::RaisedCandidate>(
             Attempt(function, &nest, context).result);
}

ArrayRef<Loop *> findRaisableRun(PreparedFunction &function,
                                 ArrayRef<Loop *> siblings,
                                 mlir::MLIRContext &context,
                                 function_ref<bool(Loop &)> isExcluded) {
  constexpr unsigned maxRun = 16;
  auto canRaise = [&](Loop *nest) {
    return !(isExcluded && isExcluded(*nest)) &&
           canRaiseInRun(function, *nest, context);
  };
  unsigned length = 1;
  if (siblings.size() > 1 && canRaise(siblings.front()))
    while (length < std::min<size_t>(siblings.size(), maxRun) &&
           areAdjacent(*siblings[length - 1], *siblings[length], function) &&
           canRaise(siblings[length]))
      ++length;
  return siblings.take_front(length);
}

} // namespace llvm::nu
