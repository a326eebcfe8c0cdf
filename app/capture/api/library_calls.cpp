#include "capture/api/families.h"
#include "capture/api/pointer_text.h"
#include "capture/libraries/blas.h"
#include "core/text.h"

#include <fmt/format.h>

namespace gridscope::capture {
namespace {

/// The values of cublasStatus_t.
enum class BlasStatus : std::uint8_t {
    success = 0,
    not_initialised = 1,
    invalid_value = 7,
    execution_failed = 13
};

/// Reports why a library cannot use these bytes, if it cannot.
bool is_device_range(AllocationMap& memory, ApiCall& call, Address start, std::uint64_t size,
                     std::string_view role) {
    if (report_if_freed(memory, call, start, "given to " + call.listed.function)) {
        return false;
    }
    const Allocation* allocation = memory.find(start);
    if (allocation == nullptr) {
        call.report(start == 0 ? explain::FindingKind::null_pointer
                               : explain::FindingKind::host_pointer,
                    fmt::format("{} is given a {} pointer for {}.", call.listed.function,
                                start == 0 ? "null" : "host", role),
                    "Pass a pointer from cudaMalloc, and copy the data with cudaMemcpy.");
        return false;
    }
    const std::uint64_t offset = start - allocation->address;
    if (offset > allocation->size || size > allocation->size - offset) {
        call.report(explain::FindingKind::out_of_bounds,
                    fmt::format("{} needs {} at {} for {}, but {} has only {}.",
                                call.listed.function, counted(size, "byte"),
                                pointer_text(memory, start), role, allocation->name,
                                counted(allocation->size, "byte")))
            .buffer = allocation->name;
        return false;
    }
    return true;
}

class LibraryUses {
public:
    explicit LibraryUses(AllocationMap& memory) : memory_(memory) {}

    void add(Address start, const ByteRanges& bytes, bool is_written) {
        const Allocation* allocation = memory_.find(start);
        if (allocation == nullptr || bytes.empty()) {
            return;
        }
        auto use = std::ranges::find(uses_, allocation->address, &MemoryUse::allocation);
        if (use == uses_.end()) {
            use = uses_.insert(
                use, {allocation->address, allocation->name, allocation->is_in_program()});
        }
        (is_written ? use->written : use->read).add(bytes);
    }

    /// The time model knows no library's kernels, so the call is given the least that it could
    /// take.
    void submit(LibraryCalls& on, ApiCall& call, StreamHandle stream, double operations) {
        constexpr Microseconds start{5};
        constexpr double operations_of_an_sm_in_a_microsecond = 4e5;
        double bytes = 0;
        for (const MemoryUse& use : uses_) {
            bytes += static_cast<double>(use.read.bytes() + use.written.bytes());
        }
        const Microseconds busy(
            std::max(bytes / (on.device.memory_bandwidth_gb_s * 1e3),
                     operations / (on.device.sm_count * operations_of_an_sm_in_a_microsecond)));
        const StreamStep step =
            on.timeline.submit(stream, {DeviceUnit::multiprocessors, start + busy});
        on.checks.note_rough_work(call, step, std::make_shared<const std::vector<MemoryUse>>(uses_),
                                  false);
        call.report(explain::FindingKind::library_call,
                    fmt::format(
                        "{} is a library's call. gridscope works out its result on the CPU, so "
                        "it has no threads to show. In event times it is only a rough guess: do "
                        "not compare a kernel's time with it.",
                        call.listed.function))
            .severity = explain::Severity::note;
    }

private:
    AllocationMap& memory_;
    std::vector<MemoryUse> uses_;
};

/// Empty where cuBLAS accepts the sizes.
std::string size_problem(const BlasRequest& request, const std::array<BlasMatrix, 3>& matrices) {
    const BlasRoutine routine = request.routine;
    if (routine > BlasRoutine::ger && routine != BlasRoutine::getrf) {
        return {};
    }
    if (std::min({request.m, request.n, request.k, request.batch}) < 0) {
        return "a size is below 0";
    }
    for (std::size_t nth = 0; nth < matrices.size(); ++nth) {
        const bool is_vector =
            (routine == BlasRoutine::gemv && nth > 0) || (routine == BlasRoutine::ger && nth < 2);
        if (const BlasMatrix& matrix = matrices[nth];
            is_vector ? matrix.step == 0 : matrix.step < std::max<std::int64_t>(matrix.rows, 1)) {
            return is_vector
                       ? "a vector's increment is 0"
                       : fmt::format("a leading dimension is {}, but its matrix has {}. cuBLAS "
                                     "stores matrices column by column",
                                     matrix.step, counted(matrix.rows, "row"));
        }
    }
    return {};
}

class BlasRun {
public:
    BlasRun(LibraryCalls& on, ApiCall& call, const BlasRequest& request)
        : on_(on), call_(call), request_(request), matrices_(matrices_of(request)),
          uses_(on.memory) {}

    BlasStatus run(StreamHandle stream) {
        describe();
        if (!request_.has_handle) {
            return fail(BlasStatus::not_initialised, "its handle is not from cublasCreate");
        }
        if (const std::string problem = size_problem(request_, matrices_); !problem.empty()) {
            return fail(BlasStatus::invalid_value, problem);
        }
        if (!on_.timeline.has(stream) || !read_factors()) {
            return BlasStatus::execution_failed;
        }
        for (std::int64_t nth = 0; nth < request_.batch; ++nth) {
            if (!solve(nth)) {
                return BlasStatus::execution_failed;
            }
        }
        uses_.submit(on_, call_, stream,
                     2 * static_cast<double>(request_.m) * static_cast<double>(request_.n) *
                         static_cast<double>(request_.k) * static_cast<double>(request_.batch));
        if (gives_number_to_host()) {
            on_.timeline.synchronise(stream);
            on_.checks.note_answer(call_);
        }
        return BlasStatus::success;
    }

private:
    bool gives_number_to_host() const {
        return request_.routine >= BlasRoutine::dot && !request_.has_device_scalars;
    }

    void describe() {
        std::vector<std::string> inputs;
        for (const BlasMatrix& matrix : std::span(matrices_).first(2)) {
            if (matrix.start != 0 && request_.routine != BlasRoutine::getrf) {
                inputs.push_back(pointer_text(on_.memory, matrix.start));
            }
        }
        const BlasMatrix& output = matrices_.back();
        call_.listed.text = fmt::format("{}({}{}{}), a library's call", call_.listed.function,
                                        pointer_text(on_.memory, output.start),
                                        inputs.empty() ? "" : " ← ", fmt::join(inputs, ", "));
        if (std::ranges::any_of(
                matrices_, [](const BlasMatrix& matrix) { return size_of(matrix.type) == 0; }) ||
            size_of(request_.scalar_type) == 0) {
            throw Error(call_.placed(
                fmt::format("gridscope does not support {} with complex numbers or 8-bit reals.",
                            call_.listed.function)));
        }
    }

    BlasStatus fail(BlasStatus status, std::string_view why) {
        call_.report(explain::FindingKind::call_failed,
                     fmt::format("{} fails and does nothing: {}.", call_.listed.function, why));
        return status;
    }

    bool read_factor(Address from, std::string_view role, double& into) {
        std::array<std::byte, sizeof(double)> bytes{};
        const std::uint64_t size = size_of(request_.scalar_type);
        if (request_.has_device_scalars) {
            if (!is_device_range(on_.memory, call_, from, size, role)) {
                return false;
            }
            on_.memory.read(from, std::span(bytes).first(size));
            uses_.add(from, {from, size}, false);
        } else {
            on_.child.read(from, std::span(bytes).first(size));
        }
        into = read_blas_number(request_.scalar_type, bytes.data());
        return true;
    }

    /// Most routines are `output = alpha * … + beta * output`.
    bool read_factors() {
        using enum BlasRoutine;
        const BlasRoutine routine = request_.routine;
        beta_ = routine == ger || routine == axpy ? 1 : 0;
        return (routine > scal ||
                read_factor(request_.alpha, "alpha", routine == scal ? beta_ : alpha_)) &&
               (routine > gemv || read_factor(request_.beta, "beta", beta_));
    }

    bool solve(std::int64_t nth) {
        constexpr std::array roles{"its first input", "its second input", "its result"};
        const std::array operands{request_.a, request_.b, request_.c};
        std::array<BlasMatrix, 3> matrices = matrices_;
        const bool is_sum = request_.routine == BlasRoutine::geam;
        const bool factorises = request_.routine == BlasRoutine::getrf;
        for (std::size_t which = 0; which < matrices.size(); ++which) {
            BlasMatrix& matrix = matrices[which];
            // An input that is multiplied by 0 need not exist.
            if (which < 2 && (is_sum && which == 1 ? beta_ : alpha_) == 0) {
                matrix.rows = 0;
            }
            if (matrix.is_empty() || (which == 2 && gives_number_to_host())) {
                continue;
            }
            if (request_.has_pointer_arrays && (which == 2 || !factorises)) {
                const Address entry = matrix.start + nth * sizeof(Address);
                if (!is_device_range(on_.memory, call_, entry, sizeof(Address),
                                     "an array of pointers")) {
                    return false;
                }
                on_.memory.read(entry, std::as_writable_bytes(std::span(&matrix.start, 1)));
            } else {
                matrix.start += nth * operands[which].stride * size_of(matrix.type);
            }
            if (!is_device_range(on_.memory, call_, matrix.start, matrix.span(), roles[which])) {
                return false;
            }
            const bool swaps = request_.routine == BlasRoutine::swap;
            if (factorises ? which == 2 : which < 2 || swaps || (beta_ != 0 && !is_sum)) {
                uses_.add(matrix.start, matrix.bytes(), false);
            }
            if (which == 2 || swaps || factorises) {
                uses_.add(matrix.start, matrix.bytes(), true);
            }
        }
        if (!matrices.back().is_empty()) {
            compute_blas(request_.routine, matrices, alpha_, beta_, on_.memory, on_.job);
        }
        return true;
    }

    LibraryCalls& on_;
    ApiCall& call_;
    const BlasRequest& request_;
    std::array<BlasMatrix, 3> matrices_;
    LibraryUses uses_;
    double alpha_ = 1;
    double beta_ = 0;
};

CudaStatus call_blas(LibraryCalls& on, ApiCall& call, const message::BlasCall& asked) {
    if (call.listed.function.ends_with("_v2")) {
        call.listed.function.resize(call.listed.function.size() - 3);
    }
    const auto request = on.child.get<BlasRequest>(asked.request);
    call.answer = static_cast<int>(BlasRun(on, call, request).run(asked.stream));
    return CudaStatus::success;
}

CudaStatus take_output(LibraryCalls& on, ApiCall& call, const message::LibraryOutput& asked) {
    const std::uint64_t size = asked.count * asked.element_size;
    call.listed.text =
        fmt::format("{}({} ← {}), a library's call", call.listed.function,
                    pointer_text(on.memory, asked.to), counted(asked.count, "number"));
    if (!on.timeline.has(asked.stream) ||
        !is_device_range(on.memory, call, asked.to, size, "its result")) {
        return CudaStatus::invalid_value;
    }
    Bytes piece;
    for (std::uint64_t done = 0; done < size; done += piece.size()) {
        piece.resize(std::min<std::uint64_t>(size - done, 1 << 20));
        on.child.read(asked.from + done, piece);
        on.memory.write(asked.to + done, piece);
    }
    LibraryUses uses(on.memory);
    uses.add(asked.to, {asked.to, size}, true);
    uses.submit(on, call, asked.stream, 0);
    return CudaStatus::success;
}

} // namespace

void add_calls(CallTable& table, LibraryCalls family) {
    table.add(family, AfterFault::fails, call_blas, take_output);
}

} // namespace gridscope::capture
