//===- Identifiers.cpp - Users' names in generated text -------------------===//

#include "Nu/Target/Identifiers.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::nu;

Location nu::addSourceName(Location loc, StringRef name) {
  return FusedLoc::get(loc.getContext(), ArrayRef(loc),
                       Attribute(StringAttr::get(loc.getContext(), name)));
}

StringRef nu::getSourceName(Location loc) {
  if (auto added = dyn_cast<FusedLocWith<StringAttr>>(loc))
    return added.getMetadata();
  auto named = dyn_cast<NameLoc>(loc);
  return named ? named.getName().getValue() : "";
}

std::string nu::makeIdentifier(StringRef text) {
  // Fortran allows 63 characters, and a suffix may follow.
  constexpr size_t maxLength = 48;
  SmallVector<StringRef> words;
  while (!(text = text.drop_until(llvm::isAlnum)).empty()) {
    words.push_back(text.take_while(llvm::isAlnum));
    text = text.drop_front(words.back().size());
  }
  if (!words.empty() && llvm::isDigit(words[0][0]))
    words.insert(words.begin(), "v");
  return StringRef(llvm::join(words, "_"))
      .take_front(maxLength)
      .rtrim('_')
      .str();
}

std::string nu::makeComment(StringRef text) {
  constexpr size_t maxLength = 60;
  std::string comment = text.take_back(maxLength).str();
  llvm::replace_copy_if(
      comment, comment.begin(),
      [](char c) { return !llvm::isPrint(c) || c == '\\' || c == '?'; }, '_');
  return comment;
}

Identifiers::Identifiers(StringRef reserved, bool ignoresCase)
    : ignoresCase(ignoresCase) {
  for (StringRef word : llvm::split(reserved, ' '))
    takeExactly(word);
}

std::string Identifiers::take(StringRef wish,
                              function_ref<bool(StringRef)> suits) {
  std::string stem = makeIdentifier(wish);
  if (stem.empty())
    stem = "unnamed";
  std::string name = stem;
  for (unsigned number = 2; isTaken(name) || (suits && !suits(name)); ++number)
    name = stem + "_" + std::to_string(number);
  takeExactly(name);
  return name;
}
