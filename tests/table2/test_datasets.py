import io
import shutil
import socket
import ssl
import subprocess
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import openpyxl
import pandas as pd
import pytest

from omniga_weka import DataWarning
from reproduce.download import Fetcher, UnavailableError
from reproduce.table2.datasets import checksum, load, smaller_class
from reproduce.table2.paper import ENTRIES, SOURCES

FEATURES = pd.DataFrame({"x1": [70, 67, 57, 64, 74.0], "x2": [2.4, 1.6, 0.3, 0, 8589.4163]})
LABELS = ["present", "absent", "present", "absent", "absent"]
ROWS = [(*row, label) for row, label in zip(FEATURES.to_numpy().tolist(), LABELS, strict=True)]
CODES = {"absent": 1, "present": 2}


def lines(form):
    return "".join(form.format(*row, code=CODES[row[2]]) + "\n" for row in ROWS)


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for suffix, content in members.items():
            archive.writestr(f"folder/heart.{suffix}", content)
    return buffer.getvalue()


def workbook():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in [(None, "X1", "Y"), ("ID", "peak", "ill"), *ROWS]:
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()


ARFF = "@relation h\n@attribute a real\n@attribute b real\n@attribute c {2,1}\n@data\n"
ELVIRA = "data-base h {\nnode c(finite-states) {\n}\nrelation {\ncases = (\n%s);\n}\n}"
PUBLISHED = {
    "heart.dat": lines("  {}   {} {code} ").encode(),
    "Heart%20State.arff": (ARFF + lines("{},{},{code}")).encode(),
    "elvira.zip": zipped(dbc=ELVIRA % lines("[ {2}, {0}, {1} ]"), x="other"),
    "kent.zip": zipped(data=lines("{},{},{}"), names="absent,present."),
    "heart+clients.zip": zipped(xlsx=workbook()),
}


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault == "silent":
            self.server.released.wait()
        elif fault == "busy":
            self.send_error(503)
        elif fault == "cut":
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 99\r\n\r\n70")
        elif content := self.server.files.get(self.path[1:]):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(content)
        else:
            self.send_error(404)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """Stands in for HS's source, with five rows."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("reproduce.download._PATIENCE_SECONDS", (5, 0.3))
    monkeypatch.setattr("reproduce.download._PAUSES_SECONDS", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked, server.released = dict(PUBLISHED), [], threading.Event()
        server.faults = []

        def publish(name, scheme="http", port=server.server_port, key="hs"):
            source = replace(
                SOURCES[key],
                location=f"{scheme}://127.0.0.1:{port}/{name}",
                checksum=checksum(FEATURES, pd.Series(LABELS) == "present"),
            )
            monkeypatch.setitem(SOURCES, key, source)

        server.publish = publish
        publish("heart.dat")
        threading.Thread(target=partial(server.serve_forever, 0.01)).start()
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def online(tmp_path, server):
    (tmp_path / "data").mkdir()
    return Fetcher(tmp_path / "data", tmp_path / "downloads", offline=False)


@pytest.mark.parametrize("name", PUBLISHED)
def test_every_format_gives_one_table_and_is_fetched_once(server, online, name):
    server.publish(name)
    for fetcher in (online, replace(online, offline=True)):
        dataset = load(ENTRIES["hs"], fetcher)
        pd.testing.assert_frame_equal(dataset.features, FEATURES, check_exact=True)
        assert (dataset.labels.tolist(), dataset.positive) == (LABELS, "present")
    assert len(server.asked) == 1


def test_the_data_folder_comes_before_the_network(server, online):
    (online.data_dir / "HS.csv").write_text("age,peak,ill\n" + lines("{},{},{code}"))
    assert load(ENTRIES["hs"], online).labels.tolist() == LABELS
    assert server.asked == []


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("heart.dat", PUBLISHED["heart.dat"].replace(b"2.4", b"2.5"), "wrong checksum"),
        ("heart.dat", b"<html>\nMoved\n</html>", "heart.dat"),
        ("heart.zip", PUBLISHED["kent.zip"][:50], "unreadable"),
        ("heart.zip", zipped(dbc="cases = ();"), "heart.zip"),
        ("heart.dat", None, "answered 404"),
    ],
)
def test_a_bad_download_is_refused_and_not_kept(server, online, name, content, reason):
    server.publish(name)
    server.files[name] = content
    with pytest.raises(UnavailableError, match=reason):
        load(ENTRIES["hs"], online)
    assert list(online.downloads.iterdir()) == []
    assert len(server.asked) == 1


def test_a_damaged_cached_copy_is_fetched_again(server, online):
    load(ENTRIES["hs"], online)
    (online.downloads / "heart.dat").write_text("70 2.4")
    assert load(ENTRIES["hs"], online).labels.tolist() == LABELS


@pytest.mark.parametrize("fault", ["silent", "busy", "cut"])
def test_a_passing_fault_is_outlasted(server, online, fault):
    server.faults = [fault] * 2
    assert load(ENTRIES["hs"], online).labels.tolist() == LABELS
    assert len(server.asked) == 3


@pytest.mark.parametrize(("fault", "cause"), [("busy", "answered 503"), ("cut", "broke off")])
def test_a_lasting_fault_is_named_and_the_host_asked_again(server, online, fault, cause):
    server.faults = [fault] * 3
    with pytest.raises(UnavailableError, match=f"{cause}.*hs.arff or .csv in --data-dir"):
        load(ENTRIES["hs"], online)
    assert load(ENTRIES["hs"], online).labels.tolist() == LABELS


def test_a_silent_host_is_waited_for_once(server, online):
    server.faults = ["silent"] * 3
    for cause in ("did not answer in time", "silent earlier"):
        with pytest.raises(UnavailableError, match=cause):
            load(ENTRIES["hs"], online)
    assert len(server.asked) == 3


def test_a_refused_connection_is_named(server, online):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        server.publish("heart.dat", port=deaf.getsockname()[1])
        with pytest.raises(UnavailableError, match="refused"):
            load(ENTRIES["hs"], online)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_an_untrusted_certificate_is_named_with_a_cure(server, online, tmp_path, monkeypatch):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert"
    names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"openssl {request} {names}".split(), cwd=tmp_path, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")

    def accept():
        connection, address = server.socket.accept()
        return context.wrap_socket(connection, server_side=True), address

    server.get_request = accept
    server.publish("heart.dat", "https")
    with pytest.raises(UnavailableError, match=r"not trusted \(self.signed.*REQUESTS_CA_BUNDLE"):
        load(ENTRIES["hs"], online)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "cert"))
    assert load(ENTRIES["hs"], online).labels.tolist() == LABELS


def test_a_failure_of_cns_says_where_to_look(server, online):
    server.publish("gone.zip", key="cns")
    with pytest.raises(UnavailableError, match=r"404.*a guess.*Kent Ridge.*cns\.arff"):
        load(ENTRIES["cns"], online)


def test_offline_asks_no_server(server, online):
    with pytest.raises(UnavailableError, match="downloads nothing"):
        load(ENTRIES["hs"], replace(online, offline=True))
    assert server.asked == []


@pytest.mark.parametrize(
    ("key", "positive", "count"),
    [("pid", "tested_positive", 268), ("gc", "2", 300), ("syn", "1", 1000)],
)
def test_three_sets_need_no_network(tmp_path, key, positive, count):
    entry = ENTRIES[key]
    dataset = load(entry, Fetcher(None, tmp_path, offline=True))
    assert dataset.features.shape == (entry.rows, entry.features)
    assert (dataset.positive, (dataset.labels == positive).sum()) == (positive, count)


def test_the_stand_in_never_changes(tmp_path):
    dataset = load(ENTRIES["syn"], Fetcher(None, tmp_path, offline=True))
    assert (dataset.origin, dataset.checksum[:16]) == ("stand-in", "902b4882d9bb7413")


def test_an_unpublished_set_runs_once_it_is_supplied(tmp_path):
    fetcher = Fetcher(tmp_path, tmp_path, offline=True)
    with pytest.raises(UnavailableError, match=r"tfc\.arff"):
        load(ENTRIES["tfc"], fetcher)
    rows = pd.DataFrame({"dose": [1.5, 2.5, 3.5, 4.5] * 25})
    rows.assign(id=range(100), c=LABELS * 20).to_csv(tmp_path / "tfc.csv", index=False)
    with pytest.warns(DataWarning, match="left out column 'id'"):
        dataset = load(ENTRIES["tfc"], fetcher)
    assert (dataset.origin, dataset.positive) == ("supplied", "present")
    pd.testing.assert_frame_equal(dataset.features, rows)


def test_the_positive_class_is_the_smaller_or_the_later():
    assert smaller_class(pd.Series(["b", "a", "b"])) == "a"
    assert smaller_class(pd.Series(["b", "a"])) == "b"
