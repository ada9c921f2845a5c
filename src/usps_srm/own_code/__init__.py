"""A user's own code: importing it, and telling what it depends on."""

from usps_srm.own_code.copying import copy_sources
from usps_srm.own_code.importing import load
from usps_srm.own_code.reads import watching
from usps_srm.own_code.seen import Seen, changes, libraries, source_files

__all__ = ["Seen", "changes", "copy_sources", "libraries", "load", "source_files", "watching"]
