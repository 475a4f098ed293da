"""A switch as its files configure it, whatever its NOS."""

from dataclasses import dataclass, field

from fabricgen.readback.routing import Routing
from fabricgen.readback.values import Prefix, Remark

CLASSES = 8


@dataclass(frozen=True, slots=True)
class Pool:
    """`headroom_bytes` is the shared headroom pool. Cumulus gives a `percent` of the chip in place of a size."""

    name: str
    ingress: bool
    size_bytes: int = 0
    headroom_bytes: int = 0
    percent: int = 0


@dataclass(frozen=True, slots=True)
class Buffer:
    """A queue's or priority group's share of a pool: 2 ** `dynamic_th` of what is free, or `static_th_bytes`."""

    name: str
    pool: Pool
    reserved_bytes: int = 0
    xon_bytes: int = 0
    xoff_bytes: int = 0
    dynamic_th: int | None = None
    static_th_bytes: int | None = None
    xon_offset_bytes: int = 0


@dataclass(frozen=True, slots=True)
class Ecn:
    min_bytes: int
    max_bytes: int
    percent: int


@dataclass(frozen=True, slots=True)
class Queue:
    """`ecn` is set when the queue marks. `drops_early` is WRED without marking."""

    strict: bool = False
    weight: int | None = None
    ecn: Ecn | None = None
    drops_early: bool = False
    buffer: Buffer | None = None


@dataclass(frozen=True, slots=True)
class PortQos:
    """Shared by the ports that are set alike. A map is empty where the port has none.

    A class is SONiC's traffic class or Cumulus's switch priority. `pfc` and `watchdog` hold priorities, and
    `pause_queue` gives the queue that a received pause stops, and `pause_group` the group that sends one. With
    `auto_headroom` the NOS sizes the headroom from `cable_length_m`; otherwise it is in `groups`. The watchdog acts
    after `detection_ms`, for `restoration_ms` if that can be set.
    """

    dscp_class: tuple[int, ...] = ()
    class_queue: tuple[int, ...] = ()
    class_group: tuple[int, ...] = ()
    pause_queue: tuple[int, ...] = ()
    pfc: frozenset[int] = frozenset()
    watchdog: frozenset[int] = frozenset()
    queues: tuple[Queue, ...] = (Queue(),) * CLASSES
    groups: tuple[Buffer | None, ...] = (None,) * CLASSES
    cable_length_m: int | None = None
    auto_headroom: bool = False
    pause_group: tuple[int, ...] = ()
    detection_ms: int | None = None
    restoration_ms: int | None = None


@dataclass(slots=True)
class Interface:
    """A front-panel port. `routed` is false for a SONiC port with no INTERFACE row; `link_local` allows unnumbered BGP.

    A `speed_mbps` of 0 is negotiated. `mac` is empty where the port uses the switch's. SONiC finds the
    transceiver by `index`, and the port's part of it by `subport`.
    """

    name: str
    up: bool
    speed_mbps: int
    mtu: int
    fec: str
    autoneg: bool
    alias: str = ""
    lanes: tuple[int, ...] = ()
    index: str = ""
    subport: str = ""
    addresses: tuple[Prefix, ...] = ()
    mac: str = ""
    routed: bool = False
    link_local: bool = False
    adaptive: bool = False
    qos: PortQos = PortQos()


@dataclass(slots=True)
class Switch:
    """`metadata` is SONiC's DEVICE_METADATA. `dialects` holds "old" or "new" for each NVUE spelling seen.

    `breakouts` maps a Cumulus cage (`swp1`) to its number of legs, and `breakout_modes` is SONiC's BREAKOUT_CFG.
    """

    name: str
    nos: str
    hostname: str = ""
    interfaces: dict[str, Interface] = field(default_factory=dict)
    loopbacks: list[Prefix] = field(default_factory=list)
    management: list[Prefix] = field(default_factory=list)
    management_up: bool = True
    management_gateways: list[int] = field(default_factory=list)
    routing: Routing = field(default_factory=Routing)
    pools: dict[str, Pool] = field(default_factory=dict)
    breakouts: dict[str, int] = field(default_factory=dict)
    breakout_modes: dict[str, str] = field(default_factory=dict)
    metadata: dict[str, str] = field(default_factory=dict)
    dialects: dict[str, str] = field(default_factory=dict)
    adaptive: bool = False
    trimming: bool = False
    remarks: list[Remark] = field(default_factory=list)

    @property
    def port_file(self) -> str:
        return "config_db.json" if self.nos == "sonic" else "startup.yaml"

    @property
    def routing_file(self) -> str:
        return "frr.conf" if self.nos == "sonic" else "startup.yaml"
