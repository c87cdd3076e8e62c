"""Download areas as the common site builders and their plugins make them.

Each function puts one on a product's page, and gives (name, access) of the files that a visitor can see.
"""

import base64
import json
import re
from dataclasses import dataclass, field
from itertools import count
from urllib.parse import parse_qsl

from tests.archives import DWG, STEP, noise, zip_bytes
from tests.server import Resource, Server, redirect

BINARY, JSON = "application/octet-stream", "application/json"
FORBIDDEN, NOT_FOUND = Resource("Forbidden", status=403), Resource("Not found", status=404)
CASES = {}


@dataclass
class Stage:
    """One product's page, the site that it is on, and another host."""

    site: Server
    other: Server
    model: str
    number: int
    shown: object = ""
    """HTML, or a function that makes it anew for each visit."""
    week: int = 0
    tokens: count = field(default_factory=lambda: count(0xA1B2C3D4E5))

    @property
    def dwg(self):
        return DWG + self.model.encode()

    def named(self, extension="dwg"):
        body = {"zip": zip_bytes({f"{self.model}.dwg": self.dwg}), "stp": STEP + self.dwg}.get(
            extension, self.dwg
        )
        header = {"Content-Disposition": f'attachment; filename="{self.model}.{extension}"'}
        return Resource(body, BINARY, headers=header)

    def files(self, *extensions, access="open"):
        return [(f"{self.model}.{extension}", access) for extension in extensions or ["dwg"]]


def case(function):
    CASES[function.__name__] = function
    return function


def fields(hit):
    return dict(parse_qsl(hit.path.partition("?")[2]) + parse_qsl((hit.form or b"").decode()))


def hidden(**values):
    return "".join(f'<input type="hidden" name="{name}" value="{value}">' for name, value in values.items())


def document(body, head=""):
    return f"<!doctype html><html><head><title>Download</title>{head}</head><body>{body}</body></html>"


# WordPress


@case
def download_manager(stage):
    path = f"/download/{stage.model.lower()}-cad/"
    stage.shown = lambda: (
        f'<div class="w3eden"><div class="media"><h3 class="package-title">{stage.model} CAD</h3>'
        f'<a class="wpdm-download-link btn" rel="nofollow" href="#"'
        f' data-downloadurl="{path}?wpdmdl={stage.number}'
        f'&amp;refresh={next(stage.tokens):x}">Download</a></div></div>'
    )
    stage.site.routes[path] = stage.named("zip")
    return stage.files()


@case
def download_monitor_with_a_waiting_page(stage):
    path = f"/download/{stage.number}/"
    stage.shown = f'<a class="download-link" href="{path}?tmstv=1799000000" rel="nofollow">3D model (DWG)</a>'
    waiting = f"<p>Your download starts soon.</p><script>location.href = '{path}?ready=1'</script>"
    stage.site.routes[path] = lambda hit: stage.named() if "ready" in fields(hit) else document(waiting)
    return stage.files()


@case
def admin_post_with_a_nonce_that_works_once(stage):
    valid = set()

    def form():
        valid.add(nonce := f"{next(stage.tokens):x}")
        return (
            f'<form method="post" action="/wp-admin/admin-post.php">'
            f"{hidden(action='get_cad', post_id=stage.number, _wpnonce=nonce, _wp_http_referer='/p')}"
            '<select name="fmt"><option value="">Please select</option><option value="dwg">AutoCAD</option>'
            '<option value="stp">STEP</option><option value="pdf">PDF</option></select>'
            '<select name="lang"><option>en</option><option>de</option></select><input type="submit"'
            ' value="Get"></form>'
        )

    def give(hit):
        sent = fields(hit)
        assert sent["fmt"] != "pdf"
        is_valid = sent["_wpnonce"] in valid and sent["lang"] == "en"
        valid.discard(sent["_wpnonce"])
        return stage.named(sent["fmt"]) if is_valid else FORBIDDEN

    stage.shown, stage.site.routes["/wp-admin/admin-post.php"] = form, give
    return stage.files("dwg", "stp")


@case
def a_contact_form_as_the_gate(stage):
    stage.shown = (
        f'<form action="#wpcf7-f5-o1" method="post" class="wpcf7-form">{hidden(_wpcf7=5)}'
        '<input type="text" name="your-name"><input type="email" name="your-email">'
        '<input type="submit" value="Request CAD files"></form>'
    )
    return [(None, "form")]


@case
def a_page_builder_button(stage):
    settings = json.dumps({"url": f"/wp-content/uploads/2026/03/{stage.model}.dwg"}).replace('"', "&quot;")
    stage.shown = (
        f'<div class="elementor-widget" data-ha-element-link="{settings}"><span>Drawing</span></div>'
    )
    stage.site.routes[f"/wp-content/uploads/2026/03/{stage.model}.dwg"] = Resource(stage.dwg, BINARY)
    return stage.files()


@case
def an_address_in_base64(stage):
    address = base64.b64encode(f"/telechargement/{stage.number}".encode()).decode()
    stage.shown = f'<span class="obf" data-o="{address}">Télécharger le DWG</span>'
    stage.site.routes[f"/telechargement/{stage.number}"] = stage.named()
    return stage.files()


# TYPO3


@case
def dump_file(stage):
    stage.shown = (
        f'<ul class="ce-uploads"><li><a href="/index.php?eID=dumpFile&amp;t=f&amp;f={stage.number}'
        f'&amp;token={"3f" * 20}">'
        '<span class="ce-uploads-fileName">Plan view</span></a><span>12 KB</span></li></ul>'
    )
    stage.site.routes["/index.php"] = stage.named()
    return stage.files()


@case
def secure_downloads_that_expire(stage):
    def path():
        return f"/securedl/sdl-eyJ0eXAi.eyJleHAi{stage.week}.c2ln{stage.week}/{stage.model}.zip"

    def link():
        stage.site.routes = {
            key: value for key, value in stage.site.routes.items() if "/securedl/" not in key
        }
        stage.site.routes[path()] = stage.named("zip")
        return f'<a href="{path()}">CAD-Daten</a>'

    stage.shown = link
    return stage.files()


@case
def an_extbase_form_with_boxes(stage):
    boxes = "".join(
        f'<tr><td><input type="checkbox" name="tx_dl[files][]" value="{number}"></td><td>{label}</td></tr>'
        for number, label in ((71, "2D DWG"), (72, "3D STEP"))
    )
    stage.shown = (
        '<form method="post" enctype="multipart/form-data" action="/produkte?tx_dl%5Baction%5D=zip'
        '&amp;cHash=9a8b">'
        f"{hidden(**{'tx_dl[__trustedProperties]': 'a:1:{}' + 'e5' * 20})}<table>{boxes}</table>"
        '<button type="submit">Auswahl herunterladen</button></form>'
    )

    def give(hit):
        [number] = re.findall(rb'name="tx_dl\[files\]\[\]"\r\n\r\n(\d+)', hit.form)
        return stage.named("dwg" if number == b"71" else "stp")

    stage.site.routes["/produkte"] = give
    return stage.files("dwg", "stp")


# Next.js


@case
def page_data_with_opaque_assets(stage):
    assets = [
        {"title": "DWG", "href": f"/api/assets/{stage.number}"},
        {"title": "Photo", "href": f"/api/assets/{stage.number + 500}"},
    ]
    data = json.dumps({"props": {"pageProps": {"product": {"name": stage.model, "assets": assets}}}})
    stage.shown = f'<script id="__NEXT_DATA__" type="application/json">{data}</script>'
    stage.site.routes[f"/api/assets/{stage.number}"] = stage.named()
    return stage.files()


@case
def a_route_that_answers_with_a_signed_address(stage):
    stage.shown = f'<button data-endpoint="/api/sign?asset={stage.number}">Download STEP</button>'
    stage.site.routes["/api/sign"] = lambda hit: Resource(
        json.dumps({"url": f"{stage.other.url}/bucket/9f8e7d?X-Amz-Signature={stage.week}"}), JSON
    )
    stage.other.routes["/bucket/9f8e7d"] = lambda hit: (
        stage.named("stp") if fields(hit)["X-Amz-Signature"] == str(stage.week) else FORBIDDEN
    )
    return stage.files("stp")


@case
def a_panel_that_json_fills(stage):
    stage.shown = (
        f'<button type="button" data-url="/api/products/{stage.number}/files">CAD downloads</button>'
    )

    def listing(hit):
        entries = [
            {"name": f"{stage.model}.{ending}", "url": f"/api/file/{ending}?token={stage.week}"}
            for ending in ("dwg", "stp", "pdf")
        ]
        return Resource(json.dumps({"data": entries}), JSON)

    stage.site.routes[f"/api/products/{stage.number}/files"] = listing
    for ending in ("dwg", "stp"):
        stage.site.routes[f"/api/file/{ending}"] = lambda hit, ending=ending: (
            stage.named(ending) if fields(hit)["token"] == str(stage.week) else FORBIDDEN
        )
    return stage.files("dwg", "stp")


@case
def a_handler_that_builds_the_address(stage):
    stage.shown = (
        f"<button onclick=\"getCad({stage.number}, 'dwg')\">Download DWG</button><script>"
        "function getCad(id, kind)"
        " { window.open('/cad/get?id=' + id + '&kind=' + encodeURIComponent(kind)); }</script>"
    )
    stage.site.routes[f"/cad/get?id={stage.number}&kind=dwg"] = stage.named()
    return stage.files()


# Shopify


@case
def files_on_the_cdn_beside_the_shops_forms(stage):
    path = f"/s/files/1/0612/3456/files/{stage.model}.dwg"
    stage.shown = (
        f'<form method="post" action="/cart/add">{hidden(form_type="product", id=4471)}'
        '<button name="add">Download CAD pack</button></form>'
        f'<form method="post" action="/localization">{hidden(form_type="localization")}'
        '<button name="currency_code" value="CAD">CAD</button></form>'
        f'<form method="post" action="/contact#newsletter">{hidden(form_type="customer")}'
        '<input type="email" name="contact[email]"><button>Subscribe for CAD news</button></form>'
        f'<details><summary>Resources</summary><a href="{stage.other.url[5:]}{path}?v=17123">Drawing'
        f"</a></details>"
    )
    stage.other.routes[path] = Resource(stage.dwg, "application/acad")
    return stage.files()


# Drupal


@case
def media_entity_download(stage):
    stage.shown = (
        f'<span class="file file--general"><a href="/media/{stage.number}/download?inline"'
        f' type="image/vnd.dwg"'
        f' data-mime="image/vnd.dwg">{stage.model} plan</a></span>'
    )
    stage.site.routes[f"/media/{stage.number}/download"] = stage.named()
    return stage.files()


@case
def a_form_that_needs_the_session_and_redirects(stage):
    def form():
        tokens = hidden(
            form_build_id=f"form-{next(stage.tokens):x}Zq8_Lw2nYt5vB7xK", form_id="cad_download_form"
        )
        return (
            f'<form method="post" action="/node/cad">{tokens}<label><input type="radio" name="format"'
            f' value="1" checked>'
            ' DWG</label><label><input type="radio" name="format" value="2"> STEP</label>'
            '<div style="display: none"><input type="text" name="url"></div>'
            '<input type="submit" name="op" value="Download"></form>'
        )

    def give(hit):
        if "session=1" not in (hit.headers["Cookie"] or "") or fields(hit).get("op") != "Download":
            return FORBIDDEN
        return redirect(
            f"/system/files/{stage.model}.{'dwg' if fields(hit)['format'] == '1' else 'stp'}", 303
        )

    stage.shown, stage.site.routes["/node/cad"] = form, give
    stage.site.routes[f"/system/files/{stage.model}.dwg"] = Resource(stage.dwg, BINARY)
    stage.site.routes[f"/system/files/{stage.model}.stp"] = Resource(STEP + stage.dwg, BINARY)
    return stage.files("dwg", "stp")


@case
def terms_on_a_page_before_the_file(stage):
    path = f"/file/{stage.number}/download"
    stage.shown = f'<a href="{path}">CAD files (DWG)</a>'
    terms = (
        '<h1>Licence</h1><p>The data is for planning only.</p><form method="post">'
        '<button name="answer" value="no">Decline</button><button name="answer" value="yes">I accept'
        "</button></form>"
    )
    stage.site.routes[path] = lambda hit: (
        stage.named() if fields(hit).get("answer") == "yes" else document(terms)
    )
    return [(None, "form")]


@case
def a_box_for_the_terms(stage):
    stage.shown = (
        f'<form method="post" action="/webform/cad">{hidden(file=f"/private/{stage.model}.dwg")}'
        '<input type="checkbox" id="ok" name="ok" value="1"><label for="ok">Olen lukenut ehdot</label>'
        '<input type="checkbox" name="newsletter"> Newsletter <button>Download</button></form>'
    )
    stage.site.routes["/webform/cad"] = lambda hit: (
        stage.named() if fields(hit).keys() == {"file", "ok"} else FORBIDDEN
    )
    return stage.files(access="form")


# ASP.NET


@case
def a_postback_in_a_form_around_the_page(stage):
    stage.shown = "<a href=\"javascript:__doPostBack('ctl00$Main$Dwg','')\">Download DWG</a>"
    return stage.files()


# Share hosts, by the forms of their addresses


def shared(stage, link, direct, answer, text="CAD files"):
    stage.shown = f'<a href="{stage.other.url}{link}">{text}</a>'
    stage.other.routes |= {link: document("<div id='app'></div>"), direct: answer}


@case
def a_dropbox_folder(stage):
    shared(stage, "/scl/fo/k3v9/AAB?rlkey=p7&dl=0", "/scl/fo/k3v9/AAB?rlkey=p7&dl=1", stage.named("zip"))
    return stage.files()


@case
def a_large_file_on_google_drive(stage):
    form = f'<form action="/download">{hidden(id="1aB", confirm="t")}<button>Download anyway</button></form>'
    shared(stage, "/file/d/1aB/view?usp=sharing", "/uc?export=download&id=1aB", document(form))
    stage.other.routes["/download?id=1aB&confirm=t"] = stage.named("zip")
    return stage.files()


@case
def folders_on_google_drive(stage):
    def entry(path, title):
        return f'<div class="flip-entry"><a href="{stage.other.url}{path}"><div>{title}</div></a></div>'

    top = entry("/file/d/2a/view", f"{stage.model}.dwg") + entry("/drive/folders/3Sub", "Solids")
    shared(stage, "/drive/folders/3Top?usp=sharing", "/embeddedfolderview?id=3Top", document(top))
    below = entry("/file/d/2b/view", f"{stage.model}.stp") + entry("/drive/folders/3Top", "Up")
    stage.other.routes["/embeddedfolderview?id=3Sub"] = document(below + entry("/file/d/2c/view", "a.jpg"))
    stage.other.routes["/uc?export=download&id=2a"] = stage.named()
    stage.other.routes["/uc?export=download&id=2b"] = stage.named("stp")
    return stage.files("dwg", "stp")


@case
def sharepoint(stage):
    shared(stage, "/:u:/s/cad/EaB3?e=x1", "/:u:/s/cad/EaB3?e=x1&download=1", stage.named(), "DWG")
    return stage.files()


@case
def a_nextcloud_folder(stage):
    shared(stage, "/index.php/s/qTeRkWmbZoPa", "/index.php/s/qTeRkWmbZoPa/download", stage.named("zip"))
    return stage.files()


@case
def box(stage):
    shared(stage, "/s/k8m08mo65opxkqtzr4cy", "/shared/static/k8m08mo65opxkqtzr4cy", stage.named("zip"))
    return stage.files()


@case
def a_file_in_a_git_repository(stage):
    link = f"/maker/cad/blob/main/{stage.model}.stp"
    shared(stage, link, link.replace("blob", "raw"), Resource(STEP + stage.dwg, "text/plain"), "STEP")
    return stage.files("stp")


@case
def a_share_host_that_forbids_robots(stage):
    shared(stage, f"/closed/{stage.model}.zip?dl=0", f"/closed/{stage.model}.zip?dl=1", stage.named("zip"))
    stage.other.routes["/robots.txt"] = Resource("User-agent: *\nDisallow: /closed/*dl=1", "text/plain")
    return stage.files("zip", access="disallowed")


# Links that work once


@case
def a_large_zip_behind_a_link_that_works_once(stage):
    valid = set()
    body = zip_bytes({f"{stage.model}.dwg": stage.dwg, "photo.jpg": noise(200_000)})

    def link():
        valid.add(token := f"{next(stage.tokens):x}")
        return f'<a href="/once?id={stage.number}&amp;token={token}">Download CAD</a>'

    def give(hit):
        is_valid = fields(hit)["token"] in valid
        valid.discard(fields(hit)["token"])
        return Resource(body, BINARY) if is_valid else Resource("Gone", status=410)

    stage.shown, stage.site.routes["/once"] = link, give
    return stage.files()
