//===- Questions.cpp - The fewest facts that would pay --------------------===//
//
// Some facts help only together. So this supposes all that nobody has denied,
// and then drops each that the gain does not need.
//
//===----------------------------------------------------------------------===//

#include "Questions.h"

namespace llvm::nu {

SmallVector<Claim, 0> getConfirmed(const Subjects &subjects,
                                   ArrayRef<Answer> answers) {
  SmallVector<Claim, 0> confirmed;
  for (const Answer &answer : answers)
    if (answer.isYes && !subjects.findUnknown(answer.claim))
      confirmed.push_back(answer.claim);
  return confirmed;
}

namespace {
/// Tries claims on a nest, on top of those that have been confirmed.
class Search {
public:
  Search(TrialNest place, ArrayRef<Answer> answers)
      : trial(place.trial), subjects(place.nest), answers(answers),
        confirmed(getConfirmed(subjects, answers)) {}

  Prospect assess(ArrayRef<Claim> claims) {
    Supposition known(trial.function, subjects, confirmed);
    Supposition hoped(trial.function, subjects, claims);
    return trial.assess(subjects.nest);
  }
  bool isOpen(const Claim &claim) const;
  void addBestCondition(Questions &questions);
  void dropNeedless(Questions &questions);

  Trial &trial;
  Subjects subjects;

private:
  ArrayRef<Answer> answers;
  SmallVector<Claim, 0> confirmed;
};
} // namespace

/// One answer about overlap is enough: the next would name the same arrays.
bool Search::isOpen(const Claim &claim) const {
  return !subjects.findUnknown(claim) &&
         none_of(answers, [&](const Answer &answer) {
           return answer.claim.fact == claim.fact &&
                  (claim.fact == Fact::NoAlias || answer.claim == claim);
         });
}

void Search::addBestCondition(Questions &questions) {
  SmallVector<Claim, 0> conditions, others = questions.claims;
  {
    Supposition known(trial.function, subjects, confirmed);
    Supposition hoped(trial.function, subjects, others);
    conditions = trial.findConditions(subjects.nest);
  }
  // Of those that gain the same, the plainest is asked first.
  auto getRank = [](const Claim &claim) {
    return std::tuple(claim.names.size(), std::abs(claim.constant),
                      *max_element(claim.factors) < 0, claim.toString());
  };
  sort(conditions,
       [&](const Claim &a, const Claim &b) { return getRank(a) < getRank(b); });
  for (const Claim &condition : conditions) {
    if (!isOpen(condition))
      continue;
    SmallVector<Claim, 0> claims = others;
    claims.push_back(condition);
    if (Prospect prospect = assess(claims); prospect.gainsOver(questions.then))
      questions = {claims, questions.now, prospect};
  }
}

void Search::dropNeedless(Questions &questions) {
  auto suffices = [&](const SmallVector<Claim, 0> &fewer) {
    Prospect prospect = assess(fewer);
    if (!prospect.isAsGoodAs(questions.then))
      return false;
    questions = {fewer, questions.now, prospect};
    return true;
  };
  for (size_t at = 0; at < questions.claims.size();) {
    SmallVector<Claim, 0> fewer = questions.claims;
    fewer.erase(fewer.begin() + at);
    if (suffices(fewer))
      continue;
    for (size_t name = questions.claims[at].names.size();
         name-- > 0 && questions.claims[at].fact == Fact::NoAlias &&
         questions.claims[at].names.size() > 2;) {
      fewer = questions.claims;
      fewer[at].names.erase(fewer[at].names.begin() + name);
      suffices(fewer);
    }
    ++at;
  }
}

Questions findQuestions(TrialNest actual, TrialNest hopeful,
                        ArrayRef<Answer> answers) {
  Search search(hopeful, answers);
  SmallVector<Claim, 0> pure;
  for (const std::string &name : make_first_range(search.subjects.callees)) {
    Claim claim{Fact::Pure, {name}};
    if (search.isOpen(claim))
      pure.push_back(claim);
    else if (any_of(answers, [&](const Answer &answer) {
               return answer.claim == claim && !answer.isYes;
             }))
      return {};
  }

  Questions questions;
  questions.now =
      pure.empty() ? search.assess({}) : Search(actual, answers).assess({});
  copy_if(search.subjects.propose(), std::back_inserter(questions.claims),
          [&](const Claim &claim) { return search.isOpen(claim); });
  questions.then = questions.claims.empty() && pure.empty()
                       ? questions.now
                       : search.assess(questions.claims);
  search.addBestCondition(questions);
  // What only inner loops gain is asked of those, where it is more often true.
  bool mayAsk = questions.then.isWhole || questions.now.refusedDirectives > 0;
  if (!mayAsk || !questions.then.gainsOver(questions.now))
    return {{}, questions.now, questions.then};
  search.dropNeedless(questions);
  questions.claims.insert(questions.claims.begin(), pure.begin(), pure.end());
  return questions;
}

} // namespace llvm::nu
