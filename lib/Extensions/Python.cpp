//===- Python.cpp - Directives that a Python script defines ---------------===//
//
// The two processes take turns to send a line of JSON. python/nu/_serve.py is
// the other side.
//
//===----------------------------------------------------------------------===//

#include "Python.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <cstring>
#include <dlfcn.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::nu::extension;
namespace json = llvm::json;

namespace {
class Script {
public:
  Script() = default;
  Script(const Script &) = delete;
  ~Script();

  std::error_code start(StringRef path);
  /// Empty once the process has ended.
  json::Object receive();
  bool run(int64_t number, const Place &place, Nest &nest,
           const Arguments &arguments);

private:
  void send(const std::string &text) const;
  void send(json::Object message) const {
    send(llvm::formatv("{0}", json::Value(std::move(message))).str());
  }

  int socket = -1;
  pid_t process = 0;
  std::string received;
};
} // namespace

Script::~Script() {
  if (!process)
    return;
  shutdown(socket, SHUT_RDWR);
  close(socket);
  llvm::sys::RetryAfterSignal(-1, waitpid, process, nullptr, 0);
}

/// The folder around the `bin` or `lib` that holds this code.
static std::string findPrefix() {
  static int anchor;
  Dl_info info{};
  dladdr(&anchor, &info);
  std::string self = StringRef(info.dli_fname).ends_with(".so")
                         ? info.dli_fname
                         : llvm::sys::fs::getMainExecutable(nullptr, &anchor);
  return (llvm::sys::path::parent_path(self) + "/..").str();
}

std::error_code Script::start(StringRef path) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
    return llvm::errnoAsErrorCode();
  // The compiler's own output may be the standard one.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  std::string prefix = findPrefix(), file = path.str();
  const char *command[] = {
      "python3",
      "-P",
      "-c",
      ("import sys\n"
       "for folder in '/python', '/lib/python3/dist-packages':\n"
       "    sys.path.append(sys.argv[1] + folder)\n"
       "from nu._serve import serve\n"
       "serve(sys.argv[2])"),
      prefix.c_str(),
      file.c_str(),
      nullptr};
  int error = posix_spawnp(&process, command[0], &actions, nullptr,
                           const_cast<char **>(command), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  socket = ends[0];
  if (error) {
    process = 0;
    close(socket);
  }
  return {error, std::generic_category()};
}

void Script::send(const std::string &text) const {
  std::string line = text + '\n';
  for (StringRef rest = line; !rest.empty();) {
    ssize_t sent = llvm::sys::RetryAfterSignal(-1, ::send, socket, rest.data(),
                                               rest.size(), MSG_NOSIGNAL);
    rest = sent < 0 ? "" : rest.drop_front(sent);
  }
}

json::Object Script::receive() {
  while (received.find('\n') == std::string::npos) {
    char chunk[4096];
    ssize_t size =
        llvm::sys::RetryAfterSignal(-1, read, socket, +chunk, sizeof(chunk));
    if (size <= 0)
      return {};
    received.append(chunk, size);
  }
  auto [line, rest] = StringRef(received).split('\n');
  std::optional<json::Value> message = expectedToOptional(json::parse(line));
  received = rest.str();
  return message && message->getAsObject() ? std::move(*message->getAsObject())
                                           : json::Object();
}

static Place getPlace(const json::Object &message) {
  return {message.getString("file").value_or("").str(),
          static_cast<unsigned>(message.getInteger("line").value_or(0))};
}

bool Script::run(int64_t number, const Place &place, Nest &nest,
                 const Arguments &arguments) {
  send(json::Object{
      {"run", number},
      {"arrays", json::Array(llvm::map_range(arguments.arrays, toText))},
      {"numbers", json::Array(arguments.numbers)}});
  while (true) {
    json::Object message = receive();
    StringRef verb = message.getString("verb").value_or("");
    std::string text = message.getString("text").value_or("").str();
    if (verb == "describe") {
      send(toJson(nest.describe()));
    } else if (verb == "apply") {
      bool isDone = nest.apply(text, getPlace(message));
      send(json::Object{{"done", isDone},
                        {"stopped", nest.hasStopped()},
                        {"text", toText(nest.getRefusal())}});
    } else if (verb == "refuse") {
      nest.refuse(text, getPlace(message));
    } else if (verb == "done" || verb == "refused") {
      return verb == "done";
    } else {
      if (verb != "stopped")
        nest.refuse("Python has ended in the middle of this directive", place);
      nest.stop();
      return false;
    }
  }
}

std::optional<Fault> nu::extension::loadPython(StringRef path,
                                               Library &library) {
  auto script = std::make_shared<Script>();
  if (std::error_code error = script->start(path))
    return Fault{{path.str()}, "cannot run 'python3': " + error.message()};
  std::optional<Fault> fault;
  for (int64_t number = 0; !fault; ++number) {
    json::Object message = script->receive();
    StringRef verb = message.getString("verb").value_or("");
    StringRef text = message.getString("text").value_or("");
    Place place = getPlace(message);
    if (verb == "done")
      break;
    if (verb == "define")
      fault = library.define(text, place);
    else if (verb == "add")
      fault = library.add(
          text, std::bind_front(&Script::run, script, number, place), place);
    else if (verb == "refuse")
      fault = Fault{place, text.str()};
    else
      fault = Fault{{path.str()}, "Python has ended before this was loaded"};
  }
  return fault;
}
