"""Digests of source code, with all that it imports, found without running any of it."""

import ast
import importlib.util
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

from usps_srm.common.digests import digest
from usps_srm.common.pipeline_files import PACKAGE

OURS = "usps_srm"


def code_version(names: Iterable[str], own: str = "") -> str:
    """Of all that `names` and a user's `own` code can reach, less libraries.

    A name is a module, something in one, or `module:function` for just that part of the module.
    """
    sources = Sources()
    for name in names:
        sources.add(name)
    if own:
        sources.add_own(own, Path())
    return _version(sources.texts)


def own_version(own: str, root: Path = Path()) -> str | None:
    """Of a user's `module.Class` or `file.py:name`, without ours. None if there is none."""
    sources = Sources()
    sources.add_own(own, root)
    theirs = {name: text for name, text in sources.texts.items() if top_package(name) != OURS}
    return _version(theirs) if theirs else None


def _version(texts: dict[str, bytes]) -> str:
    return digest(repr(sorted(texts.items())).encode())


class Sources:
    def __init__(self) -> None:
        self.texts: dict[str, bytes] = {}  # by module
        self.seen: set[str] = set()
        self.folders = [str(Path.cwd())]  # where a user's imports are looked for first
        self.own_package = ""  # followed even if it is installed

    def add_own(self, own: str, root: Path) -> None:
        file = root / own.rpartition(":")[0]
        self.folders = [str(root.absolute())]
        if file.suffix != ".py":
            self.own_package = (
                "" if top_package(own) == "sklearn" else top_package(own.replace(":", "."))
            )
            self.add(own.replace(":", "."))
        elif file.is_file():
            self.folders.append(str(file.parent.absolute()))
            self._read(file.name, file, package="")

    def add(self, name: str) -> None:
        if name in self.seen:
            return
        self.seen.add(name)
        dotted, _, function = name.partition(":")
        for module, file in self._locate(dotted):
            package = module if file.name == "__init__.py" else module.rpartition(".")[0]
            if function and module == dotted:
                self._read_part(name, file, function, package)
            elif module not in self.texts:
                self._read(module, file, package)
            if (stub := file.with_suffix(".pyi")).exists() and top_package(module) == OURS:
                self._follow_lazy(stub, package, dotted.removeprefix(module).lstrip("."))

    def _read(self, module: str, file: Path, package: str) -> None:
        self.texts[module] = text = file.read_bytes()
        for _, imported in _imports_in(text, package):
            if top_package(imported) == OURS or top_package(module) != OURS:
                self.add(imported)

    def _read_part(self, name: str, file: Path, function: str, package: str) -> None:
        """So that a study's plot can be edited without its fits being made again."""
        statements, names = _needed_by(function, ast.parse(file.read_bytes()).body)
        definitions = [s for s in statements if not isinstance(s, ast.Import | ast.ImportFrom)]
        self.texts[name] = "\n".join(map(ast.dump, definitions)).encode()
        for bound, imported in _imports(statements, package):
            if bound in names and top_package(imported) == OURS:
                self.add(imported)

    def _follow_lazy(self, stub: Path, package: str, wanted: str) -> None:
        for bound, imported in _imports_in(stub.read_bytes(), package):
            if wanted in ("", "*", bound):
                self.add(imported)

    def _locate(self, dotted: str) -> Iterator[tuple[str, Path]]:
        """The modules that importing it runs, outermost first."""
        parts = dotted.split(".")
        places = [str(PACKAGE.parent)] if parts[0] == OURS else self.folders
        for depth, part in enumerate(parts, 1):
            spec = PathFinder.find_spec(part, places)
            if depth == 1 and not (spec and spec.origin):
                with suppress(ValueError):
                    spec = importlib.util.find_spec(part) or spec
            if not spec or (parts[0] not in (OURS, self.own_package) and is_library(spec.origin)):
                return
            if spec.origin and spec.origin.endswith(".py"):
                yield ".".join(parts[:depth]), Path(spec.origin)
            places = list(spec.submodule_search_locations or [])


def _needed_by(function: str, module: list[ast.stmt]) -> tuple[list[ast.stmt], set[str]]:
    """The module without the definitions that `function` cannot reach, and the names in use."""
    names = {function}
    while True:
        kept = [s for s in module if _defined(s) is None or _defined(s) in names]
        used = {node.id for s in kept for node in ast.walk(s) if isinstance(node, ast.Name)}
        if used <= names:
            return kept, names
        names |= used


def _defined(statement: ast.stmt) -> str | None:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return None


@cache
def _imports_in(text: bytes, package: str) -> list[tuple[str, str]]:
    try:
        return list(_imports(ast.parse(text).body, package))
    except (SyntaxError, ValueError):  # whoever imports it will say so
        return []


def _imports(nodes: Iterable[ast.AST], package: str) -> Iterator[tuple[str, str]]:
    """Each name that is bound, with the full name of what it is."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (
                (alias.asname or top_package(alias.name), alias.name) for alias in node.names
            )
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                module = importlib.util.resolve_name(
                    "." * node.level + (node.module or ""), package
                )
                yield from ((a.asname or a.name, f"{module}.{a.name}") for a in node.names)
        elif not isinstance(node, ast.expr):
            yield from _imports(ast.iter_child_nodes(node), package)


def top_package(name: str) -> str:
    return name.partition(".")[0]


def is_library(origin: str | None) -> bool:
    if origin is None:
        return False
    installed = {"site-packages", "dist-packages"} & set(Path(origin).parts)
    return bool(installed) or Path(origin).is_relative_to(sysconfig.get_path("stdlib"))
