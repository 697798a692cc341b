//===- InlineNamed.cpp - The directive `inline(f, ...)` -------------------===//

#include "Inline.h"

#include "../DirectedLoops.h"
#include "../Fortran/Fortran.h"

#include "Nu/Dialect/Markers.h"

#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace llvm::nu {

/// The instructions that directives may add to one function.
constexpr unsigned maxGrowth = 200'000;

/// The calls that control reaches from `begin` before the end of its region.
static SmallVector<CallBase *> findCallsUnder(CallBase &begin) {
  SmallVector<CallBase *> calls;
  SetVector<Instruction *> starts;
  starts.insert(begin.getNextNode());
  for (unsigned i = 0; i < starts.size(); ++i) {
    for (Instruction *inst = starts[i]; inst && inst != &begin;
         inst = inst->getNextNode()) {
      if (isMarker(*inst, markers::inlineEnd) &&
          inst->getOperand(0) == begin.getOperand(0))
        break;
      if (auto *call = dyn_cast<CallBase>(inst))
        calls.push_back(call);
      if (inst->isTerminator())
        for (BasicBlock *next : successors(inst))
          starts.insert(&next->front());
    }
  }
  return calls;
}

namespace {
/// Serves the directives of one function.
class NamedInliner {
public:
  NamedInliner(Function &caller, BodyImporter &importer, Messenger &messenger,
               FunctionAnalysisManager &manager)
      : caller(caller), importer(importer), messenger(messenger),
        manager(manager) {}

  void honour(CallBase &marker);

private:
  /// A call, and the functions whose inlining has brought it here.
  struct Site {
    CallBase *call;
    SmallVector<Function *, 4> history;
  };

  bool isUsersOwn(Function &callee) const;
  Error expand(const Site &site, Function &callee, SmallVectorImpl<Site> &more);

  Function &caller;
  BodyImporter &importer;
  Messenger &messenger;
  FunctionAnalysisManager &manager;
  unsigned growth = 0;
};
} // namespace

/// Whether `callee` is none of the front end's, nor of a library that it calls.
bool NamedInliner::isUsersOwn(Function &callee) const {
  LibFunc known;
  return !callee.isDeclaration() ||
         !(callee.isIntrinsic() || callee.getName().starts_with("__") ||
           callee.getName().starts_with("_Fortran") ||
           manager.getResult<TargetLibraryAnalysis>(caller).getLibFunc(callee,
                                                                       known));
}

Error NamedInliner::expand(const Site &site, Function &callee,
                           SmallVectorImpl<Site> &more) {
  Function *body = &callee;
  if (callee.isDeclaration())
    if (Error error = importer.import(callee).moveInto(body))
      return error;
  if (body == &caller || is_contained(site.history, body) ||
      any_of(body->users(), [&](User *user) {
        return isa<CallBase>(user) &&
               cast<CallBase>(user)->getFunction() == body;
      }))
    return createStringError("it calls itself");
  if (body->isInterposable())
    return createStringError("the linker may replace it");
  if (body->getFunctionType() != site.call->getFunctionType())
    return createStringError("the call does not match its definition");
  if (!manager.getResult<TargetIRAnalysis>(caller).areInlineCompatible(&caller,
                                                                       body))
    return createStringError("it is compiled for another processor");
  if ((growth += body->getInstructionCount()) > maxGrowth)
    return createStringError(formatv(
        "its caller would grow by more than {0} instructions", maxGrowth));
  if (Error error = importer.rely(caller, *body))
    return error;

  site.call->setCalledFunction(body);
  InlineFunctionInfo info;
  InlineResult result = isInlineViable(*body);
  if (result.isSuccess())
    result = InlineFunction(*site.call, info, /*MergeAttributes=*/true);
  if (!result.isSuccess())
    return createStringError(Twine("LLVM refuses: ") +
                             result.getFailureReason());
  for (CallBase *call : info.InlinedCallSites)
    more.emplace_back(call, site.history).history.push_back(body);
  return Error::success();
}

void NamedInliner::honour(CallBase &marker) {
  StringRef text;
  SmallVector<StringRef> names;
  if (marker.arg_size() == 2 &&
      getConstantStringInfo(marker.getOperand(1), text))
    text.split(names, ' ', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  SmallVector<Site> sites;
  SmallVector<CallBase *> calls = findCallsUnder(marker);
  for (CallBase *call : reverse(calls))
    sites.push_back({call});

  SetVector<StringRef> missed(from_range, names);
  while (!sites.empty()) {
    Site site = sites.pop_back_val();
    auto *callee = dyn_cast<Function>(
        site.call->getCalledOperand()->stripPointerCastsAndAliases());
    if (!callee)
      continue;
    std::string name = getWrittenName(*callee);
    auto matches = [&](StringRef wanted) {
      return StringRef("::" + name).ends_with(("::" + wanted).str());
    };
    if (names.empty() ? !site.history.empty() || !isUsersOwn(*callee)
                      : none_of(names, matches))
      continue;
    missed.remove_if(matches);
    Position position(*site.call);
    if (Error error = expand(site, *callee, sites)) {
      messenger.fail(marker, "cannot inline '" + name +
                                 "': " + toString(std::move(error)));
      return messenger.show(DS_Note, position, "it is called here");
    }
  }
  for (StringRef name : missed)
    messenger.fail(marker, "cannot inline '" + name +
                               "': neither the code under the directive nor "
                               "the other named callees call it");
}

static CallBase *findMarker(Function &function) {
  for (Instruction &inst : instructions(function))
    if (isMarker(inst, markers::inlineNamed))
      return cast<CallBase>(&inst);
  return nullptr;
}

void inlineNamedCallees(Module &module, BodyImporter &importer,
                        Messenger &messenger,
                        FunctionAnalysisManager &manager) {
  // The preprocessor may have removed a directive of Fortran, and left its end.
  if (!module.getFunction(markers::inlineNamed) &&
      !module.getFunction(markers::inlineEnd))
    return;
  for (Function *function : to_vector(make_pointer_range(module))) {
    NamedInliner inliner(*function, importer, messenger, manager);
    // What is inlined may bring markers of its own.
    while (CallBase *marker = findMarker(*function)) {
      if (!messenger.hasErrors)
        inliner.honour(*marker);
      marker->eraseFromParent();
      if (isFortran(module))
        weakenInlinedTags(*function, function->getName());
    }
  }
  for (StringRef name : {markers::inlineNamed, markers::inlineEnd}) {
    Function *marker = module.getFunction(name);
    if (!marker)
      continue;
    while (!marker->use_empty())
      cast<Instruction>(marker->user_back())->eraseFromParent();
    marker->eraseFromParent();
  }
}

} // namespace llvm::nu
