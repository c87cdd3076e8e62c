"""What release 0.2 stores beyond 0.1."""

from cadscout.database.migrations.cad_status import add_cad_status
from cadscout.database.migrations.inspecting import add_inspections
from cadscout.database.migrations.recrawling import add_recrawling
from cadscout.database.migrations.search_types import add_search_types

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    add_cad_status()
    add_recrawling()
    add_inspections()
    add_search_types()
