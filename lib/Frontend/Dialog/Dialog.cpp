//===- Dialog.cpp - Asks for facts, and states those that it was given ----===//

#include "Dialog.h"

#include "../CodeHash.h"
#include "../Facts.h"
#include "../Fortran/Fortran.h"
#include "../FunctionObstacles.h"
#include "../Raise.h"
#include "../SourceLines.h"
#include "Questions.h"
#include "Terminal.h"

#include "Nu/Target/Machine.h"

#include "llvm/IR/Dominators.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

namespace llvm::nu {

static cl::opt<bool> asks("nu-ask",
                          cl::desc("Ask for the facts that would pay"));
static cl::opt<std::string>
    answersPath("nu-answers", cl::desc("One file of answers for all sources"));

/// Where a loop starts, and how many start there before it. This is the same in
/// each preparation of a function.
using LoopKey = std::pair<std::string, unsigned>;

static std::map<LoopKey, Loop *> listLoops(LoopInfo &loops) {
  std::map<LoopKey, Loop *> found;
  for (Loop *loop : loops.getLoopsInPreorder()) {
    LoopKey key;
    for (const DILocation *place = loop->getStartLoc(); place;
         place = place->getInlinedAt())
      key.first += formatv("{0}:{1} ", place->getLine(), place->getColumn());
    while (found.contains(key))
      ++key.second;
    if (!key.first.empty() && loop->getLoopPreheader())
      found[key] = loop;
  }
  return found;
}

/// The lines of a nest, with their numbers.
static std::string quote(const Span &span) {
  constexpr unsigned maxLines = 16;
  constexpr size_t maxColumns = 200;
  auto file = MemoryBuffer::getFile(span.file);
  std::string text;
  for (auto [position, line] : enumerate(getLines(
           file ? (*file)->getBuffer() : "", span.line, span.lastLine))) {
    if (position == maxLines)
      return text + "      | ...\n";
    text += formatv("{0,5} | {1}\n", span.line + position,
                    makePrintable(line.take_front(maxColumns)));
  }
  return text;
}

/// The dialog about one function.
class Interview {
public:
  Interview(Dialog &dialog, Function &function, Dialog::Preparer prepare,
            AnswersFile &file, NestAnswers heading)
      : dialog(dialog), function(function), prepare(prepare), file(file),
        heading(std::move(heading)), plain(prepare()) {
    identifyNests();
  }

  void ask();
  std::unique_ptr<PreparedFunction> finish();

private:
  /// A loop of the preparation that knows nothing.
  struct Nest {
    LoopKey key;
    NestAnswers heading;
    std::map<std::string, Function *> callees;
  };
  using PurityTest = function_ref<bool(const Nest &, StringRef callee)>;

  void identifyNests();
  std::unique_ptr<PreparedFunction> prepareAssuming(PurityTest isPure);
  void askAbout(Loop &loop);
  bool askUntilSettled(const Nest &nest, TrialNest actual, TrialNest hoped);
  bool askAll(const Nest &nest, Loop &loop, const Questions &questions,
              Terminal &terminal, std::vector<Answer> &skipped);
  void leaveOpen(const Nest &nest, Loop &loop,
                 const Questions &questions) const;
  std::string getPlace(Loop &loop) const;
  Trial makeTrial(PreparedFunction &prepared) const;

  Dialog &dialog;
  Function &function;
  Dialog::Preparer prepare;
  AnswersFile &file;
  /// What the headings of all its nests share.
  NestAnswers heading;
  std::unique_ptr<PreparedFunction> plain;
  /// Takes every call that could be pure to be so. Null if there are none.
  std::unique_ptr<PreparedFunction> hopeful;
  MapVector<Loop *, Nest> nests;
};

void Interview::identifyNests() {
  std::map<std::string, SmallVector<Loop *>> alike;
  DenseMap<Loop *, LoopKey> keys;
  for (auto &[key, loop] : listLoops(plain->loops))
    keys[loop] = key;
  for (Loop *loop : plain->loops.getLoopsInPreorder()) {
    if (!keys.contains(loop))
      continue;
    Subjects subjects(*loop);
    CodeHash hash;
    hash.add(function.getName());
    hash.add(subjects.listAll());
    hash.add(loop->getBlocks());
    hash.addInputs(loop->getBlocks());
    hash.addDefinitions();
    alike[hash.finish()].push_back(loop);
    nests[loop] = {keys[loop], heading, subjects.callees};
    nests[loop].heading.sourceLine = findSpan(loop, dialog.context).line;
  }
  // Twins may work on different data, so each is known by its place among them.
  for (auto &[code, twins] : alike) {
    for (auto [position, loop] : enumerate(twins)) {
      CodeHash hash;
      hash.add(formatv("{0} {1} {2}", code, position, twins.size()).str());
      nests[loop].heading.code = hash.finish();
      dialog.seen[&file].push_back(nests[loop].heading);
    }
  }
}

/// Whether a call is pure decides what else is inlined, so it has to be known
/// from the start. Null if none is.
std::unique_ptr<PreparedFunction>
Interview::prepareAssuming(PurityTest isPure) {
  DenseSet<std::tuple<Value *, unsigned, unsigned>> places;
  for (auto &[loop, nest] : nests)
    for (auto &[name, callee] : nest.callees)
      if (isPure(nest, name))
        for (BasicBlock *block : loop->blocks())
          for (Instruction &inst : *block)
            if (auto *call = dyn_cast<CallBase>(&inst);
                call && call->getCalledOperand() == callee &&
                inst.getDebugLoc())
              places.insert({callee, inst.getDebugLoc().getLine(),
                             inst.getDebugLoc().getCol()});
  SmallVector<std::pair<CallBase *, AttributeList>> marked;
  for (BasicBlock &block : function)
    for (Instruction &inst : block)
      if (auto *call = dyn_cast<CallBase>(&inst);
          call && inst.getDebugLoc() &&
          places.contains({call->getCalledOperand(),
                           inst.getDebugLoc().getLine(),
                           inst.getDebugLoc().getCol()})) {
        marked.emplace_back(call, call->getAttributes());
        assumePure(*call);
        call->setDoesNotThrow();
      }
  std::unique_ptr<PreparedFunction> prepared =
      marked.empty() ? nullptr : prepare();
  for (auto [call, attributes] : marked)
    call->setAttributes(attributes);
  return prepared;
}

Trial Interview::makeTrial(PreparedFunction &prepared) const {
  mlir::nu::Machine machine = mlir::nu::describeMachine(
      function.getParent()->getTargetTriple(),
      function.getFnAttribute("target-cpu").getValueAsString(),
      function.getFnAttribute("target-features").getValueAsString());
  machine.hasDevice = dialog.options.hasDevice;
  machine.hasDeviceLibrary = dialog.options.hasDeviceLibrary;
  return {prepared, dialog.context, machine};
}

std::string Interview::getPlace(Loop &loop) const {
  auto place = dyn_cast<mlir::FileLineColLoc>(
      mlir::nu::raising::getLocation(loop.getStartLoc(), dialog.context));
  return makePrintable(formatv("{0}:{1}:{2}", place.getFilename().getValue(),
                               place.getLine(), place.getColumn())
                           .str());
}

/// Says what it would have asked, and how to answer in the file.
void Interview::leaveOpen(const Nest &nest, Loop &loop,
                          const Questions &questions) const {
  std::string place = getPlace(loop);
  for (const Claim &claim : questions.claims)
    WithColor::remark(errs(), place)
        << "no terminal to ask on: " << claim.getQuestion() << '\n';
  WithColor::note(errs(), place)
      << "if so: " << questions.then.describeGain(questions.now) << '\n';
  WithColor::note(errs(), place) << "to say yes, add these lines to '"
                                 << makePrintable(file.path) << "':\n"
                                 << answersVersion << '\n'
                                 << nest.heading.getHeading() << '\n';
  for (const Claim &claim : questions.claims)
    errs() << "  yes " << claim.toString() << '\n';
}

/// Returns whether another set of questions is worth looking for.
bool Interview::askAll(const Nest &nest, Loop &loop, const Questions &questions,
                       Terminal &terminal, std::vector<Answer> &skipped) {
  std::string text = formatv(
      "\n{0}: a question about this nest in '{1}'\n{2}Now:  It is {3}.\n"
      "Gain: {4}\n",
      getPlace(loop), heading.function, quote(findSpan(&loop, dialog.context)),
      questions.now.summary, questions.then.describeGain(questions.now));
  if (questions.claims.size() > 1)
    text += formatv("      That needs a yes to {0} questions.\n",
                    questions.claims.size());
  for (const Claim &claim : questions.claims) {
    text += formatv("Risk: {0}\n{1}\n", claim.getRisk(), claim.getQuestion());
    Terminal::Reply reply = terminal.ask(std::exchange(text, ""));
    if (reply == Terminal::Reply::Quit) {
      dialog.hasQuit = true;
    } else if (reply == Terminal::Reply::Skip) {
      skipped.push_back({claim, /*isYes=*/false});
    } else if (std::optional<AnswersFault> fault = file.add(
                   nest.heading, {claim, reply == Terminal::Reply::Yes})) {
      dialog.show(file, *fault);
    }
    if (dialog.hasQuit || reply != Terminal::Reply::Yes)
      return !dialog.hasQuit;
  }
  return false;
}

/// Returns whether the nest could be one candidate.
bool Interview::askUntilSettled(const Nest &nest, TrialNest actual,
                                TrialNest hoped) {
  bool isAutomatic =
      dialog.options.isAutomatic && !findAutomaticObstacle(function);
  std::unique_ptr<Terminal> terminal;
  std::vector<Answer> skipped;
  while (true) {
    std::vector<Answer> answers = file.find(nest.heading);
    size_t known = answers.size();
    append_range(answers, skipped);
    Questions questions = findQuestions(actual, hoped, answers);
    if (questions.claims.empty() ||
        (!isAutomatic && questions.now.refusedDirectives == 0))
      return questions.then.isWhole;
    if (!terminal) {
      terminal = Terminal::acquire();
      if (!terminal) {
        leaveOpen(nest, actual.nest, questions);
        return true;
      }
      // Another compiler may have asked the same while this one waited.
      if (!dialog.read(file))
        return true;
      if (file.find(nest.heading).size() != known)
        continue;
    }
    if (!askAll(nest, actual.nest, questions, *terminal, skipped))
      return questions.then.isWhole;
  }
}

void Interview::askAbout(Loop &loop) {
  auto *entry = nests.find(&loop);
  if (dialog.hasQuit || entry == nests.end() ||
      isStridedCopy(loop, plain->loops) || plain->directed.countFused(loop) > 1)
    return;
  const Nest &nest = entry->second;
  PreparedFunction &other = hopeful ? *hopeful : *plain;
  Loop *twin = hopeful ? listLoops(hopeful->loops)[nest.key] : &loop;
  Trial actual = makeTrial(*plain), hoped = makeTrial(other);
  if (!twin || askUntilSettled(nest, {actual, loop}, {hoped, *twin}) ||
      plain->directed.isDirected(loop))
    return;
  // What is known of this loop holds for those in it.
  Subjects subjects(*twin);
  Supposition known(other, subjects,
                    getConfirmed(subjects, file.find(nest.heading)));
  for (Loop *inner : loop)
    askAbout(*inner);
}

void Interview::ask() {
  hopeful = prepareAssuming([](const Nest &, StringRef) { return true; });
  // Unlike inner loops, these are listed last to first.
  for (Loop *nest : reverse(plain->loops))
    askAbout(*nest);
  hopeful.reset();
}

std::unique_ptr<PreparedFunction> Interview::finish() {
  std::unique_ptr<PreparedFunction> prepared =
      prepareAssuming([&](const Nest &nest, StringRef callee) {
        return any_of(file.find(nest.heading), [&](const Answer &answer) {
          return answer.isYes && answer.claim.fact == Fact::Pure &&
                 is_contained(answer.claim.names, callee);
        });
      });
  if (!prepared)
    prepared = std::move(plain);
  std::map<LoopKey, Loop *> loops = listLoops(prepared->loops);
  for (const Nest &nest : make_second_range(nests)) {
    std::vector<Answer> answers = file.find(nest.heading);
    if (answers.empty() || !loops.contains(nest.key))
      continue;
    Subjects subjects(*loops[nest.key]);
    for (const Answer &answer : answers) {
      // Some names show only once a call is known to be pure.
      std::optional<StringRef> unknown = subjects.findUnknown(answer.claim);
      if (answer.isYes && unknown && nest.callees.empty())
        dialog.show(
            file,
            {answer.line,
             ("this cannot be said of '" + *unknown + "' in that nest").str()});
    }
    Supposition(*prepared, subjects, getConfirmed(subjects, answers)).keep();
  }
  return prepared;
}

//===----------------------------------------------------------------------===//
// Dialog
//===----------------------------------------------------------------------===//

void Dialog::show(const AnswersFile &file, const AnswersFault &fault) {
  hasQuit = true;
  report.show(DS_Error,
              {mlir::FileLineColLoc::get(&context, file.path, fault.line, 1),
               fault.text});
}

bool Dialog::read(AnswersFile &file) {
  std::optional<AnswersFault> fault = file.read();
  if (fault)
    show(file, *fault);
  return !fault;
}

AnswersFile &Dialog::getFile(StringRef source) {
  std::string path =
      answersPath.empty() ? (source + ".nu-answers").str() : answersPath;
  auto [entry, isNew] = files.try_emplace(path, path);
  if (isNew)
    read(entry->second);
  return entry->second;
}

/// The file that defines `code`, from the current folder if it can be.
static std::string findSource(const DISubprogram &code, const Module &module) {
  if (isFortran(module))
    return getFortranPath(*code.getFile());
  SmallString<128> path(code.getFilename());
  if (!sys::fs::exists(path))
    sys::path::make_absolute(code.getDirectory(), path);
  // Options may have changed the paths of debug information.
  return sys::fs::exists(path) ? path.str().str() : module.getSourceFileName();
}

std::unique_ptr<PreparedFunction> Dialog::run(Function &function,
                                              Preparer prepare) {
  const DISubprogram *code = function.getSubprogram();
  if (!code || !code->getFile() || findObstacle(function))
    return prepare();
  std::string source = findSource(*code, *function.getParent());
  AnswersFile &file = getFile(source);
  if (!asks && file.nests.empty())
    return prepare();

  NestAnswers heading{file.getSourceName(source), 0,
                      makePrintable(code->getName())};
  if (!asks && none_of(file.nests, [&](const NestAnswers &nest) {
        return nest.source == heading.source &&
               nest.function == heading.function;
      }))
    return prepare();
  Interview interview(*this, function, prepare, file, heading);
  if (asks && !hasQuit)
    interview.ask();
  return interview.finish();
}

void Dialog::reportLapsed() const {
  for (const auto &[file, current] : seen) {
    // Those before an answer that holds have been asked for again.
    std::set<std::pair<StringRef, StringRef>> renewed;
    for (const NestAnswers &nest : reverse(file->nests)) {
      auto isInFunction = [&](const NestAnswers &other) {
        return other.source == nest.source && other.function == nest.function;
      };
      if (any_of(current, [&](const NestAnswers &other) {
            return isInFunction(other) && other.code == nest.code;
          }))
        renewed.emplace(nest.source, nest.function);
      else if (any_of(current, isInFunction) &&
               any_of(nest.answers, std::mem_fn(&Answer::isYes)) &&
               !renewed.contains({nest.source, nest.function}))
        WithColor::remark(errs(),
                          formatv("{0}:{1}:1", file->path, nest.line).str())
            << "these answers have lapsed, since their nest in '"
            << nest.function << "' has changed; '--nu-ask' asks again\n";
    }
  }
}

} // namespace llvm::nu
