#pragma once

#include "ui/state.h"

namespace gridscope::ui {

// What buttons, keys and lessons do. None throws: a failure becomes a notice.

void notify(State& state, Notice notice);
void notify_saved(State& state, const std::filesystem::path& path);
/// Shows an exception as a notice. Returns whether there was none.
bool attempt(State& state, const std::function<void()>& action);

/// Shows another scene in the window's theme. Unsaved edits stay in their draft.
void open_scene(State& state, scene::Scene scene);
/// Whatever scene::open takes. A gallery kernel or a source runs on the device that is chosen.
void open_input(State& state, const std::string& input);
void open_file_chooser(State& state);
/// Opens a kernel, or sets the launch from a `<<<>>>` line.
void paste_code(State& state, const std::string& code);
/// `what` ends the notice "Copied …".
void copy_text(State& state, const std::string& text, const std::string& what);
void copy_launch_line(State& state);
/// A whole program with error checks.
void copy_program(State& state);
void save_scene(State& state);
void save_recording(State& state);
/// Saves the window as a PNG that carries the scene.
void take_screenshot(State& state);
/// A name for files about this scene: "matrix-add".
std::string file_stem(const State& state);

/// Makes any change to the scene since the last call a step that can be undone.
void record_step(State& state);
void undo(State& state);
void redo(State& state);

void select(State& state, const Selection& selection);
/// Also moves the mapping's cameras to it.
void select_and_show(State& state, const Selection& selection);
/// Selects what a finding involves, and lights its lines.
void open_finding(State& state, std::size_t index);
/// The finding that was clicked, or else the first error or warning. May be null.
const explain::Finding* main_finding(const State& state);
void run_again(State& state);
void pin(State& state);
void show_launch(State& state, std::size_t launch);
void add_launch(State& state);
void remove_launch(State& state);

void set_presenting(State& state, bool presenting);
void set_theme(State& state, Theme theme);
/// Larger or smaller by so many steps; 0 goes back to the usual size.
void change_text_size(State& state, int steps);
void open_editor(State& state, int at_line = 0);

/// The view without whatever does not exist in the result, as after a smaller launch.
ViewState view_within(ViewState view, const scene::Snapshot& snapshot);

} // namespace gridscope::ui
