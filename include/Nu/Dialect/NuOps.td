//===- NuOps.td - Operations of the nu dialect -------------*- tablegen -*-===//

#ifndef NU_DIALECT_NUOPS_TD
#define NU_DIALECT_NUOPS_TD

include "Nu/Dialect/NuBase.td"
include "mlir/Dialect/LLVMIR/LLVMOpBase.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

def Nu_DoOp : Nu_Op<"do", [
    AttrSizedOperandSegments, RecursiveMemoryEffects, SingleBlock, NoTerminator,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmBlockArgumentNames"]>]> {
  let summary = "a nest of counted loops";
  let description = [{
    Each index starts at its lower bound and moves by its step while it is
    short of the upper bound: below it for a positive step, above it for a
    negative one. Comparisons are signed, an index never wraps, and a step of
    zero is undefined. The first index is the outermost. All indices have one
    type, `index` by default.

    ```mlir
    nu.do %i = %c0 to %n step %c1, %j = %m to %c0 step %minus2 : i32 {
      ...
    }
    ```

    Schedules name a loop by its label, which is the name of its index unless
    `as "label"` follows the step.

    `nu.do parallel` may run the iterations of its first index on several
    threads. `work(%cycles)` estimates the whole nest's time on one, so that
    short nests can stay there. A parallel nest inside another runs on one
    thread.
  }];
  let arguments = (ins Variadic<AnySignlessIntegerOrIndex>:$lowerBounds,
                       Variadic<AnySignlessIntegerOrIndex>:$upperBounds,
                       Variadic<AnySignlessIntegerOrIndex>:$steps,
                       Optional<Index>:$work,
                       StrArrayAttr:$labels,
                       UnitAttr:$parallel);
  let regions = (region SizedRegion<1>:$region);
  let skipDefaultBuilders = 1;
  let builders = [
    OpBuilder<(ins "::mlir::Value":$lowerBound, "::mlir::Value":$upperBound,
                   "::mlir::Value":$step, "::llvm::StringRef":$label)>
  ];
  let extraClassDeclaration = [{
    unsigned getDepth() { return getSteps().size(); }
    ::mlir::BlockArgument getIndex(unsigned level = 0) {
      return getBody()->getArgument(level);
    }
    ::llvm::StringRef getLabel(unsigned level = 0) {
      return ::llvm::cast<::mlir::StringAttr>(getLabels()[level]).getValue();
    }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
}

def Nu_RegionOp : Nu_Op<"region", [
    RecursiveMemoryEffects, SingleBlock, NoTerminator, NoRegionArguments]> {
  let summary = "code that is modelled and scheduled as a whole";
  let description = [{
    Runs its body once. Values from outside are the model's parameters.
  }];
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "attr-dict-with-keyword $region";
}

def Nu_RequireOp : Nu_Op<"require"> {
  let summary = "a condition for the run-time guard";
  let description = [{
    The scheduled form of the enclosing `nu.region` runs only if the condition
    holds every time that control reaches this operation. A front end states
    with it what it needed to raise a loop, such as that an unsigned index does
    not wrap. Outside a region it does nothing.
  }];
  let arguments = (ins I1:$condition);
  let assemblyFormat = "$condition attr-dict";
}

def Nu_FallbackOp : Nu_Op<"fallback", [
    RecursiveMemoryEffects, SingleBlock, NoTerminator, NoRegionArguments]> {
  let summary = "a region as it was written";
  let description = [{
    Follows the scheduled form of a `nu.region`, and runs the original body
    unless that form has run.
  }];
  let arguments = (ins I1:$done);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "`unless` $done attr-dict-with-keyword $region";
}

//===----------------------------------------------------------------------===//
// Directives
//===----------------------------------------------------------------------===//

def Nu_DirectiveOp : Nu_Op<"directive"> {
  let summary = "asks for a transformation of the loop that follows";
  let description = [{
    The directive nearest to the loop applies first. One that cannot be honoured
    is an error, also when it reaches the lowering.

    ```mlir
    nu.directive parallel
    nu.directive tile(32, 64)
    nu.directive varies(%radius : i32 in 1, 2, 3)
    nu.do ...
    ```
  }];
  let arguments = (ins StrAttr:$name,
                       Optional<AnySignlessIntegerOrIndex>:$value,
                       DenseI64ArrayAttr:$numbers,
                       StrArrayAttr:$names);
  let builders = [
    OpBuilder<(ins "::llvm::StringRef":$name,
                   "::llvm::ArrayRef<int64_t>":$numbers,
                   CArg<"::llvm::ArrayRef<::llvm::StringRef>", "{}">:$names,
                   CArg<"::mlir::Value", "{}">:$value)>
  ];
  let extraClassDeclaration = [{
    ::llvm::SmallVector<::llvm::StringRef> getNameList();
    /// The next loop in its block. Null if a store or a region comes first.
    DoOp getLoop();
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Nu_AssumeOp : Nu_Op<"assume"> {
  let summary = "a fact that the user vouches for";
  let description = [{
    A condition holds every time that control reaches the operation. It becomes
    part of the guard, so a false one only makes the original nest run.

    The other facts are taken on trust. They stand directly in a `nu.region`,
    hold throughout it, and are about all that it reaches from the bases of the
    views. `noalias`: what is written through one is reached through no other.
    `distinct`: no two elements of one array are equal. `nonnegative`: no
    element that is read is below zero.

    ```mlir
    nu.assume %large
    nu.assume noalias(%a, %b : !nu.view<f64, 1>, !nu.view<f64, 1>)
    nu.assume distinct(%index : !nu.view<i32, 1>)
    ```
  }];
  let arguments = (ins StrAttr:$fact, Variadic<AnyType>:$values);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Nu_CutOp : Nu_Op<"cut"> {
  let summary = "the end of a statement of the source";
  let description = [{
    `nu.cut 2` in the body of a loop, or in the first arm of an `scf.if`, is
    where `distribute(2)` or `distribute_if(2)` splits it. Without one, each
    operation that stores counts as a statement.
  }];
  let arguments = (ins I64Attr:$statement);
  let assemblyFormat = "$statement attr-dict";
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

def Nu_ViewOp : Nu_Op<"view", [Pure, AttrSizedOperandSegments]> {
  let summary = "sees the memory at a pointer as an array";
  let description = [{
    Element `[i, j]` lies at `base + offset + i * strides[0] + j * strides[1]`,
    all in bytes. Views of one base may overlap in any way: each field of an
    array of records has its own.

    `noalias` states that, within a `nu.region`, what is reached from this base
    is reached from no other. The name appears in reports and schedules.

    ```mlir
    %y = nu.view "points" %p offset [8] strides [%row, 24] : !nu.view<f64, 2>
    ```
  }];
  let arguments = (ins LLVM_AnyPointer:$base,
                       Variadic<Index>:$dynamicOffset,
                       DenseI64ArrayAttr:$staticOffset,
                       Variadic<Index>:$dynamicStrides,
                       DenseI64ArrayAttr:$staticStrides,
                       StrAttr:$name,
                       UnitAttr:$noalias);
  let results = (outs Nu_ViewType:$result);
  let builders = [
    OpBuilder<(ins "::llvm::StringRef":$name, "::mlir::Type":$elementType,
                   "::mlir::Value":$base, "::mlir::OpFoldResult":$offset,
                   "::llvm::ArrayRef<::mlir::OpFoldResult>":$strides)>
  ];
  let extraClassDeclaration = [{
    ::mlir::OpFoldResult getOffset();
    ::llvm::SmallVector<::mlir::OpFoldResult> getStrides();
  }];
  let assemblyFormat = [{
    $name $base `` custom<OpaquePointer>(type($base)) (`noalias` $noalias^)?
    `offset` custom<DynamicIndexList>($dynamicOffset, $staticOffset)
    `strides` custom<DynamicIndexList>($dynamicStrides, $staticStrides)
    attr-dict `:` qualified(type($result))
  }];
  let hasVerifier = 1;
}

def Nu_LocalOp : Nu_Op<"local"> {
  let summary = "a variable or small array that lives as long as its block";
  let description = [{
    Its contents start undefined each time that control reaches it, so a local
    in a loop's body is private to the iteration. Scalars that a loop carries
    are locals of rank 0.

    ```mlir
    %sum = nu.local "sum" [] : !nu.view<f64, 0>
    ```
  }];
  let arguments = (ins StrAttr:$name, DenseI64ArrayAttr:$shape);
  let results = (outs Res<Nu_ViewType, "",
                          [MemAlloc<AutomaticAllocationScopeResource>]>:$result);
  let builders = [
    OpBuilder<(ins "::llvm::StringRef":$name, "::mlir::Type":$elementType,
                   CArg<"::llvm::ArrayRef<int64_t>", "{}">:$shape)>
  ];
  let assemblyFormat = "$name $shape attr-dict `:` qualified(type($result))";
  let hasVerifier = 1;
}

def Nu_Subscript : AnyTypeOf<[AnySignlessIntegerOrIndex,
    FixedVectorOfRankAndType<[1], [AnySignlessIntegerOrIndex]>]>;
def Nu_Mask : FixedVectorOfRankAndType<[1], [I1]>;

def Nu_LoadOp : Nu_Op<"load", [AttrSizedOperandSegments]> {
  let summary = "reads an element, or one for each lane";
  let description = [{
    Subscripts are signed integers of any width. A vector result with scalar
    subscripts holds the element and those next after it in memory; with a
    vector among the subscripts it is a gather. Lanes that the mask turns off
    read nothing and hold zero.

    ```mlir
    %x = nu.load %a[%i, %j : i32, i32] : !nu.view<f64, 2> -> f64
    ```
  }];
  let arguments = (ins Arg<Nu_ViewType, "", [MemRead]>:$view,
                       Variadic<Nu_Subscript>:$subscripts,
                       Optional<Nu_Mask>:$mask);
  let results = (outs AnyType:$result);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$view, "::mlir::ValueRange":$subscripts)>
  ];
  let assemblyFormat = [{
    $view `[` ($subscripts^ `:` type($subscripts))? `]`
    (`mask` `(` $mask^ `:` type($mask) `)`)? attr-dict
    `:` qualified(type($view)) `->` type($result)
  }];
  let hasVerifier = 1;
}

def Nu_StoreOp : Nu_Op<"store", [AttrSizedOperandSegments]> {
  let summary = "writes an element, or one for each lane";
  let description = [{
    Subscripts and masks are those of `nu.load`.

    ```mlir
    nu.store %x, %a[%i, %j : i32, i32] : f64 -> !nu.view<f64, 2>
    ```
  }];
  let arguments = (ins AnyType:$value,
                       Arg<Nu_ViewType, "", [MemWrite]>:$view,
                       Variadic<Nu_Subscript>:$subscripts,
                       Optional<Nu_Mask>:$mask);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$value, "::mlir::Value":$view,
                   "::mlir::ValueRange":$subscripts)>
  ];
  let assemblyFormat = [{
    $value `,` $view `[` ($subscripts^ `:` type($subscripts))? `]`
    (`mask` `(` $mask^ `:` type($mask) `)`)? attr-dict
    `:` type($value) `->` qualified(type($view))
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

def Nu_LibmOp : Nu_Op<"libm", [AttrSizedOperandSegments]> {
  let summary = "calls a function whose only effect is to set `errno`";
  let description = [{
    The result depends on the arguments alone, so calls may be reordered. With
    vector arguments, the function is called for each lane that the mask leaves
    on, and the other lanes are unspecified.

    ```mlir
    %y = nu.libm "expf"(%x) : (f32) -> f32
    ```
  }];
  let arguments = (ins StrAttr:$callee, Variadic<AnyType>:$arguments,
                       Optional<Nu_Mask>:$mask);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $callee `(` $arguments `)` (`mask` `(` $mask^ `:` type($mask) `)`)?
    attr-dict `:` functional-type($arguments, $result)
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Services of the runtime
//===----------------------------------------------------------------------===//

def Nu_ScratchOp : Nu_Op<"scratch"> {
  let summary = "allocates heap memory, aligned to a cache line";
  let description = [{ The result is null if there is not enough. }];
  let arguments = (ins Index:$bytes);
  let results = (outs Res<LLVM_AnyPointer, "", [MemAlloc]>:$result);
  let assemblyFormat = "$bytes `` custom<OpaquePointer>(type($result)) attr-dict";
}

def Nu_ReleaseOp : Nu_Op<"release"> {
  let summary = "frees the result of `nu.scratch`, which may be null";
  let arguments = (ins Arg<LLVM_AnyPointer, "", [MemFree]>:$scratch);
  let assemblyFormat =
      "$scratch `` custom<OpaquePointer>(type($scratch)) attr-dict";
}

def Nu_ThreadCountOp : Nu_Op<"thread_count"> {
  let summary = "a bound on `nu.thread_id` in the parallel nests that follow";
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

def Nu_ThreadIdOp : Nu_Op<"thread_id"> {
  let summary = "which thread of the enclosing parallel nest this is, from 0";
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

def Nu_ProbeOp : Nu_Op<"probe"> {
  let summary = "tells `--nu-tune` how long a nest took, and a hash of its results";
  let arguments = (ins I64:$nest, I64:$ticks, I64:$hash);
  let assemblyFormat = "operands attr-dict";
}

def Nu_CountFallbackOp : Nu_Op<"count_fallback"> {
  let summary = "counts a failed guard for `NU_STATS`";
  let assemblyFormat = "attr-dict";
}

#endif // NU_DIALECT_NUOPS_TD
