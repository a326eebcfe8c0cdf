#pragma once

#include "capture/launch_scene.h"

namespace gridscope::capture {

/// Reports what the kernel read that nothing had written, and notes what it wrote itself.
void check_inputs(Runtime& runtime, ApiCall& call, const LaunchScene& made,
                  const scene::Result& result);
/// Adds the launch's own findings and those about its pointers.
void report_launch(Runtime& runtime, ApiCall& call, const LaunchScene& made,
                   const scene::LaunchResult& launch, std::size_t source);
/// Throws an Error if the kernel went wrong only because gridscope cannot follow a pointer.
void refuse_stored_pointers(Runtime& runtime, const scene::LaunchResult& launch);
/// The error with which a GPU would stop the kernel.
Status fault_status(const Faults& faults);

} // namespace gridscope::capture
