//===- Handles.h - Handles and errors of the C API ------------------------===//

#ifndef NU_LIB_CAPI_HANDLES_H
#define NU_LIB_CAPI_HANDLES_H

#include "Nu-c/Nu.h"

#include "llvm/ADT/Twine.h"

#include <memory>
#include <mutex>
#include <unordered_map>

namespace mlir::nu::capi {

/// Keeps `message` for `nuGetLastError`, and returns `status`.
NuStatus fail(NuStatus status, const llvm::Twine &message);

NuStatus failOnHandle(llvm::StringRef kind);

/// Refuses a null pointer among a function's arguments.
NuStatus failOnNull(llvm::StringRef function);

/// Never zero, and never given twice, whatever the kind of handle.
uint64_t createId();

/// The living objects of one kind. A call that is under way keeps its object
/// alive, even if another thread destroys the handle.
template <typename T>
class Handles {
public:
  /// Never destroyed, since exit handlers may still call the API.
  static Handles &get() {
    static auto *all = new Handles;
    return *all;
  }

  uint64_t add(std::shared_ptr<T> object) {
    std::scoped_lock lock(mutex);
    return objects.emplace(createId(), std::move(object)).first->first;
  }

  std::shared_ptr<T> find(uint64_t id) {
    std::scoped_lock lock(mutex);
    auto found = objects.find(id);
    return found == objects.end() ? nullptr : found->second;
  }

  std::shared_ptr<T> remove(uint64_t id) {
    std::scoped_lock lock(mutex);
    auto node = objects.extract(id);
    return node ? node.mapped() : nullptr;
  }

private:
  std::mutex mutex;
  std::unordered_map<uint64_t, std::shared_ptr<T>> objects;
};

} // namespace mlir::nu::capi

#endif // NU_LIB_CAPI_HANDLES_H
