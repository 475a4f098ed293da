"""Reads a SONiC switch: `config_db.json` and `frr.conf`."""

from functools import lru_cache

from fabricgen.readback import frr
from fabricgen.readback.config_db import FILE, ConfigDb, Row
from fabricgen.readback.sonic_qos import read_qos
from fabricgen.readback.switch import Interface, Switch
from fabricgen.readback.values import Prefix, Remark, parse_address, parse_mac, parse_number, parse_prefix, quoted

_PORT_FIELDS = ("admin_status", "alias", "autoneg", "description", "fec", "index", "lanes", "mtu", "speed", "subport")
_DEFAULT_MTU = "9100"  # swss, cfgmgr/portmgr.h
_NEEDED_FEATURES = ("bgp", "swss", "syncd", "database")
_FLOW_FIELDS = {"SRC_IP", "DST_IP", "L4_SRC_PORT"}
_mac = lru_cache(maxsize=16)(parse_mac)


def read_sonic(name: str, config_db: str | None, frr_conf: str | None) -> Switch:
    """A file that is None is left out. It never raises: see `Switch.remarks`."""
    switch = Switch(name, "sonic")
    if frr_conf is not None:
        switch.routing, switch.remarks, feeds_asic = frr.read_frr(frr_conf)
        if switch.routing.bgp and not feeds_asic and "no fpm use-next-hop-groups" in frr_conf:
            # The start script adds the feed only when both lines are absent (docker-fpm-frr/docker_init.sh).
            text = "`fpm address 127.0.0.1` is missing, so no route reaches the ASIC"
            switch.remarks.append(Remark("invalid", frr.FILE, "", text))
    if config_db is None:
        return switch
    try:
        db = ConfigDb(config_db, switch.remarks)
    except ValueError as error:
        switch.remarks.append(Remark("unreadable", FILE, "", str(error)))
        return switch
    switch.metadata = db.table("DEVICE_METADATA").get("localhost", {})
    switch.hostname = switch.metadata.get("hostname", "")
    if "mac" in switch.metadata:
        db.parsed("DEVICE_METADATA|localhost", parse_mac, switch.metadata["mac"])
    for port, row in db.table("PORT", _PORT_FIELDS).items():
        switch.interfaces[port] = _port(db, port, row)
    _addresses(db, switch)
    cages = db.table("BREAKOUT_CFG", ("brkout_mode",))
    switch.breakout_modes = {name: row.get("brkout_mode", "") for name, row in cages.items()}
    switch.loopbacks = list(_address_rows(db, "LOOPBACK_INTERFACE"))
    _management(db, switch)
    read_qos(db, switch)
    _other_tables(db)
    db.close()
    return switch


@lru_cache(maxsize=4096)
def _lanes(text: str) -> tuple[int, ...]:
    try:
        return tuple(parse_number(lane.strip()) for lane in text.split(","))
    except ValueError:
        raise ValueError(f"lanes {quoted(text)} is not a list of numbers") from None


@lru_cache(maxsize=256)
def _link(status: str, speed: str, mtu: str, fec: str, autoneg: str) -> tuple[bool, int, int, str, bool]:
    for field, value, allowed in (
        ("admin_status", status, ("up", "down")),
        ("fec", fec, ("rs", "fc", "none", "auto")),
        ("autoneg", autoneg, ("on", "off")),
    ):
        if value not in allowed:
            raise ValueError(f"{field} {quoted(value)} is not one of {', '.join(allowed)}")
    return status == "up", parse_number(speed, 1, 1600000), parse_number(mtu, 68, 9216), fec, autoneg == "on"


def _port(db: ConfigDb, name: str, row: Row) -> Interface:
    get, where = row.get, f"PORT|{name}"
    values = get("admin_status", "down"), get("speed", ""), get("mtu", _DEFAULT_MTU), get("fec", "none")
    link = db.parsed(where, _link, *values, get("autoneg", "off")) or (False, 0, 0, "", False)
    lanes = db.parsed(where, _lanes, get("lanes", "")) or ()
    return Interface(name, *link, get("alias", name), lanes, get("index", ""), get("subport", "0"))


def _addresses(db: ConfigDb, switch: Switch) -> None:
    rows = db.table("INTERFACE", ("mac_addr", "ipv6_use_link_local_only", "scope", "family"))
    for key, row in rows.items():
        name, _, address = key.partition("|")
        if (port := switch.interfaces.get(name)) is None:
            db.remark("dangling", f"INTERFACE|{key}", f"there is no port {quoted(name)}")
        elif not address:
            port.routed = True
            if "mac_addr" in row:
                port.mac = db.parsed(f"INTERFACE|{key}", _mac, row["mac_addr"]) or ""
            port.link_local = row.get("ipv6_use_link_local_only") == "enable"
        elif ":" not in address and (prefix := db.parsed(f"INTERFACE|{key}", parse_prefix, address)):
            port.addresses += (prefix,)
            if name not in rows:
                db.remark("dangling", f"INTERFACE|{key}", f"the row INTERFACE|{name} is missing")


def _address_rows(db: ConfigDb, table: str) -> dict[Prefix, Row]:
    found = {}
    rows = db.table(table, ("gwaddr", "forced_mgmt_routes", "scope", "family"))
    for key, row in rows.items():
        name, _, text = key.partition("|")
        if table == "LOOPBACK_INTERFACE" and name not in rows:
            db.remark("dangling", f"{table}|{key}", f"the row {table}|{name} is missing")
        if text and ":" not in text and (prefix := db.parsed(table, parse_prefix, text)):
            found[prefix] = row
    return found


def _management(db: ConfigDb, switch: Switch) -> None:
    rows, port = _address_rows(db, "MGMT_INTERFACE"), db.table("MGMT_PORT").get("eth0")
    if rows and port is None:
        db.remark("dangling", "MGMT_INTERFACE", "the row MGMT_PORT|eth0 is missing")
    switch.management, switch.management_up = list(rows), (port or {}).get("admin_status", "up") == "up"
    gateways = (db.parsed("MGMT_INTERFACE", parse_address, row["gwaddr"]) for row in rows.values() if "gwaddr" in row)
    switch.management_gateways = list(filter(None, gateways))


def _other_tables(db: ConfigDb) -> None:
    """Tables that leave forwarding alone unless they hold certain values."""
    for name, row in db.table("FEATURE").items():
        if name in _NEEDED_FEATURES and "disabled" in row.get("state", ""):
            db.remark("invalid", f"FEATURE|{name}", "the switch does not route without this feature")
    for name, row in db.table("SWITCH_HASH").items():
        if "ecmp_hash" in row and not set(row["ecmp_hash"].split(",")) >= _FLOW_FIELDS:
            db.remark("invalid", f"SWITCH_HASH|{name}", f"RoCE flows need all of {', '.join(sorted(_FLOW_FIELDS))}")
    acls = db.table("ACL_TABLE")
    for name in sorted({key.partition("|")[0] for key in db.table("ACL_RULE")}):
        if acls.get(name, {}).get("type", "").upper() != "CTRLPLANE":
            db.remark("unknown", "ACL_RULE", f"the data-plane ACL {quoted(name)}")
