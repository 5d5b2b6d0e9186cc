#include <numeric>

#include "app/figures/lab/panel.hpp"

namespace pixelrace {
namespace {

Label depth_text(Cell cell) { return Label("{:.6g}", float_of(depth_of(cell))); }

/// A pixel keeps values and not names, so of threads with the same value any may have written it.
Label writer(const Inspection& pixel, const std::vector<size_t>& writers) {
  return writers.size() == 1 ? Label("thread {}", pixel.landings[writers[0]].thread)
         : writers.empty()   ? Label("an unknown thread")
                             : Label("an unknown one of {} threads", writers.size());
}

void draw_verdict(const Inspection& pixel) {
  constexpr std::array kMeanings{
      "The nearest point won, as it should.",
      "A farther point wrote after a nearer one, and its depth stayed.",
      "The depth is the nearest point's, but the colour is another point's.",
      "No point on this pixel has this colour: its bytes come from different points."};
  const auto kind = static_cast<size_t>(pixel.fault);
  text(kFaultNames[kind], pixel.fault == Fault::kNone ? palette::kAccent : opaque(colour_of(pixel.fault)),
       Font::kStrong);
  paragraph(kMeanings[kind], palette::kText);
  const Landing& nearest = pixel.landings.front();
  swatch(colour_of(nearest.cell));
  text(Label("Should have won: thread {}, depth {}", nearest.thread, depth_text(nearest.cell).c_str()));
  swatch(colour_of(pixel.drawn));
  if (pixel.winner) {
    text(Label("The colour is from thread {}", pixel.landings[*pixel.winner].thread));
  } else {
    const auto& [red, green, blue] = pixel.byte_writers;
    paragraph(Label("Red is from {}, green from {}, and blue from {}", writer(pixel, red).c_str(),
                    writer(pixel, green).c_str(), writer(pixel, blue).c_str()),
              palette::kText);
  }
  paragraph(Label("The depth, {}, is from {}", depth_text(pixel.drawn).c_str(),
                  writer(pixel, pixel.depth_writers).c_str()),
            palette::kText);
}

bool is_only(const std::vector<size_t>& writers, size_t row) {
  return writers.size() == 1 && writers[0] == row;
}

/// Names what the pixel is known to have from this landing.
const char* share_of(const Inspection& pixel, size_t row) {
  const bool has_depth = is_only(pixel.depth_writers, row);
  if (pixel.winner == row) return has_depth ? "won" : "colour";
  if (has_depth) return "depth";
  const bool has_a_byte = !pixel.winner && std::ranges::any_of(pixel.byte_writers, [&](const auto& some) {
    return is_only(some, row);
  });
  return has_a_byte ? "a byte" : "";
}

void draw_landings(const Inspection& pixel, bool scrolls) {
  const float rows_that_fit =
      ImGui::GetContentRegionAvail().y / (ImGui::GetFontSize() + 2 * ImGui::GetStyle().CellPadding.y) - 1;
  if (!begin_table(std::array{"colour", "depth", "thread", "warp", "block", ""}, 1, ImGuiTableFlags_ScrollY))
    return;
  // The nearest and the writers come first, so that they are never below the fold.
  std::vector<size_t> rows(pixel.landings.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::stable_partition(rows.begin(), rows.end(),
                        [&](size_t row) { return row == 0 || *share_of(pixel, row) != '\0'; });
  if (!scrolls) rows.resize(std::min(rows.size(), static_cast<size_t>(std::max(rows_that_fit, 1.0F))));
  for_each_visible_row(rows.size(), [&](int place) {
    const size_t row = rows[place];
    const Landing& landing = pixel.landings[row];
    const char* share = share_of(pixel, row);
    const ImU32 colour = row == 0 ? palette::kAccent : *share != '\0' ? palette::kRacy : palette::kText;
    ImGui::TableNextColumn();
    swatch(colour_of(landing.cell));
    text(Label("{:06x}", colour_of(landing.cell)), colour, Font::kCode);
    number_cell(depth_text(landing.cell), colour);
    number_cell(Label("{}", landing.thread), colour);
    number_cell(Label("{}", landing.warp), colour);
    number_cell(Label("{}", landing.block), colour);
    number_cell(*share == '\0' && row == 0 ? "nearest" : share, colour);
  });
  ImGui::EndTable();
}

}  // namespace

void draw_inspector_panel(const LabContext& lab) {
  if (!lab.results.inspection) return;
  const Inspection& pixel = *lab.results.inspection;
  text(Label("Pixel {}, {} under {}{}", pixel.x, pixel.y, name_of(lab.frame.request.test),
             simulated_mark(lab.frame.simulated)),
       palette::kText, Font::kLarge);
  if (lab.interactive) {
    if (button("Find a wrong pixel", "One near the middle. Or click any pixel of the image."))
      lab.scene.lab.inspect = {};
    ImGui::SameLine();
    if (button("Magnify", "Enlarge the image around this pixel, or go back.")) {
      Presentation& shown = lab.scene.presentation;
      shown.magnify = shown.magnify > 1 ? 1 : 16;
      shown.magnify_at = Auto<2>::of({static_cast<double>(pixel.x), static_cast<double>(pixel.y)});
    }
    ImGui::SameLine();
    if (button("Run again", "Draw the same frame once more, and look at the same pixel.")) {
      lab.scene.lab.inspect = Auto<2>::of({static_cast<double>(pixel.x), static_cast<double>(pixel.y)});
      lab.results.run_again = true;
    }
  }
  if (pixel.landings.empty()) return paragraph("No point landed here.");
  draw_verdict(pixel);
  if (!lab.must_fit() && pixel.schedule) {
    const bool made_it = pixel.schedule->made_the_pixel;
    if (coloured_button(
            made_it ? "Step through the schedule that made it" : "Step through a schedule that breaks it",
            palette::kAccent, palette::kInk, {-FLT_MIN, 0}))
      lab.editor->stepping.open(pixel.schedule->stepping);
    tooltip(made_it ? "Only the threads that mattered, numbered from 0."
                    : "What really happened is not known, so this is one that the checker finds for the same "
                      "fragments.");
  }
  heading(
      Label("{} point{} landed here", grouped(pixel.landings.size()), pixel.landings.size() == 1 ? "" : "s"));
  if (facts_of(lab.frame.request.test).draws_clusters)
    paragraph("The tuned kernel has no thread for each point, so these are the threads of atomic-plain.");
  draw_landings(pixel, lab.interactive);
}

}  // namespace pixelrace
