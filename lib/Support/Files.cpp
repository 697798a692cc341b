//===- Files.cpp - Writes a file whole, or not at all ---------------------===//

#include "Nu/Support/Files.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"

#include <unistd.h>

using namespace llvm;

static std::error_code writeAll(raw_fd_ostream &stream, StringRef contents) {
  stream << contents;
  stream.flush();
  std::error_code error = stream.error();
  stream.clear_error();
  return error;
}

Error mlir::nu::replaceFile(StringRef path, StringRef contents, FileKind kind) {
  std::error_code error;
  // A device or a pipe must not be replaced.
  if (path == "-" ||
      (sys::fs::exists(path) && !sys::fs::is_regular_file(path))) {
    raw_fd_ostream stream(path, error);
    return errorCodeToError(error ? error : writeAll(stream, contents));
  }

  unsigned mode = sys::fs::all_read | sys::fs::all_write;
  if (kind == FileKind::Executable)
    mode |= sys::fs::all_exe;
  int file = -1;
  SmallString<128> draft;
  error = sys::fs::createUniqueFile(path + ".%%%%%%", file, draft,
                                    sys::fs::OF_None, mode);
  if (error)
    return errorCodeToError(error);
  FileRemover remover(draft);
  raw_fd_ostream stream(file, /*shouldClose=*/false);
  error = writeAll(stream, contents);
  if (!error && kind == FileKind::Durable && fsync(file) != 0)
    error = errnoAsErrorCode();
  if (close(file) != 0 && !error)
    error = errnoAsErrorCode();
  return errorCodeToError(error ? error : sys::fs::rename(draft, path));
}
