//===- GuardOps.td - What guards ask and tell the runtime --*- tablegen -*-===//

#ifndef NU_DIALECT_GUARDOPS_TD
#define NU_DIALECT_GUARDOPS_TD

include "Nu/Dialect/NuBase.td"
include "mlir/Dialect/LLVMIR/LLVMOpBase.td"

def Nu_ExplainFallbackOp : Nu_Op<"explain_fallback"> {
  let summary = "tells `NU_STATS=2` and the profile why a guard failed";
  let description = [{
    The first word is the nest's place, and the operands choose among the
    others, from 1. If `other` is zero, the word of `reason` is a clause.
    Otherwise the two words name arrays that overlap.

    ```mlir
    nu.explain_fallback %reason, %other ["heat.c:4:3", "a", "b"]
    ```
  }];
  let arguments = (ins I32:$reason, I32:$other, StrArrayAttr:$words);
  let assemblyFormat = "$reason `,` $other $words attr-dict";
}

def Nu_AvoidsOp : Nu_Op<"avoids"> {
  let summary = "whether some calls may change places with accesses to an array";
  let description = [{
    `effects` points to the runtime's list of what the calls read and write.
    They must not write the addresses from `low` to `high`, both included, nor
    read them if they are `written`.
  }];
  let arguments = (ins LLVM_AnyPointer:$effects, I64:$low, I64:$high,
                       UnitAttr:$written);
  let results = (outs I1:$result);
  let assemblyFormat = [{
    $effects `:` type($effects) `,` $low `to` $high (`written` $written^)?
    attr-dict
  }];
}

#endif // NU_DIALECT_GUARDOPS_TD
