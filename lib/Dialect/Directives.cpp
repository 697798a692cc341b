//===- Directives.cpp - What each directive takes and means ---------------===//

#include "Nu/Dialect/Directives.h"

#include "Nu/Dialect/Limits.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::nu;

using Operands = DirectiveInfo::Operands;

/// A directive has a number for each loop of a nest at most.
constexpr unsigned perLoop = maxLoopDepth;
constexpr unsigned maxVersions = 32;

static constexpr DirectiveInfo directives[] = {
    {"aos_to_soa", "aos_to_soa(a, ...)",
     "Has the nest work on a copy of an array of records, with an array for "
     "each field. It may also stand on a [declaration](Layout.md).",
     0, 0, 1, Operands::Names},
    {"distribute", "distribute; distribute(k); distribute(in_place)",
     "Splits the body into as many loops as its dependence cycles allow, or in "
     "two after statement `k`. Scalars are expanded and overwritten values are "
     "saved where that breaks a cycle; `in_place` forbids both.",
     0, 1, 1, Operands::Numbers, "in_place"},
    {"distribute_if", "distribute_if; distribute_if(k)",
     "Splits the loop's first `if` in two after statement `k` of its arm, the "
     "first by default. The condition is evaluated once.",
     0, 1},
    {"dmine", "dmine(u, ...)",
     "Runs `u` consecutive iterations of each loop interleaved through all "
     "inner loops, each with its own scalars. Shared loads are done once.",
     1, perLoop},
    {"expand", "expand(x, ...)",
     "Gives each iteration its own copy of a scalar or array. The final values "
     "are kept.",
     0, 0, 1, Operands::Names},
    {"fuse", "fuse; fuse(n)",
     "Merges this loop and those after it, `n` in all, 2 by default. A loop is "
     "delayed by as many iterations as make that legal.",
     0, 1},
    {"inline", "inline",
     "Unrolls every loop of the nest completely. Each needs a constant bound "
     "on its number of iterations. Before other statements, or with names, it "
     "[inlines calls](Inlining.md)."},
    {"interchange", "interchange; interchange(p, ...)",
     "Swaps the outer two loops, or lists the positions of the loops, from 1, "
     "in their new order.",
     0, perLoop},
    {"linearize", "linearize(a, ...)",
     "Has the nest work on a copy of an array in one block without gaps, "
     "unless it is one. It may also stand on a [declaration](Layout.md).",
     0, 0, 1, Operands::Names},
    {"nest", "nest(h)",
     "Runs the loop as `h` equal chunks and a remainder. To later directives "
     "it "
     "is still one loop, and `parallel` gives threads whole chunks.",
     1, 1},
    {"normalize", "normalize",
     "Makes the loop count from 0 by 1. Later directives go by that count."},
    {"nuwork", "nuwork(b, ...)",
     "Makes a kernel of up to three loops, with a work-item for each iteration "
     "and `b` of them in a group. The last loop is the grid's x. On the CPU "
     "target it runs on threads.",
     1, 3},
    {"parallel", "parallel; parallel(p)",
     "Shares the iterations of the loop among threads, or those of the loop at "
     "position `p` in its nest, from 1.",
     0, 1},
    {"peel", "peel(n)", "Gives the first `n` iterations a loop of their own.",
     1, 1},
    {"reduce", "reduce(s, ...)",
     "Permits reordering of the sum, product, minimum, maximum or linear "
     "recurrence in `s`, wherever it stands among the loop's directives. The "
     "result is the same on any number of threads.",
     0, 0, 1, Operands::Names},
    {"reverse", "reverse", "Runs the loop backwards."},
    {"skew", "skew(f)",
     "Adds `f` times the counter of the first loop to that of the second. `f` "
     "may be negative.",
     1, 1, -maxNumber},
    {"split", "split(at)",
     "Cuts the loop in two where its index reaches `at`, which may depend on "
     "sizes and outer indices.",
     0, 0, 1, Operands::Value},
    {"stage", "stage(a, ...)",
     "Copies what the loop touches of an array to a packed buffer before the "
     "loop starts, and what it writes back after it ends. In a kernel, copies "
     "what a group reads to work-group memory.",
     0, 0, 1, Operands::Names},
    {"stripmine", "stripmine(n)",
     "Cuts the loop into strips of `n`: a loop over strips around a loop "
     "within "
     "one.",
     1, 1},
    {"tile", "tile(s, ...)",
     "Cuts the nest into rectangular tiles: the loops over tiles, in order, "
     "around the loops within one.",
     1, perLoop},
    {"unroll", "unroll(n, ...)",
     "Repeats the body of each loop `n` times, with a remainder loop.", 1,
     perLoop},
    {"unswitch", "unswitch",
     "Hoists the first condition that the loop does not change, and makes a "
     "copy of the loop for each outcome."},
    {"varies", "varies(r in v, ...)",
     "Makes a copy of the nest for each value `v`, in which `r` is that "
     "constant, and a general one. The choice is made at run time. `inline` "
     "applies to the general copy only where it can.",
     1, maxVersions, -maxNumber, Operands::Value},
    {"vectorize", "vectorize; vectorize(w); vectorize(1, w)",
     "Runs `w` consecutive iterations in the lanes of vectors, through all "
     "inner loops; by default as many as fill a register. A 1 passes over a "
     "loop.",
     0, perLoop},
};

using Place = KernelDirectiveInfo::Place;

static constexpr KernelDirectiveInfo kernelDirectives[] = {
    {"atomic", "atomic", Place::Statement,
     "an update such as 'a[k]++', 'x |= y' or 'x = min(x, y)'"},
    {"barrier", "barrier", Place::Alone},
    {"call", "call(device, grid(...), group(...))", Place::Statement,
     "a call of a kernel"},
    {"config", "config(\"name\")", Place::Declaration,
     "the definition of a global variable"},
    {"globalbarrier", "globalbarrier", Place::Alone},
    {"image", "image(a, ...)", Place::Declaration,
     "the declaration of an array or a pointer"},
    {"kernel", "kernel", Place::Declaration, "a function"},
    {"local", "local(a, ...)", Place::Declaration,
     "the declaration of a local variable"},
    {"private", "private(a, ...)", Place::Declaration,
     "the declaration of a local variable"},
    {"team", "team(groups, size)", Place::Statement, "a block"},
};

const KernelDirectiveInfo *nu::findKernelDirective(StringRef name) {
  const auto *found =
      std::ranges::find(kernelDirectives, name, &KernelDirectiveInfo::name);
  return found == std::end(kernelDirectives) ? nullptr : found;
}

bool nu::changesLayout(StringRef name) {
  return name == "aos_to_soa" || name == "linearize";
}

bool nu::isOptionName(StringRef name) {
  return !name.empty() && name.front() != '-' && name != "help" &&
         llvm::all_of(name, [](char letter) {
           return llvm::isAlnum(letter) || letter == '-' || letter == '_';
         });
}

ArrayRef<DirectiveInfo> nu::getDirectives() { return directives; }

static SmallVector<const DirectiveInfo *> &getAllDirectives() {
  static SmallVector<const DirectiveInfo *> all(
      llvm::make_pointer_range(directives));
  return all;
}

void nu::declareDirective(const DirectiveInfo *info) {
  getAllDirectives().push_back(info);
}

const DirectiveInfo *nu::findDirective(StringRef name) {
  for (const DirectiveInfo *info : getAllDirectives())
    if (info->name == name)
      return info;
  return nullptr;
}

bool nu::isBuiltInDirective(StringRef name) {
  return name == "assume" || findKernelDirective(name) ||
         std::ranges::count(directives, name, &DirectiveInfo::name) > 0;
}

std::optional<std::string>
DirectiveInfo::check(bool hasValue, ArrayRef<int64_t> numbers,
                     ArrayRef<StringRef> names) const {
  bool namesFit = operands == Operands::Names ? !names.empty()
                  : leadingNames > 0
                      ? names.size() == leadingNames
                      : llvm::all_of(names, [&](StringRef word) {
                          return !keyword.empty() && word == keyword;
                        });
  if (!namesFit || hasValue != (operands == Operands::Value) ||
      numbers.size() < minNumbers || numbers.size() > maxNumbers)
    return llvm::formatv("wrong arguments for '{0}'; write '{1}'", name,
                         llvm::join(llvm::split(forms, "; "), "' or '"));
  for (int64_t number : numbers)
    if (number < minNumber || number > maxNumber)
      return llvm::formatv("'{0}' takes numbers from {1} to {2}, not {3}", name,
                           minNumber, maxNumber, number);
  return std::nullopt;
}

void nu::printDirectiveReference(raw_ostream &stream) {
  stream << "| Directive | Meaning |\n|---|---|\n";
  for (const DirectiveInfo &info : directives)
    stream << "| `" << llvm::join(llvm::split(info.forms, "; "), "`, `")
           << "` | " << info.meaning << " |\n";
}

std::optional<Fact> nu::findFact(StringRef name) {
  return llvm::StringSwitch<std::optional<Fact>>(name)
      .Case("", Fact::Condition)
      .Case("distinct", Fact::Distinct)
      .Case("noalias", Fact::NoAlias)
      .Case("nonnegative", Fact::NonNegative)
      .Case("pure", Fact::Pure)
      .Default(std::nullopt);
}

std::string nu::describeUnknown(StringRef what, StringRef name,
                                ArrayRef<StringRef> known) {
  std::string text = llvm::formatv("unknown {0} '{1}'", what, name);
  unsigned limit = std::min<size_t>(name.size(), 20) / 2 + 1;
  auto getDistance = [&](StringRef other) {
    // Swapped letters are the likeliest slip.
    return std::ranges::is_permutation(name, other)
               ? 0
               : name.edit_distance_insensitive(other, true, limit);
  };
  const auto *nearest = llvm::min_element(known, [&](StringRef a, StringRef b) {
    return getDistance(a) < getDistance(b);
  });
  if (nearest != known.end() && getDistance(*nearest) <= limit)
    text += llvm::formatv("; did you mean '{0}'?", *nearest);
  return text;
}

std::string nu::describeUnknownDirective(StringRef name) {
  if (findKernelDirective(name))
    return llvm::formatv("'{0}' is a directive of C and C++ only", name);
  SmallVector<StringRef> known{"assume"};
  for (const DirectiveInfo *info : getAllDirectives())
    known.push_back(info->name);
  for (const KernelDirectiveInfo &info : kernelDirectives)
    known.push_back(info.name);
  return describeUnknown("directive", name, known);
}
