"""The shapes of private strings. A classifier stores its own copy, so these may change freely.

A pattern starts only where a run of its characters does, which keeps its time linear.
"""

from seqcnn.model.text.masking import Shape
from seqcnn.pipeline.config.params import Segment

# The scripts without spaces are left out, or an address would swallow the sentence around it.
_LETTER = r"\p{Latin}\p{Cyrillic}\p{Greek}"
_WORD = rf"{_LETTER}\d"
_HOST = rf"[{_WORD}-]++(?:\.[{_WORD}-]++)"
_REST_OF_RUN = rf"(?:[{_LETTER}!-~]*[{_WORD}/=#$%^&*@+~_])?"
"""Up to a space, but for the punctuation of the sentence."""

_DOMAINS = "com|org|net|edu|gov|info|io|uk|de|fr|ru|cn|eu|au"
_URL = (
    rf"(?<![a-zA-Z])(?:[a-zA-Z]{{2,12}}://|(?i:www)\.){_REST_OF_RUN}"
    rf"|(?<![{_WORD}.-])(?={_HOST}++(?<=\.(?:{_DOMAINS})|\.[a-z]{{2,}}(?=[/?][{_WORD}])))"
    rf"{_REST_OF_RUN}"
)

_GAP = r"(?: ?\p{Pd} ?|[ ./_]|\) ?| ?\()?"
_DIGIT = rf"(?:{_GAP}\d)"
_NUMBER = rf"(?<![{_WORD}])[+(]{{0,2}}\d"
_DIGITS_CLUE = rf"\p{{Nd}}(?:{_GAP}\p{{Nd}}){{5}}"

_STREETS = "Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Boulevard|Blvd|Way|Court|Place|Terrace"
_STREET = rf"\p{{Nd}}{{1,5}}[A-Za-z]?,? (?:[A-Z0-9][a-z0-9]*\.? ){{1,3}}(?:{_STREETS})"

_SECRET = "(?i:password|passcode|passphrase|passwd|pwd|pin|cvv|cvc|otp|api[ _-]key)"
_UNLIKE_PROSE = r"""(?:['‘“]|[a-z]*[A-Z0-9"#$%&*+@_-])"""
_IN_RUN = rf"[{_WORD}!#$%&*+=?@^_~:-]"
_UNLIKE_A_WORD = (
    rf"[{_LETTER}][!#$%&*+=?@^_~]{{0,3}}\p{{Nd}}"  # hunter2, Summer!2024
    rf"|\p{{Nd}}[!#$%&*+=?@^_~]{{0,3}}[{_LETTER}]{{3}}"  # 123abc, but not 1980s
    rf"|[{_LETTER}][#$%+=^~]{{1,3}}[{_LETTER}]"  # Pa$$word
    r"|[a-z][A-Z][a-zA-Z]{0,3}[a-z][A-Z][a-zA-Z]{0,3}[a-z][A-Z]"  # xKqZmWp
)

SHAPES = (
    Shape("<email>", rf"(?<![{_WORD}.%+_'-])[{_WORD}.%+_'-]++[@＠]{_HOST}++", "[@＠]"),
    Shape("<url>", _URL, rf"://|(?i:www)\.|\.(?:{_DOMAINS})|\.[a-z]{{2,}}[/?]"),
    Shape("<address>", rf"(?<![{_WORD}]){_STREET}\b", _STREET),
    Shape("<ip>", rf"{_NUMBER}\d{{0,2}}(?:\.\d{{1,3}}){{3}}(?!\.?\d)", r"(?:\.\p{Nd}+){3}"),
    Shape(
        "<account>",  # An IBAN.
        rf"(?<![{_WORD}])[A-Z]{{2}}\d\d(?: ?[A-Z\d]{{4}}){{3,7}}(?: ?\d{{1,3}})?(?![{_WORD}])",
        r"[A-Z]{2}\p{Nd}{2}",
    ),
    Shape("<card>", rf"{_NUMBER}{_DIGIT}{{13,18}}+(?!{_DIGIT}|[{_LETTER}])", _DIGITS_CLUE),
    Shape("<phone>", rf"{_NUMBER}{_DIGIT}{{8,12}}+(?!{_DIGIT}|[{_LETTER}])", _DIGITS_CLUE),
    Shape(
        "<secret>",  # Named as one. A plain word after "is" stays, as in "my password is wrong".
        rf"(?<![a-zA-Z]){_SECRET}(?: ?[:=] ?| (?:is|was|to) (?={_UNLIKE_PROSE})| (?=[0-9]))"
        rf"\K[{_LETTER}!-~‘“]{_REST_OF_RUN}",
        rf"{_SECRET}(?: ?[:=]| (?:is|was|to) {_UNLIKE_PROSE}| [0-9])",
    ),
    Shape(
        "<code>",  # A password, a key, or an order or account number with letters in it.
        rf"(?<!{_IN_RUN})(?={_IN_RUN}{{6}})(?={_IN_RUN}*?(?:{_UNLIKE_A_WORD}))"
        rf"{_IN_RUN}++(?:[./]{_IN_RUN}++)*+",
        _UNLIKE_A_WORD,
    ),
    Shape("<number>", rf"(?<!\d)\d{_DIGIT}{{5,}}+", _DIGITS_CLUE),
)


def shapes_for(settings: Segment) -> tuple[Shape, ...]:
    return SHAPES if settings.mask else ()
