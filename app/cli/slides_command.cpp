#include <fmt/format.h>

#include <cstdio>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "app/export/exporter.hpp"
#include "app/io/images/png.hpp"
#include "app/state/model_source.hpp"

namespace pixelrace {
namespace {

constexpr const char* kHandoutStyle = R"(
body { font: 10pt/1.3 sans-serif; color: #111; max-width: 190mm; margin: auto }
section { overflow: hidden; padding: 4mm 0; border-top: 1px solid #bbb; break-inside: avoid }
img { float: left; width: 52% }
div { margin-left: 55% }
h2 { font-size: 12pt; margin: 0 }
p { margin: 2mm 0; white-space: pre-line }
.question { font-weight: bold }
.answer { border-left: 1mm solid #2a8f82; padding-left: 2mm }
hr { border: 0; border-top: 1px dotted #777; margin: 7mm 0 0 }
)";

std::string html_escaped(std::string_view text) {
  std::string html;
  for (const char byte : text)
    html +=
        byte == '<' || byte == '>' || byte == '&' ? fmt::format("&#{};", int{byte}) : std::string(1, byte);
  return html;
}

/// What stands between two backticks is code.
std::string html_prose(std::string_view text) {
  std::string html = html_escaped(text);
  for (size_t open = html.find('`'), close = 0;
       open != html.npos && (close = html.find('`', open + 1)) != html.npos; open = html.find('`', close))
    html.replace(close, 1, "</code>").replace(open, 1, "<code>");
  return html;
}

/// Gives a name such as "step-03.png". `step` counts from 0.
std::string slide_name(size_t step, bool is_answered) {
  return fmt::format("step-{:02}{}.png", step + 1, is_answered ? "-answer" : "");
}

bool is_slide_name(const std::string& name) {
  size_t number = 0;
  return std::sscanf(name.c_str(), "step-%zu", &number) == 1 && number > 0 &&
         (name == slide_name(number - 1, false) || name == slide_name(number - 1, true));
}

/// The handout is a web page to print, which shows the slides beside it. Without answers it has lines to
/// write on.
std::string handout_of(const Lesson& lesson, bool gives_answers) {
  std::string html =
      fmt::format("{3}{0}</title>\n<style>{1}</style>\n<h1>{0}{2}</h1>\n", html_escaped(lesson.title),
                  kHandoutStyle, gives_answers ? ", with answers" : "", kHandoutStart);
  for (size_t i = 0; i < lesson.steps.size(); ++i) {
    const LessonStep& step = lesson.steps[i];
    html +=
        fmt::format("<section>\n<img src=\"{0}\" alt=\"Slide {1}\">\n<div>\n<h2>{1}. {2}</h2>\n<p>{3}</p>\n",
                    slide_name(i, false), i + 1, html_escaped(step.title), html_prose(step.text));
    if (!step.question.empty())
      html += fmt::format("<p class=\"question\">{}</p>\n", html_prose(step.question));
    if (gives_answers && !step.answer.empty()) {
      html += fmt::format("<p class=\"answer\">{}</p>\n", html_prose(step.answer));
    } else if (!step.question.empty()) {
      html += "<hr><hr><hr>\n";
    }
    html += "</div>\n</section>\n";
  }
  return html;
}

/// An earlier run may have written answers or further steps, which would be handed out with these.
void remove_other_slides(const fs::path& folder, const std::vector<Output>& written) {
  for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(folder), {})) {
    if (is_slide_name(file.filename().string()) && std::ranges::count(written, file, &Output::path) == 0 &&
        kind_of_file(file) == kPictureKind && read_png_scene(file))
      fs::remove(file);
  }
}

}  // namespace

void run_slides(const Invocation& invocation) {
  const Lesson& lesson = invocation.lesson.value();
  const fs::path folder = invocation.request.picture, handout = folder / "handout.html";
  const auto has_answer_slide = [&](size_t step) {
    return invocation.gives_answers && !lesson.steps[step].answer.empty();
  };
  const IfTaken if_taken = invocation.request.if_taken;
  std::vector<Output> outputs{{handout, kHandoutKind}};
  for (size_t step = 0; step < lesson.steps.size(); ++step) {
    if (const std::optional<FileMismatch>& mismatch = lesson.steps[step].mismatch;
        mismatch && mismatch->is_missing)
      throw Error(mismatch->message);
    outputs.push_back({folder / slide_name(step, false), kPictureKind});
    if (has_answer_slide(step)) outputs.push_back({folder / slide_name(step, true), kPictureKind});
  }
  fs::create_directories(folder);
  OutputCheck check(invocation.request.other_inputs, if_taken);
  for (const Output& output : outputs) check.add(output);

  Engine engine(invocation.backend);
  const LoadResources resources = load_resources_for(invocation);
  LoadedModel loaded;
  for (size_t step = 0; step < lesson.steps.size(); ++step) {
    const Scene& scene = lesson.steps[step].scene;
    const ExportRequest request{.picture = folder / slide_name(step, false),
                                .if_taken = if_taken,
                                .slide = Slide{&lesson, step},
                                .slide_size = invocation.slide_size.value()};
    const Exported exported = with_progress([&](Progress& progress) {
      if (scene.is_cloud()) loaded = load_model(scene, loaded, resources, progress);
      const ModelPtr model = scene.is_cloud() ? loaded.model : nullptr;
      Exported done = export_scene(engine, scene, model, request.picture_size(scene, model), request,
                                   run_right_here, progress);
      // The answer's slide uses the same run of the race, so that only the words change.
      if (has_answer_slide(step)) {
        save_picture(
            composed_slide(done.shot, {&lesson, step, true}, request.slide_size, run_right_here, progress),
            &done.shot.scene, model.get(), {folder / slide_name(step, true), if_taken});
      }
      return done;
    });
    for (const std::string& warning : exported.warnings) print_message(warning);
  }
  write_text({handout, if_taken}, handout_of(lesson, invocation.gives_answers));
  remove_other_slides(folder, outputs);
  fmt::print("{} slides and handout.html are in {}\n", outputs.size() - 1, folder.string());
}

}  // namespace pixelrace
