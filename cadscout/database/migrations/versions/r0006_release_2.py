"""What release 0.2 stores beyond 0.1."""

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    pass
