//===- Raiser.h - The state shared by the parts of raising ----------------===//

#ifndef NU_FRONTEND_RAISER_H
#define NU_FRONTEND_RAISER_H

#include "Fortran/Subscripts.h"
#include "Induction.h"
#include "Raise.h"

namespace mlir::nu::raising {

/// A pointer, as `base + offset + sum(subscripts[k] * strides[k])` in bytes.
struct Address {
  llvm::Value *base = nullptr;
  int64_t offset = 0;
  SmallVector<Value> subscripts;
  SmallVector<int64_t, 3> strides;
  /// If `base` stands for all the pointers of a table, the number of this one.
  Value row;

  void add(Value subscript, int64_t stride);
  /// The largest number of bytes that divides every term; zero without terms.
  int64_t getUnit() const;
};

/// Pointers that the nest loads by a subscript, as from a `double **`.
struct RowTable {
  /// One of those loads, which stands for them all.
  llvm::LoadInst *example;
  /// The pointers lie at `base + field + k * stride`.
  llvm::Value *base;
  int64_t field, stride;
  /// `base + field`, once it is needed.
  Value argument;
};

/// A way out of the code raised so far. Of several, exactly one is taken.
struct Exit {
  llvm::BasicBlock *target;
  /// How many edges of the control-flow graph this stands for.
  unsigned edges = 1;
  /// The values of the target's phis.
  SmallVector<Value> phis;
  /// Meaningful only beside other exits.
  Value taken;
};
using Exits = SmallVector<Exit, 2>;

/// Walks a candidate once. After an obstacle it goes on with placeholders, so
/// that only `run` has to look for one.
class Raiser {
public:
  Raiser(llvm::nu::Candidate &candidate, llvm::nu::Preamble &preamble,
         MLIRContext &context);
  std::variant<RaisedCandidate, llvm::nu::Obstacle> run();

private:
  // Raise.cpp
  void refuse(const Twine &reason, StringRef advice = "");
  void moveTo(llvm::Instruction &inst);
  Type getType(llvm::Type *type);
  Value getConstant(TypedAttr value);
  Value getValue(llvm::Value *value);
  Value getLiveIn(llvm::Value *value, unsigned depth = 0);
  Value addArgument(llvm::Value *value, Type type);
  void storeInSlot(Value value, StringRef name);
  void storeLiveOuts();
  void keepWatchedLoads();
  void noteMovedCalls();
  void finish();
  ExactMath exact() { return {builder, loc}; }

  // RaiseControlFlow.cpp
  Exit leave(llvm::BasicBlock *from, llvm::BasicBlock *to);
  bool isReady(const Exit &exit);
  Exits advance(Exits exits);
  Exits raiseBlock(const Exit &entry);
  void raiseStraightCode(llvm::BasicBlock *block, ValueRange phis);
  Exits raiseTerminator(llvm::BasicBlock *block);
  bool skipStridedCopy(llvm::BranchInst &branch);
  void raiseBailout(const llvm::nu::Bailouts::Bailout &bailout);
  Exits raiseCases(llvm::SwitchInst &inst, llvm::SwitchInst::CaseIt next);
  Exits raiseIf(Value condition, function_ref<Exits()> raiseThen,
                function_ref<Exits()> raiseElse);
  Exits raiseLoop(llvm::Loop &loop, const Exit &entry);
  Exits raiseIteration(llvm::Loop &loop, OpenLoop &open);
  SmallVector<llvm::BasicBlock *> findTestBlocks(llvm::Loop &loop);
  Exit raiseTestAndBody(ArrayRef<llvm::BasicBlock *> tests, OpenLoop &open);

  // RaiseArithmetic.cpp
  void raiseInstruction(llvm::Instruction &inst);
  Value raiseOperation(llvm::Instruction &inst, ValueRange operands);
  Value raiseIntrinsic(llvm::IntrinsicInst &call, ValueRange operands);
  Value raiseClassTest(Value value, llvm::FPClassTest classes);

  // RaiseDirectives.cpp
  Value getMarkedValue(llvm::Value *value);
  void raiseDirectives(llvm::Loop &loop, DoOp doOp);
  void raiseMarker(llvm::CallBase &marker);
  StringAttr findStorageName(StringRef name);
  void markOuterIndices();
  void settleDirectives(const DenseSet<Operation *> &erased);

  // RaiseFacts.cpp
  Value repeatForFact(llvm::Value *value, unsigned depth = 0);
  void raiseCondition(const llvm::nu::Directive &assumption);
  void raiseArrayFact(const llvm::nu::Directive &assumption);
  void raiseOuterFacts();

  // RaisePointers.cpp
  Address getAddress(llvm::Value *pointer);
  Value multiply(const Monomial &factors);
  Address getAccessed(llvm::Value *pointer);
  llvm::Value *getNamedBase(llvm::Value *base) const;
  Address raiseOffset(llvm::GEPOperator &gep);
  std::pair<llvm::Value *, int64_t> findBaseAndUnit(llvm::Instruction &choice);
  Value flatten(const Address &address, int64_t unit);
  Value getChosenValue(llvm::Instruction &choice, llvm::Value *option);
  void bindChoice(llvm::Instruction &choice, Value value);
  Value raisePointerComparison(llvm::ICmpInst &test);
  Value raisePointerToInteger(llvm::PtrToIntInst &cast);

  // RaiseRows.cpp
  void findRowTables();
  std::optional<Address> getRowAddress(llvm::Value *pointer);
  Address getWholeAddress(llvm::Value *pointer);
  RowTable *findRowTable(llvm::Value *base);
  Value getTableArgument(RowTable &table);
  void checkRowTables();

  // RaiseTemporaries.cpp
  void findTemporaries();
  void declareTemporaries(llvm::BasicBlock *block);
  void clearTemporary(llvm::CallBase &call);
  void raiseTemporaryAccess(llvm::Instruction &inst, LocalOp array);

  // RaiseMemory.cpp
  std::pair<Value, SmallVector<Value>> getElement(Address address, Type type);
  Value load(const Address &address, Type type);
  void store(Value value, const Address &address);
  void raiseAccess(llvm::Instruction &inst);
  void raiseAtomic(llvm::AtomicRMWInst &update);
  void raiseFill(llvm::MemIntrinsic &fill);
  bool fillWords(llvm::Instruction &fill, ArrayRef<llvm::Value *> factors,
                 Address target, std::optional<Address> source,
                 llvm::Value *byte, llvm::Align alignment);
  void raiseLifetime(llvm::LifetimeIntrinsic &marker);
  void noteAccess(llvm::Value *base, llvm::Instruction &inst, bool isWrite);
  void markDistinctViews();

  llvm::nu::Candidate &candidate;
  llvm::nu::Preamble &preamble;
  std::optional<llvm::nu::FortranSubscripts> fortran;
  RaisedCandidate raised;
  std::optional<llvm::nu::Obstacle> obstacle;

  OpBuilder builder;
  /// Constants and the arithmetic on arguments, which will open the region.
  Block prologue;
  /// Where in the source, and in which loop, the walk is.
  llvm::DebugLoc position;
  Location loc;
  llvm::Loop *currentLoop;

  DenseMap<llvm::Value *, Value> values;
  DenseMap<llvm::Value *, Address> addresses;
  DenseMap<Attribute, Value> constants;
  /// How many of the edges into a block come from code that is skipped.
  DenseMap<llvm::BasicBlock *, unsigned> deadEdges;
  SmallVector<RowTable, 0> rowTables;
  SmallVector<Variable> variables;
  SmallVector<std::pair<DirectiveOp, DoOp>> directives;

  /// A base with the type-based alias tag of an access, and whether it writes.
  using Access = std::tuple<llvm::Value *, llvm::MDNode *, unsigned>;
  llvm::SetVector<Access> accesses;
  /// The base and the pointer of each access. A fill has no one pointer.
  SmallVector<std::pair<llvm::Value *, llvm::Value *>> pointers;
  SmallVector<std::pair<llvm::Value *, ViewOp>> views;
  DenseMap<llvm::Value *, LocalOp> privateArrays, temporaries;
  /// The temporaries that each block declares, with their elements' types.
  DenseMap<llvm::BasicBlock *,
           SmallVector<std::pair<llvm::Instruction *, llvm::Type *>, 1>>
      declarations;
  /// What raised code does without.
  llvm::SmallPtrSet<llvm::Value *, 8> skipped;
};

} // namespace mlir::nu::raising

#endif // NU_FRONTEND_RAISER_H
