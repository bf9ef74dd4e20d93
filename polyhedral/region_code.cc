#include "polyhedral/region_code.h"

#include "codegen/kernel_form.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"
#include "polly/CodeGen/Utils.h"
#include "polly/ScopInfo.h"
#include "polyhedral/places.h"
#include "polyhedral/tree_emitter.h"
#include "runtime/abi.h"

namespace hetc::polyhedral {
namespace {

constexpr int64_t kLeastWorkPerLaunch = 1024;

// The new code has no copies of these markers, and might use an array outside the times they give.
void EraseLifetimes(llvm::Region& region) {
  llvm::SetVector<llvm::Value*> arrays;
  for (llvm::BasicBlock* block : region.blocks()) {
    for (llvm::Instruction& instruction : *block) {
      if (instruction.isLifetimeStartOrEnd()) arrays.insert(instruction.getOperand(0));
    }
  }
  for (llvm::Value* array : arrays) {
    if (!llvm::isa<llvm::AllocaInst>(array)) continue;
    for (llvm::User* user : llvm::make_early_inc_range(array->users())) {
      if (auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user)) marker->eraseFromParent();
    }
  }
}

// Gives the variables their memory on one device, runs the program, and brings results back.
class DeviceRun {
 public:
  DeviceRun(llvm::IRBuilderBase& builder, TreeEmitter& emitter, const Model& model,
            llvm::Value* site, llvm::Value* queue)
      : builder_(builder), emitter_(emitter), model_(model), site_(site), queue_(queue) {}

  void OnCpu(const Program& program) {
    for (const auto& [variable, buffer] : program.buffers) {
      if (!variable->is_scalar) buffer.handle->setBasePtr(emitter_.HostAddress(*variable));
    }
    Run(program, /*on_gpu=*/false);
    Release();
  }

  void OnGpu(const Program& program) {
    DeviceRun on_host = OnHost();
    for (const Transfer& transfer : program.transfers) {
      program.buffers.at(transfer.array).handle->setBasePtr(Send(transfer, on_host));
    }
    const std::vector<std::pair<const Variable*, llvm::Value*>> results = ShareScalars(program);
    Run(program, /*on_gpu=*/true);
    for (const Transfer& transfer : program.transfers) {
      if (transfer.written.first.is_null()) continue;
      BringBack(transfer, program.buffers.at(transfer.array).handle->getBasePtr());
    }
    for (const auto& [scalar, device] : results) {
      Download(*scalar, emitter_.HostAddress(*scalar), device, builder_.getInt64(1));
    }
    on_host.EndBorrowing();
    Release();
  }

 private:
  // For scratch memory of the host.
  DeviceRun OnHost() {
    return {builder_, emitter_, model_, site_,
            codegen::EmitCall(builder_, "hetc_queue", builder_.getPtrTy(),
                              {site_, builder_.getInt32(0), builder_.getInt64(kHetcAsyncSync)})};
  }

  // Returns the device's address of element zero.
  llvm::Value* Send(const Transfer& transfer, DeviceRun& on_host) {
    const Variable& array = *transfer.array;
    llvm::Value* first = emitter_.Evaluate(transfer.accessed.first);
    llvm::Value* count = emitter_.Evaluate(transfer.accessed.count);
    llvm::Value* host = At(array, emitter_.HostAddress(array), first);
    auto base_of = [&](llvm::Value* start) { return At(array, start, builder_.CreateNeg(first)); };
    if (!transfer.uploads || (!transfer.may_lack_accessed && !transfer.may_skip_written)) {
      return base_of(Borrow(array, host, count, transfer.uploads));
    }
    llvm::Value* original = llvm::Constant::getNullValue(builder_.getPtrTy());
    if (transfer.may_skip_written) {
      original = on_host.Borrow(array, nullptr, count, /*upload=*/false);
      originals_[&array] = base_of(original);
    }
    llvm::Value* device =
        codegen::EmitCall(builder_, "hetc_array_begin_guarded", builder_.getPtrTy(),
                          {site_, queue_, builder_.CreateGlobalString(array.name), host,
                           Bytes(array, count), original});
    borrowed_.emplace_back(host, device);
    return base_of(device);
  }

  void Run(const Program& program, bool on_gpu) {
    for (const auto& [scalar, count] : program.expanded) {
      program.buffers.at(scalar).handle->setBasePtr(
          Borrow(*scalar, nullptr, emitter_.Evaluate(count), /*upload=*/false));
    }
    emitter_.EmitProgram(program, queue_, on_gpu);
  }

  // Returns those whose values the host needs, with their device addresses.
  std::vector<std::pair<const Variable*, llvm::Value*>> ShareScalars(const Program& program) {
    std::vector<std::pair<const Variable*, llvm::Value*>> results;
    for (const Variable& scalar : model_.Variables()) {
      auto is_private = [&](const Kernel& k) {
        return llvm::is_contained(k.private_scalars, &scalar);
      };
      if (program.buffers.contains(&scalar) || llvm::any_of(program.kernels, is_private)) continue;
      llvm::Value* host = scalar.crosses_border ? emitter_.HostAddress(scalar) : nullptr;
      llvm::Value* device = Borrow(scalar, host, builder_.getInt64(1), scalar.crosses_border);
      emitter_.MoveScalar(scalar, device);
      if (scalar.crosses_border) results.emplace_back(&scalar, device);
    }
    return results;
  }

  void BringBack(const Transfer& transfer, llvm::Value* device_base) {
    const Variable& array = *transfer.array;
    llvm::Value* first = emitter_.Evaluate(transfer.written.first);
    llvm::Value* count = emitter_.Evaluate(transfer.written.count);
    llvm::Value* device = At(array, device_base, first);
    if (transfer.may_skip_written) {
      codegen::EmitCall(
          builder_, "hetc_array_download_changes", builder_.getVoidTy(),
          {site_, queue_, builder_.CreateGlobalString(array.name),
           At(array, emitter_.HostAddress(array), first), device, Bytes(array, count),
           At(array, originals_.at(&array), first), Bytes(array, builder_.getInt64(1))});
      return;
    }
    if (transfer.scatter.code.is_null()) {
      Download(array, At(array, emitter_.HostAddress(array), first), device, count);
      return;
    }
    DeviceRun on_host = OnHost();
    llvm::Value* landing = on_host.Borrow(array, nullptr, count, /*upload=*/false);
    Download(array, landing, device, count);
    transfer.landing.handle->setBasePtr(At(array, landing, builder_.CreateNeg(first)));
    transfer.home.handle->setBasePtr(emitter_.HostAddress(array));
    emitter_.EmitCopy(transfer.scatter);
    on_host.EndBorrowing();
  }

  llvm::Value* At(const Variable& array, llvm::Value* base, llvm::Value* index) {
    return builder_.CreateGEP(array.info->getElementType(), base, index);
  }

  llvm::Value* Bytes(const Variable& variable, llvm::Value* count) {
    return builder_.CreateMul(count, builder_.getInt64(variable.info->getElemSizeInBytes()));
  }

  llvm::Value* Borrow(const Variable& variable, llvm::Value* host, llvm::Value* count,
                      bool upload) {
    if (host == nullptr) host = llvm::Constant::getNullValue(builder_.getPtrTy());
    llvm::Value* device =
        codegen::EmitCall(builder_, "hetc_array_begin", builder_.getPtrTy(),
                          {site_, queue_, builder_.CreateGlobalString(variable.name), host,
                           Bytes(variable, count), builder_.getInt32(upload ? 1 : 0)});
    borrowed_.emplace_back(host, device);
    return device;
  }

  void Download(const Variable& variable, llvm::Value* host, llvm::Value* device,
                llvm::Value* count) {
    codegen::EmitCall(builder_, "hetc_array_download", builder_.getVoidTy(),
                      {site_, queue_, builder_.CreateGlobalString(variable.name), host, device,
                       Bytes(variable, count)});
  }

  void EndBorrowing() {
    for (const auto& [host, device] : borrowed_) {
      codegen::EmitCall(builder_, "hetc_array_end", builder_.getVoidTy(),
                        {site_, queue_, host, device});
    }
  }

  void Release() {
    EndBorrowing();
    for (const Variable& variable : model_.Variables()) {
      if (variable.is_scalar) emitter_.MoveScalar(variable, emitter_.HostAddress(variable));
    }
  }

  llvm::IRBuilderBase& builder_;
  TreeEmitter& emitter_;
  const Model& model_;
  llvm::Value* site_;
  llvm::Value* queue_;
  std::vector<std::pair<llvm::Value*, llvm::Value*>> borrowed_;
  std::map<const Variable*, llvm::Value*> originals_;  // What was uploaded, by element zero.
};

// What would cross the bus, both ways; negative without GPU code.
llvm::Value* EmitTransferBytes(llvm::IRBuilderBase& builder, TreeEmitter& emitter,
                               const Program* gpu) {
  if (gpu == nullptr) return builder.getInt64(-1);
  llvm::Value* bytes = builder.getInt64(0);
  for (const Transfer& transfer : gpu->transfers) {
    const int trips = (transfer.uploads ? 1 : 0) + (transfer.written.first.is_null() ? 0 : 1);
    llvm::Value* count = emitter.Evaluate(transfer.accessed.count);
    bytes = builder.CreateAdd(
        bytes, builder.CreateMul(
                   count, builder.getInt64(trips * transfer.array->info->getElemSizeInBytes())));
  }
  return builder.CreateFreeze(bytes);
}

// Where the condition of an early load overflows, Polly takes zero for its value and goes on.
llvm::Value* EmitLoadsAreValid(llvm::IRBuilderBase& builder, const llvm::DominatorTree& dominators,
                               const llvm::BasicBlock* before_loads) {
  llvm::SmallVector<llvm::Value*> results;
  for (const llvm::DomTreeNode* node = dominators.getNode(builder.GetInsertBlock());
       node->getBlock() != before_loads; node = node->getIDom()) {
    for (llvm::Instruction& step : *node->getBlock()) {
      if (llvm::isa<llvm::WithOverflowInst>(step)) results.push_back(&step);
    }
  }
  llvm::Value* overflows = builder.getFalse();
  for (llvm::Value* result : results)
    overflows = builder.CreateOr(builder.CreateExtractValue(result, 1), overflows);
  return builder.CreateNot(overflows);
}

void EmitChoice(polly::PollyIRBuilder& builder, TreeEmitter& emitter, const Model& model,
                const RegionPlan& plan, llvm::BranchInst& branch, llvm::Value* loads_are_valid) {
  polly::Scop& scop = model.Scop();
  emitter.addParameters(scop.getContext().release());
  llvm::Value* holds = emitter.createRTC(plan.assumptions.copy());
  holds = builder.CreateAnd(holds, loads_are_valid);
  // Where the assumptions fail, the estimates may be anything.
  llvm::Value* work = builder.CreateSelect(holds, builder.CreateFreeze(emitter.Evaluate(plan.work)),
                                           builder.getInt64(0));
  llvm::Value* pays = builder.getFalse();
  if (plan.cpu) {
    // Many small launches are slower than the loops as they were.
    llvm::Value* overhead =
        builder.CreateMul(builder.CreateFreeze(emitter.Evaluate(plan.cpu->launches)),
                          builder.getInt64(kLeastWorkPerLaunch));
    pays = builder.CreateICmpSGE(
        work, builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, overhead,
                                            builder.getInt64(kHetcLeastParallelWork)));
  }
  // No work is the question that the runtime answers fastest.
  if (!plan.gpu) work = builder.CreateSelect(pays, work, builder.getInt64(0));
  llvm::Value* bytes = EmitTransferBytes(builder, emitter, plan.gpu.get());
  llvm::Value* launches =
      plan.gpu ? builder.CreateFreeze(emitter.Evaluate(plan.gpu->launches)) : builder.getInt64(0);
  llvm::Value* site = SiteAt(*branch.getModule(), PlaceOf(scop.getDomains(), 0));
  llvm::Value* answer = codegen::StackBlock(builder, sizeof(int32_t), alignof(int32_t));
  builder.CreateStore(builder.getInt32(0), answer);
  llvm::Value* queue = codegen::EmitCall(builder, "hetc_loops_queue", builder.getPtrTy(),
                                         {site, work, bytes, launches, answer});
  llvm::Value* on_gpu = builder.CreateIsNotNull(builder.CreateLoad(builder.getInt32Ty(), answer));
  branch.setCondition(builder.CreateAnd(holds, builder.CreateOr(on_gpu, pays)));

  builder.SetInsertPoint(branch.getSuccessor(0)->getTerminator());
  if (plan.gpu) {
    emitter.EmitIf(on_gpu,
                   [&] { DeviceRun(builder, emitter, model, site, queue).OnGpu(*plan.gpu); });
  }
  if (plan.cpu) {
    emitter.EmitIf(builder.CreateNot(on_gpu),
                   [&] { DeviceRun(builder, emitter, model, site, queue).OnCpu(*plan.cpu); });
  }
  emitter.finalize();
}

}  // namespace

void EmitRegion(Regions& regions, const Model& model, const RegionPlan& plan,
                PendingKernels& pending) {
  polly::Scop& scop = model.Scop();
  llvm::Region& region = scop.getRegion();
  llvm::Function& function = scop.getFunction();
  llvm::RegionInfo& tree = regions.RegionTree();
  polly::simplifyRegion(&region, &regions.Dominators(), &regions.Loops(), &tree);
  llvm::BasicBlock* after = region.getExit();
  polly::ScopAnnotator annotator;
  polly::PollyIRBuilder builder(function.getContext(), llvm::ConstantFolder(), polly::IRInserter());
  const auto [blocks, branch] = polly::executeScopConditionally(
      scop, builder.getFalse(), regions.Dominators(), tree, regions.Loops());
  builder.SetInsertPoint(branch);
  TreeEmitter emitter(builder, annotator, regions, scop, blocks.first, pending);
  llvm::BasicBlock* before_loads = branch->getParent();
  if (emitter.preloadInvariantLoads()) {
    EmitChoice(builder, emitter, model, plan, *branch,
               EmitLoadsAreValid(builder, regions.Dominators(), before_loads));
  } else {
    llvm::changeToUnreachable(blocks.second->getTerminator());
    regions.Dominators().recalculate(function);
  }
  for (llvm::BasicBlock* block : codegen::BlocksBetween(before_loads, after)) {
    if (tree.getRegionFor(block) == nullptr) tree.setRegionFor(block, region.getParent());
  }
  EraseLifetimes(region);
}

}  // namespace hetc::polyhedral
