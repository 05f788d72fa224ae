"""Wall time of whole commands, start-up included, on a small and a large CSV file."""

import subprocess
import sys
import time
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd


def seconds(folder: str, *words: str) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *words], cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - started


def main() -> None:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1_000_000, 20)).round(3)).add_prefix("x")
    frame["label"] = np.where(frame["x0"] + frame["x1"] * frame["x2"] > 0.5, "yes", "no")
    with TemporaryDirectory() as folder:
        frame[:500].to_csv(f"{folder}/small.csv", index=False)
        frame[:1].to_csv(f"{folder}/one.csv", index=False)
        frame.to_csv(f"{folder}/large.csv", index=False)
        floor = seconds(folder, "-c", "import pandas, sklearn.base")
        print(f"{floor:5.2f} s  importing pandas and scikit-learn")
        for line in (
            "--help",
            "train small.csv -o j48 --method weka",
            "predict j48 one.csv",
            "predict j48 large.csv",
            "train small.csv -o omniga",
            "predict omniga one.csv",
            "predict omniga large.csv",
            "train small.csv -o readable --protocol readable",
            "compare small.csv",
        ):
            taken = seconds(folder, "-m", "omniga_weka", *line.split())
            print(f"{taken:5.2f} s  {taken / floor:5.2f} times that  omniga {line}", flush=True)


if __name__ == "__main__":
    main()
