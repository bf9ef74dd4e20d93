// A layer of a convolutional network in single precision: 3 by 3 filters, a bias and a rectifier.

#include <algorithm>
#include <vector>

#include "timing.h"

constexpr int kTaps = 3;

static void Convolve(int n, int inputs, int outputs, const float* in, const float* weight,
                     const float* bias, float* out) {
  const int padded = n + kTaps - 1;
#pragma acc parallel loop collapse(3) default(present)
#pragma omp parallel for collapse(2)
  for (int o = 0; o < outputs; o++) {
    for (int y = 0; y < n; y++) {
#pragma omp simd
      for (int x = 0; x < n; x++) {
        float sum = bias[o];
        for (int c = 0; c < inputs; c++) {
          for (int dy = 0; dy < kTaps; dy++) {
            for (int dx = 0; dx < kTaps; dx++) {
              sum += weight[((o * inputs + c) * kTaps + dy) * kTaps + dx] *
                     in[(c * padded + y + dy) * padded + x + dx];
            }
          }
        }
        out[(o * n + y) * n + x] = std::max(sum, 0.0f);
      }
    }
  }
}

static std::vector<float> Noise(int count) {
  std::vector<float> values(count);
  for (float& value : values) value = float(uniform() - 0.5);
  return values;
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size, inputs = 10 + n / 8, outputs = 14 + n / 8, padded = n + kTaps - 1;
  const int pixels = inputs * padded * padded, taps = outputs * inputs * kTaps * kTaps;
  const int results = outputs * n * n;
  std::vector<float> image = Noise(pixels), filters = Noise(taps), biases = Noise(outputs);
  std::vector<float> features(results);
  float *in = image.data(), *weight = filters.data(), *bias = biases.data(), *out = features.data();

#pragma acc data copyin(in[0 : pixels], weight[0 : taps], bias[0 : outputs]) \
    copyout(out[0 : results])
  while (next_step(&run)) Convolve(n, inputs, outputs, in, weight, bias, out);
  double checksum = 0;
  for (int i = 0; i < results; i++) checksum += weighted(out[i], i);
  report(&run, checksum, 2.0 * taps * n * n, 4.0 * (pixels + results));
}
