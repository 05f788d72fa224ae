"""`omniga demo`."""

from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split

from omniga_weka import evaluate
from omniga_weka.cli.evaluate import say_evaluation
from omniga_weka.cli.inputs import say_summary
from omniga_weka.cli.methods import build
from omniga_weka.cli.options import MethodOptions
from omniga_weka.cli.terminal import progress_bar, say, say_json
from omniga_weka.render.text import as_text


def run(method: str, jobs: int | None, as_json: bool) -> None:
    dataset = load_breast_cancer(as_frame=True)
    labels = dataset.target.map(dict(enumerate(dataset.target_names.tolist()))).rename("diagnosis")
    X, X_test, y, y_test = train_test_split(
        dataset.data, labels, test_size=1 / 3, stratify=labels, random_state=0
    )
    estimator = build(MethodOptions(method, jobs=jobs))
    if estimator.tunes_threshold():
        estimator.set_params(population=8, generations=2)
    if not as_json:
        say("Wisconsin Diagnostic Breast Cancer (Wolberg, Street and Mangasarian, 1995)")
        say(f"Training {method} on {len(y)} rows, and holding out {len(y_test)}")
    with progress_bar("Training") as progress:
        estimator.watched(progress).fit(X, y)
    summary = estimator.fitted_.summary()
    result = evaluate(estimator, X_test, y_test)
    if as_json:
        say_json({"method": method, "data": summary, **result})
        return
    say_summary(summary)
    say(f"\n{as_text(estimator.fitted_.view())}\n")
    say_evaluation(result, estimator.schema_)
    say("\nWith your own file: omniga train DATA -o MODEL")
