//===- Descriptors.h - How flang describes an array at run time -----------===//
//
// A descriptor is the `CFI_cdesc_t` of ISO_Fortran_binding.h. For records it
// ends with the address of a description of their type. flang builds one as a
// value, by `insertvalue`, and stores it to a local variable of its own.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_FRONTEND_FORTRAN_DESCRIPTORS_H
#define NU_LIB_FRONTEND_FORTRAN_DESCRIPTORS_H

#include "llvm/IR/IRBuilder.h"

namespace llvm::nu::descriptor {

/// Nothing unless `type` is that of a descriptor.
std::optional<unsigned> getRank(Type *type);

/// The parts of a descriptor's value, or null where they are not at hand.
Value *getAddress(Value *whole);
Value *getBytes(Value *whole);
Value *getExtent(Value *whole, unsigned dimension);
Value *getStride(Value *whole, unsigned dimension);
Value *setStride(IRBuilder<> &builder, Value *whole, unsigned dimension,
                 Value *stride);
LoadInst *loadExtent(IRBuilder<> &builder, Type *type, Value *home,
                     unsigned dimension);

bool isOfRecords(Value *whole);
/// Whether it is known to be of neither an allocatable array nor a pointer.
bool isFixed(Value *whole);
/// Whether assignment is known to copy the bytes of its elements, and no more.
bool isPlain(Value *whole);
/// Whether its records may have default values.
bool hasDefaults(Value *whole);

/// The one value that the local variable at `home` is ever given, or null.
Value *findValue(Value &home);
/// The value with which an allocatable array or a pointer starts, or null.
Value *findInitialValue(Value &home);
bool isPointer(Value &home);

/// Replaces the loads from descriptors of known value, and erases those that
/// nothing reads.
void forwardAll(Function &function);

} // namespace llvm::nu::descriptor

#endif // NU_LIB_FRONTEND_FORTRAN_DESCRIPTORS_H
