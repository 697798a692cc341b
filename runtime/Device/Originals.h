//===- Originals.h - Bytes as the host and a device last agreed on them ---===//
//
// A kernel may skip bytes within the interval that it writes, and those may be
// another thread's. So only the bytes that differ from their originals return.
//
//===----------------------------------------------------------------------===//

#ifndef NU_RUNTIME_DEVICE_ORIGINALS_H
#define NU_RUNTIME_DEVICE_ORIGINALS_H

#include "Device/IntervalSet.h"

#include <functional>
#include <map>
#include <memory>

namespace nurt {

class Originals {
public:
  /// Copies the host's bytes, and gives the copy.
  const char *add(Interval interval);
  /// Takes those of `other`, for bytes that come from its device. The two share
  /// them, since both devices hold the same.
  void share(const Originals &other, Interval interval);
  void remove(Interval interval);

  /// Visits the parts of `interval` in order, each with its originals or null.
  void visit(Interval interval,
             const std::function<void(Interval, char *)> &visitor) const;

private:
  struct Part {
    uintptr_t begin;
    std::shared_ptr<char[]> data;
  };
  /// By their end.
  std::map<uintptr_t, Part> parts;
};

/// Stores each byte of `changed` that differs from its original, both in that
/// and on the host. It writes no other byte of the host.
void mergeChanges(char *host, char *originals, const char *changed,
                  size_t bytes);

} // namespace nurt

#endif // NU_RUNTIME_DEVICE_ORIGINALS_H
