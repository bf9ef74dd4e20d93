// The runtime's back end for `solo`. The calling thread does all the work, at once.

#include "runtime/back_end.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "solo.h"

namespace solo {
namespace {

namespace rt = hetc::runtime;

constexpr size_t kMemoryBytes = size_t{4} << 30;
constexpr size_t kAlignment = 256;
constexpr int64_t kDefaultGangs = 4;

thread_local Gang gang;

class SoloStream final : public rt::Stream {
 public:
  void Copy(const HetcSite* site, const rt::Transfer& transfer) override {
    for (size_t row = 0; row < transfer.rows; ++row) {
      std::memmove(static_cast<char*>(transfer.to) + row * transfer.pitch,
                   static_cast<const char*>(transfer.from) + row * transfer.pitch, transfer.bytes);
    }
  }
  void Send(const HetcSite* site, void* device, const void* host, size_t bytes) override {
    std::memcpy(device, host, bytes);
  }
  void Zero(const HetcSite* site, void* device, size_t bytes) override {
    std::memset(device, 0, bytes);
  }

  void Run(const rt::Launch& launch) override {
    struct alignas(64) Line {
      char bytes[64];
    };
    const HetcDeviceKernel& code = *launch.loaded->code;
    std::vector<Line> shared(code.shared_bytes / sizeof(Line) + 1);
    gang.shared = shared.data();
    for (int i = 0; i < 3; ++i) gang.count[i] = static_cast<int32_t>(launch.sizes.gangs[i]);
    for (gang.id[2] = 0; gang.id[2] < gang.count[2]; ++gang.id[2]) {
      for (gang.id[1] = 0; gang.id[1] < gang.count[1]; ++gang.id[1]) {
        for (gang.id[0] = 0; gang.id[0] < gang.count[0]; ++gang.id[0]) {
          code.emulated(launch.parameter);
        }
      }
    }
  }

  // No work is ever pending.
  std::shared_ptr<rt::Marker> Mark() override { return nullptr; }
  void After(const HetcSite* site, std::shared_ptr<rt::Marker> marker) override {}
  void Synchronize(const HetcSite* site) override {}
};

class SoloDevice final : public rt::Device {
 public:
  SoloDevice() {
    info_ = {.name = "solo",
             .vendor = "example",
             .driver = "none",
             .memory_bytes = kMemoryBytes,
             .pool_bytes = kMemoryBytes / 16,
             .checks_addresses = true,
             .grid = {.warp_size = 1,
                      .resident_threads = kDefaultGangs,
                      .resident_gangs = kDefaultGangs,
                      .default_gangs = kDefaultGangs,
                      .gangs = {INT32_MAX, UINT16_MAX, UINT16_MAX},
                      .scratch_bytes = kMemoryBytes / 16}};
  }

  void* Allocate(const HetcSite* site, size_t bytes) override {
    void* memory = nullptr;
    if (bytes > FreeBytes() || posix_memalign(&memory, kAlignment, bytes) != 0) return nullptr;
    used_bytes_ += bytes;
    return memory;
  }
  void Free(void* memory, size_t bytes) override {
    std::free(memory);
    used_bytes_ -= bytes;
  }
  size_t FreeBytes() override { return kMemoryBytes - std::min(kMemoryBytes, used_bytes_.load()); }

  std::unique_ptr<rt::Stream> NewStream(const HetcSite* site, bool asynchronous) override {
    return std::make_unique<SoloStream>();
  }
  int Suitability(const HetcImage& image) const override { return 1; }
  rt::LoadedKernel Load(const HetcImage& image, const HetcDeviceKernel& code) override {
    return {.code = &code, .max_threads = 1};
  }

 private:
  std::atomic<size_t> used_bytes_ = 0;
};

std::vector<std::unique_ptr<rt::Device>> FindDevices(std::string& why_none) {
  std::vector<std::unique_ptr<rt::Device>> devices;
  devices.push_back(std::make_unique<SoloDevice>());
  return devices;
}

constexpr HetcBackEnd kBackEnd = {
    .name = kName, .device_type = kDeviceType, .find_devices = FindDevices};

[[gnu::constructor(101)]] void Register() { hetc_register_back_end(&kBackEnd); }

}  // namespace
}  // namespace solo

extern "C" const solo::Gang* hetc_solo_gang() { return &solo::gang; }
