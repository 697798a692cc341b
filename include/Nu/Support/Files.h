//===- Files.h - Writes a file whole, or not at all -----------------------===//

#ifndef NU_SUPPORT_FILES_H
#define NU_SUPPORT_FILES_H

#include "llvm/Support/Error.h"

namespace mlir::nu {

/// What is `Durable` is on the disk before it replaces anything.
enum class FileKind : uint8_t { Plain, Executable, Durable };

/// `-` is standard output. LLVM's `TempFile` and `writeToOutput` would take
/// over the signal handlers of a program that embeds Nu.
llvm::Error replaceFile(llvm::StringRef path, llvm::StringRef contents,
                        FileKind kind = FileKind::Plain);

} // namespace mlir::nu

#endif // NU_SUPPORT_FILES_H
