#include "runtime/opencl/opencl_device.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>

#include "runtime/error.h"
#include "runtime/opencl/kernel_abi.h"
#include "runtime/opencl/opencl_stream.h"
#include "runtime/opencl/svm.h"

namespace hetc::runtime {
namespace opencl {
namespace {

constexpr int64_t kDefaultHeapBytes = int64_t{128} << 20;

struct ImageParts {
  explicit ImageParts(const HetcImage& image) {
    std::string_view rest(static_cast<const char*>(image.binary), image.binary_bytes);
    const auto take = [&](size_t bytes) {
      const std::string_view part = rest.substr(0, bytes);
      rest.remove_prefix(part.size());
      return part;
    };
    take(sizeof header).copy(reinterpret_cast<char*>(&header), sizeof header);
    spirv = take(header.spirv_bytes);
    data = take(header.data_bytes);
    addresses = take(header.addresses * sizeof(uint64_t));
    reports = rest;
  }

  ImageHeader header = {};
  std::string_view spirv;
  std::string_view data;
  std::string_view addresses;
  std::string_view reports;
};

bool IsCpu(cl_device_id device) {
  return (Property<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
}

// Of "OpenCL 3.0 ...".
int MajorVersion(cl_device_id device) {
  const std::string version = TextProperty(device, CL_DEVICE_VERSION);
  return version.starts_with("OpenCL ") ? static_cast<int>(std::strtol(&version[7], nullptr, 10))
                                        : 0;
}

// What every image needs and the device lacks, or null.
const char* BasicLack(cl_device_id device) {
  if (TextProperty(device, CL_DEVICE_IL_VERSION).find("SPIR-V") == std::string::npos)
    return "SPIR-V";
  if (Property<cl_uint>(device, CL_DEVICE_ADDRESS_BITS) != 64) return "64-bit addresses";
  if (Property<cl_device_svm_capabilities>(device, CL_DEVICE_SVM_CAPABILITIES) == 0) {
    return "shared virtual memory";
  }
  // OpenCL 2 cannot be asked, since it always has them.
  if (MajorVersion(device) >= 3 &&
      !Property<cl_bool>(device, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT)) {
    return "generic addresses";
  }
  return nullptr;
}

class OpenClDevice final : public Device {
 public:
  explicit OpenClDevice(cl_device_id device) : device_(device) {
    const int64_t units = Property<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS);
    info_.name = TextProperty(device, CL_DEVICE_NAME);
    info_.vendor = TextProperty(device, CL_DEVICE_VENDOR);
    info_.driver = TextProperty(device, CL_DEVICE_VERSION);
    info_.arch = "spirv64";
    info_.memory_bytes = Property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    info_.pool_bytes =
        std::min<size_t>(info_.memory_bytes / 4, IsCpu(device) ? 256 << 20 : SIZE_MAX);
    // Each launch after an allocation names all of them to the driver, so they should be few.
    info_.slab_bytes = 2 << 20;
    // Some devices count a launch's threads in 32 bits.
    info_.grid = {.warp_size = kWarpSize,
                  .resident_threads = units * 1024,
                  .resident_gangs = units * 16,
                  .default_gangs = int64_t{1} << 20,
                  .gangs = {int64_t{1} << 21, UINT16_MAX, UINT16_MAX},
                  .scratch_bytes = static_cast<int64_t>(info_.memory_bytes / 16)};
  }

  void Start(const HetcSite* site) override {
    std::call_once(started_, [&] { svm_.emplace(site, device_); });
  }

  void* Allocate(const HetcSite* site, size_t bytes) override { return svm_->Allocate(bytes); }
  void Free(void* memory, size_t bytes) override { svm_->Free(memory); }
  size_t FreeBytes() override { return svm_->FreeBytes(); }

  void* AllocateManaged(size_t bytes) override {
    const auto kinds = Property<cl_device_svm_capabilities>(device_, CL_DEVICE_SVM_CAPABILITIES);
    if ((kinds & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) == 0) return nullptr;
    return svm_->Allocate(bytes, /*is_managed=*/true);
  }
  void FreeManaged(void* memory, size_t bytes) override { svm_->Free(memory); }

  std::unique_ptr<Stream> NewStream(const HetcSite* site, bool asynchronous) override {
    return opencl::NewStream(site, *svm_, asynchronous);
  }

  // If the device is chosen in spite of a lack, Load names that.
  int Suitability(const HetcImage& image) const override {
    return IsCpu(device_) || Lack(ImageParts(image)) != nullptr ? 1 : kOpenClAccelerates;
  }

  LoadedKernel Load(const HetcImage& image, const HetcDeviceKernel& code) override {
    const HetcSite* site = &code.kernel->site;
    const ImageParts parts(image);
    const std::lock_guard lock(mutex_);
    Program& program = programs_[&image];
    if (program.handle == nullptr) program = {Build(site, parts), Upload(site, parts)};
    const size_t index = &code - image.kernels;
    Kernel& kernel = kernels_.emplace_back();
    cl_int result = CL_SUCCESS;
    kernel.handle =
        api.clCreateKernel(program.handle, (kEntryPrefix + std::to_string(index)).c_str(), &result);
    Check(result, site, "finding the kernel");
    kernel.data = program.data;
    kernel.reports = parts.reports[index] != 0;
    size_t max_threads = 0;
    Check(api.clGetKernelWorkGroupInfo(kernel.handle, device_, CL_KERNEL_WORK_GROUP_SIZE,
                                       sizeof max_threads, &max_threads, nullptr),
          site, "reading the kernel's limits");
    const auto extents = Property<std::array<size_t, 3>>(device_, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    if (extents[0] != 0) max_threads = std::min({max_threads, extents[0], extents[1]});
    return {&code, &kernel, static_cast<int64_t>(max_threads)};
  }

  // The driver may be gone by now, so the program is not released.
  void Forget(const HetcImage& image) override {
    const std::lock_guard lock(mutex_);
    programs_.erase(&image);
  }

 private:
  struct Program {
    cl_program handle = nullptr;
    void* data = nullptr;
  };

  // What the image needs and the device lacks, or null.
  const char* Lack(const ImageParts& parts) const {
    const std::string extensions = TextProperty(device_, CL_DEVICE_EXTENSIONS);
    if ((parts.header.needs & kNeedsDoubles) != 0 &&
        Property<cl_device_fp_config>(device_, CL_DEVICE_DOUBLE_FP_CONFIG) == 0) {
      return "double precision (cl_khr_fp64)";
    }
    if ((parts.header.needs & kNeedsWideAtomics) != 0 &&
        (extensions.find("cl_khr_int64_base_atomics") == std::string::npos ||
         extensions.find("cl_khr_int64_extended_atomics") == std::string::npos)) {
      return "64-bit atomics (cl_khr_int64_base_atomics and cl_khr_int64_extended_atomics)";
    }
    return nullptr;
  }

  cl_program Build(const HetcSite* site, const ImageParts& parts) const {
    const auto fail = [&](const std::string& cause) {
      Fail(site, acc_error_device_init, "cannot load the code for spirv64 on '%s' with %s: %s",
           info_.name.c_str(), info_.driver.c_str(), cause.c_str());
    };
    if (const char* lack = Lack(parts)) fail(Format("it needs %s, which the device lacks", lack));
    cl_int result = CL_SUCCESS;
    cl_program program =
        api.clCreateProgramWithIL(svm_->context(), parts.spirv.data(), parts.spirv.size(), &result);
    if (result != CL_SUCCESS) fail(Explain(result));
    cl_device_fp_config floats = 0;
    Check(api.clGetDeviceInfo(device_, CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats, nullptr),
          site, "querying the device");
    const bool can_round = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    result = api.clBuildProgram(program, 1, &device_,
                                can_round ? "-cl-fp32-correctly-rounded-divide-sqrt" : "", nullptr,
                                nullptr);
    if (result == CL_SUCCESS) return program;
    const std::string log = Text([&](size_t bytes, void* text, size_t* size) {
      return api.clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, bytes, text, size);
    });
    fail(Explain(result) + (log.empty() ? "" : "\n") + log);
    return nullptr;
  }

  void* Upload(const HetcSite* site, const ImageParts& parts) {
    std::string data(parts.data);
    void* device = svm_->Require(site, data.size(), "the kernels' constants");
    for (size_t i = 0; i < parts.header.addresses; ++i) {
      uint64_t offset = 0;
      uint64_t address = 0;
      std::memcpy(&offset, &parts.addresses[i * sizeof offset], sizeof offset);
      std::memcpy(&address, &data[offset], sizeof address);
      address += reinterpret_cast<uintptr_t>(device);
      std::memcpy(&data[offset], &address, sizeof address);
    }
    if ((parts.header.needs & kNeedsHeap) != 0 && heap_ == nullptr) MakeHeap(site);
    const DataHeader header = {heap_};
    std::memcpy(data.data(), &header, sizeof header);
    svm_->Write(site, device, data.data(), data.size());
    return device;
  }

  void MakeHeap(const HetcSite* site) {
    const int64_t usual = std::min<int64_t>(kDefaultHeapBytes, info_.memory_bytes / 8);
    const Heap empty = {static_cast<uint64_t>(
        IntegerFromEnvironment("HETC_OPENCL_HEAP_BYTES", 0, int64_t{1} << 39).value_or(usual))};
    heap_ =
        static_cast<Heap*>(svm_->Require(site, sizeof empty + empty.bytes, "the kernels' heap"));
    svm_->Write(site, heap_, &empty, sizeof empty);
  }

  cl_device_id device_;
  std::once_flag started_;
  std::optional<Svm> svm_;
  std::mutex mutex_;
  std::map<const HetcImage*, Program> programs_;
  std::deque<Kernel> kernels_;
  Heap* heap_ = nullptr;
};

// Takes a function with the last three parameters of clGetPlatformIDs.
template <typename Id, typename Get>
std::vector<Id> List(Get get) {
  cl_uint count = 0;
  if (get(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  if (get(count, ids.data(), nullptr) != CL_SUCCESS) ids.clear();
  return ids;
}

std::vector<cl_device_id> AllDevices() {
  std::vector<cl_device_id> all;
  std::vector<cl_device_id> cpus;
  for (cl_platform_id platform : List<cl_platform_id>(api.clGetPlatformIDs)) {
    const auto own = List<cl_device_id>([&](cl_uint most, cl_device_id* ids, cl_uint* count) {
      return api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, most, ids, count);
    });
    for (cl_device_id device : own) (IsCpu(device) ? cpus : all).push_back(device);
  }
  all.insert(all.end(), cpus.begin(), cpus.end());
  return all;
}

}  // namespace
}  // namespace opencl

std::vector<std::unique_ptr<Device>> FindOpenClDevices(std::string& why_none) {
  std::vector<std::unique_ptr<Device>> devices;
  why_none = opencl::Open();
  if (!why_none.empty()) return devices;
  for (cl_device_id device : opencl::AllDevices()) {
    if (const char* lack = opencl::BasicLack(device)) {
      why_none += Format("%s'%s' with %s lacks %s", why_none.empty() ? "" : ", and ",
                         opencl::TextProperty(device, CL_DEVICE_NAME).c_str(),
                         opencl::TextProperty(device, CL_DEVICE_VERSION).c_str(), lack);
    } else {
      devices.push_back(std::make_unique<opencl::OpenClDevice>(device));
    }
  }
  if (!devices.empty()) why_none.clear();
  if (devices.empty() && why_none.empty()) why_none = "OpenCL finds no device";
  return devices;
}

}  // namespace hetc::runtime
