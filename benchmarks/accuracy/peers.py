"""Other libraries' models. Those that give labels have their thresholds tuned by our own code."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import l1_min_c

from benchmarks.accuracy.data import Job
from omniga_weka import prepare
from omniga_weka.core.thresholds import tuned_classes
from omniga_weka.methods.omniga.inputs.readable_terms import readable_candidates
from omniga_weka.methods.omniga.inputs.selection import Pilot, select, standardised
from omniga_weka.methods.omniga.inputs.survey import Survey
from omniga_weka.methods.omniga.inputs.terms import values_of

TERMS = 10
_WIDE = 200


def _table(features: pd.DataFrame, classes: np.ndarray):
    return prepare(features, classes, groups=False, positive=1, keep=list(features)).table


def _with_labels(job: Job, out_of_fold: np.ndarray, probabilities: np.ndarray) -> dict:
    table = _table(job.features, job.classes)
    order = np.array(table.schema.labels, dtype=int)
    chosen = tuned_classes(table, out_of_fold[:, order], probabilities[:, order], "f1")
    return {"probabilities": probabilities, "labels": order[chosen]}


def _standard(training: pd.DataFrame, test: pd.DataFrame) -> list[pd.DataFrame]:
    """One-hot, with medians for gaps, scaled by the training rows."""
    training, test = (
        pd.get_dummies(each, dtype=float, prefix_sep="=") for each in (training, test)
    )
    filled = [each.fillna(training.median()).fillna(0) for each in (training, test)]
    return [(each - filled[0].mean()) / filled[0].std().replace(0, 1) for each in filled]


def forest(job: Job) -> dict:
    training, test = _standard(job.features, job.test)
    model = RandomForestClassifier(300, oob_score=True, n_jobs=-1, random_state=job.seed)
    model.fit(training, job.classes)
    return _with_labels(job, model.oob_decision_function_, model.predict_proba(test))


def catboost(job: Job) -> dict:
    """The mean of five models, each stopped early on the fold that it leaves out."""
    from catboost import CatBoostClassifier

    nominal = list(job.features.select_dtypes("category"))
    rows, test = (
        each.assign(**{name: each[name].cat.codes for name in nominal})
        for each in (job.features, job.test)
    )
    out_of_fold, answers = np.empty((len(rows), job.classes.max() + 1)), []
    folds = StratifiedKFold(5, shuffle=True, random_state=job.seed)
    for kept, held in folds.split(rows, job.classes):
        model = CatBoostClassifier(
            learning_rate=0.06,
            early_stopping_rounds=50,
            rsm=min(1, max(0.02, 0.25 * _WIDE / rows.shape[1])) if rows.shape[1] > _WIDE else 1,
            border_count=64,
            one_hot_max_size=10,
            cat_features=nominal,
            random_seed=job.seed,
            allow_writing_files=False,
            verbose=0,
        )
        model.fit(rows.iloc[kept], job.classes[kept], eval_set=(rows.iloc[held], job.classes[held]))
        out_of_fold[held] = model.predict_proba(rows.iloc[held])
        answers.append(model.predict_proba(test))
    return _with_labels(job, out_of_fold, np.mean(answers, axis=0))


def lasso(job: Job) -> dict:
    """The last model on the lasso's path that uses no more than ten of the table's columns."""
    training, test = _standard(job.features, job.test)
    sources, kept = training.columns.str.partition("=").get_level_values(0), None
    for strength in l1_min_c(training, job.classes, loss="log") * np.logspace(0, 3, 61):
        model = LogisticRegression(C=strength, l1_ratio=1, solver="liblinear", intercept_scaling=30)
        model.set_params(random_state=job.seed).fit(training, job.classes)
        if sources[model.coef_[0] != 0].nunique() > TERMS and kept:
            break
        kept = model
    return {"probabilities": kept.predict_proba(test)}


def figs(job: Job) -> dict:
    from imodels import FIGSClassifier

    training, test = (each.to_numpy() for each in _standard(job.features, job.test))
    model = FIGSClassifier(max_rules=TERMS, random_state=job.seed).fit(training, job.classes)
    return {"probabilities": model.predict_proba(test)}


def greedy(job: Job) -> dict:
    """Ten of the readable protocol's own candidates, each the next best on the training rows."""
    count = len(job.classes)
    both = _table(
        pd.concat([job.features, job.test]), np.resize(job.classes, count + len(job.test))
    )
    survey = Survey(both.take(np.arange(count)), 1000)
    terms = dict.fromkeys(readable_candidates(survey, len(both.schema.columns)), 0.0)
    values = values_of(terms, both.values)
    pilot = Pilot(np.empty((0, count)), survey.targets, survey.table.weights)
    chosen = select(terms, standardised(values[:, :count], 30), pilot, TERMS, second_look=False)
    frame = pd.DataFrame(values[chosen].T)
    training, test = _standard(frame[:count], frame[count:])
    return {"probabilities": LogisticRegression().fit(training, job.classes).predict_proba(test)}
