#include "compiler/source_text.h"
#include "compiler/toolkit.h"
#include "compiler/toolkit/passes.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <nvrtc.h>

namespace gridscope::compiler {
namespace {

/// NVRTC has no standard headers, but it has built in what kernels mostly want from these. A source
/// that wants more fails here and goes to nvcc.
constexpr std::array built_in_headers = {
    "stdio.h", "cstdio",   "assert.h", "cassert",        "math.h",
    "cmath",   "stdlib.h", "cstdlib",  "cuda_runtime.h", "device_launch_parameters.h",
    "cuda.h"};

void check(nvrtcResult result, std::string_view call) {
    if (result != NVRTC_SUCCESS) {
        throw Error(fmt::format("{} failed: {}.", call, nvrtcGetErrorString(result)));
    }
}

class NvrtcProgram {
public:
    explicit NvrtcProgram(const std::string& text) {
        std::array<const char*, built_in_headers.size()> contents{};
        contents.fill("");
        check(nvrtcCreateProgram(&handle_, text.c_str(), compiled_file_name.data(), contents.size(),
                                 contents.data(), built_in_headers.data()),
              "nvrtcCreateProgram");
    }
    NvrtcProgram(const NvrtcProgram&) = delete;
    NvrtcProgram& operator=(const NvrtcProgram&) = delete;
    ~NvrtcProgram() { nvrtcDestroyProgram(&handle_); }

    nvrtcProgram handle() const { return handle_; }

    /// The log or the PTX.
    std::string fetch(nvrtcResult (*get_size)(nvrtcProgram, std::size_t*),
                      nvrtcResult (*get)(nvrtcProgram, char*)) const {
        std::size_t size = 0;
        check(get_size(handle_, &size), "Reading NVRTC's output");
        std::string text(size + 1, '\0');
        check(get(handle_, text.data()), "Reading NVRTC's output");
        std::erase(text, '\0'); // The log has one after each tool's part.
        return text;
    }

private:
    nvrtcProgram handle_ = nullptr;
};

std::pair<int, int> nvrtc_version() {
    std::pair<int, int> version;
    check(nvrtcVersion(&version.first, &version.second), "nvrtcVersion");
    return version;
}

std::vector<std::string> nvrtc_options(const toolkit::Request& request) {
    std::vector<std::string> options;
    if (request.is_debug) {
        options = {"-G", "-w", fmt::format("-arch=compute_{}", request.architecture)};
    } else {
        options = {"-lineinfo", "--ptxas-options=-v",
                   fmt::format("-arch=sm_{}", request.architecture)};
    }
    // A hit in the driver's cache would skip ptxas, and with it the register counts.
    if (nvrtc_version() >= std::pair(12, 9)) {
        options.emplace_back("--no-cache");
    }
    for (const std::string& define : request.source.defines) {
        options.push_back("-D" + define);
    }
    for (const std::filesystem::path& folder : toolkit::include_folders(request.source)) {
        options.push_back("-I" + folder.string());
    }
    options.emplace_back("-I" GRIDSCOPE_CUDA_HEADERS);
    options.emplace_back("-I" GRIDSCOPE_CUDA_HEADERS "/cccl");
    return options;
}

toolkit::Pass compile_text(const std::string& text, const toolkit::Request& request) {
    const NvrtcProgram program(text);
    for (const std::string& instance : request.instances) {
        check(nvrtcAddNameExpression(program.handle(), instance.c_str()), "nvrtcAddNameExpression");
    }
    const std::vector<std::string> options = nvrtc_options(request);
    std::vector<const char*> words(options.size());
    std::ranges::transform(options, words.begin(), [](const auto& word) { return word.c_str(); });

    toolkit::Pass pass;
    pass.succeeded = nvrtcCompileProgram(program.handle(), static_cast<int>(words.size()),
                                         words.data()) == NVRTC_SUCCESS;
    pass.log = program.fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog);
    if (!pass.succeeded) {
        return pass;
    }
    pass.ptx = program.fetch(nvrtcGetPTXSize, nvrtcGetPTX);
    for (const std::string& instance : request.instances) {
        const char* symbol = nullptr;
        check(nvrtcGetLoweredName(program.handle(), instance.c_str(), &symbol),
              "nvrtcGetLoweredName");
        pass.instances[instance] = symbol;
    }
    return pass;
}

} // namespace

toolkit::Pass toolkit::run_nvrtc(const Request& request) {
    const std::string& text = request.source.text;
    const std::string probed = request.is_debug ? with_type_probes(text) : text;
    Pass pass = compile_text(probed, request);
    // A macro can mislead the probes. Without them, only the shared arrays' types are lost.
    return pass.succeeded || probed == text ? pass : compile_text(text, request);
}

std::vector<int> toolkit::architectures() {
    int count = 0;
    check(nvrtcGetNumSupportedArchs(&count), "nvrtcGetNumSupportedArchs");
    std::vector<int> supported(count);
    check(nvrtcGetSupportedArchs(supported.data()), "nvrtcGetSupportedArchs");
    std::ranges::sort(supported);
    return supported;
}

std::optional<std::string> description() {
    const auto [major, minor] = nvrtc_version();
    return fmt::format("NVRTC {}.{}", major, minor);
}

} // namespace gridscope::compiler
