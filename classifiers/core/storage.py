"""Model files: NumPy arrays in a zip. They hold no code, and reading one runs none."""

import io
import zipfile
import zlib
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from cadscout.errors import CadscoutError, InputError

Arrays = dict[str, NDArray[Any]]
T = TypeVar("T")

WEIGHTS = Path(__file__).parents[1] / "weights"
FORMAT = 1
MAX_MODEL_BYTES = 1 << 30


def pack(kind: str, arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """The same arrays give the same bytes."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in {"kind": np.array(kind), "format": np.array(FORMAT), **arrays}.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)
    return file.getvalue()


def unpack(data: bytes, source: str, builders: Mapping[str, Callable[[Arrays], T]]) -> T:
    """The model in `data`, made by the builder for its kind, which raises if the arrays do not fit."""
    try:
        arrays = _read_arrays(data)
        kind, version = str(arrays.pop("kind")), int(arrays.pop("format"))
        if version != FORMAT:
            raise InputError(f"{source}: written by another version of cadscout; train it again")
        if kind not in builders:
            raise InputError(f"{source}: holds a {kind[:40]!r} model; expected {' or '.join(builders)}")
        return builders[kind](arrays)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{source}: damaged, or not a cadscout model ({error} is missing)") from error
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0][:100]
        raise InputError(f"{source}: damaged, or not a cadscout model ({cause})") from error


_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    IndexError,
    MemoryError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


def _read_arrays(data: bytes) -> Arrays:
    arrays = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_MODEL_BYTES >> 30} GB")
        for name in archive.namelist():
            array = np.lib.format.read_array(io.BytesIO(archive.read(name)), allow_pickle=False)
            if array.dtype.kind == "f":
                array = array.astype(np.float32)
                if not np.isfinite(array).all():
                    raise ValueError(f"{name} holds values that are not numbers")
            arrays[name.removesuffix(".npy")] = array
    return arrays


def load(model: str | Path, shipped: Mapping[str, str], builders: Mapping[str, Callable[[Arrays], T]]) -> T:
    """A shipped model by its name, or the model in a file. A file is read again only if it has changed."""
    is_shipped = isinstance(model, str) and model in shipped
    path = WEIGHTS / shipped[str(model)] if is_shipped else Path(model).expanduser()
    try:
        status = path.stat()
        if status.st_size > MAX_MODEL_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_MODEL_BYTES >> 30} GB for a model")
        version = (status.st_ino, status.st_mtime_ns, status.st_size)
        loaded: T = _load(path, version, tuple(builders.items()))
    except OSError as error:
        names = f"; the shipped models are {', '.join(shipped)}" if shipped else ""
        raise InputError(f"cannot read the model {model}: {error.strerror}{names}") from error
    return loaded


@lru_cache(maxsize=16)
def _load(path: Path, version: object, builders: tuple[tuple[str, Callable[[Arrays], Any]], ...]) -> Any:
    return unpack(path.read_bytes(), str(path), dict(builders))


def read_table(path: Path) -> NDArray[Any]:
    """A large shipped array, mapped so that only the rows in use are ever read."""
    try:
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
    except (OSError, ValueError, EOFError) as error:
        raise CadscoutError(f"{path} is missing or damaged; install cadscout again") from error


def halved(arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    """Floats at half precision, which costs a model no accuracy."""
    return {
        name: array.astype(np.float16) if array.dtype.kind == "f" else array for name, array in arrays.items()
    }
