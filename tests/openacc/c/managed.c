// With managed memory, structures of pointers into the heap need no data clauses.

#include "check.h"

typedef struct Node {
  struct Node* next;
  int count;
  int* values;
} Node;

static Node* new_list(int length) {
  Node* head = NULL;
  for (int i = 1; i <= length; i++) {
    Node* node = malloc(sizeof *node);
    *node = (Node){head, i, filled(i, 1)};
    head = node;
  }
  return head;
}

static void lists(int n) {
  Node** heads = NEW(Node*, n);
  for (int i = 0; i < n; i++) heads[i] = new_list(i % 5);
  int total = 0;
#pragma acc parallel loop reduction(+ : total)
  for (int i = 0; i < n; i++) {
    for (Node* node = heads[i]; node != NULL; node = node->next) {
      for (int k = 0; k < node->count; k++) total += node->values[k]++;
    }
  }
  CHECK("a sum over lists", total, n / 5 * (1 + 3 + 6 + 10));
  CHECK("the host sees the stores", heads[4]->next->values[2], 2);
}

static void rows(int n) {
  int** table = NULL;
  for (int i = 0; i < n; i++) {
    table = realloc(table, (i + 1) * sizeof *table);
    table[i] = ramp(n);
  }
#pragma acc kernels default(present)
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) table[i][j] += i;
  }
#pragma acc update self(table[1][0 : n])
  CHECK_EACH("rows from realloc", n, table[i][3], i + 3);
}

// A copy of the node would hide one of the stores.
static void aliases(void) {
  Node* ring = new_list(1);
  ring->next = ring;
#pragma acc serial present(ring[0 : 1])
  {
    ring->count += 10;
    ring->next->count += 100;
  }
  CHECK("two ways to one node", ring->count, 111);
}

int main(void) {
  lists(opaque(100));
  rows(opaque(37));
  aliases();
  return failures != 0;
}
