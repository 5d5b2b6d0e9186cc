// The calls that share a buffer with OpenGL. They copy its bytes out and back through the program's own
// context, so any OpenGL will do.
#include <cstddef>
#include <cstdlib>

#include "cuda/emulator/runtime/stand_in/forward.hpp"
#include "cuda/emulator/runtime/stand_in/graphics_protocol.hpp"

namespace pixelrace::preload {
namespace {

constexpr unsigned kArrayBuffer = 0x8892, kArrayBufferBinding = 0x8894, kBufferSize = 0x8764,
                   kImmutableStorage = 0x821F, kVersion = 0x1F02;
constexpr unsigned kCopyReadBuffer = 0x8F36, kStreamCopy = 0x88E2;

template <class T>
uint64_t address_of(T* pointer) {
  return reinterpret_cast<uint64_t>(pointer);
}

template <class Result = void, class... Arguments>
Result gl(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(gl_function(name))(arguments...);
}

bool has_context() { return gl_function("glGetString") != nullptr; }

/// Binds the buffer, and at the end whichever was bound before. It has no bytes if there is no such buffer.
class BoundBuffer {
 public:
  explicit BoundBuffer(unsigned name) : exists_(has_context() && gl<unsigned char>("glIsBuffer", name) != 0) {
    if (!exists_) return;
    gl("glGetIntegerv", kArrayBufferBinding, &before_);
    gl("glBindBuffer", kArrayBuffer, name);
    gl("glGetBufferParameteriv", kArrayBuffer, kBufferSize, &bytes_);
  }
  BoundBuffer(const BoundBuffer&) = delete;
  BoundBuffer& operator=(const BoundBuffer&) = delete;
  ~BoundBuffer() {
    if (exists_) gl("glBindBuffer", kArrayBuffer, before_);
  }

  size_t bytes() const { return static_cast<unsigned>(bytes_); }
  void read(void* into) const {
    if (exists_) gl("glGetBufferSubData", kArrayBuffer, size_t{0}, bytes(), into);
  }
  void write(const void* from) const {
    const auto* version = gl<const char*>("glGetString", kVersion);
    int is_immutable = 0, before = 0;
    if (version[0] == '4' && version[2] >= '4')
      gl("glGetBufferParameteriv", kArrayBuffer, kImmutableStorage, &is_immutable);
    if (is_immutable == 0) return gl("glBufferSubData", kArrayBuffer, size_t{0}, bytes(), from);
    // Such a buffer takes bytes only from another buffer.
    unsigned spare = 0;
    gl("glGetIntegerv", kCopyReadBuffer, &before);
    gl("glGenBuffers", 1, &spare);
    gl("glBindBuffer", kCopyReadBuffer, spare);
    gl("glBufferData", kCopyReadBuffer, bytes(), from, kStreamCopy);
    gl("glCopyBufferSubData", kCopyReadBuffer, kArrayBuffer, size_t{0}, size_t{0}, bytes());
    gl("glBindBuffer", kCopyReadBuffer, before);
    gl("glDeleteBuffers", 1, &spare);
  }

 private:
  bool exists_;
  int before_ = 0, bytes_ = 0;
};

ResourceFacts facts_of(uint64_t handle, unsigned buffer = 0) {
  ResourceFacts facts{};
  forward(kAskForResource, {address_of(&facts), handle, buffer});
  return facts;
}

int map_all(const char* call, int count, const uint64_t* handles, uint64_t stream) {
  int status = 0;
  for (int index = 0; index < count && status == 0; ++index) {
    const ResourceFacts facts = facts_of(handles[index]);
    const BoundBuffer buffer(facts.buffer);
    void* contents = std::malloc(buffer.bytes() + 1);
    if (facts.is_read) buffer.read(contents);
    status = forward(call, {handles[index], stream, address_of(contents), buffer.bytes()});
    std::free(contents);
  }
  return status;
}

int unmap_all(const char* call, int count, const uint64_t* handles, uint64_t stream) {
  int status = 0;
  for (int index = 0; index < count && status == 0; ++index) {
    const ResourceFacts facts = facts_of(handles[index]);
    const BoundBuffer buffer(facts.buffer);
    void* contents = std::calloc(facts.mapped_bytes + 1, 1);
    status = forward(call, {handles[index], stream, address_of(contents)});
    if (status == 0 && facts.is_written && buffer.bytes() == facts.mapped_bytes) buffer.write(contents);
    std::free(contents);
  }
  return status;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
PIXELRACE_EXPORT int cudaGLGetDevices(uint64_t count, uint64_t devices, unsigned room) {
  return forward("cudaGLGetDevices", {count, devices, room, has_context() ? 1U : 0U});
}

PIXELRACE_EXPORT int cudaGraphicsGLRegisterBuffer(uint64_t* made, unsigned buffer, unsigned flags) {
  return forward("cudaGraphicsGLRegisterBuffer",
                 {address_of(made), buffer, flags, has_context() ? 1U : 0U, BoundBuffer(buffer).bytes()});
}

#define PIXELRACE_FOR_RESOURCES(name, how)                                         \
  PIXELRACE_EXPORT int name(int count, const uint64_t* handles, uint64_t stream) { \
    return how(#name, count, handles, stream);                                     \
  }
PIXELRACE_FOR_RESOURCES(cudaGraphicsMapResources, map_all)
PIXELRACE_FOR_RESOURCES(cudaGraphicsMapResources_ptsz, map_all)
PIXELRACE_FOR_RESOURCES(cudaGraphicsUnmapResources, unmap_all)
PIXELRACE_FOR_RESOURCES(cudaGraphicsUnmapResources_ptsz, unmap_all)

// Many courses still use these older calls, which know a resource by its buffer.
PIXELRACE_EXPORT int cudaGLRegisterBufferObject(unsigned buffer) {
  uint64_t handle = 0;
  return cudaGraphicsGLRegisterBuffer(&handle, buffer, 0);
}

PIXELRACE_EXPORT int cudaGLUnregisterBufferObject(unsigned buffer) {
  return forward("cudaGraphicsUnregisterResource", {facts_of(0, buffer).handle});
}

PIXELRACE_EXPORT int cudaGLMapBufferObject(uint64_t pointer, unsigned buffer) {
  const uint64_t handle = facts_of(0, buffer).handle;
  const int status = cudaGraphicsMapResources(1, &handle, 0);
  return status != 0 ? status : forward("cudaGraphicsResourceGetMappedPointer", {pointer, 0, handle});
}

PIXELRACE_EXPORT int cudaGLUnmapBufferObject(unsigned buffer) {
  const uint64_t handle = facts_of(0, buffer).handle;
  return cudaGraphicsUnmapResources(1, &handle, 0);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace pixelrace::preload
