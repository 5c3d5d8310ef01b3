"""What applying a suggestion does to a file."""

import re


def replace_lines(text: str, first: int, last: int, content: str) -> str:
    """Put `content` in place of lines `first` to `last`, keeping the file's line ends."""
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    start, end = max(0, first - 1), min(len(lines), last)
    replacement = content if lines[end - 1].endswith("\n") else content.removesuffix("\n")
    if any(line.endswith("\r\n") for line in lines[start:end]):
        replacement = replacement.replace("\n", "\r\n")
    if replacement == "".join(lines[start:end]):
        raise ValueError("The suggestion changes nothing.")
    return "".join([*lines[:start], replacement, *lines[end:]])
