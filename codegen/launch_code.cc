#include "codegen/launch_code.h"

#include "codegen/arguments.h"
#include "codegen/cpu/cpu_mapping.h"
#include "codegen/default_sizes.h"
#include "codegen/device_code.h"
#include "codegen/host_control.h"
#include "codegen/kernel_form.h"
#include "codegen/routine_attributes.h"
#include "codegen/slice.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include "runtime/abi.h"

namespace hetc::codegen {
namespace {

constexpr char kRegisterObject[] = "hetc_register_object";

// The linker keeps one such destructor for all objects.
void UnregisterAtUnloading(llvm::Module& module) {
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Function* destructor =
      DefineFunction(builder, module, "hetc.unregister_objects", builder.getVoidTy(), {});
  destructor->setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
  destructor->setVisibility(llvm::GlobalValue::HiddenVisibility);
  destructor->setComdat(module.getOrInsertComdat(destructor->getName()));
  EmitCall(builder, "hetc_unregister_objects", builder.getVoidTy(), {destructor});
  builder.CreateRetVoid();
  llvm::appendToGlobalDtors(module, destructor, kRegistrationPriority, destructor);
}

bool ShowsOrder(const llvm::Instruction& step) {
  if (!step.isAtomic()) return false;
  auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&step);
  return update == nullptr || !update->use_empty() ||
         update->getOperation() == llvm::AtomicRMWInst::Xchg;
}

// Why a correct kernel may give other results on the host.
int64_t TraitsForComparing(const llvm::Function& stage) {
  int64_t traits = 0;
  ConstantSet roots;
  roots.insert(&stage);
  for (const llvm::Constant* reached : ReachedFrom(roots)) {
    auto* function = llvm::dyn_cast<llvm::Function>(reached);
    if (function == nullptr) continue;
    if (function->hasFnAttribute(kBindAttribute)) traits |= kHetcCallsBoundRoutine;
    if (llvm::any_of(llvm::instructions(function), ShowsOrder)) traits |= kHetcDependsOnOrder;
  }
  return traits;
}

llvm::GlobalVariable* Define(llvm::Function& stage, llvm::Value* site, llvm::Constant* next,
                             bool optimizes) {
  llvm::Module& module = *stage.getParent();
  llvm::IRBuilder<> builder(module.getContext());
  const uint64_t argument_bytes = ArgumentLayout(stage).Bytes();
  const bool single_gang = AttributeOf(stage, kKernelAttribute) != kRedundantKernel;
  const std::string name = DescriptorName(stage.getName());
  llvm::Constant* null = llvm::Constant::getNullValue(builder.getPtrTy());
  const int64_t traits = kHetcIsDescribed | TraitsForComparing(stage);
  CpuKernel cpu;
  if (AttributeOf(stage, kDevicesAttribute) == kGpuOnly) {
    stage.replaceAllUsesWith(null);
    stage.eraseFromParent();
  } else {
    cpu = MapKernelToCpu(stage, optimizes);
  }
  auto or_null = [&](llvm::Function* function) { return function != nullptr ? function : null; };
  // The members of HetcKernel.
  llvm::Constant* contents = llvm::ConstantStruct::getAnon(
      {llvm::cast<llvm::GlobalVariable>(site)->getInitializer(), builder.getInt64(argument_bytes),
       or_null(cpu.run_gang),
       builder.getInt64(traits | (cpu.has_gang_loops ? kHetcHasGangLoops : 0)), next,
       builder.getInt64(single_gang ? 1 : 0), null, or_null(cpu.description.work),
       or_null(cpu.description.spans), builder.getInt64(cpu.description.span_count)});
  auto* descriptor = new llvm::GlobalVariable(module, contents->getType(), /*isConstant=*/false,
                                              llvm::GlobalValue::ExternalLinkage, contents, name);
  descriptor->setVisibility(llvm::GlobalValue::HiddenVisibility);
  return descriptor;
}

// Turns the control's calls into those of the runtime. The result is a HetcControl.
llvm::Function* LowerControl(const Stages& stages, llvm::Value* site, bool optimizes) {
  llvm::IRBuilder<> builder(site->getContext());
  llvm::Function* control =
      AppendParameters(*stages.control, {builder.getPtrTy(), builder.getPtrTy()});
  llvm::Value* queue = control->getArg(control->arg_size() - 2);
  llvm::Value* sizes = control->getArg(control->arg_size() - 1);
  for (llvm::Function* stage : stages.functions) {
    auto* call = llvm::cast<llvm::CallInst>(*llvm::find_if(stage->users(), [&](llvm::User* user) {
      return llvm::cast<llvm::Instruction>(user)->getFunction() == control;
    }));
    builder.SetInsertPoint(call);
    llvm::Value* block =
        ArgumentLayout(*stage).Pack(builder, llvm::to_vector_of<llvm::Value*>(call->args()));
    llvm::Value* descriptor =
        Define(*stage, site, llvm::Constant::getNullValue(builder.getPtrTy()), optimizes);
    EmitCall(builder, "hetc_launch_stage", builder.getVoidTy(), {queue, descriptor, block, sizes});
    call->eraseFromParent();
  }
  for (llvm::CallInst* fetch : MarkersIn(*control, kFetchMarker)) {
    builder.SetInsertPoint(fetch);
    llvm::SmallVector<llvm::Value*> operands = {site, queue};
    llvm::append_range(operands, fetch->args());
    EmitCall(builder, "hetc_fetch", builder.getVoidTy(), operands);
    fetch->eraseFromParent();
  }
  return PackArguments(*control, /*kept=*/2);
}

// A HetcSizes. In a long function, LLVM takes quadratic time to merge stores of constants.
llvm::Value* EmitSizes(llvm::IRBuilderBase& builder, llvm::CallInst& launch) {
  const auto values =
      llvm::make_range(launch.arg_begin() + kLaunchGangs, launch.arg_begin() + kLaunchArguments);
  if (llvm::all_of(values, llvm::IsaPred<llvm::Constant>)) {
    llvm::Constant* known =
        llvm::ConstantStruct::getAnon(llvm::map_to_vector(values, llvm::CastTo<llvm::Constant>));
    auto* sizes =
        new llvm::GlobalVariable(*launch.getModule(), known->getType(), /*isConstant=*/true,
                                 llvm::GlobalValue::PrivateLinkage, known, "hetc.sizes");
    sizes->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
    return sizes;
  }
  llvm::Value* sizes = StackBlock(builder, sizeof(HetcSizes), alignof(HetcSizes));
  for (const auto [i, value] : llvm::enumerate(values))
    builder.CreateStore(value, builder.CreateConstGEP1_64(builder.getInt64Ty(), sizes, i));
  return sizes;
}

}  // namespace

std::string DescriptorName(llvm::StringRef kernel_name) { return (kernel_name + ".kernel").str(); }

void AdoptLaunchContext(llvm::Function& kernel, llvm::CallInst& launch) {
  const llvm::Function& host = *launch.getFunction();
  for (const llvm::Attribute attribute : host.getAttributes().getFnAttrs()) {
    if (attribute.isStringAttribute() && !attribute.getKindAsString().starts_with("hetc.")) {
      kernel.addFnAttr(attribute);
    }
  }
  for (const auto kind : {llvm::Attribute::UWTable, llvm::Attribute::SanitizeAddress,
                          llvm::Attribute::SanitizeThread, llvm::Attribute::SanitizeMemory}) {
    if (host.hasFnAttribute(kind)) kernel.addFnAttr(host.getFnAttribute(kind));
  }
  kernel.addFnAttr(kLocationAttribute, LocationOf(launch.getArgOperand(kLaunchSite)));
}

void MergeSizes(llvm::Function& kernel, llvm::CallInst& launch) {
  constexpr std::pair<LoopOperand, LaunchOperand> kSizes[] = {
      {kLoopGangs, kLaunchGangs}, {kLoopWorkers, kLaunchWorkers}, {kLoopLanes, kLaunchLanes}};
  auto is_unset = [](llvm::Value* size) {
    return llvm::isa<llvm::Constant>(size) && llvm::cast<llvm::Constant>(size)->isNullValue();
  };
  llvm::IRBuilder<> builder(&launch);
  Slice slice;
  for (llvm::Argument& parameter : kernel.args()) {
    slice.Map(&parameter, launch.getArgOperand(kLaunchArguments + parameter.getArgNo()));
  }
  for (llvm::CallInst* begin : MarkersIn(kernel, kLoopBeginMarker)) {
    for (const auto& [of_loop, of_launch] : kSizes) {
      llvm::Value* size = begin->getArgOperand(of_loop);
      if (is_unset(launch.getArgOperand(of_launch)) && slice.CanCompute(size)) {
        launch.setArgOperand(of_launch, slice.Emit(builder, size));
      }
    }
  }
  ApplyDefaultSizes(launch);
  auto note = [&](const char* attribute, LaunchOperand operand) {
    auto* size = llvm::dyn_cast<llvm::ConstantInt>(launch.getArgOperand(operand));
    kernel.addFnAttr(attribute, std::to_string(size != nullptr ? size->getSExtValue() : -1));
  };
  note(kWorkersAttribute, kLaunchWorkers);
  note(kLanesAttribute, kLaunchLanes);
}

void LowerLaunch(llvm::CallInst& launch, const Stages& stages, bool optimizes) {
  llvm::IRBuilder<> builder(&launch);
  llvm::Value* queue = launch.getArgOperand(kLaunchQueue);
  llvm::Value* site = launch.getArgOperand(kLaunchSite);
  auto arguments =
      llvm::to_vector_of<llvm::Value*>(llvm::drop_begin(launch.args(), kLaunchArguments));
  if (stages.handover_bytes != 0) {
    arguments.push_back(EmitCall(builder, "hetc_snapshot", builder.getPtrTy(),
                                 {site, queue, StackBlock(builder, stages.handover_bytes, 64),
                                  builder.getInt64(stages.handover_bytes)}));
  }
  llvm::Function* receiver = stages.control != nullptr ? stages.control : stages.functions.front();
  llvm::Value* block = ArgumentLayout(*receiver).Pack(builder, arguments);
  llvm::Value* sizes = EmitSizes(builder, launch);
  if (stages.control != nullptr) {
    EmitCall(builder, "hetc_launch_control", builder.getVoidTy(),
             {site, queue, LowerControl(stages, site, optimizes), block, sizes});
  } else {
    llvm::Constant* descriptor = llvm::Constant::getNullValue(builder.getPtrTy());
    for (llvm::Function* stage : llvm::reverse(stages.functions)) {
      descriptor = Define(*stage, site, descriptor, optimizes);
    }
    EmitCall(builder, "hetc_launch", builder.getVoidTy(), {queue, descriptor, block, sizes});
  }
  launch.eraseFromParent();
}

bool IsRuntimeFunction(const llvm::Function& function) {
  return function.isDeclaration() &&
         (function.getName().starts_with("hetc_") || function.getName().starts_with("acc_"));
}

void RegisterObject(llvm::Module& module) {
  const bool uses_runtime = llvm::any_of(module, [](const llvm::Function& function) {
    return IsRuntimeFunction(function) && !function.use_empty();
  });
  if (!uses_runtime) return;
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Function* constructor =
      DefineFunction(builder, module, "hetc.register_object", builder.getVoidTy(), {});
  EmitCall(builder, kRegisterObject, builder.getVoidTy(),
           {builder.getInt32(kHetcAbiVersion), builder.getInt32(0)});
  builder.CreateRetVoid();
  llvm::appendToGlobalCtors(module, constructor, kRegistrationPriority);
  UnregisterAtUnloading(module);
}

void MarkObjectMulticore(llvm::Module& module) {
  llvm::Function* registration = module.getFunction(kRegisterObject);
  if (registration == nullptr) return;
  for (llvm::User* user : registration->users()) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    call->setArgOperand(1, llvm::ConstantInt::get(call->getArgOperand(1)->getType(), 1));
  }
}

}  // namespace hetc::codegen
