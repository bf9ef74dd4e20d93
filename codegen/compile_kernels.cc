#include "codegen/compile_kernels.h"

#include <string>

#include "codegen/cpu/chain_launches.h"
#include "codegen/cpu/cpu_mapping.h"
#include "codegen/device_code.h"
#include "codegen/flatten.h"
#include "codegen/gpu/preview.h"
#include "codegen/kernel_form.h"
#include "codegen/launch_code.h"
#include "codegen/long_functions.h"
#include "codegen/optimize.h"
#include "codegen/privatize_scalars.h"
#include "codegen/remarks.h"
#include "codegen/select_loads.h"
#include "codegen/source_notes.h"
#include "codegen/split_stages.h"
#include "codegen/wide_atomics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace hetc::codegen {
namespace {

// The same for each build of one source with one set of flags, and for no other.
std::string FileId(llvm::Module& host) {
  const std::string facts = host.getSourceFileName() + llvm::getUniqueModuleId(&host) +
                            std::to_string(llvm::StructuralHash(host, /*DetailedHash=*/true));
  return llvm::utohexstr(llvm::xxh3_64bits(facts), /*LowerCase=*/true);
}

// Such as "hetc_jacobi_c_12_0_<file id>", which profilers show.
std::string KernelName(const llvm::Function& kernel, size_t number, llvm::StringRef file_id) {
  std::string place = llvm::sys::path::filename(AttributeOf(kernel, kLocationAttribute)).str();
  std::ranges::replace_if(place, [](char c) { return !llvm::isAlnum(c); }, '_');
  return ("hetc_" + place + "_" + llvm::Twine(number) + "_" + file_id).str();
}

llvm::SmallVector<llvm::CallInst*> CallsOf(llvm::Module& module, llvm::StringRef marker) {
  llvm::SmallVector<llvm::CallInst*> calls;
  if (module.getFunction(marker) == nullptr) return calls;
  for (llvm::Function& function : module) calls.append(MarkersIn(function, marker));
  return calls;
}

// Their constructs were in code that is never reached.
void EraseUnlaunchedKernels(llvm::Module& host) {
  for (llvm::Function& function : llvm::make_early_inc_range(host)) {
    if (IsKernel(function) && function.use_empty()) function.eraseFromParent();
  }
}

bool HasLoopsToJudge(llvm::Function& kernel) {
  auto is_auto = [](llvm::CallInst* begin) { return Loop{begin}.AsksAnywhere(kRequestAuto); };
  return AttributeOf(kernel, kKernelAttribute) == kOnceKernel ||
         llvm::any_of(MarkersIn(kernel, kLoopBeginMarker), is_auto);
}

void PrepareKernels(llvm::ArrayRef<llvm::CallInst*> launches, const KernelOptions& options) {
  llvm::SmallVector<llvm::CallInst*> judged;
  for (llvm::CallInst* launch : launches) {
    llvm::Function& kernel = KernelOf(*launch);
    AdoptLaunchContext(kernel, *launch);
    const bool is_judged = options.judge_loops && HasLoopsToJudge(kernel);
    FlattenWithLifetimes(kernel);
    if (is_judged) {
      judged.push_back(launch);
    } else {
      if (EraseLifetimes(kernel)) Simplify(kernel);
      RemarkOnOrderedLoops(kernel);
    }
    PrivatizeScalars(kernel);
  }
  if (!judged.empty()) options.judge_loops(judged);
  for (llvm::CallInst* launch : judged) {
    EraseLifetimes(KernelOf(*launch));
    Simplify(KernelOf(*launch));
  }
}

// A routine may be inlined into a kernel, and with it a construct that only the host can run.
llvm::Error CheckNoLaunchInside(const Stages& stages) {
  for (llvm::Function* stage : stages.functions) {
    for (llvm::CallInst* launch : MarkersIn(*stage, kLaunchMarker)) {
      return ErrorIn(*stage, "this compute construct reaches another one, at " +
                                 LocationOf(launch->getArgOperand(kLaunchSite)));
    }
  }
  return llvm::Error::success();
}

void RemarkOnStages(const Stages& stages) {
  if (stages.control == nullptr && stages.functions.size() == 1) return;
  Remark(*stages.functions.front(),
         "region is cut into " + llvm::Twine(stages.functions.size()) + " kernel" +
             (stages.functions.size() == 1 ? "" : "s") +
             (stages.control != nullptr ? ", under loops or conditions that the host runs" : ""));
}

}  // namespace

llvm::Expected<std::unique_ptr<llvm::Module>> CompileKernels(llvm::Module& host,
                                                             const KernelOptions& options) {
  const RemarkScope remarks(options.reporter);
  TakeStoredRemarks(host);
  if (options.wants_device_code) NoteNames(host, CallsOf(host, kLaunchMarker));
  InlineLoopBodies(host);
  EraseUnlaunchedKernels(host);
  const llvm::SmallVector<llvm::CallInst*> launches = CallsOf(host, kLaunchMarker);
  const std::string file_id = launches.empty() && !options.wants_device_code ? "" : FileId(host);
  llvm::SmallVector<Stages> kernels;
  size_t named = 0;
  if (options.wants_device_code) NoteCarriedScalars(host, launches);
  PrepareKernels(launches, options);
  for (const auto& [launch, origins] : llvm::zip(launches, FindOrigins(launches))) {
    MergeSizes(KernelOf(*launch), *launch);
    const Stages& stages = kernels.emplace_back(SplitStages(KernelOf(*launch), origins));
    if (llvm::Error error = CheckNoLaunchInside(stages)) return error;
    RemarkOnStages(stages);
    for (llvm::Function* stage : stages.functions) {
      stage->setName(KernelName(*stage, named++, file_id));
    }
  }
  if (options.wants_device_code) NoteLines(host, launches);
  std::unique_ptr<llvm::Module> device =
      options.wants_device_code ? ExtractDeviceCode(host, file_id) : nullptr;

  for (const auto [launch, stages] : llvm::zip(launches, kernels))
    LowerLaunch(*launch, stages, options.optimizes);
  llvm::SetVector<llvm::Function*> routines;
  for (llvm::CallInst* begin : CallsOf(host, kLoopBeginMarker))
    routines.insert(begin->getFunction());
  for (llvm::Function* routine : routines) Flatten(*routine);
  for (llvm::Function* routine : routines) MapRoutineToCpu(*routine);
  LockWideAtomics(host, [](llvm::IRBuilderBase& builder, bool held) {
    EmitCall(builder, held ? "hetc_cpu_lock" : "hetc_cpu_unlock", builder.getVoidTy(), {});
  });
  if (options.optimizes) {
    ChainLaunches(host);
    CutLongFunctions(host);
  }
  for (llvm::Function& function : host) {
    if (!options.optimizes || function.hasOptNone()) KeepLoadsOutOfSelects(function);
  }
  RegisterObject(host);
  if (device != nullptr && WantsRemarks()) PreviewGpuMapping(*device);
  return device;
}

void EnableMulticore(llvm::Module& host) { MarkObjectMulticore(host); }

}  // namespace hetc::codegen
