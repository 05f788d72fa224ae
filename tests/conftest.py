import signal

import numpy as np
import pytest
from hypothesis import settings

from omniga_weka.core.table import Column, Schema, Table

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

# A shell's background job starts with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def noisy_table():
    """Makes a table with a nominal column, missing cells and labels that no learner gets right."""

    def make(rows=150, columns=4, positive_share=0.35, seed=0):
        random = np.random.RandomState(seed)
        values = random.normal(size=(rows, columns)).round(3)
        values[:, -1] = random.randint(3, size=rows)
        signal = values[:, 0] + values[:, 1] * (values[:, -1] - 1) + random.normal(0, 0.7, rows)
        classes = (signal > np.quantile(signal, 1 - positive_share)).astype(np.int64)
        values[random.random(values.shape) < 0.04] = np.nan
        features = [Column(f"x{i}") for i in range(columns - 1)]
        features.append(Column("site", ("north", "east wing", "south")))
        schema = Schema(tuple(features), "outcome", ("well", "ill"), 1)
        return Table(schema, values, classes, np.ones(rows))

    return make


@pytest.fixture(scope="session")
def small_search():
    """The paper's protocol with cheap learners."""
    return {
        "paper": {
            "population": 6,
            "generations": 2,
            "crossover": [0.9],
            "mutation": [0.1],
            "forest_sizes": [5, 10],
            "learners": {
                "MultilayerPerceptron": {
                    "parameters": {"epochs": [20]},
                    "early_stop": {"epochs": [5, 10]},
                },
                "RandomForest": {"parameters": {"trees": [3, 5]}},
            },
        },
        "readable": {"population": 5, "generations": 1, "folds": 3},
        "cv": {
            "population": 8,
            "generations": 1,
            "folds": 3,
            "learners": {
                "MultilayerPerceptron": {"parameters": {"epochs": [20]}},
                "RandomForest": {"parameters": {"trees": [5]}},
                "LogitBoost": {"parameters": {"rounds": [10]}},
                "RandomCommittee": {"parameters": {"trees": [5]}},
                "RotationForest": {"enabled": False},
            },
        },
    }
