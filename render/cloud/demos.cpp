#include "render/cloud/demos.hpp"

#include <glm/glm.hpp>
#include <numbers>

#include "cuda/base/parallel.hpp"
#include "cuda/base/random.hpp"
#include "render/core/colour_maps.hpp"

namespace pixelrace {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;
constexpr int kTerrainStepMm = 20;

Point make_point(const glm::dvec3& p, Rgb colour) {
  return {static_cast<float>(p.x), static_cast<float>(p.y), static_cast<float>(p.z), colour};
}

Rgb lit(Rgb colour, double light) {
  const auto level = static_cast<uint32_t>(256 * clamped(light, 0.0, 1.0));
  return make_rgb(red(colour) * level >> 8, green(colour) * level >> 8, blue(colour) * level >> 8);
}

size_t grid_side(size_t count) {
  return static_cast<size_t>(std::ceil(std::sqrt(static_cast<double>(count))));
}

struct PointGenerator {
  /// All but the points.
  PointCloud facts;
  std::function<void(size_t first, std::span<Point>)> fill;

  template <class MakePoint>
  explicit PointGenerator(MakePoint make)
      : fill([make = std::move(make)](size_t first, std::span<Point> points) {
          for (size_t i = 0; i < points.size(); ++i) points[i] = make(first + i);
        }) {
    facts.has_colour = true;
    facts.format = "built in";
    facts.up = {0, 0, 1};
  }
};

glm::dvec3 spine(double t) {
  const double reach = 2 + 0.95 * std::cos(3 * t);
  return {1.3 * reach * std::sin(2 * t), 1.05 * std::sin(3 * t), reach * std::cos(2 * t)};
}

/// The spine's parameter at `count` evenly spaced places, so that the skin has no thin patches.
std::vector<double> even_steps(size_t count) {
  constexpr size_t kPieces = 4096;
  constexpr double kPiece = kTurn / kPieces;
  std::vector<double> lengths(kPieces + 1), steps(count);
  for (size_t i = 1; i <= kPieces; ++i) {
    const double t = kPiece * static_cast<double>(i);
    lengths[i] = lengths[i - 1] + glm::distance(spine(t), spine(t - kPiece));
  }
  for (size_t i = 0, piece = 0; i < count; ++i) {
    const double length = lengths.back() * static_cast<double>(i) / static_cast<double>(count);
    while (lengths[piece + 1] < length) ++piece;
    steps[i] = kPiece * (static_cast<double>(piece) +
                         (length - lengths[piece]) / (lengths[piece + 1] - lengths[piece]));
  }
  return steps;
}

/// A cable tied in a knot: a coloured skin over a pale core that should never show. It is stored ring by
/// ring, so the threads that draw its front, core and back run at the same moment.
PointGenerator make_knot(size_t count) {
  std::vector<Rgb> hues(720);
  for (size_t i = 0; i < hues.size(); ++i) hues[i] = from_oklch(0.7, 0.22, static_cast<double>(i) / 2);
  // Skin and core points alternate, and the rings lie close enough to leave no gap outside a bend.
  const size_t around = std::max<size_t>(grid_side(count / 48), 1);
  const size_t rings = std::max<size_t>(count / (2 * around), 1);
  const std::vector<double> steps = even_steps(rings);
  const glm::dvec3 lamp = glm::normalize(glm::dvec3(-0.45, -0.65, 0.6));
  PointGenerator generator([=](size_t i) {
    const bool core = i % 2 == 0;
    const size_t ring = i / 2 / around % rings;
    const double along = static_cast<double>(ring) / static_cast<double>(rings);
    const double angle = kTurn * static_cast<double>(i / 2 % around) / static_cast<double>(around);
    const glm::dvec3 centre = spine(steps[ring]);
    const glm::dvec3 tangent = glm::normalize(spine(steps[ring] + 1e-4) - centre);
    const glm::dvec3 side = glm::normalize(glm::cross(tangent, glm::dvec3(0, 1, 0)));
    const glm::dvec3 normal = std::cos(angle) * side + std::sin(angle) * glm::cross(tangent, side);
    if (core) return make_point(centre + 0.43 * normal, 0xFFF4DC);
    const double twist = std::sin(5 * angle + kTurn * 24 * along);
    const double light = 0.62 + 0.40 * glm::dot(normal, lamp) + 0.09 * twist;
    return make_point(centre + (0.5 + 0.018 * twist) * normal, lit(hues[ring * hues.size() / rings], light));
  });
  generator.facts.forward = glm::normalize(glm::dvec3(0.12, 1, -0.15));
  return generator;
}

/// The benchmark's height, as a share of the side.
double relief(double a, double b) {
  return 0.05 * std::sin(9 * a) * std::cos(7 * b) + 0.012 * std::sin(31 * a + 17 * b) +
         0.003 * std::sin(97 * a) * std::sin(113 * b);
}

PointGenerator make_terrain(size_t count) {
  const size_t side = grid_side(count);
  // relief() as a sum of products of a row term and a column term: a billion sines would take a minute.
  std::vector<glm::dvec4> columns(side), rows(side);
  for (size_t i = 0; i < side; ++i) {
    const double t = static_cast<double>(i) / static_cast<double>(side);
    columns[i] = {0.05 * std::sin(9 * t), 0.012 * std::sin(31 * t), 0.012 * std::cos(31 * t),
                  0.003 * std::sin(97 * t)};
    rows[i] = {std::cos(7 * t), std::cos(17 * t), std::sin(17 * t), std::sin(113 * t)};
  }
  const Rgb* map = colour_map(ColourMap::kMeadow);
  const auto side_mm = static_cast<double>(side * kTerrainStepMm);
  PointGenerator generator([=](size_t i) {
    const uint32_t row = static_cast<uint32_t>(i) / static_cast<uint32_t>(side), column = i - row * side;
    const double height = glm::dot(columns[column], rows[row]);
    const uint64_t noise = Random(i).bits();
    const auto jitter = [noise](int shift) { return static_cast<double>(noise >> shift & 15); };
    const glm::dvec3 mm(column * kTerrainStepMm + jitter(0), row * kTerrainStepMm + jitter(4),
                        std::floor(side_mm * (height + 1) + 0.5) - side_mm + jitter(8));
    return make_point(mm,
                      lit(look_up(map, static_cast<float>(0.5 + height / 0.13)), 0.82 + jitter(12) * 0.012));
  });
  generator.facts.scale = glm::dvec3(0.001);
  return generator;
}

glm::dvec3 in_unit_ball(Random& random) {
  while (true) {
    const double x = random.between(-1, 1), y = random.between(-1, 1), z = random.between(-1, 1);
    if (x * x + y * y + z * z <= 1) return {x, y, z};
  }
}

/// Every point is drawn on its own, so the order is shuffled.
PointGenerator make_forest(size_t count) {
  struct Tree {
    glm::dvec3 foot;
    double height;
    Rgb colour;
  };
  std::vector<Tree> trees(2000);
  Random planting(7);
  for (Tree& tree : trees) {
    const double a = planting.unit(), b = planting.unit(), height = planting.between(0.018, 0.05);
    tree = {{a, b, relief(a, b)}, height, from_oklch(0.72, 0.16, planting.between(70, 160))};
  }
  const double side = landscape_side(count);
  const size_t stray_every = std::max<size_t>(count / 12, 1000);
  PointGenerator generator([=](size_t i) {
    Random random(i);
    if (i % stray_every == stray_every - 1) return make_point(40 * side * in_unit_ball(random), 0xFF00FF);
    const double kind = random.unit(), light = random.between(0.75, 1);
    if (kind < 0.35) {
      const double a = std::pow(random.unit(), 1.5), b = random.unit();
      return make_point(side * glm::dvec3(a, b, relief(a, b) + 1e-4 * random.unit()), lit(0x7A6748, light));
    }
    // Some trees get many times the points of others.
    const Tree& tree =
        trees[static_cast<size_t>(std::pow(random.unit(), 1.6) * static_cast<double>(trees.size()))];
    if (kind < 0.43) {
      const double angle = kTurn * random.unit();
      const glm::dvec3 bark(0.02 * std::cos(angle), 0.02 * std::sin(angle), 0.6 * random.unit());
      return make_point(side * (tree.foot + tree.height * bark), lit(0x5A4030, light));
    }
    const glm::dvec3 leaf = in_unit_ball(random);
    const glm::dvec3 offset = glm::dvec3(0, 0, 0.68) + leaf * glm::dvec3(0.22, 0.22, 0.32);
    return make_point(side * (tree.foot + tree.height * offset),
                      lit(tree.colour, light * (0.7 + 0.3 * leaf.z)));
  });
  return generator;
}

}  // namespace

size_t default_point_count(Demo demo) { return demo == Demo::kKnot ? 1'000'000 : size_t{1} << 22; }

double landscape_side(size_t count) { return static_cast<double>(grid_side(count)) * kTerrainStepMm / 1000; }

PieceSource generate(Demo demo, size_t count, uint64_t piece_points) {
  const auto make = demo == Demo::kKnot ? make_knot : demo == Demo::kTerrain ? make_terrain : make_forest;
  PieceSource source{.cuts = even_cuts(count, piece_points)};
  source.read = [generator = make(count), cuts = source.cuts](size_t piece, Progress& progress) {
    PointCloud cloud = generator.facts;
    cloud.points.resize(cuts[piece + 1] - cuts[piece]);
    parallel_ranges(cloud.size(), 1 << 16, [&](size_t begin, size_t end) {
      generator.fill(cuts[piece] + begin, std::span(cloud.points).subspan(begin, end - begin));
      progress.advance(end - begin);
    });
    update_bounds(cloud);
    return cloud;
  };
  return source;
}

}  // namespace pixelrace
