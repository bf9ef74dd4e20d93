#include "frontend/clang/loop_rewriter.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "clang/AST/Attr.h"
#include "frontend/clang/branches.h"
#include "frontend/clang/loop_form.h"
#include "frontend/clang/loop_nest.h"
#include "frontend/clang/marker.h"
#include "frontend/clang/private_clauses.h"
#include "openacc/directive_limits.h"

namespace hetc::frontend::c {
namespace {

using clang::Stmt;
using Kind = ClauseKind;

constexpr int32_t kDefaultDevices = -1;

// What a loop's clauses ask of one device type.
struct Request {
  std::optional<Kind> mode;
  int64_t depth = 0;
  bool has_level = false;
};

class LoopRewriter {
 public:
  LoopRewriter(const AstBuilder& ast, const Construct& construct, Surroundings& inside)
      : ast_(ast),
        context_(ast.context()),
        reporter_(ast.reporter()),
        construct_(construct),
        inside_(inside),
        loops_(AssociatedLoops(context_, construct)) {}

  Stmt* Run() {
    if (!ReadClauses() || !CheckLoops() || !TakeLevels()) return nullptr;
    if (Stmt* statement = FindTry(construct_.statement)) {
      reporter_.Error(statement->getBeginLoc(), "'try' cannot be inside a loop construct");
      return nullptr;
    }
    LoopNest nest(ast_, inside_.file->table, loops_, Asks(Kind::kIndependent));
    if (!Count(nest)) return nullptr;
    return nest.depth() == 0 ? KeepForm() : MakeParallel(nest);
  }

 private:
  bool Asks(Kind mode) const {
    return inside_.compute != DirectiveKind::kSerial &&
           llvm::any_of(requests_, [&](const auto& entry) { return entry.second.mode == mode; });
  }

  bool ReadClauses() {
    requests_[kDefaultDevices];
    for (const Clause* clause : construct_.clauses) {
      if (clause->kind == Kind::kCollapse &&
          CountOf(ast_, construct_, clause->arguments[0].expression,
                  openacc::kMostAssociatedLoops) == 0) {
        return false;
      }
      for (const int32_t device :
           clause->devices.empty() ? std::vector{kDefaultDevices} : clause->devices) {
        Request& request = requests_[device];
        if (clause->kind >= Kind::kSeq && clause->kind <= Kind::kAuto) request.mode = clause->kind;
        request.has_level |= clause->kind >= Kind::kGang && clause->kind <= Kind::kVector;
        if (clause->kind == Kind::kCollapse || clause->kind == Kind::kTile) {
          request.depth = std::max(request.depth, LoopsAskedFor(context_, construct_, *clause));
        }
      }
    }
    const Kind implied =
        inside_.compute == DirectiveKind::kKernels ? Kind::kAuto : Kind::kIndependent;
    const Request defaults = requests_[kDefaultDevices];
    for (auto& [device, request] : requests_) {
      const bool inherits = !request.has_level || defaults.mode != Kind::kSeq;
      if (!request.mode) request.mode = inherits ? defaults.mode.value_or(implied) : implied;
      if (request.depth == 0) request.depth = std::max<int64_t>(defaults.depth, 1);
    }
    return true;
  }

  bool CheckLoops() const {
    const bool is_other_loop =
        llvm::isa<clang::WhileStmt, clang::DoStmt>(Unbrace(construct_.statement));
    if (loops_.empty() && (!is_other_loop || Asks(Kind::kIndependent))) {
      return reporter_.Error(
          construct_.statement->getBeginLoc(),
          "'" + construct_.directive->name + "' must be followed by a 'for' loop");
    }
    for (const Clause* clause : construct_.clauses) {
      const int64_t asked = LoopsAskedFor(context_, construct_, *clause);
      if (asked > 1 && asked > std::ssize(loops_)) {
        return reporter_.Error(clause->location,
                               "'" + clause->name + "' needs " + llvm::Twine(asked) +
                                   " nested 'for' loops with no directives of their own");
      }
    }
    return true;
  }

  bool TakeLevels() {
    int highest = kSequential;
    int lowest = inside_.level;
    for (const Clause* clause : construct_.clauses) {
      int level = clause->kind == Kind::kWorker ? kWorker : kVector;
      if (clause->kind == Kind::kGang) {
        const int64_t dimension = GangDimension(ast_, construct_, *clause);
        if (dimension == 0) return false;
        level = kGang + static_cast<int>(dimension) - 1;
      } else if (clause->kind != Kind::kWorker && clause->kind != Kind::kVector) {
        continue;
      }
      if (!clause->devices.empty()) continue;
      // In `kernels` it is customary to repeat a level, for the dimensions of a grid.
      if (level >= inside_.level && inside_.compute != DirectiveKind::kKernels) {
        return reporter_.Error(
            clause->location,
            "a '" + clause->name + "' loop cannot be inside a loop of the same or a lower level");
      }
      highest = std::max(highest, level);
      lowest = std::min(lowest, level);
    }
    inside_.level = lowest;
    if (!inside_.compute) {
      inside_.file->orphaned_loops.push_back({inside_.function, construct_.location(), highest});
    }
    return true;
  }

  bool Count(LoopNest& nest) const {
    const bool must_count = Asks(Kind::kIndependent);
    if (loops_.empty() || (!must_count && !Asks(Kind::kAuto))) return true;
    int64_t depth = std::ssize(loops_);
    for (const auto& [device, request] : requests_) {
      if (request.mode != Kind::kSeq) depth = std::min(depth, request.depth);
    }
    if (depth < std::ssize(loops_)) {
      reporter_.Warning(construct_.location(), "only " + llvm::Twine(depth) +
                                                   " of the loops can be collapsed or tiled: "
                                                   "not every device type asks for more");
    }
    const bool force = llvm::any_of(construct_.All(Kind::kCollapse), [](const Clause* clause) {
      return clause->arguments[0].keyword == Keyword::kForce;
    });
    while (static_cast<int64_t>(nest.depth()) < depth) {
      const std::optional<Obstacle> obstacle = nest.Deepen(force);
      if (!obstacle) continue;
      if (!must_count) break;
      if (nest.depth() == 0) {
        return reporter_.Error(obstacle->location,
                               llvm::Twine("the loop cannot run in parallel: ") + obstacle->what);
      }
      reporter_.Warning(obstacle->location,
                        llvm::Twine("the inner loop is not collapsed or tiled: ") + obstacle->what);
      break;
    }
    return true;
  }

  Stmt* KeepForm() {
    Marker marker(ast_, DirectiveKind::kLoop, inside_.file->plans);
    PrivateClauses privates(marker, construct_, inside_.file->plans);
    if (!privates.AddAll()) return nullptr;
    marker.plan().clauses.push_back({Kind::kSeq});
    Stmt* statement = privates.Around(WithOwnVariables(construct_.statement, &privates));
    // In `kernels`, a loop that is left bare may be found to be parallel.
    const bool must_say_so = inside_.compute == DirectiveKind::kKernels &&
                             FindBranchOut(construct_.statement, /*is_loop_body=*/false) == nullptr;
    return marker.plan().operands.empty() && !must_say_so ? statement : marker.Around(statement);
  }

  // A counted loop is generated afresh, so what Clang knew of it is gone.
  void WarnOfHints(const SourceLoop& loop) const {
    FindNode(construct_.statement, [&](Stmt* node) {
      auto* attributed = llvm::dyn_cast<clang::AttributedStmt>(node);
      if (attributed == nullptr || Unbrace(node) != loop.statement) return false;
      const auto* hint = clang::getSpecificAttr<clang::LoopHintAttr>(attributed->getAttrs());
      if (hint == nullptr) return false;
      reporter_.Warning(hint->getLocation(),
                        "the loop hint is ignored: it applies only to a loop with a 'seq' clause "
                        "or with no directive");
      return true;
    });
  }

  Stmt* MakeParallel(const LoopNest& nest) {
    for (size_t level = 0; level < nest.depth(); ++level) WarnOfHints(loops_[level]);
    Marker marker(ast_, DirectiveKind::kLoop, inside_.file->plans);
    Stmt* iteration = nest.Iteration(marker);
    PrivateClauses privates(marker, construct_, inside_.file->plans);
    if (iteration == nullptr || !privates.AddAll() || !AddLoopClauses(marker, nest.depth())) {
      return nullptr;
    }
    for (const SourceLoop& loop : llvm::drop_begin(loops_, nest.depth())) {
      BindVariables(marker, loop, &privates);
    }
    llvm::SmallVector<Stmt*> statements = nest.Setup();
    statements.push_back(marker.Around(privates.Around(iteration)));
    return WithOwnVariables(ast_.Block(statements), nullptr);
  }

  bool AddLoopClauses(Marker& marker, size_t depth) const {
    for (const Clause* clause : construct_.clauses) {
      const bool is_passed_on = (clause->kind >= Kind::kGang && clause->kind <= Kind::kVector) ||
                                (clause->kind == Kind::kTile && clause->arguments.size() <= depth);
      if (is_passed_on && !marker.AddClause(construct_, *clause)) return false;
    }
    for (const auto& [device, request] : requests_) {
      ClausePlan mode{request.mode.value_or(Kind::kSeq)};
      if (device != kDefaultDevices) mode.devices = {device};
      marker.plan().clauses.push_back(mode);
    }
    return true;
  }

  static void BindVariables(Marker& marker, const SourceLoop& loop,
                            const PrivateClauses* privates) {
    for (const LoopVariable& variable : LoopVariables(loop)) {
      if (variable.is_declared_by_loop || (privates != nullptr && privates->Covers(variable.id))) {
        continue;
      }
      marker.Bind(variable.needs_value ? Binding::Kind::kCopy : Binding::Kind::kFresh,
                  variable.reference);
    }
  }

  // A loop's variable is private, also where the loop gives it its first value.
  Stmt* WithOwnVariables(Stmt* statement, const PrivateClauses* privates) const {
    Marker scope(ast_, DirectiveKind::kScope, inside_.file->plans);
    for (const SourceLoop& loop : loops_) BindVariables(scope, loop, privates);
    return scope.plan().bindings.empty() ? statement : scope.Around(statement);
  }

  const AstBuilder& ast_;
  const clang::ASTContext& context_;
  Reporter reporter_;
  const Construct& construct_;
  Surroundings& inside_;
  llvm::SmallVector<SourceLoop, 3> loops_;
  std::map<int32_t, Request> requests_;
};

}  // namespace

Stmt* RewriteLoop(const AstBuilder& ast, const Construct& construct, Surroundings& inside) {
  return LoopRewriter(ast, construct, inside).Run();
}

}  // namespace hetc::frontend::c
