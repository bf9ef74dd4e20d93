// Estimates the operations that a plan takes, from what its lanes and rows share, how its accesses
// walk through memory, the latency of its sums, and the registers that it needs.

#ifndef HETC_CODEGEN_CPU_LOCKSTEP_COST_H_
#define HETC_CODEGEN_CPU_LOCKSTEP_COST_H_

#include "llvm/ADT/MapVector.h"

#include "codegen/cpu/lockstep/choose_plan.h"

namespace hetc::codegen::lockstep {

class CostModel {
 public:
  // The plan's shape is not read.
  CostModel(Nest& nest, const Plan& plan, const VectorUnit& unit, Gains gains = nullptr);

  // Of one vector.
  unsigned Lanes() const { return lanes_; }
  // Whether an inner loop waits for its own results.
  bool HasLatency() const;
  // For one iteration of the root.
  double Cost(const TileShape& shape) const;

 private:
  // An amount that is shared by the whole tile, by a row, by a column of vectors, or by nothing.
  struct Amount {
    double by[2][2] = {};

    double For(const TileShape& shape) const;
  };

  // One iteration of an inner loop, or the code outside them.
  struct Level {
    double runs = 1;
    Amount operations;
    Amount registers;
    bool is_short = false;  // The processor then overlaps one run of it with the next.
    double latency = 0;     // Of what the next iteration needs.

    void Waits(double least) { latency = std::max(latency, least); }
  };

  void FindLanes(llvm::ArrayRef<llvm::Instruction*> steps);
  const llvm::Loop* LoopAround(const llvm::Loop* loop, Directions varying) const;
  Level& LevelOf(const llvm::Loop* loop);
  double Raggedness(const llvm::Loop& loop) const;
  double& Share(Amount& amount, Directions directions) const;
  void AddOperation(llvm::Instruction& step);
  void AddAccess(const Access& access);
  void AddRegisters(llvm::ArrayRef<llvm::Instruction*> steps);

  Nest& nest_;
  const Plan& plan_;
  VectorUnit unit_;
  Gains gains_;
  const llvm::Loop* top_;
  unsigned lanes_ = 1;
  llvm::MapVector<const llvm::Loop*, Level> levels_;
};

}  // namespace hetc::codegen::lockstep

#endif  // HETC_CODEGEN_CPU_LOCKSTEP_COST_H_
