//===- Raise.cpp - A candidate's function, arguments and results ----------===//

#include "Raiser.h"

#include "Fortran/Fortran.h"
#include "SourceNames.h"
#include "Summaries/MovedCalls.h"

#include "Nu/Dialect/DeclaredStrides.h"
#include "Nu/Dialect/GuardOps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::raising;
using llvm::nu::Obstacle;

static std::string getPath(const llvm::DILocation &place) {
  const llvm::DICompileUnit *unit =
      place.getScope()->getSubprogram()->getUnit();
  return unit && place.getFile() &&
                 unit->getProducer().contains("flang version")
             ? llvm::nu::getFortranPath(*place.getFile())
             : place.getFilename().str();
}

Location raising::getLocation(const llvm::DebugLoc &loc, MLIRContext &context) {
  if (!loc)
    return UnknownLoc::get(&context);
  const llvm::DILocation *place = llvm::nu::findUserLocation(loc);
  return FileLineColLoc::get(&context, getPath(*place), place->getLine(),
                             place->getColumn());
}

Raiser::Raiser(llvm::nu::Candidate &candidate, llvm::nu::Preamble &preamble,
               MLIRContext &context)
    : candidate(candidate), preamble(preamble), builder(&context),
      position(candidate.nests.front()->getStartLoc()),
      loc(getLocation(position, context)),
      currentLoop(candidate.nests.front()->getParentLoop()) {
  if (llvm::nu::isFortran(*candidate.function.copy.getParent()))
    fortran.emplace(candidate, preamble);
  else
    findRowTables();
  findTemporaries();
  skipped.insert_range(candidate.moved);
}

void Raiser::refuse(const Twine &reason, StringRef advice) {
  if (!obstacle)
    obstacle = Obstacle{position, reason.str(), nullptr, advice};
}

void Raiser::moveTo(llvm::Instruction &inst) {
  if (!inst.getDebugLoc() || inst.getDebugLoc().getLine() == 0)
    return;
  position = inst.getDebugLoc();
  loc = getLocation(position, *builder.getContext());
}

bool raising::isPlainInteger(const llvm::Type *type) {
  return type->isIntegerTy() && llvm::is_contained({1u, 8u, 16u, 32u, 64u},
                                                   type->getIntegerBitWidth());
}

/// A pointer that has to be a value is a count of units from its base.
Type Raiser::getType(llvm::Type *type) {
  if (type->isFloatTy())
    return builder.getF32Type();
  if (type->isDoubleTy())
    return builder.getF64Type();
  if (isPlainInteger(type))
    return builder.getIntegerType(type->getIntegerBitWidth());
  if (!type->isPointerTy() || type->getPointerAddressSpace() != 0)
    refuse(llvm::formatv("it computes with the type '{0}'", *type));
  return builder.getI64Type();
}

Value Raiser::getConstant(TypedAttr value) {
  Value &constant = constants[value];
  if (!constant) {
    auto atTop = OpBuilder(builder.getContext());
    atTop.setInsertionPointToStart(&prologue);
    constant = arith::ConstantOp::create(atTop, raised.region.getLoc(), value);
  }
  return constant;
}

Value Raiser::getValue(llvm::Value *value) {
  if (!candidate.defines(value))
    return getLiveIn(value);
  if (Value known = values.lookup(value))
    return known;
  assert(obstacle && "a value is raised before its uses");
  return getConstant(builder.getZeroAttr(getType(value->getType())));
}

/// Whether the model is better off knowing how `inst` follows from its
/// operands, such as that the length of a row is the bound of a loop.
static bool isWorthRepeating(llvm::Instruction &inst) {
  if (!inst.getType()->isIntegerTy() ||
      inst.getType()->getIntegerBitWidth() > 64)
    return false;
  if (isa<llvm::SExtInst, llvm::ZExtInst>(inst))
    return llvm::is_contained(
        {8u, 16u, 32u}, inst.getOperand(0)->getType()->getIntegerBitWidth());
  return isa<llvm::OverflowingBinaryOperator>(inst) &&
         (inst.hasNoSignedWrap() || inst.hasNoUnsignedWrap());
}

Value Raiser::getLiveIn(llvm::Value *value, unsigned depth) {
  constexpr unsigned maxRepeatedDepth = 6;
  if (Value known = values.lookup(value))
    return known;
  Type type = getType(value->getType());
  if (obstacle || isa<llvm::UndefValue>(value))
    return getConstant(builder.getZeroAttr(type));
  if (value->getType()->isPointerTy())
    return values[value] = addArgument(
               value, LLVM::LLVMPointerType::get(builder.getContext()));
  if (auto *integer = dyn_cast<llvm::ConstantInt>(value))
    return getConstant(builder.getIntegerAttr(type, integer->getValue()));
  if (auto *real = dyn_cast<llvm::ConstantFP>(value))
    return getConstant(builder.getFloatAttr(type, real->getValue()));

  auto *inst = dyn_cast<llvm::Instruction>(value);
  if (!inst || depth == maxRepeatedDepth || !isWorthRepeating(*inst))
    return values[value] = addArgument(value, type);
  SmallVector<Value> operands;
  for (llvm::Value *operand : inst->operand_values())
    operands.push_back(getLiveIn(operand, depth + 1));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(&prologue);
  Value repeated = raiseOperation(*inst, operands);
  return values[value] = repeated;
}

Value Raiser::addArgument(llvm::Value *value, Type type) {
  raised.arguments.push_back(value);
  Location where = raised.region.getLoc();
  std::string name = value ? llvm::nu::getSourceName(getNamedBase(value)) : "";
  if (!name.empty())
    where = NameLoc::get(builder.getStringAttr(name), where);
  return raised.function->front().addArgument(type, where);
}

void Raiser::storeInSlot(Value value, StringRef name) {
  OpBuilder beforeRegion(raised.region);
  Value slot =
      addArgument(nullptr, LLVM::LLVMPointerType::get(builder.getContext()));
  auto view =
      ViewOp::create(beforeRegion, loc, name, getStorageType(value.getType()),
                     slot, builder.getIndexAttr(0), ArrayRef<OpFoldResult>());
  view.setNoalias(true);
  storeScalar(builder, loc, value, view);
}

void Raiser::storeLiveOuts() {
  for (llvm::Instruction &inst : candidate.getInstructions()) {
    if (candidate.moved.contains(&inst) ||
        llvm::none_of(inst.uses(), [&](llvm::Use &use) {
          return candidate.comesAfter(use);
        }))
      continue;
    LiveOut &liveOut = raised.liveOuts.emplace_back(LiveOut{&inst});
    std::string name = llvm::nu::getSourceName(&inst);
    if (!inst.getType()->isPointerTy()) {
      storeInSlot(getValue(&inst), name);
      continue;
    }
    Address address = getWholeAddress(&inst);
    liveOut.base = address.base;
    storeInSlot(flatten(address, 1), name);
  }
}

/// Reads each watched place in the region too, which makes the guard check that
/// no other pointer writes to it.
void Raiser::keepWatchedLoads() {
  for (llvm::LoadInst *watched : preamble.getWatchedLoads()) {
    auto *original = cast<llvm::LoadInst>(preamble.getOriginal(watched));
    moveTo(*original);
    std::string name = llvm::nu::getSourceName(original);
    Address address = getAccessed(watched->getPointerOperand());
    if (llvm::any_of(accesses, [&](Access access) {
          return std::get<0>(access) == address.base && std::get<2>(access);
        }))
      refuse("it may overwrite '" + name + "', which shapes it");
    noteAccess(address.base, *original, /*isWrite=*/false);
    storeInSlot(load(address, getType(watched->getType())), name);
  }
}

/// Hands the guard the list of what the moved calls touch.
void Raiser::noteMovedCalls() {
  if (candidate.moved.empty() || obstacle)
    return;
  llvm::Value *effects = llvm::nu::listMovedEffects(candidate, preamble);
  if (!effects)
    return refuse("a call between its nests cannot wait");
  raised.region->setAttr(
      movedCallsAttrName,
      builder.getI64IntegerAttr(
          cast<BlockArgument>(getValue(effects)).getArgNumber()));
}

namespace {
struct ErasureListener : RewriterBase::Listener {
  void notifyOperationErased(Operation *op) override { erased.insert(op); }
  DenseSet<Operation *> erased;
};
} // namespace

void Raiser::finish() {
  func::FuncOp function = *raised.function;
  markDistinctViews();
  tidyVariables(variables);
  builder.setInsertionPointToEnd(&function.front());
  Value done =
      arith::ConstantOp::create(builder, loc, builder.getBoolAttr(false));
  func::ReturnOp::create(builder, loc, done);
  function.setType(builder.getFunctionType(function.front().getArgumentTypes(),
                                           done.getType()));
  for (auto [position, argument] : llvm::enumerate(raised.arguments))
    if (fortran && fortran->isExtent(argument))
      function.setArgAttr(position, extentAttrName, builder.getUnitAttr());

  RewritePatternSet patterns(builder.getContext());
  scf::IfOp::getCanonicalizationPatterns(patterns, builder.getContext());
  ErasureListener listener;
  (void)applyPatternsGreedily(function, std::move(patterns),
                              GreedyRewriteConfig().setListener(&listener));
  settleDirectives(listener.erased);
  auto regions = function.getOps<RegionOp>();
  if (regions.empty())
    return refuse("it has no effect");
  raised.region = *regions.begin();
  raised.rowTables = raising::findRowTables(function);
}

std::variant<RaisedCandidate, Obstacle> Raiser::run() {
  raised.function =
      func::FuncOp::create(loc, "nest", builder.getFunctionType({}, {}));
  builder.setInsertionPointToEnd(raised.function->addEntryBlock());
  raised.region = RegionOp::create(builder, loc);
  Block &body = raised.region.getRegion().emplaceBlock();
  builder.setInsertionPointToEnd(&body);

  advance({leave(candidate.getPreheader(), candidate.getEntry())});
  storeLiveOuts();
  keepWatchedLoads();
  noteMovedCalls();
  raiseOuterFacts();
  body.getOperations().splice(body.begin(), prologue.getOperations());
  checkRowTables();
  if (!obstacle)
    finish();
  if (obstacle)
    return *obstacle;
  return std::move(raised);
}

std::variant<RaisedCandidate, Obstacle>
raising::raise(llvm::nu::Candidate &candidate, llvm::nu::Preamble &preamble,
               MLIRContext &context) {
  return Raiser(candidate, preamble, context).run();
}
