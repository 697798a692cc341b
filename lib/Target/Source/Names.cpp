//===- Names.cpp - Identifiers for everything in a program ----------------===//

#include "Names.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

Variable *source::getDeclared(const Statement &statement) {
  return statement.kind == Statement::Declare ||
                 statement.kind == Statement::For || statement.declares
             ? statement.target->variable
             : nullptr;
}

namespace {
class FunctionNamer {
public:
  FunctionNamer(Function &function, Identifiers identifiers)
      : function(function), identifiers(std::move(identifiers)) {}

  void run();

private:
  void name(Variable &variable, unsigned &temporaries);
  void name(const Statements &list, unsigned temporaries);

  Function &function;
  Identifiers identifiers;
  /// The names that the user has given, which temporaries leave to them.
  llvm::StringSet<> wishes;
  llvm::StringMap<
      std::tuple<std::string, Scalar, Variable::Kind, int64_t, bool, bool>>
      declarations;
  std::string lane, wideLane;
};
} // namespace

/// `<stdint.h>` may define any such name.
static bool isLikeStandardName(StringRef name) {
  return name.ends_with("_t") ||
         (name.contains('_') && llvm::none_of(name, llvm::isLower) &&
          llvm::any_of(std::array{"_C", "_MAX", "_MIN", "_WIDTH"},
                       [&](StringRef end) { return name.ends_with(end); }));
}

void FunctionNamer::name(Variable &variable, unsigned &temporaries) {
  auto suits = [&](StringRef name) {
    std::tuple declaration(name.str(), variable.type, variable.kind,
                           variable.size, variable.isVolatile,
                           variable.isPrivate &&
                               variable.kind == Variable::Array);
    return !isLikeStandardName(name) &&
           declarations.try_emplace(identifiers.fold(name), declaration)
                   .first->second == declaration;
  };
  std::string wish = makeIdentifier(variable.name);
  if (wish.empty())
    do
      wish = "t" + std::to_string(++temporaries);
    while (wishes.contains(wish) || identifiers.isTaken(wish) || !suits(wish));
  variable.name = identifiers.take(wish, suits);
}

void FunctionNamer::name(const Statements &list, unsigned temporaries) {
  SmallVector<Variable *> own;
  for (const Statement &statement : list) {
    Variable *variable = getDeclared(statement);
    if (variable && variable->isLane)
      variable->name = variable->type == Scalar::I32 ? lane : wideLane;
    else if (variable)
      name(*own.emplace_back(variable), temporaries);
    name(statement.body, temporaries);
    name(statement.orElse, temporaries);
    if (statement.kind == Statement::For && !variable->isLane)
      identifiers.release(own.pop_back_val()->name);
  }
  for (Variable *variable : own)
    identifiers.release(variable->name);
}

void FunctionNamer::run() {
  walk(function.body, [&](const Statement &statement) {
    if (Variable *variable = getDeclared(statement);
        variable && !variable->isLane)
      wishes.insert(identifiers.fold(variable->name));
  });
  unsigned temporaries = 0;
  for (auto [position, parameter] : llvm::enumerate(function.parameters)) {
    if (makeIdentifier(parameter->name).empty())
      parameter->name = "arg" + std::to_string(position);
    name(*parameter, temporaries);
  }
  auto isSpare = [&](StringRef name) { return !wishes.contains(name); };
  lane = identifiers.take("lane", isSpare);
  wideLane = identifiers.take("lane64", isSpare);
  name(function.body, temporaries);
}

static bool isCIdentifier(StringRef name) {
  return !llvm::isDigit(name.front()) && llvm::all_of(name, [](char c) {
    return llvm::isAlnum(c) || c == '_';
  });
}

LogicalResult source::chooseNames(Program &program, Identifiers &identifiers,
                                  bool keepsLinkNames) {
  SmallVector<std::pair<const Symbol *, std::string *>> symbols;
  for (Function *function : program.functions)
    symbols.emplace_back(function, &function->name);
  for (Global *global : program.globals)
    symbols.emplace_back(global, &global->variable->name);

  for (auto [symbol, name] : symbols) {
    if (symbol->linkName.empty())
      continue;
    if (!isCIdentifier(symbol->linkName) ||
        (keepsLinkNames && !identifiers.takeExactly(symbol->linkName)))
      return emitError(symbol->loc,
                       "cannot write this as source: other files know it as '")
             << makeComment(symbol->linkName)
             << "', which is reserved or no identifier";
    *name = keepsLinkNames ? symbol->linkName : identifiers.take(*name);
  }
  for (auto [symbol, name] : symbols)
    if (symbol->linkName.empty())
      *name = identifiers.take(*name, std::not_fn(isLikeStandardName));
  for (Function *function : program.functions)
    FunctionNamer(*function, identifiers).run();
  return success();
}
