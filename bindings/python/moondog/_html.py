"""The pieces of what a notebook displays. All text goes through `text`, since names and messages come from files."""

import base64
import html
import re
from collections.abc import Iterable, Sequence

_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_CELL = "text-align:left;vertical-align:top;white-space:pre-wrap"


def printable(words: str) -> str:
    """Without control characters, which could steer a terminal, and the bytes of names that are not UTF-8."""
    return _UNPRINTABLE.sub("?", words)


def text(words: str) -> str:
    return html.escape(printable(words))


def picture(png: bytes) -> str:
    return f'<img style="max-width:100%" src="data:image/png;base64,{base64.b64encode(png).decode()}">'


def paragraph(words: str) -> str:
    return f'<pre style="white-space:pre-wrap">{text(words)}</pre>'


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first row has the headings."""

    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f'<{tag} style="{_CELL}">{text(cell)}</{tag}>' for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows[1:])
    return f"<table><thead>{line('th', rows[0])}</thead><tbody>{body}</tbody></table>"


def page(parts: Iterable[str]) -> str:
    """These classes keep MathJax 2 and 3 from taking what stands between two dollar signs for a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
