//===- Steps.cpp - From users' directives to steps ------------------------===//

#include "../Directives.h"
#include "Interpreter.h"

#include "Nu/Analysis/Kernels.h"
#include "Nu/Dialect/Utils.h"
#include "Nu/Transforms/AutoSchedule.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;
using extension::Arguments;
using extension::Definition;
using extension::Expression;
using extension::Place;
using extension::Strategy;

constexpr unsigned maxCalls = 10'000, maxNesting = 64;

namespace {

/// What the names in the body of a directive stand for.
struct Scope {
  Scope() = default;
  Scope(const Definition &definition, const Arguments &arguments);

  /// These give what is wrong with the arguments, if anything.
  std::optional<std::string> evaluate(ArrayRef<Expression> written,
                                      Arguments &arguments) const;
  std::optional<std::string> evaluate(const Expression &written,
                                      int64_t &number) const;

  llvm::StringMap<std::string> arrays;
  llvm::StringMap<std::vector<int64_t>> numbers;
  llvm::StringMap<LoopId> loops;
};

/// Runs a directive, and those that it calls.
class Composer : public Interpreter, public extension::Nest {
public:
  Composer(Director &director, const SourceLoop *source)
      : Interpreter(director.schedule.getModel().region->getContext()),
        director(director), source(source) {}

  /// Leaves out the first `done` lines of the body.
  bool invoke(const Definition &definition, Arguments arguments,
              size_t done = 0);

  extension::Description describe() override { return director.describe(); }
  bool apply(const std::string &steps, const Place &place) override;
  bool refuse(const std::string &text, const Place &place) override {
    reason = Remark{getLocation(place, context), text};
    return false;
  }
  std::string getRefusal() const override {
    return fault ? fault->text : reason ? reason->text : "";
  }
  using Interpreter::stop;
  void stop() override {
    fault = fault ? fault : reason;
    stop(nesting.back()->place, "this directive has failed");
  }
  bool hasStopped() const override { return fault.has_value(); }

  Refusal reason;

private:
  bool call(const Strategy &call) override;
  bool attempt(const Strategy &, function_ref<bool()> action) override;
  void visitChildren(function_ref<bool()> visit) override;

  /// Runs `action` with `loop` as the nest.
  bool focusOn(LoopId loop, function_ref<bool()> action);
  bool bindLoops(const Definition &definition, LoopId root);
  std::optional<LoopId> findLoop(StringRef label) const;
  bool takeStep(const Strategy &call, Primitive primitive,
                const Arguments &arguments);
  bool takeDirective(const Strategy &call, const Arguments &arguments);
  /// Keeps `refusal` as the reason against `what`, which `call` stands for.
  bool check(const Refusal &refusal, const Strategy &call, const Twine &what);

  Director &director;
  const SourceLoop *source;
  Scope scope;
  SmallVector<const Definition *> nesting;
  unsigned calls = 0;
};

} // namespace

Scope::Scope(const Definition &definition, const Arguments &arguments) {
  for (auto [name, array] : llvm::zip(definition.arrays, arguments.arrays))
    arrays[name] = array;
  ArrayRef<int64_t> given = arguments.numbers;
  for (const std::string &name : definition.numbers)
    numbers[name] = {given.consume_front()};
  numbers[definition.rest] = given;
}

std::optional<std::string> Scope::evaluate(const Expression &written,
                                           int64_t &number) const {
  StringRef text = written.text;
  if (written.kind == Expression::Kind::Number &&
      !text.getAsInteger(10, number))
    return std::nullopt;
  if (auto known = numbers.find(text);
      known != numbers.end() && known->second.size() == 1) {
    number = known->second.front();
    return std::nullopt;
  }
  if (written.kind != Expression::Kind::Operation ||
      !llvm::is_contained({"+", "-", "*", "/", "%"}, text))
    return ("expected an integer, not '" + text + "'").str();
  int64_t left = 0, right = 0;
  for (const Expression &operand : written.operands) {
    left = right;
    if (std::optional<std::string> fault = evaluate(operand, right))
      return fault;
    if (right < -maxNumber || right > maxNumber)
      return llvm::formatv("{0} is too large", right);
  }
  if (right == 0 && (text == "/" || text == "%"))
    return "this divides by zero";
  number = text == "+"   ? left + right
           : text == "-" ? left - right
           : text == "*" ? left * right
           : text == "/" ? left / right
                         : left % right;
  return std::nullopt;
}

std::optional<std::string> Scope::evaluate(ArrayRef<Expression> written,
                                           Arguments &arguments) const {
  for (const Expression &argument : written) {
    if (argument.kind != Expression::Kind::Name) {
      if (std::optional<std::string> fault =
              evaluate(argument, arguments.numbers.emplace_back()))
        return fault;
    } else if (numbers.contains(argument.text)) {
      llvm::append_range(arguments.numbers, numbers.at(argument.text));
    } else {
      arguments.arrays.push_back(arrays.contains(argument.text)
                                     ? arrays.at(argument.text)
                                     : argument.text);
    }
  }
  return std::nullopt;
}

/// Adds the defaults of the numbers that are left out.
static Arguments complete(const Definition &definition, Arguments arguments) {
  if (size_t given = arguments.numbers.size();
      given < definition.numbers.size())
    llvm::append_range(arguments.numbers,
                       ArrayRef(definition.defaults)
                           .take_back(definition.numbers.size() - given));
  return arguments;
}

//===----------------------------------------------------------------------===//
// Before the model is built
//===----------------------------------------------------------------------===//

static bool isRewrite(const Definition *definition) {
  return definition && definition->kind != Definition::Kind::Directive;
}

/// Whether what `name` stands for changes the IR, and so cannot follow a step.
static bool precedesSteps(StringRef name, const extension::Library &library) {
  return isRewrite(library.find(name)) ||
         llvm::is_contained({"distribute_if", "unswitch"}, name);
}

/// The first lines of `definition`, which act as if they stood on the loop.
static ArrayRef<Strategy> getEarlyLines(const Definition &definition,
                                        const extension::Library &library) {
  return ArrayRef(definition.body.parts).take_while([&](const Strategy &line) {
    return line.kind == Strategy::Kind::Call && line.labels.empty() &&
           (line.name == "reduce" || precedesSteps(line.name, library));
  });
}

static std::optional<std::string> checkCall(const DirectiveInfo &info,
                                            const Arguments &arguments) {
  return info.check(/*hasValue=*/false, arguments.numbers,
                    llvm::to_vector_of<StringRef>(arguments.arrays));
}

Refusal nu::startUserDirective(DirectiveOp op) {
  const extension::Library &library = getLibrary(op.getContext());
  const Definition *definition = library.find(op.getName());
  if (!definition)
    return std::nullopt;
  if (isRewrite(definition))
    return rewriteExpressions(op.getLoop(), *definition);

  SmallVector<StringRef> names = op.getNameList();
  Scope scope(*definition, complete(*definition, {{names.begin(), names.end()},
                                                  op.getNumbers()}));
  for (const Strategy &line : getEarlyLines(*definition, library)) {
    const Definition *rewrite = library.find(line.name);
    Arguments arguments;
    std::optional<std::string> fault =
        scope.evaluate(line.arguments, arguments);
    if (fault || (fault = checkCall(rewrite ? *library.findInfo(line.name)
                                            : *findDirective(line.name),
                                    arguments)))
      return toRemark({line.place, *fault}, op.getContext());
    OpBuilder builder(op->getNextNode());
    if (!rewrite)
      DirectiveOp::create(builder, op.getLoc(), line.name, arguments.numbers,
                          llvm::to_vector_of<StringRef>(arguments.arrays));
    else if (Refusal refusal = rewriteExpressions(op.getLoop(), *rewrite))
      return refusal;
  }
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Steps
//===----------------------------------------------------------------------===//

bool Composer::attempt(const Strategy &, function_ref<bool()> action) {
  Director saved = director;
  if (action())
    return true;
  director = std::move(saved);
  return false;
}

bool Composer::focusOn(LoopId loop, function_ref<bool()> action) {
  Node node = director.getNode(loop);
  // An earlier step may have fused it away.
  if (node.size() == 0)
    return true;
  llvm::SaveAndRestore<Director::Focus> focus(
      director.focus,
      {{},
       node.getLevel(),
       std::pair(node.begin, director.schedule.leaves.size() - node.end)});
  return action();
}

void Composer::visitChildren(function_ref<bool()> visit) {
  SmallVector<LoopId> children;
  for (LoopId root : director.getRoots())
    children.append(director.getLoops(director.getNode(root)));
  if (children.empty())
    refuse("there is no inner loop", nesting.back()->place);
  for (LoopId child : children)
    if (!focusOn(child, visit))
      break;
}

bool Composer::bindLoops(const Definition &definition, LoopId root) {
  for (auto [position, name] : llvm::enumerate(definition.loops)) {
    SmallVector<LoopId> loops = director.getLoopsAt(root, position);
    if (loops.size() != 1)
      return refuse(
          llvm::formatv("'{0}' takes one loop for '{1}', but the nest "
                        "has {2} at that depth",
                        definition.name, name, loops.size()),
          definition.place);
    scope.loops[name] = loops.front();
  }
  return true;
}

bool Composer::invoke(const Definition &definition, Arguments arguments,
                      size_t done) {
  if (nesting.size() == maxNesting)
    return stop(definition.place,
                "this never stops: directives call each other " +
                    Twine(maxNesting) + " deep");
  arguments = complete(definition, arguments);
  llvm::SaveAndRestore own(
      scope, definition.run ? Scope() : Scope(definition, arguments));
  auto runBody = [&] {
    return llvm::all_of(llvm::drop_begin(definition.body.parts, done),
                        std::bind_front(&Composer::run, this));
  };
  nesting.push_back(&definition);
  refuse("'" + definition.name + "' gives no reason", definition.place);
  bool isDone = definition.run ? definition.run(*this, arguments)
                : definition.loops.empty()
                    ? runBody()
                    : llvm::all_of(director.getRoots(), [&](LoopId root) {
                        return focusOn(root, [&] {
                          return bindLoops(definition, root) && runBody();
                        });
                      });
  nesting.pop_back();
  return isDone && !fault;
}

bool Composer::apply(const std::string &steps, const Place &place) {
  Strategy parsed;
  std::optional<extension::Fault> error = parseSteps(steps, place, parsed);
  return error ? stop(place, error->text + " in '" + steps + "'") : run(parsed);
}

/// `i.tile` and `i.next` go by the tree where the directive has named `i`, so
/// that the labels of other loops cannot get in their way.
std::optional<LoopId> Composer::findLoop(StringRef label) const {
  const Schedule &schedule = director.schedule;
  if (!scope.loops.contains(label.split('.').first))
    return schedule.findLoop(label);
  auto [head, last] = label.rsplit('.');
  std::optional<LoopId> loop =
      last.empty() ? scope.loops.lookup(head) : findLoop(head);
  Node node = loop ? schedule.getNode(*loop) : Node();
  if (node.size() == 0 || last.empty())
    return node.size() == 0 ? std::nullopt : loop;
  ArrayRef<Level> around =
      ArrayRef(schedule.leaves[node.begin].levels).take_front(node.getLevel());
  if (last == "tile")
    for (const Level &level : llvm::reverse(around))
      if (schedule[level.loop].name == schedule[*loop].name + ".tile")
        return level.loop;
  Node parent = around.empty() ? schedule.getRoot()
                               : schedule.getNode(around.back().loop);
  SmallVector<LoopId> later =
      director.getLoops({node.end, parent.end, parent.depth});
  return last == "next" && !later.empty() ? std::optional(later.front())
                                          : std::nullopt;
}

bool Composer::check(const Refusal &refusal, const Strategy &call,
                     const Twine &what) {
  const Model &model = director.schedule.getModel();
  if (model.isl.hasFailed())
    return stop(call.place, model.getBudgetRefusal().text);
  if (!refusal) {
    lastApplied = what.str();
    return true;
  }
  reason = refusal;
  reason->notes = {{getLocation(call.place, context),
                    ("that is against '" + what + "', which '" +
                     nesting.back()->name + "' asks for here")
                        .str()}};
  return false;
}

bool Composer::takeStep(const Strategy &call, Primitive primitive,
                        const Arguments &arguments) {
  if (arguments.arrays.size() > 1)
    return stop(call.place, "a step takes one name at most");
  Step step{primitive,
            {},
            llvm::to_vector(arguments.numbers),
            arguments.arrays.empty() ? "" : arguments.arrays.front()};
  for (const std::string &label : call.labels)
    step.loops.push_back(director.getLabel(*findLoop(label)));
  if (primitive == Primitive::Skew || primitive == Primitive::Split)
    if (std::optional<LoopId> other = findLoop(step.name))
      step.name = director.getLabel(*other);
  Location loc = getLocation(call.place, context);
  if (Refusal malformed = parseStep(step.toString(), loc, step))
    return stop(call.place, malformed->text);
  return check(director.take(step), call, step.toString());
}

bool Composer::takeDirective(const Strategy &call, const Arguments &arguments) {
  StringRef name = call.name;
  if (name == "auto" && arguments.numbers.empty() && arguments.arrays.empty())
    return check(director.scheduleAutomatically(), call, name);
  if (precedesSteps(name, library))
    return stop(call.place, "'" + name +
                                "' changes the code, and so must be among the "
                                "first lines of the directive on the loop");
  const Definition *callee = library.find(name);
  const DirectiveInfo *info =
      callee ? library.findInfo(name) : findDirective(name);
  if (!info && findPrimitive(name))
    return stop(call.place, "the step '" + name +
                                "' needs its loops, as in 'i: " + name + "'");
  if (info ? info->operands == DirectiveInfo::Operands::Value ||
                 (name == "distribute" && !arguments.numbers.empty())
           : isBuiltInDirective(name))
    return stop(call.place, "this '" + name +
                                "' refers to the program's values or "
                                "statements, and so can only stand there");
  if (std::optional<std::string> fault =
          info ? checkCall(*info, arguments) : describeUnknownDirective(name))
    return stop(call.place, *fault);
  if (callee)
    return invoke(*callee, arguments);
  Request request{name,
                  llvm::to_vector(arguments.numbers),
                  llvm::to_vector_of<StringRef>(arguments.arrays),
                  {},
                  source};
  if (std::optional<std::string> fault = checkOrder(request))
    return stop(call.place, *fault);
  return check(director.honour(request), call, request.toString());
}

bool Composer::call(const Strategy &call) {
  if (++calls > maxCalls)
    return stop(call.place, "this never stops: it has asked for " +
                                Twine(maxCalls) + " steps");
  Arguments arguments;
  if (std::optional<std::string> fault =
          scope.evaluate(call.arguments, arguments))
    return stop(call.place, *fault);
  for (const std::string &label : call.labels)
    if (!findLoop(label))
      return refuse("there is no loop '" + label + "'", call.place);
  if (call.labels.empty())
    return takeDirective(call, arguments);
  if (std::optional<Primitive> primitive = findPrimitive(call.name))
    return takeStep(call, *primitive, arguments);
  return llvm::all_of(call.labels, [&](StringRef label) {
    std::optional<LoopId> loop = findLoop(label);
    return !loop ||
           focusOn(*loop, [&] { return takeDirective(call, arguments); });
  });
}

Refusal Director::take(const Step &step) {
  if (Refusal refusal = applyStep(schedule, step))
    return refusal;
  steps.push_back(step);
  return step.primitive == Primitive::Nuwork && machine->hasDevice &&
                 !machine->hasDeviceLibrary
             ? checkOnlyExactMath(schedule)
             : std::nullopt;
}

Refusal Director::scheduleAutomatically() {
  if (!steps.empty() || getRoots() != getLoops(schedule.getRoot()))
    return Remark{schedule.getModel().region->getLoc(),
                  "'auto' takes a whole nest, before any step"};
  steps = autoSchedule(schedule, *machine);
  return machine->hasDevice ? checkOffload(schedule, *machine) : std::nullopt;
}

Refusal Director::compose(const Definition &definition,
                          const Request &request) {
  Director trial = *this;
  Composer composer(trial, request.source);
  const extension::Library &library =
      getLibrary(schedule.getModel().region->getContext());
  if (isRewrite(&definition) ||
      composer.invoke(definition,
                      {{request.names.begin(), request.names.end()},
                       {request.numbers.begin(), request.numbers.end()}},
                      getEarlyLines(definition, library).size())) {
    *this = std::move(trial);
    return std::nullopt;
  }
  hasFault = composer.hasStopped();
  return hasFault ? composer.fault : composer.reason;
}
