#include "capture/programs.h"
#include "compiler/options.h"
#include "platform/files.h"

#include <doctest/doctest.h>

namespace gridscope::capture {
namespace {

bool any_finding_says(const Capture& program, const std::string& words) {
    return std::ranges::any_of(program.findings, [&](const ProgramFinding& found) {
        return found.finding.message.find(words) != std::string::npos;
    });
}

} // namespace

// The programs of tests/capture/programs printed these on an H100 or an H200, built with plain
// nvcc.
TEST_SUITE("compiler") {
    TEST_CASE("graphs, cooperative launches and a kernel's own launches run in their order") {
        ProgramPlan request = request_for("graphs", "h100");
        request.build.code = {std::string(compiler::relocatable_option)};
        const Capture program = captured(request);
        CHECK(program.output == "captured\nhost 3\nhost 6\nby hand 60\nrotated 0 6\n"
                                "children 36006 16 26 36\nrow 5 7\ncudaSuccess\n");
        CHECK(trouble_in(program) == Kinds{});
    }

    TEST_CASE("a graph's branches overlap, and a missing edge is found") {
        ProgramPlan request = request_for("graph-branches");
        const Capture program = captured(request);
        CHECK(program.output == "84 cudaSuccess\n");
        CHECK(trouble_in(program) == Kinds{});
        std::vector<ProgramSpan> kernels = program.spans;
        std::erase_if(kernels, [](const ProgramSpan& span) {
            return span.kind != ProgramSpan::Kind::kernel;
        });
        REQUIRE(kernels.size() == 6);
        CHECK(kernels[1].start < kernels[0].end);
        CHECK(kernels[2].start >= kernels[1].end);
        CHECK(kernels[4].start == doctest::Approx(kernels[2].end));

        request.arguments = {"unjoined"};
        CHECK(trouble_in(captured(request)) == Kinds{"missing-wait"});
    }

    TEST_CASE("what a kernel allocates lasts, with its virtual functions") {
        const Capture program = captured(request_for("heap"));
        CHECK(program.output == "0 1 3 9 6 25 \n1 4 9 16 25 36 \n"
                                "1.023e+06 1.023e+06 1.023e+06 1.023e+06 1.023e+06 1.023e+06 \n"
                                "3 2 1 null\ncudaSuccess\ncudaErrorInvalidValue\n");
        CHECK(trouble_in(program) == Kinds{"call-failed"});
        CHECK(!any_finding_says(program, "(heap)"));
    }

    TEST_CASE("an unchecked launch prints in full, and spare scratch is no gap") {
        const Capture program = captured(request_of_text(R"(#include <cstdio>
__global__ void pick(const int* all, int* scratch, int n) {
    if (threadIdx.x < n) scratch[threadIdx.x] = all[threadIdx.x * 1000] + 1;
}
__global__ void show(const int* all, const int* scratch) { printf("%d\n", all[0] + scratch[1]); }
int main() {
    int *all, *scratch;
    cudaMalloc(&all, 48 << 20);
    cudaMalloc(&scratch, 4096);
    cudaMemset(all, 0, 48 << 20);
    pick<<<1, 32>>>(all, scratch, 20);
    show<<<1, 1>>>(all, scratch);
    cudaDeviceSynchronize();
})"));
        CHECK(program.output == "1\n");
        CHECK(trouble_in(program) == Kinds{});
        CHECK(!any_finding_says(program, "cut off"));
    }

    TEST_CASE("textures, surfaces, tensor cores and asynchronous copies compute") {
        const Capture program = captured(request_for("units", "h100"));
        CHECK(program.output == "texels -10 -35 -40 -50\n0 wrong\n0 wrong\n");
        CHECK(trouble_in(program) == Kinds{});
    }

    TEST_CASE("bank widths, pools and peers get the answers of a single GPU") {
        const Capture program = captured(request_for("settings", "h100"));
        CHECK(program.output == "banks 1 cache 2 peer 0\n3 cudaErrorInvalidDevice\n");
        CHECK(trouble_in(program) == Kinds{"call-failed"});
    }

    TEST_CASE("a pointer to a function holds on the host and in every kernel") {
        const Capture program = captured(request_for("function-pointers", "h100"));
        CHECK(program.output == "4 6\n49 49\n10 25\n4 9\n-2 -3\n");
        CHECK(trouble_in(program) == Kinds{});
    }

    TEST_CASE("a library's kernels sort and scan, in Thrust") {
        const Capture program = captured(request_for("template-libraries", "h100"));
        CHECK(program.output == "1000 499500\n");
        CHECK(trouble_in(program) == Kinds{});
    }

    TEST_CASE("a library's calls give what plain loops do, and their mistakes are named") {
        ProgramPlan request = request_for("libraries", "h100");
        const Capture program = captured(request);
        CHECK(program.output == "gemm right\nex right\nstrided right\nbatched right\ngemv right\n"
                                "geam right\naxpy right\ndot -10\nnorm 5 largest 11\n"
                                "4 0.25 8 1 2 0.5 4 0  2 2 2 2 0 2\nrandom right\n");
        CHECK(trouble_in(program) == Kinds{});
        request.arguments = {"mistakes"};
        const Capture faulty = captured(request);
        CHECK(faulty.output == "7 ");
        CHECK(any_finding_says(faulty, "a leading dimension is 4, but its matrix has 5 rows"));
        CHECK(any_finding_says(faulty, "cublasSaxpy needs 396 bytes"));
    }

    TEST_CASE("large and repeated launches run unchecked, inside their buffers") {
        ProgramPlan request = request_for("large", "h100");
        const Capture program = captured(request);
        CHECK(program.output == "87886 87886 87886\n");
        CHECK(trouble_in(program) == Kinds{});
        CHECK(any_finding_says(program, "Only 4 of 3,072 blocks of mark were checked."));
        CHECK(any_finding_says(program, "Of 300 launches of copy, gridscope checked"));
        // A sampled launch keeps its inputs from before it ran.
        const scene::Scene first = scene_of(program, 0);
        CHECK(std::ranges::count(*first.buffers.at(0).contents, std::byte{1}) == 0);

        request.arguments = {"overrun"};
        const Capture faulty = captured(request);
        CHECK(trouble_in(faulty) == Kinds{"out-of-bounds"});
        CHECK(any_finding_says(faulty, "bytes[16683008]"));
    }

    TEST_CASE("managed memory too large to copy is borrowed, and comes back whole") {
        const Capture program = captured(request_for("large-managed"));
        CHECK(program.output == "0 wrong, y[5] = 6\n");
        CHECK(trouble_in(program) == Kinds{});
        for (const Call& call : program.calls) {
            CHECK((!call.launch || call.launch->scene == nullptr));
        }
    }

    TEST_CASE("every launch is checked on request") {
        ProgramPlan request = request_of_text(R"(
__global__ void put(int* v, int step) { v[step == 199 ? 0 : threadIdx.x] = threadIdx.x + step; }
int main() {
    int* v;
    cudaMallocManaged(&v, 2 * sizeof(int));
    for (int step = 0; step < 200; ++step) put<<<1, 2>>>(v, step);
    cudaDeviceSynchronize();
})");
        CHECK(any_finding_says(captured(request), "Of 200 launches of put"));
        request.checks_all = true;
        CHECK(trouble_in(captured(request)) == Kinds{"race"});
    }

    TEST_CASE("the timeline shows what overlaps and what waits, and is saved") {
        const Capture ran = captured(request_for("overlap", "h100"));
        // Each launch writes a third of `out`, which is no mistake until it is changed.
        scene::Scene first = scene_of(ran, 0);
        CHECK(test::trouble_of(*test::run(first)) == Kinds{});
        scene::apply({.grid = "100"}, first);
        CHECK(test::trouble_of(*test::run(first)) == Kinds{"unwritten"});
        const ScratchFolder folder;
        save_program(ran, folder.path() / "run.gridscope");
        std::vector<ProgramSpan> spans = open_program(folder.path() / "run.gridscope").spans;
        std::erase_if(spans, [](const ProgramSpan& span) {
            return span.kind == ProgramSpan::Kind::host_code;
        });
        REQUIRE(spans.size() == 10);
        const auto& [copy_in, kernel, next_copy] = std::tie(spans[0], spans[1], spans[3]);
        CHECK(kernel.reads == std::vector<std::string>{"in"});
        CHECK(kernel.writes == std::vector<std::string>{"out"});
        CHECK(kernel.start == doctest::Approx(copy_in.end));
        CHECK(next_copy.stream == 2);
        CHECK(next_copy.start < kernel.end);
        CHECK(spans.back().kind == ProgramSpan::Kind::host_wait);
        CHECK(spans.back().end == spans[8].end);
    }

    TEST_CASE("events around host code measure it, and say so") {
        const Capture program = captured(request_of_text(R"(#include <stdio.h>
#include <unistd.h>
int main() {
    cudaEvent_t before, after;
    cudaEventCreate(&before);
    cudaEventCreate(&after);
    cudaEventRecord(before);
    usleep(30000);
    cudaEventRecord(after);
    cudaEventSynchronize(after);
    float ms;
    cudaEventElapsedTime(&ms, before, after);
    printf("%d", ms >= 30);
})"));
        CHECK(program.output == "1");
        CHECK(any_finding_says(program, "measured on this computer"));
    }
}

} // namespace gridscope::capture
