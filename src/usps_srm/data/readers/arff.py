"""ARFF, dense or sparse, as Weka and OpenML save it: a table that declares its columns."""

import re
from itertools import chain

from usps_srm.common.errors import UserError
from usps_srm.data.examples import Examples, Part
from usps_srm.data.readers.cells import Row
from usps_srm.data.readers.content import decoding, text_lines
from usps_srm.data.readers.layout import LABEL_NAMES
from usps_srm.data.readers.table import read_rows

ARFF_START = re.compile(rb"(?i)(\xef\xbb\xbf)?(\s|%[^\r\n]*[\r\n])*+@relation\s")


def read_arff(name: str, content: bytes, part: Part, label_column: str | None) -> Examples:
    from sklearn.externals import _arff  # its copy of liac-arff. SciPy's cannot read sparse rows

    # Unlike Weka, it takes no tabs or trailing comments, and cuts an INTEGER's decimals off.
    lines = [re.sub(r"\t|%[^'\"]*$", " ", line) for line in text_lines(name, content)]
    lines = [re.sub(r"(?i) integer\s*$", " real", line) for line in lines]
    decoder = _arff.ArffDecoder()
    with decoding(name):
        try:
            file = decoder.decode(lines, return_type=_arff.DENSE_GEN)
            header = [column for column, _ in file["attributes"]]
            nominal = [column for column, kind in file["attributes"] if isinstance(kind, list)]
            if len(nominal) == 1 and not {*map(str.lower, header)} & {*LABEL_NAMES}:
                label_column = label_column or nominal[0]
            cells = (["NA" if cell is None else str(cell) for cell in row] for row in file["data"])
            rows = chain([Row(0, header)], (Row(decoder._current_line, row) for row in cells))
            return read_rows(name, "ARFF", rows, len(lines) - len(header), part, label_column)
        except _arff.ArffException as error:
            error.line = decoder._current_line
            raise UserError(f"{name} is not sound ARFF. {error!s:.120}") from error
