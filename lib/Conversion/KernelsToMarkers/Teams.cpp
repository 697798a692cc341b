//===- Teams.cpp - Keeps explicit kernels apart from the host -------------===//

#include "KernelsToMarkers/Teams.h"

#include "Common/Builders.h"
#include "Nu/Dialect/Markers.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::nu;

ViewOp nu::placeInGroupMemory(GroupLocalOp array) {
  ImplicitLocOpBuilder builder(array.getLoc(), array);
  ViewOp view = placeOnStack(LocalOp::create(builder, array.getName(),
                                             array.getType().getElementType(),
                                             array.getShape()));
  createCall(builder, llvm::nu::markers::local, Type(), view.getBase());
  array.replaceAllUsesWith(view.getResult());
  array.erase();
  return view;
}

/// Makes the values that `team` uses arguments of its block, and returns them.
/// A kernel has its own constants and views.
static SmallVector<Value> isolate(TeamOp team) {
  SmallVector<Value> arguments;
  for (;;) {
    SetVector<Value> outer;
    getUsedValuesDefinedAbove(team.getRegion(), outer);
    if (outer.empty())
      return arguments;
    for (Value value : outer) {
      if (auto local = value.getDefiningOp<LocalOp>())
        value = placeOnStack(local);
      else if (auto array = value.getDefiningOp<GroupLocalOp>())
        value = placeInGroupMemory(array);
      Value own;
      if (value.getDefiningOp<ViewOp>() || matchPattern(value, m_Constant())) {
        own = OpBuilder::atBlockBegin(team.getBody())
                  .clone(*value.getDefiningOp())
                  ->getResult(0);
      } else if (const auto *known = llvm::find(arguments, value);
                 known != arguments.end()) {
        own = team.getBody()->getArgument(known - arguments.begin());
      } else {
        arguments.push_back(value);
        own = team.getBody()->addArgument(value.getType(), value.getLoc());
      }
      replaceAllUsesInRegionWith(value, own, team.getRegion());
    }
  }
}

static void outline(TeamOp team, SymbolTable &symbols) {
  SmallVector<Value> arguments = isolate(team);
  OpBuilder detached(team.getContext());
  auto kernel = KernelOp::create(
      detached, team.getLoc(), "team",
      detached.getFunctionType(ValueRange(arguments).getTypes(), {}), nullptr,
      nullptr);
  kernel.setPrivate();
  kernel.getRegion().takeBody(team.getRegion());
  symbols.insert(kernel);
  ImplicitLocOpBuilder builder(team.getLoc(), team);
  CallOp::create(builder, kernel.getName(), arguments, /*device=*/Value(),
                 ValueRange(builder.createOrFold<arith::MulIOp>(
                     team.getGroups(), team.getSize())),
                 team.getSize());
  team.erase();
}

void nu::outlineTeams(ModuleOp module) {
  SymbolTable symbols(module);
  for (TeamOp team : collect<TeamOp>(module))
    if (team->getParentOfType<FunctionOpInterface>())
      outline(team, symbols);
}

SetVector<Operation *> nu::findDeviceCode(ModuleOp module) {
  SetVector<Operation *> functions;
  functions.insert_range(module.getOps<KernelOp>());
  SymbolTableCollection symbols;
  for (size_t next = 0; next < functions.size(); ++next)
    for (CallOpInterface call : collect<CallOpInterface>(functions[next]))
      if (Operation *callee = call.resolveCallableInTable(&symbols))
        functions.insert(callee);
  return functions;
}

void nu::importAtomics(Operation *root) {
  for (AtomicOp update : collect<AtomicOp>(root)) {
    if (!isa<ViewType>(update.getArray().getType()))
      continue;
    ImplicitLocOpBuilder builder(update.getLoc(), update);
    makeAtomic(StoreOp::create(builder, update.getValue(), update.getArray(),
                               update.getSubscripts()),
               update.getKind());
    update.erase();
  }
}
