#include "polyhedral/overlaps.h"

#include "codegen/fortran_tags.h"
#include "llvm/ADT/MapVector.h"
#include "polly/ScopInfo.h"
#include "polyhedral/quota.h"

namespace hetc::polyhedral {
namespace {

constexpr size_t kMostPairs = 512;
constexpr int kMostPieces = 8;
constexpr uint64_t kQuotaPerArray = 800'000;

// What a region does with one array: either in its statements, or in the loads that Polly has moved
// before it.
class Array {
 public:
  explicit Array(bool is_read_early) : is_read_early_(is_read_early) {}

  void Add(const polly::MemoryAccess& access, const isl::set& elements) {
    // No scopes, since a `restrict` of an inlined function may hold for one iteration only.
    llvm::AAMDNodes tags;
    tags.TBAA = access.getAccessInstruction()->getAAMetadata().TBAA;
    const auto place = llvm::MemoryLocation::getBeforeOrAfter(access.getOriginalBaseAddr(), tags);
    places_.insert(place);
    if (access.isWrite()) written_places_.insert(place);
    parts_.push_back(elements);
  }

  bool MayOverwrite(const Array& other, llvm::BatchAAResults& aliases) const {
    return llvm::any_of(written_places_, [&](llvm::MemoryLocation written) {
      if (!other.is_read_early_ && !codegen::IsFortranTag(written.AATags.TBAA))
        written.AATags.TBAA = nullptr;
      return llvm::any_of(other.places_, [&](const llvm::MemoryLocation& used) {
        // Polly has compared an early load with the stores through its own pointer, but not with
        // those through another load of that pointer.
        return used.Ptr != written.Ptr && !aliases.isNoAlias(written, used);
      });
    });
  }

  // Returns whether that was possible.
  bool FindEnds(const Expressions& expressions) {
    if (!used_when_.is_null()) return true;
    const Quota quota(parts_.front().ctx(), kQuotaPerArray);
    isl::set elements = parts_.front();
    for (const isl::set& part : llvm::drop_begin(parts_)) elements = elements.unite(part);
    elements = isl::manage(isl_set_drop_unused_params(elements.release()))
                   .remove_divs()
                   .detect_equalities()
                   .coalesce();
    if (isl_set_n_basic_set(elements.get()) > kMostPieces) elements = elements.simple_hull();
    if (elements.is_null()) return false;
    used_when_ = elements.params();
    if (!expressions.CanHold(used_when_)) return !quota.Exceeded();
    const isl::pw_multi_aff last = elements.lexmax_pw_multi_aff().coalesce();
    if (last.is_null()) return false;
    const unsigned column = RankOf(elements) - 1;
    const isl::pw_aff beyond = last.at(column).add_constant(isl::val::one(last.ctx()));
    first_ = expressions.AddressOf(elements.lexmin_pw_multi_aff().coalesce());
    end_ = expressions.AddressOf(
        isl::manage(isl_pw_multi_aff_set_pw_aff(last.copy(), column, beyond.copy())));
    return !quota.Exceeded();
  }

  // Null if they are never used in the same run.
  isl::ast_expr IsApartFrom(const Array& other) const {
    if (first_.is_null() || other.first_.is_null() ||
        used_when_.is_disjoint(other.used_when_).is_true())
      return {};
    return isl::manage(isl_ast_expr_or(isl_ast_expr_le(end_.copy(), other.first_.copy()),
                                       isl_ast_expr_le(other.end_.copy(), first_.copy())));
  }

 private:
  llvm::SmallSetVector<llvm::MemoryLocation, 2> places_;
  llvm::SmallSetVector<llvm::MemoryLocation, 2> written_places_;
  bool is_read_early_;
  std::vector<isl::set> parts_;
  isl::set used_when_;
  isl::ast_expr first_;
  isl::ast_expr end_;
};

std::vector<Array> ArraysOf(polly::Scop& scop) {
  llvm::MapVector<llvm::PointerIntPair<const polly::ScopArrayInfo*, 1, bool>, Array> arrays;
  auto add = [&](const polly::MemoryAccess& access, const isl::set& elements, bool is_early) {
    arrays.try_emplace({access.getLatestScopArrayInfo(), is_early}, is_early)
        .first->second.Add(access, elements);
  };
  for (polly::ScopStmt& statement : scop) {
    for (const polly::MemoryAccess* access : statement) {
      if (!access->isLatestArrayKind()) continue;
      add(*access, statement.getDomain().apply(access->getLatestAccessRelation()),
          /*is_early=*/false);
    }
  }
  for (const polly::InvariantEquivClassTy& loads : scop.getInvariantAccesses()) {
    for (const polly::MemoryAccess* load : loads.InvariantAccesses) {
      const isl::set element = load->getAddressFunction().range().gist_params(scop.getContext());
      add(*load, element.intersect_params(loads.ExecutionContext), /*is_early=*/true);
    }
  }
  const auto all = llvm::make_second_range(arrays);
  return {all.begin(), all.end()};
}

}  // namespace

isl::ast_expr ArraysAreApart(polly::Scop& scop, llvm::AAResults& aliases,
                             const Expressions& expressions) {
  std::vector<Array> arrays = ArraysOf(scop);
  llvm::BatchAAResults batch(aliases);
  isl::ast_expr check = expressions.Constant(1);
  size_t pairs = 0;
  for (const auto [number, a] : llvm::enumerate(arrays)) {
    for (Array& b : llvm::drop_begin(arrays, number + 1)) {
      if (!a.MayOverwrite(b, batch) && !b.MayOverwrite(a, batch)) continue;
      if (++pairs > kMostPairs || !a.FindEnds(expressions) || !b.FindEnds(expressions)) return {};
      if (isl::ast_expr apart = a.IsApartFrom(b); !apart.is_null())
        check = isl::manage(isl_ast_expr_and(check.release(), apart.release()));
    }
  }
  return check;
}

}  // namespace hetc::polyhedral
