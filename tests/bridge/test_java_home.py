"""Which Java is used, and what the user is told when none will do."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from omniga_weka import ResourceError
from omniga_weka.weka.java_home import java_home


@pytest.fixture(scope="module")
def real_home():
    return java_home()


@pytest.fixture
def java_on_path(real_home, tmp_path, monkeypatch):
    """Makes a shell script the only `java`, as macOS and version managers do."""
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))

    def write(script):
        (tmp_path / "java").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "java").chmod(0o755)

    return write


def test_the_java_on_path_runs_weka_whatever_options_the_site_sets(
    java_on_path, real_home, tmp_path
):
    java = shlex.quote(shutil.which("java", path=Path(real_home, "bin")))
    java_on_path(f'echo > "$0.asked"; exec {java} "$@"')
    code = (
        "from omniga_weka.weka.jvm import java; java('weka.core.Instances'); "
        "print(java('java.lang.System').getProperty('java.home'))"
    )
    site = {"JAVA_TOOL_OPTIONS": "-XX:+UseG1GC", "_JAVA_OPTIONS": "-XX:+UseParallelGC"}
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | site, capture_output=True, text=True
    )
    assert (done.stdout.strip(), done.stderr) == (real_home, "")
    assert (tmp_path / "java.asked").exists()


def test_java_home_comes_before_path(java_on_path, real_home, monkeypatch):
    java_on_path("exit 1")
    monkeypatch.setenv("JAVA_HOME", real_home)
    assert java_home() == real_home
    monkeypatch.setenv("JAVA_HOME", "/uninstalled")
    with pytest.raises(ResourceError, match="not found in JAVA_HOME, which is /uninstalled"):
        java_home()


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (None, "Java was not found on PATH"),
        ("echo Unable to locate a Java Runtime. >&2; exit 1", "did not start .Unable to locate"),
        ("echo '    java.specification.version = 11' >&2", "is Java 11"),
        ("echo '    java.specification.version = 1.8' >&2", "is Java 1.8"),
    ],
)
def test_no_java_or_an_old_one_says_what_to_install(java_on_path, script, cause):
    if script:
        java_on_path(script)
    with pytest.raises(ResourceError, match=f"{cause}.*Java 17.*apt.*brew.*winget.*conda"):
        java_home()
