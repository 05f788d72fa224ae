"""Scoring 20,000 rows of an ARFF file from Weka 3.8's command line, against `omniga predict`.

    python benchmarks/weka_scoring.py WEKA_CLASSPATH [options of omniga train]

Both times are of a whole command, which starts cold and prints every row's probabilities.
"""

import os
import shlex
import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from omniga_weka import write_table

TRAINING_ROWS, ROWS = 1000, 20_000


def timed(*words: str) -> tuple[float, int]:
    """The seconds that a command takes, and the lines that it prints."""
    started = time.perf_counter()
    done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{shlex.join(words)} failed:\n{done.stderr}")
    return time.perf_counter() - started, done.stdout.count("\n")


def main(classpath: str, *search: str) -> None:
    classpath = os.pathsep.join(str(Path(jar).absolute()) for jar in classpath.split(os.pathsep))
    omniga = [sys.executable, "-m", "omniga_weka"]
    java = ["java", "-Dweka.packageManager.offline=true", "-cp", classpath]
    weka = [*java, "weka.Run", "-no-scan", "weka.classifiers.meta.OmniGA"]
    X = np.random.RandomState(0).normal(size=(TRAINING_ROWS + ROWS, 20)).round(4)
    y = pd.Categorical(np.where(X[:, 0] + X[:, 1] * X[:, 2] > 0, "yes", "no"))
    frame = pd.DataFrame(X).add_prefix("x").assign(outcome=y)
    with TemporaryDirectory() as folder, chdir(folder):
        os.environ["WEKA_HOME"] = folder
        write_table(frame[:TRAINING_ROWS], "train.arff")
        write_table(frame[TRAINING_ROWS:], "new.arff")
        timed(*omniga, "train", "train.arff", "-o", "m.omniga", *search)
        timed(*omniga, "weka-package", "-o", "OmniGA.zip")
        timed(*java, "weka.core.WekaPackageManager", "-offline", "-install-package", "OmniGA.zip")
        timed(*weka, "-model", "m.omniga", "-t", "train.arff", "-no-cv", "-d", "m.model")
        ours, _ = timed(*omniga, "predict", "m.omniga", "new.arff")
        theirs, lines = timed(*weka, "-l", "m.model", "-T", "new.arff", "-p", "0", "-distribution")
    if lines < ROWS:  # Weka exits with 0 even when it fails.
        sys.exit("Weka did not score the rows")
    print(f"omniga predict {ours:.2f} s, Weka {theirs:.2f} s, ratio {theirs / ours:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
