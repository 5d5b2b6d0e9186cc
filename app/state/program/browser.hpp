#pragma once

#include "app/kernel/text_buffer.hpp"
#include "app/state/job.hpp"
#include "cuda/os/file.hpp"
#include "render/buffers/array_picture.hpp"

namespace pixelrace {

/// What the window shows of a recording: a moment, an array, and perhaps a finding. Until the user chooses,
/// it follows the run, and then its first finding.
class RecordingBrowser {
 public:
  /// The array that the user has chosen stays, by its name, and so do their corrections.
  void show(std::shared_ptr<const emu::Recording> recording);
  void close();
  /// Gives null if there is none. Whoever reads it holds its lock, and meanwhile chooses nothing.
  const emu::Recording* recording() const { return recording_.get(); }

  size_t moment() const { return moment_; }
  /// Goes to the nearest moment at which the array is kept. Choosing the last one follows the run again.
  void choose_moment(size_t moment) { move_to(moment, 0); }
  /// Goes to the next such moment, forwards for 1 and back for -1.
  void step(int direction) {
    move_to(std::max<int64_t>(static_cast<int64_t>(moment_) + direction, 0), direction);
  }

  const std::vector<ArrayName>& arrays() const { return arrays_; }
  /// Gives null if there is none yet.
  const ArrayName* array() const;
  void choose_array(const std::string& name);
  /// This is the array at the moment, even if its picture has yet to be painted.
  const RecordedView& view() const { return view_; }
  /// This needs the recording's lock.
  const emu::ArrayLayout& layout_of(const ArrayName& array) const;
  bool is_corrected() const { return corrections_.contains(name_); }
  /// With no layout, it is inferred again.
  void correct(std::optional<emu::ArrayLayout> layout);

  std::optional<size_t> finding() const { return finding_; }
  /// Goes to its moment, its array and its line, and paints the other faults faintly.
  void choose_finding(std::optional<size_t> number);

  /// A line of one of the program's files.
  struct SourceLine {
    emu::SourcePtr source;
    int line = 0;

    const emu::SourceFile& file() const { return source->files[emu::file_of(line)]; }
  };
  const std::optional<SourceLine>& line() const { return line_; }
  /// Gives the text of that line's file.
  TextBuffer& text() { return text_; }
  void choose_line(std::optional<SourceLine> line);

  /// An element that the user points at.
  struct Pointed {
    size_t offset = 0;
    emu::Writers writers;
    /// This is the moment that wrote it or, if none has, the one on show.
    emu::RecordedMoment moment;
  };
  /// Gives null unless an element is pointed at.
  const Pointed* pointed() const { return pointed_ ? &*pointed_ : nullptr; }
  void point_at(std::optional<size_t> offset);

  /// Gives null until one is painted, or if there is none. problem() may then say why.
  const std::shared_ptr<const ArrayPicture>& picture() const { return picture_; }
  const std::string& problem() const { return problem_; }
  /// Gives the sides of the blocks that last wrote the array, if their threads stand on its elements one for
  /// one.
  /// A launch in one dimension has 0 for the second.
  std::optional<std::pair<int, int>> block() const { return block_; }
  const std::vector<std::string>& omissions() const { return omissions_; }
  /// Gives the program's files, if there are more than at the last call.
  std::set<fs::path> take_new_files();

  void update();
  bool is_painting() const { return painting_.is_running() || is_stale_; }
  bool stop_work();

  bool paints_faults = true;

 private:
  void move_to(size_t moment, int direction);
  /// These need the recording's lock.
  void go_to(size_t finding);
  void choose_by_itself();
  void look();

  std::shared_ptr<const emu::Recording> recording_;
  uint64_t revision_ = 0;
  bool follows_the_run_ = true, has_chosen_ = false, has_chosen_an_array_ = false, is_stale_ = false,
       painted_faults_ = true;
  size_t moment_ = 0;
  std::vector<ArrayName> arrays_;
  std::string name_;
  std::map<std::string, emu::ArrayLayout> corrections_;
  std::optional<size_t> finding_;
  std::optional<SourceLine> line_;
  TextBuffer text_;
  std::optional<Pointed> pointed_;
  RecordedView view_, painted_view_;
  std::optional<std::pair<int, int>> block_;
  std::vector<std::string> omissions_;
  emu::SourcePtr latest_source_, taken_source_;
  std::shared_ptr<const ArrayPicture> picture_;
  std::string problem_;
  LatestJob<std::shared_ptr<const ArrayPicture>> painting_;
};

}  // namespace pixelrace
