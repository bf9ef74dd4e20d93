// The benchmarks that are products of matrices, on cuBLAS.

#include <cublas_v2.h>

#include "peer.cuh"

static void Check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  fprintf(stderr, "%s\n", cublasGetStatusString(status));
  exit(1);
}

// Its default mode does not use TF32.
static cublasHandle_t Blas() {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) Check(cublasCreate(&handle));
  return handle;
}

// c = alpha a b + beta c, with rows contiguous: c is m by n, and a is m by p.
static void Multiply(int m, int n, int p, double alpha, const double* a, const double* b,
                     double beta, double* c) {
  Check(cublasDgemm(Blas(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, p, &alpha, b, n, a, p, &beta, c, n));
}

PEER(sgemm) {
  const DeviceArray<float> a(Uniform<float>(n * n, -0.5, 0.5)), b(Uniform<float>(n * n, -0.5, 0.5)),
      c(Uniform<float>(n * n, -0.5, 0.5));
  const float one = 1;
  Time(run, [&] {
    Check(cublasSgemm(Blas(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b.get(), n, a.get(), n, &one,
                      c.get(), n));
  });
  report(&run, c.Checksum(), 2.0 * n * n * n, 16.0 * n * n);
}

PEER(gemm) {
  const int columns = n + n / 8, p = n - n / 8;
  const DeviceArray<double> a(Uniform(n * p, -1, 1)), b(Uniform(p * columns, -1, 1)),
      c(Uniform(n * columns, -1, 1));
  Time(run, [&] { Multiply(n, columns, p, 1.5, a.get(), b.get(), 0.5, c.get()); });
  report(&run, c.Checksum(), 2.0 * n * columns * p, 8.0 * (n * p + p * columns + 2 * n * columns));
}

PEER(least_squares) {
  const int m = n + n / 4;
  const DeviceArray<double> a(FortranUniform(m * n, -1, 1)), b(FortranUniform(m, -1, 1)), x(n),
      r(m);
  const double one = 1, minus_one = -1, step = -0.01 / m;
  Time(run, [&] {
    Check(cudaMemcpyAsync(r.get(), b.get(), m * sizeof(double), cudaMemcpyDeviceToDevice));
    Check(cublasDgemv(Blas(), CUBLAS_OP_N, m, n, &one, a.get(), m, x.get(), 1, &minus_one, r.get(),
                      1));
    Check(cublasDgemv(Blas(), CUBLAS_OP_T, m, n, &step, a.get(), m, r.get(), 1, &one, x.get(), 1));
  });
  report(&run, x.Checksum(1), 4.0 * m * n, 16.0 * m * n);
}

PEER(gram) {
  const int length = n + n / 3;
  const DeviceArray<double> x(Uniform(n * length, -0.5, 0.5)), g(n * n);
  const double one = 1, zero = 0;
  Time(run, [&] {
    Check(cublasDsyrk(Blas(), CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_T, n, length, &one, x.get(), length,
                      &zero, g.get(), n));
  });
  report(&run, g.Checksum(), 1.0 * n * n * length, 8.0 * n * length + 4.0 * n * n);
}

// The tensors are laid out as the matrices t[k, c][i, a] and w[j, b][k, c], whose product is added
// to r.
PEER(ring_term) {
  const int no = n / 3 + 1, side = n * no, count = side * side;
  const DeviceArray<double> ts(FortranUniform(count, -1, 1)), ws(FortranUniform(count, -1, 1)),
      rs(count), work(3 * size_t(count));
  double *t = ts.get(), *w = ws.get(), *r = rs.get();
  double *flat_t = work.get(), *flat_w = flat_t + count, *flat_r = flat_w + count;
  Time(run, [&] {
    Map<4>(flat_t, 0, count, [=] __device__(int at) {
      const int a = at % n, i = at / n % no, c = at / side % n, k = at / side / n;
      return t[((k * no + i) * n + c) * n + a];
    });
    Map<4>(flat_w, 0, count, [=] __device__(int at) {
      const int c = at % n, k = at / n % no, b = at / side % n, j = at / side / n;
      return w[((j * n + c) * n + b) * no + k];
    });
    Multiply(side, side, side, 1, flat_w, flat_t, 0, flat_r);
    Map<4>(r, 0, count, [=] __device__(int at) {
      const int a = at % n, b = at / n % n, i = at / n / n % no, j = at / n / side;
      return r[at] + flat_r[(j * n + b) * side + i * n + a];
    });
  });
  report(&run, rs.Checksum(1), 2.0 * side * side * side, 32.0 * count);
}

// The sum over k is one product, and that over j a pass over its result.
PEER(mttkrp) {
  const int rank = 20 + n / 5;
  const DeviceArray<double> x(Uniform(n * n * n, -1, 1)), a(Uniform(n * rank, -1, 1));
  const DeviceArray<double> bs(Uniform(n * rank, -1, 1)), c(Uniform(n * rank, -1, 1)),
      work(n * n * rank);
  double *b = bs.get(), *partial = work.get();
  Time(run, [&] {
    Multiply(n * n, rank, n, 1, x.get(), c.get(), 0, partial);
    Map<1>(a.get(), 0, n * rank, [=] __device__(int at) {
      const int i = at / rank, r = at % rank;
      double sum = 0;
#pragma unroll 16
      for (int j = 0; j < n; j++) sum += partial[(i * n + j) * rank + r] * b[j * rank + r];
      return sum;
    });
  });
  report(&run, a.Checksum(), 3.0 * n * n * n * rank, 8.0 * n * n * n);
}
