"""The ways in which people write one table."""

import gzip
import io
import tempfile
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import xlwt

from mia_core.tables.reading.read import Upload
from support.registry import as_csv

NUMBERS = ["poids kg", "revenu", "visites", "taux"]


def edited(change, **options):
    def write(frame):
        text = as_csv(frame, **options).content.decode()
        return Upload("table.csv", change(text).encode())

    return write


def respelt(names, spell, **options):
    def write(frame):
        for name in names:
            frame[name] = frame[name].map(spell, na_action="ignore")
        return as_csv(frame, **options)

    return write


def binary(name, save):
    def write(frame):
        buffer = io.BytesIO()
        save(frame, buffer)
        return Upload(name, buffer.getvalue())

    return write


def statistical(extension, save):
    def write(frame):
        frame = frame.astype({"fumeur": int}).fillna({"ville": "", "pays": ""})
        frame.columns = [name.replace(" ", "_").replace("â", "a") for name in frame]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table" + extension)
            save(frame, str(path))
            return Upload(path.name, path.read_bytes())

    return write


def save_xls(frame, buffer):
    book = xlwt.Workbook()
    sheet, as_date = book.add_sheet("data"), xlwt.easyxf(num_format_str="dd/mm/yyyy")
    for row, cells in enumerate([list(frame), *frame.astype(object).to_numpy().tolist()]):
        for place, cell in enumerate(cells):
            if not pd.isna(cell):
                sheet.write(row, place, cell, *[as_date] * isinstance(cell, pd.Timestamp))
    book.save(buffer)


def grouped(thousands, decimal):
    return lambda value: f"{value:,}".translate({ord(","): thousands, ord("."): decimal})


def with_empty_columns(frame):
    frame.insert(3, "", None)
    frame.insert(0, "", None, allow_duplicates=True)
    return as_csv(frame)


def everything_french(frame):
    frame["fumeur"] = frame["fumeur"].map({True: "VRAI", False: "FAUX"})
    frame["revenu"] = frame["revenu"].map(grouped("\xa0", ",")) + " €"
    frame["code postal"] = frame["code postal"].astype(int)
    text = frame.to_csv(sep=";", decimal=",", date_format="%d/%m/%Y", lineterminator="\r\n")
    return Upload("export.CSV", f"Export du registre;;;\r\n;;;\r\n{text}".encode("cp1252"))


FORMS = {
    "semicolon": lambda f: as_csv(f, sep=";"),
    "tab": lambda f: as_csv(f, "table.tsv", sep="\t"),
    "bar": lambda f: as_csv(f, "table.txt", sep="|"),
    "sep line": edited(lambda text: "sep=;\r\n" + text, sep=";"),
    "all quoted": lambda f: as_csv(f, quoting=1),
    **{name: lambda f, name=name: as_csv(f, encoding=name) for name in
       ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")},
    "crlf": lambda f: as_csv(f, lineterminator="\r\n"),
    "cr": lambda f: as_csv(f, lineterminator="\r"),
    "no final line end": edited(str.rstrip),
    "gzip": lambda f: Upload("table.csv.gz", gzip.compress(as_csv(f).content)),
    "title rows": edited(lambda text: "Registre, 2024\nExported on,2024-05-01\n\n" + text),
    "padded title rows": edited(lambda text: "Registre" + "," * 10 + "\n" + "," * 10 + "\n" + text),
    "empty rows": edited(lambda text: text.replace("\n", "\n\n" + "," * 10 + "\n", 5) + "\n\n"),
    "a note below": edited(lambda text: text + "\nSource: the registry\n"),
    "a total below": edited(lambda text: text + "Total,,9,9" + "," * 7 + "\n"),
    "empty columns": with_empty_columns,
    "trailing separator": edited(lambda text: text.replace("\n", ",\n").replace(",\n", "\n", 1)),
    "row counter": lambda f: as_csv(f, index=True),
    "shuffled row names": lambda f: as_csv(f.set_axis(np.arange(80)[::-1] * 3), index=True),
    "row counter without header cell": lambda f: as_csv(f, index=True, index_label=False),
    "named row counter": lambda f: as_csv(f, index=True, index_label="index"),
    "decimal comma": lambda f: as_csv(f, sep=";", decimal=","),
    "quoted decimal comma": lambda f: as_csv(f, decimal=","),
    "comma thousands": respelt(NUMBERS, grouped(",", ".")),
    "point thousands": respelt(NUMBERS, grouped(".", ","), sep=";"),
    **{f"thousands {mark!r}": respelt(NUMBERS, grouped(mark, ","), sep=";") for mark in
       " \xa0\u202f'"},
    "1.0": respelt(["âge", "stade", "code postal"], lambda value: f"{int(value)}.0"),
    "1,00": respelt(["âge", "stade"], lambda value: f"{value},00", sep=";"),
    "scientific": respelt(NUMBERS, lambda value: f"{value:.8E}"),
    "euros": respelt(["revenu"], lambda value: f"{value} €"),
    "dollars": respelt(["revenu"], lambda value: f"${value:,}"),
    **{f"dates {layout}": lambda f, layout=layout: as_csv(f, date_format=layout) for layout in
       ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y",
        "%d%b%Y", "%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p")},
    "dates in another zone": respelt(
        ["admission"], lambda date: date.tz_localize("UTC").tz_convert("Europe/Paris").isoformat()
    ),
    **{f"booleans {yes}": respelt(["fumeur"], {True: yes, False: no}.get) for yes, no in
       (("VRAI", "FAUX"), ("oui", "non"), ("1", "0"), ("Y", "N"), ("true", "false"))},
    **{f"gaps as {gap}": lambda f, gap=gap: as_csv(f, na_rep=gap) for gap in
       ("N/A", "NaN", "null", "#N/A", ".", " ")},
    "R, with NA for gaps and a quoted country": edited(
        lambda text: text.replace('"gap"', "NA"), na_rep="gap", quoting=2
    ),
    "upper case": edited(str.upper),
    "decomposed accents": edited(lambda text: unicodedata.normalize("NFD", text)),
    "spaced headers": lambda f: as_csv(f.rename(columns=lambda n: f" {n.replace(' ', '_')}\xa0")),
    "spaced levels": respelt(["ville"], lambda text: f" {text.replace(' ', '  ')} "),
    "column order": lambda f: as_csv(f[f.columns[::-1]]),
    "lost leading zero": respelt(["code postal"], int),
    "excel text guard": respelt(["code postal"], '="{}"'.format),
    "everything French": everything_french,
    "dataframe": lambda f: f,
    "dataframe of objects": lambda f: f.astype(object),
    "nullable dataframe": lambda f: f.convert_dtypes(),
    "xlsx": binary("table.xlsx", lambda f, to: f.to_excel(to, index=False, engine="openpyxl")),
    "xlsx with an offset": binary(
        "table.xlsx", lambda f, to: f.to_excel(to, startrow=3, startcol=2, engine="openpyxl")
    ),
    "xls": binary("table.xls", save_xls),
    "ods": binary("table.ods", lambda f, to: f.to_excel(to, index=False, engine="odf")),
    "parquet": binary("table.parquet", lambda f, to: f.to_parquet(to)),
    "parquet with float32, categories and an index": binary(
        "table.parquet",
        lambda f, to: f.astype({"poids kg": "float32", "ville": "category"})
        .to_parquet(to, index=True),
    ),
    "json lines": binary(
        "table.jsonl", lambda f, to: f.to_json(to, orient="records", lines=True, date_format="iso")
    ),
    "spss": statistical(".sav", pyreadstat.write_sav),
    "stata": statistical(".dta", pyreadstat.write_dta),
    "sas transport": statistical(".xpt", pyreadstat.write_xport),
}  # fmt: skip
