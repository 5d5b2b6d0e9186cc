"""Shows an RGB-D frame as a second camera, 10 cm to the right, would see it. Needs Pillow.

python rgbd_into_second_camera.py colour.jpg depth.png second.png
"""

import sys

import numpy as np
from PIL import Image

import pixelrace as pr

colour_file, depth_file, result_file = sys.argv[1:]
colour = np.asarray(Image.open(colour_file).convert("RGB"))
metres = np.asarray(Image.open(depth_file)) / 1000
K = np.array([[525, 0, 319.5], [0, 525, 239.5], [0, 0, 1]])

# Pixels with no depth become NaN, so a point's row is still its pixel's number.
points = pr.unproject(metres, K).reshape(-1, 3)
first_to_second = np.eye(4)
first_to_second[0, 3] = -0.1
out = pr.project(points, K, first_to_second, size=(640, 480))

Image.fromarray(out.gather(colour.reshape(-1, 3))).save(result_file)
print(f"the second camera sees {out.visible(tolerance=0.02).sum()} of {np.count_nonzero(metres)} points")
