"""An audit's folder: its sample, and a file for each judgement."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from reviewbot.core.errors import SetupError
from reviewbot.insights.audit.labels import Judgement, next_judge
from reviewbot.insights.audit.sampling import Sample
from reviewbot.insights.records import find_record, write_record


class AuditOptions(BaseModel):
    sides: list[str]
    reviews: int
    seed: int
    # Empty until the sample is drawn, since the default judges depend on its projects.
    judges: list[str] = []


class AuditRecord(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    options: AuditOptions = Field(validation_alias="terms", serialization_alias="terms")
    rules: str
    sample: Sample


class AuditFolder:
    def __init__(self, out: Path) -> None:
        self._out = out

    def stored(self) -> AuditRecord | None:
        record = find_record(self._out / "sample.json", AuditRecord, "Give this audit another --out.")
        if record is None and any(self._out.glob("judgements/*.json")):
            raise SetupError(f"{self._out} holds judgements but no sample. Give this audit another --out.")
        return record

    def record(self, options: AuditOptions) -> AuditRecord | None:
        record = self.stored()
        if record and record.options != options:
            raise SetupError(f"{self._out} holds an audit with other options. Give this one another --out.")
        return record

    def begin(self, record: AuditRecord) -> None:
        write_record(self._out / "sample.json", record)

    def judgements(self, item: int) -> list[Judgement]:
        given: list[Judgement] = []
        while (turn := next_judge(given)) is not None and (
            found := find_record(
                self._path(item, turn), Judgement, "Delete it, and that judge is asked again."
            )
        ):
            given.append(found)
        return given

    def save(self, item: int, turn: int, judgement: Judgement) -> None:
        write_record(self._path(item, turn), judgement)

    def _path(self, item: int, turn: int) -> Path:
        return self._out / "judgements" / f"{item + 1}-{turn + 1}.json"
