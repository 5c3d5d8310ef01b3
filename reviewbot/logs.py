"""The service's log: one JSON object a line, on standard error."""

import json
import logging
from collections.abc import Callable
from datetime import UTC, datetime


class JsonFormatter(logging.Formatter):
    def __init__(self, redact: Callable[[str], str]) -> None:
        super().__init__()
        self._redact = redact

    def format(self, record: logging.LogRecord) -> str:
        # Redacted before it is encoded, since escaping would disguise a secret.
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": self._redact(record.getMessage()),
        }
        if hasattr(record, "job"):
            line["job"] = record.job
        if record.exc_info:
            line["exception"] = self._redact(self.formatException(record.exc_info))
        return json.dumps(line)


def log_as_json(redact: Callable[[str], str]) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter(redact))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("reviewbot").setLevel(logging.INFO)
    logging.captureWarnings(True)
