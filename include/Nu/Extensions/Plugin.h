//===- Plugin.h - Directives of your own, in C++ --------------------------===//
//
// All that a plugin needs. It links to nothing: build it with `-shared -fPIC`,
// and name it in `--nu-load`. docs/Extending.md has an example.
//
//===----------------------------------------------------------------------===//

#ifndef NU_EXTENSIONS_PLUGIN_H
#define NU_EXTENSIONS_PLUGIN_H

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace mlir::nu::extension {

/// Where a definition or a step is written.
struct Place {
  /// As a default argument, the place of the call.
  static Place here(const char *file = __builtin_FILE(),
                    unsigned line = __builtin_LINE()) {
    return {file, line};
  }

  std::string file;
  unsigned line = 0;
  unsigned column = 1;
};

/// What the analyses know of a loop, as the steps so far have left it.
struct Loop {
  std::string label;
  /// The most iterations that it runs, if a constant bounds them.
  std::optional<int64_t> trips;
  /// Whether no dependence crosses its iterations.
  bool isIndependent = false;
  /// How far the dependences within the nest move along it. Absent where they
  /// have no bound.
  std::optional<int64_t> minDistance, maxDistance;
  /// The arrays that it reads and writes, and those through which it walks one
  /// element at a time.
  std::vector<std::string> reads, writes, contiguous;
  std::vector<Loop> loops;
};

struct Description {
  /// The outermost loops: several, once the nest has been cut apart.
  std::vector<Loop> loops;
  int64_t vectorBytes = 0, l1Bytes = 0, l2Bytes = 0;
  bool hasDevice = false;
};

/// The nest that a directive stands before. Only checked steps can change it.
class Nest {
public:
  virtual ~Nest() = default;

  virtual Description describe() = 0;
  /// Takes all of `steps`, which are written as in the body of a directive in a
  /// schedule file, or else none.
  virtual bool apply(const std::string &steps,
                     const Place &place = Place::here()) = 0;
  /// Gives a reason of the directive's own. Returns false.
  virtual bool refuse(const std::string &reason,
                      const Place &place = Place::here()) = 0;
  /// The last reason, such as the witness against a step.
  virtual std::string getRefusal() const = 0;

  /// Makes the last reason an error that no strategy can pass over. Steps that
  /// are ill formed, or too many, do so too. All later steps are refused.
  virtual void stop() = 0;
  virtual bool hasStopped() const = 0;
};

struct Arguments {
  std::vector<std::string> arrays;
  std::vector<int64_t> numbers;
};

/// If it returns false, its steps are undone, and the last reason is shown.
using Directive = std::function<bool(Nest &, const Arguments &)>;

class Registry {
public:
  virtual ~Registry() = default;

  /// `signature` is such as "blocked(array a, rows, columns = 64)".
  virtual void add(const std::string &signature, Directive directive,
                   const Place &place = Place::here()) = 0;
  /// Adds rules, strategies, directives and templates, written as in a schedule
  /// file.
  virtual void define(const std::string &text,
                      const Place &place = Place::here()) = 0;
};

} // namespace mlir::nu::extension

/// A plugin defines this. Its name changes whenever the classes above do.
extern "C" __attribute__((visibility("default"))) void
nuExtendV1(mlir::nu::extension::Registry &registry);

#endif // NU_EXTENSIONS_PLUGIN_H
