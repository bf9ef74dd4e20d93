#include "codegen/gpu/gpu_mapping.h"

#include <cstddef>

#include "codegen/arguments.h"
#include "codegen/assign_levels.h"
#include "codegen/expand_reductions.h"
#include "codegen/gpu/array_reductions.h"
#include "codegen/gpu/gpu_loops.h"
#include "codegen/gpu/lasting_scalars.h"
#include "codegen/gpu/lockstep/lockstep.h"
#include "codegen/gpu/private_storage.h"
#include "codegen/gpu/read_only.h"
#include "codegen/gpu/single_mode.h"
#include "codegen/lockstep/prepare_loops.h"
#include "codegen/loop_counters.h"
#include "codegen/memory_uses.h"
#include "codegen/remarks.h"
#include "codegen/slice.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

namespace hetc::codegen {
namespace {

// Whether the launch reaches the loop, as far as its arguments tell.
llvm::Value* EmitIsReached(llvm::IRBuilderBase& builder, Slice& slice, const Loop& loop,
                           const llvm::DominatorTree& dominators) {
  llvm::Value* is_reached = builder.getTrue();
  for (const llvm::DomTreeNode* node = dominators.getNode(loop.begin->getParent()); node != nullptr;
       node = node->getIDom()) {
    llvm::BasicBlock* before = node->getBlock()->getSinglePredecessor();
    auto* branch =
        before != nullptr ? llvm::dyn_cast<llvm::BranchInst>(before->getTerminator()) : nullptr;
    if (branch == nullptr || !branch->isConditional() || !slice.CanCompute(branch->getCondition()))
      continue;
    llvm::Value* holds = builder.CreateFreeze(slice.Emit(builder, branch->getCondition()));
    is_reached = builder.CreateAnd(
        branch->getSuccessor(0) == node->getBlock() ? holds : builder.CreateNot(holds), is_reached);
  }
  return is_reached;
}

// An unknown number, -1, is greater than any other.
llvm::Value* EmitGangIterations(llvm::IRBuilderBase& builder, Slice& slice, const Gang& gang) {
  llvm::Value* most = builder.getInt64(0);
  LoopNest nest(gang.Kernel());
  const llvm::DominatorTree dominators(gang.Kernel());
  for (llvm::Instruction& step : llvm::instructions(gang.Kernel())) {
    if (step.hasMetadata(lockstep::gpu::kUsualMetadata)) slice.Map(&step, builder.getTrue());
  }
  for (const Loop& loop : nest.Loops()) {
    if ((loop.Request() & kGangDimensionMask) != 1) continue;
    llvm::SmallVector<llvm::Value*> trips = loop.Trips();
    llvm::Value* count = builder.getInt64(-1);
    if (llvm::all_of(trips, [&](llvm::Value* trip) { return slice.CanCompute(trip); })) {
      for (llvm::Value*& trip : trips) trip = slice.Emit(builder, trip);
      count = EmitDivideRoundingUp(builder, EmitProduct(builder, trips),
                                   builder.getInt64(gang.IterationsAtOnce(loop)));
    }
    count = builder.CreateSelect(EmitIsReached(builder, slice, loop, dominators), count,
                                 builder.getInt64(0));
    most = builder.CreateBinaryIntrinsic(llvm::Intrinsic::umax, most, count);
  }
  return most;
}

void AssignLevels(llvm::Function& kernel, const GpuTarget& target, MappedKernel& facts) {
  AssignGpuGangs(kernel, target.Family());
  ShareLastingScalars(kernel);
  if (llvm::any_of(MarkersIn(kernel, kLoopBeginMarker),
                   [](llvm::CallInst* begin) { return Loop{begin}.IsIndependentAnywhere(); })) {
    PrepareLoops(kernel, /*kept=*/kThreadLevels);
    MarkReadOnlyLoads(kernel);
    lockstep::gpu::AddTiledVersions(kernel, target, facts);
  }
  AssignGpuThreads(kernel);
}

// As HetcDeviceKernel::needs. Only the kernel's first `given` parameters are the launch's own.
llvm::Function* DefineNeeds(const Gang& gang, unsigned given, const PrivateStorage& storage,
                            llvm::Module& host) {
  llvm::Function& kernel = gang.Kernel();
  llvm::IRBuilder<> builder(host.getContext());
  llvm::Function* needs =
      DefineFunction(builder, host, kernel.getName() + ".needs", builder.getVoidTy(),
                     {builder.getPtrTy(), builder.getPtrTy()});
  const ArgumentLayout layout(kernel);
  Slice slice;
  for (llvm::Argument& parameter : kernel.args()) {
    slice.Map(&parameter, parameter.getArgNo() < given
                              ? layout.Load(builder, needs->getArg(0), parameter.getArgNo())
                              : llvm::Constant::getNullValue(parameter.getType()));
  }
  auto set = [&](size_t field, llvm::Value* value) {
    builder.CreateStore(value, builder.CreatePtrAdd(needs->getArg(1), builder.getInt64(field)));
  };
  set(offsetof(HetcNeeds, gang_iterations), EmitGangIterations(builder, slice, gang));
  const auto [per_gang, per_worker, per_lane] = storage.EmitScratchSizes(builder, slice);
  set(offsetof(HetcNeeds, scratch_per_gang), per_gang);
  set(offsetof(HetcNeeds, scratch_per_worker), per_worker);
  set(offsetof(HetcNeeds, scratch_per_lane), per_lane);
  builder.CreateRetVoid();
  return needs;
}

}  // namespace

MappedKernel MapKernelToGpu(llvm::Function& kernel, const GpuTarget& target,
                            HostVariables& variables, llvm::Module& host) {
  MappedKernel facts;
  facts.symbol = kernel.getName();
  const unsigned given = kernel.arg_size();
  llvm::Function& complete = *variables.AddParameters(
      *AppendParameters(kernel, llvm::PointerType::getUnqual(kernel.getContext())), facts);
  if (ShareArrayReductions(complete)) facts.flags |= kHetcCombinesGangs;
  ExpandReductions(complete);
  AssignLevels(complete, target, facts);
  RemarkOnGpuLevels(complete);

  Gang gang(target, complete, facts);
  PrivateStorage storage(gang);
  facts.needs = DefineNeeds(gang, given, storage, host);
  storage.PlaceTeamVariables(/*scratch=*/complete.getArg(given));
  GuardSingleMode(gang);
  target.WatchLoops(complete);
  MapLoopsToGang(gang);
  storage.PlaceThreadVariables();
  variables.EmitTable(gang, facts);

  facts.parameter_bytes = ArgumentLayout(complete).Bytes();
  llvm::Function* entry = PackArguments(complete, /*kept=*/0);
  entry->setConvergent();
  // Otherwise LLVM may freeze a pointer, and then not know that it points to global memory.
  for (const MemoryUse& use : MemoryUsesOf(entry->getArg(0)))
    use.User()->setMetadata(llvm::LLVMContext::MD_noundef,
                            llvm::MDNode::get(entry->getContext(), {}));
  return facts;
}

}  // namespace hetc::codegen
