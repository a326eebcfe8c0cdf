#pragma once

#include "core/texture.h"
#include "sim/lanes.h"
#include "sim/units/texel_filter.h"

#include <compare>

namespace gridscope::sim {

/// What a load must know of a texel.
struct TexelFormat {
    U32 bits = 32; ///< Of one channel.
    U32 channels = 1;

    static TexelFormat of(const Texture& texture) {
        return {static_cast<U32>(8 * size_of(texture.channel)), texture.channels};
    }
    auto operator<=>(const TexelFormat&) const = default; // NOLINT(modernize-use-nullptr)
    U32 key() const { return bits + channels; }
};

/// The two texels on one axis that a coordinate lies between. It fits one register.
struct TexelPair {
    static constexpr I32 outside = -1; ///< The border.

    I32 first = outside;
    I32 second = outside;
    I32 fraction = 0; ///< The second's weight, in steps.

    U64 bits() const {
        return static_cast<U64>(first + 1) | static_cast<U64>(second + 1) << 31 |
               static_cast<U64>(fraction) << 56;
    }
    static TexelPair from(U64 bits) {
        return {static_cast<I32>(bits & low_bits(31)) - 1,
                static_cast<I32>(bits >> 31 & low_bits(25)) - 1, static_cast<I32>(bits >> 56)};
    }
    I32 texel(bool is_second) const { return is_second ? second : first; }
};

} // namespace gridscope::sim
