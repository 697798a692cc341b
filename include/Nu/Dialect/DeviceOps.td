//===- DeviceOps.td - Kernels and their data ---------------*- tablegen -*-===//

#ifndef NU_DIALECT_DEVICEOPS_TD
#define NU_DIALECT_DEVICEOPS_TD

include "Nu/Dialect/NuBase.td"
include "mlir/Dialect/LLVMIR/LLVMOpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// Host memory, so that the syntax can leave the type out.
def Nu_HostPointer : Type<
    And<[LLVM_AnyPointer.predicate,
         CPred<"::llvm::cast<::mlir::LLVM::LLVMPointerType>($_self)"
               ".getAddressSpace() == 0">]>,
    "pointer to host memory", "::mlir::LLVM::LLVMPointerType">,
    BuildableType<"$_builder.getType<::mlir::LLVM::LLVMPointerType>()">;

def Nu_GridOp : Nu_Op<"grid", [
    RecursiveMemoryEffects, SingleBlock, NoTerminator]> {
  let summary = "a kernel: independent work-items, on a device or on threads";
  let description = [{
    Runs its body for each point from 0 up to the extents, in any order. The
    last dimension is the device's x. `work` is that of `nu.do parallel`.

    The body reaches memory through views, and states with `nu.reads` and
    `nu.writes` which bytes of each base the whole grid touches. What it writes
    may stay on the device until the host announces an access with the same
    operations, or until `nu.write_back`. With `apart`, no byte that it writes
    is reached through two bases.

    ```mlir
    nu.grid [%n] groups [256] work(%cycles) {
    ^bb0(%i: index):
      nu.writes %p[%c0 to %bytes] whole(%true)
      nu.store %zero, %a[%i : index] : f32 -> !nu.view<f32, 1>
    }
    ```

    With `ranges`, there is one extent, in groups of one. The body takes the
    start and the end of a range of it, and is run for ranges that together make
    up the whole. It is code for a CPU, with vectors, threads and scratch.

    A second region, after `shared(bytes)`, has the same effect by way of
    work-group memory, and devices run it instead. Every work-item of every
    group runs it, even beyond the extents. Its arguments are the group's first
    indices, the work-item's indices within the group, and the memory.
  }];
  let arguments = (ins Variadic<Index>:$extents, DenseI64ArrayAttr:$groupSizes,
                       Index:$work, UnitAttr:$apart, UnitAttr:$ranges,
                       OptionalAttr<I64Attr>:$sharedBytes);
  let regions = (region SizedRegion<1>:$region, MaxSizedRegion<1>:$groupRegion);
  let assemblyFormat = [{
    ` ` `[` $extents `]` `groups` $groupSizes `work` `(` $work `)`
    (`apart` $apart^)? (`ranges` $ranges^)? attr-dict-with-keyword $region
    (`shared` `(` $sharedBytes^ `)` $groupRegion)?
  }];
  let hasRegionVerifier = 1;
}

def Nu_SyncOp : Nu_Op<"sync"> {
  let summary = "a barrier in the second region of a `nu.grid`";
  let assemblyFormat = "attr-dict";
  let hasVerifier = 1;
}

def Nu_ReadsOp : Nu_Op<"reads"> {
  let summary = "the bytes that a grid, or the host code that follows, may read";
  let description = [{
    With `slice(%first, %end, %step)`, the work-items whose first index is `i`
    stay within the bytes from `first + i * step` up to `end + i * step`. The
    runtime can then stream the grid, or share it among devices. What a grid
    reads of one base travels as one interval, but for the reads that are `far`.
  }];
  let arguments = (ins Nu_HostPointer:$base, Index:$begin, Index:$end,
                       Variadic<Index>:$slice, UnitAttr:$far);
  let assemblyFormat = [{
    $base `[` $begin `to` $end `]` (`slice` `(` $slice^ `)`)? (`far` $far^)?
    attr-dict
  }];
  let hasVerifier = 1;
}

def Nu_WritesOp : Nu_Op<"writes"> {
  let summary = "the bytes that a grid, or the host code that follows, may write";
  let description = [{
    If `whole` holds, their old values are dead, apart from what a `nu.reads`
    has named before. The slice is as for `nu.reads`.
  }];
  let arguments = (ins Nu_HostPointer:$base, Index:$begin, Index:$end,
                       I1:$whole, Variadic<Index>:$slice);
  let assemblyFormat = [{
    $base `[` $begin `to` $end `]` `whole` `(` $whole `)`
    (`slice` `(` $slice^ `)`)? attr-dict
  }];
  let hasVerifier = 1;
}

def Nu_WriteBackOp : Nu_Op<"write_back"> {
  let summary = "brings all memory back, for code that announces no access";
  let description = [{ `resident` includes what the user keeps on a device. }];
  let arguments = (ins UnitAttr:$resident);
  let assemblyFormat = "(`resident` $resident^)? attr-dict";
}

def Nu_CanOffloadOp : Nu_Op<"can_offload"> {
  let summary = "whether kernels are to run, given whether that pays";
  let description = [{
    On the CPU target, the operand. For a device, `NU_EAGER` overrides it, and
    the caller must have the default rounding and flush modes, as devices do.
  }];
  let arguments = (ins I1:$pays);
  let results = (outs I1:$result);
  let assemblyFormat = "$pays attr-dict";
}

def Nu_RepaysOp : Nu_Op<"repays", [SingleBlock, NoTerminator,
                                   NoRegionArguments]> {
  let summary = "whether a device would beat the host, transfers included";
  let description = [{
    `fills` tells whether the kernels have enough work-items to be fast, and
    `cycles` is the host's time. The body holds a `nu.reads` or `nu.writes` for
    each array, with a rough interval. On the CPU target the result is `fills`.
  }];
  let arguments = (ins I1:$fills, Index:$cycles, Index:$launches);
  let results = (outs I1:$result);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $fills `cycles` `(` $cycles `)` `launches` `(` $launches `)`
    attr-dict-with-keyword $region
  }];
  let hasRegionVerifier = 1;
}

def Nu_CanCopyOp : Nu_Op<"can_copy"> {
  let summary = "whether bytes that the source may never touch can be read";
  let description = [{ Always true on the CPU target, which copies nothing. }];
  let arguments = (ins Nu_HostPointer:$base, Index:$begin, Index:$end);
  let results = (outs I1:$result);
  let assemblyFormat = "$base `[` $begin `to` $end `]` attr-dict";
}

#endif // NU_DIALECT_DEVICEOPS_TD
