// Projects two points that share a pixel, and prints what the pixel shows.
#include <cstdio>
#include <pixelrace/pixelrace.hpp>

int main() {
  pixelrace::Projector projector;
  projector.set_points({{1.0, 0.5, 4.0, 0, 0, 255},     // blue, far
                        {0.5, 0.25, 2.0, 255, 0, 0}});  // red, near

  const pixelrace::PinholeCamera camera{640, 480, 400, 400, 320, 240};
  const pixelrace::ProjectedImage image = projector.project(camera);

  const int pixel = 290 * image.width + 420;
  std::printf("colour %d,%d,%d at depth %g, drawn on the %s back end\n", image.rgba[4 * pixel],
              image.rgba[4 * pixel + 1], image.rgba[4 * pixel + 2], image.depth[pixel],
              projector.backend().c_str());
}
