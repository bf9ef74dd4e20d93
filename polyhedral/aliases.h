// The analyses that tell which accesses of a function may overlap.

#ifndef HETC_POLYHEDRAL_ALIASES_H_
#define HETC_POLYHEDRAL_ALIASES_H_

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"

namespace hetc::polyhedral {

struct Aliases {
  explicit Aliases(llvm::Function& code)
      : library_facts(code.getParent()->getTargetTriple()),
        library(library_facts, &code),
        assumptions(code),
        dominators(code),
        basic(code.getDataLayout(), code, library, assumptions, &dominators),
        by_type(/*UsingTypeSanitizer=*/false),
        all(library) {
    all.addAAResult(basic);
    all.addAAResult(by_scope);
    all.addAAResult(by_type);
  }

  llvm::TargetLibraryInfoImpl library_facts;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::DominatorTree dominators;
  llvm::BasicAAResult basic;
  llvm::ScopedNoAliasAAResult by_scope;
  llvm::TypeBasedAAResult by_type;
  llvm::AAResults all;
};

}  // namespace hetc::polyhedral

#endif  // HETC_POLYHEDRAL_ALIASES_H_
