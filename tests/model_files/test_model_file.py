import json
import zipfile

import numpy as np
import pytest
from sklearn.datasets import load_iris

from omniga_weka import DataWarning, InputError, NLDTClassifier, WekaClassifier, WekaError, load
from omniga_weka.core import model_file

X, Y = load_iris(return_X_y=True)


@pytest.fixture(scope="module")
def tree():
    return WekaClassifier(options="-M 5").fit(X, Y)


@pytest.fixture
def path(tree, tmp_path):
    tree.save(tmp_path / "tree.omniga")
    return tmp_path / "tree.omniga"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, changed=None, **fields):
    content = members(path)
    content["manifest.json"] = json.dumps(json.loads(content["manifest.json"]) | fields)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, value in (content | (changed or {})).items():
            archive.writestr(name, value)


def test_the_manifest_says_how_the_model_was_made(path):
    manifest = json.loads(members(path)["manifest.json"])
    assert (manifest["format_version"], manifest["versions"]["weka"]) == (2, "3.6.12")
    assert load(path).get_params()["options"] == "-M 5"


def test_equal_models_give_equal_files_on_any_number_of_jobs(tmp_path):
    for jobs in (1, 2):
        NLDTClassifier(generations=2, n_jobs=jobs).fit(X, Y).save(tmp_path / str(jobs))
    load(tmp_path / "2").save(tmp_path / "again")
    assert len({(tmp_path / name).read_bytes() for name in ("1", "2", "again")}) == 1


def test_a_drawn_seed_is_recorded(tmp_path):
    model = NLDTClassifier(generations=2, random_state=None).fit(X, Y)
    model.save(tmp_path / "model")
    assert str(load(tmp_path / "model").fit(X, Y)) == str(model)


@pytest.mark.parametrize("learner", ["functions.MultilayerPerceptron", "trees.RandomForest"])
def test_a_learner_keeps_nothing_of_the_last_row_that_it_saw(learner, tmp_path):
    planted = X.copy()
    planted[-1] = 5.123456789, 3.123456789, 4.123456789, 1.123456789
    options = "-N 5 -I" if "Perceptron" in learner else "-I 5"  # unscaled, so as planted
    model = WekaClassifier(f"weka.classifiers.{learner}", options).fit(planted, Y)
    model.predict(planted)
    model.save(tmp_path / "model")
    content = b"".join(members(tmp_path / "model").values())
    assert not any(np.array(value, ">f8").tobytes() in content for value in planted[-1])


def test_a_learner_that_needs_its_rows_says_so(tmp_path):
    model = WekaClassifier("weka.classifiers.lazy.IBk").fit(X, Y)
    with pytest.warns(DataWarning, match="training rows"):
        model.save(tmp_path / "model")
    np.testing.assert_array_equal(load(tmp_path / "model").predict(X), Y)
    # This also shows that searching the bytes, as other tests do, finds rows that are there.
    assert X[-1].astype(">f8").tobytes() in members(tmp_path / "model")["nodes/model"]


def test_a_cut_or_flipped_byte_anywhere_is_noticed_or_harmless(tree, path):
    whole = path.read_bytes()
    for at in range(2, len(whole), 37):
        path.write_bytes(whole[:at])
        with pytest.raises(InputError, match=r"tree\.omniga is truncated"):
            load(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
        try:
            model = load(path)
        except InputError as error:
            assert "tree.omniga" in str(error)
        else:
            np.testing.assert_array_equal(model.predict_proba(X), tree.predict_proba(X))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"format_version": 3}, "format 3, newer.*upgrade"),
        ({"format": "another"}, "not an omniga-weka model"),
        ({"method": "os.system"}, "method 'os.system'"),
        ({"model": {}}, "damaged"),
        ({"schema": None}, "damaged"),
        ({"classes": {"kind": "i", "values": [0, 1]}}, "damaged"),
    ],
)
def test_a_manifest_that_we_cannot_read_is_refused(path, fields, message):
    rewrite(path, **fields)
    with pytest.raises(InputError, match=message):
        load(path)


def test_a_node_of_a_class_outside_the_allow_list_is_refused(path):
    name = b"java.net.URL"
    stream = b"\xac\xed\x00\x05vr" + len(name).to_bytes(2) + name
    stream += (-7627629688361524110).to_bytes(8, signed=True) + b"\x03\x00\x00xp"
    rewrite(path, {"nodes/model": stream})
    with pytest.raises(WekaError, match=r"tree\.omniga.*outside the allow-list"):
        load(path)


def test_an_oversized_model_is_neither_unpacked_nor_written(tree, path, monkeypatch):
    rewrite(path, {"nodes/model": bytes(3 * 2**20)})
    before = path.read_bytes()
    monkeypatch.setattr(model_file, "MAX_MODEL_BYTES", 100)
    with pytest.raises(InputError, match="takes 3 MiB, and the limit"):
        load(path)
    with pytest.raises(InputError, match="the limit"):
        tree.save(path)
    assert path.read_bytes() == before
