#pragma once

#include "ui/state.h"

namespace gridscope::ui {

// Playback moves the playhead, or the step while a block is being stepped.

bool is_stepping(const State& state);
/// The steps of the block that is being stepped; none until its replay is ready.
std::span<const Step> replay_steps(const State& state);
/// With no playhead, the chip shows the GPU at its fullest, and other views the finished launch.
double shown_playhead(const State& state);
bool can_play(const State& state);
void toggle_playing(State& state);
/// To the next event or access, or with a negative direction to the one before.
void step_once(State& state, int direction);
/// To the next barrier that lets its warps go, or else to that end of the block.
void step_to_barrier(State& state, int direction);
void set_stepping(State& state, bool stepping);
/// Moves on by the time since the last frame.
void advance_playback(State& state, double seconds);

} // namespace gridscope::ui
