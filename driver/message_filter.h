// The compiles of one source for the host and for each arch find the same faults, and so do the
// device links. This takes out of a job's messages what an earlier job has said.

#ifndef HETC_DRIVER_MESSAGE_FILTER_H_
#define HETC_DRIVER_MESSAGE_FILTER_H_

#include <set>
#include <string>

namespace hetc::driver {

class MessageFilter {
 public:
  // A diagnostic goes or stays with its include stack, its source lines and its notes.
  std::string WithoutRepeats(const std::string& messages);

 private:
  std::set<std::string> seen_;
};

}  // namespace hetc::driver

#endif  // HETC_DRIVER_MESSAGE_FILTER_H_
