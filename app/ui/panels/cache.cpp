#include "app/ui/panels/panels.hpp"

namespace pixelrace {

void draw_cache_rows(Ui& ui) {
  const Cache& cache = ui.bench.resources.cache;
  heading("Cache");
  const float width = row_label("Use it",
                                "Large and compressed clouds are kept on the disk, so that they take little "
                                "memory and open at once next time.") -
                      px(24);
  if (const auto chosen = segments("cache", std::array{"on", "off"}, cache.is_usable() ? 0 : 1, width))
    ui.cache.turn(*chosen == 0);
  const std::optional<CacheUsage> usage = ui.cache.usage();
  row_label("Holds", cache.folder.c_str());
  const float right = ImGui::GetCursorPosX() + width;
  text(usage ? Label("{:.1f} of {:g} GB", static_cast<double>(usage->bytes) / 1e9, cache.limit_gb)
             : Label("…"));
  ImGui::SameLine(right - px(60));
  if (button("Clear", "Clouds that are open stay whole.", px(60), usage && usage->bytes > 0))
    ui.cache.clear();
}

}  // namespace pixelrace
