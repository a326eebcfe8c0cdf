// Boxes, paths and glyphs. Lengths are in device pixels.

layout(location = 0) in vec4 position_and_local;
layout(location = 1) in vec4 shape_in;
layout(location = 2) in vec4 fill_in;
layout(location = 3) in vec4 stroke_in;

uniform vec2 target;

out vec2 local;      // From a box's centre, or a glyph's place in the atlas.
flat out vec4 shape; // Half width (negative for a glyph), half height, radius, stroke width.
out vec4 fill;
flat out vec4 stroke;

void main() {
    local = position_and_local.zw;
    shape = shape_in;
    fill = vec4(fill_in.rgb * fill_in.a, fill_in.a);
    stroke = vec4(stroke_in.rgb * stroke_in.a, stroke_in.a);
    gl_Position = vec4(position_and_local.xy / target * 2.0 - 1.0, 0.0, 1.0);
}
