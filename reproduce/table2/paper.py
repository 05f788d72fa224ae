"""What the paper reports in its Tables 1 and 2, and where its public datasets are."""

from dataclasses import dataclass

# The paper's name for each baseline, and Weka's.
BASELINES = {"ANN": "MultilayerPerceptron", "RF": "RandomForest", "MLR": "Logistic", "C4.5": "J48"}
MODELS = (*BASELINES, "OmniGA")
SCHEMES = ("tree", "vote", "forest")
KEPT_FEATURES = 300

_UCI = "https://archive.ics.uci.edu"
_UCI_FILES = f"{_UCI}/ml/machine-learning-databases"
_ELVIRA = "https://leo.ugr.es/elvira/DBCRepository"


@dataclass(frozen=True)
class Source:
    """A public dataset. `labels` fixes the classes' spelling and order, whatever a copy uses."""

    location: str
    labels: tuple[str, str]
    positive: str
    checksum: str
    hint: str = ""


@dataclass(frozen=True)
class Entry:
    """A row of the table. That of a user's own file has no result from the paper."""

    name: str
    title: str
    rows: int
    features: int
    best_baseline: str | None = None
    reduction_pct: float | None = None

    @property
    def key(self) -> str:
        return self.name.lower()

    @property
    def is_large(self) -> bool:
        return self.rows > 10_000


ENTRIES = {
    entry.key: entry
    for entry in (
        Entry("TFC", "TF combinations", 2418, 3186, "RF", 16.06),
        Entry("LT", "Lung tissue", 2387, 351, "RF", 11.71),
        Entry("ET", "Esophagus tissue", 1474, 351, "RF", 17.28),
        Entry("TIS", "TIS prediction", 24832, 47, "ANN", 2.25),
        Entry("EES", "EEG eye state", 14980, 14, "RF", 18.75),
        Entry("HS", "Heart statlog", 270, 13, "MLR", 18.54),
        Entry("PID", "Pima Indian diabetes", 768, 8, "ANN", 13.83),
        Entry("CNS", "Central nervous system", 60, 7129, "RF", 47.05),
        Entry("CT", "Colon tumor", 62, 2000, "ANN/RF/MLR/C4.5", 71.79),
        Entry("SYN", "Synthetic", 2000, 65, "RF", 100.0),
        Entry("GC", "German credit", 1000, 24, "MLR", 13.06),
        Entry("CCC", "Credit card clients", 30000, 24, "RF", 14.03),
    )
}

# A location is an address, or the name of a file in reproduce/data.
SOURCES = {
    "ees": Source(
        f"{_UCI_FILES}/00264/EEG%20Eye%20State.arff",
        ("0", "1"),
        "1",
        "938f07d7f83f5d04a78870759b1f449d7ef2dcbb5bfa89403bd81bc08f86e9d3",
    ),
    "hs": Source(
        f"{_UCI_FILES}/statlog/heart/heart.dat",
        ("absent", "present"),
        "present",
        "295bc4afda6b5d089745c8a6656a9b522dc43fb55b1f11d28c26fec1be4cf483",
    ),
    "pid": Source(
        "diabetes.arff",
        ("tested_negative", "tested_positive"),
        "tested_positive",
        "474d8c0b28d351620bae8f1bf883039983b21a918a0fc6208c6a57d27da56bfb",
    ),
    "cns": Source(
        f"{_ELVIRA}/NervousSystem/NervousSystem.zip",
        ("Class1", "Class0"),
        "Class1",
        "5516a578e2ca3ae147843b13fe7acd18727e838339dfdfc974ee127599f2da0b",
        f"This address is a guess, so look for Central Nervous System at {_ELVIRA}/ or in "
        "another copy of the Kent Ridge repository: 60 rows of 7,129 genes. ",
    ),
    "ct": Source(
        f"{_ELVIRA}/ColonTumor/ColonTumor.zip",
        ("positive", "negative"),
        "positive",
        "252c390e2c0fc031e21e7a2dc1a48116878f7a956fc53c5072436fda08ad0d8e",
    ),
    "gc": Source(
        "german.data-numeric",
        ("1", "2"),
        "2",
        "c363fb1d889e015ef6878158a8611bb4db16172d956f730b080882f9ae6e2a24",
    ),
    "ccc": Source(
        f"{_UCI}/static/public/350/default+of+credit+card+clients.zip",
        ("0", "1"),
        "1",
        "137795ef2360bc28f2aafcf18992c2ddd8c7a3a4787599dbc6444441fca84192",
    ),
}
