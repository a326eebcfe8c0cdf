// Texture fetches of every geometry, format, address mode and filter. Usage: textures [SEED]
// A line is "case: coordinates -> channels", with the channels in hex.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_fp16.h>
#include <vector>
enum Geometry { line, plane, volume, lines, planes, cube, cubes, pitched, linear, gathered };
const char* geometry_names[] = {"1d", "2d", "3d", "1d-layers", "2d-layers", "cube", "cubes", "pitched", "linear", "gather"};
struct Format { const char* name; int bits, channels; cudaChannelFormatKind kind; bool is_normalised; };
const Format formats[] = {
    {"float", 32, 1, cudaChannelFormatKindFloat},          {"float4", 32, 4, cudaChannelFormatKindFloat},
    {"half2", 16, 2, cudaChannelFormatKindFloat},          {"unorm8x4", 8, 4, cudaChannelFormatKindUnsigned, true},
    {"snorm8", 8, 1, cudaChannelFormatKindSigned, true},   {"unorm16", 16, 1, cudaChannelFormatKindUnsigned, true},
    {"snorm16x2", 16, 2, cudaChannelFormatKindSigned, true}, {"char2", 8, 2, cudaChannelFormatKindSigned},
    {"ushort", 16, 1, cudaChannelFormatKindUnsigned},      {"int4", 32, 4, cudaChannelFormatKindSigned}};
const int fetches = 8;
unsigned long long state;
unsigned next() { return (state = state * 6364136223846793005ull + 1442695040888963407ull) >> 32; }
float between(float low, float high) { return low + (high - low) * (next() >> 8) / 16777216.0f; }

__global__ void fetch(cudaTextureObject_t t, Geometry geometry, const float4* places, uint4* out) {
    const float4 p = places[threadIdx.x];
    uint4& texel = out[threadIdx.x];
    switch (geometry) {
    case line: texel = tex1D<uint4>(t, p.x); break;
    case plane: case pitched: texel = tex2D<uint4>(t, p.x, p.y); break;
    case volume: texel = tex3D<uint4>(t, p.x, p.y, p.z); break;
    case lines: texel = tex1DLayered<uint4>(t, p.x, int(p.w)); break;
    case planes: texel = tex2DLayered<uint4>(t, p.x, p.y, int(p.w)); break;
    case cube: texel = texCubemap<uint4>(t, p.x, p.y, p.z); break;
    case cubes: texel = texCubemapLayered<uint4>(t, p.x, p.y, p.z, int(p.w) % 2); break;
    case linear: texel = tex1Dfetch<uint4>(t, int(p.x)); break;
    case gathered: texel = tex2Dgather<uint4>(t, p.x, p.y, 0); break;
    }
}

std::vector<char> random_texels(const Format& format, size_t count) {
    std::vector<char> bytes(count * format.channels * format.bits / 8);
    for (size_t at = 0; at < bytes.size(); at += format.bits / 8) {
        const float real = between(-100, 100);
        const __half small = real;
        const unsigned whole = next();
        memcpy(&bytes[at], format.kind != cudaChannelFormatKindFloat ? (const void*)&whole
                           : format.bits == 16 ? (const void*)&small : (const void*)&real, format.bits / 8);
    }
    return bytes;
}

void try_modes(Geometry geometry, const Format& format, const cudaResourceDesc& resource, float4* places, uint4* out) {
    const bool gives_floats = format.is_normalised || format.kind == cudaChannelFormatKindFloat;
    const bool is_cube = geometry == cube || geometry == cubes;
    for (int mode = 0; mode < (geometry == linear ? 1 : gives_floats ? 16 : 8); ++mode) {
        cudaTextureDesc how = {};
        for (auto& each : how.addressMode) each = cudaTextureAddressMode(mode & 3);
        how.normalizedCoords = mode >> 2 & 1;
        how.filterMode = mode & 8 ? cudaFilterModeLinear : cudaFilterModePoint;
        how.readMode = format.is_normalised ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
        if (gives_floats && next() % 2) for (float& each : how.borderColor) each = between(0, 1);
        if (is_cube && !how.normalizedCoords) continue;
        cudaTextureObject_t texture;
        if (cudaError_t status = cudaCreateTextureObject(&texture, &resource, &how, nullptr)) {
            printf("%s %s %d: %s\n", geometry_names[geometry], format.name, mode, cudaGetErrorName(status));
            continue;
        }
        float4 asked[fetches];
        for (int i = 0; i < fetches; ++i) {
            const auto along = [&](float size) {
                const float x = i < 4 ? between(0, size) : between(-1.5f * size, 2.5f * size);
                return is_cube ? between(-1, 1) : (i % 4 == 3 ? int(2 * x) / 2.0f : x) / (how.normalizedCoords ? size : 1);
            };
            asked[i].x = along(5), asked[i].y = along(3), asked[i].z = along(4), asked[i].w = next() % 5;
        }
        uint4 got[fetches];
        cudaMemcpy(places, asked, sizeof asked, cudaMemcpyHostToDevice);
        fetch<<<1, fetches>>>(texture, geometry, places, out);
        cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
        for (int i = 0; i < fetches; ++i)
            printf("%s %s %d: %.3f %.3f %.3f -> %x %x %x %x\n", geometry_names[geometry], format.name, mode,
                   asked[i].x, asked[i].y, asked[i].z, got[i].x, got[i].y, got[i].z, got[i].w);
        cudaDestroyTextureObject(texture);
    }
}

void try_format(Geometry geometry, const Format& format, float4* places, uint4* out) {
    const cudaExtent extents[] = {{5, 0, 0}, {5, 3, 0}, {5, 3, 4}, {5, 0, 4}, {5, 3, 4}, {5, 5, 6}, {5, 5, 12}, {5, 3, 0}, {5, 0, 0}, {5, 3, 0}};
    const unsigned flags[] = {0, 0, 0, cudaArrayLayered, cudaArrayLayered, cudaArrayCubemap, cudaArrayCubemap | cudaArrayLayered, 0, 0, cudaArrayTextureGather};
    const int b = format.bits, n = format.channels;
    const cudaChannelFormatDesc channels = cudaCreateChannelDesc(b, n > 1 ? b : 0, n > 2 ? b : 0, n > 2 ? b : 0, format.kind);
    const cudaExtent extent = extents[geometry];
    const size_t rows = extent.height ? extent.height : 1, slices = extent.depth ? extent.depth : 1, row = extent.width * n * b / 8;
    std::vector<char> texels = random_texels(format, extent.width * rows * slices);
    cudaResourceDesc resource = {};
    void* memory = nullptr;
    cudaArray_t array = nullptr;
    if (geometry == pitched || geometry == linear) {
        cudaMalloc(&memory, 512 * rows);
        cudaMemcpy2D(memory, 512, texels.data(), row, row, rows, cudaMemcpyHostToDevice);
        resource.resType = geometry == linear ? cudaResourceTypeLinear : cudaResourceTypePitch2D;
        if (geometry == linear) resource.res.linear = {memory, channels, row};
        else resource.res.pitch2D = {memory, channels, extent.width, rows, 512};
    } else {
        cudaMalloc3DArray(&array, &channels, extent, flags[geometry]);
        cudaMemcpy3DParms copy = {};
        copy.srcPtr = make_cudaPitchedPtr(texels.data(), row, extent.width, rows);
        copy.dstArray = array, copy.extent = {extent.width, rows, slices}, copy.kind = cudaMemcpyHostToDevice;
        cudaMemcpy3D(&copy);
        resource.res.array.array = array;
    }
    try_modes(geometry, format, resource, places, out);
    cudaFree(memory);
    cudaFreeArray(array);
}

// A longer axis keeps more bits of a normalised coordinate.
void try_width(int width, float4* places, uint4* out) {
    std::vector<float> texels(width);
    for (int i = 0; i < width; ++i) texels[i] = i % 64;
    const cudaChannelFormatDesc real = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {};
    cudaMallocArray(&resource.res.array.array, &real, width);
    cudaMemcpy2DToArray(resource.res.array.array, 0, 0, texels.data(), 4 * width, 4 * width, 1, cudaMemcpyHostToDevice);
    cudaTextureDesc how = {};
    how.normalizedCoords = 1, how.filterMode = cudaFilterModeLinear;
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &how, nullptr);
    float4 asked[fetches];
    for (float4& each : asked) each.x = between(0, 1);
    uint4 got[fetches];
    cudaMemcpy(places, asked, sizeof asked, cudaMemcpyHostToDevice);
    fetch<<<1, fetches>>>(texture, line, places, out);
    cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
    for (int i = 0; i < fetches; ++i) printf("width %d: %a -> %x\n", width, asked[i].x, got[i].x);
}

__global__ void write_surface(cudaSurfaceObject_t surface) {
    const int x = int(threadIdx.x) - 2, y = int(threadIdx.y) - 1;
    surf2Dwrite(100 * y + x, surface, 4 * x, y, cudaBoundaryModeZero);
}
__global__ void read_surface(cudaSurfaceObject_t surface, uint4* out) {
    const int x = int(threadIdx.x) - 2, y = int(threadIdx.x) / 2 - 1;
    out[threadIdx.x] = {surf2Dread<unsigned>(surface, 4 * x, y, cudaBoundaryModeZero),
                        surf2Dread<unsigned>(surface, 4 * x, y, cudaBoundaryModeClamp),
                        surf2Dread<unsigned>(surface, 4 * (5 - x), y + 1, cudaBoundaryModeZero),
                        surf2Dread<unsigned>(surface, 4 * (5 - x), y + 1, cudaBoundaryModeClamp)};
}

int main(int argc, char** argv) {
    state = argc > 1 ? atoi(argv[1]) : 1;
    float4* places;
    uint4* out;
    cudaMalloc(&places, fetches * sizeof *places);
    cudaMalloc(&out, fetches * sizeof *out);
    for (int geometry = line; geometry <= gathered; ++geometry)
        for (const Format& format : formats)
            if (geometry == plane || geometry == linear || &format == formats || next() % 5 == 0 || argc > 2)
                try_format(Geometry(geometry), format, places, out);
    for (int width : {2000, 4096, 4097, 8192, 8193, 16384, 16385, 32768, 32769, 65536, 65537, 131072}) try_width(width, places, out);

    const cudaChannelFormatDesc word = cudaCreateChannelDesc<int>();
    cudaResourceDesc resource = {};
    cudaMallocArray(&resource.res.array.array, &word, 4, 3, cudaArraySurfaceLoadStore);
    cudaSurfaceObject_t surface;
    cudaCreateSurfaceObject(&surface, &resource);
    write_surface<<<1, dim3(8, 5)>>>(surface);
    read_surface<<<1, fetches>>>(surface, out);
    uint4 got[fetches];
    cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
    for (const uint4& each : got) printf("surface: %d %d %d %d\n", each.x, each.y, each.z, each.w);
    printf("%s\n", cudaGetErrorName(cudaGetLastError()));
}
