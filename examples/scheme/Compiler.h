//===- Compiler.h - From Scheme to plain loops ----------------------------===//

#ifndef NU_EXAMPLES_SCHEME_COMPILER_H
#define NU_EXAMPLES_SCHEME_COMPILER_H

#include "Builder.h"

namespace scheme {

/// Adds a function `program` that evaluates `forms`, which are from `file`.
void compile(const Form &forms, const std::string &file, NuModule module);

} // namespace scheme

#endif // NU_EXAMPLES_SCHEME_COMPILER_H
