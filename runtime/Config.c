//===- Config.c - Variables that the command line sets --------------------===//

#include "Config.h"

#include "Linux.h"

int printf(const char *format, ...);
int strcmp(const char *first, const char *second);
int strncmp(const char *first, const char *second, size_t length);
double strtod(const char *text, char **end);
float strtof(const char *text, char **end);

static NuConfig *variables;

void __nu_config_register(NuConfig *variable) {
  NuConfig **end = &variables;
  while (*end)
    end = &(*end)->next;
  *end = variable;
}

static bool isShort(const NuConfig *variable) { return !variable->name[1]; }

static const char *getDashes(const NuConfig *variable) {
  return isShort(variable) ? "-" : "--";
}

typedef struct {
  char text[40];
} Words;

static Words describeType(const NuConfig *variable) {
  switch (variable->kind) {
  case NuConfigBool:
    return (Words){"true or false"};
  case NuConfigString:
    return (Words){"text"};
  case NuConfigFloat:
    return (Words){"a number"};
  default:
    Words words;
    snprintf(words.text, sizeof words, "%s integer of %ld bits",
             variable->kind == NuConfigSigned ? "an" : "an unsigned",
             8 * variable->bytes);
    return words;
  }
}

//===----------------------------------------------------------------------===//
// Values. Both supported targets are little-endian.
//===----------------------------------------------------------------------===//

static bool parseInteger(const NuConfig *variable, const char *text,
                         uint64_t *bits) {
  bool isSigned = variable->kind == NuConfigSigned;
  bool isNegative = isSigned && *text == '-';
  uint64_t most =
      (UINT64_MAX >> (64 - 8 * variable->bytes + isSigned)) + isNegative;
  text += isNegative;
  do {
    unsigned digit = *text - '0';
    if (digit > 9 || *bits > (most - digit) / 10)
      return false;
    *bits = *bits * 10 + digit;
  } while (*++text);
  if (isNegative)
    *bits = -*bits;
  return true;
}

static bool parseReal(const NuConfig *variable, const char *text,
                      uint64_t *bits) {
  int callerError = errno;
  errno = 0;
  char *end;
  double value = variable->bytes == sizeof(float) ? strtof(text, &end)
                                                  : strtod(text, &end);
  bool isTooLarge = errno && __builtin_isinf(value);
  errno = callerError;
  *bits = variable->bytes == sizeof(float)
              ? __builtin_bit_cast(uint32_t, (float)value)
              : __builtin_bit_cast(uint64_t, value);
  return *text && !*end && !isTooLarge;
}

static bool parse(const NuConfig *variable, const char *text, uint64_t *bits) {
  switch (variable->kind) {
  case NuConfigBool:
    *bits = !strcmp(text, "true") || !strcmp(text, "1");
    return *bits || !strcmp(text, "false") || !strcmp(text, "0");
  case NuConfigString:
    *bits = (uintptr_t)text;
    return true;
  case NuConfigFloat:
    return parseReal(variable, text, bits);
  default:
    return parseInteger(variable, text, bits);
  }
}

static void assign(const NuConfig *variable, const char *text) {
  if (!text)
    FAIL("%s%s needs a value: %s", getDashes(variable), variable->name,
         describeType(variable).text);
  uint64_t bits = 0;
  if (!parse(variable, text, &bits))
    FAIL("%s%s takes %s, not '%s'", getDashes(variable), variable->name,
         describeType(variable).text, text);
  __builtin_memcpy(variable->address, &bits, variable->bytes);
}

static Words printNumber(const NuConfig *variable, uint64_t bits) {
  Words words;
  int64_t unused = 64 - 8 * variable->bytes;
  if (variable->kind == NuConfigFloat)
    snprintf(
        words.text, sizeof words, "%.*g", unused ? __FLT_DIG__ : __DBL_DIG__,
        unused ? *(float *)variable->address : *(double *)variable->address);
  else if (variable->kind == NuConfigSigned)
    snprintf(words.text, sizeof words, "%ld",
             (int64_t)(bits << unused) >> unused);
  else
    snprintf(words.text, sizeof words, "%lu", bits);
  return words;
}

static void printHelp(const char *program) {
  printf("Options of %s:\n", program);
  for (const NuConfig *variable = variables; variable;
       variable = variable->next) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, variable->address, variable->bytes);
    Words number = printNumber(variable, bits);
    const char *value = number.text;
    if (variable->kind == NuConfigBool)
      value = bits ? "true" : "false";
    else if (variable->kind == NuConfigString)
      value = bits ? *(const char **)variable->address : "none";
    printf("  %s%-*s %s (default: %s)\n", getDashes(variable),
           18 + isShort(variable), variable->name, describeType(variable).text,
           value);
  }
}

//===----------------------------------------------------------------------===//
// Options
//===----------------------------------------------------------------------===//

/// How many of `words` are the option of `variable`, and its value in them.
static int match(const NuConfig *variable, char **words, const char **value) {
  size_t dashes = strlen(getDashes(variable)), letters = strlen(variable->name);
  if (strncmp(words[0], "--", dashes) != 0 ||
      strncmp(words[0] + dashes, variable->name, letters) != 0)
    return 0;
  const char *rest = words[0] + dashes + letters;
  bool isFlag = variable->kind == NuConfigBool;
  if (*rest) {
    *value = rest + (*rest == '=');
    return *rest == '=' || (isShort(variable) && !isFlag);
  }
  *value = isFlag ? "true" : words[1];
  return isFlag ? 1 : 2;
}

/// How many of `words` are one option. Objects may each have a variable for it.
static int readOption(char **words, bool assigns) {
  int64_t most = 0;
  for (const NuConfig *variable = variables; variable;
       variable = variable->next) {
    const char *value;
    int used = match(variable, words, &value);
    if (used && assigns)
      assign(variable, value);
    most = max(most, used);
  }
  return (int)most;
}

/// The position of `--`, or else `argc`.
static int findEndOfOptions(int argc, char **argv) {
  int end = 1;
  while (end < argc && strcmp(argv[end], "--") != 0)
    ++end;
  return end;
}

void __nu_config_parse(int argc, char **argv) {
  static bool isParsed;
  if (isParsed)
    return;
  isParsed = true;
  int end = findEndOfOptions(argc, argv);
  for (int next = 1; next < end; ++next) {
    if (strcmp(argv[next], "--help") == 0) {
      printHelp(argv[0]);
      exit(0);
    }
  }
  for (int64_t next = 1; next < end;)
    next += max(readOption(argv + next, /*assigns=*/true), 1);
}

int __nu_config_remove(int argc, char **argv) {
  if (argc < 2)
    return argc;
  int end = findEndOfOptions(argc, argv), kept = 1;
  for (int next = 1; next < argc;) {
    int used = next < end ? readOption(argv + next, /*assigns=*/false) : 0;
    if (used)
      next += used;
    else
      argv[kept++] = argv[next++];
  }
  argv[kept] = nullptr;
  return kept;
}
