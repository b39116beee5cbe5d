"""The files of a folder or of a zip file, by their paths. Each is read only when it is needed."""

import io
import zipfile
import zlib
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path, PurePath, PurePosixPath

from mia_core.base.errors import InputError
from mia_core.tables.reading import limits
from mia_core.tables.reading.detection import DAMAGED, empty
from mia_core.tables.reading.read import Upload, load_file, reporting_unreadable

# What systems and Excel leave in a folder.
_LEFTOVERS = (".", "~$", "thumbs.db", "desktop.ini", "__macosx")
_BROKEN = zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError, ValueError


def files_of(source: Path | Upload) -> dict[str, Callable[[], bytes]]:
    if isinstance(source, Path) and source.is_dir():
        return {p.relative_to(source).as_posix(): partial(_content, p) for p in files_in(source)}
    found = _entries(source if isinstance(source, Upload) else load_file(source))
    return {path: read for path, read in found.items() if not _is_leftover(PurePosixPath(path))}


def files_in(folder: Path) -> list[Path]:
    """Return the files of a folder, and of the folders in it."""
    with reporting_unreadable(folder):
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return [path for path in paths if not _is_leftover(path.relative_to(folder))]


def _is_leftover(path: PurePath) -> bool:
    return any(part.lower().startswith(_LEFTOVERS) for part in path.parts)


def is_zip(name: str) -> bool:
    """Only its name tells a zip of files from a workbook, which is a zip too."""
    return name.lower().endswith(".zip")


def unzipped(upload: Upload) -> tuple[Upload, ...]:
    """Return the files of a zip, without their folders, or else the file itself."""
    if not is_zip(upload.name):
        return (upload,)
    files = files_of(upload).items()
    if not files:
        raise empty(upload.name)
    return tuple(Upload(PurePosixPath(path).name, read()) for path, read in files)


def zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def _content(path: Path) -> bytes:
    return load_file(path).content


def _entries(upload: Upload) -> dict[str, Callable[[], bytes]]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(upload.content))
    except _BROKEN:
        raise InputError(
            "{file} is no zip file, or it is damaged. Zip the files again.", file=upload.name
        ) from None
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    limits.check_bytes(upload.name, sum(entry.file_size for entry in entries))

    def read(entry: zipfile.ZipInfo) -> bytes:
        try:
            # A size stops the inflating there, whatever the entry really holds.
            with archive.open(entry) as file:
                return file.read(entry.file_size + 1)
        except _BROKEN:
            raise InputError(DAMAGED, file=f"{upload.name}/{entry.filename}") from None

    return {entry.filename.replace("\\", "/"): partial(read, entry) for entry in entries}
