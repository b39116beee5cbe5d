"""Small files that would take gigabytes to read."""

import io
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet

_SPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text")
)


def stray_cell():
    book = openpyxl.Workbook()
    for row in [("age", "weight"), *((n % 70, 50 + n / 8) for n in range(400))]:
        book.active.append(row)
    book.active["AU1048576"] = "x"
    book.save(content := io.BytesIO())
    return content.getvalue()


def ods(*rows):
    """Each row is how often it repeats, then its cells as a text and how often that repeats."""

    def cell(text, times):
        body = f' office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
        return f'<table:table-cell table:number-columns-repeated="{times}"{body if text else "/>"}'

    lines = "".join(
        f'<table:table-row table:number-rows-repeated="{times}">'
        f"{''.join(cell(*each) for each in cells)}</table:table-row>"
        for times, *cells in rows
    )
    table = f'<table:table table:name="a">{lines}</table:table>'
    sheet = f"<office:spreadsheet>{table}</office:spreadsheet>"
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet", 0)
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {_SPACES}><office:body>{sheet}</office:body>"
            "</office:document-content>",
        )
    return content.getvalue()


def far_cell():
    return ods((1, ("age", 1)), (20, ("x", 1)), (90_000, ("", 1)), (1, ("", 1_000), ("x", 1)))


def repeated_cell():
    return ods((1, ("text", 1)), (1_000, (np.random.default_rng(0).bytes(49_000).hex(), 100)))


def repeated_blob():
    blob = pa.array([np.random.default_rng(0).bytes(350_000)])
    table = pa.table(
        {"age": range(4_000), "scan": pa.DictionaryArray.from_arrays([0] * 4_000, blob)}
    )
    pyarrow.parquet.write_table(table, content := io.BytesIO(), store_schema=False)
    return content.getvalue()


FILES = {
    "stray.xlsx": stray_cell,
    "far.ods": far_cell,
    "repeated.ods": repeated_cell,
    "blob.parquet": repeated_blob,
}
