//===- PrintC.cpp - C11 with OpenMP ---------------------------------------===//

#include "CPreamble.h"
#include "CWords.h"
#include "Names.h"
#include "Tidy.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;
using llvm::formatv;
using enum Binding;
using enum Spelling::Types;

constexpr StringLiteral rankFunctions =
#include "Ranks.c.inc"
    ;

namespace {
class CPrinter : public Printer {
public:
  CPrinter()
      : Printer(c::spellings, c::helpers,
                {c::reserved, /*ignoresCase=*/false}) {}

private:
  using Printer::spell;
  LogicalResult prepare(Program &program) override {
    return chooseNames(program, identifiers, /*keepsLinkNames=*/true);
  }
  void printFunction(const Function &function) override;
  void printHelper(const Instance &instance, StringRef body) override;
  void printFile(const Program &program, StringRef origin, StringRef helperText,
                 StringRef functionText) override;
  StringRef spell(Scalar type) const override;
  Text spellLeaf(const Expr *expr, bool mayBeNarrow) override;
  std::pair<StringRef, std::string>
  getContinuation(StringRef line) const override {
    return {line.starts_with("#") ? " \\" : "", "    "};
  }
  const Spelling *findSpelling(const Expr *expr) const override;

  Text spellConstant(const Expr *expr, bool mayBeNarrow);
  Text spellCall(const Expr *expr);
  std::string spellDeclaration(Scalar type, const Twine &name) const;
  std::string spellDeclaration(const Variable &variable) const;
  std::string spellSignature(const Function &function) const;
  void printGlobal(const Global &global);
  void printGlobals(const Program &program);
  void printString(ArrayRef<const Expr *> letters);
  void printAssignment(const Statement &statement);
  void printLoop(const Statement &loop);
  void printCondition(const Statement &branch, StringRef lead);
  void printStatement(const Statement &statement);
  void printBody(const Statements &list);

  bool isInLanes = false;
};
} // namespace

StringRef CPrinter::spell(Scalar type) const {
  constexpr StringLiteral names[] = {"void",    "bool",    "int8_t",
                                     "int16_t", "int32_t", "int64_t",
                                     "float",   "double",  "void *"};
  return names[static_cast<size_t>(type)];
}

const Spelling *CPrinter::findSpelling(const Expr *expr) const {
  static constexpr Spelling both{Code::And, Any, "$0 & $1", Bits, Atom},
      either{Code::Or, Any, "$0 | $1", Bits, Atom};
  static constexpr Spelling magnitude{Code::Abs, Any, "@magnitude($0)"};
  if (expr->is(Code::Abs) &&
      (*expr)[0]->range.low > Interval::of(expr->type).low)
    return &magnitude;
  // Lanes cannot skip an operand, so `&&` would only make work for a compiler.
  if (isInLanes && expr->type == Scalar::Bool &&
      (expr->is(Code::And) || expr->is(Code::Or)))
    return expr->is(Code::And) ? &both : &either;
  return Printer::findSpelling(expr);
}

Printer::Text CPrinter::spellConstant(const Expr *expr, bool mayBeNarrow) {
  Binding binding = expr->bits < 0 ? Unary : Atom;
  if (expr->type == Scalar::Bool)
    return {expr->bits ? "true" : "false"};
  if (expr->type == Scalar::Address)
    return {formatv("(void *){0}", expr->bits), Unary};
  if (isReal(expr->type)) {
    StringRef suffix = expr->type == Scalar::F32 ? "f" : "";
    double real = getReal(expr);
    if (std::isfinite(real))
      return {spellDigits(expr) + suffix.str(), binding};
    if (expr->isUnusualNaN())
      return {formatv("(union {{ uint{0}_t bits; {1} real; }){{{2:x}}.real",
                      8 * getBytes(expr->type), spell(expr->type),
                      expr->bits & llvm::maxUIntN(8 * getBytes(expr->type)))};
    return {formatv("({0}.0{1} / 0.0{1})", (real > 0) - (real < 0), suffix)};
  }
  if (expr->type >= Scalar::I32 && expr->bits == Interval::of(expr->type).low)
    return {formatv("INT{0}_MIN", 8 * getBytes(expr->type))};
  if (expr->type == Scalar::I64 && expr->bits > INT32_MAX &&
      llvm::isPowerOf2_64(expr->bits))
    return {formatv("INT64_C(1) << {0}", llvm::Log2_64(expr->bits)), Bits};
  if (expr->type == Scalar::I64 && !mayBeNarrow)
    return {formatv("INT64_C({0})", expr->bits), binding};
  return {std::to_string(expr->bits), binding};
}

static bool isSingle(const Variable &variable) {
  return variable.kind == Variable::Array && variable.size == 1;
}

Printer::Text CPrinter::spellCall(const Expr *expr) {
  auto arguments =
      llvm::map_to_vector(expr->operands, [&](const Expr *argument) {
        return spell(argument, Choice, !expr->function->isVariadic);
      });
  if (Scalar part = expr->function->complexResult; part != Scalar::Void)
    return {formatv("*({0} _Complex *){1} = {2}({3})", spell(part),
                    arguments.back(), expr->function->name,
                    llvm::join(llvm::drop_end(arguments), ", "))};
  if (!expr->function->isIndirect)
    return {expr->function->name + "(" + llvm::join(arguments, ", ") + ")"};
  auto types = llvm::map_to_vector(
      llvm::drop_begin(expr->operands),
      [&](const Expr *argument) { return spell(argument->type); });
  return {formatv(
      "(({0})(intptr_t){1})({2})",
      spellDeclaration(
          expr->type,
          "(*)(" + (types.empty() ? "void" : llvm::join(types, ", ")) + ")"),
      spell((*expr)[0], Unary), llvm::join(llvm::drop_begin(arguments), ", "))};
}

Printer::Text CPrinter::spellLeaf(const Expr *expr, bool mayBeNarrow) {
  if (expr->is(Code::Constant))
    return spellConstant(expr, mayBeNarrow);
  if (expr->is(Code::FunctionAddress))
    return {"(void *)(intptr_t)" + expr->function->name, Unary};
  if (expr->is(Code::Call))
    return spellCall(expr);
  const Variable &variable = *expr->variable;
  if (expr->is(Code::Variable) ||
      (expr->is(Code::Element) && isSingle(variable)))
    return {variable.name};
  if (expr->is(Code::Element))
    return {variable.name + "[" + spellValue((*expr)[0]) + "]"};
  Text start = isSingle(variable) ? Text{"&" + variable.name, Unary}
                                  : Text{variable.name};
  if ((*expr)[0]->isConstant(0))
    return start;
  return {start.text + " + " + spell((*expr)[0], Product, true), Sum};
}

std::string CPrinter::spellDeclaration(Scalar type, const Twine &name) const {
  return (spell(type) + (type == Scalar::Address ? "" : " ") + name).str();
}

std::string CPrinter::spellDeclaration(const Variable &variable) const {
  if (variable.isVolatile)
    return spellDeclaration(variable.type, "volatile *" + variable.name);
  if (variable.kind == Variable::Pointer)
    return spellDeclaration(
        variable.type,
        (variable.isApart && variable.isDeclared ? "*restrict " : "*") +
            variable.name);
  std::string lead = variable.alignment
                         ? formatv("_Alignas({0}) ", variable.alignment).str()
                         : "";
  if (variable.kind == Variable::Plain || isSingle(variable))
    return lead + spellDeclaration(variable.type, variable.name);
  return lead +
         spellDeclaration(
             variable.type,
             variable.name + "[" +
                 (variable.size ? std::to_string(variable.size) : "") + "]");
}

/// The lists that `main` is given have a type that no other pointer here has.
constexpr StringLiteral mainLists[] = {"main_argv", "main_envp"};

static bool isMain(const Function &function) {
  return function.linkName == "main" && function.parameters.size() <= 3 &&
         llvm::all_of(
             llvm::drop_begin(function.parameters,
                              !function.parameters.empty()),
             [](Variable *list) { return list->kind == Variable::Pointer; });
}

static std::string spellLinkage(const Symbol &symbol) {
  return symbol.linkName.empty() ? "static "
         : symbol.isMerged       ? "__attribute__((weak)) "
                                 : "";
}

std::string CPrinter::spellSignature(const Function &function) const {
  SmallVector<std::string> parameters;
  for (const Variable *parameter : function.parameters)
    parameters.push_back(function.isDefined ? spellDeclaration(*parameter)
                                            : spell(parameter->type).str());
  for (size_t position = 1; isMain(function) && position < parameters.size();
       ++position)
    parameters[position] = "char **" + mainLists[position - 1].str();
  if (function.isVariadic && !parameters.empty())
    parameters.push_back("...");
  if (!function.isVariadic && parameters.empty())
    parameters.push_back("void");
  std::string rest = function.name + "(" + llvm::join(parameters, ", ") + ")";
  if (function.complexResult != Scalar::Void)
    return spellDeclaration(function.complexResult, "_Complex " + rest);
  return spellLinkage(function) + spellDeclaration(function.result, rest);
}

void CPrinter::printAssignment(const Statement &statement) {
  const Expr *target = statement.target, *value = statement.value;
  if (!target || target->variable->isIgnored)
    return line(spell(value) + ";");
  std::string left =
      statement.declares ? spellDeclaration(*target->variable) : spell(target);
  if (target->is(Code::Variable) &&
      target->variable->kind == Variable::Pointer &&
      value->is(Code::AddressOf) &&
      value->variable->type != target->variable->type)
    return line(left + " = (void *)" + spell(value, Unary) + ";");

  constexpr std::pair<Code, char> updates[] = {
      {Code::Add, '+'}, {Code::Sub, '-'}, {Code::Mul, '*'}, {Code::Div, '/'},
      {Code::And, '&'}, {Code::Or, '|'},  {Code::Xor, '^'}};
  const auto *update = llvm::find_if(updates, [&](auto entry) {
    return value->is(entry.first) && (*value)[0] == target;
  });
  bool isUpdate = update != std::end(updates);
  if (statement.sharing == Statement::Atomic)
    line(isUpdate ? "#pragma omp atomic" : "#pragma omp critical(nu_update)");
  if (isUpdate)
    line(left + " " + Twine(update->second) + "= " + spellValue((*value)[1]) +
         ";");
  else
    line(left + " = " + spellValue(value) + ";");
}

void CPrinter::printLoop(const Statement &loop) {
  std::string clauses;
  if (loop.sharing == Statement::Lanes) {
    for (const Variable *sum : findReductions(loop))
      clauses += " reduction(|: " + sum->name + ")";
    line("#pragma omp simd" + clauses);
  } else if (loop.sharing == Statement::Threads) {
    if (isUneven(loop))
      clauses += " schedule(guided)";
    if (loop.work && !loop.work->isConstant(1))
      clauses += " if (" + spell(loop.work) + ")";
    line("#pragma omp parallel for" + clauses);
  }
  llvm::SaveAndRestore lanes(isInLanes, loop.sharing == Statement::Lanes);
  const Variable &index = *loop.target->variable;
  std::string step = loop.step == 1    ? "++"
                     : loop.step == -1 ? "--"
                                       : " += " + std::to_string(loop.step);
  line(formatv("for ({0} = {1}; {2} {3} {4}; {2}{5}) {{",
               spellDeclaration(index), spellValue(loop.first), index.name,
               loop.step > 0 ? '<' : '>', spell(loop.value, Sum, true), step));
  printBody(loop.body);
  line("}");
}

void CPrinter::printCondition(const Statement &branch, StringRef lead) {
  line(lead + "if (" + spell(branch.value) + ") {");
  printBody(branch.body);
  if (branch.orElse.size() == 1 && branch.orElse[0].kind == Statement::If)
    return printCondition(branch.orElse[0], "} else ");
  if (!branch.orElse.empty()) {
    line("} else {");
    printBody(branch.orElse);
  }
  line("}");
}

void CPrinter::printStatement(const Statement &statement) {
  switch (statement.kind) {
  case Statement::Declare: {
    const Variable &variable = *statement.target->variable;
    bool isArray = variable.kind == Variable::Array && !isSingle(variable);
    return line(spellDeclaration(variable) + (!isArray ? " = 0;"
                                              : variable.startsAsZero
                                                  ? " = {0};"
                                                  : ";"));
  }
  case Statement::Assign:
    return printAssignment(statement);
  case Statement::If:
    return printCondition(statement, "");
  case Statement::For:
    return printLoop(statement);
  case Statement::While:
    line(statement.value ? "while (" + spell(statement.value) + ") {"
                         : "for (;;) {");
    printBody(statement.body);
    return line("}");
  case Statement::Break:
    return line("break;");
  case Statement::Continue:
    return line("continue;");
  case Statement::Jump:
    return line("goto next" + Twine(statement.label) + ";");
  case Statement::Label:
    return line("next" + Twine(statement.label) + ":;");
  case Statement::Return:
    return line(statement.value ? "return " + spellValue(statement.value) + ";"
                                : "return;");
  }
}

void CPrinter::printBody(const Statements &list) {
  indented([&] {
    for (const Statement &statement : list)
      printStatement(statement);
  });
}

void CPrinter::printFunction(const Function &function) {
  line("");
  line(spellSignature(function) + " {");
  for (size_t position = 1;
       isMain(function) && position < function.parameters.size(); ++position)
    if (Variable *list = function.parameters[position];
        countMentions(function.body).contains(list))
      line("  " + spellDeclaration(*list) + " = (void *)" +
           mainLists[position - 1] + ";");
  printBody(function.body);
  line("}");
}

void CPrinter::printHelper(const Instance &instance, StringRef body) {
  StringRef type = spell(instance.type);
  line(formatv("static inline {0} {1}({2} a{3}) {{", spell(instance.result),
               instance.name, type,
               instance.arity == 2 ? (", " + type + " b").str() : ""));
  for (StringRef statement : llvm::split(body, '\n'))
    line("  " + statement);
  line("}");
}

void CPrinter::printString(ArrayRef<const Expr *> letters) {
  constexpr size_t perLine = 64;
  for (auto [position, letter] : llvm::enumerate(letters)) {
    auto c = static_cast<unsigned char>(letter->bits);
    if (position % perLine == 0)
      output += position ? "\"\n    \"" : " \"";
    if (c == '\n')
      output += "\\n";
    else if (llvm::isPrint(c))
      output += std::string(StringRef("\"\\?").contains(c), '\\') +
                static_cast<char>(c);
    else
      output += formatv("\\{0}{1}{2}", c / 64, c / 8 % 8, c % 8);
  }
  output += "\";\n";
}

void CPrinter::printGlobal(const Global &global) {
  const Variable &variable = *global.variable;
  // Nothing is `const`, since the pointers to it are not.
  std::string start = (!global.isDefined ? "extern "
                       : global.isCommon ? "__attribute__((common)) "
                                         : spellLinkage(global)) +
                      spellDeclaration(variable);
  if (global.contents.empty())
    return line(start + ";");
  if (variable.type == Scalar::I8 &&
      static_cast<int64_t>(global.contents.size()) < variable.size) {
    output += start + " =";
    return printString(global.contents);
  }
  std::string cells = llvm::join(
      llvm::map_range(global.contents,
                      [&](const Expr *cell) { return spellValue(cell); }),
      ", ");
  line(start + " = " + (isSingle(variable) ? cells : "{" + cells + "}") + ";");
}

void CPrinter::printGlobals(const Program &program) {
  // Where globals point at each other, one is named before its definition.
  DenseSet<const Variable *> named;
  for (const Global *global : program.globals) {
    if (named.contains(global->variable))
      line((global->linkName.empty() ? "static " : "extern ") +
           spellDeclaration(*global->variable) + ";");
    for (const Expr *cell : global->contents)
      cell->walk([&](const Expr *part) { named.insert(part->variable); });
  }
  for (const Global *global : program.globals)
    printGlobal(*global);
}

/// Whether the declaration of `function` may differ from that in its header.
static bool isRetyped(const Function *function) {
  if (function->isDefined ||
      llvm::is_contained({"aligned_alloc", "free", "malloc"},
                         StringRef(function->name)))
    return false;
  return function->result == Scalar::Address ||
         function->complexResult != Scalar::Void ||
         llvm::is_contained({"cabs", "cabsf", "carg", "cargf"},
                            StringRef(function->name)) ||
         llvm::any_of(function->parameters, [](Variable *parameter) {
           return parameter->type == Scalar::Address;
         });
}

void CPrinter::printFile(const Program &program, StringRef origin,
                         StringRef helperText, StringRef functionText) {
  bool usesRanks = program.usesRanks();
  output += formatv("// Written by Nu from {0}. Build it with{1}:\n"
                    "// -O3 -march=native -fopenmp -ffp-contract=off "
                    "-fno-strict-aliasing -fno-math-errno\n",
                    makeComment(origin), usesRanks ? " mpicc and" : "");
  output += c::settings;
  if (used.contains(Code::ThreadId) || used.contains(Code::ThreadCount))
    output += c::threadNumbers;
  if (used.contains(Code::RoundsToNearest) || usesRanks)
    output += c::rounding;
  if (used.contains(Code::Prefetch))
    output += c::prefetch;
  if (used.contains(Code::Rounded))
    output += c::rounded;
  if (usesRanks || llvm::any_of(program.functions, isRetyped))
    output += c::untypedPointers;
  if (usesRanks)
    output += rankFunctions;
  line("");
  for (bool isDefined : {false, true})
    for (const Function *function : program.functions)
      if (function->isDefined == isDefined && !function->isIndirect &&
          !function->isForRanks())
        line(spellSignature(*function) + ";");
  if (!program.globals.empty())
    line("");
  printGlobals(program);
  if (!helperText.empty())
    line("");
  output += helperText;
  output += functionText;
}

std::unique_ptr<Printer> source::createCPrinter() {
  return std::make_unique<CPrinter>();
}
