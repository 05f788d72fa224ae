"""Starts this process's JVM on first use, and turns Java's exceptions into ours."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from omniga_weka.core.errors import HeapError, ResourceError, WekaError
from omniga_weka.weka.java_home import java_home, unusable_java

JARS = Path(__file__).parent / "jars"
HEAP_PERCENT_VARIABLE = "OMNIGA_WORKER_HEAP_PERCENT"

# The processor's own exp, log and pow differ between machines, by enough to flip labels.
PORTABLE_MATHS = ("-XX:+UnlockDiagnosticVMOptions", "-XX:DisableIntrinsic=_dexp,_dlog,_dpow")

_WEKA_PACKAGES = "associations attributeSelection classifiers clusterers core estimators filters"
_JAVA_CLASSES = {
    "lang": "Boolean Double Enum Float Integer Long Number Object String StringBuffer",
    "util": "ArrayList BitSet HashMap HashSet Hashtable LinkedList Map$Entry Properties Random "
    "Stack TreeMap TreeSet Vector",
}
# All that a serialised model may name. It holds for the whole JVM, so for nested streams too.
_ALLOW_LIST = ";".join(
    [f"weka.{package}.**" for package in _WEKA_PACKAGES.split()]
    + [f"java.{home}.{name}" for home, names in _JAVA_CLASSES.items() for name in names.split()]
    + ["!*"]
)

_FLAGS = (
    *PORTABLE_MATHS,
    "-Xrs",  # Without it, a scheduler's SIGTERM crashes the process.
    "-XX:+UseSerialGC",  # The other cores belong to the other workers.
    "-XX:-UsePerfData",
    # The optimising compiler would take 40% of a short fit, so it gets only the hottest code.
    "-XX:Tier4InvocationThreshold=300000",
    "-XX:Tier4MinInvocationThreshold=30000",
    "-XX:Tier4CompileThreshold=1000000",
    "-XX:Tier4BackEdgeThreshold=6000000",
    "--enable-native-access=ALL-UNNAMED",
    "-Djava.awt.headless=true",
    "-Dfile.encoding=UTF-8",
    "-Duser.language=en",
    "-Duser.country=US",
    "-Duser.timezone=UTC",
    f"-Djdk.serialFilter={_ALLOW_LIST}",
)


def weka_jar() -> Path:
    for jar in JARS.glob("weka-stable-*.jar"):
        return jar
    raise ResourceError("Weka's jar has not been built. Run `pip install .` in the checkout.")


@cache
def _jpype() -> Any:
    import jpype

    heap = f"-XX:MaxRAMPercentage={os.environ.get(HEAP_PERCENT_VARIABLE, 25)}"
    classpath = [str(weka_jar()), str(JARS / "omniga-shim.jar")]
    # A site's options would clash with our collector, or overrule our share of the memory.
    for variable in ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS"):
        os.environ.pop(variable, None)
    home = os.environ["JAVA_HOME"] = java_home()  # JPype looks there first, and never on PATH.
    try:
        jpype.startJVM(*_FLAGS, heap, classpath=classpath, interrupt=False, convertStrings=False)
    except (OSError, RuntimeError, ValueError) as error:
        raise unusable_java(f"The Java in {home} did not start ({error})") from None
    # Weka's learners print warnings by the hundred.
    silent = jpype.java.io.PrintStream(jpype.java.io.OutputStream.nullOutputStream())
    jpype.java.lang.System.setOut(silent)
    jpype.java.lang.System.setErr(silent)
    return jpype


@cache
def java(classname: str) -> Any:
    return _jpype().JClass(classname)


def doubles(values: Any) -> Any:
    """A Java copy of a flat NumPy array, made in one step."""
    return _jpype().JDouble[:](values)


@contextmanager
def translated_errors() -> Iterator[None]:
    """Java's exceptions cannot be pickled, so none may leave a worker."""
    throwable = java("java.lang.Throwable")
    try:
        yield
    except throwable as error:
        if isinstance(error, java("java.lang.OutOfMemoryError")):
            raise HeapError("Weka ran out of memory. Use fewer rows or columns.") from None
        reason = " ".join(str(error.getMessage() or error.getClass().getSimpleName()).split())
        if isinstance(error, java("java.lang.VirtualMachineError")):
            raise ResourceError(f"Java failed: {reason}") from None
        raise WekaError(reason) from None
