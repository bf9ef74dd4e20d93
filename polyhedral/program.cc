#include "polyhedral/program.h"

#include <utility>

#include "polly/ScopInfo.h"
#include "polyhedral/syntax_trees.h"
#include "polyhedral/tiles.h"
#include "polyhedral/transfers.h"

namespace hetc::polyhedral {
namespace {

using Operator = isl_ast_expr* (*)(isl_ast_expr*, isl_ast_expr*);

isl::ast_expr Apply(Operator op, const isl::ast_expr& a, const isl::ast_expr& b) {
  return isl::manage(op(a.copy(), b.copy()));
}

bool Holds(const Band& band, const Band* inner) {
  return &band == inner ||
         llvm::any_of(band.children, [&](const Band& b) { return Holds(b, inner); });
}

class Builder {
 public:
  Builder(const Model& model, Program& program)
      : model_(model),
        program_(program),
        ctx_(model.Scop().getIslCtx()),
        context_(model.Context()),
        expressions_(context_) {}

  void Run() {
    for (const Variable& variable : model_.Variables()) AddStorage(variable);
    program_.launches = expressions_.Constant(0);
    program_.host = BuildHostTree(HostSchedule(program_.schedule, {}), context_);
  }

 private:
  void AddStorage(const Variable& variable) {
    if (variable.is_scalar) {
      if (const Band* band = ContractedIn(program_.schedule, variable)) {
        if (!variable.crosses_border) contracted_.emplace_back(&variable, band);
        return;
      }
    }
    Buffer& buffer =
        program_.buffers.emplace(&variable, Buffer(model_, variable, "")).first->second;
    if (!variable.is_scalar) {
      for (const isl::pw_aff& size : variable.sizes) buffer.sizes.push_back(expressions_.Of(size));
      return;
    }
    const isl::set elements = isl::set(variable.Accesses().range().as_set()).coalesce();
    for (unsigned d = 0; d < variable.rank; ++d) {
      if (d > 0) buffer.sizes.push_back(expressions_.Extent(elements, d));
      buffer.origin.push_back(expressions_.Least(elements, d));
    }
    program_.expanded.emplace_back(&variable, expressions_.Volume(elements));
  }

  isl::id Parameter(const char* prefix, size_t number) const {
    return isl::id::alloc(ctx_, prefix + std::to_string(number), nullptr);
  }

  // Over one statement for each kernel, whose instances are the kernel's launches.
  isl::schedule HostSchedule(const Band& band, const Functions& outer) {
    if (band.is_kernel) return isl::schedule::from_domain(AddKernel(band, outer));
    const Functions values = band.Values(outer);
    isl::schedule schedule;
    for (const auto [i, child] : llvm::enumerate(band.children)) {
      const isl::schedule part = HostSchedule(child, values);
      schedule = i == 0 ? part : schedule.sequence(part);
    }
    for (size_t depth = values.size(); depth-- > outer.size();) {
      isl::union_pw_aff counter = isl::union_pw_aff::empty(context_.get_space());
      for (const isl::set& launches : SetsOf(schedule.get_domain())) {
        counter = counter.union_add(isl::pw_aff(
            isl::aff::var_on_domain(isl::local_space(launches.get_space()), isl::dim::set, depth)));
      }
      // In one piece, or a kernel would be generated once for each piece.
      const isl::schedule_node loop =
          schedule.root().child(0).insert_partial_schedule(isl::multi_union_pw_aff(counter));
      schedule = isl::manage(isl_schedule_node_band_member_set_ast_loop_type(loop.copy(), 0,
                                                                             isl_ast_loop_atomic))
                     .schedule();
    }
    return schedule;
  }

  isl::set AddKernel(const Band& band, const Functions& outer) {
    Kernel& kernel = program_.kernels.emplace_back();
    kernel.band = &band;
    for (const auto& [scalar, holder] : contracted_) {
      if (Holds(band, holder)) kernel.private_scalars.push_back(scalar);
    }
    const isl::set launches = ValuesOf(band.instances, outer);
    program_.launches = Apply(isl_ast_expr_add, program_.launches, expressions_.Volume(launches));
    isl::union_set instances = band.instances;
    for (const isl::union_pw_aff& value : outer) {
      kernel.counters.push_back(Parameter("h", kernel.counters.size()));
      instances = WithValue(instances, value, kernel.counters.back());
    }
    BuildBody(kernel, instances, context_.intersect_params(Hull(launches, kernel.counters)));
    return launches.set_tuple_id(
        isl::id::alloc(ctx_, "kernel" + std::to_string(program_.kernels.size() - 1), &kernel));
  }

  static isl::set Hull(const isl::set& values, llvm::ArrayRef<isl::id> parameters) {
    return AsParameters(isl::set(values.remove_divs().simple_hull()), parameters);
  }

  // `launched` are the instances of one launch.
  void BuildBody(Kernel& kernel, const isl::union_set& launched, isl::set context) {
    const Expressions at_launch(context);
    const std::vector<isl::set> deepest = Model::Deepest(launched);
    kernel.work = deepest.empty() ? at_launch.Constant(0) : at_launch.Volume(deepest.front());
    isl::union_set instances = launched;
    std::map<const Access*, const Buffer*> tiles;
    for (const auto [i, member] : llvm::enumerate(kernel.band->members)) {
      if (member.role >= Role::kLoop) break;
      const isl::set values = ValuesOf(launched, {member.value});
      const Range range = {Parameter("g", i), at_launch.Least(values, 0),
                           at_launch.Extent(values, 0)};
      (member.role == Role::kGrid    ? kernel.grid
       : member.role == Role::kStage ? kernel.stages
                                     : kernel.threads)
          .push_back(range);
      instances = WithValue(instances, member.value, range.parameter);
      context = context.intersect_params(Hull(values, range.parameter));
      if (member.role == Role::kStage)
        tiles = AddTiles(model_, program_, kernel, instances, context);
    }
    kernel.body = BuildKernelTree(*kernel.band, instances, context,
                                  [&](const isl::ast_node& node, const isl::ast_build& build) {
                                    return Annotate(node, build, tiles);
                                  });
  }

  isl::ast_node Annotate(const isl::ast_node& node, const isl::ast_build& build,
                         const std::map<const Access*, const Buffer*>& tiles) {
    Instance& instance = program_.instances.emplace_back(Instance{build});
    const isl::map schedule = isl::map::from_union_map(build.schedule());
    const isl::pw_multi_aff counters = isl::pw_multi_aff::from_map(schedule.reverse());
    for (const Access& access : model_.AccessesOf(schedule.domain())) {
      const auto stored = program_.buffers.find(access.variable);
      if (stored == program_.buffers.end()) continue;
      const Buffer& buffer = tiles.contains(&access) ? *tiles.at(&access) : stored->second;
      const isl::pw_multi_aff element =
          isl::pw_multi_aff::from_map(access.element).pullback(counters);
      instance.elements.emplace_back(&access,
                                     buffer.Element(ArgumentsOf(build.access_from(element))));
    }
    return isl::manage(
        isl_ast_node_set_annotation(node.copy(), isl::id::alloc(ctx_, "", &instance).release()));
  }

  const Model& model_;
  Program& program_;
  isl::ctx ctx_;
  isl::set context_;
  Expressions expressions_;
  std::vector<std::pair<const Variable*, const Band*>> contracted_;
};

std::string Describe(const char* role, const std::vector<Range>& ranges) {
  std::string text;
  for (const Range& range : ranges) {
    text += "// " + std::string(role) + " " + range.parameter.name() + ": " +
            range.count.to_C_str() + " values from " + range.first.to_C_str() + "\n";
  }
  return text;
}

}  // namespace

Buffer::Buffer(const Model& model, const Variable& variable, const std::string& suffix) {
  // Polly keeps one array for each name.
  const auto known = std::distance(model.Scop().array_begin(), model.Scop().array_end());
  handle = model.Scop().createScopArrayInfo(variable.info->getElementType(),
                                            variable.name + suffix + std::to_string(known), {0});
}

isl::ast_expr Buffer::Offset(const std::vector<isl::ast_expr>& indices) const {
  if (indices.size() != sizes.size() + 1) return {};
  isl::ast_expr offset;
  for (const auto [d, given] : llvm::enumerate(indices)) {
    const isl::ast_expr index = origin.empty() ? given : Apply(isl_ast_expr_sub, given, origin[d]);
    offset = d == 0 ? index
                    : Apply(isl_ast_expr_add, Apply(isl_ast_expr_mul, offset, sizes[d - 1]), index);
  }
  return offset;
}

isl::ast_expr Buffer::Element(const std::vector<isl::ast_expr>& indices) const {
  return isl::manage(
      isl_ast_expr_access(isl_ast_expr_from_id(handle->getBasePtrId().release()),
                          isl_ast_expr_list_from_ast_expr(Offset(indices).release())));
}

void BuildProgram(const Model& model, Program& program, bool for_gpu) {
  Builder(model, program).Run();
  if (for_gpu) AddTransfers(model, program);
}

std::string Describe(const Program& program) {
  std::string text = program.host.to_C_str();
  for (const auto [i, kernel] : llvm::enumerate(program.kernels)) {
    text += "// kernel" + std::to_string(i) + "\n" + Describe("grid", kernel.grid) +
            Describe("stage", kernel.stages);
    for (const Tile& tile : kernel.tiles) {
      text += "// tile of " + tile.variable->name + "\n" + Describe("thread", tile.ranges) +
              tile.load.code.to_C_str();
    }
    text += Describe("thread", kernel.threads) + kernel.body.to_C_str();
  }
  return text;
}

}  // namespace hetc::polyhedral
