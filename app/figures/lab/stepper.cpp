#include <algorithm>

#include "app/figures/lab/panel.hpp"
#include "app/figures/lab/parts.hpp"
#include "app/figures/overlays.hpp"
#include "app/kernel/listing.hpp"
#include "app/state/checking/feedback.hpp"
#include "render/lab/stepping.hpp"

namespace pixelrace {
namespace {

using emu::Move;
using emu::Trace;

void draw_search(const LabContext& lab, KernelEditor& editor) {
  const bool has_fragments = lab.scene.studied_task()->is_depth_test();
  const bool has_own_input = has_fragments && lab.scene.lab.stepping.fragments.is_given();
  const float rest = has_own_input ? px(110) + ImGui::GetStyle().ItemSpacing.x : 0;
  if (button(editor.checking() != nullptr ? "Searching…" : "Show me an order that breaks it",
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
    prose(Label("{}. {}", title_of(checked->report.verdict), checked->feedback.at(0).text),
          colour_of(checked->report.verdict));
}

void draw_controls(SteppingSession& session, const Trace& trace) {
  const float width = share_of_line(5);
  const bool goes_back = session.can_go_back(), goes_on = session.can_go_on();
  if (button("Restart", "Back to the start. Next then makes the same moves again.", width,
             goes_back || trace.is_over))
    session.restart();
  ImGui::SameLine();
  if (button("Back", "Take back the last move. B", width, goes_back)) session.back();
  ImGui::SameLine();
  if (button("Next", "Make the next move. N", width, goes_on)) session.next();
  ImGui::SameLine();
  if (button(session.is_playing() ? "Pause###play" : "Play###play", "One move after another. Space", width,
             goes_on))
    session.play_or_pause();
  ImGui::SameLine();
  if (button("To the end", "Make all the moves that are left.", width, goes_on)) session.go_to_the_end();
  ImGui::Spacing();
}

void draw_program(const LabContext& lab, const Trace& trace, Listing& listing, float most_height) {
  std::vector<LineMark> marks;
  if (trace.failure && trace.failure->line > 0)
    marks.push_back({listing.line_for(trace.failure->line), colour_of(trace.failure->verdict)});
  constexpr size_t kMostTags = 5;
  for (const Trace::ThreadState& shown_thread :
       std::span(trace.threads).first(std::min(trace.threads.size(), kMostTags))) {
    marks.push_back({listing.line_for(shown_thread.line), colour_of_thread(trace, shown_thread.thread),
                     std::to_string(shown_thread.thread)});
  }
  int line = trace.steps.empty() ? 0 : trace.steps.back().line;
  for (const Trace::ThreadState& shown_thread : trace.threads) {
    const bool moved_last =
        trace.witness.moves.empty() || trace.witness.moves.back().thread == shown_thread.thread;
    if (moved_last && shown_thread.line > 0) line = shown_thread.line;
  }
  // The text shrinks a little before it needs scrolling.
  const Zoomed zoomed(
      std::max(ImGui::GetContentRegionAvail().x / (code_size(listing.buffer).x + room_for_tags(marks)),
               lab.scene.is_program() ? 0.9F : 0.7F));
  draw_code(name_of(lab.scene.studied_test()),
            {.buffer = listing.buffer,
             .marks = marks,
             .line_of_interest = listing.line_for(line),
             .numbers = listing.numbers,
             .room_for_tags = room_for_tags(marks)},
            {0, std::max(std::min(code_size(listing.buffer).y + px(6), most_height), px(60))});
}

void draw_held_stores(const Trace& trace, SteppingSession* session) {
  constexpr size_t kMostHeldShown = 4;
  for (const Trace::HeldStore& store :
       std::span(trace.held).first(std::min(trace.held.size(), kMostHeldShown))) {
    if (session != nullptr) {
      if (ImGui::SmallButton(Label("Land##{} {}", store.thread, store.number)))
        session->make({store.thread, Move::Kind::kLand, store.number});
      ImGui::SameLine();
    }
    prose(
        Label("Thread {}'s {} is still on its way to `{}`", store.thread, store.cell.value, store.cell.name),
        colour_of_thread(trace, store.thread));
  }
  if (trace.held.size() > kMostHeldShown)
    text(Label("and {} more stores", trace.held.size() - kMostHeldShown), palette::kDim);
}

void draw_ending(const LabContext& lab, const Trace& trace) {
  if (!trace.failure && !trace.is_over) return;
  const bool is_to_break = lab.is_level_to_break(), has_won = is_to_break && meets_target(*lab.level, trace);
  const emu::Verdict verdict = trace.failure ? trace.failure->verdict : emu::Verdict::kRight;
  text(has_won       ? "You broke it"
       : is_to_break ? "Not yet"
                     : title_of(verdict),
       has_won       ? palette::kAccent
       : is_to_break ? palette::kRacy
                     : colour_of(verdict),
       Font::kLarge);
  const auto missed = std::ranges::find_if(trace.memory, [&](const Trace::Cell& cell) {
    return is_to_break && lab.level->target.contains(cell.name) &&
           lab.level->target.at(cell.name) != cell.value;
  });
  if (missed != trace.memory.end()) {
    prose(Label("`{}` has ended at {}, and this level asks for {}.", missed->name, missed->value,
                lab.level->target.at(missed->name)));
  } else {
    prose(trace.failure ? with_code_marked(trace.failure->message).c_str()
                        : lab.scene.studied_task()->passing_schedule_in_words());
  }
  if (is_to_break && !has_won) prose(advice_on(*lab.level, trace).c_str(), palette::kHint);
}

bool is_wide(ImVec2 room) { return room.x > 1.1F * room.y; }

void draw_heading(const LabContext& lab) {
  if (lab.editor == nullptr) {
    text(Label("Stepping through {}", kernel_name(lab.scene)), palette::kText, Font::kLarge);
  } else if (lab.scene.is_program()) {
    if (button("Back to the buffers", "Esc", -FLT_MIN)) lab.scene.lab.panel = LabPanel::kSource;
    paragraph("The threads go in another order here, so the results may differ from the run's.");
  } else if (lab.level == nullptr) {
    draw_search(lab, *lab.editor);
  }
}

}  // namespace

ImVec2 stepper_needs(const LabContext& lab, ImVec2 room) {
  if (!lab.results.steps) return {};
  const ImVec2 code = code_size(Listing(lab.results.steps->code, lab.scene.presentation).buffer);
  return is_wide(room) ? ImVec2(2.1F * code.x, std::min(code.y, px(400)) + px(130))
                       : code + ImVec2(px(80), px(400));
}

void draw_stepper_panel(const LabContext& lab) {
  if (!lab.results.steps || !lab.results.steps->problem.empty()) {
    draw_heading(lab);
    return lab.results.steps
               ? prose(with_code_marked(emu::sentence(lab.results.steps->problem)).c_str(), palette::kError)
               : paragraph(lab.scene.is_program() ? "Finding the way to the race…" : "Compiling…");
  }
  const Trace& trace = lab.results.steps->trace;
  SteppingSession* session = lab.editor != nullptr ? &lab.editor->stepping : nullptr;
  Listing listing(lab.results.steps->code, lab.scene.presentation);
  const ImVec2 room = ImGui::GetContentRegionAvail();
  const bool stands_beside = is_wide(room);
  ImGui::BeginChild("picture", stands_beside
                                   ? ImVec2(std::round((room.x < px(800) ? 0.57F : 0.52F) * room.x), 0)
                                   : ImVec2(0, std::round(0.52F * room.y)));
  if (const Zoomed zoomed(std::min(lab.is_presented ? 0.6F : 1, ImGui::GetContentRegionAvail().x / px(430)));
      session != nullptr)
    draw_controls(*session, trace);
  draw_board(trace, session);
  ImGui::EndChild();
  if (stands_beside) ImGui::SameLine(0, px(18));
  ImGui::BeginChild("text");
  draw_heading(lab);
  const float height = ImGui::GetContentRegionAvail().y;
  draw_program(lab, trace, listing, std::max(0.55F * height, height - px(lab.must_fit() ? 80 : 240)));
  draw_held_stores(trace, session);
  draw_ending(lab, trace);
  const std::optional<uint64_t> position = draw_timeline(trace, lab.interactive);
  if (position && session != nullptr) session->go_to(*position);
  ImGui::EndChild();
}

}  // namespace pixelrace
