"""The parts of a rendered comment that a forge acts on."""

from html.parser import HTMLParser

UNLINKED_TAGS = ("a", "code", "pre", "style")


class Rendered(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        # The pieces of text in which mentions and references are looked for.
        self.prose: list[str] = []
        self.links: list[str] = []
        self.images: list[str] = []
        self._unlinked = 0
        self.feed(html)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._unlinked += tag in UNLINKED_TAGS
        self.links += [value for name, value in attrs if value and name == "href"]
        self.images += [value for name, value in attrs if value and name in ("src", "srcset")]

    def handle_endtag(self, tag: str) -> None:
        self._unlinked = max(0, self._unlinked - (tag in UNLINKED_TAGS))

    def handle_data(self, data: str) -> None:
        if not self._unlinked:
            self.prose.append(data)
