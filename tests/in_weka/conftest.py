"""Real Weka 3.8, with the package installed offline in a home of its own."""

import json
import os
import re
import shlex
import shutil
import subprocess
import venv
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from omniga_weka.cli import main
from omniga_weka.methods.omniga.settings import load_settings
from omniga_weka.weka.java_home import java_home

HERE = Path(__file__).parent
CLASSPATH_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath"
# These JVMs end before the optimising compiler would pay.
SHORT_LIVED = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}

# The class is not last, and no row has its first label.
HEADER = """@relation visits
@attribute dose numeric
@attribute outcome {unseen,well,'très ill'}
@attribute site {north,'east wing',south}
@attribute ward string
@attribute seen date yyyy-MM-dd
@attribute noise numeric
@data
"""


def visits(rng):
    for row in range(48):
        dose = rng.normal()
        outcome = "'très ill'" if dose + rng.normal() > 0.8 else "well"
        site, ward = rng.choice(["north", "'east wing'", "?"]), rng.choice(["a", "'b c'", "?"])
        cells = [dose, outcome if row % 20 else "?", site, ward, f"2020-01-{row % 28 + 1:02}"]
        yield ",".join(map(str, [*cells, rng.normal() if row % 7 else "?", f"{{{1 + row % 3}}}"]))


class Bench:
    """A folder with data, in which both omniga and Weka run."""

    quick = "-population 2 -generations 0 -jobs 1 -settings quick.toml"

    def __init__(self, folder):
        self.folder = folder

    def omniga(self, line):
        with chdir(self.folder):
            result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def java(self, classpath, *words):
        """As from a desktop icon: nothing in the environment leads to Python or Java."""
        flags = ["-Dweka.packageManager.offline=true", "-Dfile.encoding=UTF-8"]
        flags += ["-Dstdout.encoding=UTF-8", "-Djava.awt.headless=true"]
        java = Path(java_home(), "bin", "java")
        done = subprocess.run(
            [java, *flags, "-cp", os.pathsep.join(map(str, classpath)), *words],
            cwd=self.folder,
            env={
                "PATH": "",
                "WEKA_HOME": str(self.folder / "wekafiles"),
                "TMPDIR": str(self.folder / "tmp"),
                **SHORT_LIVED,
                "TZ": "Asia/Tokyo",
            },
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("in weka"), np.random.default_rng(0)
    (folder / "tmp").mkdir()
    (folder / "train.arff").write_text(HEADER + "\n".join(visits(rng)), encoding="utf-8")
    # One class has a single row.
    three = [f"{row % 3 + rng.normal(0, 0.2)},{'abc'[row % 3]}" for row in range(36)] + ["9,d"]
    head = "@relation three\n@attribute x numeric\n@attribute y {a,b,c,d}\n@data\n"
    (folder / "three.arff").write_text(head + "\n".join(three))
    others = {each.name for each in load_settings("cv", None, 48, 1).learners} - {"Logistic"}
    switches = "".join(f"learners.{name}.enabled = false\n" for name in others)
    (folder / "quick.toml").write_text(f"[cv]\nfolds = 2\n{switches}")
    return Bench(folder)


@pytest.fixture(scope="session")
def predicted(bench):
    """The probabilities, in Weka's order, and the labels from `omniga train` and `predict`."""
    options = bench.quick.replace("-", "--")
    bench.omniga(f"train train.arff --target outcome --keep seen -o trained.omniga {options}")
    rows = json.loads(bench.omniga("predict trained.omniga train.arff --json"))
    shares = np.array([[0, row["p_well"], row["p_très ill"]] for row in rows])
    return shares, [row["prediction"] for row in rows]


@pytest.fixture(scope="session")
def weka(bench):
    listed = bench.folder / "classpath"
    maven = [shutil.which("mvn"), "--batch-mode", "--quiet", "--file", HERE, CLASSPATH_GOAL]
    subprocess.run(
        [*maven, f"-Dmdep.outputFile={listed}"], check=True, env=os.environ | SHORT_LIVED
    )
    jars = [each for each in listed.read_text().split(os.pathsep) if each.endswith(".jar")]
    bench.omniga("weka-package -o OmniGA.zip")
    bench.java(jars, "weka.core.WekaPackageManager", "-offline", "-install-package", "OmniGA.zip")
    return lambda *words: bench.java(jars, *words)


@pytest.fixture(scope="session")
def cross_validation(bench, weka):
    line = (
        f"weka.Run .OmniGA -t train.arff -c 2 -x 2 -d saved.model -further keep=seen {bench.quick}"
    )
    return weka(*line.split())


@pytest.fixture(scope="session")
def seen(bench, weka, predicted, cross_validation):
    """What Session.java printed, by heading. All of it is one run, as starting Python is slow."""
    venv.create(bench.folder / "bare", symlinks=True)
    _, *parts = re.split(r"(?m)^## (.*)\n", weka(HERE / "Session.java", bench.quick))
    return {name: text.strip() for name, text in zip(parts[::2], parts[1::2], strict=True)}
