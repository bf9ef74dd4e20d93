// What a construct needs to know of the file, the function and the constructs around it.

#ifndef HETC_FRONTEND_CLANG_SURROUNDINGS_H_
#define HETC_FRONTEND_CLANG_SURROUNDINGS_H_

#include <cstdint>
#include <deque>
#include <optional>

#include "frontend/clang/directive.h"
#include "frontend/clang/expressions.h"
#include "frontend/clang/plan.h"
#include "frontend/clang/section.h"
#include "frontend/clang/variable_uses.h"
#include "llvm/ADT/SmallVector.h"

namespace hetc::frontend::c {

// Each may hold those before it. The gangs of dimension `d` are `kGang + d - 1`.
enum Level : uint8_t { kSequential, kVector, kWorker, kGang, kAboveAllLevels = kGang + 3 };

struct VisibleClause {
  ClauseKind kind;
  Section section;
  bool is_conditional = false;
};

struct OrphanedLoop {
  const clang::DeclContext* function;
  clang::SourceLocation location;
  int level;
};

struct CallInLoop {
  const clang::CallExpr* call;
  int level;  // The lowest that a loop around it has taken.
};

struct FileState {
  const DirectiveTable& table;
  std::deque<Plan>& plans;
  bool copies_serial_scalars;
  // The variables of `declare` directives outside functions.
  llvm::DenseMap<VariableId, ClauseKind> declared{};
  llvm::SmallVector<OrphanedLoop> orphaned_loops;
  llvm::SmallVector<CallInLoop> calls_in_loops;
  // The members that data clauses have mapped apart from their objects.
  llvm::DenseSet<const clang::ValueDecl*> mapped_members{};
  bool has_present_pointer = false;
};

struct Surroundings {
  FileState* file;
  clang::DeclContext* function;
  const Uses* function_uses;

  llvm::SmallVector<VisibleClause, 0> visible;  // Outermost first.
  Keyword default_clause = Keyword::kAbsent;
  std::optional<DirectiveKind> compute;
  int level = kAboveAllLevels;  // The lowest that a loop around it has taken.
};

}  // namespace hetc::frontend::c

#endif  // HETC_FRONTEND_CLANG_SURROUNDINGS_H_
