#include "sim/simulator.h"

#include "platform/error.h"
#include "sim/checks/fault_checker.h"
#include "sim/checks/race_detector.h"
#include "sim/checks/repeated_writes.h"
#include "sim/exec/dispatch.h"
#include "sim/observers/cell_recorder.h"
#include "sim/observers/page_limit.h"
#include "sim/observers/request_counter.h"
#include "sim/observers/work_meter.h"

namespace gridscope::sim {
namespace {

Run gather(const Machine& machine, AttemptResult outcome) {
    Run run{.trace = {.coverage = machine.coverage},
            .warp_instructions = outcome.gathered.instructions};
    Trace& trace = run.trace;
    for (std::size_t buffer = 0; buffer < machine.launch.buffers.size(); ++buffer) {
        trace.buffers.push_back({.contents = GlobalArray::contents_of(machine.arrays[buffer])});
    }
    trace.faults = outcome.gathered.faults.faults(machine.program);
    trace.faults.timeout = outcome.timeout;
    trace.checked_blocks = outcome.gathered.blocks;
    outcome.gathered.printed.move_into(trace);
    trace.children = std::move(outcome.gathered.children);
    trace.depends_on_block_order = outcome.is_unfinished;
    for (Analysis* analysis : machine.analyses) {
        analysis->report(run);
    }
    return run;
}

/// The analyses of one attempt at a launch.
struct Analyses {
    Analyses(const Setup& setup, const Observations& observe, const std::vector<bool>& shadowed) {
        add(observe.most_pages.has_value(), pages, observe.most_pages.value_or(0));
        add(observe.faults, faults);
        add(observe.races, races, setup.program, shadowed);
        add(observe.cells, cells, setup);
        add(observe.counters, counters, setup.program);
        add(observe.work, work, setup);
    }

    template <class Kind, class... Arguments>
    void add(bool is_wanted, std::optional<Kind>& place, const Arguments&... arguments) {
        if (is_wanted) {
            wanted.push_back(&place.emplace(arguments...));
        }
    }

    std::optional<PageLimit> pages;
    std::optional<FaultChecker> faults;
    std::optional<RaceDetector> races;
    std::optional<CellRecorder> cells;
    std::optional<RequestCounter> counters;
    std::optional<WorkMeter> work;
    std::vector<Analysis*> wanted;
};

Run run_until_settled(const Setup& setup, const Observations& observe) {
    Mode mode = setup.order.size() > 1 && observe.cells ? Mode::parallel : Mode::serial;
    std::vector<bool> shadowed;
    for (;;) {
        Analyses analyses(setup, observe, shadowed);
        Machine machine(setup, mode, analyses.wanted);
        try {
            return gather(machine, mode == Mode::parallel ? run_in_parallel(machine)
                                                          : run_serially(machine));
        } catch (const SerialRestart&) {
            mode = Mode::serial;
            if (analyses.races) {
                shadowed = analyses.races->shadowed();
            }
        }
    }
}

} // namespace

Run run(const compiler::Kernel& kernel, const Launch& launch, const Device& device,
        const Options& options, Job& job) {
    const DecodedKernel program = decode(kernel, *kernel.optimised, launch, device);
    if (program.refusal) {
        throw Error(*program.refusal);
    }
    const Coverage coverage = coverage_of(launch, options);
    try {
        const Setup setup = set_up(kernel, program, launch, device, coverage, options, job);
        Run settled = run_until_settled(setup, options.observe);
        if (!settled.trace.faults.timeout) {
            excuse_repeated_writes(setup, settled.trace.faults.races);
        }
        return settled;
    } catch (const std::bad_alloc&) {
        throw Error("This computer has too little free memory to simulate the launch.");
    }
}

} // namespace gridscope::sim
