#pragma once

#include "capture/capture.h"
#include "cli/commands.h"

namespace gridscope::cli {

/// Prints what a program did. The text leaves out its output, which comes before it.
/// Then throws an Error if gridscope could not run it to its end.
ExitStatus report_program(const capture::Capture& program, bool as_json, bool with_blocks);

} // namespace gridscope::cli
