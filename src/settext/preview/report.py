"""The findings of `check` as one self-contained page, with a picture of each box at fault."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import groupby

from settext.check.excerpts import Excerpts
from settext.check.findings import Finding
from settext.draw.pictures import draw_view, image_painter
from settext.draw.view import View
from settext.layout.box import Box
from settext.markup.errors import UsageError
from settext.markup.printable import printable
from settext.preview.images import data_url

_SCALE = 0.6
_STYLE = """
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.05rem; margin-top: 2.2rem; overflow-wrap: anywhere; }
article { border-left: 4px solid var(--tone); padding: .1rem 1rem; margin: 1.2rem 0; }
article p { margin: .3rem 0; overflow-wrap: anywhere; }
.error { --tone: #d63a3a; } .warning { --tone: #d08700; } .note { --tone: #4a86c8; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; background: #8882; padding: .5rem; }
mark { background: var(--tone); color: #fff; }
img { max-width: 100%; border-radius: 8px; }
small { opacity: .75; }
"""


def report_html(
    findings: Sequence[Finding],
    boxes: Mapping[Finding, Box],
    excerpts: Excerpts,
    summary: list[str],
) -> str:
    painter = image_painter(scale=_SCALE)
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        "<meta http-equiv=Content-Security-Policy "
        "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">",
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>settext check</title><style>{_STYLE}</style>",
        f"<h1>settext check</h1><p>{'<br>'.join(map(_text, summary))}</p>",
    ]
    for path, in_file in groupby(findings, lambda finding: finding.place.path):
        parts.append(f"<h2>{_text(path)}</h2>")
        for finding in in_file:
            picture = ""
            if box := boxes.get(finding):
                try:
                    image = draw_view(View(box), painter).convert("RGB").quantize(64)
                    picture = f'<img alt="{_text(box.text)}" src="{data_url(image)}">'
                except UsageError:
                    picture = "<p>This box is too large to draw.</p>"
            parts.append(_article(finding, excerpts, picture))
    return "\n".join(parts) + "\n</html>\n"


def _article(finding: Finding, excerpts: Excerpts, picture: str) -> str:
    place, rule = finding.place, finding.rule
    before, after = excerpts.around(place)
    where = f"line {place.line}, column {place.column} (id {place.line_id})" if place.line else ""
    quote = f"<pre>{_text(before)}<mark>{_text(after[:1])}</mark>{_text(after[1:])}</pre>"
    return (
        f'<article class="{rule.severity}">'
        f"<p><b>{rule.code}</b> <small>{rule.severity} {_text(where)}</small></p>"
        f"<p>{_text(finding.message)}</p>{quote if before or after else ''}{picture}"
        f"<p><small>{_text(rule.advice)}</small></p></article>"
    )


def _text(text: str) -> str:
    return escape(printable(text))
