#include "openacc/device_types.h"

#include <utility>

namespace hetc::openacc {
namespace {

constexpr std::pair<HetcDeviceType, DeviceType> kNamedDevices[] = {
    {kHetcDeviceHost, DeviceType::Host},
    {kHetcDeviceMulticore, DeviceType::Multicore},
    {kHetcDeviceNvidia, DeviceType::Nvidia},
    {kHetcDeviceRadeon, DeviceType::Radeon},
};

bool Names(mlir::Operation* construct, DeviceType device) {
  const mlir::Attribute wanted = mlir::acc::DeviceTypeAttr::get(construct->getContext(), device);
  return llvm::any_of(construct->getAttrDictionary(), [&](mlir::NamedAttribute attribute) {
    auto list = mlir::dyn_cast<mlir::ArrayAttr>(attribute.getValue());
    return list && llvm::is_contained(list, wanted);
  });
}

}  // namespace

DeviceType GroupFor(mlir::Operation* construct, DeviceType device,
                    llvm::function_ref<bool(DeviceType)> has_clause) {
  if (has_clause(device)) return device;
  if (Names(construct, device)) return DeviceType::None;
  for (const DeviceType any : {DeviceType::Star, DeviceType::Default}) {
    if (has_clause(any)) return any;
  }
  return DeviceType::None;
}

mlir::Value EmitClauseValue(Emitter& emitter, mlir::Operation* construct, int64_t absent,
                            llvm::function_ref<mlir::Value(DeviceType)> value_in) {
  auto has_clause = [&](DeviceType group) { return static_cast<bool>(value_in(group)); };
  auto emit = [&](DeviceType group) {
    const mlir::Value value = value_in(group);
    return value ? emitter.Resize(value) : emitter.Integer(absent);
  };
  const DeviceType usual = GroupFor(construct, DeviceType::Star, has_clause);
  mlir::Value result = emit(usual);
  mlir::Value current;
  for (const auto& [number, device] : kNamedDevices) {
    const DeviceType group = GroupFor(construct, device, has_clause);
    if (group == usual) continue;
    if (!current) current = emitter.Call("hetc_device_type", emitter.getI32Type(), emitter.Site());
    const mlir::Value matches = mlir::LLVM::ICmpOp::create(emitter, mlir::LLVM::ICmpPredicate::eq,
                                                           current, emitter.Integer(number, 32));
    result = mlir::LLVM::SelectOp::create(emitter, matches, emit(group), result);
  }
  return result;
}

HetcDeviceType RuntimeDeviceType(DeviceType device) {
  for (const auto& [number, named] : kNamedDevices) {
    if (named == device) return number;
  }
  return kHetcDeviceDefault;
}

}  // namespace hetc::openacc
