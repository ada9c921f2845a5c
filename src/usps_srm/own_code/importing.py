"""Importing a user's code as Python would, but apart from the rest of the process.

Each file or module that a config names gets a `Scope`: a package of its own, which holds every
module of the user's that it imports. Those modules have the scope's `__import__`, so their
`import utils` finds their own, whenever it runs, and nobody else's does.
"""

import builtins
import importlib
import importlib.util
import itertools
import json
import os
import sys
from collections.abc import Sequence
from functools import cache, reduce
from importlib import machinery, metadata
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from usps_srm.common.digests import source_digest
from usps_srm.own_code.reads import READS, Reads, absolute, listen, readers_of, unwatched
from usps_srm.own_code.seen import (
    LIBRARY,
    MODULE,
    NO_ROOT,
    changes,
    find_shared,
    is_installed,
    version,
)
from usps_srm.own_code.stand_ins import Environment, stand_in, with_readers_noted

PREFIX = f"{__package__}.scope_"
# Every fit depends on these, so they are not listed as a user's.
OUR_LIBRARIES = {"usps_srm", "torch", "numpy", "scipy", "sklearn", "joblib", "threadpoolctl"}

_scopes: dict[str, "Scope"] = {}  # by package. Old ones stay, for the objects that they made
_latest: dict[tuple[str, str], "Scope"] = {}
_lent: set[str] = set()  # plain names in `sys.modules`, until the next `load`
_copies = itertools.count()


def load(source: str, root: Path = Path()) -> Any:
    """`module.Class` or `file.py:name`, as the project in `root` has it now."""
    entry, _, name = source.rpartition(":" if ":" in source else ".")
    while _lent:
        sys.modules.pop(_lent.pop(), None)
    key = str(root.resolve()), entry
    scope = _latest.pop(key, None)
    with unwatched():
        is_current = scope is not None and not changes(scope.reads.seen, NO_ROOT)
    if scope is None or not is_current:
        # The name says where the code is, so that joblib's workers can unpickle its classes.
        scope = Scope(PREFIX + json.dumps([*key, next(_copies)]).encode().hex())
    scope.reads.in_use()
    found = reduce(getattr, name.split("."), scope.run())
    _latest[key] = scope
    return found


class Scope:
    def __init__(self, package: str) -> None:
        root, self.entry, _ = json.loads(bytes.fromhex(package.removeprefix(PREFIX)))
        self.package = package
        self.reads = Reads(Path(root))
        self.file = absolute(Path(root, self.entry)) if self.entry.endswith(".py") else None
        self.folders = [str(self.file.resolve().parent), root] if self.file else [root]
        self.specs: dict[str, ModuleSpec | None] = {}  # by top-level name. None: not the user's
        environment = Environment(self.reads)
        self.stand_ins = {
            sys: stand_in(sys, path=[*self.folders, *sys.path]),
            os: stand_in(os, environ=environment, getenv=environment.get),
            importlib: stand_in(importlib, import_module=self.import_module),
        }
        self.builtins = vars(builtins) | {"__import__": self.import_statement, READS: self.reads}
        _scopes[package] = self
        listen()
        _serve_pickles()

    def run(self) -> Any:
        """The file or module that the config names."""
        if not self.file:
            top = self.entry.partition(".")[0]
            if not self.is_own(top) and top not in OUR_LIBRARIES:
                self.reads.library = top
            return self._resolve(self.entry)
        self.reads.note(str(self.file))
        file = self.file.resolve()
        name = file.stem.replace(".", "_")
        full_name = f"{self.package}.{name}"
        self.specs[name] = importlib.util.spec_from_file_location(
            full_name, file, loader=_Loader(full_name, str(file)), submodule_search_locations=None
        )
        return importlib.import_module(full_name)

    def _resolve(self, dotted: str) -> Any:
        """A module, or a class in one."""
        try:
            return self.import_module(dotted)
        except ModuleNotFoundError as error:
            parent, _, name = dotted.rpartition(".")
            if not parent or not f".{error.name}".endswith(f".{dotted}"):
                raise
            return getattr(self._resolve(parent), name)

    def import_module(self, name: str, package: str | None = None) -> ModuleType:
        name = importlib.util.resolve_name(name, package)
        return importlib.import_module(self._full_name(name))

    def import_statement(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        full_name = name if level else self._full_name(name)
        module = builtins.__import__(full_name, globals, locals, fromlist, level)
        if full_name != name and not fromlist:  # `import a.b` binds a
            return sys.modules[f"{self.package}.{name.partition('.')[0]}"]
        if not isinstance(module, ModuleType):  # a library may put anything in `sys.modules`
            return module
        return self.stand_ins.get(module) or with_readers_noted(module, module.__name__, self.reads)

    def _full_name(self, name: str) -> str:
        self.reads.in_use()
        return f"{self.package}.{name}" if self.is_own(name.partition(".")[0]) else name

    def is_own(self, top: str) -> bool:
        if top not in self.specs:
            with unwatched():
                spec = self._find_top(top)
                if not spec and not self._note_library(top):
                    return False  # it may yet be found, once `sys.path` has been changed
                self.specs[top] = spec
        return self.specs[top] is not None

    def _find_top(self, top: str) -> ModuleSpec | None:
        is_fixed = top in ("usps_srm", "__main__", *sys.builtin_module_names)
        if is_fixed or machinery.FrozenImporter.find_spec(top):
            return None
        name = f"{self.package}.{top}"
        # A relative entry starts from the project, which was the working folder of the fit.
        path = [str(absolute(self.reads.root / entry)) for entry in self.stand_ins[sys].path]
        shared = {str(absolute(self.reads.root / entry)) for entry in sys.path} - set(self.folders)
        first = list(itertools.takewhile(lambda entry: entry not in shared, path))
        spec = self.find(name, first)
        if spec and spec.loader:
            return spec
        if top in OUR_LIBRARIES or top in sys.stdlib_module_names:
            return None
        if elsewhere := find_shared(top):
            if _is_library(elsewhere):
                return None
            if elsewhere.origin:  # on PYTHONPATH, or installed for editing
                self.reads.note(MODULE + top)
                package = elsewhere.submodule_search_locations is not None
                return self.find(name, [str(Path(elsewhere.origin).resolve().parents[package])])
        for entry in path:  # the code has added an archive, or another environment's libraries
            is_packed = entry not in shared and (is_installed(Path(entry)) or Path(entry).is_file())
            if is_packed and machinery.PathFinder.find_spec(top, [entry]):
                self.reads.note_path(Path(entry))
                sys.path.append(entry)
                return None
        return self.find(name, path)

    def find(self, name: str, folders: Sequence[str]) -> ModuleSpec | None:
        """As Python's `PathFinder`, but with no cache, and noting where the module is not."""
        last = name.rpartition(".")[2]
        portions: list[str] = []
        for folder in dict.fromkeys(folders):
            if is_installed(Path(folder)) and folder not in self.folders:
                continue
            spec = machinery.FileFinder(folder, *_LOADERS).find_spec(name)
            for file in (Path(folder, last, "__init__.py"), Path(folder, f"{last}.py")):
                if not file.exists():
                    self.reads.note(str(file))
            if spec and spec.loader:
                self.reads.note(str(spec.origin))
                return spec
            portions += spec.submodule_search_locations or [] if spec else []
        return _package(name, portions) if portions else None

    def _note_library(self, top: str) -> bool:
        """Whether Python can import it."""
        if top in OUR_LIBRARIES or top in sys.stdlib_module_names:
            return True
        if top not in sys.modules and not find_shared(top):
            if version(LIBRARY + top) is None:
                self.reads.note(LIBRARY + top)  # installing it would be a change
            return False
        for distribution in _distributions(tuple(sys.path)).get(top, []):
            self.reads.note(LIBRARY + distribution)
        return True


@cache
def _serve_pickles() -> None:
    sys.addaudithook(_lend_to_pickle)


def _lend_to_pickle(event: str, arguments: tuple[Any, ...]) -> None:
    """A file that the user's own script pickled names `utils`, and looks in `sys.modules`."""
    if event != "pickle.find_class":
        return
    name, readers = arguments[0], readers_of(sys._getframe())[0]
    top = name.partition(".")[0]
    for scope in [scope for scope in _scopes.values() if scope.reads in readers]:
        if scope.is_own(top):
            for needed in (top, name):
                module = scope.import_module(needed)
                if needed in _lent or needed not in sys.modules:
                    sys.modules[needed] = module
                    _lent.add(needed)


@cache
def _distributions(_path: tuple[str, ...]) -> Any:
    return metadata.packages_distributions()


def _is_library(spec: ModuleSpec) -> bool:
    """Compiled code counts as one wherever it is, since it cannot be loaded twice."""
    folders = [Path(folder) for folder in spec.submodule_search_locations or []]
    if not spec.origin:
        return not folders or any(map(is_installed, folders))
    file = Path(spec.origin)
    if is_installed(file) or file.suffix != ".py" or not file.is_file():
        return True
    is_pips = any(file.parents[bool(folders)].glob("*.dist-info"))  # as after `--target`
    return is_pips or any(any(folder.rglob("*.so")) for folder in folders)


def _package(name: str, folders: list[str]) -> ModuleSpec:
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = folders
    return spec


def _scope_of(module: str) -> tuple[Scope, str]:
    """With the module's name within it."""
    code, _, name = module.removeprefix(PREFIX).partition(".")
    return _scopes[PREFIX + code], name


class _Loader(machinery.SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """Never from a .pyc, which outlives an edit that keeps the file's size and time."""
        source = self.get_data(self.path)
        _scope_of(self.name)[0].reads.seen[str(self.path)] = source_digest(source)
        return compile(source, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = _scope_of(self.name)[0].builtins
        super().exec_module(module)


class _ScopeLoader(Loader):
    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ not in _scopes:  # this is a worker, unpickling
            Scope(module.__name__).run()


class _Finder:
    """Of the modules in scopes, and of no others."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if not name.startswith(PREFIX):
            return None
        if "." not in name.removeprefix(PREFIX):
            return ModuleSpec(name, _ScopeLoader(), is_package=True)
        scope, inner = _scope_of(name)
        if "." in inner:
            return scope.find(name, path or [])
        return scope.specs[inner] if scope.is_own(inner) else None


_LOADERS = (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES), (_Loader, [".py"])
sys.meta_path.insert(0, _Finder)
