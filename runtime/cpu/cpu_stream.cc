#include "runtime/cpu/cpu_stream.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstring>
#include <list>
#include <mutex>
#include <utility>
#include <variant>
#include <vector>

#include "runtime/cpu/machine.h"
#include "runtime/cpu/running_kernel.h"
#include "runtime/fork.h"

namespace hetc::runtime {
namespace {

void CopyRows(const Transfer& transfer) {
  for (size_t row = 0; row < transfer.rows; ++row) {
    std::memmove(static_cast<char*>(transfer.to) + row * transfer.pitch,
                 static_cast<const char*>(transfer.from) + row * transfer.pitch, transfer.bytes);
  }
}

class ImmediateStream final : public Stream {
 public:
  explicit ImmediateStream(Executor execute) : execute_(execute) {}

  void Copy(const HetcSite* site, const Transfer& transfer) override { CopyRows(transfer); }
  void Send(const HetcSite* site, void* device, const void* host, size_t bytes) override {
    std::memcpy(device, host, bytes);
  }
  void Zero(const HetcSite* site, void* device, size_t bytes) override {
    std::memset(device, 0, bytes);
  }
  void Run(const Launch& launch) override { execute_(launch); }
  std::shared_ptr<Marker> Mark() override { return nullptr; }
  void After(const HetcSite* site, std::shared_ptr<Marker> marker) override { marker->Wait(site); }
  void Synchronize(const HetcSite* site) override {}

 private:
  Executor execute_;
};

using Time = std::chrono::steady_clock::time_point;

// Work that waits for its turn, with a copy of the bytes that it reads from its sender's memory.
struct Task {
  struct Send {
    void* device;
  };
  struct Zero {
    void* device;
    size_t bytes;
  };
  struct Run {
    Executor execute;
    Launch launch;
  };
  using Work =
      std::variant<Transfer, Send, Zero, Run, std::shared_ptr<Marker>, std::shared_ptr<Time>>;

  void Do(const Transfer& transfer) const { CopyRows(transfer); }
  void Do(const Send& send) const { std::memcpy(send.device, data.data(), data.size()); }
  void Do(const Zero& zero) const { std::memset(zero.device, 0, zero.bytes); }
  void Do(Run run) const {
    run.launch.parameter = data.data();
    run.execute(run.launch);
  }
  void Do(const std::shared_ptr<Marker>& marker) const { marker->Wait(nullptr); }
  void Do(const std::shared_ptr<Time>& time) const { *time = Time::clock::now(); }

  Work work;
  std::vector<char> data;
};

std::atomic<int> thread_count;

// Tasks in order. Its thread starts when there is work, and ends after a while without any.
class Worker : public std::enable_shared_from_this<Worker> {
 public:
  bool InThisProcess() const { return fork_depth_ == fork_depth; }
  uint64_t submitted() const { return submitted_; }
  bool Finished(uint64_t tasks) const { return finished_ >= tasks || !InThisProcess(); }

  void Submit(Task::Work work, const void* data = nullptr, size_t bytes = 0) {
    std::unique_lock lock(mutex_);
    if (spare_.empty()) spare_.emplace_back();
    spare_.front().work = std::move(work);
    spare_.front().data.assign(static_cast<const char*>(data),
                               static_cast<const char*>(data) + bytes);
    tasks_.splice(tasks_.end(), spare_, spare_.begin());
    const uint64_t tasks = ++submitted_;
    const bool may_wait = running_kernel.device_type == 0;
    if (self_ != nullptr) {
      has_tasks_.notify_one();
      if (may_wait && tasks - finished_ > kMostTasks) Await(tasks - kMostTasks / 2, lock);
    } else if (may_wait && thread_count >= kMostThreads) {
      Await(tasks, lock);
    } else {
      ++thread_count;
      self_ = shared_from_this();
      StartThread(Serve, this);
    }
  }

  void Await(uint64_t tasks) {
    if (Finished(tasks)) return;
    std::unique_lock lock(mutex_);
    Await(tasks, lock);
  }

 private:
  static void* Serve(void* worker) {
    static_cast<Worker*>(worker)->RunTasks();
    return nullptr;
  }

  bool CanStartTask() const { return !tasks_.empty() && !task_is_running_; }

  void Await(uint64_t tasks, std::unique_lock<std::mutex>& lock) {
    while (!Finished(tasks)) {
      // Doing the tasks here is quicker than waking the stream's thread and being woken by it.
      if (CanStartTask() && running_kernel.device_type == 0) {
        RunTask(lock);
      } else {
        first_awaited_ = std::min(first_awaited_, tasks);
        progress_.wait(lock);
      }
    }
    // Without a thread, the rest is for those who wait.
    if (CanStartTask()) self_ != nullptr ? has_tasks_.notify_one() : progress_.notify_all();
  }

  void RunTask(std::unique_lock<std::mutex>& lock) {
    Task& task = tasks_.front();
    task_is_running_ = true;
    lock.unlock();
    std::visit([&](const auto& work) { task.Do(work); }, std::exchange(task.work, {}));
    lock.lock();
    task_is_running_ = false;
    if (spare_.size() < kMostSpares && task.data.capacity() <= kMostSpareBytes) {
      spare_.splice(spare_.begin(), tasks_, tasks_.begin());
    } else {
      tasks_.pop_front();
    }
    if (++finished_ < first_awaited_) return;
    first_awaited_ = UINT64_MAX;
    progress_.notify_all();
  }

  void RunTasks() {
    std::shared_ptr<Worker> alive;  // Outlives the lock.
    std::unique_lock lock(mutex_);
    while (true) {
      if (has_tasks_.wait_for(lock, std::chrono::seconds(1), [&] { return CanStartTask(); })) {
        RunTask(lock);
      } else if (tasks_.empty()) {
        break;
      }
    }
    --thread_count;
    alive = std::move(self_);
  }

  // A sender that is so far ahead waits, so that the backlog takes little memory.
  static constexpr uint64_t kMostTasks = 8192;
  // Of all queues together. The work of any other is done by its sender.
  static constexpr int kMostThreads = 256;
  static constexpr size_t kMostSpares = 1024;
  static constexpr size_t kMostSpareBytes = 4096;

  const int fork_depth_ = fork_depth;
  std::mutex mutex_;
  std::condition_variable has_tasks_;
  std::condition_variable progress_;
  std::list<Task> tasks_;
  std::list<Task> spare_;  // Finished ones, kept so that new ones need no allocation.
  bool task_is_running_ = false;
  uint64_t first_awaited_ = UINT64_MAX;
  std::atomic<uint64_t> submitted_ = 0;
  std::atomic<uint64_t> finished_ = 0;
  std::shared_ptr<Worker> self_;  // Set while the thread runs.
};

class TaskMarker final : public Marker {
 public:
  explicit TaskMarker(std::shared_ptr<Worker> worker)
      : worker_(std::move(worker)), tasks_(worker_->submitted()) {}

  bool Reached() override { return worker_->Finished(tasks_); }
  void Wait(const HetcSite* site) override { worker_->Await(tasks_); }

 private:
  std::shared_ptr<Worker> worker_;
  uint64_t tasks_;
};

class TaskTimestamp final : public Timestamp {
 public:
  TaskTimestamp(std::shared_ptr<Worker> worker, std::shared_ptr<Time> time)
      : marker_(std::move(worker)), time_(std::move(time)) {}

  bool Reached() override { return marker_.Reached(); }
  void Wait(const HetcSite* site) override { marker_.Wait(site); }
  double SecondsAfter(const Timestamp& earlier) const override {
    return std::chrono::duration<double>(*time_ - *static_cast<const TaskTimestamp&>(earlier).time_)
        .count();
  }

 private:
  TaskMarker marker_;
  std::shared_ptr<Time> time_;
};

class ThreadStream final : public Stream {
 public:
  explicit ThreadStream(Executor execute) : execute_(execute) {}

  void Copy(const HetcSite* site, const Transfer& transfer) override {
    // As in CUDA, a small upload to an idle stream has read its source when the call returns. That
    // is also quicker than waking the stream's thread.
    constexpr size_t kMostBytesAtOnce = size_t{64} << 10;
    if (transfer.direction == Direction::kToDevice &&
        transfer.bytes * transfer.rows <= kMostBytesAtOnce && Mark() == nullptr) {
      return CopyRows(transfer);
    }
    GetWorker()->Submit(transfer);
  }
  void Send(const HetcSite* site, void* device, const void* host, size_t bytes) override {
    GetWorker()->Submit(Task::Send{device}, host, bytes);
  }
  void Zero(const HetcSite* site, void* device, size_t bytes) override {
    GetWorker()->Submit(Task::Zero{device, bytes});
  }
  void Run(const Launch& launch) override {
    GetWorker()->Submit(Task::Run{execute_, launch}, launch.parameter, launch.parameter_bytes);
  }
  std::shared_ptr<Marker> Mark() override {
    std::shared_ptr<Worker> worker = GetWorker();
    if (worker->Finished(worker->submitted())) return nullptr;
    return std::make_shared<TaskMarker>(std::move(worker));
  }
  void After(const HetcSite* site, std::shared_ptr<Marker> marker) override {
    GetWorker()->Submit(std::move(marker));
  }
  void Synchronize(const HetcSite* site) override { TaskMarker(GetWorker()).Wait(site); }
  std::shared_ptr<Timestamp> Stamp() override {
    auto time = std::make_shared<Time>(Time::clock::now());
    // An idle stream stays so, and its next upload is done at once as usual.
    if (Mark() != nullptr) GetWorker()->Submit(time);
    return std::make_shared<TaskTimestamp>(GetWorker(), std::move(time));
  }

 private:
  // The child of a fork has neither its parent's threads nor the use of the locks that they hold.
  std::shared_ptr<Worker> GetWorker() {
    const std::lock_guard lock(mutex_);
    if (worker_ == nullptr || !worker_->InThisProcess()) worker_ = std::make_shared<Worker>();
    return worker_;
  }

  Executor execute_;
  Mutex mutex_;
  std::shared_ptr<Worker> worker_;
};

}  // namespace

std::unique_ptr<Stream> NewCpuStream(Executor execute, bool asynchronous) {
  if (asynchronous) return std::make_unique<ThreadStream>(execute);
  return std::make_unique<ImmediateStream>(execute);
}

}  // namespace hetc::runtime
