//===- Definitions.h - What users define ----------------------------------===//
//
// This folder uses LLVM's support library alone, since `nu-fc` reads
// definitions too. lib/Transforms/Directives/User gives them their meaning.
//
//===----------------------------------------------------------------------===//

#ifndef NU_EXTENSIONS_DEFINITIONS_H
#define NU_EXTENSIONS_DEFINITIONS_H

#include "Nu/Extensions/Plugin.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/GlobPattern.h"

#include <memory>

namespace mlir::nu::extension {

struct Fault {
  Place place;
  std::string text;

  /// As a compiler prints an error.
  std::string toString() const;
};

/// Quoted code, or an argument of a step.
struct Expression {
  enum class Kind : uint8_t { Number, Name, Hole, Operation };

  Kind kind = Kind::Number;
  /// The spelling of an operation is its operator or function.
  std::string text;
  std::vector<Expression> operands;
};

/// Acts on an expression or on a nest, and may fail.
struct Strategy {
  enum class Kind : uint8_t {
    Call,
    Sequence,
    Choice,
    Try,
    Repeat,
    All,
    One,
    TopDown,
    BottomUp
  };

  Kind kind = Kind::Sequence;
  Place place;
  std::vector<Strategy> parts;

  /// A call is `labels: name(arguments)`.
  std::vector<std::string> labels;
  std::string name;
  std::vector<Expression> arguments;
};

struct Rule {
  Expression pattern, replacement;
  std::vector<Expression> conditions;
};

/// The loops to which a template attaches itself.
struct Attachment {
  llvm::GlobPattern function;
  /// What `function` refers to.
  std::shared_ptr<std::string> text;
  /// `_` stands for a parameter that the template does not use.
  std::vector<std::string> parameters;
  bool allowsMore = false;
  /// Positions from 1, from the outside in. Empty for every outermost loop.
  std::vector<unsigned> path;
  std::optional<bool> needsDevice;
};

struct Definition {
  /// A template is a directive with an attachment.
  enum class Kind : uint8_t { Directive, Rule, Strategy };

  Kind kind = Kind::Directive;
  std::string name;
  Place place;
  /// Its name and parameters, as the user of it would write them.
  std::string form;

  std::vector<std::string> arrays, numbers;
  /// For the last of the numbers.
  std::vector<int64_t> defaults;
  /// Takes the numbers that are left, unless it is empty.
  std::string rest;
  /// Its own names for the outer loops of the nest.
  std::vector<std::string> loops;

  /// A sequence with a part for each line.
  Strategy body;
  /// Stands in for the body, if it is set.
  Directive run;
  Rule rule;
  std::optional<Attachment> attachment;
};

/// Whether `line` starts a definition, or a nest of a schedule file.
bool startsDefinition(llvm::StringRef line);
bool startsNest(llvm::StringRef line);

/// These read `text`, which starts at `place`.
std::optional<Fault> parseDefinitions(llvm::StringRef text, const Place &place,
                                      std::vector<Definition> &definitions);
std::optional<Fault> parseSignature(llvm::StringRef text, const Place &place,
                                    Definition &definition);
std::optional<Fault> parseSteps(llvm::StringRef text, const Place &place,
                                Strategy &steps);

} // namespace mlir::nu::extension

#endif // NU_EXTENSIONS_DEFINITIONS_H
