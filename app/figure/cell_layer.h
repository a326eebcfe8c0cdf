#pragma once

#include "figure/shapes.h"

namespace gridscope::figure {

/// Threads or elements, coloured from the trace's cells where they lie.
struct CellLayer {
    Rect area;
};

} // namespace gridscope::figure
