"""A row is scored as it was trained: by the commands, and from a frame that was read blind."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from omniga_weka import load, read_data


def lines(header, row, count=20):
    return header + "\n" + "".join(row(n) + "\n" for n in range(count))


def label(n):
    return "high" if n >= 10 else "low"


GERMAN = lines(
    "income\tscore\tstage\ty",
    lambda n: f"{1 + n // 2}.{n * 37 % 900 + 100}\t{n % 5},5\t0{n % 2}\t{label(n)}",
)
TWO_MARKS = lines("height,level,y", lambda n: f'"1,{60 + n % 7}",{1.001 + n / 10:.3f},{label(n)}')
PERCENT = lines("age,share,y", lambda n: f"{50 + n % 3},{f'{n * 5}%' if n else 0},{label(n)}")
POINTS = lines("age,share,y", lambda n: f"{50 + n % 3},{n // 2 * 10},{label(n)}")
REGIONS = lines("spend,region,y", lambda n: f"{n % 3}.5,{'NA' if n >= 10 else 'EU'},{label(n)}")
RESPONSES = lines(
    "response,age,y", lambda n: f"{'SD' if n >= 10 else 'CR'},{50 + n % 3},{label(n)}"
)
AGENTS = lines("level,agent,y", lambda n: f"{n % 3}.5,{'Co' if n >= 10 else 'CO'},{label(n)}")
DATES = lines("seen,age,y", lambda n: f"{13 + n % 10}/0{3 if n >= 10 else 1}/2024,50,{label(n)}")
NO_NAMES = "".join(f"{n % 3}.5,{n}.5,{int(n >= 10)}\n" for n in range(20))
QUOTED = lines(
    "'body mass',ward,y",
    lambda n: "70.5," + (r"'St \'A\', east'" if n >= 10 else "ICU") + f",'{1 if n >= 10 else -1}'",
)
CODED = lines(
    "count,dose,y",
    lambda n: (
        f"{'UNK' if n == 1 else n // 2},{-99 if n == 2 else 1.5},{'UNK' if n == 3 else label(n)}"
    ),
)
SURVEY = lines("Q1,Q2,y", lambda n: f"{'Often' if n >= 10 else 'Never'},{'YN'[n % 2]},{label(n)}")
QUESTIONS = """Q1,Q2
How often do you cycle?,Is your route safe?
"{""Id"":""QID1""}","{""Id"":""QID2""}"
Often,Y
"""


@pytest.fixture
def train(omniga):
    def train(text, options="", fails=False):
        Path("train.csv").write_text(text)
        return omniga(f"train train.csv -o model --method weka --json {options}", fails=fails)

    return train


@pytest.fixture
def predict(omniga):
    def predict(text, options="", fails=False):
        Path("new.csv").write_text(text)
        return omniga(f"predict model new.csv {options}", fails=fails)

    return predict


def chosen(result):
    return " ".join(pd.read_csv(io.StringIO(result.stdout), dtype=str)["prediction"])


@pytest.mark.filterwarnings("ignore::omniga_weka.DataWarning")
@pytest.mark.parametrize(
    ("training", "options", "new", "expected"),
    [
        (GERMAN, "", "income\tscore\tstage\n8.250\t3\t1.0\n", "high"),
        (GERMAN, "", "income\tscore\tstage\n8.250\t3\t1\n2.100\t3,5\t2\n", "high low"),
        (GERMAN, "", "income\tscore\tstage\n8,250\t3.5\t1\n2,100\t3\t2\n", "high low"),
        (GERMAN, "", "income,score,stage\n8250.5,3,1\n", "high"),
        (TWO_MARKS, "--decimal .", 'height,level\n"1,70",2.4\n"1,66",1.1\n', "high low"),
        (TWO_MARKS, "--decimal .", "height;level\n1,70;2,401\n1,66;1,101\n", "high low"),
        (PERCENT, "", "age,share\n50,12\n50,85\n", "low high"),
        (PERCENT, "", "age,share\n50,12 %\n50,0\n50,85%\n", "low low high"),
        (REGIONS, "--nominal region", "spend,region\n1.5,NA\n1.5,EU\n", "high low"),
        (RESPONSES, "", "response,age\nCR,50\nCR,51\nSD,52\n", "low low high"),
        (AGENTS, "--nominal agent", "level,agent\n1.5,CO\n1.5,CO\n1.5,Co\n", "low low high"),
        (DATES, "--keep seen", "seen,age\n01/03/2024,50\n03/01/2024,50\n", "high low"),
        (DATES, "--keep seen", "seen,age\n03/01/2024,50\n01/20/2024,50\n", "high low"),
        (NO_NAMES, "", "1,17\n", "1"),
        (QUOTED, "", "body mass,ward\n70,\"St 'A', east\"\n70,'ICU'\n", "1 -1"),
        (CODED, "--missing UNK --missing -99", "count,dose\n9,UNK\n1,-99.0\n", "high low"),
    ],
)
def test_new_rows_are_read_as_training_was(train, predict, training, options, new, expected):
    train(training, options)
    assert chosen(predict(new)) == expected
    model = load("model")
    for frame in (read_data("new.csv").frame, read_data("new.csv", model=model).frame):
        assert " ".join(map(str, model.predict(frame))) == expected


@pytest.mark.parametrize(
    ("training", "options", "new", "message"),
    [
        (PERCENT, "", "age,share\n50,0.5\n", "'0.5' in column 'share', line 2, could be a percent"),
        (POINTS, "", "age,share\n50,85%\n", "'85%' in column 'share', line 2, is in percent"),
        (DATES, "--keep seen", "seen,age\n45000,50\n", "column 'seen', line 2, is not a date"),
        (NO_NAMES, "", "501,1.5,2.0\n502,2.5,18.0\n", "no names, and a column too many"),
        (GERMAN, "", "income,score,stage\n2.4,3,1\n", "train again with --decimal ."),
        (SURVEY, "", QUESTIONS, "--skip-lines 2,3"),
    ],
)
def test_rows_that_conflict_with_training_are_refused(
    train, predict, training, options, new, message
):
    train(training, options)
    assert message in predict(new, fails=True).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TWO_MARKS, "'1.001' in column 'level', line 2, could be thousands"),
        (lines("x,y", lambda n: f"{n + 0.5 if n != 4 else '.a'},{label(n)}"), "--missing"),
        (lines("x,y", lambda n: f"{n * 7 if n % 5 > 1 else f'>{n}'},{label(n)}", 40), "'>0' in"),
        (POINTS.replace("y\n", "y\ncontinuous,continuous,discrete\n,,class\n", 1), "lines 2,3"),
        ("gene,a,b,c,d,e,f,g,h\ny" + ",sick,well" * 4 + ("\ng" + ",1.5" * 8) * 3, "in columns"),
        ('!Series_title\t"A study"\nID_REF\tGSM1\tGSM2\np1\t1.5\t2.5\n', "samples in columns"),
        (
            lines("gene,a,b,c", lambda n: f"g{n},1.{n},2.{n},3.{n}") + "y,ill,ill,well\n",
            "transpose",
        ),
    ],
)
def test_a_refusal_names_its_cause(train, text, message):
    assert message in train(text, fails=True).stderr


def test_options_settle_lines_codes_and_columns(train, predict):
    text = CODED.replace("y\n", "y\nHow many?,How much?,Which?\nQ1,Q2,Q3\n", 1)
    text = "".join(f"{n},{line}\n" for n, line in enumerate(text.splitlines())).replace(
        "0", "note", 1
    )
    done = train(text, "--skip-lines 2-3 --missing UNK --missing -99 --drop note")
    summary = json.loads(done.stdout)["data"]
    assert (summary["classes"], summary["missing_values"]) == ({"high": 10, "low": 9}, 2)
    assert (summary["numeric"], summary["columns_left_out"]) == (
        ["count", "dose"],
        {"note": "dropped"},
    )
    assert predict("note,count,dose\nx,9,1\n").stdout.startswith("prediction,")


@pytest.mark.parametrize(
    ("cells", "options", "classes"),
    [
        (["0", "1", ".", "1"], "", {"0": 5, "1": 10}),
        (["ill", "well", ".", "NA"], "", {"ill": 5, "well": 5}),
        (["1.0", "NA", "Na", "01"], "--nominal y", {"01": 5, "1.0": 5, "NA": 5, "Na": 5}),
    ],
)
def test_the_class_column_is_evaluated_as_it_was_trained(omniga, train, cells, options, classes):
    done = train(lines("x,y", lambda n: f"{n % 4}.5,{cells[n % 4]}"), options)
    assert json.loads(done.stdout)["data"]["classes"] == classes
    result = json.loads(omniga("evaluate model train.csv --json").stdout)
    assert (result["rows"], result["metrics"]["accuracy"]) == (sum(classes.values()), 1)


def test_scoring_names_strange_rows_and_skipped_lines(train, predict):
    train(POINTS)
    said = predict("age,share\n50,10\n,\n18250,10\nNA,NA\n").stderr
    assert "Skipped line 3: empty" in said
    assert "'age' is far outside training's range of about 50 to 52 in data row 2" in said
    assert "no feature is known in data row 3" in said
    assert not predict(POINTS).stderr


def test_many_spellings_reach_no_file_unless_declared(omniga, train, predict):
    text = lines("town,y", lambda n: f"Secretville {n % 40},{label(n % 20)}", 160)

    def leaks():
        with zipfile.ZipFile("model") as archive:
            return any(b"Secretville" in archive.read(name) for name in archive.namelist())

    train(text, "--nominal town")
    assert leaks()
    train(text)
    assert not leaks()
    assert chosen(predict("town\nSecretville 15\nSECRETVILLE 3\n")) == "high low"
    omniga("export model nodes --data train.csv")
    omniga("report model train.csv -o report.html")
    written = [Path("report.html"), *filter(Path.is_file, Path("nodes").rglob("*"))]
    assert not any(b"Secretville" in path.read_bytes() for path in written)
    digests = load("model").schema_.columns[0].categories
    assert np.array_equal(digests, np.unique(digests))


SPARE = lines(
    "stage,age,dose,pulse,y",
    lambda n: f"{['CR', 'SD'][n // 2 % 2]},{50 + n % 3}.5,{n % 20}.5,{60 + n % 5},{label(n % 20)}",
    40,
)
READABLE = "--protocol readable --terms 1 --population 2 --generations 0 --jobs 1"


@pytest.fixture
def readable(omniga):
    """Trains a model of at most one term, and gives the columns that it uses."""

    def readable(text):
        Path("train.csv").write_text(text)
        omniga(f"train train.csv -o model {READABLE}")
        return [column.name for column in load("model").fitted_.asked().columns]

    return readable


def test_columns_that_a_model_does_not_use_may_be_absent_or_hold_anything(
    omniga, readable, predict
):
    assert readable(SPARE) == ["dose"]
    for text in (
        "dose\n2.5\n17.5\n",
        "Dose\nstage,age,dose\nCR,50,2.5\nCR,51,17.5\n",
        "stage,age,dose\nCR,50,2.5\nSD,,17.5\n",
        "age,dose,pulse,y\nlost,2.5,<40,low\nsee note,17.5,61,high\n",
    ):
        assert chosen(predict(text)) == "low high"
    done = omniga("evaluate model new.csv --resamples 0 --json")
    assert json.loads(done.stdout)["metrics"]["accuracy"] == 1
    assert "Ignored column 'age'" in done.stderr


def test_without_names_an_unused_column_must_keep_its_place(readable, predict):
    assert readable(SPARE.split("\n", 1)[1]) == ["column 3"]
    assert chosen(predict("CR,lost,2.5,?\nSD,lost,17.5,<40\n")) == "low high"
    assert "no column 'column 4'" in predict("CR,2.5,60\nSD,17.5,61\n", fails=True).stderr
    assert "a column too few" in predict("CR,2.5,60,low\nSD,17.5,61,high\n", fails=True).stderr


@pytest.mark.parametrize("top", ["", "A title\n\nage,dose\n"])
def test_a_model_of_no_terms_still_scores_every_row(readable, predict, top):
    noise = lines("age,dose,y", lambda n: f"{n // 2 % 3}.5,{n // 2 % 5}.5,{n % 2}", 60)
    assert readable(noise if top else noise.split("\n", 1)[1]) == []
    assert len(chosen(predict(top + "0.5,1.5\n1.5,2.5\n2.5,3.5\n")).split()) == 3


EXTRAS = """spend,region,seen,toxin,ward,age
1.5,NA,01/02/2024,<0.5,East,51
0.5,EU,03/04/2024,0.75,east,52
2.5,EU,03/05/2024,1.25,east,53
"""


def test_a_stray_word_costs_only_a_column_that_is_not_needed(tmp_path):
    (tmp_path / "new.csv").write_text(EXTRAS)
    data = read_data(tmp_path / "new.csv", needed=["spend"])
    assert list(data.frame) == ["spend", "region", "ward", "age"]
    assert any("'toxin': it is not needed" in note for note in data.notes)
