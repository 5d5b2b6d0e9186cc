#include "cuda/os/guest.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <random>
#include <sstream>

namespace pixelrace {
namespace {

File opened_to_change(const std::string& path) {
  File file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (!file.is_open()) throw std::system_error(errno, std::generic_category(), path);
  return file;
}

bool waits_for(const File& file, short events, std::chrono::milliseconds patience) {
  pollfd wanted{file.descriptor(), events, 0};
  return poll(&wanted, 1, static_cast<int>(patience.count())) > 0;
}

template <class Move>
bool moves_all(size_t count, const Move& move) {
  for (size_t done = 0; done < count;) {
    const ssize_t moved = move(done, count - done);
    if (moved == 0 || (moved < 0 && errno != EINTR)) return false;
    done += std::max<ssize_t>(moved, 0);
  }
  return true;
}

}  // namespace

std::optional<preload::Request> Connection::receive() const {
  preload::Request request{};
  const bool is_whole = moves_all(sizeof request, [&](size_t done, size_t left) {
    return recv(socket_.descriptor(), reinterpret_cast<char*>(&request) + done, left, 0);
  });
  request.name.back() = 0;
  return is_whole ? std::optional(request) : std::nullopt;
}

void Connection::add(const preload::Command& command, std::string_view text) {
  unsent_.append(reinterpret_cast<const char*>(&command), sizeof command).append(text);
}

void Connection::flush() {
  moves_all(unsent_.size(), [&](size_t done, size_t left) {
    return send(socket_.descriptor(), &unsent_[done], left, MSG_NOSIGNAL);
  });
  unsent_.clear();
}

bool Connection::has_closed(std::chrono::milliseconds patience) const {
  return waits_for(socket_, POLLRDHUP, patience);
}

void Connection::shut_down() const { shutdown(socket_.descriptor(), SHUT_RDWR); }

Listener::Listener()
    : socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)),
      name_(fmt::format("pixelrace-{}-{:x}", getpid(), std::random_device()())) {
  sockaddr_un address{AF_UNIX, {}};
  name_.copy(address.sun_path + 1, name_.size());
  check_system_call(bind(socket_.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) ==
                        0 &&
                    listen(socket_.descriptor(), SOMAXCONN) == 0);
}

std::optional<Connection> Listener::accept(std::chrono::milliseconds patience) const {
  if (!waits_for(socket_, POLLIN, patience)) return std::nullopt;
  File accepted(accept4(socket_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC));
  check_system_call(accepted.is_open());
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(accepted.descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid())
    return std::nullopt;
  return Connection(std::move(accepted), peer.pid);
}

Guest::Guest(int process, const preload::Request& hello)
    : folder_(fmt::format("/proc/{}/", process)),
      memory_(opened_to_change(folder_ + "mem")),
      shared_file_(opened_to_change(fmt::format("{}fd/{}", folder_, hello.words[2]))),
      shared_address_(hello.words[0]),
      shared_bytes_(hello.words[1]) {
  void* mapped = nullptr;
  // The same `ulimit -v` leaves this process less room than the program.
  while ((mapped = mmap(nullptr, shared_bytes_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                        shared_file_.descriptor(), 0)) == MAP_FAILED &&
         shared_bytes_ > 0)
    shared_bytes_ /= 4;
  check_system_call(mapped != MAP_FAILED &&
                    ftruncate(shared_file_.descriptor(), static_cast<off_t>(shared_bytes_)) == 0);
  madvise(mapped, shared_bytes_, MADV_DONTDUMP);
  shared_.reset(static_cast<std::uint8_t*>(mapped),
                [bytes = shared_bytes_](std::uint8_t* start) { munmap(start, bytes); });
}

bool Guest::read(std::uint64_t address, std::span<std::uint8_t> into) const {
  return memory_.read_at(address, {reinterpret_cast<char*>(into.data()), into.size()});
}

bool Guest::write(std::uint64_t address, std::span<const std::uint8_t> from) const {
  // The system forces a write only into private memory.
  if (const std::uint64_t offset = address - shared_address_;
      offset < shared_bytes_ && from.size() <= shared_bytes_ - offset) {
    std::memcpy(shared_.get() + offset, from.data(), from.size());
    return true;
  }
  return moves_all(from.size(), [&](size_t done, size_t left) {
    return pwrite(memory_.descriptor(), &from[done], left, static_cast<off_t>(address + done));
  });
}

bool Guest::write_file(const std::string& own, std::string_view text) const {
  return (std::ofstream(own.starts_with('/') ? own : folder_ + "cwd/" + own) << text << std::flush).good();
}

std::string Guest::text_at(std::uint64_t address) const {
  std::string text;
  std::array<char, 256> piece{};
  while (true) {
    const ssize_t got =
        pread(memory_.descriptor(), piece.data(), piece.size(), static_cast<off_t>(address + text.size()));
    const size_t length = strnlen(piece.data(), std::max<ssize_t>(got, 0));
    text.append(piece.data(), length);
    if (length < piece.size()) return text;
  }
}

std::optional<std::uint64_t> Guest::overrun_block(std::uint64_t address, std::uint64_t bytes) const {
  // Two words stand before each block. The second is its size with them, and three flags.
  constexpr std::uint64_t kHeader = 16, kFlags = 7, kIsMapped = 2, kPage = 4096;
  const auto header_of = [&](std::uint64_t block) {
    std::array<std::uint64_t, 2> words{};
    read(block - kHeader, {reinterpret_cast<std::uint8_t*>(words.data()), kHeader});
    return words;
  };
  if (address % kHeader != 0) return std::nullopt;
  const auto [before, word] = header_of(address);
  const std::uint64_t size = word & ~kFlags,
                      usable = size - ((word & kIsMapped) != 0 ? kHeader : kHeader / 2);
  if (size < 2 * kHeader || size % kHeader != 0 || bytes <= usable) return std::nullopt;
  // A large block has pages of its own.
  constexpr std::uint64_t kSmallestMapped = 128 << 10;
  if ((word & kIsMapped) != 0) {
    const bool is_a_block =
        before == 0 && word % kPage == kIsMapped && address % kPage == kHeader && size >= kSmallestMapped;
    return is_a_block ? std::optional(usable) : std::nullopt;
  }
  // Data may look like a header, so the heap is walked from its start.
  for (const Mapping& mapping : mappings()) {
    if (mapping.path != "[heap]" || address >= mapping.end) continue;
    std::uint64_t block = mapping.begin + kHeader;
    for (std::uint64_t step = kHeader; block < address && step > 0; block += step)
      step = header_of(block)[1] & ~kFlags;
    if (block == address) return usable;
  }
  return std::nullopt;
}

bool Guest::has_touched(std::uint64_t offset, std::uint64_t bytes) const {
  const off_t data = lseek(shared_file_.descriptor(), static_cast<off_t>(offset), SEEK_DATA);
  return data < 0 ? errno != ENXIO : static_cast<std::uint64_t>(data) < offset + bytes;
}

void Guest::release(std::uint64_t offset, std::uint64_t bytes) const {
  madvise(shared_.get() + offset, bytes, MADV_REMOVE);
}

std::vector<Guest::Mapping> Guest::mappings() const {
  std::vector<Mapping> all;
  std::ifstream list(folder_ + "maps");
  for (std::string line; std::getline(list, line);) {
    Mapping& made = all.emplace_back();
    std::istringstream words(line);
    char dash = 0;
    std::string device, inode;
    words >> std::hex >> made.begin >> dash >> made.end >> made.permissions >> made.offset >> device >>
        inode >> std::ws;
    std::getline(words, made.path);
  }
  return all;
}

size_t Guest::thread_count() const {
  std::error_code gone;
  return std::distance(fs::directory_iterator(folder_ + "task", gone), {});
}

MemoryFile::MemoryFile(std::string_view contents) : file_(memfd_create("pixelrace", MFD_CLOEXEC)) {
  check_system_call(file_.is_open());
  file_.write(contents);
}

std::string MemoryFile::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), file_.descriptor()); }

}  // namespace pixelrace
