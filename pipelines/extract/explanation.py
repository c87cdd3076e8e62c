"""A page as the models saw it, as HTML that runs no script and loads nothing."""

from html import escape

from cadscout.classifiers.core.tokens import sigmoid
from cadscout.pipelines.extract.choice import best_name, description_parts, is_product
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.name_candidates import NameSource
from cadscout.pipelines.extract.records import Reading

_HEAD = """<!doctype html><html><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100% }
td, th { padding: .2rem .6rem; text-align: left; vertical-align: top; border-bottom: 1px solid #eee }
td:last-child { overflow-wrap: anywhere }
.chosen { background: #d3f2d9 } .rejected { background: #fdeccb } .other { color: #666 }
</style>
"""


def explain(draft: Draft, reading: Reading) -> str:
    verdict = "A product page" if is_product(reading) else "Not a product page"
    facts = [
        ("article number", ", ".join(reading.skus)),
        ("brand", reading.brand),
        ("language", reading.language),
    ]
    facts += [("picture", url) for url in reading.images] + list(reading.attributes.items())
    return "\n".join(
        [
            f"{_HEAD}<title>{escape(reading.title or reading.url)}</title>",
            f"<h1>{verdict}: {reading.product_probability:.2f}</h1><p>{escape(reading.url)}</p>",
            _table("Names", ("", "probability", "found in", "text"), _name_rows(draft, reading)),
            _table("Details", (), [_row("", label, value) for label, value in facts if value]),
            _table(
                "Blocks",
                ("", "probability", "layout", "wording", "element", "text"),
                _block_rows(draft, reading),
            ),
        ]
    )


def _table(title: str, columns: tuple[str, ...], rows: list[str]) -> str:
    head = "".join(f"<th>{column}</th>" for column in columns)
    return "\n".join([f"<h2>{title}</h2><table><tr>{head}</tr>", *rows, "</table>"])


def _row(state: str, *cells: str | float | None) -> str:
    shown = (f"{cell:.2f}" if isinstance(cell, float) else escape(cell or "") for cell in cells)
    return f'<tr class="{state}">{"".join(f"<td>{cell}</td>" for cell in shown)}</tr>'


def _name_rows(draft: Draft, reading: Reading) -> list[str]:
    best, rows = best_name(reading), []
    for name in sorted(draft.names, key=lambda name: -name.probability):
        state = "chosen" if best and name.text == best.text else "rejected"
        sources = (
            source.name.lower().replace("_", " ") for source in NameSource if name.sources >> source & 1
        )
        rows.append(_row(state, state, name.probability, ", ".join(sources), name.text))
    return rows


def _block_rows(draft: Draft, reading: Reading) -> list[str]:
    outline, rows = draft.outline, []
    chosen = {(part.block, part.text[:50]) for part in description_parts(reading)}
    layout = dict(zip(draft.blocks.tolist(), sigmoid(draft.block_scores).tolist(), strict=False))
    for block, text in enumerate(outline.texts):
        tag = draft.page.layout.nodes[outline.boxes[block]].tag
        snippets = [snippet for snippet in draft.snippets if snippet.block == block]
        for snippet in snippets:
            state = "chosen" if (block, snippet.text[:50]) in chosen else "rejected"
            scores = (snippet.probability, layout.get(block), snippet.text_probability)
            rows.append(_row(state, state, *scores, tag, snippet.text))
        if block == draft.anchor and not snippets:
            rows.append(_row("chosen", "name", None, None, None, tag, text))
        elif not snippets:
            rows.append(_row("other", "", None, layout.get(block), None, tag, text))
    unseen = (part for part in description_parts(reading) if part.block < 0)
    return rows + [
        _row("chosen", "chosen", part.probability, None, None, "markup", part.text) for part in unseen
    ]
