#include <fmt/format.h>

#include <cstdlib>

#include "app/cli/commands.hpp"
#include "app/io/las/laz.hpp"
#include "app/run/toolkit.hpp"
#include "app/ui/desktop/window.hpp"
#include "cuda/base/error.hpp"
#include "cuda/device/gpu.hpp"
#include "cuda/emulator/compiler/compiler.hpp"
#include "render/gl/screen.hpp"

namespace pixelrace {
namespace {

void print_line(const char* label, const std::string& text) { fmt::print("{:<9}{}\n", label, text); }

const char* cure_for_cpu(const GpuInfo& gpu, BackendChoice choice) {
  if (gpu.problem.empty())
    return choice == BackendChoice::kCpu ? "leave out --backend cpu." : "mend the failure above.";
  if (!gpu.built_with_cuda)
    return "with an NVIDIA card, install its driver and run scripts/run, which fetches a compiler. Without "
           "one, nothing is missing but speed.";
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
    return "leave out --display copy, and let CUDA_VISIBLE_DEVICES include the GPU that drives the screen.";
  return "put OpenGL on the NVIDIA card: __NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia "
         "pixelrace";
}

}  // namespace

void run_doctor(const Invocation& invocation) {
  std::optional<Window> window;
  std::string why_no_window;
  try {
    window.emplace(Size{64, 64}, false);
  } catch (const Error& error) {
    why_no_window = error.what();
  }
  if (window && invocation.backend != BackendChoice::kCpu) prefer_gpu_of_screen();
  const GpuInfo gpu = query_gpu();
  print_line("Version", "pixelrace " PIXELRACE_VERSION);
  print_line("LAZ", laz_is_enabled() ? "yes" : "no: built without laz-perf");
  print_line("NVRTC", emu::describe_compiler().value_or(
                          "none, so only the built-in kernels run; scripts/run fetches it"));
  print_line("nvcc", describe_nvcc());
  print_line("GPU", gpu.problem.empty()
                        ? fmt::format("{}, compute capability {}, {:.1f} of {:.1f} GB free", gpu.name,
                                      gpu.capability, static_cast<double>(gpu.free_bytes) / 1e9,
                                      static_cast<double>(gpu.total_bytes) / 1e9)
                        : (gpu.name.empty() ? "none" : gpu.name + ", but unusable") + ": " + gpu.problem);
  print_line("Driver", gpu.driver_version.empty() ? "none" : "supports CUDA " + gpu.driver_version);
  print_line("Runtime", gpu.built_with_cuda ? "CUDA " + gpu.runtime_version : "none");
  Engine engine(invocation.backend);
  if (!window) {
    if (invocation.display != DisplayChoice::kAuto) throw Error(why_no_window);
    print_line("OpenGL", "none: " + why_no_window);
    print_line("Route", fmt::format("none, but `pixelrace render` works, on the {} back end",
                                    engine.abilities().name));
    print_line("Cure", "for the window, run it in a desktop session with OpenGL 3.3.");
    return;
  }
  const std::string gl_renderer = Window::gl_renderer();
  print_line("OpenGL", gl_renderer);
  // This draws a real frame, since interop can pass its probe and still fail.
  Screen screen(engine, invocation.display, screen_shaders());
  Progress unwatched;
  do {
    screen.begin({64, 64});
    engine.run(unwatched,
               [&](Renderer& renderer) { screen.draw(renderer, {.kind = SceneKind::kRipple}, nullptr, {}); });
  } while (!screen.show());
  print_line("Route", name_of(screen.route()) + (screen.reason().empty() ? "" : ": " + screen.reason()));
  if (screen.route() == Route::kCpu) print_line("Cure", cure_for_cpu(gpu, invocation.backend));
  if (screen.route() == Route::kCopy) print_line("Cure", cure_for_copy(gl_renderer));
}

}  // namespace pixelrace
