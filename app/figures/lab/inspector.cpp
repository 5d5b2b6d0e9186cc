#include "app/figures/lab/panel.hpp"

namespace pixelrace {
namespace {

Label depth_text(Cell cell) { return Label("{:.6g}", float_of(depth_of(cell))); }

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
    text(Label("Won: thread {}, with depth {} stored", pixel.landings[*pixel.winner].thread,
               depth_text(pixel.drawn).c_str()));
  } else {
    text(Label("Shown: {:06x}, with depth {} stored", colour_of(pixel.drawn),
               depth_text(pixel.drawn).c_str()));
  }
}

void draw_landings(const Inspection& pixel) {
  if (!begin_table(std::array{"colour", "depth", "thread", "warp", "block", ""}, 1, ImGuiTableFlags_ScrollY))
    return;
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(pixel.landings.size()));
  while (clipper.Step()) {
    for (auto row = static_cast<size_t>(clipper.DisplayStart); row < static_cast<size_t>(clipper.DisplayEnd);
         ++row) {
      const Landing& landing = pixel.landings[row];
      const bool won = pixel.winner == row;
      const ImU32 colour = row == 0 ? palette::kAccent : won ? palette::kRacy : palette::kText;
      ImGui::TableNextColumn();
      swatch(colour_of(landing.cell));
      text(Label("{:06x}", colour_of(landing.cell)), colour, Font::kCode);
      number_cell(depth_text(landing.cell), colour);
      number_cell(Label("{}", landing.thread), colour);
      number_cell(Label("{}", landing.warp), colour);
      number_cell(Label("{}", landing.block), colour);
      number_cell(won ? "won" : row == 0 ? "nearest" : "", colour);
    }
  }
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
  if (lab.interactive && pixel.schedule) {
    const bool made_it = pixel.schedule->made_the_pixel;
    if (coloured_button(
            made_it ? "Step through the schedule that made it" : "Step through a schedule that breaks it",
            palette::kAccent, palette::kInk, {-FLT_MIN, 0}))
      show_witness(lab.scene, pixel.schedule->stepping);
    tooltip(made_it ? "Only the threads that mattered, numbered from 0."
                    : "What really happened is not known, so this is one that the checker finds for the same "
                      "fragments.");
  }
  heading(
      Label("{} point{} landed here", grouped(pixel.landings.size()), pixel.landings.size() == 1 ? "" : "s"));
  if (facts_of(lab.frame.request.test).draws_clusters)
    paragraph("The tuned kernel has no thread for each point, so these are the threads of atomic-plain.");
  draw_landings(pixel);
}

}  // namespace pixelrace
