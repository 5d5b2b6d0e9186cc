#include <algorithm>

#include "app/figures/lab/panel.hpp"
#include "app/figures/lab/timeline.hpp"
#include "app/figures/lab/verdict.hpp"
#include "app/figures/overlays.hpp"
#include "app/kernel/listing.hpp"
#include "app/kernel/passing.hpp"
#include "render/lab/stepping.hpp"

namespace pixelrace {
namespace {

using ptx::Move;
using ptx::Story;

void draw_search(const LabContext& lab, KernelDesk& desk) {
  const bool has_fragments = lab.scene.kernel.has_task() && !lab.scene.draws_task();
  const bool has_own_input = has_fragments && !lab.scene.lab.stepping.fragments.empty();
  const float rest = has_own_input ? px(110) + ImGui::GetStyle().ItemSpacing.x : 0;
  if (button(desk.checking() != nullptr ? "Searching…" : "Show me a schedule that breaks it",
             "Checks the kernel, and opens what it finds here.", ImGui::GetContentRegionAvail().x - rest,
             desk.checking() == nullptr))
    desk.request = KernelDesk::Request::kBreak;
  if (has_own_input) {
    ImGui::SameLine();
    if (button("Five threads", "Back to five threads on one pixel.", px(110))) lab.scene.lab.stepping = {};
  } else if (has_fragments && !lab.is_presented) {
    edit_depths(lab.scene.lab);
  }
  const std::optional<Examined>& checked = desk.sheet().checked;
  if (checked && !checked->witness)
    paragraph(Label("{}. {}", title_of(checked->report.verdict), checked->report.summary),
              colour_of(checked->report.verdict));
}

void draw_controls(const LabContext& lab, const Story& story) {
  Lab& settings = lab.scene.lab;
  ptx::Moves& planned = lab.results.planned_moves;
  const uint64_t position = ptx::count_moves(story.witness.moves);
  if (ptx::first_moves(planned, position) != story.witness.moves) planned = story.witness.moves;
  const auto go_to = [&](uint64_t count) { set_moves(settings, ptx::first_moves(planned, count)); };
  const float width = share_of_line(5);
  if (button("Restart", "Back to the start. Redo then plays the same moves again.", width, position > 0))
    go_to(0);
  ImGui::SameLine();
  if (button("Undo", "Take back the last move.", width, position > 0)) go_to(position - 1);
  ImGui::SameLine();
  if (button("Redo", "Make the next move again.", width, position < ptx::count_moves(planned)))
    go_to(position + 1);
  ImGui::SameLine();
  const auto ready = std::ranges::find_if(story.actors, &Story::Actor::can_step);
  if (button("Step warp", "The lanes that are furthest behind take one line together.", width,
             ready != story.actors.end()))
    add_move(settings, {ready->thread, Move::Kind::kWarpStep});
  ImGui::SameLine();
  if (button("To the end", "Each thread in turn runs as far as it can.", width, !story.is_over))
    lab.desk->step_to_the_end();
}

void draw_program(const LabContext& lab, const Story& story, Listing& listing, ImVec2 size) {
  std::vector<LineMark> marks;
  if (story.failure && story.failure->line > 0)
    marks.push_back({listing.line_for(story.failure->line), colour_of(story.failure->verdict)});
  constexpr size_t kMostTags = 8;
  for (const Story::Actor& actor : std::span(story.actors).first(std::min(story.actors.size(), kMostTags))) {
    if (actor.line > 0)
      marks.push_back({listing.line_for(actor.line), colour_of_thread(story, actor.thread),
                       std::to_string(actor.thread)});
  }
  int line = story.beats.empty() ? 0 : story.beats.back().line;
  for (const Story::Actor& actor : story.actors) {
    const bool moved_last = story.witness.moves.empty() || story.witness.moves.back().thread == actor.thread;
    if (moved_last && actor.line > 0) line = actor.line;
  }
  draw_code(name_of(lab.scene.studied_test()),
            {.buffer = listing.buffer,
             .marks = marks,
             .line_of_interest = listing.line_for(line),
             .numbers = listing.numbers},
            size);
}

void draw_moves_of(Lab& lab, const Story::Actor& actor) {
  ImGui::PushID(static_cast<int>(actor.thread));
  if (actor.most_lag > 0) {
    if (button("Read stale", "Its read misses the last write, as a plain load may.", px(84)))
      add_move(lab, {.thread = actor.thread, .lag = 1});
  } else if (actor.stores_next) {
    if (button("Store late", "Its store stays on its way until you land it, as it may without a fence.",
               px(84)))
      add_move(lab, {.thread = actor.thread, .holds = true});
  } else {
    ImGui::Dummy({px(84), 0});
  }
  ImGui::SameLine();
  if (button("Step", "Run this thread's next line. The keys 0 to 9 step the rows in their order.", px(52),
             actor.can_step))
    add_move(lab, {actor.thread});
  ImGui::PopID();
}

void draw_threads(const LabContext& lab, const Story& story) {
  constexpr size_t kRowsOnShow = 5;
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {px(4), px(2)});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(4), px(2)});
  ImGui::BeginChild("threads",
                    {0, ImGui::GetFrameHeightWithSpacing() *
                            static_cast<float>(std::clamp<size_t>(story.actors.size(), 1, kRowsOnShow))});
  const float buttons = ImGui::GetContentRegionAvail().x - px(140);
  for (const Story::Actor& actor : story.actors) {
    ImGui::AlignTextToFramePadding();
    text(Label("Thread {}", actor.thread), colour_of_thread(story, actor.thread), Font::kStrong);
    ImGui::SameLine(0, px(10));
    const Label state =
        actor.waits_for.empty() ? Label("at line {}", actor.line) : Label("{}", actor.waits_for);
    text(Label("{}{}{}", actor.role, actor.role.empty() ? "" : ", ", state.c_str()), palette::kDim);
    if (!lab.interactive || story.is_over) continue;
    ImGui::SameLine(buttons);
    draw_moves_of(lab.scene.lab, actor);
  }
  ImGui::EndChild();
  ImGui::PopStyleVar(2);
}

void draw_memory(const LabContext& lab, const Story& story) {
  std::string cells;
  for (const auto& [name, value] : story.memory)
    cells += fmt::format("{}{}\u00A0=\u00A0{}", cells.empty() ? "" : "   ", name, value);
  if (!cells.empty()) {
    const UsingFont in(Font::kCode);
    paragraph(cells.c_str(), palette::kText);
  }
  constexpr size_t kMostHeldShown = 4;
  for (const Story::HeldStore& store :
       std::span(story.held).first(std::min(story.held.size(), kMostHeldShown))) {
    if (lab.interactive) {
      if (ImGui::SmallButton(Label("Land##{} {}", store.thread, store.number)))
        add_move(lab.scene.lab, {store.thread, Move::Kind::kLand, store.number});
      ImGui::SameLine();
    }
    text(Label("Thread {}'s {} is on its way to {}", store.thread, store.cell.value, store.cell.name),
         colour_of_thread(story, store.thread));
  }
  if (story.held.size() > kMostHeldShown)
    text(Label("and {} more stores", story.held.size() - kMostHeldShown), palette::kDim);
}

void draw_ending(const LabContext& lab, const Story& story) {
  if (story.failure) {
    paragraph(Label("{}. {}", title_of(story.failure->verdict), story.failure->text),
              colour_of(story.failure->verdict));
  } else if (story.is_over) {
    paragraph(lab.scene.draws_task()        ? "This schedule leaves every result right."
              : lab.scene.kernel.has_task() ? "This schedule leaves every pixel right."
                                            : "This schedule ended with no race.",
              palette::kAccent);
  }
  if (!lab.is_level_to_break() || (!story.failure && !story.is_over)) return;
  if (meets_target(*lab.level, story)) return text("You broke it.", palette::kAccent, Font::kStrong);
  paragraph(story.failure ? "That is not the result that the level asks for. Restart, and try another order."
                          : "Restart, and try another order.",
            palette::kText);
}

bool is_wide(const LabContext& lab, ImVec2 room) { return lab.must_fit() && room.x > 1.4F * room.y; }

void draw_heading(const LabContext& lab) {
  if (lab.desk == nullptr) {
    text(Label("Stepping through {}", kernel_name(lab.scene)), palette::kText, Font::kLarge);
  } else if (!lab.is_level_to_break()) {
    draw_search(lab, *lab.desk);
  }
}

}  // namespace

ImVec2 stepper_needs(const LabContext& lab, ImVec2 room) {
  if (!lab.results.steps) return {};
  const Story& story = lab.results.steps->story;
  const ImVec2 code = code_size(Listing(lab.results.steps->code, lab.scene.presentation).buffer),
               state(px(lab.interactive ? 410.0F : 340.0F), px(lab.interactive ? 300.0F
                                                               : story.failure ? 330.0F
                                                                               : 260.0F));
  return is_wide(lab, room) ? ImVec2(code.x + px(14) + state.x, std::max(code.y, state.y))
                            : ImVec2(std::max(code.x, state.x), code.y + state.y);
}

void draw_stepper_panel(const LabContext& lab) {
  if (!lab.results.steps || !lab.results.steps->problem.empty()) {
    draw_heading(lab);
    return lab.results.steps ? paragraph(ptx::sentence(lab.results.steps->problem).c_str(), palette::kError)
                             : paragraph("Compiling…");
  }
  const Story& story = lab.results.steps->story;
  Listing listing(lab.results.steps->code, lab.scene.presentation);
  const ImVec2 whole = code_size(listing.buffer);
  const bool stands_beside = is_wide(lab, ImGui::GetContentRegionAvail());
  if (stands_beside) {
    draw_program(lab, story, listing, {std::min(whole.x, 0.6F * ImGui::GetContentRegionAvail().x), 0});
    ImGui::SameLine(0, px(14));
  }
  ImGui::BeginChild("state");
  draw_heading(lab);
  if (lab.desk != nullptr) draw_controls(lab, story);
  if (!stands_beside) {
    const float room = ImGui::GetContentRegionAvail().y,
                most = lab.interactive ? std::max(0.42F * room, room - px(300)) : room;
    draw_program(lab, story, listing, {0, std::max(std::min(whole.y, most), px(60))});
  }
  draw_threads(lab, story);
  draw_memory(lab, story);
  draw_ending(lab, story);
  if (const std::optional<uint64_t> position = draw_timeline(story, lab.interactive))
    set_moves(lab.scene.lab, ptx::first_moves(story.witness.moves, *position));
  ImGui::EndChild();
}

}  // namespace pixelrace
