import subprocess
import sys
import zipfile
import zlib
from itertools import count

import pytest

from cadscout.crawler.archives.opening import MAX_LANDINGS, Opener
from cadscout.crawler.archives.probing import inspect_file
from cadscout.crawler.http.exchange import FetchError
from cadscout.pipelines.cad.records import FileLink
from tests.archives import DWG, STEP, noise, packed, zip_bytes
from tests.server import Resource, redirect

BINARY = "application/octet-stream"
LARGE = zip_bytes({"a.dwg": DWG + noise(3 << 20), "b.stp": STEP})
LOGIN = '<html><title>Sign in</title><form><input type="password"></form></html>'


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def look(server, with_fetcher):
    def run(path, answer=None, known=None):
        if answer is not None:
            server.routes[path] = Resource(answer, BINARY) if isinstance(answer, bytes) else answer
        return with_fetcher(lambda fetcher: inspect_file(Opener(fetcher), server.url + path, known))

    return run


def paths(file):
    return [member.path for member in file.members]


@pytest.mark.parametrize("path", ["/a.zip", "/download?id=1"])
def test_a_zip_takes_one_small_request(look, server, path):
    file = look(path, LARGE)
    assert (paths(file), file.size, file.access) == (["a.dwg", "b.stp"], len(LARGE), "open")
    assert server.paths == ["/robots.txt", path]
    assert server.bytes_sent < 70_000


def test_a_long_directory_and_comment(look, server):
    data = zip_bytes(
        {"big.bin": noise(3 << 20)} | {f"{n}.dwg": DWG for n in range(4000)}, comment=b"c" * 65_535
    )
    assert len(look("/a.zip", data).members) == 4000
    assert server.bytes_sent < 500_000


@pytest.mark.parametrize("path", ["/a.zip", "/download?id=1"])
@pytest.mark.parametrize("content_type", [BINARY, "text/html"])
def test_without_ranges_or_a_true_type(look, server, path, content_type):
    server.ranges = False
    assert paths(look(path, Resource(LARGE, content_type))) == ["a.dwg", "b.stp"]


def test_a_server_that_refuses_ranges_from_the_end(look):
    def answer(hit):
        return Resource(status=416) if "=-" in (hit.headers["Range"] or "") else Resource(LARGE, BINARY)

    assert paths(look("/a.zip", answer)) == ["a.dwg", "b.stp"]


def test_a_stored_inner_zip_is_listed_in_place(look, server):
    file = look("/a.zip", zip_bytes({"1.zip": LARGE, "2.zip": LARGE}))
    assert paths(file) == ["1.zip/a.dwg", "1.zip/b.stp", "2.zip/a.dwg", "2.zip/b.stp"]
    assert server.bytes_sent < 1 << 20


def test_many_inner_zips_share_requests(look, server):
    inner = {f"{n}.zip": zip_bytes({"a.dwg": noise(5000, n)}) for n in range(300)}
    assert len(look("/a.zip", zip_bytes(inner, zipfile.ZIP_DEFLATED)).members) == 300
    assert len(server.hits) == 3


def test_a_large_7z_is_listed_from_its_ends(look, server, monkeypatch):
    monkeypatch.setattr("cadscout.pipelines.archives.streams.CHECKSUM_7Z_BYTES", 1000)
    assert paths(look("/a.7z", packed({"a.dwg": noise(1 << 20), "b.stp": STEP}, "7zip"))) == [
        "a.dwg",
        "b.stp",
    ]
    assert server.bytes_sent < 300_000


def test_a_tar_behind_an_opaque_address(look):
    assert paths(look("/get?id=1", packed({"a.dwg": noise(200_000)}, "pax", "gzip"))) == ["a.dwg"]


@pytest.mark.parametrize("ranges", [True, False])
def test_a_file_replaced_between_two_reads(look, server, ranges):
    old, new = (zip_bytes({f"{age}{n}.dwg": DWG for n in range(3000)}) for age in ("old", "new"))
    calls = count()

    def answer(hit):
        server.ranges = ranges or not server.hits[2:]
        return Resource(new if next(calls) else old, BINARY)

    assert {path[:3] for path in paths(look("/a.zip", answer))} == {"new"}


def test_an_unchanged_file_is_not_sent_again(look, server):
    known = look("/a.zip", LARGE)
    assert look("/a.zip", known=known) is known
    assert server.hits[-1].status == 304


def test_only_the_changed_member_gets_a_new_version(look):
    known = look("/a.zip", zip_bytes({"a.dwg": DWG, "b.dwg": DWG}))
    now = look("/a.zip", zip_bytes({"a.dwg": DWG, "b.dwg": DWG + b"x"}), known)
    assert [old.version == new.version for old, new in zip(known.members, now.members, strict=True)] == [
        True,
        False,
    ]


@pytest.mark.parametrize("validators", [True, False])
@pytest.mark.parametrize("size", [0, 100_000])
def test_a_loose_file_keeps_its_version_behind_signed_redirects(look, server, validators, size):
    server.validators, tokens = validators, count()
    server.routes["/blob"] = Resource(DWG + noise(size), BINARY)
    first = look("/get?id=1", lambda hit: redirect(f"/blob?signature={next(tokens)}"))
    assert first.members[0].format == "dwg"
    assert look("/get?id=1", known=first).members == first.members
    server.routes["/blob"] = Resource(DWG + b"new" + noise(size), BINARY)
    assert look("/get?id=1", known=first).members[0].version != first.members[0].version


@pytest.mark.parametrize(
    "header",
    [
        "attachment; filename=\"St_hle.rfa\"; filename*=UTF-8''St%C3%BChle.rfa",
        "attachment; filename*=UTF-8''St%C3%BChle.rfa; filename=\"download.bin\"",
        'attachment; filename="../St\xc3\xbchle.rfa"',
        "inline; filename=St%C3%BChle.rfa",
        'attachment; filename="=?utf-8?B?U3TDvGhsZS5yZmE=?="',
        "filename='St\xfchle.rfa';",
    ],
)
def test_the_server_names_the_file(look, header):
    file = look("/get?id=1", Resource(noise(500), BINARY, headers={"Content-Disposition": header}))
    assert (file.name, file.members[0].format) == ("Stühle.rfa", "rfa")


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        ("/a.exe", b"MZ\x90\0" + noise(3000) + LARGE),
        ("/a.zip", LARGE + b"<html>" + b"x" * 70_000 + b"</html>"),
        ("/a.zip", LARGE + bytes(70_000)),
        ("/a.zip", zip_bytes({"a.dwg": DWG, "b.stp": STEP}, comment=b"PK\x05\x06" + b"x" * 30)),
        ("/a.zip", Resource(LARGE, BINARY, 203)),
    ],
    ids=["self-extracting", "page after it", "padded", "end mark in its comment", "through a proxy"],
)
def test_a_zip_among_other_bytes(look, path, answer):
    assert paths(look(path, answer)) == ["a.dwg", "b.stp"]


@pytest.mark.parametrize(
    ("label", "body", "formats"),
    [("Revit (RFA)", noise(5000), ["rfa"]), ("RFA", b"%PDF-1.7\0", []), ("DWG", noise(5000), [])],
    ids=["unknown bytes", "a paper", "a format that has a signature"],
)
def test_only_its_link_names_the_format(server, with_fetcher, label, body, formats):
    server.routes["/asset/7"], url = Resource(body, BINARY), f"{server.url}/asset/7"

    def job(fetcher):
        opener = Opener(fetcher)
        opener.offerings.note(f"{server.url}/", [FileLink(url, label)])
        return inspect_file(opener, url)

    assert [member.format for member in with_fetcher(job).members] == formats


def test_a_waiting_page_leads_on_by_its_header(look, server):
    server.routes["/a.zip"] = Resource(LARGE, BINARY)
    waiting = Resource("<p>Thank you</p>", headers={"Refresh": "2; url=/a.zip"})
    assert paths(look("/get?id=1", waiting)) == ["a.dwg", "b.stp"]


def test_a_model_that_is_a_zip_inside_stays_whole(look):
    assert [(m.path, m.format) for m in look("/a.usdz", zip_bytes({"a.usdc": b"x"})).members] == [
        (None, "usdz")
    ]


@pytest.mark.parametrize("content_type", ["application/pdf", BINARY])
def test_a_pdf_is_no_cad_and_is_not_fetched(look, server, content_type):
    file = look("/get?id=1", Resource(b"%PDF-1.7" + noise(3 << 20), content_type))
    assert (file.access, file.members, file.is_page) == ("open", [], False)
    assert server.bytes_sent < 100_000


@pytest.mark.parametrize(
    ("path", "answer", "access"),
    [
        ("/a.zip", LOGIN, "login"),
        ("/a.dwg", Resource(LOGIN, BINARY), "login"),
        ("/get?id=1", LOGIN, "login"),
        ("/a.zip", redirect("/account/login?next=1"), "login"),
        ("/a.zip", Resource(status=403), "login"),
        ("/a.zip", Resource("<h1>403 Forbidden</h1>", status=403), "login"),
        ("/a.zip", Resource(status=404), "dead"),
        ("/a.dwg", b"File not found.", "dead"),
        ("/a.zip", "<html><h1>Nothing here</h1></html>", "dead"),
        ("/a.zip", LARGE[:-300], "damaged"),
        ("/a.zip", b"", "damaged"),
        ("/a.dwg", b"", "damaged"),
        ("/a.7z", packed({"a.dwg": noise(5000)}, "7zip")[:-200], "damaged"),
        ("/private/a.zip", LARGE, "disallowed"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_access(look, server, path, answer, access):
    server.routes |= {
        "/robots.txt": Resource("User-agent: *\nDisallow: /private", "text/plain"),
        "/account/login": "<p>Hello",
    }
    file = look(path, answer)
    assert (file.access, paths(file), file.is_page) == (access, [None], False)


@pytest.mark.parametrize("path", ["/a.zip", "/a.dwg", "/get?id=1"])
def test_a_dead_link_takes_two_requests(look, server, path):
    assert look(path, Resource(status=404)).access == "dead"
    assert [bool(hit.headers["Range"]) for hit in server.hits[1:]] == [True, False]


def test_a_download_that_breaks_off(look, server):
    server.ranges = False
    known = look("/a.zip", LARGE)
    assert look("/a.zip", Resource(LARGE[::-1], BINARY, cut_after=500_000)).access == "damaged"
    with pytest.raises(FetchError):
        look("/a.zip", known=known)


def test_a_page_with_a_login_box_is_a_page(look):
    assert look("/get?id=1", LOGIN.replace("Sign in", "Aero")).is_page


@pytest.mark.parametrize("status", [429, 503])
def test_an_outage_is_no_verdict(look, status):
    with pytest.raises(FetchError):
        look("/a.zip", Resource(status=status))


def test_encrypted_members_are_listed(look):
    data = bytearray(zip_bytes({"a.dwg": DWG}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    assert look("/a.zip", bytes(data)).members[0].encrypted


def test_zips_need_no_libarchive(tmp_path):
    (tmp_path / "p.csv").write_text("name\nAero\n")
    (tmp_path / "a.zip").write_bytes(zip_bytes({"Aero.dwg": DWG}))
    (tmp_path / "a.7z").write_bytes(packed({"Aero.dwg": DWG}, "7zip"))
    command, options = (
        [sys.executable, "-m", "cadscout", "link", "p.csv"],
        {"env": {"LIBARCHIVE": "absent.so"}, "cwd": tmp_path, "capture_output": True},
    )
    assert b"Aero.dwg" in subprocess.run([*command, "a.zip"], **options).stdout
    assert b"needs the system library libarchive" in subprocess.run([*command, "a.7z"], **options).stderr


MANY = zip_bytes({"big.bin": noise(300_000)} | {f"{'x' * 60}{n}.dwg": DWG for n in range(1200)})


def span_of(hit, size):
    first, last = hit.headers["Range"].removeprefix("bytes=").split("-")
    return (int(first), min(int(last) + 1, size)) if first else (size - int(last), size)


@pytest.mark.parametrize(
    "botch",
    [
        lambda start, end: (200, MANY[start:end]),
        lambda start, end: (206, MANY),
        lambda start, end: (206, MANY[start : end - 1]),
        lambda start, end: (206, MANY[: end - start]),
        lambda start, end: (403, b""),
        lambda start, end: (404, b""),
        lambda start, end: (401, b""),
        lambda start, end: (500, b""),
        lambda start, end: (206, MANY[start:end]) if end == len(MANY) else (403, b""),
    ],
)
def test_a_refused_or_botched_range_gives_way_to_a_plain_request(look, server, botch):
    def answer(hit):
        if not hit.headers["Range"]:
            return Resource(MANY, BINARY)
        start, end = span_of(hit, len(MANY))
        status, body = botch(start, end)
        return Resource(body, BINARY, status, {"Content-Range": f"bytes {start}-{end - 1}/{len(MANY)}"})

    server.ranges = server.validators = False
    file = look("/a.zip", answer)
    assert (file.access, len(file.members)) == ("open", 1200)


@pytest.mark.parametrize("size", [100_000, 600_000, 3 << 20])
def test_a_version_follows_the_bytes_and_not_the_validator(look, size):
    def served(body, etag):
        return Resource(body, BINARY, headers={"ETag": etag})

    known = look("/a.dwg", served(DWG + noise(size), '"1"'))
    assert look("/a.dwg", served(DWG + noise(size), '"2"'), known).members == known.members
    assert look("/a.dwg", served(DWG + noise(size, 1), '"3"'), known).members != known.members


def test_the_version_that_release_1_gave_holds_with_its_validator(look):
    known = look("/a.dwg", Resource(DWG + noise(50_000), BINARY, headers={"ETag": '"1"'}))
    known.members[0].version, known.etag = format(zlib.crc32(b'50011 "1"'), "08x"), None
    assert look("/a.dwg", known=known).members == known.members


@pytest.mark.parametrize(
    ("name", "body", "content_type", "format"),
    [
        ("a.gsm", b"WW\1\0", "audio/x-gsm", "gsm"),
        ("a.CATDrawing", b"V5_CFV2\0", BINARY, "catdrawing"),
        ("a.cgr", b"V5_CFV2\0", BINARY, "cgr"),
        ("a.sfc", STEP, "text/plain", "sxf"),
        ("a.drw.3", b"#UGC:2 DRAWING", BINARY, "drw"),
        ("a.usd", b"PXR-USDC", BINARY, "usd"),
        ("a.psm", b"\xd0\xcf\x11\xe0", BINARY, "psm"),
        ("a.dxf", DWG, BINARY, "dwg"),
    ],
)
def test_formats(look, name, body, content_type, format):
    assert [member.format for member in look(f"/{name}", Resource(body, content_type)).members] == [format]


def test_a_rar_that_cannot_be_read_is_not_damaged_and_not_fetched_again(look, server):
    known = look("/a.rar", b"Rar!\x1a\x07\x00" + noise(100_000))
    assert (known.access, paths(known)) == ("open", [None])
    assert look("/a.rar", known=known) is known


@pytest.mark.parametrize("ranges", [True, False])
def test_without_libarchive_a_rar_is_not_fetched(look, server, monkeypatch, ranges):
    monkeypatch.setattr("cadscout.pipelines.archives.streams._library", lambda: None)
    server.ranges = ranges
    file = look("/a.rar", b"Rar!\x1a\x07\x00" + noise(20 << 20))
    assert (file.access, "libarchive" in file.problem) == ("open", True)
    assert server.bytes_sent < 10 << 20


def test_a_dead_link_takes_no_file_from_the_page_that_it_leads_to(look, server):
    server.routes |= {
        "/": '<html><a href="/all.zip">All CAD data</a></html>',
        "/all.zip": Resource(LARGE, BINARY),
    }
    assert look("/a.zip", redirect("/")).access == "dead"


def test_landing_pages_that_never_end(look, server):
    def landing(hit):
        form = f'<form action="/next"><input type="hidden" name="n" value="{len(server.hits)}">'
        return f"<html>{form}<button>Download</button></form></html>"

    assert look("/next?n=0", server.routes.setdefault("/next", landing)).members == []
    assert len(server.hits) <= 2 + MAX_LANDINGS


@pytest.mark.parametrize(
    "notice",
    [
        Resource("<html><h1>Site maintenance</h1></html>"),
        Resource('{"error": "Try again later"}', "application/json"),
        Resource(status=403, headers={"cf-mitigated": "challenge"}),
        Resource("<title>Just a moment...</title>", status=403),
        Resource("<title>Einen Moment</title><script>window._cf_chl_opt = {}</script>", status=403),
        Resource("We are packing it", status=202),
        b"Database error",
    ],
)
def test_a_notice_in_the_place_of_a_file_is_an_outage(look, notice):
    known = look("/a.dwg", DWG)
    with pytest.raises(FetchError):
        look("/a.dwg", notice, known)


def test_an_edit_at_the_end_of_a_large_file_counts_and_a_lapse_of_ranges_does_not(look, server):
    body = DWG + noise(2 << 20)
    first = look("/a.dwg", body + b"1")
    first.etag = first.last_modified = None
    assert look("/a.dwg", body + b"2", first).members != first.members
    server.ranges = False
    assert look("/a.dwg", body + b"1", first).members == first.members


def test_an_archive_that_is_being_uploaded_keeps_its_members(look):
    half = look("/a.zip", LARGE[:100_000], look("/a.zip", LARGE))
    assert (half.access, paths(half)) == ("damaged", ["a.dwg", "b.stp"])
    assert look("/a.zip", LARGE, half).access == "open"
