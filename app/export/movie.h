#pragma once

#include "export/export.h"

namespace gridscope::exporting {

/// The bytes of a ".gif" or an ".mp4" in which the launch plays, or the selected block is stepped.
std::string encode_movie(const std::string& extension, const figure::Context& context,
                         const Options& options, render::GlPainter& painter);

} // namespace gridscope::exporting
