"""The `omniga` command."""

from omniga_weka.cli.commands import main
from omniga_weka.cli.weka_package import weka_package

main.add_command(weka_package)

__all__ = ["main"]
