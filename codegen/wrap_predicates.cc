// Mends LLVM 22's vectoriser, which takes a check that a wide counter does not wrap to cover a
// narrower one too, and so reads past the wrap of `a[i & 15]` (llvm-project issue 191382).
//
// Defining this function puts the class's virtual table in the executable, where libLLVM finds it.

#include <dlfcn.h>

#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

bool llvm::SCEVWrapPredicate::implies(const SCEVPredicate* other,
                                      ScalarEvolution& evolution) const {
  const auto* wrap = dyn_cast<SCEVWrapPredicate>(other);
  if (wrap != nullptr && evolution.getTypeSizeInBits(wrap->getExpr()->getType()) <
                             evolution.getTypeSizeInBits(getExpr()->getType())) {
    return false;
  }
  using Implies = bool(const SCEVWrapPredicate*, const SCEVPredicate*, ScalarEvolution&);
  static auto* const original = reinterpret_cast<Implies*>(
      dlsym(RTLD_NEXT,
            "_ZNK4llvm17SCEVWrapPredicate7impliesEPKNS_13SCEVPredicateERNS_15ScalarEvolutionE"));
  return original(this, other, evolution);
}
