//===- SourceNames.cpp - The user's names for LLVM's values ---------------===//

#include "SourceNames.h"

#include "Fortran/Fortran.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"

namespace llvm::nu {

constexpr StringLiteral nameKind = "nu.name";

namespace {
/// An expression in the user's words.
struct Expression {
  std::string text;
  const DIType *type = nullptr;
  /// Whether it is a variable of a function that was inlined.
  bool isInlined = false;
};

/// Describes the values of one function.
class Describer {
public:
  explicit Describer(const Function *user)
      : user(user), isInFortran(user && isFortran(*user->getParent())) {}

  Expression describe(Value *value, unsigned depth = 0) const;
  /// What lies `offset` bytes from `base`. An array that is described by a
  /// descriptor there is not entered.
  Expression describeMemory(Value *base, int64_t offset, StringRef arrow,
                            unsigned depth = 0, StringRef subscript = "") const;
  const DIGlobalVariableExpression *findGlobal(Value *base,
                                               int64_t offset) const;

private:
  Expression describeGlobal(Constant &address) const;
  Expression selectField(Expression object, int64_t offset,
                         StringRef separator) const;

  const Function *user;
  bool isInFortran;
};
} // namespace

static const Function *getUser(Value *value) {
  if (auto *inst = dyn_cast<Instruction>(value))
    return inst->getFunction();
  auto *argument = dyn_cast<Argument>(value);
  return argument ? argument->getParent() : nullptr;
}

static const DIType *stripQualifiers(const DIType *type) {
  while (const auto *derived = dyn_cast_or_null<DIDerivedType>(type)) {
    if (derived->getTag() == dwarf::DW_TAG_pointer_type)
      break;
    type = derived->getBaseType();
  }
  return type;
}

static const DICompositeType *getArrayType(const DIType *type) {
  const auto *array = dyn_cast_or_null<DICompositeType>(stripQualifiers(type));
  return array && array->getTag() == dwarf::DW_TAG_array_type ? array : nullptr;
}

static int64_t getOffset(const DIGlobalVariableExpression *variable) {
  int64_t offset = 0;
  return variable->getExpression()->extractIfOffset(offset) ? offset : 0;
}

/// Several variables may hold one value. The best is the least inlined, then a
/// parameter, then the first to be given the value in its own block.
static Expression findVariable(Value *value) {
  auto *inst = dyn_cast<Instruction>(value);
  if (MDNode *name = inst ? inst->getMetadata(nameKind) : nullptr)
    return {cast<MDString>(name->getOperand(0))->getString().str()};
  SmallVector<DbgVariableRecord *> records;
  findDbgUsers(value, records);
  erase_if(records, [&](DbgVariableRecord *record) {
    bool isOwnThis = record->getVariable()->isObjectPointer() &&
                     !record->getDebugLoc().getInlinedAt();
    // clang calls the private copies of OpenMP artificial.
    StringRef name = record->getVariable()->getName();
    bool isPrivateCopy =
        !name.empty() && isAlpha(name.front()) && name != "this";
    return (record->getVariable()->isArtificial() && !isOwnThis &&
            !isPrivateCopy) ||
           record->getExpression()->isComplex();
  });
  if (records.empty())
    return {};
  auto rank = [&](DbgVariableRecord *record) {
    DILocalVariable *variable = record->getVariable();
    return std::tuple(record->getDebugLoc().getInlinedAt() != nullptr,
                      inst && inst->getParent() != record->getParent(),
                      record->isDbgAssign(), !variable->isParameter(),
                      variable->getLine(), variable->getName());
  };
  DbgVariableRecord *best = *min_element(
      records, [&](auto *a, auto *b) { return rank(a) < rank(b); });
  return {best->getVariable()->getName().str(), best->getVariable()->getType(),
          best->getDebugLoc().getInlinedAt() != nullptr};
}

/// The variable `offset` bytes into a global. Each procedure has its own names
/// for the members of a common block.
const DIGlobalVariableExpression *Describer::findGlobal(Value *base,
                                                        int64_t offset) const {
  SmallVector<DIGlobalVariableExpression *> variables;
  if (auto *global = dyn_cast<GlobalVariable>(base))
    global->getDebugInfo(variables);
  erase_if(variables, [&](auto *variable) {
    return getOffset(variable) > std::max<int64_t>(offset, 0);
  });
  auto rank = [&](const DIGlobalVariableExpression *variable) {
    auto *block =
        dyn_cast_or_null<DICommonBlock>(variable->getVariable()->getScope());
    return std::pair(user && block &&
                         block->getScope() == user->getSubprogram(),
                     getOffset(variable));
  };
  auto *best = max_element(variables,
                           [&](auto *a, auto *b) { return rank(a) < rank(b); });
  return best == variables.end() ? nullptr : *best;
}

Expression Describer::describeGlobal(Constant &address) const {
  int64_t offset = 0;
  Value *base = user ? GetPointerBaseWithConstantOffset(&address, offset,
                                                        user->getDataLayout())
                     : &address;
  if (const auto *found = findGlobal(base, offset))
    return {found->getVariable()->getName().str(),
            found->getVariable()->getType()};
  // A module's variable that another file defines is `_QMmoduleEname`.
  StringRef name = base->getName();
  return {(name.starts_with("_Q") ? name.rsplit('E').second : name).str()};
}

/// Follows arrays and fields down to the scalar `offset` bytes into `object`.
Expression Describer::selectField(Expression object, int64_t offset,
                                  StringRef separator) const {
  const auto *type =
      dyn_cast_or_null<DICompositeType>(stripQualifiers(object.type));
  if (!type || type->getRawDataLocation())
    return object;
  if (type->getTag() == dwarf::DW_TAG_array_type)
    return selectField({object.text, type->getBaseType()}, offset, ".");
  int64_t size = type->getSizeInBits() / 8;
  if (size == 0)
    return object;
  offset = mod(offset, size);
  auto elements = to_vector(type->getElements());
  for (const DINode *element : reverse(elements)) {
    const auto *field = dyn_cast<DIDerivedType>(element);
    if (!field || field->isStaticMember() ||
        !is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance},
                      field->getTag()))
      continue;
    int64_t start = field->getOffsetInBits() / 8;
    if (start > offset)
      continue;
    // The standard library's insides mean nothing to the user.
    StringRef name = field->getName();
    if (name.starts_with("_M_") || name.starts_with("__"))
      return {object.text};
    if (!name.empty())
      object.text += ((isInFortran ? "%" : separator) + name).str();
    return selectField({object.text, field->getBaseType()}, offset - start,
                       name.empty() ? separator : ".");
  }
  return object;
}

Expression Describer::describeMemory(Value *base, int64_t offset,
                                     StringRef arrow, unsigned depth,
                                     StringRef subscript) const {
  Expression object = describe(base, depth);
  if (object.text.empty())
    return {};
  object.text += subscript;
  const auto *pointer =
      dyn_cast_or_null<DIDerivedType>(stripQualifiers(object.type));
  const DICompositeType *array = getArrayType(object.type);
  if (array && isa<LoadInst>(base))
    object.type = array->getBaseType();
  // A reference has the type of its object, as a variable in memory does.
  if (!pointer || isa<GlobalVariable, AllocaInst>(base))
    return selectField(object, offset, ".");
  return selectField({object.text, pointer->getBaseType()}, offset, arrow);
}

Expression Describer::describe(Value *value, unsigned depth) const {
  constexpr unsigned maxIndirections = 4;
  if (auto *constant = dyn_cast<Constant>(value))
    return value->getType()->isPointerTy() ? describeGlobal(*constant)
                                           : Expression();
  Expression variable = findVariable(value);
  auto *load = dyn_cast<LoadInst>(value);
  if ((!variable.text.empty() && !variable.isInlined) || !load ||
      depth == maxIndirections)
    return variable;
  int64_t offset = 0;
  Value *record = GetPointerBaseWithConstantOffset(
      load->getPointerOperand(), offset, load->getDataLayout());
  if (int64_t start = findCommonMember(record, offset, *load->getFunction()))
    return describeGlobal(*ConstantExpr::getGetElementPtr(
        Type::getInt8Ty(load->getContext()), cast<Constant>(record),
        ConstantInt::get(Type::getInt64Ty(load->getContext()), start)));
  Value *base = getUnderlyingObject(record);
  Expression place = base == record
                         ? describeMemory(base, offset, "->", depth + 1)
                         : describeMemory(base, offset, ".", depth + 1, "[]");
  return place.text.empty() ? variable : place;
}

static std::string dropThis(StringRef name) {
  name.consume_front("this->");
  return name.str();
}

std::string getSourceName(Value *value) {
  return dropThis(Describer(getUser(value)).describe(value).text);
}

std::string getArrayName(Value *base, int64_t offset, const Function &user) {
  return dropThis(Describer(&user).describeMemory(base, offset, ".").text);
}

std::string getVariableName(Value *pointer, const Function &user) {
  return Describer(&user).describe(pointer).text;
}

void setSourceName(Instruction &inst, StringRef name) {
  LLVMContext &context = inst.getContext();
  inst.setMetadata(nameKind,
                   MDNode::get(context, MDString::get(context, name)));
}

bool hasSourceName(const Instruction &inst) {
  return inst.hasMetadata(nameKind);
}

static int64_t getElementBytes(const DICompositeType *array) {
  const DIType *element = array ? array->getBaseType() : nullptr;
  return element ? element->getSizeInBits() / 8 : 0;
}

int64_t getElementBytes(Value *base) {
  return getElementBytes(
      getArrayType(Describer(getUser(base)).describe(base).type));
}

int64_t findCommonMember(Value *base, int64_t offset, const Function &user) {
  const auto *member = isa<GlobalVariable>(base)
                           ? Describer(&user).findGlobal(base, offset)
                           : nullptr;
  return member ? getOffset(member) : 0;
}

FortranShape getFortranShape(Value *base, const Function &user) {
  const DICompositeType *array =
      getArrayType(Describer(&user).describe(base).type);
  FortranShape shape;
  int64_t stride = getElementBytes(array);
  for (const DINode *element : array ? array->getElements() : DINodeArray()) {
    const auto *range = dyn_cast<DISubrange>(element);
    if (!range)
      return {};
    auto *lower = dyn_cast_if_present<ConstantInt *>(range->getLowerBound());
    auto *count = dyn_cast_if_present<ConstantInt *>(range->getCount());
    shape.lowerBounds.push_back(lower ? lower->getSExtValue()
                                      : !range->getRawLowerBound());
    if (stride > 0)
      shape.strides.insert(shape.strides.begin(), stride);
    stride *= count ? count->getSExtValue() : 0;
  }
  return shape;
}

bool isHeldBy(Value *value, StringRef name) {
  SmallVector<DbgVariableRecord *> records;
  if (!isa<Constant>(value))
    findDbgUsers(value, records);
  return any_of(records, [&](DbgVariableRecord *record) {
    return record->getVariable()->getName() == name;
  });
}

bool hasPlainVariable(const Function &function, StringRef name) {
  for (const Instruction &inst : instructions(function))
    for (DbgVariableRecord &record : filterDbgVars(inst.getDbgRecordRange()))
      if (record.getVariable()->getName() == name &&
          !isa_and_nonnull<DIDerivedType>(
              stripQualifiers(record.getVariable()->getType())))
        return true;
  return false;
}

static bool isInStandardLibrary(const DIScope *scope) {
  StringRef outermost;
  for (; scope; scope = scope->getScope())
    if (isa<DINamespace>(scope))
      outermost = scope->getName();
  return outermost == "std" || outermost == "__gnu_cxx";
}

bool isInStandardLibrary(const DILocation &loc) {
  return isInStandardLibrary(loc.getScope());
}

const DILocation *findUserLocation(const DILocation *loc) {
  while (loc && loc->getInlinedAt() && isInStandardLibrary(*loc))
    loc = loc->getInlinedAt();
  return loc;
}

bool isAllStandardLibrary(const Function &function) {
  SetVector<const Function *> reached;
  reached.insert(&function);
  for (unsigned i = 0; i < reached.size(); ++i) {
    const Function *next = reached[i];
    // Placement `new` is in no namespace, and clang's helpers have no lines.
    if (const DISubprogram *code = next->getSubprogram();
        code ? !isInStandardLibrary(code) &&
                   !code->getName().starts_with("operator new")
             : i == 0)
      return false;
    for (const Instruction &inst : instructions(next))
      if (const auto *call = dyn_cast<CallBase>(&inst))
        if (const Function *callee = call->getCalledFunction();
            callee && !callee->isDeclaration())
          reached.insert(callee);
  }
  return true;
}

/// A C++ function's name without its types, which can fill a screen.
static std::string getShortName(StringRef symbol) {
  std::string mangled = symbol.str();
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(mangled.c_str()) || !demangler.isFunction())
    return mangled;
  std::unique_ptr<char, decltype(&free)> name(
      demangler.getFunctionName(nullptr, nullptr), free);
  StringRef text = name.get();
  std::string kept;
  for (unsigned depth = 0; !text.empty(); text = text.drop_front()) {
    if (depth == 0 && text.starts_with("operator"))
      return kept + text.str();
    depth += text.front() == '<';
    if (depth == 0)
      kept += text.front();
    depth -= depth > 0 && text.front() == '>';
  }
  return kept;
}

std::string getFunctionName(StringRef symbol, bool isInFortran) {
  if (!isInFortran)
    return getShortName(symbol);
  // Procedures are `name_`, or `_QMmodulePname`.
  return (symbol.starts_with("_Q") ? symbol.rsplit('P').second
                                   : symbol.drop_back(symbol.ends_with("_")))
      .str();
}

std::string describeCall(const CallBase &call) {
  if (call.isInlineAsm())
    return "it has inline assembly";
  if (call.isIndirectCall())
    return "it calls through a pointer";
  StringRef name = call.getCalledOperand()->getName();
  name.consume_front("llvm.");
  if (name.starts_with("__kmpc_fork") ||
      name.starts_with("__kmpc_for_static") ||
      name.starts_with("__kmpc_dispatch") ||
      name == "__kmpc_global_thread_num" || name == "__kmpc_barrier")
    return "it holds OpenMP loops, which are optimised one by one";
  if (name.consume_front("__kmpc_"))
    return "it has an OpenMP construct that Nu does not model ('" + name.str() +
           "')";
  if (isFortran(*call.getModule())) {
    if (name.starts_with("_FortranAio"))
      return "it does input or output";
    if (name.consume_front("_FortranA"))
      return "it calls flang's library for '" + name.str() + "'";
  }
  return "it calls '" + getFunctionName(name, isFortran(*call.getModule())) +
         "'";
}

} // namespace llvm::nu
