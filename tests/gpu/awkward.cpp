#include "awkward.h"

namespace gridscope::test {

std::vector<scene::Scene> awkward_scenes(const std::string& device) {
    const scene::Scene base =
        scene_of("tests/gpu/kernels/awkward.cu", {.grid = "3",
                                                  .block = "70",
                                                  .device = device,
                                                  .arguments = {"n=200"},
                                                  .buffers = {"a=200:iota", "b=200:zeros"}});
    const compiler::Program program = compiler::compile(base.source, {9, 0});
    std::vector<scene::Scene> scenes;
    for (const compiler::Kernel& kernel : program.kernels) {
        scenes.push_back(base);
        scenes.back().launches.at(0).entry = kernel.name;
    }
    return scenes;
}

} // namespace gridscope::test
