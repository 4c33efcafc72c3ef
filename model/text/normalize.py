"""Raw text to clean paragraphs: the one path of training, predicting and serving."""

import html
import re
import unicodedata
from collections.abc import Iterator

import regex

_BLOCK_TAGS = "blockquote|body|div|h[1-6]|head|hr|html|li|ol|p|pre|table|title|tr|ul"
_INLINE_TAGS = "a|abbr|b|big|code|em|font|i|mark|s|small|span|strike|strong|sub|sup|u"
_SPACING_TAGS = "center|img|tbody|td|th|thead"
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*"""

# Only HTML's own names, with attributes as name=value: `a < b`, `<3` and `<IBM>` stay text.
_TAG = re.compile(
    rf"</?(?:(?P<line>br)|(?P<block>{_BLOCK_TAGS})|(?P<space>{_SPACING_TAGS})|{_INLINE_TAGS})"
    rf"{_ATTRIBUTES}\s*/?>",
    re.IGNORECASE,
)
_TAG_TEXT = {"line": "\n", "block": "\n\n", "space": " ", None: ""}
# With its semicolon only, or `this&nothing` would lose its `&not`.
_ENTITY = re.compile(r"&#?\w{1,32};")
_MARKUP = re.compile(f"{_TAG.pattern}|{_ENTITY.pattern}", re.IGNORECASE)
_GRAPHEME = regex.compile(r"\X")
_BLANK_LINE = re.compile(r"\n\s*\n")
_SOFT_MARKS = re.compile("[\u00ad\u2060\ufeff]")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x9f\u200b]")
SURROGATES = re.compile("[\ud800-\udfff]")


def paragraphs(text: str) -> list[str]:
    """The text's paragraphs in NFC, without HTML, and with single spaces between words.

    A blank line or a block tag ends a paragraph. A single line break does not.
    """
    if "<" in text or "&" in text:
        text = _MARKUP.sub(_unmark, text)
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\u2029", "\n\n")
    return [clean for paragraph in _BLANK_LINE.split(text) if (clean := _clean(paragraph))]


def one_line(text: str, width: int = 70) -> str:
    """Its start, to show in a terminal."""
    line = " ".join(paragraphs(text[: 10 * width]))
    return line if len(line) <= width else f"{line[: width - 3]}..."


def character_places(text: str) -> Iterator[tuple[int, int]]:
    """For each character of the paragraphs other than a space, the span that it came from."""
    pieces, end = [], 0
    for markup in (*_MARKUP.finditer(text), None):
        plain = _GRAPHEME.finditer(text, end, markup.start() if markup else len(text))
        pieces += [(grapheme[0], grapheme.span()) for grapheme in plain]
        if markup:
            pieces.append((_unmark(markup), markup.span()))
            end = markup.end()
    for piece, span in pieces:
        yield from [span] * len(_clean(piece).replace(" ", ""))


def _unmark(markup: re.Match[str]) -> str:
    return html.unescape(markup[0]) if markup[0][0] == "&" else _TAG_TEXT[markup.lastgroup]


def _clean(paragraph: str) -> str:
    if paragraph.isprintable() and "  " not in paragraph:  # Most are, and this test is quick.
        return unicodedata.normalize("NFC", paragraph.strip())
    paragraph = SURROGATES.sub("\ufffd", _CONTROLS.sub(" ", _SOFT_MARKS.sub("", paragraph)))
    return unicodedata.normalize("NFC", " ".join(paragraph.split()))
