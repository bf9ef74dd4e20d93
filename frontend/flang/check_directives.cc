// Splits combined constructs, and reports the invalid directives that Flang misses or crashes on.

#include <algorithm>
#include <string>
#include <string_view>

#include "flang/Parser/tools.h"
#include "frontend/flang/habits.h"
#include "frontend/flang/parse_tree.h"
#include "frontend/flang/stages.h"
#include "llvm/Support/SaveAndRestore.h"
#include "openacc/directive_limits.h"

namespace hetc::frontend::flang {
namespace {

Directive ComputePartOf(Directive combined) {
  if (combined == Directive::ACCD_parallel_loop) return Directive::ACCD_parallel;
  return combined == Directive::ACCD_serial_loop ? Directive::ACCD_serial : Directive::ACCD_kernels;
}

Clause CopyDeviceTypes(const Clause& clause) {
  std::list<parser::AccDeviceTypeExpr> types;
  for (const parser::AccDeviceTypeExpr& type : std::get<Clause::DeviceType>(clause.u).v.v) {
    types.emplace_back(Fortran::common::OpenACCDeviceType(type.v)).source = type.source;
  }
  Clause copy(Clause::DeviceType(parser::AccDeviceTypeExprList(std::move(types))));
  copy.source = clause.source;
  return copy;
}

// Both halves keep the directive's source range, which shows that they were one.
parser::ExecutionPartConstruct Split(parser::OpenACCCombinedConstruct& combined) {
  std::list<Clause> of_compute;
  std::list<Clause> of_loop;
  for (Clause& clause : ClausesOf(combined)) {
    if (Is<Clause::DeviceType>(clause)) of_loop.push_back(CopyDeviceTypes(clause));
    (IsLoopClause(clause) ? of_loop : of_compute).push_back(std::move(clause));
  }
  const auto& name = std::get<parser::AccCombinedDirective>(std::get<0>(combined.t).t);
  return BlockItem(ComputePartOf(name.v), name.source, std::move(of_compute),
                   parser::OpenACCConstruct(LoopConstruct(name.source, std::move(of_loop),
                                                          std::move(std::get<1>(combined.t)))));
}

// Flang reads `self(flag)` as the list that `update` takes, and then tests the flag's address.
void MakeCondition(Clause& clause) {
  auto* self = std::get_if<Clause::Self>(&clause.u);
  auto* list = self && self->v ? std::get_if<parser::AccObjectList>(&self->v->u) : nullptr;
  auto* flag =
      list && list->v.size() == 1 ? std::get_if<parser::Designator>(&list->v.front().u) : nullptr;
  if (flag == nullptr) return;
  const parser::CharBlock source = flag->source;
  parser::Expr condition(std::move(*flag));
  condition.source = source;
  self->v->u = std::optional(parser::ScalarLogicalExpr(parser::LogicalExpr(std::move(condition))));
}

// Flang's check of `default(none)` overlooks named constants and the clauses around a construct.
// While it runs, the clause poses as `default(present)`.
void DisguiseDefault(Clause& clause) {
  auto* given = std::get_if<Clause::Default>(&clause.u);
  if (given != nullptr) given->v.v = llvm::acc::DefaultValue::ACC_Default_present;
}

// How many of `loops` are tightly nested.
int64_t TightDepth(const std::vector<parser::DoConstruct*>& loops) {
  // A labelled CONTINUE may end several loops.
  auto counts = [](parser::ExecutionPartConstruct& item) {
    auto* executable = std::get_if<parser::ExecutableConstruct>(&item.u);
    auto* action =
        executable ? std::get_if<parser::Statement<parser::ActionStmt>>(&executable->u) : nullptr;
    return action == nullptr || !std::holds_alternative<parser::ContinueStmt>(action->statement.u);
  };
  const auto last =
      std::find_if_not(loops.begin(), loops.end() - 1, [&](parser::DoConstruct* loop) {
        parser::Block& body = std::get<parser::Block>(loop->t);
        return As<parser::DoConstruct>(body.front()) && std::ranges::count_if(body, counts) == 1;
      });
  return last - loops.begin() + 1;
}

void SetCount(Clause::Collapse& collapse, int64_t count) {
  // Flang reads on to the first character that is no digit.
  static constexpr std::string_view kDigits = "0 1 2 3 4 5 6 7 8 9";
  const parser::CharBlock digit(&kDigits[2 * std::min<int64_t>(count, 9)], 1);
  Indirection<parser::Expr>& written = std::get<1>(collapse.v.t).thing.thing.thing;
  parser::Expr literal{parser::LiteralConstant(
      parser::IntLiteralConstant(parser::CharBlock(digit), std::optional<parser::KindParam>()))};
  literal.source = written.value().source;
  written = Indirection<parser::Expr>(std::move(literal));
}

// How many parts of `data` have subscripts, from the first one that has a range.
int SubscriptedFromRange(const parser::DataRef& data) {
  if (const auto* part = std::get_if<Indirection<parser::StructureComponent>>(&data.u)) {
    return SubscriptedFromRange(part->value().base);
  }
  const auto* element = std::get_if<Indirection<parser::ArrayElement>>(&data.u);
  if (element == nullptr) return 0;
  auto is_range = [](const parser::SectionSubscript& subscript) {
    return std::holds_alternative<parser::SubscriptTriplet>(subscript.u);
  };
  const int before = SubscriptedFromRange(element->value().base);
  return before > 0 || std::ranges::any_of(element->value().subscripts, is_range) ? before + 1 : 0;
}

class Checker {
 public:
  explicit Checker(Semantics& semantics) : semantics_(semantics) {}

  void Enter(parser::ExecutionPart& part) {
    jumps_ = JumpsOf(part.v);
    Walk(part.v, *this);
  }

  void Enter(OneOf<parser::FunctionSubprogram, parser::SubroutineSubprogram> auto& procedure) {
    const llvm::SaveAndRestore inside(lifetime_, Lifetime());
    DropPresentData(semantics_, std::get<parser::SpecificationPart>(procedure.t),
                    std::get<parser::ExecutionPart>(procedure.t).v);
    WalkInside(procedure, *this);
    if (lifetime_.declare.empty() || !lifetime_.has_entry) return;
    ReportError(semantics_, lifetime_.declare,
                "A DECLARE directive is not supported in a procedure with an ENTRY statement");
  }

  void Enter(parser::Statement<Indirection<parser::EntryStmt>>&) { lifetime_.has_entry = true; }

  void Enter(parser::Block& block) {
    for (parser::ExecutionPartConstruct& item : block) {
      auto* construct = As<parser::OpenACCConstruct>(item);
      auto* combined =
          construct ? std::get_if<parser::OpenACCCombinedConstruct>(&construct->u) : nullptr;
      if (combined != nullptr) {
        CheckSize(ClausesOf(*combined));
        item = Split(*combined);
      }
      Walk(item, *this);
    }
  }

  void Enter(parser::OpenACCBlockConstruct& construct) {
    const auto& name = std::get<parser::AccBlockDirective>(std::get<0>(construct.t).t);
    const llvm::SaveAndRestore deeper(depth_, Deepen(name.source));
    CheckOnHost(name.source);
    CheckSize(ClausesOf(construct));
    std::ranges::for_each(ClausesOf(construct), MakeCondition);
    std::ranges::for_each(ClausesOf(construct), DisguiseDefault);
    CheckObjects(ClausesOf(construct));
    DropRepeatedPrivates(semantics_, ClausesOf(construct));
    auto& body = std::get<parser::Block>(construct.t);
    if (name.v == Directive::ACCD_kernels) DropRepeatedLevels(semantics_, body);
    {
      const llvm::SaveAndRestore inside(compute_, IsCompute(name.v) ? name.v : compute_);
      Walk(body, *this);
    }
    if (const auto branch = BranchOutOf(body)) {
      ReportError(semantics_, *branch, "A branch may not leave an OpenACC construct");
    }
    if (const auto branch = BranchInto(body, jumps_)) {
      ReportError(semantics_, *branch, "A branch may not enter an OpenACC construct");
    }
  }

  void Enter(parser::OpenACCStandaloneConstruct& construct) {
    const auto& name = std::get<parser::AccStandaloneDirective>(construct.t);
    CheckSize(ClausesOf(construct));
    CheckObjects(ClausesOf(construct));
    // Flang reports the others.
    if (name.v == Directive::ACCD_enter_data || name.v == Directive::ACCD_exit_data ||
        name.v == Directive::ACCD_update) {
      CheckOnHost(name.source);
    }
  }

  void Enter(parser::Module& module) {
    auto& [head, specification, procedures, end] = module.t;
    {
      const llvm::SaveAndRestore inside(in_module_, true);
      Walk(specification, *this);
    }
    Walk(procedures, *this);
  }

  void Enter(parser::InterfaceBody& body) {
    const llvm::SaveAndRestore inside(in_module_, false);
    const llvm::SaveAndRestore of_interface(lifetime_, Lifetime());
    WalkInside(body, *this);
  }

  void Enter(parser::OpenACCStandaloneDeclarativeConstruct& declare) {
    lifetime_.declare = std::get<parser::AccDeclarativeDirective>(declare.t).source;
    CheckSize(ClausesOf(declare));
    KeepOnly<Clause::Copy, Clause::Copyin, Clause::Copyout, Clause::Create, Clause::Present,
             Clause::Deviceptr, Clause::DeviceResident, Clause::Link>(ClausesOf(declare));
    for (Clause& clause : ClausesOf(declare)) {
      for (const parser::AccObject& object : *ObjectsOf(clause)) CheckDeclared(object);
    }
  }

  void Enter(parser::DoConstruct& loop) {
    const parser::LoopControl::Concurrent* concurrent = ConcurrentOf(loop);
    if (depth_ > 0 && concurrent != nullptr) {
      CheckLoopCount(std::get<0>(loop.t).source,
                     std::ssize(std::get<1>(std::get<0>(concurrent->t).t)));
    }
    const parser::LoopControl::Bounds* bounds = BoundsOf(loop);
    indices_.push_back(bounds ? bounds->name.thing.source : parser::CharBlock());
    WalkInside(loop, *this);
    indices_.pop_back();
  }

  // Flang's own check takes each name to have a type.
  void Enter(parser::OpenACCCacheConstruct& construct) {
    auto& list = std::get<parser::AccObjectListWithModifier>(construct.t);
    std::get<parser::AccObjectList>(list.t).v.remove_if([&](const parser::AccObject& object) {
      const auto* designator = std::get_if<parser::Designator>(&object.u);
      if (designator == nullptr) return false;
      const auto* symbol = parser::GetLastName(*designator).symbol;
      if (symbol != nullptr && HasTypeOrRank(*symbol)) return false;
      ReportError(semantics_, designator->source, "A CACHE directive may name only variables");
      return true;
    });
  }

  void Enter(parser::OpenACCWaitConstruct& construct) {
    CheckOnHost(construct.source);
    KeepOnly<Clause::Async, Clause::If>(ClausesOf(construct));
  }

  void Enter(OneOf<parser::AccAtomicRead, parser::AccAtomicWrite, parser::AccAtomicUpdate,
                   parser::AccAtomicCapture> auto& atomic) {
    KeepOnly<Clause::If>(ClausesOf(atomic));
  }

  void Enter(parser::OpenACCLoopConstruct& construct) {
    auto& [begin, loop, end] = construct.t;
    if (!loop) return;
    const llvm::SaveAndRestore deeper(depth_, Deepen(begin.source));
    std::list<Clause>& clauses = ClausesOf(construct);
    CheckSize(clauses);
    CheckObjects(clauses);
    KeepOuterIndices(clauses);
    DropRepeatedPrivates(semantics_, clauses);
    // Flang's next step crashes on the clauses that this removes.
    for (auto clause = clauses.begin(); clause != clauses.end();) {
      clause = CheckNest(*clause, *loop) ? std::next(clause) : clauses.erase(clause);
    }
    if (compute_ != Directive::ACCD_serial && !IsSeq(clauses)) {
      CheckCountable(begin.source, clauses, *loop);
    }
    DisguiseSeq(clauses);
    Walk(*loop, *this);
  }

 private:
  // What decides where the data of a procedure's `declare` begins to be present.
  struct Lifetime {
    parser::CharBlock declare;
    bool has_entry = false;
  };

  // Flang's next step would crash on some of the others.
  template <typename... Allowed>
  void KeepOnly(std::list<Clause>& clauses) {
    clauses.remove_if([&](const Clause& clause) {
      if (Is<Allowed...>(clause)) return false;
      ReportError(semantics_, clause.source, "This clause is not allowed on this directive");
      return true;
    });
  }

  // The depth inside the construct at `source`.
  int Deepen(parser::CharBlock source) {
    if (depth_ == openacc::kMostNestedConstructs) {
      ReportError(semantics_, source,
                  "OpenACC constructs may be nested at most " + std::to_string(depth_) + " deep");
    }
    return depth_ + 1;
  }

  // Removes the clauses that are too many, so that no later step spends time on them.
  void CheckSize(std::list<Clause>& clauses) {
    size_t items = 0;
    for (auto clause = clauses.begin(); clause != clauses.end(); ++clause) {
      const Objects* objects = ObjectsOf(*clause);
      items += objects ? objects->size() : 1;
      if (items <= openacc::kMostClauseItems) continue;
      ReportError(semantics_, clause->source,
                  "A directive may have at most " + std::to_string(openacc::kMostClauseItems) +
                      " clauses and list items");
      clauses.erase(clause, clauses.end());
      return;
    }
  }

  bool CheckLoopCount(parser::CharBlock source, int64_t count) {
    if (count <= openacc::kMostAssociatedLoops) return true;
    ReportError(semantics_, source,
                "At most " + std::to_string(openacc::kMostAssociatedLoops) +
                    " loops may be collapsed or tiled");
    return false;
  }

  // A loop cannot assign the index of a loop around it, so a private copy would never have a value.
  // Programs that list such an index mean the index itself.
  void KeepOuterIndices(std::list<Clause>& clauses) const {
    auto is_index = [&](const parser::AccObject& object) {
      const auto* designator = std::get_if<parser::Designator>(&object.u);
      const auto* data = designator ? std::get_if<parser::DataRef>(&designator->u) : nullptr;
      const auto* name = data ? std::get_if<parser::Name>(&data->u) : nullptr;
      return name != nullptr && std::ranges::count(indices_, name->source) != 0;
    };
    for (Clause& clause : clauses) {
      if (Is<Clause::Private>(clause)) ObjectsOf(clause)->remove_if(is_index);
    }
  }

  void CheckObjects(std::list<Clause>& clauses) {
    for (Clause& clause : clauses) {
      const Objects* objects = ObjectsOf(clause);
      if (objects == nullptr) continue;
      for (const parser::AccObject& object : *objects) {
        const auto* designator = std::get_if<parser::Designator>(&object.u);
        const auto* data = designator ? std::get_if<parser::DataRef>(&designator->u) : nullptr;
        if (data == nullptr || SubscriptedFromRange(*data) < 2) continue;
        ReportError(semantics_, designator->source,
                    "In a clause, a component of an array section may not have subscripts");
      }
    }
  }

  void CheckDeclared(const parser::AccObject& object) {
    const auto* designator = std::get_if<parser::Designator>(&object.u);
    const auto* data = designator ? std::get_if<parser::DataRef>(&designator->u) : nullptr;
    if (data == nullptr) return;
    if (const auto* element = std::get_if<Indirection<parser::ArrayElement>>(&data->u)) {
      data = &element->value().base;
    }
    const auto* name = std::get_if<parser::Name>(&data->u);
    if (name == nullptr) {
      ReportError(semantics_, designator->source, "A DECLARE directive may not name a component");
    } else if (in_module_ && name->symbol && IsInCommonBlock(*name->symbol)) {
      ReportError(semantics_, name->source,
                  "In a module, a DECLARE directive must name the whole COMMON block");
    }
  }

  void CheckOnHost(parser::CharBlock source) {
    if (compute_ == Directive::ACCD_unknown) return;
    ReportError(semantics_, source, "This directive may not appear in a compute construct");
  }

  bool CheckNest(Clause& clause, parser::DoConstruct& outer) {
    const int64_t count = LoopCount(semantics_, clause);
    if (count <= 1) return true;
    if (!CheckLoopCount(clause.source, count)) return false;
    const std::vector<parser::DoConstruct*> loops = Nest(outer, count);
    auto* collapse = std::get_if<Clause::Collapse>(&clause.u);
    const std::string name = collapse ? "COLLAPSE" : "TILE";
    if (std::ssize(loops) < count || BoundsOf(outer) == nullptr) {
      ReportError(semantics_, clause.source,
                  "This " + name + " clause needs " + std::to_string(count) +
                      " nested DO loops with iteration counts");
      return false;
    }
    const int64_t depth = TightDepth(loops);
    if (depth == count || (collapse && std::get<bool>(collapse->v.t))) return true;
    if (collapse == nullptr) {
      ReportError(semantics_, clause.source, "The loops of a TILE clause must be tightly nested");
      return false;
    }
    ReportWarning(semantics_, clause.source,
                  "The loops are not tightly nested and there is no FORCE modifier, so this is "
                  "taken as COLLAPSE(" +
                      std::to_string(depth) + ")");
    SetCount(*collapse, depth);
    return true;
  }

  void CheckCountable(parser::CharBlock source, const std::list<Clause>& clauses,
                      parser::DoConstruct& outer) {
    if (outer.IsDoWhile()) {
      ReportError(semantics_, source,
                  "A DO WHILE loop has no iteration count, so its directive needs a SEQ clause");
      return;
    }
    const std::vector<parser::DoConstruct*> loops = AssociatedLoops(semantics_, clauses, outer);
    for (parser::DoConstruct* loop : loops) {
      const parser::LoopControl::Bounds* bounds = BoundsOf(*loop);
      const parser::Name* variable = bounds ? &bounds->name.thing : nullptr;
      if (variable && variable->symbol && IntegerKind(*variable->symbol) == 0) {
        ReportError(semantics_, variable->source,
                    "The variable of an OpenACC loop must be an integer");
      }
    }
    // Any other loop with an early exit can simply run in order.
    if (compute_ == Directive::ACCD_kernels || std::ranges::none_of(clauses, Is<Clause::Gang>)) {
      return;
    }
    if (const auto branch = EarlyExit(loops)) {
      ReportError(semantics_, *branch, "A branch may not leave a GANG loop");
    }
  }

  Semantics& semantics_;
  Directive compute_ = Directive::ACCD_unknown;
  int depth_ = 0;  // Of constructs.
  Jumps jumps_;
  Lifetime lifetime_;
  std::vector<parser::CharBlock> indices_;  // Of the loops around.
  bool in_module_ = false;                  // In its own declarations.
};

struct BoundNameChecker {
  void Enter(parser::ExecutionPart&) {}

  void Enter(parser::OpenACCRoutineConstruct& construct) {
    for (const Clause& clause : ClausesOf(construct)) {
      const auto* bind = std::get_if<Clause::Bind>(&clause.u);
      const auto* name = bind ? std::get_if<parser::Name>(&bind->v.u) : nullptr;
      if (name && name->symbol && !MayNameProcedure(*name->symbol)) {
        ReportError(semantics, name->source, "A BIND clause must name one procedure");
      }
    }
  }

  Semantics& semantics;
};

}  // namespace

void CheckBoundNames(Semantics& semantics, parser::ProgramUnit& unit) {
  BoundNameChecker checker{semantics};
  Walk(unit, checker);
}

void CheckDirectives(Semantics& semantics, parser::ProgramUnit& unit) {
  Checker checker(semantics);
  Walk(unit, checker);
}

}  // namespace hetc::frontend::flang
