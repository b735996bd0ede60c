"""A formula in the reader's language, so that they can tell whether it is the one they meant."""

from collections.abc import Mapping
from decimal import Decimal

from django.utils.translation import gettext as _

from conversations.formulas.syntax import Call, Field, Name, Node, Pick, parse

SYMBOLS = {"+": "+", "-": "−", "*": "×", "/": "÷", "**": "^"}
SYMBOLS |= {"==": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}
BINDING = {"or": 0, "and": 1, "+": 3, "-": 3, "*": 4, "/": 4, "**": 5}  # a comparison is 2


def in_words(formula: str, titles: Mapping[str, str]) -> str:
    """`titles` are by short name. With only one result, its title is not repeated."""
    return _words(parse(formula), titles if len(titles) > 1 else dict.fromkeys(titles, ""))


def _words(node: Node, titles: Mapping[str, str]) -> str:
    match node:
        case Decimal():
            return f"{node:f}"
        case Name(word) if word.lower() in titles:
            title = titles[word.lower()]
            return _("the rows of “%s”") % title if title else _("the rows")
        case Name(word):
            return {"today": _("today"), "now": _("now")}.get(word, word)
        case Field(Name(word), column):
            title = titles.get(word.lower(), "")
            return (
                _("%(column)s in “%(title)s”") % {"column": column, "title": title}
                if title
                else column
            )
        case Field(of, column):
            return f"{_words(of, titles)} › {column}"
        case Pick(of, keys):
            chosen = ", ".join(_words(key, dict.fromkeys(titles, "")) for key in keys)
            words = (
                _("%(what)s where %(rows)s")
                if isinstance(keys[0], Call)
                else _("%(what)s for %(rows)s")
            )
            return words % {"what": _operand(of, titles, 6), "rows": chosen}
        case Call():
            return _call(node, titles)
    return _("“%s”") % node


def _call(call: Call, titles: Mapping[str, str]) -> str:
    if symbol := (SYMBOLS | {"and": _("and"), "or": _("or"), "in": _("is one of")}).get(call.name):
        binding, (left, right) = BINDING.get(call.name, 2), call.arguments
        return f"{_operand(left, titles, binding)} {symbol} {_operand(right, titles, binding + 1)}"
    parts = [_operand(argument, titles, 6) for argument in call.arguments]
    if call.name in ("days", "hours"):
        words = (
            _("the days from %(start)s to %(end)s")
            if call.name == "days"
            else _("the hours from %(start)s to %(end)s")
        )
        return words % {"start": parts[1], "end": parts[0]}
    phrases = {
        "sum": _("the sum of %s"),
        "avg": _("the average of %s"),
        "median": _("the median of %s"),
        "min": _("the lowest of %s"),
        "max": _("the highest of %s"),
        "count": _("the count of %s"),
        "distinct": _("the number of different values of %s"),
        "abs": _("the size of %s"),
        "round": _("%s, rounded"),
        "ceil": _("%s, rounded up"),
        "floor": _("%s, rounded down"),
        "not": _("not %s"),
        "negative": "−%s",
    }
    return phrases.get(call.name, "%s") % ", ".join(parts[:1] if call.name == "round" else parts)


def _operand(node: Node, titles: Mapping[str, str], binding: int) -> str:
    """In brackets, if the words around it could otherwise be taken to claim a part of it."""
    if isinstance(node, Call) and node.name in {*SYMBOLS, *BINDING}:
        is_loose = BINDING.get(node.name, 2) < binding
    else:
        inner = node.arguments[-1] if isinstance(node, Call) and binding < 6 else node
        is_loose = isinstance(inner, Pick) and isinstance(inner.keys[0], Call) and binding < 6
    return f"({_words(node, titles)})" if is_loose else _words(node, titles)
