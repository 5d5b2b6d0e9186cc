#include <algorithm>

#include "app/figures/lab/parts.hpp"
#include "app/figures/overlays.hpp"
#include "app/io/files/strings.hpp"
#include "app/kernel/listing.hpp"
#include "render/lab/stepping.hpp"

namespace pixelrace {
namespace {

void draw_name(const Scene& scene, bool is_unsaved) {
  text(Label("{}{}", kernel_name(scene), is_unsaved ? " *" : ""),
       scene.studied_test() == kOwnTest ? palette::kText : colour_of(scene.studied_test()), Font::kLarge);
  if (is_unsaved) tooltip("Not saved under a name of yours yet. A copy is kept all the same.");
}

void draw_toolbar(const LabContext& lab, KernelEditor& editor) {
  const float width = px(62), gap = ImGui::GetStyle().ItemSpacing.x, buttons = lab.level != nullptr ? 3 : 4,
              start =
                  ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - buttons * (width + gap) + gap;
  ImGui::PushClipRect(ImGui::GetWindowPos(),
                      ImGui::GetWindowPos() + ImVec2(start - px(6), ImGui::GetWindowHeight()), true);
  draw_name(lab.scene, editor.is_unsaved());
  ImGui::PopClipRect();
  ImGui::SameLine(start);
  if (button("Open…", "A .cu file. The editor follows it when you save it elsewhere.", width))
    editor.request = KernelEditor::Request::kOpen;
  ImGui::SameLine();
  if (button("Save", "To a .cu file. Ctrl+S", width)) editor.request = KernelEditor::Request::kSave;
  ImGui::SameLine();
  const auto main_button = [&](const char* label, const char* help, bool is_next) {
    const bool pressed = coloured_button(label, is_next ? palette::kAccent : palette::kControl,
                                         is_next ? palette::kInk : palette::kText, {width, 0});
    tooltip(help);
    return pressed;
  };
  const bool draws = !lab.scene.kernel.task->takes_a_launch(), is_edited = editor.is_edited();
  if (lab.level != nullptr) {
    if (main_button("Check", "Draw the picture with this text, and judge it. Ctrl+Enter",
                    is_edited || !editor.tab().checked))
      editor.request = KernelEditor::Request::kCheck;
    return;
  }
  if (main_button("Run", "Draw the picture with this text. Ctrl+Enter", draws && is_edited))
    editor.request = KernelEditor::Request::kRun;
  ImGui::SameLine();
  if (main_button("Check", "Look for an input, or an order of the threads, that breaks it. Ctrl+K",
                  !draws || (!is_edited && !editor.tab().checked)))
    editor.request = KernelEditor::Request::kCheck;
}

void draw_launch(KernelRequest& kernel) {
  const auto field = [](const char* label, const char* shown, float width, const char* help) {
    ImGui::PushID(label);
    ImGui::AlignTextToFramePadding();
    text(label, palette::kDim);
    ImGui::SameLine();
    std::optional<std::string> typed = typed_box(shown, width);
    tooltip(help);
    ImGui::PopID();
    return typed;
  };
  const auto edit = [&](const char* label, ParsedText& value, float width, const char* help) {
    if (const auto typed = field(label, value.text().c_str(), width, help)) value.assign(*typed);
  };
  edit("Grid", kernel.grid, px(56), "N, NxM or NxMxK blocks.");
  kernel.choose_task_by_grid();
  ImGui::SameLine();
  edit("Block", kernel.block, px(56), "N, NxM or NxMxK threads.");
  ImGui::SameLine();
  if (const auto typed =
          field("Shared", Label("{}", kernel.shared_bytes), px(56), "Bytes of dynamic shared memory."))
    kernel.shared_bytes = static_cast<int64_t>(number_in<uint64_t>(*typed).value_or(-1));
  ImGui::SameLine();
  kernel.entry = field("Entry", kernel.entry.c_str(), -FLT_MIN, "Which kernel, if the text has several.")
                     .value_or(kernel.entry);
  edit("Arguments", kernel.arguments, -FLT_MIN,
       "For each parameter a number, [1,2,3], {a,struct}, random:COUNT, zeros:BYTES, unwritten:COUNT or a "
       ".npy file, with commas between.");
}

void draw_task(const LabContext& lab, KernelEditor& editor) {
  const TaskPtr task = lab.scene.studied_task();
  const bool has_task = !task->takes_a_launch();
  if (task->has_picture()) {
    ImGui::AlignTextToFramePadding();
    text(Label("{} task", task->name()), palette::kDim);
  } else {
    if (const auto chosen =
            segments("task", std::array{"zbuffer task", "No task"}, has_task ? 0 : 1, px(190)))
      editor.request = *chosen == 0 ? KernelEditor::Request::kTask : KernelEditor::Request::kNoTask;
    tooltip(
        "The zbuffer task draws the picture, and its result is checked. With no task, any kernel is checked "
        "for races.");
  }
  if (!has_task) return draw_launch(lab.scene.kernel);
  const Label question("What is {}?", task->definition().struct_name);
  const float width = std::max(px(130), ImGui::CalcTextSize(question).x + px(16));
  ImGui::SameLine();
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - width);
  if (coloured_button(question, editor.shows_task ? palette::kSelected : palette::kControl, palette::kText,
                      {width, 0}))
    editor.shows_task = !editor.shows_task;
  if (editor.shows_task) draw_task_sheet(lab.scene);
}

void draw_editor(const LabContext& lab, KernelEditor& editor) {
  draw_toolbar(lab, editor);
  if (lab.level == nullptr && !lab.is_presented) draw_task(lab, editor);
  draw_search_bar(editor);
  const DepthTest test = lab.scene.studied_test();
  KernelEditor::Tab& tab = editor.tab();
  std::vector<LineMark> marks;
  if (const GradedCheck* checked = check_on_show(lab, tab)) {
    if (tab.checked_text == tab.buffer.text() || checked->report.verdict == emu::Verdict::kError)
      add_marks(marks, *checked);
  } else if (const emu::KernelError* error = failure_of(lab)) {
    add_marks(marks, error->remarks);
  } else if (test == kOwnTest && !lab.scene.kernel.task->takes_a_launch() && !editor.is_edited() &&
             (lab.level == nullptr || lab.level->starter != tab.buffer.text())) {
    add_marks(marks, lab.results.kernel_warnings);
  }
  // The card gets the height that it needed in the last frame, within reason.
  const float card_height = ImGui::GetStateStorage()->GetFloat(ImGui::GetID("card height"));
  const float room = ImGui::GetContentRegionAvail().y,
              card = clamped(card_height, px(48), std::max(0.42F * room, px(48)));
  const std::vector<size_t> matches =
      editor.search.is_open ? editor.search.matches(tab.buffer) : std::vector<size_t>();
  const DrawnCode drawn = draw_code(name_of(test),
                                    {.buffer = tab.buffer,
                                     .marks = marks,
                                     .arrow_colour = test == kOwnTest ? 0 : colour_of(test),
                                     .has_focus = &editor.has_focus,
                                     .line_of_interest = marks.empty() ? 0 : marks[0].line,
                                     .matches = matches,
                                     .match_length = editor.search.wanted.size()},
                                    {0, std::max(room - card - px(6), px(60))});
  if (drawn.was_clicked || drawn.was_right_clicked) editor.search.has_focus = false;
  if (drawn.was_right_clicked) editor.request = KernelEditor::Request::kMenu;
  draw_completion(editor, drawn.caret);
  ImGui::BeginChild("card");
  draw_card(lab, editor);
  const float needed = ImGui::GetCursorPosY();
  ImGui::EndChild();
  ImGui::GetStateStorage()->SetFloat(ImGui::GetID("card height"), needed);
}

/// The editor gives way to a listing while a class only reads a built-in kernel.
bool shows_editor(const LabContext& lab) {
  if (lab.editor == nullptr) return false;
  KernelEditor& editor = *lab.editor;
  const Presentation& shown = lab.scene.presentation;
  const bool is_for_reading = lab.is_presented || shown.lines.given || !shown.comments;
  return !is_for_reading || lab.level != nullptr || editor.has_focus || editor.has_been_opened ||
         editor.is_edited() || editor.checking() != nullptr;
}

Listing listing_of(const Scene& scene) {
  return {TextBuffer(text_of(scene, scene.studied_test())), scene.presentation};
}

/// It would give away as much as the comments do.
const char* idea_of(const Scene& scene) {
  const DepthTest test = scene.studied_test();
  return test != kOwnTest && scene.presentation.comments && !scene.presentation.lines.given
             ? facts_of(test).idea
             : "";
}

}  // namespace

ImVec2 source_needs(const LabContext& lab, ImVec2 room) {
  if (shows_editor(lab)) return {px(442), std::max(code_size(lab.editor->tab().buffer).y, px(200)) + px(110)};
  return code_size(listing_of(lab.scene).buffer) +
         ImVec2(0, px(30) + paragraph_height(idea_of(lab.scene), room.x));
}

void draw_source_panel(const LabContext& lab) {
  if (lab.scene.is_program() && lab.editor != nullptr) return draw_program_source(lab, *lab.editor);
  if (shows_editor(lab)) return draw_editor(lab, *lab.editor);
  draw_name(lab.scene, false);
  if (lab.editor != nullptr) {
    ImGui::SameLine(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - px(62));
    if (button("Edit", "The whole text, in the editor. K", px(62))) lab.editor->has_been_opened = true;
  }
  if (const char* idea = idea_of(lab.scene); *idea != '\0') paragraph(idea, palette::kText);
  Listing listing = listing_of(lab.scene);
  draw_code("code",
            {.buffer = listing.buffer,
             .arrow_colour = colour_of(lab.scene.studied_test()),
             .numbers = listing.numbers},
            {});
}

}  // namespace pixelrace
