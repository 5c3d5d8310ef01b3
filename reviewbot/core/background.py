"""What a person would look at beside the code. It is masked when it is made, since a plan is stored."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel

from reviewbot.core import limits
from reviewbot.core.masking.secrets import mask


def _masked(limit: int) -> AfterValidator:
    # Masked first, since half of a credential cannot be recognised.
    return AfterValidator(lambda text: limits.clip(mask(text), limit))


class Background(BaseModel):
    """A section that follows the change. The heading and the note are our words, and the text is untrusted."""

    heading: str
    text: Annotated[str, _masked(limits.BACKGROUND_CHARS)]
    note: str = ""


class Issue(BaseModel):
    """One that the change says it closes, and that all of the change's readers may see."""

    # As the forge writes it, such as `#7` or `acme/shop#7`.
    reference: str = ""
    title: Annotated[str, _masked(limits.TITLE_CHARS)]
    text: Annotated[str, _masked(limits.ISSUE_CHARS)] = ""


class Unmet(BaseModel):
    """Something that an issue asks for and the change leaves out. No verdict depends on it."""

    issue: str
    missing: str
