#include "compiler/device_heap.h"

#include "ptx/link.h"

#include <fmt/core.h>

#include <algorithm>

namespace gridscope::compiler {
namespace {

// Sizes count units of 16 bytes, and are rounded up to four significant bits. Each such class has a
// list of freed blocks. The head of a list counts its changes in its upper half, so that a swap
// fails if the block was taken and freed meanwhile. A block's first unit holds the place of its
// class's head, and the next block. The fences tell the race detector who had the block before.
constexpr std::string_view allocator_ptx = R"(
.version 7.0
.target sm_70
.address_size 64
.global .align 16 .b8 {heap}[{bytes}];

.func (.param .b64 result) malloc(.param .b64 bytes)
{{
    .reg .pred %p;
    .reg .b32 %shift, %block, %next, %changes, %place;
    .reg .b64 %heap, %room, %units, %step, %list, %head, %seen, %at;
    mov.u64 %heap, {heap};
    ld.global.u64 %room, [%heap];
    setp.eq.u64 %p, %room, 0;
    selp.u64 %room, {room}, %room, %p;
    ld.param.u64 %units, [bytes];
    setp.gt.u64 %p, %units, %room;
    @%p bra $none;
    add.u64 %units, %units, 15;
    shr.u64 %units, %units, 4;
    or.b64 %step, %units, 8;
    bfind.u64 %shift, %step;
    sub.u32 %shift, %shift, 3;
    shr.u64 %units, %units, %shift;
    mad.wide.u32 %list, %shift, 8, %units;
    mad.lo.u64 %list, %list, 8, 16;
    cvt.u32.u64 %place, %list;
    add.u64 %list, %list, %heap;
    add.u64 %units, %units, 1;
    shl.b64 %step, %units, %shift;
    shl.b64 %step, %step, 4;
    atom.global.or.b64 %head, [%list], 0;
$take:
    mov.b64 {{%block, %changes}}, %head;
    setp.eq.u32 %p, %block, 0;
    @%p bra $fresh;
    mad.wide.u32 %at, %block, 16, %heap;
    atom.global.or.b32 %next, [%at+4], 0;
    add.u32 %changes, %changes, 1;
    mov.b64 %seen, {{%next, %changes}};
    atom.global.cas.b64 %seen, [%list], %head, %seen;
    setp.eq.u64 %p, %seen, %head;
    mov.b64 %head, %seen;
    @!%p bra $take;
    membar.gl;
    bra $given;
$fresh:
    atom.global.add.u64 %at, [%heap+8], %step;
    add.u64 %seen, %at, %step;
    setp.gt.u64 %p, %seen, %room;
    @%p bra $full;
    add.u64 %at, %at, %heap;
    add.u64 %at, %at, {header};
    atom.global.exch.b32 %next, [%at], %place;
$given:
    add.u64 %at, %at, 16;
    st.param.b64 [result], %at;
    ret;
$full:
    neg.s64 %step, %step;
    red.global.add.u64 [%heap+8], %step;
$none:
    st.param.b64 [result], 0;
    ret;
}}

.func free(.param .b64 pointer)
{{
    .reg .pred %p;
    .reg .b32 %block, %next, %changes, %place;
    .reg .b64 %heap, %list, %head, %seen, %at;
    ld.param.u64 %at, [pointer];
    setp.eq.u64 %p, %at, 0;
    @%p ret;
    mov.u64 %heap, {heap};
    sub.u64 %at, %at, 16;
    sub.u64 %seen, %at, %heap;
    shr.u64 %seen, %seen, 4;
    cvt.u32.u64 %block, %seen;
    atom.global.or.b32 %place, [%at], 0;
    mad.wide.u32 %list, %place, 1, %heap;
    atom.global.or.b64 %head, [%list], 0;
$give_back:
    mov.b64 {{%next, %changes}}, %head;
    atom.global.exch.b32 %next, [%at+4], %next;
    add.u32 %changes, %changes, 1;
    mov.b64 %seen, {{%block, %changes}};
    membar.gl;
    atom.global.cas.b64 %seen, [%list], %head, %seen;
    setp.eq.u64 %p, %seen, %head;
    mov.b64 %head, %seen;
    @!%p bra $give_back;
    ret;
}}

.func (.param .b32 status) __cudaCDP2Malloc(.param .b64 into, .param .b64 bytes)
{{
    .reg .pred %p;
    .reg .b32 %status;
    .reg .b64 %into, %bytes, %at;
    .param .b64 asked;
    .param .b64 given;
    ld.param.u64 %into, [into];
    ld.param.u64 %bytes, [bytes];
    st.param.b64 [asked], %bytes;
    call.uni (given), malloc, (asked);
    ld.param.b64 %at, [given];
    st.u64 [%into], %at;
    setp.eq.u64 %p, %at, 0;
    selp.u32 %status, 2, 0, %p;
    st.param.b32 [status], %status;
    ret;
}}

.func (.param .b32 status) __cudaCDP2Free(.param .b64 pointer)
{{
    .reg .b64 %at;
    .param .b64 freed;
    ld.param.u64 %at, [pointer];
    st.param.b64 [freed], %at;
    call.uni free, (freed);
    st.param.b32 [status], 0;
    ret;
}}
)";

bool is_allocator(const ptx::Function& function) {
    constexpr std::array names{"malloc", "free", "__cudaCDP2Malloc", "__cudaCDP2Free"};
    return std::ranges::count(names, function.name) > 0;
}

} // namespace

void link_heap(ptx::Module& module) {
    if (std::ranges::any_of(module.functions, is_allocator)) {
        const ptx::Module allocator = ptx::parse(
            fmt::format(allocator_ptx, fmt::arg("heap", heap_symbol),
                        fmt::arg("header", heap_header_bytes), fmt::arg("room", default_heap_bytes),
                        fmt::arg("bytes", heap_header_bytes + default_heap_bytes)));
        ptx::link(module, {&allocator, 1});
    }
}

void add_heap(Kernel& kernel) {
    const ptx::Module& module = *kernel.optimised;
    if (std::ranges::count(module.variables, heap_symbol, &ptx::Variable::name) > 0 &&
        std::ranges::any_of(module.reached_from(kernel.symbol), [](const ptx::Function* function) {
            return is_allocator(*function) || !function->call_prototypes.empty();
        })) {
        kernel.arrays[std::string(heap_symbol)] = {
            "(heap)",
            ptx::StateSpace::global,
            ValueType::of(Scalar::u32),
            {(heap_header_bytes + default_heap_bytes) / heap_element_bytes}};
    }
}

} // namespace gridscope::compiler
