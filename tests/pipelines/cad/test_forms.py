import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadscout.pipelines.cad.download_forms import MAX_SUBMISSIONS, form_offers
from cadscout.pipelines.cad.finding import find_downloads
from cadscout.pipelines.page.links import find_links
from cadscout.pipelines.page.reader import read_page
from tests.platforms import hidden

SITE = "https://maker.example"
ID = '<input type="hidden" name="id" value="77">'
BUTTON = "<button>Download CAD</button>"


def page(body, path="/p/aero"):
    return read_page(f"<html><body><h1>Aero</h1>{body}</body></html>", SITE + path)


def form(inside, action="/get", method="post"):
    return f'<form action="{action}" method="{method}">{inside}</form>'


def menu(name, *labels):
    return f'<select name="{name}">{"".join(f"<option>{label}</option>" for label in labels)}</select>'


def found(body, path="/p/aero"):
    return [(link.url.removeprefix(SITE), link.demand) for link in find_downloads(page(body, path)).files]


@pytest.mark.parametrize(
    ("inside", "demand"),
    [
        (BUTTON, "nothing"),
        ('<input type="submit" value="DWG herunterladen">', "nothing"),
        ('<input name="website" style="display:none">' + BUTTON, "nothing"),
        ('<label><input type="checkbox" name="x"> Ich akzeptiere die AGB</label>' + BUTTON, "terms"),
        ('<input type="checkbox" name="x"> The CAD data is for planning only' + BUTTON, "terms"),
        ('<input type="radio" name="x"> I agree <input type="radio" name="x"> I do not' + BUTTON, "terms"),
        ("<p>By downloading you agree to our licence.</p>" + BUTTON, "terms"),
        ("<p>Mit dem Download erkennen Sie unsere Nutzungsbedingungen an.</p>" + BUTTON, "terms"),
        ("<p>Нажимая кнопку, вы соглашаетесь.</p>" + BUTTON, "terms"),
        (menu("terms", "-", "Yes") + BUTTON, "terms"),
        ("<button onclick=\"return confirm('Do you agree?')\">Download CAD</button>", "terms"),
        ('<p><a href="/terms">Terms of use</a></p>' + BUTTON, "nothing"),
        ("<button>Accept and download DWG</button>", "terms"),
        ('<input type="email" name="mail">' + BUTTON, "details"),
        ('<div hidden><input type="email" name="mail"></div>' + BUTTON, "details"),
        ('<input name="company"><input type="checkbox" name="terms">' + BUTTON, "details"),
        ('<div class="g-recaptcha"></div>' + BUTTON, "details"),
        ("<button>Request CAD files</button>", "details"),
    ],
)
def test_what_a_form_demands(inside, demand):
    assert found(form(ID + inside)) == [("/get#id=77", demand)]


@pytest.mark.parametrize(
    ("beside", "demand"),
    [
        ("<p>By downloading you accept our terms.</p>" + "<p>Text</p>" * 5, "terms"),
        ('<label><input type="checkbox"> I have read the licence</label>', "terms"),
        ("<p>We accept returns.</p>", "nothing"),
        ("<p>You accept cookies and our privacy policy.</p>", "nothing"),
        (form('<input type="checkbox"> I accept the privacy policy', "/newsletter"), "nothing"),
    ],
)
def test_terms_beside_a_form_bind_it(beside, demand):
    for body in beside + form(ID + BUTTON), form(ID + BUTTON) + beside:
        assert found(body) == [("/get#id=77", demand)]


@pytest.mark.parametrize(
    ("field", "demand"), [('<input type="checkbox"> I agree', "terms"), ('<input type="email">', "details")]
)
def test_the_address_on_a_button_does_not_get_around_its_form(field, demand):
    button = '<button type="button" data-url="/a.dwg">Download</button>'
    assert found(form(field + button)) == [("/a.dwg#accept", demand)]


@pytest.mark.parametrize(
    "control",
    [
        '<a href="/get?ok=1">I accept</a>',
        form(ID + "<button>Continue to download</button>"),
        '<button disabled data-url="/get?id=77">Download</button>',
    ],
)
def test_no_control_under_terms_is_used(control):
    body = f"<h2>Terms of use</h2><p>They govern our CAD data.</p>{control}"
    assert [demand for _, demand in found(body)] == ["terms"]


def test_accepting_terms_signs_nobody_up():
    boxes = '<input type="checkbox" name="a"> I accept <input type="checkbox" name="b"> I agree to marketing'
    assert [offer.submission.body for offer in form_offers(page(form(boxes + BUTTON)))] == [b"a=on"]


def test_a_get_form_with_terms_has_no_address_that_would_send_it():
    body = form(ID + '<input type="checkbox" name="agree">' + BUTTON, "/a.zip", "get")
    assert found(body) == [("/a.zip#id=77", "terms")]


@pytest.mark.parametrize(
    "body",
    [
        form(ID + BUTTON, "/cart/add"),
        form('<input type="hidden" name="add-to-cart" value="77">' + BUTTON, ""),
        form(ID + '<input type="hidden" name="shop_action" value="add_to_cart">' + BUTTON),
        form(ID + "<button>Buy and download CAD</button>"),
        form(ID + "<button>Add CAD file to basket</button>"),
        form(ID + "<button>Download CAD</button>", "/newsletter/subscribe"),
        form('<input name="user"><input type="password" name="p"><button>Log in</button>', "/download"),
        form('<input type="email" name="e"><button>Subscribe</button>'),
        form('<input name="n"><textarea name="m"></textarea><button>Send</button>'),
        form(ID + "<button>Download brochure</button>"),
        '<p>We use cookies.</p><a href="?consent=all">Accept all</a>',
        form(ID + "<button>View in 3D</button>"),
        form(menu("type", "DWG", "STEP") + "<button>Go</button>", "/p/aero", "get"),
        form('<input type="search" name="q"><button>Find</button>', "/downloads", "get"),
    ],
)
def test_other_forms_are_left_alone(body):
    assert found(f"<h2>CAD files</h2>{body}") == []


def test_each_format_and_size_is_sent_once():
    menus = (
        menu("size", "120", "160") + menu("f", "Choose", "DWG", "STEP", "JPG") + menu("country", "DE", "FR")
    )
    bodies = [offer.submission.body for offer in form_offers(page(form(ID + menus + BUTTON)))]
    assert bodies == [
        f"id=77&size={size}&f={name}&country=DE".encode() for name in ("DWG", "STEP") for size in (120, 160)
    ]


def test_menus_have_a_limit_and_formats_come_first():
    many = [f"v{number}" for number in range(500)]
    assert len(found(form(menu("a", *many) + menu("b", *many) + BUTTON))) == MAX_SUBMISSIONS
    both = found(form(ID + menu("a", *many) + menu("f", "DWG", "STEP") + BUTTON))
    assert [url for url, _ in both] == ["/get#id=77&f=DWG", "/get#id=77&f=STEP"]


def test_tokens_are_no_part_of_an_address():
    def with_token(token):
        return form(f'{ID}<input type="hidden" name="k" value="{token}">{BUTTON}')

    assert found(with_token("9f8e7d6c5b4a39281706")) == found(with_token("0a1b2c3d4e5f60718293"))


def test_forms_that_name_no_product_are_told_apart_by_their_pages():
    assert found(form(BUTTON), "/p/aero") != found(form(BUTTON), "/p/bolt")


PARTS = [ID, BUTTON, "<form>", "</form>", '<form method="post" action="//[">', "<select name=a>", "</select>"]
PARTS += ["<option>DWG", "<option disabled>", "<input type=checkbox>", "<input type=radio name=a>", "<input>"]
PARTS += ["<input type=image>", "<a href=\"javascript:__doPostBack('a','')\">Download</a>", "<h1>", "<label>"]


@given(st.lists(st.sampled_from(PARTS), max_size=14).map("".join))
def test_any_markup_gives_web_addresses_and_no_gate_is_a_plain_link(body):
    for offer in form_offers(page(f"<form>{body}")):
        assert offer.address.startswith(SITE)
        assert "#" in offer.address or (offer.demand == "nothing" and offer.submission.body is None)


@pytest.mark.parametrize(
    "body",
    [
        form(ID + '<button class="icon-download"><svg></svg></button>'),
        form(ID + '<input type="image" src="/img/btn_download.gif">'),
        form(ID).replace("<form", '<form name="dl"') + '<a href="javascript:document.dl.submit()">DWG</a>',
        f"<table>{form(f'{ID}<tr><td>{BUTTON}</td></tr>')}</table>",
        f"<table><tr>{form(f'<td>{ID}{BUTTON}</td>')}</tr></table>",
    ],
    ids=["icon", "picture", "link after it", "around a row", "around a cell"],
)
def test_unusual_ways_to_send_a_form(body):
    assert found(f"<h2>Downloads</h2>{body}") == [("/get#id=77", "nothing")]


def test_a_menu_sends_its_form():
    choice = menu("f", "Download CAD", "DWG").replace("<option>", '<option value="">', 1)
    body = form(ID + choice.replace("<select", '<select onchange="this.form.submit()"'), method="get")
    assert found(f"<h2>Downloads</h2>{body}") == [("/get?id=77&f=DWG", None)]


def test_forms_around_rows_keep_their_own_fields_and_demands():
    rows = [ID, ID.replace("77", "78") + '<input type="checkbox"> I accept']
    body = "".join(form(f"<tr><td>{row}{BUTTON}</td></tr>") for row in rows)
    assert found(f"<table>{body}</table>") == [("/get#id=77", "nothing"), ("/get#id=78", "terms")]


@pytest.mark.parametrize(("wish", "sent"), [("", b"f=%90%7D"), (' accept-charset="UTF-8"', b"f=%E5%9B%B3")])
def test_a_form_is_sent_in_the_charset_of_its_page(wish, sent):
    body = f'<meta charset="Shift_JIS"><form method="post"{wish}>{hidden(f="図")}{BUTTON}'
    [offer] = form_offers(read_page(body.encode("cp932"), f"{SITE}/p"))
    assert offer.submission.body == sent


TOKENS = '<meta name="csrf-param" content="_csrf"><meta name="csrf-token" content="t">'


@pytest.mark.parametrize(
    ("link", "address", "body"),
    [
        ('<a href="/get/7" data-method="POST">Download</a>', "/get/7#on=p%2Faero", "_csrf=t"),
        ('<a href="/a.dwg" data-turbo-method="post">Aero</a>', "/a.dwg#on=p%2Faero", "_csrf=t"),
        ("""<a href="/get" data-method=post data-params='{"id":7}'>DWG</a>""", "/get#id=7", "id=7&_csrf=t"),
        (
            """<a href="#" data-post='{"action":"/get","data":{"id":"7"}}'>Download DWG</a>"""
            '<input type="hidden" name="form_key" value="k">',
            "/get#id=7",
            "id=7&_csrf=t&form_key=k",
        ),
    ],
)
def test_a_link_that_posts_is_a_form(link, address, body):
    assert found(TOKENS + link) == [(address, "nothing")]
    assert [offer.submission.body for offer in form_offers(page(TOKENS + link))] == [body.encode()]
    assert find_links(page(link), lambda href: href.strip("#")) == []


@pytest.mark.parametrize(
    ("link", "demands"),
    [
        ('<a href="/get/7" data-method="post" data-confirm="Do you accept our terms?">DWG</a>', ["terms"]),
        ('<a href="/files/a.dwg" data-method="delete">DWG</a>', []),
        ('<a href="/cart/add/7" data-method="post">Download DWG</a>', []),
        ("""<p>CAD data</p><a href="#" data-post='{"action":"/like/7"}'>Like</a>""", []),
        ("""<a href="#" data-post='{"action":'>Download DWG</a>""", []),
        ('<a href="/a.dwg" data-method="download" data-post="7">DWG</a>', [None]),
    ],
)
def test_links_that_are_not_posted(link, demands):
    assert [demand for _, demand in found(link)] == demands
