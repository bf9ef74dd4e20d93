// The actions that link what device passes have made: for each kind, one for each arch and one that
// registers their images with the kind's runtime.

#include <string>
#include <utility>
#include <vector>

#include "driver/jobs.h"
#include "driver/planning.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"
#include "plugins/device_passes.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

using plugins::Failure;

class ImageLinkPlanner {
 public:
  ImageLinkPlanner(Planning& planning, const plugins::OffloadKind& kind, ActionId gather,
                   const std::string& images, const Words& libraries)
      : planning_(planning), kind_(kind), gather_(gather), images_(images), libraries_(libraries) {}

  // Returns the host object, or the last of the results of a link for the devices only.
  absl::StatusOr<Planning::Object> Plan() {
    HETC_ASSIGN_OR_RETURN(archs, ChooseArchs());
    const bool wants_ir = planning_.links_devices_only && planning_.invocation.Has("-emit-llvm");
    const bool has_fat_binary = !kind_.Passes()->FatBinarySection().empty();
    if (planning_.links_devices_only &&
        (wants_ir || !has_fat_binary ||
         !planning_.invocation.Flag("--gpu-bundle-output", "--no-gpu-bundle-output", true))) {
      return PlanResults(archs, wants_ir);
    }
    Action all = {.phase = "register", .type = "object", .kind = kind_.Name().str()};
    Words images;
    for (const std::string& arch : archs) {
      images.push_back(planning_.scratch.folder() + "/" + all.kind + "-" + arch + ".images");
      all.inputs.push_back(AddLink(arch, "", images.back()));
    }
    const std::string prefix = planning_.LinkPrefix(all.kind);
    std::string output = prefix + ".o";
    if (planning_.links_devices_only) {
      all.phase = all.type = "fat-binary";
      output = planning_.output.value_or(
          llvm::sys::path::filename(FirstInput()).str() + "-" + all.kind + "-" +
          Triple(archs.front()) +
          planning_.registry.FindToolchain(kind_, archs.front())->FatBinarySuffix());
    }
    all.commands = {EndJob(planning_.JobWithOptions(kRegisterJob, {}), prefix,
                           planning_.links_devices_only ? all.type : "", output, images)};
    return Planning::Object{planning_.graph.Add(std::move(all)), output};
  }

 private:
  bool Serves(const std::string& compiled, const std::string& linked) const {
    return planning_.registry.FindToolchain(kind_, linked)->Serves(compiled, linked);
  }

  // Those that the command names, if it names any that there is code for. Else those of the code,
  // less any whose code serves a more particular one.
  absl::StatusOr<Words> ChooseArchs() {
    const NameSet& built = planning_.devices[kind_.Name().str()].relocatable;
    Words archs = planning_.registry.ArchsFor(kind_, planning_.requested_archs);
    llvm::erase_if(archs, [&](const std::string& arch) {
      return llvm::none_of(built, [&](const std::string& one) { return Serves(one, arch); });
    });
    if (archs.empty()) {
      llvm::copy_if(built, std::back_inserter(archs), [&](const std::string& one) {
        return llvm::none_of(
            built, [&](const std::string& arch) { return arch != one && Serves(one, arch); });
      });
    }
    planning_.used_archs.insert_range(archs);
    HETC_RETURN_IF_ERROR(CheckOneTarget(planning_, kind_, archs));
    return planning_.registry.ResolveArchs(archs);
  }

  absl::StatusOr<Planning::Object> PlanResults(const Words& archs, bool wants_ir) {
    if (planning_.output && archs.size() > 1) {
      return Failure("cannot specify -o when generating multiple output files");
    }
    Planning::Object last;
    for (const std::string& arch : archs) {
      last.path = planning_.output.value_or(llvm::sys::path::stem(FirstInput()).str() + "-" +
                                            kind_.Name().str() + "-" + Triple(arch) + "-" + arch +
                                            (wants_ir ? ".bc" : ".out"));
      last.action = AddLink(arch, wants_ir ? plugins::kBitcodeType.str() : "image", last.path);
    }
    return last;
  }

  ActionId AddLink(const std::string& arch, const std::string& result, const std::string& output) {
    Command job = planning_.JobWithOptions(kImageLinkJob, arch);
    for (const std::string& library : libraries_) job.words.push_back("--job-library=" + library);
    const std::string prefix = planning_.LinkPrefix(kind_.Name().str() + "-" + arch);
    return planning_.graph.Add({.phase = "device-link",
                                .inputs = {gather_},
                                .type = result.empty() ? "image" : result,
                                .kind = kind_.Name().str(),
                                .arch = arch,
                                .commands = {EndJob(job, prefix, result, output, {images_})}});
  }

  Command EndJob(Command job, const std::string& prefix, const std::string& result,
                 const std::string& output, const Words& inputs) const {
    llvm::append_values(job.words, "--job-kind=" + kind_.Name().str(), "--job-prefix=" + prefix);
    if (!result.empty()) job.words.push_back("--job-result=" + result);
    llvm::append_values(job.words, "-o", output, "--");
    llvm::append_range(job.words, inputs);
    job.outputs = {output};
    return job;
  }

  std::string Triple(const std::string& arch) const {
    return planning_.registry.FindToolchain(kind_, arch)->Describe(arch).triple;
  }

  llvm::StringRef FirstInput() const {
    for (const Argument& argument : planning_.command.arguments) {
      if (argument.name.empty()) return argument.value;
    }
    return "a";
  }

  Planning& planning_;
  const plugins::OffloadKind& kind_;
  const ActionId gather_;
  const std::string& images_;
  const Words& libraries_;
};

}  // namespace

absl::StatusOr<std::vector<Planning::Object>> PlanImageLinks(Planning& planning, ActionId gather,
                                                             const std::string& images,
                                                             const Words& libraries) {
  std::vector<Planning::Object> objects;
  for (const auto& [name, devices] : planning.devices) {
    if (devices.relocatable.empty()) continue;
    HETC_ASSIGN_OR_RETURN(object, ImageLinkPlanner(planning, *planning.registry.FindKind(name),
                                                   gather, images, libraries)
                                      .Plan());
    objects.push_back(object);
  }
  if (objects.empty())
    return Failure("no input has relocatable device code; compile with -fgpu-rdc");
  return objects;
}

}  // namespace hetc::driver
