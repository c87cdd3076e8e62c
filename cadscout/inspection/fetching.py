"""Fetches a catalogue's files for a reader. They are in a scratch folder only until they are loaded."""

from collections.abc import Sequence
from pathlib import Path

from cadscout.crawler.archives.download import fetch_files
from cadscout.crawler.archives.opening import Opener
from cadscout.errors import CadscoutError
from cadscout.inspection.local import Loaded, beside, order_for
from cadscout.pipelines.geometry.lookup import AnyFile, title_of
from cadscout.pipelines.geometry.records import Order
from cadscout.pipelines.geometry.sandbox import failed


class FetchedFiles:
    """Files of one address, by range where that is an archive."""

    def __init__(self, opener: Opener, scratch: Path) -> None:
        self._opener, self._scratch = opener, scratch
        self._contents: dict[str, Path] = {}
        self._damage: dict[str | None, str] = {}

    async def fetch(self, files: Sequence[AnyFile]) -> None:
        """Raises `CadscoutError` if the address gives nothing. A damaged member costs only itself."""
        members, has_gltf = [file.member for file in files if file.member], files[0].format == "gltf"
        while True:
            try:
                fetched = await fetch_files(
                    self._opener, files[0].url, members, self._scratch, companions=has_gltf
                )
            except CadscoutError as error:
                cause = str(error.__cause__)
                damaged = next((member for member in members if cause.startswith(f"{member}: ")), None)
                if damaged is None:
                    raise
                self._damage[damaged] = cause.removeprefix(f"{damaged}: ")
                members.remove(damaged)
                if not members:
                    return
            else:
                self._contents = fetched.contents
                return

    def load(self, file: AnyFile) -> Loaded:
        if file.member in self._damage:
            return failed(file.format, self._damage[file.member])
        # A member may have moved to another folder of its archive.
        namesakes = (
            name for name in self._contents if not file.member or name.rpartition("/")[2] == title_of(file)
        )
        name = file.member if file.member in self._contents else next(namesakes)
        loaded = order_for(self._contents[name], title_of(file), beside(name, self._contents))
        if isinstance(loaded, Order):
            loaded.format = loaded.format or file.format or ""
        return loaded
