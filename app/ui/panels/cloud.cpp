#include <fmt/ranges.h>

#include "app/figures/overlays.hpp"
#include "app/ui/panels/panels.hpp"

namespace pixelrace {
namespace {

void draw_facts(const Source& source, const Model& model) {
  const Cloud& cloud = *model.cloud;
  if (source.inputs.size() == 1) {
    fact("File", file_name(source.inputs[0]));
    tooltip(source.inputs[0].c_str());
  }
  if (!source.depth.empty()) fact("Depth", file_name(source.depth));
  if (!source.photo.empty()) fact("Photograph", file_name(source.photo));
  fact("Format", cloud.format.c_str());
  if (!cloud.crs.title().empty()) fact("System", cloud.crs.title().c_str());
  fact("Points", Label("{}", grouped(cloud.size())));
  if (cloud.skipped > 0) fact("Skipped", Label("{}, not finite", grouped(cloud.skipped)));
  for (int axis = 0; axis < 3 && cloud.size() > 0; ++axis) {
    const double detail = (cloud.max[axis] - cloud.min[axis]) / 100;
    fact(std::array{"x", "y", "z"}[axis],
         Label("{} to {}", rounded_number(cloud.min[axis], detail).c_str(),
               length_label(cloud.max[axis], detail, model.survey.unit_along(glm::dmat3(1)[axis])).c_str()));
  }
  if (model.survey.spacing > 0)
    fact("Spacing",
         Label("about {}",
               length_label(model.survey.spacing, 100 * model.survey.spacing, model.survey.unit).c_str()));
  fact("Colour", cloud.has_colour ? "RGB" : "none");
  if (!cloud.fields.empty()) fact("Fields", Label("{}", fmt::join(cloud.fields, ", ")));
  if (!model.paint.note.empty()) paragraph(model.paint.note.c_str());
  for (const std::string& warning : cloud.warnings) paragraph(warning.c_str(), palette::kRacy);
}

void draw_cache_rows(Ui& ui) {
  const Cache& cache = ui.bench.resources.cache;
  heading("Cache");
  if (const auto chosen = segments_row("Use it",
                                       "Large and compressed clouds are kept on the disk, so that they take "
                                       "little memory and open at once next time.",
                                       std::array{"on", "off"}, cache.is_usable() ? 0 : 1))
    ui.cache.set_enabled(*chosen == 0);
  const std::optional<CacheUsage> usage = ui.cache.usage();
  const float width = row_label("Holds", cache.folder.c_str()) - px(24);
  const float right = ImGui::GetCursorPosX() + width;
  text(usage ? Label("{:.1f} of {:g} GB", static_cast<double>(usage->bytes) / 1e9, cache.limit_gb)
             : Label("…"));
  ImGui::SameLine(right - px(60));
  if (button("Clear", "Clouds that are open stay whole.", px(60), usage && usage->bytes > 0))
    ui.cache.clear();
}

}  // namespace

void draw_unit_rows(Ui& ui) {
  const Cloud& cloud = *ui.model().cloud;
  NamedUnits& units = ui.scene.units;
  bool changed =
      !cloud.geographic && unit_row("Unit", "Of the coordinates, where the file names none or a wrong one.",
                                    units.all, cloud.crs.horizontal);
  const Survey& survey = ui.model().survey;
  changed |= unit_row("Heights in", "The same for z alone.", units.vertical,
                      units.vertical.empty() ? survey.vertical_unit
                      : cloud.crs.vertical   ? cloud.crs.vertical
                                             : survey.unit);
  if (changed) ui.scene.camera.stretch = ui.profile_stretch = {};
}

void draw_cloud_panel(Ui& ui) {
  const Source& source = ui.bench.loaded().source;
  ImGui::Spacing();
  draw_facts(source, ui.model());
  if (has_file(ui)) draw_unit_rows(ui);
  heading("Built-in clouds");
  const size_t current = source.inputs.empty() ? static_cast<size_t>(source.demo) : kDemoNames.size();
  if (const auto chosen = segments("demo", kDemoNames, current))
    ui.bench.open_demo(static_cast<Demo>(*chosen));
  heading("Image");
  draw_canvas_rows(ui);
  draw_cache_rows(ui);
}

}  // namespace pixelrace
