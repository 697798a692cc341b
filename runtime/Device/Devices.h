//===- Devices.h - Find and choose devices --------------------------------===//

#ifndef NU_RUNTIME_DEVICE_DEVICES_H
#define NU_RUNTIME_DEVICE_DEVICES_H

#include "Device/Driver.h"

#include <optional>

namespace nurt {

enum { TargetCount = NuTargetMpi + 1 };

/// As `--nu-target` spells it.
const char *getTargetName(int64_t target);
std::optional<int64_t> findTarget(std::string_view name);

/// Loads each driver when its devices are first asked for.
class Devices {
public:
  const Discovery &discover(int64_t target);
  /// The devices of all targets, in the order of `nu-devices`.
  std::vector<Device *> getAll();
  Device &get(int64_t index);
  /// In a forked child.
  void markInherited();

  /// Takes a list such as "cuda:0,cuda:1" in place of `NU_DEVICE`, or returns
  /// what is wrong with it. An empty list chooses the default.
  std::string choose(const std::string &list);

  /// The devices that run `module`'s launches; none if it has no image for
  /// them.
  std::vector<Device *> getChosen(const NuModule &module);
  /// Says why `getChosen` gave none.
  [[noreturn]] void failWithoutDevice(const NuModule &module);

private:
  std::string append(const std::string &name, std::vector<Device *> &devices);

  std::optional<Discovery> discoveries[TargetCount];
  /// Unset until `NU_DEVICE` has been read.
  std::optional<std::string> choice;
  std::vector<Device *> chosen;
};

std::span<const NuImage> getImages(const NuModule &module);

} // namespace nurt

#endif // NU_RUNTIME_DEVICE_DEVICES_H
