// Uses regions at awkward times of a process's life. CASE names the case.
#include <openacc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <thread>

namespace {

constexpr int kCount = 1000;

void Add(int* values, int addend, int queue = acc_async_sync) {
#pragma acc parallel loop copy(values[0 : kCount]) async(queue)
  for (int i = 0; i < kCount; ++i) values[i] += addend;
}

long Sum(const int* values) {
  long sum = 0;
#pragma acc parallel loop copyin(values[0 : kCount]) reduction(+ : sum)
  for (int i = 0; i < kCount; ++i) sum += values[i];
  return sum;
}

bool Is(const char* name) { return std::strcmp(std::getenv("CASE"), name) == 0; }

struct Static {
  Static() {
    if (Is("statics")) Add(values, 1, 1);
  }
  ~Static() {
    if (!Is("statics")) return;
    Add(values, 2, 1);
    acc_wait(1);
    std::printf("sum %ld\n", Sum(values));
  }
  int values[kCount] = {};
} first;

// It is made after the first use of a queue, and waits for none.
struct Late {
  ~Late() { std::printf("last %d\n", values[kCount - 1]); }
  int values[kCount] = {};
};

void ExitWithWork() {
  Add(first.values, 1, 2);
  static Late late;
  for (int i = 0; i < 500; ++i) Add(late.values, 1, 1);
  std::exit(0);
}

void ExitBesideThreads() {
  for (const int queue : {0, 1, static_cast<int>(acc_async_sync)}) {
    int* values = new int[kCount]();
    Add(values, 1, queue);
    std::thread([=] {
      while (true) Add(values, 0, queue), acc_wait(queue);
    }).detach();
  }
}

[[gnu::destructor(101)]] void Linger() {
  if (Is("exit_beside_threads")) usleep(10000), std::puts("ended");
}

void InOpenMp() {
  long total = 0;
#pragma omp parallel for num_threads(8) reduction(+ : total)
  for (int thread = 0; thread < 64; ++thread) {
    int values[kCount] = {};
    Add(values, thread, thread % 3);
    acc_wait(thread % 3);
    total += Sum(values) + Sum(first.values);
  }
  std::printf("sum %ld\n", total);
}

void Fork() {
  int* values = first.values;
  if (!Is("fork_first")) Add(values, 1, 1);
  pid_t child = 0;
#pragma acc data copyin(values[0 : 1]) if (Is("fork_in_region"))
  {
    if (Is("fork_in_region")) child = fork();
  }
  if (!Is("fork_in_region")) child = fork();
  if (child == 0) {
    if (Is("fork_to_cpu")) acc_set_device_type(acc_device_multicore);
    if (Is("fork_and_test")) acc_async_test(1);
    if (!Is("fork_and_exit")) std::printf("child %ld\n", Sum(values));
    std::exit(0);
  }
  int status = 0;
  wait(&status);
  std::printf("parent %ld, child's status %d\n", Sum(values), status >> 8 | (status & 0x7f) << 8);
}

}  // namespace

int main() {
  if (Is("exit")) ExitWithWork();
  if (Is("exit_beside_threads")) ExitBesideThreads();
  if (Is("openmp")) InOpenMp();
  if (std::strncmp(std::getenv("CASE"), "fork", 4) == 0) Fork();
}
