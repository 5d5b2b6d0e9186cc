#version 330 core

// Left, top, width and height of the part of the image on show, in its pixels.
uniform vec4 region;
out vec2 position;

void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  position = region.xy + corner * region.zw;
  gl_Position = vec4(2.0 * corner.x - 1.0, 1.0 - 2.0 * corner.y, 0.0, 1.0);
}
