#include "tests/render/random_scenes.hpp"

namespace pixelrace {
namespace {

glm::dvec3 in_cube(Random& random) {
  return {random.between(-1, 1), random.between(-1, 1), random.between(-1, 1)};
}

/// The bulk of every shape lies within the unit cube about the cloud's origin.
glm::dvec3 random_place(Shape shape, Random& random) {
  const glm::dvec3 p = in_cube(random);
  switch (shape) {
    case Shape::kSheet:
      return {p.x, p.y, p.x > 0 ? 0 : 0.1 * std::sin(9 * p.x) * std::cos(7 * p.y)};
    case Shape::kDuplicates:
      return glm::round(p * 3.0) / 3.0;
    case Shape::kStrays:
      return random.below(300) == 0 ? p * std::pow(10.0, random.between(1, 30)) : p;
    case Shape::kEveryMagnitude:
      return p * std::pow(10.0, random.between(-42, 0));
    case Shape::kLine:
      return {p.x, 0.25, 0};
    default:
      return p;
  }
}

}  // namespace

PointCloud random_cloud(int seed) {
  constexpr std::array<size_t, 6> kCounts{40'000, 9000, 2049, 20'000, 65, 70'000};
  // Coarse to fine, to reach every width of packed point.
  constexpr std::array kSteps{0x1p-7, 1e-4, 0x1p-14, 0x1p-21, 1e-2, 1e-5};
  Random random(seed);
  const auto shape = static_cast<Shape>(seed % kShapes);
  const int variant = seed / kShapes;
  const bool gridded = shape == Shape::kGrid || (shape == Shape::kSheet && variant % 2 == 1);
  const uint32_t colours = variant % 3 == 0 ? 5 : 1 << 24;
  std::vector<Point> points(kCounts[variant]);
  for (Point& point : points) {
    const glm::dvec3 place = random_place(shape, random);
    const glm::vec3 p(gridded ? glm::round(place / kSteps[variant]) : place);
    point = {p.x, p.y, p.z, 0xFFFFFF - random.below(colours)};
  }
  PointCloud cloud = cloud_of(points);
  if (gridded) {
    cloud.scale = glm::dvec3(kSteps[variant]);
    cloud.origin = {512'345.678, 5'412'345.678, 312.5};
  }
  update_bounds(cloud);
  return cloud;
}

TestView random_shot(Stance stance, const PointCloud& cloud, Random& random) {
  constexpr std::array<Size, 6> kSizes{{{160, 90}, {101, 37}, {33, 129}, {257, 3}, {24, 16}, {1, 1}}};
  const Size size = kSizes[random.below(kSizes.size())];
  const glm::dvec3 away = glm::normalize(in_cube(random)), up = in_cube(random), middle = cloud.origin;
  const glm::dvec3 a_point =
      glm::clamp(cloud.position(random.below(cloud.size())), middle - 1.0, middle + 1.0);
  switch (stance) {
    case Stance::kFar:
      return look_at(middle + random.between(8, 40) * away, middle, up, 50, size);
    case Stance::kInside:
      return look_at(middle + 0.5 * in_cube(random), middle, up, 90, size);
    case Stance::kOnAPoint:
      return look_at(a_point, a_point + away, up, 90, size);
    case Stance::kGrazing:
      return look_at(middle + glm::dvec3(1.5, away.y, 1e-4 * away.z), middle, {0, 0, 1}, 40, size);
    case Stance::kTinyField:
      return look_at(a_point + 300.0 * away, a_point, up, std::pow(10.0, random.between(-3, -0.5)), size);
    case Stance::kHugeField:
      return look_at(middle + in_cube(random), middle, up, random.between(170, 179.9), size);
    case Stance::kAlongAnAxis:
      return look_at(middle + glm::dvec3(0, 0, 2), middle, {0, 1, 0}, 90, size);  // equal depths abound
    default:
      return look_at(middle + 3.0 * away, a_point, up, 50, size);
  }
}

void vary_look(Scene& scene, const PointCloud& cloud, Random& random) {
  Look& look = scene.look;
  if (random.below(3) == 0) scene.camera.lens = Lens::kOrthographic;
  if (random.below(2) == 0) look.shape = PointShape::kRound;
  const uint32_t sizing = random.below(8);
  if (sizing == 0) look.point_size = Auto<1>::of({2.0 + random.below(5)});
  if (sizing == 1) look.point_size = {};
  if (sizing == 2 && cloud.size() < 10'000) look.world_size = Auto<1>::of({random.between(0.001, 0.05)});
  if (random.below(5) == 0) scene.clip.min = to_setting(cloud.origin - 0.6 + 0.5 * in_cube(random));
  if (random.below(5) == 0) scene.clip.max = to_setting(cloud.position(random.below(cloud.size())));
}

void vary_shading(Scene& scene, int count) {
  if (count % 2 == 1) scene.look.shading = Shading::kEyeDome;
  if (count % 3 == 1) scene.look.quality = Quality::kHigh;
  if (count % 5 == 1) scene.colouring.by = "depth";
}

}  // namespace pixelrace
