#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "app/export/exporter.hpp"
#include "app/export/handout.hpp"
#include "app/state/model_source.hpp"

namespace pixelrace {
namespace fs = std::filesystem;

void run_slides(const Invocation& invocation) {
  const Lesson& lesson = invocation.lesson.value();
  const fs::path folder = invocation.request.picture, handout = folder / "handout.html";
  const auto has_answer_slide = [&](size_t step) {
    return invocation.gives_answers && !lesson.steps[step].answer.empty();
  };
  std::vector<fs::path> outputs{handout};
  for (size_t step = 0; step < lesson.steps.size(); ++step) {
    if (const std::optional<Doubt>& doubt = lesson.steps[step].doubt; doubt && doubt->is_missing)
      throw Error(doubt->message);
    outputs.push_back(folder / slide_name(step, false));
    if (has_answer_slide(step)) outputs.push_back(folder / slide_name(step, true));
  }
  fs::create_directories(folder);
  check_outputs(outputs, invocation.request.other_inputs);

  Engine engine(invocation.backend);
  const LoadMeans means = means_for(invocation);
  Loaded loaded;
  for (size_t step = 0; step < lesson.steps.size(); ++step) {
    const Scene& scene = lesson.steps[step].scene;
    const ExportRequest request{.picture = folder / slide_name(step, false),
                                .slide = Slide{&lesson, step},
                                .slide_size = invocation.slide_size.value()};
    const Exported exported = with_progress([&](Progress& progress) {
      if (scene.is_cloud()) loaded = load_model(scene, loaded, means, progress);
      const ModelPtr model = scene.is_cloud() ? loaded.model : nullptr;
      Exported done = export_scene(engine, scene, model, request.picture_size(scene, model), request,
                                   run_right_here, progress);
      // From the same run of the race, so that only the words change.
      if (has_answer_slide(step)) {
        save_picture(
            composed_slide(done.shot, {&lesson, step, true}, request.slide_size, run_right_here, progress),
            &done.shot.scene, folder / slide_name(step, true));
      }
      return done;
    });
    for (const std::string& warning : exported.warnings) print_message(warning);
  }
  write_text(handout, handout_of(lesson, invocation.gives_answers));
  fmt::print("{} slides and handout.html are in {}\n", outputs.size() - 1, folder.string());
}

}  // namespace pixelrace
