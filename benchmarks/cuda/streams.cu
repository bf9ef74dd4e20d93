// The benchmarks whose regions are one loop over long arrays.

#include <utility>

#include "peer.cuh"

PEER(triad) {
  const DeviceArray<double> as(n), bs(Uniform(n, 0, 1)), cs(Uniform(n, 0, 1));
  const double *b = bs.get(), *c = cs.get();
  Time(run, [&] { Map<4>(as.get(), 0, n, [=] __device__(int i) { return b[i] + 3 * c[i]; }); });
  report(&run, as.Checksum(), 2.0 * n, 24.0 * n);
}

PEER(heat1d) {
  const std::vector<double> start = FortranUniform(n, 0, 1);
  const DeviceArray<double> rod(start), spare(start);
  double *u = rod.get(), *next = spare.get();
  Time(run, [&] {
    Map<4>(next, 1, n - 1,
           [=] __device__(int i) { return u[i] + 0.2 * (u[i - 1] - 2 * u[i] + u[i + 1]); });
    Map<4>(u, 1, n - 1, [=] __device__(int i) { return next[i]; });
  });
  report(&run, rod.Checksum(1), 5.0 * n, 32.0 * n);
}

template <int kBands>
void MultiplyBands(int n, const double* diagonals, const double* x, double* y) {
  Map<1>(y, 0, n, [=] __device__(int i) {
    double total = 0;
#pragma unroll
    for (int d = 0; d < kBands; d++) total += diagonals[size_t(d) * n + i] * x[i + d];
    return total;
  });
}

PEER(banded) {
  const int bands = n < 100000 ? 9 : 13;
  const DeviceArray<double> diagonals(FortranUniform(size_t(n) * bands, -1, 1));
  const DeviceArray<double> x(FortranUniform(n + bands - 1, -1, 1)), y(n);
  const auto multiply = bands == 9 ? MultiplyBands<9> : MultiplyBands<13>;
  Time(run, [&] { multiply(n, diagonals.get(), x.get(), y.get()); });
  report(&run, y.Checksum(1), 2.0 * n * bands, 8.0 * n * bands + 16.0 * n);
}

PEER(black_scholes) {
  std::vector<double> spots(n), strikes(n), terms(n);
  for (int i = 0; i < n; i++) {
    spots[i] = 50 + 50 * uniform();
    strikes[i] = 50 + 50 * uniform();
    terms[i] = 0.25 + 5 * uniform();
  }
  const DeviceArray<double> on_device[] = {DeviceArray(spots), DeviceArray(strikes),
                                           DeviceArray(terms)},
                            call(n);
  const double *spot = on_device[0].get(), *strike = on_device[1].get(),
               *years = on_device[2].get();
  const double rate = 0.02, volatility = 0.3;
  Time(run, [&] {
    Map<1>(call.get(), 0, n, [=] __device__(int i) {
      const double inverse_root = rsqrt(years[i]), spread = volatility * years[i] * inverse_root;
      const double d =
          (log(spot[i] / strike[i]) + rate * years[i]) * inverse_root * (1 / 0.3) + spread / 2;
      return 0.5 * (spot[i] * erfc(-d * M_SQRT1_2) -
                    strike[i] * exp(-rate * years[i]) * erfc((spread - d) * M_SQRT1_2));
    });
  });
  report(&run, call.Checksum(), 21.0 * n, 32.0 * n);
}

PEER(kepler) {
  const DeviceArray<double> means(FortranUniform(n, 0, 6.28)),
      eccentricities(FortranUniform(n, 0, 0.6)), radius(n);
  const double *mean = means.get(), *e = eccentricities.get();
  Time(run, [&] {
    Map<1>(radius.get(), 0, n, [=] __device__(int i) {
      double anomaly = mean[i];
#pragma unroll
      for (int k = 0; k < 4; k++) {
        double sine, cosine;
        sincos(anomaly, &sine, &cosine);
        anomaly -= (anomaly - e[i] * sine - mean[i]) / (1 - e[i] * cosine);
      }
      return 1 - e[i] * cos(anomaly);
    });
  });
  report(&run, radius.Checksum(1), 39.0 * n, 24.0 * n);
}

PEER(knapsack) {
  std::vector<int2> items(75);
  for (int2& item : items) {
    item.x = 1 + int(uniform() * n / 10);
    item.y = 1 + int(1000 * uniform());
  }
  const DeviceArray<int> first(n), second(n);
  Time(run, [&] {
    int *best = first.get(), *next = second.get();
    Check(cudaMemsetAsync(best, 0, n * sizeof *best));
    for (const int2 item : items) {
      Map<8>(next, 0, n, [=] __device__(int room) {
        return max(best[room], room < item.x ? 0 : best[room - item.x] + item.y);
      });
      std::swap(best, next);
    }
  });
  report(&run, second.Checksum(), 2.0 * n * items.size(), 8.0 * n * items.size());
}

__global__ void Deposit(int n, const double* __restrict__ x, const double* __restrict__ charge,
                        double* density) {
  const int p = blockIdx.x * kThreads + threadIdx.x;
  if (p >= n) return;
  // They are read once, and should leave the grid in the cache.
  const double place = __ldcs(x + p), amount = __ldcs(charge + p);
  const int cell = int(place);
  atomicAdd(density + cell, amount * (1 - (place - cell)));
  atomicAdd(density + cell + 1, amount * (place - cell));
}

PEER(deposit) {
  const int cells = n / 10 + 1;
  const DeviceArray<double> x(FortranUniform(n, 0, cells)), charge(FortranUniform(n, 0.5, 1.5)),
      density(cells + 1);
  Time(run, [&] {
    Deposit<<<DivideUp(n, kThreads), kThreads>>>(n, x.get(), charge.get(), density.get());
  });
  report(&run, density.Checksum(1), 6.0 * n, 16.0 * (n + cells));
}

constexpr int kLanesOfRow = 8;

__global__ void MultiplySparse(int n, const int* __restrict__ start, const int* __restrict__ column,
                               const double* __restrict__ value, const double* __restrict__ x,
                               double* __restrict__ y) {
  const int row = (blockIdx.x * kThreads + threadIdx.x) / kLanesOfRow,
            lane = threadIdx.x % kLanesOfRow;
  double total = 0;
  if (row < n) {
    const int end = start[row + 1];
#pragma unroll 2
    for (int k = start[row] + lane; k < end; k += kLanesOfRow) total += value[k] * x[column[k]];
  }
#pragma unroll
  for (int step = kLanesOfRow / 2; step > 0; step /= 2)
    total += __shfl_down_sync(kWholeWarp, total, step);
  if (row < n && lane == 0) y[row] = total;
}

PEER(spmv) {
  std::vector<int> starts(n + 1), columns;
  std::vector<double> values, input(n);
  for (int i = 0; i < n; i++) {
    input[i] = i % 13;
    starts[i + 1] = starts[i] + 20 + i % 25;
    for (int k = starts[i]; k < starts[i + 1]; k++) {
      columns.push_back((i + 7 * (k - starts[i])) % n);
      values.push_back(1.0 / (1 + k % 9));
    }
  }
  const DeviceArray<int> start(starts), column(columns);
  const DeviceArray<double> value(values), x(input), y(n);
  Time(run, [&] {
    MultiplySparse<<<DivideUp(n, kThreads / kLanesOfRow), kThreads>>>(
        n, start.get(), column.get(), value.get(), x.get(), y.get());
  });
  double checksum = 0;
  for (const double each : y.Download()) checksum += each;
  report(&run, checksum, 2.0 * starts[n], 12.0 * starts[n] + 20.0 * n);
}
