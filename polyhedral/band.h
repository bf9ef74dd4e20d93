// A schedule as a tree of bands, which is easier to rearrange than isl's own. A band is loops that
// may be interchanged and tiled at will; inside them its children run one after another.

#ifndef HETC_POLYHEDRAL_BAND_H_
#define HETC_POLYHEDRAL_BAND_H_

#include <cstdint>
#include <string>
#include <vector>

#include "polyhedral/model.h"

namespace hetc::polyhedral {

// Within a kernel's band, the roles come in this order, but for kLoop, which may precede kJammed.
enum class Role : uint8_t {
  kGrid,    // Shared out among the gangs.
  kStage,   // Each step loads tiles into shared memory.
  kThread,  // Shared out among a gang's lanes.
  kLoop,
  kJammed,  // Unrolled inside the innermost loop. It counts from 0 to kJamFactor - 1.
};

inline constexpr int64_t kJamFactor = 4;

struct Member {
  isl::union_pw_aff value;
  bool parallel = false;
  Role role = Role::kLoop;
};

struct Band {
  isl::union_set instances;
  std::vector<Member> members;
  std::vector<Band> children;

  // The bands above a kernel are loops on the host.
  bool is_kernel = false;
  bool is_tiled = false;  // For the CPU: its grid's points are tiles, which are dealt out in turn.
  int64_t lanes = 0;
  std::vector<const Access*> staged;
  std::string note;  // What was done to it, for the remark.

  bool HasParallelMember() const;
  bool HasParallelism() const;  // Here or below.
  bool IsInnermost() const;     // No band below it has members.
  // Keeps their order otherwise. Returns how many members are parallel.
  size_t PutParallelFirst();
  // `outer`, and then the members' values.
  Functions Values(Functions outer = {}) const;
};

Band BandsOf(const isl::schedule& schedule);

// Sets each member's `parallel`, and joins perfectly nested bands that can be interchanged.
void FindParallelism(Band& band, const isl::union_map& dependences);

// Makes one kernel of each run of children that has no parallelism.
void JoinSequentialKernels(Band& band);

// Whether, under this schedule, a single scalar can stand for all the elements of `scalar`. If so,
// returns the innermost band that holds its accesses.
const Band* ContractedIn(const Band& root, const Variable& scalar);

// An outline of the tree, one member to a line.
std::string Describe(const Band& band, unsigned indent = 0);

}  // namespace hetc::polyhedral

#endif  // HETC_POLYHEDRAL_BAND_H_
