import pytest

from cadscout.pipelines.cad.finding import find_downloads
from cadscout.pipelines.cad.formats import format_of
from cadscout.pipelines.cad.records import Downloads, File, FileLink, Member
from cadscout.pipelines.items import Product
from cadscout.pipelines.linking.site import link_site
from cadscout.pipelines.page.reader import read_page
from cadscout.pipelines.settle.records import Found, Place

SITE = "https://maker.example/p/"
NAMES = {
    "aero": "Aero Chair",
    "lounge": "Aero Lounge Chair",
    "bolt": "Bolt Table",
    "cleo": "Cleo Lamp",
    "duna": "Duna Sofa",
}


class Site:
    """`pages` are bodies by path, and `archives` are members, or a File, by path."""

    def __init__(self, pages, archives=None, footer="", reverse=False):
        step = -1 if reverse else 1
        self.products = {key: Product(id=key, url=SITE + key, name=name) for key, name in NAMES.items()}
        bodies = {
            key: (
                f"<main><h1>{NAMES.get(key, 'Service')}</h1>{pages.get(key, '')}</main>"
                f"<footer>{footer}</footer>"
            )
            for key in [*NAMES, "home", "news", *pages][::step]
        }
        downloads = {SITE + key: find_downloads(read_page(body, SITE + key)) for key, body in bodies.items()}
        files = {
            SITE + name: paths
            if isinstance(paths, File)
            else File(
                url=SITE + name, name=name, members=[Member(path, format_of(path), 9, "1") for path in paths]
            )
            for name, paths in (archives or {}).items()
        }
        found = [Found(product, [Place(product.url)]) for product in self.products.values()]
        self.result = link_site(found[::step], downloads, files)
        self.links = {
            key: [file.member or short(file.url) for file in product.cad_files]
            for key, product in self.products.items()
            if product.cad_files
        }
        self.unlinked = [file.member or short(file.url) for file in self.result.unlinked]


def short(url):
    return url.removeprefix(SITE).removeprefix("https://maker.example/")


def a(href, text="CAD"):
    return f'<a href="{href}">{text}</a> '


def test_a_page_vouches_for_files_of_any_name():
    site = Site({"aero": a("17.zip") + a("x9.dwg")}, {"17.zip": ["m1_2D.dwg"]})
    assert site.links == {"aero": ["m1_2D.dwg", "x9.dwg"]}
    first = site.products["aero"].cad_files[0]
    assert (first.kind, first.evidence, site.products["aero"].needs_review) == (
        "2d",
        "The product's own page offers it.",
        False,
    )


@pytest.mark.parametrize("count", [1, 12, 60])
@pytest.mark.parametrize("hosts", [["aero"], ["aero", "lounge"], ["bolt", "cleo"]])
def test_pages_vouch_for_any_number_of_files(count, hosts):
    files = sorted(f"{4400 + number}.dwg" for number in range(count))
    site = Site(dict.fromkeys(hosts, "".join(f"<p>{a(file, 'DWG')}</p>" for file in files)))
    assert site.links == dict.fromkeys(hosts, files)


def test_a_teaser_download_goes_to_the_neighbour():
    page = (
        f"<p>{a('1.dwg')}</p><h2>See also</h2>"
        f"<div>{a('bolt', 'More')}{a('2.dwg')}</div><p>Cleo Lamp {a('3.dwg')}</p>"
    )
    assert Site({"aero": page}).links == {"aero": ["1.dwg"], "bolt": ["2.dwg"], "cleo": ["3.dwg"]}


def test_a_link_to_a_relative_does_not_take_a_products_own_file():
    page = f"<div>{a('Aero_Chair.dwg')} Goes well with {a('bolt', 'this table')}</div>"
    assert Site({"aero": page}).links == {"aero": ["Aero_Chair.dwg"]}


@pytest.mark.parametrize("name", ["Bolt_module_3d.dwg", "Bolt_Table.dwg", "cleo-lamp/7.dwg"])
def test_the_page_that_offers_a_file_outweighs_its_name(name):
    assert Site({"aero": a(name)}).links == {"aero": [name]}


@pytest.mark.parametrize("text", ["CAD", "Aero Chair CAD"])
def test_an_archive_that_two_pages_offer_reaches_both(text):
    site = Site(
        {"aero": a("Aero_Chair.zip", text), "bolt": a("Aero_Chair.zip", text)}, {"Aero_Chair.zip": ["1.dwg"]}
    )
    assert site.links == {"aero": ["1.dwg"], "bolt": ["1.dwg"]}


def test_a_table_gives_its_files_to_the_products_that_it_links():
    models = a("aero", "AC-1") + a("bolt", "BT-2")
    page = f"<table><tr><td rowspan=2>{models}<td>STEP<td>{a('1.stp')}<tr><td>DWG<td>{a('1.dwg')}</table>"
    assert Site({"service": page}).links == {"aero": ["1.dwg", "1.stp"], "bolt": ["1.dwg", "1.stp"]}


def test_each_page_of_a_series_lists_the_files_of_all():
    page = f"<ul><li>Aero Chair {a('1.dwg')}<li>Aero Lounge Chair {a('2.dwg')}</ul>"
    assert Site({"aero": page, "lounge": page}).links == {"aero": ["1.dwg"], "lounge": ["2.dwg"]}


def test_accessories_in_a_heading_of_downloads_do_not_make_teasers():
    assert Site({"aero": f"<h2>Downloads and accessories</h2>{a('1.dwg')}"}).links == {"aero": ["1.dwg"]}


def test_a_file_has_its_name_and_label():
    [file] = Site({"aero": f"<p>Plan view {a('7.dwg', 'DWG')}</p>"}).products["aero"].cad_files
    assert (file.name, file.label) == ("7.dwg", "Plan view DWG")


def test_documents_are_placed_as_files_are():
    found = [Found(Product(id=key, url=SITE + key, name=NAMES[key]), [Place(SITE + key)]) for key in NAMES]
    downloads = {
        SITE + "aero": Downloads(documents=[FileLink(SITE + "7.pdf", "Data sheet")]),
        SITE + "service": Downloads(documents=[FileLink(SITE + "Cleo_Lamp.ies", "IES")]),
    }
    link_site(found, downloads, {})
    kinds = {one.product.id: document.kind for one in found for document in one.product.documents}
    assert kinds == {"aero": "datasheet", "cleo": "photometry"}


def test_a_site_wide_library_is_left_but_its_named_members_are_linked():
    site = Site(
        {"home": f"<div><h3>{a('duna', 'Duna Sofa')}</h3></div>"},
        {"all.zip": ["materials.dwg", "Cleo_Lamp.dwg"]},
        a("all.zip"),
    )
    assert (site.links, site.unlinked) == ({"cleo": ["Cleo_Lamp.dwg"]}, ["materials.dwg"])


def test_rows_and_headings_of_a_download_area():
    rows = "".join(
        f"<tr><td>{name}</td><td>2,1 MB</td><td>{a(f'{n}.dwg', 'DWG')}</td></tr>"
        for n, name in enumerate(["Aero Chair", "Aero Lounge Chair", "Zeno Table"])
    )
    page = (
        f"<table>{rows}</table><h2>Cleo Lamp</h2><ul>"
        f"<li>{a('3.dwg', 'DWG')}</li><li>{a('4.dwg', 'Top view')}</li></ul>"
    )
    site = Site({"service": page})
    assert site.links == {"aero": ["0.dwg"], "lounge": ["1.dwg"], "cleo": ["3.dwg", "4.dwg"]}
    assert site.unlinked == ["2.dwg"]


def test_a_series_heading_and_a_row_name_one_product():
    page = (
        f"<h2>Aero</h2><ul><li>Chair {a('1.dwg')}</li><li>Lounge chair {a('2.dwg')}</li>"
        f"</ul><h2>Zeno</h2><ul><li>Lounge chair {a('3.dwg')}</li></ul>"
    )
    assert Site({"service": page}).links == {"aero": ["1.dwg"], "lounge": ["2.dwg"]}


def test_a_series_archive_is_shared_out_by_name():
    members = ["Aero_Chair.dwg", "Aero_Lounge_Chair.dwg", "Aero_Stool.dwg"]
    site = Site({"aero": a("aero.zip"), "lounge": a("aero.zip")}, {"aero.zip": members})
    assert (site.links, site.unlinked) == ({"aero": members[:1], "lounge": members[1:2]}, members[2:])


def test_a_series_file_serves_several_products():
    assert Site({"aero": a("aero.rfa"), "lounge": a("aero.rfa")}).links == {
        "aero": ["aero.rfa"],
        "lounge": ["aero.rfa"],
    }


def test_a_close_call_is_flagged_with_its_rivals(monkeypatch):
    monkeypatch.setattr("cadscout.pipelines.linking.site.CLOSE_CALL_BELOW", 1)
    site = Site({"bolt": a("7.dwg"), "cleo": a("7.dwg")})
    [call] = site.result.close_calls
    assert [rival.product for rival in call.rivals] == ["bolt", "cleo"]
    assert site.products["bolt"].needs_review


def test_closed_and_unseen_files_are_judged_by_their_links():
    def walled(path):
        return File(url=SITE + path, access="login", members=[Member(None, None, None, None)])

    page = "".join(
        f"<p>{a(*link)}</p>"
        for link in [
            ("download?id=1", "DWG"),
            ("download?id=2", "Prices"),
            ("3.zip", "CAD"),
            ("4.zip", "More"),
        ]
    )
    site = Site({"aero": page}, {path: walled(path) for path in ("download?id=1", "download?id=2")})
    assert [(file.format, file.access) for file in site.products["aero"].cad_files] == [
        ("zip", "open"),
        ("dwg", "login"),
    ]


def test_portals_belong_to_the_product_unless_site_wide():
    own, maker = "https://www.bimobject.com/en/m/product/7", "https://www.bimobject.com/en/m"
    site = Site({"aero": f'<a href="{own}">BIM</a>'}, footer=f'<a href="{maker}">BIM</a>')
    assert [product.cad_portals for product in site.products.values()] == [[own], [], [], [], []]


def test_order_does_not_matter():
    given = (
        {"aero": a("s.zip"), "lounge": a("s.zip"), "bolt": a("7.dwg"), "cleo": a("7.dwg")},
        {"s.zip": ["Aero.dwg", "x.dwg"]},
        a("lib.dwg"),
    )
    one, other = Site(*given), Site(*given, reverse=True)
    assert (one.products, one.result) == (other.products, other.result)


AREAS = {
    "rowspan": ("<table>", "<tr><td rowspan=2>{0}<td>Plan<td>{1}<tr><td>Side<td>{2}", "</table>"),
    "group rows": ("<table>", "<tr><td colspan=2>{0}<tr><td>Plan<td>{1}<tr><td>Side<td>{2}", "</table>"),
    "accordion": ("", "<details><summary>{0}</summary><ul><li>{1}<li>Side {2}</ul></details>", ""),
    "bold lines": ("<p>", "<b>{0}</b><br>{1}<br>{2}<br>", "</p>"),
    "nested lists": ("<ul>", "<li>{0}<ul><li>Plan {1}<li>Side {2}</ul>", "</ul>"),
    "flat grid": ("<div>", "<div>{0}</div><div>{1}</div><div>{2}</div>", "</div>"),
    "cards": ("", "<div><div class=card-title>{0}</div><p>Plan {1}</p><p>Side {2}</p></div>", ""),
    "subheadings": ("", "<h2>{0}</h2><h3>2D</h3>{1}<h3>Models to download</h3>{2}", ""),
}


@pytest.mark.parametrize("layout", AREAS)
def test_whatever_stands_over_a_download_names_it(layout):
    start, entry, end = AREAS[layout]
    names = ["Aero Chair", "Zeno Stool", "Bolt Table"]
    page = "".join(entry.format(name, a(f"{n}1.dwg"), a(f"{n}2.dwg")) for n, name in enumerate(names))
    site = Site({"service": start + page + end})
    assert site.links == {"aero": ["01.dwg", "02.dwg"], "bolt": ["21.dwg", "22.dwg"]}


@pytest.mark.parametrize(
    "page",
    [
        f"<table><tr><td><th>Bolt Table<th>Zeno<tr><td>DWG<td>{a('1.dwg')}<td>{a('2.dwg')}</table>",
        '<select><optgroup label="Bolt Table"><option value="/1.dwg">DWG</optgroup></select>',
        '<script>s=[{"name":"Bolt Table","files":[{"url":"/1.dwg"}]},{"files":[{"url":"/2.dwg"}]}]</script>',
        f"<table><tr><td>Bolt Table<td>{a('1.dwg')}<tr><td><b>Cleo Lamp</b><td><tr><td>Zeno<td>{a('2.dwg')}",
    ],
    ids=["columns", "menu", "JSON", "a row without files"],
)
def test_a_title_reaches_its_own_files_only(page):
    assert Site({"service": page}).links == {"bolt": ["1.dwg"]}


def test_names_that_follow_their_links_are_not_taken_for_the_next_one():
    page = f"<div><div>{a('1.dwg')}</div><div>Bolt Table</div><div>{a('2.dwg')}</div><div>Zeno</div></div>"
    assert "2.dwg" in Site({"service": page}).unlinked


def test_the_folders_of_an_address_count_in_a_download_area():
    assert Site({"service": a("cad/bolt-table/plan.dwg"), "aero": a("cad/cleo-lamp/7.dwg")}).links == {
        "aero": ["cad/cleo-lamp/7.dwg"],
        "bolt": ["cad/bolt-table/plan.dwg"],
    }


def test_among_discontinued_models_only_the_very_name_counts():
    rows = [("Bolt_Table_Classic.dwg", "Bolt Table Classic"), ("Cleo_Lamp.dwg", "Cleo Lamp")]
    page = a("all.zip") + "<h2>Discontinued</h2><ul>" + "".join(f"<li>{a(*row)}" for row in rows)
    site = Site({"service": page}, {"all.zip": ["Auslaufmodelle/Duna_Sofa_1998.dwg"]})
    assert site.links == {"cleo": ["Cleo_Lamp.dwg"]}


def test_a_link_to_the_next_product_is_no_teaser():
    assert Site({"aero": f"<div>{a('1.dwg')} | {a('bolt', 'Next')}</div>"}).links == {"aero": ["1.dwg"]}


def test_a_download_link_that_leads_to_a_page_brings_its_files():
    pages = {"aero": a("download?id=9"), "download?id=9": a("7.dwg", "Click here")}
    door = {"download?id=9": File(url=SITE + "download?id=9", is_page=True)}
    assert Site(pages, door).links == {"aero": ["7.dwg"]}
    assert Site(pages | {"home": a("download?id=9")}, door).links == {}


def test_a_folders_listing_brings_its_files_though_it_has_sorted_copies():
    pages = {"aero": a("cad/7/", "CAD files"), "cad/7/": a("1.dwg"), "cad/7/?C=N": a("1.dwg")}
    door = {"cad/7/": File(url=SITE + "cad/7/", is_page=True)}
    assert Site(pages, door).links == {"aero": ["cad/7/1.dwg"]}


@pytest.mark.parametrize("name", ["Zeno Stool", "Aero Chair Outdoor"])
def test_a_teasers_download_is_not_the_pages_own_even_if_its_product_is_gone(name):
    teaser = f"<div><h3>{a('zeno', name)}</h3>{a('2.dwg', 'DWG')}</div>"
    site = Site({"aero": f"<p>{a('1.dwg', 'DWG')}</p>{teaser}"})
    assert (site.links, site.unlinked) == ({"aero": ["1.dwg"]}, ["2.dwg"])
