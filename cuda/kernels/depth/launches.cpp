#include "cuda/kernels/depth/launches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace pixelrace::emu::zbuffer {

const char* const kDeclarations =
#include "generated/zbuffer_frame.inc"
    ;

namespace {

constexpr std::array kEntryPoints{"draw", "draw2", "finish"};
constexpr size_t kDepthBuffer = 3, kImageBuffer = 4;

std::string text_of(const Colour& colour) {
  return fmt::format("({}, {}, {})", colour[0], colour[1], colour[2]);
}

/// For each pixel, the fragments on it, the nearest first.
std::vector<std::vector<uint32_t>> rivals_of(const Input& input) {
  std::vector<std::vector<uint32_t>> rivals(input.pixels);
  for (uint32_t i = 0; i < input.fragments.size(); ++i) rivals.at(input.fragments[i].pixel).push_back(i);
  for (std::vector<uint32_t>& some : rivals)
    std::ranges::stable_sort(some, {}, [&](uint32_t i) { return input.fragments[i].z; });
  return rivals;
}

std::optional<Mistake> judge_pixel(const Input& input, size_t pixel, const std::vector<uint32_t>& rivals,
                                   float depth, const Colour& colour) {
  if (rivals.empty()) {
    if (depth == INFINITY && colour == Colour{}) return std::nullopt;
    return Mistake{fmt::format("No fragment lands on pixel {}, but it is left with depth {} and colour {}.",
                               pixel, depth, text_of(colour)),
                   {}};
  }
  const auto first_with = [&](auto&& has) {
    const auto found = std::ranges::find_if(rivals, [&](uint32_t i) { return has(input.fragments[i]); });
    return found == rivals.end() ? std::nullopt : std::optional(*found);
  };
  const Fragment& nearest = input.fragments[rivals[0]];
  const auto is_nearest = [&](const Fragment& some) { return some.z == nearest.z; };
  Mistake mistake{.threads = {rivals[0]}};
  if (depth != nearest.z) {
    const auto owner = first_with([&](const Fragment& some) { return some.z == depth; });
    mistake.text =
        fmt::format("Pixel {} is left with depth {}{}, but the nearest is {}, from thread {}.", pixel, depth,
                    owner ? fmt::format(", from thread {}", *owner) : "", nearest.z, rivals[0]);
    if (owner) mistake.threads.push_back(*owner);
    return mistake;
  }
  if (first_with([&](const Fragment& some) { return is_nearest(some) && some.colour == colour; }))
    return std::nullopt;
  const auto owner = first_with([&](const Fragment& some) { return some.colour == colour; });
  mistake.text = fmt::format(
      "Pixel {} is left with the nearest depth, {}, but with {}. Thread {} has that depth, and the colour "
      "{}.",
      pixel, depth,
      owner ? fmt::format("the colour of thread {}, whose depth is {}", *owner, input.fragments[*owner].z)
            : fmt::format("the colour {}, which no fragment there has", text_of(colour)),
      rivals[0], text_of(nearest.colour));
  if (owner) mistake.threads.push_back(*owner);
  return mistake;
}

std::vector<uint8_t> first_bytes(const Buffer& buffer, const Frame& frame, const Input& input) {
  std::vector<uint8_t> bytes(buffer.bytes(frame));
  const size_t size = buffer.element.bytes();
  for (size_t i = 0; i * size < bytes.size(); ++i) {
    const void* value = &buffer.start;
    if (buffer.address == &Frame::pixel) value = &input.fragments[i].pixel;
    if (buffer.address == &Frame::z) value = &input.fragments[i].z;
    if (buffer.address == &Frame::colour) value = &input.fragments[i].colour;
    std::memcpy(&bytes[i * size], value, size);
  }
  return bytes;
}

}  // namespace

void check_entry_points(const Module& module) {
  if (module.find(kEntryPoints[0]) == nullptr)
    refuse(0, "the zbuffer task needs a `__global__ void draw(Frame f)`");
  for (const char* name : kEntryPoints) {
    const Program* program = module.find(name);
    if (program != nullptr && (program->parameters.size() != 1 || program->parameter_bytes != sizeof(Frame)))
      refuse(0, fmt::format("in the zbuffer task, it must be `__global__ void {}(Frame f)`", name));
  }
}

void list_launches(const Module& module, const Frame& frame, uint32_t block_threads,
                   std::vector<Launch>& launches) {
  check_entry_points(module);
  const auto* bytes = reinterpret_cast<const uint8_t*>(&frame);
  size_t count = 0;
  for (const char* name : kEntryPoints) {
    const Program* program = module.find(name);
    const size_t threads = name == kEntryPoints.back() ? frame.pixels : frame.n;
    if (program == nullptr || threads == 0) continue;
    Launch& launch = count++ < launches.size() ? launches[count - 1] : launches.emplace_back();
    launch.program = program;
    launch.grid = static_cast<uint32_t>(blocks_for(threads, size_t{block_threads}));
    launch.block = block_threads;
    launch.arguments.assign(bytes, bytes + sizeof frame);
  }
  launches.resize(count);
}

bool takes_fragments(const Launch& launch) { return launch.program->name != kEntryPoints.back(); }

std::pair<float, Colour> result_at(std::span<const Region> arrays, size_t pixel) {
  Colour colour{};
  std::memcpy(colour.data(), arrays[kImageBuffer].data + pixel * sizeof colour, sizeof colour);
  return {as<float>(read_bytes(arrays[kDepthBuffer].data + pixel * sizeof(float), sizeof(float))), colour};
}

Problem problem_of(const ModulePtr& module, const Input& input) {
  Problem problem{.module = module};
  Frame frame{.n = static_cast<int32_t>(input.fragments.size()), .pixels = input.pixels};
  for (const Buffer& buffer : kBuffers) {
    frame.*buffer.address =
        problem.add({buffer.name, first_bytes(buffer, frame, input), buffer.element, buffer.is_input});
    problem.pointers.push_back(buffer.pointer());
  }
  list_launches(*module, frame, input.block_threads, problem.launches);

  for (const Program& program : module->programs) {
    if (std::ranges::count(kEntryPoints, program.name) == 0)
      problem.notes.push_back(
          fmt::format("The kernel {} is never launched: only draw, draw2 and finish are.", program.name));
  }

  const int32_t first = input.fragments.at(0).pixel;
  problem.watched = {frame.depth + first * sizeof(float), frame.image + first * sizeof(Colour)};
  problem.judge = [input,
                   rivals = rivals_of(input)](std::span<const Region> arrays) -> std::optional<Mistake> {
    for (size_t pixel = 0; pixel < rivals.size(); ++pixel) {
      const auto [depth, colour] = result_at(arrays, pixel);
      if (auto mistake = judge_pixel(input, pixel, rivals[pixel], depth, colour)) return mistake;
    }
    return std::nullopt;
  };
  problem.role = [input](size_t /*launch*/, uint32_t thread) -> std::string {
    if (thread >= input.fragments.size()) return "no fragment";
    return fmt::format("depth {} on pixel {}", input.fragments[thread].z, input.fragments[thread].pixel);
  };
  return problem;
}

}  // namespace pixelrace::emu::zbuffer
