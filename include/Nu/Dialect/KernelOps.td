//===- KernelOps.td - Explicit kernels ---------------------*- tablegen -*-===//

#ifndef NU_DIALECT_KERNELOPS_TD
#define NU_DIALECT_KERNELOPS_TD

include "Nu/Dialect/NuBase.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Nu_KernelOp : Nu_Op<"kernel", [
    AffineScope, AutomaticAllocationScope, FunctionOpInterface,
    HasParent<"::mlir::ModuleOp">, IsolatedFromAbove, NoTerminator,
    SingleBlock]> {
  let summary = "the code of one work-item";
  let description = [{
    It takes numbers, pointers and memrefs, and may call any function that the
    module defines, but not recursively. Its loops run as written.

    ```mlir
    nu.kernel @clear(%a: memref<?xf32>) {
      %i = nu.global_id 0
      memref.store %zero, %a[%i] : memref<?xf32>
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs);
  let regions = (region SizedRegion<1>:$region);
  let extraClassDeclaration = [{
    ::llvm::ArrayRef<::mlir::Type> getArgumentTypes() {
      return getFunctionType().getInputs();
    }
    ::llvm::ArrayRef<::mlir::Type> getResultTypes() {
      return getFunctionType().getResults();
    }
    ::mlir::Region *getCallableRegion() { return &getRegion(); }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Nu_CallOp : Nu_Op<"call", [
    AttrSizedOperandSegments, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "launches a kernel";
  let description = [{
    The grid counts work-items, with x first. If the kernel has a barrier, the
    grid is rounded up to whole groups. Without `device`, the program's choice
    is taken.

    ```mlir
    nu.call @clear(%a : memref<?xf32>) device(%c0) grid(%n) group(%c256)
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$kernel, Variadic<AnyType>:$arguments,
                       Optional<Index>:$device, Variadic<Index>:$grid,
                       Variadic<Index>:$group);
  let assemblyFormat = [{
    $kernel `(` ($arguments^ `:` type($arguments))? `)`
    (`device` `(` $device^ `)`)? `grid` `(` $grid `)` `group` `(` $group `)`
    attr-dict
  }];
  let hasVerifier = 1;
}

def Nu_TeamOp : Nu_Op<"team", [
    AffineScope, AutomaticAllocationScope, NoRegionArguments, NoTerminator,
    SingleBlock]> {
  let summary = "a block that every work-item of some groups runs";
  let description = [{
    ```mlir
    nu.team groups(%n) size(%c64) { ... }
    ```
  }];
  let arguments = (ins Index:$groups, Index:$size);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    `groups` `(` $groups `)` `size` `(` $size `)` attr-dict-with-keyword $region
  }];
}

def Nu_BarrierOp : Nu_Op<"barrier"> {
  let summary = "waits for the work-items of the group";
  let assemblyFormat = "attr-dict";
}

def Nu_GlobalBarrierOp : Nu_Op<"global_barrier"> {
  let summary = "waits for the work-items of all groups";
  let assemblyFormat = "attr-dict";
}

class Nu_ItemOp<string mnemonic, string what> : Nu_Op<mnemonic, [Pure]> {
  let summary = what # ", along axis 0, 1 or 2";
  let arguments = (ins ConfinedAttr<I32Attr, [IntNonNegative, IntMaxValue<2>]>:$axis);
  let results = (outs Index:$result);
  let assemblyFormat = "$axis attr-dict";
}

def Nu_GlobalIdOp : Nu_ItemOp<"global_id", "the work-item's place in the grid">;
def Nu_LocalIdOp : Nu_ItemOp<"local_id", "the work-item's place in its group">;
def Nu_GroupIdOp : Nu_ItemOp<"group_id", "the group's place in the grid">;
def Nu_GlobalSizeOp : Nu_ItemOp<"global_size", "the work-items of the grid">;
def Nu_LocalSizeOp : Nu_ItemOp<"local_size", "the work-items of a group">;
def Nu_GroupCountOp : Nu_ItemOp<"group_count", "the number of groups">;

def Nu_GroupLocalOp : Nu_Op<"group_local"> {
  let summary = "an array in work-group memory";
  let description = [{
    Unlike a `nu.local`, which is private, all work-items of a group share it.

    ```mlir
    %tile = nu.group_local "tile" [16, 16] : !nu.view<f32, 2>
    ```
  }];
  let arguments = (ins StrAttr:$name,
                       ConfinedAttr<DenseI64ArrayAttr,
                           [DenseArrayStrictlyPositive<DenseI64ArrayAttr>]>:$shape);
  let results = (outs Nu_ViewType:$result);
  let assemblyFormat = "$name $shape attr-dict `:` qualified(type($result))";
  let hasVerifier = 1;
}

def Nu_ImageOp : Nu_Op<"image"> {
  let summary = "states that a kernel only reads an array";
  let arguments = (ins AnyStridedMemRef:$array);
  let assemblyFormat = "$array attr-dict `:` type($array)";
}

def Nu_AtomicOp : Nu_Op<"atomic"> {
  let summary = "updates an element in one indivisible step";
  let description = [{
    It orders no other access. So updates of one kind may change places, and do
    not keep a loop from being parallel.

    ```mlir
    nu.atomic addi %one, %bins[%k : index] : i32 -> memref<256xi32>
    ```
  }];
  let arguments = (ins AtomicRMWKindAttr:$kind, AnyType:$value,
                       Arg<AnyTypeOf<[Nu_ViewType, AnyStridedMemRef]>, "",
                           [MemRead, MemWrite]>:$array,
                       Variadic<AnySignlessIntegerOrIndex>:$subscripts);
  let assemblyFormat = [{
    $kind $value `,` $array `[` ($subscripts^ `:` type($subscripts))? `]`
    attr-dict `:` type($value) `->` type($array)
  }];
  let hasVerifier = 1;
}

def Nu_ConfigOp : Nu_Op<"config", [
    HasParent<"::mlir::ModuleOp">,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "lets the program's command line set a global";
  let description = [{
    The global is a `memref.global` without dimensions. An `i1` is a flag.

    ```mlir
    nu.config "w" @width
    ```
  }];
  let arguments = (ins StrAttr:$option, FlatSymbolRefAttr:$global,
                       UnitAttr:$isUnsigned);
  let assemblyFormat = "$option $global (`unsigned` $isUnsigned^)? attr-dict";
  let hasVerifier = 1;
}

#endif // NU_DIALECT_KERNELOPS_TD
