"""What models hand in. The tools' schemas are generated from these classes."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, OnErrorOmit

from reviewbot.core.findings.finding import Severity
from reviewbot.core.masking.secrets import mask

Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value), AfterValidator(mask)]
Flag = Annotated[bool, BeforeValidator(lambda value: False if value is None else value)]


class Submitted(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Reported(Submitted):
    path: Text
    line: int
    quote: Text = Field(description="The faulty lines, whole and exact, without numbers or +/- marks.")
    severity: Severity
    defect: Flag = Field(False, description="True for a suggestion that is a real but latent defect.")
    title: Text
    explanation: Text
    suggestion: Text = Field("", description="Code that replaces exactly the quoted lines. Never prose.")
    standard: Text = Field("", description="The id of the broken statement. For the standards reviewer only.")
    remark: Text = Field("", description="The id of a remark that names this same defect, such as T1 or L1.")


class LeftOut(Submitted):
    issue: int = Field(description="The number in its heading.")
    missing: Text = Field(description="One short sentence.")


def _list_or_empty(value: Any) -> Any:
    return value if isinstance(value, list) else []


class Review(Submitted):
    findings: list[Reported]
    fixed: list[Text] = Field([], description="Ids of open findings that you checked and are now fixed.")
    summary: Text = ""
    # A malformed entry is dropped, since a rejected submission could change the verdict.
    unmet: Annotated[list[OnErrorOmit[LeftOut]], BeforeValidator(_list_or_empty)] = Field(
        [], description="Only if your role asks for it."
    )


class Ruling(Submitted):
    finding: int
    ruling: Literal["keep", "drop", "duplicate", "fixed"]
    severity: Severity | None = None
    explanation: Text = ""
    duplicate_of: Text = Field("", description="The number or id of the finding that stays.")
    bad_fix: bool = Field(False, description="The suggested code is wrong or incomplete.")


class Rulings(Submitted):
    rulings: list[Ruling]


class Replacement(Submitted):
    path: Text
    old: Text = Field(
        description="Whole lines of the head, exact and found once, without numbers or +/- marks."
    )
    new: Text = Field(description="The lines that replace them. Empty deletes them.")


class Response(Submitted):
    outcome: Literal["concede", "fixed", "hold", "answer", "nothing"]
    answer: Text = ""
    edits: Annotated[list[Replacement], BeforeValidator(lambda value: value or [])] = Field([], max_length=20)
