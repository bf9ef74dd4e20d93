// The Black-Scholes prices of European options: a logarithm, an exponential and two error
// functions.

#include <cmath>
#include <vector>

#include "timing.h"

static double Normal(double x) { return 0.5 * std::erfc(-x * M_SQRT1_2); }

static void Price(int n, double rate, double volatility, const double* spot, const double* strike,
                  const double* years, double* call) {
#pragma acc parallel loop default(present)
#pragma omp parallel for simd
  for (int i = 0; i < n; i++) {
    const double spread = volatility * std::sqrt(years[i]);
    const double d = (std::log(spot[i] / strike[i]) + rate * years[i]) / spread + spread / 2;
    call[i] = spot[i] * Normal(d) - strike[i] * std::exp(-rate * years[i]) * Normal(d - spread);
  }
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  std::vector<double> spots(n), strikes(n), terms(n), prices(n);
  for (int i = 0; i < n; i++) {
    spots[i] = 50 + 50 * uniform();
    strikes[i] = 50 + 50 * uniform();
    terms[i] = 0.25 + 5 * uniform();
  }
  double *spot = spots.data(), *strike = strikes.data(), *years = terms.data();
  double* call = prices.data();

#pragma acc data copyin(spot[0 : n], strike[0 : n], years[0 : n]) copyout(call[0 : n])
  while (next_step(&run)) Price(n, 0.02, 0.3, spot, strike, years, call);
  report(&run, checksum_of(call, n), 21.0 * n, 32.0 * n);
}
