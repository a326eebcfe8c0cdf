// Each inner cell of a volume becomes the mean of its six neighbours.
__global__ void stencil(const float* in, float* out, int nx, int ny, int nz) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < nx && y < ny && z < nz) {
        int i = (z * ny + y) * nx + x;
        if (x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1) {
            out[i] = in[i]; // The walls stay as they are.
        } else {
            float sum = in[i - 1] + in[i + 1];
            sum += in[i - nx] + in[i + nx];
            sum += in[i - nx * ny] + in[i + nx * ny];
            out[i] = sum / 6;
        }
    }
}
