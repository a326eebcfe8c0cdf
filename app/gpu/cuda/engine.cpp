#include "gpu/engine.h"

#include "core/text.h"
#include "gpu/cuda/mapping_run.h"
#include "gpu/decode.h"

#include <fmt/core.h>

#include <utility>

namespace gridscope::gpu {
namespace {

constexpr std::uint64_t max_threads = std::uint64_t{1} << 28;
/// Offsets are 32 bits wide, and a plane of cells must be narrower than a 2D copy's pitch can be.
constexpr std::uint64_t max_buffer_bytes = std::uint64_t{1} << 31;
constexpr std::uint64_t max_buffer_elements = std::uint64_t{1} << 28;
/// A kernel that outlasts its deadline by this much is stuck where no probe runs.
constexpr Seconds patience{10};

/// Under the two seconds after which a display's watchdog kills a kernel, unless it is raised;
/// never so long that a WarpRecord's times become ambiguous.
Seconds time_allowed(const Task& task) {
    return Seconds(std::min(1.5 * task.budget, 30.0));
}

void require_recordable(const Launch& launch) {
    if (launch.grid.count() > max_threads / launch.threads_per_block()) {
        throw Failure(fmt::format("A GPU records at most {} threads.", grouped(max_threads)));
    }
    for (const Buffer& buffer : launch.buffers) {
        if (buffer.contents->size() >= max_buffer_bytes ||
            buffer.shape.count() > max_buffer_elements) {
            throw Failure(fmt::format("A GPU records at most {} elements and {} in a buffer.",
                                      grouped(max_buffer_elements), bytes_text(max_buffer_bytes)));
        }
    }
}

void wait_for(cudaStream_t stream, Seconds allowed,
              const std::function<void()>& while_waiting = {}) {
    check(poll_stream(stream, allowed + patience, "The kernel is stuck on the GPU.", while_waiting),
          "The kernel");
}

/// Runs on own_stream(), behind its preparation, so that the events hold no launch latency.
BuildCost time_with_events(PreparedLaunch& launch) {
    const auto record_event = [] {
        cudaEvent_t event = nullptr;
        check(cudaEventCreate(&event), "cudaEventCreate");
        Owned<cudaEvent_t, cudaEventDestroy> owned(event);
        check(cudaEventRecord(event, own_stream()), "cudaEventRecord");
        return owned;
    };
    const auto before = record_event();
    launch.start(own_stream());
    const auto after = record_event();
    finish_own_stream();
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, before.get(), after.get()), "cudaEventElapsedTime");
    const Entry& entry = launch.kernel().entry;
    return {milliseconds, entry.attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
            entry.blocks_per_sm(launch.shape())};
}

} // namespace

struct Engine::State {
    explicit State(const Device& device)
        : context(std::make_shared<Context>(device)), builds(*context), uploads(context->pool()) {}

    void begin_work(Job& job) {
        job.throw_if_cancelled();
        context->make_current();
        uploads.drop_unwanted();
        context->pool().age();
    }

    PreparedLaunch prepare(const Task& task, Probes probes, WorkingBuffers& working,
                           std::size_t copy = 0) {
        require_recordable(task.launch);
        return {*context, uploads, working, builds.get(task, probes, copy), task};
    }

    void set_deadline(const MappingRun& run, const Task& task) const {
        context->set_deadline(run.deadline(),
                              static_cast<std::uint64_t>(time_allowed(task).count() * 1e9));
    }

    cudaStream_t stream(int number) {
        if (!streams.contains(number)) {
            streams.emplace(number, new_stream());
        }
        return streams[number].get();
    }

    std::shared_ptr<const Context> context;
    Builds builds;
    Uploads uploads;
    Staging staging;
    std::map<int, Stream> streams;
};

Engine::Engine(const Device& device) : state_(std::make_unique<State>(device)) {}

Engine::~Engine() = default;

Trace Engine::map(const Task& task, Job& job) {
    state_->begin_work(job);
    WorkingBuffers working;
    PreparedLaunch launch = state_->prepare(task, Probes::mapping, working);
    const MappingRun run(state_->context, launch, task);
    state_->set_deadline(run, task);
    finish_own_stream();
    cudaStream_t stream = state_->stream(0);
    launch.start(stream);
    wait_for(stream, time_allowed(task), [&, told = false]() mutable {
        if (job.cancelled && !std::exchange(told, true)) {
            const std::uint64_t long_ago = 0;
            upload(run.deadline(), &long_ago, sizeof long_ago);
        }
    });
    job.throw_if_cancelled();
    return run.collect(working, state_->staging);
}

std::vector<Schedule> Engine::time(std::span<const Task> tasks, Job& job) {
    state_->begin_work(job);
    WorkingBuffers working;
    std::vector<PreparedLaunch> launches;
    std::vector<std::uint64_t> first_warps = {0};
    Seconds allowed{0};
    for (const Task& task : tasks) {
        launches.push_back(state_->prepare(task, Probes::timing, working, launches.size()));
        first_warps.push_back(first_warps.back() + warp_count(task.launch));
        allowed += time_allowed(task);
        state_->stream(task.launch.stream);
    }
    const std::uint64_t record_bytes = first_warps.back() * sizeof(WarpRecord);
    const DeviceMemory records = state_->context->pool().zeros(record_bytes);
    finish_own_stream();
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        launches[i].add_argument(address_of(records.get()) + first_warps[i] * sizeof(WarpRecord));
        launches[i].start(state_->stream(tasks[i].launch.stream));
    }
    for (const Task& task : tasks) {
        wait_for(state_->stream(task.launch.stream), allowed);
    }
    const auto* warps =
        static_cast<const WarpRecord*>(state_->staging.download(records.get(), record_bytes));
    std::vector<LaunchRecords> times;
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        times.push_back({{warps + first_warps[i], warps + first_warps[i + 1]},
                         tasks[i].launch.warps_per_block()});
    }
    return decode_schedules(times, state_->context->device().sm_count,
                            state_->context->timer_step());
}

ProbeCost Engine::cost(const Task& task, Job& job) {
    state_->begin_work(job);
    const auto cost_of = [&](Probes probes) {
        WorkingBuffers working;
        PreparedLaunch launch = state_->prepare(task, probes, working);
        std::optional<MappingRun> run;
        const DeviceMemory records =
            state_->context->pool().zeros(warp_count(task.launch) * sizeof(WarpRecord));
        if (probes == Probes::timing) {
            launch.add_argument(address_of(records.get()));
        } else if (probes == Probes::mapping) {
            state_->set_deadline(run.emplace(state_->context, launch, task), task);
        }
        return time_with_events(launch);
    };
    return {cost_of(Probes::none), cost_of(Probes::timing), cost_of(Probes::mapping)};
}

} // namespace gridscope::gpu
