"""Log to MLflow all that it lacks of a finished run."""

from pathlib import Path

from usps_srm.common.errors import UserError
from usps_srm.runs.folder import Run
from usps_srm.tracking.connection import connect
from usps_srm.tracking.receipts import write_receipt
from usps_srm.tracking.restore import log_folder
from usps_srm.tracking.store import Store


def run(folder: Path, receipt: Path, tracking_uri: str | None = None) -> None:
    store = Store.choose(folder.parent, tracking_uri)
    try:
        with connect(store) as client:
            log_folder(client, store, Run(folder), only=True)
    except UserError as error:
        raise UserError(
            f"{error}\nThe table and all other results are complete in {folder}. "
            "Run the same command again to log them; nothing will be trained."
        ) from None
    write_receipt(receipt, store)
