// A region's code for one kind of device, as isl's syntax trees: loops on the host that launch
// kernels. It is complete before any IR changes, so running out of quota costs nothing.
//
// Inside a kernel, the host's loop counters and the grid's coordinates are parameters. A grid is a
// box, and the kernel's own conditions leave out the points that have no work.

#ifndef HETC_POLYHEDRAL_PROGRAM_H_
#define HETC_POLYHEDRAL_PROGRAM_H_

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "polyhedral/band.h"

namespace hetc::polyhedral {

// Memory that holds elements of a variable, row by row.
struct Buffer {
  // A flat array of Polly's. Its base pointer is set when code is generated.
  polly::ScopArrayInfo* handle = nullptr;
  std::vector<isl::ast_expr> sizes;   // Of each dimension but the first.
  std::vector<isl::ast_expr> origin;  // The indices of the element at the base; none for zeros.

  Buffer(const Model& model, const Variable& variable, const std::string& suffix);
  isl::ast_expr Offset(const std::vector<isl::ast_expr>& indices) const;
  isl::ast_expr Element(const std::vector<isl::ast_expr>& indices) const;
};

// Each statement of `code` copies the element whose indices are its arguments.
struct Copy {
  const Buffer* from = nullptr;
  const Buffer* to = nullptr;
  isl::ast_node code;
};

struct Range {
  isl::id parameter;
  isl::ast_expr first;
  isl::ast_expr count;
};

// The part of an array that one block reads in one stage.
struct Tile {
  const Variable* variable;
  Buffer buffer;
  int64_t elements = 1;
  std::vector<Range> ranges;
  Copy load;
};

struct Kernel {
  const Band* band = nullptr;
  std::vector<isl::id> counters;  // Of the host's loops: the arguments of its statement there.
  std::vector<Range> grid;
  std::vector<Range> stages;
  std::vector<Range> threads;
  std::deque<Tile> tiles;
  isl::ast_node body;
  isl::ast_expr work;  // About how many instances one launch runs.
  std::vector<const Variable*> private_scalars;
};

// The annotation of a statement in a kernel's body.
struct Instance {
  isl::ast_build build;
  std::vector<std::pair<const Access*, isl::ast_expr>> elements;
};

// Elements that lie next to each other in memory.
struct Span {
  isl::ast_expr first;
  isl::ast_expr count;
};

// An array's way to a GPU and back.
struct Transfer {
  const Variable* array;
  Span accessed;
  bool uploads = true;
  Span written;  // Null if nothing is.
  // Under conditions on data, these elements need not all exist, or not all be the region's to
  // write.
  bool may_lack_accessed = false;
  bool may_skip_written = false;
  // If the written elements have gaps, their span goes to `landing`, and they alone from there.
  Buffer landing;
  Buffer home;
  Copy scatter;
};

struct Program {
  Band schedule;
  isl::ast_node host;
  isl::ast_expr launches;
  std::deque<Kernel> kernels;
  // For arrays, and for scalars that need an element for each iteration.
  std::map<const Variable*, Buffer> buffers;
  std::vector<std::pair<const Variable*, isl::ast_expr>> expanded;  // With their element counts.
  std::deque<Transfer> transfers;
  std::deque<Instance> instances;
};

// Fills in `program` from its schedule, in which each statement is in a kernel.
void BuildProgram(const Model& model, Program& program, bool for_gpu);

// The program in C's syntax.
std::string Describe(const Program& program);

}  // namespace hetc::polyhedral

#endif  // HETC_POLYHEDRAL_PROGRAM_H_
