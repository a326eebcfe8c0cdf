#include "capture/state/device_variables.h"

#include "core/values/stored_pointer.h"

#include <fmt/format.h>

#include <utility>

namespace gridscope::capture {
namespace {

/// With the addresses of functions, which a program copies to the host to pass them to a kernel.
Bytes initial_bytes(const ptx::Variable& variable, const DeviceCode& code) {
    Bytes bytes = variable.initialiser;
    for (const ptx::AddressInitialiser& address : variable.addresses) {
        if (std::ranges::count(code.variables, address.target, &ptx::Variable::name) == 0) {
            bytes.resize(variable.bytes);
            put_address_at(bytes, address.offset, function_address(address.target));
        }
    }
    return bytes;
}

} // namespace

Address DeviceVariables::add(const message::RegisterVariable& registered,
                             const std::string& symbol) {
    ptx::Variable variable{.name = symbol, .bytes = registered.size};
    for (const ptx::Variable& compiled : executable_.device_code().at(registered.file).variables) {
        if (demangled(compiled.name) == demangled(symbol)) {
            variable = compiled;
        }
    }
    const MemoryKind kind = registered.is_managed ? MemoryKind::managed : MemoryKind::device;
    const Address address = memory_of(registered.file, variable, kind).address;
    by_shadow_[registered.is_managed ? address : registered.shadow] = address;
    return address;
}

const Allocation* DeviceVariables::find(Address shadow) const {
    const auto found = by_shadow_.find(shadow);
    return found == by_shadow_.end() ? nullptr : memory_.find(found->second);
}

Allocation& DeviceVariables::memory_of(std::size_t file, const ptx::Variable& variable,
                                       MemoryKind kind) {
    // With -rdc, all files share the one that defines it.
    const std::vector<DeviceCode>& files = executable_.device_code();
    for (std::size_t other = 0; variable.is_extern && other < files.size(); ++other) {
        if (std::ranges::count(files[other].variables, variable.name, &ptx::Variable::name) > 0) {
            file = other;
            break;
        }
    }
    Address& address = by_file_and_symbol_[{file, variable.name}];
    if (address == 0) {
        const Allocation* made = memory_.add({.size = variable.bytes,
                                              .kind = kind,
                                              .name = compiler::source_name(variable.name),
                                              .is_symbol = true});
        if (made == nullptr) {
            throw Error(fmt::format("There is no room for the variable {}.", variable.name));
        }
        address = made->address;
        const Bytes& initial = initialisers_[address] = initial_bytes(variable, files.at(file));
        if (!initial.empty()) {
            memory_.write(address, initial);
        }
    }
    return *memory_.find(address);
}

Allocation& DeviceVariables::heap(const std::string& name) {
    if (heap_ == 0) {
        const Allocation* made = memory_.add(
            {.size = compiler::heap_header_bytes + heap_bytes_, .name = name, .is_symbol = true});
        if (made == nullptr) {
            throw Error("There is no room for the heap of cudaLimitMallocHeapSize.");
        }
        heap_ = made->address;
        memory_.write(heap_, std::as_bytes(std::span(&heap_bytes_, 1)));
    }
    return *memory_.find(heap_);
}

bool DeviceVariables::resize_heap(std::uint64_t bytes) {
    constexpr std::uint64_t least = 4 << 20;
    constexpr std::uint64_t most = 1 << 30;
    if (heap_ == 0) {
        heap_bytes_ = divide_up(std::clamp(bytes, least, most), 1 << 16) << 16;
    }
    return heap_ == 0;
}

void DeviceVariables::reset() {
    if (heap_ != 0) {
        memory_.release(*memory_.find(std::exchange(heap_, 0)), {});
    }
    heap_bytes_ = compiler::default_heap_bytes;
    for (const auto& [address, initialiser] : initialisers_) {
        memory_.fill_with_zeros(*memory_.find(address));
        if (!initialiser.empty()) {
            memory_.write(address, initialiser);
        }
    }
}

} // namespace gridscope::capture
