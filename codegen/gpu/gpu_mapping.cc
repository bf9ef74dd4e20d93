#include "codegen/gpu/gpu_mapping.h"

#include <cstddef>

#include "codegen/arguments.h"
#include "codegen/assign_levels.h"
#include "codegen/expand_reductions.h"
#include "codegen/gpu/gpu_loops.h"
#include "codegen/gpu/private_storage.h"
#include "codegen/gpu/single_mode.h"
#include "codegen/loop_counters.h"
#include "codegen/slice.h"

namespace hetc::codegen {
namespace {

llvm::Value* EmitGangIterations(llvm::IRBuilderBase& builder, Slice& slice,
                                llvm::Function& kernel) {
  llvm::Value* most = builder.getInt64(0);
  for (LoopNest nest(kernel); const Loop& loop : nest.Loops()) {
    if ((loop.Request() & kGangDimensionMask) != 1) continue;
    llvm::SmallVector<llvm::Value*> trips = loop.Trips();
    for (llvm::Value*& trip : trips) {
      if (!slice.CanCompute(trip)) return builder.getInt64(-1);
      trip = slice.Emit(builder, trip);
    }
    most = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, most, EmitProduct(builder, trips));
  }
  return most;
}

// As HetcDeviceKernel::needs. Only the kernel's first `given` parameters are the launch's own.
llvm::Function* DefineNeeds(llvm::Function& kernel, unsigned given, const PrivateStorage& storage,
                            llvm::Module& host) {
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
  set(offsetof(HetcNeeds, gang_iterations), EmitGangIterations(builder, slice, kernel));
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
  ExpandReductions(complete);
  AssignGpuLevels(complete, target.Family());

  Gang gang(target, complete, facts);
  PrivateStorage storage(gang);
  facts.needs = DefineNeeds(complete, given, storage, host);
  storage.PlaceTeamVariables(/*scratch=*/complete.getArg(given));
  GuardSingleMode(gang);
  target.WatchLoops(complete);
  MapLoopsToGang(gang);
  storage.PlaceThreadVariables();
  variables.EmitTable(gang, facts);

  facts.parameter_bytes = ArgumentLayout(complete).Bytes();
  PackArguments(complete, /*kept=*/0)->setConvergent();
  return facts;
}

}  // namespace hetc::codegen
