// Inside a directive's construct, Flang looks every name up again in the scope around the
// construct. That takes a BLOCK's variable, or the index of a DO CONCURRENT, for an outer one of
// the same name.

#include <utility>
#include <vector>

#include "flang/Parser/parse-tree-visitor.h"
#include "frontend/flang/stages.h"

namespace hetc::frontend::flang {
namespace {

namespace parser = Fortran::parser;

struct NameCollector {
  bool Pre(const auto&) { return true; }
  void Post(const auto&) {}

  // Only that second look-up finds the procedure of a `routine`, and a clause's COMMON block.
  static bool Pre(const parser::OpenACCRoutineConstruct&) { return false; }
  static bool Pre(const parser::AccObject& object) {
    return !std::holds_alternative<parser::Name>(object.u);
  }

  void Post(const parser::Name& name) {
    if (name.symbol != nullptr) meanings.emplace_back(&name, name.symbol);
  }

  std::vector<std::pair<const parser::Name*, Fortran::semantics::Symbol*>> meanings;
};

}  // namespace

void KeepNames(const parser::ProgramUnit& unit, const std::function<void()>& resolve_directives) {
  NameCollector collector;
  parser::Walk(unit, collector);
  resolve_directives();
  for (const auto& [name, symbol] : collector.meanings) name->symbol = symbol;
}

}  // namespace hetc::frontend::flang
