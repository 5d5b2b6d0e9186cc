#pragma once

#include <array>
#include <glm/vec3.hpp>
#include <optional>
#include <string>
#include <vector>

#include "app/io/records/scalar.hpp"

namespace pixelrace {

constexpr std::size_t kMaxAttributes = 64;

/// One value in each record.
struct Field {
  std::string name;
  Scalar type = Scalar::kF64;
  std::size_t offset = 0;
  /// Where not 0, the value is these bits of a byte.
  std::uint8_t mask = 0;
  double scale = 1;
  double bias = 0;
  std::optional<double> no_data;
  /// The format has this field whether or not the writer had anything to put in it.
  bool drop_if_all_zero = false;
};

/// A position is offset + scale * the record's three 32-bit integers.
struct Grid {
  glm::dvec3 offset{0};
  glm::dvec3 scale{1};
  /// A place near the bulk of the points, in steps.
  glm::ivec3 centre{0};
};

/// A splat's colour is 0.5 plus this times its weight. It is 1 / (2 sqrt(pi)).
constexpr double kFirstHarmonic = 0.28209479177387814;

enum class ColourCoding : std::uint8_t { kNone, kChannels, kPacked, kHarmonic };

/// What the bytes of a fixed-size, little-endian record mean.
struct RecordLayout {
  std::size_t stride = 0;
  /// An axis that the file lacks has no name.
  std::array<Field, 3> position;
  std::optional<Grid> grid;
  /// Positions arrive as doubles, from text whose header calls them floats.
  bool declared_float = false;
  bool geographic = false;
  ColourCoding colour_coding = ColourCoding::kNone;
  /// A packed colour is the first.
  std::array<Field, 3> colour;
  std::vector<Field> attributes;
  /// What the records hold besides, such as alpha. It is not shown, but is written out.
  std::vector<Field> hidden_fields;

  bool has_position() const {
    return !position[0].name.empty() && !position[1].name.empty() && !position[2].name.empty();
  }
  /// Gives the attribute a name that is valid UTF-8 and that no other has.
  void add_attribute(Field field);
};

/// By PLY's names for the types, such as "uchar" and "float64", in any case.
std::optional<Scalar> scalar_named(std::string_view name);

/// Lower-case letters and digits, less any unit in brackets and CloudCompare's prefix.
std::string plain_name(std::string_view name);

/// 0, 1 or 2 if the name is one that x, y or z goes by.
std::optional<int> axis_named(std::string_view name);

/// Tells positions, colours and attributes apart by their names. A field named "_" is padding.
RecordLayout layout_by_names(std::vector<Field> fields, std::size_t stride);

/// The fields' names, for a message.
std::string list_names(const std::vector<Field>& fields);

}  // namespace pixelrace
