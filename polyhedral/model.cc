#include "polyhedral/model.h"

#include <algorithm>

#include "isl/flow.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Operator.h"
#include "polly/ScopInfo.h"
#include "polyhedral/rows.h"

namespace hetc::polyhedral {
namespace {

using Accesses = llvm::ArrayRef<polly::MemoryAccess*>;

// Compilers add suffixes to the names of values, and Flang prefixes too.
std::string SourceName(const polly::ScopArrayInfo& info) {
  llvm::StringRef name = info.getBasePtr()->getName().split('.').first;
  if (name.starts_with("_Q")) name = name.rsplit('E').second;
  if (!name.empty()) return name.str();
  return info.isArrayKind() ? "an array" : "a scalar";
}

bool CrossesBorder(polly::Scop& scop, const polly::ScopArrayInfo& scalar) {
  auto* value = llvm::cast<llvm::Instruction>(scalar.getBasePtr());
  return scalar.isExitPHIKind() || (scalar.isValueKind() && scop.isEscaping(value)) ||
         (scalar.isPHIKind() && value->getParent() == scop.getEntry());
}

// In SSA form a value is used in the same iteration of each loop around all its accesses. That goes
// for a loop's own phi nodes as well, since their first value is written outside the loop.
unsigned CommonDepth(Accesses accesses) {
  const polly::ScopStmt& first = *accesses.front()->getStatement();
  unsigned depth = first.getNumIterators();
  for (const polly::MemoryAccess* access : accesses) {
    const polly::ScopStmt& other = *access->getStatement();
    depth = std::min(depth, other.getNumIterators());
    while (depth > 0 &&
           other.getLoopForDimension(depth - 1) != first.getLoopForDimension(depth - 1)) {
      --depth;
    }
  }
  return depth;
}

// An undefined first value is not written, so it has to be kept from counting as the same
// iteration.
unsigned DepthOfScalar(polly::Scop& scop, const polly::ScopArrayInfo& scalar, Accesses accesses) {
  const unsigned depth = CommonDepth(accesses);
  const llvm::BasicBlock* block = llvm::cast<llvm::Instruction>(scalar.getBasePtr())->getParent();
  if (!scalar.isPHIKind() || !scop.getLI()->isLoopHeader(block)) return depth;
  return std::min<unsigned>(
      depth, std::max(scop.getRelativeLoopDepth(scop.getLI()->getLoopFor(block)), 0));
}

isl::map ElementOfScalar(const isl::set& instances, const Variable& scalar) {
  return isl::manage(isl_set_identity(instances.copy()))
      .project_out(isl::dim::out, scalar.rank, RankOf(instances) - scalar.rank)
      .set_range_tuple(scalar.info->getBasePtrId());
}

// In elements, from the types that the addresses are computed with.
std::set<int64_t> DeclaredPitches(Accesses accesses) {
  std::set<int64_t> pitches;
  for (const polly::MemoryAccess* access : accesses) {
    const llvm::Instruction& instruction = *access->getAccessInstruction();
    const int64_t element = access->getLatestScopArrayInfo()->getElemSizeInBytes();
    const llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
    while (const auto* step = llvm::dyn_cast_or_null<llvm::GEPOperator>(address)) {
      const int64_t bytes =
          instruction.getDataLayout().getTypeAllocSize(step->getSourceElementType());
      if (bytes > element && bytes % element == 0 &&
          !llvm::isa<llvm::Constant>(step->getOperand(1))) {
        pitches.insert(bytes / element);
      }
      address = step->getPointerOperand();
    }
  }
  return pitches;
}

isl::union_flow Flow(const isl::union_map& sinks, const isl::union_map& sources,
                     const isl::union_map& kills, const isl::schedule& order) {
  return isl::union_access_info(sinks)
      .set_may_source(sources)
      .set_kill(kills)
      .set_schedule(order)
      .compute_flow();
}

}  // namespace

Model::Model(polly::Scop& scop) : scop_(scop), order_(scop.getScheduleTree()) {
  all_.reads = all_.writes = all_.certain_writes = isl::union_map::empty(scop.getIslCtx());
  llvm::MapVector<const polly::ScopArrayInfo*, std::vector<polly::MemoryAccess*>> by_variable;
  for (polly::ScopStmt& statement : scop) {
    accesses_[&statement];
    for (polly::MemoryAccess* access : statement) {
      by_variable[access->getLatestScopArrayInfo()].push_back(access);
    }
  }
  for (const auto& [info, accesses] : by_variable) AddVariable(*info, accesses);
  accesses_[nullptr];  // What a statement is once the quota is spent.
}

std::vector<isl::map> Model::ElementsOfArray(Variable& array, Accesses accesses) {
  std::vector<isl::map> elements;
  for (const polly::MemoryAccess* access : accesses) {
    elements.push_back(
        access->getLatestAccessRelation().intersect_domain(access->getStatement()->getDomain()));
    is_exact_ &= elements.back().is_single_valued().is_true();
  }
  for (unsigned d = 1; d < array.info->getNumberOfDimensions(); ++d) {
    array.sizes.push_back(isl::manage(
        isl_pw_aff_project_domain_on_params(array.info->getDimensionSizePw(d).release())));
  }
  if (const std::optional<Rows> rows = is_exact_ && array.sizes.empty()
                                           ? FindRows(elements, DeclaredPitches(accesses))
                                           : std::nullopt) {
    scop_.addAssumption(polly::INBOUNDS, rows->overruns, llvm::DebugLoc(), polly::AS_RESTRICTION,
                        nullptr);
    elements = rows->elements;
    for (const int64_t size : rows->sizes) {
      array.sizes.emplace_back(isl::set::universe(scop_.getParamSpace()),
                               isl::val(scop_.getIslCtx(), size));
    }
  }
  array.rank = array.sizes.size() + 1;
  largest_rank_ = std::max(largest_rank_, array.rank);
  return elements;
}

void Model::AddVariable(const polly::ScopArrayInfo& info, Accesses accesses) {
  Variable& variable = variables_.emplace_back();
  variable.info = &info;
  variable.name = SourceName(info);
  variable.is_scalar = !info.isArrayKind();
  std::vector<isl::map> elements;
  if (variable.is_scalar) {
    variable.crosses_border = CrossesBorder(scop_, info);
    variable.rank = variable.crosses_border ? 0 : DepthOfScalar(scop_, info, accesses);
    for (const polly::MemoryAccess* access : accesses) {
      elements.push_back(ElementOfScalar(access->getStatement()->getDomain(), variable));
    }
  } else {
    elements = ElementsOfArray(variable, accesses);
  }
  variable.reads = variable.writes = variable.certain_writes =
      isl::union_map::empty(scop_.getIslCtx());
  for (const auto [access, element] : llvm::zip(accesses, elements)) {
    accesses_[access->getStatement()].push_back({access, &variable, element, access->isWrite()});
    for (Variable* sum : {&variable, &all_}) {
      isl::union_map& kind = access->isWrite() ? sum->writes : sum->reads;
      kind = kind.unite(element);
      if (access->isMustWrite()) sum->certain_writes = sum->certain_writes.unite(element);
    }
  }
}

polly::ScopStmt* Model::StatementOf(const isl::set& instances) {
  return static_cast<polly::ScopStmt*>(instances.get_tuple_id().get_user());
}

const std::vector<Access>& Model::AccessesOf(const isl::set& instances) const {
  return accesses_.at(StatementOf(instances));
}

std::vector<isl::set> Model::Deepest(const isl::union_set& instances) {
  std::vector<isl::set> statements = SetsOf(instances);
  unsigned depth = 0;
  for (const isl::set& statement : statements) depth = std::max(depth, RankOf(statement));
  std::erase_if(statements, [&](const isl::set& statement) { return RankOf(statement) < depth; });
  return statements;
}

isl::union_map Model::Dependences(const isl::union_set& instances) const {
  const isl::schedule order = order_.intersect_domain(instances);
  const isl::union_map reads = all_.reads.intersect_domain(instances);
  const isl::union_map writes = all_.writes.intersect_domain(instances);
  const isl::union_map kills = all_.certain_writes.intersect_domain(instances);
  return Flow(reads, writes, kills, order)
      .may_dependence()
      .unite(Flow(writes, reads.unite(writes), kills, order).may_dependence())
      .coalesce();
}

isl::union_map Model::Conflicts(const isl::union_set& from, const isl::union_set& to) const {
  auto pairs = [&](const isl::union_map& first, const isl::union_map& second) {
    return first.intersect_domain(from).apply_range(second.intersect_domain(to).reverse());
  };
  return pairs(all_.writes, all_.Accesses()).unite(pairs(all_.reads, all_.writes));
}

bool Model::ReadsOldValues(const Variable& variable) const {
  return !isl::union_access_info(variable.reads)
              .set_must_source(variable.certain_writes)
              .set_schedule(order_)
              .compute_flow()
              .may_no_source()
              .is_empty()
              .is_true();
}

isl::set Model::Context() const { return WithoutLargeBounds(scop_.getContext()); }

}  // namespace hetc::polyhedral
