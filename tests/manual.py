"""Runs the commands that a page of the manual shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def run_block(page, number, folder, stand_ins):
    """The page's `number`th shell block, with each example address in `stand_ins` replaced by a real one."""
    script = re.findall(r"```sh\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[number]
    for example, real in stand_ins.items():
        assert example in script
        script = script.replace(example, real)
    done = subprocess.run(
        ["sh", "-ec", f'cadscout() {{ "{sys.executable}" -m cadscout "$@"; }}\n{script}'],
        cwd=folder,
        env=os.environ | {"CADSCOUT_DELAY": "0"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done
