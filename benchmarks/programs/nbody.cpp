// Steps of an all-pairs gravity simulation in single precision, over an array of structs.

#include <cmath>
#include <vector>

#include "timing.h"

struct Vec {
  float x, y, z;
  Vec operator+(const Vec& other) const { return {x + other.x, y + other.y, z + other.z}; }
  Vec operator-(const Vec& other) const { return {x - other.x, y - other.y, z - other.z}; }
  Vec operator*(float scale) const { return {x * scale, y * scale, z * scale}; }
};

struct Body {
  Vec position;
  float mass;
};

static void Advance(int n, Body* bodies, Vec* velocity, float dt) {
#pragma acc parallel loop gang present(bodies[0 : n], velocity[0 : n])
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    const Vec here = bodies[i].position;
    float ax = 0, ay = 0, az = 0;
#pragma acc loop vector reduction(+ : ax, ay, az)
#pragma omp simd reduction(+ : ax, ay, az)
    for (int j = 0; j < n; j++) {
      const Vec d = bodies[j].position - here;
      const float r2 = d.x * d.x + d.y * d.y + d.z * d.z + 0.01f;
      const float scale = bodies[j].mass / (r2 * std::sqrt(r2));
      ax += d.x * scale;
      ay += d.y * scale;
      az += d.z * scale;
    }
    velocity[i] = velocity[i] + Vec{ax, ay, az} * dt;
  }
#pragma acc parallel loop present(bodies[0 : n], velocity[0 : n])
#pragma omp parallel for
  for (int i = 0; i < n; i++) bodies[i].position = bodies[i].position + velocity[i] * dt;
}

int main(int argc, char** argv) {
  Run run = parse_run(argc, argv);
  const int n = run.size;
  std::vector<Body> bodies(n);
  std::vector<Vec> velocity(n);
  for (int i = 0; i < n; i++) {
    bodies[i] = {{float(std::sin(i)), float(std::cos(3.0 * i)), float(i) / float(n)}, 1 / float(n)};
  }
  Body* b = bodies.data();
  Vec* v = velocity.data();

  double checksum = 0;
#pragma acc data copyin(b[0 : n]) copy(v[0 : n])
  while (next_step(&run)) Advance(n, b, v, 0.001f);
  for (const Vec& each : velocity)
    checksum += std::abs(each.x) + std::abs(each.y) + std::abs(each.z);
  report(&run, checksum, 20.0 * n * n, 64.0 * n);
}
