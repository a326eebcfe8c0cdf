#include "gpu/cuda/fields.h"

#include "gpu/decode.h"

namespace gridscope::gpu {

template <>
void DeviceField<ElementCell>::fetch(std::uint64_t first, std::span<ElementCell> into) const {
    constexpr std::size_t word = sizeof(std::uint32_t);
    constexpr std::size_t piece = 1 << 18;
    std::vector<std::uint32_t> words(std::min(piece, into.size()) * plane_count);
    for (std::size_t done = 0; done < into.size(); done += piece) {
        const std::size_t count = std::min(piece, into.size() - done);
        check(cudaMemcpy2DAsync(words.data(), count * word, data() + (first + done) * word,
                                size_ * word, count * word, plane_count, cudaMemcpyDeviceToHost,
                                own_stream()),
              "cudaMemcpy2D");
        finish_own_stream();
        for (std::size_t i = 0; i < count; ++i) {
            into[done + i] = decode_cell({words[i], words[count + i], words[2 * count + i],
                                          words[3 * count + i], words[4 * count + i]});
        }
    }
}

} // namespace gridscope::gpu
