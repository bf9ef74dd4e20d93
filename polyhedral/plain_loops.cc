#include "polyhedral/plain_loops.h"

#include <optional>

#include "codegen/device_code.h"
#include "codegen/flatten.h"
#include "codegen/kernel_form.h"
#include "codegen/lockstep/vector_unit.h"
#include "codegen/math_calls.h"
#include "llvm/Analysis/CFG.h"
#include "polly/ScopInfo.h"
#include "polyhedral/assumptions.h"
#include "polyhedral/canonical_form.h"
#include "polyhedral/cpu_schedule.h"
#include "polyhedral/gpu_schedule.h"
#include "polyhedral/places.h"
#include "polyhedral/quota.h"
#include "polyhedral/region_code.h"
#include "polyhedral/remarks.h"
#include "polyhedral/shapes.h"

namespace hetc::polyhedral {
namespace {

constexpr uint64_t kProgramQuotaPerNest = 2'000'000;
constexpr uint64_t kQuotaPerRegion = 4'000'000;
// A region that is known to be smaller is not worth the check that would pass it by.
constexpr int64_t kLeastWork = 64;

constexpr char kUncheckable[] =
    "it has subscripts, bounds or overlaps that cannot be checked before the loop";

// The C++ library's own loops are instantiated in every file, and are not the user's to ask for.
constexpr llvm::StringLiteral kLibraryPrefixes[] = {"_ZSt", "_ZNSt", "_ZNKSt", "_ZN9__gnu_cxx"};

struct Analysis {
  std::unique_ptr<polly::Scop> scop;
  std::optional<Model> model;
  std::vector<Nest> nests;
  RegionPlan plan;
};

class FunctionTransformer {
 public:
  FunctionTransformer(llvm::Function& function, const Options& options)
      : options_(options),
        cpu_{options.tile_sizes, options.optimizes && (codegen::IsForBaselineProcessor(function) ||
                                                       codegen::VectorUnitOf(function))},
        regions_(function) {}

  void Run() {
    for (const llvm::Loop* loop : regions_.Loops()) ReportUnlessFound(*loop);
    for (llvm::Region* region : regions_.All()) Transform(*region);
    pending_.Finish();
  }

 private:
  void Report(const Place& place, const std::string& text) const {
    if (options_.remark) options_.remark({place.file, place.line, text});
  }

  void ReportUnlessFound(const llvm::Loop& loop) const {
    const std::vector<llvm::Region*>& found = regions_.All();
    if (llvm::any_of(found, [&](const llvm::Region* region) { return region->contains(&loop); }))
      return;
    Report(PlaceOf(loop), "not parallel: it has " + regions_.ObstacleIn(loop));
    if (llvm::any_of(found, [&](const llvm::Region* r) { return loop.contains(r->getEntry()); })) {
      for (const llvm::Loop* inner : loop) ReportUnlessFound(*inner);
    }
  }

  void ReportAll(llvm::Region& region, const std::string& reason) {
    for (llvm::BasicBlock* block : region.blocks()) {
      const llvm::Loop* loop = regions_.Loops().getLoopFor(block);
      if (loop != nullptr && loop->getHeader() == block && region.contains(loop) &&
          (loop->isOutermost() || !region.contains(loop->getParentLoop()))) {
        Report(PlaceOf(*loop), "not parallel: " + reason);
      }
    }
  }

  void Transform(llvm::Region& region) {
    std::unique_ptr<Analysis> found;
    if (!RunOrAbandon(kQuotaPerRegion, [&] {
          auto analysis = std::make_unique<Analysis>();
          if (Analyse(region, *analysis)) found = std::move(analysis);
        })) {
      return ReportAll(region, "its model exceeds the analysis's quota");
    }
    if (found == nullptr) return;
    const auto& [scop, model, nests, plan] = *found;
    for (const Nest& nest : nests) {
      if (!options_.remark || nest.original.members.empty()) continue;
      Report(PlaceOf(nest.original.instances, 0), DescribeOutcome(*model, nest, plan));
    }
    if (plan.cpu || plan.gpu) EmitRegion(regions_, *model, plan, pending_);
  }

  // False if the region stays as it is, and needs no more remarks.
  bool Analyse(llvm::Region& region, Analysis& analysis) {
    auto refuse = [&](const char* reason) {
      ReportAll(region, reason);
      return false;
    };
    analysis.scop = regions_.Model(region);
    if (analysis.scop == nullptr) return refuse(kUncheckable);
    if (analysis.scop->isEmpty()) return false;
    const Model& model = analysis.model.emplace(*analysis.scop);
    if (!model.IsExact()) return refuse("it has a subscript that is not affine");

    RegionPlan& plan = analysis.plan;
    plan.assumptions = BuildCheck(model, regions_.AliasAnalyses());
    if (plan.assumptions.is_null()) return refuse(kUncheckable);
    const Expressions expressions(model.Context());
    const std::vector<Nest>& nests = analysis.nests = ScheduleNests(model);
    if (!Estimate(model, nests, expressions, plan)) {
      return refuse("its bounds exceed the analysis's quota");
    }
    if (IsTiny(plan.work)) return refuse("it has too few iterations");
    Band on_cpu = ChooseCpuSchedule(model, nests, cpu_);
    bool exceeded = false;
    plan.cpu = Build(model, nests, /*for_gpu=*/false, exceeded, [&] {
      ArrangeForCpu(model, on_cpu, cpu_);
      return on_cpu;
    });
    if (options_.wants_gpu_code) {
      plan.gpu = Build(model, nests, /*for_gpu=*/true, exceeded, [&] {
        return ArrangeForGpu(model, nests, options_.tile_sizes, options_.block_sizes);
      });
    }
    if (exceeded && !plan.cpu && !plan.gpu) {
      return refuse("its new loops exceed the analysis's quota");
    }
    return true;
  }

  static bool Estimate(const Model& model, const std::vector<Nest>& nests,
                       const Expressions& expressions, RegionPlan& plan) {
    const Quota quota(model.Scop().getIslCtx(), kProgramQuotaPerNest);
    plan.work = expressions.Constant(0);
    for (const Nest& nest : nests) {
      const std::vector<isl::set> deepest = Model::Deepest(nest.original.instances);
      if (deepest.empty()) continue;
      plan.work = isl::manage(
          isl_ast_expr_add(plan.work.release(), expressions.Volume(deepest.front()).release()));
    }

    return !quota.Exceeded();
  }

  // The value of a sum of products of constants; or, if it has a parameter, kLeastWork.
  static int64_t ConstantWork(const isl::ast_expr& work) {
    if (isl_ast_expr_get_type(work.get()) == isl_ast_expr_int) {
      return std::min(work.get_val().num_si(), kLeastWork);
    }
    if (isl_ast_expr_get_type(work.get()) != isl_ast_expr_op) return kLeastWork;
    const isl_ast_expr_op_type type = isl_ast_expr_op_get_type(work.get());
    if (type != isl_ast_expr_op_add && type != isl_ast_expr_op_mul) return kLeastWork;
    const int64_t a = ConstantWork(work.op_arg(0));
    const int64_t b = ConstantWork(work.op_arg(1));
    return a < 0 || b < 0 ? kLeastWork
                          : std::min(type == isl_ast_expr_op_add ? a + b : a * b, kLeastWork);
  }

  static bool IsTiny(const isl::ast_expr& work) { return ConstantWork(work) < kLeastWork; }

  // Null if nothing would run in parallel, or the quota runs out.
  std::unique_ptr<Program> Build(const Model& model, const std::vector<Nest>& nests, bool for_gpu,
                                 bool& exceeded, llvm::function_ref<Band()> arrange) const {
    auto program = std::make_unique<Program>();
    {
      const Quota quota(model.Scop().getIslCtx(), kProgramQuotaPerNest * nests.size());
      program->schedule = arrange();
      const bool is_parallel = !quota.Exceeded() && program->schedule.HasParallelism();
      if (is_parallel) BuildProgram(model, *program, for_gpu);
      exceeded |= quota.Exceeded();
      if (quota.Exceeded() || !is_parallel) return nullptr;
    }
    const Place place = PlaceOf(program->schedule.instances, 0);
    auto dump = [&](const char* what, const std::string& text) {
      llvm::errs() << place.file << ":" << place.line << ": " << what << " for "
                   << (for_gpu ? "a GPU" : "the CPU") << "\n"
                   << text;
    };
    if (options_.dump_schedule) dump("schedule", Describe(program->schedule));
    if (options_.dump_code) dump("code", Describe(*program));
    return program;
  }

  const Options& options_;
  CpuOptions cpu_;
  Regions regions_;
  PendingKernels pending_;
};

bool HasCycle(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  return !back_edges.empty();
}

std::vector<llvm::Function*> Candidates(llvm::Module& module) {
  const codegen::ConstantSet device_code = codegen::ReachedFrom(codegen::DeviceRoots(module));
  std::vector<llvm::Function*> candidates;
  for (llvm::Function& function : module) {
    auto is_library = [&](llvm::StringRef prefix) {
      return function.getName().starts_with(prefix);
    };
    if (!function.isDeclarationForLinker() && !device_code.contains(&function) &&
        llvm::none_of(kLibraryPrefixes, is_library) && HasCycle(function) &&
        !codegen::HasLoops(function)) {
      candidates.push_back(&function);
    }
  }
  return candidates;
}

}  // namespace

void TransformPlainLoops(llvm::Module& module, const Options& options) {
  const std::vector<llvm::Function*> functions = Candidates(module);
  // All first, so that a callee is inlined as it was written.
  for (llvm::Function* function : functions) Canonicalize(*function, options.math_is_pure);
  for (llvm::Function* function : functions) FunctionTransformer(*function, options).Run();
  EraseShapeMarkers(module);
}

}  // namespace hetc::polyhedral
