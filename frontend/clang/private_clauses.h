// The `private`, `firstprivate` and `reduction` clauses of compute and loop constructs.

#ifndef HETC_FRONTEND_CLANG_PRIVATE_CLAUSES_H_
#define HETC_FRONTEND_CLANG_PRIVATE_CLAUSES_H_

#include <deque>

#include "codegen/reduction.h"
#include "frontend/clang/construct.h"
#include "frontend/clang/expressions.h"
#include "frontend/clang/marker.h"
#include "frontend/clang/section.h"
#include "llvm/ADT/SmallVector.h"

namespace hetc::frontend::c {

class PrivateClauses {
 public:
  PrivateClauses(Marker& marker, const Construct& construct, std::deque<Plan>& plans)
      : marker_(marker), construct_(construct), plans_(plans) {}

  // On a compute construct, a reduction gets the `copy` that it implies, unless one of the
  // `mapped` sections, whose numbers are those of their operands, is of the same variable.
  bool AddAll(llvm::ArrayRef<Section> mapped = {});

  // Whether it has given all of a variable other storage.
  bool Covers(VariableId variable) const;

  // Constructs the copies of class type before `body`, and destroys them after it.
  clang::Stmt* Around(clang::Stmt* body) const;

 private:
  struct Object {
    clang::Expr* original;
    bool is_copied;
  };

  bool AddVariable(const Clause& clause, const Variable& variable, llvm::ArrayRef<Section> mapped);
  bool AddPrivate(ClauseKind clause, const Section& section);
  bool AddReduction(codegen::ReductionOperator op, Section section, llvm::ArrayRef<Section> mapped);
  bool Repeats(const Clause& clause, const Variable& variable) const;
  clang::Expr* FindElement(const Variable& variable) const;
  int ImplyCopy(const Section& section, llvm::ArrayRef<Section> mapped);

  Marker& marker_;
  const Construct& construct_;
  std::deque<Plan>& plans_;
  llvm::SmallVector<clang::Expr*> variables_;
  llvm::SmallVector<std::pair<const Clause*, const Variable*>> added_;
  llvm::SmallVector<Object> objects_;
};

// Makes the construct reach the section's variable through the operand's result.
void BindOperand(Marker& marker, const Section& section, int operand);

}  // namespace hetc::frontend::c

#endif  // HETC_FRONTEND_CLANG_PRIVATE_CLAUSES_H_
