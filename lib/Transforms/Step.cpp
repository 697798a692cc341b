//===- Step.cpp - A primitive with its arguments, by name -----------------===//

#include "Nu/Transforms/Step.h"

#include "Nu/Dialect/Directives.h"
#include "Nu/Transforms/Primitives.h"

using namespace mlir;
using namespace mlir::nu;

namespace {

/// A step with its labels looked up. The loop that its name refers to, if any,
/// is the last of `loops`.
struct Call {
  Schedule &schedule;
  SmallVector<LoopId> loops;
  ArrayRef<int64_t> numbers;
  StringRef name;
};

/// What the name in a step stands for.
enum class Subject : uint8_t { None, Array, OptionalArray, Loop, OptionalLoop };

/// What a primitive takes, and how it is called.
struct Signature {
  Primitive primitive;
  StringLiteral name;
  Refusal (*apply)(const Call &);
  /// A count of -1 is any.
  int loops = 1;
  int numbers = 0;
  int64_t minNumber = 1;
  Subject subject = Subject::None;
};

} // namespace

template <Refusal (*primitive)(Schedule &, LoopId)>
static Refusal onLoop(const Call &call) {
  return primitive(call.schedule, call.loops[0]);
}

template <Refusal (*primitive)(Schedule &, LoopId, int64_t)>
static Refusal withNumber(const Call &call) {
  return primitive(call.schedule, call.loops[0], call.numbers[0]);
}

/// Applies `primitive` to each array of that name that the loop accesses; the
/// fields of a record may share one.
template <Refusal (*primitive)(Schedule &, LoopId, const Array *)>
static Refusal onArrays(const Call &call) {
  Schedule &schedule = call.schedule;
  LoopId loop = call.loops[0];
  SetVector<const Array *> arrays;
  for (const Leaf &leaf : schedule.getLeaves(schedule.getNode(loop)))
    for (const Access &access : leaf.statement->accesses)
      if (access.array->name == call.name)
        arrays.insert(access.array);
  if (arrays.empty())
    return Remark{schedule[loop].loc,
                  llvm::formatv("the loop accesses no array '{0}'", call.name)};
  for (const Array *array : arrays)
    if (Refusal refusal = primitive(schedule, loop, array))
      return refusal;
  return std::nullopt;
}

static Refusal callCollapse(const Call &call) {
  return collapse(call.schedule, call.loops[0], call.loops[1]);
}

static Refusal callDistribute(const Call &call) {
  return distribute(call.schedule, call.loops[0], call.numbers);
}

static Refusal callFuse(const Call &call) {
  return fuse(call.schedule, call.loops[0], call.loops[1],
              call.numbers.empty() ? 0 : call.numbers[0]);
}

static Refusal callInterchange(const Call &call) {
  return interchange(call.schedule, call.loops);
}

static Refusal callNuwork(const Call &call) {
  return nuwork(call.schedule, call.loops, call.numbers);
}

static Refusal callSink(const Call &call) {
  return sink(call.schedule, call.loops[0], call.numbers[0], call.numbers[1]);
}

static Refusal callSkew(const Call &call) {
  return skew(call.schedule, call.loops[0], call.loops[1], call.numbers[0]);
}

static Refusal callSplit(const Call &call) {
  if (call.name.empty())
    return split(call.schedule, call.loops[0], std::nullopt, 0,
                 call.numbers[0]);
  return split(call.schedule, call.loops[0], call.loops[1], call.numbers[0],
               call.numbers[1]);
}

static Refusal callSpread(const Call &call) {
  return spread(call.schedule, call.loops.front(), call.loops.back());
}

static Refusal callTile(const Call &call) {
  return tile(call.schedule, call.loops, call.numbers);
}

template <Refusal (*primitive)(Schedule &, LoopId, const Array *)>
static constexpr Signature onArray(Primitive kind, StringLiteral name) {
  return {kind, name, onArrays<primitive>, 1, 0, 0, Subject::Array};
}

template <Refusal (*primitive)(Schedule &, LoopId, StringRef)>
static constexpr Signature onAnyArray(Primitive kind, StringLiteral name) {
  auto apply = [](const Call &call) {
    return primitive(call.schedule, call.loops[0], call.name);
  };
  return {kind, name, apply, 1, 0, 0, Subject::OptionalArray};
}

static constexpr Signature signatures[] = {
    {Primitive::Align, "align", withNumber<align>, 1, 1},
    {Primitive::Collapse, "collapse", callCollapse, 2},
    onAnyArray<contract>(Primitive::Contract, "contract"),
    {Primitive::Distribute, "distribute", callDistribute, 1, -1, 0},
    {Primitive::Dmine, "dmine", withNumber<dmine>, 1, 1},
    onAnyArray<eliminate>(Primitive::Eliminate, "eliminate"),
    onArray<expand>(Primitive::Expand, "expand"),
    {Primitive::Fuse, "fuse", callFuse, 2, 1, -maxNumber},
    {Primitive::Interchange, "interchange", callInterchange, -1},
    {Primitive::Isolate, "isolate", onLoop<isolate>},
    onArray<merge>(Primitive::Merge, "merge"),
    {Primitive::Nest, "nest", withNumber<nest>, 1, 1},
    {Primitive::Normalize, "normalize", onLoop<normalize>},
    {Primitive::Nuwork, "nuwork", callNuwork, -1, -1},
    {Primitive::Parallel, "parallel", onLoop<parallel>},
    {Primitive::Peel, "peel", withNumber<peel>, 1, 1},
    onArray<preload>(Primitive::Preload, "preload"),
    onAnyArray<propagate>(Primitive::Propagate, "propagate"),
    onArray<reduce>(Primitive::Reduce, "reduce"),
    {Primitive::Reverse, "reverse", onLoop<nu::reverse>},
    {Primitive::Sink, "sink", callSink, 1, 2, 0},
    {Primitive::Skew, "skew", callSkew, 1, 1, -maxNumber, Subject::Loop},
    {Primitive::Split, "split", callSplit, 1, 1, -maxNumber,
     Subject::OptionalLoop},
    {Primitive::Spread, "spread", callSpread, 1, 0, 0, Subject::OptionalLoop},
    onArray<stage>(Primitive::Stage, "stage"),
    onAnyArray<substitute>(Primitive::Substitute, "substitute"),
    {Primitive::Tile, "tile", callTile, -1, -1, 0},
    onAnyArray<trim>(Primitive::Trim, "trim"),
    {Primitive::Transpose, "transpose", withNumber<transpose>, 1, 1},
    {Primitive::Unroll, "unroll", withNumber<unroll>, 1, 1},
    {Primitive::Vectorize, "vectorize", withNumber<vectorize>, 1, 1},
};

static const Signature &getSignature(Primitive primitive) {
  return *llvm::find_if(signatures, [&](const Signature &signature) {
    return signature.primitive == primitive;
  });
}

std::optional<Primitive> nu::findPrimitive(StringRef name) {
  for (const Signature &signature : signatures)
    if (signature.name == name)
      return signature.primitive;
  return std::nullopt;
}

std::string Step::toString() const {
  SmallVector<std::string> arguments;
  if (!name.empty())
    arguments.push_back(name);
  for (int64_t number : numbers)
    arguments.push_back(std::to_string(number));
  std::string text =
      (llvm::join(loops, ", ") + ": " + getSignature(primitive).name).str();
  return arguments.empty() ? text
                           : text + "(" + llvm::join(arguments, ", ") + ")";
}

/// How many numbers `step` needs, given its other arguments.
static size_t countNumbers(const Step &step, const Signature &signature) {
  if (step.primitive == Primitive::Tile || step.primitive == Primitive::Nuwork)
    return step.loops.size();
  if (signature.numbers < 0 ||
      (step.primitive == Primitive::Fuse && step.numbers.empty()))
    return step.numbers.size();
  return signature.numbers +
         (step.primitive == Primitive::Split && !step.name.empty());
}

static Refusal checkArguments(const Step &step, Location loc) {
  const Signature &signature = getSignature(step.primitive);
  if (step.loops.empty() ||
      (signature.loops > 0 && std::ssize(step.loops) != signature.loops))
    return Remark{loc, llvm::formatv("'{0}' takes {1} loops", signature.name,
                                     std::max(signature.loops, 1))};
  if (size_t count = countNumbers(step, signature);
      step.numbers.size() != count)
    return Remark{loc, llvm::formatv("'{0}' takes {1} numbers here",
                                     signature.name, count)};
  if (signature.subject != Subject::OptionalLoop &&
      signature.subject != Subject::OptionalArray &&
      step.name.empty() != (signature.subject == Subject::None))
    return Remark{loc, llvm::formatv("'{0}' takes {1} name", signature.name,
                                     step.name.empty() ? "a" : "no")};
  for (int64_t number : step.numbers)
    if (number < signature.minNumber || number > maxNumber)
      return Remark{loc, llvm::formatv("{0} is not between {1} and {2}", number,
                                       signature.minNumber, maxNumber)};
  return std::nullopt;
}

Refusal nu::parseStep(StringRef text, Location loc, Step &step) {
  auto [labels, call] = text.split(':');
  auto [name, arguments] = call.split('(');
  arguments = arguments.trim();
  if (name.trim().empty() ||
      (call.contains('(') && !arguments.consume_back(")")))
    return Remark{loc, "expected a step, such as 'i, j: tile(32, 64)'"};
  std::optional<Primitive> primitive = findPrimitive(name.trim());
  if (!primitive)
    return Remark{
        loc, describeUnknown(
                 "step", name.trim(),
                 llvm::map_to_vector(
                     signatures, [](const Signature &signature) -> StringRef {
                       return signature.name;
                     }))};

  step = {*primitive};
  for (StringRef label : llvm::split(labels, ','))
    step.loops.push_back(label.trim().str());
  for (StringRef argument : llvm::split(arguments, ',')) {
    argument = argument.trim();
    bool isFirst = step.name.empty() && step.numbers.empty();
    if (isFirst && !argument.empty() && !llvm::isDigit(argument[0]) &&
        argument[0] != '-')
      step.name = argument;
    else if (!arguments.trim().empty() &&
             argument.getAsInteger(10, step.numbers.emplace_back()))
      return Remark{loc, llvm::formatv("expected a number up to {0}, not '{1}'",
                                       maxNumber, argument)};
  }
  return checkArguments(step, loc);
}

Refusal nu::applyStep(Schedule &schedule, const Step &step) {
  const Model &model = schedule.getModel();
  Location loc = model.region->getLoc();
  if (Refusal refusal = checkArguments(step, loc))
    return refusal;

  const Signature &signature = getSignature(step.primitive);
  SmallVector<std::string> labels = step.loops;
  if (signature.subject >= Subject::Loop && !step.name.empty())
    labels.push_back(step.name);
  Schedule trial = schedule;
  Call call{trial, {}, step.numbers, step.name};
  for (const std::string &label : labels) {
    std::optional<LoopId> loop = schedule.findLoop(label);
    if (!loop)
      return Remark{loc, llvm::formatv("there is no loop '{0}'", label)};
    call.loops.push_back(*loop);
  }

  Refusal refusal = signature.apply(call);
  if (model.isl.hasFailed())
    return model.getBudgetRefusal();
  if (!refusal)
    schedule = std::move(trial);
  return refusal;
}
