"""The routes that traffic runs on: those of the configs, as `verify` computes them, or else shortest paths."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from fabricgen.analysis.network import NONE, Network
from fabricgen.analysis.routes import Routes, shortest_routes
from fabricgen.plan.model import Plan
from fabricgen.verifier import routes as bgp

SwitchConfigs = bgp.Routes | None


def configs_in(folder: Path, plan: Plan) -> SwitchConfigs:
    return None if plan.design.no_configs else bgp.load_routes(folder, plan)


def route_source(network: Network, configs: SwitchConfigs) -> tuple[str, Callable[[int], Routes]]:
    """What the routes come from, and a function from a failed switch, or NONE, to them."""
    if configs is None:
        return "shortest paths", partial(shortest_routes, network)
    return "configs", partial(configured_routes, network, configs)


def configured_routes(network: Network, configs: bgp.Routes, failed: int = NONE) -> Routes:
    table = configs.healthy if failed == NONE else configs.table([network.switches[failed].name])
    routes = Routes(network, failed)
    addresses = [endpoint.ip for device in network.servers for endpoint in device.endpoints]
    classes = np.array([table.class_of(address) for address in addresses])
    tails = network.tail.tolist()

    def group(switch: int, links: tuple[int, ...]) -> int:
        return routes.group(2 * link + (tails[2 * link] != switch) for link in links)

    for switch, device in enumerate(network.switches):
        by_class = table.links_by_class(device.name)
        groups = {links: group(switch, links) for links in set(by_class)}
        routes.table[:, switch] = np.array([groups[links] for links in by_class])[classes]
    for endpoint, switches in enumerate(network.endpoint_switches.tolist()):
        for switch in set(switches) - {NONE, failed}:
            links = table.next_links(network.switches[switch].name, addresses[endpoint])
            routes.table[endpoint, switch] = group(switch, links)
    return routes
