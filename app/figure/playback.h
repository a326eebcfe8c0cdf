#pragma once

#include "scene/result.h"

namespace gridscope::figure {

/// When the scene's last block ends: the time at playhead 1.
Ticks end_time(const scene::Result& result);

struct BlockCensus {
    std::uint64_t waiting = 0;
    std::uint64_t running = 0;
    std::uint64_t done = 0;
};

BlockCensus census_at(const scene::Result& result, double playhead);
/// The playhead at the nearest start or end of a block after it, or before it.
double next_event(const scene::Result& result, double playhead);
double previous_event(const scene::Result& result, double playhead);

} // namespace gridscope::figure
