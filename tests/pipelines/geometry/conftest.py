from itertools import count

import pytest

from cadscout.pipelines.geometry.examine import examine
from cadscout.pipelines.geometry.records import Order


@pytest.fixture
def read(tmp_path):
    """Examines a file in this process."""
    numbers = count()

    def run(format, content, *outputs, **options):
        return examine(Order(format, content, outputs, **options), tmp_path / f"{next(numbers)}.{format}")

    return run
