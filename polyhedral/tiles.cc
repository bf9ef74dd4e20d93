#include "polyhedral/tiles.h"

#include "polly/ScopInfo.h"
#include "polyhedral/syntax_trees.h"

namespace hetc::polyhedral {
namespace {

// Within what the mapper puts into shared memory.
constexpr int64_t kSharedBytes = int64_t{28} << 10;

// The most elements that it spans in one dimension for any block and stage; or more than can fit.
int64_t Width(const isl::set& footprint, unsigned dimension) {
  const isl::val distance = isl::map::from_domain_and_range(footprint, footprint)
                                .deltas()
                                .dim_max_val(static_cast<int>(dimension));
  const bool fits = distance.is_int().is_true() && distance.cmp_si(kSharedBytes) < 0;
  return 1 + (fits ? distance.num_si() : kSharedBytes);
}

// One thread's element: the footprint's least corner plus the ranges' parameters.
isl::set ElementOfThread(const isl::set& footprint, const std::vector<Range>& ranges) {
  isl::set element = footprint;
  for (const auto [d, range] : llvm::enumerate(ranges)) {
    const isl::aff index =
        isl::aff::var_on_domain(isl::local_space(footprint.get_space()), isl::dim::set, d);
    const isl::pw_aff start =
        footprint.dim_min(static_cast<int>(d)).insert_domain(footprint.get_space());
    element = isl::set(WithValue(element, isl::pw_aff(index).sub(start), range.parameter)
                           .extract_set(element.get_space().add_param(range.parameter)));
  }
  return element;
}

}  // namespace

std::map<const Access*, const Buffer*> AddTiles(const Model& model, const Program& program,
                                                Kernel& kernel, const isl::union_set& instances,
                                                const isl::set& context) {
  const Expressions expressions(context);
  const isl::ctx ctx = model.Scop().getIslCtx();
  std::map<const Access*, const Buffer*> served;
  std::vector<std::pair<isl::set, const Buffer*>> footprints;
  int64_t bytes_left = kSharedBytes;
  for (const Access* access : kernel.band->staged) {
    const isl::set statement = instances.extract_set(access->element.domain().get_space());
    const isl::set footprint =
        statement.apply(access->element).intersect_params(context).coalesce();
    // A set with strides would leave a tile partly empty, and isl is slow to scan it.
    if (isl_set_involves_locals(footprint.get()) != isl_bool_false) continue;
    const auto same = llvm::find_if(footprints, [&](const auto& known) {
      return isl::union_set(known.first).is_equal(footprint).is_true();
    });
    if (same != footprints.end()) {
      served[access] = same->second;
      continue;
    }

    const std::string suffix = "tile" + std::to_string(kernel.tiles.size());
    Tile tile = {access->variable, Buffer(model, *access->variable, suffix)};
    const unsigned rank = RankOf(footprint);
    for (unsigned d = 0; d < rank; ++d) {
      const int64_t size = Width(footprint, d);
      // With rows of odd length, the elements of a column lie in different banks.
      const int64_t padded = d > 0 && d + 1 == rank ? size | 1 : size;
      tile.elements = std::min(tile.elements * padded, kSharedBytes + 1);
      if (d > 0) tile.buffer.sizes.push_back(expressions.Constant(padded));
      tile.buffer.origin.push_back(expressions.Least(footprint, d));
      tile.ranges.push_back({isl::id::alloc(ctx, "x" + std::to_string(d), nullptr),
                             expressions.Constant(0), expressions.Constant(size)});
    }
    const int64_t bytes = tile.elements * access->variable->info->getElemSizeInBytes();
    if (bytes > bytes_left) continue;
    bytes_left -= bytes;
    Tile& added = kernel.tiles.emplace_back(std::move(tile));
    added.load = {&program.buffers.at(access->variable), &added.buffer,
                  BuildScan(ElementOfThread(footprint, added.ranges), context)};
    footprints.emplace_back(footprint, &added.buffer);
    served[access] = &added.buffer;
  }
  return served;
}

}  // namespace hetc::polyhedral
