#pragma once

#include "figure/shapes.h"

namespace gridscope::figure {

/// The font file of a face.
std::string_view font_bytes(Face face);
/// Every painter advances by these widths, so a layout holds in the window, SVG and PDF.
double text_width(std::string_view text, Font font);
/// Shortened with an ellipsis if it does not fit.
std::string fitted(std::string_view text, Font font, double width);
std::vector<std::string> wrapped(std::string_view text, Font font, double width);

} // namespace gridscope::figure
