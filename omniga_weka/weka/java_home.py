"""Finds Java as Maven does, so that the build and the run agree on it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from omniga_weka.core.errors import ResourceError

_LEAST_VERSION = 17


def java_home() -> str:
    """The folder of the Java in JAVA_HOME, or else of the one on PATH."""
    named = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=Path(named, "bin") if named else None)
    if java is None:
        place = f"in JAVA_HOME, which is {named}" if named else "on PATH, and JAVA_HOME is not set"
        raise unusable_java(f"Java was not found {place}")
    # Only Java knows its folder: macOS, Windows and version managers put a stand-in on PATH.
    command = [java, "-Xmx32m", "-XshowSettings:properties", "-version"]
    try:
        said = subprocess.check_output(
            command, stderr=subprocess.STDOUT, encoding="locale", errors="replace"
        )
    except OSError as error:
        raise unusable_java(f"{java} did not start ({error.strerror})") from None
    except subprocess.CalledProcessError as error:
        raise unusable_java(f"{java} did not start ({' '.join(error.output.split())})") from None
    properties = dict(re.findall(r"(?m)^ +java\.(\S+) = (.+)$", said))
    version = properties.get("specification.version", "0")
    if float(version) < _LEAST_VERSION:
        raise unusable_java(f"{java} is Java {version}")
    return str(properties["home"])


def unusable_java(cause: str) -> ResourceError:
    return ResourceError(
        f"{cause}. Install Java {_LEAST_VERSION} or later, or point JAVA_HOME at it: "
        "`apt install default-jre-headless` on Debian or Ubuntu, "
        "`brew install --cask temurin` on macOS, "
        "`winget install EclipseAdoptium.Temurin.21.JDK` on Windows, or "
        "`conda install -c conda-forge openjdk` anywhere."
    )
