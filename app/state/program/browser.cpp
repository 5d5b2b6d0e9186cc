#include "app/state/program/browser.hpp"

#include "cuda/os/memory.hpp"

namespace pixelrace {
namespace {

/// A few of the launch's writes are enough to tell.
std::optional<std::pair<int, int>> block_on(const RecordedView& view, const emu::Launch& shape,
                                            std::span<const emu::AccessRun> writes) {
  const auto [across, down, deep] = shape.block.sides;
  const bool is_flat = down == 1 && shape.grid.sides[1] == 1;
  size_t standing = 0;
  for (size_t at = 0; at < writes.size(); at += writes.size() / 64 | 1) {
    const emu::AccessRun& run = writes[at];
    if (run.offset - view.array.offset >= view.array.bytes) continue;
    const uint32_t thread = run.thread + run.count - 1;
    const auto [x, y] = view.place_of(static_cast<int64_t>(run.offset_at(run.count - 1)));
    if (is_flat ? y * static_cast<int64_t>(view.width()) + x != thread
                : x != shape.coordinate(thread, 0) || y != shape.coordinate(thread, 1))
      return std::nullopt;
    ++standing;
  }
  if (standing == 0 || deep > 1) return std::nullopt;
  return std::pair(static_cast<int>(across), is_flat ? 0 : static_cast<int>(down));
}

}  // namespace

void RecordingBrowser::show(std::shared_ptr<const emu::Recording> recording) {
  painting_.cancel();
  recording_ = std::move(recording);
  revision_ = moment_ = 0;
  follows_the_run_ = true;
  has_chosen_ = is_stale_ = false;
  arrays_.clear();
  omissions_.clear();
  problem_.clear();
  finding_.reset();
  line_.reset();
  pointed_.reset();
  block_.reset();
  view_ = painted_view_ = {};
  picture_ = nullptr;
  trim_heaps();
}

void RecordingBrowser::close() {
  show(nullptr);
  name_.clear();
  corrections_.clear();
  has_chosen_an_array_ = false;
}

const ArrayName* RecordingBrowser::array() const {
  const auto found = std::ranges::find(arrays_, name_, &ArrayName::name);
  return found == arrays_.end() ? nullptr : &*found;
}

const emu::ArrayLayout& RecordingBrowser::layout_of(const ArrayName& array) const {
  const auto corrected = corrections_.find(array.name);
  return corrected != corrections_.end() ? corrected->second
                                         : recording_->buffers[array.buffer].arrays[array.array].layout;
}

void RecordingBrowser::move_to(size_t moment, int direction) {
  if (recording_ == nullptr) return;
  std::unique_lock lock(recording_->mutex);
  if (recording_->moments.empty()) return;
  const size_t count = recording_->moments.size();
  const emu::RecordedBuffer* buffer = array() != nullptr ? &recording_->buffers[array()->buffer] : nullptr;
  const auto is_kept = [&](size_t at) {
    const emu::BufferVersion* version =
        buffer != nullptr && !buffer->is_left_out ? buffer->version_at(at) : nullptr;
    return at < count && (version == nullptr || version->contents);
  };
  moment = std::min(moment, count - 1);
  for (size_t distance = 0; distance < count; ++distance) {
    const bool goes_on = direction >= 0 && is_kept(moment + distance);
    if (!goes_on && (direction > 0 || !is_kept(moment - distance))) continue;
    moment_ = goes_on ? moment + distance : moment - distance;
    break;
  }
  follows_the_run_ = moment_ + 1 == recording_->moments.size();
  has_chosen_ = is_stale_ = true;
  const SourceLine line{recording_->moments[moment_].source, recording_->moments[moment_].line};
  choose_line(line.line > 0 ? std::optional(line) : std::nullopt);
}

void RecordingBrowser::choose_array(const std::string& name) {
  name_ = name;
  has_chosen_an_array_ = has_chosen_ = is_stale_ = true;
}

void RecordingBrowser::correct(std::optional<emu::ArrayLayout> layout) {
  corrections_.erase(name_);
  if (layout) corrections_[name_] = *layout;
  choose_array(name_);
}

void RecordingBrowser::choose_finding(std::optional<size_t> number) {
  finding_ = number;
  has_chosen_ = is_stale_ = true;
  if (!number) return;
  const std::lock_guard lock(recording_->mutex);
  go_to(*number);
}

void RecordingBrowser::go_to(size_t finding) {
  const emu::RecordedFinding& found = recording_->findings.at(finding);
  finding_ = finding;
  moment_ = found.moment;
  follows_the_run_ = false;
  for (const ArrayName& each : arrays_) {
    if (each.buffer == found.buffer &&
        (each.array == 0 || recording_->buffers[each.buffer].arrays[each.array].offset <= found.offset))
      name_ = each.name;
  }
  const auto place =
      std::ranges::find_if(found.finding.places, [](const emu::Place& each) { return each.line > 0; });
  if (place != found.finding.places.end()) choose_line(SourceLine{found.source, place->line});
}

void RecordingBrowser::choose_line(std::optional<SourceLine> line) {
  line_ = std::move(line);
  if (line_ && text_.text() != line_->file().text) text_ = TextBuffer(line_->file().text);
}

void RecordingBrowser::point_at(std::optional<size_t> offset) {
  if (!offset || array() == nullptr) return pointed_.reset();
  if (pointed_ && pointed_->offset == offset) return;
  const std::lock_guard lock(recording_->mutex);
  pointed_ = {*offset,
              recording_->writers_of(array()->buffer, moment_, *offset, view_.layout().element_bytes())};
  pointed_->moment = recording_->moments[pointed_->writers.moment.value_or(moment_)];
}

std::set<fs::path> RecordingBrowser::take_new_files() {
  std::set<fs::path> files;
  if (std::exchange(taken_source_, latest_source_) == latest_source_) return files;
  for (const emu::SourceFile& file : std::span(latest_source_->files).subspan(1)) files.insert(file.name);
  return files;
}

void RecordingBrowser::choose_by_itself() {
  const emu::Recording& recording = *recording_;
  if (follows_the_run_) moment_ = recording.moments.size() - 1;
  if (!has_chosen_ && !finding_ && !recording.findings.empty()) go_to(recording.findings.begin()->first);
  if (array() != nullptr && (has_chosen_an_array_ || (finding_ && recording.findings.at(*finding_).buffer)))
    return;
  // It shows what the latest launch has written or, failing that, the latest copy.
  constexpr size_t kMomentsToLookBack = 100;
  std::optional<size_t> buffer;
  for (size_t back = 0; back <= std::min(moment_, kMomentsToLookBack); ++back) {
    const emu::RecordedMoment& each = recording.moments[moment_ - back];
    const bool is_a_launch = each.kind == emu::RecordedMoment::Kind::kLaunch;
    if (each.written && (!buffer || is_a_launch || back == 0)) buffer = each.written;
    if (each.written && (is_a_launch || (back == 0 && !follows_the_run_))) break;
  }
  const auto found = std::ranges::find(arrays_, buffer, &ArrayName::buffer);
  if (found != arrays_.end() && (!has_chosen_an_array_ || has_chosen_)) name_ = found->name;
}

void RecordingBrowser::look() {
  const emu::Recording& recording = *recording_;
  pointed_.reset();
  block_.reset();
  view_ = {};
  if (array() == nullptr) return;
  view_ = view_of(recording, *array(), moment_);
  view_.array.layout = layout_of(*array());
  if (const std::string_view kind = finding_ ? recording.findings.at(*finding_).finding.kind : "";
      finding_ && recording.findings.at(*finding_).buffer) {
    view_.selected = kind == "race"     ? emu::mark_of_race(*finding_)
                     : kind == "memory" ? 0
                                        : emu::kAnyUnwritten;
    view_.selects_wild = kind == "memory";
  }
  view_.has_faults = paints_faults;
  const emu::RecordedBuffer& buffer = recording.buffers[array()->buffer];
  const emu::BufferVersion* version = buffer.version_at(moment_);
  if (!view_.contents)
    problem_ = version == nullptr   ? "nothing has used this buffer yet"
               : buffer.is_left_out ? "this buffer is left out, since the recording has no room for it"
                                    : "this moment is left out. The bright ones on the timeline are kept";
  while (version != nullptr && version->writes == nullptr && version != buffer.versions.data()) --version;
  if (version != nullptr && version->writes != nullptr)
    block_ = block_on(view_, recording.moments[version->moment].shape, *version->writes);
}

void RecordingBrowser::update() {
  if (recording_ == nullptr) return;
  try {
    if (const auto painted = painting_.poll()) {
      picture_ = *painted;
      problem_.clear();
    }
  } catch (const Error& error) {
    picture_ = nullptr;
    problem_ = error.what();
  }
  std::unique_lock lock(recording_->mutex);
  is_stale_ = is_stale_ || std::exchange(painted_faults_, paints_faults) != paints_faults ||
              revision_ != recording_->revision;
  // A picture is finished first, so that a fast run or a dragged timeline still shows some.
  if (!is_stale_ || painting_.is_running()) return;
  is_stale_ = false;
  if (recording_->moments.empty()) return;
  if (std::exchange(revision_, recording_->revision) != recording_->revision) {
    arrays_ = arrays_of(*recording_);
    omissions_ = recording_->omissions();
    latest_source_ = recording_->moments.back().source;
  }
  choose_by_itself();
  look();
  lock.unlock();
  if (std::exchange(painted_view_, view_) == view_) return;
  if (!view_.contents) return void(picture_ = nullptr);
  painting_.start([view = view_](Progress& progress) {
    return std::make_shared<const ArrayPicture>(picture_of(view, progress));
  });
}

bool RecordingBrowser::stop_work() {
  painting_.cancel();
  return painting_.all_ended();
}

}  // namespace pixelrace
