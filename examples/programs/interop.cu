// Each frame, a kernel draws a ripple straight into a pixel buffer of OpenGL's. It needs GLFW.
//   pixelrace run interop.cu -lglfw -lGL
// With a number as its argument, it ends after so many frames.
#define GL_GLEXT_PROTOTYPES
#include <GLFW/glfw3.h>
#include <cuda_gl_interop.h>

#include <cstdio>
#include <cstdlib>

__global__ void draw_ripple(uchar4* pixels, int width, int height, float time) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const float wave = (cospif(2 * (hypotf(x - width / 2, y - height / 2) / 50 - time)) + 1) / 2;
  pixels[y * width + x] = make_uchar4(40 * wave, 200 * wave, 255 * wave, 255);
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(1);
}

int main(int count, char** arguments) {
  const int width = 400, height = 300, frames = count > 1 ? std::atoi(arguments[1]) : -1;
  GLFWwindow* window = glfwInit() ? glfwCreateWindow(width, height, "Ripple", nullptr, nullptr) : nullptr;
  if (window == nullptr) {
    std::fputs("There is no display with OpenGL.\n", stderr);
    return 1;
  }
  glfwMakeContextCurrent(window);

  // OpenGL makes the buffer, and CUDA registers it once.
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
  glBufferData(GL_PIXEL_UNPACK_BUFFER, width * height * sizeof(uchar4), nullptr, GL_STREAM_DRAW);
  cudaGraphicsResource_t resource = nullptr;
  check(cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsRegisterFlagsWriteDiscard));

  for (int frame = 0; frame != frames && !glfwWindowShouldClose(window); ++frame) {
    // The pointer holds only until the buffer is unmapped.
    uchar4* pixels = nullptr;
    size_t bytes = 0;
    check(cudaGraphicsMapResources(1, &resource));
    check(cudaGraphicsResourceGetMappedPointer(reinterpret_cast<void**>(&pixels), &bytes, resource));
    const dim3 block(16, 16), grid((width + 15) / 16, (height + 15) / 16);
    draw_ripple<<<grid, block>>>(pixels, width, height, frame / 60.0F);
    check(cudaGetLastError());
    check(cudaGraphicsUnmapResources(1, &resource));

    glDrawPixels(width, height, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glfwSwapBuffers(window);
    glfwPollEvents();
  }
  check(cudaGraphicsUnregisterResource(resource));
  glfwTerminate();
}
