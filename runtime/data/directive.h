// The data actions of one directive on a device with memory of its own.
// All its clauses act as one: memory is made for all, then data moves, then pointers attach.

#ifndef HETC_RUNTIME_DATA_DIRECTIVE_H_
#define HETC_RUNTIME_DATA_DIRECTIVE_H_

#include <span>
#include <string>
#include <vector>

#include "runtime/abi.h"
#include "runtime/data/present_table.h"
#include "runtime/data/section.h"
#include "runtime/device.h"
#include "runtime/events.h"
#include "runtime/memory_pool.h"
#include "runtime/queue.h"

namespace hetc::runtime {

// Lives for one call of Enter, Exit or Update, during which the caller keeps the table to itself.
class Directive {
 public:
  Directive(const Origin& origin, HetcQueue& queue, PresentTable& table, MemoryPool& pool,
            std::span<HetcOperand> operands);

  void Enter();
  void Exit();
  void Update();

 private:
  Mapping* Find(const Part& part);
  Mapping& ChoosePiece(const Part& part, Mapping& lowest);
  Mapping* FindToLeave(const Part& part);
  [[noreturn]] void FailAbsent(const Part& part) const;
  [[noreturn]] void FailPartlyPresent(const Part& part) const;
  std::vector<bool> FindRepeats() const;

  std::vector<Mapping*> MapAbsentParts();
  Mapping& Map(const Part& first, Address end);
  void Unmap(Mapping& mapping);

  void Move(const Part& part, const Mapping& mapping, Direction direction);
  void MoveRun(Address begin, Address end, const Mapping& mapping, Direction direction);
  void MoveRows(const Rows& rows, const Mapping& mapping, Direction direction);

  Mapping* FindHolder(const Part& part);
  void Attach(const Part& part, const Mapping* target);
  void Detach(const Part& part);
  Address FetchPointer(const Part& part, const Mapping& parent);

  Origin origin_;
  HetcQueue& queue_;
  PresentTable& table_;
  MemoryPool& pool_;
  std::vector<Part> parts_;
  Mapping in_place_ = {0, UINTPTR_MAX, 0};  // Of shared managed memory; it is in no table.
};

// The mapping's name, range and origin, for messages.
std::string Describe(const Mapping& mapping);

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_DATA_DIRECTIVE_H_
