"""Paths, streams, folders and archives as named bytes. Nothing is unpacked onto the disk."""

import bz2
import gzip
import io
import lzma
import os
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from bayesrank._core.errors import InputError
from bayesrank.readers.parsing.limits import MAX_FILES, check_limit, check_size, read_limited

Loader = Callable[[], bytes]

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}
_DAMAGE = (zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
ARCHIVES = (".tar", ".tgz", ".zip")
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


@dataclass(frozen=True)
class Files:
    """Loaders by relative POSIX path. `listed` files were each named by the user."""

    name: str
    loaders: dict[str, Loader]
    listed: bool = True


def is_file(source: object) -> bool:
    """Whether the source is a path or an open stream."""
    return isinstance(source, str | os.PathLike) or callable(getattr(source, "read", None))


def gather(sources: Sequence[Any]) -> Files:
    """The files of one or more paths and streams."""
    found = [_with_archives_opened(_gather_one(source)) for source in sources]
    if len(found) == 1:
        return found[0]
    loaders: dict[str, Loader] = {}
    for files, source in zip(found, sources, strict=True):
        # The whole path, since files in different folders often share a name.
        whole = files.name if hasattr(source, "read") else Path(source).as_posix().lstrip("/")
        for path, loader in files.loaders.items():
            key = str(PurePosixPath(whole).with_name(path)) if files.listed else f"{whole}/{path}"
            if key in loaders:
                raise InputError(f"'{key}' is given twice. Give each file once, with its own name.")
            loaders[key] = loader
    name = f"{found[0].name} and {len(found) - 1} more"
    return Files(name, loaders, all(files.listed for files in found))


def _gather_one(source: Any) -> Files:
    if isinstance(source, str) and source == "-":
        return _of_bytes(read_limited(sys.stdin.buffer, "standard input"), "standard input")
    if hasattr(source, "read") and not isinstance(source, os.PathLike):
        name = getattr(source, "name", None)
        name = os.path.basename(name) if isinstance(name, str) and name else "stream"
        try:
            return _of_bytes(read_limited(source, name), name)
        except UnicodeDecodeError:
            raise InputError(
                f"'{name}' is not in the encoding it was opened with. Pass its path."
            ) from None
    path = Path(os.path.expanduser(source))
    if os.path.isdir(path):
        return _of_folder(path)
    return _of_bytes(_read_path(path), path.name)


def _with_archives_opened(files: Files) -> Files:
    """A folder of nothing but archives, as COCO's downloads are, stands for what they hold."""
    if files.listed or not all(path.lower().endswith(ARCHIVES) for path in files.loaders):
        return files
    loaders: dict[str, Loader] = {}
    for path, load in files.loaders.items():
        members = _of_bytes(load(), path).loaders
        loaders |= {f"{path}/{key}": each for key, each in members.items()}
        check_limit(len(loaders), MAX_FILES, "files or more", files.name, "Give fewer archives.")
    return _limited(files.name, loaders)


def _read_path(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        check_size(size, path.name)
        with path.open("rb") as stream:
            # A pipe has no size, and a log may still grow.
            return stream.read(size) + read_limited(stream, path.name)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        if "\n" in str(path):
            raise InputError("The source is text, not a path. Wrap it in io.StringIO.") from None
        if str(path).startswith(("http:", "https:")):
            raise InputError(
                "bayesrank does not download. Save the file, and give its path."
            ) from None
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read '{path}': {reason}. Check the path.") from None


def _of_bytes(data: bytes, name: str) -> Files:
    data = _decompressed(data, name)
    if data.startswith(b"PK\x03\x04"):
        with _refusing_damage(name):
            archive = zipfile.ZipFile(io.BytesIO(data))
        check_limit(len(archive.infolist()), MAX_FILES, "files", name, "Give a smaller archive.")
        check_size(sum(member.file_size for member in archive.infolist()), name)
        if not _WORKBOOK_PARTS & set(archive.namelist()):
            loaders = {
                path.replace("\\", "/"): partial(_unpacked, archive.open, path, path)
                for path in archive.namelist()
                if not path.endswith("/") and not _is_hidden(path)
            }
            return _limited(name, dict(sorted(loaders.items())))
    if tarfile.is_tarfile(io.BytesIO(data)):
        return _of_tar(data, name)
    return Files(name, {_without_compression(name): lambda: data})


def _of_tar(data: bytes, name: str) -> Files:
    """Links are not followed."""
    loaders = {}
    with _refusing_damage(name):
        archive = tarfile.TarFile(fileobj=io.BytesIO(data))
        for count, member in enumerate(archive, 1):
            check_limit(count, MAX_FILES, "files or more", name, "Give a smaller archive.")
            if member.isfile() and not member.issparse() and not _is_hidden(member.name):
                path = PurePosixPath(member.name).as_posix()
                loaders[path] = partial(_unpacked, archive.extractfile, member, path)
    return _limited(name, dict(sorted(loaders.items())))


def _of_folder(folder: Path) -> Files:
    name, loaders = folder.resolve().name, {}
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(each for each in folders if not _is_hidden(each))
        for path in (Path(parent, each) for each in sorted(files) if not _is_hidden(each)):
            if path.is_file():
                loaders[path.relative_to(folder).as_posix()] = partial(_read_path, path)
        check_limit(len(loaders), MAX_FILES, "files or more", name, "Give a smaller folder.")
    return _limited(name, loaders)


def _limited(name: str, loaders: dict[str, Any]) -> Files:
    """Loaders that decompress, and that share one limit on size."""
    sizes: dict[str, int] = {}
    total = 0

    def load(path: str) -> bytes:
        nonlocal total
        data = _decompressed(loaders[path](), path)
        total += len(data) - sizes.get(path, 0)
        sizes[path] = len(data)
        check_size(total, name)
        return data

    plain = {path: _without_compression(path) for path in loaders}
    named = {
        path if plain[path] in loaders else plain[path]: partial(load, path) for path in loaders
    }
    return Files(name, dict(named), listed=False)


def _is_hidden(path: str) -> bool:
    parts = PurePosixPath(path).parts
    return any(part.startswith((".", "~$", "__MACOSX")) and part != ".." for part in parts)


def _without_compression(name: str) -> str:
    stem, suffix = os.path.splitext(name)
    return stem if suffix.lower() in {".gz", ".bz2", ".xz"} else name


def _decompressed(data: bytes, name: str) -> bytes:
    for magic, opener in _COMPRESSIONS.items():
        if data.startswith(magic):
            return _unpacked(opener, io.BytesIO(data), name)
    return data


def _unpacked(opener: Callable[[Any], Any], packed: object, name: str) -> bytes:
    with _refusing_damage(name), opener(packed) as stream:
        return read_limited(stream, name)


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, EOFError, ValueError, RuntimeError, *_DAMAGE):
        raise InputError(
            f"'{name}' is damaged, cut short or encrypted. Copy or compress it again."
        ) from None
