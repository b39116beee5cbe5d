"""Output files: written whole or not at all, and never over an input."""

import os
import re
import secrets
import shutil
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from mia_core.base.errors import InputError


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any long work, the outputs that would fail or destroy something."""
    wanted = list(filter(None, outputs))
    check_apart(wanted, inputs)
    for output in wanted:
        if os.path.isdir(output) or not os.path.isdir(output.parent):  # noqa: PTH112
            raise _cannot_write(output)
        if str(output) != "-" and not _is_stream(output):
            try:
                (probe := _partial(output)).touch()
                probe.unlink()
            except OSError:
                raise _cannot_write(output) from None


def check_apart(outputs: Iterable[Path], inputs: Iterable[Path | None]) -> None:
    taken = list(filter(None, inputs))
    for output in outputs:
        if any(_is_same_file(output, other) for other in taken):
            raise InputError(
                "{file} is already an input or another output. Choose another name.",
                file=str(output),
            )
        if any(_is_same_file(output.parent, other) for other in taken) and str(output) != "-":
            raise InputError(
                "{file} would be read as one of the tables in its folder. Write it elsewhere.",
                file=str(output),
            )
        taken.append(output)


def write_all(contents: Mapping[Path, bytes | bytearray], *, private: Container[Path] = ()) -> None:
    """No file takes its name until all are on the disk. ``private`` ones are their owner's only."""
    partials: dict[Path, Path] = {}
    path = Path()
    try:
        for path, content in contents.items():
            if _is_stream(path):
                with path.open("ab") as stream:
                    stream.write(content)
                continue
            partials[path] = partial = _partial(path)
            usual = path.stat().st_mode if path.exists() else 0o666
            partial.touch(mode=0o600 if path in private else usual)
            partial.write_bytes(content)
        for path, partial in partials.items():
            partial.replace(path.resolve())
    except OSError:
        raise _cannot_write(path) from None
    finally:
        for partial in partials.values():
            with suppress(OSError):
                partial.unlink()


def check_new_folder(path: Path) -> None:
    if os.path.lexists(path) and not (path.is_dir() and not any(path.iterdir())):
        raise InputError("{file} already exists. Choose a new folder.", file=str(path))
    if not os.access(path.resolve().parent, os.W_OK):
        raise _cannot_write(path)


def make_private_folder(path: Path) -> None:
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        raise _cannot_write(path) from None


@contextmanager
def writing_folder(path: Path) -> Iterator[Path]:
    """A folder to fill, kept to its owner, which takes the name only once it is whole."""
    partial = _partial(path)
    try:
        partial.mkdir(mode=0o700)
        yield partial
        with suppress(FileNotFoundError):
            path.resolve().rmdir()
        partial.rename(path.resolve())
    except OSError:
        raise _cannot_write(path) from None
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _is_stream(path: Path) -> bool:
    """A pipe, a device or an open descriptor must be added to, and never replaced."""
    is_descriptor = re.fullmatch(r"/dev/(std\w+|fd/\d+)|/proc/\w+/fd/\d+", path.as_posix())
    return bool(is_descriptor) or (os.path.exists(path) and not path.is_file())  # noqa: PTH110


def _partial(path: Path) -> Path:
    return path.resolve().with_name(f".mia-{secrets.token_hex(8)}.partial")


def _is_same_file(a: Path, b: Path) -> bool:
    try:
        return a.samefile(b)
    except OSError:
        return os.path.realpath(a) == os.path.realpath(b)


def _cannot_write(path: Path) -> InputError:
    return InputError(
        "{file} cannot be written. Choose a file name in a folder that you can write to.",
        file=str(path),
    )
