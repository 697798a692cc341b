//===- Trial.cpp - Builds and runs the user's program ---------------------===//

#include "Trial.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace mlir::nu;

Error mlir::nu::writeSchedules(const ScheduleFile &schedules, StringRef path) {
  return writeToOutput(path, [&](raw_ostream &stream) {
    schedules.print(stream);
    return Error::success();
  });
}

Error Trial::execute(ArrayRef<StringRef> command, const Twine &action) const {
  std::string log = getPath("messages");
  std::ignore = sys::fs::remove(log);
  std::string problem;
  std::optional<StringRef> streams[] = {"", "", log};
  int status = sys::ExecuteAndWait(command[0], command, std::nullopt, streams,
                                   0, 0, &problem);
  if (status == 0)
    return Error::success();
  auto messages = MemoryBuffer::getFile(log);
  // This is what `timeout` exits with.
  constexpr int tooSlow = 124;
  if (problem.empty())
    problem = status == tooSlow ? "it ran out of time"
                                : "status " + std::to_string(status);
  return createStringError(action + " failed: " + problem + "\n" +
                           (messages ? (*messages)->getBuffer() : ""));
}

Error Trial::build(const Twine &option) const {
  SmallVector<StringRef> command(compile);
  std::string last = option.str();
  command.push_back(last);
  return execute(command, "the build");
}

Error Trial::buildProbed(ScheduleFile schedules) const {
  for (auto [number, nest] : enumerate(schedules.nests))
    nest.probe = number;
  std::string path = getPath("trial.nus");
  if (Error error = writeSchedules(schedules, path))
    return error;
  return build("--nu-schedule=" + path);
}

Expected<SmallVector<Measure>> Trial::measure(size_t count,
                                              unsigned seconds) const {
  std::string path = getPath("probes");
  if (Error error =
          writeToOutput(path, [](raw_ostream &) { return Error::success(); }))
    return error;
  // Unlike LLVM's limit, `timeout` also stops what the shell has started.
  if (Error error = execute({"/usr/bin/env", "NU_PROBES=" + path, "timeout",
                             "--kill-after=1", std::to_string(seconds),
                             "/bin/sh", "-c", run},
                            "'" + run + "'"))
    return error;

  auto records = MemoryBuffer::getFile(path);
  if (!records)
    return createFileError(path, records.getError());
  SmallVector<Measure> measures(count);
  std::array<uint64_t, 3> record{};
  for (StringRef rest = (*records)->getBuffer(); rest.size() >= sizeof record;
       rest = rest.drop_front(sizeof record)) {
    memcpy(record.data(), rest.data(), sizeof record);
    auto [nest, ticks, hash] = record;
    if (nest >= count)
      continue;
    measures[nest].ticks += ticks;
    ++measures[nest].calls;
    // Threads of the program's own may report in any order.
    measures[nest].hash += hash;
  }
  return measures;
}
