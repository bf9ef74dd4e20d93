#include "polyhedral/tree_emitter.h"

#include <utility>

#include "codegen/kernel_form.h"
#include "codegen/loop_counters.h"
#include "isl/id_to_ast_expr.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "polly/CodeGen/LoopGenerators.h"
#include "polly/ScopInfo.h"
#include "polyhedral/places.h"
#include "polyhedral/syntax_trees.h"
#include "runtime/abi.h"

namespace hetc::polyhedral {
namespace {

constexpr unsigned kGangLoop = codegen::kRequestIndependent | 1;
constexpr unsigned kVectorLoop = codegen::kRequestIndependent | codegen::kRequestVector;

void* UserOfCallee(const isl::ast_expr& call) { return call.op_arg(0).get_id().get_user(); }

}  // namespace

TreeEmitter::TreeEmitter(polly::PollyIRBuilder& builder, polly::ScopAnnotator& annotator,
                         Regions& regions, polly::Scop& scop, llvm::BasicBlock* start,
                         PendingKernels& pending)
    : IslNodeBuilder(builder, annotator, start->getDataLayout(), regions.Loops(),
                     regions.Evolution(), regions.Dominators(), scop, start),
      pending_(pending) {}

llvm::Value* TreeEmitter::Evaluate(const isl::ast_expr& expression) {
  if (isl_ast_expr_get_type(expression.get()) == isl_ast_expr_op &&
      isl_ast_expr_op_get_type(expression.get()) == isl_ast_expr_op_access) {
    return ExprBuilder.create(isl_ast_expr_address_of(expression.copy()));
  }
  llvm::Value* value = ExprBuilder.create(expression.copy());
  return Builder.CreateIntCast(value, Builder.getInt64Ty(), !value->getType()->isIntegerTy(1));
}

llvm::Value* TreeEmitter::HostAddress(const Variable& variable) {
  if (!variable.is_scalar) return getLatestValue(variable.info->getBasePtr());
  llvm::Value*& slot = slots_[&variable];
  if (slot == nullptr) slot = BlockGen.getOrCreateAlloca(variable.info);
  return slot;
}

void TreeEmitter::MoveScalar(const Variable& scalar, llvm::Value* address) {
  llvm::Value* slot = HostAddress(scalar);
  if (address == slot) {
    ValueMap.erase(slot);
  } else {
    ValueMap[slot] = address;
  }
}

llvm::Instruction* TreeEmitter::EmitIf(llvm::Value* condition, llvm::function_ref<void()> body) {
  llvm::Instruction* after = &*Builder.GetInsertPoint();
  llvm::BasicBlock* head = after->getParent();
  const llvm::SmallVector<llvm::DomTreeNode*> below(DT.getNode(head)->children());
  llvm::Instruction* last = llvm::SplitBlockAndInsertIfThen(
      condition, after->getIterator(), /*Unreachable=*/false, nullptr, /*DTU=*/nullptr, &LI);
  // LLVM's own update would visit the rest of the function.
  DT.addNewBlock(last->getParent(), head);
  llvm::DomTreeNode* tail = DT.addNewBlock(after->getParent(), head);
  for (llvm::DomTreeNode* node : below) DT.changeImmediateDominator(node, tail);
  Builder.SetInsertPoint(last);
  body();
  Builder.SetInsertPoint(after);
  return last;
}

void TreeEmitter::EmitCopy(const Copy& copy) {
  copy_ = &copy;
  create(copy.code.copy());
  copy_ = nullptr;
}

void TreeEmitter::EmitProgram(const Program& program, llvm::Value* queue, bool on_gpu) {
  queue_ = queue;
  on_gpu_ = on_gpu;
  create(program.host.copy());
}

void TreeEmitter::createMark(isl_ast_node* node) {
  const isl::ast_node mark = isl::manage(node);
  parallel_counter_ = isl::manage(isl_ast_node_mark_get_id(node)).name();
  create(isl_ast_node_mark_get_node(node));
  parallel_counter_.clear();
}

void TreeEmitter::createFor(isl_ast_node* node) {
  const auto loop = isl::manage(node).as<isl::ast_node_for>();
  llvm::CmpInst::Predicate test = llvm::CmpInst::ICMP_SLE;
  llvm::Value* first = Evaluate(loop.init());
  llvm::Value* last = Evaluate(getUpperBound(loop, test));
  llvm::Value* step = Evaluate(loop.inc());
  const isl::id name = loop.iterator().get_id();
  auto body = [&](llvm::Value* counter) {
    IDToValue[name.get()] = counter;
    create(loop.body().release());
    IDToValue.erase(name.get());
  };
  if (kernel_site_ == nullptr) {
    llvm::BasicBlock* exit = nullptr;
    body(polly::createLoop(first, last, step, Builder, LI, DT, exit, test));
    Builder.SetInsertPoint(exit, exit->begin());
    return;
  }
  // The mappings read marker loops.
  llvm::Value* length = Builder.CreateNSWSub(last, first);
  if (test == llvm::CmpInst::ICMP_SLE) length = Builder.CreateNSWAdd(length, Builder.getInt64(1));
  llvm::Value* trips =
      Builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, length, Builder.getInt64(0));
  if (step != Builder.getInt64(1)) trips = codegen::EmitDivideRoundingUp(Builder, trips, step);
  const bool is_parallel = !on_gpu_ && parallel_counter_ == kParallelMark + name.name();
  EmitMarkerLoop(
      trips, kernel_site_, is_parallel ? kVectorLoop | codegen::kRequestNoGang : 0, 0,
      [&](llvm::ArrayRef<llvm::Value*> indices) {
        body(codegen::EmitInduction(Builder, indices.front(), first, step, /*no_wrap=*/true));
      });
}

void TreeEmitter::createUser(isl_ast_node* node) {
  const isl::ast_node user = isl::manage(node);
  const isl::ast_expr call = isl::manage(isl_ast_node_user_get_expr(node));
  if (copy_ != nullptr) {
    llvm::Value* from = Evaluate(copy_->from->Element(ArgumentsOf(call)));
    llvm::Value* value = Builder.CreateLoad(copy_->from->handle->getElementType(), from);
    Builder.CreateStore(value, Evaluate(copy_->to->Element(ArgumentsOf(call))));
  } else if (const isl::id annotation = user.get_annotation(); !annotation.is_null()) {
    EmitStatement(call, *static_cast<const Instance*>(annotation.get_user()));
  } else {
    EmitLaunch(*static_cast<const Kernel*>(UserOfCallee(call)), call);
  }
}

void TreeEmitter::EmitStatement(const isl::ast_expr& call, const Instance& instance) {
  auto& statement = *static_cast<polly::ScopStmt*>(UserOfCallee(call));
  isl::id_to_ast_expr elements = isl::id_to_ast_expr::alloc(S.getIslCtx(), 0);
  for (const auto& [access, element] : instance.elements) {
    if (access->variable->is_scalar) {
      MoveScalar(*access->variable, Evaluate(element));
    } else {
      elements = elements.set(access->source->getId(), element);
    }
  }
  statement.setAstBuild(instance.build);
  llvm::LoopToScevMapT counters;
  counters.insert_range(OutsideLoopIterations);
  createSubstitutions(call.copy(), &statement, counters);
  if (statement.isBlockStmt()) {
    BlockGen.copyStmt(statement, counters, elements.get());
  } else {
    RegionGen.copyStmt(statement, counters, elements.get());
  }
  statement.setAstBuild({});
}

void TreeEmitter::EmitLaunch(const Kernel& kernel, const isl::ast_expr& call) {
  for (const auto& [counter, argument] : llvm::zip(kernel.counters, ArgumentsOf(call))) {
    llvm::Value* value = Evaluate(argument);
    IDToValue[counter.get()] = value;
  }
  const Place place = PlaceOf(kernel.band->instances, kernel.counters.size());
  PendingKernel pending = {.site = SiteAt(*S.getFunction().getParent(), place),
                           .gangs = Builder.getInt64(0),
                           .lanes = Builder.getInt64(kernel.band->lanes),
                           .devices = on_gpu_ ? codegen::kGpuOnly : codegen::kCpuOnly};
  if (on_gpu_ || !kernel.grid.empty()) pending.queue = queue_;
  // The runtime can tell the work of other kernels by itself.
  if (!on_gpu_ && !kernel.grid.empty() && kernel.band->is_tiled) {
    llvm::Value* small =
        Builder.CreateICmpSLT(Evaluate(kernel.work), Builder.getInt64(kHetcLeastParallelWork));
    pending.gangs = Builder.CreateZExt(small, Builder.getInt64Ty());
  }
  pending.last = EmitIf(Builder.getTrue(), [&] {
    pending.first = Builder.GetInsertBlock();
    if (!kernel.grid.empty()) kernel_site_ = pending.site;
    EmitKernelBody(kernel, pending.site);
    kernel_site_ = nullptr;
  });
  pending_.kernels.push_back(pending);
}

void TreeEmitter::EmitKernelBody(const Kernel& kernel, llvm::Value* site) {
  llvm::SmallVector<llvm::AllocaInst*> scalars;
  for (const Variable* scalar : kernel.private_scalars) {
    llvm::AllocaInst* own = Builder.CreateAlloca(scalar->info->getElementType());
    MoveScalar(*scalar, own);
    if (kernel.threads.empty()) scalars.push_back(own);
  }
  for (const Tile& tile : kernel.tiles) {
    tile.buffer.handle->setBasePtr(Builder.CreateAlloca(
        llvm::ArrayType::get(tile.buffer.handle->getElementType(), tile.elements)));
  }
  const unsigned levels = on_gpu_ && kernel.threads.empty() ? kGangLoop | kVectorLoop : kGangLoop;
  EmitLoop(kernel.grid, site, levels, kernel.band->is_tiled ? 1 : 0, [&] {
    // Otherwise a value might seem to pass from one iteration to the next.
    for (llvm::AllocaInst* scalar : scalars)
      Builder.CreateStore(llvm::PoisonValue::get(scalar->getAllocatedType()), scalar);
    EmitLoop(kernel.stages, site, 0, 0, [&] {
      for (const Tile& tile : kernel.tiles) {
        EmitLoop(tile.ranges, site, kVectorLoop, 0, [&] { EmitCopy(tile.load); });
      }
      EmitLoop(kernel.threads, site, kVectorLoop, 0, [&] { create(kernel.body.copy()); });
    });
  });
}

void TreeEmitter::EmitLoop(const std::vector<Range>& ranges, llvm::Value* site, unsigned request,
                           int64_t chunk, llvm::function_ref<void()> body) {
  if (ranges.empty()) return body();
  llvm::SmallVector<llvm::Value*> firsts;
  llvm::SmallVector<llvm::Value*> trips;
  for (const Range& range : ranges) {
    firsts.push_back(Evaluate(range.first));
    trips.push_back(Evaluate(range.count));
  }
  EmitMarkerLoop(trips, site, request, chunk, [&](llvm::ArrayRef<llvm::Value*> indices) {
    for (const auto [range, first, index] : llvm::zip(ranges, firsts, indices)) {
      IDToValue[range.parameter.get()] = Builder.CreateNSWAdd(first, index);
    }
    body();
  });
}

void TreeEmitter::EmitMarkerLoop(llvm::ArrayRef<llvm::Value*> trips, llvm::Value* site,
                                 unsigned request, int64_t chunk,
                                 llvm::function_ref<void(llvm::ArrayRef<llvm::Value*>)> body) {
  llvm::Value* unset = Builder.getInt64(0);
  llvm::Value* loop =
      codegen::EmitVariadicCall(Builder, codegen::kLoopBeginMarker, Builder.getInt32Ty(),
                                {site, Builder.getInt32(request * codegen::kEveryFamily),
                                 Builder.getInt64(chunk), unset, unset, unset},
                                trips);
  llvm::CallInst* next =
      codegen::EmitCall(Builder, codegen::kLoopNextMarker, Builder.getInt1Ty(), loop);
  llvm::Instruction* last = EmitIf(next, [&] {
    llvm::SmallVector<llvm::Value*> indices;
    for (size_t d = 0; d < trips.size(); ++d) {
      indices.push_back(codegen::EmitCall(Builder, codegen::kLoopIndexMarker, Builder.getInt64Ty(),
                                          {loop, Builder.getInt32(d)}));
    }
    body(indices);
  });
  pending_.loops.push_back({next, last});
  codegen::EmitCall(Builder, codegen::kLoopEndMarker, Builder.getVoidTy(), loop);
}

}  // namespace hetc::polyhedral
