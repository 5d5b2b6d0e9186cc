__global__ void draw(Ripple t) {
  // 1. Find this thread's pixel, as for the line.

  // 2. Leave if it lies outside the picture.

  // 3. Take its distance d from (t.cx, t.cy).

  // 4. Store its grey in t.image.
}
