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
from collections.abc import Callable, Sequence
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
_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
)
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
    found = [_gather_one(source) for source in sources]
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
        archive = _open_zip(data, name)
        if not _WORKBOOK_PARTS & set(archive.namelist()):
            members = [
                m for m in archive.infolist() if not m.is_dir() and not _is_hidden(m.filename)
            ]
            loaders = {m.filename.replace("\\", "/"): partial(_member, archive, m) for m in members}
            return _limited(name, dict(sorted(loaders.items())))
    if data[257:262] == b"ustar" and b"\x00" in data[:257]:
        return _of_tar(data, name)
    return Files(name, {_without_compression(name): lambda: data})


def _of_tar(data: bytes, name: str) -> Files:
    """Each member is a slice of the archive. Links are not followed."""

    def content(member: tarfile.TarInfo) -> bytes:
        return data[member.offset_data : member.offset_data + member.size]

    loaders = {}
    try:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            for count, member in enumerate(archive, 1):
                check_limit(count, MAX_FILES, "files or more", name, "Give a smaller archive.")
                if member.isfile() and not member.issparse() and not _is_hidden(member.name):
                    loaders[PurePosixPath(member.name).as_posix()] = partial(content, member)
    except tarfile.TarError:
        raise _damaged(name) from None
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


def _damaged(name: str) -> InputError:
    return InputError(f"'{name}' is damaged, cut short or encrypted. Copy or compress it again.")


def _decompressed(data: bytes, name: str) -> bytes:
    for magic, opener in _COMPRESSIONS.items():
        if data.startswith(magic):
            try:
                return read_limited(opener(io.BytesIO(data)), name)
            except InputError:
                raise
            except _DAMAGE:
                raise _damaged(name) from None
    return data


def _open_zip(data: bytes, name: str) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _DAMAGE:
        raise _damaged(name) from None
    check_limit(len(archive.infolist()), MAX_FILES, "files", name, "Give a smaller archive.")
    check_size(sum(member.file_size for member in archive.infolist()), name)
    return archive


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(member) as stream:
            return read_limited(stream, member.filename)
    except InputError:
        raise
    except _DAMAGE:
        raise _damaged(member.filename) from None
