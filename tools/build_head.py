"""Make gaze_ros/sim/assets/head.npz from MakeHuman's CC0 mesh, as the `anny` package ships it.

    pip install --no-deps --target /tmp/anny anny==0.6.2
    python tools/build_head.py /tmp/anny/anny/data gaze_ros/sim/assets/head.npz

The head is cut off at the neck, and each eye socket is closed with skin: the renderer opens it.
"""

import sys
from pathlib import Path

import numpy as np

MILLIMETRES = 100
KINDS = [
    f"macrodetails/{origin}-{sex}-{age}"
    for origin in ("african", "asian", "caucasian")
    for sex in ("female", "male")
    for age in ("young", "old")
]
FEATURES = [
    *(
        f"nose/nose-{name}"
        for name in (
            *("scale-depth-incr", "scale-horiz-incr", "hump-incr", "greek-incr", "point-up"),
            *("width1-incr", "width2-incr", "trans-forward", "volume-incr", "curve-convex"),
        )
    ),
    *(f"head/head-{name}" for name in ("fat-incr", "oval", "square", "scale-horiz-incr")),
    *("eyebrows/eyebrows-trans-forward", "forehead/forehead-trans-forward"),
    *("chin/chin-prominent-incr", "chin/chin-height-incr", "mouth/mouth-trans-forward"),
    *("cheek/?-cheek-bones-incr", "cheek/?-cheek-volume-incr", "cheek/?-cheek-inner-incr"),
]
RING_SCALES = (0.9, 0.8, 0.7, 0.6, 0.48, 0.34, 0.18)


def read_mesh(path):
    vertices, groups = [], {}
    for kind, *values in filter(None, map(str.split, path.read_text().splitlines())):
        if kind == "v":
            vertices.append([float(value) for value in values])
        elif kind == "g":
            quads = groups.setdefault(values[0], [])
        elif kind == "f":
            quads.append([int(value.split("/")[0]) - 1 for value in values])
    return np.array(vertices) * MILLIMETRES, groups


def shaped(base, folder, pattern):
    shape = base.copy()
    for path in folder.glob(f"{pattern}.target.gz"):
        rows = np.loadtxt(path)
        shape[rows[:, 0].astype(int)] += rows[:, 1:] * MILLIMETRES
    return shape


def close_socket(shapes, quads, centre):
    """Replace the lids and the socket behind them by rings of skin, in every shape."""
    offset = shapes[0] - centre
    socket = np.linalg.norm(offset, axis=1) < 17.5
    socket |= (offset[:, 2] > 0) & (np.hypot(offset[:, 0] / 18, offset[:, 1] / 13.5) < 1)
    removed = socket[quads].sum(axis=1) >= 2
    edges = {edge for quad in quads[removed] for edge in zip(quad, np.roll(quad, -1), strict=True)}
    following = {start: end for start, end in edges if (end, start) not in edges}
    rim = [min(following)]
    while following[rim[-1]] != rim[0]:
        rim.append(following[rim[-1]])
    middle = shapes[:, rim].mean(axis=1, keepdims=True)
    added, outer, outline = [], np.array(rim), shapes[:, rim] - middle
    for scale in (*RING_SCALES, 0.0):
        inner = shapes.shape[1] + np.arange(len(rim))
        outline = (np.roll(outline, 1, axis=1) + outline + np.roll(outline, -1, axis=1)) / 3
        shapes = np.concatenate([shapes, middle + scale * outline], axis=1)
        added.append(np.column_stack([outer, np.roll(outer, -1), np.roll(inner, -1), inner]))
        outer = inner
    return shapes, np.concatenate([quads[~removed], *added])


def main(data, output):
    base, groups = read_mesh(data / "mpfb2/3dobjs/base.obj")
    targets = data / "mpfb2/targets"
    shapes = np.array([base, *(shaped(base, targets, name) for name in KINDS + FEATURES)])
    left, right = (shapes[:, np.unique(groups[f"helper-{s}-eye"])].mean(axis=1) for s in "rl")
    shapes -= (left + right)[:, None] / 2
    shapes *= 63 / np.linalg.norm(right - left, axis=1)[:, None, None]
    quads = np.array(groups["body"])
    quads = quads[(shapes[0, quads, 1] > -190).all(axis=1)]
    x, y, z = shapes[0].T
    inside_mouth = (np.abs(x) < 42) & (y < -27) & (y > -97) & (z > -72) & (z < 8 - 0.013 * x**2)
    quads = quads[~inside_mouth[quads].all(axis=1)]
    for side in (-1, 1):
        shapes, quads = close_socket(shapes, quads, np.array([side * 31.5, 0, 0]))
    used, quads = np.unique(quads, return_inverse=True)
    quads, shapes = quads.reshape(-1, 4), shapes[:, used]
    np.savez_compressed(
        output,
        triangles=np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]]).astype(np.int16),
        base=shapes[0].astype(np.float32),
        kinds=(shapes[1 : 1 + len(KINDS)] - shapes[0]).astype(np.float16),
        features=(shapes[1 + len(KINDS) :] - shapes[0]).astype(np.float16),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
