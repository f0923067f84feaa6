# For snmp_exporter's generator; see docs/prometheus.md. Without the overrides, the generator takes
# a GUID or an alarm's id for a six-byte address, and the scrape fails with duplicate series.
modules:
  ibmond:
    walk:
      - ibmondSourceTable
      - ibmondDeviceTable
      - ibmondPortTable
      - ibmondCounterTable
      - ibmondAlarmTable
      - ibmondChassisTable
      - ibmondCableTable
      - ibmondPhyTable
    lookups:
      - source_indexes: [ibmondDeviceGuid]
        lookup: ibmondDeviceName
    overrides:
      ibmondDeviceGuid: {type: OctetString}
      ibmondChassisGuid: {type: OctetString}
      ibmondAlarmId: {type: OctetString}
