"""What the planner, the renderers and the checks know about a switch or a NIC."""

from dataclasses import dataclass, field
from functools import cache


@dataclass(slots=True)
class Cage:
    """A front-panel cage as SONiC sees it. `aliases` maps a split ("4") to the aliases of its legs."""

    number: int
    base: int
    lanes: list[int]
    aliases: dict[str, list[str]]


@dataclass(slots=True)
class SmallPort:
    """A low-speed port that the fabric leaves down."""

    name: str
    lanes: str
    alias: str
    index: int
    speed_gbps: int


@dataclass(slots=True)
class Mode:
    """A way to break a cage out. `name` is SONiC's; `speeds_gbps` starts with the fastest."""

    name: str
    split: int
    speeds_gbps: list[int]


@dataclass(slots=True)
class HeadroomRow:
    speed_gbps: int
    length_m: int
    size_bytes: int
    xon_bytes: int
    xoff_bytes: int
    dynamic_th: int
    xon_offset_bytes: int | None = None


@dataclass(slots=True)
class Sku:
    """A SONiC hwsku. Buffer numbers belong to it, not to the box.

    `borrowed` names the origin of pools that the vendor does not publish for this SKU, and `chip_rows` holds
    the headroom table that came with them.
    """

    name: str
    split: int
    pools: dict[str, dict[str, str]]
    profiles: dict[str, dict[str, str]]
    headroom: list[HeadroomRow]
    ecmp_paths: int | None = None
    borrowed: str = ""
    chip_rows: list[HeadroomRow] = field(default_factory=list)


@dataclass(slots=True)
class SwitchModel:
    """`nos` is empty for InfiniBand. A limit that no vendor file gives is None."""

    name: str
    vendor: str
    chip: str
    nos: list[str]
    form_factor: str
    lane_gbps: int
    height_u: int
    max_ports: int
    cages: list[Cage]
    modes: list[Mode]
    buffer_bytes: int = 0
    cell_bytes: int = 0
    platform: str = ""
    skus: list[Sku] = field(default_factory=list)
    small_ports: list[SmallPort] = field(default_factory=list)
    max_routes: int | None = None
    max_ecmp_groups: int | None = None

    @property
    def infiniband(self) -> bool:
        return not self.nos

    @property
    def spectrum(self) -> int:
        """The generation of an NVIDIA Spectrum chip, or 0."""
        family, _, generation = self.chip.partition("-")
        return int(generation) if family == "spectrum" and generation.isdigit() else 0

    def mode_for(self, speed_gbps: int) -> Mode | None:
        """The mode that gives the most ports of a speed."""
        fitting = [mode for mode in self.modes if speed_gbps in mode.speeds_gbps]
        return max(fitting, key=lambda mode: mode.split, default=None)

    def sku_for(self, split: int) -> Sku:
        """The SKU whose own breakout is nearest, since Broadcom SKUs carry the chip's port map."""
        return min(self.skus, key=lambda sku: (abs(sku.split - split), -sku.split))

    def ecmp_limit(self, nos: str, release: str, split: int) -> int:
        """The widest ECMP group."""
        if nos == "cumulus":
            # NVUE takes 1-128 up to 5.14. From 5.15 it takes 256 on Spectrum-4 and 64 on older chips.
            if release_number(release) < (5, 15):
                return 128
            return 256 if self.spectrum >= 4 else 64
        # No SKU file gives Spectrum's limit; 128 is what NVUE allows on every such chip.
        return min(self.sku_for(split).ecmp_paths or 128, 256)

    def port_names(self, nos: str, cage: int, split: int, leg: int) -> tuple[str, str]:
        """A port's name in the NOS, and the ID that it sends in LLDP. Legs count from 0."""
        if nos == "sonic":
            found = self.cages[cage - 1]
            return f"Ethernet{found.base + leg * len(found.lanes) // split}", found.aliases[str(split)][leg]
        if nos == "cumulus":
            name = f"swp{cage}" if split == 1 else f"swp{cage}s{leg}"
            return name, name
        # ibnetdiscover numbers the ports straight through; the front panel reads cage/port.
        return str((cage - 1) * split + leg + 1), f"{cage}/{leg + 1}"


@dataclass(slots=True)
class NicMode:
    """`ports` ports of `speed_gbps`, spread evenly over `cages` cages that take any of `lane_gbps`."""

    ports: int
    speed_gbps: int
    cages: int
    form_factor: str
    lane_gbps: list[int]


@dataclass(slots=True)
class NicModel:
    """`driver` picks the tools that configure it. `bond_ports` is the most ports in one RoCE bond."""

    name: str
    vendor: str
    driver: str
    modes: list[NicMode]
    rdma_name: str
    bond_ports: int = 0
    bond_rdma_name: str = ""
    features: list[str] = field(default_factory=list)

    def mode_for(self, ports: int, speed_gbps: int) -> NicMode | None:
        return next((mode for mode in self.modes if (mode.ports, mode.speed_gbps) == (ports, speed_gbps)), None)


@cache
def release_number(release: str) -> tuple[int, ...]:
    return tuple(int(part) for part in release.split("."))
