import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadscout.pipelines.cad.documents import document_of
from cadscout.pipelines.cad.finding import cad_links, find_downloads
from cadscout.pipelines.cad.formats import is_file_address, kind_of
from cadscout.pipelines.cad.keyword_scan import FOLD, LineSieve, Sieve
from cadscout.pipelines.page.reader import read_page

SITE = "https://maker.example"


def downloads(body):
    return find_downloads(read_page(f"<html><body><h1>Aero</h1>{body}</body></html>", f"{SITE}/p/aero"))


def urls(links):
    return [link.url.removeprefix(SITE) for link in links]


@pytest.mark.parametrize(
    ("body", "url"),
    [
        ('<a href="aero.DWG"><img src="icon.png"></a>', "/p/aero.DWG"),
        ("<a href=/f/aero.stp class=x>x</a>", "/f/aero.stp"),
        ('<a href="/f/aero.stp.gz">x</a>', "/f/aero.stp.gz"),
        ('<a href="/f/aero.7z ">x</a>', "/f/aero.7z"),
        ('<a href="/f/l\'aero chair.zip?v=2">x</a>', "/f/l'aero%20chair.zip?v=2"),
        ('<a href="/get.php?f=aero.zip&amp;x=1">x</a>', "/get.php?f=aero.zip&x=1"),
        ('<a href="/download?id=7"><i></i></a>', "/download?id=7"),
        ('<a href="/media/48213">DWG (2 MB)</a>', "/media/48213"),
        ('<a href="/media/48213"><div>Aero</div><div>STEP</div></a>', "/media/48213"),
        ('<a href="/asset/aero" download="aero.dwg"><i></i></a>', "/asset/aero"),
        ('CAD: <a href="/m/48213" title="Revit"><img src="i.png"></a>', "/m/48213"),
        ('<h2>CAD</h2><a href="/m/48213"><img src="i.png" alt="DXF"></a>', "/m/48213"),
        ('<a href="https://cdn.example/a.rfa">Revit</a>', "https://cdn.example/a.rfa"),
        ("<a href=\"javascript:get('/f/a.zip')\">CAD</a>", "/f/a.zip"),
        ('<button data-url="/f/a.zip">Get</button>', "/f/a.zip"),
        ('<button data-href="/dl?id=4">Download CAD</button>', "/dl?id=4"),
        ("<span onclick=\"window.open('/f/a.zip')\">Get</span>", "/f/a.zip"),
        ("<span onclick=\"x=>location.href='/download?id=3'\">3D model</span>", "/download?id=3"),
        ('<select><option>Choose</option><option value="/f/a.dxf">A</option></select>', "/f/a.dxf"),
        ('<select><option value="a.dxf">Plan</option></select>', "/p/a.dxf"),
        ('<select><option value="/download?id=9">DWG</option></select>', "/download?id=9"),
        (
            '<form action="/download"><input type="hidden" name="id" value="9"><button>DWG</button></form>',
            "/download?id=9",
        ),
        ('<button data-download-url="/dl?id=4">Download STEP</button>', "/dl?id=4"),
        ('<meta http-equiv="refresh" content="3; url=/f/a.dwg">', "/f/a.dwg"),
        ('<iframe src="/viewer?model=/m/a.glb"></iframe>', "/m/a.glb"),
        ('<template x-if="open"><a href="/f/a.stp">STEP</a></template>', "/f/a.stp"),
        ('<h3>CAD data</h3><iframe src="https://w.example/e?sku=7"></iframe>', "https://w.example/e?sku=7"),
        ('<a href="/cad/aero/">CAD files</a>', "/cad/aero/"),
        ('<a href="/aero-cad.html">CAD files</a>', "/aero-cad.html"),
        ('<a href="/f/aero.exe">CAD files (DWG)</a>', "/f/aero.exe"),
        ('<a href="/f/aero.7z.001">Part 1</a>', "/f/aero.7z.001"),
        ('<model-viewer src="/m/a.glb"></model-viewer>', "/m/a.glb"),
        ('<div data-props="{&quot;model&quot;:&quot;\\/m\\/a.glb&quot;}"></div>', "/m/a.glb"),
        ('<script>s={"href":"\\u002Ff\\u002Fs\\u00e9.zip"}</script>', "/f/s%C3%A9.zip"),
        (f"<script>push({json.dumps(json.dumps({'href': '/f/a.skp'}))})</script>", "/f/a.skp"),
        ('<script>s=[{"name":"a.dwg","url":"/api/files/17"}]</script>', "/api/files/17"),
        ('<h2>CAD</h2><script>s=[{"label":"DWG","url":"/download/17"}]</script>', "/download/17"),
    ],
)
def test_finds(body, url):
    assert urls(downloads(body).files) == [url]


@pytest.mark.parametrize(
    "body",
    [
        '<a href="/downloads/">Downloads</a> <a href="/service/cad">CAD data</a>',
        '<a href="/downloads?page=2">2</a>',
        '<h3>CAD data</h3><iframe src="https://video.example/embed/77" allowfullscreen></iframe>',
        '<a href="/f/setup.exe">Download</a>',
        '<a href="/download/aero-2024.pdf">CAD drawing</a>',
        '<a href="/f/aero-photos.zip">Photos</a> <a href="/f/7.zip">Firmware</a>',
        '<a href="file:///etc/a.dwg">DWG</a> <a href="mailto:a@b.zip">CAD</a>',
        '<script>a=Math.max(b.step,c.obj);t={"error.zip":"x",u:`/f/${id}.zip`}</script>',
        '<svg><path d="M0 0l3 5.7z"/></svg><!-- <a href="/old.dwg">x</a> -->',
        '<a href="/games/nintendo-3ds.html">Nintendo 3DS</a>',
    ],
)
def test_passes_over(body):
    assert downloads(body).files == []


def test_a_portal_is_recorded_apart():
    found = downloads(
        '<a href="https://www.bimobject.com/en/m/aero">BIM</a><a href="https://bimobject.com/">Home</a>'
    )
    assert (found.files, urls(found.portals)) == ([], ["https://www.bimobject.com/en/m/aero"])


def test_row_heading_and_neighbour():
    [link] = downloads(
        '<h2>Chairs</h2><table><tr><td><a href="/p/bolt">Bolt</a></td>'
        '<td><div><a href="/1.zip">ZIP</a></div></td></tr></table>'
    ).files
    assert (link.row, link.heading, link.neighbour) == ("Bolt ZIP", "Chairs", f"{SITE}/p/bolt")


def test_a_definition_list_names_its_rows():
    found = downloads(
        '<dl><dt>Bolt</dt><dd><a href="/1.zip">ZIP</a></dd>'
        '<dt>Cleo</dt><dd><a href="/2.zip">ZIP</a></dd></dl>'
    )
    assert [link.row for link in found.files] == ["Bolt ZIP", "Cleo ZIP"]


def test_lines_of_one_paragraph_are_rows():
    found = downloads('<p>Bolt <a href="/1.zip">ZIP</a><br>Cleo <a href="/2.zip">ZIP</a></p>')
    assert [link.row for link in found.files] == ["Bolt ZIP", "Cleo ZIP"]


def test_headed_sections_in_one_box_do_not_mix():
    found = downloads('<div><h3>Bolt</h3><a href="/1.zip">ZIP</a><h3>Cleo</h3><a href="/2.zip">ZIP</a></div>')
    assert [
        ("Bolt" in link.row + link.heading, "Cleo" in link.row + link.heading) for link in found.files
    ] == [(True, False), (False, True)]


def test_cad_links_are_those_that_the_page_vouches_for():
    found = downloads(
        '<p><a href="/a.zip">More</a></p><p><a href="/download?id=1">Price list</a></p>'
        '<h2>CAD</h2><p><a href="/b.zip">Aero</a></p><p><a href="/download?id=2">DWG</a></p>'
    )
    assert sorted(urls(cad_links(found))) == ["/b.zip", "/download?id=2"]


@given(
    st.lists(
        st.sampled_from(
            [
                '<a href="',
                "<script>",
                "</script>",
                '"',
                "'",
                "/x",
                ".zip",
                "\\",
                "\\ud800",
                "{",
                "}",
                ">",
                "CAD",
                "é",
                "\0",
            ]
        )
    )
)
def test_any_markup_gives_web_addresses(parts):
    assert all(link.url.startswith("http") for link in downloads("".join(parts)).files)


def test_file_addresses():
    assert all(
        is_file_address(SITE + path)
        for path in ("/a.PDF", "/a.jpg?w=2", "/setup.exe", "/a.zip", "/get?f=a.pdf")
    )
    assert not any(
        is_file_address(SITE + path)
        for path in ("/", "/a.html", "/p/v1.2", "/show?img=a.jpg", "/sitemap.xml.gz")
    )
    assert not is_file_address("https://maker.zip/")


def test_kinds():
    assert [kind_of("dwg", name) for name in ("a_2D.dwg", "a3d.dwg", "a.dwg", "2D-3D.dwg")] == [
        "2d",
        "3d",
        None,
        None,
    ]
    assert (kind_of("rfa", "a_2D.rfa"), kind_of("zip", "3D.zip")) == ("bim", None)


SIEVED = ["cad ", "2d ", "dlm", "download", "product sheet", "datasheet", "ダウンロード"]


@given(st.lists(st.sampled_from([*SIEVED, "CAD", "products", "Product-Sheet", "data", "a", "図", " ", "/"])))
def test_the_sieve_finds_what_a_pattern_finds(parts):
    data = (" " + " ".join(parts) * 3 + "    ").encode().translate(FOLD)
    choices = "|".join(word.replace(" ", "(?![a-z0-9])") if word[-1] == " " else word for word in SIEVED)
    expected = [match.end() for match in re.finditer(f" (?={choices})".encode(), data)]
    assert Sieve(SIEVED, " ").find(data) == expected


@given(st.lists(st.lists(st.sampled_from(["", "CAD", "cadet", "data", "sheet", "A data sheet"]))))
def test_what_a_line_holds_does_not_depend_on_other_lines_or_pages(pages):
    sieve = LineSieve(["cad ", "data sheet"])
    for lines in pages:
        assert sieve.numbers_in(lines) == [
            at for at, line in enumerate(lines) if line in ("CAD", "A data sheet")
        ]


def promised(body):
    return [promise.text for promise in downloads(body).promises]


@pytest.mark.parametrize(
    "body",
    [
        "<h3>CAD files</h3>",
        "<button>Download DWG</button>",
        '<a href="/service">3D models</a>',
        "<p>CAD data on request.</p>",
        "<p>Log in to download the BIM objects.</p>",
        "<h3>CADダウンロード</h3>",
    ],
)
def test_a_promise(body):
    assert len(promised(body)) == 1


@pytest.mark.parametrize(
    "body",
    [
        '<footer><a href="/cad">CAD files</a></footer>',
        "<h3>CAD files</h3><p>No files are available yet.</p>",
        "<h3>3D knit</h3><button>View in 3D</button>",
        '<a href="/p/rhino">Rhino chair</a><p>Designed with CAD.</p>',
        "<button>Canada (CAD $)</button><h3>450.00 CAD</h3>",
    ],
)
def test_no_promise(body):
    assert promised(body) == []


@pytest.mark.parametrize(
    ("body", "kinds"),
    [
        ('<a href="/f/a.IES"><i></i></a><a href="/get?f=a.ldt">x</a>', ["photometry"] * 2),
        ('<a href="/f/7.zip">Photometric data (IES)</a>', ["photometry"]),
        ('<a href="/download?id=7">LDT</a>', ["photometry"]),
        (
            '<a href="/f/Aero_Datenblatt.pdf">PDF</a><a href="/download?id=8">Fiche technique</a>',
            ["datasheet"] * 2,
        ),
        (
            '<table><tr><td>Data sheet</td><td>EN</td><td><a href="/7.pdf">PDF</a></td></tr></table>',
            ["datasheet"],
        ),
        ('<p><a href="/1.pdf">Data sheet</a> <a href="/2.pdf">Warranty</a></p>', ["datasheet"]),
        ('<a href="/p/aero/specifications">Specifications</a><a href="/price.pdf">Prices</a>', []),
        ('<footer><a href="/all.pdf">Data sheets</a></footer>', []),
    ],
)
def test_documents(body, kinds):
    found = downloads(body)
    assert ([document_of(link).kind for link in found.documents], found.files) == (kinds, [])


def test_an_offer_on_another_site_is_looked_at_and_a_document_is_no_neighbour():
    body = '<h1>Halo</h1><p><a href="https://store.example/halo">CAD files</a></p>'
    body += '<p><a href="/get?id=44">LDT</a> <a href="/get?id=45">IES</a></p>'
    downloads = find_downloads(read_page(body, "https://maker.example/halo"))
    assert [link.url for link in downloads.files] == ["https://store.example/halo"]
    assert [link.neighbours for link in downloads.documents] == [[], []]
