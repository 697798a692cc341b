//===- ReadLoop.cpp - From a function to nodes and accesses ---------------===//

#include "Circuit.h"

#include "Nu/Analysis/Spelling.h"
#include "Nu/Dialect/Atomics.h"
#include "Nu/Dialect/RowTables.h"
#include "Nu/Target/Vhdl.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::vhdl;

constexpr size_t maxOperations = 5000;

namespace {
/// Conditions are flattened: both arms are computed, and a store has a
/// condition.
class LoopReader {
public:
  LoopReader(func::FuncOp function, Circuit &circuit)
      : function(function), circuit(circuit),
        condition(circuit.getConstant(0, 1)) {}

  LogicalResult run();

private:
  void refuse(Location loc, const Twine &reason);
  Node *addInput(StringRef name, Type type);
  Node *compute(Value value);
  Node *get(Value value);
  std::optional<Subscript> findSubscript(Value value);
  Memory *getMemory(Value view);
  Subscript getSubscript(Operation *access, Value view, ValueRange subscripts);
  Node *load(Memory *memory, Subscript subscript);
  void store(Memory *memory, Subscript subscript, Node *value);
  void addOutput(StringRef name, Node *value);
  void readStore(StoreOp op);
  void readRequirement(RequireOp op);
  void readCondition(scf::IfOp branch);
  void readLoop(DoOp loop);
  void read(Operation *op);
  void read(Block &block) {
    for (Operation &op : block)
      read(&op);
  }

  func::FuncOp function;
  Circuit &circuit;
  DenseMap<Value, Node *> nodes;
  DenseMap<Value, std::optional<Subscript>> subscripts;
  DenseMap<Value, Memory *> memories;
  /// Whether a `nu.require` has failed.
  Memory *failure = nullptr;
  Phase phase = Phase::Before;
  Node *condition;
  bool hasFailed = false;
};
} // namespace

void LoopReader::refuse(Location loc, const Twine &reason) {
  if (!std::exchange(hasFailed, true))
    emitError(loc, "cannot make a circuit of this loop: " + reason);
}

Node *LoopReader::addInput(StringRef name, Type type) {
  unsigned width = *getWidth(type);
  Node *port =
      circuit.inputs.emplace_back(circuit.add({.kind = Node::Input,
                                               .width = std::max(width, 1U),
                                               .text = name.str(),
                                               .isReal = isa<FloatType>(type),
                                               .isFixed = true}));
  return circuit.resize(port, width);
}

static std::string getName(BlockArgument argument) {
  StringRef name = getSourceName(argument.getLoc());
  return name.empty() ? "arg" + std::to_string(argument.getArgNumber())
                      : name.str();
}

/// Null after refusing it.
Node *LoopReader::compute(Value value) {
  Operation *op = value.getDefiningOp();
  std::optional<unsigned> width = getWidth(value.getType());
  if (!width) {
    refuse(value.getLoc(),
           llvm::formatv("it computes with the type {0}", value.getType()));
    return nullptr;
  }
  if (!op)
    return addInput(getName(cast<BlockArgument>(value)), value.getType());
  if (APInt number; matchPattern(value, m_ConstantInt(&number)))
    return circuit.getConstant(*width, number.getSExtValue());
  if (APFloat real(0.0); matchPattern(value, m_ConstantFloat(&real)))
    return circuit.getConstant(*width, real.bitcastToAPInt().getSExtValue());
  if (auto size = dyn_cast<memref::DimOp>(op);
      size && size.getConstantIndex() && isa<BlockArgument>(size.getSource()))
    return addInput(getName(cast<BlockArgument>(size.getSource())) + ".size" +
                        std::to_string(*size.getConstantIndex()),
                    value.getType());
  Node *node = nullptr;
  if (llvm::all_of(op->getOperandTypes(), getWidth))
    node = readArithmetic(
        op,
        llvm::map_to_vector(op->getOperands(),
                            [&](Value operand) { return get(operand); }),
        circuit);
  if (!node)
    refuse(op->getLoc(), "circuits have no operator for '" +
                             op->getName().getStringRef() + "'");
  return node;
}

/// Arithmetic is read when it is needed, which that of pointers never is.
Node *LoopReader::get(Value value) {
  if (!nodes.contains(value)) {
    Node *node = compute(value);
    nodes[value] =
        node ? node
             : circuit.getConstant(getWidth(value.getType()).value_or(1), 0);
  }
  return nodes[value];
}

/// Nothing unless `value` is affine. Arithmetic as wide as an address may wrap.
std::optional<Subscript> LoopReader::findSubscript(Value value) {
  if (auto found = subscripts.find(value); found != subscripts.end())
    return found->second;
  std::optional<Subscript> result;
  Operation *op = value.getDefiningOp();
  bool isWide = getWidth(value.getType()) >= addressBits;
  auto flags =
      dyn_cast_if_present<arith::ArithIntegerOverflowFlagsInterface>(op);
  bool isExact = isWide || (flags && flags.hasNoSignedWrap());
  Node *node = get(value);
  if (node->kind == Node::Constant) {
    result.emplace().add({node->number}, 1);
  } else if (isa_and_present<arith::ExtSIOp, arith::IndexCastOp,
                             arith::TruncIOp, LLVM::FreezeOp>(op) ||
             (isa_and_present<arith::ExtUIOp, arith::IndexCastUIOp>(op) &&
              getWidth(op->getOperand(0).getType()) >= addressBits)) {
    if (isExact || isa<arith::ExtSIOp>(op))
      result = findSubscript(op->getOperand(0));
  } else if (isa_and_present<arith::AddIOp, arith::SubIOp, arith::MulIOp,
                             arith::ShLIOp>(op) &&
             isExact) {
    std::optional<Subscript> a = findSubscript(op->getOperand(0)),
                             b = findSubscript(op->getOperand(1));
    if (a && b && isa<arith::MulIOp>(op) && a->isConstant())
      std::swap(a, b);
    if (a && b && isa<arith::AddIOp, arith::SubIOp>(op))
      (result = a)->add(*b, isa<arith::AddIOp>(op) ? 1 : -1);
    else if (a && b && b->isConstant())
      result.emplace().add(*a, isa<arith::MulIOp>(op)
                                   ? b->constant
                                   : int64_t{1} << std::clamp<int64_t>(
                                         b->constant, 0, addressBits));
  }
  if (!result && node->isFixed)
    result.emplace().terms[node] = 1;
  return subscripts[value] = result;
}

/// The argument or the global that `pointer` comes from.
static Value findOrigin(Value pointer) {
  while (isa_and_present<LLVM::IntToPtrOp, arith::IndexCastOp,
                         memref::ExtractAlignedPointerAsIndexOp, memref::CastOp,
                         memref::SubViewOp>(pointer.getDefiningOp()))
    pointer = pointer.getDefiningOp()->getOperand(0);
  return pointer;
}

Memory *LoopReader::getMemory(Value value) {
  Type type = cast<ViewType>(value.getType()).getElementType();
  auto view = value.getDefiningOp<ViewOp>();
  auto local = value.getDefiningOp<LocalOp>();
  Value origin = view ? findOrigin(view.getBase()) : value;
  // The values that an imported loop carries lie on the stack.
  bool isLocal = local || isa_and_present<LLVM::AllocaOp, memref::AllocaOp>(
                              origin.getDefiningOp());
  Memory *&memory = memories[origin];
  if (!memory) {
    StringRef name =
        isa<BlockArgument>(origin) ? getSourceName(origin.getLoc()) : "";
    if (name.empty())
      name = view ? view.getName() : local ? local.getName() : "";
    memory = &circuit.memories.emplace_back(
        Memory{name.str(), *getWidth(type), isa<FloatType>(type), isLocal});
  }
  if (memory->width != getWidth(type))
    refuse(value.getLoc(),
           "the elements of '" + memory->name + "' have several sizes");
  else if (!isLocal && (!view || view->hasAttr(rowTableAttrName) ||
                        !(isa<BlockArgument>(origin) ||
                          origin.getDefiningOp<memref::GetGlobalOp>())))
    refuse(value.getLoc(),
           "'" + memory->name + "' is not an array that it is given");
  return memory;
}

Subscript LoopReader::getSubscript(Operation *access, Value value,
                                   ValueRange indices) {
  Memory *memory = getMemory(value);
  if (hasFailed)
    return {};
  SmallVector<int64_t> strides;
  int64_t offset = 0, bytes = memory->width / 8;
  if (auto view = value.getDefiningOp<ViewOp>()) {
    strides.assign(view.getStaticStrides());
    offset = view.getStaticOffset()[0];
  } else {
    int64_t stride = bytes;
    for (int64_t size :
         llvm::reverse(value.getDefiningOp<LocalOp>().getShape()))
      strides.insert(strides.begin(), std::exchange(stride, stride * size));
  }
  auto isOdd = [&](int64_t distance) {
    return ShapedType::isDynamic(distance) || distance % bytes != 0;
  };
  if (isOdd(offset) || llvm::any_of(strides, isOdd))
    refuse(access->getLoc(),
           "the layout of '" + memory->name + "' is not constant");

  Subscript sum;
  sum.add({offset / bytes}, 1);
  for (auto [index, stride] : llvm::zip_equal(indices, strides)) {
    if (std::optional<Subscript> term = findSubscript(index))
      sum.add(*term, stride / bytes);
    else
      refuse(access->getLoc(),
             "the subscript of " + spellElement(access) + " is not affine");
  }
  if (memory->isLocal && !sum.isConstant())
    refuse(access->getLoc(),
           "the local array '" + memory->name + "' needs constant subscripts");
  else if (!memory->isLocal && phase != Phase::Inside &&
           (phase == Phase::After || isa<StoreOp>(access)))
    refuse(access->getLoc(),
           "'" + memory->name + "' is written before it, or used after it");
  return sum;
}

Node *LoopReader::load(Memory *memory, Subscript subscript) {
  Node *value = circuit.add(
      {.kind = Node::Load, .width = memory->width, .memory = memory});
  circuit.accesses.push_back({memory, std::move(subscript), phase, value});
  return value;
}

void LoopReader::store(Memory *memory, Subscript subscript, Node *value) {
  memory->isWritten = true;
  circuit.accesses.push_back(
      {memory, std::move(subscript), phase, value, condition});
}

void LoopReader::addOutput(StringRef name, Node *value) {
  circuit.outputs.push_back(
      {name.empty() ? "result" : name.str(),
       circuit.resize(value, std::max(value->width, 1U))});
}

/// The name of the local variable that `value` is read from, if any.
static StringRef findVariable(Value value) {
  auto load = value.getDefiningOp<LoadOp>();
  auto local = load ? load.getView().getDefiningOp<LocalOp>() : nullptr;
  return local ? local.getName() : "";
}

void LoopReader::readStore(StoreOp op) {
  auto view = op.getView().getDefiningOp<ViewOp>();
  auto slot = view ? dyn_cast<BlockArgument>(view.getBase()) : nullptr;
  if (slot && function.getArgAttr(slot.getArgNumber(), resultSlotAttrName))
    return addOutput(view.getName().empty() ? findVariable(op.getValue())
                                            : view.getName(),
                     get(op.getValue()));
  if (getAtomicKind(op))
    return refuse(op.getLoc(), "it has an atomic update");
  Node *value = get(op.getValue());
  store(getMemory(op.getView()),
        getSubscript(op, op.getView(), op.getSubscripts()), value);
}

void LoopReader::readRequirement(RequireOp op) {
  if (!failure)
    failure = &circuit.memories.emplace_back(
        Memory{.name = "invalid", .width = 1, .isLocal = true});
  llvm::SaveAndRestore fails(
      condition,
      circuit.getBoth(condition, circuit.getOperator("not $0", 0, Wire,
                                                     get(op.getCondition()))));
  store(failure, {}, circuit.getConstant(1, 1));
}

void LoopReader::readCondition(scf::IfOp branch) {
  Node *test = get(branch.getCondition());
  auto readArm = [&](Block *arm, Node *taken) {
    llvm::SaveAndRestore narrowed(condition, circuit.getBoth(condition, taken));
    if (arm)
      read(*arm);
  };
  readArm(branch.thenBlock(), test);
  readArm(branch.elseBlock(), circuit.getOperator("not $0", 0, Wire, test));
  for (OpResult result : branch.getResults()) {
    Node *a = get(branch.thenYield().getOperand(result.getResultNumber()));
    Node *choice = circuit.getChoice(
        test, a, get(branch.elseYield().getOperand(result.getResultNumber())));
    nodes[result] = choice;
  }
}

void LoopReader::readLoop(DoOp loop) {
  std::optional<int64_t> step = getConstantIntValue(loop.getSteps()[0]);
  if (phase == Phase::Inside || loop.getDepth() > 1)
    return refuse(loop.getLoc(), "it is more than one loop deep");
  if (phase == Phase::After)
    return refuse(loop.getLoc(), "its function has another loop before it");
  if (loop->getParentOfType<scf::IfOp>())
    return refuse(loop.getLoc(), "it stands under a condition");
  if (!step || *step == 0 || !llvm::isInt<addressBits>(*step))
    return refuse(loop.getLoc(), "its step is not a constant of 32 bits");
  Node *first = get(loop.getLowerBounds()[0]),
       *limit = get(loop.getUpperBounds()[0]);
  if (!first->isFixed)
    return refuse(loop.getLoc(), "its first index is read from memory");

  // The counter takes one step past the limit.
  unsigned width =
      std::max(first->width, 2U) + llvm::Log2_64_Ceil(std::abs(*step));
  circuit.loc = loop.getLoc();
  circuit.step = *step;
  circuit.first = circuit.resize(first, width);
  circuit.limit = circuit.resize(limit, width);
  circuit.counter = circuit.add(
      {.kind = Node::Counter, .width = width, .text = loop.getLabel().str()});
  nodes[loop.getIndex()] = circuit.resize(circuit.counter, first->width);
  subscripts[loop.getIndex()] = Subscript{.slope = 1};
  phase = Phase::Inside;
  read(*loop.getBody());
  phase = Phase::After;
}

void LoopReader::read(Operation *op) {
  if (hasFailed)
    return;
  if (auto loop = dyn_cast<DoOp>(op))
    return readLoop(loop);
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return readCondition(branch);
  if (auto region = dyn_cast<RegionOp>(op))
    return read(*region.getBody());
  if (auto store = dyn_cast<StoreOp>(op))
    return readStore(store);
  if (auto requirement = dyn_cast<RequireOp>(op))
    return readRequirement(requirement);
  if (auto read = dyn_cast<LoadOp>(op); read && getWidth(read.getType())) {
    Subscript subscript =
        getSubscript(op, read.getView(), read.getSubscripts());
    nodes[read] = load(getMemory(read.getView()), subscript);
  } else if (auto local = dyn_cast<LocalOp>(op)) {
    // It carries nothing from one iteration to the next.
    llvm::SaveAndRestore always(condition, circuit.getConstant(0, 1));
    if (Memory *memory = getMemory(local); local.getShape().empty())
      store(memory, {}, circuit.getConstant(memory->width, 0));
  } else if (isa<func::ReturnOp>(op)) {
    for (Value result : op->getOperands())
      addOutput(findVariable(result), get(result));
  } else if (auto call = dyn_cast<LibmOp>(op)) {
    refuse(op->getLoc(), "it calls '" + call.getCallee() + "'");
  } else if (auto directive = dyn_cast<DirectiveOp>(op)) {
    refuse(op->getLoc(),
           "'" + directive.getName() + "' does not apply to circuits");
  } else if (isa<scf::WhileOp, scf::ForOp>(op)) {
    refuse(op->getLoc(), phase == Phase::Inside
                             ? "it is more than one loop deep"
                             : "it does not count its iterations");
  } else if (isa<CallOpInterface>(op)) {
    refuse(op->getLoc(), "it makes a call");
  } else if (!isa<AssumeOp, CutOp, LLVM::AllocaOp, memref::AllocaOp>(op) &&
             (op->getNumRegions() || !isMemoryEffectFree(op))) {
    refuse(op->getLoc(),
           "it has the operation '" + op->getName().getStringRef() + "'");
  }
}

LogicalResult LoopReader::run() {
  size_t operations = 0;
  function.walk([&](Operation *) { ++operations; });
  if (operations > maxOperations)
    refuse(function.getLoc(),
           "it has more than " + Twine(maxOperations) + " operations");
  if (!function.getBody().hasOneBlock())
    refuse(function.getLoc(), "its function has branches");
  // The ports keep the order of the arguments.
  for (BlockArgument argument : function.getArguments())
    if (getWidth(argument.getType()) && !argument.use_empty())
      get(argument);
  read(function.front());
  if (!circuit.counter)
    refuse(function.getLoc(), "it does not count its iterations");
  if (failure) {
    addOutput(failure->name, load(failure, {}));
    circuit.mayBeInvalid = true;
  }
  return mlir::failure(hasFailed);
}

LogicalResult vhdl::readLoop(func::FuncOp function, Circuit &circuit) {
  return LoopReader(function, circuit).run();
}
