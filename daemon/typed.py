"""To-dos that the user types, as in "call dentist fri 3pm"."""

import re

from daemon.dates import CLOCK, resolve_typed
from daemon.worker import Worker
from store.decisions import Changes, clean_title

# "May Sarton" and "Sun Tzu" are people, but "May at the latest" and "Sun evening" are not.
_PERSON = (
    r"(?:jan|mar|april|may|june|august|sun|mon) (?!(?:at|the|of|or|and|for|to|if|in|so|this|next|first|end|latest"
    r"|please|morning|noon|lunch|afternoon|evening|night|midnight|eod|cob|[ap]m)\b)[^\W\d]"
)
_BY = rf"(?:(?<!stop )(?<!drop )(?<!swing )(?<!come )(?<!pass )by|before|due) (?!{_PERSON})(?:\S+ ){{0,4}}\S+"
_DAY = r"(?:today|tonight|tomorrow|in \w+ (?:day|week|month)s?|on the \d\d?(?:st|nd|rd|th))"
_DEADLINE = re.compile(rf"\b(?:{_BY}|(?:{CLOCK} )?{_DAY}(?: {CLOCK})?)$", re.IGNORECASE)


def interpret_typed(text: str, worker: Worker, date_order: str | None) -> Changes:
    """The fields for `store.decisions.add`. This runs the models, so call it before taking the write lock."""
    title = clean_title(text)
    with worker:
        (meaning,) = worker.interpret([title])
    arguments = meaning.arguments if meaning else ()
    fields = Changes(title=title, agent=meaning.agent if meaning else "other")
    fields["arguments"] = [{"name": argument.name, "text": argument.text} for argument in arguments]
    # In "book the table for Saturday by Thursday", the deadline outranks the time of the event.
    deadline = _DEADLINE.search(title)
    times = " ".join(argument.text for argument in arguments if argument.name == "when")
    for words in (deadline and deadline[0], times):
        if words and (due := resolve_typed(words, date_order)):
            fields["due"], fields["due_text"] = due, words
            break
    return fields
