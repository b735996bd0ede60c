"""What a model is told of a source: its names, sample values and terms. They too are under rights.

Every request holds the schema, so a turn counts as drawing only on the words that it repeats, and
on the names of confidential tables, which it may have put in any words.
"""

import hashlib
import re
from functools import lru_cache
from uuid import UUID

from tools import revision
from tools.common.users import User
from tools.common.values import to_json
from tools.connectors.sql import describing, saved
from tools.connectors.sql.models import Outline, Source, Table
from tools.connectors.sql.rights import Catalog, catalogs_for, full_catalog
from tools.connectors.sql.vocabulary import words_of
from tools.results import access
from tools.results.models import Lineage

# As kinds of input, whose key is an Outline's
OFFERED = "outline"  # up front. No rule vouches for it until it is narrowed to `words`
KNOWN = "schema"  # its `words`, or else all of it
WORD = re.compile(r"\w+", re.ASCII)
CLAUSE_END = re.compile(r"[,;:(\n，。；：（]|\.\s")
PREFIXES = {"tbl", "dim", "fact", "fct", "stg", "ods", "dwd", "dws", "ads"}
SHORT = 3  # such a word keeps its case, or the region US would be found in "tell us"


@lru_cache(maxsize=64)
def key_of(catalog: Catalog) -> str:
    """Call this outside a transaction, as it is cached."""
    facts = {"source_id": catalog.source.pk, "groups": sorted(catalog.groups)}
    facts["words"] = sorted(_words_of(catalog))
    digest = hashlib.sha256(to_json(facts).encode()).hexdigest()[:32]
    # In bulk, as a save would count as a change of the configuration.
    Outline.objects.bulk_create([Outline(digest=digest, **facts)], ignore_conflicts=True)
    return digest


@lru_cache(maxsize=64)
def _words_of(catalog: Catalog) -> frozenset[str]:
    words = {catalog.source.name, catalog.source.description}
    for table in catalog.tables.values():
        words |= {table.table.path[1], table.table.description, _spelt(table.table.path[1])}
        words.add(_called(table.table.description))
        for column in table.columns.values():
            words |= {column.name, column.description, *describing.samples(table, column)}
    for term in describing.terms_in(catalog):
        words |= {term.name, term.definition}
    for query in saved.queries_in(catalog):
        words |= {query.name, query.title}
    # A lone letter or a small number is in every answer, and tells nothing.
    telling = (w for w in words if not re.fullmatch(r"[A-Za-z]?|[\d\W]{1,3}", w))
    return frozenset(map(_folded, telling))


def _folded(word: str) -> str:
    return word if len(word) <= SHORT else word.lower()


def _spelt(name: str) -> str:
    """As prose has it, in the singular too: hr_layoff_plans is found in "the layoff plan"."""
    parts = [part for part in words_of(name).split() if len(part) > 2 and part not in PREFIXES]
    return re.sub("(ies|y|e?s)$", "", " ".join(parts)) if parts[1:] else ""


def _called(description: str) -> str:
    """It often opens with the table's name in the company's language: 裁员计划表，每季更新."""
    name = CLAUSE_END.split(description)[0].strip()
    if name.isascii():
        return name if " " in name else ""
    return name.removesuffix("表") if len(name) > SHORT + 1 else name


def repeated_in(offered: Lineage, text: str | None) -> Lineage:
    if text is None:
        return Lineage(kind=KNOWN, key=offered.key)
    if not (outline := Outline.objects.filter(pk=offered.key).first()):
        return offered
    text += f"\n{text.lower()}"
    said = set(WORD.findall(text))
    words = [word for word in outline.words if word in (said if WORD.fullmatch(word) else text)]
    return Lineage(kind=KNOWN, key=offered.key, terms={"words": words})


def may_know(reader: User, told: Lineage) -> bool:
    known = [_words_of(catalog) for catalog in catalogs_for(reader).values()]
    outline, token = Outline.objects.filter(pk=told.key), revision.current().configuration
    words = told.terms["words"] if "words" in told.terms else outline.get().words
    words = [*words, *_confidential_in(told.key, token)]
    if not (unknown := {word for word in words if not any(word in each for each in known)}):
        return True
    # What has since been dropped or reworded has no rights left to check. It is for those who
    # knew it then, and for those who know all of the source.
    source_id, groups = outline.values_list("source_id", "groups").get()
    today = _all_words(source_id, token)
    knows_all = bool(today) and any(today <= each for each in known)
    return unknown.isdisjoint(today) and (knows_all or access.is_in_all(reader, groups))


@lru_cache(maxsize=64)
def _confidential_in(key: str, token: UUID | None) -> frozenset[str]:
    outline = Outline.objects.filter(pk=key)
    tables = Table.objects.filter(confidential=True, source__in=outline.values("source_id"))
    names = frozenset(_folded(table.path[1]) for table in tables)
    return names and names.intersection(outline.get().words)


@lru_cache(maxsize=16)
def _all_words(source_id: int, token: UUID | None) -> frozenset[str]:
    source = Source.objects.filter(pk=source_id).first()
    return _words_of(full_catalog(source)) if source else frozenset()
