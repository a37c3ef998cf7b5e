"""`hotwork serve` with a real run behind it. The crate's own tests have the refusals one by one."""

import hashlib
import io
import json
import shutil
import socket
import ssl
import subprocess

import pytest
from conftest import HOTWORK, MACHINE, ROOT, SLIDE, until
from PIL import Image
from serving import Served

MOVE = '[[step]]\ndo = "move"\nto = { X = "0.1 m" }\n'


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "slide.urdf").write_text(SLIDE)
    (tmp_path / "scene.toml").write_text(f"format = 1\n{MACHINE}{MOVE}")
    return tmp_path / "scene.toml"


def test_results_of_a_scene_and_of_its_recording_equal_report_json(tmp_path):
    scene = ROOT / "examples" / "gripper-cell" / "cell.toml"
    once = "--set=station.main.repeat=1"
    subprocess.run([HOTWORK, "run", scene, "-o", tmp_path, "--no-film", once], capture_output=True)
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["findings"] and report.pop("left_out")
    for words in ([scene, once], [tmp_path / "recording.hotwork"]):
        with Served(*words) as served:
            results = served.finish().get("results")
            del results["left_out"]
            assert results == report
            assert served.get("findings")["findings"] == report["findings"]
            assert served.get("status")["time_s"] == report["duration_s"]
            served.stop()


@pytest.mark.parametrize("kind", ["volume", "raw", "mesh"])
def test_a_bare_volume_or_mesh_is_drawn(tmp_path, kind):
    file, flags = ROOT / "examples" / "gallery" / "cumulus.vdb", []
    if kind == "raw":
        file, flags = tmp_path / "scan.bin", ["--raw-size=8x8x4", "--raw-type=uint8"]
        file.write_bytes(bytes([200]) * 256)
    if kind == "mesh":
        file = tmp_path / "corner.obj"
        file.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
    with Served(file, *flags) as served:
        assert served.finish().get("status")["file"] == file.name
        _, answer = served.send_raw("POST", "/viewer/ask", {"draw": {"size": [64, 48]}})
    picture = Image.open(io.BytesIO(answer.split(b"\n", 1)[1])).convert("L")
    darkest, lightest = picture.getextrema()
    assert picture.size == (64, 48) and lightest - darkest > 20


def test_a_written_tag_moves_a_live_machine_and_a_forced_one_holds_it(scene):
    scene.write_text(f"format = 1\n{MACHINE}")
    with Served(scene, "--live", "--allow-changes") as served:
        token = served.about["change_token"]

        def comes_to(position_m):
            until(lambda: abs(served.get("tags/m.X.position")["value"] - position_m) < 1e-6)

        until(lambda: served.get("status")["time_s"] > 0)
        assert served.get("status")["state"] == "live"
        assert served.send("PUT", "/api/tags/m.X.target", {"value": 0.4})[0] == 403
        assert served.send("PUT", "/api/tags/m.X.target", {"value": 0.1}, token)[0] == 204
        comes_to(0.1)
        assert served.send("PUT", "/api/forces/m.X.target", {"value": 0.2}, token)[0] == 204
        served.send("PUT", "/api/tags/m.X.target", {"value": 0.3}, token)
        comes_to(0.2)
        assert served.get("tags")["tags"]["m.X.target"]["forced"]
        assert served.send("DELETE", "/api/forces/m.X.target", None, token)[0] == 204
        assert served.send("PUT", "/api/tags/m.X.target", {"value": 0.05}, token)[0] == 204
        comes_to(0.05)
        assert served.get("tags/m.X.position?time_s=0")["value"] == 0
        served.stop()


def test_https_has_the_certificate_that_it_prints_and_needs_the_token(scene):
    unchecked = ssl.create_default_context()
    unchecked.check_hostname, unchecked.verify_mode = False, ssl.CERT_NONE
    env = {"HOTWORK_TOKEN": "a-token-of-my-own"}
    with Served(scene, "--https", env=env, tls=unchecked) as served:
        assert served.about["url"] == f"https://127.0.0.1:{served.port}/?token=a-token-of-my-own"
        pem = ssl.get_server_certificate(("127.0.0.1", served.port))
        digest = hashlib.sha256(ssl.PEM_cert_to_DER_cert(pem)).digest()
        assert digest.hex(":").upper() == served.about["certificate_sha256"]
        assert served.send("GET", "/api/results")[0] == 401
        assert served.finish().get("results")["complete"]


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_client_that_checks_accepts_the_users_certificate(scene, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=forge -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *make.split(), "-out", cert, "-keyout", key], check=True)
    checking = ssl.create_default_context(cafile=cert)
    with Served(scene, "--cert", cert, "--key", key, tls=checking) as served:
        assert served.get("status")["file"] == "scene.toml"


def test_what_cannot_be_served_is_an_error_with_its_mend(scene, tmp_path):
    def error(*words):
        done = subprocess.run([HOTWORK, "serve", *words, "--json"], capture_output=True, timeout=60)
        assert done.returncode == 2
        return json.loads(done.stdout)["errors"][0]["message"]

    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--listen" in error(scene, "--listen", str(taken.getsockname()[1]))
    assert "PEM" in error(scene, "--listen", "0", "--cert", scene, "--key", scene)
    assert "absent.toml" in error(tmp_path / "absent.toml", "--listen", "0")
    assert "reading volumes" in error(scene, "--listen", "0", "--raw-type", "uint8")
    assert "new or empty folder" in error(scene, "--export", tmp_path)
    assert "--live" in error(scene, "--export", tmp_path / "site", "--live")
    scene.write_text("format = 1\ndurration = 1\n")
    assert "scene.toml:2" in error(scene, "--listen", "0")
