// The CUDA runtime that a captured program is linked against. It is built into gridscope as text,
// and compiled as host code with each program. It decides nothing: each call goes to gridscope,
// which then reads and writes this process's memory until it has an answer. capture/child.cpp is
// the other end.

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
#include <unistd.h>

namespace {

constexpr int calls_socket = 3;
constexpr int crash_pipe = 4;
constexpr int stack_depth = 16;

struct Message {
    char name[64];
    uint64_t words[12];
    void* stack[stack_depth];
};

struct Order {
    uint64_t verb;
    uint64_t address;
    uint64_t size;
};

struct Configuration {
    dim3 grid;
    dim3 block;
    size_t shared;
    cudaStream_t stream;
    void* stack[stack_depth];
};

pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
// A kernel's arguments may themselves launch kernels.
thread_local Configuration configurations[16];
thread_local int configured = 0;

template <class Move> void transfer(Move move, void* bytes, size_t size) {
    for (char* next = static_cast<char*>(bytes); size > 0;) {
        const ssize_t moved = move(calls_socket, next, size);
        if (moved > 0) {
            next += moved;
            size -= moved;
        } else if (moved == 0 || errno != EINTR) {
            _exit(125);
        }
    }
}

/// A bad pointer must crash the program here, as it does inside CUDA, and not fail the transfer.
void touch(const Order& order) {
    constexpr uint64_t page = 4096;
    for (uint64_t at = order.address; at < order.address + order.size; at += page - at % page) {
        volatile char* byte = reinterpret_cast<char*>(at);
        const char value = *byte;
        if (order.verb == 'w') {
            *byte = value;
        }
    }
}

int64_t converse(Message& message) {
    pthread_mutex_lock(&turn);
    transfer(write, &message, sizeof message);
    Order order;
    for (transfer(read, &order, sizeof order); order.verb != '=';
         transfer(read, &order, sizeof order)) {
        void* memory = reinterpret_cast<void*>(order.address);
        if (order.verb == 'r') {
            touch(order);
            transfer(write, memory, order.size);
        } else if (order.verb == 'w') {
            touch(order);
            transfer(read, memory, order.size);
        } else if (order.verb == 'm') {
            char mapped = mmap(memory, order.size, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == memory;
            transfer(write, &mapped, 1);
        } else {
            munmap(memory, order.size);
        }
    }
    pthread_mutex_unlock(&turn);
    return order.size;
}

template <class... Words> Message message_of(const char* name, Words... words) {
    Message message = {{}, {(uint64_t)words...}, {}};
    strncpy(message.name, name, sizeof message.name - 1);
    backtrace(message.stack, stack_depth);
    return message;
}

template <class... Words> int64_t ask(const char* name, Words... words) {
    Message message = message_of(name, words...);
    return converse(message);
}

template <class... Words> cudaError_t forward(const char* name, Words... words) {
    return static_cast<cudaError_t>(ask(name, words...));
}

Message launch_message(const char* name, const void* kernel, dim3 grid, dim3 block,
                       void** arguments, size_t shared, cudaStream_t stream) {
    return message_of(name, kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z, arguments,
                      shared, stream);
}

const char* error_text(cudaError_t error, bool as_name) {
    static char texts[2][1024][96];
    char* text = texts[as_name][error >= 0 && error < 1023 ? error : 1023];
    ask("error text", error, as_name, text);
    return text;
}

int64_t attribute(const char* name) {
    return ask("attribute", name, strlen(name));
}

void report_crash(int signal, siginfo_t* cause, void*) {
    const Message message = message_of("crash", signal, cause->si_addr);
    (void)!write(crash_pipe, &message, sizeof message);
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
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
    const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (const int signal : fatal) {
        sigaction(signal, &action, nullptr);
    }
    message_of(""); // The first backtrace loads a library, which a signal handler must not do.
}

} // namespace

#define FORWARD(name, parameters, ...)                                                             \
    cudaError_t name parameters {                                                                  \
        return forward(#name, ##__VA_ARGS__);                                                      \
    }

// Each attribute, and its field of cudaDeviceProp.
#define PROPERTIES(X)                                                                              \
    X(ComputeCapabilityMajor, major)                                                               \
    X(ComputeCapabilityMinor, minor)                                                               \
    X(MultiProcessorCount, multiProcessorCount)                                                    \
    X(WarpSize, warpSize)                                                                          \
    X(MaxThreadsPerBlock, maxThreadsPerBlock)                                                      \
    X(MaxBlockDimX, maxThreadsDim[0])                                                              \
    X(MaxBlockDimY, maxThreadsDim[1])                                                              \
    X(MaxBlockDimZ, maxThreadsDim[2])                                                              \
    X(MaxGridDimX, maxGridSize[0])                                                                 \
    X(MaxGridDimY, maxGridSize[1])                                                                 \
    X(MaxGridDimZ, maxGridSize[2])                                                                 \
    X(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor)                                    \
    X(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor)                                      \
    X(MaxRegistersPerBlock, regsPerBlock)                                                          \
    X(MaxRegistersPerMultiprocessor, regsPerMultiprocessor)                                        \
    X(MaxSharedMemoryPerBlock, sharedMemPerBlock)                                                  \
    X(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin)                                        \
    X(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor)                                \
    X(ReservedSharedMemoryPerBlock, reservedSharedMemPerBlock)                                     \
    X(TotalConstantMemory, totalConstMem)                                                          \
    X(MaxPitch, memPitch)                                                                          \
    X(TextureAlignment, textureAlignment)                                                          \
    X(GlobalMemoryBusWidth, memoryBusWidth)                                                        \
    X(L2CacheSize, l2CacheSize)                                                                    \
    X(AsyncEngineCount, asyncEngineCount)                                                          \
    X(ConcurrentKernels, concurrentKernels)                                                        \
    X(CanMapHostMemory, canMapHostMemory)                                                          \
    X(UnifiedAddressing, unifiedAddressing)                                                        \
    X(ManagedMemory, managedMemory)                                                                \
    X(ConcurrentManagedAccess, concurrentManagedAccess)                                            \
    X(StreamPrioritiesSupported, streamPrioritiesSupported)                                        \
    X(MemoryPoolsSupported, memoryPoolsSupported)                                                  \
    X(PageableMemoryAccess, pageableMemoryAccess)                                                  \
    X(CooperativeLaunch, cooperativeLaunch)                                                        \
    X(Integrated, integrated)                                                                      \
    X(EccEnabled, ECCEnabled)                                                                      \
    X(PciBusId, pciBusID)                                                                          \
    X(PciDeviceId, pciDeviceID)                                                                    \
    X(PciDomainId, pciDomainID)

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
    ask("register kernel", file, kernel, name, strlen(name));
}
void __cudaRegisterVar(void** file, char* shadow, char*, const char* name, int, size_t size, int,
                       int) {
    ask("register variable", file, shadow, name, strlen(name), size, false);
}
void __cudaRegisterManagedVar(void** file, void** pointer, char*, const char* name, int,
                              size_t size, int, int) {
    ask("register variable", file, pointer, name, strlen(name), size, true);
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
    Message message = launch_message("<<<>>>", kernel, grid, block, arguments, shared, stream);
    // From here, the nearest line of the user's is the kernel's own, and not its launch.
    memcpy(message.stack, configurations[configured].stack, sizeof message.stack);
    return static_cast<cudaError_t>(converse(message));
}

// Launches and kernels.

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared, cudaStream_t stream) {
    Message message = launch_message(__func__, kernel, grid, block, arguments, shared, stream);
    return static_cast<cudaError_t>(converse(message));
}
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* into, const void* kernel) {
    int64_t facts[6];
    const cudaError_t status = forward(__func__, facts, kernel);
    if (status == cudaSuccess) {
        *into = {};
        into->numRegs = facts[0];
        into->sharedSizeBytes = facts[1];
        into->maxThreadsPerBlock = facts[2];
        into->maxDynamicSharedSizeBytes = facts[3];
        into->constSizeBytes = facts[4];
        into->ptxVersion = into->binaryVersion = facts[5];
        into->preferredShmemCarveout = cudaSharedmemCarveoutDefault;
    }
    return status;
}
FORWARD(cudaFuncSetAttribute, (const void* kernel, cudaFuncAttribute which, int value), kernel,
        which == cudaFuncAttributeMaxDynamicSharedMemorySize, value)
FORWARD(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
        (int* blocks, const void* kernel, int block, size_t shared), blocks, kernel, block, shared)
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel,
                                                                   int block, size_t shared,
                                                                   unsigned) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, block, shared);
}

// Allocation.

FORWARD(cudaMalloc, (void** into, size_t size), into, size)
FORWARD(cudaMallocAsync, (void** into, size_t size, cudaStream_t), into, size)
FORWARD(cudaMallocHost, (void** into, size_t size), into, size)
FORWARD(cudaHostAlloc, (void** into, size_t size, unsigned), into, size)
FORWARD(cudaMallocManaged, (void** into, size_t size, unsigned), into, size)
FORWARD(cudaMallocPitch, (void** into, size_t* pitch, size_t width, size_t height), into, pitch,
        width, height)
FORWARD(cudaFree, (void* memory), memory)
FORWARD(cudaFreeAsync, (void* memory, cudaStream_t), memory)
FORWARD(cudaFreeHost, (void* memory), memory)
FORWARD(cudaHostRegister, (void* memory, size_t size, unsigned), memory, size)
FORWARD(cudaHostUnregister, (void* memory), memory)
FORWARD(cudaHostGetDevicePointer, (void** into, void* memory, unsigned), into, memory)
FORWARD(cudaMemGetInfo, (size_t * available, size_t* total), available, total)
FORWARD(cudaGetSymbolAddress, (void** into, const void* symbol), into, symbol)
FORWARD(cudaGetSymbolSize, (size_t * into, const void* symbol), into, symbol)
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* into, const void* pointer) {
    *into = {};
    const cudaError_t status = forward(__func__, &into->type, pointer);
    void* same = const_cast<void*>(pointer);
    into->devicePointer = into->type == cudaMemoryTypeUnregistered ? nullptr : same;
    into->hostPointer = into->type == cudaMemoryTypeDevice ? nullptr : same;
    return status;
}

// Copies and memsets. A plain one goes as one row of a 2D one.

#define WITH_ASYNC(DEFINE, name) DEFINE(name, nullptr) DEFINE(name##Async, on, , cudaStream_t on)
#define COPY(name, stream, ...)                                                                    \
    FORWARD(name, (void* to, const void* from, size_t size, cudaMemcpyKind kind __VA_ARGS__), to,  \
            size, from, size, size, 1, kind, stream)
#define COPY_2D(name, stream, ...)                                                                 \
    FORWARD(name,                                                                                  \
            (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,         \
             size_t height, cudaMemcpyKind kind __VA_ARGS__),                                      \
            to, to_pitch, from, from_pitch, width, height, kind, stream)
#define COPY_TO_SYMBOL(name, stream, ...)                                                          \
    FORWARD(name,                                                                                  \
            (const void* symbol, const void* from, size_t size, size_t offset,                     \
             cudaMemcpyKind kind __VA_ARGS__),                                                     \
            symbol, from, size, offset, kind, stream)
#define COPY_FROM_SYMBOL(name, stream, ...)                                                        \
    FORWARD(name,                                                                                  \
            (void* to, const void* symbol, size_t size, size_t offset,                             \
             cudaMemcpyKind kind __VA_ARGS__),                                                     \
            symbol, to, size, offset, kind, stream)
#define SET(name, stream, ...)                                                                     \
    FORWARD(name, (void* to, int value, size_t size __VA_ARGS__), to, size, value, size, 1, stream)
#define SET_2D(name, stream, ...)                                                                  \
    FORWARD(name, (void* to, size_t pitch, int value, size_t width, size_t height __VA_ARGS__),    \
            to, pitch, value, width, height, stream)

WITH_ASYNC(COPY, cudaMemcpy)
WITH_ASYNC(COPY_2D, cudaMemcpy2D)
WITH_ASYNC(COPY_TO_SYMBOL, cudaMemcpyToSymbol)
WITH_ASYNC(COPY_FROM_SYMBOL, cudaMemcpyFromSymbol)
WITH_ASYNC(SET, cudaMemset)
WITH_ASYNC(SET_2D, cudaMemset2D)

// Streams and events. All work is finished by the time that its call returns.

FORWARD(cudaDeviceSynchronize, ())
FORWARD(cudaStreamCreate, (cudaStream_t * into), into)
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* into, unsigned) {
    return cudaStreamCreate(into);
}
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* into, unsigned, int) {
    return cudaStreamCreate(into);
}
FORWARD(cudaDeviceGetStreamPriorityRange, (int* least, int* greatest), least, greatest)
FORWARD(cudaStreamDestroy, (cudaStream_t stream), stream)
FORWARD(cudaStreamSynchronize, (cudaStream_t stream), stream)
FORWARD(cudaStreamQuery, (cudaStream_t stream), stream)
FORWARD(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned), event, stream)
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    const cudaError_t status = forward(__func__, stream);
    if (status == cudaSuccess) {
        function(data);
    }
    return status;
}
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data,
                                  unsigned) {
    const cudaError_t status = forward(__func__, stream);
    if (status == cudaSuccess) {
        function(stream, status, data);
    }
    return status;
}
FORWARD(cudaEventCreate, (cudaEvent_t * into), into, false)
FORWARD(cudaEventCreateWithFlags, (cudaEvent_t * into, unsigned flags), into,
        flags& cudaEventDisableTiming)
FORWARD(cudaEventDestroy, (cudaEvent_t event), event)
FORWARD(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), event, stream)
FORWARD(cudaEventSynchronize, (cudaEvent_t event), event)
FORWARD(cudaEventQuery, (cudaEvent_t event), event)
FORWARD(cudaEventElapsedTime, (float* into, cudaEvent_t start, cudaEvent_t end), into, start, end)

// Errors and the device.

FORWARD(cudaGetLastError, ())
FORWARD(cudaPeekAtLastError, ())
const char* cudaGetErrorName(cudaError_t error) {
    return error_text(error, true);
}
const char* cudaGetErrorString(cudaError_t error) {
    return error_text(error, false);
}
FORWARD(cudaDeviceReset, ())
FORWARD(cudaGetDeviceCount, (int* into), into)
FORWARD(cudaGetDevice, (int* into), into)
FORWARD(cudaSetDevice, (int device), device)
cudaError_t cudaChooseDevice(int* into, const cudaDeviceProp*) {
    return cudaGetDevice(into);
}
cudaError_t cudaRuntimeGetVersion(int* into) {
    *into = CUDART_VERSION;
    return cudaSuccess;
}
cudaError_t cudaDriverGetVersion(int* into) {
    return cudaRuntimeGetVersion(into);
}
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* into, int device) {
    *into = {};
    const cudaError_t status = forward("cudaGetDeviceProperties", device, into->name);
    if (status == cudaSuccess) {
#define FILL(name, field) into->field = attribute(#name);
        PROPERTIES(FILL)
        FILL(TotalGlobalMemory, totalGlobalMem)
    }
    return status;
}
cudaError_t cudaDeviceGetAttribute(int* into, cudaDeviceAttr which, int device) {
    const char* name = nullptr;
    switch (which) {
#define NAME(each, field)                                                                          \
    case cudaDevAttr##each: name = #each; break;
        PROPERTIES(NAME)
        NAME(ClockRate, )
        NAME(MemoryClockRate, )
        NAME(GpuOverlap, )
        NAME(KernelExecTimeout, )
        NAME(ComputeMode, )
    default: break;
    }
    const cudaError_t status = forward(__func__, device, name != nullptr, which);
    if (status == cudaSuccess) {
        *into = attribute(name);
    }
    return status;
}

// Hints, which change no result.

#define HINT(name, ...)                                                                            \
    cudaError_t name(__VA_ARGS__) {                                                                \
        return cudaSuccess;                                                                        \
    }
#if CUDART_VERSION >= 13000
HINT(cudaMemPrefetchAsync, const void*, size_t, cudaMemLocation, unsigned, cudaStream_t)
HINT(cudaMemAdvise, const void*, size_t, cudaMemoryAdvise, cudaMemLocation)
#else
HINT(cudaMemPrefetchAsync, const void*, size_t, int, cudaStream_t)
HINT(cudaMemAdvise, const void*, size_t, cudaMemoryAdvise, int)
#endif
HINT(cudaStreamAttachMemAsync, cudaStream_t, void*, size_t, unsigned)
HINT(cudaFuncSetCacheConfig, const void*, cudaFuncCache)
HINT(cudaDeviceSetCacheConfig, cudaFuncCache)
HINT(cudaDeviceSetLimit, cudaLimit, size_t)
HINT(cudaSetDeviceFlags, unsigned)
HINT(cudaProfilerStart)
HINT(cudaProfilerStop)

} // extern "C"
