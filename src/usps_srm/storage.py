"""The one name that the logged models of format 1 import from here."""

from usps_srm.common.storage import read_record as read_record
