//===- Python.h - Directives that a Python script defines -----------------===//

#ifndef NU_LIB_EXTENSIONS_PYTHON_H
#define NU_LIB_EXTENSIONS_PYTHON_H

#include "Nu/Extensions/Library.h"

#include "llvm/Support/JSON.h"

namespace mlir::nu::extension {

/// Runs the script at `path` in a process of its own, which lives as long as
/// the directives that it adds to `library`.
std::optional<Fault> loadPython(StringRef path, Library &library);

/// JSON holds only valid UTF-8.
inline std::string toText(StringRef bytes) {
  return llvm::json::isUTF8(bytes) ? bytes.str() : llvm::json::fixUTF8(bytes);
}

} // namespace mlir::nu::extension

#endif // NU_LIB_EXTENSIONS_PYTHON_H
