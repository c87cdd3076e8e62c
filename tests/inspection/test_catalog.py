import os

import numpy as np
import pytest

import cadscout
from cadscout.errors import CadscoutError
from tests.maker import html
from tests.models import Z_TO_Y, chair, dxf, gltf, rectangle, sides, stl, table
from tests.services import on_both_databases
from tests.workshop import Workshop


@pytest.fixture
def shop(serve):
    return Workshop(serve())


@pytest.fixture
def inspect(location):
    def run(**options):
        [report] = cadscout.inspect_catalog(catalog=location, delay=0, retries=0, **options)
        with cadscout.Catalog(location) as catalog:
            return report, {product.name: product for product in catalog.products()}

    return run


def sizes(product):
    return [file.geometry and sides(file.geometry.size_mm) for file in product.cad_files]


@on_both_databases
def test_each_version_is_fetched_once_and_its_geometry_outlasts_recrawls(shop, crawl, inspect, location):
    crawl(shop.stock().url)
    report, products = inspect()
    assert (report.read, report.unreadable, report.has_failed) == (4, 1, False)
    assert sizes(products["Borg Chair"]) == [[480, 520, 800]]
    assert (
        products["Borg Chair"].cad_files[0].geometry.size_basis == "read as centimetres, by the page's size"
    )
    assert [(file.access, file.geometry is None) for file in products["Ciro Table"].cad_files] == [
        ("open", False),
        ("open", True),
    ]

    again = crawl(shop.url, reread=True)
    assert again.news == {}
    assert sizes(again.named["Borg Chair"]) == [[480, 520, 800]]
    shop.fetched()
    assert (inspect()[0].known, shop.fetched()) == (5, [])

    shop.offer({"alva.stl": stl(chair(450, 480, 1200))})
    assert sizes(crawl(shop.url).named["Alva Chair"]) == [None]
    shop.fetched()
    alva = inspect()[1]["Alva Chair"]
    assert shop.fetched() == ["alva.stl"]
    assert alva.needs_review
    assert "alva.stl measures 450 × 480 × 1200 mm, not 450 × 480 × 850 mm" in alva.review_reasons[-1]

    with cadscout.Catalog(location) as catalog:
        assert [change.status for change in catalog.changes()].count("changed") == 1
        catalog.forget(shop.url)
        with catalog.database.reading() as connection:
            assert connection.exec_driver_sql("SELECT count(*) FROM inspections").scalar() == 0


def test_the_budget_goes_to_each_products_best_file_and_the_next_run_goes_on(shop, crawl, inspect):
    model, plan = stl(table()), dxf(lambda space: space.add_lwpolyline(rectangle(1600, 800)))
    for name in ("Alva", "Borg", "Ciro"):
        shop.add(f"{name} Table", {f"{name}_2D.dxf": plan, f"{name}.stl": model})
    crawl(shop.url)
    shop.fetched()
    report, _ = inspect(inspect_budget=(3 * len(model) + 1000) / 1e6)
    assert sorted(shop.fetched()) == ["Alva.stl", "Borg.stl", "Ciro.stl"]
    assert "3 left over the budget" in report.summary()
    assert sorted(inspect()[1]["Ciro Table"].cad_files, key=lambda file: file.kind)[0].geometry.triangles == 0
    assert sorted(shop.fetched()) == ["Alva_2D.dxf", "Borg_2D.dxf", "Ciro_2D.dxf"]


def test_a_member_comes_by_range_and_a_whole_archive_not_past_the_budget(shop, crawl, inspect):
    text, buffer = gltf(table(), "buffers/alva.bin")
    members = {"alva.gltf": text, "buffers/alva.bin": buffer, "film.mp4": os.urandom(3 << 20)}
    shop.add("Alva Table", {"alva.zip": members})
    crawl(shop.url)
    shop.server.ranges = False
    report, _ = inspect(inspect_budget=1)
    assert (report.done, report.bytes < 1e6) == (0, True)
    shop.server.ranges = True
    report, products = inspect(inspect_budget=1)
    assert (sizes(products["Alva Table"]), report.bytes < 400_000) == ([[1600, 800, 740]], True)


def test_a_file_that_cannot_be_fetched_is_tried_again_and_a_damaged_member_costs_only_itself(
    shop, crawl, inspect
):
    shop.add("Alva Table", {"alva.zip": {"alva.stl": stl(table()), "HD/alva.stl": stl(chair())}})
    crawl(shop.url)
    archive = shop.routes.pop("/cad/alva.zip")
    report, _ = inspect()
    assert (report.unfetched, report.has_failed) == (2, True)
    archive.body = archive.body.replace(b"though binary", b"thoughtfully ", 1)
    shop.routes["/cad/alva.zip"] = archive
    report, products = inspect()
    assert (report.read, report.unreadable) == (1, 1)
    assert {file.access for file in products["Alva Table"].cad_files} == {"open"}


def test_size_chooses_between_siblings_and_variants(shop, crawl, location):
    shop.add("Tarn Table Small", {}, (1600, 800, 740))
    shop.add("Tarn Table Large", {}, (1800, 800, 740))
    rows = "".join(f"<tr><td>BO-{mm}</td><td>{mm} mm</td><td>740 mm</td></tr>" for mm in (1200, 1400, 2000))
    variants = f"<table><tr><th>Article no.</th><th>Width</th><th>Height</th></tr>{rows}</table>"
    shop.add("Borg Desk", {"borg.stl": stl(table(1400))}, more=variants)
    plan = dxf(lambda space: space.add_lwpolyline(rectangle(1800, 800)))
    members = {
        "Tarn_Table_a.stl": stl(table(1600)),
        "Tarn_Table_b.stl": stl(table(1800)),
        "Tarn_Table_b.dxf": plan,
    }
    shop.offer({"all.zip": members})
    shop.routes["/"] = html("Welcome", '<h1>Downloads</h1><a href="/cad/all.zip">All CAD data</a>')
    for run in (crawl(shop.url, inspect=True), crawl(shop.url, reread=True)):
        owned = {name: sorted(file.name for file in one.cad_files) for name, one in run.named.items()}
        assert owned["Tarn Table Small"] == ["Tarn_Table_a.stl"]
        assert owned["Tarn Table Large"] == ["Tarn_Table_b.dxf", "Tarn_Table_b.stl"]
        assert run.named["Borg Desk"].cad_files[0].variant == "BO-1400"
        assert not any(product.needs_review for product in run.products)
    assert run.news == {}


def test_a_person_can_confirm_a_model_that_contradicts_its_page(shop, crawl, location):
    shop.add("Alva Table", {"alva.stl": stl(table())}, (2400, 800, 740))
    [flagged] = crawl(shop.url, inspect=True).products
    assert flagged.needs_review
    with cadscout.Catalog(location) as catalog:
        cadscout.edit(catalog, flagged.id, add_files=["alva.stl"])
        confirmed = catalog.product(flagged.id)
    assert (confirmed.needs_review, sizes(confirmed)) == (False, [[1600, 800, 740]])


def test_the_commands_search_by_shape(shop, crawl, cli, tmp_path, location):
    crawl(shop.stock().url)
    (tmp_path / "query.stl").write_bytes(stl(np.roll(chair(), 7, axis=0) * (-1, -1, 1) @ Z_TO_Y / 25.4))
    with cadscout.Catalog(location) as catalog, pytest.raises(CadscoutError, match="run `cadscout inspect`"):
        cadscout.search_by_shape(catalog, tmp_path / "query.stl")
    inspected = cli("inspect", "--delay", 0, "--previews", "out")
    assert (inspected.code, len(inspected.rows), len(list(tmp_path.glob("out/*.png")))) == (0, 5, 4)
    found = cli("search", "--shape", "query.stl", "--limit", 2).rows
    assert [row["name"] for row in found] == ["Alva Chair", "Borg Chair"]
    assert found[0]["similarity"] > 0.99
    assert [row["name"] for row in cli("search", "shelf", "--shape", "query.stl").rows] == ["Dano Shelf"]
    alike = cli("similar", found[0]["id"], "--by", "shape")
    assert (alike.rows[0]["name"], "No other maker" in alike.err) == ("Borg Chair", True)


def test_a_plain_crawl_loads_no_geometry_library(shop, cli):
    run = cli("crawl", shop.stock().url, "--delay", 0, env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in run.err.splitlines()}
    assert len(run.rows) == 4
    assert not loaded & {"ezdxf", "ezdwg", "trimesh", "openskp", "rhino3dm", "cadscout.inspection"}
