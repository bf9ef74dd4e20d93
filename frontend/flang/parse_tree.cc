#include "frontend/flang/parse_tree.h"

#include <algorithm>
#include <set>
#include <string>

#include "llvm/ADT/StringExtras.h"

namespace hetc::frontend::flang {
namespace {

// Finds the labels of ERR=, END=, EOR= and alternate returns in a statement.
struct LabelFinder {
  void Enter(OneOf<parser::ErrLabel, parser::EndLabel, parser::EorLabel,
                   parser::AltReturnSpec> auto& label) {
    labels.push_back(label.v);
  }
  void Enter(OneOf<parser::ReadStmt, parser::WriteStmt> auto& transfer) {
    Walk(transfer.controls, *this);
  }
  void Enter(parser::CallStmt& statement) { Walk(statement.call, *this); }

  std::vector<parser::Label> labels;
};

// Finds the branches whose targets lie outside what it walks.
class BranchFinder {
 public:
  struct Branch {
    parser::CharBlock source;
    std::string target;  // A label or a construct's name; empty if there is neither.
    bool cycles = false;
  };

  void Enter(parser::DoConstruct& loop) {
    ++depth_;
    WalkInside(loop, *this);
    --depth_;
  }

  template <typename Kind>
  void Enter(parser::Statement<Kind>& statement) {
    if (statement.label) targets_.insert(std::to_string(*statement.label));
    if constexpr (std::is_same_v<Kind, parser::ActionStmt>) {
      AddBranches(statement.statement, statement.source);
    } else if constexpr (std::is_same_v<Kind, parser::EndDoStmt> ||
                         OneOf<Kind, parser::EndIfStmt, parser::EndBlockStmt, parser::EndSelectStmt,
                               parser::EndAssociateStmt>) {
      if (statement.statement.v) targets_.insert(statement.statement.v->ToString());
    }
  }

  std::vector<Branch> Outward() && {
    std::erase_if(branches_,
                  [&](const Branch& branch) { return targets_.contains(branch.target); });
    return std::move(branches_);
  }

  Jumps ToLabels() const {
    Jumps jumps;
    for (const Branch& branch : branches_) {
      if (!branch.target.empty() && llvm::isDigit(branch.target.front())) {
        jumps.emplace(branch.target, branch.source);
      }
    }
    return jumps;
  }

  // One of `jumps` that is not among these branches, but has its target here.
  std::optional<parser::CharBlock> Inward(const Jumps& jumps) const {
    std::set<const char*> own;
    for (const Branch& branch : branches_) own.insert(branch.source.begin());
    for (const std::string& target : targets_) {
      for (auto [jump, end] = jumps.equal_range(target); jump != end; ++jump) {
        if (!own.contains(jump->second.begin())) return jump->second;
      }
    }
    return std::nullopt;
  }

 private:
  void AddBranches(parser::ActionStmt& action, parser::CharBlock source) {
    auto to_label = [&](parser::Label label) {
      branches_.push_back({source, std::to_string(label)});
    };
    auto to_construct = [&](const std::optional<parser::Name>& name, bool cycles) {
      if (name || depth_ == 0) branches_.push_back({source, name ? name->ToString() : "", cycles});
    };
    if (auto* guarded = Get<parser::IfStmt>(action)) {
      AddBranches(std::get<1>(guarded->t).statement, source);
    } else if (const auto* cycle = Get<parser::CycleStmt>(action)) {
      to_construct(cycle->v, /*cycles=*/true);
    } else if (const auto* exit = Get<parser::ExitStmt>(action)) {
      to_construct(exit->v, /*cycles=*/false);
    } else if (const auto* jump = Get<parser::GotoStmt>(action)) {
      to_label(jump->v);
    } else if (const auto* computed = Get<parser::ComputedGotoStmt>(action)) {
      std::ranges::for_each(std::get<0>(computed->t), to_label);
    } else if (const auto* assigned = Get<parser::AssignedGotoStmt>(action)) {
      std::ranges::for_each(std::get<1>(assigned->t), to_label);
    } else if (const auto* by_sign = Get<parser::ArithmeticIfStmt>(action)) {
      const auto& [value, negative, zero, positive] = by_sign->t;
      for (const parser::Label label : {negative, zero, positive}) to_label(label);
    } else if (Get<parser::ReturnStmt>(action) != nullptr) {
      branches_.push_back({source});
    } else {
      LabelFinder finder;
      Walk(action, finder);
      std::ranges::for_each(finder.labels, to_label);
    }
  }

  template <typename Kind>
  static Kind* Get(parser::ActionStmt& action) {
    auto* held = std::get_if<Indirection<Kind>>(&action.u);
    return held ? &held->value() : nullptr;
  }

  int depth_ = 0;
  std::set<std::string> targets_;
  std::vector<Branch> branches_;
};

template <typename Node>
std::vector<BranchFinder::Branch> OutwardBranches(Node& node) {
  BranchFinder finder;
  Walk(node, finder);
  return std::move(finder).Outward();
}

std::optional<parser::CharBlock> First(const std::vector<BranchFinder::Branch>& branches) {
  if (branches.empty()) return std::nullopt;
  return branches.front().source;
}

template <typename Control>
Control* ControlOf(parser::DoConstruct& loop) {
  auto& control = std::get<std::optional<parser::LoopControl>>(std::get<0>(loop.t).statement.t);
  return control ? std::get_if<Control>(&control->u) : nullptr;
}

}  // namespace

parser::ExecutionPartConstruct BlockItem(Directive directive, parser::CharBlock source,
                                         std::list<Clause> clauses, parser::Block body) {
  auto name = [&] {
    parser::AccBlockDirective result{Directive(directive)};
    result.source = source;
    return result;
  };
  parser::AccBeginBlockDirective begin(name(), parser::AccClauseList(std::move(clauses)));
  parser::AccEndBlockDirective end(name());
  begin.source = end.source = source;
  return AccItem(parser::OpenACCBlockConstruct(std::move(begin), std::move(body), std::move(end)));
}

bool IsLoopClause(const Clause& clause) {
  return Is<Clause::Auto, Clause::Collapse, Clause::Gang, Clause::Independent, Clause::Private,
            Clause::Reduction, Clause::Seq, Clause::Shortloop, Clause::Tile, Clause::Vector,
            Clause::Worker>(clause);
}

parser::OpenACCLoopConstruct LoopConstruct(parser::CharBlock source, std::list<Clause> clauses,
                                           std::optional<parser::DoConstruct> loop) {
  parser::AccLoopDirective name{Directive::ACCD_loop};
  name.source = source;
  parser::AccBeginLoopDirective begin(std::move(name), parser::AccClauseList(std::move(clauses)));
  begin.source = source;
  parser::OpenACCLoopConstruct construct(std::move(begin));
  std::get<1>(construct.t) = std::move(loop);
  return construct;
}

Objects* ObjectsOf(Clause& clause) {
  return std::visit(
      [](auto& kind) -> Objects* {
        if constexpr (requires { Objects(std::move(kind.v.v)); }) {
          return &kind.v.v;
        } else if constexpr (requires { Objects(std::move(std::get<1>(kind.v.t).v)); }) {
          return &std::get<1>(kind.v.t).v;
        } else if constexpr (requires { kind.v->u; }) {
          auto* list = kind.v ? std::get_if<parser::AccObjectList>(&kind.v->u) : nullptr;
          return list ? &list->v : nullptr;
        }
        return nullptr;
      },
      clause.u);
}

bool IsCompute(Directive directive) {
  return directive == Directive::ACCD_parallel || directive == Directive::ACCD_serial ||
         directive == Directive::ACCD_kernels;
}

bool IsSeq(const std::list<Clause>& clauses) {
  const auto specific = std::ranges::find_if(clauses, Is<Clause::DeviceType>);
  return std::any_of(clauses.begin(), specific, Is<Clause::Seq>) &&
         std::none_of(
             specific, clauses.end(),
             Is<Clause::Gang, Clause::Worker, Clause::Vector, Clause::Independent, Clause::Auto>);
}

void DisguiseSeq(std::list<Clause>& clauses) {
  const auto is_level = Is<Clause::Gang, Clause::Worker, Clause::Vector>;
  if (std::ranges::none_of(clauses, is_level)) return;
  for (auto group = clauses.begin(); group != clauses.end();) {
    const auto end = std::find_if(std::next(group), clauses.end(), Is<Clause::DeviceType>);
    const auto seq = std::find_if(group, end, Is<Clause::Seq>);
    if (seq != end && std::none_of(group, end, is_level)) seq->u = Clause::Auto();
    group = end;
  }
}

void RestoreSeq(std::list<Clause>& clauses) {
  for (Clause& clause : clauses) {
    if (Is<Clause::Auto>(clause) && clause.source.front() == 's') clause.u = Clause::Seq();
  }
}

int64_t LoopCount(Semantics& semantics, const Clause& clause) {
  if (const auto* tile = std::get_if<Clause::Tile>(&clause.u)) return std::ssize(tile->v.v);
  const auto* collapse = std::get_if<Clause::Collapse>(&clause.u);
  if (collapse == nullptr) return 1;
  return IntegerValue(semantics, std::get<1>(collapse->v.t).thing.thing.thing.value()).value_or(1);
}

std::vector<parser::DoConstruct*> Nest(parser::DoConstruct& outer, int64_t count) {
  std::vector<parser::DoConstruct*> loops = {&outer};
  while (std::ssize(loops) < count) {
    parser::Block& body = std::get<parser::Block>(loops.back()->t);
    const auto inner = std::ranges::find_if(body, As<parser::DoConstruct>);
    if (inner == body.end() || BoundsOf(*As<parser::DoConstruct>(*inner)) == nullptr) break;
    loops.push_back(As<parser::DoConstruct>(*inner));
  }
  return loops;
}

std::vector<parser::DoConstruct*> AssociatedLoops(Semantics& semantics,
                                                  const std::list<Clause>& clauses,
                                                  parser::DoConstruct& outer) {
  // Loops that are independent on one type of device are so on all.
  int64_t count = 1;
  for (const Clause& clause : clauses) count = std::max(count, LoopCount(semantics, clause));
  return Nest(outer, count);
}

parser::LoopControl::Bounds* BoundsOf(parser::DoConstruct& loop) {
  return ControlOf<parser::LoopControl::Bounds>(loop);
}

parser::LoopControl::Concurrent* ConcurrentOf(parser::DoConstruct& loop) {
  return ControlOf<parser::LoopControl::Concurrent>(loop);
}

std::optional<parser::CharBlock> BranchOutOf(parser::Block& block) {
  return First(OutwardBranches(block));
}

std::optional<parser::CharBlock> BranchOutOf(parser::DoConstruct& loop) {
  return First(OutwardBranches(loop));
}

Jumps JumpsOf(parser::Block& procedure) {
  BranchFinder finder;
  Walk(procedure, finder);
  return finder.ToLabels();
}

std::optional<parser::CharBlock> BranchInto(parser::Block& block, const Jumps& jumps) {
  BranchFinder finder;
  Walk(block, finder);
  return finder.Inward(jumps);
}

std::optional<parser::CharBlock> EarlyExit(const std::vector<parser::DoConstruct*>& loops) {
  for (parser::DoConstruct* loop : loops) {
    auto& [head, body, end] = loop->t;
    const std::optional<parser::Name>& name = end.statement.v;
    for (const BranchFinder::Branch& branch : OutwardBranches(body)) {
      const bool continues =
          branch.cycles ? branch.target.empty() || (name && branch.target == name->ToString())
                        : end.label && branch.target == std::to_string(*end.label);
      if (!continues) return branch.source;
    }
  }
  return std::nullopt;
}

}  // namespace hetc::frontend::flang
