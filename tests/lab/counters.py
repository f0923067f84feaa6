"""The names of the counters, and where the shim stores each (enum slot in shim/state.h)."""

_ERRORS = [
    "SymbolErrorCounter", "LinkErrorRecoveryCounter", "LinkDownedCounter", "PortRcvErrors",
    "PortRcvRemotePhysicalErrors", "PortRcvSwitchRelayErrors", "PortXmitDiscards",
    "PortXmitConstraintErrors", "PortRcvConstraintErrors", "LocalLinkIntegrityErrors",
    "ExcessiveBufferOverrunErrors", "VL15Dropped",
]
_TRAFFIC = ["PortXmitData", "PortRcvData", "PortXmitPkts", "PortRcvPkts"]
_BASIC = [*_ERRORS, *_TRAFFIC, "PortXmitWait", "QP1Dropped"]
_CASTS = ["PortUnicastXmitPkts", "PortUnicastRcvPkts",
          "PortMulticastXmitPkts", "PortMulticastRcvPkts"]


def _sixteen(prefix: str) -> list[str]:
    return [f"{prefix}{number}" for number in range(16)]


# Fields have the names that perfquery prints.
ATTRIBUTES = {
    "PortCounters": _BASIC,
    "PortCountersExtended": [*_BASIC, *_CASTS],
    "PortRcvErrorDetails": [
        "PortLocalPhysicalErrors", "PortMalformedPktErrors", "PortBufferOverrunErrors",
        "PortDLIDMappingErrors", "PortVLMappingErrors", "PortLoopingErrors"],
    "PortXmitDiscardDetails": [
        "PortInactiveDiscards", "PortNeighborMTUDiscards", "PortSwLifetimeLimitDiscards",
        "PortSwHOQLifetimeLimitDiscards"],
    "PortVLOpPackets": _sixteen("PortVLOpPackets"),
    "PortVLOpData": _sixteen("PortVLOpData"),
    "PortVLXmitFlowCtlUpdateErrors": _sixteen("PortVLXmitFlowCtlUpdateErrors"),
    "PortVLXmitWaitCounters": _sixteen("PortVLXmitWait"),
    "PortXmitDataSL": _sixteen("XmtDataSL"),
    "PortRcvDataSL": _sixteen("RcvDataSL"),
    "PortExtendedSpeedsCounters": [f"FEC{kind}BlockCtrLane{lane}"
                                   for kind in ("Correctable", "Uncorrectable")
                                   for lane in range(12)],
}

_FIELDS = list(dict.fromkeys(field for fields in ATTRIBUTES.values() for field in fields))
SLOT_COUNT = len(_FIELDS)

_SLOTS = {name.lower(): _FIELDS.index(field)
          for attribute, fields in ATTRIBUTES.items() for field in fields
          for name in (field, f"{attribute}.{field}")}

# ibsim's console spells these differently.
_SLOTS["portrcverrordetails.portmalformedpacketerrors"] = _SLOTS["portmalformedpkterrors"]
_SLOTS.update({f"portvlxmitwaitcounters.portvlxmitwaitcounters{vl}": _SLOTS[f"portvlxmitwait{vl}"]
               for vl in range(16)})


def slot(name: str) -> int:
    """`name` is `Attribute.Field` or just `Field`, in any letter case."""
    try:
        return _SLOTS[name.lower()]
    except KeyError:
        raise ValueError(f"no counter is called {name}; see lab.counters.ATTRIBUTES") from None
