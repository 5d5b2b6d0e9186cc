#include "render/frame/fragment_drawer.hpp"

#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace {
namespace {

/// Places the frame's arrays in the arena, unless that is null. Returns the bytes that they take.
size_t lay_out(DepthFrame& frame, uint8_t* arena, size_t fragments) {
  size_t bytes = 0;
  const auto place = [&]<class T>(T*& array, size_t count) {
    if (arena != nullptr) array = reinterpret_cast<T*>(arena + bytes);
    bytes += padded_buffer_bytes(count * sizeof(T));
  };
  const size_t pixels = frame.pixels;
  place(frame.pixel, fragments);
  place(frame.z, fragments);
  place(frame.colour, 3 * fragments);
  place(frame.depth, pixels);
  place(frame.image, 3 * pixels);
  place(frame.cell, pixels);
  place(frame.lock, pixels);
  return emu::rounded_up(bytes, kIpcPageBytes);
}

}  // namespace

void FragmentDrawer::release() {
  counted_for_.reset();
  arena_.release();
}

void FragmentDrawer::count(const RasterRequest& request) {
  feed_.stage(request);
  const std::pair wanted(request.camera_view, feed_.version());
  if (counted_for_ == wanted) return;
  counted_for_.reset();
  written_batch_.reset();
  first_chunks_.assign(1, 0);
  point_count_ = 0;
  for (const PointFeed::Run& run : feed_.runs()) point_count_ += run.points;
  starts_.reserve(point_count_ / kChunkPoints + feed_.runs().size());
  uint32_t* counts = start_buffer_.reserve(starts_.capacity());
  for (const PointFeed::Run& run : feed_.runs()) {
    const View view = feed_.view_of(run, request.camera_view);
    const size_t chunks = feed_.may_see(run, view) ? blocks_for(run.points, kChunkPoints) : 0;
    if (chunks > 0)
      backend_.run(CountFragments{
          {feed_.points(run).data(), run.points, view}, chunks, counts + first_chunks_.back()});
    first_chunks_.push_back(first_chunks_.back() + chunks);
  }
  starts_.resize(first_chunks_.back());
  const size_t bytes = starts_.size() * sizeof(uint32_t);
  batches_.assign(1, {});
  if (bytes > 0) {
    backend_.download(starts_.data(), counts, bytes);
    for (size_t chunk = 0; chunk < starts_.size(); ++chunk) {
      if (batches_.back().fragments + starts_[chunk] > kMostInABatch) batches_.push_back({chunk});
      Batch& batch = batches_.back();
      batch.fragments += std::exchange(starts_[chunk], static_cast<uint32_t>(batch.fragments));
      ++batch.chunks;
    }
    backend_.upload(counts, starts_.data(), bytes);
  }
  counted_for_ = wanted;
}

void FragmentDrawer::write(const CameraView& camera_view, const Batch& batch, const DepthFrame& frame) {
  for (size_t i = 0; i < feed_.runs().size(); ++i) {
    const size_t first = std::max(first_chunks_[i], batch.first_chunk),
                 end = std::min(first_chunks_[i + 1], batch.first_chunk + batch.chunks);
    if (first >= end) continue;
    const PointFeed::Run& run = feed_.runs()[i];
    backend_.run(WriteFragments{{feed_.points(run).data(), run.points, feed_.view_of(run, camera_view)},
                                first - first_chunks_[i],
                                end - first,
                                start_buffer_.data() + first_chunks_[i],
                                frame});
  }
}

DrawFragments FragmentDrawer::prepare(const RasterRequest& request, uint64_t run, size_t batch) {
  const PixelRect& image = request.camera_view.image;
  const Batch& own = batches_.at(batch);
  // Room for the largest splats, so that zooming allocates nothing.
  const size_t room = lesser(kMostInABatch, point_count_ * kMaxPointSize * kMaxPointSize);
  DepthFrame frame{.n = static_cast<int32_t>(own.fragments), .pixels = static_cast<int32_t>(image.area())};
  lay_out(frame, arena_.reserve(lay_out(frame, nullptr, room)), room);
  if (std::exchange(written_batch_, std::nullopt) != batch) write(request.camera_view, own, frame);
  written_batch_ = batch;
  backend_.run(ClearResults{image, frame});
  return {request.test,  request.module,     frame,
          arena_.data(), request.block_size, request.seed + (run << 32) + (batch << 52)};
}

void FragmentDrawer::draw(const RasterRequest& request, uint64_t run, Cell* cells) {
  count(request);
  printed_.clear();
  const bool runs_users_kernel_on_gpu =
      request.test == kOwnTest && !request.is_emulated && !backend_.abilities().works_in_host_memory();
  for (size_t batch = 0; batch < batches_.size(); ++batch) {
    const DrawFragments draw = prepare(request, run, batch);
    try {
      const std::string more =
          request.is_emulated ? emulator_.draw(backend_, draw) : backend_.draw_fragments(draw);
      printed_.append(more, 0, emu::kMaxPrintedBytes - printed_.size());
    } catch (const emu::KernelError& error) {
      // A GPU does not say which thread or line failed. The emulator does, if it meets the same fault.
      if (runs_users_kernel_on_gpu && error.verdict != emu::Verdict::kError)
        emulator_.draw(backend_, prepare(request, run, batch));
      throw;
    }
    backend_.run(PackCells{request.camera_view.image, draw.frame, cells, batch > 0});
  }
}

FragmentDrawer::Place FragmentDrawer::place_of(const RasterRequest& request, size_t point_run, size_t chunk) {
  count(request);
  chunk += first_chunks_.at(point_run);
  const auto next = std::ranges::upper_bound(batches_, chunk, {}, &Batch::first_chunk);
  return {static_cast<size_t>(next - batches_.begin() - 1), starts_.at(chunk)};
}

EmulatorDrawer::LaunchTraces FragmentDrawer::trace_threads(const RasterRequest& request, uint64_t run,
                                                           size_t batch, std::span<const uint64_t> threads) {
  count(request);
  emulator_.draw(backend_, prepare(request, run, batch), threads);
  return emulator_.trace();
}

}  // namespace pixelrace
