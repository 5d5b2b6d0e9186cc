"""Uses an installed module on three points of its own, and on the three of a LAZ file."""

import sys

import numpy as np

import pixelrace as pr

K = np.array([[10.0, 0, 4], [0, 10, 4], [0, 0, 1]])
out = pr.project(np.array([[0.0, 0, 5], [0, 0, 2], [0, 0, -1]]), K, np.eye(4), size=(9, 9))
assert out.depth[4, 4] == 2 and out.index[4, 4] == 1 and np.count_nonzero(out.depth) == 1

out = pr.load(sys.argv[1]).project(K, np.eye(4), size=(9, 9))
assert out.depth[4, 4] == 2 and out.index[4, 4] == 1
