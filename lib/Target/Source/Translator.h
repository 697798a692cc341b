//===- Translator.h - From operations to statements -----------------------===//
//
// Each result that is not trivial gets a temporary, and each operation on
// vectors an assignment for all lanes. Making that pleasant to read is left to
// the passes of Tidy.h.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_TARGET_SOURCE_TRANSLATOR_H
#define NU_LIB_TARGET_SOURCE_TRANSLATOR_H

#include "Exposure.h"
#include "Expressions.h"
#include "Speculation.h"

#include "Nu/Dialect/NuOps.h"
#include "Nu/Target/Identifiers.h"
#include "Nu/Target/Source.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/ScopedHashTable.h"

namespace mlir::nu::source {

/// A record, or a vector whose lanes are unrelated, has an expression for each
/// part. Any other value has one, in which a vector may use the lane variable.
using Parts = SmallVector<const Expr *, 1>;

/// The type of `type`'s lanes. `Void` if source has no such type.
Scalar getScalar(Type type);
/// 0 unless `type` is a vector.
int64_t getLanes(Type type);

/// A type as it lies in the memory of a 64-bit machine.
struct Layout {
  explicit Layout(Type type);
  /// The offset and type of each scalar in `type`.
  static SmallVector<std::pair<int64_t, Scalar>> listScalars(Type type);
  static int64_t getFieldOffset(LLVM::LLVMStructType record, size_t field);
  /// The cells of an array that can hold it.
  Scalar getCellType() const {
    return onlyType.value_or(getIntegerType(alignment));
  }

  int64_t bytes = 0, alignment = 1, scalars = 0;
  std::optional<Scalar> onlyType;
  bool isKnown = true;
};

inline bool isWeak(LLVM::Linkage linkage) {
  return linkage == LLVM::Linkage::Weak || linkage == LLVM::Linkage::ExternWeak;
}

inline bool hasLine(Operation *op) {
  auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
  return place && place.getLine() != 0;
}

/// What the user calls a function or a global.
template <typename SymbolOp>
std::string getName(SymbolOp op) {
  StringRef name = getSourceName(op.getLoc());
  return (name.empty() ? op.getSymName() : name).str();
}

class BlockTranslator;

class Translator {
public:
  Translator(Program &program, Expressions &exprs, ModuleOp module,
             Language language)
      : program(program), exprs(exprs), module(module), language(language),
        symbols(module), exposure(module), speculated(findSpeculated(module)) {}

  LogicalResult run();

  /// Reports the first thing that source cannot express, as in "it has a ...".
  void refuse(const Twine &reason);

private:
  friend class BlockTranslator;
  using Known =
      llvm::ScopedHashTable<std::pair<const Expr *, int64_t>, const Expr *>;

  // TranslateModule.cpp
  Function *getFunction(LLVM::LLVMFuncOp op);
  Function *getLibraryFunction(StringRef name, Scalar result,
                               ArrayRef<Scalar> parameters);
  void addParameters(LLVM::LLVMFuncOp op, Function &function);
  void translateBody(LLVM::LLVMFuncOp op);
  Function *getCallee(LLVM::CallOp call);
  void translateComplexCall(LLVM::CallOp call, Function *function,
                            SmallVector<const Expr *> arguments);
  void translateCall(LLVM::CallOp call);
  const Expr *callLibrary(StringRef name, Scalar result,
                          ArrayRef<const Expr *> arguments);
  const Expr *callMath(StringRef name, Scalar result,
                       ArrayRef<const Expr *> arguments);

  // TranslateValues.cpp
  Statement &append(Statement statement);
  void assign(const Expr *target, const Expr *value, int64_t lanes = 0);
  const Expr *addTemporary(Scalar type, int64_t lanes, StringRef name);
  const Expr *save(const Expr *expr, int64_t lanes = 0, StringRef name = "");
  const Expr *simplify(const Expr *expr, int64_t lanes = 0,
                       StringRef name = "");
  void define(Value value, const Expr *expr);
  Parts getParts(Value value);
  const Expr *get(Value value);
  Parts getConstant(Attribute attribute, Type type);
  void bind(ValueRange names, ValueRange sources);
  void declare(ValueRange variables);
  void assignAll(ValueRange variables, ValueRange values);
  bool translateValue(Operation *op);
  void translate(Operation *op);

  // TranslateArithmetic.cpp
  const Expr *translateArithmetic(Operation *op,
                                  ArrayRef<const Expr *> operands);
  const Expr *translateConversion(Operation *op, const Expr *operand);
  const Expr *translateWideProduct(Operation *op);
  const Expr *compare(LLVM::ICmpPredicate predicate, const Expr *a,
                      const Expr *b);
  const Expr *compare(LLVM::FCmpPredicate predicate, const Expr *a,
                      const Expr *b);
  const Expr *classify(const Expr *real, unsigned classes);
  bool translateElementwise(Operation *op);

  // TranslateLanes.cpp
  struct Pick {
    Value vector;
    int64_t lane;
  };
  const Expr *getLane(Value vector, int64_t lane);
  const Expr *gather(ArrayRef<const Expr *> lanes);
  const Expr *findRamp(ArrayRef<const Expr *> lanes);
  const Expr *findInterleaving(ArrayRef<Pick> wanted);
  const Expr *findWindow(ArrayRef<Pick> wanted);
  void translateShuffle(vector::ShuffleOp shuffle);
  void translateReduction(vector::ReductionOp reduction);
  bool translateLanes(Operation *op);
  void accessLanes(Value addresses, Value mask, const Expr *vector,
                   bool isStore);
  bool translatePointerLanes(Operation *op);

  // TranslateMemory.cpp
  /// A pointer and the bytes from it.
  struct Place {
    Variable *array;
    const Expr *bytes;
  };
  /// In cells of `array`.
  struct View {
    Variable *array;
    const Expr *offset;
    SmallVector<const Expr *> strides;
  };
  Scalar findCellType(Value pointer);
  Variable *addPointer(const Expr *address, Scalar cells, StringRef name);
  Place getPlace(Value pointer);
  const Expr *getAddress(Place place);
  const Expr *getAddress(Place place, Scalar cells);
  const Expr *getElement(Place place, int64_t offset, Scalar type,
                         bool isVolatile);
  template <typename Access>
  const Expr *getElement(Access access, int64_t lanes);
  void translateView(ViewOp op);
  void translateLocal(LocalOp local);
  void translateStore(StoreOp store);
  void translateOffset(LLVM::GEPOp op);
  bool translateMemory(Operation *op);

  // TranslateStack.cpp
  void align(Variable &array, int64_t alignment, Operation *owner);
  void declareHeapArrays(LLVM::LLVMFuncOp function);
  void release(Variable *block);
  void allocateOnHeap(LLVM::AllocaOp op, Variable *block, const Expr *bytes);
  void translateAlloca(LLVM::AllocaOp op);

  // TranslateGlobals.cpp
  /// The scalars that are not zero, by their offsets.
  using Contents = std::map<int64_t, const Expr *>;
  static void addScalars(Contents &contents, int64_t start, Type type,
                         ArrayRef<const Expr *> scalars);
  void evaluate(Value value);
  void addValue(Contents &contents, int64_t start, Value value);
  void addAttribute(Contents &contents, int64_t start, Attribute value,
                    Type type);
  const Expr *getFixedAddress(Place place);
  Contents getContents(LLVM::GlobalOp op);
  Parts packCells(const Contents &contents, const Variable &array);
  bool needsOneAddress(LLVM::GlobalOp op);
  void refuseSecondAddress(Operation *symbol, const Twine &name);
  void chooseLinkage(LLVM::GlobalOp op, Global &global);
  Variable *getGlobal(LLVM::GlobalOp op);

  // TranslateControlFlow.cpp
  Statements collect(function_ref<void()> fill);
  void translateOps(Block &block);
  void translateLoop(DoOp loop, unsigned level);
  void translateFor(scf::ForOp loop);
  Statement buildLoop(Value index, StringRef name, ArrayRef<Value> bounds,
                      function_ref<void()> fill);
  void translateIf(scf::IfOp branch);
  void translateWhile(scf::WhileOp loop);
  bool translateControlFlow(Operation *op);

  // TranslateBlocks.cpp
  void translateExit(Operation *op);
  void translateBlocks(Region &body);

  Program &program;
  Expressions &exprs;
  ModuleOp module;
  Language language;
  SymbolTable symbols;
  Exposure exposure;
  DenseSet<Operation *> speculated;
  llvm::StringMap<Function *> functions;
  DenseMap<Operation *, Variable *> globals;
  SmallVector<LLVM::LLVMFuncOp> waiting;

  DenseMap<Value, Parts> values;
  DenseMap<Value, Place> places;
  DenseMap<Value, View> views;
  DenseMap<Value, Scalar> cellTypes;
  /// For the result of a shuffle, where each lane first came from.
  DenseMap<Value, SmallVector<Pick>> picks;
  /// What is at hand in a variable, by expression and number of lanes.
  Known known;
  /// A call of this stands for its arguments, interleaved, in `known`.
  Function interleaving{{.loc = module.getLoc()}};

  Statements *statements = nullptr;
  /// What the function starts with.
  Statements onEntry;
  llvm::MapVector<Operation *, Variable *> heapArrays;
  Operation *current = nullptr;
  bool isGuarded = false, isOnThreads = false, hasFailed = false;
};

} // namespace mlir::nu::source

#endif // NU_LIB_TARGET_SOURCE_TRANSLATOR_H
