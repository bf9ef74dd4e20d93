#include "tests/mock_hip/code_object.h"

#include <elf.h>

#include <cstring>
#include <span>

#include "llvm/BinaryFormat/AMDGPUMetadataVerifier.h"
#include "llvm/BinaryFormat/MsgPackDocument.h"
#include "tests/mock_cuda/machine.h"

namespace hetc::mock_hip {
namespace {

constexpr uint64_t kGroupSegmentBytes = uint64_t{64} << 10;
constexpr uint64_t kHipsOwnStackBytes = 1024;
constexpr uint32_t kMetadataNote = 32;
constexpr int kHsaAbi = 64;

void Require(bool holds, const char* otherwise) {
  if (!holds) mock_cuda::Misuse(otherwise);
}

llvm::StringRef MetadataOf(const Elf64_Ehdr& elf) {
  const auto* file = reinterpret_cast<const char*>(&elf);
  for (const Elf64_Phdr& segment :
       std::span(reinterpret_cast<const Elf64_Phdr*>(file + elf.e_phoff), elf.e_phnum)) {
    const auto* note = reinterpret_cast<const Elf64_Nhdr*>(file + segment.p_offset);
    if (segment.p_type != PT_NOTE || note->n_type != kMetadataNote) continue;
    return {file + segment.p_offset + sizeof *note + size_t{note->n_namesz + 3} / 4 * 4,
            note->n_descsz};
  }
  mock_cuda::Misuse("a code object has no metadata");
}

Kernel ReadKernel(llvm::msgpack::MapDocNode& facts) {
  Kernel kernel = {.wavefront_size = facts[".wavefront_size"].getUInt(),
                   .max_threads = facts[".max_flat_workgroup_size"].getUInt(),
                   .fixed_shared_bytes = facts[".group_segment_fixed_size"].getUInt()};
  const auto stack = facts.find(".uses_dynamic_stack");
  kernel.has_dynamic_stack = stack != facts.end() && stack->second.getBool();
  uint64_t end = 0;
  for (llvm::msgpack::DocNode& node : facts[".args"].getArray()) {
    llvm::msgpack::MapDocNode& argument = node.getMap();
    const llvm::StringRef kind = argument[".value_kind"].getString();
    const uint64_t offset = argument[".offset"].getUInt();
    if (end == 0) {
      Require(kind == "by_value" && offset == 0, "a kernel does not start with a block of bytes");
      kernel.parameter_bytes = argument[".size"].getUInt();
    } else {
      Require(kind.starts_with("hidden_") && offset >= end, "a kernel has a second parameter");
      // Its printf goes by hostcall.
      Require(kind != "hidden_printf_buffer", "a kernel wants a buffer for printf");
    }
    kernel.has_dynamic_shared |= kind == "hidden_dynamic_lds_size";
    end = offset + argument[".size"].getUInt();
  }
  Require(end <= facts[".kernarg_segment_size"].getUInt() &&
              facts[".kernarg_segment_align"].getUInt() >= 8,
          "the arguments do not fit the kernarg segment");
  return kernel;
}

}  // namespace

CodeObject::CodeObject(const void* image) {
  Require(reinterpret_cast<uintptr_t>(image) % 8 == 0, "a code object is not aligned");
  const auto& elf = *static_cast<const Elf64_Ehdr*>(image);
  Require(std::memcmp(elf.e_ident, ELFMAG, SELFMAG) == 0 && elf.e_machine == EM_AMDGPU &&
              elf.e_type == ET_DYN && elf.e_ident[EI_OSABI] == kHsaAbi,
          "an image is no linked code object");
  version = elf.e_ident[EI_ABIVERSION] + 2;
  llvm::msgpack::Document metadata;
  Require(metadata.readFromBlob(MetadataOf(elf), /*Multi=*/false) &&
              llvm::AMDGPU::HSAMD::V3::MetadataVerifier(/*Strict=*/true).verify(metadata.getRoot()),
          "a code object's metadata is invalid");
  llvm::msgpack::MapDocNode& root = metadata.getRoot().getMap();
  target_id = root["amdhsa.target"].getString().split("--").second;
  for (llvm::msgpack::DocNode& node : root["amdhsa.kernels"].getArray()) {
    kernels[node.getMap()[".name"].getString().str()] = ReadKernel(node.getMap());
  }
}

void Kernel::Check(const Launch& launch) const {
  const uint64_t threads = launch.threads[0] * launch.threads[1] * launch.threads[2];
  Require(launch.parameter_bytes == parameter_bytes,
          "the parameter has another size in the kernel");
  Require(threads <= max_threads, "a workgroup is larger than the kernel allows");
  Require(threads == 1 || threads % wavefront_size == 0, "a workgroup is not whole wavefronts");
  Require(fixed_shared_bytes + launch.shared_bytes <= kGroupSegmentBytes,
          "the group segment is too large");
  Require(!has_dynamic_shared || launch.shared_bytes > 0, "a kernel gets no shared memory");
  Require(!has_dynamic_stack || launch.stack_bytes != kHipsOwnStackBytes,
          "no stack is set for a kernel that cannot size its own");
  for (int i = 0; i < 3; ++i) {
    Require(launch.blocks[i] * launch.threads[i] <= UINT32_MAX, "a grid has 2^32 threads in a row");
  }
}

}  // namespace hetc::mock_hip
