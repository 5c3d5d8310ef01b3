"""Text that a reader opens with a click."""


def folded(heading: str, body: str) -> str:
    """Both are already rendered."""
    return f"<details><summary>{heading}</summary>\n\n{body.rstrip()}\n\n</details>" if body else ""
