#include "runtime/compare/host_run.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <memory>
#include <span>

#include "runtime/compare/compare.h"
#include "runtime/context.h"
#include "runtime/cpu/cpu_device.h"
#include "runtime/cpu/running_kernel.h"
#include "runtime/events.h"

namespace hetc::runtime::compare {
namespace {

// It is followed by the gang counts, the places, and the contents of each place.
struct Request {
  HostRun::Manner manner;
  bool shares_memory;
  size_t gang_counts;
  size_t places;
};

struct Place {
  Address device;
  Address own;
  size_t bytes;
  bool is_result;
};

template <typename Byte, typename Call>
bool MoveAll(Byte* data, size_t bytes, Call call) {
  while (bytes > 0) {
    const ssize_t moved = call(data, bytes);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    data += moved;
    bytes -= moved;
  }
  return true;
}

template <typename T>
bool Send(int socket, const T* items, size_t count = 1) {
  return MoveAll(
      reinterpret_cast<const char*>(items), count * sizeof(T),
      [&](const char* data, size_t bytes) { return send(socket, data, bytes, MSG_NOSIGNAL); });
}

template <typename T>
bool Receive(int socket, T* items, size_t count = 1) {
  return MoveAll(reinterpret_cast<char*>(items), count * sizeof(T),
                 [&](char* data, size_t bytes) { return recv(socket, data, bytes, 0); });
}

// ---- In the copy of the process -----------------------------------------------------------------

constexpr int kSocket = 3;

struct Area {
  Address begin;
  Address end;
  bool is_readable;
  bool is_own;  // Writable, and not shared with another process.
};

struct Job {
  Request request;
  std::vector<GangCount> gangs;
  std::vector<Place> places;
};

const Job* job;

[[noreturn]] void Quit(int /*signal*/ = 0) { _exit(1); }

// Cuts it off from the program's files, handlers and tools.
void Isolate(int socket) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_DUMPABLE, 0);
  dup2(socket, kSocket);
  close_range(kSocket + 1, ~0U, 0);
  const int nothing = open("/dev/null", O_RDWR);
  for (int stream = 0; stream < kSocket; ++stream) dup2(nothing, stream);
  sigset_t others;
  sigfillset(&others);
  for (const int fatal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGALRM}) {
    std::signal(fatal, Quit);
    sigdelset(&others, fatal);
  }
  sigprocmask(SIG_SETMASK, &others, nullptr);
  std::atexit([] { Quit(); });
  fedisableexcept(FE_ALL_EXCEPT);
  events_watched = false;
  is_on = false;
}

// Also makes sure that no write reaches memory that the program would see.
std::vector<Area> SurveyMemory() {
  std::vector<Area> areas;
  const std::unique_ptr<FILE, int (*)(FILE*)> maps(std::fopen("/proc/self/maps", "re"),
                                                   std::fclose);
  if (maps == nullptr) Quit();
  Area area = {};
  char mode[5];
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the kernel writes it.
  while (std::fscanf(maps.get(), "%" SCNxPTR "-%" SCNxPTR " %4s%*[^\n]", &area.begin, &area.end,
                     mode) == 3) {
    area.is_readable = mode[0] == 'r';
    area.is_own = mode[1] == 'w' && mode[3] == 'p';
    if (mode[1] == 'w' && !area.is_own)
      mprotect(PointerTo(area.begin), area.end - area.begin, PROT_READ);
    areas.push_back(area);
  }
  return areas;
}

// Puts memory of its own at these pages.
void Replace(Address begin, Address end, bool keeps_contents) {
  const size_t bytes = end - begin;
  constexpr int kAccess = PROT_READ | PROT_WRITE;
  void* place = PointerTo(begin);
  void* fresh = mmap(keeps_contents ? nullptr : place, bytes, kAccess,
                     MAP_PRIVATE | MAP_ANONYMOUS | (keeps_contents ? 0 : MAP_FIXED), -1, 0);
  if (fresh == MAP_FAILED) Quit();
  if (!keeps_contents) return;
  std::memcpy(fresh, place, bytes);
  if (mremap(fresh, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, place) == MAP_FAILED) Quit();
}

void MakeRoom(const std::vector<Area>& areas, const Place& place) {
  const size_t page = getpagesize();
  const Address end = (place.own + place.bytes + page - 1) / page * page;
  const bool is_hosts = job->request.shares_memory || place.own != place.device;
  for (Address at = place.own / page * page; at < end;) {
    const auto area = std::ranges::upper_bound(areas, at, {}, &Area::end);
    const bool is_inside = area != areas.end() && area->begin <= at;
    const Address next =
        area == areas.end() ? end : std::min(end, is_inside ? area->end : area->begin);
    if (!is_inside || !area->is_own) Replace(at, next, is_inside && area->is_readable && is_hosts);
    at = next;
  }
}

// An argument that points to a global's device copy has to meet the routines that name the global.
Address Relocated(Address word) {
  for (const Place& place : job->places) {
    if (word - place.device < place.bytes) return place.own + (word - place.device);
  }
  return word;
}

void RunGangsInTurn(const Launch& launch) {
  const std::span given(static_cast<const Address*>(launch.parameter),
                        launch.parameter_bytes / sizeof(Address));
  std::vector<Address> arguments(given.size());
  std::ranges::transform(given, arguments.begin(), Relocated);
  HetcGang gang = {};
  std::ranges::copy(launch.sizes.gangs, gang.count);
  const auto chosen = std::ranges::find(job->gangs, launch.kernel, &GangCount::kernel);
  if (chosen != job->gangs.end()) gang.count[0] = chosen->gangs;
  const KernelScope scope(kHetcDeviceHost, &gang);
  const int64_t total = gang.count[0] * gang.count[1] * gang.count[2];
  for (int64_t turn = 0; turn < total; ++turn) {
    int64_t number = job->request.manner.is_reversed ? total - 1 - turn : turn;
    for (int d = 0; d < 3; ++d) {
      gang.id[d] = number % gang.count[d];
      number /= gang.count[d];
    }
    launch.kernel->run_gang(arguments.data(), &gang);
  }
}

bool TakeJob(Job& next, const std::vector<Area>& areas, bool is_first) {
  if (!Receive(kSocket, &next.request)) return false;
  next.gangs.resize(next.request.gang_counts);
  next.places.resize(next.request.places);
  if (!Receive(kSocket, next.gangs.data(), next.gangs.size()) ||
      !Receive(kSocket, next.places.data(), next.places.size())) {
    return false;
  }
  if (is_first) {
    for (const Place& place : next.places) MakeRoom(areas, place);
  }
  return std::ranges::all_of(next.places, [](const Place& place) {
    return Receive(kSocket, static_cast<char*>(PointerTo(place.own)), place.bytes);
  });
}

[[noreturn]] void Serve(int socket, const std::function<void(HetcQueue&)>& launch) {
  Isolate(socket);
  const std::vector<Area> areas = SurveyMemory();
  Context host(kHetcDeviceHost, 0, std::make_unique<CpuDevice>("host", RunGangsInTurn, false));
  host.queues().Start(nullptr);
  Job next;
  job = &next;
  // With another rounding, a loop that waits for convergence may never end.
  for (unsigned patience = 0; TakeJob(next, areas, patience == 0);) {
    const std::time_t start = std::time(nullptr);
    alarm(patience);
    if (next.request.manner.rounding) std::fesetround(*next.request.manner.rounding);
    asked_for_device = false;
    launch(host.queues().synchronous());
    alarm(0);
    if (patience == 0) patience = 10 * (std::time(nullptr) - start + 1);
    Send(kSocket, &asked_for_device);
    for (const Place& place : next.places) {
      if (place.is_result) Send(kSocket, static_cast<char*>(PointerTo(place.own)), place.bytes);
    }
  }
  Quit();
}

}  // namespace

HostRun::HostRun(const std::function<void(HetcQueue&)>& launch) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return;
  process_ = fork();
  if (process_ == 0) {
    close(ends[0]);
    Serve(ends[1], launch);
  }
  socket_ = ends[0];
  close(ends[1]);
}

HostRun::~HostRun() {
  if (socket_ < 0) return;
  shutdown(socket_, SHUT_RDWR);
  close(socket_);
  while (process_ > 0 && waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::optional<HostResults> HostRun::Run(const Footprint& footprint,
                                        const std::vector<GangCount>& gangs,
                                        const Manner& manner) const {
  std::vector<Place> places;
  for (const Piece& piece : footprint.pieces()) {
    places.push_back({piece.device, piece.in_host_run, piece.bytes, piece.is_result});
  }
  const Request request = {manner, footprint.shares_memory(), gangs.size(), places.size()};
  bool is_alive = Send(socket_, &request) && Send(socket_, gangs.data(), gangs.size()) &&
                  Send(socket_, places.data(), places.size());
  for (const Piece& piece : footprint.pieces()) {
    is_alive = is_alive && Send(socket_, piece.before.data(), piece.bytes);
  }
  HostResults results;
  is_alive = is_alive && Receive(socket_, &results.asked_for_device);
  for (const Piece& piece : footprint.pieces()) {
    std::vector<char>& contents = results.pieces.emplace_back(piece.is_result ? piece.bytes : 0);
    is_alive = is_alive && Receive(socket_, contents.data(), contents.size());
  }
  if (!is_alive) return std::nullopt;
  return results;
}

}  // namespace hetc::runtime::compare
