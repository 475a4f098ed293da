"""RoCE on a server's NICs, and the collective library that sends it."""

from collections.abc import Iterator

from fabricgen.plan.intent import Roce
from fabricgen.plan.model import Device, Endpoint, Plan
from fabricgen.readback import dcqcn
from fabricgen.readback.server import ALL_PORTS, NicPort, RdmaDevice, Server
from fabricgen.readback.values import Remark, parse_prefix, quoted
from fabricgen.verifier.checks.files import check_remarks
from fabricgen.verifier.ledger import Ledger

_SCRIPT = "roce-qos.sh"
_DCQCN = ("dcqcn", "ecn")
Fault = tuple[str, str]


def check_nics(ledger: Ledger, plan: Plan, device: Device, server: Server, lengths_m: dict[str, float]) -> None:
    """`lengths_m` gives the cable of each port."""
    driver, nic = plan.nic_models[device.model].driver, server.nic
    check_remarks(ledger, device.name, _strangers(driver, device, server))
    for name, value in sorted(nic.dcqcn):
        if (planned := plan.roce.dcqcn.get(name, dcqcn.DEFAULTS[name])) != value:
            ledger.add("plan-drift", device.name, _SCRIPT, f"{name} is {value:,}, and {planned:,} in the plan")
    for endpoint in device.endpoints:
        rdma = nic.rdma.get(endpoint.rdma) or RdmaDevice()
        if fault := next(_device_faults(plan.roce, driver, rdma), None):
            ledger.add(fault[0], device.name, _SCRIPT, fault[1], endpoint.rdma)
        for name in endpoint.ports:
            port = nic.ports.get(_port_key(driver, endpoint, name)) or NicPort()
            if fault := next(_port_faults(plan.roce, driver, port, lengths_m[name]), None):
                ledger.add(fault[0], device.name, _SCRIPT, fault[1], name)
    file, faults = ("hccl.env", _hccl_faults) if driver == "hccn" else ("nccl.conf", _nccl_faults)
    for text in faults(plan, device, server.library):
        ledger.add("collective-library", device.name, file, text)


def _strangers(driver: str, device: Device, server: Server) -> Iterator[Remark]:
    """A call for a device that is not there fails, and ends the script. Netplan may name ports off the fabric."""
    ports = {_port_key(driver, endpoint, name) for endpoint in device.endpoints for name in endpoint.ports}
    if driver != "hccn":
        ports |= {name for name, interface in server.interfaces.items() if not interface.members}
    for kind, unknown in (
        ("port", server.nic.ports.keys() - ports),
        ("RDMA device", server.nic.rdma.keys() - {endpoint.rdma for endpoint in device.endpoints}),
    ):
        for name in sorted(unknown):
            yield Remark("dangling", _SCRIPT, "", f"the server has no {kind} {quoted(name)}")


def _port_key(driver: str, endpoint: Endpoint, name: str) -> str:
    return {"hccn": f"hccn{endpoint.nic - 1}", "ionic": ALL_PORTS}.get(driver, name)


def _device_faults(roce: Roce, driver: str, rdma: RdmaDevice) -> Iterator[Fault]:
    if rdma.roce_version != 2:
        yield "nic-dscp", "the device uses RoCE v1, which is not routed"
    if driver in ("mlx5", "bnxt") and not rdma.tos:
        yield "nic-dscp", "nothing sets the device's DSCP, so RoCE leaves with DSCP 0"
    for source, tos in rdma.tos.items():
        if tos >> 2 != roce.dscp:
            yield "nic-dscp", f"{source} gives RoCE DSCP {tos >> 2}, and the switches expect {roce.dscp}"
    if driver == "mlx5" and roce.transport == "adaptive" and not rdma.adaptive:
        yield "nic-congestion", "the script does not check that the firmware takes adaptively routed packets"
    if driver == "ionic" and rdma.dcqcn != (roce.transport in _DCQCN):
        yield "nic-congestion", f"DCQCN is {'on' if rdma.dcqcn else 'off'}, and the transport is {roce.transport}"
    if rdma.dcqcn and rdma.cnp_dscp != roce.cnp_dscp:
        yield "nic-congestion", f"CNPs do not leave with DSCP {roce.cnp_dscp}, the one that the switches serve first"


def _port_faults(roce: Roce, driver: str, port: NicPort, length_m: float) -> Iterator[Fault]:
    if not port.trusts_dscp:
        yield "nic-dscp", "the port does not take its priority from the DSCP"
    # Only ConnectX has a documented default map.
    priority = port.dscp_priority.get(roce.dscp, roce.dscp // 8 if driver == "mlx5" else None)
    if priority != roce.priority:
        yield "nic-dscp", f"DSCP {roce.dscp} is not mapped to priority {roce.priority}"
    cnp_priority = port.dscp_priority.get(roce.cnp_dscp, roce.cnp_dscp // 8)
    if roce.ecn and driver != "hccn" and roce.priority in (cnp_priority, port.cnp_priority):
        yield "nic-congestion", "CNPs share the priority of RoCE data, and are paused with it"
    if roce.priority in port.unserved:
        yield "nic-congestion", f"the scheduler gives priority {roce.priority} no share, or limits its rate"
    if port.pfc != ({roce.priority} if roce.pfc else set()):
        found = f"on for priority {', '.join(map(str, sorted(port.pfc)))}" if port.pfc else "off"
        wanted = f"the switches pause priority {roce.priority}" if roce.pfc else f"transport {roce.transport} is lossy"
        yield "nic-pfc", f"PFC is {found}, and {wanted}"
    if roce.pfc and port.cable_length_m is not None and port.cable_length_m < length_m:
        yield "nic-pfc", f"the headroom is for {port.cable_length_m} m, and the cable is longer"
    if driver == "ionic":
        return
    wanted_on = roce.transport in _DCQCN if driver == "hccn" else roce.ecn
    for on, what in ((roce.priority in port.notifies, "send CNPs"), (roce.priority in port.reacts, "slow down")):
        if on != wanted_on:
            yield "nic-congestion", f"the port does{'' if on else ' not'} {what}, and the transport is {roce.transport}"
    if wanted_on and port.cnp_dscp != roce.cnp_dscp:
        yield "nic-congestion", f"CNPs do not leave with DSCP {roce.cnp_dscp}, the one that the switches serve first"


def _nccl_faults(plan: Plan, device: Device, settings: dict[str, str]) -> Iterator[str]:
    traffic_class, dscp = settings.get("NCCL_IB_TC", "0"), plan.roce.dscp
    if traffic_class not in [str(dscp * 4 + ecn) for ecn in range(4)]:
        yield f"NCCL_IB_TC is {quoted(traffic_class)}, which is not DSCP {dscp}"
    listed = settings.get("NCCL_IB_HCA", "")
    devices = {entry.partition(":")[0] for entry in listed[1:].split(",")}
    if not listed.startswith("=") or devices != {endpoint.rdma for endpoint in device.endpoints}:
        yield "NCCL_IB_HCA does not name exactly the fabric's RDMA devices, after a `=`"
    elif any(entry.split(":")[1:2] not in ([], [""], ["1"]) for entry in listed.split(",")):
        yield "NCCL_IB_HCA names a port other than 1, the only one that each RDMA device has"
    if not _holds_all(settings.get("NCCL_IB_ADDR_RANGE", "0.0.0.0/0"), device):
        yield "NCCL_IB_ADDR_RANGE leaves out some of the server's addresses"
    if plan.design.kind == "rail-only" and settings.get("NCCL_CROSS_NIC") != "0":
        yield "NCCL_CROSS_NIC is not 0, and no switch joins the rails"
    if plan.roce.transport == "adaptive" and settings.get("NCCL_IB_ADAPTIVE_ROUTING") != "1":
        yield "NCCL_IB_ADAPTIVE_ROUTING is not 1, and the transport is adaptive"
    if settings.get("NCCL_IB_DISABLE", "0") != "0" or settings.get("NCCL_IB_ROCE_VERSION_NUM", "2") != "2":
        yield "NCCL is told not to use RoCE v2"
    if settings.get("NCCL_NET", "").lower() == "socket":
        yield "NCCL_NET is Socket, so NCCL sends TCP and no RoCE"
    if settings.get("NCCL_IB_ADDR_FAMILY", "AF_INET") != "AF_INET":
        yield "NCCL_IB_ADDR_FAMILY is not AF_INET, and the fabric routes only IPv4"
    if settings.get("NCCL_IB_GID_INDEX") == "0":
        yield "NCCL_IB_GID_INDEX is 0, the port's link-local GID, which is not routed"


def _holds_all(text: str, device: Device) -> bool:
    try:
        prefix = parse_prefix(text)
    except ValueError:
        return False
    return all(prefix.holds(endpoint.ip) for endpoint in device.endpoints)


def _hccl_faults(plan: Plan, _: Device, settings: dict[str, str]) -> Iterator[str]:
    for key, wanted in (("HCCL_RDMA_TC", plan.roce.dscp * 4), ("HCCL_RDMA_SL", plan.roce.priority)):
        if settings.get(key) != str(wanted):
            yield f"{key} is {quoted(settings.get(key, ''))}, and the switches expect {wanted}"
