// The messages for the faults that `emu` finds in a kernel. Each ends the program, with an error at
// the access and notes at the other lines that have a part in it.

#ifndef HETC_RUNTIME_CHECKS_REPORTS_H_
#define HETC_RUNTIME_CHECKS_REPORTS_H_

#include <cstddef>

#include "runtime/checks/check_abi.h"
#include "runtime/checks/regions.h"

namespace hetc::runtime::checks {

struct Fault {
  const HetcSite* kernel;
  const HetcAccess* access;
  Address address = 0;
  size_t bytes = 0;
};

// Works out whether it left a section, or followed a pointer that is the host's or was never set.
[[noreturn]] void ReportBadAddress(const Fault& fault, Address base);
[[noreturn]] void ReportUnwritten(const Fault& fault);
[[noreturn]] void ReportStale(const Fault& fault);
[[noreturn]] void ReportConflict(const Fault& fault, const HetcAccess& other, const HetcSite* loop);
// The fault's access is the read.
[[noreturn]] void ReportCarriedScalar(const Fault& fault, const HetcAccess& write,
                                      const HetcSite* loop);

}  // namespace hetc::runtime::checks

#endif  // HETC_RUNTIME_CHECKS_REPORTS_H_
