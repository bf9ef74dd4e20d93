#include "runtime/gpu/work_log.h"

#include <algorithm>
#include <cinttypes>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <mutex>

#include "runtime/error.h"
#include "runtime/immortal.h"

namespace hetc::runtime {
namespace {

struct Logs {
  std::mutex mutex;
  std::deque<WorkLog> all;
};

// One for each line: the stages of a region share theirs.
std::vector<const HetcSite*> AllSuspects() {
  Logs& logs = Immortal<Logs>();
  const std::lock_guard lock(logs.mutex);
  std::vector<const HetcSite*> suspects;
  for (const WorkLog& log : logs.all) {
    for (const HetcSite* site : log.Suspects()) {
      if (std::ranges::count(suspects, Describe(site), Describe) == 0) suspects.push_back(site);
    }
  }
  return suspects;
}

}  // namespace

WorkLog& WorkLog::New() {
  Logs& logs = Immortal<Logs>();
  const std::lock_guard lock(logs.mutex);
  return logs.all.emplace_back();
}

void WorkLog::Finish(uint64_t count) {
  uint64_t known = finished_;
  while (known < count && !finished_.compare_exchange_weak(known, count)) {
  }
}

std::vector<const HetcSite*> WorkLog::Suspects() const {
  const uint64_t finished = finished_;
  const uint64_t end = submitted_;
  std::vector<const HetcSite*> sites;
  for (uint64_t i = end - std::min(end - finished, recent_.size()); i < end; ++i) {
    const HetcSite* site = recent_[i % recent_.size()];
    if (site != nullptr && std::ranges::count(sites, site) == 0) sites.push_back(site);
  }
  return sites;
}

bool LaunchesBlock(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && std::strcmp(value, "1") == 0;
}

std::string DescribeLaunch(const Launch& launch) {
  const HetcSizes& sizes = launch.sizes;
  return Format("the launch of %" PRId64 ",%" PRId64 ",%" PRId64 " gangs of %" PRId64
                " workers, %" PRId64 " lanes and %" PRId64 " shared bytes",
                sizes.gangs[0], sizes.gangs[1], sizes.gangs[2], sizes.workers, sizes.lanes,
                launch.loaded->code->shared_bytes);
}

void NoteDriverShutdown(const HetcSite* site) {
  static constinit std::atomic<bool> warned = false;
  if (site == nullptr || warned.exchange(true)) return;
  Warn(Describe(site) + ": the GPU's driver has shut down, so this and later work is not done");
}

void FailInKernel(const HetcSite* noticed, const std::string& fault, const char* advice) {
  const std::vector<const HetcSite*> suspects = AllSuspects();
  if (suspects.empty()) {
    Fail(noticed, acc_error_execution, "a kernel failed on the GPU: %s", fault.c_str());
  }
  std::string notes;
  if (noticed != nullptr && Describe(noticed) != Describe(suspects[0])) {
    notes = "; the driver reported it at " + Describe(noticed);
  }
  for (size_t i = 1; i < suspects.size(); ++i) {
    notes +=
        (i == 1 ? "; the cause may instead be the kernel at " : " or ") + Describe(suspects[i]);
  }
  if (suspects.size() > 1) notes += Format(" (%s)", advice);
  Fail(suspects[0], acc_error_execution, "a kernel failed on the GPU: %s%s", fault.c_str(),
       notes.c_str());
}

}  // namespace hetc::runtime
