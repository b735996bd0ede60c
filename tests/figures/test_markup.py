import pytest
from hypothesis import given
from hypothesis import strategies as st

from conversations.figures.markup import Stream, split

STRIPPED = {
    "Sales were [¥143k](=sum(r1.gmv)).": "Sales were ¥143k.",
    '| App | [41%](=r1."a (b)"["x]", 2026-12]/sum(r1.c)) |': "| App | 41% |",
    "销售额[14.3万]（=sum(r1.gmv)）。": "销售额14.3万。",
    "Try [¥20](=advice), see [docs](https://example.com/a_(b)).": (
        "Try ¥20, see [docs](https://example.com/a_(b))."
    ),
    "Call [[PHONE_a]](=r1.phone) or [PHONE_b](=r2.phone).": "Call [PHONE_a] or [PHONE_b].",
    # As weak models write them
    "We have [59](=r1.n] customers.": "We have 59 customers.",
    "We have [59](r1.n) customers.": "We have 59 customers.",
    "We have 59 (=r1.n) customers.": "We have 59 customers.",
    "| [59](=sum(r1.n) | more |": "| 59 | more |",
    "We have [59](=sum(r1.n\nNext line": "We have 59\nNext line",
    "We have [59](=sum(r1.n": "We have 59",
    # Not citations
    "AOV (=GMV / orders) and [1] and a[0](x)": "AOV (=GMV / orders) and [1] and a[0](x)",
}


@pytest.mark.parametrize(("written", "shown"), STRIPPED.items())
def test_the_reader_sees_only_the_text(written, shown):
    assert split(written)[0] == shown


def test_a_citation_knows_its_place_and_one_left_open_is_none():
    text, citations = split("A [1.5%](=r1.a/r1.b) and [7](=sum(r1.a")

    assert [(text[start:end], formula) for start, end, formula in citations] == [
        ("1.5%", "r1.a/r1.b")
    ]


@given(st.lists(st.sampled_from(list(STRIPPED)), max_size=3), st.integers(1, 9))
def test_a_stream_never_shows_what_the_whole_text_does_not(lines, size):
    written, stream, shown = "\n".join(lines), Stream(), ""

    for at in range(0, len(written), size):
        shown += stream.add(written[at : at + size])

    assert (shown + split(stream.held)[0]).split() == split(written)[0].split()


def test_ordinary_text_is_not_held_back():
    assert Stream().add("Sales [see 1] rose (a lot) and") == "Sales [see 1] rose (a lot) and"
