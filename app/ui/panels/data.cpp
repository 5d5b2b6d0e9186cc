#include <map>
#include <ranges>
#include <set>

#include "app/figures/style/widgets.hpp"
#include "app/state/filter_edits.hpp"
#include "app/ui/context/tools.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/widgets/controls.hpp"

namespace pixelrace {
namespace {

using Layers = std::span<const size_t>;

Rgb tint_number(size_t number) {
  return look_up_class(category_table().data(), static_cast<int>(number) + 1);
}

void frame_layers(Ui& ui, Layers layers) {
  const Model& model = ui.model();
  const Cloud& cloud = *model.cloud;
  Selection own = model.section ? model.filtered : model.shown;
  own.count = 0;
  for (size_t tile = 0; tile < own.tiles.size(); ++tile) {
    if (!std::ranges::binary_search(layers, size_t{cloud.tiles[tile].layer})) own.tiles[tile] = {};
    own.count += own.tiles[tile].count;
  }
  // A layer that is hidden still has its place.
  const Extent extent = extent_of(own.count > 0 ? positions_of(cloud, sample_of(own, cloud, model.sample))
                                                : corners_of_layers(cloud, layers),
                                  model.survey.stretch);
  if (extent.sample.empty()) return;
  show_profile(ui, false);
  ui.scene.camera.ortho_zoom = 1;
  move_camera(
      ui, [&](Camera& camera) { frame_cloud(camera, extent, ui.model(), ui.scene.camera, ui.stage.size()); });
}

void remove_input(Ui& ui, const std::set<size_t>& removed) {
  hold_view(ui);
  std::vector<std::string>& inputs = ui.scene.source.inputs;
  for (const size_t input : removed | std::views::reverse)
    inputs.erase(inputs.begin() + static_cast<std::ptrdiff_t>(input));
  ui.scene.fingerprints.clear();
}

void draw_tint_button(Ui& ui, Layers layers) {
  const Cloud& cloud = *ui.model().cloud;
  Colouring& colouring = ui.scene.colouring;
  const Rgb tint = ui.model().paint.tints[layers[0]];
  if (tint_button(tint == kNoTint ? std::nullopt : std::optional(tint), "Tint")) ImGui::OpenPopup("tints");
  if (!ImGui::BeginPopup("tints")) return;
  const Colouring before = colouring;
  for (size_t number = 0; number < 8; ++number) {
    if (number > 0) ImGui::SameLine();
    ImGui::PushID(static_cast<int>(number));
    if (tint_button(tint_number(number), nullptr))
      tint_layers(cloud, layers, std::array{tint_number(number)}, colouring);
    ImGui::PopID();
  }
  if (layers.size() > 1 && ImGui::Selectable("A colour for each")) {
    std::vector<Rgb> colours(layers.size());
    for (size_t i = 0; i < layers.size(); ++i) colours[i] = tint_number(i);
    tint_layers(cloud, layers, colours, colouring);
  }
  if (ImGui::Selectable("No tint")) tint_layers(cloud, layers, std::array{kNoTint}, colouring);
  if (colouring != before) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

/// Returns whether its name was clicked.
bool draw_layer_row(Ui& ui, Layers layers, const char* name, const char* help) {
  const Model& model = ui.model();
  const Cloud& cloud = *model.cloud;
  ImGui::PushID(static_cast<int>(layers[0]));
  ImGui::PushID(static_cast<int>(layers.size()));
  bool is_shown = std::ranges::any_of(layers, [&](size_t layer) { return !model.rules.hides_layer(layer); });
  if (ImGui::Checkbox("##shown", &is_shown)) {
    hold_view(ui);
    show_layers(cloud, layers, is_shown, ui.scene.filtering);
  }
  tooltip("Show or hide it");
  ImGui::SameLine();
  const float buttons = 3 * (px(18) + ImGui::GetStyle().ItemSpacing.x);
  const bool clicked = clipped_text(name, ImGui::GetContentRegionAvail().x - buttons,
                                    is_shown ? palette::kText : palette::kDim);
  uint64_t points = 0;
  std::set<size_t> inputs;
  for (const size_t layer : layers) {
    points += cloud.layers[layer]->summary.points;
    inputs.insert(cloud.names[layer].input);
  }
  tooltip(Label("{}\n{} points", help, grouped(points)));
  ImGui::SameLine();
  draw_tint_button(ui, layers);
  ImGui::SameLine();
  if (icon_button(Icon::kFrame, "Frame it")) frame_layers(ui, layers);
  ImGui::SameLine();
  const auto of_same_files = std::ranges::count_if(
      cloud.names, [&](const LayerName& other) { return inputs.contains(other.input); });
  const bool are_whole_files = of_same_files == std::ssize(layers),
             leaves_some = layers.size() < cloud.layers.size();
  if (icon_button(Icon::kClose,
                  !are_whole_files ? "A scan can be hidden; only its whole file can be removed"
                  : leaves_some    ? "Remove it from the scene"
                                   : "A scene keeps one layer at least",
                  are_whole_files && leaves_some && ui.scene.source == ui.bench.loaded().source))
    remove_input(ui, inputs);
  ImGui::PopID();
  ImGui::PopID();
  return clicked;
}

/// A file's scans go together, and so do a folder's files.
std::string_view group_of(const LayerName& layer) {
  return std::string_view(layer.path).substr(0, layer.scan > 0 ? layer.path.size() : layer.path.rfind('/'));
}

void draw_group(Ui& ui, Layers layers) {
  const std::vector<LayerName>& names = ui.model().cloud->names;
  const auto draw_one = [&](Layers one) {
    const LayerName& layer = names[one[0]];
    const Label name("{}{}", layer.scan > 0 && !layer.scan_name.empty() ? layer.scan_name : layer.label,
                     ui.model().cloud->layers[one[0]]->summary.points == 0 ? " (empty)" : "");
    draw_layer_row(ui, one, name, layer.path.c_str());
  };
  if (layers.size() == 1) return draw_one(layers);
  const std::string group(group_of(names[layers[0]]));
  constexpr size_t kMostUnfolded = 4;
  bool& is_open =
      *ImGui::GetStateStorage()->GetBoolRef(ImGui::GetID(group.c_str()), layers.size() <= kMostUnfolded);
  const bool was_open = is_open;
  const Label title("{}  {}: {} {}", was_open ? "–" : "+", file_name(group), layers.size(),
                    names[layers[0]].scan > 0 ? "scans" : "files");
  if (draw_layer_row(ui, layers, title, group.c_str()))
    ImGui::GetStateStorage()->SetBool(ImGui::GetID(group.c_str()), !was_open);
  if (!was_open) return;
  ImGui::Indent(px(14));
  for_each_visible_row(layers.size(), [&](int i) { draw_one(layers.subspan(i, 1)); });
  ImGui::Unindent(px(14));
}

void draw_bad_files(Ui& ui) {
  const Cloud& cloud = *ui.model().cloud;
  const Source& source = ui.bench.loaded().source;
  if (!cloud.is_complete || source != ui.scene.source) return;
  std::vector<bool> has_layer(source.inputs.size());
  for (const LayerName& layer : cloud.names) has_layer[layer.input] = true;
  for (size_t input = 0; input < has_layer.size(); ++input) {
    if (has_layer[input]) continue;
    ImGui::PushID(source.inputs[input].c_str());
    clipped_text(Label("{} did not open", file_name(source.inputs[input])),
                 ImGui::GetContentRegionAvail().x - px(26), palette::kRacy);
    tooltip("The Cloud tab says why.");
    ImGui::SameLine();
    if (icon_button(Icon::kClose, "Remove it from the scene")) remove_input(ui, {input});
    ImGui::PopID();
  }
}

void draw_layer_rows(Ui& ui) {
  if (!ui.bench.loaded().source.depth.empty() || ui.bench.loaded().source.inputs.empty() ||
      ui.bench.has_cloud_in_each_frame())
    return;
  if (heading_with_button("Layers", "Add…", "More files, or a folder of them."))
    ui.dialog = Dialog::kAddLayers;
  const std::vector<LayerName>& names = ui.model().cloud->names;
  std::map<std::string_view, std::vector<size_t>> groups;
  for (size_t layer = 0; layer < names.size(); ++layer) groups[group_of(names[layer])].push_back(layer);
  for (const auto& [group, layers] : groups) draw_group(ui, layers);
  draw_bad_files(ui);
}

}  // namespace

void draw_data_panel(Ui& ui) {
  draw_layer_rows(ui);
  heading("Colour");
  draw_colour_rows(ui);
  draw_filter_rows(ui);
}

}  // namespace pixelrace
