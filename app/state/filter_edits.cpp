#include "app/state/filter_edits.hpp"

namespace pixelrace {
namespace {

/// Replaces the field's filters with one that lists the shown or the hidden values, whichever are fewer.
template <class Shows>
void set_categories(const CategoryList& list, Filtering& filtering, const Shows& shows) {
  const std::string name =
      list.field == "classification" && !list.cloud.has_field("class") ? "class" : list.field;
  Filter shown{name}, hidden{.field = name, .hides = true};
  for (const Category& category : list.categories)
    (shows(category.code) ? shown : hidden).spans.push_back({1.0 * category.code, 1.0 * category.code});
  remove_filters_of(list.field, list.cloud, filtering);
  // Without a filter, withheld points would be hidden.
  if (hidden.spans.empty() && list.field != kWithheldField) return;
  const bool lists_shown =
      !shown.spans.empty() && (hidden.spans.empty() || shown.spans.size() <= hidden.spans.size());
  filtering.filters.push_back(lists_shown ? shown : hidden);
}

}  // namespace

bool is_filter_of(const Filter& filter, const Summary& cloud, const std::string& field) {
  return filter.field == field || field_meant_by(cloud, filter.field) == field;
}

void remove_filters_of(const std::string& field, const Summary& cloud, Filtering& filtering) {
  std::erase_if(filtering.filters, [&](const Filter& filter) { return is_filter_of(filter, cloud, field); });
}

bool CategoryList::is_shown(const Filtering& filtering, int code) const {
  bool is_filtered = false;
  for (const Filter& filter : filtering.filters) {
    if (!is_filter_of(filter, cloud, field)) continue;
    if (!filter.last && !filter.passes(code)) return false;
    is_filtered = true;
  }
  return is_filtered || field != kWithheldField || code == 0 || filtering.shows_withheld;
}

bool CategoryList::is_alone(const Filtering& filtering, int code) const {
  return std::ranges::all_of(categories, [&](const Category& other) {
    return is_shown(filtering, other.code) == (other.code == code);
  });
}

void CategoryList::toggle(Filtering& filtering, int code) const {
  set_categories(*this, filtering, [&](int other) { return is_shown(filtering, other) != (other == code); });
}

void CategoryList::show_alone(Filtering& filtering, int code) const {
  set_categories(*this, filtering,
                 [all = is_alone(filtering, code), code](int other) { return all || other == code; });
}

void show_layers(const Cloud& cloud, std::span<const size_t> layers, bool is_shown, Filtering& filtering) {
  std::vector<bool> hidden = hidden_layers_of(cloud, filtering.hidden_layers);
  for (const size_t layer : layers) hidden[layer] = !is_shown;
  filtering.hidden_layers.clear();
  for (size_t layer = 0; layer < hidden.size(); ++layer) {
    if (hidden[layer]) filtering.hidden_layers.push_back({cloud.names[layer].label});
  }
}

void tint_layers(const Cloud& cloud, std::span<const size_t> layers, std::span<const Rgb> colours,
                 Colouring& colouring) {
  std::vector<Rgb> tints = tints_of(cloud, colouring.tints);
  for (size_t i = 0; i < layers.size(); ++i) tints[layers[i]] = colours[i % colours.size()];
  colouring.tints.clear();
  for (size_t layer = 0; layer < tints.size(); ++layer) {
    if (tints[layer] != kNoTint) colouring.tints.push_back({cloud.names[layer].label, tints[layer]});
  }
}

}  // namespace pixelrace
