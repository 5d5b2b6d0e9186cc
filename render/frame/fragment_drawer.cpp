#include "render/frame/fragment_drawer.hpp"

#include "cuda/ptx/program/limits.hpp"

namespace pixelrace {
namespace {

/// Returns the bytes that it takes.
size_t lay_out(DepthFrame& frame, uint8_t* arena, size_t fragments) {
  size_t bytes = 0;
  const auto place = [&]<class T>(T*& array, size_t count) {
    if (arena != nullptr) array = reinterpret_cast<T*>(arena + bytes);
    bytes += room_for_a_guest_buffer(count * sizeof(T));
  };
  const size_t pixels = frame.pixels;
  place(frame.pixel, fragments), place(frame.z, fragments), place(frame.colour, 3 * fragments);
  place(frame.depth, pixels), place(frame.image, 3 * pixels), place(frame.cell, pixels),
      place(frame.lock, pixels);
  return ptx::rounded_up(bytes, kGuestPageBytes);
}

}  // namespace

void FragmentDrawer::release() {
  forget();
  arena_.release();
}

void FragmentDrawer::count(std::span<const Point> points, const View& view) {
  if (counted_for_ == view) return;
  counted_for_.reset(), written_batch_.reset();
  starts_.resize(blocks_for(points.size(), kChunkPoints));
  const size_t bytes = starts_.size() * sizeof(uint32_t);
  batches_.assign(1, {});
  if (!points.empty()) {
    backend_.run(CountFragments{
        {points.data(), points.size(), view}, starts_.size(), start_buffer_.reserve(starts_.size())});
    backend_.download(starts_.data(), start_buffer_.data(), bytes);
    for (size_t chunk = 0; chunk < starts_.size(); ++chunk) {
      if (batches_.back().fragments + starts_[chunk] > kMostInABatch) batches_.push_back({chunk});
      Batch& batch = batches_.back();
      batch.fragments += std::exchange(starts_[chunk], static_cast<uint32_t>(batch.fragments));
      ++batch.chunks;
    }
    backend_.upload(start_buffer_.data(), starts_.data(), bytes);
  }
  counted_for_ = view;
}

DrawFragments FragmentDrawer::prepare(std::span<const Point> points, const RasterRequest& request,
                                      uint64_t run, size_t batch) {
  const View& view = request.view;
  const auto& [first_chunk, chunks, fragments] = batches_.at(batch);
  // Room for the largest splats, so that zooming allocates nothing.
  const size_t room = lesser(kMostInABatch, points.size() * kMaxPointSize * kMaxPointSize);
  DepthFrame frame{.n = static_cast<int32_t>(fragments), .pixels = static_cast<int32_t>(view.image.area())};
  lay_out(frame, arena_.reserve(lay_out(frame, nullptr, room)), room);
  if (std::exchange(written_batch_, std::nullopt) != batch)
    backend_.run(WriteFragments{
        {points.data(), points.size(), view}, first_chunk, chunks, start_buffer_.data(), frame});
  written_batch_ = batch;
  backend_.run(ClearResults{view.image, frame});
  return {request.test,  request.module.get(), frame,
          arena_.data(), request.block_size,   request.seed + (run << 32) + (batch << 52)};
}

void FragmentDrawer::draw(std::span<const Point> points, const RasterRequest& request, uint64_t run,
                          Cell* cells) {
  count(points, request.view);
  printed_.clear();
  const bool is_a_guest =
      request.test == kOwnTest && !request.shuns_gpu && !backend_.abilities().works_in_host_memory();
  for (size_t batch = 0; batch < batches_.size(); ++batch) {
    const DrawFragments draw = prepare(points, request, run, batch);
    try {
      const std::string more =
          request.shuns_gpu ? machine_.draw(backend_, draw) : backend_.draw_fragments(draw);
      printed_.append(more, 0, ptx::kMaxPrintedBytes - printed_.size());
    } catch (const ptx::KernelError& error) {
      // A GPU does not say which thread or line it was. The machine does, if it meets the same.
      if (is_a_guest && error.verdict != ptx::Verdict::kError)
        machine_.draw(backend_, prepare(points, request, run, batch));
      throw;
    }
    backend_.run(PackCells{request.view.image, draw.frame, cells, batch > 0});
  }
}

FragmentDrawer::Place FragmentDrawer::place_of(std::span<const Point> points, const View& view,
                                               size_t chunk) {
  count(points, view);
  const auto next = std::ranges::upper_bound(batches_, chunk, {}, &Batch::first_chunk);
  return {static_cast<size_t>(next - batches_.begin() - 1), starts_.at(chunk)};
}

MachineDrawer::Deeds FragmentDrawer::follow(std::span<const Point> points, const RasterRequest& request,
                                            uint64_t run, size_t batch, std::span<const uint64_t> threads) {
  count(points, request.view);
  machine_.draw(backend_, prepare(points, request, run, batch), threads);
  return machine_.deeds();
}

}  // namespace pixelrace
