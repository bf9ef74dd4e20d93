// What an MPI launcher says of this process through its environment, and the cores that fall to it
// among the ranks of its node. The runtime calls no MPI function.

#ifndef HETC_RUNTIME_RANKS_H_
#define HETC_RUNTIME_RANKS_H_

#include <optional>

namespace hetc::runtime {

struct LocalRank {
  int number = 0;
  int count = 1;
};

// Its place among the ranks on this node; the only one if no launcher started it.
LocalRank RankOnNode();
// Its number among all the ranks of the job, if there are several.
std::optional<int> RankInJob();

// The cores of the affinity mask that are this process's to fill. Where Open MPI has bound it to
// one core unasked, this first binds its threads to an equal share of the launcher's cores.
int ClaimCores();

// A rank's part of its `bound` cores, if `ranks` are spread evenly over the `node`'s in such sets.
int CoresOfRank(int bound, int node, int ranks);

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_RANKS_H_
