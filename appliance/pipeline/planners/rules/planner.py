"""Reads a request as being about each dataset that it might be, and wants just one to fit."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from appliance import limits
from appliance.config.dataset import Dataset
from appliance.pipeline.plan import Plan, Problem, Refused
from appliance.pipeline.planners.interface import Brief, NeedsContext, NotADataTask, Outcome
from appliance.pipeline.planners.rules.building.steps import steps_of
from appliance.pipeline.planners.rules.catalog_index import index_of
from appliance.pipeline.planners.rules.grammar.borrowed import check_borrowed
from appliance.pipeline.planners.rules.grammar.cursor import Cursor, Words
from appliance.pipeline.planners.rules.grammar.reading import UnknownWords, read
from appliance.pipeline.planners.rules.phrases import Unclear
from appliance.pipeline.planners.rules.topic import is_about_data
from appliance.pipeline.planners.rules.view import View
from appliance.pipeline.planners.rules.whole_requests import Steps, as_diagnosis, as_example, as_sql
from appliance.pipeline.planners.rules.words import Lexicon, Sentence
from appliance.pipeline.planners.skills import Skills

MOST_READINGS = 8
_READ_ONLY = Problem(
    code="not_read_only",
    message="No step deletes, updates or drops stored data.",
    hint="Ask for the rows instead, or write a cleaned copy to a writable dataset.",
)
_triggers: WeakKeyDictionary[Skills, Lexicon[tuple[str, str]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Reading:
    base: Dataset
    steps: Steps
    notes: list[str]


def plan_by_rules(brief: Brief, name: str) -> Outcome:
    """It is CPU-bound, so it belongs in a thread."""
    words = Words(Sentence(brief.request), _triggers_of(brief.skills))
    as_written = brief.check(sql, name) if (sql := as_sql(brief.request)) else None
    if isinstance(as_written, Plan):
        return as_written
    try:
        steps, notes = _understand(brief, words)
    except Unclear as unclear:
        if as_written and (brief.request.split()[0].isupper() or "*" in brief.request):
            return as_written  # It is faulty SQL, and no English that begins with "Select".
        if not is_about_data(words, index_of(brief.catalog)):
            return NotADataTask()
        if _is_destructive(words):
            return Refused(problems=[_READ_ONLY])
        return _question(unclear)
    checked = brief.check(steps, name, notes)
    if isinstance(checked, Refused) and {p.code for p in checked.problems} == {"partition_filter"}:
        return NeedsContext(
            question=f"For which dates or partitions? {checked.problems[0].message}",
            candidates=["yesterday", "last 7 days", "last month", "from <date> to <date>"],
        )
    return checked


def _triggers_of(skills: Skills) -> Lexicon[tuple[str, str]]:
    if skills not in _triggers:
        lexicon: Lexicon[tuple[str, str]] = Lexicon()
        for tool, skill in skills.by_tool.items():
            for trigger in skill.triggers:
                lexicon.add(Sentence(trigger).keys, ("trigger", tool))
        _triggers[skills] = lexicon
    return _triggers[skills]


def _is_destructive(words: Words) -> bool:
    """The verb is a command: in English it comes first, and 更新的 only describes."""
    is_cleaning = words.meanings("remove") and any(map(words.meanings, ("null", "duplicates")))
    places, keys = (
        words.known if words.sentence.is_chinese else words.known[:3],
        words.sentence.keys,
    )
    ends = [known["destructive"][1] for known in places if "destructive" in known]
    return not is_cleaning and any(keys[end : end + 1] not in (("的",), ("时",)) for end in ends)


def _question(unclear: Unclear) -> NeedsContext:
    question, candidates = unclear.question, unclear.candidates
    if (more := len(candidates) - limits.REQUEST_CANDIDATES) > 0:
        question += f" search_catalog shows the {more} further candidates."
    return NeedsContext(question=question, candidates=candidates[: limits.REQUEST_CANDIDATES])


def _understand(brief: Brief, words: Words) -> tuple[Steps, list[str]]:
    sentence, catalog, index = words.sentence, brief.catalog, index_of(brief.catalog)
    if len(sentence.words) > limits.RULE_REQUEST_WORDS:
        raise Unclear(
            "The request is too long for the rules. Can it be shorter, or given as steps?"
        )
    named, holders = index.named(sentence), index.holders(sentence)
    others = _unnamed(brief, named, holders)
    if steps := as_example(brief, sentence, [*named, *others[:MOST_READINGS]]):
        return steps, ["The request is one of the team's examples, whose steps are used."]
    if not named and (steps := as_diagnosis(words)):
        return steps, []
    if len(named) > MOST_READINGS:
        raise Unclear("Which dataset is meant?", (dataset.id for dataset in named))
    failures: list[tuple[int, Unclear]] = []
    readings = _readings(brief, words, named, True, failures)
    rivals = [reading.base for reading in readings]
    if not readings:
        readings = _readings(brief, words, others[:MOST_READINGS], False, failures)
        readings = _sources_first(readings)
        rivals = [reading.base for reading in readings]
        least = min((holders[dataset.id] for dataset in rivals), default=len(sentence.words))
        rivals += [d for d in others[MOST_READINGS:] if holders[d.id] >= least]
    if len(rivals) > 1:
        raise Unclear("Which dataset is this about?", (dataset.id for dataset in rivals))
    if readings:
        (reading,) = readings
        chosen = [] if reading.base in named else [f"The request is about {reading.base.id}."]
        return reading.steps, [*chosen, *reading.notes]
    reach, unclear = max(failures, key=lambda failure: failure[0], default=(0, None))
    if unclear and (named or reach > 1 or len(others) == 1):
        raise unclear
    question = "Which dataset is this about? The request names none of this cluster's."
    question += f" {unclear.question}" if unclear else ""
    raise Unclear(question, (dataset.id for dataset in others or catalog.datasets))


def _sources_first(readings: list[Reading]) -> list[Reading]:
    """A dataset that plans write to is often a copy, which people name when they mean it."""
    sources = [reading for reading in readings if not reading.base.writable]
    copies = ", ".join(reading.base.id for reading in readings if reading.base.writable)
    if len(sources) != 1 or not copies:
        return readings
    sources[0].notes.append(f"To ask about {copies} instead, name it.")
    return sources


def _unnamed(brief: Brief, named: list[Dataset], holders: dict[str, int]) -> list[Dataset]:
    """Those whose columns are mentioned, the likeliest first. They must reach what is named."""
    referrers = index_of(brief.catalog).referrers
    near = {name for dataset in named for name in referrers.get(dataset.id, ())}
    near |= {name for middle in near for name in referrers.get(middle, ())}
    names = (holders.keys() & near if near else holders.keys()) - {d.id for d in named}
    ranked = sorted(sorted(names), key=holders.__getitem__, reverse=True)
    return [dataset for name in ranked if (dataset := brief.catalog.find(name))]


def _readings(
    brief: Brief,
    words: Words,
    bases: list[Dataset],
    is_named: bool,
    failures: list[tuple[int, Unclear]],
) -> list[Reading]:
    """Each failure is noted with the word that it reached."""
    readings = []
    for base in bases:
        cursor = Cursor(words, View(brief.catalog, base, is_named), brief.today)
        try:
            steps = steps_of(read(cursor), cursor.view, cursor.notes, words.sentence.is_chinese)
            check_borrowed(cursor)
        except Unclear as unclear:
            is_unknown = isinstance(unclear, UnknownWords)
            failures.append((cursor.at if is_unknown else len(words.sentence.words), unclear))
        else:
            readings.append(Reading(base, steps, cursor.notes))
    return readings
