// Faults for emu to find; see planted_test.sh.
#include <algorithm>
#include <cstring>
#include <vector>

namespace {

constexpr int kSize = 100;

const char* chosen;
bool Is(const char* name) { return std::strcmp(chosen, name) == 0; }

template <typename T>
struct Field {
  T& operator[](int i) { return values[i]; }

  int size;
  T* values;
};

struct Mesh {
  Field<float> heat;
};

void Addresses(float* a, int n) {
  if (Is("address_of_host")) {
    auto fill = [=] {
#pragma acc parallel loop
      for (int i = 0; i < n; ++i) {
        a[i] = 1;  // @address_of_host error: the kernel writes 'a' in host memory
      }
    };
    fill();
  }
  if (Is("address_past_end")) {
#pragma acc parallel loop copy(a[0 : n / 2])
    for (int i = 0; i < n; ++i) {
      a[i] = 1;  // @address_past_end error: the kernel writes 'a' past the end
    }
  }
  if (Is("address_unattached")) {
    Mesh mesh = {{n, a}};
#pragma acc enter data copyin(mesh)
#pragma acc parallel loop present(mesh)
    for (int i = 0; i < n; ++i) {
      // @address_unattached+1 error: .*unattached pointer member, 'mesh.heat.values'
      mesh.heat.values[i] = 1;
    }
  }
  if (Is("address_in_rows")) {
    std::vector<std::vector<int>> rows(2, std::vector<int>(n));
    std::vector<int>* first = rows.data();
#pragma acc parallel loop copy(first[0 : 2])
    for (int i = 0; i < n; ++i) {
      first[1][i] = i;  // @address_in_rows error: .*unattached pointer in 'first'
    }
  }
}

template <typename T>
void Values(Field<T>& field, int n) {
  T* values = field.values;
  if (Is("unwritten")) {
    T sum = 0;
#pragma acc parallel loop create(values[0 : n]) reduction(+ : sum)
    for (int i = 0; i < n; ++i) {
      sum += values[i];  // @unwritten error: .*nothing wrote a value to 'values'
    }
  }
  if (Is("stale") || Is("legal")) {
#pragma acc data copy(field, field.values[0 : n])
    {
      field.size = n / 2;
#pragma acc update device(field.size) if (Is("legal"))
#pragma acc parallel loop
      for (int i = 0; i < n; ++i) {
        field[i] = field.size;  // @stale error: the kernel reads a stale copy of 'field'
      }
    }
  }
}

void Conflicts(float* a, int n) {
  if (Is("no_reduction")) {
    float most = 0;
#pragma acc parallel loop copyin(a[0 : n])
    for (int i = 0; i < n; ++i) {
      most = std::max(most, a[i]);  // @no_reduction error: .* conflict: one reads 'most'
    }
  }
  if (Is("no_inner_reduction")) {
#pragma acc parallel loop gang copy(a[0 : n])
    for (int i = 0; i < 10; ++i) {
      float dot = 0;
#pragma acc loop vector
      for (int j = 0; j < 10; ++j) {
        dot += a[i * 10 + j];  // @no_inner_reduction error: .* conflict: one reads 'dot'
      }
      a[i * 10] = dot;
    }
  }
  if (Is("no_private")) {
    float pair[2] = {};
#pragma acc parallel loop copy(a[0 : n])
    for (int i = 0; i < n; ++i) {
      pair[i / n] = a[i];      // @no_private error: .* conflict: one writes 'pair'
      a[i] = pair[i / n * 2];  // @no_private note: the other iteration reads
    }
  }
  if (Is("no_atomic")) {
    char marks[4] = {};
#pragma acc parallel loop
    for (int i = 0; i < n; ++i) {
      ++marks[i % 4];  // @no_atomic error: .* conflict: one reads 'marks'
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  chosen = argv[1];
  std::vector<float> a(kSize, 1);
  const int n = kSize * (argc - 1);
  Field<float> field = {n, a.data()};
  Addresses(a.data(), n);
  Values(field, n);
  Conflicts(a.data(), n);
}
