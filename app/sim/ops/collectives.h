#pragma once

#include "sim/decode/op.h"

#include <optional>

namespace gridscope::sim {

/// The lane that a shuffle takes this lane's value from. Nothing where that is out of range, and
/// the lane keeps its own.
std::optional<U32> shuffled_lane(const Op& op, const Warp& warp, U32 lane);

/// A collective op for all lanes of several warps, unobserved. Their rows follow those of `first`.
/// False, with nothing done, where the lanes differ too much for that.
using WholeWarpsFunction = bool (*)(const Op&, Warp& first, Mask warps);
/// Null if the op has no such form.
WholeWarpsFunction whole_warps_form(const Op& op);

} // namespace gridscope::sim
