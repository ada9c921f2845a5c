"""Whether a server will take a run. The workflow asks as it starts, by running this module."""

import sys
from pathlib import Path

from mlflow import MlflowClient
from mlflow.artifacts import list_artifacts

from usps_srm.common.errors import UserError
from usps_srm.tracking.connection import connect, refusal
from usps_srm.tracking.experiment import open_experiment
from usps_srm.tracking.migration import migrate
from usps_srm.tracking.store import Store


def checked_experiment(client: MlflowClient, store: Store, folder: Path) -> str:
    """The id of a folder's experiment, once it is known that models and files can go there."""
    migrate(client, store, folder)
    experiment = open_experiment(client, store, folder.name)
    if store.is_server:
        client.search_logged_models([experiment], max_results=1)  # these came with MLflow 3
        place = client.get_experiment(experiment).artifact_location
        try:
            if not place.startswith("mlflow-artifacts:"):  # else the server takes them itself
                list_artifacts(f"{place}/models", tracking_uri=store.uri)
        except Exception as error:  # each cloud's library has errors of its own
            advice = f"it keeps files at {place}, and we lack the library or the rights for that."
            raise refusal(store, advice, error) from None
    return experiment


if __name__ == "__main__":
    run_folder = Path(sys.argv[1])
    server = Store.choose(run_folder.parent, None)  # from the environment, which hides a password
    try:
        with connect(server) as connection:
            checked_experiment(connection, server, run_folder)
    except UserError as fault:
        print(fault)
        sys.exit(1)
