"""Inspection and search by shape. Run alone, it times a query over 100,000 models.

python -m benchmarks.geometry [--models N]
"""

import argparse
import json
import resource
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

import cadscout
from benchmarks.features import call, feature
from benchmarks.meter import CADSCOUT, measure
from cadscout.catalog.inspections import InspectionStore
from cadscout.pipelines.geometry import shape
from cadscout.pipelines.geometry.records import Examination, Findings, Measurement
from cadscout.pipelines.geometry.sandbox import Sandbox
from cadscout.settling.geometry import publish_geometry
from tests.catalogs import cad_file, product, store
from tests.models import chair, shelf, stl, table
from tests.server import Server
from tests.workshop import Workshop

PER_SITE = 1000
MODELS_A_PRODUCT = 5
QUERIES = 30


def models(count, seed=0):
    chance = np.random.default_rng(seed)
    return [(chair, table, shelf)[at % 3]() * chance.uniform(0.7, 1.4, 3) for at in range(count)]


def with_readers(job):
    """As `call`, with the time of the reader processes that ended meanwhile."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    cost = call(job)
    cost.seconds += sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return cost


def fill(catalog, count):
    """Each stored shape is a blend of two real descriptors, since describing so many would take an hour."""
    real = np.array([shape.vectors(shape.describe(model))[0] for model in models(30)], float)
    chance, findings = np.random.default_rng(0), Findings("stl", "3d", 60, Measurement((900, 600, 750)))
    for first in range(0, count, PER_SITE):
        site = f"maker{first}.example"
        files = [cad_file(f"{at}.stl") for at in range(min(PER_SITE, count - first))]
        groups = (files[at : at + MODELS_A_PRODUCT] for at in range(0, len(files), MODELS_A_PRODUCT))
        made = (
            product(f"p{first + n}", f"Model {n}", site=site, cad_files=own) for n, own in enumerate(groups)
        )
        store(catalog, *made)
        shares, pairs = chance.random((len(files), 1)), chance.choice(real, (2, len(files)))
        blends = (shares * pairs[0] + (1 - shares) * pairs[1]).astype(np.int8)
        with catalog.database.writing() as connection:
            results = [Examination(findings, shape=blend.tobytes()) for blend in blends]
            InspectionStore(connection, catalog.site(site).id).add(list(zip(files, results, strict=True)))
        publish_geometry(catalog, catalog.site(site))


@feature
def inspect(load):
    """A model for every tenth product."""
    folder, shop = load.folder / "models", Workshop(Server())
    folder.mkdir()
    for name, model in zip(load.names, models(load.size // 10), strict=False):
        (folder / f"{name}.stl").write_bytes(stl(model))
        shop.add(name, {f"{len(shop.names)}.stl": stl(model)})
    yield load.command("inspect", folder, "--previews", "previews")
    yield "Python", with_readers(lambda: cadscout.inspect(folder, "previews"))
    cadscout.crawl(shop.url, catalog="models.db")
    yield "CLI, catalogue", load.command("inspect", "--catalog", "models.db")[1]
    shop.server.stop()


@feature
def shape_search(load):
    """Among ten models for each product. Over HTTP, the reader's time is not counted."""
    fill(load.catalog, 10 * load.size)
    (query := load.folder / "query.stl").write_bytes(stl(chair()))
    yield load.on_catalog("search", "--shape", query)
    yield "Python", with_readers(lambda: cadscout.search_by_shape(load.catalog, query))
    upload = {"file": query.read_bytes()}
    yield "HTTP", call(lambda: load.client.post("/api/search/shape", files=upload).raise_for_status())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--models", type=int, default=100_000)
    count = parser.parse_args().models
    with tempfile.TemporaryDirectory() as scratch, Sandbox() as sandbox:
        location, query, own, clock = Path(scratch, "many.db"), Path(scratch, "query.stl"), [], []
        with cadscout.Catalog(location, create=True) as catalog:
            fill(catalog, count)
            for model in models(QUERIES, seed=1):
                query.write_bytes(stl(model))
                began, wall = time.process_time(), time.monotonic()
                assert cadscout.search_by_shape(catalog, query, sandbox=sandbox)
                own.append(1000 * (time.process_time() - began))
                clock.append(1000 * (time.monotonic() - wall))
        command = measure([*CADSCOUT, "search", "--shape", query, "--catalog", location], scratch)
    figures = {
        "first_ms": own[0],
        "median_ms": statistics.median(own),
        "median_ms_by_the_clock_with_reading": statistics.median(clock),
        "command_ms": 1000 * command.seconds,
        "command_mb": command.megabytes,
    }
    print(json.dumps({name: round(value) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
