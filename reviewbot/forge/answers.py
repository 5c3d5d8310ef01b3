"""The base of the models that read a forge's JSON."""

from typing import Any, ClassVar, Self

from pydantic import BaseModel, ValidationError

from reviewbot.core.errors import SetupError


class ForgeAnswer(BaseModel):
    forge_name: ClassVar[str]

    @classmethod
    def model_validate(cls, obj: Any, **options: Any) -> Self:
        try:
            return super().model_validate(obj, **options)
        except ValidationError as error:
            field = ".".join(map(str, (cls.__name__, *error.errors()[0]["loc"])))
            raise SetupError(
                f"{cls.forge_name}'s answer has no valid {field}. "
                "Check the server's address, and any proxy in front of it."
            ) from None
