"""Small archives and models for tests."""

import io
import random
import zipfile

import libarchive

DWG = b"AC1027\0\0\0\0\0"
STEP = b"ISO-10303-21;\nHEADER;\nFILE_SCHEMA(('AUTOMOTIVE_DESIGN'));\nENDSEC;\n"


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def zip_bytes(members, compression=zipfile.ZIP_STORED, comment=b""):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = comment
        for name, body in members.items():
            archive.writestr(zipfile.ZipInfo(name), body, compression)
    return buffer.getvalue()


def zip_with_raw_name(name):
    """As old packers write them: in a code page, with no flag."""
    placeholder = b"#" * len(name)
    return zip_bytes({placeholder.decode(): DWG}).replace(placeholder, name)


def packed(members, format, filter=None):
    parts = []
    with libarchive.custom_writer(
        lambda data: parts.append(bytes(data)) or len(data), format, filter, block_size=0
    ) as archive:
        for name, body in members.items():
            archive.add_file_from_memory(name, len(body), body)
    return b"".join(parts)
