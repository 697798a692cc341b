//===- Driver.cpp - What nu-cc, nu-c++ and nu-fc share --------------------===//

#include "Driver.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/WithColor.h"

#include <unistd.h>

namespace llvm::nu {

static BumpPtrAllocator allocator;

const char *save(const Twine &text) {
  return StringSaver(allocator).save(text).data();
}

void fail(const Twine &message) {
  WithColor::error(errs(), driverName) << message << '\n';
  exit(1);
}

/// Each goes to the plugin's option of the same name. After `=` comes a list of
/// values, or a word in capitals that stands for any.
static constexpr StringLiteral ownOptions[] = {
    "--emit=c|fortran|vhdl",
    "--nu-answers=FILE",
    "--nu-arch=CHIPS",
    "--nu-ask",
    "--nu-auto=on|off",
    "--nu-bodies=FOLDER",
    "--nu-check-assumptions",
    "--nu-format=text|dot|svg",
    ("--nu-print=raised|scheduled|model|dependences|lattice|dataflow|cfg|calls|"
     "pointers|effects"),
    "--nu-load=FILE",
    "--nu-profile",
    "--nu-report",
    "--nu-sarif=FOLDER",
    "--nu-schedule=FILE",
    "--nu-summaries",
    "--nu-target=TARGETS",
    "--nu-tune",
    "--nu-tune=FILE",
    "--nu-tune-run=COMMAND",
    "--nu-tune-seconds=N",
    "--nu-values=VALUES",
    "--nu-vector-math",
    "--nu-write-schedule=FILE",
};

static bool matches(StringRef argument, StringRef option) {
  auto [name, values] = option.split('=');
  if (values.empty())
    return argument == name;
  return argument.consume_front(name) && argument.consume_front("=") &&
         !argument.empty() &&
         (all_of(values, isUpper) ||
          is_contained(split(values, '|'), argument));
}

static void refuseOption(StringRef argument) {
  auto forms = filter_to_vector(ownOptions, [&](StringRef option) {
    return option.split('=').first == argument.split('=').first;
  });
  if (!forms.empty())
    fail("invalid option '" + argument + "'; write " + join(forms, " or "));
  fail("unknown option '" + argument + "'; Nu's options are " +
       join(ArrayRef(ownOptions), ", "));
}

static bool isOwnOption(StringRef argument) {
  return argument.starts_with("--nu-") || argument.starts_with("--emit=");
}

static bool startsWithAny(StringRef text, ArrayRef<StringRef> prefixes) {
  return any_of(prefixes,
                [&](StringRef prefix) { return text.starts_with(prefix); });
}

void Request::readOwn(StringRef argument) {
  if (none_of(ownOptions, std::bind_front(matches, argument)))
    refuseOption(argument);
  if (argument.starts_with("--nu-target="))
    targets = argument;
  else if (argument.consume_front("--emit="))
    textFormat = argument;
  else if (argument.starts_with("--nu-tune"))
    tuning.push_back(save(argument));
  else {
    // The last of each file or folder counts.
    if (StringRef name = argument.split('=').first;
        name.ends_with("schedule") || name == "--nu-answers" ||
        name == "--nu-bodies")
      erase_if(pluginOptions, [&](StringRef earlier) {
        return earlier.split('=').first == name;
      });
    pluginOptions.push_back(argument);
  }
}

/// Many flags start with `-g`, but only these choose a level.
void Request::readDebugLevel(StringRef flag) {
  if (is_contained({"-g0", "-ggdb0"}, flag))
    debugInfo = "none";
  else if (is_contained({"-g1", "-ggdb1", "-gmlt", "-gline-tables-only"}, flag))
    debugInfo = "lines";
  else if (is_contained({"-g", "-g2", "-g3", "-ggdb", "-ggdb2", "-ggdb3",
                         "-glldb", "-gsce", "-gdbx", "-gfull", "-gused",
                         "-gmodules", "-gdwarf", "-gline-directives-only",
                         "--debug"},
                        flag) ||
           startsWithAny(flag, {"-gdwarf-", "--debug=", "-debug-info-kind="}))
    debugInfo = "full";
}

void Request::read(StringRef argument) {
  if (isOwnOption(argument))
    return readOwn(argument);
  StringRef path = argument;
  if (is_contained({"-o", "--output"}, std::exchange(previous, argument)) ||
      path.consume_front("-o") || path.consume_front("--output=")) {
    output = path;
    hasOutput = true;
    writesToStdout |= path == "-" || path == "/dev/stdout";
  }
  if (std::exchange(awaitsValue, false))
    return;
  awaitsValue = is_contained(
      {"-o", "-MT", "-MQ", "-Xlinker", "-Xassembler", "-mllvm"}, argument);
  readDebugLevel(argument);
  needsOwnLocations |=
      argument.ends_with(".ll") || argument.ends_with(".bc") ||
      startsWithAny(argument,
                    {"--coverage", "-coverage", "-ftest-coverage",
                     "-fprofile-arcs", "-fprofile-sample-use", "-fauto-profile",
                     "-fdebug-info-for-profiling", "-fmemory-profile-use"});
  hasRemarks |= startsWithAny(
      argument, {"-Rpass", "-Reverything", "-fsave-optimization-record",
                 "-foptimization-record-", "-fstack-usage"});
  unsigned level = 0;
  if (argument.consume_front("-O") || argument.consume_front("--optimize="))
    optimizesForSpeed =
        argument == "fast" || (to_integer(argument, level) && level >= 2);
}

void Request::checkPrinting() const {
  auto count = [&](ArrayRef<StringRef> prefixes) {
    return count_if(pluginOptions, [&](StringRef option) {
      return startsWithAny(option, prefixes);
    });
  };
  if (count({"--nu-print="}) > 1)
    fail("give '--nu-print' once");
  if (count({"--nu-format=", "--nu-values="}) > 0 &&
      count({"--nu-print="}) ==
          count({"--nu-print=raised", "--nu-print=scheduled"}))
    fail("'--nu-format' and '--nu-values' need an analysis, such as "
         "'--nu-print=lattice'");
}

/// Otherwise the clang plugin asks for names once it meets a directive.
bool Request::needsMoreDebugInfo() const {
  return !needsOwnLocations &&
         (debugInfo == "lines" || (debugInfo == "none" && !hasRemarks));
}

const char *Request::findLibrary(StringRef name) const {
  SmallString<256> path(sys::fs::getMainExecutable(program, &allocator));
  sys::path::remove_filename(path);
  sys::path::append(path, name);
  if (!sys::fs::exists(path))
    fail("cannot find the plugin '" + path + "'");
  return save(path);
}

void Request::addLibraries(Arguments &command) const {
  if (targets == "--nu-target=cpu" &&
      !is_contained(passed, StringRef("-lnurt")))
    return;
  // It comes before the objects, and so must not wait until it is needed.
  const char *library = findLibrary(NU_DEVICE_RUNTIME);
  for (const char *argument :
       {"--push-state", "--no-as-needed", library, "--pop-state", "-L",
        save(sys::path::parent_path(library)), "-rpath",
        save(sys::path::parent_path(library))})
    command.append({"-Xlinker", argument});
}

Arguments Request::getPluginOptions() const {
  Arguments options(map_range(pluginOptions, save));

  if (writesToStdout)
    options.push_back("-nu-stdout-is-taken");
  if (targets != "--nu-target=cpu")
    options.push_back(save(targets));
  if (needsMoreDebugInfo())
    options.push_back(save("-nu-keep-debug-info=" + debugInfo));
  return options;
}

Arguments expandResponseFiles(Arguments arguments) {
  cl::ExpansionContext context(allocator, cl::TokenizeGNUCommandLine);
  if (Error error = context.expandResponseFiles(arguments))
    fail(toString(std::move(error)));
  return arguments;
}

void Request::becomeTuner() const {
  if (none_of(tuning, [](StringRef option) {
        return option.split('=').first == "--nu-tune";
      }))
    fail(Twine("'") + tuning.front() + "' needs '--nu-tune'");
  auto stopsEarly = [](StringRef flag) {
    return is_contained({"-c", "-S", "-E", "-fsyntax-only"}, flag);
  };
  if (any_of(passed, stopsEarly) || writesToStdout ||
      targets != "--nu-target=cpu")
    fail("'--nu-tune' needs a command that compiles and links a program for "
         "the CPU");
  if (any_of(pluginOptions, [](StringRef option) {
        return option.starts_with("--nu-write-schedule");
      }))
    fail("'--nu-tune=FILE' writes the schedules; leave out "
         "'--nu-write-schedule'");
  Arguments command{findLibrary("nu-tune"), save("--program=" + output)};
  command.append(tuning);
  command.append({"--", save(sys::fs::getMainExecutable(program, &allocator))});
  command.append(passed);
  append_range(command, map_range(pluginOptions, save));
  become(command);
}

void Request::redirectToText() {
  if (!tuning.empty() || is_contained(pluginOptions, "--nu-profile"))
    fail("'--emit' cannot be combined with tuning or profiling");
  if (!hasOutput) {
    output = "-";
    writesToStdout = true;
  }
  StringRef before;
  for (StringRef argument : expandResponseFiles(passed))
    if (!is_contained({"-o", "--output"}, std::exchange(before, argument)) &&
        sys::fs::equivalent(argument, output))
      fail("'" + output + "' is both an input and the output");
  erase(passed, StringRef("-c"));
  passed.append({"-S", "-emit-llvm", "-o", "/dev/null"});
  pluginOptions.push_back(save("--nu-emit=" + textFormat));
  pluginOptions.push_back(save("--nu-emit-to=" + output));
}

Request::Request(int argc, char **argv) : program(argv[0]) {
  for (const char *argument : ArrayRef(argv + 1, argv + argc)) {
    Arguments expanded = expandResponseFiles({argument});
    for (StringRef part : expanded)
      read(part);
    // A response file stays one if it can, since it may be very long.
    if (none_of(expanded, isOwnOption))
      passed.push_back(argument);
    else
      copy_if(expanded, std::back_inserter(passed), std::not_fn(isOwnOption));
  }
  checkPrinting();
  if (targets != "--nu-target=cpu" &&
      is_contained(pluginOptions, "--nu-vector-math"))
    fail("'--nu-vector-math' is for '--nu-target=cpu'");
  if (!textFormat.empty())
    redirectToText();
  if (!tuning.empty())
    becomeTuner();
  if (!optimizesForSpeed && is_contained(pluginOptions, "--nu-report"))
    WithColor::remark(errs(), driverName)
        << "loops without directives are optimised at -O2 and above only\n";
}

void become(Arguments command) {
  command.push_back(nullptr);
  execv(command.front(), const_cast<char **>(command.data()));
  fail(Twine("cannot run '") + command.front() + "': " + strerror(errno));
}

/// These go to the compiler proper, and so reach neither assembler nor linker.
static void addClangPlugins(const Request &request, Arguments &command) {
  auto add = [&](const Twine &argument) {
    command.append({"-Xclang", save(argument)});
  };
  command.push_back("--start-no-unused-arguments");
  add(Twine("-fpass-plugin=") + request.findLibrary(NU_PLUGIN));
  add("-load");
  add(request.findLibrary(NU_CLANG_PLUGIN));
  for (const char *option : request.getPluginOptions()) {
    add("-mllvm");
    add(option);
  }
  // A build must follow an answer that is taken back.
  SmallVector<StringRef> arguments = request.pluginOptions;
  append_range(arguments, request.passed);
  for (StringRef argument : arguments) {
    std::string answers = argument.consume_front("--nu-answers=")
                              ? argument.str()
                              : (argument + ".nu-answers").str();
    if (sys::fs::is_regular_file(answers))
      add("-fdepfile-entry=" + answers);
  }
  if (request.needsMoreDebugInfo())
    add("-debug-info-kind=constructor");
  command.append({"-idirafter", request.findLibrary("../include")});
  request.addLibraries(command);
  command.push_back("--end-no-unused-arguments");
}

void becomeClang(const char *clang, const Request &request) {
  Arguments command{clang};
  if (request.passed.empty() ||
      !StringRef(request.passed.front()).starts_with("-cc1"))
    addClangPlugins(request, command);
  command.append(request.passed);
  become(command);
}

} // namespace llvm::nu
