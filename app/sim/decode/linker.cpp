#include "sim/decode/linker.h"

#include "sim/ops/child_launches.h"

#include "core/text.h"
#include "platform/error.h"
#include "sim/memory/addresses.h"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <utility>

namespace gridscope::sim {
namespace {

constexpr U64 max_variable_bytes = U64{1} << 30;
constexpr U64 max_shared_bytes = U64{1} << 20;

void put_address(Bytes& bytes, std::size_t offset, U64 address) {
    if (offset > bytes.size() || bytes.size() - offset < sizeof address) {
        throw Error("A pointer lies outside the argument or variable that should hold it.");
    }
    std::memcpy(&bytes[offset], &address, sizeof address);
}

bool is_table_of_virtuals(const ptx::Variable& variable) {
    return variable.name.starts_with("_ZTV") && variable.bytes < U64{1} << table_bits;
}

bool is_dynamic_shared(const ptx::Variable& variable) {
    return variable.is_extern || variable.bytes == 0;
}

} // namespace

const ptx::Variable& grid_workspace() {
    static const ptx::Variable workspace{
        .space = ptx::StateSpace::global, .name = "the grid's barrier", .bytes = 32};
    return workspace;
}

Linker::Linker(const compiler::Kernel& kernel, const ptx::Module& module, const Launch& launch,
               DecodedKernel& program)
    : kernel_(kernel), module_(module), launch_(launch), program_(program) {
    for (const ptx::Variable& variable : module.variables) {
        unreached_variables_[variable.name] = &variable;
    }
    for (const ptx::Function& function : module.functions) {
        if (function.is_defined || !unreached_functions_.contains(function.name)) {
            unreached_functions_[function.name] = &function;
        }
    }
    unreached_variables_[ptx::group_scratch().name] = &ptx::group_scratch();
    reach(kernel.symbol);
    if (program.routines.empty() || !program.routines[0].source->is_defined) {
        throw Error(fmt::format("The PTX has no code for the kernel {}.", kernel.name));
    }
    for (std::size_t done = 0; done != program.routines.size();) {
        reach_from(*program.routines[done++].source);
    }
    if (launch.is_cooperative) {
        variables_.push_back(&grid_workspace());
    }
    if (find(std::string(parameter_buffer_function)) != nullptr) {
        shared_.push_back(&child_slots());
    }
    add_buffers();
    add_parameters();
    add_variables();
    add_shared();
}

const Linker::Symbol* Linker::find(const std::string& name) const {
    const auto found = symbols_.find(name);
    return found == symbols_.end() ? nullptr : &found->second;
}

U32 Linker::add_local(const ptx::Variable& variable) {
    program_.arrays.push_back(describe(variable, Space::local, variable.bytes));
    return static_cast<U32>(program_.arrays.size() - 1);
}

void Linker::reach(const std::string& name) {
    if (const auto function = unreached_functions_.extract(name)) {
        U64 address = function_address(name);
        while (!program_.routine_numbers.try_emplace(address, program_.routines.size()).second) {
            address += 2;
        }
        symbols_[name] = {address};
        program_.routines.push_back({.source = function.mapped()});
    } else if (const auto found = unreached_variables_.extract(name)) {
        const ptx::Variable* variable = found.mapped();
        (variable->space == ptx::StateSpace::shared ? shared_ : variables_).push_back(variable);
        for (const ptx::AddressInitialiser& address : variable->addresses) {
            reach(address.target);
        }
    }
}

void Linker::reach(const ptx::Operand& operand) {
    if (!operand.name.empty()) {
        reach(operand.name);
    }
    for (const ptx::Operand& item : operand.items) {
        reach(item);
    }
}

void Linker::reach_from(const ptx::Function& function) {
    for (const ptx::Variable& variable : function.variables) {
        if (variable.space == ptx::StateSpace::shared ||
            variable.space == ptx::StateSpace::global ||
            variable.space == ptx::StateSpace::constant) {
            unreached_variables_[variable.name] = &variable;
        }
    }
    for (const ptx::Instruction& instruction : function.body) {
        for (const ptx::Operand& operand : instruction.operands) {
            reach(operand);
        }
    }
    if (!function.call_prototypes.empty() && !std::exchange(calls_through_pointers_, true)) {
        reach_functions_with_pointers();
    }
}

/// The host or an earlier launch may have handed over a pointer to any of them.
void Linker::reach_functions_with_pointers() {
    const auto reach_function = [&](const std::string& name) {
        const auto found = unreached_functions_.find(name);
        if (found != unreached_functions_.end() && !found->second->is_entry) {
            reach(name);
        }
    };
    for (const ptx::Variable& variable : module_.variables) {
        if (is_table_of_virtuals(variable)) {
            reach(variable.name);
        }
        for (const ptx::AddressInitialiser& address : variable.addresses) {
            reach_function(address.target);
        }
    }
    for (const ptx::Function& function : module_.functions) {
        for (const ptx::Instruction& instruction : function.body) {
            if (instruction.opcode == ptx::Opcode::mov && instruction.operands.size() == 2) {
                reach_function(instruction.operands[1].name);
            }
        }
    }
}

Array Linker::describe(const ptx::Variable& variable, Space space, U64 bytes) const {
    Array array;
    array.ref.space = space;
    array.ref.name = space == Space::local ? "local array" : variable.name;
    array.element = ValueType::of(variable.alignment % 4 == 0 ? Scalar::u32 : Scalar::u8);
    if (const auto named = kernel_.arrays.find(variable.name); named != kernel_.arrays.end()) {
        array.ref.name = named->second.name;
        array.shape = named->second.shape;
        if (named->second.element.size > 0) {
            array.element = named->second.element;
        }
    }
    if (bytes > (space == Space::shared ? max_shared_bytes : max_variable_bytes)) {
        throw Error(fmt::format("{} takes {}, which is more than the simulator can hold.",
                                array.ref.name, bytes_text(bytes)));
    }
    array.bytes = bytes;
    array.ref.element_bytes = static_cast<U32>(array.element.size);
    array.ref.length = bytes / array.element.size;
    if (array.shape.count() != array.ref.length) {
        array.shape = {array.ref.length};
    }
    return array;
}

U32 Linker::add_global(Array array) {
    array.address = region_start(first_array_region + program_.global_arrays);
    program_.arrays.push_back(std::move(array));
    return program_.global_arrays++;
}

void Linker::add_buffers() {
    for (const Buffer& buffer : launch_.buffers) {
        const auto variable =
            std::ranges::find(module_.variables, buffer.symbol, &ptx::Variable::name);
        const bool is_constant =
            variable != module_.variables.end() && variable->space == ptx::StateSpace::constant;
        Array array;
        array.element = buffer.element;
        array.shape = buffer.shape;
        array.contents = buffer.contents;
        array.bytes = buffer.contents->size();
        const auto element_bytes = static_cast<U32>(std::max<std::size_t>(buffer.element.size, 1));
        array.ref = {is_constant ? Space::constant : Space::global, buffer.name,
                     array.bytes / element_bytes, element_bytes};
        const U32 index = add_global(std::move(array));
        if (!buffer.symbol.empty()) {
            symbols_[buffer.symbol] = {program_.arrays[index].address, index};
        }
    }
}

void Linker::add_parameters() {
    const std::vector<ptx::Variable>& parameters = program_.routines[0].source->parameters;
    if (parameters.size() != launch_.arguments.size()) {
        throw Error(fmt::format("{} takes {}, but the launch gives {}.", kernel_.name,
                                counted(parameters.size(), "argument"), launch_.arguments.size()));
    }
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        Array array = describe(parameters[i], Space::constant, parameters[i].bytes);
        if (i < kernel_.parameters.size()) {
            array.ref.name = kernel_.parameters[i].name;
        }
        Bytes bytes = launch_.arguments[i].bytes;
        bytes.resize(array.bytes);
        for (const PointerSlot& pointer : launch_.arguments[i].pointers) {
            put_address(bytes, pointer.offset,
                        program_.arrays.at(pointer.buffer).address +
                            static_cast<U64>(pointer.byte_in_buffer));
        }
        array.contents = std::make_shared<const Bytes>(std::move(bytes));
        const U32 index = add_global(std::move(array));
        symbols_[parameters[i].name] = {program_.arrays[index].address, index};
    }
}

void Linker::add_variables() {
    std::erase_if(variables_, [&](const ptx::Variable* each) { return find(each->name); });
    for (const ptx::Variable* variable : variables_) {
        const bool is_constant = variable->space == ptx::StateSpace::constant;
        const U32 index = add_global(
            describe(*variable, is_constant ? Space::constant : Space::global, variable->bytes));
        U64& address = program_.arrays[index].address;
        if (is_table_of_virtuals(*variable)) {
            address = region_start(table_region) +
                      (stable_hash(variable->name) << table_bits & low_bits(region_bits - 2));
            while (!program_.table_arrays.try_emplace(address, index).second) {
                address += U64{1} << table_bits;
            }
        }
        symbols_[variable->name] = {address, index};
    }
    for (const ptx::Variable* variable : variables_) {
        program_.arrays[find(variable->name)->array].contents =
            std::make_shared<const Bytes>(initial_bytes(*variable));
    }
}

Bytes Linker::initial_bytes(const ptx::Variable& variable) const {
    Bytes bytes = variable.initialiser;
    bytes.resize(variable.bytes);
    for (const ptx::AddressInitialiser& address : variable.addresses) {
        const Symbol* target = find(address.target);
        put_address(bytes, address.offset,
                    target ? target->address + static_cast<U64>(address.addend) : 0);
    }
    return bytes;
}

void Linker::add_shared() {
    // The 32 bits are divided as coarsely as the number of arrays allows.
    program_.shared_region_bits = 32 - static_cast<int>(std::bit_width(shared_.size() | 1));
    if (max_shared_bytes >> (program_.shared_region_bits - 1) > 1) {
        throw Error("The kernel has more shared variables than the simulator can hold.");
    }
    std::optional<Symbol> dynamic; // Every `extern __shared__` array is the same memory.
    for (const ptx::Variable* variable : shared_) {
        const bool is_dynamic = is_dynamic_shared(*variable);
        if (is_dynamic && dynamic) {
            symbols_[variable->name] = *dynamic;
            continue;
        }
        Array array =
            describe(*variable, Space::shared,
                     is_dynamic                   ? launch_.shared_bytes
                     : variable == &child_slots() ? variable->bytes * launch_.threads_per_block()
                                                  : variable->bytes);
        array.is_scratch = variable == &ptx::group_scratch() || variable == &child_slots();
        array.address = U64{++program_.shared_arrays} << program_.shared_region_bits;
        const Symbol symbol{array.address, static_cast<U32>(program_.arrays.size())};
        program_.arrays.push_back(std::move(array));
        symbols_[variable->name] = symbol;
        if (is_dynamic) {
            dynamic = symbol;
        }
    }
}

} // namespace gridscope::sim
