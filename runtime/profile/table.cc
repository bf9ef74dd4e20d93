#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "runtime/error.h"
#include "runtime/profile/sink.h"

namespace hetc::runtime::profile {
namespace {

using Kind = Activity::Kind;

// A scalar, such as a reduction's, has to travel each time.
constexpr size_t kLargestScalar = 32;
constexpr size_t kFewestRepeats = 2;
constexpr size_t kMostAddresses = 4096;

struct Sum {
  void Add(const Sum& other) {
    count += other.count;
    bytes += other.bytes;
    seconds += other.seconds;
  }

  size_t count = 0;
  size_t bytes = 0;
  double seconds = 0;
};

// The transfers of one variable at one line.
struct Traffic {
  Sum ways[2];  // Up and down.
  std::set<std::pair<const void*, Kind>> seen;
  size_t repeats[2] = {};  // Of data that has gone that way before.
  bool is_update = false;
};

struct Row {
  double Seconds() const { return launches.seconds + ways[0].seconds + ways[1].seconds; }

  std::string place;
  std::string device;
  Sum launches;
  Sum ways[2];
  std::map<std::string, Traffic> variables;
};

std::string Text(const Row& row, int width) {
  return Format("  %-*s  %-11s %10.3f %9zu %10.3f %8zu %13zu %10zu %13zu\n", width,
                row.place.c_str(), row.device.c_str(), 1e3 * row.Seconds(), row.launches.count,
                1e3 * row.launches.seconds, row.ways[0].count, row.ways[0].bytes, row.ways[1].count,
                row.ways[1].bytes);
}

std::string NoteOn(const Row& row, const std::string& name, const Traffic& traffic) {
  if (std::ranges::max(traffic.repeats) < kFewestRepeats) return "";
  const auto& [up, down] = traffic.ways;
  std::string ways = up.count > 0 ? Format("uploaded %zu times", up.count) : "";
  if (down.count > 0)
    ways += Format("%sdownloaded %zu times", up.count > 0 ? " and " : "", down.count);
  return Format("%s: note: transfer repeated inside a loop: %s is %s (%zu bytes, %.3f ms); %s\n",
                row.place.c_str(), name.empty() ? "the same data" : ("'" + name + "'").c_str(),
                ways.c_str(), up.bytes + down.bytes, 1e3 * (up.seconds + down.seconds),
                traffic.is_update ? "move it less often, or only the part that changes"
                                  : "a data region around the loop would keep it on the device");
}

class Table final : public Sink {
 public:
  explicit Table(const Writer& writer) : writer_(writer) {}

  void Add(const Activity& activity) override {
    if (activity.kind == Kind::kDirective) return;
    Row& row = rows_.try_emplace({activity.place, activity.device}, activity.place, activity.device)
                   .first->second;
    const Sum one = {activity.kind == Kind::kChained ? 0U : 1U, activity.bytes, activity.seconds};
    if (activity.kind == Kind::kLaunch || activity.kind == Kind::kChained)
      return row.launches.Add(one);
    const int way = activity.kind == Kind::kUpload ? 0 : 1;
    row.ways[way].Add(one);
    if (activity.bytes <= kLargestScalar || activity.detail == "(firstprivate)") return;
    Traffic& traffic = row.variables[activity.detail];
    traffic.ways[way].Add(one);
    traffic.is_update = activity.is_update;
    if (traffic.seen.size() == kMostAddresses) traffic.seen.clear();
    if (!traffic.seen.emplace(activity.host, activity.kind).second) ++traffic.repeats[way];
  }

  void Finish() override {
    if (rows_.empty() && writer_.is_forked) return;
    std::vector<const Row*> rows;
    Row total = {"total"};
    size_t width = total.place.size();
    for (const auto& [key, row] : rows_) {
      rows.push_back(&row);
      total.launches.Add(row.launches);
      for (const int way : {0, 1}) total.ways[way].Add(row.ways[way]);
      width = std::max(width, row.place.size());
    }
    std::ranges::sort(rows, std::greater(), &Row::Seconds);
    std::string text = Heading(static_cast<int>(width));
    for (const Row* row : rows) text += Text(*row, static_cast<int>(width));
    text += Text(total, static_cast<int>(width));
    for (const Row* row : rows) {
      for (const auto& [name, traffic] : row->variables) text += NoteOn(*row, name, traffic);
    }
    // In one piece, so that the tables of several ranks do not mingle.
    std::fflush(stdout);
    std::fputs(text.c_str(), stderr);
  }

 private:
  std::string Heading(int width) const {
    std::string whose = program_invocation_short_name;
    if (writer_.rank) whose += Format(", rank %" PRId64, *writer_.rank);
    if (writer_.is_forked) whose += Format(", process %d", getpid());
    return Format(
        "hetc: profile of %s, %.3f ms from the first directive to the end\n"
        "  %-*s  %-11s %10s %9s %10s %8s %13s %10s %13s\n",
        whose.c_str(), 1e3 * (Now() - start_), width, "line", "device", "time ms", "launches",
        "kernel ms", "uploads", "bytes up", "downloads", "bytes down");
  }

  Writer writer_;
  double start_ = Now();
  std::map<std::pair<std::string, std::string>, Row> rows_;
};

}  // namespace

std::unique_ptr<Sink> NewTable(const Writer& writer) { return std::make_unique<Table>(writer); }

}  // namespace hetc::runtime::profile
