"""`cadscout link` and `cadscout download`, as users run them."""

import asyncio
import gzip
import zipfile
from dataclasses import asdict
from pathlib import Path

import pytest

import cadscout
from cadscout.errors import CadscoutError, InputError
from tests.archives import DWG, STEP, noise, packed, zip_bytes
from tests.maker import html
from tests.server import Resource

BINARY = "application/octet-stream"
OBJ = b"mtllib aero chair.mtl\nv 0 0 0\n"
MTL = b"newmtl oak\nmap_Kd -s 1 1 1 maps/oak.jpg\n"
PAGE = """<html lang="en"><title>Aero Chair | Maker</title><main><h1>Aero Chair</h1>
<img src="/aero.jpg" width="900">
<p>The Aero Chair has a frame of solid oak and a seat of moulded plywood. It stacks eight high, and comes in
three finishes, with or without arms.</p><table><tr><td>Article no.</td><td>10100</td></tr></table>
<h2>Downloads</h2>{}</main></html>"""


def test_link_takes_a_spreadsheet_a_folder_and_archives(cli, tmp_path):
    (tmp_path / "p.csv").write_text(
        "Price list\n\nProduct name;Article no.\nMölle Chair;100\nBolt;20450\n", "cp1252"
    )
    (tmp_path / "cad/Bolt").mkdir(parents=True)
    (tmp_path / "cad/Bolt/top.dwg").write_bytes(DWG)
    (tmp_path / "cad/Bolt/Bolt.jpg").write_bytes(b"x")
    (tmp_path / "all.zip").write_bytes(zip_bytes({"Moelle_Chair.dwg": DWG, "Zeno.dwg": DWG}))
    done = cli("link", "p.csv", "cad", "all.zip")
    assert [(row["product"], row["file"]) for row in done.rows] == [
        ("20450", "cad/Bolt/top.dwg"),
        ("100", "all.zip/Moelle_Chair.dwg"),
    ]
    assert done.rows[1]["evidence"] == "Its path has the name “Mölle Chair”."
    assert cli("link", "p.csv", "all.zip", "--unlinked").rows == [{"file": "all.zip/Zeno.dwg", "rivals": []}]


def test_link_in_python():
    [link] = cadscout.link(
        [{"id": 7, "name": "Aero"}], ["Aero.dwg", "Aero.pdf", {"id": "z", "path": "Zeno.dwg"}]
    )
    assert (link.product, link.file) == ("7", "Aero.dwg")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("absent.zip", None, "cannot read"),
        ("f.csv", b"id\n1\n", "found no file names"),
        ("cut.zip", zip_bytes({"a.dwg": DWG})[:-30], "may be cut off"),
        ("f.csv", b"id,path\n1,a.dwg\n1,b.dwg\n", "line 3: the id '1' is given to two files"),
    ],
)
def test_link_names_what_is_wrong(tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        cadscout.link([{"name": "Aero"}], tmp_path / name)


@pytest.fixture
def offer(serve, crawl):
    """Crawls a site whose one product links the `linked` ones of some files."""

    def run(files, linked=None):
        links = "".join(f'<p><a href="{path}">CAD</a></p>' for path in linked or files)
        server = serve(
            {"/aero": PAGE.format(links)} | {path: Resource(body, BINARY) for path, body in files.items()}
        )
        crawl(f"{server.url}/aero")
        server.bytes_sent = 0
        return server

    return run


@pytest.fixture
def download(location, tmp_path):
    return lambda product="aero chair", **options: cadscout.download(
        product, tmp_path / "out", catalog=location, delay=0, **options
    )


def saved(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_one_format_comes_by_range_with_its_textures(offer, cli, tmp_path):
    wanted = {"aero.obj": OBJ, "aero chair.mtl": MTL, "maps/oak.jpg": b"oak"}
    others = {"aero.dwg": DWG + noise(4 << 20), "maps/ash.jpg": b"ash", "z.dwg": DWG + noise(1 << 20)}
    server = offer(
        {
            "/a.zip": zip_bytes(
                {f"Range/{name}": body for name, body in (wanted | others).items()}, zipfile.ZIP_DEFLATED
            )
        }
    )
    done = cli("download", "10100", "--format", "OBJ", "-o", "out", "--delay", "0")
    assert (done.code, saved(tmp_path / "out")) == (0, wanted)
    assert server.bytes_sent < 400_000


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/a.zip", zip_bytes({"in.zip": zip_bytes({"a.stp": STEP})}, zipfile.ZIP_DEFLATED)),
        ("/a.7z", packed({"x/a.stp": STEP}, "7zip")),
        ("/a.stp", STEP),
    ],
    ids=["nested", "7z", "loose"],
)
@pytest.mark.parametrize("ranges", [True, False])
def test_any_source(offer, download, tmp_path, path, body, ranges):
    offer({path: body}).ranges = ranges
    assert download(formats=["stp"]).problems == []
    assert saved(tmp_path / "out") == {"a.stp": STEP}


def test_a_loose_model_brings_its_materials(offer, download, tmp_path):
    offer(
        {"/m/aero.obj": OBJ, "/m/aero chair.mtl": MTL + b"bump gone.png\n", "/m/maps/oak.jpg": b"oak"},
        ["/m/aero.obj"],
    )
    assert download().problems == []
    assert sorted(saved(tmp_path / "out")) == ["aero chair.mtl", "aero.obj", "maps/oak.jpg"]


def test_nothing_is_written_outside_the_folder(offer, download, tmp_path):
    offer(
        {
            "/a.zip": zip_bytes(
                {"../a.dwg": DWG, "/b.dwg": DWG, "..\\..\\c.dwg": DWG, "A.dwg": DWG + b"x", "link/d.dwg": DWG}
            )
        }
    )
    (tmp_path / "out").mkdir()
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "out/link").symlink_to(tmp_path / "elsewhere")
    [problem] = download().problems
    assert "leads out of" in problem
    assert sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.dwg")) == [
        "out/A (2).dwg",
        "out/a.dwg",
        "out/b.dwg",
        "out/c.dwg",
    ]


def test_a_users_file_is_replaced_only_when_asked(offer, download):
    offer({"/a.dwg": DWG})
    path = Path(download().files[0].path)
    assert not download().files[0].written
    path.write_bytes(b"my work")
    assert "--force" in download().problems[0]
    assert path.read_bytes() == b"my work"
    assert download(overwrite=True).files[0].written
    assert path.read_bytes() == DWG


@pytest.mark.parametrize(
    ("now", "cause"),
    [
        (zip_bytes({"a.dwg": DWG}).replace(b"AC1027", b"AC1028"), "Bad CRC"),
        (zip_bytes({"b.dwg": DWG}), "no longer holds a.dwg"),
        (b"<html>Please sign in", "may want a login"),
        (zip_bytes({"a.dwg": bytes(70 << 20)}, zipfile.ZIP_BZIP2), "1000 times its size"),
    ],
    ids=["damaged", "gone", "login", "bomb"],
)
def test_what_is_not_the_member_is_not_saved(offer, download, tmp_path, now, cause):
    offer({"/a.zip": zip_bytes({"a.dwg": DWG})}).routes["/a.zip"] = Resource(now, BINARY)
    assert cause in download().problems[0]
    assert not (tmp_path / "out").exists()


def test_a_wrong_product_or_format_says_what_there_is(offer, download):
    offer({"/a.dwg": DWG})
    with pytest.raises(InputError, match="did you mean"):
        download("aero")
    with pytest.raises(CadscoutError, match="no rfa file; its formats are dwg"):
        download(formats=["rfa"])


def test_unlinked_files_are_exported(cli, serve, crawl):
    server = serve(
        {"/": '<h1>Service</h1><a href="/north.dwg">North arrow</a>', "/north.dwg": Resource(DWG, BINARY)}
    )
    crawl(server.url)
    assert [(row["url"], row["format"]) for row in cli("export", "--unlinked").rows] == [
        (f"{server.url}/north.dwg", "dwg")
    ]


def test_a_site_behind_a_login_gets_the_users_secrets(serve, crawl, download, tmp_path):
    def guarded(hit):
        is_known = hit.headers["Authorization"] == "Basic YW5uOnBAc3M=" or hit.headers["Cookie"] == "s=1"
        return Resource(DWG, BINARY) if is_known else Resource(status=401)

    other = serve({"/b.dwg": Resource(DWG, BINARY)}, "127.0.0.2")
    links = f'<a href="/a.dwg">CAD</a> <a href="{other.url}/b.dwg">CAD</a>'
    server = serve({"/aero": PAGE.format(links), "/a.dwg": guarded})
    crawl(f"{server.url}/aero")
    (tmp_path / "sites.csv").write_text(f"url,headers\n{server.url},Cookie: s=1\nother.example,Cookie: s=2")
    assert "--header" in download().problems[0]
    for secret in ({"user": "ann:p@ss"}, {"headers": ["Cookie: s=1"]}, {"sites": tmp_path / "sites.csv"}):
        assert len(download(**secret).files) == 2
    assert not any(hit.headers["Cookie"] or hit.headers["Authorization"] for hit in other.hits)


def test_a_file_for_the_sites_visitors_only(serve, crawl, download):
    def guarded(hit):
        return (
            Resource(DWG, BINARY)
            if hit.headers["Referer"].startswith(f"{server.url}/")
            else Resource(status=403)
        )

    server = serve({"/aero": PAGE.format('<a href="/a.dwg">CAD</a>'), "/a.dwg": guarded})
    crawl(f"{server.url}/aero")
    assert len(download().files) == 1


def test_download_works_within_an_event_loop(offer, download):
    async def notebook():
        return download()

    offer({"/a.dwg": DWG})
    assert len(asyncio.run(notebook()).files) == 1


def test_a_nameless_file_gets_the_extension_of_its_format(offer, download, tmp_path):
    offer({"/download.php?id=7": DWG})
    download()
    assert saved(tmp_path / "out") == {"download.dwg": DWG}


def test_an_archive_that_is_stored_gzipped_and_a_message_in_a_files_place(offer, crawl, download):
    server = offer({}, ["/a.zip", "/b.dwg"])
    body = gzip.compress(zip_bytes({"a.dwg": DWG + noise(200_000)}))
    server.routes["/a.zip"] = Resource(body, BINARY, headers={"Content-Encoding": "gzip"})
    server.routes["/b.dwg"] = Resource('{"error": "Please log in"}', "application/json")
    [product] = crawl(f"{server.url}/aero").products
    assert [(file.member, file.access) for file in product.cad_files] == [("a.dwg", "open"), (None, "login")]
    assert len(download().files) == 1


def test_a_product_or_an_item_needs_no_catalogue(serve, crawl, tmp_path, monkeypatch):
    week = 1
    server = serve({"/aero": lambda hit: PAGE.format(f'<a href="/a.dwg?Expires={week}">CAD</a>')})
    server.routes["/a.dwg"] = lambda hit: Resource(DWG, BINARY, 200 if hit.path.endswith(f"={week}") else 403)
    [product], week = crawl(f"{server.url}/aero").products, 2
    monkeypatch.chdir(tmp_path.parent)
    for number, given in enumerate([product, asdict(product)]):
        cadscout.download(given, tmp_path / str(number), delay=0)
        assert saved(tmp_path / str(number)) == {"a.dwg": DWG}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"product": None}, "product must be a Product"),
        ({"product": ["aero"]}, "not list"),
        ({"product": {"name": "Aero"}}, "not a product"),
        ({"product": " "}, "name a product"),
        ({"formats": [7]}, "each of formats must be a string"),
        ({"headers": 7}, "headers must be"),
        ({"user": ("ann", "secret")}, "user must be"),
        ({"sites": ["a.example"]}, "sites must be"),
    ],
)
def test_a_wrong_argument_is_named(download, location, arguments, message):
    cadscout.Catalog(location, create=True).close()
    with pytest.raises(InputError, match=message):
        download(**arguments)


def test_a_member_is_found_in_another_folder(offer, download, tmp_path):
    server = offer({"/a.zip": zip_bytes({"2025/aero.dwg": DWG})})
    server.routes["/a.zip"] = Resource(zip_bytes({"2026/aero.dwg": DWG}), BINARY)
    assert (download().problems, saved(tmp_path / "out")) == ([], {"aero.dwg": DWG})


def test_the_page_that_is_read_again_may_be_a_download_centre(maker, crawl, download):
    week = 1

    def link(name):
        return f'<tr><td>{name}</td><td><a href="/get/{name[0] * 16}{week}">DWG</a></td></tr>'

    maker.routes["/downloads"] = lambda hit: html(
        "Downloads", f"<table>{''.join(map(link, maker.names))}</table>"
    )
    for week in (1, 2):
        maker.routes.update({f"/get/{name[0] * 16}1": Resource(status=410) for name in maker.names})
        for name in maker.names:
            maker.routes[f"/get/{name[0] * 16}{week}"] = Resource(DWG + name.encode(), BINARY)
        crawl(maker.url) if week == 1 else None
    [file] = download("Borg Table").files
    assert Path(file.path).read_bytes() == DWG + b"Borg Table"


def test_each_status_is_counted_and_each_file_is_a_row(maker, crawl, cli):
    del maker.routes["/downloads"]
    offers = {
        "Alva Armchair": '<table><tr><td>Plan view<td><a href="/index.php?f=7">DWG</a></td></tr></table>',
        "Borg Table": '<p><a href="/login">Log in to download the CAD files</a></p>',
        "Ciro Stool": '<p><a href="/ciro.dwg">DWG</a></p>',
        "Dano Sofa": '<button onclick="drawer.open()">Download DWG</button>',
        "Elin Bench": '<p><a href="/elin.zip">More</a></p>',
        "Faro Armchair": '<p><a href="/secret/faro.dwg">DWG</a></p>',
    }
    for name, offer in offers.items():
        maker.write(name, extra=offer)
    named = {"Content-Disposition": 'attachment; filename="Alva_plan.dwg"'}
    maker.routes |= {
        "/index.php": Resource(DWG, BINARY, headers=named),
        "/secret/faro.dwg": Resource(status=401),
    }
    crawled = crawl(maker.url, browser="off")
    statuses = [crawled.named[name].cad_status for name in offers]
    assert (statuses, crawled.report.with_cad) == (
        ["open", "gated", "broken", "unreached", "none", "gated"],
        2,
    )
    [line] = cli("status").rows
    assert line["cad_statuses"] == {"open": 1, "gated": 2, "broken": 1, "unreached": 1, "none": 1}
    assert line["cad_cause"] == "behind a login (2)"
    assert cli("status", "--problems").rows == [line] * bool(line["problem"])
    assert sorted((row["product"], row["name"], row["label"]) for row in cli("export", "--files").rows) == [
        ("Alva Armchair", "Alva_plan.dwg", "Plan view DWG"),
        ("Ciro Stool", "ciro.dwg", "DWG"),
        ("Faro Armchair", "faro.dwg", "DWG"),
    ]
