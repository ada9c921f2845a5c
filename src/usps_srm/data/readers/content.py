"""A file's bytes, decompressed within the limits, and its lines of text."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from usps_srm.data.limits import (
    EXPANSION_FREE_BYTES,
    MAX_BYTES,
    MAX_EXPANSION,
    MAX_LINE_BYTES,
    MAX_LINES,
    check_limit,
)
from usps_srm.errors import UserError

ZIP_MAGIC = b"PK\x03\x04"
HDF5_MAGIC = b"\x89HDF\r\n\x1a\n"
DAMAGE = (EOFError, OSError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_BZIP2_MAGIC = re.compile(rb"BZh[1-9]")
_CHUNK_BYTES = 1 << 20
_FORMS = "CSV, TSV, ESL or LIBSVM text, .npz, HDF5 or a folder of images"


def read_content(path: Path) -> bytes:
    check_limit(str(path), path.stat().st_size, MAX_BYTES, "bytes")
    with path.open("rb") as file:
        try:
            with _decompressed(str(path), file) as stream:
                content = _read_within_limits(str(path), stream, file)
        except DAMAGE as error:
            raise UserError(f"{path} is truncated or damaged: {error}.") from error
    if not content or content.isspace():
        raise UserError(f"{path} is empty.")
    return content


def text_lines(name: str, content: bytes) -> Iterator[str]:
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", errors="replace")
    for number, line in enumerate(text, start=1):
        if "\N{REPLACEMENT CHARACTER}" in line or "\0" in line:
            raise UserError(
                f"{name}, row {number}: this is not UTF-8 text. In a spreadsheet, save as "
                f'"CSV UTF-8". The forms that can be read are {_FORMS}.'
            )
        yield line


def count_line_ends(content: bytes) -> int:
    return max(content.count(b"\n"), content.count(b"\r"))


def _decompressed(name: str, file: io.BufferedReader) -> IO[bytes] | io.BufferedIOBase:
    magic = file.peek(8)
    if magic.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=file)
    if _BZIP2_MAGIC.match(magic):
        return bz2.BZ2File(file)
    if magic.startswith(b"\xfd7zXZ\0"):
        return lzma.LZMAFile(file)
    if magic.startswith(ZIP_MAGIC):
        return _zip_member(name, file)
    return file


def _zip_member(name: str, file: IO[bytes]) -> IO[bytes]:
    """The one file in a zip archive or, for `.npz`, the archive itself."""
    archive = zipfile.ZipFile(file)
    members = [m for m in archive.namelist() if not (m.endswith("/") or m.startswith("__MACOSX"))]
    if any(member.endswith(".npy") for member in members):
        file.seek(0)
        return file
    if "xl/workbook.xml" in members or "content.xml" in members:
        raise UserError(f'{name} is a spreadsheet\'s workbook. Save it as "CSV UTF-8".')
    if len(members) != 1:
        raise UserError(f"{name} is an archive of {len(members)} files. Unpack it first.")
    check_limit(name, archive.getinfo(members[0]).file_size, MAX_BYTES, "bytes once decompressed")
    return archive.open(members[0])


def _read_within_limits(name: str, stream: IO[bytes] | io.BufferedIOBase, file: IO[bytes]) -> bytes:
    content = io.BytesIO()
    chunk = stream.read(_CHUNK_BYTES)
    is_text = not chunk.startswith((ZIP_MAGIC, HDF5_MAGIC))
    lines = unbroken_bytes = 0
    while chunk:
        check_limit(name, content.tell() + len(chunk), MAX_BYTES, "bytes once decompressed")
        # The limits below stop most compression bombs long before that one.
        if content.tell() > EXPANSION_FREE_BYTES:
            expansion = content.tell() // file.tell()
            check_limit(name, expansion, MAX_EXPANSION, "times its size once decompressed")
        if is_text:
            line_ends = count_line_ends(chunk)
            lines += line_ends
            unbroken_bytes = 0 if line_ends else unbroken_bytes + len(chunk)
            check_limit(name, lines, MAX_LINES, "lines")
            check_limit(name, unbroken_bytes, MAX_LINE_BYTES, "bytes a line")
        content.write(chunk)
        chunk = stream.read(_CHUNK_BYTES)
    return content.getvalue()
