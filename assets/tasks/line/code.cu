// Below 0 if pixel i is on the line, and 0 if the
// line passes halfway between it and the next.
__device__ long long miss(Line t, int i) {
  int x = i % t.width, y = i / t.width;
  if (x < min(t.x0, t.x1) || x > max(t.x0, t.x1) ||
      y < min(t.y0, t.y1) || y > max(t.y0, t.y1))
    return 1;
  long long dx = t.x1 - t.x0, dy = t.y1 - t.y0;
  long long off = (x - t.x0) * dy - (y - t.y0) * dx;
  return 2 * abs(off) -
         max(max(abs(dx), abs(dy)), 1LL);
}
