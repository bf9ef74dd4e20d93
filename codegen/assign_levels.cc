#include "codegen/assign_levels.h"

#include "codegen/memory_uses.h"
#include "codegen/remarks.h"
#include "codegen/routine_attributes.h"
#include "codegen/slice.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/DiagnosticInfo.h"

namespace hetc::codegen {
namespace {

unsigned RequestsBelow(const Loop& loop) {
  unsigned requests = 0;
  for (const Loop* child : loop.children) requests |= child->Request() | RequestsBelow(*child);
  return requests;
}

unsigned RequestsAbove(const Loop& loop) {
  return loop.parent != nullptr ? loop.parent->Request() | RequestsAbove(*loop.parent) : 0;
}

// A gang loop needs a dimension that no loop around it has.
bool IsDimensionFree(const Loop& loop, unsigned dimension) {
  for (const Loop* outer = loop.parent; outer != nullptr; outer = outer->parent) {
    const unsigned request = outer->Request();
    if ((request & kGangDimensionMask) == dimension || (request & kThreadLevels) != 0) return false;
  }
  return true;
}

bool SuitsAnyThreads(const llvm::AllocaInst& variable) {
  return variable.hasMetadata(kPerThreadMetadata) || variable.hasMetadata(kTallyMetadata);
}

// Whether a loop of workers or lanes leaves something in its gang's own variables for the code
// around it. Shared out among gangs, it would leave each of them only a part.
bool WorksForItsGang(llvm::Function& function, const Loop& loop) {
  if ((loop.Request() & kThreadLevels) == 0) return false;
  auto is_outside = [&](llvm::User* user) {
    return !loop.scope.contains(llvm::cast<llvm::Instruction>(user)->getParent()) &&
           AsMarker(user, kTotalMarker) == nullptr;
  };
  for (llvm::BasicBlock* block : loop.scope) {
    for (llvm::Instruction& instruction : *block) {
      if (llvm::any_of(instruction.users(), is_outside)) return true;
    }
  }
  return llvm::any_of(AllocasOf(function), [&](llvm::AllocaInst* variable) {
    bool written_inside = false;
    bool read_outside = false;
    for (const MemoryUse& use : MemoryUsesOf(variable)) {
      written_inside |= use.writes && !is_outside(use.User());
      read_outside |= !use.writes && is_outside(use.User());
    }
    return written_inside && read_outside && !SuitsAnyThreads(*variable);
  });
}

// Keeps each loop's request for `family`, and settles the gang level: the outermost independent
// loop has it, as OpenACC says, unless it is asked for further in.
void AssignGangs(llvm::Function& function, LoopNest& nest, DeviceFamily family) {
  const bool serial = AttributeOf(function, kKernelAttribute) == kSerialKernel;
  for (const Loop& loop : nest.Loops()) {
    const unsigned request = loop.Request(family);
    const bool parallel = !serial && (request & kRequestIndependent) != 0 && loop.next != nullptr;
    loop.SetRequest(parallel ? request : 0);
  }
  for (const Loop& loop : nest.Loops()) {
    const unsigned request = loop.Request();
    const unsigned dimension = request & kGangDimensionMask;
    if (request == 0) continue;
    if (dimension != 0) {
      if (!IsDimensionFree(loop, dimension)) loop.SetRequest(request & ~kGangDimensionMask);
    } else if ((RequestsBelow(loop) & kGangDimensionMask) != 0 ||
               llvm::any_of(loop.body, [](llvm::BasicBlock* b) { return CallsGangRoutine(*b); })) {
      Remark(loop, llvm::Twine(family == DeviceFamily::kCpu ? "on a CPU, " : "") +
                       "loop is sequential: a loop inside it has the gangs");
      loop.SetRequest(0);
    } else if ((request & kRequestNoGang) == 0 && IsDimensionFree(loop, 1) &&
               !WorksForItsGang(function, loop)) {
      loop.SetRequest(request | 1);
    }
  }
}

// Whether the code after the loop uses a scalar that an iteration assigned. With many threads,
// each would have another value.
bool HandsOnScalar(const Loop& loop) {
  llvm::SetVector<llvm::Value*> values;
  for (llvm::PHINode& phi : loop.Header()->phis()) values.insert(&phi);
  for (size_t i = 0; i < values.size(); ++i) {
    for (llvm::User* user : values[i]->users()) {
      if (llvm::isa<llvm::PHINode, llvm::SelectInst>(user)) {
        if (!loop.InBody(user) || llvm::isa<llvm::PHINode>(user)) values.insert(user);
      } else if (!loop.scope.contains(llvm::cast<llvm::Instruction>(user)->getParent())) {
        return true;
      }
    }
  }
  return false;
}

// Whether the body writes a variable that is private to a level above it. One gang may use that as
// a temporary in each iteration, which many threads could not.
bool WritesOuterVariable(const Loop& loop) {
  return llvm::any_of(AllocasOf(*loop.begin->getFunction()), [&](llvm::AllocaInst* variable) {
    if (SuitsAnyThreads(*variable)) return false;
    bool written_inside = false;
    bool used_outside = false;
    for (const MemoryUse& use : MemoryUsesOf(variable)) {
      const bool inside = loop.InBody(use.User());
      written_inside |= inside ? use.writes : use.escapes && llvm::isa<llvm::StoreInst>(use.User());
      used_outside |= !inside;
    }
    return written_inside && used_outside;
  });
}

// Rows whose length depends on the data tend to be short, and suit a warp better than a block.
bool HasRaggedRows(const Loop& loop) {
  Slice slice;
  return llvm::any_of(loop.children, [&](const Loop* child) {
    return child->Request() == 0 ? HasRaggedRows(*child)
                                 : !llvm::all_of(child->Trips(), [&](llvm::Value* trip) {
                                     return slice.CanCompute(trip);
                                   });
  });
}

unsigned IndependentDepthBelow(const Loop& loop) {
  unsigned depth = 0;
  for (const Loop* child : loop.children) {
    depth = std::max(depth, IndependentDepthBelow(*child) + (child->Request() != 0 ? 1 : 0));
  }
  return depth;
}

unsigned ChooseThreadLevels(const Loop& loop, bool lanes_are_given) {
  const unsigned above = RequestsAbove(loop);
  const unsigned below = RequestsBelow(loop);
  if ((above & kRequestVector) != 0 || (below & kGangDimensionMask) != 0) return 0;
  const unsigned free = kThreadLevels & ~above;
  const unsigned asked = loop.Request() & kThreadLevels;
  if (asked != 0) return asked & free;
  const bool is_gang = (loop.Request() & kGangDimensionMask) != 0;
  if (is_gang && WritesOuterVariable(loop)) {
    Remark(loop,
           "loop is sequential within each gang: it writes a variable that is private to "
           "the gang; make that private to the loop");
    return 0;
  }
  if ((below & kRequestIndependent) == 0) return free & kRequestVector;
  // Workers around vector loops hold the lanes to one warp.
  if ((below & kRequestWorker) != 0 || lanes_are_given) return 0;
  const bool wants_workers = !is_gang || (IndependentDepthBelow(loop) == 1 && HasRaggedRows(loop));
  return wants_workers ? free & kRequestWorker : 0;
}

void WarnOfLostLevels(const Loop& loop) {
  const std::string message = LocationOf(loop.begin->getArgOperand(kLoopSite)) +
                              ": warning: on a GPU this loop gets no workers or lanes, because a "
                              "scalar that it assigns is used "
                              "after it; name the scalar in a 'reduction' or 'private' clause";
  loop.begin->getContext().diagnose(llvm::DiagnosticInfoGeneric(message, llvm::DS_Warning));
}

}  // namespace

bool CallsGangRoutine(llvm::BasicBlock& block) {
  return llvm::any_of(block, [](llvm::Instruction& instruction) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && call->getCalledFunction() != nullptr &&
           AttributeOf(*call->getCalledFunction(), kRoutineAttribute) == "gang";
  });
}

bool HasChunks(const Loop& loop) {
  auto* known = llvm::dyn_cast<llvm::ConstantInt>(loop.begin->getArgOperand(kLoopChunk));
  return known == nullptr || known->getSExtValue() > 0;
}

Loop* SoleGangLoop(LoopNest& nest) {
  llvm::SmallVector<Loop*> found;
  for (Loop& loop : nest.Loops()) {
    if ((loop.Request() & kGangDimensionMask) != 0) found.push_back(&loop);
  }
  if (found.size() != 1) return nullptr;
  Loop& loop = *found.front();
  const bool is_free = loop.end != nullptr && loop.next != nullptr && !HasChunks(loop) &&
                       !llvm::isPotentiallyReachable(loop.end, loop.begin) &&
                       llvm::none_of(*loop.begin->getFunction(), CallsGangRoutine);
  return is_free ? &loop : nullptr;
}

void AssignCpuLevels(llvm::Function& function) {
  LoopNest nest(function);
  AssignGangs(function, nest, DeviceFamily::kCpu);
}

void AssignGpuGangs(llvm::Function& kernel, DeviceFamily family) {
  LoopNest nest(kernel);
  AssignGangs(kernel, nest, family);
  for (const Loop& loop : nest.Loops()) {
    if (loop.Request() == 0 || !HandsOnScalar(loop)) continue;
    if ((loop.Request() & kThreadLevels) != 0) WarnOfLostLevels(loop);
    Remark(loop, "loop is sequential within each gang: a scalar that it assigns is used after it");
    loop.SetRequest(loop.Request() & kGangDimensionMask);
  }
}

void AssignGpuThreads(llvm::Function& kernel) {
  LoopNest nest(kernel);
  const bool lanes_are_given = AttributeOf(kernel, kLanesAttribute) != "0";
  unsigned used = 0;
  for (const Loop& loop : nest.Loops()) {
    if ((loop.Request() & kRequestIndependent) == 0) continue;
    const unsigned levels = ChooseThreadLevels(loop, lanes_are_given);
    loop.SetRequest((loop.Request() & ~kThreadLevels) | levels);
    used |= levels;
  }
  for (const Loop& loop : nest.Loops()) {
    if ((loop.Request() & kThreadLevels) != 0 && (RequestsBelow(loop) & kThreadLevels) == 0) {
      loop.SetRequest(loop.Request() | (used & ~RequestsAbove(loop)));
    }
  }
}

}  // namespace hetc::codegen
