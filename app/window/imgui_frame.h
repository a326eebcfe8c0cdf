#pragma once

#include "render/gl_painter.h"

namespace gridscope::window {

// ImGui's finished frame, and the framebuffer that is bound.

void draw_imgui_frame();
/// Never 0, and equal for frames that look the same while their textures are unchanged.
std::uint64_t imgui_frame_hash();
/// Draws the frame, and reads it back.
render::Image read_imgui_frame();

/// ImGui's OpenGL backend. It lives inside an ImGui context and an OpenGL context.
class ImGuiBackend {
public:
    ImGuiBackend();
    ImGuiBackend(const ImGuiBackend&) = delete;
    ImGuiBackend& operator=(const ImGuiBackend&) = delete;
    ~ImGuiBackend();
};

} // namespace gridscope::window
