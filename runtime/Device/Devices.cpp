//===- Devices.cpp - Find and choose devices ------------------------------===//

#include "Device/Devices.h"

#include "Device/Support.h"
#include "Mpi/Job.h"

#include <algorithm>
#include <cinttypes>
#include <cstdlib>

using namespace nurt;

static constexpr struct {
  const char *name;
  Discovery (*discover)();
} drivers[TargetCount] = {{"cuda", discoverCuda},
                          {"hip", discoverHip},
                          {"opencl", discoverOpenCL},
                          {"mpi", discoverMpi}};

const char *nurt::getTargetName(int64_t target) { return drivers[target].name; }

std::optional<int64_t> nurt::findTarget(std::string_view name) {
  for (int target = 0; target < TargetCount; ++target)
    if (name == getTargetName(target))
      return target;
  return std::nullopt;
}

std::span<const NuImage> nurt::getImages(const NuModule &module) {
  return {module.images, static_cast<size_t>(module.imageCount)};
}

static bool hasImage(const NuModule &module, int64_t target) {
  return std::ranges::count(getImages(module), target, &NuImage::target);
}

const Discovery &Devices::discover(int64_t target) {
  std::optional<Discovery> &found = discoveries[target];
  if (!found) {
    found = drivers[target].discover();
    int ordinal = 0;
    for (auto &device : found->devices) {
      device->info.target = target;
      device->info.id = format("%s:%d", getTargetName(target), ordinal++);
    }
  }
  return *found;
}

std::vector<Device *> Devices::getAll() {
  std::vector<Device *> all;
  for (int target = 0; target < TargetCount; ++target)
    for (const auto &device : discover(target).devices)
      all.push_back(device.get());
  return all;
}

Device &Devices::get(int64_t index) {
  int64_t count = 0;
  for (int target = 0; target < TargetCount && index >= 0; ++target)
    for (const auto &device : discover(target).devices)
      if (count++ == index)
        return *device;
  fail("there is no device number %" PRId64 "\nnote: nu-devices lists them",
       index);
}

void Devices::markInherited() {
  for (int target = 0; target < TargetCount; ++target)
    for (const auto &rank : getRanks(target))
      rank->isInherited = true;
  for (std::optional<Discovery> &found : discoveries)
    if (found)
      for (auto &device : found->devices)
        device->isInherited = true;
}

/// Appends what "cuda", "cuda:1" or "cuda:all" names, or returns a problem.
std::string Devices::append(const std::string &name,
                            std::vector<Device *> &devices) {
  std::string targetName = name.substr(0, name.find(':'));
  std::optional<int64_t> target = findTarget(targetName);
  if (!target)
    return format("'%s' is not a device such as cuda:0, hip:all, opencl or cpu",
                  name.c_str());

  const Discovery &found = discover(*target);
  if (found.devices.empty())
    return targetName + ": " + found.problem;
  std::string id = name == targetName ? name + ":0" : name;
  bool exists = false;
  for (const auto &device : found.devices) {
    if (id != device->info.id && id != targetName + ":all")
      continue;
    exists = true;
    if (!std::ranges::count(devices, device.get()))
      devices.push_back(device.get());
  }
  return exists ? ""
                : format("there is no %s; the last is %s", name.c_str(),
                         found.devices.back()->info.id.c_str());
}

std::string Devices::choose(const std::string &list) {
  std::vector<Device *> devices;
  for (size_t start = 0; start < list.size() && list != "cpu";) {
    size_t end = std::min(list.find(',', start), list.size());
    std::string problem = append(list.substr(start, end - start), devices);
    if (!problem.empty())
      return problem;
    start = end + 1;
  }
  choice = list;
  chosen = std::move(devices);
  return "";
}

std::vector<Device *> Devices::getChosen(const NuModule &module) {
  if (!choice) {
    const char *list = getenv("NU_DEVICE");
    std::string problem = choose(list ? list : "");
    if (!problem.empty())
      fail("NU_DEVICE=%s: %s\nnote: nu-devices lists the devices", list,
           problem.c_str());
  }
  for (const NuImage &image : getImages(module)) {
    if (!choice->empty())
      break;
    std::vector<Device *> ranks;
    for (const auto &rank : getRanks(image.target))
      ranks.push_back(rank.get());
    if (!ranks.empty())
      return ranks;
    if (const auto &found = discover(image.target).devices; !found.empty())
      return {found.front().get()};
  }

  std::vector<Device *> usable = chosen;
  std::erase_if(usable, [&](const Device *device) {
    return !hasImage(module, device->info.target);
  });
  return usable;
}

void Devices::failWithoutDevice(const NuModule &module) {
  std::string targets, reasons;
  for (int target = 0; target < TargetCount; ++target) {
    if (!hasImage(module, target))
      continue;
    targets +=
        format("%s%s", targets.empty() ? "" : ",", getTargetName(target));
    if (choice->empty())
      reasons += format("note: %s: %s\n", getTargetName(target),
                        discover(target).problem.c_str());
  }
  if (!choice->empty())
    fail("'%s' was chosen, but this program was built for %s\n"
         "note: change NU_DEVICE, or add that target to --nu-target",
         choice->c_str(), targets.c_str());
  fail("no device for this program, which was built for %s\n%s"
       "note: install a driver, or build with --nu-target=%s,cpu",
       targets.c_str(), reasons.c_str(), targets.c_str());
}
