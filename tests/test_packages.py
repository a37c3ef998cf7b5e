"""The crates, as cargo would pack them."""

import subprocess
import tomllib

import pytest
from conftest import ROOT

MANIFESTS = [tomllib.loads(path.read_text()) for path in sorted(ROOT.glob("crates/*/Cargo.toml"))]
PACKED = [each["package"]["name"] for each in MANIFESTS if each["package"].get("publish", True)]
OFFERED = ["hotwork", "hotwork-vdb"]


@pytest.mark.parametrize("crate", PACKED)
def test_each_has_the_licences(crate):
    for name in ["LICENSE-APACHE", "LICENSE-MIT"]:
        assert (ROOT / "crates" / crate / name).read_bytes() == (ROOT / name).read_bytes()


@pytest.mark.parametrize("crate", PACKED)
def test_each_that_is_not_offered_says_so_first(crate):
    first = (ROOT / "crates" / crate / "src" / "lib.rs").read_text(encoding="utf-8")
    assert first.startswith("//! Internal to hotwork") == (crate not in OFFERED)


@pytest.mark.parametrize(("crate", "page"), [("hotwork", "README"), ("hotwork-vdb", "volumes")])
def test_the_offered_ones_are_packed_with_the_licences_and_their_page(crate, page):
    words = ["cargo", "package", "--list", "--allow-dirty", "--package", crate]
    files = subprocess.check_output(words, cwd=ROOT, text=True).splitlines()
    assert {"LICENSE-APACHE", "LICENSE-MIT", f"{page}.md"} <= set(files)
