#include "frontend/flang/habits.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "frontend/flang/reroute.h"
#include "llvm/Support/SaveAndRestore.h"

namespace hetc::frontend::flang {
namespace {

// Without its blanks. A common block has no designator, and is left to Flang.
std::string TextOf(const parser::AccObject& object) {
  const auto* designator = std::get_if<parser::Designator>(&object.u);
  std::string text = designator != nullptr ? designator->source.ToString() : "";
  std::erase(text, ' ');
  return text;
}

class LevelNest {
 public:
  explicit LevelNest(Semantics& semantics) : semantics_(semantics) {}

  void Enter(parser::OpenACCLoopConstruct& construct) {
    std::list<Clause>& clauses = ClausesOf(construct);
    if (in_gang_loop_) Drop(clauses, kGang);
    const Level beside = std::exchange(inside_, kNone);
    {
      const llvm::SaveAndRestore around(in_gang_loop_,
                                        in_gang_loop_ || std::ranges::any_of(clauses, IsPlainGang));
      WalkInside(construct, *this);
    }
    for (const Level level : {kVector, kWorker}) {
      if (level <= inside_) Drop(clauses, level);
    }
    for (const Clause& clause : clauses) inside_ = std::max(inside_, LevelOf(clause));
    inside_ = std::max(inside_, beside);
  }

 private:
  enum Level : uint8_t { kNone, kVector, kWorker, kGang };

  // `gang(dim:)` may be nested.
  static bool IsPlainGang(const Clause& clause) {
    return Is<Clause::Gang>(clause) && clause.source.ToString().find("dim:") == std::string::npos;
  }

  static Level LevelOf(const Clause& clause) {
    if (IsPlainGang(clause)) return kGang;
    if (Is<Clause::Worker>(clause)) return kWorker;
    return Is<Clause::Vector>(clause) ? kVector : kNone;
  }

  // Clauses for one device type are left to Flang's checks.
  void Drop(std::list<Clause>& clauses, Level level) {
    const auto end = std::ranges::find_if(clauses, Is<Clause::DeviceType>);
    const auto found = std::find_if(clauses.begin(), end,
                                    [&](const Clause& clause) { return LevelOf(clause) == level; });
    if (found == end) return;
    ReportWarning(semantics_, found->source,
                  "This level cannot be nested with that of another loop, and is ignored");
    clauses.erase(found);
  }

  Semantics& semantics_;
  bool in_gang_loop_ = false;
  Level inside_ = kNone;  // The highest of the loops in the one that is being visited.
};

class PresentData {
 public:
  explicit PresentData(Semantics& semantics) : semantics_(semantics) {}

  void Enter(parser::InterfaceBody&) {}

  void Enter(parser::OpenACCRoutineConstruct& construct) {
    is_routine_ |= !std::get<std::optional<parser::Name>>(construct.t).has_value();
  }

  void Enter(parser::Block& block) {
    for (auto item = block.begin(); item != block.end();) {
      Walk(*item, *this);
      auto* construct = As<parser::OpenACCConstruct>(*item);
      auto* data = construct ? std::get_if<parser::OpenACCBlockConstruct>(&construct->u) : nullptr;
      if (data == nullptr ||
          std::get<parser::AccBlockDirective>(std::get<0>(data->t).t).v != Directive::ACCD_data ||
          !Ignores(ClausesOf(*data))) {
        ++item;
        continue;
      }
      block.splice(item, std::get<parser::Block>(data->t));
      item = block.erase(item);
    }
  }

  void Run(parser::SpecificationPart& specification, parser::Block& body) {
    Walk(specification, *this);
    if (is_routine_) Walk(body, *this);
  }

 private:
  bool Ignores(const std::list<Clause>& clauses) {
    if (clauses.empty() || !std::ranges::all_of(clauses, Is<Clause::Present>)) return false;
    ReportWarning(semantics_, clauses.front().source,
                  "A ROUTINE may not hold a DATA construct, so this one is ignored");
    return true;
  }

  Semantics& semantics_;
  bool is_routine_ = false;
};

// `loop` before an array assignment, which `kernels` shares out by itself.
class LoopsOverAssignments {
 public:
  explicit LoopsOverAssignments(parser::Messages& messages) : messages_(messages) {}

  void Enter(parser::OpenACCBlockConstruct& construct) {
    const auto& name = std::get<parser::AccBlockDirective>(std::get<0>(construct.t).t);
    const llvm::SaveAndRestore inside(in_kernels_, name.v == Directive::ACCD_kernels);
    WalkInside(construct, *this);
  }

  void Enter(parser::Block& block) {
    for (auto item = block.begin(); item != block.end(); ++item) {
      Walk(*item, *this);
      auto* construct = As<parser::OpenACCConstruct>(*item);
      if (construct == nullptr || !IsAssignment(std::next(item), block)) continue;
      if (auto* loop = std::get_if<parser::OpenACCLoopConstruct>(&construct->u)) {
        if (in_kernels_ && LacksLoop(*loop)) item = block.erase(item);
      } else if (auto* both = std::get_if<parser::OpenACCCombinedConstruct>(&construct->u)) {
        if (LacksLoop(*both)) MakeKernels(*both, item, block);
      }
    }
  }

 private:
  using Position = parser::Block::iterator;

  static bool IsAssignment(Position item, parser::Block& block) {
    auto* executable =
        item != block.end() ? std::get_if<parser::ExecutableConstruct>(&item->u) : nullptr;
    auto* action =
        executable ? std::get_if<parser::Statement<parser::ActionStmt>>(&executable->u) : nullptr;
    return action &&
           std::holds_alternative<Indirection<parser::AssignmentStmt>>(action->statement.u);
  }

  bool LacksLoop(auto& construct) {
    using parser::literals::operator""_warn_en_US;
    if (std::get<1>(construct.t) ||
        std::ranges::any_of(ClausesOf(construct),
                            Is<Clause::Private, Clause::Firstprivate, Clause::Reduction>)) {
      return false;
    }
    messages_.Say(
        std::get<0>(construct.t).source,
        "No DO loop follows this directive; the assignment runs as in KERNELS"_warn_en_US);
    return true;
  }

  static void MakeKernels(parser::OpenACCCombinedConstruct& combined, Position item,
                          parser::Block& block) {
    std::list<Clause> clauses = std::move(ClausesOf(combined));
    clauses.remove_if(IsLoopClause);
    parser::Block body;
    body.splice(body.end(), block, std::next(item));
    *item = BlockItem(Directive::ACCD_kernels, std::get<0>(combined.t).source, std::move(clauses),
                      std::move(body));
  }

  parser::Messages& messages_;
  bool in_kernels_ = false;
};

// Flang has no `real128`, and so refuses Open MPI's `mpif.h`. No call could choose such a
// procedure from a generic interface.
class QuadrupleSpecifics {
 public:
  void Enter(parser::ExecutionPart&) {}

  void Enter(parser::InterfaceBlock& block) {
    auto& [head, specifics, end] = block.t;
    const auto* generic = std::get_if<std::optional<parser::GenericSpec>>(&head.statement.u);
    if (generic == nullptr || !generic->has_value()) return;
    specifics.remove_if([&](parser::InterfaceSpecification& specific) {
      is_quadruple_ = false;
      Walk(specific, *this);
      return is_quadruple_;
    });
  }

  void Enter(parser::Statement<Indirection<parser::TypeDeclarationStmt>>& declaration) {
    const std::string_view text(declaration.source.begin(), declaration.source.size());
    is_quadruple_ |= text.starts_with("real(real128)") || text.starts_with("complex(real128)");
  }

 private:
  bool is_quadruple_ = false;
};

}  // namespace

void DropRepeatedPrivates(Semantics& semantics, std::list<Clause>& clauses) {
  std::map<std::string, const Clause*> named;
  auto is_repeated = [&](const Clause& clause, const parser::AccObject& object) {
    const auto [first, is_new] = named.emplace(TextOf(object), &clause);
    if (is_new || first->first.empty()) return false;
    if (const auto* reduction = std::get_if<Clause::Reduction>(&clause.u);
        reduction != nullptr &&
        std::get<0>(reduction->v.t).v !=
            std::get<0>(std::get<Clause::Reduction>(first->second->u).v.t).v) {
      return false;
    }
    ReportWarning(semantics, std::get<parser::Designator>(object.u).source,
                  "'" + first->first +
                      "' is in more than one PRIVATE, FIRSTPRIVATE or REDUCTION clause, and is "
                      "ignored in this one");
    return true;
  };
  for (const auto is_kind :
       {Is<Clause::Reduction>, Is<Clause::Firstprivate>, Is<Clause::Private>}) {
    for (Clause& clause : clauses) {
      if (!is_kind(clause)) continue;
      ObjectsOf(clause)->remove_if(
          [&](const parser::AccObject& object) { return is_repeated(clause, object); });
    }
  }
}

void DropRepeatedLevels(Semantics& semantics, parser::Block& body) {
  LevelNest nest(semantics);
  Walk(body, nest);
}

void DropPresentData(Semantics& semantics, parser::SpecificationPart& specification,
                     parser::Block& body) {
  PresentData(semantics).Run(specification, body);
}

// This is where Flang pairs each loop directive with its loop, before names are resolved.
HETC_REROUTE(bool, PairLoops, (parser::Messages & messages, parser::Program& program),
             "_ZN7Fortran9semantics15CanonicalizeAccERNS_6parser8MessagesERNS1_7ProgramE") {
  LoopsOverAssignments visitor(messages);
  Walk(program, visitor);
  QuadrupleSpecifics specifics;
  Walk(program, specifics);
  return FlangPairLoops(messages, program);
}

}  // namespace hetc::frontend::flang
