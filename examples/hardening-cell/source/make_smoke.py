"""Make the example's plume of oil smoke. Needs NumPy and SciPy, and takes a few minutes.

    python make_smoke.py smoke.npy

Hot air rises from a small patch in an incompressible flow (Stam 1999, with the vorticity
confinement of Fedkiw, Stam and Jensen 2001). Tracer particles, finer than the flow's grid, ride on
it, and their count in each voxel is the density. The array is indexed [z, y, x].
"""

from __future__ import annotations

import sys

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

Field = NDArray[np.float32]

CELLS = (40, 40, 72)
VOXELS_A_CELL = 2.5
STEPS = 150
TRACERS_A_STEP = 9000
SOURCE = np.array([[17.0], [20.0], [3.0]], dtype=np.float32)


def sample(field: Field, places: Field) -> Field:
    """Trilinear values of each component of a field."""
    return np.stack(
        [ndimage.map_coordinates(part, places, order=1, mode="nearest") for part in field]
    )


def curl(flow: Field) -> Field:
    def slope(part: int, axis: int) -> Field:
        return np.asarray(np.gradient(flow[part % 3], axis=axis % 3))

    return np.stack([slope(n + 2, n + 1) - slope(n + 1, n + 2) for n in range(3)])


def without_divergence(flow: Field) -> Field:
    waves = np.stack(np.meshgrid(*(np.fft.fftfreq(side) for side in CELLS), indexing="ij"))
    spectrum = fft.fftn(flow, axes=(1, 2, 3))
    spectrum -= waves * (waves * spectrum).sum(axis=0) / np.maximum((waves**2).sum(axis=0), 1e-12)
    spectrum[:, 0, 0, 0] = 0
    return np.asarray(fft.ifftn(spectrum, axes=(1, 2, 3)).real, dtype=np.float32)


def simulate() -> tuple[Field, Field]:
    """The tracers' places in cells, and their ages in steps."""
    random = np.random.default_rng(7)
    grid = np.indices(CELLS, dtype=np.float32)
    patch = np.exp(-(((grid - SOURCE[..., None, None]) / 2.6) ** 2).sum(axis=0))
    # The box is periodic, so still the air at its top before it comes back in below.
    sponge = np.clip((CELLS[2] - 1 - grid[2]) / 6, 0.4, 1)
    flow = np.zeros((3, *CELLS), np.float32)
    heat = np.zeros((1, *CELLS), np.float32)
    tracers, ages = np.zeros((3, 0), np.float32), np.zeros(0, np.float32)
    for _ in range(STEPS):
        gusts = ndimage.gaussian_filter(random.normal(size=flow.shape), (0, 1.5, 1.5, 1.5))
        heat[0] = heat[0] * 0.985 * sponge + 0.35 * patch
        spin = curl(flow)
        inward = np.stack(np.gradient(np.linalg.norm(spin, axis=0)))
        inward /= np.linalg.norm(inward, axis=0) + 1e-6
        flow += 0.22 * np.cross(inward, spin, axis=0) + 0.9 * gusts * np.minimum(heat, 0.5)
        flow[2] += 0.075 * heat[0]
        flow[0] += 0.006 * heat[0]
        flow = without_divergence(flow * sponge)

        born = SOURCE + random.normal(size=(3, TRACERS_A_STEP)) * [[1.9], [1.9], [0.5]]
        tracers = np.hstack([tracers, born.astype(np.float32)])
        ages = np.hstack([ages + 1, np.zeros(TRACERS_A_STEP, np.float32)])
        tracers += sample(flow, tracers + 0.5 * sample(flow, tracers))
        inside = tracers[2] < CELLS[2] - 4
        tracers, ages = tracers[:, inside], ages[inside]
        upstream = grid - flow
        heat, flow = sample(heat, upstream), sample(flow, upstream)
    return tracers, ages


def density(tracers: Field, ages: Field) -> Field:
    """Smoke thins with age, and fades out before it reaches a wall of the box."""
    size = np.array(CELLS)[:, None]
    margin = np.minimum(tracers[:2], size[:2] - tracers[:2]).min(axis=0)
    weights = (
        np.exp(-ages / 90)
        * np.clip(margin / 5, 0, 1)
        * np.clip((CELLS[2] - 4 - tracers[2]) / 22, 0, 1)
    )
    edges = [np.linspace(0, side, round(side * VOXELS_A_CELL) + 1) for side in CELLS]
    counts = ndimage.gaussian_filter(np.histogramdd(tracers.T, edges, weights=weights)[0], 0.85)
    level = np.sqrt(counts / np.quantile(counts[counts > 0.05], 0.99))
    # 64 levels are more than the eye can tell apart, and they pack far better.
    return np.asarray(np.round(np.clip(1.1 * level - 0.1, 0, 1) * 64) / 64, dtype=np.float32)


if __name__ == "__main__":
    np.save(sys.argv[1], density(*simulate()).T)
