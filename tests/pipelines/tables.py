"""HTML tables for tests."""


def table(heads, *rows):
    lines = ["".join(f"<th>{head}</th>" for head in heads)] * bool(heads)
    lines += ["".join(f"<td>{cell}</td>" for cell in row) for row in rows]
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"
