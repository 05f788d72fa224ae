"""The package that gives Weka the classifier weka.classifiers.meta.OmniGA."""

import json
import os
import sys
import zipfile
from io import BytesIO
from pathlib import Path

from omniga_weka.core.atomic import atomic_write
from omniga_weka.core.errors import InputError, ResourceError
from omniga_weka.version import __version__
from omniga_weka.weka.java_home import java_home
from omniga_weka.weka.jvm import JARS

# What leads Python to this package. Weka's own values may differ.
_RECORDED_VARIABLES = ("PYTHONHOME", "PYTHONPATH")

_DESCRIPTION = f"""PackageName=OmniGA
Version={__version__}
Title=Omnivariate decision trees of Weka models, evolved by a genetic algorithm
Category=Classification
Author=omniga-weka
Maintainer=omniga-weka
License=GPL 3.0 or later
Description=Gives weka.classifiers.meta.OmniGA, a client of the Python package omniga-weka.
Depends=weka (>=3.8.0)
"""


def write_weka_package(path: str | os.PathLike[str]) -> None:
    """Write a package for Weka 3.8 (*.zip), or a jar for the class path of Weka 3.6 (*.jar).

    Either remembers the running Python and its Java, so it serves this machine.
    """
    suffix = Path(path).suffix.lower()
    if suffix == ".jar":
        content = _jar("3.6")
    elif suffix == ".zip":
        content = _zip_with({"Description.props": _DESCRIPTION.encode(), "OmniGA.jar": _jar("3.8")})
    else:
        raise InputError(f"{path} must end in .zip, for Weka 3.8, or in .jar, for Weka 3.6")
    with atomic_write(path) as file:
        file.write(content)


def _jar(series: str) -> bytes:
    built = JARS / f"classifier-for-weka-{series}.jar"
    if not built.exists():
        raise ResourceError(
            f"{built.name} has not been built. Run `pip install .` in the checkout."
        )
    return _zip_with({"omniga/client/python.properties": _this_python()}, built.read_bytes())


def _this_python() -> bytes:
    """As Java properties. A virtual environment's Python is a link, and must stay unresolved."""
    values = {"python": sys.executable, "JAVA_HOME": java_home()}
    for name in _RECORDED_VARIABLES:
        folders = filter(None, os.environ.get(name, "").split(os.pathsep))
        values[name] = os.pathsep.join(str(Path(folder).absolute()) for folder in folders)
    # JSON's escapes are also those of a properties file.
    return "".join(f"{key}={json.dumps(text)[1:-1]}\n" for key, text in values.items()).encode()


def _zip_with(members: dict[str, bytes], archive: bytes = b"") -> bytes:
    buffer = BytesIO(archive)
    with zipfile.ZipFile(buffer, "a") as extended:
        for name, content in members.items():
            extended.writestr(name, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
