#pragma once

#include "ui/gui.h"

#include <array>
#include <atomic>

struct GLFWwindow;

namespace gridscope::window {

/// The GLFW window and its OpenGL context.
class Desktop final : public ui::Host {
public:
    /// Throws an Error where there is no display or no OpenGL 3.3.
    explicit Desktop(std::optional<figure::Size> size);
    Desktop(const Desktop&) = delete;
    Desktop& operator=(const Desktop&) = delete;
    ~Desktop() override;

    GLFWwindow* handle() const { return window_; }
    ui::Screen screen() const;
    /// Puts ImGui's frame on screen, unless it is there already.
    void present();
    /// What is on screen can no longer be trusted.
    void damage() { presented_ = 0; }
    /// Whether `wake` was called since this was.
    bool take_wake() { return woken_.exchange(false); }

    unsigned paint(ui::Canvas canvas, const figure::Figure& figure, double scale,
                   figure::Colour background) override;
    std::string cell_path() const override;
    std::future<void> in_background(std::function<void(render::GlPainter*)> work) override;
    void upload_fonts() override;
    render::Image capture() override;
    std::string clipboard() override;
    void copy_text(const std::string& text) override;
    void copy_png(const std::string& png) override;
    void set_full_screen(bool full) override;
    void wake() override;

private:
    GLFWwindow* window_ = nullptr;
    GLFWwindow* hidden_ = nullptr; ///< Lends its context to exports.
    std::array<std::optional<render::GlPainter>, ui::canvas_count> painters_;
    std::array<int, 4> windowed_{}; ///< Position and size to go back to from full screen.
    std::uint64_t presented_ = 0;   ///< A hash of the frame that is on screen.
    std::atomic<bool> woken_ = false;
};

} // namespace gridscope::window
