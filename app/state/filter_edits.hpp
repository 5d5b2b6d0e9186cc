// These functions edit a scene when the user clicks on a class or a layer.
#pragma once

#include "render/model/model.hpp"

namespace pixelrace {

/// `field` is spelled as the cloud has it.
bool is_filter_of(const Filter& filter, const Summary& cloud, const std::string& field);
void remove_filters_of(const std::string& field, const Summary& cloud, Filtering& filtering);

/// A category list holds the values of one field, as a legend or a panel shows them.
struct CategoryList {
  const Summary& cloud;
  const std::string& field;
  const std::vector<Category>& categories;

  bool is_shown(const Filtering& filtering, int code) const;
  bool is_alone(const Filtering& filtering, int code) const;
  void toggle(Filtering& filtering, int code) const;
  /// Hides the other categories or, if they are all hidden already, shows them again.
  void show_alone(Filtering& filtering, int code) const;
};

/// The scene stores each hidden or tinted layer by its label.
void show_layers(const Cloud& cloud, std::span<const size_t> layers, bool is_shown, Filtering& filtering);
/// The layers take the colours in turn.
void tint_layers(const Cloud& cloud, std::span<const size_t> layers, std::span<const Rgb> colours,
                 Colouring& colouring);

}  // namespace pixelrace
