// The device's memory that a region can reach from its clauses, arguments and globals, with what it
// holds before the region and after it.

#ifndef HETC_RUNTIME_COMPARE_FOOTPRINT_H_
#define HETC_RUNTIME_COMPARE_FOOTPRINT_H_

#include <cstddef>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "runtime/abi.h"
#include "runtime/data/present_table.h"
#include "runtime/data/section.h"
#include "runtime/data/variable.h"

namespace hetc::runtime::compare {

// Gives the type and the names of the bytes from `begin` to `end` of a piece.
struct View {
  size_t begin;
  size_t end;
  Address host;  // Of the piece's first byte, as the variable counts addresses.
  Variable variable;
  ElementType type;
};

struct Piece {
  Address device;
  size_t bytes;
  Address host;         // What it is a copy of.
  Address in_host_run;  // Where the CPU code looks for it.
  std::string name;
  bool is_result = true;  // Snapshots are not.
  // A global that was absent: the launch copies it in and out, so both runs use the host's.
  bool is_copied = false;
  std::vector<View> views;  // The first that has a byte counts.
  std::vector<char> before;
  std::vector<char> after;
};

class Footprint {
 public:
  // The queue's device is idle. `operands` are the region's, as entered.
  Footprint(const HetcSite* site, HetcQueue& queue, PresentTable& table,
            std::span<HetcOperand> operands, std::span<const Address> snapshots);

  // Before the kernel is launched.
  void Add(const HetcKernel& kernel, const void* arguments);
  // After the region.
  void Finish();

  // Those of the clauses come first, in their order.
  const std::deque<Piece>& pieces() const { return pieces_; }
  bool shares_memory() const { return shares_memory_; }

 private:
  void AddGlobal(const HetcGlobal& global);
  void AddSpans(const HetcKernel& kernel, const void* arguments);
  void AddMapping(const Mapping& mapping);
  void AddTarget(Address pointer);
  // Makes pieces like `model` of the parts of its range that are in none yet.
  void AddRange(const Piece& model);
  void AddTargetsIn(std::span<const char> memory);
  void FollowPointers();
  void AddViews(Piece& piece) const;
  void Read(const Piece& piece, std::vector<char>& contents) const;

  const HetcSite* site_;
  HetcQueue& queue_;
  PresentTable& table_;
  const bool shares_memory_;
  std::vector<Part> parts_;
  std::span<const Address> snapshots_;
  std::deque<Piece> pieces_;
  std::map<Address, Piece*> by_end_;
  size_t followed_ = 0;
};

}  // namespace hetc::runtime::compare

#endif  // HETC_RUNTIME_COMPARE_FOOTPRINT_H_
