from typer.testing import CliRunner

from fabricgen.cli import app


def invoke(*args):
    """Runs a command in this process. An error is raised, where `tests.support.cli` would give its exit status."""
    return CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False)
