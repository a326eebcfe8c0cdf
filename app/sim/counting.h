#pragma once

#include "sim/lanes.h"

namespace gridscope::sim {

/// The distinct addresses of a request, and the 32-byte sectors that they lie in.
struct Footprint {
    U32 addresses = 0;
    U32 sectors = 0;
};

Footprint footprint_of(const Lanes<U64>& addresses, Mask lanes);

/// The turns that shared memory takes over a request, beyond the fewest for its width.
U32 bank_conflicts(const Lanes<U64>& addresses, Mask lanes, U32 bytes, U32 banks);

} // namespace gridscope::sim
