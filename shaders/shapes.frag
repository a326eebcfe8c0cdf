in vec2 local;
flat in vec4 shape;
in vec4 fill;
flat in vec4 stroke;

uniform sampler2D atlas;

out vec4 colour;

// How much of this pixel a rounded box covers. One thinner than a pixel is fainter.
float box_cover(vec2 half_size, float radius) {
    vec2 inside = half_size - abs(local);
    vec2 cover = clamp(min(inside + 0.5, 2.0 * half_size), 0.0, 1.0);
    vec2 corner = radius - inside;
    float rounded = min(corner.x, corner.y) > 0.0 ? radius + 0.5 - length(corner) : 1.0;
    return min(cover.x * cover.y, max(rounded, 0.0));
}

void main() {
    if (shape.x < 0.0) {
        colour = fill * texelFetch(atlas, ivec2(local), 0).r;
        return;
    }
    float whole = box_cover(shape.xy, shape.z);
    float inner = box_cover(shape.xy - shape.w, max(shape.z - shape.w, 0.0));
    vec4 edge = stroke + fill * (1.0 - stroke.a);
    colour = fill * inner + edge * max(whole - inner, 0.0);
}
