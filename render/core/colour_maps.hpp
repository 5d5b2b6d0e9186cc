#pragma once

#include <span>

#include "cuda/kernels/colour_map.hpp"

namespace pixelrace {

/// Every map, one after the other, kColourMapSize colours each.
std::span<const Rgb> all_colour_maps();
const Rgb* colour_map(ColourMap map);

/// Lightness 0 to 1, chroma 0 to about 0.3 and hue in degrees, in the perceptual Oklab space.
Rgb from_oklch(double lightness, double chroma, double hue);

/// The colours of LAS classes, as look_up_class takes them.
std::span<const Rgb> class_table();
/// The same for numbers that only tell things apart, such as those of strips.
std::span<const Rgb> category_table();
/// The ASPRS name of a LAS class, or null.
const char* class_name(int code);

}  // namespace pixelrace
