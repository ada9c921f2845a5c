"""A digest of our own code, with all that it imports, found without running any of it."""

import ast
import importlib.util
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from usps_srm.common.digests import digest, source_digest
from usps_srm.common.pipeline_files import PACKAGE


def code_version(names: Iterable[str]) -> str:
    """A name is a module, or something in one. Those outside this package are left out."""
    waiting, digests = [name for name in names if _is_ours(name)], {}
    while waiting:
        file, wanted = _locate(waiting.pop())
        if (stub := file.with_suffix(".pyi")).exists():  # a package that imports names lazily
            waiting += [name for bound, name in _imports(stub) if wanted in ("", bound)]
        elif (place := file.relative_to(PACKAGE).as_posix()) not in digests:
            digests[place] = source_digest(file.read_bytes())
            waiting += [name for _, name in _imports(file)]
            if file.name == "__init__.py" and not wanted:  # a whole package
                waiting += [
                    f"{_package(file)}.{module.stem}" for module in file.parent.glob("*.py")
                ]
    return digest(repr(sorted(digests.items())).encode())


def _locate(name: str) -> tuple[Path, str]:
    """The innermost module in `name`, and what is wanted from it."""
    place = PACKAGE
    for part in name.split(".")[1:]:
        if (place / part / "__init__.py").exists():
            place /= part
        elif (place / f"{part}.py").exists():
            return place / f"{part}.py", ""
        else:
            return place / "__init__.py", part
    return place / "__init__.py", ""


def _imports(file: Path) -> list[tuple[str, str]]:
    return _imports_in(file.read_bytes(), _package(file))


def _package(file: Path) -> str:
    return ".".join(file.parent.relative_to(PACKAGE.parent).parts)


@cache
def _imports_in(source: bytes, package: str) -> list[tuple[str, str]]:
    """Each name that is bound, with the full name of what it is."""
    found = []
    for node in _statements(ast.parse(source)):
        if isinstance(node, ast.Import):
            found += [(alias.name, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            found += [(alias.name, f"{module}.{alias.name}") for alias in node.names]
    return [(bound, name) for bound, name in found if _is_ours(name)]


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield child
            yield from _statements(child)


def _is_ours(name: str) -> bool:
    return name.partition(".")[0] == PACKAGE.name
