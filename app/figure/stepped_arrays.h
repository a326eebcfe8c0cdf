#pragma once

#include "figure/block_state.h"
#include "figure/layout.h"

namespace gridscope::figure {

/// The global and shared arrays of a block that is being stepped, with their legend.
void draw_stepped_arrays(const Canvas& canvas, Rect area, const BlockReplay& replay,
                         const ReplayOutline& outline, const BlockState& state);

} // namespace gridscope::figure
