#pragma once

namespace gridscope::cli {

/// Runs the command line, and returns the exit status.
int run(int argc, const char* const* argv);

} // namespace gridscope::cli
