"""What spreadsheets do to text that looks like a formula, a number, a date or a truth value."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = re.compile(f"({'|'.join(_MONTHS)})[a-z]*", re.IGNORECASE)
_NUMERIC = re.compile(
    rf"(?:[\d\s.,:/%$€£¥()+-]|(?<=\d)[et](?=[\d+-])|[ap]m|{_MONTH.pattern})++", re.IGNORECASE
)
_DATE = re.compile(rf"\d[/:-]\d|\d\.\d+\.\d|{_MONTH.pattern}", re.IGNORECASE)
_DAY_ZERO = date(1899, 12, 30)
_TRUTHS = ("true", "false")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def guarded(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run or retype."""
    bare = text.lstrip("'")
    return "'" + text if bare.startswith(_FORMULA_STARTS) or would_be_retyped(bare) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and guarded(cell) != cell else cell


def would_be_retyped(text: str) -> bool:
    is_numeric = _NUMERIC.fullmatch(text) and re.search(r"\d", text)
    return bool(is_numeric) or text.lower() in _TRUTHS


def is_retyped(written: str, cell: str) -> bool:
    """Say whether a spreadsheet may have made `cell` of `written`, as it makes 7 of 007."""
    if _plain(written) == _plain(cell):
        return True
    if not (would_be_retyped(written) and would_be_retyped(cell)):
        return False
    if _DATE.search(written) and re.fullmatch(r"\d{5}", cell):
        cell = str(_DAY_ZERO + timedelta(int(cell)))
    if _DATE.search(written) and _DATE.search(cell):
        is_reshaped = re.sub(r"\d", "0", written) != re.sub(r"\d", "0", cell) or written == cell
        return is_reshaped and _date_parts(written) <= _date_parts(cell)
    return written.lower() == cell.lower() or bool(_values(written) & _values(cell))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def _date_parts(text: str) -> set[int]:
    months = {_MONTHS.index(name.lower()) + 1 for name in _MONTH.findall(text)}
    return months | {int(digits[-2:]) for digits in re.findall(r"\d+", text)}


def _values(text: str) -> set[Decimal]:
    """Return the number as read with a decimal point, and with a decimal comma."""
    bare, values = re.sub(r"[\s%$€£¥)]", "", text).replace("(", "-"), set()
    for group, point in (",.", ".,"):
        with suppress(ArithmeticError):
            number = re.sub(rf"[{group}](?=\d{{3}}(?!\d))", "", bare).replace(point, ".")
            values.add(Decimal(number) / (100 if "%" in text else 1))
    return values
