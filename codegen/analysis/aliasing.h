// Which accesses of a kernel are known to touch different objects, from the objects themselves,
// the language's type rules and `restrict`.

#ifndef HETC_CODEGEN_ANALYSIS_ALIASING_H_
#define HETC_CODEGEN_ANALYSIS_ALIASING_H_

#include <string>

#include "codegen/analysis/origins.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/IRBuilder.h"

namespace hetc::codegen {

// One address that an instruction reads or writes.
struct Reference {
  llvm::Instruction* instruction;
  llvm::Value* address;
  llvm::Value* bytes;
  bool writes;
};

// Appends the instruction's references. Returns false if it may do more than those.
bool AddReferences(llvm::Instruction& instruction, llvm::SmallVectorImpl<Reference>& references);

// Makes the load give zero, without touching its address, unless `is_reached`.
void GuardLoad(llvm::LoadInst& load, llvm::Value* is_reached);
llvm::Value* Unguarded(llvm::Value* address);

// The variable or pointer that an address is computed from.
llvm::Value* ObjectOf(llvm::Value* address);

// Answers hold between any two iterations of the loop that consists of `blocks`.
class Aliasing {
 public:
  Aliasing(llvm::ArrayRef<Origin> origins, llvm::ArrayRef<llvm::BasicBlock*> blocks);

  bool AreApart(const Reference& a, const Reference& b, bool trusts_c_types = true) const;
  // Quoted; or "an array".
  std::string NameOf(llvm::Value* address) const;
  bool IsVariable(llvm::Value* object) const;

 private:
  bool AreDifferentObjects(llvm::Value* a, llvm::Value* b) const;
  llvm::AAMDNodes TagsOf(const llvm::Instruction& instruction, bool trusts_c_types) const;

  llvm::ArrayRef<Origin> origins_;
  // Of `restrict` pointers that live for only one iteration.
  llvm::DenseSet<const llvm::Metadata*> brief_scopes_;
};

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_ANALYSIS_ALIASING_H_
