//===- RankCalls.cpp - Kernels as calls, for source with MPI --------------===//
//
// The functions called here are in lib/Target/Source/Ranks.c.inc. Unlike
// libnurt's they take no records, so that a launch reads as a list of what it
// touches.
//
//===----------------------------------------------------------------------===//

#include "Nu/Conversion/RankCalls.h"

#include "Common/Builders.h"
#include "Nu/Target/Identifiers.h"
#include "NuToGPU/Grids.h"

using namespace mlir;
using namespace mlir::nu;

/// The room that a launch has for its intervals, and for its scalars.
constexpr size_t maxArguments = 256;

static Value createWord(ImplicitLocOpBuilder &builder, int64_t value) {
  return createInteger(builder, builder.getI64Type(), value);
}

/// Calls `nu_mpi_<name>`, whose integers all have 64 bits.
static Value callSupport(ImplicitLocOpBuilder &builder, StringRef name,
                         Type result, ValueRange operands = {}) {
  auto arguments = llvm::map_to_vector(operands, [&](Value operand) -> Value {
    if (operand.getType().isInteger(1))
      return builder.createOrFold<arith::ExtUIOp>(builder.getI64Type(),
                                                  operand);
    return operand.getType().isIndex()
               ? castInteger(builder, operand, builder.getI64Type())
               : operand;
  });
  return createCall(builder, ("nu_mpi_" + name).str(), result, arguments);
}

static Value ask(ImplicitLocOpBuilder &builder, StringRef name,
                 ValueRange operands = {}) {
  Value answer = callSupport(builder, name, builder.getI64Type(), operands);
  return arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, answer,
                               createWord(builder, 0));
}

/// Points `builder` at code that runs only if there are ranks.
static scf::IfOp branchOnRanks(ImplicitLocOpBuilder &builder, bool hasElse) {
  auto branch = scf::IfOp::create(builder, ask(builder, "has_ranks"), hasElse);
  builder.setInsertionPointToStart(branch.thenBlock());
  return branch;
}

static void announce(ImplicitLocOpBuilder &builder, Operation &op) {
  auto writes = dyn_cast<WritesOp>(op);
  SmallVector<Value> arguments(op.getOperands().take_front(3));
  llvm::append_range(arguments,
                     writes ? writes.getSlice() : cast<ReadsOp>(op).getSlice());
  arguments.resize(6, createWord(builder, 0));
  if (writes)
    arguments.push_back(writes.getWhole());
  callSupport(builder, writes ? "writes" : "reads", Type(), arguments);
}

/// The user's variable that `value` stands for, once the guard has checked it.
static Value findVariable(Value value) {
  Operation *op = value.getDefiningOp();
  if (isa_and_present<arith::IndexCastOp, arith::ExtSIOp, LLVM::FreezeOp>(op))
    return findVariable(op->getOperand(0));
  auto check = dyn_cast_if_present<arith::SelectOp>(op);
  return check && matchPattern(check.getFalseValue(), m_Zero())
             ? findVariable(check.getTrueValue())
             : value;
}

static Location nameParameter(Value value, GridOp grid) {
  for (Operation *user : value.getUsers())
    if (auto view = dyn_cast<ViewOp>(user); view && view.getBase() == value)
      return addSourceName(value.getLoc(), view.getName());
  StringRef name = getSourceName(findVariable(value).getLoc());
  if (name.empty())
    name = value == grid.getExtents()[0] ? "slices"
           : value == grid.getWork()     ? "work"
                                         : "";
  return addSourceName(value.getLoc(), name);
}

namespace {
class Launch {
public:
  explicit Launch(GridOp grid)
      : grid(grid), parent(grid->getParentOfType<FunctionOpInterface>()),
        captures(grid) {}

  LogicalResult convert();

private:
  void add(FunctionOpInterface function, StringRef suffix);
  func::FuncOp createKernel();
  LLVM::LLVMFuncOp createEntry(func::FuncOp kernel);

  GridOp grid;
  FunctionOpInterface parent;
  Captures captures;
  SmallVector<Operation *> announcements;
  /// The bases, and then the scalars.
  SmallVector<Value> taken;
};
} // namespace

/// Puts `function` before that of the grid, and names it after that.
void Launch::add(FunctionOpInterface function, StringRef suffix) {
  StringRef name = getSourceName(parent.getLoc());
  name.consume_back(".nu");
  function->setLoc(
      addSourceName(grid.getLoc(),
                    ((name.empty() ? parent.getName() : name) + suffix).str()));
  SymbolTable(parent->getParentOp()).insert(function, parent->getIterator());
}

func::FuncOp Launch::createKernel() {
  ImplicitLocOpBuilder builder(grid.getLoc(), grid.getContext());
  auto types = llvm::to_vector(ValueRange(taken).getTypes());
  types.append(2, builder.getIndexType());
  auto kernel = func::FuncOp::create(builder, "nu.kernel",
                                     builder.getFunctionType(types, {}));
  kernel.setPrivate();
  add(kernel, ".kernel");
  builder.setInsertionPointToStart(kernel.addEntryBlock());
  IRMapping values;
  for (auto [value, parameter] : llvm::zip(taken, kernel.getArguments())) {
    parameter.setLoc(nameParameter(value, grid));
    values.map(value, parameter);
  }
  for (size_t base = 0; base < captures.bases.size() && grid.getApart(); ++base)
    kernel.setArgAttr(base, LLVM::LLVMDialect::getNoAliasAttrName(),
                      builder.getUnitAttr());
  Value begin = kernel.getArguments().end()[-2],
        end = kernel.getArguments().back();
  begin.setLoc(addSourceName(grid.getLoc(), "begin"));
  end.setLoc(addSourceName(grid.getLoc(), "end"));

  for (Operation *op : captures.copied)
    builder.clone(*op, values);
  SmallVector<ScratchOp> scratch = collect<ScratchOp>(kernel);
  for (ScratchOp block : scratch)
    callSupport(builder, "check_memory", Type(), block.getResult());
  runOnThreads(cast<GridOp>(builder.clone(*grid, values)), begin, end);
  for (ScratchOp block : scratch)
    ReleaseOp::create(builder, block);
  func::ReturnOp::create(builder);
  return kernel;
}

/// What each rank calls, to give `kernel` its own copies of the arguments.
LLVM::LLVMFuncOp Launch::createEntry(func::FuncOp kernel) {
  ImplicitLocOpBuilder builder(grid.getLoc(), grid.getContext());
  Type i64 = builder.getI64Type();
  auto entry = LLVM::LLVMFuncOp::create(
      builder, "nu.entry",
      LLVM::LLVMFunctionType::get(builder.getType<LLVM::LLVMVoidType>(),
                                  {i64, i64}),
      LLVM::Linkage::Internal);
  add(entry, ".on_rank");
  builder.setInsertionPointToStart(entry.addEntryBlock(builder));
  SmallVector<Value> arguments;
  for (Value base : captures.bases) {
    auto use = llvm::find_if(announcements, [&](Operation *op) {
      return op->getOperand(0) == base;
    });
    arguments.push_back(
        callSupport(builder, "array", base.getType(),
                    createWord(builder, use - announcements.begin())));
    arguments.back().setLoc(nameParameter(base, grid));
  }
  for (auto [position, scalar] : llvm::enumerate(captures.scalars))
    arguments.push_back(unpackScalar(
        builder,
        callSupport(builder, "scalar", i64,
                    createWord(builder, static_cast<int64_t>(position))),
        scalar.getType()));
  for (auto [bound, own] :
       llvm::zip(entry.getArguments(), kernel.getArguments().take_back(2))) {
    bound.setLoc(own.getLoc());
    arguments.push_back(castInteger(builder, bound, own.getType()));
  }
  func::CallOp::create(builder, kernel, arguments);
  LLVM::ReturnOp::create(builder, ValueRange());
  return entry;
}

LogicalResult Launch::convert() {
  if (!parent || grid->getParentOfType<GridOp>())
    return grid.emitOpError("must be in a function of the host");
  if (failed(captures.findForRanks()))
    return failure();
  for (Operation &op : llvm::make_filter_range(*grid.getBody(), isAnnouncement))
    announcements.push_back(&op);
  if (std::max(announcements.size(), captures.scalars.size()) > maxArguments)
    return emitError(grid.getLoc(), "cannot write this as source: a kernel "
                                    "takes more than ")
           << maxArguments << " intervals or scalars";
  llvm::append_range(taken, captures.bases);
  llvm::append_range(taken, captures.scalars);
  func::FuncOp kernel = createKernel();
  LLVM::LLVMFuncOp entry = createEntry(kernel);

  ImplicitLocOpBuilder builder(grid.getLoc(), grid);
  Value slices = grid.getExtents()[0];
  scf::IfOp branch = branchOnRanks(builder, /*hasElse=*/true);
  for (Operation *op : announcements)
    announce(builder, *op);
  for (Value scalar : captures.scalars)
    callSupport(builder, "pass", Type(), packScalar(builder, scalar));
  callSupport(builder, "run", Type(),
              {LLVM::AddressOfOp::create(builder, entry), slices});
  builder.setInsertionPointToStart(branch.elseBlock());
  taken.append({createInteger(builder, slices.getType(), 0), slices});
  func::CallOp::create(builder, kernel, taken);
  grid.erase();
  return success();
}

static void askWhetherItRepays(RepaysOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value bytes = createInteger(builder, builder.getIndexType(), 0);
  for (Operation &use : *op.getBody())
    bytes = builder.createOrFold<arith::AddIOp>(
        builder.createOrFold<arith::SubIOp>(use.getOperand(2),
                                            use.getOperand(1)),
        bytes);
  Value repays =
      ask(builder, "repays", {op.getCycles(), op.getLaunches(), bytes});
  op.replaceAllUsesWith(
      builder.createOrFold<arith::AndIOp>(op.getFills(), repays));
  op.erase();
}

static void convertService(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  if (isAnnouncement(*op)) {
    branchOnRanks(builder, /*hasElse=*/false);
    announce(builder, *op);
    callSupport(builder, "run", Type(),
                {LLVM::ZeroOp::create(builder, op->getOperand(0).getType()),
                 createWord(builder, 1)});
  } else if (isa<WriteBackOp>(op)) {
    if (!isa_and_present<WriteBackOp>(op->getNextNode()))
      callSupport(builder, "gather", Type());
  } else if (auto test = dyn_cast<CanOffloadOp>(op)) {
    test.replaceAllUsesWith(builder.createOrFold<arith::OrIOp>(
        test.getPays(), ask(builder, "is_eager")));
  } else if (auto test = dyn_cast<CanCopyOp>(op)) {
    // Only the operating system could tell whether there are such bytes.
    test.replaceAllUsesWith(builder.createOrFold<arith::CmpIOp>(
        arith::CmpIPredicate::sge, test.getBegin(), test.getEnd()));
  } else {
    return;
  }
  op->erase();
}

LogicalResult nu::convertGridsToRankCalls(ModuleOp module) {
  for (GridOp grid : collect<GridOp>(module))
    if (failed(Launch(grid).convert()))
      return failure();
  module.walk(askWhetherItRepays);
  module.walk([](Operation *op) {
    if (op->getParentOp() && !isa<ModuleOp>(op->getParentOp()))
      convertService(op);
  });
  if (auto main = module.lookupSymbol<FunctionOpInterface>("main");
      main && !main.isExternal()) {
    auto builder =
        ImplicitLocOpBuilder::atBlockBegin(main.getLoc(), &main.front());
    callSupport(builder, "join", Type());
  }
  return success();
}
