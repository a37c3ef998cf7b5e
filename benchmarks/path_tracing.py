"""Time `reference` mode against Mitsuba on one card, at equal noise. Needs Mitsuba 3 and NumPy.

    python benchmarks/path_tracing.py DATA/volumes/reference mitsuba_volume.py

Mitsuba renders the cloud at 1280 x 960 with 1024 paths a pixel, and gives its time and its noise.
hotwork's noise is the difference between pictures of two seeds. It is given more paths until that
is no higher than Mitsuba's, and is timed at that count. Its time includes uploads and shader
compilation, which Mitsuba's does not.
"""

from __future__ import annotations

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import mitsuba as mi
import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT, MITSUBA_SPP = 1280, 960, 1024
SEEDS = (1, 2, 3)


def reply_of(*command: object) -> dict[str, Any]:
    output = subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE)
    reply: dict[str, Any] = json.loads(output.stdout[output.stdout.index(b"{") :])
    return reply


def grey(path: Path) -> NDArray[np.float64]:
    pixels = np.array(mi.Bitmap(str(path)), dtype=np.float64)
    return np.asarray(pixels.reshape(HEIGHT, WIDTH, -1).mean(axis=2))


def rms(values: NDArray[np.float64]) -> float:
    return math.sqrt(float(np.mean(values**2)))


def run_mitsuba(driver: Path, reference: Path, picture: Path) -> dict[str, Any]:
    case = json.loads((reference / "cloud.json").read_text(encoding="utf-8"))
    case["image"].update(width=WIDTH, height=HEIGHT)
    case_path = picture.with_suffix(".json")
    case_path.write_text(json.dumps(case), encoding="utf-8")
    files = (reference / "cloud_density.npy", case_path, picture)
    return reply_of(
        sys.executable, driver, *files, "--variant=cuda_ad_mono", f"--spp={MITSUBA_SPP}"
    )


def run_hotwork(program: Path, reference: Path, spp: int, scratch: Path) -> dict[str, Any]:
    command = (program, "render", reference / "cloud.toml", "--mode=reference", "--json")
    settings = (f"--size={WIDTH}x{HEIGHT}", f"--spp={spp}")
    paths = [scratch / f"{seed}.exr" for seed in SEEDS]
    replies = [
        reply_of(*command, *settings, f"--seed={seed}", "-o", path)
        for seed, path in zip(SEEDS, paths, strict=True)
    ]
    first, second = grey(paths[0]), grey(paths[1])
    return {
        "adapter": replies[0]["adapter"],
        "spp": spp,
        "render_seconds": statistics.median(reply["render_seconds"] for reply in replies),
        "all_seconds": [reply["render_seconds"] for reply in replies],
        "mean_radiance": float(first.mean()),
        "pixel_rms_error": rms(first - second) / math.sqrt(2),
        "rms_from_mitsuba": rms(first - grey(scratch / "mitsuba.exr")),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("reference", type=Path, help="the folder with cloud.toml and cloud.json")
    parser.add_argument("driver", type=Path, help="the script that renders cloud.json with Mitsuba")
    parser.add_argument("--hotwork", type=Path, default=Path("target/release/hotwork"))
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        peer = run_mitsuba(arguments.driver, arguments.reference, scratch / "mitsuba.exr")
        ours = run_hotwork(arguments.hotwork, arguments.reference, MITSUBA_SPP, scratch)
        while (excess := ours["pixel_rms_error"] / peer["pixel_rms_error"]) > 1:
            spp = math.ceil(1.005 * ours["spp"] * excess**2)
            ours = run_hotwork(arguments.hotwork, arguments.reference, spp, scratch)
    times_sooner = peer["render_seconds"] / ours["render_seconds"]
    print(json.dumps({"mitsuba": peer, "hotwork": ours, "times_sooner": times_sooner}, indent=2))


if __name__ == "__main__":
    main()
