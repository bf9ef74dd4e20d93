#include "polyhedral/syntax_trees.h"

#include <string>

#include "llvm/ADT/STLExtras.h"

namespace hetc::polyhedral {
namespace {

constexpr int kMostCounters = 64;
constexpr char kKernelCounter[] = "c";

isl::ast_build NewBuild(const isl::set& context, const std::string& counter) {
  if (context.is_null()) return {};
  isl::ctx ctx = context.ctx();
  isl_options_set_ast_build_atomic_upper_bound(ctx.get(), 1);
  isl_options_set_ast_build_detect_min_max(ctx.get(), 1);
  isl::id_list names(ctx, kMostCounters);
  for (int i = 0; i < kMostCounters; ++i) {
    names = names.add(isl::id::alloc(ctx, counter + std::to_string(i), nullptr));
  }
  return isl::manage(isl_ast_build_set_iterators(isl::ast_build::from_context(context).release(),
                                                 names.release()));
}

isl::schedule_node InsertBand(const isl::schedule_node& leaf, const Functions& values) {
  isl::multi_union_pw_aff all(values.front());
  for (const isl::union_pw_aff& value : llvm::drop_begin(values)) {
    all = all.flat_range_product(isl::multi_union_pw_aff(value));
  }
  return leaf.insert_partial_schedule(all);
}

// Where all the jammed iterations exist, they are unrolled with no conditions. At the edges they
// stay loops. `values` end with the innermost loop and the `jammed` ones, which make up `band`.
isl::schedule_node UnrollWherePossible(isl::schedule_node band, const isl::union_set& instances,
                                       const Functions& values, unsigned jammed) {
  const unsigned first = values.size() - jammed;
  const isl::set points = ValuesOf(instances, values);
  auto widened = [&](isl::set set) {
    set = set.eliminate(isl::dim::set, first, jammed);
    for (unsigned d = first; d < values.size(); ++d) {
      set = isl::manage(isl_set_upper_bound_si(set.lower_bound_si(isl::dim::set, d, 0).release(),
                                               isl_dim_set, d, kJamFactor - 1));
    }
    return set;
  };
  const isl::set whole = widened(points);
  const isl::set complete = whole.subtract(widened(whole.subtract(points))).coalesce();
  const isl::set option =
      isl::map::from_range(complete).move_dims(isl::dim::in, 0, isl::dim::out, 0, first - 1).wrap();
  isl_schedule_node* node = isl_schedule_node_band_set_ast_build_options(
      band.release(), isl_union_set_from_set(isl_set_set_tuple_name(option.copy(), "isolate")));
  for (int member = 0; member <= static_cast<int>(jammed); ++member) {
    node = isl_schedule_node_band_member_set_ast_loop_type(node, member, isl_ast_loop_atomic);
    if (member > 0) {
      node = isl_schedule_node_band_member_set_isolate_ast_loop_type(node, member,
                                                                     isl_ast_loop_unroll);
    }
  }
  return isl::manage(node);
}

// Returns the node that takes the place of `leaf`.
isl::schedule_node Insert(isl::schedule_node leaf, const Band& band,
                          const isl::union_set& instances, Functions outer) {
  Functions loops;
  Functions jammed;
  bool last_is_parallel = false;
  for (const Member& member : band.members) {
    if (member.role == Role::kJammed) jammed.push_back(member.value);
    if (member.role != Role::kLoop) continue;
    loops.push_back(member.value);
    last_is_parallel = member.parallel;
  }
  int descended = 0;
  auto descend = [&](const isl::schedule_node& inserted) {
    leaf = inserted.child(0);
    ++descended;
  };
  for (const auto [i, value] : llvm::enumerate(loops)) {
    Functions members = {value};
    if (i + 1 == loops.size()) {
      if (last_is_parallel && band.IsInnermost() && !leaf.is_null()) {
        const std::string name =
            std::string(kParallelMark) + kKernelCounter + std::to_string(outer.size());
        descend(leaf.insert_mark(isl::id::alloc(leaf.ctx(), name, nullptr)));
      }
      llvm::append_range(members, jammed);
    }
    llvm::append_range(outer, members);
    const isl::schedule_node inserted = InsertBand(leaf, members);
    descend(members.size() == 1 ? inserted
                                : UnrollWherePossible(inserted, instances.intersect(band.instances),
                                                      outer, jammed.size()));
  }
  if (!band.children.empty() && !leaf.is_null()) {
    isl::union_set_list filters(leaf.ctx(), static_cast<int>(band.children.size()));
    for (const Band& child : band.children) filters = filters.add(child.instances.universe());
    leaf = leaf.insert_sequence(filters);
    for (const auto [i, child] : llvm::enumerate(band.children)) {
      leaf = Insert(leaf.child(static_cast<int>(i)).child(0), child, instances, outer).ancestor(2);
    }
  }
  return leaf.ancestor(descended);
}

// isl shifts the statements of a strided loop by their distances from the first one. That can
// reorder two others where the first does not run. It shifts no loop that has a context inside.
isl::schedule WithoutShifts(const isl::schedule& schedule) {
  if (schedule.is_null() || isl_union_set_n_set(schedule.domain().get()) < 3) return schedule;
  auto add_context = [](isl_schedule_node* node, void*) {
    const isl_size depth = isl_schedule_node_get_schedule_depth(node);
    if (isl_schedule_node_get_type(node) != isl_schedule_node_leaf || depth <= 0) return node;
    isl_space* space = isl_space_set_alloc(isl_schedule_node_get_ctx(node), 0, depth);
    return isl_schedule_node_insert_context(node, isl_set_universe(space));
  };
  return isl::manage(
      isl_schedule_map_schedule_node_bottom_up(schedule.copy(), add_context, nullptr));
}

}  // namespace

isl::ast_node BuildKernelTree(
    const Band& band, const isl::union_set& instances, const isl::set& context,
    const std::function<isl::ast_node(isl::ast_node, isl::ast_build)>& annotate) {
  const isl::schedule_node root = isl::schedule::from_domain(instances).root();
  return NewBuild(context, kKernelCounter)
      .set_at_each_domain(annotate)
      .node_from(WithoutShifts(Insert(root.child(0), band, instances, {}).schedule()));
}

isl::ast_node BuildHostTree(const isl::schedule& schedule, const isl::set& context) {
  return NewBuild(context, "t").node_from(WithoutShifts(schedule));
}

isl::ast_node BuildScan(const isl::set& elements, const isl::set& context) {
  const isl::set named = isl::manage(isl_set_set_tuple_name(elements.copy(), "copy"));
  const isl::map order =
      isl::manage(isl_map_reset_tuple_id(isl_set_identity(named.copy()), isl_dim_out));
  return NewBuild(context, "e").node_from_schedule_map(order);
}

std::vector<isl::ast_expr> ArgumentsOf(const isl::ast_expr& expression) {
  std::vector<isl::ast_expr> arguments;
  for (int i = 1; i < isl_ast_expr_op_get_n_arg(expression.get()); ++i) {
    arguments.push_back(isl::manage(isl_ast_expr_op_get_arg(expression.get(), i)));
  }
  return arguments;
}

}  // namespace hetc::polyhedral
