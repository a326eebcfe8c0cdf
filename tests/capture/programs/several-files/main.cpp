#include "filters.h"

#include <cstdio>
#include <vector>

int main() {
    const int pixels = 300;
    std::vector<unsigned char> image(4 * pixels);
    std::vector<unsigned char> grey(pixels);
    for (int i = 0; i < 4 * pixels; i++) {
        image[i] = i * 29;
    }
    brighten(image.data(), pixels, 40);
    to_grey(image.data(), grey.data(), pixels);
    std::printf("%d %d %d\n", grey[0], grey[150], grey[299]);
}
