import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def make_demo(folder, *options):
    command = ["make", "demo", f"VENV={folder}", *options]
    # Without the flags of the make that runs these tests.
    return subprocess.run(
        ["env", "MAKEFLAGS=", *command], cwd=ROOT, capture_output=True, text=True, check=False
    )


def test_an_environment_that_was_left_without_pip_is_made_again(tmp_path):
    venv.create(tmp_path, symlinks=True)  # as Debian leaves it, until python3-venv is installed

    assert f"-m venv {tmp_path}" in make_demo(tmp_path, "--dry-run").stdout


@pytest.mark.parametrize(("version", "is_refused"), [((3, 10), True), ((3, 11), False)])
def test_an_old_python_is_refused_before_it_makes_an_environment(version, is_refused, tmp_path):
    python = tmp_path / "python.py"
    python.write_text(
        f"import sys\nsys.version_info = {version}\n"
        "exec(sys.argv[2]) if sys.argv[1] == '-c' else sys.exit('went on')\n"
    )

    said = make_demo(tmp_path / "venv", f"PYTHON={sys.executable} {python}").stderr

    assert ("PYTHON=python3.11" in said, "went on" in said) == (is_refused, not is_refused)
