//===- Names.cpp - The user's names for the counters of OpenMP ------------===//

#include "OpenMP.h"

#include "../SourceNames.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/PatternMatch.h"

namespace llvm::nu {

using namespace PatternMatch;

/// The variable of `record`, if the user declared it in the function of `loop`.
static StringRef getName(const DbgVariableRecord &record, const Loop &loop) {
  StringRef name = record.getVariable()->getName();
  DebugLoc start = loop.getStartLoc();
  return start && start.getInlinedAt() == record.getDebugLoc().getInlinedAt() &&
                 !name.empty() && isAlpha(name.front())
             ? name
             : "";
}

/// A counter runs from zero, and the user's variable follows from it.
static StringRef findDerivedName(PHINode &counter, const Loop &loop) {
  SmallSetVector<Value *, 8> derived;
  derived.insert(&counter);
  for (size_t next = 0; next < derived.size(); ++next) {
    SmallVector<DbgVariableRecord *> records;
    findDbgUsers(derived[next], records);
    for (const DbgVariableRecord *record : records)
      if (StringRef name = getName(*record, loop); !name.empty())
        return name;
    for (User *user : derived[next]->users())
      if (isa<BinaryOperator, CastInst>(user))
        derived.insert(user);
  }
  return {};
}

/// clang describes a variable that the loop declares only where it tests
/// whether there are any iterations.
static StringRef findDeclaredName(const Loop &loop) {
  for (BasicBlock *block = loop.getLoopPreheader(); block;
       block = block->getSinglePredecessor())
    for (Instruction &inst : reverse(*block))
      for (DbgVariableRecord &record : filterDbgVars(inst.getDbgRecordRange()))
        if (StringRef name = getName(record, loop);
            !name.empty() && record.getVariable()->isArtificial() &&
            !record.isKillLocation())
          return name;
  return {};
}

void nameCounters(const LoopInfo &loops) {
  for (Loop *loop : loops.getLoopsInPreorder()) {
    for (PHINode &phi : loop->getHeader()->phis()) {
      if (!loop->isLoopSimplifyForm() ||
          !match(phi.getIncomingValueForBlock(loop->getLoopLatch()),
                 m_Add(m_Specific(&phi), m_One())))
        continue;
      SmallVector<DbgVariableRecord *> records;
      findDbgUsers(&phi, records);
      std::string name;
      if (any_of(records, [](DbgVariableRecord *record) {
            return record->getVariable()->getName() == ".omp.iv";
          }))
        name = findDeclaredName(*loop);

      if (name.empty())
        name = findDerivedName(phi, *loop);
      if (!name.empty())
        setSourceName(phi, name);
    }
  }
}

} // namespace llvm::nu
