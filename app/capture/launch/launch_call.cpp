#include "capture/launch/launch_call.h"

#include "capture/launch/launch_checks.h"
#include "capture/launch/reached_memory.h"
#include "core/text.h"
#include "core/trace/lost_printing.h"
#include "core/values/stored_pointer.h"
#include "timing/prediction.h"

#include <fmt/format.h>

namespace gridscope::capture {
namespace {

/// A launch by the host or by a kernel. Its arguments have the program's addresses.
struct LaunchOrder {
    const RegisteredKernel* registered = nullptr; ///< Null for a kernel's cudaMemcpyAsync.
    message::LaunchKernel asked{};
    std::vector<Bytes> arguments;
    int line = 0; ///< Of a kernel's own launch.
};

void store_outputs(AllocationMap& memory, const LaunchScene& made, const FinishedLaunch& finished) {
    const std::vector<Buffer>& buffers = finished.result->launches.front().launch.buffers;
    for (std::size_t i = 0; i < finished.outputs.size(); ++i) {
        const auto address = made.allocations.find(buffers[i].name);
        if (finished.outputs[i] && address != made.allocations.end()) {
            memory.write(address->second, *finished.outputs[i]);
        }
    }
}

void queue_printing(PrintfBuffer& buffer, ApiCall& call, const scene::LaunchResult& launch,
                    std::size_t source) {
    const Trace& trace = launch.trace;
    for (const Printed& printed : trace.printed) {
        buffer.add(printed.text, call.listed.place);
    }
    if (const std::string lost = lost_printing(trace, launch.launch); !lost.empty()) {
        call.report(explain::FindingKind::lost_output, lost).severity = explain::Severity::note;
    }
    if (const auto& failed = trace.faults.assertion; failed && !failed->condition.empty()) {
        const Index3 block = launch.launch.grid.at(failed->first.block);
        const Index3 thread = launch.launch.block.at(failed->first.thread);
        buffer.add(
            fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                        short_name(call.sources[source]), failed->line, launch.kernel.name, block.x,
                        block.y, block.z, thread.x, thread.y, thread.z, failed->condition),
            call.listed.place);
    }
}

/// A scene knows only the device's limit, and cudaFuncSetAttribute can set a lower one.
bool report_if_over_lowered_limit(ApiCall& call, const Device& device,
                                  const RegisteredKernel& registered, std::uint64_t bytes) {
    const std::uint64_t limit = registered.dynamic_shared_limit(device);
    if (bytes <= limit || bytes > device.shared_per_block ||
        bytes + registered.kernel->resources.static_shared_bytes > device.shared_per_block) {
        return false;
    }
    call.report(
        explain::FindingKind::launch_rejected,
        fmt::format("{} asks for {} of dynamic shared memory, but cudaFuncSetAttribute has limited "
                    "it to {}. Nothing ran.",
                    registered.kernel->name, counted(bytes, "byte"), counted(limit, "byte")),
        "Set cudaFuncAttributeMaxDynamicSharedMemorySize to at least the size of the launch.");
    return true;
}

/// A loop that has run off its array is not worth waiting for either. Blocks that were left out
/// may be what others wait for.
bool is_surely_endless(const scene::LaunchResult& launch) {
    const Faults& faults = launch.trace.faults;
    return faults.timeout &&
           (faults.out_of_bounds.threads > 0 ||
            (faults.timeout->cause != Timeout::Cause::work &&
             launch.trace.coverage.is_complete()) ||
            std::ranges::any_of(launch.explanation.findings, &explain::Finding::proves_endless));
}

/// One launch, from its scene to its effects.
class LaunchRun {
public:
    LaunchRun(LaunchCalls& on, ApiCall& call, const LaunchOrder& order)
        : on_(on), call_(call), order_(order), memory_(on.material.memory),
          listed_(call.listed.launch.emplace(
              CapturedLaunch{order.registered->kernel->name,
                             {order.asked.grid.x, order.asked.grid.y, order.asked.grid.z},
                             {order.asked.block.x, order.asked.block.y, order.asked.block.z},
                             order.asked.shared_bytes})),
          site_(on.budget.history_of(call)),
          made_(scene_of_launch(on.material, call, order.asked, *order.registered,
                                order.arguments)) {}

    CudaStatus run() {
        if (!on_.timeline.has(order_.asked.stream)) {
            return CudaStatus::invalid_handle;
        }
        if (report_if_over_lowered_limit(call_, on_.material.device, *order_.registered,
                                         order_.asked.shared_bytes)) {
            return CudaStatus::invalid_value;
        }
        if (report_if_too_many_to_cooperate(call_, on_.material.device, made_)) {
            return CudaStatus::cooperative_launch_too_large;
        }
        if (site_.has_untyped_pointers) {
            add_untyped_buffers(made_, memory_);
        }
        listed_.allocations = made_.allocations;
        if (order_.registered->is_a_librarys()) {
            return run_for_library();
        }
        const bool is_rationed = !on_.material.device.is_real() && !on_.checked.remembers(made_);
        if (is_rationed && !on_.budget.takes(site_, listed_)) {
            ++site_.unchecked;
            return run_unchecked();
        }
        listed_.scene = std::make_shared<const scene::Scene>(made_.scene);
        if (is_rationed && !on_.budget.is_small(made_, listed_)) {
            listed_.result = on_.checked.sample(made_, scene::PredictionDepth::brief);
            if (!checked().rejected && !CheckBudget::is_affordable(checked())) {
                return run_rest();
            }
        }
        return run_checked();
    }

    std::vector<LaunchOrder> children; ///< In the order in which they run.

private:
    const scene::LaunchResult& checked() const { return listed_.result->launches.front(); }

    /// Its code is not the learner's to mend, so it is only timed and kept inside its buffers.
    CudaStatus run_for_library() {
        call_.listed.text = fmt::format("{}<<<{}, {}>>>(…), a library's kernel",
                                        listed_.kernel.substr(0, listed_.kernel.find('<')),
                                        size_code(listed_.grid), size_code(listed_.block));
        if (site_.shapes.insert(size_code(listed_.grid)).second) {
            const auto predicted = on_.checked.sample(made_, scene::PredictionDepth::brief);
            const auto& speed = predicted->launches.front().speed;
            site_.time_of_a_thread = Microseconds(speed ? speed->microseconds : 0) / threads();
            site_.has_untyped_pointers = made_.scene.has_untyped_pointers;
        }
        return run_unchecked();
    }

    CudaStatus run_checked() {
        FinishedLaunch finished = on_.checked.run(made_);
        listed_.result = finished.result;
        const bool may_be_only_long =
            checked().trace.faults.timeout && !is_surely_endless(checked());
        if (may_be_only_long) {
            verdict_if_endless_ = finished.result;
            listed_.result = on_.checked.sample(made_, scene::PredictionDepth::brief);
        }
        if (may_be_only_long || is_sampled(*finished.result)) {
            finished = {};
            return run_rest();
        }
        report_checked();
        if (checked().rejected) {
            return rejection_of(checked());
        }
        store_outputs(memory_, made_, finished);
        const StreamStep step = take_effect(checked(), listed_.result->timing);
        on_.checks.note_launch(call_, {made_, *finished.result, finished.uses, step});
        return CudaStatus::success;
    }

    static CudaStatus rejection_of(const scene::LaunchResult& launch) {
        return launch.rejected.value().limit == LaunchLimit::registers
                   ? CudaStatus::out_of_resources
                   : CudaStatus::invalid_value;
    }

    double threads() const {
        return static_cast<double>(listed_.grid.count()) *
               static_cast<double>(listed_.block.count());
    }

    void report_checked() {
        const scene::LaunchResult& launch = checked();
        listed_.scene = std::make_shared<const scene::Scene>(listed_.result->scene);
        listed_.allocations = made_.allocations;
        report_launch(memory_, on_.coverage, call_, made_, launch, order_.registered->source);
        CheckBudget::note_checked(site_, launch);
        site_.has_untyped_pointers = made_.scene.has_untyped_pointers;
        if (launch.rejected) {
            return;
        }
        duration_ = Microseconds(launch.speed ? launch.speed->microseconds : 0);
        if (launch.speed && launch.measured_microseconds) { // That is from first block to last.
            duration_ = Microseconds(*launch.measured_microseconds +
                                     launch.speed->floor(timing::Limit::launch));
        }
        site_.time_of_a_thread = *duration_ / threads();
        if (listed_.result->timing != Timing::measured && listed_.result->device.is_real()) {
            call_.report(explain::FindingKind::kept_off_gpu, listed_.result->notice).severity =
                explain::Severity::note;
        }
    }

    /// After a few of its blocks were checked.
    CudaStatus run_rest() {
        const bool seems_endless =
            checked().trace.faults.timeout || (checked().speed && checked().speed->is_lower_bound);
        if (seems_endless && !verdict_if_endless_) {
            verdict_if_endless_ = on_.checked.sample(made_, scene::PredictionDepth::usual);
            if (is_surely_endless(verdict_if_endless_->launches.front())) {
                return end_with(verdict_if_endless_);
            }
        }
        report_checked();
        site_.has_told_fault = has_error(call_);
        // It can be opened later only if what it overwrites is kept.
        std::uint64_t overwritten = 0;
        for (std::size_t i = 0; i < checked().launch.buffers.size(); ++i) {
            const bool is_input = checked().trace.coverage.size() > 0 &&
                                  checked().trace.buffers[i].summary.written == 0;
            overwritten += is_input ? 0 : checked().launch.buffers[i].contents->size();
        }
        if (!memory_.has_room_for_old(overwritten)) {
            listed_.scene = nullptr;
            listed_.result = verdict_if_endless_ = nullptr;
        }
        on_.checked.forget();
        if (seems_endless || verdict_if_endless_) {
            on_.unchecked.announce(
                fmt::format("Running {} from line {}. Its blocks are too long to "
                            "tell when it will end.",
                            listed_.kernel, call_.listed.place.line));
        }
        return run_unchecked();
    }

    CudaStatus end_with(std::shared_ptr<const scene::Result> verdict) {
        listed_.result = std::move(verdict);
        call_.findings.clear();
        report_checked();
        site_.in_part = site_.unchecked = 0; // The program ends here, with the rest not run.
        take_effect(checked(), Timing::simulated);
        return CudaStatus::success;
    }

    CudaStatus run_unchecked() {
        const UncheckedOutcome ran = on_.unchecked.run(call_, made_, site_);
        const Trace& trace = ran.launch.trace;
        if (trace.faults.timeout && verdict_if_endless_ &&
            verdict_if_endless_->launches.front().trace.faults.timeout) {
            return end_with(verdict_if_endless_);
        }
        on_.coverage.note_launch(made_, ran.launch.launch);
        if (!site_.has_told_fault || trace.faults.timeout || ran.launch.rejected) {
            report_unchecked(call_, on_.material.device, ran.launch, order_.registered->source,
                             on_.job);
            site_.has_told_fault = has_error(call_);
        }
        if (ran.launch.rejected) {
            return rejection_of(ran.launch);
        }
        const StreamStep step = take_effect(ran.launch, Timing::simulated);
        on_.checks.note_rough_work(call_, step, ran.uses, !trace.printed.empty());
        return CudaStatus::success;
    }

    StreamStep take_effect(const scene::LaunchResult& launch, Timing timing) {
        queue_printing(on_.printed, call_, launch, order_.registered->source);
        on_.errors.set_sticky(fault_status(launch.trace.faults));
        call_.ends_program = launch.trace.faults.timeout.has_value();
        on_.simulated_any |= timing != Timing::measured;
        on_.timing = on_.simulated_any ? Timing::simulated : Timing::measured;
        adopt_children(launch);
        // Another kernel can run beside this one only on the SMs that it leaves empty.
        const auto blocks = static_cast<double>(listed_.grid.count());
        return on_.timeline.submit(order_.asked.stream,
                                   {DeviceUnit::multiprocessors,
                                    duration_.value_or(site_.time_of_a_thread * threads()),
                                    std::min(1.0, blocks / on_.material.device.sm_count)});
    }

    void adopt_children(const scene::LaunchResult& launch) {
        std::vector<ChildLaunch> asked = launch.trace.children;
        std::ranges::stable_sort(asked, {}, [](const ChildLaunch& child) {
            return std::pair(child.is_tail, child.parent.block);
        });
        const auto extents = [](Dim3 size) {
            return message::Extents{static_cast<std::uint32_t>(size.x),
                                    static_cast<std::uint32_t>(size.y),
                                    static_cast<std::uint32_t>(size.z)};
        };
        for (ChildLaunch& child : asked) {
            for (Bytes& argument : child.arguments) {
                restore_addresses(argument, {.element = ValueType::of(Scalar::u8)}, made_,
                                  launch.launch);
            }
            children.push_back(
                {child.symbol.empty() ? nullptr : &on_.kernels.with_symbol(child.symbol),
                 {.grid = extents(child.grid),
                  .block = extents(child.block),
                  .shared_bytes = child.shared_bytes,
                  .stream = order_.asked.stream},
                 std::move(child.arguments),
                 child.line});
        }
    }

    LaunchCalls& on_;
    ApiCall& call_;
    const LaunchOrder& order_;
    AllocationMap& memory_;
    CapturedLaunch& listed_;
    SiteHistory& site_;
    LaunchScene made_;
    std::optional<Microseconds> duration_;
    std::shared_ptr<const scene::Result> verdict_if_endless_;
};

void copy_for_kernel(LaunchCalls& on, const LaunchOrder& order) {
    AllocationMap& memory = on.material.memory;
    const Address to = address_at(order.arguments[0], 0);
    const Address from = address_at(order.arguments[1], 0);
    const std::uint64_t size = address_at(order.arguments[2], 0);
    const auto is_inside = [&](Address start) {
        const Allocation* allocation = memory.find(start);
        return allocation != nullptr && start - allocation->address <= allocation->size &&
               size <= allocation->size - (start - allocation->address);
    };
    if (!is_inside(to) || !is_inside(from)) {
        throw Error(fmt::format("A kernel's cudaMemcpyAsync at line {} copies {} that are not all "
                                "within device buffers.",
                                order.line, counted(size, "byte")));
    }
    Bytes bytes(size);
    memory.read(from, bytes);
    memory.write(to, bytes);
    memory.find(to)->filled.add({to, size});
}

/// CUDA promises only that children end before their parent counts as ended. Each runs here with
/// all its own descendants, before its next sibling.
void run_children(LaunchCalls& on, ApiCall& parent, std::vector<LaunchOrder> waiting) {
    std::ranges::reverse(waiting);
    while (!waiting.empty() && !parent.ends_program && on.errors.sticky() == CudaStatus::success) {
        on.job.throw_if_cancelled();
        const LaunchOrder order = std::move(waiting.back());
        waiting.pop_back();
        if (order.registered == nullptr) {
            copy_for_kernel(on, order);
            continue;
        }
        ApiCall call{.sources = parent.sources,
                     .stack = parent.stack,
                     .site = parent.site + order.line + 1,
                     .listed = {.function = std::string(bracket_launch),
                                .place = {order.registered->source, order.line}}};
        LaunchRun launch(on, call, order);
        call.listed.status = name_of(launch.run());
        call.listed.text += " from a kernel";
        on.log.add(call.listed, call.site, call.findings);
        parent.ends_program = call.ends_program;
        std::move(launch.children.rbegin(), launch.children.rend(), std::back_inserter(waiting));
    }
}

CudaStatus launch_kernel(LaunchCalls& on, ApiCall& call, const message::LaunchKernel& asked) {
    const RegisteredKernel* registered = on.kernels.find(asked.stub);
    if (registered == nullptr) {
        return no_kernel_status(asked.stub);
    }
    on.printed.flush();
    LaunchOrder order{registered, asked};
    Address next = asked.arguments;
    for (const ptx::Variable& parameter : registered->parameters()) {
        ChildProgram& child = on.material.child;
        child.read(child.get<Address>(next), order.arguments.emplace_back(parameter.bytes));
        next += sizeof(Address);
    }
    LaunchRun launch(on, call, order);
    const CudaStatus status = launch.run();
    if (!launch.children.empty()) {
        call.afterwards = [&on, &call, children = std::move(launch.children)] {
            run_children(on, call, children);
        };
    }
    return status;
}

CudaStatus argument_sizes(LaunchCalls& on, ApiCall&, const message::GetArgumentSizes& asked) {
    const RegisteredKernel* registered = on.kernels.find(asked.stub);
    if (registered == nullptr) {
        return no_kernel_status(asked.stub);
    }
    message::ArgumentSizes sizes{};
    for (const ptx::Variable& parameter : registered->parameters()) {
        if (sizes.count == std::size(sizes.bytes)) {
            throw Error(registered->kernel->name + " has too many parameters for a graph.");
        }
        sizes.bytes[sizes.count++] = static_cast<std::uint32_t>(parameter.bytes);
    }
    return on.material.child.give(asked.into, sizes);
}

} // namespace

void add_calls(CallTable& table, LaunchCalls family) {
    table.add(std::move(family), AfterFault::fails, launch_kernel, argument_sizes);
}

} // namespace gridscope::capture
