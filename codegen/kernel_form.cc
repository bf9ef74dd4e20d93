#include "codegen/kernel_form.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

namespace hetc::codegen {
namespace {

void IsolateScopes(llvm::Function& function) {
  for (llvm::CallInst* begin : MarkersIn(function, kLoopBeginMarker)) {
    llvm::BasicBlock* block = begin->getParent();
    if (begin != &block->front() || block->isEntryBlock()) block->splitBasicBlock(begin);
  }
  for (llvm::CallInst* end : MarkersIn(function, kLoopEndMarker)) {
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(end->getNextNode());
    if (branch == nullptr || branch->isConditional()) {
      end->getParent()->splitBasicBlock(end->getNextNode());
    }
  }
}

}  // namespace

llvm::CallInst* AsMarker(llvm::Value* value, llvm::StringRef prefix) {
  auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && callee->getName().starts_with(prefix) ? call : nullptr;
}

bool IsLoopMarker(llvm::Value* value) {
  return llvm::any_of(
      std::initializer_list<const char*>{kLoopBeginMarker, kLoopNextMarker, kLoopIndexMarker,
                                         kLoopEndMarker, kInductionMarker, kTotalMarker},
      [&](const char* marker) { return AsMarker(value, marker) != nullptr; });
}

llvm::SmallVector<llvm::CallInst*> MarkersIn(llvm::Function& function, llvm::StringRef prefix) {
  llvm::SmallVector<llvm::CallInst*> markers;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (llvm::CallInst* marker = AsMarker(&instruction, prefix)) markers.push_back(marker);
  }
  return markers;
}

llvm::CallInst* EmitCall(llvm::IRBuilderBase& builder, const llvm::Twine& name, llvm::Type* result,
                         llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Type*> parameters;
  for (llvm::Value* argument : arguments) parameters.push_back(argument->getType());
  llvm::CallInst* call = builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          name.str(), llvm::FunctionType::get(result, parameters, /*isVarArg=*/false)),
      arguments);
  call->setDoesNotThrow();
  return call;
}

llvm::SetVector<llvm::BasicBlock*> BlocksBetween(llvm::BasicBlock* first, llvm::BasicBlock* last) {
  llvm::SetVector<llvm::BasicBlock*> blocks;
  blocks.insert(first);
  for (size_t i = 0; i < blocks.size(); ++i) {
    if (blocks[i] != last) blocks.insert_range(llvm::successors(blocks[i]));
  }
  return blocks;
}

llvm::CallInst* EmitVariadicCall(llvm::IRBuilderBase& builder, llvm::StringRef name,
                                 llvm::Type* result, llvm::ArrayRef<llvm::Value*> fixed,
                                 llvm::ArrayRef<llvm::Value*> rest) {
  llvm::SmallVector<llvm::Type*> parameters;
  for (llvm::Value* argument : fixed) parameters.push_back(argument->getType());
  llvm::SmallVector<llvm::Value*> arguments(fixed);
  arguments.append(rest.begin(), rest.end());
  llvm::CallInst* call =
      builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                             name, llvm::FunctionType::get(result, parameters, /*isVarArg=*/true)),
                         arguments);
  call->setDoesNotThrow();
  return call;
}

llvm::CallInst* EmitInduction(llvm::IRBuilderBase& builder, llvm::Value* index, llvm::Value* first,
                              llvm::Value* step, bool no_wrap) {
  return EmitCall(builder, kInductionMarker + llvm::Twine(first->getType()->getIntegerBitWidth()),
                  first->getType(), {index, first, step, builder.getInt1(no_wrap)});
}

llvm::AllocaInst* StackBlock(llvm::IRBuilderBase& builder, uint64_t bytes, uint64_t alignment) {
  llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return new llvm::AllocaInst(llvm::ArrayType::get(builder.getInt8Ty(), bytes), 0, nullptr,
                              llvm::Align(alignment), "", entry.begin());
}

llvm::Function* DefineFunction(llvm::IRBuilderBase& builder, llvm::Module& module,
                               const llvm::Twine& name, llvm::Type* result,
                               llvm::ArrayRef<llvm::Type*> parameters) {
  llvm::Function* function =
      llvm::Function::Create(llvm::FunctionType::get(result, parameters, /*isVarArg=*/false),
                             llvm::GlobalValue::InternalLinkage, name, module);
  function->setDoesNotThrow();
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", function));
  builder.SetCurrentDebugLocation({});
  return function;
}

std::string TypeSuffix(llvm::Type* type) {
  std::string text;
  llvm::raw_string_ostream(text) << *type;
  llvm::erase_if(text, [](char c) { return !llvm::isAlnum(c); });
  return text;
}

bool IsKernel(const llvm::Function& function) { return function.hasFnAttribute(kKernelAttribute); }

llvm::Function& KernelOf(const llvm::CallInst& launch) {
  return llvm::cast<llvm::Function>(*launch.getArgOperand(kLaunchKernel));
}

llvm::SmallVector<llvm::Function*> KernelsOf(llvm::Module& module) {
  llvm::SmallVector<llvm::Function*> kernels;
  for (llvm::Function& function : module) {
    if (IsKernel(function) && !function.isDeclaration()) kernels.push_back(&function);
  }
  return kernels;
}

llvm::StringRef AttributeOf(const llvm::Function& function, llvm::StringRef name) {
  return function.getFnAttribute(name).getValueAsString();
}

int64_t ConstantOperand(const llvm::CallInst& call, unsigned index) {
  return llvm::cast<llvm::ConstantInt>(call.getArgOperand(index))->getSExtValue();
}

std::string LocationOf(const llvm::Value* site) {
  const llvm::Constant* fields = llvm::cast<llvm::GlobalVariable>(site)->getInitializer();
  llvm::StringRef file;
  llvm::getConstantStringInfo(fields->getAggregateElement(0U), file);
  return (file + ":" +
          llvm::Twine(fields->getAggregateElement(1)->getUniqueInteger().getZExtValue()))
      .str();
}

void Report(const Reporter& reporter, const llvm::Value* site, const std::string& text) {
  if (!reporter) return;
  const std::string location = LocationOf(site);
  const auto [file, digits] = llvm::StringRef(location).rsplit(':');
  unsigned line = 0;
  llvm::to_integer(digits, line);
  reporter(file.str(), line, text);
}

llvm::Error ErrorIn(const llvm::Function& function, const llvm::Twine& message) {
  if (function.hasFnAttribute(kLocationAttribute)) {
    return llvm::createStringError(AttributeOf(function, kLocationAttribute) +
                                   ": error: " + message);
  }
  return llvm::createStringError("hetc: error: in '" + llvm::demangle(function.getName()) +
                                 "': " + message);
}

llvm::Function* AppendParameters(llvm::Function& function, llvm::ArrayRef<llvm::Type*> types) {
  llvm::SmallVector<llvm::Type*> parameters(function.getFunctionType()->params());
  parameters.append(types.begin(), types.end());
  llvm::Function* longer = llvm::Function::Create(
      llvm::FunctionType::get(function.getReturnType(), parameters, /*isVarArg=*/false),
      function.getLinkage(), "", function.getParent());
  longer->copyAttributesFrom(&function);
  longer->copyMetadata(&function, 0);
  longer->takeName(&function);
  longer->splice(longer->begin(), &function);
  for (auto [from, to] : llvm::zip(function.args(), longer->args())) from.replaceAllUsesWith(&to);
  function.replaceAllUsesWith(longer);
  function.eraseFromParent();
  return longer;
}

llvm::BasicBlock* Loop::Preheader() const {
  return *llvm::find_if(llvm::predecessors(Header()), [&](llvm::BasicBlock* block) {
    return block != Header() && !body.contains(block);
  });
}

llvm::SmallVector<llvm::Value*> Loop::Trips() const {
  return llvm::to_vector_of<llvm::Value*>(llvm::drop_begin(begin->args(), kLoopTrips));
}

llvm::SmallVector<llvm::CallInst*> Loop::Markers(llvm::StringRef prefix) const {
  llvm::SmallVector<llvm::CallInst*> markers;
  for (llvm::User* user : begin->users()) {
    if (llvm::CallInst* marker = AsMarker(user, prefix)) markers.push_back(marker);
  }
  return markers;
}

bool Loop::InBody(llvm::Value* value) const {
  auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (instruction == nullptr) return false;
  return body.contains(instruction->getParent()) ||
         (next != nullptr && instruction->getParent() == Header());
}

unsigned Loop::Request(DeviceFamily family) const {
  return (ConstantOperand(*begin, kLoopRequests) >> (8 * static_cast<unsigned>(family))) & 0xff;
}

void Loop::SetRequest(unsigned request) const {
  const unsigned requests = request * kEveryFamily;
  begin->setArgOperand(kLoopRequests, llvm::ConstantInt::get(begin->getType(), requests));
}

bool Loop::IsIndependentAnywhere() const { return AsksAnywhere(kRequestIndependent); }

bool Loop::AsksAnywhere(unsigned bits) const {
  const unsigned mask = bits * kEveryFamily;
  return (ConstantOperand(*begin, kLoopRequests) & mask) != 0;
}

bool Loop::HasResults() const {
  return llvm::any_of(scope, [&](llvm::BasicBlock* block) {
    return llvm::any_of(*block, [&](llvm::Instruction& instruction) {
      return llvm::any_of(instruction.users(), [&](llvm::User* user) {
        return !scope.contains(llvm::cast<llvm::Instruction>(user)->getParent());
      });
    });
  });
}

LoopNest::LoopNest(llvm::Function& function) {
  IsolateScopes(function);
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    llvm::CallInst* begin = AsMarker(&block->front(), kLoopBeginMarker);
    if (begin == nullptr) continue;
    Loop& loop = loops_.emplace_back();
    loop.begin = begin;
    for (llvm::CallInst* next : loop.Markers(kLoopNextMarker)) loop.next = next;
    for (llvm::CallInst* end : loop.Markers(kLoopEndMarker)) loop.end = end;
    loop.scope = BlocksBetween(block, loop.end != nullptr ? loop.end->getParent() : nullptr);
    loop.body = loop.scope;
    if (loop.next != nullptr) {
      loop.body = BlocksBetween(loop.Header()->getTerminator()->getSuccessor(0), loop.Header());
      loop.body.remove(loop.Header());
    }
    loop.parent = scope_of_.lookup(block);
    if (loop.parent != nullptr) loop.parent->children.push_back(&loop);
    for (llvm::BasicBlock* member : loop.scope) scope_of_[member] = &loop;
  }
}

llvm::SmallVector<Loop*> LoopNest::Outermost() {
  llvm::SmallVector<Loop*> outermost;
  for (Loop& loop : loops_) {
    if (loop.parent == nullptr) outermost.push_back(&loop);
  }
  return outermost;
}

Loop* LoopNest::Around(llvm::Instruction* instruction) const {
  Loop* loop = scope_of_.lookup(instruction->getParent());
  return loop == nullptr || loop->InBody(instruction) ? loop : loop->parent;
}

}  // namespace hetc::codegen
