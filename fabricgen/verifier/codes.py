"""Every finding's code, severity and fix. The codes are stable, and docs/verify.md lists them."""

from typing import NamedTuple

from fabricgen.findings import Severity


class Code(NamedTuple):
    check: str
    severity: Severity
    fix: str


CHECKS = {
    "files": "every file is read and understood",
    "identity": "names, addresses, ASNs and router IDs",
    "links": "both ends of each link",
    "bgp": "both ends of each BGP session, and its policy",
    "limits": "chip limits",
    "roce": "RoCE on each switch port",
    "servers": "addresses, routes, bonds and RoCE on each server",
    "routes": "reachability, loops, path length and ECMP width",
    "deadlock": "PFC buffer dependencies",
    "failures": "every single failure",
    "down": "the given outage",
}
_REBUILD = "Restore the line, or build the folder again."
_IN_THE_SPEC = "Restore the value. To keep it, set its own key in the spec, if it has one, and build again."
_TIMERS = "Set `timers 3 9`, and leave the other timers at their defaults."
_POLICY = "Compare that switch's BGP policy and static routes with a fresh build's."

CODES = {
    "file-missing": Code("files", "error", "Build the folder again."),
    "file-unreadable": Code("files", "error", "Mend the file's syntax, or build the folder again."),
    "not-understood": Code("files", "error", "Remove it: verify cannot prove a fabric with a setting it cannot model."),
    "invalid-value": Code("files", "error", "Correct the value, or build the folder again."),
    "dangling-reference": Code("files", "error", "Define what the line names, or correct the name."),
    "wrong-dialect": Code("files", "error", "Use the spelling of the switch's release, or change switches.release."),
    "switch-identity": Code("identity", "error", _REBUILD),
    "management-port": Code("identity", "error", "Set eth0 up, with the address and gateway of a fresh build."),
    "duplicate-address": Code("identity", "error", "Give the first device its address from links.csv or devices.csv."),
    "duplicate-asn": Code("identity", "error", "Give the first switch its ASN from devices.csv."),
    "duplicate-router-id": Code("identity", "error", "Give the first switch its loopback as its router ID."),
    "plan-drift": Code("identity", "warning", _IN_THE_SPEC),
    "port-missing": Code("links", "error", "Restore the port and its cage's breakout."),
    "port-down": Code("links", "error", "Set the port up."),
    "port-lanes": Code("links", "error", "Give each port its own lanes of its cage."),
    "port-cage": Code("links", "error", _REBUILD),
    "port-address": Code("links", "error", "Give the port its address from links.csv."),
    "link-speed": Code("links", "error", "Set the speed in links.csv, with the same auto-negotiation at both ends."),
    "link-mtu": Code("links", "error", "Set roce.switch_mtu on switch ports, and roce.server_mtu on NICs."),
    "link-fec": Code("links", "error", "Set RS FEC at both ends."),
    "gateway-mac": Code("links", "error", "Give both switch ports of the bond the same gateway MAC."),
    "bgp-missing": Code("bgp", "error", "Restore the switch's BGP section."),
    "bgp-neighbor-missing": Code("bgp", "error", "Add a neighbour with the far end's address from links.csv."),
    "bgp-neighbor-stray": Code("bgp", "error", "Remove the neighbour, or correct its address."),
    "bgp-remote-as": Code("bgp", "error", "Set `remote-as external`."),
    "bgp-session-down": Code("bgp", "error", "Remove the setting that keeps the session down."),
    "bgp-policy-required": Code("bgp", "error", "Use `frr defaults datacenter`, or give the session both policies."),
    "bgp-network-unrouted": Code("bgp", "error", "Remove the `network` statement, or give the switch that route."),
    "bgp-timers": Code("bgp", "warning", _TIMERS),
    "bgp-too-slow": Code("bgp", "error", _TIMERS),
    "ecmp-limit": Code("limits", "error", "Lower the maximum number of paths to the chip's."),
    "route-table": Code("limits", "error", "Use `attachment: routed`, which aggregates, or a larger switch."),
    "buffer-total": Code("limits", "error", "Restore the vendor's pool sizes."),
    "roce-dscp": Code("roce", "error", "Map RoCE's DSCP to its priority on every port."),
    "roce-pfc": Code("roce", "error", "Turn PFC on for RoCE's priority alone, and only with a lossless transport."),
    "roce-queue": Code("roce", "error", "Give RoCE's queue the lossless profile, a share of the port and no drops."),
    "roce-cnp": Code("roce", "error", "Map the CNP DSCP to a strict queue that is served before RoCE data."),
    "roce-ecn": Code("roce", "error", "Set ECN on RoCE's queue as roce.ecn and the transport in the spec say."),
    "ecn-after-pfc": Code("roce", "error", "Lower roce.ecn.min_bytes, or give the lossless pool more room."),
    "ecn-after-pfc-incast": Code("roce", "warning", "Lower roce.ecn.min_bytes to that bound, or accept such pauses."),
    "roce-headroom": Code("roce", "error", "Give the port a lossless profile and cable length that fit its cable."),
    "roce-headroom-pool": Code("roce", "error", "Enlarge the shared headroom pool, or shorten the cables."),
    "roce-watchdog": Code("roce", "error", "Turn the PFC watchdog on for RoCE's priority, with the action `drop`."),
    "roce-tuning": Code("roce", "error", _IN_THE_SPEC),
    "roce-transport": Code("roce", "error", "Set adaptive routing and trimming as the spec's transport says."),
    "server-address": Code("servers", "error", "Give the interface its address from links.csv."),
    "server-route": Code("servers", "error", "Give each address a rule and a table that lead to its own gateway."),
    "server-bond": Code("servers", "error", "Bond the NIC's ports: balance-xor, layer3+4, with link monitoring."),
    "server-arp": Code("servers", "error", "Restore the ARP helper: without it only one switch learns the bond."),
    "server-sysctl": Code("servers", "error", _REBUILD),
    "server-unit": Code("servers", "error", "Restore the unit's ExecStart and WantedBy."),
    "nic-dscp": Code("servers", "error", "Send RoCE v2 with the spec's DSCP, and map that to its priority."),
    "nic-pfc": Code("servers", "error", "Set PFC and the cable length on the NIC as on its switch port."),
    "nic-congestion": Code("servers", "error", "Set the NIC's congestion control as the spec's transport says."),
    "collective-library": Code("servers", "error", _REBUILD),
    "unreachable": Code("routes", "error", _POLICY),
    "forwarding-loop": Code("routes", "error", _POLICY),
    "path-length": Code("routes", "error", _POLICY),
    "ecmp-width": Code("routes", "error", "Restore the switch's multipath settings and its policy."),
    "pinned-path": Code("routes", "error", "Restore the prefix lists and metrics that pin each NIC to one link."),
    "bgp-tie": Code("routes", "error", "Make routes of one length carry the same communities."),
    "pfc-deadlock": Code("deadlock", "error", _POLICY),
    "failure-unreachable": Code("failures", "error", f"Restore the policy that carries the detour. {_POLICY}"),
    "failure-loop": Code("failures", "error", _POLICY),
    "failure-path-length": Code("failures", "error", _POLICY),
    "failure-deadlock": Code("failures", "error", _POLICY),
    "rack-failure": Code("failures", "warning", "Spread the rack's switches over several racks, or accept the risk."),
    "down-unreachable": Code("down", "error", "Take fewer of these down at a time."),
    "down-loop": Code("down", "error", "Take fewer of these down at a time."),
    "down-deadlock": Code("down", "error", "Take fewer of these down at a time, and keep the PFC watchdog on."),
    "down-loss": Code("down", "warning", "Move the jobs off those NICs first."),
    "down-path-length": Code("down", "warning", "Expect more latency while these are down."),
}
