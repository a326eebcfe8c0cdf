#pragma once

#include "figure/views.h"
#include "render/gl_painter.h"

#include <filesystem>

namespace gridscope::exporting {

struct Options {
    figure::Size size{1600, 900};
};

/// The view with its launch, its device and "measured" or "simulated", so that it stands alone.
figure::Figure standalone_figure(const figure::Context& context, const Options& options);

/// Writes the format that the path's extension names. It paints with `painter`, or without one in
/// a headless EGL context. Throws an Error that names the cause, and leaves no partial file.
void write(const std::filesystem::path& path, const figure::Context& context,
           const Options& options, render::GlPainter* painter = nullptr);

/// A PNG file's bytes, carrying the scene.
std::string encode_png(const render::Image& image, const scene::Scene& scene);

} // namespace gridscope::exporting
