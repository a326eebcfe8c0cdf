#include "scene/run/engines.h"

#include "compiler/device_heap.h"
#include "core/text.h"
#include "core/values/stored_pointer.h"
#include "scene/run/stored_pointers.h"
#include "sim/schedule_model.h"
#include "sim/units/unit_use.h"
#include "timing/predict.h"

#include <fmt/format.h>

#include <set>

namespace gridscope::scene {
namespace {

/// How much a run may take on.
struct Allowance {
    double threads = 0;
    double warps = 0;
    double warp_instructions = 0;
    std::optional<std::uint64_t> pages;
};

constexpr Allowance simulated_in_full{0x1p25, 0x1p22, 2e8};
/// Beside a GPU the simulator only checks, and must not keep the picture waiting.
constexpr Allowance checked_in_full{0x1p21, 0x1p16, 1e6};
/// Beside the buffers of a large program, the records of the checks must stay small.
constexpr Allowance checked_briefly{0x1p21, 0x1p16, 1e6, 4096};
constexpr Allowance recorded_on_gpu{0x1p27, 0x1p22};
constexpr std::uint64_t trial_blocks = 4;
constexpr std::uint64_t sampled_blocks = 64;

class UntouchedCells final : public ElementField {
public:
    explicit UntouchedCells(std::uint64_t size) : size_(size) {}
    std::uint64_t size() const override { return size_; }
    void read(std::uint64_t /*first*/, std::span<ElementCell> into) const override {
        std::ranges::fill(into, ElementCell{});
    }

private:
    std::uint64_t size_;
};

bool has_room(const Allowance& allowance, const Launch& launch, double budget) {
    const auto blocks = static_cast<double>(launch.grid.count());
    const double raised = std::clamp(budget, 1.0, 16.0); // Beyond this, Slots would run out.
    return blocks * launch.threads_per_block() <= allowance.threads * raised &&
           blocks * launch.warps_per_block() <= allowance.warps * raised;
}

/// The first blocks, the last, and others evenly between.
std::vector<std::uint64_t> spread_blocks(std::uint64_t blocks, std::uint64_t count,
                                         std::optional<std::uint64_t> wanted) {
    std::set<std::uint64_t> chosen{blocks - 1, std::min(wanted.value_or(0), blocks - 1)};
    for (std::uint64_t i = 0; i < count / 2; ++i) {
        chosen.insert(std::min(i, blocks - 1));
        chosen.insert(blocks / (count / 2) * i);
    }
    return {chosen.begin(), chosen.end()};
}

/// Runs every block if the allowance has room for that, and else a sample of `sample_size`.
sim::Run simulate_within(const Allowance& allowance, std::uint64_t sample_size,
                         const Result& result, const LaunchResult& launch,
                         std::optional<std::uint64_t> wanted, Job& job) {
    const std::uint64_t blocks = launch.launch.grid.count();
    const double budget = result.scene.budget;
    const auto run = [&](std::optional<std::vector<std::uint64_t>> sample) {
        return sim::run(
            launch.kernel, launch.launch, result.device,
            {result.scene.seed, budget, std::move(sample), {.most_pages = allowance.pages}}, job);
    };
    if (blocks <= 2 * trial_blocks) {
        return run(std::nullopt);
    }
    sim::Run trial = run(spread_blocks(blocks, trial_blocks, wanted));
    const double per_block = static_cast<double>(trial.warp_instructions) /
                             static_cast<double>(trial.trace.coverage.size());
    const double affordable = allowance.warp_instructions * budget / std::max(per_block, 1.0);
    const auto& timeout = trial.trace.faults.timeout;
    // A block may have waited in vain for one that the trial left out.
    const bool starved = timeout && timeout->cause == Timeout::Cause::deadlock;
    if (has_room(allowance, launch.launch, budget) &&
        (starved || static_cast<double>(blocks) <= affordable)) {
        return run(std::nullopt);
    }
    if (timeout || sample_size == trial_blocks ||
        affordable < 4.0 * static_cast<double>(sample_size)) {
        return trial;
    }
    return run(spread_blocks(blocks, sample_size, wanted));
}

/// For blocks too long to check whole. The last is the likeliest to pass the end of the data.
Trace start_of_last_block(const Result& result, const LaunchResult& launch, Job& job) {
    sim::Options options{result.scene.seed,
                         0.1,
                         std::vector{launch.launch.grid.count() - 1},
                         {.most_pages = checked_briefly.pages}};
    std::optional<Trace> started;
    while (!started) {
        try {
            started = sim::run(launch.kernel, launch.launch, result.device, options, job).trace;
        } catch (const sim::TooWide&) {
            // Only loops heed the budget, and code without them touches few pages.
            options.budget /= 16;
            options.observe.most_pages =
                options.budget > 1e-4 ? checked_briefly.pages : std::nullopt;
        }
    }
    Trace trace = std::move(*started);
    if (trace.faults.timeout && trace.faults.timeout->cause == Timeout::Cause::work) {
        trace.faults.timeout.reset();
        // A block that did not end says nothing of which elements the launch leaves out.
        Trace partial = untouched_trace(launch.launch);
        partial.faults = std::move(trace.faults);
        return partial;
    }
    return trace;
}

void keep_off_gpu_if_it_could_hang(const Faults& faults) {
    const bool split = std::ranges::any_of(
        faults.barriers, [](const BarrierFault& fault) { return fault.other_line.has_value(); });
    if (split || (faults.timeout && faults.timeout->cause == Timeout::Cause::deadlock)) {
        throw gpu::Failure("This kernel could hang a GPU.");
    }
}

/// The pointers that buffers hold are the simulator's addresses, which mean nothing to a GPU.
void keep_off_gpu_if_it_holds_pointers(const Scene& scene, const Launch& launch,
                                       const Trace& checked) {
    for (std::size_t i = 0; i < launch.buffers.size(); ++i) {
        const Buffer& buffer = launch.buffers[i];
        const ElementSummary& use = checked.buffers[i].summary;
        // Every kernel is given every variable of its file.
        const bool matters =
            buffer.symbol.empty() || use.read + use.written > 0 || !checked.coverage.is_complete();
        if (scene.has_untyped_pointers || (buffer.element.has_pointers() && matters)) {
            throw gpu::Failure("This launch has pointers that are stored in device memory, and "
                               "gridscope follows those only in its simulator.");
        }
    }
    // A null pointer is the same to a GPU, whose guards drop the access.
    if (std::ranges::any_of(checked.faults.out_of_bounds.places, [](const BadPlace& place) {
            const Access& first = place.first;
            return first.array.name.empty() &&
                   !is_near_null(static_cast<std::uint64_t>(first.index) *
                                 first.array.element_bytes);
        })) {
        throw gpu::Failure("This kernel follows a pointer that leads to no array.");
    }
}

void keep_off_gpu_if_only_simulated(const LaunchResult& launch) {
    if (launch.launch.is_cooperative) {
        throw gpu::Failure("gridscope does not make cooperative launches on a GPU.");
    }
    if (const sim::UnitLines units = sim::units_used_by(launch.kernel); !units.empty()) {
        throw gpu::Failure(fmt::format("The GPU's probes cannot follow {}.",
                                       sim::unit_name(units.begin()->first)));
    }
    if (compiler::uses_heap(launch.kernel)) {
        throw gpu::Failure("The GPU's probes cannot follow malloc and new in a kernel.");
    }
    // A GPU gives its functions other addresses than the simulator does.
    for (const Argument& argument : launch.launch.arguments) {
        for (std::size_t at = 0; at + 8 <= argument.bytes.size(); at += 8) {
            if (is_function_address(address_at(argument.bytes, at))) {
                throw gpu::Failure("This launch is given a pointer to a function, and gridscope "
                                   "follows those only in its simulator.");
            }
        }
    }
}

void add_checks(Trace& measured, Trace checked) {
    measured.checked_blocks = checked.checked_blocks;
    measured.lines = std::move(checked.lines);
    measured.printed = std::move(checked.printed);
    measured.printed_is_cut = checked.printed_is_cut;
    measured.depends_on_block_order = checked.depends_on_block_order;
    measured.faults.races = std::move(checked.faults.races);
    measured.faults.barriers = std::move(checked.faults.barriers);
    measured.faults.uninitialised_reads = std::move(checked.faults.uninitialised_reads);
}

/// After a race or an uninitialised read, the next run may compute other indices.
bool is_safe_without_guards(const LaunchResult& launch) {
    const Faults& faults = launch.trace.faults;
    return faults.out_of_bounds.threads == 0 && faults.misaligned.threads == 0 &&
           !faults.assertion && !faults.timeout && faults.uninitialised_reads.threads == 0 &&
           std::ranges::all_of(faults.races, &Race::same_value);
}

std::vector<Ticks> complete_work(sim::Run& run) {
    return run.trace.coverage.is_complete() ? std::move(run.warp_work) : std::vector<Ticks>();
}

/// Spreads the schedules of the launches that `ran` over all launches.
template <class Ran>
std::vector<Schedule> by_launch(std::size_t launches, std::vector<Schedule> schedules, Ran ran) {
    std::vector<Schedule> all(launches);
    auto next = schedules.begin();
    for (std::size_t i = 0; i < launches; ++i) {
        if (ran(i)) {
            all[i] = std::move(*next++);
        }
    }
    return all;
}

} // namespace

Trace untouched_trace(const Launch& launch) {
    Trace trace{.coverage = Coverage::sample(launch.grid.count(), {}),
                .threads = host_field<ThreadCell>({})};
    for (const Buffer& buffer : launch.buffers) {
        const std::uint64_t size = buffer.shape.count();
        const ElementRange all{size, 0, size - 1};
        trace.buffers.push_back(
            {.cells = std::make_shared<UntouchedCells>(size),
             .summary = {.unwritten = all, .untouched = all},
             .contents = std::make_shared<HostField<std::byte>>(buffer.contents)});
    }
    return trace;
}

void carry_buffers(Result& result, std::size_t launch) {
    if (launch == 0) {
        return;
    }
    for (Buffer& buffer : result.launches[launch].launch.buffers) {
        for (std::size_t before = launch; before-- > 0;) {
            const LaunchResult& earlier = result.launches[before];
            if (const Buffer* same = named(earlier.launch.buffers, buffer.name)) {
                const BufferTrace& after =
                    earlier.trace.buffers[same - earlier.launch.buffers.data()];
                buffer.contents = after.summary.written == 0
                                      ? same->contents
                                      : std::make_shared<const Bytes>(after.contents->read_all());
                relocate_pointers(buffer, earlier.launch, result.launches[launch].launch);
                break;
            }
        }
    }
}

sim::Options replay_options(const Result& result, const LaunchResult& launch) {
    sim::Options options{result.scene.seed, result.scene.budget};
    const Coverage& coverage = launch.trace.coverage;
    if (!coverage.is_complete()) {
        options.sample.emplace();
        for (std::uint64_t position = 0; position < coverage.size(); ++position) {
            options.sample->push_back(coverage.block_at(position));
        }
    } else if (launch.trace.checked_blocks < coverage.size() && result.timing == Timing::measured) {
        options.sample = spread_blocks(coverage.size(), trial_blocks, std::nullopt);
    }
    return options;
}

std::vector<Schedule> model_again(const Result& result, const SceneWork& work, std::uint64_t seed) {
    std::vector<sim::QueuedLaunch> queue;
    for (std::size_t i = 0; i < work.size(); ++i) {
        if (!work[i].empty()) {
            queue.push_back(
                {result.launches[i].occupancy.needs, result.launches[i].launch.stream, work[i]});
        }
    }
    std::vector<Schedule> schedules = by_launch(
        work.size(),
        queue.empty() ? std::vector<Schedule>() : sim::model_schedule(result.device, queue, seed),
        [&](std::size_t i) { return !work[i].empty(); });
    // A launch that never ends has no predicted time, and it shares its clock with the others.
    const bool has_endless = std::ranges::any_of(result.launches, [](const LaunchResult& launch) {
        return launch.trace.faults.timeout.has_value();
    });
    for (Schedule& schedule : schedules) {
        schedule.is_unitless = has_endless;
    }
    return schedules;
}

std::vector<Schedule> measure_again(const Result& result, gpu::Engine& engine, Job& job) {
    const bool safe = std::ranges::all_of(result.launches, is_safe_without_guards);
    std::vector<gpu::LaunchTask> tasks;
    for (const LaunchResult& launch : result.launches) {
        if (!launch.rejected) {
            tasks.push_back({launch.kernel, launch.launch, result.scene.budget});
        }
    }
    std::vector<Schedule> schedules = safe ? engine.time(tasks, job) : std::vector<Schedule>();
    for (std::size_t i = schedules.size(); i < tasks.size(); ++i) {
        schedules.push_back(engine.map(tasks[i], job).schedule);
    }
    return by_launch(result.launches.size(), std::move(schedules),
                     [&](std::size_t i) { return !result.launches[i].rejected; });
}

SceneWork simulate(Result& result, std::optional<std::uint64_t> wanted_block, Job& job) {
    SceneWork work(result.launches.size());
    for (std::size_t i = 0; i < work.size(); ++i) {
        carry_buffers(result, i);
        LaunchResult& launch = result.launches[i];
        if (launch.rejected) {
            launch.trace = untouched_trace(launch.launch);
            continue;
        }
        sim::Run run =
            simulate_within(simulated_in_full, sampled_blocks, result, launch, wanted_block, job);
        work[i] = complete_work(run);
        launch.trace = std::move(run.trace);
        if (!launch.trace.coverage.is_complete()) {
            result.notice +=
                fmt::format("{}Only {} of {} were simulated.", result.notice.empty() ? "" : " ",
                            grouped(launch.trace.coverage.size()),
                            counted(launch.launch.grid.count(), "block"));
        }
    }
    result.timing = Timing::simulated;
    return work;
}

void predict_and_check(Result& result, PredictionDepth depth, Job& job) {
    for (std::size_t i = 0; i < result.launches.size(); ++i) {
        carry_buffers(result, i);
        LaunchResult& launch = result.launches[i];
        if (launch.rejected) {
            launch.trace = untouched_trace(launch.launch);
            continue;
        }
        const auto speed = std::make_shared<const timing::Prediction>(
            timing::predict(launch.kernel, launch.launch, result.device,
                            {.in_detail = depth == PredictionDepth::in_detail}, job));
        const auto blocks = static_cast<double>(launch.launch.grid.count());
        const double trial =
            speed->totals.instructions / blocks * std::min<double>(blocks, 2 * trial_blocks);
        // Only a run with the whole budget can tell an endless block from a long one.
        const bool is_worth_it = speed->is_lower_bound ? depth != PredictionDepth::brief
                                                       : trial <= checked_in_full.warp_instructions;
        const bool must_stay_small = speed->is_lower_bound || depth == PredictionDepth::brief;
        try {
            launch.trace =
                is_worth_it ? simulate_within(must_stay_small ? checked_briefly : checked_in_full,
                                              trial_blocks, result, launch, std::nullopt, job)
                                  .trace
                            : start_of_last_block(result, launch, job);
        } catch (const sim::TooWide&) {
            launch.trace = start_of_last_block(result, launch, job);
        }
        launch.speed = launch.trace.faults.timeout ? nullptr : speed;
    }
}

SceneWork measure(Result& result, gpu::Engine& engine, Job& job) {
    SceneWork work(result.launches.size());
    for (std::size_t i = 0; i < work.size(); ++i) {
        carry_buffers(result, i);
        LaunchResult& launch = result.launches[i];
        if (launch.rejected) {
            launch.trace = untouched_trace(launch.launch);
            continue;
        }
        keep_off_gpu_if_only_simulated(launch);
        if (!has_room(recorded_on_gpu, launch.launch, 1)) {
            throw gpu::Failure(
                fmt::format("gridscope records at most {} threads in {} warps on a GPU.",
                            grouped(truncated(recorded_on_gpu.threads)),
                            grouped(truncated(recorded_on_gpu.warps))));
        }
        sim::Run check =
            simulate_within(checked_in_full, trial_blocks, result, launch, std::nullopt, job);
        keep_off_gpu_if_it_could_hang(check.trace.faults);
        keep_off_gpu_if_it_holds_pointers(result.scene, launch.launch, check.trace);
        work[i] = complete_work(check);
        launch.trace = engine.map(
            {launch.kernel, launch.launch, result.scene.budget, /*always_scheduled=*/false}, job);
        add_checks(launch.trace, std::move(check.trace));
    }
    const bool safe = std::ranges::all_of(result.launches, is_safe_without_guards);
    std::vector<Schedule> timed =
        safe ? measure_again(result, engine, job) : std::vector<Schedule>();
    for (std::size_t i = 0; i < work.size(); ++i) {
        LaunchResult& launch = result.launches[i];
        if (safe) {
            launch.trace.schedule = std::move(timed[i]);
        } else if (!launch.rejected && launch.trace.schedule.blocks.empty()) {
            launch.trace.schedule =
                engine.map({launch.kernel, launch.launch, result.scene.budget}, job).schedule;
        }
    }
    result.timing = Timing::measured;
    return work;
}

} // namespace gridscope::scene
