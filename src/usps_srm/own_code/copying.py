"""A copy of a user's code that can be loaded without the project."""

from pathlib import Path

from usps_srm.common.storage import copy_file
from usps_srm.own_code.seen import MODULE, Seen, source_files


def copy_sources(source: str, seen: Seen, root: Path, copy: Path) -> str:
    """Returns what stands for `source` when the folder `copy` is the root."""
    root = root.resolve()
    # Each file or folder that is copied, with its place. A later one takes an earlier one's place.
    places = {root: Path()}
    for name, origin in seen.items():
        if name.startswith(MODULE) and origin:
            file = root / origin
            top = file.parent if file.name == "__init__.py" else file
            places[top] = Path(top.name)
    entry, _, name = source.rpartition(":")
    if entry.endswith(".py"):
        file = (root / entry).resolve()
        if not file.is_relative_to(root):
            places[file.parent] = Path()
        source = f"{file.relative_to(root) if file.is_relative_to(root) else file.name}:{name}"
    for original, place in places.items():
        for file in source_files(seen, root):
            if file.is_relative_to(original):
                copy_file(file, copy / place / file.relative_to(original))
    for file in source_files(seen, root):  # what it found beyond the project, through `sys.path`
        above = next(folder for folder in file.parents if not (folder / "__init__.py").exists())
        if not (file.is_relative_to(root) or (copy / file.relative_to(above)).exists()):
            copy_file(file, copy / file.relative_to(above))
    return source
