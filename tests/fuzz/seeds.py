"""The inputs that each target starts from. Its source says how it reads them.

FINDINGS are inputs that once broke something."""

import gzip
import json
import struct

LOST, SHORT, TWICE = 253, 254, 255
NODE_DESCRIPTION, NODE_INFO, PORT_INFO, SM_INFO, CABLE_INFO = 0x10, 0x11, 0x15, 0x20, 0xff60
CLASS_PORT_INFO, COUNTERS, WIDE_COUNTERS, GENERAL_INFO = 0x401, 0x412, 0x41d, 0xa17


def change(subject, offset, what, skip=0, times=0):
    """Some bytes of the replies about an attribute or a register, or a mishap."""
    data = bytes.fromhex(what) if isinstance(what, str) else what
    tail = bytes([data]) if isinstance(data, int) else bytes([len(data)]) + data
    return struct.pack(">HBBB", subject, skip, times, offset) + tail


def register(number, offset, what, **when):
    return change(number, 36 + offset, what, **when)


def memory(size, fields):
    content = bytearray(size)
    for offset, what in fields.items():
        data = bytes.fromhex(what) if isinstance(what, str) else what
        content[offset:offset + len(data)] = data
    return bytes(content)


def cells(*rows):
    """Columns go by their letters, from A in the order of enum column_id."""
    return "\n".join(rows)


def post(where, **body):
    return bytes([where]) + json.dumps(body).encode()


LIMITS = "4b00 0100 4600 0500"
QSFP = memory(640, {0: "11", 22: "2a00", 26: "80e8", 34: "2000" * 12, 128: "11cc0c", 146: "03",
                    148: b"Maker", 168: b"PART-1", 196: b"SERIAL1", 212: b"250101", 220: "0c",
                    512: LIMITS, 560: LIMITS * 3})
OSFP = memory(768, {0: "19", 14: "2a0080e8", 128: "19", 129: b"Maker", 166: b"SERIAL2",
                    200: "e0444523", 288: "0f", 384: LIMITS * 2, 432: LIMITS * 3,
                    666: "2000" * 24})
SUPPLY = {0: "50000010 00000002 80000064", 16: b"SERIAL3", 48: b"PART-3"}
HEALTH = b"".join([
    change(GENERAL_INFO, 32 + 0x80, "00100000"), register(0x9020, 4, "0004"),
    register(0x9020, 0x1c, "00001000"), register(0x9021, 0, b"SERIAL4"),
    register(0x9009, 15, "03"), register(0x900a, 6, "0190"), register(0x9001, 5, "06"),
    register(0x9003, 6, "1000"), register(0x9004, 6, "0800"), register(0x9007, 1, "02", skip=2),
    *(register(0x900d, offset, what) for offset, what in SUPPLY.items())])
CAGES = b"".join([
    register(0x500a, 3, "01"), register(0x5002, 3, "04"), register(0x5012, 3, "01"),
    register(0x9014, 16, "11", times=1), register(0x5008, 0x6a, "0c05"),
    register(0x905e, 7, "01"), register(0x905e, 0x13, "0e")])
SWITCH = "/redfish/v1/Fabrics/IB/Switches/0002c90300000200"
MANAGER = "/redfish/v1/Managers/ibmond"
ONYX = cells(
    "A0Mellanox SX6036,MLNX-OS,SWvSX_3.6.1", "B0#500", "D1switch", "E1#3", "H1SERIAL5", "D0PS1",
    "J2#3", "K2#1", "D0PS1/power-mon/vin", "D0FAN1/FAN/F1", "D0L01/SX", "D0FAN1", "L3#4", "L0#10",
    "L0#8", "M3#9", "M0#9", "M0#9", "N3#1", "N0#0", "N0#0", "O3#2300", "O0#9000", "O0#45", "P3#1",
    "P0#1", "P0#1")


def db_csv(minute, **sections):
    """A switch and an adapter. Spaces separate a section's lines."""
    sections = {
        "NODES": 'NodeGUID,NumPorts,NodeType,NodeDesc 0x1,3,2,"leaf" 0x2,1,1,"a","b"',
        "PORTS": "NodeGUID,PortNum,PortState,LID,LinkWidthActv,LinkSpeedActv,FECActv "
                 "0x1,0,4,1,2,1,N/A 0x1,1,4,0,2,2052,4 0x2,1,4,2,2,4,14",
        "LINKS": "NodeGuid1,PortNum1,NodeGuid2,PortNum2 0x1,1,0x2,1",
        **sections, "INDEX_TABLE": "Name"}
    return (f"# INDEX_TABLE\nSTART_RUN_INFO\nDate\n2025-03-31 23:{minute:02}:00 UTC +0000\n"
            "END_RUN_INFO\n" + "".join("\n".join([f"START_{name}", *lines.split(), f"END_{name}\n"])
                                       for name, lines in sections.items()))


PM_COLUMNS = ("NodeGUID,PortNumber,SymbolErrorCounter,SymbolErrorCounterExt,LinkDownedCounter,"
              "PortXmitDataExtended,PortXmitWait ")

SEEDS = {
    "ibdiagnet": [
        db_csv(0, PM_INFO=PM_COLUMNS + "0x1,1,3,0,1,9,-1 0x2,1,65535,18446744073709551576,0,1,2")
        + "\f" + db_csv(5, PM_INFO=PM_COLUMNS + "0x1,1,90,90,9,999,5",
                        PM_PORT_SAMPLES_CONTROL="NodeGUID,PortNum,Tick 0x1,1,0x07"),
        db_csv(9, SM_INFO="NodeGUID,PortNum,GUID,SmState,Priority 0x1,0,0x1,3,12",
               NODES_INFO="NodeGUID,FWInfo_Major,FWInfo_Minor,FWInfo_SubMinor,FWInfo_PSID,"
                          "HWInfo_UpTime 0x1,1,2,3,MT_1,0x99",
               EXTENDED_PORT_INFO="NodeGUID,PortNum,LinkSpeedActive,FECModeActive 0x2,1,1,2",
               PORT_HIERARCHY_INFO='NodeGUID,PortNum,Label,Cage 0x1,2,"1/1/2",1')
        + "\f" + db_csv(1) + "\f" + db_csv(30, LINKS="NodeGuid1,PortNum1,NodeGuid2,PortNum2"),
        db_csv(0, TEMP_SENSING="NodeGUID,CurrentTemperature 0x1,46",
               TEMPERATURE_SENSORS="NodeGUID,SensorIndex,Temperature,SensorName 0x1,2,28.5,amb",
               POWER_SUPPLIES="NodeGUID,PSUIndex,IsPresent,DCState 0x1,0,Yes,OK 0x1,1,No,N/A",
               FANS_SPEED="NodeGUID,SensorIndex,FanSpeed 0x1,0,0 0x1,1,9000",
               FANS_THRESHOLDS="NodeGUID,SensorIndex,MinSpeed,MaxSpeed 0x1,1,10,20",
               SYSTEM_GENERAL_INFORMATION="NodeGUID,SerialNumber,PartNumber 0x1,S1,MQM8790",
               PHY_DB16="NodeGUID,PortNum,field12,field13,field14,field15 0x1,1,15,255,2,8",
               CABLE_INFO="NodeGUID,PortNum,Vendor,SN,TypeDesc,Temperature,SupplyVoltageReporting "
                          "0x1,1,Acme,C1,Copper,42C,3.3") + "\f" + db_csv(1),
        gzip.compress(db_csv(0).replace("\n", "\r\n").encode("utf-8-sig"), 0, mtime=0),
        "# Running timestamp : 2025-03-31 23:43:18 CET +0100\nSTART_NODES\nNodeGUID",
    ],
    "fabric": [
        b"\0",
        b"\x1f" + HEALTH + CAGES,
        b"\x12" + change(CABLE_INFO, 80, "0d", times=1) + change(SM_INFO, 84, "03"),
        b"\x05" + change(COUNTERS, 68, "ffff ff ff", skip=9, times=9) + change(0x41a, 68, "01"),
        b"\0" + change(CLASS_PORT_INFO, 66, "1200") + change(WIDE_COUNTERS, 76, "10", 9, 9),
        b"\x08" + change(NODE_DESCRIPTION, 64, b"MF0;core:CS7510/L01/U1", skip=1)
        + change(NODE_INFO, 68, "0000000000000007"),
        b"\x08" + change(PORT_INFO, 80, "0009", skip=14) + change(PORT_INFO, 96, "01", 20, 1),
        b"\x08" + change(NODE_INFO, 0, LOST, 7, 4) + change(COUNTERS, 0, LOST, 9, 30),
        b"\x08" + change(NODE_INFO, 82, "02", 3, 1) + change(NODE_INFO, 67, "05", 8, 1),
        b"\0" + change(PORT_INFO, 30, SHORT, 3, 1) + change(NODE_INFO, 0, TWICE)
        + change(COUNTERS, 5, "01", 0, 2) + change(0xff90, 79, "01"),
        b"\0" + change(COUNTERS, 5, "02", 0, 1)
        + change(COUNTERS, 92, "0002 ffff 00000001 80010000", 0, 1),
    ],
    "registers": [memory(220, SUPPLY), memory(220, {3: "03", 6: "0600", 0x6a: "0c05"})],
    "eeprom": [b"\1\0" + QSFP, b"\0\4" + QSFP, b"\2\0" + OSFP, b"\0\0\3"],
    "descriptions": [
        "09MF0;core:CS7510/L01/U1\n09MF0;core:CS7510/S02:board/U2\n10cn01 mlx5_0\n\n09spare",
        "20QLogic 12800 GUID=0x00066a00e8001310 L112\n20QLogic GUID=0x00066a00e8001310 S207B",
        "50line\n30spine\n50line\n40spine\n\n50line\n40spine",
        "00MF0;edge:MQM8700/U1\n10Mellanox Technologies Aggregation Node\n60\xe9\x1b[2J",
    ],
    "lists": [
        '\0# names\n0x1 "spine 1"\n0002c90300000200 leaf # rack 2\n00:02:c9:03:00:00:03:10 "cn"\n',
        '\1Switch\t4 "S-1"\t# "leaf"\n[1]\t"H-2"[1](3)\t# "cn01" lid 4 4xEDR\n\n'
        'Ca 1 "H-2"\n[1](3) "S-1"[1]\n',
        "\2# keys\n0x1 0xabc\n\n0x2 0xabc\n",
        "\0030x1:1 0x2:3\n0x2:3 0x1:1\n",
        "\4ann:$6$salt$hash:Operator # on call\n; none\nbo : $6$s$h : readonly\n",
    ],
    "config": [
        "[agent]\nlog = stderr\nforget_after = 1.5 h\nnotify = no ; quiet\n[host]\nexclude = a*\n",
        "[fabric:a]\ndevice = mlx5_0\nport = 1\nnode_name_map = names\ncable_watts = 3.5 W\n"
        "expected_topology = topology\n[fabric:b]\ndevice = mlx5_1\npkey = 0x8001\n",
        "[chassis:leaf]\nguid = 0x0002c90300000200\naddress = leaf, [::1]:161\nuser = 'a b'\n"
        "auth = SHA\nauth_password = \"12345678\"\nsupplies = 2\nsupplies_needed = 1\n"
        "[model:x]\nmatch = sp*\ndownlinks = 1-2\nuplinks = 3, 4\npower_mode = N+N\nfans = 2\n",
        "[snmp]\nlisten = 127.0.0.1:1161\ncommunity = c\n[snmp-user:u]\nauth_password = 12345678\n"
        "privacy_password = 12345678\n[snmp-trap:t]\naddress = 127.0.0.1\ncommunity = c\n",
        "[alarm:a]\nkinds = link_down\ndevices = cn[01-02],leaf\nports = 1-4\nseverity = off\n"
        "[alarm:b]\ncounters = Symbol*\nthreshold = 1e3\nwindow = 1h\nhold = 0\n",
        "[redfish]\nlisten = [::1]:8443\nsocket = s\nusers_file = users\nevent_ca_file = names\n"
        "event_destinations = 127.0.0.1\n",
        "[snmp]\n[model:SB7800]\nfans = 4\nfans_needed = 3\n[redfish]\ncertificate = names\n",
    ],
    "words": [
        "cn[001-500,600],login?,gpu*\ncn001\ncn002\ncn9\ncn10\nlogin1", "0x0002c90300000200",
        "00:02:c9:03:00:00:02:00", "P1DT2H30M0.5S", "leaf:161, [::1%lo]:162", "[::1]:8443",
        "127.0.0.0/8, ::1/128", "Basic YW5uOnNlY3JldA==", "public@leaf", "\xe9\u202e\U0001f600",
    ],
    "redfish_query": [
        "/redfish/v1?$expand=.($levels=2)",
        "/redfish/v1/Fabrics?only",
        "/redfish/v1/Chassis?$skip=1&$top=2\nAccept:application/json;q=1, */*\nOData-Version:4.0",
        SWITCH + "/Ports?$filter=not (Status/Health eq 'OK' or Width ge 4) and Id ne null&$top=1",
        SWITCH + "/Ports?$filter=CurrentSpeedGbps lt 1.5e2 or Name gt 'it''s' or Enabled eq true",
        SWITCH + '/Ports/1/Metrics\nIf-None-Match:W/"1", *',
        "/redfish/v1/Fabrics/IB/Endpoints/0002c90300000310-1?$expand=~",
        MANAGER + "/LogServices/Alarms/Entries?$expand=*&$filter=Created le 2030-01-01T00:00:00Z",
        "/redfish/v1/EventService/SSE\nAccept:text/event-stream\nLast-Event-ID:0.1",
        SWITCH + "/Ports?$filter=Width eq 4 or Links/AssociatedEndpoints/@odata.id ne 'x'",
        "/redfish/v1/SessionService/Sessions?$top=1",
        "/redfish/v1/Cables?$top=1", "/redfish/v1/AccountService/Roles/Operator",
    ],
    "redfish_body": [
        post(0, Devices=["cn[01-02]", "leaf"], Duration="PT1H", Alarms="link_down", Port=1,
             Comment="moving a rack"),
        post(1, Id="1"), post(2, Device="cn02"), post(3, Device="0x0002c90300000200", Port=2),
        post(4, UserName="ann", Password="secret"),
        post(5, Protocol="Redfish", Destination="https://127.0.0.1:1/x", Context="c",
             HttpHeaders=[{"X-Key": "1"}], VerifyCertificate=True),
        post(6, MessageId="ResourceEvent.1.4.TestMessage"),
        post(7, Device="leaf"), post(8, Id="1"),
    ],
    "management": [
        ONYX,
        "\0\1\3\0\1" + ONYX,
        cells("A0Linux sw EFM_1.1.2910 #1", "Q1/S01/FAN/F1", "R1Fan is normal", "S1#5000",
              "T1/MGMT/INLET", "U1failed", "V1#30", "W1CHASSIS", "W0PS2", "X1IS5030", "Z1N/A",
              "\\2not present"),
    ],
    "cables": [
        "# Running timestamp : 2025-03-15 06:54:44 UTC +0000\n---\n"
        "Port=2 Lid=0x0018 GUID=0x0002c90300000100 Port Name=leaf/U1/P1/1/2\nSource: PHY_DD\n"
        "Identifier: OSFP (0x08)\nVendor: Lab\nOUI: 0x2c9\nPN: P\nSN: S\nRev: A1\nLength: 3 m\n"
        f"Type: {kind}\nSupportedSpeed: SDR/NDR\nTemperature: 58C\nPowerClass: 8\n"
        "RX1 Power: inf mW, 65496.000 dBm\nTX2 Power: 1.585 mW, 2.000 dBm\nTX1 Bias: 7.242 mA\n"
        "Supply Voltage Reporting: 3303400uV\nAlarmTemperatureHighThresh: 80C\n"
        "WarnTemperatureLowThresh: -5C\nRXPowerHighThresh: 4\nRXPowerLowThresh: 65530\n"
        "TXBiasHighThresh: 6500\nDateCode: 24-01-18\n\n"
        "Port=1 Lid=0x0019 GUID=0x0002c90300000201 Port Name=cn01/U1/P1\nSN: T\n# File closed at\n"
        for kind in ("850 nm VCSEL", "Copper cable- unequalized")
    ],
    "sysfs": [
        "",
        "\0" + "".join(" " + QSFP[row:row + 16].hex(" ") + "\n" for row in range(0, 256, 16)),
        "\00210 Gb/sec (4X)\n|\0031: DOWN\n|\0121\n|\0150000:0000:0000:0000\n",
        "\00150.5 0 45 48|\5Ethernet\n|\0440\n|\0520\n|\037|",
    ],
}

FINDINGS = {
    "descriptions": ["10cn01\n01MF0;core:CS7510/L01/U1"],  # an adapter with a director's GUID
    "registers": [memory(220, {0x6a: "010f"})],  # 1.5 errors in each bit
}
