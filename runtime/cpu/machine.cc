#include "runtime/cpu/machine.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "runtime/abi.h"
#include "runtime/error.h"
#include "runtime/ranks.h"
#include "runtime/system_file.h"

namespace hetc::runtime {
namespace {

int QuotaIn(const std::string& folder) {
  std::string text = ReadSystemFile(folder + "/cpu.max");
  if (text.empty()) {
    text = ReadSystemFile(folder + "/cpu.cfs_quota_us") +
           ReadSystemFile(folder + "/cpu.cfs_period_us");
  }
  char* rest = nullptr;
  const int64_t quota = std::strtoll(text.c_str(), &rest, 10);
  const int64_t period = std::strtoll(rest, nullptr, 10);
  if (quota <= 0 || period <= 0) return 0;
  return static_cast<int>(std::min<int64_t>((quota - 1) / period + 1, INT32_MAX));
}

// The process's group in the hierarchy whose line in /proc/self/cgroup has `label`.
std::string GroupAfter(const std::string& groups, const char* label) {
  const size_t at = groups.find(label);
  if (at == std::string::npos) return "";
  const size_t begin = at + std::strlen(label);
  return groups.substr(begin, groups.find('\n', begin) - begin);
}

int Tighter(int a, int b) { return a == 0 || b == 0 ? a + b : std::min(a, b); }

}  // namespace

int CgroupCores(const std::string& root, std::string group) {
  int cores = QuotaIn(root);
  while (group.size() > 1 && group[0] == '/') {
    cores = Tighter(cores, QuotaIn(root + group));
    group.erase(group.rfind('/'));
  }
  return cores;
}

int UsableCores() {
  static const int cores = [] {
    const std::string groups = "\n" + ReadSystemFile("/proc/self/cgroup");
    int quota = CgroupCores("/sys/fs/cgroup", GroupAfter(groups, "\n0::"));
    for (const char* label : {":cpu,cpuacct:", ":cpu:"}) {
      quota = Tighter(quota, CgroupCores("/sys/fs/cgroup/cpu", GroupAfter(groups, label)));
    }
    return Tighter(ClaimCores(), quota != 0 ? std::max(quota / RankOnNode().count, 1) : 0);
  }();
  return cores;
}

int64_t OwnCacheBytes() {
  static const int64_t bytes = std::max<int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE), 256 << 10);
  return bytes;
}

// `sysconf` would give all the dies' caches together, even in a virtual machine with part of one.
int64_t SharedCacheBytes() {
  static const int64_t bytes = [] {
    const std::string folder = "/sys/devices/system/cpu/cpu0/cache/index3/";
    const int64_t size = std::strtoll(ReadSystemFile(folder + "size").c_str(), nullptr, 10) << 10;
    int sharers = 0;
    for (const char digit : ReadSystemFile(folder + "shared_cpu_map")) {
      sharers += std::popcount(std::strtoul(std::string(1, digit).c_str(), nullptr, 16));
    }
    return std::max({size, size / std::max(sharers, 1) * UsableCores(), OwnCacheBytes()});
  }();
  return bytes;
}

size_t PhysicalMemoryBytes() {
  return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<size_t>(sysconf(_SC_PAGESIZE));
}

bool IsInMemory(void* begin, size_t bytes) {
  const size_t before = reinterpret_cast<uintptr_t>(begin) % getpagesize();
  return msync(static_cast<char*>(begin) - before, before + bytes, MS_ASYNC) == 0;
}

void StartThread(void* (*body)(void*), void* argument) {
  constexpr size_t kMiB = size_t{1} << 20;
  rlimit limit = {};
  getrlimit(RLIMIT_STACK, &limit);
  int error = 0;
  // Only touched pages cost memory, but the address space may be limited.
  for (size_t bytes = std::clamp<size_t>(limit.rlim_cur, 64 * kMiB, 1024 * kMiB); bytes >= kMiB;
       bytes /= 4) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, bytes);
    pthread_t thread;
    error = pthread_create(&thread, &attributes, body, argument);
    pthread_attr_destroy(&attributes);
    if (error == 0) return;
  }
  Fail(nullptr, acc_error_system, "cannot start a thread: %s; ACC_NUM_CORES sets how many are used",
       std::strerror(error));
}

}  // namespace hetc::runtime

int32_t hetc_cpu_level() {
  static const int32_t level = [] {
    __builtin_cpu_init();
    if (__builtin_cpu_supports("x86-64-v4")) return 4;
    return __builtin_cpu_supports("x86-64-v3") ? 3 : 1;
  }();
  return level;
}

int64_t hetc_cpu_cache_bytes() { return hetc::runtime::SharedCacheBytes(); }
