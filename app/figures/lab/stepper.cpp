#include <algorithm>

#include "app/figures/lab/panel.hpp"
#include "app/figures/lab/parts.hpp"
#include "app/figures/overlays.hpp"
#include "app/kernel/listing.hpp"
#include "app/state/grading.hpp"
#include "render/lab/stepping.hpp"

namespace pixelrace {
namespace {

using emu::Move;
using emu::Trace;

void draw_search(const LabContext& lab, KernelEditor& editor) {
  const bool has_fragments = lab.scene.studied_task()->is_depth_test();
  const bool has_own_input = has_fragments && lab.scene.lab.stepping.fragments.is_given();
  const float rest = has_own_input ? px(110) + ImGui::GetStyle().ItemSpacing.x : 0;
  if (button(editor.checking() != nullptr ? "Searching…" : "Show me a schedule that breaks it",
             "Checks the kernel, and opens what it finds here.", ImGui::GetContentRegionAvail().x - rest,
             editor.checking() == nullptr))
    editor.request = KernelEditor::Request::kBreak;
  if (has_own_input) {
    ImGui::SameLine();
    if (button("Five threads", "Back to five threads on one pixel.", px(110))) lab.scene.lab.stepping = {};
  } else if (has_fragments && !lab.is_presented) {
    edit_depths(lab.scene.lab);
  }
  const std::optional<GradedCheck>& checked = editor.tab().checked;
  if (checked && !checked->witness)
    paragraph(Label("{}. {}", title_of(checked->report.verdict), checked->report.reason()),
              colour_of(checked->report.verdict));
}

void draw_controls(const LabContext& lab, const Trace& trace) {
  Lab& settings = lab.scene.lab;
  emu::Moves& planned = lab.results.planned_moves;
  const uint64_t position = emu::count_moves(trace.witness.moves);
  if (emu::first_moves(planned, position) != trace.witness.moves) planned = trace.witness.moves;
  const auto go_to = [&](uint64_t count) { set_moves(settings, emu::first_moves(planned, count)); };
  const float width = share_of_line(5);
  if (button("Restart", "Back to the start. Redo then plays the same moves again.", width, position > 0))
    go_to(0);
  ImGui::SameLine();
  if (button("Undo", "Take back the last move.", width, position > 0)) go_to(position - 1);
  ImGui::SameLine();
  if (button("Redo", "Make the next move again.", width, position < emu::count_moves(planned)))
    go_to(position + 1);
  ImGui::SameLine();
  const auto ready = std::ranges::find_if(trace.threads, &Trace::ThreadState::can_step);
  if (button("Step warp", "The lanes that are furthest behind take one line together.", width,
             ready != trace.threads.end()))
    add_move(settings, {ready->thread, Move::Kind::kWarpStep});
  ImGui::SameLine();
  if (button("To the end", "Each thread in turn runs as far as it can.", width, !trace.is_over))
    lab.editor->step_to_the_end();
}

void draw_program(const LabContext& lab, const Trace& trace, Listing& listing, ImVec2 size) {
  std::vector<LineMark> marks;
  if (trace.failure && trace.failure->line > 0)
    marks.push_back({listing.line_for(trace.failure->line), colour_of(trace.failure->verdict)});
  constexpr size_t kMostTags = 8;
  for (const Trace::ThreadState& shown_thread :
       std::span(trace.threads).first(std::min(trace.threads.size(), kMostTags))) {
    if (shown_thread.line > 0)
      marks.push_back({listing.line_for(shown_thread.line), colour_of_thread(trace, shown_thread.thread),
                       std::to_string(shown_thread.thread)});
  }
  int line = trace.steps.empty() ? 0 : trace.steps.back().line;
  for (const Trace::ThreadState& shown_thread : trace.threads) {
    const bool moved_last =
        trace.witness.moves.empty() || trace.witness.moves.back().thread == shown_thread.thread;
    if (moved_last && shown_thread.line > 0) line = shown_thread.line;
  }
  draw_code(name_of(lab.scene.studied_test()),
            {.buffer = listing.buffer,
             .marks = marks,
             .line_of_interest = listing.line_for(line),
             .numbers = listing.numbers},
            size);
}

void draw_moves_of(Lab& lab, const Trace::ThreadState& shown_thread) {
  ImGui::PushID(static_cast<int>(shown_thread.thread));
  if (shown_thread.max_staleness > 0) {
    if (button("Read stale", "Its read misses the last write, as a plain load may.", px(84)))
      add_move(lab, {.thread = shown_thread.thread, .staleness = 1});
  } else if (shown_thread.stores_next) {
    if (button("Store late", "Its store stays on its way until you land it, as it may without a fence.",
               px(84)))
      add_move(lab, {.thread = shown_thread.thread, .holds = true});
  } else {
    ImGui::Dummy({px(84), 0});
  }
  ImGui::SameLine();
  if (button("Step", "Run this thread's next line. The keys 0 to 9 step the rows in their order.", px(52),
             shown_thread.can_step))
    add_move(lab, {shown_thread.thread});
  ImGui::PopID();
}

void draw_threads(const LabContext& lab, const Trace& trace) {
  constexpr size_t kRowsOnShow = 5;
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {px(4), px(2)});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(4), px(2)});
  ImGui::BeginChild("threads",
                    {0, ImGui::GetFrameHeightWithSpacing() *
                            static_cast<float>(std::clamp<size_t>(trace.threads.size(), 1, kRowsOnShow))});
  const float buttons = ImGui::GetContentRegionAvail().x - px(140);
  for (const Trace::ThreadState& shown_thread : trace.threads) {
    ImGui::AlignTextToFramePadding();
    text(Label("Thread {}", shown_thread.thread), colour_of_thread(trace, shown_thread.thread),
         Font::kStrong);
    ImGui::SameLine(0, px(10));
    const Label state = shown_thread.waits_for.empty()
                            ? Label("at {}", trace.source->name_of(shown_thread.line))
                            : Label("{}", shown_thread.waits_for);
    text(Label("{}{}{}", shown_thread.role, shown_thread.role.empty() ? "" : ", ", state.c_str()),
         palette::kDim);
    if (!lab.interactive || trace.is_over) continue;
    ImGui::SameLine(buttons);
    draw_moves_of(lab.scene.lab, shown_thread);
  }
  ImGui::EndChild();
  ImGui::PopStyleVar(2);
}

void draw_memory(const LabContext& lab, const Trace& trace) {
  std::string cells;
  for (const auto& [name, value] : trace.memory)
    cells += fmt::format("{}{}\u00A0=\u00A0{}", cells.empty() ? "" : "   ", name, value);
  if (!cells.empty()) {
    const UsingFont in(Font::kCode);
    paragraph(cells.c_str(), palette::kText);
  }
  constexpr size_t kMostHeldShown = 4;
  for (const Trace::HeldStore& store :
       std::span(trace.held).first(std::min(trace.held.size(), kMostHeldShown))) {
    if (lab.interactive) {
      if (ImGui::SmallButton(Label("Land##{} {}", store.thread, store.number)))
        add_move(lab.scene.lab, {store.thread, Move::Kind::kLand, store.number});
      ImGui::SameLine();
    }
    text(Label("Thread {}'s {} is on its way to {}", store.thread, store.cell.value, store.cell.name),
         colour_of_thread(trace, store.thread));
  }
  if (trace.held.size() > kMostHeldShown)
    text(Label("and {} more stores", trace.held.size() - kMostHeldShown), palette::kDim);
}

void draw_ending(const LabContext& lab, const Trace& trace) {
  if (trace.failure) {
    paragraph(Label("{}. {}", title_of(trace.failure->verdict), trace.failure->text()),
              colour_of(trace.failure->verdict));
  } else if (trace.is_over) {
    paragraph(lab.scene.studied_task()->passing_schedule_in_words(), palette::kAccent);
  }
  if (!lab.is_level_to_break() || (!trace.failure && !trace.is_over)) return;
  if (meets_target(*lab.level, trace)) return text("You broke it.", palette::kAccent, Font::kStrong);
  paragraph(trace.failure ? "That is not the result that the level asks for. Restart, and try another order."
                          : "Restart, and try another order.",
            palette::kText);
}

bool is_wide(const LabContext& lab, ImVec2 room) { return lab.must_fit() && room.x > 1.4F * room.y; }

void draw_heading(const LabContext& lab) {
  if (lab.editor == nullptr) {
    text(Label("Stepping through {}", kernel_name(lab.scene)), palette::kText, Font::kLarge);
  } else if (!lab.is_level_to_break()) {
    draw_search(lab, *lab.editor);
  }
}

}  // namespace

ImVec2 stepper_needs(const LabContext& lab, ImVec2 room) {
  if (!lab.results.steps) return {};
  const Trace& trace = lab.results.steps->trace;
  const ImVec2 code = code_size(Listing(lab.results.steps->code, lab.scene.presentation).buffer),
               state(px(lab.interactive ? 410.0F : 340.0F), px(lab.interactive ? 300.0F
                                                               : trace.failure ? 330.0F
                                                                               : 260.0F));
  return is_wide(lab, room) ? ImVec2(code.x + px(14) + state.x, std::max(code.y, state.y))
                            : ImVec2(std::max(code.x, state.x), code.y + state.y);
}

void draw_stepper_panel(const LabContext& lab) {
  if (!lab.results.steps || !lab.results.steps->problem.empty()) {
    draw_heading(lab);
    return lab.results.steps ? paragraph(emu::sentence(lab.results.steps->problem).c_str(), palette::kError)
                             : paragraph("Compiling…");
  }
  const Trace& trace = lab.results.steps->trace;
  Listing listing(lab.results.steps->code, lab.scene.presentation);
  const ImVec2 whole = code_size(listing.buffer);
  const bool stands_beside = is_wide(lab, ImGui::GetContentRegionAvail());
  if (stands_beside) {
    draw_program(lab, trace, listing, {std::min(whole.x, 0.6F * ImGui::GetContentRegionAvail().x), 0});
    ImGui::SameLine(0, px(14));
  }
  ImGui::BeginChild("state");
  draw_heading(lab);
  if (lab.editor != nullptr) draw_controls(lab, trace);
  if (!stands_beside) {
    const float room = ImGui::GetContentRegionAvail().y,
                most = lab.interactive ? std::max(0.42F * room, room - px(300)) : room;
    draw_program(lab, trace, listing, {0, std::max(std::min(whole.y, most), px(60))});
  }
  draw_threads(lab, trace);
  draw_memory(lab, trace);
  draw_ending(lab, trace);
  if (const std::optional<uint64_t> position = draw_timeline(trace, lab.interactive))
    set_moves(lab.scene.lab, emu::first_moves(trace.witness.moves, *position));
  ImGui::EndChild();
}

}  // namespace pixelrace
