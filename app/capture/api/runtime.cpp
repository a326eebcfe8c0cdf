#include "capture/api/runtime.h"

#include "capture/api/pointer_text.h"
#include "capture/api/texture_calls.h"
#include "capture/launch/launch_call.h"
#include "core/text.h"

#include <fmt/format.h>

namespace gridscope::capture {

Runtime::Runtime(const ProgramPlan& request, const Executable& executable, ChildProgram& child,
                 Capture& capture, CallLog& log, Job& job,
                 std::function<void(std::string_view)> print,
                 std::function<void(std::string)> announce)
    : executable_(executable), child_(child), capture_(capture), log_(log), memory_(child),
      kernels_(executable, capture), variables_(executable, memory_), printed_(std::move(print)),
      checks_(executable, child, memory_, timeline_, capture, job), budget_(request.checks_all),
      checked_(memory_, job) {
    memory_.reclaim = [this](const Bytes* contents) {
        checked_.forget();
        log_.forget_launches_with(contents);
    };
    const Device& device = capture.device;
    add_calls(table_, LibraryCalls{child, job, device, memory_, timeline_, checks_});
    add_calls(table_, AllocationCalls{child, device, memory_, variables_, timeline_, printed_});
    add_calls(table_, CopyCalls{job, device, memory_, variables_, timeline_, printed_, checks_});
    add_calls(table_, KernelCalls{child, device, kernels_, variables_});
    add_calls(table_, StreamCalls{child, device, capture.timing, timeline_, printed_, checks_});
    add_calls(table_, HostReports{executable.lines(), checks_});
    add_calls(table_, ErrorCalls{child, errors_});
    add_calls(table_, TextureCalls{child, memory_, textures_});
    add_calls(table_,
              DeviceCalls{child, device, memory_, kernels_, variables_, timeline_, printed_});
    add_calls(table_, LaunchCalls{{child, memory_, variables_, textures_, device, request.budget},
                                  job,
                                  kernels_,
                                  timeline_,
                                  errors_,
                                  printed_,
                                  coverage_,
                                  checks_,
                                  budget_,
                                  checked_,
                                  {memory_, device, job, std::move(announce)},
                                  log,
                                  capture.timing});
}

ApiCall Runtime::call_of(const message::Envelope& envelope) const {
    return {.sources = capture_.sources,
            .stack = envelope.stack,
            .site =
                stable_hash({reinterpret_cast<const char*>(envelope.stack), sizeof envelope.stack}),
            .listed = {.function = envelope.function,
                       .place = executable_.lines().place_of(envelope.stack)},
            .thread = envelope.thread};
}

CudaStatus Runtime::dispatch(ApiCall& call, const message::Envelope& envelope) {
    const CallTable::CallHandler* entry = table_.find(envelope.number);
    if (entry == nullptr) {
        throw Error("The program has damaged its connection to gridscope.");
    }
    if (entry->after_fault == AfterFault::fails && errors_.sticky() != CudaStatus::success) {
        printed_.flush();
        return errors_.sticky();
    }
    try {
        return entry->answer(call, envelope);
    } catch (...) {
        // The launch at which the program stopped can still be opened.
        if (call.listed.launch && !call.listed.text.empty()) {
            call.listed.status = unfinished_status;
            log_.add(call.listed, call.site, call.findings);
        }
        throw;
    }
}

void Runtime::list(ApiCall& call, CudaStatus status) {
    Call& listed = call.listed;
    const bool failed = status != CudaStatus::success && status != CudaStatus::not_ready;
    listed.status = name_of(status);
    if (failed && call.findings.empty() && status != errors_.sticky()) {
        call.report(explain::FindingKind::call_failed,
                    fmt::format("{} failed with {} (\"{}\").", listed.function, listed.status,
                                meaning_of(status)))
            .severity = explain::Severity::warning;
    }
    if (listed.text.empty() && (failed || !call.findings.empty())) {
        listed.text = listed.function == bracket_launch ? "a launch" : listed.function + "(…)";
    }
    if (!listed.text.empty()) {
        listed.id = log_.add(listed, call.site, call.findings);
    }
    for (ProgramFinding& found : call.earlier_findings) {
        log_.add_late(std::move(found));
    }
}

void Runtime::note_error_checked() {
    for (ProgramFinding& found : capture_.findings) {
        if (found.call == last_call_ &&
            found.finding.kind == explain::FindingKind::event_not_recorded) {
            found.finding.kind = explain::FindingKind::call_failed;
            found.finding.severity = explain::Severity::warning;
        }
    }
}

bool Runtime::serve(const message::Envelope& envelope) {
    ApiCall call = call_of(envelope);
    const Microseconds answered = timeline_.host_clock();
    timeline_.spend_on_host(Microseconds(envelope.host_microseconds));
    const Microseconds called = timeline_.host_clock();
    checks_.spans().note_host(ProgramSpan::Kind::host_code, call, answered, called);
    const CudaStatus status = dispatch(call, envelope);
    // Recording an event counts the brief host code before it.
    const bool is_record = envelope.number == message::number_of<message::EventRecord>;
    checks_.spans().note_host(is_record ? ProgramSpan::Kind::host_code
                                        : ProgramSpan::Kind::host_wait,
                              call, called, timeline_.host_clock());
    list(call, status);
    if (call.afterwards) {
        call.afterwards();
    }
    errors_.note(call, status);
    if (envelope.number == message::number_of<message::GetLastError> ||
        envelope.number == message::number_of<message::GetErrorText>) {
        note_error_checked();
    }
    last_call_ = call.listed.id;
    // After a fault nothing runs any more, so there is nothing left to wait for.
    if (errors_.sticky() != CudaStatus::success) {
        timeline_.synchronise();
    }
    if (!call.ends_program) {
        call.listed.launch.reset(); // Its scene may hold borrowed bytes.
        memory_.give_back_borrowed();
        checks_.waits().update_guards();
        child_.answer(call.answer.value_or(static_cast<int>(status)));
    }
    return !call.ends_program;
}

void Runtime::report_crash(const ChildEnding& ending) {
    const message::Envelope last_words = ending.last_words.value_or(message::Envelope{});
    ApiCall crash = call_of(last_words);
    const Address address = last_words.get<message::Crash>().touched;
    if (report_if_freed(memory_, crash, address, "used by the host")) {
        crash.findings.back().finding.message += " The program crashed.";
    } else if (const Allocation* touched = memory_.find(address);
               touched != nullptr && !touched->is_in_program()) {
        crash
            .report(
                explain::FindingKind::device_pointer,
                fmt::format(
                    "The program crashed: host code touched {}, which is in the device's memory.",
                    touched->name),
                "Copy between it and a host array with cudaMemcpy, or allocate it with "
                "cudaMallocManaged.")
            .buffer = touched->name;
    } else {
        crash.report(explain::FindingKind::crash,
                     fmt::format("The program crashed in its host code: {}.", ending.signal));
    }
    log_.add(crash.findings.back(), 0);
}

void Runtime::conclude(const ChildEnding& ending) {
    coverage_.drop_excused(capture_.findings);
    if (capture_.stage == Stage::exited) {
        errors_.report_unchecked(log_);
        printed_.report_lost(log_);
    } else if (capture_.stage == Stage::crashed) {
        errors_.report_unchecked(log_);
        report_crash(ending);
    }
    checks_.conclude(log_);
    budget_.report(log_);
}

} // namespace gridscope::capture
