#pragma once

// What a captured program and gridscope say to each other. Both ends compile this file, the
// program's with the user's toolkit, so it holds plain structs and includes almost nothing.

#include <stdint.h>

namespace gridscope::capture {

/// An address in the program, or in its device's memory.
using Address = uint64_t;

/// The values of cudaStream_t. Created streams have higher ones.
enum class StreamHandle : uint64_t { null = 0, legacy = 1, per_thread = 2 };
enum class EventHandle : uint64_t {};

/// The values of cudaMemoryType.
enum class MemoryKind : int { pinned = 1, device = 2, managed = 3 };

/// The values of cudaMemcpyKind. A program may pass any other.
enum class CopyDirection : unsigned {
    host_to_host,
    host_to_device,
    device_to_host,
    device_to_device,
    inferred
};

/// Where in the program a call is to put a result. It may be null.
template <class Value> struct Out {
    Address address = 0;

    Out() = default;
    template <class Same> Out(Same* pointer) : address(reinterpret_cast<Address>(pointer)) {
        static_assert(sizeof(Same) == sizeof(Value));
    }
    explicit operator bool() const { return address != 0; }
};

namespace message {

/// The descriptors that the program is started with.
constexpr int calls_descriptor = 3;
constexpr int crash_descriptor = 4;

/// Characters in the program, with no closing zero.
struct Characters {
    Address start;
    uint64_t size;
};

struct Extents {
    uint32_t x, y, z;
};

/// The stream of a call that also has an Async form.
struct Submission {
    StreamHandle stream;
    bool is_async;
};

// Kernels and variables. Files count from 0, in the order in which the program registers them.

struct RegisterKernel {
    uint64_t file;
    Address stub; ///< The host function that stands for the kernel.
    Characters symbol;
};
struct RegisterVariable {
    uint64_t file;
    Address shadow; ///< The host's stand-in for it; if it is managed, the host's pointer to it.
    Characters symbol;
    uint64_t size;
    bool is_managed;
};
struct LaunchKernel {
    Address stub;
    Extents grid;
    Extents block;
    Address arguments; ///< An array of pointers, one to each.
    uint64_t shared_bytes;
    StreamHandle stream;
    bool is_cooperative;
};
struct ArgumentSizes {
    uint32_t count;
    uint32_t bytes[255];
};
struct GetArgumentSizes {
    Out<ArgumentSizes> into;
    Address stub;
};
struct KernelFacts {
    uint64_t registers;
    uint64_t static_shared_bytes;
    uint64_t largest_block;
    uint64_t most_dynamic_shared;
    uint64_t constant_bytes;
    int architecture;
    int carveout;
    int ptx_architecture; ///< CUB chooses its kernels by this.
};
struct FuncGetAttributes {
    Out<KernelFacts> into;
    Address stub;
};
struct FuncSetAttribute {
    Address stub;
    int attribute;
    int value;
};
struct FuncSetCacheConfig {
    Address stub;
    unsigned preference;
};
struct MaxActiveBlocks {
    Out<int> into;
    Address stub;
    int threads;
    uint64_t shared_bytes;
    unsigned flags;
};

// Allocation.

struct Malloc {
    Out<Address> into;
    uint64_t size;
    MemoryKind kind;
    unsigned flags;
    Submission submission;
};
struct MallocPitch {
    Out<Address> into;
    Out<uint64_t> pitch;
    uint64_t width;
    uint64_t height;
};
struct Free {
    Address memory;
    bool is_pinned;
    Submission submission;
};
struct HostRegister {
    Address memory;
    uint64_t size;
    unsigned flags;
};
struct HostUnregister {
    Address memory;
};
struct HostGetDevicePointer {
    Out<Address> into;
    Address memory;
    unsigned flags;
};
struct PointerGetKind {
    Out<MemoryKind> into;
    Address memory;
};
struct MemGetInfo {
    Out<uint64_t> available;
    Out<uint64_t> total;
};
struct GetSymbolAddress {
    Out<Address> into;
    Address shadow;
};
struct GetSymbolSize {
    Out<uint64_t> into;
    Address shadow;
};

// Copies and memsets. A plain one goes as one row of a 2D one.

struct Memcpy {
    Address to;
    uint64_t to_pitch;
    Address from;
    uint64_t from_pitch;
    uint64_t width;
    uint64_t height;
    CopyDirection direction;
    Submission submission;
};
struct MemcpySymbol {
    bool is_to_symbol;
    Address shadow;
    Address other_end;
    uint64_t size;
    uint64_t offset;
    CopyDirection direction;
    Submission submission;
};
struct Memset {
    Address to;
    uint64_t pitch;
    int value;
    uint64_t width;
    uint64_t height;
    Submission submission;
};

// Textures and surfaces.

enum class TextureResource : uint8_t { array, linear, pitched };
struct CreateTexture {
    Out<uint64_t> into;
    Address memory;
    uint64_t pitch; ///< For linear memory, all its bytes.
    uint64_t width, height, depth;
    float border[4];
    int channel_kind;
    int channel_bits;
    uint8_t channels;
    TextureResource resource;
    uint8_t address_modes[3];
    bool has_normalised_coordinates;
    bool has_normalised_values;
    bool is_filtered;
    bool is_srgb;
    bool has_view;
    bool is_surface;
};
struct DestroyTexture {
    uint64_t handle;
};
/// A call whose array or extent is wrong in itself.
struct FailCall {
    int status;
};

// Streams and events.

struct DeviceSynchronize {};
struct GetPriorityRange {
    Out<int> least;
    Out<int> greatest;
};
struct StreamCreate {
    Out<StreamHandle> into;
    unsigned flags;
    int priority;
};
struct StreamGetFlags {
    Out<unsigned> into;
    StreamHandle stream;
};
struct StreamGetPriority {
    Out<int> into;
    StreamHandle stream;
};
struct StreamDestroy {
    StreamHandle stream;
};
struct StreamSynchronize {
    StreamHandle stream;
    bool is_query;
};
struct StreamWaitEvent {
    StreamHandle stream;
    EventHandle event;
    unsigned flags;
};
struct LaunchHostFunction {
    StreamHandle stream;
    unsigned flags;
    void (*function)(void*); ///< For a graph to keep. gridscope never calls it.
    void* data;
};
struct EventCreate {
    Out<EventHandle> into;
    unsigned flags;
};
struct EventDestroy {
    EventHandle event;
};
struct EventRecord {
    EventHandle event;
    StreamHandle stream;
    unsigned flags;
};
struct EventSynchronize {
    EventHandle event;
    bool is_query;
};
/// A hint that does nothing here but take its turn in a stream.
struct StreamHint {
    StreamHandle stream;
};
struct EventElapsedTime {
    Out<float> milliseconds;
    EventHandle start;
    EventHandle end;
};

// Errors and the device.

struct GetLastError {
    bool clears;
};
struct ErrorText {
    char characters[192];
};
struct GetErrorText {
    Out<ErrorText> into;
    int code;
    bool is_name;
};
struct DeviceReset {};
struct GetDeviceCount {
    Out<int> into;
};
struct GetDevice {
    Out<int> into;
};
struct SetDevice {
    int device;
};
struct GetVersion {
    Out<int> into;
    int version; ///< Of the toolkit that the program was compiled with.
};
/// cudaDeviceAttr counts from 1 to this in CUDA 13.0.
constexpr int last_attribute = 147;
struct DeviceFacts {
    char name[256];
    uint64_t total_memory;
    int attributes[last_attribute + 1];
};
struct GetDeviceFacts {
    Out<DeviceFacts> into;
    int device;
};
struct GetAttribute {
    Out<int> into;
    int attribute;
    int device;
};
struct SetDeviceFlags {
    unsigned flags;
};
struct GetDeviceFlags {
    Out<unsigned> into;
};
struct SetCacheConfig {
    unsigned preference;
};
struct GetCacheConfig {
    Out<unsigned> into;
};
struct SetLimit {
    unsigned limit;
    uint64_t value;
};
struct GetLimit {
    Out<uint64_t> into;
    unsigned limit;
};

// What the host does between calls.

/// It has touched a byte of a Guard.
struct HostTouch {
    Address address;
    bool is_write;
};
struct ClockReading {};

// Libraries, and what gridscope lacks.

struct BlasCall {
    Address request; ///< A BlasRequest.
    StreamHandle stream;
};
/// Bytes that a library has made on the host, in place of a kernel of its own.
struct LibraryOutput {
    Address to;
    Address from;
    uint64_t count;
    uint64_t element_size;
    StreamHandle stream;
};
/// It ends the program. With no feature, the whole function is missing.
struct Unsupported {
    Characters feature;
};

/// The program's last words, which go to `crash_descriptor`.
struct Crash {
    Address touched;
};

template <class Wanted, class First, class... Rest> constexpr uint32_t position_of() {
    if constexpr (__is_same(Wanted, First)) {
        return 0;
    } else {
        return 1 + position_of<Wanted, Rest...>();
    }
}

/// Tells the kinds of message apart on the way.
template <class Message>
constexpr uint32_t number_of = position_of<
    Message, RegisterKernel, RegisterVariable, LaunchKernel, FuncGetAttributes, FuncSetAttribute,
    FuncSetCacheConfig, MaxActiveBlocks, Malloc, MallocPitch, Free, HostRegister, HostUnregister,
    HostGetDevicePointer, PointerGetKind, MemGetInfo, GetSymbolAddress, GetSymbolSize, Memcpy,
    MemcpySymbol, Memset, DeviceSynchronize, GetPriorityRange, StreamCreate, StreamGetFlags,
    StreamGetPriority, StreamDestroy, StreamSynchronize, StreamWaitEvent, LaunchHostFunction,
    EventCreate, EventDestroy, EventRecord, EventSynchronize, EventElapsedTime, GetLastError,
    GetErrorText, DeviceReset, GetDeviceCount, GetDevice, SetDevice, GetVersion, GetDeviceFacts,
    GetAttribute, SetDeviceFlags, GetDeviceFlags, SetCacheConfig, GetCacheConfig, SetLimit,
    GetLimit, StreamHint, HostTouch, ClockReading, BlasCall, LibraryOutput, Unsupported,
    CreateTexture, DestroyTexture, FailCall, GetArgumentSizes, Crash>();

/// Thrust takes some 30 calls to reach CUDA.
constexpr int stack_depth = 48;

/// One message, with the CUDA function that sent it and the return addresses that led there.
struct Envelope {
    char function[64];
    Address stack[stack_depth];
    uint32_t number;
    uint32_t thread;          ///< Of the host, from 1.
    double host_microseconds; ///< That the program's own code took since its last call.
    unsigned char body[96];

    template <class Message> void put(const Message& message) {
        static_assert(sizeof message <= sizeof body);
        number = number_of<Message>;
        __builtin_memcpy(body, &message, sizeof message);
    }
    template <class Message> Message get() const {
        Message message{};
        __builtin_memcpy(static_cast<void*>(&message), body, sizeof message);
        return message;
    }
};

/// Bytes that unfinished work uses. The host may not write them, nor read them if the work writes.
struct Guard {
    Address first;
    Address end;
    uint64_t is_written;
};
constexpr uint64_t most_guards = 1024;

struct HeapBlock {
    Address start;
    uint64_t size;
};

/// What a program knows about the object at an address of its own.
struct Surroundings {
    HeapBlock block; ///< Of size 0 where none is known.
    /// Of each open function, from the innermost: where it goes on, and its stack pointer.
    Address returns[stack_depth];
    Address stack_pointers[stack_depth];
};

/// The functions that tell the time. The linker hands the program's calls of them to the runtime.
constexpr const char* clock_functions[] = {"clock",
                                           "clock_gettime",
                                           "gettimeofday",
                                           "timespec_get",
                                           "_ZNSt6chrono3_V212steady_clock3nowEv",
                                           "_ZNSt6chrono3_V212system_clock3nowEv"};

/// What gridscope tells the program to do while a call is open. The last is always `answer`.
struct Reply {
    enum class Action : uint64_t { answer, read, write, map, unmap, guard, describe, discard };

    Action action;
    Address address;
    uint64_t size;
    int64_t answer;
};

} // namespace message
} // namespace gridscope::capture
