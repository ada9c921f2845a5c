"""Empirical risk minimisation (section 4) on the five-layer network. The paper: 5.1%."""

from usps_srm.learners.base import Setting, State, Task
from usps_srm.learners.devices import resolve_device
from usps_srm.learners.lenet import LeNets, squared_error
from usps_srm.learners.network_model import NetworkModel, load_state
from usps_srm.learners.training import History, Objective, Recipe, train


def fit(task: Task, objective: Objective | None = None) -> list[NetworkModel]:
    """The other methods on this network differ only in `objective` or in the images."""
    seeds = [trial.seed for trial in task.trials]
    networks = LeNets(len(task.digits.classes), seeds).to(resolve_device(task.device))
    histories = train(networks, task, Recipe(squared_error, objective))
    state = NetworkModel(networks).state()
    return [
        restore({name: all_[[i]] for name, all_ in state.items()}, task.setting, task.device, h)
        for i, h in enumerate(histories)
    ]


def restore(
    state: State, setting: Setting, device: str, history: History | None = None
) -> NetworkModel:
    network = LeNets(classes=state["output_bias"].shape[1], seeds=[0])
    return NetworkModel(load_state(network, state).to(resolve_device(device)), history)
