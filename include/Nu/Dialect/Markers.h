//===- Markers.h - How directives travel through LLVM IR ------------------===//
//
// A host language's front end turns each directive into a plain call, located
// where the directive is:
//
//   __nu_directive("parallel");
//   __nu_directive("tile", 32, 64);
//   __nu_directive("varies", r, 1, 2, 3);
//   __nu_directive("expand t row");
//   __nu_directive("assume", n > 0);
//   __nu_directive("assume noalias", a, b);
//   for (...) { first; __nu_cut(1); second; }
//   __nu_end();
//
// The string holds the directive and its names, between spaces. Integers may
// have any width.
//
//===----------------------------------------------------------------------===//

#ifndef NU_DIALECT_MARKERS_H
#define NU_DIALECT_MARKERS_H

#include "llvm/ADT/StringRef.h"

namespace llvm::nu::markers {

/// Applies to the first loop that control reaches from it.
constexpr StringLiteral directive = "__nu_directive";
/// The same, for the loop that it stands in.
constexpr StringLiteral innerDirective = "__nu_inner_directive";
/// Follows the loop, so that the directives of a loop that is simplified away
/// do not pass to the next.
constexpr StringLiteral end = "__nu_end";
/// Stands between two statements and keeps their accesses apart. A number other
/// than 0 is that of a `nu.cut`.
constexpr StringLiteral cut = "__nu_cut";

/// `(number, "f g")`. Inlines the calls of those functions from here to the
/// `inlineEnd` of that number, and those that this brings along. Without names,
/// it inlines each call once.
constexpr StringLiteral inlineNamed = "__nu_inline";
constexpr StringLiteral inlineEnd = "__nu_inline_end";

/// "nu-layout DIRECTIVE NAME ELEMENT_BYTES RECORD" is the annotation of a local
/// array, and the section of a static one, which also an `extern` declaration
/// keeps. RECORD is empty unless the elements are a named `struct` of C.
constexpr StringLiteral layout = "nu-layout";

//===----------------------------------------------------------------------===//
// Explicit kernels
//===----------------------------------------------------------------------===//

/// `(groups, size, shared...)`, before a block that ends with `teamEnd`. The
/// shared addresses are those of the outer variables that the block may assign.
constexpr StringLiteral team = "__nu_team";
constexpr StringLiteral teamEnd = "__nu_team_end";
/// `(device, grid x, y, z, group x, y, z)`. Launches the next call of a kernel.
constexpr StringLiteral call = "__nu_call";
constexpr StringLiteral barrier = "__nu_barrier";
constexpr StringLiteral globalBarrier = "__nu_global_barrier";
/// `("add", address, value)`, with the name of an operation of `atomicrmw`. The
/// value has the type of the cell.
constexpr StringLiteral atomic = "__nu_atomic";
/// `(condition)`, which holds here.
constexpr StringLiteral assume = "__nu_assume";
/// `(address, bytes)`: the size that an array parameter is declared with.
constexpr StringLiteral extent = "__nu_extent";
/// `(address)`: the memory class of a variable.
constexpr StringLiteral local = "__nu_local";
constexpr StringLiteral privateToItem = "__nu_private";
constexpr StringLiteral image = "__nu_image";

/// The attribute of a kernel.
constexpr StringLiteral kernel = "nu-kernel";
/// The metadata of an `atomicrmw` that needs no order with other accesses.
constexpr StringLiteral unordered = "nu.unordered";
/// Declarations are marked by `annotate` attributes instead: with `kernel`, the
/// name of a memory class's marker, or "nu-config KIND NAME".
constexpr StringLiteral config = "nu-config";

} // namespace llvm::nu::markers

#endif // NU_DIALECT_MARKERS_H
