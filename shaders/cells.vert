// A parallelogram that shows `size` pixels of a layer's plane.

uniform vec2 origin;
uniform vec2 x_axis;
uniform vec2 y_axis;
uniform vec2 size;
uniform vec2 target;

out vec2 plane;

void main() {
    plane = vec2(gl_VertexID & 1, gl_VertexID >> 1) * size;
    vec2 pixel = origin + x_axis * plane.x + y_axis * plane.y;
    gl_Position = vec4(pixel / target * 2.0 - 1.0, 0.0, 1.0);
}
