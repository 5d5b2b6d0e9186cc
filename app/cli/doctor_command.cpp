#include <fmt/format.h>

#include <cstdlib>

#include "app/cli/commands.hpp"
#include "app/io/load_cloud.hpp"
#include "app/ui/desktop/window.hpp"
#include "cuda/base/error.hpp"
#include "cuda/device/gpu.hpp"
#include "render/gl/screen.hpp"

namespace pixelrace {
namespace {

void print_line(const char* label, const std::string& text) { fmt::print("{:<9}{}\n", label, text); }

const char* cure_for_cpu(const GpuInfo& gpu) {
  if (gpu.problem.empty()) return "leave out --backend cpu.";
  if (!gpu.built_with_cuda)
    return "with an NVIDIA card, install CUDA toolkit 12 or 13 and build again. Without one, nothing is "
           "missing but speed.";
  return "with an NVIDIA card (Turing or later), install a driver that supports the CUDA runtime above. "
         "Without one, nothing is missing but speed.";
}

const char* cure_for_copy(const std::string& gl_renderer) {
  const auto has = [&](const char* word) { return gl_renderer.find(word) != std::string::npos; };
  if (std::getenv("WSL_DISTRO_NAME") != nullptr || has("D3D12"))
    return "none: WSL2 has no CUDA-OpenGL interop. The copy route draws the same pixels.";
  if (has("llvmpipe") || has("softpipe"))
    return "OpenGL runs in software here, as over remote X or VNC. Use the machine's own display, or "
           "VirtualGL.";
  if (has("NVIDIA"))
    return "leave out --display copy, or set CUDA_VISIBLE_DEVICES to the GPU that drives the screen.";
  return "put OpenGL on the NVIDIA card: __NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia "
         "pixelrace";
}

}  // namespace

void run_doctor(const Invocation& invocation) {
  const GpuInfo gpu = query_gpu();
  print_line("Version", "pixelrace " PIXELRACE_VERSION);
  print_line("LAZ", laz_is_enabled() ? "yes" : "no: built without laz-perf");
  print_line("GPU", gpu.problem.empty()
                        ? fmt::format("{}, compute capability {}, {:.1f} of {:.1f} GB free", gpu.name,
                                      gpu.capability, static_cast<double>(gpu.free_bytes) / 1e9,
                                      static_cast<double>(gpu.total_bytes) / 1e9)
                        : "none: " + gpu.problem);
  print_line("Driver", gpu.driver_version.empty() ? "none" : "supports CUDA " + gpu.driver_version);
  print_line("Runtime", gpu.built_with_cuda ? "CUDA " + gpu.runtime_version : "none");
  Renderer renderer(make_backend(invocation.backend));

  std::optional<Window> window;
  try {
    window.emplace(Size{64, 64}, false);
  } catch (const Error& error) {
    if (invocation.display != DisplayChoice::kAuto) throw;
    print_line("OpenGL", fmt::format("none: {}", error.what()));
    print_line("Route", fmt::format("none, but `pixelrace render` works, on the {} back end",
                                    renderer.backend().name()));
    print_line("Cure", "for the window, run it in a desktop session with OpenGL 3.3.");
    return;
  }
  const std::string gl_renderer = Window::gl_renderer();
  print_line("OpenGL", gl_renderer);
  // A real frame, since interop can pass its probe and still fail.
  Screen screen(renderer.backend(), invocation.display, screen_shaders());
  screen.draw(renderer, Scene{.kind = SceneKind::kRipple}, nullptr, {64, 64}, {});
  print_line("Route", name_of(screen.route()) + (screen.reason().empty() ? "" : ": " + screen.reason()));
  if (screen.route() == Route::kCpu) print_line("Cure", cure_for_cpu(gpu));
  if (screen.route() == Route::kCopy) print_line("Cure", cure_for_copy(gl_renderer));
}

}  // namespace pixelrace
