"""Photometry and data sheets: files that are no CAD data, and that a planner needs with it."""

import re

from selectolax.lexbor import LexborNode

from cadscout.pipelines.cad.formats import archive_of, extension_of, is_file_name, name_in
from cadscout.pipelines.cad.labels import label_of
from cadscout.pipelines.cad.name_words import says_something
from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.cad.wording import MAX_LABEL, says, says_cad, says_download, says_photometry
from cadscout.pipelines.items import Document, DocumentKind

PHOTOMETRY_EXTENSIONS = ("gldf", "ies", "ldt", "uld")


def may_be_document(url: str, text: str, node: LexborNode) -> bool:
    """Whether a link leads to a file, and not to a page, of a type that documents have."""
    name = name_in(url)
    if is_file_name(name):
        extension = extension_of(name)
        if extension == "pdf":
            # Most sites link many papers, so the row is read only if the link does not speak for itself.
            return says("datasheet_words", f"{text} {name}") or not says_something(
                text.lower().replace("pdf", "")
            )
        return extension in PHOTOMETRY_EXTENSIONS or (
            bool(archive_of(name)) and says_photometry(f"{text} {name}")
        )
    if len(text) > MAX_LABEL or not (says_photometry(text) or says("datasheet_words", text)):
        return False
    address = url.split("/", 3)[-1]
    is_download = "download" in node.attrs or "pdf" in f"{text} {address}".lower() or says_download(text)
    return is_download or (
        bool(re.search(r"\d", address)) and (says_download(address) or says_photometry(text))
    )


def document_kind(link: FileLink) -> DocumentKind | None:
    """By the file's extension, else by the nearest words: the link and the name, then a short row."""
    name = name_in(link.url)
    extension = extension_of(name) if is_file_name(name) else extension_of(link.text)
    if extension in PHOTOMETRY_EXTENSIONS:
        return "photometry"
    for text in (f"{link.text} {name}", link.row if len(link.row) <= MAX_LABEL else ""):
        # A photometric report on paper is nothing that a lighting program can load.
        if says_photometry(text) and extension != "pdf":
            return "photometry"
        if says_cad(text):
            return None
        if says("datasheet_words", text):
            return "datasheet"
    return None


def document_of(link: FileLink) -> Document:
    """For a link of `Downloads.documents`."""
    return Document(link.url, document_kind(link) or "datasheet", label_of(link) or name_in(link.url))
