//===- Support.h - Messages and shared libraries --------------------------===//

#ifndef NU_RUNTIME_DEVICE_SUPPORT_H
#define NU_RUNTIME_DEVICE_SUPPORT_H

#include <string>

namespace nurt {

[[gnu::format(printf, 1, 2)]] std::string format(const char *pattern, ...);

/// Prints an error and ends the program. Its exit handlers do not run, since
/// they could see stale data.
[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char *pattern, ...);

/// Puts `origin`, such as "rank 3: ", before every later error.
void setFailureOrigin(const std::string &origin);

/// A vendor's library, which stays loaded.
class Library {
public:
  /// Opens the first of `names` that exists.
  explicit Library(std::initializer_list<const char *> names);

  template <typename Function>
  void bind(Function *&function, const char *symbol) {
    function = reinterpret_cast<Function *>(lookUp(symbol));
  }

  /// Empty if the library and every bound symbol were found.
  const std::string &getProblem() const { return problem; }

private:
  void *lookUp(const char *symbol);

  void *handle = nullptr;
  const char *name = nullptr;
  std::string problem;
};

} // namespace nurt

#endif // NU_RUNTIME_DEVICE_SUPPORT_H
