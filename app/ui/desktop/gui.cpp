#include "app/ui/desktop/gui.hpp"

#include <GLFW/glfw3.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <algorithm>
#include <utility>

#include "app/figures/text/pieces.hpp"

// Dear ImGui has had an input queue of its own since 1.87. Before that it is fed from ours.
#define PIXELRACE_FEEDS_IMGUI (IMGUI_VERSION_NUM < 18700)

namespace pixelrace {
namespace {

Gui& gui_of(GLFWwindow* window) { return *static_cast<Gui*>(glfwGetWindowUserPointer(window)); }

ImVec2 to_place(double x, double y) { return {static_cast<float>(x), static_cast<float>(y)}; }

int key_on_cap(int key) {
  const char* name = key < GLFW_KEY_ESCAPE ? glfwGetKeyName(key, 0) : nullptr;
  if (key >= GLFW_KEY_KP_0 && key <= GLFW_KEY_KP_9) return GLFW_KEY_0 + key - GLFW_KEY_KP_0;
  if (name != nullptr && name[0] >= 'a' && name[0] <= 'z') return GLFW_KEY_A + name[0] - 'a';
  if (name != nullptr ? name[0] == '/' : key == GLFW_KEY_KP_DIVIDE) return GLFW_KEY_SLASH;
  // In other layouts, the key in the slash's place may be the minus.
  return key == GLFW_KEY_SLASH ? GLFW_KEY_WORLD_1 : key;
}

}  // namespace

Gui::Gui(Window& window) : window_(window) {
  using Kind = Event::Kind;
  GLFWwindow* handle = window_.handle();
  glfwSetWindowUserPointer(handle, this);
  glfwSetCursorPosCallback(handle, [](GLFWwindow* w, double x, double y) {
    gui_of(w).queue_.push_back({Kind::kMove, gui_of(w).latest_place_ = to_place(x, y)});
  });
  glfwSetCursorEnterCallback(handle, [](GLFWwindow* w, int entered) {
    const auto is_down = [w](int button) { return glfwGetMouseButton(w, button) == GLFW_PRESS; };
    if (entered == 0 && !is_down(0) && !is_down(1) && !is_down(2))
      gui_of(w).queue_.push_back({Kind::kMove, {-FLT_MAX, -FLT_MAX}});
  });
  glfwSetScrollCallback(handle, [](GLFWwindow* w, double x, double y) {
    gui_of(w).queue_.push_back({Kind::kScroll, to_place(x, y)});
  });
  glfwSetMouseButtonCallback(handle, [](GLFWwindow* w, int button, int action, int mods) {
    Gui& gui = gui_of(w);
    Event event{Kind::kButton, {}, button, action, mods};
    if (button == GLFW_MOUSE_BUTTON_LEFT && action == GLFW_PRESS) {
      const float moved = length_of(gui.latest_place_ - std::exchange(gui.click_place_, gui.latest_place_));
      event.second_click = glfwGetTime() - gui.click_time_ < 0.4 && moved < 5 * gui.scale_;
      gui.click_time_ = event.second_click ? -1 : glfwGetTime();
    }
    if (button <= GLFW_MOUSE_BUTTON_MIDDLE) gui.queue_.push_back(event);
  });
  glfwSetKeyCallback(handle, [](GLFWwindow* w, int key, int /*scancode*/, int action, int mods) {
    if (key >= 0) gui_of(w).queue_.push_back({Kind::kKey, {}, key, action, mods});
  });
  glfwSetCharCallback(handle, [](GLFWwindow* w, unsigned letter) {
    gui_of(w).queue_.push_back({Kind::kLetter, {}, static_cast<int>(letter)});
  });
  // Each layout has these symbols on other keys, some behind Shift, so they are known by what is typed.
  glfwSetCharModsCallback(handle, [](GLFWwindow* w, unsigned letter, int mods) {
    if ((mods & GLFW_MOD_CONTROL) != 0 && (letter == '+' || letter == '=' || letter == '-'))
      gui_of(w).queue_.push_back({Kind::kSymbol, {}, letter == '-' ? GLFW_KEY_MINUS : GLFW_KEY_EQUAL});
  });
  glfwSetDropCallback(handle, [](GLFWwindow* w, int count, const char** paths) {
    gui_of(w).dropped_.assign(paths, paths + count);
  });
  glfwSetWindowRefreshCallback(handle, [](GLFWwindow* w) { gui_of(w).needs_redraw_ = true; });
  glfwSetFramebufferSizeCallback(handle, [](GLFWwindow* w, int, int) { gui_of(w).needs_redraw_ = true; });
  glfwSetWindowContentScaleCallback(handle,
                                    [](GLFWwindow* w, float, float) { gui_of(w).needs_redraw_ = true; });
}

Gui::~Gui() { stop_imgui(); }

void Gui::start_imgui(float scale, float density) {
  stop_imgui();
  scale_ = scale;
  density_ = density;
  context_.emplace(scale, density);
  ImGui_ImplGlfw_InitForOpenGL(window_.handle(), !PIXELRACE_FEEDS_IMGUI);
  ImGui_ImplOpenGL3_Init("#version 330 core");
}

void Gui::stop_imgui() {
  if (!context_) return;
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  context_.reset();
}

bool Gui::wait(double seconds) {
  if (seconds <= 0 || (!queue_.empty() && !window_.is_hidden())) {
    glfwPollEvents();
  } else if (std::isinf(seconds)) {
    glfwWaitEvents();
  } else {
    glfwWaitEventsTimeout(seconds);
  }
  return std::exchange(needs_redraw_, false) || !queue_.empty() || !dropped_.empty();
}

void Gui::take(const Event& event) {
#if PIXELRACE_FEEDS_IMGUI
  GLFWwindow* handle = window_.handle();
  if (event.kind == Event::Kind::kScroll) ImGui_ImplGlfw_ScrollCallback(handle, event.place.x, event.place.y);
  if (event.kind == Event::Kind::kKey)
    ImGui_ImplGlfw_KeyCallback(handle, event.code, 0, event.action, event.mods);
  if (event.kind == Event::Kind::kLetter) ImGui_ImplGlfw_CharCallback(handle, event.code);
#endif
  const bool down = event.action != GLFW_RELEASE;
  if (event.kind == Event::Kind::kMove) pointer_ = event.place;
  if (event.kind == Event::Kind::kButton) buttons_[event.code] = down;
  if (event.second_click) input_.double_click = true;
  if (event.kind == Event::Kind::kSymbol) input_.presses.push_back({event.code, GLFW_MOD_CONTROL});
  if (event.kind == Event::Kind::kLetter) input_.typed += to_utf8(std::u32string(1, event.code));
  if (event.kind != Event::Kind::kKey) return;
  down_[event.code] = down;
  if (!down || event.code == GLFW_KEY_EQUAL || event.code == GLFW_KEY_MINUS) return;
  if ((event.mods & GLFW_MOD_CONTROL) == 0) input_.held[event.code] = true;
  input_.presses.push_back({key_on_cap(event.code),
                            event.mods & (GLFW_MOD_CONTROL | GLFW_MOD_SHIFT | GLFW_MOD_ALT),
                            event.action == GLFW_REPEAT});
}

void Gui::take_events() {
  input_.presses.clear();
  input_.typed.clear();
  input_.dropped = std::exchange(dropped_, {});
  input_.double_click = false;
  input_.held = down_;
  // Moves and typed letters run together. A button or a command key gets a frame to itself.
  auto event = queue_.begin();
  for (bool begun = false; event != queue_.end();) {
    const bool is_key = event->kind == Event::Kind::kKey;
    const bool stands_alone =
        event->kind == Event::Kind::kButton ||
        (is_key && (event->code >= GLFW_KEY_ESCAPE || (event->mods & GLFW_MOD_CONTROL) != 0));
    if (stands_alone && begun) break;
    begun = true;
    take(*event++);
    if (stands_alone) break;
  }
  queue_.erase(queue_.begin(), event);
}

const Input& Gui::begin_frame(float text_scale) {
  const float scale = text_scale * window_.desktop_scale(), density = window_.density();
  if (scale != scale_ || density != density_) start_imgui(scale, density);
  [[maybe_unused]] const bool has_new_atlas = UiContext::current().fonts().add_missing_glyphs();
#if IMGUI_VERSION_NUM < 19200  // Later versions update their textures by themselves.
  if (has_new_atlas) {
    ImGui_ImplOpenGL3_DestroyFontsTexture();
    ImGui_ImplOpenGL3_CreateFontsTexture();
  }
#endif
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  take_events();
#if PIXELRACE_FEEDS_IMGUI
  ImGui::GetIO().MousePos = pointer_;
  std::copy(buttons_.begin(), buttons_.end(), ImGui::GetIO().MouseDown);
#endif
  ImGui::NewFrame();
  return input_;
}

void Gui::draw() {
  ImGui::Render();
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

}  // namespace pixelrace
