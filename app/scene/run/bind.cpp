#include "scene/run/bind.h"

#include "compiler/device_heap.h"
#include "core/text.h"
#include "scene/run/stored_pointers.h"
#include "scene/run/texel_type.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace gridscope::scene {
namespace {

/// dim3 is unsigned, so a negative size reaches CUDA as a huge one.
std::uint64_t as_launch_size(Number number) {
    const std::int64_t size = as_integer(number);
    return size < 0 ? std::max(static_cast<std::uint32_t>(size), 1U << 31) : size;
}

/// A literal that only an unsigned long long holds, and so no expression does.
std::optional<std::uint64_t> huge_literal(std::string_view text) {
    text = trimmed(text);
    const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
    text = text.substr(0, text.find_last_not_of("uUlL") + 1).substr(is_hex ? 2 : 0);
    std::uint64_t number = 0;
    const auto read =
        std::from_chars(text.data(), text.data() + text.size(), number, is_hex ? 16 : 10);
    const bool is_huge =
        read.ec == std::errc() && read.ptr == text.data() + text.size() && number >> 63 != 0;
    return is_huge ? std::optional(number) : std::nullopt;
}

/// Returns a warning, or nothing. Throws an Error for a value that an integer cannot hold.
std::string write_argument(const KernelInput& input, ExactNumber value, Argument& argument) {
    const Scalar scalar = input.type.fields.front().scalar;
    std::byte* to = &argument.bytes.at(input.offset);
    if (write_converted(scalar, value, to)) {
        return {};
    }
    const ExactNumber written = read_exactly(scalar, to);
    const bool is_whole = value == std::trunc(value);
    const std::string problem = fmt::format("{} has the type {}, which cannot hold {}.", input.name,
                                            input.type.name, all_digits(value));
    if (is_floating(scalar)) {
        // A number such as 0.1 or 1e30 is meant to be rounded, as a literal in C is.
        const bool is_meant =
            written != 0 && std::isfinite(written) && (!is_whole || std::abs(value) >= 0x1p64L);
        return is_meant ? "" : fmt::format("{} The kernel gets {}.", problem, all_digits(written));
    }
    // A negative value may stand for a large unsigned one, as it may in C.
    const int bits = 8 * static_cast<int>(size_of(scalar));
    if (!is_whole || value > 0 || value < -std::ldexp(1.0L, bits - 1)) {
        throw Error(problem);
    }
    return {};
}

/// Element i of iota holds i only as far as its type counts. Empty if that is far enough.
std::string iota_warning(const Buffer& buffer) {
    const std::uint64_t count = buffer.shape.count();
    std::array<std::byte, 8> written{};
    for (const Field& field : buffer.element.fields) {
        // A floating-point type loses odd integers first, so test the last two indices.
        for (std::uint64_t index = count; index-- > 0 && index + 2 >= count;) {
            if (!write_converted(field.scalar, index, written.data())) {
                return fmt::format("iota counts further than a {} does: {}[{}] holds {}.",
                                   ValueType::of(field.scalar).name, buffer.name, index,
                                   all_digits(read_exactly(field.scalar, written.data())));
            }
        }
    }
    return {};
}

/// The same bytes, as another kernel's parameter sees them.
Buffer retyped(Buffer buffer, const ValueType& element) {
    if (buffer.element.size != element.size && buffer.contents->size() % element.size != 0) {
        return buffer;
    }
    if (buffer.element.size != element.size) {
        buffer.shape = {buffer.contents->size() / element.size};
    }
    buffer.element = element;
    return buffer;
}

} // namespace

std::vector<KernelInput> inputs_of(const compiler::Kernel& kernel) {
    std::vector<KernelInput> inputs;
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
        const compiler::Parameter& parameter = kernel.parameters[i];
        if (parameter.is_pointer) {
            inputs.push_back({parameter.name, i, 0, true, parameter.points_to_const, parameter.type,
                              parameter.row_shape});
            continue;
        }
        const auto member = [&](const std::string& name) {
            return name.empty() ? parameter.name : parameter.name + "." + name;
        };
        for (const Field& field : parameter.type.fields) {
            if (std::ranges::count(parameter.member_pointers, field.offset,
                                   &compiler::MemberPointer::offset) == 0) {
                inputs.push_back({member(field.name), i, field.offset, false, false,
                                  ValueType::of(field.scalar)});
            }
        }
        for (const compiler::MemberPointer& pointer : parameter.member_pointers) {
            inputs.push_back(
                {member(pointer.name), i, pointer.offset, true, false, pointer.element});
        }
    }
    return inputs;
}

std::string argument_text(const LaunchPlan& plan, const KernelInput& input) {
    const auto given = plan.arguments.find(input.name);
    return given == plan.arguments.end() ? input.name : given->second;
}

std::string buffer_name(std::string_view argument) {
    return std::string(trimmed(argument.substr(0, argument.find('+'))));
}

Variables evaluate_settings(const std::vector<Setting>& settings) {
    Variables variables;
    while (true) {
        const std::size_t known = variables.size();
        std::string problem;
        for (const Setting& setting : settings) {
            try {
                if (!variables.contains(setting.name)) {
                    const auto huge = huge_literal(setting.value);
                    variables.emplace(setting.name, huge
                                                        ? static_cast<double>(*huge)
                                                        : evaluate(setting.value, variables).value);
                }
            } catch (const Error& error) {
                problem = fmt::format("{}: {}", setting.name, error.what());
            }
        }
        if (problem.empty()) {
            return variables;
        }
        if (variables.size() == known) {
            throw Error(problem);
        }
    }
}

Dim3 evaluate_size(const SizeText& text, std::string_view prefix, Variables& variables) {
    std::array<std::uint64_t, 3> axes{};
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        axes[axis] = as_launch_size(evaluate(text[axis], variables).value);
        variables[fmt::format("{}.{}", prefix, "xyz"[axis])] =
            static_cast<std::int64_t>(axes[axis]);
    }
    return {axes[0], axes[1], axes[2]};
}

Binder::Binder(const Scene& scene, BufferMaker& maker)
    : scene_(scene), maker_(maker), scalars_(evaluate_settings(scene.settings)) {
    maker.start_scene();
}

void Binder::warn(const std::string& warning) {
    if (!warning.empty() && std::ranges::count(warnings_, warning) == 0) {
        warnings_.push_back(warning);
    }
}

Buffer Binder::make_buffer(const BufferPlan& plan, const ValueType& element,
                           const Variables& variables,
                           const std::vector<std::uint64_t>& row_shape) {
    LoadedArray made = maker_.make(plan, element, variables, row_shape);
    warn(made.warning);
    // No warning for a fill that gridscope chose: its exact values do not matter.
    if (plan.fill == "iota" && !plan.contents && !plan.guessed && scene_.gallery_id.empty()) {
        warn(iota_warning(made.buffer));
    }
    return std::move(made.buffer);
}

void Binder::pass_number(const KernelInput& input, const std::string& text,
                         const Variables& variables, Argument& argument) {
    const Setting* setting = named(scene_.settings, text);
    if (const auto huge = huge_literal(setting != nullptr ? setting->value : text)) {
        warn(write_argument(input, static_cast<ExactNumber>(*huge), argument));
        return;
    }
    const auto known = variables.find(text); // "taps[2]" is a name, but no expression.
    const Number value = known != variables.end() ? known->second : evaluate(text, variables).value;
    const Scalar scalar = input.type.fields.front().scalar;
    if (is_floating(scalar) && std::isnan(as_real(value))) {
        // On its way through an ExactNumber, a NaN would not keep all of its bits.
        write_real(scalar, as_real(value), &argument.bytes.at(input.offset));
        return;
    }
    const auto exactly = [](auto number) { return static_cast<ExactNumber>(number); };
    warn(write_argument(input, std::visit(exactly, value), argument));
}

std::size_t Binder::attach(Launch& launch, const std::string& name, const KernelInput& input,
                           const Variables& variables) {
    if (const Buffer* attached = named(launch.buffers, name)) {
        return attached - launch.buffers.data();
    }
    if (named(buffers_, name) == nullptr) {
        const BufferPlan* plan = named(scene_.buffers, name);
        if (plan == nullptr || is_link(*plan)) {
            throw Error(fmt::format("The parameter {} is given {}, but there is no such buffer.",
                                    input.name, name));
        }
        buffers_.push_back(make_buffer(*plan, input.type, variables, input.row_shape));
        scalars_[name + ".size"] = static_cast<std::int64_t>(buffers_.back().shape.count());
    }
    launch.buffers.push_back(retyped(*named(buffers_, name), input.type));
    return launch.buffers.size() - 1;
}

void Binder::attach_variables(Launch& launch, const compiler::Kernel& kernel,
                              const Variables& variables) {
    for (const ptx::Variable& variable : kernel.optimised->variables) {
        const auto array = kernel.arrays.find(variable.name);
        if (array == kernel.arrays.end() || variable.space == ptx::StateSpace::shared ||
            !variable.addresses.empty() || named(launch.buffers, array->second.name) != nullptr) {
            continue;
        }
        const BufferPlan* given = named(scene_.buffers, array->second.name);
        if (given == nullptr && variable.space == ptx::StateSpace::constant) {
            continue;
        }
        BufferPlan plan = given != nullptr ? *given : BufferPlan{.name = array->second.name};
        // A program can choose the size of its heap.
        const bool has_own_size = variable.name == compiler::heap_symbol && plan.contents;
        plan.shape =
            shape_text(has_own_size ? Dim3{plan.contents->size() / compiler::heap_element_bytes}
                                    : array->second.shape);
        if (given == nullptr && !variable.initialiser.empty()) {
            plan.contents = std::make_shared<const Bytes>(variable.initialiser);
        }
        Buffer buffer = make_buffer(plan, array->second.element, variables);
        if (!has_own_size && buffer.contents->size() != variable.bytes) {
            if (given == nullptr) {
                continue;
            }
            throw Error(fmt::format("The variable {} takes {} bytes, but {} are given.", plan.name,
                                    variable.bytes, buffer.contents->size()));
        }
        buffer.symbol = variable.name;
        launch.buffers.push_back(std::move(buffer));
    }
}

void Binder::attach_reached(Launch& launch, const Variables& variables) {
    link_stored_pointers(launch, scene_, variables,
                         [&](const std::string& name, BufferPlan plan, const ValueType& element) {
                             plan.name = name;
                             if (plan.address != 0 && plan.contents) {
                                 plan.shape = std::to_string(plan.contents->size() / element.size);
                             }
                             launch.buffers.push_back(make_buffer(plan, element, variables));
                             return launch.buffers.size() - 1;
                         });
    if (scene_.launches.size() < 2 || !holds_pointers(launch)) {
        return;
    }
    // An earlier launch may have stored a pointer to any buffer that it had.
    for (const Buffer& earlier : pointer_targets_) {
        if (named(launch.buffers, earlier.name) == nullptr) {
            launch.buffers.push_back(earlier);
        }
    }
    pointer_targets_ = launch.buffers;
}

void Binder::check_lock(const Launch& launch, const Variables& variables) const {
    for (int axis = 0; scene_.lock && axis < 3; ++axis) {
        const std::string& rule = scene_.lock->block.at(axis);
        if ((scene_.lock->whole_warps && launch.block.x % warp_size != 0) ||
            (!rule.empty() &&
             as_launch_size(evaluate(rule, variables).value) != launch.block[axis])) {
            throw Error(fmt::format("This kernel cannot run with blocks of {}. {}",
                                    size_text(launch.block), scene_.lock->why));
        }
    }
}

LaunchResult Binder::bind(const LaunchPlan& plan, const compiler::Kernel& kernel,
                          const Device& device) {
    LaunchResult result{.kernel = kernel,
                        .launch = {.shared_opt_in = plan.shared_opt_in,
                                   .is_cooperative = plan.cooperative,
                                   .stream = plan.stream}};
    Launch& launch = result.launch;
    Variables variables = scalars_;
    launch.block = evaluate_size(plan.block, "blockDim", variables);
    launch.grid = evaluate_size(plan.grid, "gridDim", variables);
    launch.shared_bytes = as_launch_size(evaluate(plan.shared, variables).value);
    for (std::size_t axis = 0; axis < plan.grid.size(); ++axis) {
        result.rounds_down[axis] = evaluate(plan.grid[axis], variables).rounds_down;
    }
    result.rejected = broken_limit(device, kernel.resources, launch);
    result.occupancy =
        occupancy_of(device, {launch.block.count(), kernel.resources.registers,
                              kernel.resources.static_shared_bytes + launch.shared_bytes});
    if (!result.rejected) {
        check_lock(launch, variables);
    }
    // A rejected launch can be huge, so cap the sizes from which buffers take their shape.
    if (result.rejected &&
        Dim3{launch.grid.count(), launch.block.count()}.count() > max_buffer_elements) {
        evaluate_size({"1", "1", "1"}, "gridDim", variables);
        evaluate_size({"1", "1", "1"}, "blockDim", variables);
    }

    for (const ptx::Variable& parameter : kernel.optimised->find(kernel.symbol)->parameters) {
        launch.arguments.push_back({.bytes = Bytes(parameter.bytes)});
    }
    for (const KernelInput& input : inputs_of(kernel)) {
        const std::string text = argument_text(plan, input);
        Argument& argument = launch.arguments.at(input.parameter);
        if (!input.is_pointer) {
            pass_number(input, text, variables, argument);
        } else if (text == host_argument) {
            put_address_at(argument.bytes, input.offset, host_argument_address);
        } else if (text.starts_with(function_argument)) {
            put_address_at(argument.bytes, input.offset,
                           as_integer(evaluate(text.substr(function_argument.size()), {}).value));
        } else if (text != null_argument) {
            const std::size_t plus = text.find('+');
            const Number offset =
                plus == std::string::npos ? 0 : evaluate(text.substr(plus + 1), variables).value;
            argument.pointers.push_back({input.offset,
                                         attach(launch, buffer_name(text), input, variables),
                                         as_integer(offset)});
        }
    }
    for (const Texture& texture : scene_.textures) {
        attach(launch, texture.buffer, {.name = "of a texture", .type = texel_type(texture)},
               variables);
    }
    launch.textures = scene_.textures;
    attach_variables(launch, kernel, variables);
    attach_reached(launch, variables);
    return result;
}

} // namespace gridscope::scene
