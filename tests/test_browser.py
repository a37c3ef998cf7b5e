"""The viewer and the light page in headless Chromium. `make web` builds the viewer."""

import functools
import http.server
import io
import json
import math
import os
import shutil
import statistics
import subprocess
import threading
import time
from pathlib import Path

import pytest
from conftest import HOTWORK, MACHINE, ROOT, SLIDE, until
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from serving import Served
from shaders import programs

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
VIEWER = Path(os.environ.get("HOTWORK_WEB", Path(HOTWORK).with_name("hotwork-web")))
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH, or CHROMIUM")
needs_viewer = pytest.mark.skipif(not VIEWER.is_dir(), reason="needs `make web`")

SOFTWARE_WEBGPU = """--enable-unsafe-webgpu --use-webgpu-adapter=swiftshader
    --enable-features=Vulkan --use-vulkan=swiftshader --use-angle=swiftshader""".split()
SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 720}},
    "tablet": {"viewport": {"width": 768, "height": 1024}, "has_touch": True, "is_mobile": True},
}
SMALL = {"viewport": {"width": 760, "height": 400}}
PART = "<script>alert(1)</script><img src=x>"
# Only a test that fails waits this long. Shaders compile slowly on a software adapter.
PATIENCE_S = 180
expect.set_options(timeout=1000 * PATIENCE_S)


class Cell:
    """The gripper cell, whose finger hits a rail with an awkward name."""

    def __init__(self, folder):
        shutil.copytree(ROOT / "examples" / "gripper-cell", folder, dirs_exist_ok=True)
        self.folder, self.scene = folder, folder / "cell.toml"
        text = self.scene.read_text().replace('"rail"', f'"{PART}"')
        self.scene.write_text(text.replace("repeat = 3", "repeat = 1"))
        self.hotwork("run", "cell.toml", "-o", "out", "--no-film")
        self.recording = folder / "out" / "recording.hotwork"
        self.report = json.loads((folder / "out" / "report.json").read_text())
        self.hit = next(one for one in self.report["findings"] if one["kind"] == "interference")
        self.across_s = next(one for one in self.report["steps"] if one["name"] == "Across")[
            "end_s"
        ]

    def hotwork(self, *words):
        done = subprocess.run([HOTWORK, *words], cwd=self.folder, capture_output=True, text=True)
        assert done.returncode < 2, done.stderr

    @functools.cache  # noqa: B019
    def render(self, time_s):
        """What the command line draws, wider than any window."""
        self.hotwork("render", self.recording, "-oshot.png", "--size=270x90", f"--time={time_s}")
        return Image.open(io.BytesIO((self.folder / "shot.png").read_bytes()))

    def likeness(self, shown, time_s):
        """The correlation of the grey levels of the two pictures' middles."""

        def greys(picture):
            (width, height), side = picture.size, picture.height
            square = ((width - side) // 2, side // 10, (width + side) // 2, height - side // 10)
            return picture.convert("L").resize((30, 24), Image.BOX, square).tobytes()

        return statistics.correlation(list(greys(shown)), list(greys(self.render(time_s))))

    def assert_shown(self, page, box, time_s, other_s):
        area = dict(zip(("x", "y", "width", "height"), box, strict=True))
        shown = Image.open(io.BytesIO(page.screenshot(clip=area)))
        right, wrong = self.likeness(shown, time_s), self.likeness(shown, other_s)
        # The right moment gives 0.99, and another of the same cell from 0.77 to 0.92.
        assert right > max(0.96, wrong)


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    return Cell(tmp_path_factory.mktemp("cell"))


@pytest.fixture(scope="module")
def served(cell):
    with Served(cell.scene, env={"HOTWORK_TOKEN": "a-token-of-my-own"}) as served:
        yield served.finish()


@pytest.fixture(scope="module")
def site(cell):
    cell.hotwork("serve", cell.recording, "--export", "site", "--stills=2", "--size=320x180")
    return cell.folder / "site"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=SOFTWARE_WEBGPU)


@pytest.fixture
def visit(browser):
    """Opens a page, which must then throw nothing, break no policy and run no part's name."""
    pages, troubles = [], []

    def note(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            troubles.append(message.text)

    def visit(url, screen="small", script=""):
        page = browser.new_page(**SCREENS.get(screen, SMALL))
        page.add_init_script(script)
        page.set_default_timeout(1000 * PATIENCE_S)
        page.on("pageerror", troubles.append)
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("console", note)
        page.goto(url)
        page.press_at = page.touchscreen.tap if screen == "tablet" else page.mouse.click
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert troubles == []


def seen(page, condition):
    """What is on the viewer's canvas, once it meets a condition."""
    deadline = time.monotonic() + PATIENCE_S
    while True:
        assert "light.html" not in page.url, "the viewer gave up"
        now = json.loads(page.evaluate("globalThis.hotworkViewer?.seen()") or "null")
        # Several fields may show the same number.
        now = now and now["app"] | {"texts": dict(now["texts"]), "all_texts": now["texts"]}
        if now and now["texts"] and condition(now):
            return now
        assert time.monotonic() < deadline, now
        page.wait_for_timeout(100)


def pictured(page, condition=lambda _: True):
    return seen(page, lambda now: now["is_settled"] and now["is_pictured"] and condition(now))


def middle(place):
    return (place[0] + place[2]) / 2, (place[1] + place[3]) / 2


def open_tab(page, title, condition):
    tabs = seen(page, lambda now: now["is_settled"] and now["tabs"])["tabs"]
    page.press_at(*middle(dict(tabs)[title]))
    seen(page, condition)
    return pictured(page)


def press(page, text):
    page.press_at(*seen(page, lambda now: text in now["texts"])["texts"][text])


def enter(page, label, number):
    """Types into the field at the end of a label's row."""
    now = seen(page, lambda now: label in now["texts"])
    x, y = now["texts"][label]
    page.press_at(*min(at for _, at in now["all_texts"] if abs(at[1] - y) < 6 and at[0] > x))
    until(lambda: page.evaluate("document.activeElement.tagName") == "INPUT")
    page.keyboard.press("Control+a")
    page.keyboard.type(str(number))
    page.keyboard.press("Enter")


def box(place):
    return place[0], place[1], place[2] - place[0], place[3] - place[1]


def light_url(served):
    return "/light.html".join(served.about["url"].rsplit("/", 1))


def shows_time(page, time_s):
    expect(page.locator("#picture")).to_have_attribute("alt", f"The scene at {time_s:.2f} s")


@needs_viewer
def test_the_viewers_download_is_under_8_mb():
    assert sum(file.stat().st_size for file in VIEWER.iterdir()) < 7_900_000


@needs_viewer
@pytest.mark.parametrize("screen", SCREENS)
def test_the_viewer_draws_scrubs_and_goes_to_a_finding(visit, served, cell, screen):
    page = visit(served.about["url"], screen)
    now = open_tab(page, "Scene", lambda now: now["results"])
    assert now["results"] == cell.report["verdict"]
    assert "token" not in page.url
    cell.assert_shown(page, box(now["picture"]), 0, cell.across_s)

    left, top, right, bottom = now["time_bar"]
    page.press_at(left + 0.6 * (right - left), (top + bottom) / 2)
    now = pictured(page, lambda now: now["time_s"] > 0)
    assert 0.5 < now["time_s"] / cell.report["duration_s"] < 0.7
    cell.assert_shown(page, box(now["picture"]), now["time_s"], 0)

    now = open_tab(page, "Findings", lambda now: now["findings"])
    number = cell.report["findings"].index(cell.hit)
    page.press_at(*middle(next(place for own, _, place in now["findings"] if own == number)))
    now = pictured(page, lambda now: now["finding"] == number)
    assert now["time_s"] == cell.hit["worst_s"]
    assert math.dist(now["camera"]["target_m"], cell.hit["point_m"]) < 1e-6
    assert any(f"{cell.hit['depth_mm']:.3g} mm" in mark for mark in now["marks"])
    assert PART in cell.hit["message"] and cell.hit["message"] in now["texts"]


@needs_viewer
def test_only_the_link_for_changes_jogs_a_joint_and_saves_a_setting(visit, tmp_path):
    scene = tmp_path / "scene.toml"
    (tmp_path / "slide.urdf").write_text(SLIDE)
    block = '[[mesh]]\nshape = { kind = "box", size = [0.1, 0.1, 0.1] }\nattach = "m.table"\n'
    scene.write_text(f"# Mine.\nformat = 1\n{MACHINE}{block}")
    with Served(scene, "--allow-changes") as served:
        page = visit(served.about["url"])
        texts = open_tab(page, "Machines", lambda now: "m.X" in now["texts"])["texts"]
        assert not {"Run live", "Save", "Undo"} & set(texts)

        page.goto(served.about["change_url"])
        open_tab(page, "Look", lambda now: "Exposure, in stops" in now["texts"])
        enter(page, "Exposure, in stops", -1.5)
        seen(page, lambda now: "scene.toml (not saved)" in now["texts"])
        press(page, "Save")
        until(lambda: "exposure = -1.5" in scene.read_text())
        assert scene.read_text().startswith("# Mine.\n")

        press(page, "Machines")
        press(page, "Run live")
        seen(page, lambda now: "End the live run" in now["texts"])
        enter(page, "m.X", 200)
        until(lambda: abs(served.get("tags/m.X.position")["value"] - 0.2) < 1e-6)
        press(page, "End the live run")
        served.finish()


@pytest.mark.parametrize("screen", SCREENS)
def test_the_light_page_draws_scrubs_and_goes_to_a_finding(visit, served, cell, screen):
    page = visit(light_url(served), screen)
    shows_time(page, 0)
    stage = tuple(page.locator("#stage").bounding_box().values())
    cell.assert_shown(page, stage, 0, cell.across_s)
    expect(page.locator("#figures")).to_contain_text(f"time{cell.report['cycle_time_s']:.2f} s")
    expect(page.locator("#findings .message")).to_have_text(
        [finding["message"] for finding in cell.report["findings"]]
    )
    assert page.locator("body script, img:not(#picture)").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    left, top, width, height = page.locator("#scrub").bounding_box().values()
    page.press_at(left + 0.6 * width, top + height / 2)
    time_s = float(page.locator("#scrub").input_value())
    assert 0.55 < time_s / cell.report["duration_s"] < 0.65
    shows_time(page, time_s)
    cell.assert_shown(page, stage, time_s, 0)

    finding = page.locator("#findings button", has_text=PART).first
    finding.tap() if screen == "tablet" else finding.click()
    shows_time(page, cell.hit["worst_s"])
    expect(page.locator("#marks text")).to_have_text(f"{cell.hit['depth_mm']:.2f} mm deep")

    before = page.evaluate("view.camera")
    page.mouse.move(*middle((*stage[:2], stage[0] + stage[2], stage[1] + stage[3])))
    page.mouse.down()
    page.mouse.move(stage[0] + 10, stage[1] + stage[3] / 2)
    after = page.evaluate("view.camera")
    reach = [math.dist(camera["position_m"], cell.hit["point_m"]) for camera in (before, after)]
    assert after["position_m"] != before["position_m"] and math.isclose(*reach)


def test_the_light_page_follows_a_live_run_until_it_is_paused(visit, cell):
    with Served(cell.scene, "--live", "--set=station.main.repeat=1000") as served:
        page = visit(light_url(served))
        expect(page.locator("#state")).to_have_text("Live")
        expect(page.locator("#findings")).to_contain_text(PART)
        expect(page.locator("#verdict")).to_have_text("So far:")
        page.get_by_role("button", name="Pause").click()
        paused_s = page.evaluate("view.time_s")
        until(lambda: page.evaluate("view.status.end_s") > paused_s + 0.5)
        assert page.evaluate("view.time_s") == paused_s >= cell.hit["time_s"]
        page.get_by_role("button", name="Play").click()
        until(lambda: page.evaluate("view.time_s") > paused_s + 0.5)


@pytest.mark.parametrize("kind", [pytest.param("viewer", marks=needs_viewer), "light"])
def test_a_page_outlives_its_server_and_takes_up_with_the_next(visit, cell, kind):
    with Served(cell.recording) as first:
        page = visit(light_url(first) if kind == "light" else first.about["url"])
        if kind == "light":
            shows_time(page, 0)
        else:
            seen(page, lambda now: now["is_pictured"])
    if kind == "light":
        expect(page.locator("#state")).to_have_text("Not connected")
        expect(page.locator("#findings")).to_contain_text(PART)
    else:
        before = seen(page, lambda now: now["is_lost"])
        assert before["findings"] and before["picture"]

    with Served(cell.scene, "--set=title=The next", "--set=station.main.repeat=2", port=first.port):
        if kind == "light":
            expect(page.locator("#title")).to_have_text("The next")
            expect(page.locator("#state")).to_have_text("Ready")
            page.locator("#scrub").press("End")
            shows_time(page, page.evaluate("view.status.end_s"))
        else:
            seen(page, lambda now: not now["is_lost"])
            open_tab(page, "Scene", lambda now: "The next" in now["texts"])


def test_a_static_site_opens_from_the_disk_with_its_stills(visit, site, cell):
    assert (site / "recording.hotwork").read_bytes() == cell.recording.read_bytes()
    page = visit((site / "index.html").as_uri(), "tablet")
    shows_time(page, 0)
    page.locator("#findings button", has_text=PART).first.tap()
    shows_time(page, cell.hit["worst_s"])
    expect(page.locator("#marks text")).to_have_text(f"{cell.hit['depth_mm']:.2f} mm deep")


@needs_viewer
def test_a_static_site_draws_with_webgpu(visit, site, cell):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as files:
        threading.Thread(target=files.serve_forever, daemon=True).start()
        page = visit(f"http://127.0.0.1:{files.server_port}/?draw=here")
        now = open_tab(page, "Scene", lambda now: now["results"])
        files.shutdown()
    assert now["adapter"].startswith("This browser")
    cell.assert_shown(page, box(now["picture"]), 0, cell.across_s)


@needs_viewer
def test_the_viewer_draws_a_servers_volume_itself_and_survives_a_lost_device(visit):
    keep_devices = """globalThis.devices = [];
        const request = GPUAdapter.prototype.requestDevice;
        GPUAdapter.prototype.requestDevice = async function (wish) {
            devices.push(await request.call(this, wish));
            return devices.at(-1);
        };"""

    def redraw():
        before = seen(page, lambda now: now["pictures"])
        page.mouse.move(*middle(before["picture"]))
        page.mouse.wheel(0, 30)
        return pictured(page, lambda now: now["camera"] != before["camera"])["adapter"]

    with Served(ROOT / "examples" / "gallery" / "thin-smoke.toml") as served:
        page = visit(served.finish().about["url"] + "?draw=here", script=keep_devices)
        # The server draws until the recording has come.
        assert any(redraw().startswith("This browser") for _ in range(10))
        page.evaluate("devices[0].destroy()")
        assert redraw().startswith("This browser") and page.evaluate("devices.length") == 2


def test_chromium_takes_every_shader(visit, served):
    """It is stricter than wgpu, which lets `a | b << c` pass."""
    errors_of = """async (programs) => {
        const device = await (await navigator.gpu.requestAdapter()).requestDevice();
        const errors = [];
        for (const [name, code] of Object.entries(programs)) {
            const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
            errors.push(...messages.map(({ message }) => `${name}: ${message}`));
        }
        return errors;
    }"""
    page = visit(served.about["api_url"])
    assert len(programs()) > 30 and page.evaluate(errors_of, programs()) == []
    assert page.evaluate(errors_of, {"wrong": "const a = 1u | 1u << 2u;"})
