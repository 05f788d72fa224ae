"""Bad input gets one line that names the fault, and costs the user nothing."""

import re
from pathlib import Path

import pytest

TRAIN = "train cohort.csv -o out"
WEKA = f"{TRAIN} --method weka"


def refusal(omniga, line):
    Path("out").write_text("precious")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    lines = omniga(line, fails=True).stderr.splitlines()
    (message,) = [each for each in lines if "gives the class away" not in each]
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert message.startswith("Error: ")
    return message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("dose,kind\n", "no rows"),
        ("dose,kind\n1,a\n2,a\n", "'kind' holds only one class, 'a'.*--target"),
        ("dose,kind\n1,a\n2,a\n3,b\n", "'kind' has only one row of 'b'"),
        ("dose,kind\n1,a\ninf,a\n3,b\n4,b\n", "'dose' holds infinity in data row 2"),
        ("dose,size\n" + "".join(f"{n % 3},{n / 7}\n" for n in range(30)), "'size'.*continuous"),
        ("note,kind\n" + "".join(f"word {n},{'ab'[n % 2]}\n" for n in range(30)), "'note'.*text"),
    ],
)
def test_data_that_cannot_train(omniga, text, message):
    Path("bad.csv").write_text(text)
    assert re.search(rf"bad\.csv.*{message}", refusal(omniga, "train bad.csv -o out"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train absent.csv -o out", "absent.csv"),
        ("train cohort.csv", "--output"),
        ("train cohort.csv -o ./cohort.csv", "cohort.csv"),
        ("train cohort.csv -o nowhere/out", "folder does not exist"),
        (f"{TRAIN} --target result", "no column 'result'"),
        (f"{TRAIN} --group outcome", "'outcome' is the class column"),
        (f"{TRAIN} --positive dead", "'dead'"),
        (f"{TRAIN} --metric speed", "--metric"),
        (f"{TRAIN} --jobs 0", "--jobs"),
        (f"{TRAIN} --archive clauses.csv", "do not apply to --method omniga"),
        (f"{TRAIN} --method nldt --protocol paper", "--protocol does not apply"),
        (f"{TRAIN} --method nldt --settings cohort.csv", "--settings cohort.csv"),
        (f"{WEKA} --classifier weka.classifiers.trees.J49", "J49"),
        (f"{WEKA} --options '-Z 3'", "-Z"),
        ("show cohort.csv", "cohort.csv is not an omniga-weka model"),
        ("show absent", "absent"),
    ],
)
def test_options_that_cannot_work(omniga, cohort, line, message):
    assert message in refusal(omniga, line)


def test_rows_that_cannot_be_scored(omniga, cohort, model):
    cohort.drop(columns="marker").to_csv("lacking.csv", index=False)
    cohort.drop(columns="outcome").to_csv("unlabelled.csv", index=False)
    cohort.replace("stable", "cured").to_csv("other.csv", index=False)
    Path("cut").write_bytes(model.read_bytes()[:-50])
    for line, message in [
        ("predict model lacking.csv -o out", "lacking.csv: there is no column 'marker'"),
        ("predict model cohort.csv -o cohort.csv", "would overwrite"),
        ("predict cut cohort.csv -o out", "cut is truncated"),
        ("evaluate model unlabelled.csv", "no class column 'outcome'"),
        ("evaluate model other.csv", "'cured' in data row 2"),
    ]:
        assert message in refusal(omniga, line)


def test_a_stray_word_stops_predict_only_in_a_column_that_the_model_uses(omniga, cohort, model):
    def predict(name, fails=False):
        rows = cohort.assign(weight=cohort["marker"] + 60).astype(object)
        if name:
            rows.loc[5, name] = "see notes"
        rows.to_csv("new.csv", index=False)
        return omniga("predict model new.csv", fails=fails)

    assert predict("weight").stdout == predict(None).stdout
    assert "'marker', line 7, is not a number" in predict("marker", fails=True).stderr
