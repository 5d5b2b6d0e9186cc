// clang-format off
struct Frame {
  int n;                     // fragments
  const int* pixel;          // where each one landed
  const float* z;            // its depth, above 0
  const uchar3* colour;
  int pixels;
  float* depth;              // result; starts at infinity
  uchar3* image;             // result; starts black
  unsigned long long* cell;  // yours; starts all ones
  int* lock;                 // yours; starts at 0
};
