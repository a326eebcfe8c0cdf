#include "figure/views.h"
#include "pixels.h"
#include "render/pdf.h"
#include "render/svg.h"
#include "render/vector_items.h"
#include "support/scenes.h"

#include <doctest/doctest.h>

namespace gridscope::render {
namespace {

using namespace figure;

std::size_t occurrences(std::string_view text, std::string_view part) {
    std::size_t count = 0;
    for (std::size_t at = text.find(part); at != std::string_view::npos;
         at = text.find(part, at + 1)) {
        ++count;
    }
    return count;
}

Figure data_figure(const scene::Scene& scene, Size size) {
    Figure figure{size};
    draw_data(figure, {0, 0, size.width, size.height},
              {.snapshot = {test::run(scene)}, .view = scene.view, .headline = ""});
    return figure;
}

TEST_CASE("a user's text stays text in SVG") {
    const std::string svg =
        to_svg({{200, 50}, {Text{{}, "<b a=\"1\">&'\x01", {}, Colour::hex(0)}}}, {});
    CHECK(occurrences(svg, ">&lt;b a=&quot;1&quot;&gt;&amp;&apos; </text>") == 1);
    CHECK(occurrences(svg, "<rect") == 0);
}

TEST_CASE("few cells are shapes, and the same figure gives the same bytes") {
    const std::vector pages(2, data_figure(test::scene_of("matrix-add"), {600, 500}));
    const std::string svg = to_svg(pages[0], Colour::hex(0xFFFFFF));
    CHECK(occurrences(svg, "<rect") > 880);
    CHECK(occurrences(svg, "<g ") == occurrences(svg, "</g>"));
    CHECK(svg == to_svg(pages[1], Colour::hex(0xFFFFFF)));

    const std::string pdf = to_pdf(pages, {});
    CHECK(pdf.starts_with("%PDF"));
    CHECK(occurrences(pdf, "/MediaBox [ 0 0 450 375 ]") == 2);
    CHECK(occurrences(pdf, "/FontFile") >= 2);
    CHECK(pdf == to_pdf(pages, {}));
}

TEST_CASE("many cells are an image, in which one unwritten element shows") {
    const Figure figure = data_figure(
        test::scene_of("vector-add", {.grid = "64", .block = "256", .arguments = {"n=16385"}}),
        {160, 190});
    CHECK(occurrences(to_svg(figure, {}), "data:image/png;base64,iVBORw0KGgo") == 1);
    int amber = 0;
    for (const VectorItem& item : vector_items(figure)) {
        if (const auto* cells = std::get_if<CellImage>(&item)) {
            for (int i = 0; i < cells->image.width * cells->image.height; ++i) {
                const Colour colour =
                    testing::pixel(cells->image, i % cells->image.width, i / cells->image.width);
                amber += colour == Colour::hex(0xA87208) ? 1 : 0;
            }
        }
    }
    CHECK(amber >= 4);
}

TEST_CASE("greyscale leaves no colour, in cells either") {
    const Figure figure =
        in_greyscale(data_figure(test::scene_of("matrix-add", {.grid = "2,2"}), {600, 500}));
    int boxes = 0;
    for (const VectorItem& item : vector_items(figure)) {
        if (const auto* box = std::get_if<Box>(&item)) {
            boxes += 1;
            CHECK((box->fill.r == box->fill.b && box->stroke.r == box->stroke.b));
        }
    }
    CHECK(boxes > 880);
}

} // namespace
} // namespace gridscope::render
