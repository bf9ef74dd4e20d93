// Compiles a loop nest with an input's words as its directives, in C, C++ or Fortran, as far as
// unoptimised host and device code. The word `|` moves on to the next place for a directive.

#include <sys/mman.h>

#include <cstdlib>

#include "driver/command_line.h"
#include "driver/jobs.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"
#include "tests/fuzz/built_in.h"
#include "tests/fuzz/words.h"

namespace hetc::fuzz {
namespace {

constexpr char kWords[] = R"(
  | | | | | | parallel serial kernels loop data enter exit host_data update wait init shutdown set
  atomic cache declare routine end read write capture async num_gangs num_workers vector_length
  device_type dtype if self host device reduction copy copyin copyout create no_create present
  deviceptr attach detach delete private firstprivate default none use_device if_present finalize
  collapse gang worker vector seq independent auto tile bind nohost device_resident link
  default_async device_num pcopy nvidia multicore radeon zero: readonly: force: num: dim: static:
  length: devnum: queues: max min .and. && ( ( ( ( ) ) ) ) [ ] : :: , , * + - / & . -> % " ' =
  a b s n i j x r p g k (a) (b) (s) (n) (r) (p) (k) (g) (f) (i) (*) (1) (2) (0) (-1) (+:s) (max:b)
  (none) (present) (nvidia) (a[0:n]) (b[:2][1:]) (r.v[:n]) (a(1:n)) (b(:,2)) (r%v) (a,s) (*,2)
  0 1 2 64 2147483648 99999999999999999999 1.5 "f" /c/)";

// `@` is a place for a directive.
constexpr char kC[] = R"(
struct record { double* v; int m[3]; };
double g[8];
const int k = 2;
void f(int n, double* a, double** p, struct record r) {
  float b[4][4], s = 0, x;
  int j;
@
  for (int i = 0; i < n; i++) {
@
    for (j = 3; j >= 0; j -= 1) {
@
      s += a[i] * b[j][k] + r.v[i] + g[j];
@
    }
  }
@
  x = s;
}
@
int h(int n) { return n; }
)";

constexpr char kFortran[] = R"(
subroutine f(n, a, p)
  type record
    real, allocatable :: v(:)
  end type
  integer, parameter :: k = 2
  real :: a(:), b(4, 4), s, x, g(8)
  real, pointer :: p(:)
  type(record) :: r
  common /c/ g
@
  do i = 1, n
@
    do j = 4, 1, -1
@
      s = s + a(i) * b(j, k) + r%v(i) + g(j)
@
    end do
  end do
@
  x = s
@
end
)";

struct Language {
  const char* arguments;
  const char* sentinel;
  const char* text;
};

constexpr Language kLanguages[] = {
    {"-cc1 -emit-llvm-only -x c", "#pragma acc", kC},
    {"-cc1 -emit-llvm-only -x c++", "#pragma acc", kC},
    {"-fc1 -emit-llvm -o /dev/null -ffree-form -x f95", "!$acc", kFortran},
};

std::string Fill(const Language& language, llvm::ArrayRef<std::string> words) {
  std::string source;
  for (const char letter : llvm::StringRef(language.text)) {
    if (letter != '@') {
      source += letter;
      continue;
    }
    const auto own = words.take_until([](const std::string& word) { return word == "|"; });
    if (!own.empty()) source += language.sentinel;
    for (const std::string& word : own) source += " " + word;
    words = words.drop_front(std::min(words.size(), own.size() + 1));
  }
  return source;
}

}  // namespace

const std::vector<std::string>& Vocabulary() {
  static const std::vector<std::string> words = WordsOf(kWords);
  return words;
}

// The first byte chooses the language.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (size == 0) return -1;
  const Language& language = kLanguages[static_cast<uint8_t>(data[0]) % std::size(kLanguages)];
  const int descriptor = memfd_create("source", MFD_CLOEXEC);
  llvm::raw_fd_ostream source(descriptor, /*shouldClose=*/true, /*unbuffered=*/true);
  source << Fill(language, WordsOf({data + 1, size - 1}));

  plugins::Registry registry;
  LoadBuiltIn(registry);
  const auto command = driver::ParseCommandLine(
      WordsOf(std::string("--job=compile -fopenacc --offload-arch=cpu,emu --job-kind=openacc -- ") +
              language.arguments + " -triple x86_64-pc-linux-gnu /proc/self/fd/" +
              std::to_string(descriptor)),
      registry);
  if (!command.ok() || !driver::RunCompileJob(*command, registry).ok()) std::abort();
  return 0;
}

}  // namespace hetc::fuzz
