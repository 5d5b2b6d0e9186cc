#include "app/io/files/output_file.hpp"

#include <fmt/format.h>

#include <optional>

#include "cuda/base/error.hpp"
#include "cuda/os/part_file.hpp"

namespace pixelrace {
namespace {

[[noreturn]] void fail_to_write(const fs::path& path, std::string_view cause) {
  throw Error(fmt::format("{}: cannot write it: {}", path.string(), cause));
}

/// A link stays, and what it points to is written, whether that exists or not.
fs::path target_of(const fs::path& path) {
  fs::path target = fs::absolute(path);
  while (fs::is_symlink(target)) target = target.parent_path() / fs::read_symlink(target);
  return target;
}

/// Pipes and devices, which a rename would replace rather than write to.
bool is_stream(const FileStatus& status) { return !status.is_regular && !status.is_folder; }

void check_replaceable(const fs::path& path, const FileStatus& status) {
  if (status.is_folder) fail_to_write(path, "it is a folder");
  // A rename would not ask, and to root no file is closed.
  if ((status.permissions & fs::perms{0222}) == fs::perms::none) fail_to_write(path, "it is read-only");
  require_write_access(path);
}

/// The one rule for every output. `kind` is that of the new file.
void check_own_kind(const fs::path& path, const FileStatus& earlier, const std::optional<FileKind>& kind) {
  if (earlier.size == 0 || (kind && kind_of_file(path) == kind)) return;
  const std::string cause = !kind || kind == kPointCloudKind ? "a file of this name exists"
                                                             : "the file of this name is not " + kind->name;
  throw UsageError(
      fmt::format("{}: {}; choose another name, or give --overwrite to replace it", path.string(), cause));
}

class FileBuffer final : public std::streambuf {
 public:
  FileBuffer(const File& file, const Destination& to) : file_(file), to_(to), room_(1 << 18) {
    setp(room_.data(), room_.data() + room_.size());
  }

 private:
  int sync() override {
    if (to_.progress != nullptr) to_.progress->check();
    file_.write({pbase(), pptr()});
    setp(pbase(), epptr());
    return 0;
  }

  int_type overflow(int_type letter) override {
    sync();
    return sputc(traits_type::to_char_type(letter));
  }

  pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode /*mode*/) override {
    sync();
    try {
      return file_.seek(offset, from);
    } catch (const std::system_error& error) {
      if (error.code() != std::errc::invalid_seek) throw;
      fail_to_write(to_.path, "this format needs a file, and not a pipe");
    }
  }

  pos_type seekpos(pos_type place, std::ios::openmode mode) override {
    return seekoff(place, std::ios::beg, mode);
  }

  const File& file_;
  const Destination& to_;
  std::vector<char> room_;
};

void fill(const File& file, const Destination& to, const std::function<void(std::ostream&)>& write) {
  FileBuffer buffer(file, to);
  std::ostream stream(&buffer);
  stream.exceptions(std::ios::badbit | std::ios::failbit);
  write(stream);
  buffer.pubsync();
}

fs::path write_numbered(const Destination& to, const std::function<void(std::ostream&)>& write) {
  PartFile part(fs::absolute(to.path).parent_path());
  fill(part.file(), to, write);
  part.close();
  while (true) {
    if (fs::path name = next_free_name(to.path); part.take_free_name(name)) return name;
  }
}

void write_named(const Destination& to, const std::function<void(std::ostream&)>& write) {
  const auto earlier = status_of(to.path);
  if (earlier && is_stream(*earlier)) return fill(File::open_to_write(to.path), to, write);
  if (earlier) check_replaceable(to.path, *earlier);
  const fs::path target = target_of(to.path);
  PartFile part(target.parent_path());
  fill(part.file(), to, write);
  if (earlier) part.file().set_permissions(earlier->permissions);
  part.close();
  // Another program may have taken the name during the writing.
  if (const auto now = status_of(to.path); now && to.if_taken == IfTaken::kReplaceOwnKind)
    check_own_kind(to.path, *now, kind_of_file(part.closed_name()));
  if (to.if_taken != IfTaken::kFail) return part.replace(target);
  if (!part.take_free_name(target)) fail_to_write(to.path, "another file has this name by now");
}

}  // namespace

OutputCheck::OutputCheck(const std::vector<fs::path>& inputs, IfTaken if_taken) : if_taken_(if_taken) {
  for (const fs::path& input : inputs) {
    if (std::error_code is_unreadable; !fs::exists(input, is_unreadable)) continue;
    if (const auto status = status_of(input)) read_.emplace(status->device, status->inode, "");
  }
}

void OutputCheck::add(const Output& output) try { add_file(output); } catch (const std::system_error& error) {
  fail_to_write(output.path, error.code().message());
}

void OutputCheck::add_file(const Output& output) {
  const fs::path& path = output.path;
  const auto status = status_of(path);
  if (status && read_.contains({status->device, status->inode, ""}))
    throw UsageError(path.string() + ": this is also an input; choose another name");
  if (status && is_stream(*status)) return;  // any number of outputs may share one
  if (status) check_replaceable(path, *status);
  const fs::path target = target_of(path);
  const auto folder = status_of(target.parent_path());
  if (!folder) fail_to_write(path, "there is no folder " + target.parent_path().string());
  if (tried_folders_.insert(target.parent_path()).second) const PartFile trial(target.parent_path());
  const Identity identity = status ? Identity(status->device, status->inode, "")
                                   : Identity(folder->device, folder->inode, target.filename());
  if (const auto [other, is_new] = written_.emplace(identity, path); !is_new) {
    throw UsageError(fmt::format("{} and {} are one file; two outputs need different names",
                                 other->second.string(), path.string()));
  }
  if (status && if_taken_ == IfTaken::kReplaceOwnKind) check_own_kind(path, *status, output.kind);
}

fs::path write_file(const Destination& to, const std::function<void(std::ostream&)>& write) {
  try {
    if (to.if_taken == IfTaken::kNextNumber) return write_numbered(to, write);
    write_named(to, write);
    return to.path;
  } catch (const std::system_error& error) {
    fail_to_write(to.path, error.code().message());
  }
}

fs::path write_text(const Destination& to, std::string_view text) {
  return write_file(to, [text](std::ostream& out) { out << text; });
}

fs::path next_free_name(const fs::path& file) {
  for (int number = 1;; ++number) {
    fs::path name = file.parent_path() /
                    fmt::format("{}-{:03}{}", file.stem().string(), number, file.extension().string());
    if (std::error_code ignored; !fs::exists(fs::symlink_status(name, ignored))) return name;
  }
}

}  // namespace pixelrace
