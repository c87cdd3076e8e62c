"""A CSV feed exporter whose cells are those of `cadscout export`: whole, and never a formula."""

from typing import IO, Any

from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter

from cadscout.formats.output import csv_header, csv_line


class CsvExporter(BaseItemExporter):
    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._has_header = not options.get("include_headers_line", True)

    def export_item(self, item: Any) -> None:
        values = ItemAdapter(item)
        wanted = self.fields_to_export or list(values)
        if not self._has_header:
            self._file.write(csv_header(list(wanted.values() if isinstance(wanted, dict) else wanted)))
            self._has_header = True
        self._file.write(csv_line(map(values.get, wanted)))
