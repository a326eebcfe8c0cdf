// The CUDA runtime that a captured program is linked against. It is built into gridscope as text,
// and compiled as host code with each program. It decides nothing: each call goes to gridscope,
// which then reads and writes this process's memory until it has an answer. child_program.cpp is
// the other end.

#include "conversation.h"
#include "device_properties.h"
#include "heap_blocks.h"
#include "host_clock.h"
#include "host_watch.h"
#include "messages.h"

#include <cuda_runtime_api.h>
#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

using namespace gridscope::capture;
using namespace gridscope::capture::message;

namespace {

struct Configuration {
    dim3 grid;
    dim3 block;
    size_t shared;
    cudaStream_t stream;
    void* stack[stack_depth];
};

// A kernel's arguments may themselves launch kernels.
thread_local Configuration configurations[16];
thread_local int configured = 0;
// From when nvcc's code takes a <<<>>> configuration until it launches with it.
thread_local const Configuration* in_brackets = nullptr;

/// `call` is SYS_read or SYS_write. The functions of those names are watched.
void transfer(long call, void* bytes, size_t size) {
    for (char* next = static_cast<char*>(bytes); size > 0;) {
        const ssize_t moved = syscall(call, calls_descriptor, next, size);
        if (moved > 0) {
            next += moved;
            size -= moved;
        } else if (moved == 0 || errno != EINTR) {
            _exit(125);
        }
    }
}

/// A bad pointer must crash the program here, as it does inside CUDA, and not fail the transfer.
void touch(const Reply& reply) {
    guards.open(reply.address, reply.size);
    for (Address next = reply.address; next < reply.address + reply.size;
         next += page_size - next % page_size) {
        volatile char* byte = reinterpret_cast<char*>(next);
        const char value = *byte;
        if (reply.action == Reply::Action::write) {
            *byte = value;
        }
    }
}

void describe(Address address) {
    struct Walk {
        Surroundings found;
        int depth;
    } walk = {{heap_blocks.around(address)}};
    _Unwind_Backtrace(
        [](_Unwind_Context* frame, void* data) {
            Walk& so_far = *static_cast<Walk*>(data);
            so_far.found.returns[so_far.depth] = _Unwind_GetIP(frame);
            so_far.found.stack_pointers[so_far.depth] = _Unwind_GetCFA(frame);
            return ++so_far.depth < stack_depth ? _URC_NO_REASON : _URC_END_OF_STACK;
        },
        &walk);
    transfer(SYS_write, &walk.found, sizeof walk.found);
}

void report_crash(int signal, siginfo_t* cause, void* context);

/// A program that handles these signals itself would take a guard for a crash.
bool owns_signals() {
    struct sigaction fault, trap;
    sigaction(SIGSEGV, nullptr, &fault);
    sigaction(SIGTRAP, nullptr, &trap);
    return fault.sa_sigaction == report_crash && trap.sa_sigaction == close_after_step;
}

void replace_guards(uint64_t count) {
    guards.open_all();
    transfer(SYS_read, guards.list, count * sizeof(Guard));
    __atomic_store_n(&guards.count, owns_signals() ? count : 0, __ATOMIC_SEQ_CST);
    guards.has_open_pages = true;
}

bool is_only_thread() {
    struct stat threads; // A folder has two links more than it has subfolders.
    return stat("/proc/self/task", &threads) == 0 && threads.st_nlink == 3;
}

/// The caller has the turn.
int64_t exchange(Envelope& envelope) {
    envelope.host_microseconds = HostClock::since_restart();
    transfer(SYS_write, &envelope, sizeof envelope);
    Reply reply;
    for (transfer(SYS_read, &reply, sizeof reply); reply.action != Reply::Action::answer;
         transfer(SYS_read, &reply, sizeof reply)) {
        void* memory = reinterpret_cast<void*>(reply.address);
        if (reply.action == Reply::Action::read) {
            touch(reply);
            transfer(SYS_write, memory, reply.size);
        } else if (reply.action == Reply::Action::write) {
            touch(reply);
            transfer(SYS_read, memory, reply.size);
        } else if (reply.action == Reply::Action::map) {
            char mapped = mmap(memory, reply.size, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == memory;
            transfer(SYS_write, &mapped, 1);
        } else if (reply.action == Reply::Action::guard) {
            replace_guards(reply.size);
        } else if (reply.action == Reply::Action::describe) {
            describe(reply.address);
        } else if (reply.action == Reply::Action::discard) {
            char discarded = is_only_thread() && madvise(memory, reply.size, MADV_DONTNEED) == 0;
            transfer(SYS_write, &discarded, 1);
        } else {
            munmap(memory, reply.size);
        }
    }
    if (guards.has_open_pages) {
        guards.protect_all();
    }
    HostClock::restart();
    return reply.answer;
}

void send_readings() {
    for (int i = 0; i < readings.count && i < 2; ++i) {
        Envelope envelope = {};
        envelope.put(ClockReading{});
        memcpy(envelope.stack, readings.stacks[i], sizeof envelope.stack);
        exchange(envelope);
    }
    readings.count = 0;
}

int64_t converse(Envelope& envelope) {
    if (int64_t answer = 0;
        CallRecorder::current != nullptr && CallRecorder::current->takes(envelope, answer)) {
        return answer;
    }
    return resend(envelope);
}

uint32_t thread_number() {
    static uint32_t threads = 0;
    thread_local const uint32_t thread = __atomic_add_fetch(&threads, 1, __ATOMIC_RELAXED);
    return thread;
}

template <class Message> Envelope envelope_of(const char* function, const Message& message) {
    Envelope envelope = {};
    envelope.put(message);
    envelope.thread = thread_number();
    strncpy(envelope.function, function, sizeof envelope.function - 1);
    backtrace(reinterpret_cast<void**>(envelope.stack), stack_depth);
    return envelope;
}

template <class Message> int64_t ask(const char* function, const Message& message) {
    Envelope envelope = envelope_of(function, message);
    return converse(envelope);
}

template <class Message> cudaError_t forward(const char* function, const Message& message) {
    return static_cast<cudaError_t>(ask(function, message));
}

Address at(const void* pointer) {
    return reinterpret_cast<Address>(pointer);
}

StreamHandle handle(cudaStream_t stream) {
    return StreamHandle(at(stream));
}

EventHandle handle(cudaEvent_t event) {
    return EventHandle(at(event));
}

Characters characters(const char* text) {
    return {at(text), strlen(text)};
}

/// The handle that __cudaRegisterFatBinary gives a file is its number from 1.
uint64_t file_number(void** file) {
    return at(file) - 1;
}

/// For <<<>>>, nvcc's code calls cudaLaunchKernel in CUDA 12, and __cudaLaunchKernel in CUDA 13.
cudaError_t launch(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared,
                   cudaStream_t stream, bool is_cooperative = false) {
    Envelope envelope = envelope_of(in_brackets != nullptr ? "<<<>>>"
                                    : is_cooperative       ? "cudaLaunchCooperativeKernel"
                                                           : "cudaLaunchKernel",
                                    LaunchKernel{at(kernel),
                                                 {grid.x, grid.y, grid.z},
                                                 {block.x, block.y, block.z},
                                                 at(arguments),
                                                 shared,
                                                 handle(stream),
                                                 is_cooperative});
    if (in_brackets != nullptr) {
        // From here, the nearest line of the user's is the kernel's own, and not its launch.
        memcpy(envelope.stack, in_brackets->stack, sizeof envelope.stack);
        in_brackets = nullptr;
    }
    return static_cast<cudaError_t>(converse(envelope));
}

const char* error_text(cudaError_t error, bool as_name) {
    static ErrorText texts[2][1024];
    ErrorText& text = texts[as_name][error >= 0 && error < 1023 ? error : 1023];
    ask(__func__, GetErrorText{&text, error, as_name});
    return text.characters;
}

void report_crash(int signal, siginfo_t* cause, void* context) {
    const int last_error = errno;
    if (signal == SIGSEGV && cause->si_code == SEGV_ACCERR &&
        pass_guard(at(cause->si_addr), *static_cast<ucontext_t*>(context))) {
        errno = last_error;
        return;
    }
    ::signal(signal, SIG_DFL);
    const Envelope crash = envelope_of(__func__, Crash{signal == SIGSEGV ? at(cause->si_addr) : 0});
    syscall(SYS_write, crash_descriptor, &crash, sizeof crash);
    raise(signal);
}

__attribute__((constructor(101))) void start() {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // Nothing is lost in a crash, and a prompt shows before its answer is read.
    setvbuf(stdout, nullptr, _IONBF, 0);
    const rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    const rlim_t half = sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE);
    const rlimit memory = {half, half};
    setrlimit(RLIMIT_DATA, &memory);

    static char spare_stack[1 << 17];
    const stack_t stack = {spare_stack, 0, sizeof spare_stack};
    sigaltstack(&stack, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = report_crash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (const int signal : fatal) {
        sigaction(signal, &action, nullptr);
    }
    action.sa_sigaction = close_after_step;
    sigaction(SIGTRAP, &action, nullptr);
    static const pid_t first_process = getpid();
    atexit([] {
        if (getpid() == first_process && !Turn::is_mine) {
            const Turn turn;
            send_readings();
        }
    });
    // The first backtrace loads a library, which a signal handler must not do.
    envelope_of(__func__, Crash{});
}

} // namespace

void gridscope::capture::report_touch(Address address, bool is_write) {
    Envelope envelope = envelope_of("", HostTouch{address, is_write});
    exchange(envelope);
}

int64_t gridscope::capture::resend(Envelope envelope) {
    const Turn turn;
    send_readings();
    envelope.thread = thread_number();
    return exchange(envelope);
}

Envelope gridscope::capture::from_here(const char* function, const Envelope& contents) {
    Envelope envelope = envelope_of(function, Unsupported{});
    envelope.number = contents.number;
    memcpy(envelope.body, contents.body, sizeof envelope.body);
    return envelope;
}

int64_t gridscope::capture::send_envelope(const char* function, const Envelope& contents) {
    Envelope envelope = from_here(function, contents);
    return converse(envelope);
}

#define FORWARD(name, parameters, ...)                                                             \
    cudaError_t name parameters {                                                                  \
        return forward(#name, __VA_ARGS__);                                                        \
    }

extern "C" {

// What nvcc's own code calls.

void** __cudaRegisterFatBinary(void*) {
    static intptr_t files = 0;
    return reinterpret_cast<void**>(++files);
}
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
char __cudaInitModule(void**) {
    return 1;
}
void __cudaRegisterFunction(void** file, const char* kernel, char*, const char* name, int, uint3*,
                            uint3*, dim3*, dim3*, int*) {
    ask(__func__, RegisterKernel{file_number(file), at(kernel), characters(name)});
}
void __cudaRegisterVar(void** file, char* shadow, char*, const char* name, int, size_t size, int,
                       int) {
    ask(__func__, RegisterVariable{file_number(file), at(shadow), characters(name), size, false});
}
void __cudaRegisterManagedVar(void** file, void** pointer, char*, const char* name, int,
                              size_t size, int, int) {
    ask(__func__, RegisterVariable{file_number(file), at(pointer), characters(name), size, true});
}
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, CUstream_st* stream) {
    Configuration& next = configurations[configured++];
    next = {grid, block, shared, stream, {}};
    backtrace(next.stack, stack_depth);
    return 0;
}
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, void* stream) {
    if (configured == 0) {
        return cudaErrorMissingConfiguration;
    }
    const Configuration& last = configurations[--configured];
    in_brackets = &last;
    *grid = last.grid;
    *block = last.block;
    *shared = last.shared;
    *static_cast<cudaStream_t*>(stream) = last.stream;
    return cudaSuccess;
}
cudaError_t __cudaGetKernel(const void** handle, const void* kernel) {
    *handle = kernel;
    return cudaSuccess;
}
cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared, cudaStream_t stream) {
    return launch(kernel, grid, block, arguments, shared, stream);
}

// Launches and kernels.

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared, cudaStream_t stream) {
    return launch(kernel, grid, block, arguments, shared, stream);
}
cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared, cudaStream_t stream) {
    return launch(kernel, grid, block, arguments, shared, stream, true);
}
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* plan, const void* kernel,
                                void** arguments) {
    bool is_cooperative = false;
    for (unsigned i = 0; i < plan->numAttrs; ++i) {
        // The other attributes are hints, or let a launch start early.
        const cudaLaunchAttribute& attribute = plan->attrs[i];
        const auto& cluster = attribute.val.clusterDim;
        is_cooperative |=
            attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative != 0;
        if (attribute.id == cudaLaunchAttributeClusterDimension &&
            cluster.x * cluster.y * cluster.z > 1) {
            return forward("cudaLaunchKernelEx", Unsupported{characters("thread block clusters")});
        }
    }
    return launch(kernel, plan->gridDim, plan->blockDim, arguments, plan->dynamicSmemBytes,
                  plan->stream, is_cooperative);
}
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* into, const void* kernel) {
    KernelFacts facts;
    const cudaError_t status =
        forward(__func__, FuncGetAttributes{into != nullptr ? &facts : nullptr, at(kernel)});
    if (status == cudaSuccess) {
        *into = {};
        into->numRegs = facts.registers;
        into->sharedSizeBytes = facts.static_shared_bytes;
        into->maxThreadsPerBlock = facts.largest_block;
        into->maxDynamicSharedSizeBytes = facts.most_dynamic_shared;
        into->constSizeBytes = facts.constant_bytes;
        into->ptxVersion = facts.ptx_architecture;
        into->binaryVersion = facts.architecture;
        into->preferredShmemCarveout = facts.carveout;
    }
    return status;
}
FORWARD(cudaFuncSetAttribute, (const void* kernel, cudaFuncAttribute which, int value),
        FuncSetAttribute{at(kernel), which, value})
FORWARD(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
        (int* blocks, const void* kernel, int block, size_t shared),
        MaxActiveBlocks{blocks, at(kernel), block, shared})
FORWARD(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
        (int* blocks, const void* kernel, int block, size_t shared, unsigned flags),
        MaxActiveBlocks{blocks, at(kernel), block, shared, flags})
FORWARD(cudaFuncSetCacheConfig, (const void* kernel, cudaFuncCache preference),
        FuncSetCacheConfig{at(kernel), preference})

// Allocation.

FORWARD(cudaMalloc, (void** into, size_t size), Malloc{into, size, MemoryKind::device})
FORWARD(cudaMallocAsync, (void** into, size_t size, cudaStream_t stream),
        Malloc{into, size, MemoryKind::device, 0, {handle(stream), true}})
FORWARD(cudaMallocHost, (void** into, size_t size), Malloc{into, size, MemoryKind::pinned})
FORWARD(cudaHostAlloc, (void** into, size_t size, unsigned flags),
        Malloc{into, size, MemoryKind::pinned, flags})
FORWARD(cudaMallocManaged, (void** into, size_t size, unsigned flags),
        Malloc{into, size, MemoryKind::managed, flags})
FORWARD(cudaMallocPitch, (void** into, size_t* pitch, size_t width, size_t height),
        MallocPitch{into, pitch, width, height})
FORWARD(cudaFree, (void* memory), Free{at(memory), false})
FORWARD(cudaFreeAsync, (void* memory, cudaStream_t stream),
        Free{at(memory), false, {handle(stream), true}})
FORWARD(cudaFreeHost, (void* memory), Free{at(memory), true})
FORWARD(cudaHostRegister, (void* memory, size_t size, unsigned flags),
        HostRegister{at(memory), size, flags})
FORWARD(cudaHostUnregister, (void* memory), HostUnregister{at(memory)})
FORWARD(cudaHostGetDevicePointer, (void** into, void* memory, unsigned flags),
        HostGetDevicePointer{into, at(memory), flags})
FORWARD(cudaMemGetInfo, (size_t * available, size_t* total), MemGetInfo{available, total})
FORWARD(cudaGetSymbolAddress, (void** into, const void* symbol), GetSymbolAddress{into, at(symbol)})
FORWARD(cudaGetSymbolSize, (size_t * into, const void* symbol), GetSymbolSize{into, at(symbol)})
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* into, const void* pointer) {
    cudaMemoryType type;
    const cudaError_t status =
        forward(__func__, PointerGetKind{into != nullptr ? &type : nullptr, at(pointer)});
    if (status == cudaSuccess) {
        void* same = const_cast<void*>(pointer);
        *into = {};
        into->type = type;
        into->device = type == cudaMemoryTypeUnregistered ? cudaInvalidDeviceId : 0;
        into->devicePointer = type == cudaMemoryTypeUnregistered ? nullptr : same;
        into->hostPointer = type == cudaMemoryTypeDevice ? nullptr : same;
    }
    return status;
}

// Copies and memsets.

#define WITH_ASYNC(DEFINE, name)                                                                   \
    DEFINE(name, Submission{})                                                                     \
    DEFINE(name##Async, (Submission{handle(stream), true}), , cudaStream_t stream)
#define COPY(name, submission, ...)                                                                \
    FORWARD(name, (void* to, const void* from, size_t size, cudaMemcpyKind kind __VA_ARGS__),      \
            Memcpy{at(to), size, at(from), size, size, 1, CopyDirection(kind), submission})
#define COPY_2D(name, submission, ...)                                                             \
    FORWARD(name,                                                                                  \
            (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,         \
             size_t height, cudaMemcpyKind kind __VA_ARGS__),                                      \
            Memcpy{at(to), to_pitch, at(from), from_pitch, width, height, CopyDirection(kind),     \
                   submission})
#define COPY_TO_SYMBOL(name, submission, ...)                                                      \
    FORWARD(                                                                                       \
        name,                                                                                      \
        (const void* symbol, const void* from, size_t size, size_t offset,                         \
         cudaMemcpyKind kind __VA_ARGS__),                                                         \
        MemcpySymbol{true, at(symbol), at(from), size, offset, CopyDirection(kind), submission})
#define COPY_FROM_SYMBOL(name, submission, ...)                                                    \
    FORWARD(                                                                                       \
        name,                                                                                      \
        (void* to, const void* symbol, size_t size, size_t offset,                                 \
         cudaMemcpyKind kind __VA_ARGS__),                                                         \
        MemcpySymbol{false, at(symbol), at(to), size, offset, CopyDirection(kind), submission})
#define SET(name, submission, ...)                                                                 \
    FORWARD(name, (void* to, int value, size_t size __VA_ARGS__),                                  \
            Memset{at(to), size, value, size, 1, submission})
#define SET_2D(name, submission, ...)                                                              \
    FORWARD(name, (void* to, size_t pitch, int value, size_t width, size_t height __VA_ARGS__),    \
            Memset{at(to), pitch, value, width, height, submission})

WITH_ASYNC(COPY, cudaMemcpy)
WITH_ASYNC(COPY_2D, cudaMemcpy2D)
WITH_ASYNC(COPY_TO_SYMBOL, cudaMemcpyToSymbol)
WITH_ASYNC(COPY_FROM_SYMBOL, cudaMemcpyFromSymbol)
WITH_ASYNC(SET, cudaMemset)
WITH_ASYNC(SET_2D, cudaMemset2D)

// Streams and events. All work is finished by the time that its call returns.

FORWARD(cudaDeviceSynchronize, (), DeviceSynchronize{})
FORWARD(cudaStreamCreate, (cudaStream_t * into), StreamCreate{into})
FORWARD(cudaStreamCreateWithFlags, (cudaStream_t * into, unsigned flags), StreamCreate{into, flags})
FORWARD(cudaStreamCreateWithPriority, (cudaStream_t * into, unsigned flags, int priority),
        StreamCreate{into, flags, priority})
FORWARD(cudaStreamGetFlags, (cudaStream_t stream, unsigned* into),
        StreamGetFlags{into, handle(stream)})
FORWARD(cudaStreamGetPriority, (cudaStream_t stream, int* into),
        StreamGetPriority{into, handle(stream)})
FORWARD(cudaDeviceGetStreamPriorityRange, (int* least, int* greatest),
        GetPriorityRange{least, greatest})
FORWARD(cudaStreamDestroy, (cudaStream_t stream), StreamDestroy{handle(stream)})
FORWARD(cudaStreamSynchronize, (cudaStream_t stream), StreamSynchronize{handle(stream), false})
FORWARD(cudaStreamQuery, (cudaStream_t stream), StreamSynchronize{handle(stream), true})
FORWARD(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned flags),
        StreamWaitEvent{handle(stream), handle(event), flags})
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    const cudaError_t status =
        forward(__func__, LaunchHostFunction{handle(stream), 0, function, data});
    CallRecorder* const recorder = CallRecorder::current;
    if (status == cudaSuccess && (recorder == nullptr || !recorder->is_capturing(handle(stream)))) {
        function(data);
    }
    return status;
}
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data,
                                  unsigned flags) {
    const cudaError_t status = forward(__func__, LaunchHostFunction{handle(stream), flags});
    if (status == cudaSuccess) {
        function(stream, status, data);
    }
    return status;
}
FORWARD(cudaEventCreate, (cudaEvent_t * into), EventCreate{into, 0})
FORWARD(cudaEventCreateWithFlags, (cudaEvent_t * into, unsigned flags), EventCreate{into, flags})
FORWARD(cudaEventDestroy, (cudaEvent_t event), EventDestroy{handle(event)})
FORWARD(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream),
        EventRecord{handle(event), handle(stream)})
FORWARD(cudaEventRecordWithFlags, (cudaEvent_t event, cudaStream_t stream, unsigned flags),
        EventRecord{handle(event), handle(stream), flags})
FORWARD(cudaEventSynchronize, (cudaEvent_t event), EventSynchronize{handle(event)})
FORWARD(cudaEventQuery, (cudaEvent_t event), EventSynchronize{handle(event), true})
FORWARD(cudaEventElapsedTime, (float* into, cudaEvent_t start, cudaEvent_t end),
        EventElapsedTime{into, handle(start), handle(end)})

// Errors and the device.

FORWARD(cudaGetLastError, (), GetLastError{true})
FORWARD(cudaPeekAtLastError, (), GetLastError{false})
const char* cudaGetErrorName(cudaError_t error) {
    return error_text(error, true);
}
const char* cudaGetErrorString(cudaError_t error) {
    return error_text(error, false);
}
FORWARD(cudaDeviceReset, (), DeviceReset{})
FORWARD(cudaGetDeviceCount, (int* into), GetDeviceCount{into})
FORWARD(cudaGetDevice, (int* into), GetDevice{into})
FORWARD(cudaSetDevice, (int device), SetDevice{device})
FORWARD(cudaChooseDevice, (int* into, const cudaDeviceProp* wanted),
        GetDevice{wanted != nullptr ? into : nullptr})
FORWARD(cudaRuntimeGetVersion, (int* into), GetVersion{into, CUDART_VERSION})
FORWARD(cudaDriverGetVersion, (int* into), GetVersion{into, CUDART_VERSION})
FORWARD(cudaDeviceGetAttribute, (int* into, cudaDeviceAttr which, int device),
        GetAttribute{into, which, device})
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* into, int device) {
    DeviceFacts facts;
    // CUDA 12's header renames this function, so __func__ would be wrong.
    const cudaError_t status = forward("cudaGetDeviceProperties",
                                       GetDeviceFacts{into != nullptr ? &facts : nullptr, device});
    if (status == cudaSuccess) {
        *into = properties_of(facts);
    }
    return status;
}
FORWARD(cudaSetDeviceFlags, (unsigned flags), SetDeviceFlags{flags})
FORWARD(cudaGetDeviceFlags, (unsigned* into), GetDeviceFlags{into})
FORWARD(cudaDeviceSetCacheConfig, (cudaFuncCache preference), SetCacheConfig{preference})
FORWARD(cudaDeviceGetCacheConfig, (cudaFuncCache * into), GetCacheConfig{into})
FORWARD(cudaDeviceSetLimit, (cudaLimit limit, size_t value), SetLimit{limit, value})
FORWARD(cudaDeviceGetLimit, (size_t * into, cudaLimit limit), GetLimit{into, limit})

} // extern "C"

#include "hint_calls.h"
#include "texture_calls.h"
