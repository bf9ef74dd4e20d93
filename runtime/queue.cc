#include "runtime/queue.h"

#include <utility>

#include "runtime/context.h"

namespace {

struct OpenConstruct {
  const HetcQueue* queue;
  const HetcOperand* operands;
};

struct RunningChain {
  const HetcQueue* queue;
  const HetcSite* site;
};

constinit thread_local OpenConstruct open_construct = {};
constinit thread_local RunningChain running_chain = {};

std::shared_ptr<hetc::runtime::Marker> MarkForWait(HetcQueue& queue) {
  queue.reads_upload_in_place = false;
  return queue.stream->Mark();
}

}  // namespace

void HetcQueue::SettleOnlyAtExitOf(const HetcOperand* operands) const {
  // Tools time each step by itself.
  if (async == kHetcAsyncSync && open_construct.queue == nullptr &&
      !hetc::runtime::events_watched) {
    open_construct = {this, operands};
  }
}

bool HetcQueue::IsSettledLater() const { return open_construct.queue == this; }

void HetcQueue::NoteExitOf(const HetcOperand* operands) const {
  if (open_construct.operands == operands) open_construct = {};
}

void HetcQueue::SettleWithChain(const HetcSite* site) const {
  if (async != kHetcAsyncSync || hetc::runtime::events_watched) return Settle(site);
  running_chain = {this, site};
}

void HetcQueue::FollowChain() const {
  if (running_chain.queue != this) hetc::runtime::SettleChain();
}

void HetcQueue::AwaitOthers(const HetcSite* site) const {
  if (async == kHetcAsyncSync) context->queues().Drain(site);
}

void HetcQueue::AwaitSynchronous(const HetcSite* site) const {
  if (async != kHetcAsyncSync) context->queues().synchronous().Settle(site);
}

namespace hetc::runtime {

void SettleChain() {
  if (running_chain.queue == nullptr) return;
  std::exchange(running_chain.queue, nullptr)->Settle(running_chain.site);
}

void SettleChainFor(const void* host) {
  if (running_chain.queue != nullptr && running_chain.queue->stream->MayReach(host)) SettleChain();
}

void QueueSet::Start(const HetcSite* site) {
  if (synchronous_.stream == nullptr) synchronous_.stream = device_.NewStream(site, false);
}

HetcQueue& QueueSet::Get(const HetcSite* site, int64_t async) {
  if (async == kHetcAsyncSync) return synchronous_;
  const std::lock_guard lock(mutex_);
  if (const auto found = numbered_.find(async); found != numbered_.end()) return found->second;
  has_numbered_ = true;
  return numbered_
      .try_emplace(async, synchronous_.context, synchronous_.device_type,
                   synchronous_.device_number, async, device_.NewStream(site, true))
      .first->second;
}

std::shared_ptr<Marker> QueueSet::Mark(int64_t async) {
  const std::lock_guard lock(mutex_);
  const auto found = numbered_.find(async);
  return found == numbered_.end() ? nullptr : MarkForWait(found->second);
}

Markers QueueSet::MarkAll() { return MarkEach(MarkForWait); }

Markers QueueSet::MarkUnnoticed() {
  return MarkEach([](HetcQueue& queue) { return queue.stream->Mark(); });
}

Markers QueueSet::MarkEach(std::shared_ptr<Marker> (*mark)(HetcQueue& queue)) {
  if (!has_numbered_) return {};
  const std::lock_guard lock(mutex_);
  Markers markers;
  for (auto& [async, queue] : numbered_) {
    if (auto marker = mark(queue)) markers.push_back(std::move(marker));
  }
  return markers;
}

void QueueSet::Drain(const HetcSite* site) {
  if (!has_numbered_) return;
  for (const auto& marker : MarkAll()) marker->Wait(site);
  // Lets the streams see that they are idle, so that the child of a fork need not ask a driver.
  MarkAll();
}

}  // namespace hetc::runtime
