#include "runtime/ranks.h"

#include <dirent.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/error.h"
#include "runtime/system_file.h"

namespace hetc::runtime {
namespace {

struct Launcher {
  const char* rank;
  const char* ranks;
};

// Slurm's is last, as the others run inside its jobs.
constexpr std::array<Launcher, 5> kLaunchers = {{
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},  // Hydra, for MPICH and Intel MPI.
    {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"},
}};

constexpr std::array<Launcher, 3> kJobLaunchers = {{
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
}};

// With any of these, the user has said where Open MPI's ranks go.
constexpr std::array kPlacements = {
    "OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_bind_to_core",
    "OMPI_MCA_hwloc_base_cpu_list",       "OMPI_MCA_hwloc_base_cpu_set",
    "OMPI_MCA_rmaps_base_mapping_policy", "OMPI_MCA_rmaps_base_cpus_per_rank",
    "OMPI_MCA_rmaps_rank_file_path",      "OMPI_MCA_orte_rankfile",
};

using CoreMask = std::array<cpu_set_t, 8>;

bool IsSet(const char* name) { return std::getenv(name) != nullptr; }

// The variables are not hetc's, so nonsense in them is no error. It gives -1, 0 or INT32_MAX.
int NumberAt(const char* text, char** rest = nullptr) {
  return static_cast<int>(std::clamp<int64_t>(std::strtoll(text, rest, 10), -1, INT32_MAX));
}

int NumberIn(const char* name) { return IsSet(name) ? NumberAt(std::getenv(name)) : 0; }

const Launcher* FindLauncher() {
  const auto* found = std::ranges::find_if(
      kLaunchers, [](const Launcher& known) { return IsSet(known.rank) && IsSet(known.ranks); });
  return found != kLaunchers.end() ? found : nullptr;
}

// Slurm lists the counts of all nodes, as in `4(x2),3`.
int CountOnNode(const char* counts, int64_t node) {
  for (char* rest = nullptr;; counts = rest + 1) {
    const int count = NumberAt(counts, &rest);
    node -= std::strncmp(rest, "(x", 2) == 0 ? NumberAt(rest + 2, &rest) : 1;
    rest = std::strchr(rest, ',');
    if (node < 0 || rest == nullptr) return count;
  }
}

std::vector<int> CoresOf(pid_t process) {
  CoreMask mask = {};
  sched_getaffinity(process, sizeof mask, mask.data());
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE * std::ssize(mask); ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.push_back(core);
  }
  return cores;
}

// The nearest ancestor that is not part of the rank, as a wrapper script is.
pid_t ProcessOf(const Launcher& launcher) {
  pid_t process = getppid();
  while (ReadSystemFile(Format("/proc/%d/environ", process)).find(launcher.rank) !=
         std::string::npos) {
    const std::string status = ReadSystemFile(Format("/proc/%d/status", process));
    const size_t at = status.find("\nPPid:");
    if (at == std::string::npos) break;
    process = NumberAt(status.c_str() + at + std::strlen("\nPPid:"));
  }
  return process;
}

// Open MPI gives each rank one core if there are at most two, and otherwise a socket.
bool IsBoundToCoreUnasked() {
  return IsSet("OMPI_MCA_orte_bound_at_launch") && NumberIn("OMPI_COMM_WORLD_SIZE") <= 2 &&
         std::ranges::none_of(kPlacements, IsSet);
}

// A share is a run of the cores in the order of their sockets, and keeps a core's threads together.
void BindToShare(const std::vector<int>& cores, LocalRank rank) {
  std::vector<std::tuple<int, int, int>> places;
  for (const int core : cores) {
    const std::string folder = Format("/sys/devices/system/cpu/cpu%d/topology/", core);
    places.emplace_back(NumberAt(ReadSystemFile(folder + "physical_package_id").c_str()),
                        NumberAt(ReadSystemFile(folder + "core_id").c_str()), core);
  }
  std::ranges::sort(places);
  const size_t share = places.size() / rank.count;
  CoreMask mask = {};
  for (size_t at = 0; at < share; ++at) {
    CPU_SET_S(std::get<2>(places[rank.number * share + at]), sizeof mask, mask.data());
  }
  const std::unique_ptr<DIR, int (*)(DIR*)> threads(opendir("/proc/self/task"), closedir);
  if (threads == nullptr) return;
  while (const dirent* thread = readdir(threads.get())) {
    sched_setaffinity(NumberAt(thread->d_name), sizeof mask, mask.data());
  }
}

}  // namespace

LocalRank RankOnNode() {
  const Launcher* launcher = FindLauncher();
  if (launcher == nullptr) return {};
  const int number = NumberIn(launcher->rank);
  const int count = CountOnNode(std::getenv(launcher->ranks), NumberIn("SLURM_NODEID"));
  return number >= 0 && number < count ? LocalRank{number, count} : LocalRank{};
}

std::optional<int> RankInJob() {
  for (const auto& [rank, ranks] : kJobLaunchers) {
    if (NumberIn(ranks) > 1 && IsSet(rank)) return NumberIn(rank);
  }
  return std::nullopt;
}

int CoresOfRank(int bound, int node, int ranks) {
  const int sets = std::max(node / bound, 1);
  return std::max(bound / ((ranks - 1) / sets + 1), 1);
}

int ClaimCores() {
  const Launcher* launcher = FindLauncher();
  const std::vector<int> node = launcher ? CoresOf(ProcessOf(*launcher)) : std::vector<int>();
  const LocalRank rank = RankOnNode();
  if (IsBoundToCoreUnasked() && node.size() / rank.count > CoresOf(0).size()) {
    BindToShare(node, rank);
  }
  const int bound = std::max(static_cast<int>(CoresOf(0).size()), 1);
  return CoresOfRank(bound, static_cast<int>(node.size()), rank.count);
}

}  // namespace hetc::runtime
