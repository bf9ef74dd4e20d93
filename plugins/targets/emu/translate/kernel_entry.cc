#include "plugins/targets/emu/translate/kernel_entry.h"

#include <cstddef>

#include "codegen/kernel_form.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "plugins/targets/emu/translate/library.h"
#include "plugins/targets/emu/translate/reach.h"
#include "runtime/emu/grid_abi.h"

namespace hetc::emu {
namespace {

constexpr llvm::StringLiteral kWaitingFunctions[] = {
    "hetc_emu_block_barrier", "hetc_emu_exit",     "hetc_emu_count_block",
    "hetc_emu_meet_lanes",    kMeetActiveFunction, kPollFunction};

struct Axis {
  size_t id;
  size_t count;
};

// Offsets in HetcEmuPlace, outermost first.
constexpr Axis kAxes[] = {
    {offsetof(HetcEmuPlace, thread_id_z), offsetof(HetcEmuPlace, thread_count_z)},
    {offsetof(HetcEmuThread, thread_id[1]), offsetof(HetcEmuThread, thread_count[1])},
    {offsetof(HetcEmuThread, thread_id[0]), offsetof(HetcEmuThread, thread_count[0])},
};

llvm::SmallVector<llvm::CallInst*> PlaceCalls(llvm::Function& function) {
  return codegen::MarkersIn(function, kPlaceFunction);
}

void ReplacePlace(llvm::Function& function, llvm::Value* place, const llvm::CallInst* kept) {
  for (llvm::CallInst* call : PlaceCalls(function)) {
    if (call == kept) continue;
    call->replaceAllUsesWith(place);
    call->eraseFromParent();
  }
}

// A function runs for one thread, so it may ask once, and nothing changes what it reads there.
void HoistPlace(llvm::Function& function) {
  const auto calls = PlaceCalls(function);
  if (calls.empty()) return;
  llvm::CallInst* place = calls.front();
  place->moveBefore(function.front().begin());
  ReplacePlace(function, place, place);
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (load == nullptr || llvm::getUnderlyingObject(load->getPointerOperand()) != place) continue;
    load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                      llvm::MDNode::get(function.getContext(), {}));
  }
}

// So that a debugger finds the lines of what is inlined.
void DescribeLike(llvm::IRBuilderBase& builder, llvm::Function& entry,
                  const llvm::DISubprogram& kernel) {
  llvm::DIBuilder debug(*entry.getParent(), /*AllowUnresolved=*/true, kernel.getUnit());
  llvm::DISubprogram* described = debug.createFunction(
      kernel.getFile(), entry.getName(), "", kernel.getFile(), kernel.getLine(),
      debug.createSubroutineType(debug.getOrCreateTypeArray({})), kernel.getLine(),
      llvm::DINode::FlagArtificial, llvm::DISubprogram::SPFlagDefinition);
  debug.finalizeSubprogram(described);
  entry.setSubprogram(described);
  builder.SetCurrentDebugLocation(
      llvm::DILocation::get(entry.getContext(), kernel.getLine(), 0, described));
}

llvm::Value* LoadArgument(llvm::IRBuilderBase& builder, llvm::Value* addresses,
                          const llvm::Argument& parameter) {
  llvm::Type* pointer = builder.getPtrTy();
  llvm::Value* address = builder.CreateLoad(
      pointer, builder.CreateConstGEP1_32(pointer, addresses, parameter.getArgNo()));
  llvm::Type* type = parameter.getPointeeInMemoryValueType();
  if (type == nullptr)
    return builder.CreateAlignedLoad(parameter.getType(), address, llvm::Align());
  // Nothing that the kernel writes can be the copy, so its members may stay in registers.
  const uint64_t bytes = parameter.getParent()->getDataLayout().getTypeAllocSize(type);
  const llvm::Align alignment = parameter.getParamAlign().value_or(llvm::Align(16));
  llvm::Value* copy = codegen::StackBlock(builder, bytes, alignment.value());
  builder.CreateMemCpy(copy, alignment, address, llvm::Align(), bytes);
  return Convert(builder, copy, parameter.getType());
}

// Puts `call` in loops that count in a copy of the thread's place, and returns that.
llvm::AllocaInst* LoopOverThreads(llvm::CallInst& call, llvm::Value* first) {
  llvm::IRBuilder<> builder(&call);
  llvm::AllocaInst* place = codegen::StackBlock(builder, sizeof(HetcEmuPlace), 8);
  builder.CreateMemCpy(place, llvm::Align(8), first, llvm::Align(8), sizeof(HetcEmuPlace));
  const auto field = [&](size_t at) { return builder.CreatePtrAdd(place, builder.getInt64(at)); };
  llvm::Value* rank = builder.getInt32(0);
  for (const Axis& axis : kAxes) {
    llvm::Value* count = builder.CreateLoad(builder.getInt32Ty(), field(axis.count));
    const auto [body, id] = llvm::SplitBlockAndInsertSimpleForLoop(count, call.getIterator());
    call.moveBefore(body->getIterator());
    builder.SetInsertPoint(&call);
    builder.CreateStore(id, field(axis.id));
    rank = builder.CreateAdd(builder.CreateMul(rank, count), id);
  }
  builder.CreateStore(rank, field(offsetof(HetcEmuPlace, rank)));
  return place;
}

llvm::Function* MakeEntry(llvm::Function& kernel, bool runs_block) {
  llvm::IRBuilder<> builder(kernel.getContext());
  llvm::Function* entry =
      codegen::DefineFunction(builder, *kernel.getParent(), kernel.getName() + ".entry",
                              builder.getVoidTy(), builder.getPtrTy());
  entry->addFnAttrs(llvm::AttrBuilder(kernel.getContext(), kernel.getAttributes().getFnAttrs())
                        .removeAttribute(llvm::Attribute::Memory));
  if (const llvm::DISubprogram* info = kernel.getSubprogram()) DescribeLike(builder, *entry, *info);
  llvm::SmallVector<llvm::Value*> arguments;
  for (const llvm::Argument& parameter : kernel.args()) {
    arguments.push_back(LoadArgument(builder, entry->getArg(0), parameter));
  }
  llvm::CallInst* first = codegen::EmitCall(builder, kPlaceFunction, builder.getPtrTy(), {});
  llvm::CallInst* call = builder.CreateCall(&kernel, arguments);
  builder.CreateRetVoid();
  llvm::Value* place = runs_block ? LoopOverThreads(*call, first) : nullptr;
  llvm::InlineFunctionInfo inlined;
  llvm::InlineFunction(*call, inlined);
  if (runs_block) ReplacePlace(*entry, place, first);
  return entry;
}

// Whether its callees ask where they run, which then only the runtime can tell them.
bool CalleesUsePlace(llvm::Function& kernel, const Functions& users) {
  return llvm::any_of(llvm::instructions(kernel), [&](llvm::Instruction& instruction) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr) return false;
    llvm::Function* callee = call->getCalledFunction();
    return callee == nullptr || (!callee->isDeclaration() && users.contains(callee));
  });
}

}  // namespace

llvm::SmallVector<KernelEntry> MakeEntries(llvm::Module& device,
                                           llvm::ArrayRef<llvm::Function*> kernels) {
  llvm::SmallVector<llvm::Function*> waits;
  for (const llvm::StringRef name : kWaitingFunctions) waits.push_back(device.getFunction(name));
  const Functions waiting = WithCallers(waits);
  const Functions polling = WithCallers(device.getFunction(kPollFunction));
  const Functions placed = WithCallers(device.getFunction(kPlaceFunction));

  llvm::SmallVector<KernelEntry> entries;
  for (llvm::Function* kernel : kernels) {
    uint32_t flags = kHetcEmuThreadsWait;
    if (!waiting.contains(kernel))
      flags = CalleesUsePlace(*kernel, placed) ? 0U : kHetcEmuRunsBlock;
    if (polling.contains(kernel)) flags |= kHetcEmuPolls;
    entries.push_back({MakeEntry(*kernel, flags == kHetcEmuRunsBlock), flags});
    kernel->setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  for (llvm::Function& function : device) HoistPlace(function);
  return entries;
}

}  // namespace hetc::emu
