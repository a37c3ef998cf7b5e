"""Model the example's arm and shop from turned and lofted shapes. Needs NumPy.

python make_meshes.py     # rewrites ../arm/*.stl and ../shop.dae
"""

from __future__ import annotations

import struct
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

#: Triangles, indexed by triangle, corner and axis, in metres.
Solid = NDArray[np.float64]
Point = tuple[float, float, float]

EXAMPLE = Path(__file__).resolve().parent.parent


def skin(rings: Solid) -> Solid:
    """Close a stack of rings, each anticlockwise about the way that the stack runs."""
    ends = [np.broadcast_to(rings[end].mean(axis=0), rings[:1].shape) for end in (0, -1)]
    stack = np.concatenate([ends[0], rings, ends[1]])
    turned = np.roll(stack, -1, axis=1)
    lower = np.stack([stack[1:-1], turned[1:-1], turned[2:]], axis=2)
    upper = np.stack([stack[:-2], turned[1:-1], stack[1:-1]], axis=2)
    return np.concatenate([lower.reshape(-1, 3, 3), upper.reshape(-1, 3, 3)])


def along(axis: str, solid: Solid, at: Point) -> Solid:
    """Turn a solid's Z to another axis, and move it."""
    return np.asarray(np.roll(solid, "zxy".index(axis), axis=-1) + np.array(at))


def loft(axis: str, at: Point, sections: Sequence[Sequence[float]], squareness: float) -> Solid:
    """Sweep a superellipse through sections of (height, half width, half depth, offset)."""
    sides = 32 if max(section[1] for section in sections) > 0.03 else 12
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    u, v = (np.sign(w) * np.abs(w) ** (2 / squareness) for w in (np.cos(angles), np.sin(angles)))
    rings = [np.stack([a * u + x, b * v, np.full(sides, z)], axis=-1) for z, a, b, x in sections]
    return along(axis, skin(np.array(rings)), at)


def turn(axis: str, at: Point, profile: Sequence[tuple[float, float]]) -> Solid:
    """Revolve a profile of (height, radius)."""
    return loft(axis, at, [(z, radius, radius, 0.0) for z, radius in profile], 2.0)


def drum(axis: str, at: Point, radius: float, start: float, end: float) -> Solid:
    """A cylinder with rounded rims."""
    fillet = min(0.14 * radius, 0.3 * (end - start))
    arc = [
        (fillet * (1 - np.cos(a)), radius - fillet * (1 - np.sin(a))) for a in (0, 0.52, 1.05, 1.57)
    ]
    return turn(axis, at, [(start + z, r) for z, r in arc] + [(end - z, r) for z, r in arc[::-1]])


def block(lower: Point, upper: Point, chamfer: float = 0.0) -> Solid:
    """A box, with chamfered edges if asked."""
    (x0, y0, z0), (x1, y1, z1) = lower, upper
    if chamfer == 0:
        square = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
        return skin(np.array([[(x, y, z) for x, y in square] for z in (z0, z1)]))

    def ring(z: float, inset: float) -> list[Point]:
        a, b = inset, inset + chamfer
        xs = [x0 + b, x1 - b, x1 - a, x1 - a, x1 - b, x0 + b, x0 + a, x0 + a]
        ys = [y0 + a, y0 + a, y0 + b, y1 - b, y1 - a, y1 - a, y1 - b, y0 + b]
        return [(x, y, z) for x, y in zip(xs, ys, strict=True)]

    levels = [(z0, chamfer), (z0 + chamfer, 0.0), (z1 - chamfer, 0.0), (z1, chamfer)]
    return skin(np.array([ring(z, inset) for z, inset in levels]))


def bolts(axis: str, at: Point, radius: float, count: int, head: float) -> list[Solid]:
    """A circle of bolt heads."""
    bolt = turn("z", (0, 0, 0), [(-0.6 * head, head), (0.6 * head, head)])
    angles = (np.arange(count) + 0.5) * 2 * np.pi / count
    return [along(axis, bolt + radius * np.array([np.cos(a), np.sin(a), 0]), at) for a in angles]


def arm() -> dict[str, list[Solid]]:
    """Each link's painted casting and its dark fittings, in the link's own frame."""
    origin = (0.0, 0.0, 0.0)
    waist = [
        (z, 0.105 - 0.16 * z * (1 - z) - 0.03 * z, 0.062 - 0.012 * z, -0.2 * z * (0.7 - z))
        for z in np.linspace(0, 0.7, 9)
    ]
    return {
        "base": [
            block((-0.3, -0.3, 0), (0.3, 0.3, 0.04), 0.008),
            turn(
                "z",
                origin,
                [
                    (0.04, 0.25),
                    (0.07, 0.25),
                    (0.09, 0.205),
                    (0.22, 0.19),
                    (0.23, 0.205),
                    (0.25, 0.205),
                ],
            ),
            *bolts("z", (0, 0, 0.045), 0.35, 4, 0.02),
        ],
        "turret": [
            drum("z", origin, 0.215, 0.004, 0.075),
            loft(
                "z",
                (0, -0.03, 0),
                [
                    (0.06, 0.18, 0.15, 0),
                    (0.12, 0.155, 0.12, 0.03),
                    (0.2, 0.145, 0.1, 0.09),
                    (0.3, 0.135, 0.095, 0.15),
                ],
                3.0,
            ),
            drum("y", (0.15, 0, 0.3), 0.15, -0.135, 0.075),
        ],
        "turret_fittings": [
            turn(
                "y",
                (0.15, 0, 0.3),
                [
                    (-0.3, 0.05),
                    (-0.27, 0.055),
                    (-0.265, 0.075),
                    (-0.15, 0.075),
                    (-0.15, 0.1),
                    (-0.13, 0.1),
                ],
            ),
            drum("z", (-0.12, 0.07, 0), 0.055, 0.06, 0.27),
            *bolts("y", (0.15, -0.135, 0.3), 0.117, 10, 0.008),
        ],
        "upper_arm": [
            drum("y", origin, 0.14, 0.08, 0.21),
            loft("z", (0, 0.145, 0), waist, 3.2),
            drum("y", (0, 0, 0.7), 0.108, 0.085, 0.205),
        ],
        "upper_arm_fittings": [
            drum("y", origin, 0.095, 0.2, 0.222),
            drum("y", (0, 0, 0.7), 0.07, 0.2, 0.217),
            *bolts("y", (0, 0.21, 0), 0.11, 10, 0.007),
        ],
        "elbow": [
            drum("y", origin, 0.112, -0.1, 0.08),
            loft(
                "x",
                (0, 0, 0.12),
                [
                    (-0.17, 0.07, 0.07, 0),
                    (-0.15, 0.092, 0.095, 0),
                    (0.08, 0.092, 0.1, 0),
                    (0.17, 0.078, 0.08, 0),
                ],
                3.0,
            ),
        ],
        "elbow_fittings": [
            drum("y", origin, 0.062, -0.22, -0.09),
            *(
                drum("x", (0, y, z), 0.036, -0.31, -0.16)
                for y, z in [(-0.04, 0.095), (0.04, 0.095), (0, 0.16)]
            ),
            drum("x", (0, 0, 0.12), 0.078, 0.165, 0.2),
        ],
        "forearm": [
            turn(
                "x",
                origin,
                [
                    (0, 0.074),
                    (0.03, 0.074),
                    (0.07, 0.06),
                    (0.34, 0.05),
                    (0.39, 0.064),
                    (0.43, 0.068),
                    (0.45, 0.055),
                ],
            ),
            *(
                block((0.41, y - 0.014, -0.05), (0.55, y + 0.014, 0.05), 0.007)
                for y in (-0.055, 0.055)
            ),
            *(drum("y", (0.55, y, 0), 0.056, -0.016, 0.016) for y in (-0.055, 0.055)),
        ],
        "wrist": [
            drum("y", origin, 0.05, -0.038, 0.038),
            drum("y", origin, 0.03, -0.078, 0.078),
            drum("x", origin, 0.038, 0, 0.1),
        ],
        "tongs": [
            drum("x", origin, 0.055, 0, 0.02),
            drum("x", origin, 0.02, 0.01, 0.15),
            *(drum("x", origin, 0.045, x, x + 0.005) for x in (0.05, 0.07, 0.09)),
            block((0.14, -0.05, -0.02), (0.18, 0.05, 0.02), 0.005),
        ],
        "jaw": [block((0.17, 0.0, -0.011), (0.34, 0.012, 0.011), 0.003)],
    }


def shop() -> list[tuple[Point, list[Solid]]]:
    """What stands around the cell, by colour."""
    slabs = [
        block((x + 0.006, y + 0.006, -0.05), (x + 1.494, y + 1.494, 0))
        for x in np.arange(-7.5, 4, 1.5)
        for y in np.arange(-3.7, 2, 1.5)
    ]
    wall = [block((-7.5, 2.3, 0), (4.5, 2.4, 4.5)), block((-7.5, -3.7, -0.06), (4.5, 2.3, -0.004))]
    columns = [
        block((x - 0.12, 2.1, 0), (x + 0.12, 2.3, 4.5), 0.01) for x in (-5.0, -2.6, -0.2, 2.2)
    ]
    pipes = [turn("x", (0, 2.04, z), [(-7.5, 0.035), (4.5, 0.035)]) for z in (0.22, 0.34)]
    rails = [block((-3.0, 1.48, z), (3.0, 1.52, z + 0.04), 0.004) for z in (0.5, 1.0)]
    rails += [
        block((x - 0.03, 1.47, 0), (x + 0.03, 1.53, 1.08), 0.006) for x in np.linspace(-3, 3, 6)
    ]
    lines = [
        block((-2.6, -1.45, 0), (1.9, -1.38, 0.001)),
        block((1.83, -1.38, 0), (1.9, 1.5, 0.001)),
    ]
    skids = [block((x, -1.12, 0), (x + 0.06, -0.66, 0.07), 0.005) for x in (-1.62, -1.42)]
    stock = [
        turn(
            "x",
            (-1.64, -1.07 + 0.04 * i + 0.02 * layer, 0.088 + 0.031 * layer),
            [(0, 0.018), (0.3, 0.018)],
        )
        for layer in range(3)
        for i in range(10 - layer)
    ]
    return [
        ((0.085, 0.085, 0.09), slabs),
        ((0.03, 0.036, 0.045), wall),
        ((0.035, 0.042, 0.055), columns),
        ((0.2, 0.21, 0.23), pipes + stock),
        ((0.55, 0.38, 0.02), rails + lines),
        ((0.2, 0.12, 0.06), skids),
    ]


def write_stl(path: Path, solids: list[Solid]) -> None:
    triangles = np.concatenate(solids)
    records = (struct.pack("<12fH", 0, 0, 0, *triangle.ravel(), 0) for triangle in triangles)
    path.write_bytes(
        struct.pack("<80sI", b"hotwork example arm", len(triangles)) + b"".join(records)
    )


def write_collada(path: Path, groups: list[tuple[Point, list[Solid]]]) -> None:
    effects, materials, geometries, nodes = "", "", "", ""
    for n, (color, solids) in enumerate(groups):
        corners = np.concatenate(solids).reshape(-1, 3).round(4)
        points, indices = np.unique(corners, axis=0, return_inverse=True)
        numbers = " ".join(f"{x:g}" for x in points.ravel())
        effects += f"""<effect id="effect{n}"><profile_COMMON><technique sid="common">
<lambert><diffuse><color>{" ".join(map(str, color))} 1</color></diffuse></lambert>
</technique></profile_COMMON></effect>\n"""
        materials += f'<material id="paint{n}"><instance_effect url="#effect{n}"/></material>\n'
        geometries += f"""<geometry id="mesh{n}"><mesh><source id="points{n}">
<float_array id="numbers{n}" count="{points.size}">{numbers}</float_array>
<technique_common><accessor source="#numbers{n}" count="{len(points)}" stride="3">
{"".join(f'<param name="{axis}" type="float"/>' for axis in "XYZ")}
</accessor></technique_common></source>
<vertices id="vertices{n}"><input semantic="POSITION" source="#points{n}"/></vertices>
<triangles count="{len(corners) // 3}" material="paint">
<input semantic="VERTEX" source="#vertices{n}" offset="0"/>
<p>{" ".join(map(str, indices.ravel()))}</p></triangles></mesh></geometry>\n"""
        nodes += f"""<node><instance_geometry url="#mesh{n}"><bind_material><technique_common>
<instance_material symbol="paint" target="#paint{n}"/>
</technique_common></bind_material></instance_geometry></node>\n"""
    document = f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit name="meter" meter="1"/><up_axis>Z_UP</up_axis></asset>
<library_effects>{effects}</library_effects>
<library_materials>{materials}</library_materials>
<library_geometries>{geometries}</library_geometries>
<library_visual_scenes><visual_scene id="shop">{nodes}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#shop"/></scene>
</COLLADA>
"""
    path.write_text(document, encoding="utf-8")


if __name__ == "__main__":
    for name, parts in arm().items():
        write_stl(EXAMPLE / "arm" / f"{name}.stl", parts)
    write_collada(EXAMPLE / "shop.dae", shop())
