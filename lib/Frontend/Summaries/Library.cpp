//===- Library.cpp - What well-known functions touch ----------------------===//

#include "Library.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/Regex.h"

namespace llvm::nu {

namespace {
/// A pointer among the arguments. With no `bytes`, it is a buffer of MPI's,
/// whose count and type are the arguments at `count` and after it.
struct Parameter {
  unsigned position;
  bool isWrite;
  int64_t bytes;
  unsigned count = 0;
};

struct Signature {
  StringLiteral name;
  unsigned arguments;
  std::initializer_list<Parameter> parameters;
};
} // namespace

/// The larger of Open MPI's and MPICH's.
constexpr int64_t statusBytes = 24;

static const Signature signatures[] = {
    {"clock", 0, {}},
    {"clock_gettime", 2, {{1, true, 16}}},
    {"gettimeofday", 2, {{0, true, 16}, {1, true, 8}}},
    {"time", 1, {{0, true, 8}}},
    {"omp_get_wtime", 0, {}},
    {"MPI_Wtime", 0, {}},
    {"_ZNSt6chrono3_V212steady_clock3nowEv", 0, {}},
    {"_ZNSt6chrono3_V212system_clock3nowEv", 0, {}},
    {"_FortranACpuTime", 0, {}},
    {"_FortranASystemClockCount", 1, {}},
    {"_FortranASystemClockCountMax", 1, {}},
    {"_FortranASystemClockCountRate", 1, {}},
    {"MPI_Allreduce", 6, {{0, false, 0, 2}, {1, true, 0, 2}}},
    {"MPI_Bcast", 5, {{0, true, 0, 1}}},
    {"MPI_Recv", 7, {{0, true, 0, 1}, {6, true, statusBytes}}},
    {"MPI_Send", 6, {{0, false, 0, 1}}},
    {"MPI_Sendrecv",
     12,
     {{0, false, 0, 1}, {5, true, 0, 6}, {11, true, statusBytes}}},
};

/// The size of a basic type of MPI's, or 0.
static int64_t getTypeBytes(const Value *type) {
  // MPICH and its kin have the size in the handle.
  constexpr uint64_t basicTypes = 0x4c00;
  if (const auto *handle = dyn_cast<ConstantInt>(type))
    return handle->getLimitedValue() >> 16 == basicTypes
               ? static_cast<uint8_t>(handle->getLimitedValue() >> 8)
               : 0;
  return StringSwitch<int64_t>(isa<GlobalVariable>(type) ? type->getName() : "")
      .Cases({"ompi_mpi_byte", "ompi_mpi_char"}, 1)
      .Cases({"ompi_mpi_float", "ompi_mpi_int"}, 4)
      .Cases({"ompi_mpi_double", "ompi_mpi_long"}, 8)
      .Default(0);
}

/// Whether `call` prints constant text and numbers.
static bool printsNumbers(const CallBase &call, StringRef name) {
  static const Regex plain("^([^%]|%[-+ #0-9.*hlz]*[%a-gA-Giouxs])*$");
  StringRef text;
  return is_contained({"printf", "puts"}, name) && !call.arg_empty() &&
         getConstantStringInfo(call.getArgOperand(0), text) &&
         plain.match(text) && all_of(call.args(), [&](const Value *argument) {
           return !argument->getType()->isPointerTy() ||
                  getConstantStringInfo(argument, text);
         });
}

std::optional<SmallVector<Touch, 3>> findLibraryTouches(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration() || call.isNoBuiltin())
    return std::nullopt;
  SmallVector<Touch, 3> touches;
  if (printsNumbers(call, callee->getName()))
    return touches;
  const Signature *signature = find_if(signatures, [&](const Signature &known) {
    return known.name == callee->getName() &&
           known.arguments == call.arg_size();
  });
  if (signature == std::end(signatures))
    return std::nullopt;
  for (auto [position, isWrite, bytes, count] : signature->parameters) {
    Touch touch{call.getArgOperand(position), isWrite, bytes};
    if (bytes == 0) {
      touch.count = call.getArgOperand(count);
      touch.bytes = getTypeBytes(call.getArgOperand(count + 1));
    }
    if (!touch.pointer->getType()->isPointerTy() || touch.bytes == 0 ||
        (touch.count && !touch.count->getType()->isIntegerTy()))
      return std::nullopt;
    if (!isa<ConstantPointerNull>(touch.pointer))
      touches.push_back(touch);
  }
  return touches;
}

} // namespace llvm::nu
