"""Certificates are checked as a browser checks them: by the system's authorities, and with the
intermediate certificates that a server leaves out fetched from where its own certificate says."""

import asyncio
import os
import ssl
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import aiohttp

if TYPE_CHECKING:
    from cryptography.x509 import Certificate

CIPHERS = (
    "@SECLEVEL=2:ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:kRSA+AESGCM:kRSA+AES:DHE+AESGCM:!aNULL:!AESCCM:!DSS"
)
"""For TLS 1.2. Python's own list lacks the RSA key exchange, which is all that some servers offer."""
ISSUER_UNKNOWN = (20, 21)
"""OpenSSL's codes for a chain that breaks off before it reaches an authority."""
MAX_ISSUERS = 3
_LEGACY_SERVER_CONNECT = 0x4
"""Accept a server that does not announce secure renegotiation. Python names the option only from 3.12."""


def new_context() -> ssl.SSLContext:
    if sys.platform in ("darwin", "win32") and not {"SSL_CERT_FILE", "SSL_CERT_DIR"} & os.environ.keys():
        # The system's own check knows the keychain, and fetches missing certificates by itself.
        import truststore

        context: ssl.SSLContext = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    else:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(*authorities())
    context.set_ciphers(CIPHERS)
    context.set_alpn_protocols(["http/1.1"])
    context.options |= _LEGACY_SERVER_CONNECT | ssl.OP_NO_RENEGOTIATION
    return context


def authorities() -> tuple[str | None, str | None]:
    """The file and the folder of trusted certificates: OpenSSL's, or certifi's where it has none."""
    paths = ssl.get_default_verify_paths()
    if paths.cafile or (paths.capath and any(os.scandir(paths.capath))):
        return paths.cafile, paths.capath
    import certifi

    return certifi.where(), None


class CertificateTaker(aiohttp.Fingerprint):
    """As a request's `ssl`, it takes the server's certificate and hangs up before anything is sent."""

    def __init__(self) -> None:
        super().__init__(bytes(32))
        self.certificate = b""

    def check(self, transport: asyncio.Transport) -> None:
        if connection := transport.get_extra_info("ssl_object"):
            self.certificate = connection.getpeercert(binary_form=True)
        # aiohttp would wait for the server's farewell, and leave the socket open if the run ends first.
        asyncio.get_running_loop().call_soon(transport.abort)
        super().check(transport)


async def complete_chain(context: ssl.SSLContext, own: bytes, get: Callable[[str], Awaitable[bytes]]) -> None:
    """Give `context` the certificates between a server's `own` and a trusted authority, if there are any.

    What is fetched is trusted by nobody, so it is added only after the whole chain has been verified.
    """
    from cryptography import x509

    with suppress(ValueError, x509.ExtensionNotFound, x509.DuplicateExtension, x509.InvalidVersion):
        chain = [x509.load_der_x509_certificate(own)]
        for _ in range(MAX_ISSUERS):
            access = chain[-1].extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
            issuers = x509.oid.AuthorityInformationAccessOID.CA_ISSUERS
            places = (str(entry.access_location.value) for entry in access if entry.access_method == issuers)
            chain += _certificates(await get(next((url for url in places if url.startswith("http")), "")))
            if between := _verified(chain):
                context.load_verify_locations(cadata=between)
                return


def _certificates(data: bytes) -> "list[Certificate]":
    """Authorities publish them as DER, as PEM, or in a PKCS #7 bundle."""
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import pkcs7

    if b"-----BEGIN CERTIFICATE" in data:
        return x509.load_pem_x509_certificates(data)
    try:
        return [x509.load_der_x509_certificate(data)]
    except ValueError:
        return pkcs7.load_der_pkcs7_certificates(data)


def _verified(chain: "list[Certificate]") -> bytes:
    """As DER, the certificates through which the first one reaches an authority; empty if it does not."""
    from OpenSSL import crypto

    store = crypto.X509Store()
    store.load_locations(*authorities())
    own, *others = map(crypto.X509.from_cryptography, chain)
    try:
        path = crypto.X509StoreContext(store, own, others).get_verified_chain()
    except crypto.X509StoreContextError:
        return b""
    return b"".join(crypto.dump_certificate(crypto.FILETYPE_ASN1, certificate) for certificate in path[1:-1])
