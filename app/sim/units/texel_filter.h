#pragma once

// A texture unit's arithmetic. The Programming Guide gives only the 8-bit fractions. The roundings
// are those that reproduce a GPU's results, in tests/capture/edges/textures.cu.

#include "core/texture.h"
#include "sim/lanes.h"

namespace gridscope::sim {

/// The weights of a fetch add up to this.
inline constexpr I32 weight_steps = 256;
/// The texels that are blended at once. A volume has two such slices.
inline constexpr U32 slice_corners = 4;

/// Those of a slice's corners, 16 bits each. `x` and `y` are the second texels' weights.
constexpr U64 slice_weights(I32 x, I32 y, I32 whole_slice) {
    const auto share = [](I32 of, I32 part) { return (of * part + weight_steps / 2) >> 8; };
    const I32 right = share(whole_slice, x);
    const I32 left = whole_slice - right;
    const I32 first = share(left, weight_steps - y);
    const I32 last = share(right, y);
    return static_cast<U64>(first) | static_cast<U64>(right - last) << 16 |
           static_cast<U64>(left - first) << 32 | static_cast<U64>(last) << 48;
}

constexpr I32 corner_weight(U64 weights, U32 corner) {
    return static_cast<I32>(weights >> 16 * corner & 0xFFFF);
}

/// One channel of the border, as a texel would store it.
U32 border_bits(const Texture& texture, U32 channel);
/// From a channel as it is stored to what an unfiltered fetch gives. The texture decides whether
/// the bits are a float's or an integer's, whatever the kernel expects.
Lanes<U64> fetched_colours(const Texture& texture, Lanes<U64> stored);
/// The same for tex2Dgather, whose texels pass through the filter.
Lanes<U64> gathered_colours(const Texture& texture, Lanes<U64> stored);
/// The weighted sum of one channel of a slice, as a double's bits.
Lanes<U64> blended_slices(const Texture& texture, const Lanes<U64>& weights,
                          const std::array<Lanes<U64>, slice_corners>& stored);
/// From the sums of two slices to what a fetch gives.
Lanes<U64> filtered_colours(const Texture& texture, const Lanes<U64>& near, const Lanes<U64>& far);

} // namespace gridscope::sim
