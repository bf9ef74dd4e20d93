// Reports constant sizes that are not positive, which later steps would take for `*` or for none.

#include "frontend/flang/parse_tree.h"
#include "frontend/flang/stages.h"

namespace hetc::frontend::flang {
namespace {

struct SizeChecker {
  void Enter(parser::ScalarIntExpr& size) const { Check(size.thing.thing.value()); }
  void Enter(parser::ScalarIntConstantExpr& size) const { Check(size.thing.thing.thing.value()); }

  void Check(const parser::Expr& size) const {
    if (IntegerValue(semantics, size).value_or(1) > 0) return;
    ReportError(semantics, size.source, "A size in an OpenACC clause must be positive");
  }

  Semantics& semantics;
};

struct ClauseFinder {
  void Enter(parser::AccClauseList& clauses) {
    for (Clause& clause : clauses.v) {
      if (Is<Clause::NumGangs, Clause::NumWorkers, Clause::VectorLength, Clause::Gang,
             Clause::Worker, Clause::Vector, Clause::Tile>(clause)) {
        Walk(clause, checker);
      }
    }
  }

  SizeChecker checker;
};

}  // namespace

void CheckSizes(Semantics& semantics, parser::Program& program) {
  ClauseFinder finder{{semantics}};
  Walk(program, finder);
}

}  // namespace hetc::frontend::flang
