//===- Config.h - Variables that the command line sets --------------------===//

#ifndef NU_RUNTIME_CONFIG_H
#define NU_RUNTIME_CONFIG_H

#include <stdint.h>

enum {
  NuConfigBool,
  NuConfigSigned,
  NuConfigUnsigned,
  NuConfigFloat,
  /// A `const char *`.
  NuConfigString,
};

typedef struct NuConfig {
  /// One letter makes `-w`; more make `--cutoff`.
  const char *name;
  void *address;
  int64_t kind;
  /// The size of the variable.
  int64_t bytes;
  /// Starts null, and belongs to the runtime.
  struct NuConfig *next;
} NuConfig;

/// Called by a constructor, for each variable.
void __nu_config_register(NuConfig *variable);

/// Called by a later constructor, to which the C library passes the arguments
/// of `main`. Sets the variables once.
void __nu_config_parse(int argc, char **argv);

/// Called first in `main`: removes the variables' options from `argv`, and
/// returns the new `argc`.
int __nu_config_remove(int argc, char **argv);

#endif // NU_RUNTIME_CONFIG_H
