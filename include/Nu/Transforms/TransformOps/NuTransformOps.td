//===- NuTransformOps.td - Schedules as transform IR -------*- tablegen -*-===//

#ifndef NU_TRANSFORMS_TRANSFORMOPS_NUTRANSFORMOPS_TD
#define NU_TRANSFORMS_TRANSFORMOPS_NUTRANSFORMOPS_TD

include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Nu_TransformOp<string mnemonic, list<Trait> traits = []>
    : Op<Transform_Dialect, "nu." # mnemonic, traits # [
          DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
          DeclareOpInterfaceMethods<TransformOpInterface>]> {
  let cppNamespace = "::mlir::transform::nu";
}

def Nu_ScheduleOp : Nu_TransformOp<"schedule", [
    IsolatedFromAbove, NoRegionArguments, NoTerminator, SingleBlock]> {
  let summary = "schedules regions by the steps in its body";
  let description = [{
    Models each `nu.region` that is, or lies in, a target, and runs the body
    once for each. The steps in the body, and in the sequences that it includes,
    edit that region's tree of loops. Code is generated once, after the last
    step of the last region, so a refused step leaves the payload as it was.

    ```mlir
    transform.nu.schedule %function : !transform.any_op {
      transform.nu.tile i, j (32, 64)
      transform.nu.parallel i.tile
    }
    ```

    The body is isolated so that nothing can change a region under its model.
    Consumes the handle. Fails silenceably if there is no region, if one is
    beyond the model, or if a step fails.
  }];
  let arguments = (ins TransformHandleTypeInterface:$target);
  let regions = (region SizedRegion<1>:$steps);
  let assemblyFormat = "$target `:` type($target) attr-dict-with-keyword $steps";
  let hasVerifier = 1;
}

// An operation on the tree of the `transform.nu.schedule` that is running.
class Nu_TreeOp<string mnemonic> : Nu_TransformOp<mnemonic> {
  code effects = [{
    void $cppClass::getEffects(
        SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
      modifiesPayload(effects);
    }
  }];
  let extraClassDefinition = effects;
}

def Nu_AutoOp : Nu_TreeOp<"auto"> {
  let summary = "applies the steps that the auto-scheduler chooses";
  let description = [{
    The attributes describe the machine, as the options of `nu-optimize` do.
  }];
  let arguments = (ins OptionalAttr<I64Attr>:$vector_bytes,
                       OptionalAttr<I64Attr>:$vector_registers,
                       UnitAttr:$masked_access,
                       OptionalAttr<I64Attr>:$l1_bytes,
                       OptionalAttr<I64Attr>:$l2_bytes);
  let assemblyFormat = "attr-dict";
  let hasVerifier = 1;
}

def Nu_PrintOp : Nu_TreeOp<"print"> {
  let summary = "prints the steps so far and the tree of labelled loops";
  let description = [{
    Prints to the standard error, so that the IR can still be piped.
  }];
  let assemblyFormat = "attr-dict";
}

//===----------------------------------------------------------------------===//
// Steps
//===----------------------------------------------------------------------===//

// The step that prints as `i, j: tile(32, 64)` is `transform.nu.tile i, j (32,
// 64)`. `applyStep` judges the arguments, as it does for every other source.
class Nu_StepOp<string primitive, string what, bit takesName = 0>
    : Nu_TreeOp<!tolower(primitive)> {
  let summary = what;
  let arguments = !con(
      (ins StrArrayAttr:$loops, DenseI64ArrayAttr:$numbers),
      !if(takesName, (ins OptionalAttr<StrAttr>:$subject), (ins)));
  let assemblyFormat = "custom<Labels>($loops) `` custom<Arguments>($numbers" #
                       !if(takesName, ", $subject", "") # ") attr-dict";
  let extraClassDefinition = effects # [{
    DiagnosedSilenceableFailure $cppClass::apply(
        TransformRewriter &, TransformResults &, TransformState &state) {
      return applyStepOp(*this, Primitive::}] # primitive # [{, state);
    }
  }];
}

class Nu_NamingStepOp<string primitive, string what>
    : Nu_StepOp<primitive, what, /*takesName=*/1>;

def Nu_ContractOp : Nu_NamingStepOp<"Contract",
    "`i` or `i (array)`: keeps short-lived values in a window of cells">;
def Nu_AlignOp : Nu_StepOp<"Align",
    "`t (count)`: lines up the sweeps in a loop by the cells that they write">;
def Nu_CollapseOp : Nu_StepOp<"Collapse",
    "`i, j`: makes one loop of a loop and its rows of constant length">;
def Nu_DistributeOp : Nu_StepOp<"Distribute",
    "`i` or `i (part, ...)`: gives statements loops of their own">;
def Nu_DmineOp : Nu_StepOp<"Dmine",
    "`i (count)`: interleaves consecutive iterations through the inner loops">;
def Nu_EliminateOp : Nu_NamingStepOp<"Eliminate",
    "`i` or `i (array)`: removes stores that nothing can see">;
def Nu_ExpandOp : Nu_NamingStepOp<"Expand",
    "`i (array)`: gives each iteration its own copy of an array or scalar">;
def Nu_FuseOp : Nu_StepOp<"Fuse",
    "`i, j` or `i, j (shift)`: merges a loop into the one before it">;
def Nu_InterchangeOp : Nu_StepOp<"Interchange",
    "`j, i, ...`: gives nested loops the order listed">;
def Nu_IsolateOp : Nu_StepOp<"Isolate",
    "`i`: parts the recurrences of a loop from the work that feeds them">;
def Nu_MergeOp : Nu_NamingStepOp<"Merge",
    "`i (scalar)`: keeps a scalar in the cell that receives its final value">;
def Nu_NestOp : Nu_StepOp<"Nest",
    "`i (chunks)`: runs a loop as equal chunks and a remainder">;
def Nu_NormalizeOp : Nu_StepOp<"Normalize", "`i`: makes a loop count from 0">;
def Nu_NuworkOp : Nu_StepOp<"Nuwork",
    "`i, ... (size, ...)`: makes nested loops the grid of a kernel">;
def Nu_ParallelOp : Nu_StepOp<"Parallel",
    "`i`: shares a loop's iterations among threads">;
def Nu_PeelOp : Nu_StepOp<"Peel",
    "`i (count)`: gives the first iterations a loop of their own">;
def Nu_PreloadOp : Nu_NamingStepOp<"Preload",
    "`i (array)`: saves the values that later iterations overwrite">;
def Nu_PropagateOp : Nu_NamingStepOp<"Propagate",
    "`i` or `i (array)`: replaces reads of constants with the constants">;
def Nu_ReduceOp : Nu_NamingStepOp<"Reduce",
    "`i (array)`: lets the updates of a sum or the like change places">;
def Nu_ReverseOp : Nu_StepOp<"Reverse", "`i`: runs a loop backwards">;
def Nu_SinkOp : Nu_StepOp<"Sink",
    "`i (before, after)`: moves a loop's siblings into it">;
def Nu_SkewOp : Nu_NamingStepOp<"Skew",
    "`j (i, factor)`: adds a multiple of another loop's counter to a loop's">;
def Nu_SplitOp : Nu_NamingStepOp<"Split",
    "`j (offset)` or `j (i, factor, offset)`: cuts a loop's range in two">;
def Nu_SpreadOp : Nu_NamingStepOp<"Spread",
    "`j` or `j (i)`: runs a loop on ranks, each with a range of it or of `i`">;
def Nu_StageOp : Nu_NamingStepOp<"Stage",
    "`i (array)`: packs what a loop touches of an array into a buffer">;
def Nu_SubstituteOp : Nu_NamingStepOp<"Substitute",
    "`i` or `i (array)`: replaces reads with their writers' expressions">;
def Nu_TileOp : Nu_StepOp<"Tile",
    "`i, ... (size, ...)`: cuts nested loops into rectangular tiles">;
def Nu_TrimOp : Nu_NamingStepOp<"Trim",
    "`i` or `i (array)`: skips the iterations whose stores nothing can see">;
def Nu_TransposeOp : Nu_StepOp<"Transpose",
    "`j (count)`: moves blocks between rows and lanes in registers">;
def Nu_UnrollOp : Nu_StepOp<"Unroll", "`i (count)`: repeats a loop's body">;
def Nu_VectorizeOp : Nu_StepOp<"Vectorize",
    "`i (width)`: runs consecutive iterations in the lanes of vectors">;

#endif // NU_TRANSFORMS_TRANSFORMOPS_NUTRANSFORMOPS_TD
