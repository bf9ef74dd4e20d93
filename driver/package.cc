#include "driver/package.h"

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "driver/offload_binary.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

using Fields = std::vector<std::pair<llvm::StringRef, std::string>>;

// A change to what a stored field means raises it. A new optional field does not.
constexpr llvm::StringLiteral kVersion = "1";
constexpr unsigned kHighestOptimization = 3;

struct ListField {
  llvm::StringLiteral key;
  std::vector<std::string> Package::* member;
};

constexpr std::array kListFields = {
    ListField{"kinds", &Package::kinds},
    ListField{"arch", &Package::archs},
    ListField{"linked", &Package::linked},
    ListField{"runtimes", &Package::runtimes},
};

Fields HashedFields(const Package& package) {
  Fields fields = {
      {"source", package.source},
      {"optimization", llvm::utostr(package.optimization_level)},
      {"kernels", package.has_kernels ? "1" : "0"},
  };
  for (const ListField& list : kListFields) {
    fields.emplace_back(list.key, llvm::join(package.*list.member, ","));
  }
  // Absent where they are empty, so that a package without them keeps its id.
  if (!package.devices.empty()) fields.emplace_back("devices", llvm::join(package.devices, ","));
  if (!package.unit.empty()) fields.emplace_back("unit", package.unit);
  return fields;
}

std::vector<std::string> SplitList(llvm::StringRef list) {
  std::vector<std::string> items;
  for (llvm::StringRef item : llvm::split(list, ',')) {
    if (!item.empty()) items.push_back(item.str());
  }
  return items;
}

Package ToPackage(const OffloadBinary& contents) {
  Package package = {.source = contents.fields.lookup("source").str(),
                     .has_kernels = contents.fields.lookup("kernels") == "1",
                     .bitcode = contents.image.str(),
                     .devices = SplitList(contents.fields.lookup("devices")),
                     .unit = contents.fields.lookup("unit").str(),
                     .file = contents.fields.lookup("file").str()};
  llvm::to_integer(contents.fields.lookup("optimization"), package.optimization_level);
  for (const ListField& list : kListFields) {
    package.*list.member = SplitList(contents.fields.lookup(list.key));
  }
  return package;
}

}  // namespace

uint64_t Package::Id() const {
  std::string text = llvm::utohexstr(llvm::xxh3_64bits(bitcode));
  for (const auto& [key, value] : HashedFields(*this)) text.append("\n").append(value);
  return llvm::xxh3_64bits(text);
}

std::string Package::DeviceLinkSymbol() const {
  return "link_with_hetc_or_add_the_object_from_hetc_device_link_" + llvm::utohexstr(Id());
}

std::string SerializePackage(const Package& package) {
  Fields fields = HashedFields(package);
  fields.emplace_back("hetc", kVersion);
  fields.emplace_back("id", llvm::utohexstr(package.Id()));
  fields.emplace_back("file", package.file);

  OffloadBinary binary = {.image = package.bitcode};
  for (const auto& [key, value] : fields) binary.fields[key] = value;
  return WriteOffloadBinary(binary);
}

absl::StatusOr<std::vector<Package>> ParsePackages(llvm::StringRef bytes, llvm::StringRef file) {
  HETC_ASSIGN_OR_RETURN(binaries, ReadOffloadBinaries(bytes, file));
  std::vector<Package> packages;
  for (const OffloadBinary& binary : binaries) {
    if (!binary.fields.contains("hetc")) return DamagedDeviceCode(file);
    if (const llvm::StringRef version = binary.fields.lookup("hetc"); version != kVersion) {
      return plugins::Failure("the device code in '" + file + "' has format " + version +
                              " and this hetc reads format " + kVersion + "; compile it again");
    }
    Package& package = packages.emplace_back(ToPackage(binary));
    if (binary.fields.lookup("id") != llvm::utohexstr(package.Id()) ||
        package.optimization_level > kHighestOptimization) {
      return DamagedDeviceCode(file);
    }
    if (package.file.empty()) package.file = file;
  }
  return packages;
}

}  // namespace hetc::driver
