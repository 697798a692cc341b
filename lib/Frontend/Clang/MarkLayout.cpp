//===- MarkLayout.cpp - `aos_to_soa` and `linearize` on a declaration -----===//

#include "MarkLayout.h"

#include "Nu/Dialect/Markers.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

namespace clang::nu {

namespace markers = llvm::nu::markers;

static bool isMarker(const SectionAttr *section, StringRef directive = "") {
  return section && section->getName().starts_with(
                        (markers::layout + " " + directive).str());
}

static StringRef findObstacle(const VarDecl &variable, StringRef directive) {
  QualType type = variable.getType();
  QualType element = variable.getASTContext().getBaseElementType(type);
  if (!type->isArrayType())
    return "it is not an array with storage of its own; put the directive on a "
           "loop";
  if (type->isIncompleteType())
    return "its size is not known here";
  if (directive == "aos_to_soa" && !element->isStructureOrClassType())
    return "it is not an array of records";
  if (variable.getTLSKind() != VarDecl::TLS_None)
    return "each thread has its own";
  if (variable.hasAttr<SectionAttr>() &&
      !isMarker(variable.getAttr<SectionAttr>()))
    return "it lies in a section of its own";
  return "";
}

static StringRef getRecordName(QualType type, const ASTContext &context) {
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record || context.getLangOpts().CPlusPlus)
    return "";
  const TypedefNameDecl *alias = record->getTypedefNameForAnonDecl();
  return alias ? alias->getName() : record->getName();
}

std::string markLayout(VarDecl &variable, StringRef directive) {
  if (StringRef reason = findObstacle(variable, directive); !reason.empty())
    return llvm::formatv("cannot apply '{0}' to '{1}': {2}", directive,
                         variable.getName(), reason);
  ASTContext &context = variable.getASTContext();
  QualType element = context.getBaseElementType(variable.getType());
  std::string text = llvm::formatv(
      "{0} {1} {2} {3} {4}", markers::layout, directive, variable.getName(),
      context.getTypeSizeInChars(element).getQuantity(),
      getRecordName(element, context));
  if (variable.hasLocalStorage()) {
    variable.addAttr(AnnotateAttr::CreateImplicit(context, text, nullptr, 0));
    // The arrays of fields have one dimension anyway.
  } else if (!isMarker(variable.getAttr<SectionAttr>(), "aos_to_soa")) {
    variable.dropAttr<SectionAttr>();
    // clang takes a section that it has not seen to be read-only. With this
    // spelling, it lets a constant lie in one that is not.
    context.SectionInfos[text].SectionFlags =
        ASTContext::PSF_Read | ASTContext::PSF_Write;
    variable.addAttr(SectionAttr::CreateImplicit(
        context, text, {}, SectionAttr::Declspec_allocate));
  }
  return "";
}

} // namespace clang::nu
