#include "polyhedral/transfers.h"

#include "polly/ScopInfo.h"
#include "polyhedral/syntax_trees.h"

namespace hetc::polyhedral {
namespace {

isl::set ElementsOf(const Variable& array, const isl::union_map& accesses,
                    const isl::set& context) {
  const isl::space space =
      context.get_space().add_named_tuple(array.info->getBasePtrId(), array.rank);
  return accesses.range().extract_set(space).intersect_params(context).coalesce();
}

// From the first element to the last. The corners of a bounding box might lie outside the array.
Span SpanOf(const isl::set& elements, const Buffer& buffer, const Expressions& expressions) {
  auto offset_of = [&](const isl::pw_multi_aff& element) {
    std::vector<isl::ast_expr> indices;
    indices.reserve(RankOf(elements));
    for (unsigned d = 0; d < RankOf(elements); ++d) {
      indices.push_back(expressions.Of(element.at(static_cast<int>(d))));
    }
    return buffer.Offset(indices);
  };
  const isl::ast_expr first = offset_of(elements.lexmin_pw_multi_aff());
  isl_ast_expr* distance =
      isl_ast_expr_sub(offset_of(elements.lexmax_pw_multi_aff()).release(), first.copy());
  return {first,
          isl::manage(isl_ast_expr_add(distance, expressions.IsNonEmpty(elements).release()))};
}

bool HasGaps(const isl::set& elements, const Variable& array) {
  isl::set rows = isl::set::universe(elements.get_space());
  for (unsigned d = 1; d < array.rank; ++d) {
    const isl::pw_aff index(
        isl::aff::var_on_domain(isl::local_space(rows.get_space()), isl::dim::set, d));
    const isl::pw_aff size = array.sizes[d - 1].insert_domain(rows.get_space());
    rows = rows.lower_bound_si(isl::dim::set, d, 0).intersect(index.lt_set(size));
  }
  const isl::map up = isl::map::lex_le(elements.get_space());
  const isl::set between =
      elements.lexmin().apply(up).intersect(elements.lexmax().apply(up.reverse()));
  return !between.intersect(rows).is_subset(elements).is_true();
}

isl::union_map CertainAccesses(const Model& model, const Variable& array) {
  isl::union_map certain = array.certain_writes;
  for (polly::ScopStmt& statement : model.Scop()) {
    for (const Access& access : model.AccessesOf(statement.getDomain())) {
      if (access.variable == &array &&
          access.source->getAccessInstruction()->getParent() == statement.getEntryBlock()) {
        certain = certain.unite(access.element);
      }
    }
  }
  return certain;
}

}  // namespace

void AddTransfers(const Model& model, Program& program) {
  const isl::set context = model.Context();
  const Expressions expressions(context);
  for (const Variable& array : model.Variables()) {
    if (array.is_scalar) continue;
    const Buffer& buffer = program.buffers.at(&array);
    Transfer& transfer = program.transfers.emplace_back(Transfer{
        .array = &array,
        .accessed = SpanOf(ElementsOf(array, array.Accesses(), context), buffer, expressions),
        .landing = Buffer(model, array, "landing"),
        .home = Buffer(model, array, "home")});
    const isl::union_map certain = CertainAccesses(model, array);
    transfer.may_lack_accessed = !array.Accesses().is_subset(certain).is_true() &&
                                 !array.Accesses().range().is_subset(certain.range()).is_true();
    if (array.writes.is_empty().is_true()) continue;
    const isl::set written = ElementsOf(array, array.writes, context);
    transfer.written = SpanOf(written, buffer, expressions);
    transfer.may_skip_written =
        !written.is_subset(ElementsOf(array, array.certain_writes, context)).is_true();
    transfer.uploads = transfer.may_skip_written || model.ReadsOldValues(array);
    if (transfer.may_skip_written || !HasGaps(written, array)) continue;
    transfer.landing.sizes = transfer.home.sizes = buffer.sizes;
    transfer.scatter = {&transfer.landing, &transfer.home, BuildScan(written, context)};
  }
}

}  // namespace hetc::polyhedral
