#include "tests/mock_cuda/machine.h"

#include <link.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

#include "runtime/emu/grid_abi.h"
#include "tests/mock_cuda/mock_cuda.h"

namespace hetc::mock_cuda {
namespace {

struct Search {
  const char* symbol;
  const HetcDeviceKernel* found = nullptr;
};

bool IsLoaded(const dl_phdr_info& object, const void* memory) {
  const uintptr_t offset = reinterpret_cast<uintptr_t>(memory) - object.dlpi_addr;
  for (const Elf64_Phdr& segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
    if (segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_filesz) return true;
  }
  return false;
}

// No call of a driver names the program's tables, so they are known by their looks.
[[clang::no_sanitize("address", "thread", "undefined")]] int SearchObject(dl_phdr_info* object,
                                                                          size_t /*unused*/,
                                                                          void* argument) {
  auto& search = *static_cast<Search*>(argument);
  for (const Elf64_Phdr& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
    const uintptr_t begin = object->dlpi_addr + segment.p_vaddr;
    for (uintptr_t at = (begin + 7) / 8 * 8; at + sizeof(HetcImage) <= begin + segment.p_filesz;
         at += 8) {
      const auto& image = *reinterpret_cast<const HetcImage*>(at);
      if (image.abi_version != kHetcAbiVersion || image.device_type != kHetcDeviceEmu ||
          !IsLoaded(*object, image.arch) || std::strncmp(image.arch, "emu", 3) != 0) {
        continue;
      }
      for (const HetcDeviceKernel& kernel : std::span(image.kernels, image.kernel_count)) {
        if (std::strcmp(kernel.symbol, search.symbol) != 0) continue;
        search.found = &kernel;
        TheMachine().has_wide_warps = std::strcmp(image.arch, kHetcEmuWideArch) == 0;
      }
    }
  }
  return search.found != nullptr ? 1 : 0;
}

}  // namespace

Machine::Machine()
    : version(static_cast<int>(Setting("MOCK_CUDA_VERSION", 13000))),
      memory_bytes(Setting("MOCK_CUDA_MEMORY", int64_t{4} << 30)),
      logs(Setting("MOCK_CUDA_LOG", 0) != 0),
      launches_block(Setting("CUDA_LAUNCH_BLOCKING", 0) != 0) {
  const char* chips = std::getenv("MOCK_CUDA_CHIPS");
  char* rest = const_cast<char*>(chips != nullptr ? chips : "90");
  while (const int chip = static_cast<int>(std::strtol(rest, &rest, 10))) {
    contexts.emplace_back(chip, memory_bytes);
    if (*rest == ',') ++rest;
  }
  const char* failure = std::getenv("MOCK_CUDA_FAIL");
  if (const char* colon = failure != nullptr ? std::strchr(failure, ':') : nullptr) {
    failures[std::string(failure, colon)] = static_cast<int>(std::strtol(colon + 1, nullptr, 10));
  }
}

int Machine::Inject(std::string_view name) {
  static const int64_t call = Setting("MOCK_CUDA_FAIL_CALL", 0);
  if (call == 0) return 0;
  ++calls;
  if (calls < std::abs(call) || (call > 0 && calls > call)) return 0;
  std::fprintf(stderr, "injected: %s\n", std::string(name).c_str());
  return static_cast<int>(Setting("MOCK_CUDA_FAIL_RESULT", 999));
}

const Allocation* Machine::Find(const void* memory, size_t bytes) const {
  const auto* first = static_cast<const char*>(memory);
  auto found = allocations.upper_bound(first);
  if (found == allocations.begin()) return nullptr;
  --found;
  return first + bytes <= found->first + found->second.bytes ? &found->second : nullptr;
}

void Machine::Advance(Stream& stream, uint64_t position) {
  while (stream.done < position) {
    const std::function<void()> work = std::move(stream.work.front());
    stream.work.pop_front();
    ++stream.done;
    if (fault == kSuccess) work();
  }
}

void Machine::Wait(const Event& event) {
  if (event.stream == nullptr || event.stream->done >= event.position) return;
  ++counts["waits"];
  Advance(*event.stream, event.position);
}

void Machine::WaitForAll() {
  for (Context& context : contexts) Wait(EndOf(context.default_stream));
  for (Stream& stream : streams) Wait(EndOf(stream));
}

Result Machine::Poll(const Event& event) {
  constexpr int kPollsForWork = 16;
  if (event.stream == nullptr || event.stream->done >= event.position) return kSuccess;
  if (++event.stream->polls % kPollsForWork == 0) Advance(*event.stream, event.stream->done + 1);
  return kNotReady;
}

Machine& TheMachine() {
  static Machine& machine = *new Machine;
  return machine;
}

int64_t Setting(const char* name, int64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::strtoll(text, nullptr, 10) : otherwise;
}

void Misuse(const char* what) {
  std::fprintf(stderr, "mock cuda: misuse: %s\n", what);
  std::_Exit(125);
}

const HetcDeviceKernel* FindEmulated(const char* symbol) {
  Search search = {symbol};
  dl_iterate_phdr(SearchObject, &search);
  return search.found;
}

}  // namespace hetc::mock_cuda

int64_t mock_cuda_count(const char* name) {
  const std::lock_guard lock(hetc::mock_cuda::TheMachine().mutex);
  return hetc::mock_cuda::TheMachine().counts[name];
}

void mock_cuda_fail(const char* name, int result) {
  const std::lock_guard lock(hetc::mock_cuda::TheMachine().mutex);
  hetc::mock_cuda::TheMachine().failures[name] = result;
}
