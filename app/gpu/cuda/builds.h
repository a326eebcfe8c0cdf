#pragma once

#include "gpu/cuda/context.h"
#include "gpu/probes/mapping_build.h"

namespace gridscope::gpu {

enum class Probes : std::uint8_t { none, timing, mapping };

/// One build of a kernel, ready to launch.
struct LoadedKernel {
    LoadedKernel(const Context& context, MappingBuild source, const std::string& symbol);

    /// Puts back what each __device__ variable held when it was loaded.
    void reset_variables() const;

    MappingBuild build; ///< Other builds have only the module.
    LoadedModule module;
    Entry entry;
    std::vector<std::pair<std::span<std::byte>, DeviceMemory>> initial_values;
};

/// The builds that were used last. Sizes and values can change without a new one.
class Builds {
public:
    explicit Builds(const Context& context) : context_(context) {}

    /// Launches that run together need a `copy` each, so that each has variables of its own.
    std::shared_ptr<const LoadedKernel> get(const Task& task, Probes probes, std::size_t copy = 0);

private:
    struct Key {
        std::shared_ptr<const ptx::Module> module;
        std::string symbol;
        Probes probes = Probes::none;
        std::size_t copy = 0;
        Bindings bindings;
        std::uint32_t max_registers = 0; ///< Of a mapping build; 0 for no cap.

        bool operator==(const Key&) const = default;
    };

    std::shared_ptr<const LoadedKernel> get(const Key& key, const compiler::Kernel& kernel);

    const Context& context_;
    std::list<std::pair<Key, std::shared_ptr<const LoadedKernel>>> recent_;
};

} // namespace gridscope::gpu
