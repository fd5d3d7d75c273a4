"""The sample mailbox of Sam, who runs a small bakery."""

import re
import tomllib
from datetime import date, datetime, time, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from importlib.resources import files
from pathlib import Path

OWNER = "sam@larkandloaf.example"
FIRST_MESSAGE_ID = "receipts-1@demo.example"


def write_mailbox(folder: Path, today: date) -> None:
    """Write the sample mail as .eml files, dated over the days before `today`."""
    sample = tomllib.loads(files(__name__).joinpath("mailbox.toml").read_text("utf-8"))
    people, built = sample["people"], dict[str, EmailMessage]()
    for mail in sample["mail"]:
        sent = datetime.combine(today - timedelta(mail["days_ago"]), time.fromisoformat(mail["at"])).astimezone()
        message = built[mail["id"]] = EmailMessage()
        message["Message-ID"] = f"<{mail['id']}@demo.example>"
        message["Date"] = format_datetime(sent)
        for header in ("from", "to", "cc"):
            if header in mail:
                message[header.title()] = ", ".join(people[name] for name in mail[header].split())
        if "answers" in mail:
            parent = built[mail["answers"]]
            message["In-Reply-To"] = parent["Message-ID"]
            message["References"] = f"{parent.get('References', '')} {parent['Message-ID']}".strip()
            message["Subject"] = f"Re: {parent['Subject'].removeprefix('Re: ')}"
        else:
            message["Subject"] = mail["subject"]
        for name, value in mail.get("headers", {}).items():
            message[name] = value
        message.set_content(_with_days(mail["body"], today, sent.date()), subtype=mail.get("type", "plain"))
        for name in mail.get("attachments", []):
            message.add_attachment(b"sample", maintype="application", subtype="octet-stream", filename=name)
        (folder / f"{mail['id']}.eml").write_bytes(bytes(message))


def _with_days(body: str, today: date, sent: date) -> str:
    """Replace "{+3}" by the way in which the sender would name the third day from today."""

    def name(found: re.Match[str]) -> str:
        day = today + timedelta(int(found[1]))
        return f"{day:%A}" if 1 < (day - sent).days < 7 else f"{day:%B} {day.day}"

    return re.sub(r"\{([+-]\d+)\}", name, body)
