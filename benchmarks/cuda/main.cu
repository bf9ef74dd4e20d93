// Runs one of the CUDA versions that are linked with it.

#include "peer.cuh"

int main(int argc, char** argv) {
  if (argc < 2 || Peers().count(argv[1]) == 0) {
    fprintf(stderr, "usage: %s NAME SIZE STEPS [REPEATS]\nnames:", argv[0]);
    for (const auto& peer : Peers()) fprintf(stderr, " %s", peer.first.c_str());
    fprintf(stderr, "\n");
    return 2;
  }
  Run run = parse_run(argc - 1, argv + 1);
  Peers()[argv[1]](run, run.size);
}
