// The threads of one gang, as the code of one kernel sees them. A gang is a block, its workers are
// the rows of the block and their lanes the columns.

#ifndef HETC_CODEGEN_GPU_GANG_H_
#define HETC_CODEGEN_GPU_GANG_H_

#include <cstdint>

#include "codegen/gpu/gpu_target.h"
#include "codegen/gpu/mapped_kernel.h"
#include "codegen/kernel_form.h"

namespace hetc::codegen {

// The threads that act as one thread of the program at some place in a kernel.
enum class Team : uint8_t {
  kGang,    // No loop around it has workers or lanes.
  kWorker,  // In a worker loop, between its vector loops.
  kLane,    // Every thread is on its own.
};

class Gang {
 public:
  // Notes in `facts` what it learns from the levels of the loops, and later what it emits.
  Gang(const GpuTarget& target, llvm::Function& kernel, MappedKernel& facts);

  const GpuTarget& Target() const { return target_; }
  llvm::Function& Kernel() const { return kernel_; }
  bool Has(HetcLevels level) const { return (facts_.levels & level) != 0; }
  // In the body of `loop`, or outside all loops if that is null.
  Team TeamIn(const Loop* loop) const;
  // The most teams of this kind that a gang can have.
  uint64_t MostTeams(Team team) const;

  // By which a launch's count of the gang loop's iterations is to be divided. It is one unless the
  // gang's size is fixed, for then the runtime does not have to know the loop's levels.
  int64_t IterationsAtOnce(const Loop& loop) const;

  // These are i64. `levels` are LoopRequest bits, and pick the threads that are counted.
  llvm::Value* EmitThreadId(llvm::IRBuilderBase& builder, unsigned levels) const;
  llvm::Value* EmitThreadCount(llvm::IRBuilderBase& builder, unsigned levels) const;
  llvm::Value* EmitGangId(llvm::IRBuilderBase& builder, unsigned dimension) const;
  llvm::Value* EmitGangCount(llvm::IRBuilderBase& builder, unsigned dimension) const;
  // Which of the gang's teams of this kind the thread belongs to.
  llvm::Value* EmitTeamId(llvm::IRBuilderBase& builder, Team team) const;
  llvm::Value* EmitIsLeader(llvm::IRBuilderBase& builder, Team team) const;

  void EmitBarrier(llvm::IRBuilderBase& builder, Team team);
  void NoteShuffles() { facts_.flags |= kHetcSynchronizes; }

  uint64_t SharedBytes() const { return facts_.shared_bytes; }
  // Sets aside shared memory for each team of a kind. Returns the address of this thread's.
  llvm::Value* AllocateShared(uint64_t bytes, llvm::Align alignment, Team team);

  // A builder at a place that dominates the whole kernel but its allocas.
  llvm::IRBuilder<> AtEntry() const;

 private:
  llvm::Value* EmitIndex(llvm::IRBuilderBase& builder, GpuTarget::Index index,
                         unsigned dimension) const;

  const GpuTarget& target_;
  llvm::Function& kernel_;
  MappedKernel& facts_;
};

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_GPU_GANG_H_
