//===- PrintFortran.cpp - A Fortran 2008 module with OpenMP ---------------===//
//
// Symbols are bound to their names in C. An array that a procedure is given
// has an assumed size, and any other pointer comes from `c_f_pointer`.
//
//===----------------------------------------------------------------------===//

#include "FortranData.h"
#include "FortranDetours.h"
#include "FortranWords.h"
#include "Names.h"
#include "Tidy.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;
using llvm::formatv;

constexpr StringLiteral kinds = R"(
  use, intrinsic :: iso_c_binding, only: i8 => c_int8_t, i16 => c_int16_t, i32 => c_int32_t, &
      i64 => c_int64_t, f32 => c_float, f64 => c_double, c_bool, c_ptr, c_null_ptr, c_loc, &
      c_funloc, c_f_pointer
  implicit none
  private
)";

constexpr const char *threadNumbers = R"(
  integer(i64) function thread_{0}()
    !$ use omp_lib, only: {1}
    thread_{0} = {2}
    !$ thread_{0} = {1}()
  end function
)";

constexpr StringLiteral rounding = R"(
  recursive logical function rounds_to_nearest()
    real(f32), volatile :: one, small
    one = 1
    small = 1e-30
    rounds_to_nearest = one + small <= one - small
  end function
)";

// gfortran drops a private procedure that is named only within `transfer`.
constexpr StringLiteral addressOf = R"(
  type(c_ptr) function address_of(procedure)
    use, intrinsic :: iso_c_binding, only: c_funptr
    type(c_funptr), value :: procedure
    address_of = transfer(procedure, c_null_ptr)
  end function
)";

constexpr StringLiteral rankProcedures =
#include "Ranks.f90.inc"
    ;

namespace {
class FortranPrinter : public Printer {
public:
  explicit FortranPrinter(Expressions &exprs)
      : Printer(fortran::spellings, fortran::helpers,
                {fortran::reserved, /*ignoresCase=*/true}),
        exprs(exprs) {}

private:
  using Printer::spell;
  LogicalResult prepare(Program &program) override;
  void printFunction(const Function &function) override;
  void printHelper(const Instance &instance, StringRef body) override;
  void printFile(const Program &program, StringRef origin, StringRef helperText,
                 StringRef functionText) override;
  StringRef spell(Scalar type) const override;
  Text spellLeaf(const Expr *expr, bool mayBeNarrow) override;
  std::pair<StringRef, std::string>
  getContinuation(StringRef line) const override {
    return {" &", line.starts_with("!$omp") ? "!$omp   " : "    "};
  }
  const Spelling *findSpelling(const Expr *expr) const override;

  Text spellConstant(const Expr *expr, bool mayBeNarrow);
  std::string spellSubscript(const Expr *element);
  std::string spellArgument(const Expr *argument, const Variable &parameter);
  std::string spellType(Scalar type) const;
  void printDeclarations(ArrayRef<const Variable *> variables,
                         bool areParameters);
  void printHeading(const Function &function);
  void printGlobal(const Global &global);
  void printAssignment(const Statement &statement);
  void printLoop(const Statement &loop);
  void printCondition(const Statement &branch, StringRef lead);
  void printStatement(const Statement &statement);
  void printBody(const Statements &list);

  Expressions &exprs;
  const Function *current = nullptr;
  bool hasPointers = false;
};
} // namespace

LogicalResult FortranPrinter::prepare(Program &program) {
  Identifiers intrinsics(fortran::intrinsics, /*ignoresCase=*/true);
  for (Function *function : program.functions) {
    if (function->isIndirect)
      return emitError(
          function->loc,
          "cannot write this as Fortran: it calls through a pointer");
    if (function->isVariadic &&
        failed(fortran::fixArguments(*function, program, exprs)))
      return failure();
    if (intrinsics.isTaken(makeIdentifier(function->name)))
      function->name += ".c";
  }
  if (failed(fortran::setAddressesOnEntry(program, exprs)))
    return failure();
  fortran::reachExternalVariables(program, exprs);
  return chooseNames(program, identifiers, /*keepsLinkNames=*/false);
}

StringRef FortranPrinter::spell(Scalar type) const {
  constexpr StringLiteral names[] = {"",    "c_bool", "i8",  "i16",  "i32",
                                     "i64", "f32",    "f64", "c_ptr"};
  return names[static_cast<size_t>(type)];
}

std::string FortranPrinter::spellType(Scalar type) const {
  return formatv("{0}({1})",
                 isInteger(type)        ? "integer"
                 : isReal(type)         ? "real"
                 : type == Scalar::Bool ? "logical"
                                        : "type",
                 spell(type));
}

/// A conversion also depends on the type of its result.
const Spelling *FortranPrinter::findSpelling(const Expr *expr) const {
  static constexpr Spelling toReal{Code::Convert, Spelling::Any,
                                   "real($0, $T)"},
      boolToReal{Code::Convert, Spelling::Any, "merge(1.0_$T, 0.0_$T, $0)"},
      toAddress{Code::Convert, Spelling::Any, "transfer($0, c_null_ptr)"};
  if (expr->is(Code::Convert) && isReal(expr->type))
    return (*expr)[0]->type == Scalar::Bool ? &boolToReal : &toReal;
  return expr->is(Code::Convert) && expr->type == Scalar::Address
             ? &toAddress
             : Printer::findSpelling(expr);
}

Printer::Text FortranPrinter::spellConstant(const Expr *expr,
                                            bool mayBeNarrow) {
  // A sign must not follow an operator.
  Binding binding = expr->bits < 0 ? Binding::Bits : Binding::Atom;
  if (expr->type == Scalar::Bool)
    return {expr->bits ? ".true." : ".false."};
  if (expr->type == Scalar::Address)
    return {expr->bits ? "transfer(" + spell(exprs.getIndex(expr->bits)) +
                             ", c_null_ptr)"
                       : "c_null_ptr"};
  if (isReal(expr->type)) {
    double real = getReal(expr);
    if (real == 0 ||
        (expr->type == Scalar::F32 ? std::isnormal(static_cast<float>(real))
                                   : std::isnormal(real)))
      return {formatv("{0}_{1}", spellDigits(expr), spell(expr->type)),
              binding};
    return {formatv("transfer({0}, 0.0_{1})",
                    spell(exprs.getConstant(
                        getIntegerType(getBytes(expr->type)), expr->bits)),
                    spell(expr->type))};
  }
  if (expr->bits == Interval::of(expr->type).low)
    return {formatv("not(huge(0_{0}))", spell(expr->type))};
  if (mayBeNarrow && expr->type >= Scalar::I32 &&
      std::abs(expr->bits) <= INT32_MAX)
    return {std::to_string(expr->bits), binding};
  return {formatv("{0}_{1}", expr->bits, spell(expr->type)), binding};
}

/// What `c_f_pointer` makes starts at 1.
static bool isPointer(const Variable &variable) {
  return variable.kind == Variable::Pointer && !variable.isDeclared;
}

std::string FortranPrinter::spellSubscript(const Expr *element) {
  Linear index((*element)[0]);
  index.constant += isPointer(*element->variable);
  return spellValue(exprs.get(index));
}

std::string FortranPrinter::spellArgument(const Expr *argument,
                                          const Variable &parameter) {
  if (parameter.type == Scalar::Bool && parameter.kind == Variable::Plain)
    return "logical(" + spell(argument) + ", c_bool)";
  if (parameter.kind != Variable::Pointer)
    return spell(argument, Binding::Choice, argument->type == Scalar::I32);
  const Variable &array = *argument->variable;
  if ((*argument)[0]->isConstant(0))
    return array.name;
  return array.name + "(" + spellSubscript(argument) +
         (isPointer(array) ? ":)" : ")");
}

Printer::Text FortranPrinter::spellLeaf(const Expr *expr, bool mayBeNarrow) {
  if (expr->is(Code::Constant))
    return spellConstant(expr, mayBeNarrow);
  if (expr->is(Code::FunctionAddress)) {
    used.insert(expr->op);
    return {"address_of(c_funloc(" + expr->function->name + "))"};
  }
  if (expr->is(Code::Call)) {
    SmallVector<std::string> arguments;
    for (auto [argument, parameter] :
         llvm::zip(expr->operands, expr->function->parameters))
      arguments.push_back(spellArgument(argument, *parameter));
    return {expr->function->name + "(" + llvm::join(arguments, ", ") + ")"};
  }
  std::string name = expr->variable->name;
  if (expr->is(Code::Variable))
    return {name};
  if (expr->is(Code::Element) || !(*expr)[0]->isConstant(0))
    name += "(" + spellSubscript(expr) + ")";
  return {expr->is(Code::Element) ? name : "c_loc(" + name + ")"};
}

void FortranPrinter::printAssignment(const Statement &statement) {
  const Expr *target = statement.target, *value = statement.value;
  if (value->is(Code::Prefetch))
    return;
  if (!target && value->function->complexResult != Scalar::Void)
    return line(formatv("{0} = transfer({1}, {0})",
                        value->operands.back()->variable->name, spell(value)));
  if (!target)
    return line("call " + spell(value));
  if (target->is(Code::Variable) &&
      target->variable->kind == Variable::Pointer) {
    hasPointers = true;
    return line(formatv("call c_f_pointer({0}, {1}, unbounded)", spell(value),
                        spell(target)));
  }
  if (value->is(Code::IfOrZero)) {
    line(spell(target) + " = 0");
    return line(formatv("if ({0}) {1} = {2}", spell((*value)[0]), spell(target),
                        spell((*value)[1])));
  }
  bool isAtomic = statement.sharing == Statement::Atomic;
  bool isCritical =
      isAtomic && (value->is(Code::Select) ||
                   (isReal(value->type) && !value->is(Code::Add)) ||
                   value->operands.empty() || (*value)[0] != target);
  if (isAtomic)
    line(isCritical ? "!$omp critical (nu_update)" : "!$omp atomic");
  line(spell(target) + " = " + spellValue(value));
  if (isCritical)
    line("!$omp end critical (nu_update)");
}

/// The variables that start in `list`, one for each name.
static SmallVector<const Variable *> findDeclared(const Statements &list) {
  SmallVector<const Variable *> variables;
  llvm::StringSet<> names;
  walk(list, [&](const Statement &statement) {
    if (Variable *variable = getDeclared(statement);
        variable && names.insert(variable->name).second)
      variables.push_back(variable);
  });
  return variables;
}

static std::string joinNames(ArrayRef<const Variable *> variables) {
  return llvm::join(llvm::map_range(variables, std::mem_fn(&Variable::name)),
                    ", ");
}

void FortranPrinter::printLoop(const Statement &loop) {
  std::string clauses;
  if (auto own = findDeclared(loop.body); !own.empty())
    clauses = " private(" + joinNames(own) + ")";
  if (loop.sharing == Statement::Lanes) {
    for (const Variable *sum : findReductions(loop))
      clauses += " reduction(ior: " + sum->name + ")";
    line("!$omp simd" + clauses);
  } else if (loop.sharing == Statement::Threads) {
    if (isUneven(loop))
      clauses += " schedule(guided)";
    if (loop.work && !loop.work->isConstant(1))
      clauses += " if(" + spell(loop.work) + ")";
    line("!$omp parallel do" + clauses);
  }
  Scalar type = loop.target->type;
  const Expr *last = exprs.get(Code::Sub, loop.value,
                               exprs.getConstant(type, loop.step > 0 ? 1 : -1));
  line(formatv("do {0} = {1}, {2}{3}", spell(loop.target),
               spellValue(loop.first), spellValue(last),
               loop.step == 1
                   ? ""
                   : ", " + spellValue(exprs.getConstant(type, loop.step))));
  printBody(loop.body);
  line("end do");
}

void FortranPrinter::printCondition(const Statement &branch, StringRef lead) {
  line(lead + "if (" + spell(branch.value) + ") then");
  printBody(branch.body);
  if (branch.orElse.size() == 1 && branch.orElse[0].kind == Statement::If)
    return printCondition(branch.orElse[0], "else ");
  if (!branch.orElse.empty()) {
    line("else");
    printBody(branch.orElse);
  }
  line("end if");
}

void FortranPrinter::printStatement(const Statement &statement) {
  switch (statement.kind) {
  case Statement::Declare:
    if (const Variable &variable = *statement.target->variable;
        variable.kind == Variable::Plain || variable.size == 1 ||
        variable.startsAsZero)
      line(variable.name + " = " +
           spellValue(exprs.getConstant(variable.type, 0)));
    return;
  case Statement::Assign:
    return printAssignment(statement);
  case Statement::If:
    return printCondition(statement, "");
  case Statement::For:
    return printLoop(statement);
  case Statement::While:
    line(statement.value ? "do while (" + spell(statement.value) + ")" : "do");
    printBody(statement.body);
    return line("end do");
  case Statement::Break:
    return line("exit");
  case Statement::Continue:
    return line("cycle");
  case Statement::Jump:
    return line("go to " + Twine(statement.label));
  case Statement::Label:
    return line(Twine(statement.label) + " continue");
  case Statement::Return:
    if (statement.value)
      line("returned = " + spellValue(statement.value));
    if (&statement != &current->body.back())
      line("return");
  }
}

void FortranPrinter::printBody(const Statements &list) {
  indented([&] {
    for (const Statement &statement : list)
      printStatement(statement);
  });
}

void FortranPrinter::printDeclarations(ArrayRef<const Variable *> variables,
                                       bool areParameters) {
  llvm::MapVector<std::string, SmallVector<std::string>,
                  llvm::StringMap<unsigned>>
      groups;
  for (const Variable *variable : variables) {
    std::string attributes = spellType(variable->type), shape;
    if (variable->kind == Variable::Plain) {
      attributes += areParameters ? ", value" : "";
    } else if (isPointer(*variable)) {
      attributes += variable->isVolatile ? ", pointer, volatile"
                                         : ", pointer, contiguous";
      shape = "(:)";
    } else {
      // A target may overlap another, as a pointer in C may.
      attributes += variable->isPrivate ? "" : ", target";
      shape = areParameters ? "(0:*)"
                            : formatv("(0:{0})", variable->size - 1).str();
    }
    groups[attributes].push_back(variable->name + shape);
  }
  for (auto &[attributes, names] : groups)
    line(attributes + " :: " + llvm::join(names, ", "));
}

static std::string spellBinding(const Symbol &symbol) {
  // A long name goes on in the next line.
  constexpr size_t perLine = 48;
  SmallVector<std::string> pieces;
  for (size_t start = 0; start < symbol.linkName.size() || pieces.empty();
       start += perLine)
    pieces.push_back("\"" + symbol.linkName.substr(start, perLine) + "\"");
  return "bind(c, name=" + llvm::join(pieces, " // ") + ")";
}

static StringRef getKeyword(const Function &function) {
  return function.result == Scalar::Void &&
                 function.complexResult == Scalar::Void
             ? "subroutine"
             : "function";
}

void FortranPrinter::printHeading(const Function &function) {
  bool hasResult = getKeyword(function) == "function";
  ArrayRef<const Variable *> parameters = function.parameters;
  // Without `recursive`, threads could share its arrays.
  line(formatv("{0}{1} {2}({3}){4}{5}", function.isDefined ? "recursive " : "",
               getKeyword(function), function.name, joinNames(parameters),
               hasResult ? " result(returned)" : "",
               function.linkName.empty() && !function.isAddressTaken
                   ? ""
                   : " " + spellBinding(function)));
  indented([&] {
    if (!function.isDefined)
      line("import");
    printDeclarations(parameters, /*areParameters=*/true);
    if (function.complexResult != Scalar::Void)
      line("complex(" + spell(function.complexResult) + ") :: returned");
    else if (hasResult)
      line(spellType(function.result) + " :: returned");
  });
}

void FortranPrinter::printFunction(const Function &function) {
  llvm::SaveAndRestore inModule(depth, 1U);
  current = &function;
  line("");
  printHeading(function);
  indented([&] {
    printDeclarations(findDeclared(function.body), /*areParameters=*/false);
    line("");
    auto mentions = countMentions(function.body);
    for (const Variable *parameter : function.parameters)
      if (!mentions.contains(parameter))
        line(formatv(parameter->kind == Variable::Plain
                         ? "associate (unused => {0}); end associate"
                         : "associate (unused => {0}(0:-1)); end associate",
                     parameter->name));
  });
  printBody(function.body);
  line("end " + getKeyword(function));
}

void FortranPrinter::printHelper(const Instance &instance, StringRef body) {
  StringRef names = instance.arity == 2 ? "a, b" : "a";
  line("");
  indented([&] {
    line(formatv("elemental {0} function {1}({2}) result(r)",
                 spellType(instance.result), instance.name, names));
    indented([&] {
      line(spellType(instance.type) + ", value :: " + names);
      for (StringRef statement : llvm::split(body, '\n'))
        line(statement);
    });
    line("end function");
  });
}

void FortranPrinter::printGlobal(const Global &global) {
  const Variable &variable = *global.variable;
  std::string type = spellType(variable.type);
  fortran::Data data = fortran::spellData(
      global, type, exprs.getConstant(variable.type, 0), identifiers,
      [&](const Expr *cell) { return spell(cell); });
  line(formatv("{0}, target{1} :: {2}(0:{3}){4}", type,
               global.linkName.empty() ? ""
                                       : ", public, " + spellBinding(global),
               variable.name, variable.size - 1, data.initializer));
  for (const std::string &statement : data.statements)
    line(statement);
}

void FortranPrinter::printFile(const Program &program, StringRef origin,
                               StringRef helperText, StringRef functionText) {
  auto nameModule = [&](StringRef suffix) {
    return identifiers.take(makeIdentifier(llvm::sys::path::stem(origin)) +
                            suffix.str());
  };
  bool usesRanks = program.usesRanks();
  output += formatv("! Written by Nu from {0}. Build it with{1}:\n"
                    "! -O3 -march=native -fopenmp -ffp-contract=off "
                    "-fno-strict-aliasing\n\n",
                    makeComment(origin), usesRanks ? " mpifort and" : "");
  std::string ranks = nameModule("_nu_ranks");
  if (usesRanks)
    output += formatv("module {0}{1}end module\n\n", ranks, rankProcedures);
  output += "module " + nameModule("_nu_module");
  if (usesRanks)
    output += "\n  use " + ranks;
  output += kinds;
  indented([&] {
    for (const Function *function : program.functions)
      if (function->isDefined && !function->linkName.empty())
        line("public :: " + function->name);
    if (hasPointers)
      line("integer(i64), parameter :: unbounded(1) = 2_i64**56");
    for (const Global *global : program.globals)
      printGlobal(*global);
    auto externals =
        llvm::filter_to_vector(program.functions, [](const Function *function) {
          return !function->isDefined && !function->isForRanks();
        });
    if (externals.empty())
      return;
    line("");
    line("interface");
    indented([&] {
      for (const Function *function : externals) {
        printHeading(*function);
        line("end " + getKeyword(*function));
      }
    });
    line("end interface");
  });
  output += "\ncontains\n";
  if (used.contains(Code::ThreadId) || used.contains(Code::ThreadCount)) {
    output += formatv(threadNumbers, "number", "omp_get_thread_num", 0);
    output += formatv(threadNumbers, "count", "omp_get_max_threads", 1);
  }
  if (used.contains(Code::RoundsToNearest))
    output += rounding;
  if (used.contains(Code::FunctionAddress))
    output += addressOf;
  output += helperText;
  output += functionText;
  line("end module");
}

std::unique_ptr<Printer> source::createFortranPrinter(Expressions &exprs) {
  return std::make_unique<FortranPrinter>(exprs);
}
