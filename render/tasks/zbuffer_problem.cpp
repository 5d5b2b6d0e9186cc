#include <fmt/format.h>

#include <algorithm>

#include "cuda/kernels/depth/launches.hpp"
#include "render/tasks/zbuffer.hpp"

namespace pixelrace {

namespace {

constexpr size_t kPixelArray = 0, kZArray = 1, kColourArray = 2, kDepthArray = 3, kImageArray = 4;

std::string colour_text(Rgb colour) {
  return fmt::format("({}, {}, {})", red(colour), green(colour), blue(colour));
}

/// For each pixel, the fragments on it, the nearest first.
std::vector<std::vector<uint32_t>> fragments_by_pixel(const ZbufferInput& input) {
  std::vector<std::vector<uint32_t>> on_pixel(input.pixels);
  for (uint32_t i = 0; i < input.fragments.size(); ++i) on_pixel.at(input.fragments[i].pixel).push_back(i);
  for (std::vector<uint32_t>& some : on_pixel)
    std::ranges::stable_sort(some, {}, [&](uint32_t i) { return input.fragments[i].z; });
  return on_pixel;
}

std::optional<emu::Mistake> judge_pixel(const ZbufferInput& input, size_t pixel,
                                        const std::vector<uint32_t>& on_pixel, float depth, Rgb colour) {
  if (on_pixel.empty()) {
    if (depth == INFINITY && colour == 0) return std::nullopt;
    return emu::Mistake{
        fmt::format("No fragment lands on pixel {}, but it is left with depth {} and colour {}.", pixel,
                    depth, colour_text(colour)),
        {}};
  }
  const auto first_with = [&](auto&& has) {
    const auto found = std::ranges::find_if(on_pixel, [&](uint32_t i) { return has(input.fragments[i]); });
    return found == on_pixel.end() ? std::nullopt : std::optional(*found);
  };
  const TaskFragment& nearest = input.fragments[on_pixel[0]];
  const auto is_nearest = [&](const TaskFragment& some) { return some.z == nearest.z; };
  emu::Mistake mistake{.threads = {on_pixel[0]}};
  if (depth != nearest.z) {
    const auto owner = first_with([&](const TaskFragment& some) { return some.z == depth; });
    mistake.text =
        fmt::format("Pixel {} is left with depth {}{}, but the nearest is {}, from thread {}.", pixel, depth,
                    owner ? fmt::format(", from thread {}", *owner) : "", nearest.z, on_pixel[0]);
    if (owner) mistake.threads.push_back(*owner);
    return mistake;
  }
  if (first_with([&](const TaskFragment& some) { return is_nearest(some) && some.colour == colour; }))
    return std::nullopt;
  const auto owner = first_with([&](const TaskFragment& some) { return some.colour == colour; });
  mistake.text = fmt::format(
      "Pixel {} is left with the nearest depth, {}, but with {}. It should have that of thread {}, which is "
      "{}.",
      pixel, depth,
      owner ? fmt::format("the colour of thread {}, whose depth is {}", *owner, input.fragments[*owner].z)
            : fmt::format("the colour {}, which no fragment there has", colour_text(colour)),
      on_pixel[0], colour_text(nearest.colour));
  if (owner) mistake.threads.push_back(*owner);
  return mistake;
}

/// A cell shows the pixel's colour, and has its depth for a text.
ResultGrid tabulate(const ZbufferInput& input, const emu::Device& device) {
  const std::vector<std::vector<uint32_t>> by_pixel = fragments_by_pixel(input);
  std::vector<size_t> wrong;
  for (size_t pixel = 0; pixel < by_pixel.size(); ++pixel) {
    const auto [depth, colour] = zbuffer_result(device, pixel);
    if (judge_pixel(input, pixel, by_pixel[pixel], depth, colour)) wrong.push_back(pixel);
  }
  ResultGrid grid{.name = "image",
                  .has_colours = true,
                  .element_bytes = 3,
                  .wrong = wrong.size(),
                  .count = by_pixel.size()};
  grid.cut_around(wrong.empty() ? 0 : wrong[0],
                  emu::far_address(device.allocations().size() - kFrameArrays.size() + kImageArray));
  const auto value = [](float depth, Rgb colour) {
    return ResultValue{fmt::format("depth {}", depth), colour, depth};
  };
  for (ResultCell& cell : grid.cells) {
    const std::vector<uint32_t>& on_pixel = by_pixel[cell.index];
    const TaskFragment nearest =
        on_pixel.empty() ? TaskFragment{0, INFINITY, 0} : input.fragments[on_pixel[0]];
    cell.yours = std::apply(value, zbuffer_result(device, cell.index));
    cell.is_wrong = std::ranges::binary_search(wrong, cell.index);
    // Of fragments at one depth, any may win.
    cell.expected = cell.is_wrong ? value(nearest.z, nearest.colour) : cell.yours;
  }
  return grid;
}

std::vector<uint8_t> initial_bytes(size_t index, const DepthFrame& frame, const ZbufferInput& input) {
  const FrameArray& array = kFrameArrays[index];
  std::vector<uint8_t> bytes(array.bytes(frame));
  const size_t size = array.element.bytes();
  for (size_t i = 0; i * size < bytes.size(); ++i) {
    emu::Word value = array.start;
    if (index == kPixelArray) value = input.fragments[i].pixel;
    if (index == kZArray) value = bits_of(input.fragments[i].z);
    if (index == kColourArray) value = opaque(input.fragments[i].colour);
    std::memcpy(&bytes[i * size], &value, size);
  }
  return bytes;
}

}  // namespace

std::pair<float, Rgb> zbuffer_result(const emu::Device& device, size_t pixel) {
  const std::span arrays = device.allocations().last(kFrameArrays.size());
  const uint8_t* colour = &arrays[kImageArray].storage[3 * pixel];
  return {emu::as<float>(emu::read_bytes(&arrays[kDepthArray].storage[pixel * sizeof(float)], sizeof(float))),
          make_rgb(colour[0], colour[1], colour[2])};
}

TaskProblem zbuffer_problem(const emu::ModulePtr& module, const ZbufferInput& input) {
  TaskProblem problem(module);
  problem.busy_threads = input.fragments.size();
  problem.input = emu::counted(input.fragments.size(), "fragment");
  DepthFrame frame{.n = static_cast<int32_t>(input.fragments.size()), .pixels = input.pixels};
  for (size_t index = 0; index < kFrameArrays.size(); ++index) {
    const FrameArray& array = kFrameArrays[index];
    const emu::Word address = array.allocate(problem.device, frame, initial_bytes(index, frame, input));
    problem.pointers.push_back(array.pointer);
    if (index != kDepthArray && index != kImageArray) continue;
    problem.watched.push_back(address + input.fragments.at(0).pixel * array.element.bytes());
    problem.results.push_back(address);
  }
  std::vector<emu::Launch> launches;
  list_depth_launches(*module, frame, input.block_threads, launches);
  for (const emu::Launch& launch : launches) problem.device.launch(launch);
  for (const emu::Program& program : module->programs) {
    if (std::ranges::count(kDepthEntryPoints, program.name) == 0)
      problem.notes.push_back(
          fmt::format("The kernel {} is never launched: only draw, draw2 and finish are.", program.name));
  }

  problem.judge = [input, by_pixel = fragments_by_pixel(input)](
                      const emu::Device& device) -> std::optional<emu::Mistake> {
    for (size_t pixel = 0; pixel < by_pixel.size(); ++pixel) {
      const std::span arrays = device.allocations().last(kFrameArrays.size());
      if (arrays[kDepthArray].is_unwritten(pixel * sizeof(float), sizeof(float)) ||
          arrays[kImageArray].is_unwritten(3 * pixel, 3))
        return emu::Mistake{fmt::format("Pixel {} is left with an unwritten value.", pixel)};
      const auto [depth, colour] = zbuffer_result(device, pixel);
      if (auto mistake = judge_pixel(input, pixel, by_pixel[pixel], depth, colour)) return mistake;
    }
    return std::nullopt;
  };
  problem.tabulate = [input](const emu::Device& device) { return tabulate(input, device); };
  problem.role = [input](uint32_t thread) -> std::string {
    if (thread >= input.fragments.size()) return "no fragment";
    return fmt::format("depth {} on pixel {}", input.fragments[thread].z, input.fragments[thread].pixel);
  };
  return problem;
}

}  // namespace pixelrace
