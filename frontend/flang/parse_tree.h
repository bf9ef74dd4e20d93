// Reading Flang's parse tree: a walk that stops at statements, and so compiles far faster than
// Flang's own, and the shape of a loop nest.

#ifndef HETC_FRONTEND_FLANG_PARSE_TREE_H_
#define HETC_FRONTEND_FLANG_PARSE_TREE_H_

#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "flang/Parser/parse-tree.h"
#include "frontend/flang/semantic_queries.h"

namespace hetc::frontend::flang {

namespace parser = Fortran::parser;
using Clause = parser::AccClause;
using Objects = std::list<parser::AccObject>;
using Directive = llvm::acc::Directive;
using Fortran::common::Indirection;

template <typename Node, typename... Kinds>
concept OneOf = (std::is_same_v<Node, Kinds> || ...);

// Where `visitor` has an `Enter` for a node, that is called, and goes deeper only if it wants to.
template <typename Node, typename Visitor>
void Walk(Node& node, Visitor& visitor);

template <typename Node, typename Visitor>
void WalkInside(Node& node, Visitor& visitor) {
  auto walk = [&](auto& child) { Walk(child, visitor); };
  if constexpr (OneOf<Node, parser::Expr, parser::CharBlock, parser::AccClauseList,
                      parser::AccObjectList, parser::Variable, parser::CompilerDirective,
                      parser::OpenMPDeclarativeConstruct, parser::OpenMPStandaloneConstruct> ||
                std::is_base_of_v<parser::OmpDirectiveSpecification, Node>) {
    return;
  } else if constexpr (requires { typename Node::TupleTrait; }) {
    std::apply([&](auto&... children) { (walk(children), ...); }, node.t);
  } else if constexpr (requires { typename Node::UnionTrait; }) {
    std::visit(walk, node.u);
  } else if constexpr (requires { typename Node::WrapperTrait; }) {
    walk(node.v);
  } else if constexpr (requires { node.has_value(); }) {
    if (node) walk(*node);
  } else if constexpr (requires { node.value(); }) {
    walk(node.value());
  } else if constexpr (requires { node.splice(node.end(), node); }) {
    for (auto& child : node) walk(child);
  }
}

template <typename Node, typename Visitor>
void Walk(Node& node, Visitor& visitor) {
  if constexpr (requires { visitor.Enter(node); }) {
    visitor.Enter(node);
  } else {
    WalkInside(node, visitor);
  }
}

// The `DoConstruct` or `OpenACCConstruct` that `item` is, or null.
template <typename Construct>
Construct* As(parser::ExecutionPartConstruct& item) {
  auto* executable = std::get_if<parser::ExecutableConstruct>(&item.u);
  auto* held = executable ? std::get_if<Indirection<Construct>>(&executable->u) : nullptr;
  return held ? &held->value() : nullptr;
}

template <typename Construct>
parser::ExecutionPartConstruct Item(Construct construct) {
  return parser::ExecutableConstruct(Indirection<Construct>(std::move(construct)));
}

template <typename Construct>
parser::ExecutionPartConstruct AccItem(Construct construct) {
  return Item(parser::OpenACCConstruct(std::move(construct)));
}

parser::ExecutionPartConstruct BlockItem(Directive directive, parser::CharBlock source,
                                         std::list<Clause> clauses, parser::Block body);

template <typename Construct>
parser::ExecutionPartConstruct BlockItem(Directive directive, parser::CharBlock source,
                                         std::list<Clause> clauses, Construct construct) {
  parser::Block body;
  body.push_back(Item(std::move(construct)));
  return BlockItem(directive, source, std::move(clauses), std::move(body));
}

parser::OpenACCLoopConstruct LoopConstruct(parser::CharBlock source, std::list<Clause> clauses,
                                           std::optional<parser::DoConstruct> loop);

template <typename... Kinds>
bool Is(const Clause& clause) {
  return (std::holds_alternative<Kinds>(clause.u) || ...);
}

// Whether a combined construct gives it to its loop.
bool IsLoopClause(const Clause& clause);

// The clauses of a directive, or of the directive that opens a construct.
template <typename Node>
std::list<Clause>& ClausesOf(Node& node) {
  if constexpr (OneOf<Node, parser::OpenACCBlockConstruct, parser::OpenACCLoopConstruct,
                      parser::OpenACCCombinedConstruct>) {
    return ClausesOf(std::get<0>(node.t));
  } else {
    return std::get<parser::AccClauseList>(node.t).v;
  }
}

// Null for a clause that takes no variables.
Objects* ObjectsOf(Clause& clause);

bool IsCompute(Directive directive);

// Whether `seq` holds for every device type.
bool IsSeq(const std::list<Clause>& clauses);

// Flang refuses `seq` beside a level, even for another device type. While it checks, such a clause
// poses as `auto`.
void DisguiseSeq(std::list<Clause>& clauses);
void RestoreSeq(std::list<Clause>& clauses);

// How many loops a `collapse` or `tile` clause takes; 1 for any other clause.
int64_t LoopCount(Semantics& semantics, const Clause& clause);

// `outer` and the counted loops nested in it, outermost first, up to `count` in all.
std::vector<parser::DoConstruct*> Nest(parser::DoConstruct& outer, int64_t count);

// The loops that a loop construct with these clauses applies to.
std::vector<parser::DoConstruct*> AssociatedLoops(Semantics& semantics,
                                                  const std::list<Clause>& clauses,
                                                  parser::DoConstruct& outer);

// Null for a loop that has another kind of control.
parser::LoopControl::Bounds* BoundsOf(parser::DoConstruct& loop);
parser::LoopControl::Concurrent* ConcurrentOf(parser::DoConstruct& loop);

// The first statement that may leave `block`, or `loop`, other than by its end.
std::optional<parser::CharBlock> BranchOutOf(parser::Block& block);
std::optional<parser::CharBlock> BranchOutOf(parser::DoConstruct& loop);

// The statements of a procedure that may branch to a label, by that label.
using Jumps = std::multimap<std::string, parser::CharBlock>;
Jumps JumpsOf(parser::Block& procedure);

// One of the procedure's `jumps` that may enter `block` from outside.
std::optional<parser::CharBlock> BranchInto(parser::Block& block, const Jumps& jumps);

// The first statement that may keep one of `loops` from running all its iterations.
std::optional<parser::CharBlock> EarlyExit(const std::vector<parser::DoConstruct*>& loops);

}  // namespace hetc::frontend::flang

#endif  // HETC_FRONTEND_FLANG_PARSE_TREE_H_
