// Runs a region with an input's words, in pairs, as the runtime's variables and their values. It
// must give the right result or end with an error. Variables that name files are left out.

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/ranks.h"
#include "runtime/testing/kernels.h"
#include "runtime/testing/operands.h"
#include "tests/fuzz/words.h"

// A finding in the child must not look like the runtime's own error.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "abort_on_error=1:detect_leaks=0"; }

namespace hetc::fuzz {
namespace {

constexpr char kVariables[] = R"(
  ACC_DEVICE_TYPE ACC_DEVICE_NUM ACC_NUM_CORES HETC_TRACE HETC_CHECK HETC_TRANSACTIONS HETC_COMPARE
  HETC_COMPARE_TOLERANCE OMPI_COMM_WORLD_LOCAL_RANK OMPI_COMM_WORLD_LOCAL_SIZE OMPI_COMM_WORLD_RANK
  OMPI_COMM_WORLD_SIZE MPI_LOCALRANKID MPI_LOCALNRANKS PMI_RANK PMI_SIZE SLURM_LOCALID SLURM_NODEID
  SLURM_STEP_TASKS_PER_NODE SLURM_PROCID SLURM_STEP_NUM_TASKS)";
constexpr char kValues[] = R"(
  0 1 2 3 -1 1e-3 nan 2147483647 4294967296 99999999999999999999 emu EMU host multicore nvidia
  not_host default unwritten stale conflicts , (x ) 2(x3),1 %s %n)";

int RunRegion() {
  using namespace runtime;  // NOLINT(google-build-using-namespace)
  RegisterTestKernels();
  std::vector<int> values(40, 2);
  Clauses region = {Slice(kCopy, values.data(), 0, std::ssize(values))};
  int* data = region.Enter().device();
  LaunchKernel(kScale, {data, data, std::ssize(values), 3, 1});
  region.Exit();
  return std::ranges::count(values, 7) == std::ssize(values) ? 0 : 2;
}

}  // namespace

const std::vector<std::string>& Vocabulary() {
  static const std::vector<std::string> words = WordsOf(std::string(kVariables) + kValues);
  return words;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const std::vector<std::string> variables = WordsOf(kVariables);
  for (const std::string& name : variables) unsetenv(name.c_str());
  const std::vector<std::string> words = WordsOf({data, size});
  for (size_t i = 1; i < words.size(); ++i) {
    if (std::ranges::count(variables, words[i - 1]) != 0)
      setenv(words[i - 1].c_str(), words[i].c_str(), /*overwrite=*/1);
  }
  // These cannot fail, and so run where libFuzzer sees their coverage.
  runtime::RankOnNode();
  runtime::RankInJob();
  // The rest is read once in a process, which an error ends.
  const pid_t child = fork();
  if (child == 0) _exit(RunRegion());
  int status = 0;
  // libFuzzer's timer interrupts the wait.
  const bool has_ended = TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child;
  if (!has_ended || !WIFEXITED(status) || WEXITSTATUS(status) > 1) std::abort();
  return 0;
}

}  // namespace hetc::fuzz
