#include "timing/predict.h"

#include "compiler/device_heap.h"
#include "core/devices/occupancy.h"
#include "core/text.h"
#include "platform/error.h"
#include "sim/units/unit_use.h"
#include "timing/rates/device_file.h"
#include "timing/rates/estimate.h"
#include "timing/remedies.h"
#include "timing/sample/sample_launch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gridscope::timing {
namespace {

/// The sample's mean may be this far out before the prediction says so.
constexpr double doubtful_mean = 0.05;
/// One block with this many times the mean's work suggests others that the sample missed.
constexpr double outlying_block = 3;

Rates rates_for(const Device& device, const PredictOptions& options, Prediction& prediction) {
    if (options.rates != nullptr) {
        return *options.rates;
    }
    const std::optional<DeviceFile> file = device_file_for(device);
    if (!file) {
        return estimated_rates(device);
    }
    prediction.usual_error = file->usual_error;
    prediction.confidence = device.invented     ? Confidence::invented
                            : file->usual_error ? Confidence::calibrated
                                                : Confidence::estimated;
    return file->rates;
}

void add_sampling_caveat(const LaunchModel& model, std::vector<std::string>& caveats) {
    const LaunchSample& sample = model.sample;
    if (sample.is_unfinished) {
        caveats.emplace_back(
            "A block could not be followed to its end, so the launch takes longer than this.");
        return;
    }
    const auto sampled = static_cast<double>(sample.blocks.size());
    const double mean = mean_weighted_ops(sample.blocks);
    const auto most = std::ranges::max_element(sample.blocks, {}, &SampledBlock::weighted_ops);
    const double doubt =
        unevenness(sample.blocks) * std::sqrt((1 - sampled / model.blocks()) / sampled);
    if (sampled < model.blocks() &&
        (doubt > doubtful_mean || most->weighted_ops > outlying_block * mean ||
         unevenness(sample.blocks) > 0.5)) {
        caveats.push_back(fmt::format("The {} that were sampled disagree: the longest does {:.1f} "
                                      "times the work of the average. "
                                      "The time depends on what the others do.",
                                      counted(sample.blocks.size(), "block"),
                                      most->weighted_ops / mean));
    }
}

void add_code_caveats(const LaunchModel& model, const WorkSummary& work,
                      std::vector<std::string>& caveats) {
    bool polls = false;
    bool prints = false;
    bool pauses = false;
    for (const CodeRegion& region : model.code.regions) {
        const bool is_open_loop =
            !region.loops.empty() && !model.code.loops[region.loops.front()].counted;
        for (const MachineOp& op : region.ops) {
            const Op& source = model.program.ops[op.pc];
            if (!work.lines.contains(op.line)) {
                continue;
            }
            polls = polls || (is_open_loop && op.kind == MachineKind::access &&
                              source.memory.polls && source.memory.is_atomic);
            pauses = pauses || (is_open_loop && op.kind == MachineKind::pause);
            prints = prints ||
                     (source.flow == Flow::call &&
                      std::ranges::any_of(source.source->operands, [](const ptx::Operand& operand) {
                          return operand.name == "vprintf";
                      }));
        }
    }
    if (polls) {
        caveats.emplace_back("A loop goes on until an atomic gives the right answer. How often it "
                             "must try on a GPU is not predicted.");
    }
    if (prints) {
        caveats.emplace_back("The time that printf takes is left out. On a GPU it is often far "
                             "more than all the rest.");
    }
    if (pauses) {
        caveats.emplace_back("A loop waits for a clock, so its time is rough.");
    }
}

/// No microbenchmark measures these units, and no prediction was checked with them.
void doubt_unmeasured_units(const compiler::Kernel& kernel, Prediction& prediction) {
    if (compiler::uses_heap(kernel)) {
        prediction.usual_error.reset();
        prediction.confidence = std::max(prediction.confidence, Confidence::estimated);
        prediction.caveats.insert(prediction.caveats.begin(),
                                  "malloc and new are timed with the simulator's own allocator, so "
                                  "a GPU's time may be far from this.");
    }
    for (const auto& [unit, lines] : sim::units_used_by(kernel)) {
        prediction.usual_error.reset();
        prediction.confidence = std::max(prediction.confidence, Confidence::estimated);
        prediction.caveats.push_back(fmt::format(
            "The model has no measured rate for {}. It counts them as ordinary {}, so the time is "
            "rough.",
            sim::unit_name(unit),
            unit == sim::Unit::tensor_cores ? "arithmetic, one instruction for each small tile"
                                            : "loads and stores"));
    }
}

Traffic traffic_of(const ChipModel& chip, const ChipTime& time, const WorkSummary& work) {
    const SmUsage& usage = time.sm.usage;
    const DeviceTraffic& device = chip.traffic();
    const double bytes = 32 * time.scale * time.sms_worth;
    Traffic traffic{.used_bytes = work.used_bytes,
                    .l1_bytes = 32 * work.totals.global_sectors,
                    .l2_bytes = bytes * (usage.missed_sectors + usage.written_sectors),
                    .device_bytes = device.read_bytes + device.written_bytes,
                    .l2_read_bytes = bytes * usage.missed_sectors,
                    .device_read_bytes = device.read_bytes,
                    .is_warm = device.is_warm};
    if (usage.read_sectors > 0) {
        traffic.l1_hit_rate = std::max(0.0, 1 - usage.missed_sectors / usage.read_sectors);
        traffic.l2_hit_rate = std::max(0.0, 1 - device.read_bytes / traffic.l2_read_bytes);
    }
    return traffic;
}

Peaks peaks_of(const LaunchModel& model, const WorkSummary& work) {
    const Rates& rates = model.rates;
    const double hertz = rates.clock_mhz * 1e6;
    const Arithmetic precision = work.double_flops > work.totals.flops / 2
                                     ? Arithmetic::double_precision
                                     : Arithmetic::single_precision;
    return {device_pieces[0] / rates.device_piece[0] * hertz,
            32 * model.device.sm_count / rates.read_sector.together * hertz,
            2.0 * warp_size * model.device.sm_count / rates.of(precision).interval * hertz,
            rates.l2_bytes};
}

std::vector<LineProfile> lines_of(const ChipTime& time, const WorkSummary& work) {
    const auto waiting = [](std::array<double, warp_state_count> cycles) {
        cycles[static_cast<std::size_t>(WarpState::issuing)] = 0;
        return cycles;
    };
    std::vector<LineProfile> lines;
    double total = 0;
    for (auto [number, line] : work.lines) {
        if (const auto found = time.sm.waits.find(number); found != time.sm.waits.end()) {
            const auto cycles = waiting(found->second);
            line.waiting = std::accumulate(cycles.begin(), cycles.end(), 0.0);
            line.waits_for =
                line.waiting > 0
                    ? static_cast<WarpState>(std::ranges::max_element(cycles) - cycles.begin())
                    : WarpState::arithmetic;
        }
        if (number > 0) {
            total += line.waiting;
            lines.push_back(line);
        }
    }
    for (LineProfile& line : lines) {
        line.waiting /= std::max(total, 1e-9);
    }
    return lines;
}

} // namespace

Prediction predict(const compiler::Kernel& kernel, const Launch& launch, const Device& device,
                   const PredictOptions& options, Job& job) {
    Prediction prediction;
    const Rates rates = rates_for(device, options, prediction);
    const sim::DecodedKernel program = sim::decode(kernel, *kernel.optimised, launch, device);
    if (program.refusal) {
        throw Error(*program.refusal);
    }
    const U32 resident = std::max(
        1U, occupancy_of(device, {launch.threads_per_block(), kernel.resources.registers,
                                  kernel.resources.static_shared_bytes + launch.shared_bytes})
                .blocks_per_sm);
    const MachineCode code = machine_code_of(program, kernel.resources, rates);
    const LaunchSample sample =
        sample_launch({kernel, launch, device}, program, code, resident, job);
    const LaunchModel model{program, code,  sample,   launch, kernel.resources,
                            device,  rates, resident, job};
    const ChipModel chip(model);
    const ChipTime time = chip.time();
    const WorkSummary work = summarise_work(model);

    prediction.microseconds = time.cycles / rates.clock_mhz;
    prediction.limited_by = time.limit();
    std::ranges::transform(time.floors, prediction.floors.begin(),
                           [&](double cycles) { return cycles / rates.clock_mhz; });
    prediction.busiest_pipe = time.busiest_pipe;
    prediction.sampled_blocks = sample.blocks.size();
    prediction.is_lower_bound = sample.is_unfinished;
    prediction.totals = work.totals;
    prediction.totals.atomics_on_busiest_place = chip.atomics().lanes;
    prediction.traffic = traffic_of(chip, time, work);
    prediction.peaks = peaks_of(model, work);
    prediction.lines = lines_of(time, work);
    add_sampling_caveat(model, prediction.caveats);
    add_code_caveats(model, work, prediction.caveats);
    doubt_unmeasured_units(kernel, prediction);
    if (options.in_detail) {
        prediction.timeline = chip.timeline(time);
        prediction.remedies =
            sample.is_unfinished ? std::vector<Remedy>() : find_remedies(model, chip, time, work);
    }
    return prediction;
}

} // namespace gridscope::timing
