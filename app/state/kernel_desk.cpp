#include "app/state/kernel_desk.hpp"

#include <algorithm>

#include "app/scene/kernel_file.hpp"
#include "cuda/kernels/depth/sources.hpp"
#include "render/lab/stepping.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {
namespace fs = std::filesystem;
namespace {

auto launch_of(const OwnKernel& k) { return std::tie(k.grid, k.block, k.arguments, k.entry, k.shared_bytes); }

bool studies_the_same(const Scene& a, const Scene& b) {
  const DepthTest test = a.studied_test();
  return test == b.studied_test() && text_of(a, test) == text_of(b, test) &&
         launch_of(a.kernel) == launch_of(b.kernel);
}

bool steps_the_same(const Scene& a, const Scene& b) {
  return studies_the_same(a, b) && a.lab.stepping == b.lab.stepping && a.lab.depths == b.lab.depths &&
         a.lab.schedule == b.lab.schedule;
}

}  // namespace

KernelDesk::KernelDesk(Workbench& bench, LabResults& lab, fs::path unsaved_folder, std::function<void()> wake)
    : bench_(bench), lab_(lab), folder_(std::move(unsaved_folder)), wake_(std::move(wake)) {
  for (size_t test = 0; test < kBuiltInTests; ++test)
    sheets_[test].buffer = TextBuffer(source_of(static_cast<DepthTest>(test)));
}

bool KernelDesk::is_edited() {
  return sheet().buffer.text() != text_of(bench_.scene, bench_.scene.studied_test());
}

bool KernelDesk::is_safe(const std::string& text) const {
  for (size_t test = 0; test < kBuiltInTests; ++test) {
    if (text == source_of(static_cast<DepthTest>(test))) return true;
  }
  return text.empty() || bench_.has_stored_kernel(text);
}

void KernelDesk::keep(Sheet& sheet) {
  const std::string& text = sheet.buffer.text();
  if (is_safe(text) || text == sheet.kept_text) return;
  if (folder_.empty()) throw Error("there is no home folder to keep the unsaved kernel in");
  fs::create_directories(folder_);
  sheet.kept_as = write_text(
      sheet.kept_as.empty() ? Destination(folder_ / "kernel.cu", IfTaken::kNextNumber) : sheet.kept_as, text);
  sheet.kept_text = text;
}

void KernelDesk::retire(Sheet& sheet) {
  if (!is_safe(sheet.buffer.text()) && bench_.notices.attempt([&] { keep(sheet); })) {
    bench_.mark_stored_kernel(sheet.kept_text);
    bench_.preferences.remember(sheet.kept_as);
    bench_.notices.info("The kernel that was in the editor is kept as " + sheet.kept_as.string());
  }
  sheet.kept_as.clear(), sheet.kept_text.clear();
  sheet.checked.reset();
}

std::vector<fs::path> KernelDesk::keep_all() {
  std::vector<fs::path> files;
  for (Sheet& each : sheets_) {
    keep(each);
    if (!is_safe(each.buffer.text())) files.push_back(each.kept_as);
  }
  return files;
}

OwnKernel KernelDesk::kernel_of_sheet() {
  OwnKernel kernel = &sheet() == &own_sheet() ? bench_.scene.kernel : OwnKernel{.is_trusted = true};
  kernel.text = sheet().buffer.text();
  if (kernel.text.empty()) throw Error("the editor is empty, so there is no kernel to run");
  return kernel;
}

void KernelDesk::adopt(OwnKernel kernel) {
  if (Sheet& edited = sheet(); &edited != &own_sheet()) {
    retire(own_sheet());
    own_sheet() = std::exchange(edited, {TextBuffer(source_of(bench_.scene.depth_test))});
  }
  if (own_sheet().checked_text != kernel.text) own_sheet().checked.reset();
  use_kernel(bench_.scene, kernel);
  known_text_ = std::move(kernel.text);
}

void KernelDesk::run() {
  if (&sheet() != &own_sheet() && !is_edited()) return;
  adopt(kernel_of_sheet());
  lab_.kernel_failure.reset();
  // Before it runs, in case it takes the driver down after all.
  keep(own_sheet());
}

void KernelDesk::set_task(bool has_task) {
  if (has_task == bench_.scene.kernel.has_task()) return;
  OwnKernel kernel = kernel_of_sheet();
  kernel.grid = has_task ? "" : "1";
  if (kernel.block.empty()) kernel.block = "32";
  adopt(kernel);
  own_sheet().checked.reset();
}

void KernelDesk::check(bool shows_witness) {
  if (bench_.scene.lab.panel == LabPanel::kSource) run();
  sheet().checked.reset();
  checked_scene_ = bench_.scene, shows_witness_ = shows_witness;
  check_.start([scene = bench_.scene](Progress& progress) { return check_kernel(scene, progress); });
}

void KernelDesk::finish_check() {
  Scene& scene = bench_.scene;
  if (!studies_the_same(scene, checked_scene_)) {
    check_.drop();
    if (launch_of(scene.kernel) != launch_of(checked_scene_.kernel)) own_sheet().checked.reset();
  }
  try {
    std::optional<Checked> checked = check_.poll();
    if (!checked) return;
    if (shows_witness_ && checked->witness) show_witness(scene, *checked->witness);
    sheet().checked = std::move(checked);
    sheet().checked_text = text_of(scene, scene.studied_test());
  } catch (const Cancelled&) {
    return;
  }
}

fs::path KernelDesk::own_file() const {
  const fs::path file = bench_.scene.kernel.file;
  return bench_.scene.studied_test() == kOwnTest && file.parent_path() != folder_ ? file : fs::path();
}

void KernelDesk::save(const Destination& to) {
  OwnKernel kernel = kernel_of_sheet();
  const fs::path file = fs::absolute(write_text(to, kernel.text));
  kernel.file = file.string(), kernel.name = file.filename().string();
  watched_text_ = kernel.text;
  bench_.mark_stored_kernel(kernel.text);
  adopt(kernel);
  std::error_code ignored;
  if (own_sheet().kept_as != file) fs::remove(own_sheet().kept_as, ignored);
  own_sheet().kept_as.clear(), own_sheet().kept_text.clear();
  bench_.preferences.remember(file);
  bench_.notices.info("Saved " + file.string());
}

void KernelDesk::follow_scene() {
  const std::string& text = bench_.scene.kernel.text;
  if (text == known_text_) return;
  known_text_ = text;
  TextBuffer& buffer = own_sheet().buffer;
  if (buffer.text() == text) return;
  retire(own_sheet());
  // Undo in the editor must not bring a stranger's text back under the user's trust.
  if (buffer.text().empty() || !watch_ || watch_->file() != bench_.scene.kernel.file) {
    buffer = TextBuffer(text);
  } else {
    buffer.replace_all(text);
  }
}

void KernelDesk::follow_file() {
  OwnKernel& kernel = bench_.scene.kernel;
  if (kernel.file.empty()) return watch_.reset();
  if (!watch_ || watch_->file().native() != kernel.file) {
    watch_.emplace(kernel.file, wake_);
    watched_text_ = kernel.text;
  }
  // An editor may empty the file, or move it away, on its way to saving it.
  if (std::error_code error; !watch_->take_change() || fs::file_size(kernel.file, error) == 0 || error)
    return;
  OwnKernel saved = kernel;
  saved.text = read_kernel(kernel.file).text;
  if (std::exchange(watched_text_, saved.text) == saved.text) return;
  bench_.mark_stored_kernel(saved.text);
  use_kernel(bench_.scene, saved);
}

void KernelDesk::keep_when_idle() {
  uint64_t revisions = 0;
  for (const Sheet& each : sheets_) revisions += each.buffer.revision();
  if (std::exchange(revisions_, revisions) != revisions && !keep_at_)
    keep_at_ = Clock::now() + std::chrono::seconds(1);
  if (!keep_at_ || Clock::now() < *keep_at_) return;
  keep_at_.reset();
  keep_all();
}

void KernelDesk::start_steps(bool to_the_end) {
  stepped_scene_ = bench_.scene;
  steps_.start([scene = bench_.scene, to_the_end](Progress& progress) {
    return Stepped{step_through(scene, progress, to_the_end), to_the_end};
  });
}

void KernelDesk::step_to_the_end() { start_steps(true); }

void KernelDesk::update_steps() {
  Scene& scene = bench_.scene;
  if (!scene.is_cloud() || scene.lab.panel != LabPanel::kStepper) {
    steps_.drop();
    stepped_scene_.reset();
    return lab_.steps.reset();
  }
  if (stepped_scene_ && !studies_the_same(scene, *stepped_scene_)) lab_.steps.reset();
  const bool starts = !stepped_scene_ || !steps_the_same(scene, *stepped_scene_);
  if (starts) start_steps(false);
  const std::string_view text = text_of(scene, scene.studied_test());
  try {
    std::optional<Stepped> stepped = steps_.poll(std::chrono::milliseconds(starts ? 30 : 0));
    if (!stepped) return;
    if (stepped->went_to_the_end) set_moves(scene.lab, stepped->story.witness.moves);
    lab_.steps = {TextBuffer(text), std::move(stepped->story)};
  } catch (const Error& error) {
    lab_.steps = {TextBuffer(text), {}, error.what()};
  }
  stepped_scene_ = scene;
}

void KernelDesk::update() {
  const Scene& scene = bench_.scene;
  has_focus = has_focus && scene.is_cloud() && scene.lab.panel == LabPanel::kSource;
  for (const auto part : {&KernelDesk::follow_scene, &KernelDesk::follow_file, &KernelDesk::follow_scene,
                          &KernelDesk::keep_when_idle, &KernelDesk::finish_check, &KernelDesk::update_steps})
    bench_.notices.attempt([&] { (this->*part)(); });
}

bool KernelDesk::stop_work() {
  check_.drop(), steps_.drop();
  return check_.is_quiet() && steps_.is_quiet();
}

}  // namespace pixelrace
