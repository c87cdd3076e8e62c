"""Answers that break the rules of HTTP and TLS in ways that browsers forgive."""

import gzip
import io
import socketserver
import ssl
import threading
import zlib
from datetime import UTC, datetime, timedelta

import brotli
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from hypothesis import given
from hypothesis import strategies as st

from cadscout.crawler.http import transport
from cadscout.crawler.http.bodies import Body, zstd
from cadscout.crawler.http.exchange import CertificateError, FetchError, Reply
from tests.server import Resource

PAGE = "<html><p>Größe</p></html>".encode() * 9
ZIPPED = gzip.compress(PAGE)
OK = b"HTTP/1.1 200 OK\r\n"
GZIP = b"Content-Encoding: gzip\r\n"


def answer(head, body=PAGE, length=None):
    return OK + head + b"Content-Length: %d\r\n\r\n" % (length or len(body)) + body


@pytest.fixture
def get_raw(with_fetcher):
    """Fetches from a server that sends these very bytes, and then hangs up."""

    def run(sent, **options):
        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                asked = b"".join(iter(self.rfile.readline, b"\r\n"))
                self.wfile.write(answer(b"Connection: close\r\n", b"#") if b"robots" in asked else sent)

        with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            url = f"http://127.0.0.1:{server.server_address[1]}/a"
            try:
                return with_fetcher(lambda fetcher: fetcher.get(url, limit=9999, **options))
            finally:
                server.shutdown()

    return run


SLOPPY = {
    "length twice": answer(b"Content-Length: %d\r\n" % len(PAGE)),
    "length too long": answer(b"", length=9000),
    "length in characters": answer(b"", length=len(PAGE) - 18),
    "length is no number": OK + b"Content-Length: unknown\r\n\r\n" + PAGE,
    "length and chunks": answer(
        b"Transfer-Encoding: chunked\r\n", b"%x\r\n%s\r\n0\r\n\r\n" % (len(PAGE), PAGE)
    ),
    "last chunk missing": OK + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n" % (len(PAGE), PAGE),
    "no colon": answer(b"X-Frame-Options=DENY\r\n"),
    "spaces in a name": answer(b"Access Control: all\r\nX-A : b\r\n: c\r\n"),
    "bare line feeds": answer(b"X=1\r\n").replace(b"\r\n", b"\n"),
    "after early hints": b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + answer(b"X=1\r\n"),
    "many headers": answer(b"Link: </a.css>\r\n" * 400),
    "length from before gzip": answer(GZIP, ZIPPED, len(PAGE)),
    "comment after gzip": answer(GZIP, ZIPPED + b"<!-- cached -->"),
    "gzip without its trailer": answer(GZIP, ZIPPED[:-8]),
    "gzip twice": answer(GZIP * 2, gzip.compress(ZIPPED)),
    "gzip in name only": answer(GZIP),
    "a charset as the coding": answer(b"Content-Encoding: UTF-8\r\n"),
    "bare deflate": answer(b"Content-Encoding: deflate\r\n", zlib.compress(PAGE, wbits=-15)),
}


@pytest.mark.parametrize("name", SLOPPY)
def test_a_sloppy_answer_is_read_whole(get_raw, name):
    reply = get_raw(SLOPPY[name])
    assert (reply.body, reply.complete) == (PAGE, True)


@pytest.mark.parametrize(
    "sent",
    [answer(b"X=1\r\n", b"PK12", 99), answer(GZIP, ZIPPED[:20]), answer(GZIP, ZIPPED[:10] + b"\xff" * 30)],
)
def test_what_is_cut_short_or_damaged_is_not_taken_for_whole(get_raw, sent):
    assert not get_raw(sent, into=io.BytesIO()).complete


@pytest.mark.parametrize("status", [200, 302])
def test_a_length_that_never_comes_is_not_waited_for(serve, with_fetcher, monkeypatch, status):
    monkeypatch.setattr(transport, "LINGER_SECONDS", 0.05)
    sloppy = Resource(PAGE, status=status, headers={"Content-Length": 9000, "Location": "/b"})
    url = serve({"/a": sloppy, "/b": PAGE}).url + "/a"
    reply = with_fetcher(lambda fetcher: fetcher.get(url, limit=9999), timeout=3600)
    assert (reply.body, reply.complete) == (PAGE, True)


def test_what_is_no_http_at_all_is_named(get_raw):
    with pytest.raises(FetchError, match="not valid HTTP"):
        get_raw(b"SSH-2.0-OpenSSH\r\n\r\n")


CODINGS = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstd.compress}


@given(st.sampled_from(sorted(CODINGS)), st.binary(max_size=50), st.integers(0, 99), st.integers(1, 40))
def test_any_coding_in_any_chunks_gives_the_content(coding, text, times, step):
    body, packed = Body(Reply("", 200, {"content-encoding": coding}), 9999), CODINGS[coding](text * times)
    for at in range(0, len(packed), step):
        body.add(packed[at : at + step])
    reply = body.finish(transfer_ended=False)
    assert (reply.body, reply.complete, reply.headers) == (text * times, True, {})


@pytest.mark.parametrize(("limit", "size"), [(1, 3 << 20), (9 << 20, 9 << 20)])
@pytest.mark.parametrize("coding", CODINGS)
def test_expansion_stops_near_the_limit(coding, limit, size):
    body = Body(Reply("", 200, {"content-encoding": coding}), limit)
    body.add(
        brotli.compress(bytes(9 << 20), quality=1) if coding == "br" else CODINGS[coding](bytes(9 << 20))
    )
    reply = body.finish(transfer_ended=True)
    assert len(reply.body) <= size
    assert reply.complete == (limit > 1)


def certificate(name, issuer=None, issuer_at=None, key=None):
    """A (certificate, key). The name "leaf" makes a server's, and any other an authority's."""
    key, subject = key or ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={name}")
    now, day = datetime.now(UTC), timedelta(days=1)
    builder = x509.CertificateBuilder(
        issuer[0].subject if issuer else subject, subject, key.public_key(), 1, now - day, now + day
    )
    builder = builder.add_extension(x509.BasicConstraints(name != "leaf", None), critical=True)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
    if issuer_at:
        place = x509.AccessDescription(x509.OID_CA_ISSUERS, x509.UniformResourceIdentifier(issuer_at))
        builder = builder.add_extension(x509.AuthorityInformationAccess([place]), critical=False)
    return builder.sign(issuer[1] if issuer else key, hashes.SHA256()), key


@pytest.fixture
def root(tmp_path, monkeypatch):
    pair = certificate("root")
    (tmp_path / "root.pem").write_bytes(pair[0].public_bytes(Encoding.PEM))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
    return pair


@pytest.fixture
def get_secure(serve, with_fetcher, tmp_path):
    def run(leaf, ciphers=None):
        private = leaf[1].private_bytes(
            Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        (tmp_path / "leaf.pem").write_bytes(leaf[0].public_bytes(Encoding.PEM) + private)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(tmp_path / "leaf.pem")
        if ciphers:
            context.maximum_version = ssl.TLSVersion.TLSv1_2
            context.set_ciphers(ciphers)
        url = f"https://localhost:{serve({'/a': 'A'}, tls=context).server_port}/a"
        return with_fetcher(lambda fetcher: fetcher.get(url, limit=9)).body

    return run


@pytest.mark.parametrize(
    "publish",
    [
        lambda one: one.public_bytes(Encoding.DER),
        lambda one: one.public_bytes(Encoding.PEM),
        lambda one: pkcs7.serialize_certificates([one], Encoding.DER),
    ],
)
def test_missing_intermediates_are_fetched(serve, root, get_secure, publish):
    authority, upper = serve(), certificate("upper", root)
    lower = certificate("lower", upper, authority.url + "/upper")
    authority.routes |= {"/upper": Resource(publish(upper[0])), "/lower": Resource(publish(lower[0]))}
    assert get_secure(certificate("leaf", lower, authority.url + "/lower")) == b"A"
    assert authority.paths == ["/lower", "/upper"]


@pytest.mark.parametrize("published", ["its own authority", "nothing"])
def test_a_fetched_certificate_is_no_authority(serve, root, get_secure, published):
    own = certificate("stranger")
    authority = serve({"/own": Resource(own[0].public_bytes(Encoding.DER))} if published != "nothing" else {})
    with pytest.raises(CertificateError):
        get_secure(certificate("leaf", own, authority.url + "/own"))
    assert authority.paths == ["/own"]


def test_a_server_with_only_the_rsa_key_exchange(root, get_secure):
    leaf = certificate("leaf", root, key=rsa.generate_private_key(65537, 2048))
    assert get_secure(leaf, "AES256-GCM-SHA384") == b"A"
