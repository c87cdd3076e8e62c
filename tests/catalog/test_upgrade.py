"""A catalogue that release 0.1 wrote gives no false news."""

from cadscout import Catalog, settle
from cadscout.catalog.wording import describe
from tests.released.test_released import unpacked


def test_filling_the_new_fields_is_no_change(tmp_path):
    with Catalog(unpacked("catalog.db", tmp_path)) as catalog:
        history = list(catalog.changes())
        assert list(catalog.changes(last_crawl=True))
        assert all(describe(change) for change in history if change.status == "changed")
        assert catalog.last_report(catalog.sites()[0]).cad_statuses
        settle(catalog)
        assert any(product.type for product in catalog.products())
        later = list(catalog.changes())[len(history) :]
        assert {name for change in later for name in change.fields} <= {"cad_files"}
