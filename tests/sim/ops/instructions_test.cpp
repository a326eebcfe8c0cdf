#include "core/text.h"
#include "sim/trial.h"
#include "support/scenes.h"

#include <cmath>
#include <filesystem>

namespace gridscope::test {
namespace {

/// Runs both builds of a kernel in tests/sim/kernels that checks itself.
void check_itself(const std::string& name, const std::string& device,
                  const std::string& more = "") {
    need_compiler();
    CAPTURE(name);
    CAPTURE(device);
    const compiler::Source source{std::filesystem::absolute("tests/sim/kernels/" + name + ".cu"),
                                  kernel_file(name + ".cu") + more};
    Trial trial(compiler::compile(source, simulated_device(device).capability).kernels.at(0),
                {.block = {128}, .shared_bytes = 512, .device = device});
    for (const bool as_written : {false, true}) {
        CAPTURE(as_written);
        const Trace trace = (as_written ? trial.run_as_written() : trial.run()).trace;
        CHECK(printed_by(trace).substr(0, 200) == "");
        CHECK(trouble_in(trace) == "");
        CHECK(contents_of<int>(trace, 0)[0] >= 10 * 128);
    }
}

std::string refusal_of(const std::string& source) {
    try {
        simulate(source);
    } catch (const Error& error) {
        return error.what();
    }
    return "it ran";
}

} // namespace

TEST_SUITE("compiler") {
    TEST_CASE("integer instructions") {
        check_itself("integers", "t4");
        check_itself("integers", "h100");
    }

    TEST_CASE("float, half and conversion instructions") {
        check_itself("floats", "t4");
        check_itself("floats", "h100");
    }

    TEST_CASE("warp instructions and cooperative groups") {
        check_itself("warps", "h100");
    }

    TEST_CASE("atomics") {
        check_itself("atomics", "h100");
    }

    TEST_CASE("calls, pointers, variables and jumps, from NVRTC and from nvcc") {
        check_itself("language", "t4");
        check_itself("language", "h100", "\n#include <iostream>\nint main() { std::cout << 1; }\n");
    }

    TEST_CASE("the maths library agrees with the host's") {
        using Function = double (*)(double);
        const std::vector<std::pair<std::string, Function>> functions = {
            {"sin(x * 1000000)", [](double x) { return std::sin(x * 1000000); }},
            {"pow(x, x)", [](double x) { return std::pow(x, x); }},
            {"fmod(x * 64, x + 1)", [](double x) { return std::fmod(x * 64, x + 1); }},
            {"hypot(x, x + 1)", [](double x) { return std::hypot(x, x + 1); }},
            {"rsqrt(x)", [](double x) { return 1 / std::sqrt(x); }},
            {"asin(x / 8)", [](double x) { return std::asin(x / 8); }},
            {"cos(x)", ::cos},
            {"tan(x)", ::tan},
            {"exp(x)", ::exp},
            {"log(x)", ::log},
            {"log10(x)", ::log10},
            {"log1p(x)", ::log1p},
            {"expm1(x)", ::expm1},
            {"cbrt(x)", ::cbrt},
            {"atan(x)", ::atan},
            {"tanh(x)", ::tanh},
            {"sinh(x)", ::sinh},
            {"erf(x)", ::erf},
            {"tgamma(x)", ::tgamma},
            {"lgamma(x)", ::lgamma}};
        std::string source = "template <class T> __device__ void all(T x, double* out) {\n";
        for (const auto& function : functions) {
            source += "*out++ = " + function.first + ";\n";
        }
        source += R"(}
            __global__ void k(double* singles, double* doubles) {
                all((threadIdx.x + 1) / 8.0f, singles + 32 * threadIdx.x);
                all((threadIdx.x + 1) / 8.0, doubles + 32 * threadIdx.x);
            })";
        Trial trial(source, {.length = 1024});
        for (const Trace& trace : {trial.run().trace, trial.run_as_written().trace}) {
            CHECK(trouble_in(trace) == "");
            const auto singles = contents_of<double>(trace, 0);
            const auto doubles = contents_of<double>(trace, 1);
            for (std::size_t i = 0; i < singles.size(); ++i) {
                if (const std::size_t thread = i / 32; i % 32 < functions.size()) {
                    CAPTURE(functions[i % 32].first);
                    const double exact = functions[i % 32].second(double(thread + 1) / 8);
                    CHECK(singles[i] == doctest::Approx(exact).epsilon(1e-6));
                    CHECK(doubles[i] == doctest::Approx(exact).epsilon(1e-14));
                }
            }
        }
    }

    TEST_CASE("a product is fused into a sum where ptxas would fuse it") {
        // 4097 squared is one more than 16785408, the nearest float.
        const Trace trace = simulate(R"(__global__ void k(const float* in, float* out) {
            float a = in[4097], b = in[4096] + 1, c = in[4098] - 1, near = 16785408 + in[0];
            out[0] = a * a - near;
            out[1] = near - b * b;
            out[2] = c * c - near;
            out[3] = c * c;
        })",
                                     {.block = {1}, .length = 5000});
        const std::vector<float> out = contents_of<float>(trace, 1);
        CHECK(std::vector(out.begin(), out.begin() + 3) == std::vector<float>{1, -1, 0});
    }

    TEST_CASE("an asynchronous copy is made at once") {
        const Trace trace = simulate(R"(__global__ void k(const int4* in, int* out) {
            __shared__ int4 tile[32];
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16, 16; cp.async.wait_all;" ::
                "r"((unsigned)__cvta_generic_to_shared(tile + threadIdx.x)), "l"(in + threadIdx.x));
            __syncthreads();
            out[threadIdx.x] = tile[31 - threadIdx.x].w;
        })",
                                     {.device = "h100"});
        CHECK(trouble_in(trace) == "");
        CHECK(contents_of<int>(trace, 1)[1] == 30);
    }

    TEST_CASE("printf formats as C does, and says which thread printed") {
        const Trace trace = simulate(R"(__global__ void k() {
            if (threadIdx.x == 3 && blockIdx.x == 1)
                printf("%d|%5.2f|%-4s|%c|%lld|%#x|%03u|%*d|%e|%hd|100%%|%n\n", -3, 2.5f, "ab", 'z',
                       1ll << 40, 255, 7u, 3, 1, 1e10, (short)-2);
        })",
                                     {.grid = {2}});
        REQUIRE(trace.printed.size() == 1);
        CHECK(trace.printed[0].thread == ThreadRef{1, 3});
        CHECK(trace.printed[0].text ==
              "-3| 2.50|ab  |z|1099511627776|0xff|007|  1|1.000000e+10|-2|100%|%n\n");
    }

    TEST_CASE("a struct argument carries pointers and an indexed array") {
        const Trace trace = simulate(R"(
            struct Job { char flag; const float* in; int offsets[4]; float* out; };
            __global__ void k(Job job) {
                job.out[threadIdx.x] = job.in[threadIdx.x] + job.offsets[threadIdx.x % 4] + 1;
            })");
        CHECK(trouble_in(trace) == "");
        CHECK(contents_of<float>(trace, 1)[7] == 8);
    }

    TEST_CASE("a buffer can stand for a variable") {
        Trial trial(R"(__constant__ int table[32] = {5};
            __device__ int total = 100;
            __global__ void k(const int* in) { atomicAdd(&total, table[threadIdx.x]); })",
                    {});
        trial.launch.buffers[0].symbol = "table";
        Buffer total{"total", ValueType::of(Scalar::i32), {1}, std::make_shared<Bytes>(4), "total"};
        trial.launch.buffers.push_back(total);
        const Trace trace = trial.run().trace;
        CHECK(contents_of<int>(trace, 1) == std::vector{496});
        CHECK(trace.buffers[1].has_atomics);
        CHECK(trace.counters().global_load_requests == 0);
    }

    TEST_CASE("what cannot be simulated is refused by name and line") {
        CHECK(refusal_of("__global__ void k(int* p) {\n\n asm volatile(\"pmevent 1;\"); }") ==
              "The simulator does not support the instruction pmevent, used at line 3.");
        CHECK(refusal_of(R"(__global__ void k(int* p) {
                  asm("mov.u32 %0, %%envreg1;" : "=r"(*p)); })") ==
              "The simulator does not support synchronisation of the whole grid without "
              "cudaLaunchCooperativeKernel, used at line 2.");
        CHECK(refusal_of(R"(__global__ void k(int* p) {
                  asm("prmt.b32.f4e %0, 1, 2, 3;" : "=r"(*p)); })") ==
              "The simulator does not support the instruction prmt.b32.f4e, used at line 2.");
    }
}

} // namespace gridscope::test
