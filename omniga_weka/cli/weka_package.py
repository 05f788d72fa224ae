"""`omniga weka-package`."""

from pathlib import Path

import click

from omniga_weka.cli.options import FILE, option


@click.command("weka-package")
@option("-o --output FILE", "A .zip for Weka 3.8, or a .jar for 3.6.", type=FILE, required=True)
def weka_package(output: Path) -> None:
    """Write the package that adds OmniGA to Weka.

    Weka 3.8's package manager installs the .zip offline, and the .jar goes on the class path of
    Weka 3.6. Either gives weka.classifiers.meta.OmniGA, which runs this installation of Python.
    """
    from omniga_weka.cli.terminal import say
    from omniga_weka.render.weka_package import write_weka_package

    write_weka_package(output)
    if output.suffix.lower() == ".jar":
        say(f"Wrote {output}. Put it on the class path of Weka 3.6.")
    else:
        say(f"Wrote {output}. In Weka 3.8, choose Tools, Package manager, File/URL; then restart.")
