// Inside a directive's construct, Flang looks every name up again in the scope around the
// construct. That takes a BLOCK's variable, or the index of a DO CONCURRENT, for an outer one of
// the same name.

#include "flang/Parser/parse-tree-visitor.h"
#include "frontend/flang/stages.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace hetc::frontend::flang {
namespace {

namespace parser = Fortran::parser;

struct NameVisitor {
  bool Pre(const auto&) { return true; }
  void Post(const auto&) const {}

  // Only that second look-up finds the procedure of a `routine`, and a clause's COMMON block.
  static bool Pre(const parser::OpenACCRoutineConstruct&) { return false; }
  static bool Pre(const parser::AccObject& object) {
    return !std::holds_alternative<parser::Name>(object.u);
  }

  void Post(const parser::Name& name) const { visit(name); }

  llvm::function_ref<void(const parser::Name&)> visit;
};

void ForEachName(const parser::ProgramUnit& unit,
                 llvm::function_ref<void(const parser::Name&)> visit) {
  NameVisitor visitor{visit};
  parser::Walk(unit, visitor);
}

}  // namespace

void KeepNames(const parser::ProgramUnit& unit, const std::function<void()>& resolve_directives) {
  // By place in the text: Flang replaces nodes meanwhile, such as a loop bound's `a(i)`.
  llvm::DenseMap<const char*, Fortran::semantics::Symbol*> meanings;
  ForEachName(unit, [&](const parser::Name& name) {
    if (name.symbol != nullptr) meanings.try_emplace(name.source.begin(), name.symbol);
  });
  resolve_directives();
  ForEachName(unit, [&](const parser::Name& name) {
    if (auto* symbol = meanings.lookup(name.source.begin())) name.symbol = symbol;
  });
}

}  // namespace hetc::frontend::flang
