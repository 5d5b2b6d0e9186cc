#include <fmt/ranges.h>

#include <algorithm>

#include "app/figures/lab/panel.hpp"

namespace pixelrace {
namespace {

/// Draws a bar for each depth that a thread has, nearest first.
void draw_bars(const Outcomes& outcomes, std::span<const uint32_t> depths, ImVec2 size) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  ImGui::Dummy(size);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(corner, corner + size, palette::kBar, px(4));
  float total = 0;
  for (const auto& outcome : outcomes) total += static_cast<float>(outcome.second);
  const float slot = size.x / static_cast<float>(depths.size()), line = ImGui::GetFontSize(),
              floor = corner.y + size.y - line - px(5);
  list.AddLine({corner.x + px(4), floor}, {corner.x + size.x - px(4), floor}, palette::kDim);
  for (size_t i = 0; i < depths.size(); ++i) {
    const float middle = std::round(corner.x + slot * (static_cast<float>(i) + 0.5F));
    const auto centred = [&](const char* words, float y, ImU32 colour) {
      list.AddText({std::round(middle - ImGui::CalcTextSize(words).x / 2), y}, colour, words);
    };
    centred(Label("{}", depths[i]), floor + px(2), palette::kDim);
    const auto found = outcomes.find(depths[i]);
    if (found == outcomes.end()) continue;
    const float share = static_cast<float>(found->second) / total;
    const float top = std::round(floor - std::max(share * (floor - corner.y - line - px(5)), px(1)));
    list.AddRectFilled({middle - slot * 0.3F, top}, {middle + slot * 0.3F, floor},
                       i == 0 ? palette::kAccent : palette::kRacy);
    centred(share < 0.005F                 ? Label("<1%")
            : share >= 0.995F && share < 1 ? Label(">99%")
                                           : Label("{:.0f}%", 100 * share),
            top - line - px(1), palette::kText);
  }
}

}  // namespace

void draw_histogram_panel(const LabContext& lab) {
  if (lab.interactive) edit_depths(lab.scene.lab);
  if (!lab.results.five_threads) return;
  const FiveThreadResults& results = *lab.results.five_threads;
  text(Label("Where the pixel ended{}", simulated_mark(results.simulated)), palette::kText, Font::kLarge);
  Depths sorted = results.depths;
  std::sort(sorted.begin(), sorted.end());
  const std::span<const uint32_t> depths(sorted.begin(), std::unique(sorted.begin(), sorted.end()));

  paragraph("Across is the depth that it ended with, and up is the share of runs. Only the first is right.");
  const float width = share_of_line(2), start = ImGui::GetCursorPosX();
  text("in one warp", palette::kDim);
  ImGui::SameLine(start + width + ImGui::GetStyle().ItemSpacing.x);
  text("across blocks", palette::kDim);
  const float height = std::clamp(
      (ImGui::GetContentRegionAvail().y - px(lab.interactive ? 32 : 0)) / 3 - px(27), px(56), px(170));
  const auto draw_pair = [&](const char* title, const std::array<Outcomes, 2>& pair) {
    text(title, palette::kText, Font::kStrong);
    draw_bars(pair[0], depths, {width, height});
    ImGui::SameLine();
    draw_bars(pair[1], depths, {width, height});
  };
  draw_pair(Label("naive, in the order {}", fmt::join(results.depths, ", ")), results.given_order);
  draw_pair("naive, in all 120 orders", results.all_orders);
  draw_pair("atomic, in all 120 orders", results.all_orders_atomic);
  if (lab.interactive && button("Run again", "Each chart is of 12,000 runs."))
    lab.results.five_threads.reset();
}

}  // namespace pixelrace
