#include "app/io/files/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <optional>

#include "cuda/base/error.hpp"
#include "cuda/os/part_file.hpp"

namespace pixelrace {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(const fs::path& path, std::string_view cause) {
  throw Error(fmt::format("{}: cannot write it: {}", path.string(), cause));
}

std::optional<struct stat> status_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) return status;
  check_system_call(errno == ENOENT);
  return std::nullopt;
}

/// A link stays, and what it points to is written, whether that exists or not.
fs::path target_of(const fs::path& path) {
  fs::path target = fs::absolute(path);
  while (fs::is_symlink(target)) target = target.parent_path() / fs::read_symlink(target);
  return target;
}

/// Pipes and devices, which a rename would replace rather than write to.
bool is_stream(const struct stat& status) { return !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode); }

void check_replaceable(const fs::path& path, const struct stat& status) {
  if (S_ISDIR(status.st_mode)) fail_to_write(path, "it is a folder");
  // A rename would not ask, and to root no file is closed.
  if ((status.st_mode & 0222) == 0) fail_to_write(path, "it is read-only");
  check_system_call(access(path.c_str(), W_OK) == 0);
}

/// The one rule for every output. `kind` is that of the new file.
void check_own_kind(const fs::path& path, const struct stat& earlier, const std::optional<FileKind>& kind) {
  if (earlier.st_size == 0 || (kind && kind_of_file(path) == kind)) return;
  const std::string cause = !kind || kind == kPointCloudKind ? "a file of this name exists"
                                                             : "the file of this name is not " + kind->name;
  throw UsageError(
      fmt::format("{}: {}; choose another name, or give --overwrite to replace it", path.string(), cause));
}

class DescriptorBuffer final : public std::streambuf {
 public:
  DescriptorBuffer(int descriptor, const Destination& to) : descriptor_(descriptor), to_(to), room_(1 << 18) {
    setp(room_.data(), room_.data() + room_.size());
  }

 private:
  int sync() override {
    if (to_.progress != nullptr) to_.progress->check();
    for (const char* at = pbase(); at < pptr();) {
      const ssize_t written = write(descriptor_, at, pptr() - at);
      check_system_call(written >= 0);
      at += written;
    }
    setp(pbase(), epptr());
    return 0;
  }

  int_type overflow(int_type letter) override {
    sync();
    return sputc(traits_type::to_char_type(letter));
  }

  pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode /*mode*/) override {
    sync();
    const off_t place = lseek(descriptor_, offset,
                              from == std::ios::beg   ? SEEK_SET
                              : from == std::ios::cur ? SEEK_CUR
                                                      : SEEK_END);
    if (place < 0 && errno == ESPIPE) fail_to_write(to_.path, "this format needs a file, and not a pipe");
    check_system_call(place >= 0);
    return place;
  }

  pos_type seekpos(pos_type place, std::ios::openmode mode) override {
    return seekoff(place, std::ios::beg, mode);
  }

  int descriptor_;
  const Destination& to_;
  std::vector<char> room_;
};

void fill(int descriptor, const Destination& to, const std::function<void(std::ostream&)>& write) {
  DescriptorBuffer buffer(descriptor, to);
  std::ostream stream(&buffer);
  stream.exceptions(std::ios::badbit | std::ios::failbit);
  write(stream);
  buffer.pubsync();
}

fs::path write_numbered(const Destination& to, const std::function<void(std::ostream&)>& write) {
  PartFile part(fs::absolute(to.path).parent_path());
  fill(part.descriptor(), to, write);
  part.close();
  while (true) {
    if (fs::path name = next_free_name(to.path); part.take_free_name(name)) return name;
  }
}

void write_named(const Destination& to, const std::function<void(std::ostream&)>& write) {
  const auto earlier = status_of(to.path);
  if (earlier && is_stream(*earlier)) {
    const File stream(open(to.path.c_str(), O_WRONLY | O_CLOEXEC));
    check_system_call(stream.is_open());
    return fill(stream.number(), to, write);
  }
  if (earlier) check_replaceable(to.path, *earlier);
  const fs::path target = target_of(to.path);
  PartFile part(target.parent_path());
  fill(part.descriptor(), to, write);
  if (earlier) fchmod(part.descriptor(), earlier->st_mode & 07777);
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
    if (struct stat status{}; stat(input.c_str(), &status) == 0)
      read_.emplace(status.st_dev, status.st_ino, "");
  }
}

void OutputCheck::add(const Output& output) try { add_file(output); } catch (const std::system_error& error) {
  fail_to_write(output.path, error.code().message());
}

void OutputCheck::add_file(const Output& output) {
  const fs::path& path = output.path;
  const auto status = status_of(path);
  if (status && read_.contains({status->st_dev, status->st_ino, ""}))
    throw UsageError(path.string() + ": this is also an input; choose another name");
  if (status && is_stream(*status)) return;  // any number of outputs may share one
  if (status) check_replaceable(path, *status);
  const fs::path target = target_of(path);
  const auto folder = status_of(target.parent_path());
  if (!folder) fail_to_write(path, "there is no folder " + target.parent_path().string());
  if (tried_folders_.insert(target.parent_path()).second) const PartFile trial(target.parent_path());
  const Identity identity = status ? Identity(status->st_dev, status->st_ino, "")
                                   : Identity(folder->st_dev, folder->st_ino, target.filename());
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
