//===- Compiler.cpp - From Scheme to plain loops --------------------------===//
//
// The compiler is an interpreter whose numbers are values of the IR. Closures
// and lists exist only while it runs, so calls are inlined, and a chain of
// `map`, `filter` and `fold` is one loop. It knows nothing of any target.
//
//===----------------------------------------------------------------------===//

#include "Compiler.h"

#include <map>
#include <memory>
#include <regex>
#include <span>
#include <variant>

namespace scheme {
namespace {

struct Procedure;
using Consumer = std::function<void(const Typed &)>;

/// The items of a vector, or of a `map` or `filter`, not yet computed.
struct Items {
  Typed length;
  /// Passes on the item at a position, unless a filter drops it.
  std::function<void(const Typed &, const Consumer &)> visit;
  bool isFiltered = false;
};

using Value = std::variant<std::monostate, Typed, std::shared_ptr<Procedure>>;
using Values = std::vector<Value>;
using Scope = std::map<std::string, Value>;
using Forms = std::span<const Form>;

struct Procedure {
  /// That of a primitive, if it has no body.
  std::string name;
  Forms parameters, body;
  Scope scope;
};

class Compiler : Builder {
public:
  Compiler(const std::string &file, NuModule module)
      : Builder(module), file(file) {}

  void compileProgram(const Form &forms);

private:
  void moveTo(const Form &form) {
    here = &form;
    check(nuModuleSetLocation(module, file.c_str(), form.line, form.column));
  }
  void require(bool condition, const std::string &text) const {
    if (!condition)
      throw Error(*here, text);
  }
  /// An integer may stand for a real.
  Typed as(const std::string &type, const Value &value);
  Typed evaluateAs(const std::string &type, const Form &form,
                   const Scope &scope) {
    return as(type, evaluate(form, scope));
  }

  Value evaluate(const Form &form, const Scope &scope);
  Value evaluateAtom(const std::string &atom, const Scope &scope);
  Value evaluateList(const Form &form, const Scope &scope);
  Value evaluateBody(Forms body, Scope scope);
  Value evaluateIf(Forms parts, const Scope &scope);
  void evaluateDo(Forms parts, Scope scope);

  Items getItems(const Form &form, const Scope &scope);
  void forEach(const Items &items, const Consumer &consume);
  Typed collect(const Items &items);

  Value call(const Value &callee, const Values &arguments);
  void callFunction(const Procedure &procedure, const Values &arguments);
  Value callPrimitive(const std::string &name, const Values &arguments);
  Typed compute(const std::string &name, const Value &left, const Value &right);

  const std::string &file;
  const Form *here = nullptr;
  unsigned depth = 0, size = 0;
  /// The type of each procedure that has become a function.
  std::map<const Form *, std::string> functions;
};

/// The operations of each operator, on integers and on reals.
const std::map<std::string, std::pair<std::string, std::string>> operators = {
    {"+", {"addi", "addf"}},       {"-", {"subi", "subf"}},
    {"*", {"muli", "mulf"}},       {"/", {"", "divf"}},
    {"quotient", {"divsi", ""}},   {"remainder", {"remsi", ""}},
    {"min", {"minsi", "minnumf"}}, {"max", {"maxsi", "maxnumf"}}};
/// The same for the predicates of `arith.cmpi` and `arith.cmpf`.
const std::map<std::string, std::pair<int, int>> comparisons = {{"=", {0, 1}},
                                                                {"<", {2, 4}},
                                                                {"<=", {3, 5}},
                                                                {">", {4, 2}},
                                                                {">=", {5, 3}}};
/// How many arguments each of the other primitives takes.
const std::map<std::string, size_t> primitives = {
    {"abs", 1},  {"display", 1},       {"exp", 1},        {"make-vector", 2},
    {"sqrt", 1}, {"vector-length", 1}, {"vector-ref", 2}, {"vector-set!", 3}};

Typed Compiler::as(const std::string &type, const Value &value) {
  const auto *typed = std::get_if<Typed>(&value);
  if (typed && type == real && typed->type == integer)
    return toReal(*typed);
  require(typed && typed->type == type,
          std::string("expected ") + (type == real      ? "a number"
                                      : type == integer ? "an integer"
                                      : type == vector  ? "a vector"
                                                        : "a comparison"));
  return *typed;
}

//===----------------------------------------------------------------------===//
// Forms
//===----------------------------------------------------------------------===//

/// The word that starts a list, unless the program has given it a meaning.
std::string getKeyword(const Form &form, const Scope &scope) {
  return form.items.empty() || scope.contains(form.items[0].atom)
             ? ""
             : form.items[0].atom;
}

const std::string &getDefinedName(const Form &definition) {
  if (definition.items.size() < 3)
    throw Error(definition, "expected (define name value)");
  const Form &head = definition.items[1];
  return head.items.empty() ? head.atom : head.items[0].atom;
}

Value Compiler::evaluate(const Form &form, const Scope &scope) {
  const Form &outer = *here;
  moveTo(form);
  require(++depth < 500, "calls are nested too deeply; write a loop");
  require(++size < 100'000, "the program is too large once it is inlined");
  Value value = form.atom.empty() ? evaluateList(form, scope)
                                  : evaluateAtom(form.atom, scope);
  --depth;
  moveTo(outer);
  return value;
}

Value Compiler::evaluateAtom(const std::string &atom, const Scope &scope) {
  static const std::regex number(R"(-?\d{1,18}(\.\d{0,40}(e-?\d{1,2})?)?)");
  if (std::regex_match(atom, number))
    return constant(atom, atom.find('.') == std::string::npos ? integer : real);
  if (scope.contains(atom) && scope.at(atom).index() != 0)
    return scope.at(atom);
  require(!scope.contains(atom) &&
              (operators.contains(atom) || comparisons.contains(atom) ||
               primitives.contains(atom)),
          "'" + atom + "' is not defined here");
  return std::make_shared<Procedure>(Procedure{atom, {}, {}, {}});
}

Value Compiler::evaluateList(const Form &form, const Scope &scope) {
  require(!form.items.empty(), "expected a call");
  std::string head = getKeyword(form, scope);
  Forms rest = Forms(form.items).subspan(1);
  require(head != "define", "a definition cannot stand here");
  if (head == "begin") {
    Value last;
    for (const Form &part : rest)
      last = evaluate(part, scope);
    return last;
  }
  if (head == "if")
    return evaluateIf(rest, scope);
  if (head == "do")
    return evaluateDo(rest, scope), Value();
  if (head == "map" || head == "filter")
    return collect(getItems(form, scope));
  if (head == "lambda") {
    require(rest.size() > 1, "expected (lambda (parameter ...) body)");
    return std::make_shared<Procedure>(
        Procedure{"lambda", rest[0].items, rest.subspan(1), scope});
  }
  if (head == "let") {
    require(rest.size() > 1, "expected (let ((name value) ...) body)");
    Scope inner = scope;
    for (const Form &binding : rest[0].items) {
      require(binding.items.size() == 2, "expected (name value)");
      inner[binding.items[0].atom] = evaluate(binding.items[1], scope);
    }
    return evaluateBody(rest.subspan(1), inner);
  }
  if (head == "fold") {
    require(rest.size() == 3, "expected (fold procedure first vector)");
    Value combine = evaluate(rest[0], scope);
    Typed cell = addCell(evaluateAs(real, rest[1], scope));
    forEach(getItems(rest[2], scope), [&](const Typed &item) {
      Value next = call(combine, {item, add("memref.load", {cell}, real)});
      add("memref.store", {as(real, next), cell}, "");
    });
    return add("memref.load", {cell}, real);
  }
  Values arguments;
  for (const Form &argument : rest)
    arguments.push_back(evaluate(argument, scope));
  return call(evaluate(form.items[0], scope), arguments);
}

Value Compiler::evaluateBody(Forms body, Scope scope) {
  // A definition hides its namesakes in the whole body.
  for (const Form &form : body)
    if (form.startsWith("define"))
      scope[getDefinedName(form)] = {};
  Value last;
  for (const Form &form : body) {
    if (!form.startsWith("define")) {
      last = evaluate(form, scope);
      continue;
    }
    const std::string &name = getDefinedName(form);
    if (scope[name].index() != 0)
      throw Error(form, "'" + name + "' is defined already");
    if (name.ends_with('!') && depth > 0)
      throw Error(form, "define '" + name + "' at the top level");
    Forms head = form.items[1].items, rest = Forms(form.items).subspan(2);
    Value value = head.empty() ? evaluateBody(rest, scope)
                               : std::make_shared<Procedure>(Procedure{
                                     name, head.subspan(1), rest, scope});
    // Reports call a new vector by its name.
    if (const auto *made = std::get_if<Typed>(&value);
        made && made->type == vector && rest[0].startsWith("make-vector"))
      check(nuModuleNameValue(module, made->value, name.c_str()));
    scope[name] = value;
  }
  return last;
}

Value Compiler::evaluateIf(Forms parts, const Scope &scope) {
  require(parts.size() == 2 || parts.size() == 3,
          "expected (if test then else)");
  Typed test = evaluateAs(boolean, parts[0], scope);
  if (parts.size() == 2)
    return branch(test, [&] { evaluate(parts[1], scope); }), Value();
  Typed cell = addCell(constant("0.0", real));
  bool hasValue = true;
  auto evaluateArm = [&](const Form &arm) {
    Value value = evaluate(arm, scope);
    if ((hasValue &= value.index() != 0))
      add("memref.store", {as(real, value), cell}, "");
  };
  branch(test, [&] { evaluateArm(parts[1]); }, [&] { evaluateArm(parts[2]); });
  return hasValue ? add("memref.load", {cell}, real) : Value();
}

void Compiler::evaluateDo(Forms parts, Scope scope) {
  const char *advice = "expected (do ((i first (+ i 1))) ((>= i end)) body)";
  require(parts.size() > 2 && parts[0].items.size() == 1 &&
              parts[1].items.size() == 1 && parts[0].items[0].items.size() == 3,
          advice);
  Forms variable = parts[0].items[0].items;
  const std::string &name = variable[0].atom;
  // Gives the `x` of `(symbol name x)`, which must not depend on the index.
  auto evaluateOperand = [&](const Form &form, const std::string &symbol) {
    require(form.startsWith(symbol) && form.items.size() == 3 &&
                form.items[1].atom == name,
            advice);
    return evaluateAs(integer, form.items[2], scope);
  };
  Typed first = evaluateAs(integer, variable[1], scope);
  scope.erase(name);
  Typed step = evaluateOperand(variable[2], "+");
  require(std::regex_match(variable[2].items[2].atom, std::regex("[1-9]\\d*")),
          "a step is a positive number");
  loop(first, evaluateOperand(parts[1].items[0], ">="), step, name,
       [&](const Typed &index) {
         scope[name] = index;
         evaluateBody(parts.subspan(2), scope);
       });
}

//===----------------------------------------------------------------------===//
// map, filter and fold
//===----------------------------------------------------------------------===//

Items Compiler::getItems(const Form &form, const Scope &scope) {
  std::string head = getKeyword(form, scope);
  if (head != "map" && head != "filter") {
    Typed source = evaluateAs(vector, form, scope);
    return {add("memref.dim", {source, constant("0", integer)}, integer),
            [=, this](const Typed &at, const Consumer &consume) {
              consume(add("memref.load", {source, at}, real));
            }};
  }
  if (form.items.size() != 3)
    throw Error(form, "expected a procedure and a vector");
  bool isFilter = head == "filter";
  Value procedure = evaluate(form.items[1], scope);
  Items source = getItems(form.items[2], scope);
  return {source.length,
          [=, this](const Typed &at, const Consumer &consume) {
            source.visit(at, [&](const Typed &item) {
              Value result = call(procedure, {item});
              if (isFilter)
                branch(as(boolean, result), [&] { consume(item); });
              else
                consume(as(real, result));
            });
          },
          isFilter || source.isFiltered};
}

void Compiler::forEach(const Items &items, const Consumer &consume) {
  loop(constant("0", integer), items.length, constant("1", integer), "item",
       [&](const Typed &at) { items.visit(at, consume); });
}

Typed Compiler::collect(const Items &items) {
  Typed result = allocate(items.length);
  Typed zero = constant("0", integer), one = constant("1", integer);
  if (!items.isFiltered) {
    loop(zero, items.length, one, "item", [&](const Typed &at) {
      items.visit(at, [&](const Typed &item) {
        add("memref.store", {item, result, at}, "");
      });
    });
    return result;
  }
  Typed count = addCell(zero);
  forEach(items, [&](const Typed &item) {
    Typed at = add("memref.load", {count}, integer);
    add("memref.store", {item, result, at}, "");
    add("memref.store", {compute("+", at, one), count}, "");
  });
  return shorten(result, add("memref.load", {count}, integer));
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

Value Compiler::call(const Value &callee, const Values &arguments) {
  require(callee.index() == 2, "expected a procedure");
  const Procedure &procedure = *std::get<2>(callee);
  if (procedure.body.empty())
    return callPrimitive(procedure.name, arguments);
  require(arguments.size() == procedure.parameters.size(),
          "'" + procedure.name + "' takes " +
              std::to_string(procedure.parameters.size()) + " arguments");
  if (procedure.name.ends_with('!'))
    return callFunction(procedure, arguments), Value();
  Scope scope = procedure.scope;
  for (size_t at = 0; at < arguments.size(); ++at)
    scope[procedure.parameters[at].atom] = arguments[at];
  return evaluateBody(procedure.body, scope);
}

/// Leaves out the variables of the function that `scope` lies in.
Scope keepProcedures(const Scope &scope, std::map<Procedure *, Value> &kept) {
  Scope result;
  for (const auto &[name, value] : scope) {
    if (value.index() != 2)
      continue;
    Procedure &old = *std::get<2>(value);
    if (!kept.contains(&old))
      kept.emplace(&old, std::make_shared<Procedure>(
                             Procedure{old.name, old.parameters, old.body,
                                       keepProcedures(old.scope, kept)}));
    result[name] = kept[&old];
  }
  return result;
}

/// A function has a name and named arguments, by which templates find it.
void Compiler::callFunction(const Procedure &procedure,
                            const Values &arguments) {
  std::vector<Typed> operands;
  std::string type;
  for (const Value &argument : arguments) {
    require(argument.index() == 1,
            "'" + procedure.name + "' takes only numbers and vectors");
    operands.push_back(std::get<Typed>(argument));
    type += (type.empty() ? "" : ", ") + operands.back().type;
  }
  require(procedure.name.find_first_of("\"\\") == std::string::npos,
          "a name has no quotes or backslashes");
  auto [known, isNew] = functions.try_emplace(procedure.body.data(), type);
  require(known->second == type,
          "'" + procedure.name + "' has been called with other types");
  if (isNew) {
    NuBlock body;
    check(nuModuleAddFunction(module, procedure.name.c_str(),
                              ("(" + type + ") -> ()").c_str(), &body));
    std::map<Procedure *, Value> kept;
    Scope scope = keepProcedures(procedure.scope, kept);
    for (size_t at = 0; at < operands.size(); ++at) {
      const std::string &name = procedure.parameters[at].atom;
      Typed parameter = operands[at];
      check(nuBlockGetArgument(body, at, &parameter.value));
      check(nuModuleNameValue(module, parameter.value, name.c_str()));
      scope[name] = parameter;
    }
    inside(body, [&] {
      evaluateBody(procedure.body, scope);
      add("func.return", {}, "");
    });
  }
  add("func.call", operands, "", "callee = @\"" + procedure.name + "\"");
}

Typed Compiler::compute(const std::string &name, const Value &left,
                        const Value &right) {
  auto isInteger = [](const Value &value) {
    return value.index() == 1 && std::get<Typed>(value).type == integer;
  };
  bool isExact = name != "/" && isInteger(left) && isInteger(right);
  if (operators.contains(name) && operators.at(name).second.empty())
    isExact = true;
  const std::string &type = isExact ? integer : real;
  std::vector<Typed> operands{as(type, left), as(type, right)};
  if (comparisons.contains(name)) {
    auto [onIntegers, onReals] = comparisons.at(name);
    return add(isExact ? "arith.cmpi" : "arith.cmpf", operands, boolean,
               "predicate = " + std::to_string(isExact ? onIntegers : onReals));
  }
  const auto &[onIntegers, onReals] = operators.at(name);
  return add("arith." + (isExact ? onIntegers : onReals), operands, type);
}

Value Compiler::callPrimitive(const std::string &name,
                              const Values &arguments) {
  size_t count = arguments.size();
  require(primitives.contains(name)    ? count == primitives.at(name)
          : comparisons.contains(name) ? count == 2
                                       : count > 1,
          "wrong number of arguments for '" + name + "'");
  if (!primitives.contains(name)) {
    Value result = arguments[0];
    for (size_t at = 1; at < count; ++at)
      result = compute(name, result, arguments[at]);
    return result;
  }
  if (name == "make-vector") {
    Typed fill = as(real, arguments[1]);
    return collect({as(integer, arguments[0]),
                    [&](const Typed &, const Consumer &put) { put(fill); }});
  }
  if (name == "display")
    return add("func.call", {as(real, arguments[0])}, "", "callee = @display"),
           Value();
  if (!name.starts_with("vector-"))
    return add(name == "abs" ? "math.absf" : "math." + name,
               {as(real, arguments[0])}, real);
  Typed items = as(vector, arguments[0]);
  if (name == "vector-length")
    return add("memref.dim", {items, constant("0", integer)}, integer);
  Typed at = as(integer, arguments[1]);
  if (name == "vector-ref")
    return add("memref.load", {items, at}, real);
  return add("memref.store", {as(real, arguments[2]), items, at}, ""), Value();
}

void Compiler::compileProgram(const Form &forms) {
  // What is fixed is simpler to parse than to build.
  const std::string library = R"(
    llvm.mlir.global private constant @format("%.17g\0A\00")
    llvm.func @printf(!llvm.ptr, ...) -> i32
    func.func private @display(%x: f64) {
      %format = llvm.mlir.addressof @format : !llvm.ptr
      llvm.call @printf(%format, %x) vararg(!llvm.func<i32 (ptr, ...)>)
          : (!llvm.ptr, f64) -> i32
      return
    })";
  check(nuModuleParse(module, library.data(), library.size(), file.c_str()));
  moveTo(forms);
  check(nuModuleAddFunction(module, "program", "() -> ()", &block));
  evaluateBody(forms.items, {});
  add("func.return", {}, "");
}

} // namespace

void compile(const Form &forms, const std::string &file, NuModule module) {
  Compiler(file, module).compileProgram(forms);
}

} // namespace scheme
