#include "capture/launch/launch_scene.h"

#include "capture/api/pointer_text.h"
#include "capture/launch/launch_textures.h"
#include "capture/launch/reached_memory.h"
#include "capture/state/stream_timeline.h"
#include "compiler/device_heap.h"
#include "core/text.h"
#include "core/values/stored_pointer.h"
#include "scene/io/recording.h"
#include "scene/model/edit.h"
#include "scene/run/bind.h"
#include "scene/run/stored_pointers.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

namespace gridscope::capture {
namespace {

/// A number that gives the same bits again when it is passed as this type.
Number argument_value(Scalar scalar, const std::byte* bytes) {
    if (size_of(scalar) == sizeof(std::int64_t) && !is_floating(scalar)) {
        std::int64_t whole = 0;
        std::memcpy(&whole, bytes, sizeof whole);
        return whole;
    }
    const double value = read_number(scalar, bytes);
    if (!is_floating(scalar)) {
        return truncated(value);
    }
    if (scalar != Scalar::f32 || !std::isnormal(value)) {
        return value;
    }
    // 0.1f reads better as 0.1 than as the double that it equals.
    const double shortest =
        as_real(evaluate(fmt::format("{:#}", static_cast<float>(value)), {}).value);
    return static_cast<float>(shortest) == value ? shortest : value;
}

/// The rows and columns of a flat buffer in a 2D launch: two of the launch's numbers whose product
/// is its length, and best those that the grid just covers.
Dim3 likely_shape(std::uint64_t length, const CapturedLaunch& launch,
                  const std::vector<scene::Setting>& settings) {
    std::vector<std::uint64_t> sides;
    sides.reserve(settings.size() + 2);
    for (const scene::Setting& setting : settings) {
        sides.push_back(as_integer(evaluate(setting.value, {}).value));
    }
    sides.push_back(launch.grid.x * launch.block.x);
    sides.push_back(launch.grid.y * launch.block.y);
    const auto is_covered = [&](std::uint64_t side, int axis) {
        return launch.block[axis] > 0 && divide_up(side, launch.block[axis]) == launch.grid[axis]
                   ? 1
                   : 0;
    };
    Dim3 best{length};
    int best_score = -1;
    for (const std::uint64_t columns : sides) {
        if (sides.back() == 1 || columns < 2 || columns >= length || length % columns != 0) {
            continue;
        }
        const std::uint64_t rows = length / columns;
        const int score = is_covered(columns, 0) + is_covered(rows, 1);
        if (score > best_score && (score == 2 || std::ranges::count(sides, rows) > 0)) {
            best = {columns, rows};
            best_score = score;
        }
    }
    return best;
}

class LaunchSceneBuilder {
public:
    LaunchSceneBuilder(const SceneMaterial& from, ApiCall& call, const message::LaunchKernel& asked,
                       const RegisteredKernel& registered, const std::vector<Bytes>& arguments)
        : from_(from), call_(call), asked_(asked), registered_(registered),
          kernel_(*registered.kernel), arguments_(arguments) {}

    LaunchScene build() {
        start_scene();
        const std::vector<scene::KernelInput> inputs = scene::inputs_of(kernel_);
        // Numbers first, since the buffers' shapes are guessed from them.
        for (const scene::KernelInput& input : inputs) {
            if (!input.is_pointer) {
                add_number(input);
            }
        }
        for (const scene::KernelInput& input : inputs) {
            if (input.is_pointer) {
                add_pointer(input);
            }
        }
        add_variables();
        add_textures(made_, from_, call_, arguments_);
        add_reached_buffers(made_, from_.memory);
        describe();
        return std::move(made_);
    }

private:
    const CapturedLaunch& launch() const { return *call_.listed.launch; }
    scene::LaunchPlan& plan() { return made_.scene.launches.front(); }

    void start_scene() {
        const compiler::Source& source = call_.sources[registered_.source];
        made_.scene = {.title = short_name(source),
                       .source = source,
                       .launches = registered_.precompiled->scene.launches,
                       .device = from_.device.id,
                       .budget = from_.budget,
                       .recording = registered_.precompiled};
        made_.kernel = &kernel_;
        plan().grid = scene::size_expressions(launch().grid);
        plan().block = scene::size_expressions(launch().block);
        plan().shared = std::to_string(std::min<std::uint64_t>(launch().shared_bytes, INT64_MAX));
        plan().shared_opt_in = registered_.attributes.most_dynamic_shared &&
                               launch().shared_bytes <= *registered_.attributes.most_dynamic_shared;
        plan().cooperative = asked_.is_cooperative;
        plan().stream = StreamTimeline::number_of(asked_.stream);
    }

    Address address_in(std::size_t parameter, std::size_t offset) const {
        Address address = 0;
        std::memcpy(&address, &arguments_[parameter][offset], sizeof address);
        return address;
    }

    void add_number(const scene::KernelInput& input) {
        const Scalar scalar = input.type.fields.front().scalar;
        const std::byte* bytes = &arguments_[input.parameter][input.offset];
        scene::Setting setting{input.name, number_text(argument_value(scalar, bytes))};
        const std::int64_t value =
            std::clamp<std::int64_t>(truncated(read_number(scalar, bytes)), INT32_MIN, INT32_MAX);
        setting.slider_min = std::min(setting.slider_min, value);
        setting.slider_max = std::max(setting.slider_max, value);
        made_.scene.settings.push_back(std::move(setting));
    }

    void add_pointer(const scene::KernelInput& input) {
        const Address address = address_in(input.parameter, input.offset);
        const bool is_freed =
            report_if_freed(from_.memory, call_, address, "given to " + kernel_.name);
        Allocation* allocation = from_.memory.find(address);
        if (allocation == nullptr) {
            plan().arguments[input.name] = scene::null_argument;
            if (is_function_address(address)) {
                plan().arguments[input.name] =
                    fmt::format("{}{}", scene::function_argument, address);
            } else if (address != 0 && !is_freed) {
                plan().arguments[input.name] = scene::host_argument;
                made_.host_pointers.push_back(input.name);
            }
            return;
        }
        // Parameters that point into one allocation share its buffer.
        const auto earlier = std::ranges::find_if(made_.allocations, [&](const auto& entry) {
            return entry.second == allocation->address;
        });
        std::string text = earlier == made_.allocations.end() ? input.name : earlier->first;
        if (text == input.name) {
            const std::uint64_t size = input.type.size;
            const std::uint64_t length = allocation->size / size;
            const bool has_rows = allocation->pitch != 0 && allocation->pitch % size == 0;
            add_buffer(
                text, *allocation,
                has_rows ? Dim3{allocation->pitch / size, allocation->size / allocation->pitch}
                : input.row_shape.empty() ? likely_shape(length, launch(), made_.scene.settings)
                                          : Dim3{length});
        }
        if (address != allocation->address) {
            text += fmt::format(" + {}", static_cast<std::int64_t>(address - allocation->address));
        }
        if (text != input.name) {
            plan().arguments[input.name] = text;
        }
    }

    void add_buffer(const std::string& name, Allocation& allocation, Dim3 shape) {
        made_.allocations[name] = allocation.address;
        made_.scene.buffers.push_back({.name = name,
                                       .shape = scene::shape_text(shape),
                                       .contents = from_.memory.snapshot(allocation)});
    }

    void add_variables() {
        for (const ptx::Variable& variable : kernel_.optimised->variables) {
            const auto array = kernel_.arrays.find(variable.name);
            if (array != kernel_.arrays.end() && variable.space != ptx::StateSpace::shared &&
                variable.addresses.empty() && !made_.allocations.contains(array->second.name)) {
                const bool is_heap = variable.name == compiler::heap_symbol;
                Allocation& memory = is_heap
                                         ? from_.variables.heap(array->second.name)
                                         : from_.variables.memory_of(registered_.file, variable);
                add_buffer(array->second.name, memory,
                           is_heap ? Dim3{memory.size / compiler::heap_element_bytes}
                                   : array->second.shape);
                made_.scene.has_untyped_pointers |= is_heap;
            }
        }
    }

    std::string argument_text(std::size_t index) {
        const compiler::Parameter& parameter = kernel_.parameters[index];
        if (parameter.is_pointer) {
            return pointer_text(from_.memory, address_in(index, 0));
        }
        if (const TextureObject* object = arguments_[index].size() == sizeof(Address)
                                              ? from_.textures.find(address_in(index, 0))
                                              : nullptr) {
            return object->text;
        }
        std::vector<std::string> members;
        members.reserve(parameter.member_pointers.size());
        for (const compiler::MemberPointer& pointer : parameter.member_pointers) {
            members.push_back(pointer_text(from_.memory, address_in(index, pointer.offset)));
        }
        if (!parameter.type.fields.empty()) {
            members.push_back(value_text(parameter.type, arguments_[index]));
        }
        const bool is_plain = parameter.member_pointers.empty() && !members.empty();
        return is_plain ? members.front() : fmt::format("{{{}}}", fmt::join(members, ", "));
    }

    void describe() {
        std::vector<std::string> shown;
        shown.reserve(kernel_.parameters.size());
        for (std::size_t i = 0; i < kernel_.parameters.size(); ++i) {
            shown.push_back(argument_text(i));
        }
        std::string sizes = size_code(launch().grid) + ", " + size_code(launch().block);
        if (launch().shared_bytes != 0 || plan().stream != 0) {
            sizes += fmt::format(", {}", launch().shared_bytes);
        }
        if (plan().stream != 0) {
            sizes += fmt::format(", stream {}", plan().stream);
        }
        call_.listed.text =
            fmt::format("{}<<<{}>>>({})", kernel_.name, sizes, fmt::join(shown, ", "));
    }

    const SceneMaterial& from_;
    ApiCall& call_;
    const message::LaunchKernel& asked_;
    const RegisteredKernel& registered_;
    const compiler::Kernel& kernel_;
    const std::vector<Bytes>& arguments_;
    LaunchScene made_;
};

} // namespace

LaunchScene scene_of_launch(const SceneMaterial& from, ApiCall& call,
                            const message::LaunchKernel& asked, const RegisteredKernel& registered,
                            const std::vector<Bytes>& arguments) {
    return LaunchSceneBuilder(from, call, asked, registered, arguments).build();
}

} // namespace gridscope::capture
