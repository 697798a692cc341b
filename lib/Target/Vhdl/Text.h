//===- Text.h - What the entity and its test bench share ------------------===//

#ifndef NU_LIB_TARGET_VHDL_TEXT_H
#define NU_LIB_TARGET_VHDL_TEXT_H

#include "Circuit.h"

namespace mlir::nu::vhdl {

/// The words of VHDL, of its libraries and of Nu's own text.
extern const StringRef reserved;

/// The two halves of a package, or of a part of one.
struct PackageText {
  StringRef declarations, bodies;
};
extern const PackageText integerFunctions, realFunctions, benchFunctions;

struct Port {
  std::string name;
  bool isInput;
  /// 0 for a `std_logic`.
  unsigned width;
};

/// The signals of a `Read` or a `Write`. Preloads go through the first read
/// port of their memory, which may be there for them alone.
struct MemoryPort {
  Memory *memory;
  Node *node;
  std::string address, data, enable;
};

struct Interface {
  /// Gives the inputs, outputs and memories of `circuit` their identifiers.
  Interface(Circuit &circuit, Identifiers identifiers);

  SmallVector<Port> ports;
  SmallVector<MemoryPort> memoryPorts;
  Identifiers identifiers;
};

/// A `signed`, or a `boolean` for no bits.
std::string spellType(unsigned width);
/// `signal name : type := zero;`
std::string spellDeclaration(StringRef kind, StringRef name, unsigned width);
std::string spellOperator(const Node &node,
                          function_ref<std::string(Node *)> spell);
/// The test that the counter is short of `limit`.
std::string spellTest(const Circuit &circuit, StringRef counter,
                      StringRef limit);

void printEntity(const Circuit &circuit, const Interface &interface,
                 raw_ostream &os);
void printBench(Circuit &circuit, const Interface &interface, StringRef name,
                raw_ostream &os);

} // namespace mlir::nu::vhdl

#endif // NU_LIB_TARGET_VHDL_TEXT_H
