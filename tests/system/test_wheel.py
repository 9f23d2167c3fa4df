import json
import re
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.site import Site

CHECKOUT = Path(__file__).parents[2]


@pytest.mark.heavy
def test_the_wheel_runs_outside_the_checkout_without_the_train_extra(tmp_path, fire):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=CHECKOUT, check=True
    )
    venv.create(tmp_path / "venv", with_pip=True)
    programs = tmp_path / "venv" / "bin"
    install = [programs / "pip", "install", "--quiet", "--no-compile", "--constraint", CHECKOUT / "constraints.txt"]
    subprocess.run([*install, *tmp_path.glob("*.whl")], check=True)
    assert not list(tmp_path.glob("venv/lib/*/site-packages/torch"))

    with Site(tmp_path, [programs / "emberwatch"], EMBERWATCH_ANALYSERS="1").running() as site:
        assets = re.findall(r'"(/static/[^"]+)"', site.http.get("/login/").text)
        assert assets
        for asset in [*assets, "/static/console/main.js", "/static/vendor/maplibre-gl/maplibre-gl-worker.mjs"]:
            assert site.http.get(asset).status_code == 200
        assert site.result(site.upload(fire))["alert"]
    assert json.loads(site.run("detect", fire, "--json"))["alert"]
