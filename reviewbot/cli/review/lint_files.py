"""Reads the reports that `--lint` names."""

from collections.abc import Iterable
from pathlib import Path

from reviewbot.core.errors import SetupError
from reviewbot.core.lint_reports import REPORT_BYTES, read_report
from reviewbot.core.remarks import LintResult


def read_lint_files(paths: Iterable[Path]) -> list[LintResult]:
    here = Path.cwd()
    root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), None)
    results = []
    for path in paths:
        try:
            with path.open("rb") as file:
                results += read_report(file.read(REPORT_BYTES + 1), str(root or ""))
        except OSError as error:
            raise SetupError(f"--lint {path} cannot be read: {error.strerror}.") from None
        except SetupError as error:
            raise SetupError(f"--lint {path} cannot be used. {error}") from None
    return results
