"""When an item was marked done, so that a later request for the same work is told from an old reminder."""

from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.execute("ALTER TABLE items ADD COLUMN done_at DATETIME")
    # The true moment is not known. This one is no earlier, so the mail that an item already rests on stays with it.
    op.execute("""
        UPDATE items SET done_at = max(changed_at, coalesce(
            (SELECT max(sent_at) FROM evidence JOIN messages ON messages.id = message_pk WHERE item_id = items.id),
            changed_at
        )) WHERE status = 'done'
    """)
