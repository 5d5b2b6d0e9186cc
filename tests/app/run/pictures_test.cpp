// `run --pictures`: the shapes that it infers, and the very pixels that it paints.
#include <fmt/format.h>

#include "app/io/images/png.hpp"
#include "render/buffers/recorded_view.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

class BufferPictures : public WithNvcc {
 protected:
  /// Gives each picture's facts, by its name.
  static std::map<std::string, Json> pictures_of(const std::string& arguments) {
    const Checked checked = run_checked("--pictures out " + arguments);
    EXPECT_NE(checked.findings["verdict"], "error") << checked.err;
    std::map<std::string, Json> pictures;
    for (const Json& picture : checked.findings["pictures"]) pictures[picture["name"]] = picture;
    return pictures;
  }
  static std::string faults_in(const Json& picture) {
    std::string words;
    for (const Json& fault : picture["faults"])
      words += fmt::format("{} {};", fault["count"].dump(), fault["kind"].get<std::string>());
    return words;
  }
  static Rgba colour_of(BufferFault fault) { return opaque(facts_of(fault).colour); }
};

TEST_F(BufferPictures, HaveTheShapesThatTheThreadsAddress) {
  write("main.cu", R"(#include <cuda_fp16.h>
#define XY const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y
struct Particle { double mass; char kind; };
__global__ void plain(float* a) { XY; a[y * 48 + x] = x; }
__global__ void turned(int* b) { XY; b[x * 32 + y] = y; }
__global__ void channels(unsigned char* c) { XY; for (int k = 0; k < 3; ++k) c[3 * (y * 48 + x) + k] = k == 0 ? 5 * x : k == 1 ? y : 9; }
__global__ void pitched(half* d, size_t pitch) { XY; d[y * pitch / 2 + x] = 0.5f; }
__global__ void packed(unsigned* e) { XY; e[y * 48 + x] = 0xFF000000 | y << 8 | x; }
__global__ void two_rows(short* f) { XY; if (y < 16) f[2 * y * 48 + x] = f[(2 * y + 1) * 48 + x] = -1; }
__global__ void flat(float2* g, int rows, int columns) { XY; g[x] = {1, 2}; }
__global__ void strided(double* h, int n) { XY; for (int i = x; i < n; i += 64) h[i] = i; }
__global__ void padded(Particle* i) { XY; i[x].mass = 1, i[x].kind = 2; }
__global__ void carved(const int* input, int* j) { j[threadIdx.x] = input[threadIdx.x]; }
template <class T> T* make(int count = 48 * 32) { T* made; cudaMalloc(&made, count * sizeof(T)); return made; }
int main() {
  const dim3 grid(3, 4), block(16, 8);
  plain<<<grid, block>>>(make<float>());
  turned<<<grid, block>>>(make<int>());
  channels<<<grid, block>>>(make<unsigned char>(3 * 48 * 32));
  half* d; size_t pitch;
  cudaMallocPitch(&d, &pitch, 48 * 2, 32);
  pitched<<<grid, block>>>(d, pitch);
  packed<<<grid, block>>>(make<unsigned>());
  two_rows<<<grid, block>>>(make<short>());
  flat<<<12, 128>>>(make<float2>(), 32, 48);
  strided<<<2, 32>>>(make<double>(5000), 5000);
  padded<<<1, 7>>>(make<Particle>(7));
  int* both = make<int>(10);
  cudaMemset(both, 0, 40);
  carved<<<1, 4>>>(both, both + 6);
})");
  std::map<std::string, std::string> shapes;
  for (const auto& [name, picture] : pictures_of("main.cu")) {
    shapes[name] = fmt::format("{} {} {}", picture["shape"].dump(), picture["channels"].dump(),
                               picture["type"].get<std::string>());
    EXPECT_EQ(faults_in(picture), "") << name;
  }
  EXPECT_EQ(shapes, (std::map<std::string, std::string>{{"a", "[32,48] 1 float"},
                                                        {"b", "[48,32] 1 int32"},
                                                        {"c", "[32,48] 3 uint8"},
                                                        {"d", "[32,48] 1 half"},
                                                        {"e", "[32,48] 4 uint8"},
                                                        {"f", "[32,48] 1 int16"},
                                                        {"g", "[32,48] 2 float"},
                                                        {"h", "[5000] 1 double"},
                                                        {"i", "[7] 2 struct"},
                                                        {"j", "[4] 1 int32"}}));
  EXPECT_EQ(read_png("out/c.png").at(40, 7), opaque(make_rgb(200, 7, 9)));
  EXPECT_EQ(read_png("out/e.png").at(40, 7), opaque(make_rgb(40, 7, 0)));
  EXPECT_EQ(read_png_size("out/d.png"), std::pair(48, 32));
  const Image wrapped = read_png("out/h.png");
  EXPECT_EQ(wrapped.width, 1024);
  EXPECT_EQ(wrapped.pixels.at(4999), opaque(0xFFFFFF));
  EXPECT_EQ(wrapped.pixels.at(5000), 0U);
}

/// Its first argument says which barrier is missing. It prints the image.
const std::string kTwoPasses = R"(#include <cstdio>
#include <cstdlib>
__global__ void blur(unsigned char* blurred, int missing) {
  __shared__ int tile[8][8];
  const int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 8 + tx, y = blockIdx.y * 8 + ty;
  int value = 40 + (x * 7 + y * 13) % 200;
  for (int pass = 0; pass < 2; ++pass) {
    tile[ty][tx] = value;
    if (missing != 1 || pass == 1) __syncthreads();
    value = (tile[max(ty - 1, 0)][tx] + tile[min(ty + 1, 7)][tx]) / 2;
    if (missing != 2) __syncthreads();
  }
  blurred[y * 64 + x] = value;
}
__global__ void mirror(const unsigned char* from, unsigned char* mirrored) {
  const int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  mirrored[(47 - y) * 64 + x] = from[y * 64 + x];
}
int main(int, char** words) {
  unsigned char *a, *b, image[48 * 64];
  cudaMalloc(&a, sizeof image), cudaMalloc(&b, sizeof image);
  blur<<<dim3(8, 6), dim3(8, 8)>>>(a, atoi(words[1]));
  mirror<<<dim3(8, 6), dim3(8, 8)>>>(a, b);
  blur<<<dim3(8, 6), dim3(8, 8)>>>(a, 0);
  cudaMemcpy(image, b, sizeof image, cudaMemcpyDeviceToHost);
  fwrite(image, 1, sizeof image, stdout);
})";

TEST_F(BufferPictures, PaintJustThePixelsThatAMissingBarrierSpoilsEvenALaunchLater) {
  write("main.cu", kTwoPasses);
  const std::string right = run_checked("main.cu -- 0").out;
  for (const std::string missing : {"1", "2"}) {
    const Checked plain = run_checked("main.cu -- " + missing),
                  recorded = run_checked("--pictures out main.cu -- " + missing);
    EXPECT_EQ(recorded.out, plain.out);
    EXPECT_EQ(recorded.err, plain.err);
    EXPECT_EQ(faults_in(recorded.findings["pictures"][0]), "") << "it has been written anew";
    const Image image = read_png("out/mirrored.png");
    ASSERT_EQ(image.pixels.size(), right.size());
    size_t painted = 0, misjudged = 0;
    for (size_t at = 0; at < right.size(); ++at) {
      const bool is_painted = image.pixels[at] != opaque(static_cast<uint8_t>(plain.out[at]) * 0x010101);
      painted += is_painted ? 1 : 0;
      misjudged += is_painted != (plain.out[at] != right[at]) ? 1 : 0;
    }
    EXPECT_GT(painted, 90U) << missing;
    EXPECT_EQ(misjudged, 0U) << missing;
  }
}

TEST_F(BufferPictures, PaintEveryRacedUnwrittenAndWildElement) {
  write("main.cu",
        R"(#define XY const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y
__global__ void pairs(int* within) { XY; within[y * 128 + (x % 4 == 1 ? x - 1 : x)] = x; }
__global__ void seams(int* across) { XY; across[y * 128 + x] = 1; if (threadIdx.x == 0 && x > 0) across[y * 128 + x - 1] = 2; }
__global__ void half(float* partly) { XY; if (x < 100) partly[y * 128 + x] = x; }
__global__ void twice(const float* in, float* doubled) { XY; doubled[y * 128 + x] = 2 * in[y * 128 + x]; }
__global__ void part(int* streamed, int first) { streamed[first + threadIdx.x] = 1; }
__global__ void shifted(int* overrun) { XY; overrun[(y - 1) * 128 + x] = 1; }
template <class T> T* make(int rows = 64) { T* made; cudaMalloc(&made, rows * 128 * sizeof(T)); return made; }
int main() {
  const dim3 grid(8, 4), block(16, 16);
  pairs<<<grid, block>>>(make<int>());
  seams<<<grid, block>>>(make<int>());
  float* in = make<float>();
  half<<<grid, block>>>(in);
  twice<<<grid, block>>>(in, make<float>());
  cudaStream_t one, other;
  cudaStreamCreate(&one), cudaStreamCreate(&other);
  int* streamed = make<int>(1);
  part<<<1, 70, 0, one>>>(streamed, 0);
  part<<<1, 68, 0, other>>>(streamed, 60);
  int* overrun = make<int>(61);
  cudaMemset(overrun, 0, 61 * 128 * 4);
  shifted<<<grid, block>>>(overrun);
})");
  std::map<std::string, Json> pictures = pictures_of("main.cu");
  EXPECT_EQ(faults_in(pictures["within"]), "2048 unwritten;2048 raced;");
  EXPECT_EQ(faults_in(pictures["across"]), "448 raced;");
  EXPECT_EQ(faults_in(pictures["partly"]), "1792 unwritten;");
  EXPECT_EQ(faults_in(pictures["doubled"]), "1792 from-unwritten;");
  EXPECT_EQ(faults_in(pictures["streamed"]), "10 raced;");
  EXPECT_EQ(faults_in(pictures["overrun"]), "384 outside;");
  const Image partly = read_png("out/partly.png"), overrun = read_png("out/overrun.png");
  EXPECT_EQ(partly.at(100, 63), colour_of(BufferFault::kNeverWritten));
  EXPECT_EQ(partly.at(99, 63), opaque(99 * 0x010101));
  ASSERT_EQ(overrun.height, 64);
  for (int y = 0; y < overrun.height; ++y)
    EXPECT_EQ(overrun.at(77, y) == colour_of(BufferFault::kOutside), y == 0 || y > 61) << y;
}

TEST_F(BufferPictures, ReplaceOnlyTheirOwnKind) {
  const std::string program = " '" PIXELRACE_SOURCE "/examples/programs/line.cu'";
  fs::create_directory("out");
  write_png("out/lit.png", Image(2, 2));
  const std::string own = read("out/lit.png");
  for (int round = 0; round < 2; ++round) EXPECT_EQ(pictures_of(program)["lit"]["file"], "out/lit (2).png");
  EXPECT_EQ(read("out/lit.png"), own);
  EXPECT_EQ(pictures_of("--overwrite" + program)["lit"]["file"], "out/lit.png");
  expect_refusal("render out/lit.png -o a.png", 1, "the picture of a program's buffer");
  expect_refusal("run --pictures three.ply" + program, 1, "three.ply: cannot write pictures there");
}

}  // namespace
}  // namespace pixelrace
