#include "gpu/decode.h"

namespace gridscope::gpu {
namespace {

/// Times wrap, but all lie within half their range of each other.
std::uint32_t earliest_start(std::span<const LaunchRecords> launches) {
    std::optional<std::uint32_t> earliest;
    for (const LaunchRecords& launch : launches) {
        for (const WarpRecord& warp : launch.warps) {
            if (warp.is_written != 0 &&
                (!earliest || static_cast<std::int32_t>(warp.start - *earliest) < 0)) {
                earliest = warp.start;
            }
        }
    }
    return earliest.value_or(0);
}

Schedule schedule_of(const LaunchRecords& launch, std::uint32_t origin) {
    const auto since_origin = [&](std::uint32_t time) {
        return Ticks{time - origin} << WarpRecord::time_shift;
    };
    Schedule schedule{.timing = Timing::measured};
    schedule.warps.reserve(launch.warps.size());
    schedule.blocks.reserve(launch.warps.size() / launch.warps_per_block);
    for (std::size_t first = 0; first < launch.warps.size(); first += launch.warps_per_block) {
        const auto warps = launch.warps.subspan(first, launch.warps_per_block);
        const auto written = std::ranges::find_if(warps, &WarpRecord::is_written);
        const WarpRecord known = written == warps.end() ? WarpRecord{origin, origin} : *written;
        Span block{known.sm, since_origin(known.start), 0};
        for (const WarpRecord& recorded : warps) {
            // A warp that exits inside a device function of the timing build leaves no record.
            const WarpRecord& warp = recorded.is_written != 0 ? recorded : known;
            const Span span{warp.sm, since_origin(warp.start), since_origin(warp.end)};
            block.start = std::min(block.start, span.start);
            block.end = std::max(block.end, span.end);
            schedule.warps.push_back(span);
        }
        schedule.blocks.push_back(block);
    }
    return schedule;
}

/// %smid can have gaps. The SMs whose ids are too high take the numbers that nobody used.
void close_gaps(std::vector<Schedule>& schedules, std::uint32_t sm_count) {
    const auto is_too_high = [&](const Span& span) { return span.sm >= sm_count; };
    if (std::ranges::none_of(schedules, [&](const Schedule& schedule) {
            return std::ranges::any_of(schedule.blocks, is_too_high);
        })) {
        return;
    }
    std::map<std::uint32_t, std::uint32_t> numbers;
    for (const Schedule& schedule : schedules) {
        for (const Span& warp : schedule.warps) {
            numbers.emplace(warp.sm, warp.sm);
        }
    }
    std::uint32_t unused = 0;
    for (auto high = numbers.lower_bound(sm_count); high != numbers.end(); ++high) {
        while (numbers.contains(unused)) {
            ++unused;
        }
        high->second = std::min(unused++, sm_count - 1);
    }
    for (Schedule& schedule : schedules) {
        for (std::vector<Span>* spans : {&schedule.blocks, &schedule.warps}) {
            for (Span& span : *spans) {
                span.sm = numbers[span.sm];
            }
        }
    }
}

} // namespace

std::vector<Schedule> decode_schedules(std::span<const LaunchRecords> launches,
                                       std::uint32_t sm_count, Ticks timer_step) {
    const std::uint32_t origin = earliest_start(launches);
    std::vector<Schedule> schedules;
    for (const LaunchRecords& launch : launches) {
        schedules.push_back(schedule_of(launch, origin));
        schedules.back().timer_step = timer_step;
    }
    close_gaps(schedules, sm_count);
    return schedules;
}

} // namespace gridscope::gpu
