#include "cli/scene_options.h"
#include "window/window.h"

#include <CLI/CLI.hpp>

namespace gridscope::cli {

Command window_command(CLI::App& app) {
    const auto scene = std::make_shared<SceneOptions>();
    const auto options = std::make_shared<window::Options>();
    app.add_option("INPUT", scene->input, input_help);
    declare_size(app, options->size);
    scene->declare_launch(app);
    scene->declare_view(app);
    return [scene, options] {
        options->program = capture::is_saved_program(scene->input) ? scene->input : "";
        if (!scene->input.empty() || scene->overrides != scene::Overrides{}) {
            options->scene = scene->open();
        }
        window::run(*options);
        return ExitStatus::success;
    };
}

} // namespace gridscope::cli
