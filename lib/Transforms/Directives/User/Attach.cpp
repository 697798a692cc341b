//===- Attach.cpp - Libraries in contexts, and templates on loops ---------===//

#include "Nu/Transforms/UserDirectives.h"

#include "Nu/Dialect/DirectiveSource.h"
#include "Nu/Dialect/NuOps.h"

using namespace mlir;
using namespace mlir::nu;
using extension::Library;

constexpr StringLiteral parametersAttrName = "nu.parameters";

namespace {
struct LibrarySource : DirectiveSource {
  LibrarySource(Dialect *dialect, const Library &library)
      : DirectiveSource(dialect), library(library) {}
  const DirectiveInfo *find(StringRef name) const override {
    return library.findInfo(name);
  }

  const Library &library;
};
} // namespace

void nu::useLibrary(MLIRContext &context, const Library &library) {
  context.getOrLoadDialect<NuDialect>()->addInterface<LibrarySource>(library);
}

const Library &nu::getLibrary(MLIRContext *context) {
  static const Library empty;
  auto *source = context->getLoadedDialect<NuDialect>()
                     ->getRegisteredInterface<DirectiveSource>();
  return source ? static_cast<LibrarySource *>(source)->library : empty;
}

Location nu::getLocation(const extension::Place &place, MLIRContext *context) {
  return FileLineColLoc::get(context, place.file, place.line, place.column);
}

static std::string getNameOr(Location loc, const Twine &otherwise) {
  auto named = loc->findInstanceOf<NameLoc>();
  return named ? named.getName().str() : otherwise.str();
}

static SmallVector<std::string> takeParameters(FunctionOpInterface function) {
  SmallVector<std::string> names;
  if (auto listed = dyn_cast_or_null<ArrayAttr>(
          function->removeAttr(parametersAttrName))) {
    for (Attribute name : listed)
      names.push_back(isa<StringAttr>(name) ? cast<StringAttr>(name).str()
                                            : "");
    return names;
  }
  for (BlockArgument argument : function.getArguments())
    names.push_back(
        getNameOr(argument.getLoc(), "arg" + Twine(argument.getArgNumber())));
  return names;
}

static SmallVector<Operation *> getLoopsAt(Operation *parent,
                                           unsigned position) {
  SmallVector<Operation *> loops;
  unsigned seen = 0;
  parent->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == parent || !isa<DoOp, scf::ForOp, affine::AffineForOp>(op))
      return WalkResult::advance();
    if (++seen == position || position == 0)
      loops.push_back(op);
    return WalkResult::skip();
  });
  return loops;
}

Refusal nu::attachTemplates(ModuleOp module, bool hasDevice) {
  const Library &library = getLibrary(module.getContext());
  for (auto function : module.getOps<FunctionOpInterface>()) {
    if (function.isExternal())
      continue;
    std::string name = getNameOr(function.getLoc(), function.getName());
    SmallVector<std::string> parameters = takeParameters(function);
    // The directive nearest to a loop applies first.
    SmallVector<Library::Match> matches =
        library.findTemplates(name, parameters, hasDevice);
    for (const Library::Match &match : llvm::reverse(matches)) {
      SmallVector<Operation *> loops;
      if (std::optional<extension::Fault> fault = findAttachedLoops(
              match, name,
              [&](Operation *loop, unsigned position) {
                return getLoopsAt(loop ? loop : function, position);
              },
              loops))
        return toRemark(*fault, module.getContext());
      for (Operation *loop : loops) {
        OpBuilder builder(loop);
        DirectiveOp::create(builder, loop->getLoc(), match.definition->name,
                            ArrayRef<int64_t>(), match.arrays);
      }
    }
  }
  return std::nullopt;
}
