// Each .txt.gz of edges/ is what its program printed with the seed 7, when built with
// `nvcc -arch=sm_90` (CUDA 13.0) and run on an H100 or an H200.

#include "capture/programs.h"
#include "core/text.h"
#include "platform/process.h"

namespace gridscope::capture {
namespace {

void check_against_gpu(const std::string& name, const Kinds& provoked = {}) {
    INFO(name);
    const std::string path = (test_folder / "edges" / name).string();
    const Capture program = captured({.sources = {{path + ".cu", read_file(path + ".cu")}},
                                      .arguments = {"7"},
                                      .device = "h100"});
    REQUIRE(program.refusal == "");
    CHECK(trouble_in(program) == provoked);
    const ProcessResult expected = run_process({"gzip", "-dc", path + ".txt.gz"});
    REQUIRE(expected.status == 0);
    const std::vector<std::string_view> simulated = split(program.output, '\n');
    const std::vector<std::string_view> real = split(expected.output, '\n');
    REQUIRE(simulated.size() == real.size());
    for (std::size_t line = 0; line < real.size(); ++line) {
        CHECK(std::string(simulated[line]) == std::string(real[line]));
    }
}

} // namespace

TEST_SUITE("compiler") {
    TEST_CASE("the edges of arithmetic are a GPU's, bit for bit") {
        for (const char* name :
             {"integers", "reals", "halves", "conversions", "atomics", "intrinsics"}) {
            check_against_gpu(name);
        }
    }

    TEST_CASE("texture units and tensor cores round as a GPU's do") {
        check_against_gpu("textures");
        check_against_gpu("matrices");
    }

    TEST_CASE("the edges of printf and of arguments are a GPU's") {
        check_against_gpu("formats");
        check_against_gpu("printing", {"printf-format", "compiler-warning"});
    }
}

} // namespace gridscope::capture
