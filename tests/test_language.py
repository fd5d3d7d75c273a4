"""The plain-code parts of the language stages."""

import textwrap
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp.due import resolve
from nlp.faithful import fault, known_words
from nlp.people import first_name
from nlp.rewrite import plain_title
from nlp.screen import CONTEXT, MOST_SENTENCES, Screen
from nlp.sentences import MAX_SENTENCE_CHARS, split_sentences
from nlp.types import Finding, Mail, Person
from nlp.write import Writer

DANA, OMAR = Person("Dana Ruiz", "dana@example.org"), Person("Haddad, Omar", "oh@example.org")
SENT = datetime(2027, 1, 4, 9, tzinfo=UTC)
PROSE = (
    "Thanks for the long call about the warehouse lease yesterday. I will ask Dr. Okafor for the signed copy of the "
    "survey and send it to Bob by 5 p.m. on Friday. Could you check the figures on p. 4 before Monday?"
)


def message(text, subject="Re: Acme NDA"):
    return Mail(DANA, (OMAR,), (), SENT, subject, text)


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Hi Omar,\nI'll call you.\n\nDana", ["Hi Omar,", "I'll call you.", "Dana"]),
        ("ok. will do. see you", ["ok.", "will do.", "see you"]),
        ("To do:\n1. Sign it\n2. Post it\n- pay", ["To do:", "1. Sign it", "2. Post it", "- pay"]),
        ("Ask Acme Inc. about no. 5. Then stop.", ["Ask Acme Inc. about no. 5.", "Then stop."]),
        ("It costs $4.50, e.g. for J. Doe.\n-----", ["It costs $4.50, e.g. for J. Doe."]),
    ],
)
def test_sentences(text, sentences):
    assert split_sentences(text) == sentences


@pytest.mark.parametrize("width", range(60, 100, 4))
def test_hard_wraps_change_no_sentence(width):
    assert split_sentences(textwrap.fill(PROSE, width)) == split_sentences(PROSE)
    assert len(split_sentences(PROSE)) == 3


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(alphabet="aB1.?) -\n", max_size=1200))
def test_splitting_loses_no_letter_and_bounds_each_sentence(text):
    sentences = split_sentences(text)
    assert [c for c in "".join(sentences) if c.isalnum()] == [c for c in text if c.isalnum()]
    assert all(len(sentence) <= MAX_SENTENCE_CHARS for sentence in sentences)


@pytest.mark.parametrize(
    ("name", "address", "expected"),
    [
        ("Ruiz, Dana M.", "d@example.org", "Dana"),
        ("Dr. Łukasz Nowak", "l@example.org", "Łukasz"),
        ("Dana Ruiz, PhD", "d@example.org", "Dana"),
        ("van Dijk, Sanne", "s@example.org", "Sanne"),
        ("", "omar.haddad+lists@example.org", "Omar"),
        ("李明", "li@example.org", "李明"),
    ],
)
def test_first_names(name, address, expected):
    assert first_name(Person(name, address)) == expected


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Send the Acme NDA to Omar", None),
        ("Sign the NDA and send it to Omar", None),
        ("Countersign invoice 42", None),
        ("Send the NDA to Priya", "invented name or number"),
        ("Send invoice 43 to Omar", "invented name or number"),
        ("Send the signed copy and the signed copy to Omar", "repeated phrase"),
        ("Send the NDA to Omar and Omar", "repeated phrase"),
        ("The NDA for Omar", "no imperative verb"),
        ("Send it to Omar", "unresolved pronoun"),
    ],
)
def test_faults_of_a_title(title, expected):
    sentence = "I'll countersign invoice 42."
    assert fault(title, sentence, known_words(message(sentence)), {"send", "sign"}) == expected


@pytest.mark.parametrize(
    ("kind", "sentence", "due_text", "title"),
    [
        ("commitment", "I will send it to you tomorrow.", "tomorrow", 'Send "Acme NDA" to Omar'),
        ("request", "Could you please check my figures?", None, "Check Dana's figures"),
        ("request", "Any news?", None, 'Reply to Dana about "Acme NDA"'),
    ],
)
def test_the_fallback_title(kind, sentence, due_text, title):
    assert plain_title(message(sentence), Finding(kind, sentence, 1, (), (), None, due_text)) == title


def test_a_spare_minute_is_no_deadline():
    assert resolve("if you have a minute", SENT, day_first=False) is None


def test_the_work_on_a_huge_mail_is_bounded():
    kept = Screen().worth_reading(["Please send me the report."] * 10_000)
    assert MOST_SENTENCES <= len(kept) <= (2 * CONTEXT + 1) * MOST_SENTENCES + 1


@pytest.mark.parametrize("before", [0, 30, 255, 256, 3000])
def test_the_screen_keeps_a_promise_wherever_it_stands_and_little_else(before):
    sentences = [*["The weather in the north was mild last year."] * before, "I will send you the survey on Friday."]
    kept = Screen().worth_reading(sentences)
    assert max(kept, key=kept.get) == before
    assert len(kept) <= CONTEXT + 2


def test_the_screen_takes_a_mail_with_no_words_that_it_knows():
    assert Screen().worth_reading([]) == {}
    assert set(Screen().worth_reading(["李明", "Ω"])) <= {0, 1}


@pytest.mark.parametrize(
    ("named", "log_chance", "title"),
    [
        ("Sign the NDA for Dana", -3, "Sign the NDA for Dana"),
        ("Sign the NDA for Dana", -9, "Sign the NDA"),
        ("Sign the NDA for Dana and Priya", -1, "Sign the NDA"),
    ],
)
def test_a_title_that_names_who_waits_is_preferred_unless_it_is_unlikely_or_invents(named, log_chance, title):
    def model(prompts, beams):
        return [[("Sign the NDA", -1), (named, log_chance)] for _ in prompts]

    model.tokenizer = None  # Plain ASCII needs no disguise.
    sentence = "Could you sign the NDA?"
    finding = Finding("request", sentence, 1, (OMAR.address,), (), None, None)
    assert Writer(model).titles([(message(sentence), finding)], [[]]) == [title]
