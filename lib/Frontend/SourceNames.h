//===- SourceNames.h - The user's names for LLVM's values -----------------===//
//
// Names come from debug information, and are empty where it has none.
//
//===----------------------------------------------------------------------===//

#ifndef NU_FRONTEND_SOURCENAMES_H
#define NU_FRONTEND_SOURCENAMES_H

#include "llvm/IR/InstrTypes.h"

namespace llvm::nu {

/// The variable that holds `value`, or the place that it was loaded from.
std::string getSourceName(Value *value);

/// The array at `base`, followed by the field that lies `offset` bytes into its
/// elements if they are records: `a`, `p.x`, `s->data`.
std::string getArrayName(Value *base, int64_t offset, const Function &user);

/// The variable that lies at `pointer`.
std::string getVariableName(Value *pointer, const Function &user);

/// Names a value that Nu has added.
void setSourceName(Instruction &inst, StringRef name);
bool hasSourceName(const Instruction &inst);

/// The size of the elements of the Fortran array at `base`, or 0.
int64_t getElementBytes(Value *base);

/// Where the member that holds `offset` starts, if `base` is a common block.
int64_t findCommonMember(Value *base, int64_t offset, const Function &user);

struct FortranShape {
  /// In bytes and longest first, as far out as they are constant.
  SmallVector<int64_t> strides;
  /// Zero for those that only the run knows, which are folded into the base.
  SmallVector<int64_t> lowerBounds;
};
FortranShape getFortranShape(Value *base, const Function &user);

/// Whether a variable called `name` holds `value`.
bool isHeldBy(Value *value, StringRef name);

/// Whether `function` has a variable called `name` that is not a pointer.
bool hasPlainVariable(const Function &function, StringRef name);

/// Whether `loc` is in a function of C++'s standard library.
bool isInStandardLibrary(const DILocation &loc);

/// `loc`, or the user's call of the library code that it is in.
const DILocation *findUserLocation(const DILocation *loc);

/// Whether `function` and all that it calls in this module are the library's.
bool isAllStandardLibrary(const Function &function);

/// The name in the source of the function with `symbol`.
std::string getFunctionName(StringRef symbol, bool isInFortran);

/// "it calls 'puts'".
std::string describeCall(const CallBase &call);

} // namespace llvm::nu

#endif // NU_FRONTEND_SOURCENAMES_H
