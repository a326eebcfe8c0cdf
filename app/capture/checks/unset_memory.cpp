#include "capture/checks/unset_memory.h"

#include "core/text.h"
#include "scene/run/engines.h"
#include "sim/watch.h"

#include <fmt/format.h>

#include <set>

namespace gridscope::capture {
namespace {

using explain::FindingKind;

/// Those that begin in `bytes`.
ElementRange elements_in(const ByteRanges& bytes, const MemoryUse& use) {
    ElementRange elements;
    for (const ByteRange& range : bytes.ranges()) {
        const std::uint64_t first = divide_up(range.first - use.allocation, use.element.size);
        const std::uint64_t end = divide_up(range.end - use.allocation, use.element.size);
        if (first < end) {
            elements.first = elements.count == 0 ? first : elements.first;
            elements.last = end - 1;
            elements.count += end - first;
        }
    }
    return elements;
}

bool is_read_first(Job& job, const scene::Result& result, std::size_t buffer,
                   std::uint64_t element) {
    const scene::LaunchResult& launch = result.launches.front();
    const ElementHistory history = sim::watch_element(
        {launch.kernel, launch.launch, result.device, scene::replay_options(result, launch)},
        buffer, element, job);
    // Only each thread's own accesses are in order, so no thread may begin with a write.
    std::set<ThreadRef> seen;
    return !history.accesses.empty() &&
           std::ranges::none_of(history.accesses, [&](const Access& access) {
               return seen.insert(access.thread).second && access.kind == AccessKind::write;
           });
}

std::string fix_for_unset(const Allocation& allocation, bool is_updated) {
    if (!allocation.filled.empty()) {
        return "Give all of it a value before the launch. The size of a copy or a memset counts "
               "bytes: the number of elements times their sizeof.";
    }
    return is_updated
               ? fmt::format("Give {} its first value before the launch: with cudaMemset if it "
                             "should start from 0, or with cudaMemcpy if it is an input.",
                             allocation.name)
               : fmt::format("Copy the input to {} with cudaMemcpy before the launch.",
                             allocation.name);
}

/// What it writes there, prints or gets wrong shows with no copy.
bool shows_at_once(const KernelRun& run) {
    const Trace& trace = run.launch().trace;
    return !trace.printed.empty() || trace.faults.out_of_bounds.threads > 0 ||
           trace.faults.assertion || std::ranges::any_of(*run.uses, [](const MemoryUse& use) {
               return use.is_in_program && !use.written.empty();
           });
}

ByteRanges whole_buffer(const KernelRun& run, const MemoryUse& use) {
    return {use.allocation,
            run.launch().launch.buffers[use.buffer].shape.count() * use.element.size};
}

} // namespace

bool UnsetMemory::check_input(ApiCall& call, const KernelRun& run, const MemoryUse& use) {
    const Allocation& allocation = *memory_.find(use.allocation);
    const ByteRanges unset = use.read.without(allocation.filled);
    ElementRange range = elements_in(unset.without(use.written), use);
    const bool is_updated = range.count == 0;
    range = is_updated ? elements_in(unset, use) : range;
    if (range.count == 0 ||
        (is_updated && !is_read_first(job_, run.result, use.buffer, range.first))) {
        return false;
    }
    const std::string& name = run.launch().launch.buffers[use.buffer].name;
    const std::string elements = range.count == 1 ? fmt::format("{}[{}]", name, range.first)
                                                  : fmt::format("{0} from {1}[{2}] to {1}[{3}]",
                                                                counted(range.count, "element"),
                                                                name, range.first, range.last);
    explain::Finding& finding =
        call.report(FindingKind::never_copied,
                    fmt::format("{} reads {}, but nothing was ever copied or written to {}{}.",
                                run.made.kernel->name, elements,
                                allocation.filled.empty() ? "" : "that part of ", allocation.name),
                    fix_for_unset(allocation, is_updated));
    finding.buffer = name;
    finding.count = range.count;
    finding.cause = is_updated
                        ? "The kernel builds on what is there, and cudaMalloc does not clear "
                          "memory."
                        : "";
    finding.seemed_to_work =
        "New device memory often holds zeros, as it does here, but CUDA does not promise that.";
    ProgramFinding& found = call.findings.back();
    found.site = call.site;
    found.allocation = use.allocation;
    found.sketch = {byte_bar(allocation.name, "", {0, allocation.size}, allocation.size),
                    byte_bar("unset", "read by " + run.made.kernel->name,
                             {range.first * use.element.size, (range.last + 1) * use.element.size},
                             allocation.size, true)};
    return true;
}

void UnsetMemory::follow_unset_read(const ProgramFinding& found, const KernelRun& run) {
    Suspects& suspects = suspects_[{found.finding.kind, found.site, found.finding.buffer}];
    suspects.kernel = run.made.kernel;
    suspects.was_used |= shows_at_once(run);
    for (const MemoryUse& use : *run.uses) {
        if (use.read.empty() || !use.written.empty()) {
            suspects.bytes.add(whole_buffer(run, use));
            suspects.spared.add(whole_buffer(run, use).without(use.written));
            suspects.is_in_program |= use.is_in_program;
        }
    }
}

void UnsetMemory::follow_gap(const ProgramFinding& found, const KernelRun& run) {
    const auto use = std::ranges::find(*run.uses, found.allocation, &MemoryUse::allocation);
    if (use == run.uses->end()) {
        return;
    }
    const ByteRanges whole = whole_buffer(run, *use);
    ByteRanges gap = whole.without(use->written);
    // Elements with a value are taken for a border, unless the kernel was told to do all of them.
    const bool falls_short = !found.finding.fix.empty() && use->written.contains(use->allocation) &&
                             run.is_told(whole.bytes() / use->element.size);
    if (!falls_short) {
        gap.remove(memory_.find(use->allocation)->filled);
    }
    Suspects& suspects = suspects_[{found.finding.kind, found.site, found.finding.buffer}];
    suspects.bytes.add(gap);
    suspects.is_in_program = use->is_in_program;
}

void UnsetMemory::spread(const KernelRun& run, bool has_unset_input) {
    for (auto& [key, suspects] : suspects_) {
        if (suspects.was_used || suspects.bytes.empty()) {
            continue;
        }
        if (suspects.kernel == run.made.kernel && !has_unset_input) {
            suspects.bytes.remove(std::exchange(suspects.spared, {}));
        }
        const ByteRanges& bytes = suspects.bytes;
        const bool reads_them = std::ranges::any_of(
            *run.uses, [&](const MemoryUse& use) { return use.read.overlaps(bytes); });
        const bool is_gap = std::get<FindingKind>(key) == FindingKind::unwritten;
        suspects.was_used = reads_them && (is_gap || shows_at_once(run));
        for (const MemoryUse& use : *run.uses) {
            if (reads_them) {
                suspects.bytes.add(use.written);
            } else {
                suspects.bytes.remove(use.written);
            }
        }
    }
}

void UnsetMemory::note_launch(ApiCall& call, const KernelRun& run) {
    bool has_unset_input = false;
    for (const MemoryUse& use : *run.uses) {
        has_unset_input |= check_input(call, run, use);
    }
    spread(run, has_unset_input);
    for (const ProgramFinding& found : call.findings) {
        if (found.finding.kind == FindingKind::never_copied) {
            follow_unset_read(found, run);
        } else if (found.finding.kind == FindingKind::unwritten) {
            follow_gap(found, run);
        }
    }
    for (const MemoryUse& use : *run.uses) {
        memory_.find(use.allocation)->filled.add(use.written);
    }
}

void UnsetMemory::note_rough_work(ApiCall& call, std::span<const MemoryUse> uses, bool prints) {
    ByteRanges written;
    bool shows = prints;
    for (const MemoryUse& use : uses) {
        written.add(use.written);
        shows = shows || (use.is_in_program && !use.written.empty());
    }
    for (auto& [key, suspects] : suspects_) {
        if (std::ranges::any_of(uses, [&, &bytes = suspects.bytes](const MemoryUse& use) {
                return use.read.overlaps(bytes);
            })) {
            // A gap may be a border that this work does not read either.
            if (std::get<FindingKind>(key) != FindingKind::unwritten) {
                suspects.was_used = suspects.was_used || shows;
                suspects.bytes.add(written);
            }
        } else {
            suspects.bytes.remove(written);
        }
    }
    for (const MemoryUse& use : uses) {
        Allocation& allocation = *memory_.find(use.allocation);
        if (!use.read.empty() && use.written.empty() && allocation.filled.empty()) {
            call.report(FindingKind::never_copied,
                        fmt::format("{} reads {}, but nothing was ever copied or written to it.",
                                    CallMark::of(call).name, allocation.name),
                        fix_for_unset(allocation, false))
                .buffer = allocation.name;
            call.findings.back().site = call.site;
            Suspects& suspects = suspects_[{FindingKind::never_copied, call.site, allocation.name}];
            suspects.bytes.add(written);
            suspects.was_used = suspects.was_used || shows;
        }
        allocation.filled.add(use.written);
        for (const ProgramFinding& found : call.findings) {
            // Perhaps scratch with room to spare. That shows if no part of it reaches the host.
            if (found.finding.kind == FindingKind::unwritten && found.finding.fix.empty() &&
                found.allocation == use.allocation) {
                Suspects& suspects =
                    suspects_[{found.finding.kind, found.site, found.finding.buffer}];
                suspects.bytes.add(use.written);
                suspects.is_in_program = use.is_in_program;
            }
        }
    }
}

void UnsetMemory::note_transfer(const Transfer& transfer) {
    for (auto& [key, suspects] : suspects_) {
        if (!transfer.from.bytes.overlaps(suspects.bytes)) {
            suspects.bytes.remove(transfer.to.bytes);
        } else if (transfer.to.is_on_device()) {
            suspects.bytes.add(transfer.to.bytes);
        } else {
            suspects.was_used = true;
        }
    }
    if (transfer.to.allocation != nullptr) {
        transfer.to.allocation->filled.add(transfer.to.bytes);
    }
}

bool UnsetMemory::is_harmless(const ProgramFinding& found, bool is_over) const {
    const auto entry = suspects_.find({found.finding.kind, found.site, found.finding.buffer});
    if (entry == suspects_.end()) {
        return false;
    }
    const Suspects& suspects = entry->second;
    return !suspects.was_used && (suspects.bytes.empty() || (is_over && !suspects.is_in_program));
}

void UnsetMemory::conclude(std::vector<ProgramFinding>& findings, bool is_over) const {
    std::erase_if(findings, [&](const ProgramFinding& found) {
        return found.finding.kind == FindingKind::unwritten && is_harmless(found, is_over);
    });
    for (ProgramFinding& found : findings) {
        if (explain::Finding& finding = found.finding; is_harmless(found, is_over)) {
            finding = {.kind = finding.kind,
                       .buffer = finding.buffer,
                       .count = finding.count,
                       .line = finding.line,
                       .message =
                           finding.message + " Nothing that reaches the host depends on that."};
            found.sketch.clear();
        }
    }
}

} // namespace gridscope::capture
