#pragma once

#include "compiler/kernel.h"
#include "core/devices/device.h"
#include "core/trace/trace.h"
#include "platform/job.h"

namespace gridscope::sim {

/// What a run finds out besides its results and its printed text. It pays for nothing else, and
/// the parts of the Run that it did not ask for stay empty.
struct Observations {
    bool cells = true;    ///< Who touched each element. Without them, blocks run on one core.
    bool faults = true;   ///< Accesses out of bounds or misaligned, and divergent barriers.
    bool races = true;    ///< And reads of unwritten shared memory.
    bool counters = true; ///< Trace::lines
    bool work = true;     ///< Run::warp_work
    /// Of 4 KiB. The records of one take up to ten times that. A run that touches more throws
    /// TooWide.
    std::optional<std::uint64_t> most_pages;
};

struct TooWide {};

struct Options {
    std::uint64_t seed = 1; ///< Decides the order of blocks that touch each other's results.
    double budget = 1;      ///< Multiplies the work allowed before a timeout.
    /// Run only these blocks, which are sorted. Time and memory then follow the sample's size.
    std::optional<std::vector<std::uint64_t>> sample;
    Observations observe;
};

struct Run {
    Trace trace; ///< With no schedule: see schedule_model.h.
    /// The work that each covered warp did, which ranks them among themselves.
    std::vector<Ticks> warp_work;
    std::uint64_t warp_instructions = 0;
};

/// Runs the optimised PTX of a launch that is within the device's limits.
/// Throws an Error that names an unsupported instruction and its source line, or Cancelled.
Run run(const compiler::Kernel& kernel, const Launch& launch, const Device& device,
        const Options& options, Job& job);

} // namespace gridscope::sim
