"""The JSON files from which an audit, an evaluation or a backtest resumes."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from reviewbot.core.errors import SetupError

M = TypeVar("M", bound=BaseModel)


def find_record(
    path: Path, shape: type[M], remedy: str = "Delete it, and that step is done again."
) -> M | None:
    try:
        return shape.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError:
        raise SetupError(f"{path} is damaged. {remedy}") from None
    except OSError as error:
        raise SetupError(f"{path} cannot be read: {error.strerror}.") from None


def write_record(path: Path, record: BaseModel) -> None:
    """Whole or not at all. Only its owner may read it, since it can hold source code."""
    draft = path.with_suffix(".tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(0o600)
        draft.write_text(record.model_dump_json(indent=2) + "\n", encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        raise SetupError(f"{path} cannot be written: {error.strerror}.") from None
