"""Photometry and data sheets: files that are no CAD data, and that a planner needs with it."""

import re
from functools import lru_cache

from cadscout.pipelines.cad.formats import archive_of, extension_of, is_file_name, name_in
from cadscout.pipelines.cad.labels import label_of
from cadscout.pipelines.cad.name_words import says_something
from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.cad.wording import MAX_LABEL, says, says_cad, says_download, says_photometry
from cadscout.pipelines.items import Document, DocumentKind
from cadscout.pipelines.urls import path_of

PHOTOMETRY_EXTENSIONS = ("gldf", "ies", "ldt", "uld")
_PAPER = re.compile(r"\b(?:pdf|[a-z]{2}|\d[\d.]*)\b", re.IGNORECASE)
"""What a link may say of any paper: its type, its language and its version."""


@lru_cache(maxsize=4096)
def names_document(text: str) -> bool:
    return len(text) <= 2 * MAX_LABEL and (says("datasheet_words", text) or says_photometry(text))


def may_be_document(url: str, text: str, says_file: bool, is_in_named_row: bool) -> bool:
    """Whether a link leads to a file of a type that documents have, and some word near it names one."""
    name = name_in(url)
    extension = extension_of(name) if is_file_name(name) else None
    if extension in PHOTOMETRY_EXTENSIONS:
        return True
    if not (names_document(text) or is_in_named_row or (extension and names_document(name))):
        return False
    if extension:
        return extension == "pdf" or bool(archive_of(name))
    address = path_of(url)
    if says_file or "pdf" in f"{text} {address}".lower() or says_download(text):
        return len(text) <= MAX_LABEL
    return bool(re.search(r"\d", address)) and (says_download(address) or says_photometry(text))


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
        # "Brochure" beside "Data sheet" speaks for itself.
        if says_something(_PAPER.sub("", link.text)) and not is_file_name(link.text):
            return None
    return None


def document_of(link: FileLink) -> Document:
    """For a link of `Downloads.documents`."""
    # A row that names several documents says nothing about one of them.
    is_shared = names_document(link.text) and names_document(link.row.replace(link.text, ""))
    label = link.text if is_shared else label_of(link)
    return Document(link.url, document_kind(link) or "datasheet", label or name_in(link.url))
