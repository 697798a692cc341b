//===- Builder.h - Numbers, vectors and loops, through Nu's C API ---------===//

#ifndef NU_EXAMPLES_SCHEME_BUILDER_H
#define NU_EXAMPLES_SCHEME_BUILDER_H

#include "Reader.h"

#include <Nu-c/Nu.h>

#include <functional>

namespace scheme {

inline void check(NuStatus status) {
  if (status != NuOk)
    throw Error(nuGetLastError());
}

/// The types of MLIR that values have.
inline const std::string boolean = "i1", integer = "index", real = "f64",
                         vector = "memref<?xf64>";

struct Typed {
  NuValue value;
  std::string type;
};

/// Adds to the end of `block`.
class Builder {
public:
  using Action = std::function<void()>;

  explicit Builder(NuModule module) : module(module) {}

  /// An operation has no result if `type` is empty.
  Typed add(const std::string &name, const std::vector<Typed> &operands,
            const std::string &type, const std::string &attributes = "") {
    std::vector<NuValue> values;
    for (const Typed &operand : operands)
      values.push_back(operand.value);
    Typed result{{}, type};
    check(nuBlockAddOperation(block, name.c_str(), values.data(), values.size(),
                              ("{" + attributes + "}").c_str(),
                              type.empty() ? nullptr : type.c_str(),
                              &result.value));
    return result;
  }

  Typed constant(const std::string &text, const std::string &type) {
    return add("arith.constant", {}, type, "value = " + text + " : " + type);
  }

  Typed toReal(const Typed &number) {
    return number.type == real
               ? number
               : add("arith.sitofp", {add("arith.index_cast", {number}, "i64")},
                     real);
  }

  /// A variable that is assigned to. Nu keeps it in a register.
  Typed addCell(const Typed &first) {
    Typed cell = add("memref.alloca", {}, "memref<" + first.type + ">",
                     "operandSegmentSizes = array<i32: 0, 0>");
    add("memref.store", {first, cell}, "");
    return cell;
  }

  Typed allocate(const Typed &length) {
    return add("memref.alloc", {length}, vector,
               "operandSegmentSizes = array<i32: 1, 0>");
  }

  Typed shorten(const Typed &items, const Typed &length) {
    return add(
        "memref.reinterpret_cast", {items, length}, vector,
        "operandSegmentSizes = array<i32: 1, 0, 1, 0>, "
        "static_offsets = array<i64: 0>, static_strides = array<i64: 1>, "
        "static_sizes = array<i64: " +
            std::to_string(INT64_MIN) + ">");
  }

  void loop(const Typed &first, const Typed &end, const Typed &step,
            const std::string &label,
            const std::function<void(const Typed &)> &body) {
    NuBlock inner;
    Typed index{{}, integer};
    check(nuBlockAddLoop(block, first.value, end.value, step.value,
                         label.c_str(), &inner));
    check(nuBlockGetArgument(inner, 0, &index.value));
    inside(inner, [&] { body(index); });
  }

  void branch(const Typed &condition, const Action &then,
              const Action &otherwise = nullptr) {
    NuBlock arms[2];
    check(nuBlockAddCondition(block, condition.value, &arms[0],
                              otherwise ? &arms[1] : nullptr));
    inside(arms[0], then);
    if (otherwise)
      inside(arms[1], otherwise);
  }

  void inside(NuBlock inner, const Action &action) {
    std::swap(block, inner);
    action();
    block = inner;
  }

  NuModule module;
  NuBlock block{};
};

} // namespace scheme

#endif // NU_EXAMPLES_SCHEME_BUILDER_H
