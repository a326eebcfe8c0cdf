#include "compiler/device_heap.h"
#include "core/text.h"
#include "explain/findings/values/value_words.h"
#include "explain/source_lines.h"
#include "explain/words.h"

#include <fmt/format.h>

namespace gridscope::explain {
namespace {

/// The odd number of values whose halving leaves out this slot, if the block's size leads to one.
std::optional<std::uint64_t> odd_count_ending_at(std::uint64_t threads, std::int64_t slot) {
    for (std::uint64_t count = threads; count > 1; count /= 2) {
        if (count % 2 == 1 && static_cast<std::int64_t>(count) - 1 == slot) {
            return count;
        }
    }
    return std::nullopt;
}

LikelyCause cause_of_leaving_out(const LaunchFacts& facts, const values::Miscount& miscount) {
    const char* const total = miscount.is_sum ? "sum" : "result";
    if (miscount.held_by) {
        return {fmt::format(
                    "Each warp has a {0} of its own, and that of warp {1}, which {2} holds, "
                    "goes nowhere.",
                    total, miscount.held_by->warp(), thread_text(facts.launch, *miscount.held_by)),
                "It works with blocks of one warp.",
                fmt::format("Combine the {}s of all the warps, through shared memory or an atomic.",
                            total)};
    }
    if (!miscount.left_in) {
        return {};
    }
    const std::string slot = element_text(facts, miscount.left_in->array, miscount.left_in->index);
    const std::uint64_t threads = facts.launch.threads_per_block();
    if (const auto odd = odd_count_ending_at(threads, miscount.left_in->index)) {
        return {fmt::format("{} is not a power of two. Halving it comes to {} values, and {} / 2 "
                            "rounds down to {}, so {} is left out.",
                            threads, *odd, *odd, *odd / 2, slot),
                "It works whenever the block's size is a power of two.",
                fmt::format("Start the gap at {}, and skip each step whose partner would be at {} "
                            "or beyond.",
                            std::bit_floor(threads), threads)};
    }
    return {fmt::format("{} left in {}, which no later step takes into the {}.",
                        miscount.is_combined ? "Some are combined, and then" : "The first is", slot,
                        total)};
}

/// A step that names the first element left out is meant to stop there.
bool stops_on_purpose(const LaunchFacts& facts, const values::Miscount& miscount) {
    const SourceLines source(facts.kernel);
    const auto first = static_cast<std::int64_t>(miscount.inputs.elements.front());
    const auto names_it = [&](int line) {
        const std::string constant = source.constant_name(line, first);
        return source.has(line,
                          "< " + (constant.empty() ? std::to_string(first) : constant) + ")") ||
               source.has(line, "< " + (constant.empty() ? std::to_string(first) : constant) + ";");
    };
    return !miscount.is_combined && (names_it(miscount.line) || names_it(miscount.line - 1));
}

Finding left_out_finding(LaunchEvidence& evidence, const values::Miscount& miscount) {
    const LaunchFacts& facts = evidence.facts;
    const std::uint64_t count = miscount.inputs.elements.size();
    const std::string total = miscount.is_sum ? "the sum" : "the result";
    Finding finding{FindingKind::dropped_input,
                    stops_on_purpose(facts, miscount) ? Severity::note : Severity::warning,
                    miscount.inputs.buffer,
                    count,
                    miscount.line,
                    miscount.load_line};
    finding.headline = fmt::format("{} of {} {} {}", counted(count, "element"), finding.buffer,
                                   agreeing(count, "never reaches", "never reach"), total);
    finding.message = fmt::format(
        "{} of the {} elements that line {} loads {} {}{}: {}.{}", grouped(count),
        grouped(count + miscount.others), miscount.load_line,
        agreeing(count, "never reaches", "never reach"), total,
        miscount.result && facts.launch.grid.count() == 1
            ? " in " + element_text(facts, miscount.result->array, miscount.result->index)
            : "",
        some_elements_text(facts, miscount.inputs), where_followed(evidence));
    set_cause(finding, cause_of_leaving_out(facts, miscount));
    mark_elements(finding, facts, miscount.inputs, "never reaches " + total);
    return finding;
}

Finding lost_finding(LaunchEvidence& evidence, const values::LostInputs& lost) {
    using Manner = values::LostInputs::Manner;
    const LaunchFacts& facts = evidence.facts;
    const std::uint64_t count = lost.inputs.elements.size();
    Finding finding{FindingKind::dropped_input,
                    lost.manner == Manner::some ? Severity::note : Severity::warning,
                    lost.inputs.buffer, count, lost.load_line};
    finding.headline = fmt::format("{} of {} {} no result", counted(count, "element"),
                                   finding.buffer, agreeing(count, "reaches", "reach"));
    finding.message = fmt::format(
        "Line {} loads {}, but {} no result.{}{}", lost.load_line,
        some_elements_text(facts, lost.inputs), agreeing(count, "it reaches", "they reach"),
        lost.manner == Manner::some ? " That is usual for a halo, for padding, and for the "
                                      "end of an exclusive scan."
                                    : "",
        where_followed(evidence));
    if (lost.manner == Manner::all_but_last) {
        finding.cause = "Only what the loop's last turn loads is kept. Each turn replaces the work "
                        "of the one before.";
        finding.seemed_to_work = "It works when the loop has one turn.";
        finding.fix = "If the turns should add up, use += and set the sum to 0 once, before the "
                      "loop.";
    } else if (lost.manner == Manner::whole_buffer) {
        finding.cause = fmt::format("Every line of the kernel ran, and no result is made from any "
                                    "element of {}.",
                                    finding.buffer);
    }
    mark_elements(finding, facts, lost.inputs, "reaches no result");
    finding.involved.push_back(select_thread(lost.thread));
    return finding;
}

} // namespace

Findings find_dropped_input(LaunchEvidence& evidence) {
    if (compiler::uses_heap(evidence.facts.kernel)) {
        return {}; // The allocator's own loads reach no result.
    }
    const values::ValueFaults& faults = evidence.value_faults();
    if (faults.left_out) {
        return {left_out_finding(evidence, *faults.left_out)};
    }
    return faults.lost ? Findings{lost_finding(evidence, *faults.lost)} : Findings{};
}

} // namespace gridscope::explain
