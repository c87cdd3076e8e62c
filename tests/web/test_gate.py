import socket

import pytest

from cadscout.errors import InputError
from cadscout.web.access import Access
from cadscout.web.gate import MAX_SIGN_IN_BYTES

TOKEN = "correct-horse-battery"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:80", "localhost.", "127.0.0.1:9", "[::1]:8420"])
def test_loopback_names_are_served(web, host):
    assert web.get("/api/sites", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "host",
    ["other.example", "localhost.other.example", "127.0.0.1.other.example", "192.0.2.7", "a@localhost", ""],
)
@pytest.mark.parametrize("path", ["/sites", "/api/sites"])
def test_foreign_hosts_are_refused(web, host, path):
    answer = web.get(path, headers={"Host": host})
    assert answer.status_code == 400
    assert "Host" in answer.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_cross_site_posts_are_refused(web, headers):
    answer = web.post("/api/sites", headers=headers)
    assert (answer.status_code, answer.json()) == (403, {"detail": "a cross-site request is refused"})


def test_own_posts_reach_the_routes(web):
    for headers in ({}, {"Origin": str(web.base_url)}, {"Sec-Fetch-Site": "same-origin"}):
        assert web.post("/api/sites", headers=headers).json() == {"detail": "/api/sites takes no POST"}


def test_another_site_may_link_to_a_page_but_not_embed_it(web):
    statuses = {
        place: web.get(
            "/sites", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": place}
        ).status_code
        for place in ("document", "iframe", "image", "empty")
    }
    assert statuses == {"document": 200, "iframe": 403, "image": 403, "empty": 403}


@pytest.mark.parametrize("path", ["/sites", "/missing", "/api/sites", "/static/base.css"])
def test_every_answer_forbids_foreign_and_inline_scripts(web, path):
    headers = web.get(path).headers
    assert "script-src 'self';" in headers["content-security-policy"]
    assert headers["x-content-type-options"] == "nosniff"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "cad.example"])
def test_any_other_address_needs_a_token(host):
    with pytest.raises(InputError, match="needs a token"):
        Access.at(host)
    assert Access.at(host, TOKEN).serves("192.0.2.7:8420")


def test_a_further_name_needs_a_token_and_is_then_served(start_web):
    with pytest.raises(InputError, match=r"cad\.example needs a token"):
        start_web(names=["cad.example"])
    web = start_web(token=TOKEN, names=["https://CAD.example:8443/"])
    assert web.get("/api/sites", headers=BEARER | {"Host": "cad.example"}).status_code == 200
    assert web.get("/api/sites", headers=BEARER | {"Host": "other.example"}).status_code == 400


@pytest.mark.parametrize("token", ["short", "with some spaces in it", "ä" * 20])
def test_a_weak_or_unsendable_token_is_refused(token):
    with pytest.raises(InputError, match="the token must be"):
        Access.at("127.0.0.1", token)


def test_the_token_guards_everything_but_the_styles(start_web):
    web = start_web(token=TOKEN)
    for path in ("/", "/sites", "/api/sites", "/api/openapi.json", "/missing"):
        assert web.get(path).status_code == 401
        assert web.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert web.get("/static/base.css").status_code == 200
    assert web.get("/api/sites", headers=BEARER).status_code == 200


def test_signing_in_sets_a_cookie_and_leads_back(start_web):
    web = start_web(token=TOKEN)
    assert 'value="/sites?a=1"' in web.get("/sites?a=1").text
    assert web.post("/sign-in", data={"token": "wrong"}).status_code == 401
    answer = web.post("/sign-in", data={"token": TOKEN, "then": "/sites?a=1"})
    assert answer.headers["location"] == "/sites?a=1"
    assert "HttpOnly" in answer.headers["set-cookie"]
    assert TOKEN not in answer.headers["set-cookie"]
    assert web.get("/sites").status_code == 200


@pytest.mark.parametrize("then", ["//other.example", "https://other.example", "/\\other.example", "/\t/x"])
def test_signing_in_never_leads_elsewhere(start_web, then):
    location = (
        start_web(token=TOKEN).post("/sign-in", data={"token": TOKEN, "then": then}).headers["location"]
    )
    assert location[0] == "/"
    assert location[1] not in "/\\\t"


def test_a_body_past_the_limit_is_refused(start_web):
    answer = start_web(token=TOKEN).post("/sign-in", content=b"x" * (MAX_SIGN_IN_BYTES + 1))
    assert answer.status_code == 413
    assert "larger than the limit" in answer.text


def test_serve_names_what_stops_it(cli, catalog):
    assert "needs a token" in cli("serve", "--host", "0.0.0.0").err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = cli("serve", "--port", taken.getsockname()[1])
    assert run.code == 1
    assert "address already in use" in run.err


def test_a_monitor_may_ask_for_the_head_only(web):
    answer = web.head("/")
    assert (answer.status_code, answer.content) == (200, b"")


def test_an_impossible_port_is_no_server_error(start_web):
    assert start_web(token=TOKEN).get("/", headers={"Host": "localhost:99999"}).status_code == 401
