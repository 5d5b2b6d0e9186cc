#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "app/export/exporter.hpp"
#include "app/export/handout.hpp"
#include "app/io/images/png.hpp"
#include "app/state/model_source.hpp"

namespace pixelrace {
namespace fs = std::filesystem;
namespace {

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
  const LoadResources resources = means_for(invocation);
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
      // From the same run of the race, so that only the words change.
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
