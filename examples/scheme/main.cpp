//===- main.cpp - Compiles a Scheme program with Nu, and runs it ----------===//

#include "Compiler.h"

#include <fstream>
#include <iostream>

using namespace scheme;

static void showRemark(const NuDiagnostic *found, void *) {
  if (found->severity == NuRemark || found->severity == NuWarning)
    std::cerr << found->file << ':' << found->line << ": " << found->message
              << '\n';
}

static void run(const std::string &file,
                const std::vector<std::string> &options) {
  std::ifstream stream(file);
  std::string text;
  for (std::string line; std::getline(stream, line);)
    text += line + '\n';
  if (!stream.eof())
    throw Error(file + ": error: cannot read it");

  NuModule module;
  check(nuModuleCreate(&module));
  check(nuModuleSetHandler(module, showRemark, nullptr));
  for (const std::string &option : options) {
    size_t equals = option.find('=');
    check(nuModuleSetOption(module, option.substr(0, equals).c_str(),
                            option.substr(equals + 1).c_str()));
  }
  compile(read(text), file, module);

  NuProgram program;
  NuFunction function;
  check(nuModuleCompile(module, &program));
  check(nuProgramLookup(program, "program", &function));
  function();
  check(nuModuleDestroy(module));
}

int main(int argc, char **argv) {
  if (argc < 2) {
    std::cerr << "usage: scheme FILE [target=opencl] [load=FILE] [report=on]\n";
    return 2;
  }
  try {
    run(argv[1], {argv + 2, argv + argc});
  } catch (const Error &error) {
    if (error.line)
      std::cerr << argv[1] << ':' << error.line << ':' << error.column
                << ": error: ";
    std::cerr << error.what() << '\n';
    return 1;
  }
}
