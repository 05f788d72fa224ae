"""Builds our jars with Maven and puts them, with Weka 3.6, into the package."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

INSTALL_HINT = (
    "Install a JDK (17 or later) and Maven: `apt install default-jdk-headless maven` on Debian "
    "or Ubuntu, `brew install --cask temurin` and `brew install maven` on macOS, or "
    "`conda env create -f environment.yml` anywhere, Windows included."
)

# The workers' shim, then the classifier for Weka 3.8 and for Weka 3.6.
_BUILDS = (["--file", "."], ["--file", "classifier"], ["--file", "classifier", "-Pweka-3.6"])


def build_jars(root: Path) -> None:
    maven = shutil.which("mvn")
    if maven is None:
        raise SystemExit(f"omniga-weka cannot be built: Maven (mvn) was not found. {INSTALL_HINT}")
    java = root / "java"
    shutil.rmtree(java / "target", ignore_errors=True)
    runs = ([maven, "--batch-mode", "--quiet", *build, "package"] for build in _BUILDS)
    if any(subprocess.run(run, cwd=java).returncode for run in runs):
        raise SystemExit(
            "omniga-weka cannot be built: Maven failed, as shown above. It needs a full JDK, and "
            f"the network on its first run. {INSTALL_HINT}"
        )
    jars = root / "omniga_weka" / "weka" / "jars"
    jars.mkdir(exist_ok=True)
    for old in jars.glob("*.jar"):
        old.unlink()
    for jar in (java / "target").glob("*.jar"):
        shutil.copy(jar, jars)


class MavenHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build_jars(Path(self.root))
