#version 330 core

uniform sampler2D image;
uniform bool grid;
in vec2 position;
out vec4 colour;

void main() {
  vec4 pixel = texture(image, position / vec2(textureSize(image, 0)));
  ivec2 square = ivec2(gl_FragCoord.xy) / 12;
  vec3 checks = vec3((square.x + square.y) % 2 == 0 ? 0.22 : 0.28);
  vec3 shown = mix(checks, pixel.rgb, pixel.a);
  if (grid && any(lessThan(fract(position), fwidth(position)))) shown = mix(shown, vec3(0.5), 0.25);
  colour = vec4(shown, 1.0);
}
