#pragma once

#include "capture/executable.h"
#include "capture/state/allocation_map.h"
#include "compiler/device_heap.h"

#include <map>

namespace gridscope::capture {

/// The program's __device__, __constant__ and __managed__ variables.
class DeviceVariables {
public:
    DeviceVariables(const Executable& executable, AllocationMap& memory)
        : executable_(executable), memory_(memory) {}

    /// Returns the address of the variable's memory.
    Address add(const message::RegisterVariable& registered, const std::string& symbol);
    /// By the address that host code knows it by. Null if that is no variable's.
    const Allocation* find(Address shadow) const;
    /// Made, as `kind` and with its initial value, when it is first asked for.
    Allocation& memory_of(std::size_t file, const ptx::Variable& variable,
                          MemoryKind kind = MemoryKind::device);
    /// Where kernels allocate. It is made when it is first asked for.
    Allocation& heap(const std::string& name);
    /// False once a kernel has used the heap.
    bool resize_heap(std::uint64_t bytes);
    /// Gives each its initial value again.
    void reset();

private:
    const Executable& executable_;
    AllocationMap& memory_;
    Address heap_ = 0;
    std::uint64_t heap_bytes_ = compiler::default_heap_bytes;
    std::map<Address, Address> by_shadow_;
    std::map<std::pair<std::size_t, std::string>, Address> by_file_and_symbol_;
    std::map<Address, Bytes> initialisers_; ///< What they leave out is zeros.
};

} // namespace gridscope::capture
