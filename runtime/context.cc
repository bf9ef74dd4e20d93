#include "runtime/context.h"

#include <deque>
#include <utility>
#include <vector>

#include "runtime/device_types.h"
#include "runtime/error.h"
#include "runtime/events.h"
#include "runtime/fork.h"
#include "runtime/immortal.h"

namespace hetc::runtime {
namespace {

struct Declaration {
  HetcSite site;
  std::vector<HetcOperand> operands;
  std::vector<std::vector<HetcDimension>> dimensions;  // What the operands point to.
};

struct Declarations {
  // Copies its operands, which another thread may clear.
  const Declaration* At(size_t index, std::vector<HetcOperand>& operands) {
    const std::lock_guard lock(mutex);
    if (index >= all.size()) return nullptr;
    operands = all[index].operands;
    return &all[index];
  }

  Mutex mutex;
  std::deque<Declaration> all;
};

}  // namespace

void DeclareData(const HetcSite* site, std::span<const HetcOperand> operands) {
  Declaration declaration = {site != nullptr ? *site : HetcSite{}};
  for (HetcOperand operand : operands) {
    operand.dimensions =
        declaration.dimensions.emplace_back(operand.dimensions, operand.dimensions + operand.rank)
            .data();
    declaration.operands.push_back(operand);
  }
  Declarations& declarations = Immortal<Declarations>();
  const std::lock_guard lock(declarations.mutex);
  declarations.all.push_back(std::move(declaration));
}

void ForgetDeclaredData(const Library& library) {
  Declarations& declarations = Immortal<Declarations>();
  const std::lock_guard lock(declarations.mutex);
  // Contexts count the declarations, so none leaves its place.
  for (Declaration& declaration : declarations.all) {
    std::erase_if(declaration.operands, [&](const HetcOperand& operand) {
      return library.Holds(declaration.site.file) || library.Holds(operand.base);
    });
  }
}

Context::Context(int32_t type, int number, std::unique_ptr<Device> device)
    : type_(type),
      number_(number),
      is_gpu_(DeviceTypes()[SlotOf(type)].is_gpu),
      device_(std::move(device)),
      queues_(this, type, number, *device_, at_fork()),
      pool_(*device_, queues_, at_fork()),
      data_(device_->info().shares_memory, pool_, at_fork()),
      mutex_(at_fork()) {}

void Context::FailAsParents(const HetcSite* site) const {
  Fail(site, acc_error_device_unavailable,
       "device %s:%d cannot be used in the child of a fork, because the parent has opened its "
       "driver; fork before the first OpenACC directive or routine, or let the child choose a CPU "
       "device with acc_set_device_type",
       DeviceTypeName(type_), number_);
}

void Context::StartOnce(const HetcSite* site) {
  RequireOwn(site);
  StartEvents();
  const std::lock_guard lock(mutex_);
  if (usable_) return;
  usable_ = true;
  {
    const EventScope event(acc_ev_device_init_start,
                           queues_.synchronous().OriginAt(site, acc_construct_init));
    device_->Start(site);
    queues_.Start(site);
  }
  MapDeclaredData();
  started_.store(true, std::memory_order_release);
}

void Context::ShutDown(const HetcSite* site) {
  if (IsParents()) return;
  const std::lock_guard lock(mutex_);
  if (!started()) return;
  const EventScope event(acc_ev_device_shutdown_start,
                         queues_.synchronous().OriginAt(site, acc_construct_shutdown));
  queues_.Drain(site);
  data_.Clear();
  pool_.Trim(site);
  mapped_declarations_ = 0;
  usable_ = false;
  started_ = false;
}

void Context::MapDeclaredData() {
  if (IsParents()) return;
  const std::lock_guard lock(mutex_);
  if (!usable_ || device_->info().shares_memory) return;
  std::vector<HetcOperand> operands;
  while (const Declaration* declaration =
             Immortal<Declarations>().At(mapped_declarations_, operands)) {
    ++mapped_declarations_;
    if (!operands.empty()) data_.Enter(&declaration->site, queues_.synchronous(), operands);
  }
}

void Context::Outlive(const Library& library) {
  if (IsParents()) return;
  const std::lock_guard lock(mutex_);
  data_.Outlive(library);
}

}  // namespace hetc::runtime
