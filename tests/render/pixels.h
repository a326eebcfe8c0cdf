#pragma once

#include "render/gl_painter.h"

#include <cstdlib>

namespace gridscope::testing {

inline figure::Colour pixel(const render::Image& image, int x, int y) {
    const std::uint8_t* at = &image.pixels.at(std::size_t{4} * (y * image.width + x));
    return {at[0], at[1], at[2], at[3]};
}

/// The largest difference in any channel.
inline int difference(figure::Colour a, figure::Colour b) {
    return std::max(
        {std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b), std::abs(a.a - b.a)});
}

} // namespace gridscope::testing
