import os
import shutil
import subprocess
from pathlib import Path

from tests.programs import missing

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def program(name):
    found = shutil.which(name, path=f"{ROOT / '.tools/deploy/bin'}{os.pathsep}{os.environ['PATH']}")
    return found or missing(f"{name}: see scripts/deploy-tools.sh")


def tool(name, *arguments):
    result = subprocess.run([program(name), *arguments], capture_output=True, text=True, check=False, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
