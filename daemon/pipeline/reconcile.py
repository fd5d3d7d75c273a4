"""From the messages of a thread, in order, to its obligations. A pure function: no store, models or clock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from daemon.mail.threads import digest
from daemon.pipeline.identity import Stake, others
from daemon.pipeline.reading import Reading, Task
from nlp.types import SUGGEST_THRESHOLD, Description, Person, Verdict, Work
from store.models import Role

MAX_FOLLOWED = 12  # a message is compared with this many obligations, the most recently mentioned first
SAME_WORK = 0.5
SETTLED_AFTER = timedelta(days=7)  # from then on, asking again for delivered work is a new piece of work
HANDOVER = "handover"  # the kind of a mention that stands for work that the user passed on


@dataclass(frozen=True, slots=True)
class Note:
    """A message that has been read."""

    key: int
    sent_at: datetime
    sender: Person
    recipients: tuple[Person, ...]
    me: tuple[str, ...]
    mine: bool
    reading: Reading
    has_text: bool = True  # without it, the models cannot be asked anything more
    # When the user finished the items that its mentions belong to, by the mention's kind and sentence.
    done: Mapping[tuple[str | None, str | None], datetime] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Event:
    note: Note
    role: Role
    kind: str | None = None
    sentence: str | None = None


@dataclass(slots=True, eq=False)
class Obligation:
    task: Task  # the first mention
    description: Description
    work: Work
    stake: Stake
    events: list[Event]
    confidence: float
    due: str | None
    due_text: str | None
    looks_done: bool = False
    withdrawn: bool = False
    handed: bool = False

    @property
    def work_key(self) -> str:
        """The same after the sentence has been erased."""
        return digest((self.events[0].note.key, replace(self.work, sentence="")))


@dataclass(slots=True)
class Outcome:
    """Final only when it wants nothing. Otherwise, put the answers into the readings and reconcile again."""

    obligations: list[Obligation] = field(default_factory=list)
    wanted_descriptions: list[tuple[Note, Task]] = field(default_factory=list)
    wanted_verdicts: list[tuple[Note, Obligation]] = field(default_factory=list)
    unjudged: set[int] = field(default_factory=set)  # the keys of notes that were passed over for lack of text

    @property
    def final(self) -> bool:
        return not self.wanted_descriptions and not self.wanted_verdicts


def reconcile(notes: Sequence[Note]) -> Outcome:
    outcome = Outcome()
    followed: list[Obligation] = []
    for note in notes:
        followed = [obligation for obligation in followed if not _settled(obligation, note)]
        known = note.reading.verdicts
        keyed = [(obligation, obligation.work_key) for obligation in followed]
        if missing := [(note, obligation) for obligation, key in keyed if key not in known]:
            if note.has_text:
                outcome.wanted_verdicts = missing
                break
            outcome.unjudged.add(note.key)
        verdicts = {obligation: known[key] for obligation, key in keyed if key in known}
        for finished in [o for o, verdict in verdicts.items() if _starts_anew(note, o, verdict)]:
            del verdicts[finished]
            followed.remove(finished)
        fresh = [task for task in note.reading.tasks if not _restates(note, task, verdicts)]
        if unwritten := [(note, task) for task in fresh if not task.description]:
            if note.has_text:
                outcome.wanted_descriptions = unwritten
                break
            outcome.unjudged.add(note.key)
        started = _started(note, fresh)
        for obligation, verdict in verdicts.items():
            _apply(note, obligation, verdict, started)
        outcome.obligations += started
        active = [obligation for obligation in verdicts if obligation.events[-1].note is note]
        followed = list(dict.fromkeys([*started, *active, *followed]))[:MAX_FOLLOWED]
    return outcome


def _settled(obligation: Obligation, note: Note) -> bool:
    return obligation.looks_done and note.sent_at - obligation.events[-1].note.sent_at > SETTLED_AFTER


def _starts_anew(note: Note, obligation: Obligation, verdict: Verdict) -> bool:
    """Whether the note asks for or promises the work again, and was written after the user marked it done."""
    moments = [event.note.done.get((event.kind, event.sentence)) for event in obligation.events]
    done_at = max(filter(None, moments), default=None)
    if not done_at or note.sent_at <= done_at or note.reading.undated or verdict.effect in ("delivered", "handed"):
        return False
    sure = [task for task in note.reading.tasks if task.finding.confidence >= SUGGEST_THRESHOLD]
    return any(_mentioned(task, {obligation: verdict}) for task in sure)


def _started(note: Note, tasks: Sequence[Task]) -> list[Obligation]:
    """Sentences of one message that give the same title are one piece of work."""
    started: list[Obligation] = []
    for task in tasks:
        if twin := next((o for o in started if _same_title(o, task) and o.stake == task.stake), None):
            twin.confidence = max(twin.confidence, task.finding.confidence)
            if not twin.due_text:
                twin.due, twin.due_text = task.finding.due, task.finding.due_text
        elif task.description:
            started.append(_start(note, task, task.description))
    return started


def _same_title(obligation: Obligation, task: Task) -> bool:
    return task.description is not None and task.description.title.casefold() == obligation.work.title.casefold()


def _start(note: Note, task: Task, description: Description) -> Obligation:
    finding = task.finding
    me = tuple(person for person in note.recipients if not others([person], note.me))[:1] or (Person("", note.me[0]),)
    recipients = (task.stake.people or me) if note.mine else me
    sides = ((note.sender,), recipients) if finding.kind == "commitment" else (recipients, (note.sender,))
    return Obligation(
        task=task,
        description=description,
        work=Work(description.title, finding.sentence, *sides),
        stake=task.stake,
        events=[Event(note, "mention", finding.kind, finding.sentence)],
        confidence=finding.confidence,
        due=finding.due,
        due_text=finding.due_text,
    )


def _mentioned(task: Task, verdicts: Mapping[Obligation, Verdict]) -> list[Obligation]:
    """The obligations that the task mentions again, the likeliest first."""
    chances = {o: verdict.same_work.get(task.finding.sentence, 0) for o, verdict in verdicts.items()}
    matches = [o for o in sorted(chances, key=lambda o: -chances[o]) if chances[o] >= SAME_WORK and _same_side(o, task)]
    return matches or [o for o in verdicts if _same_title(o, task) and _same_side(o, task)]


def _restates(note: Note, task: Task, verdicts: dict[Obligation, Verdict]) -> bool:
    """Add the task to each obligation that it mentions again, and say whether there was one."""
    finding, matches = task.finding, _mentioned(task, verdicts)
    for obligation in matches:
        obligation.events.append(Event(note, "mention", finding.kind, finding.sentence))
        obligation.confidence = max(obligation.confidence, finding.confidence)
        if obligation.stake.list == "waiting" and not _shares_people(obligation, task):
            # Someone answers for the team or the list that was asked.
            obligation.stake = Stake("waiting", (*obligation.stake.people, *task.stake.people))
            obligation.work = replace(obligation.work, doers=obligation.stake.people)
        if finding.confidence >= SUGGEST_THRESHOLD and verdicts[obligation].effect in ("cancelled", "declined"):
            # A mail that asks for the work or promises it does not also call it off.
            verdicts[obligation] = replace(verdicts[obligation], effect="none")
        if obligation is not matches[0] or verdicts[obligation].effect not in ("none", "moved"):
            continue
        if finding.confidence >= SUGGEST_THRESHOLD:  # Asked or promised anew, so it is open again.
            obligation.looks_done = obligation.withdrawn = obligation.handed = False
        if finding.due and obligation.due and obligation.due.startswith(finding.due):
            continue  # The same day again, which must not cost the time of day.
        if finding.due or (finding.due_text and not obligation.due):
            obligation.due, obligation.due_text = finding.due, finding.due_text
    return bool(matches)


def _same_side(obligation: Obligation, task: Task) -> bool:
    if obligation.stake.list != task.stake.list:
        return False
    if task.stake.list == "mine" or _shares_people(obligation, task) or not obligation.stake.people:
        return True
    # The same thing asked of someone else is another item, and so is the promise of whoever took it over.
    return task.finding.kind == "commitment" and not obligation.handed


def _shares_people(obligation: Obligation, task: Task) -> bool:
    return not _addresses(obligation.stake.people).isdisjoint(_addresses(task.stake.people))


def _addresses(people: Sequence[Person]) -> set[str]:
    return {person.address for person in people}


def _apply(note: Note, obligation: Obligation, verdict: Verdict, started: list[Obligation]) -> None:
    if verdict.effect == "none" or obligation.withdrawn or obligation.looks_done:
        return
    if verdict.effect == "delivered":
        obligation.looks_done = True
        obligation.events.append(Event(note, "delivered"))
    elif verdict.effect == "moved":
        if verdict.due or verdict.due_text:
            obligation.due, obligation.due_text = verdict.due, verdict.due_text
            obligation.events.append(Event(note, "moved", sentence=verdict.due_text))
    else:
        obligation.withdrawn, obligation.handed = True, verdict.effect == "handed"
        obligation.events.append(Event(note, "handed" if obligation.handed else "withdrawn"))
        if obligation.handed and note.mine and obligation.stake.list == "mine":
            _pass_on(note, obligation, verdict, started)


def _pass_on(note: Note, old: Obligation, verdict: Verdict, started: list[Obligation]) -> None:
    """The user now waits for the work: on their own request for it if the message has one."""
    owed_to = _addresses(old.stake.people)
    waiting = [o for o in started if o.stake.list == "waiting"]
    asks = [o for o in waiting if not _addresses(o.stake.people) <= owed_to or _same_title(old, o.task)]
    if asks:
        heir = max(asks, key=lambda ask: verdict.same_work.get(ask.work.sentence, 0))
        heir.confidence = max(heir.confidence, old.confidence)
        if not heir.due_text:
            heir.due, heir.due_text = old.due, old.due_text
        return
    doers = tuple(person for person in others(note.recipients, note.me) if person.address not in owed_to)
    first = old.events[0]
    heir = replace(old, stake=Stake("waiting", doers), work=replace(old.work, doers=doers, owed_to=(note.sender,)))
    heir.events = [Event(first.note, "mention", HANDOVER, first.sentence), Event(note, "handed")]
    heir.withdrawn = heir.handed = False
    started.append(heir)
