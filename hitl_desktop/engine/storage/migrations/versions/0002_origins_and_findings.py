"""Origins, findings, returned and restored orders, schedules, edited accounts, bills' files."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("turn", sa.Column("by_app", sa.Boolean(), nullable=False, server_default="0"))
    op.execute("UPDATE turn SET by_app = 1 WHERE model = 'offline'")
    op.add_column("run", sa.Column("origin", sa.String(), nullable=False, server_default="model"))
    op.add_column("run", sa.Column("via", sa.String(), nullable=True))
    op.execute("UPDATE run SET origin = 'person' WHERE model IS NULL")
    op.execute("ALTER TABLE run RENAME COLUMN person_ms TO last_user_input_ms")
    op.add_column("request", sa.Column("findings", sa.JSON(), nullable=True))
    op.execute(  # A question about an unknown outcome no longer expires.
        "UPDATE request SET expires_ms = 32472144000000 WHERE status = 'pending' "
        "AND kind = 'question' AND reasons LIKE '%outcome_unknown%'"
    )
    op.add_column("payment_order", sa.Column("execution_date", sa.Date(), nullable=True))
    for table, name in (
        ("entry", "booking_type"),
        ("entry", "return_reason"),
        ("payment_match", "reason"),
    ):
        op.add_column(table, sa.Column(name, sa.String(), nullable=False, server_default=""))
    op.create_index(
        "entry_by_payee",
        "entry",
        ["counterparty_number", "counterparty", "account_id", "day", "amount_minor"],
        sqlite_where=sa.text("amount_minor < 0"),
    )

    _allow("payment_match", "verdict", "'paid', 'returned', 'unclear', 'other'")
    _allow("payment_export", "format", "'epc-qr', 'pain.001', 'details', 'restored'")
    _append_only("payment_export")  # Rebuilding the table dropped its triggers.

    op.add_column("account", sa.Column("typed_minor", sa.Integer(), nullable=True))
    op.add_column("account", sa.Column("typed_ms", sa.Integer(), nullable=True))
    op.add_column(
        "account", sa.Column("former_keys", sa.JSON(), nullable=False, server_default="[]")
    )
    _add_schedules()
    _add_bill_files()
    _add_provider_state()


def _add_provider_state() -> None:
    op.add_column(
        "turn", sa.Column("provider_state", sa.String(), nullable=False, server_default="")
    )


def _add_bill_files() -> None:
    op.create_table(
        "bill_file",
        sa.Column("bill_id", sa.String(), sa.ForeignKey("bill.id"), primary_key=True),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "bill_page",
        sa.Column("bill_id", sa.String(), sa.ForeignKey("bill.id"), primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("jpeg", sa.LargeBinary(), nullable=False),
    )


def _add_schedules() -> None:
    op.create_table(
        "schedule",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("call_id", sa.String(), nullable=False, unique=True),
        sa.Column("payee", sa.String(), nullable=False),
        sa.Column("terms", sa.JSON(), nullable=False),
    )
    steps = "'approved', 'suspended', 'cancelled', 'begun', 'reopened', 'skipped', 'paid'"
    op.create_table(
        "schedule_step",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("schedule_id", sa.String(), sa.ForeignKey("schedule.id"), nullable=False),
        sa.Column("time_ms", sa.Integer(), nullable=False),
        sa.Column("step", sa.String(), nullable=False),
        sa.Column("day", sa.Date(), nullable=True),
        sa.Column("record", sa.String(), nullable=False),
        sa.Column("accepted", sa.JSON(), nullable=False),
        sa.CheckConstraint(f"step IN ({steps})", name="schedule_step_step_is_known"),
    )
    op.create_index(
        "one_payment_per_date",
        "schedule_step",
        ["schedule_id", "day"],
        unique=True,
        sqlite_where=sa.text("step = 'paid'"),
    )
    _append_only("schedule")
    _append_only("schedule_step")


def _append_only(table: str) -> None:
    for change in ("UPDATE", "DELETE"):
        op.execute(
            f"CREATE TRIGGER {table}_refuses_{change.lower()} BEFORE {change} ON {table} "
            f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
        )


def _allow(table: str, column: str, values: str) -> None:
    name = f"{table}_{column}_is_known"
    with op.batch_alter_table(table) as batch:
        batch.drop_constraint(name, type_="check")
        batch.create_check_constraint(name, f"{column} IN ({values})")
