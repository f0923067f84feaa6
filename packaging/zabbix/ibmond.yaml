# Zabbix 6.0 templates for ibmond. docs/zabbix.md tells how to use them.
#
#   ibmond fabric by SNMP ─────────────────┐   Link this one to the host that sweeps the fabric.
#     discovers hosts with                 │
#   ibmond switch by SNMP ─┬─ hardware ─ alarms
#   ibmond node by SNMP ───┘                   Link this one to a compute node.
#
# Problems come from ibmond's alarm table and not from thresholds here, so that one cause is one
# problem, and overrides and silences hold. What several items share is written once, as &name.
# A new entry needs a new uuid: `uuidgen | tr -d -`.
zabbix_export:
  version: '6.0'
  groups:
    - {uuid: 36bff6c29af64692839d077febfc7079, name: Templates/Network devices}
    - {uuid: 57b7ae836ca64446ba2c296389c009b7, name: Templates/Modules}
    - {uuid: 7467092842824f829a608ff5cbfea658, name: InfiniBand switches}
  templates:
    - uuid: 658bb1251da246e29d524c0b2b5793a4
      template: ibmond alarms by SNMP
      name: ibmond alarms by SNMP
      description: Part of the other ibmond templates. It turns ibmond's alarms into problems.
      groups: [{name: Templates/Modules}]
      macros:
        - macro: '{$IBMOND.OID}'
          value: 1.3.6.1.4.1.8072.9999.9999.117
          description: The root of IBMOND-MIB.
        - macro: '{$IBMOND.CONTEXT}'
          description: For the SNMP interface. Discovery sets it on each switch.
        - macro: '{$IBMOND.ALARM.CONTEXT}'
          value: (host)?
          description: The contexts whose alarms belong to this host. Discovery sets it on each switch.
        - macro: '{$IBMOND.INTERVAL}'
          value: 1m
          description: Between polls of alarms and readings.
        - macro: '{$IBMOND.DISCOVERY.INTERVAL}'
          value: 15m
          description: Between discoveries, and between polls of inventory.
        - macro: '{$IBMOND.NODATA}'
          value: 5m
          description: For how long ibmond may be silent. At least 30s.
        - macro: '{$IBMOND.TRAP.PROBLEMS}'
          value: '0'
          description: With 1, traps raise problems too, beside those from polling.
      items:
        - uuid: c652582e31984a8398f8a3a409a357ad
          name: Alarm table
          key: ibmond.alarms
          type: SNMP_AGENT
          snmp_oid: 'discovery[{#KIND},{$IBMOND.OID}.1.9.1.2,{#SEVERITY},{$IBMOND.OID}.1.9.1.3,{#TEXT},{$IBMOND.OID}.1.9.1.12,{#REMEDY},{$IBMOND.OID}.1.9.1.13,{#SILENCED},{$IBMOND.OID}.1.9.1.14,{#CONTEXT},{$IBMOND.OID}.1.9.1.15,{#UPTIME},{$IBMOND.OID}.1.1.2]'
          delay: '{$IBMOND.INTERVAL}'
          history: '0'
          trends: '0'
          value_type: TEXT
          tags: &alarm_tags [{tag: component, value: alarms}]
          preprocessing:
            # ibmond leaves out a reading that it does not have. That is a gap, not an error.
            - &allow_gap {type: CHECK_NOT_SUPPORTED, parameters: [''], error_handler: DISCARD_VALUE}
            - type: JAVASCRIPT
              parameters:
                - |
                  var rows = JSON.parse(value);
                  var severities = {2: 'notice', 3: 'warning', 4: 'critical'};
                  var ours = /^(?:{$IBMOND.ALARM.CONTEXT})$/;

                  // Text beyond ASCII arrives as hex.
                  function text(raw) {
                      return /^([0-9A-F]{2}\s+)+$/.test(raw)
                          ? decodeURIComponent(raw.replace(/(\w\w)\s+/g, '%$1')) : raw;
                  }

                  // snmpd shows an empty table while ibmond is away, which must end no problem.
                  if (!rows.some(function (row) { return '{#UPTIME}' in row; }))
                      return null;
                  // An alarm that began or ended during the walk lacks the first or the last column.
                  return JSON.stringify(rows.filter(function (row) {
                      return '{#KIND}' in row && '{#CONTEXT}' in row && ours.test(row['{#CONTEXT}']);
                  }).map(function (row) {
                      return {
                          id: row['{#SNMPINDEX}'].split('.').map(function (octet) {
                              return (256 + Number(octet)).toString(16).slice(1);
                          }).join(''),
                          kind: row['{#KIND}'],
                          remedy: row['{#REMEDY}'],
                          state: (row['{#SILENCED}'] === '1' ? 'silenced' : severities[row['{#SEVERITY}']])
                              + ': ' + text(row['{#TEXT}'])
                      };
                  }));
        - uuid: a8b456d41c8a493a89f7dda7a57921cc
          name: Active alarms
          key: ibmond.alarms.count
          type: DEPENDENT
          master_item: &alarm_table {key: ibmond.alarms}
          delay: '0'
          history: 7d
          tags: *alarm_tags
          preprocessing: [{type: JSONPATH, parameters: ['$.length()']}]
        - uuid: f14f41ad1dbc49b8b1b1e91063a8dc3d
          name: Alarm traps
          # As ibmond-zabbix-trap writes them. All come from one address, so the context picks the host.
          key: 'snmptrap["^\S+ +ibmond context=(?:{$IBMOND.ALARM.CONTEXT}) "]'
          type: SNMP_TRAP
          delay: '0'
          history: 30d
          trends: '0'
          value_type: TEXT
          tags: *alarm_tags
          preprocessing: [{type: REGEX, parameters: ['context=\w* (.*)', \1]}]
          triggers:
            - uuid: 97ff2a3b725346bfac5ccef78bc5eef0
              name: Trap with a warning
              expression: 'find(/ibmond alarms by SNMP/snmptrap["^\S+ +ibmond context=(?:{$IBMOND.ALARM.CONTEXT}) "],,"regexp","^warning ")=1 and {$IBMOND.TRAP.PROBLEMS}=1'
              priority: AVERAGE
              <<: &trap_problem
                event_name: 'Trap: {{ITEM.VALUE}.regsub("^[^:]*: (.*)", \1)}'
                type: MULTIPLE
                correlation_mode: TAG_VALUE
                correlation_tag: trap
                # The trap that would end it may be lost.
                manual_close: 'YES'
                tags: [{tag: trap, value: '{{ITEM.VALUE}.regsub("(\w+):", \1)}'}]
            - uuid: 09b3e665d81b4bb2820182eb89d38c88
              name: Trap with a critical alarm
              expression: 'find(/ibmond alarms by SNMP/snmptrap["^\S+ +ibmond context=(?:{$IBMOND.ALARM.CONTEXT}) "],,"regexp","^critical ")=1 and {$IBMOND.TRAP.PROBLEMS}=1'
              priority: HIGH
              <<: *trap_problem
      discovery_rules:
        - uuid: 3d488415a35e45ed8814f2108b9509a1
          name: Alarms
          key: ibmond.alarms.discovery
          type: DEPENDENT
          master_item: *alarm_table
          delay: '0'
          lld_macro_paths:
            - {lld_macro: '{#ID}', path: $.id}
            - {lld_macro: '{#KIND}', path: $.kind}
            - {lld_macro: '{#REMEDY}', path: $.remedy}
          preprocessing:
            - &on_change {type: DISCARD_UNCHANGED_HEARTBEAT, parameters: [1h]}
          item_prototypes:
            - uuid: 26f7b89a681d46dda9b4f3e38169d55a
              name: 'Alarm {#KIND} {#ID}'
              key: 'ibmond.alarm[{#ID}]'
              type: DEPENDENT
              master_item: *alarm_table
              delay: '0'
              history: 30d
              trends: '0'
              value_type: TEXT
              tags: *alarm_tags
              preprocessing:
                - type: JSONPATH
                  parameters: ['$[?(@.id == "{#ID}")].state.first()']
                  error_handler: CUSTOM_VALUE
                  error_handler_params: ended
                - *on_change
              trigger_prototypes:
                - uuid: b1c3934f28b84efba6b406341bc32b00
                  name: 'Notice {#KIND} {#ID}'
                  expression: 'find(/ibmond alarms by SNMP/ibmond.alarm[{#ID}],,"regexp","^notice:")=1'
                  priority: INFO
                  <<: &alarm_problem
                    # From the item's value, which is current, and in which no macro is expanded.
                    event_name: '{{ITEM.VALUE}.regsub("^\w+: (.*)", \1)}'
                    description: '{#REMEDY}'
                    tags: [{tag: alarm, value: '{#KIND}'}, {tag: id, value: '{#ID}'}]
                - uuid: e053191f0b9645b48b4ac4f9d6a303cc
                  name: 'Warning {#KIND} {#ID}'
                  expression: 'find(/ibmond alarms by SNMP/ibmond.alarm[{#ID}],,"regexp","^warning:")=1'
                  priority: AVERAGE
                  <<: *alarm_problem
                - uuid: 94d3e602226d4c719e6fd38f3bcbc33a
                  name: 'Critical {#KIND} {#ID}'
                  expression: 'find(/ibmond alarms by SNMP/ibmond.alarm[{#ID}],,"regexp","^critical:")=1'
                  priority: HIGH
                  <<: *alarm_problem

    - uuid: 72f78e89786a4a97ae53d320e22ca429
      template: ibmond hardware by SNMP
      name: ibmond hardware by SNMP
      description: Part of the switch and node templates. It finds ports, cables, parts and sensors.
      groups: [{name: Templates/Modules}]
      templates: [{name: ibmond alarms by SNMP}]
      macros:
        - macro: '{$IBMOND.PORT.MATCHES}'
          value: .*
          description: The names of the ports to graph.
        - macro: '{$IBMOND.PORT.NOT_MATCHES}'
          value: internal
          description: Except these. Their alarms still become problems.
        - macro: '{$IBMOND.SENSOR.NOT_MATCHES}'
          value: ' (bias|transmit power|cable voltage|status)$'
          description: The names of the sensors not to graph. Their alarms still become problems.
      valuemaps:
        - uuid: 0d6a5caadb0d47a9bbd435e598f47d84
          name: Health
          mappings: &healths
            - {value: '1', newvalue: unknown}
            - {value: '2', newvalue: ok}
            - {value: '3', newvalue: warning}
            - {value: '4', newvalue: critical}
        - uuid: a907986e9c424aad9a1034572f18b747
          name: Port condition
          mappings:
            - {value: '1', newvalue: unknown}
            - {value: '2', newvalue: up}
            - {value: '3', newvalue: starting}
            - {value: '4', newvalue: down}
            - {value: '5', newvalue: unused}
            - {value: '6', newvalue: disabled}
            - {value: '7', newvalue: no link}
        - uuid: 6382665d07d54b6fb7c561bf7486c14a
          name: Part state
          mappings:
            - {value: '1', newvalue: unknown}
            - {value: '2', newvalue: not working}
            - {value: '3', newvalue: working}
      discovery_rules:
        - uuid: e84800880b214190bcefae3ef2098341
          name: Ports
          key: ibmond.ports.discovery
          snmp_oid: 'discovery[{#NAME},{$IBMOND.OID}.1.4.1.3,{#CODE},{$IBMOND.OID}.1.4.1.5]'
          <<: &discovery
            type: SNMP_AGENT
            delay: '{$IBMOND.DISCOVERY.INTERVAL}'
            preprocessing:
              # Each rule walks a {#NAME}, and a {#CODE} to select by.
              - &clean_rows
                type: JAVASCRIPT
                parameters:
                  - |
                    return JSON.stringify(JSON.parse(value).filter(function (row) {
                        return '{#NAME}' in row && '{#CODE}' in row;
                    }).map(function (row) {
                        var name = row['{#NAME}'];

                        // Text beyond ASCII arrives as hex.
                        if (/^([0-9A-F]{2}\s+)+$/.test(name) && /\b[C-F][0-9A-F] [89AB]/.test(name))
                            name = decodeURIComponent(name.replace(/(\w\w)\s+/g, '%$1'));
                        // Zabbix would take braces in a device's name for a macro.
                        row['{#NAME}'] = name.replace(/\{/g, '(').replace(/\}/g, ')').slice(0, 100);
                        return row;
                    }));
          filter:
            evaltype: AND
            conditions:
              # Those that have had a link, or are disabled.
              - {formulaid: A, macro: '{#CODE}', value: '^[2346]$'}
              - {formulaid: B, macro: '{#NAME}', value: '{$IBMOND.PORT.MATCHES}'}
              - {formulaid: C, macro: '{#NAME}', value: '{$IBMOND.PORT.NOT_MATCHES}', operator: NOT_MATCHES_REGEX}
          item_prototypes:
            - uuid: e30ae67c46294948bda596b09e1f096c
              name: '{#NAME}: State'
              key: 'ibmond.port.state[{#SNMPINDEX}]'
              snmp_oid: '{$IBMOND.OID}.1.4.1.5.{#SNMPINDEX}'
              valuemap: {name: Port condition}
              tags: &port_tags [{tag: component, value: network}, {tag: interface, value: '{#NAME}'}]
              <<: &state
                type: SNMP_AGENT
                delay: '{$IBMOND.INTERVAL}'
                history: 30d
                preprocessing: [*allow_gap, *on_change]
            - uuid: 501518f1728845cab6cb4f613b4af4e1
              name: '{#NAME}: Peer'
              key: 'ibmond.port.peer[{#SNMPINDEX}]'
              snmp_oid: '{$IBMOND.OID}.1.4.1.22.{#SNMPINDEX}'
              tags: *port_tags
              <<: &text
                type: SNMP_AGENT
                delay: '{$IBMOND.DISCOVERY.INTERVAL}'
                history: 30d
                trends: '0'
                value_type: CHAR
                preprocessing:
                  - *allow_gap
                  - type: JAVASCRIPT
                    parameters:
                      - |
                        // Text beyond ASCII arrives as hex.
                        return /^([0-9A-F]{2}\s+)+$/.test(value) && /\b[C-F][0-9A-F] [89AB]/.test(value)
                            ? decodeURIComponent(value.replace(/(\w\w)\s+/g, '%$1')) : value;
                  - *on_change
            - uuid: c43469b0378940faac5c82488c595d16
              name: '{#NAME}: Speed'
              key: 'ibmond.port.speed[{#SNMPINDEX}]'
              snmp_oid: '{$IBMOND.OID}.1.4.1.12.{#SNMPINDEX}'
              units: bps
              tags: *port_tags
              <<: *state
              preprocessing: [*allow_gap, {type: MULTIPLIER, parameters: ['1000000']}, *on_change]
            - uuid: a64c5fa85c734793b4b46064ce637994
              name: '{#NAME}: Bits sent'
              key: 'ibmond.port.sent[{#SNMPINDEX}]'
              snmp_oid: '{$IBMOND.OID}.1.5.1.1.{#SNMPINDEX}'
              <<: &traffic
                type: SNMP_AGENT
                delay: '{$IBMOND.INTERVAL}'
                history: 7d
                units: bps
                tags: *port_tags
                preprocessing:
                  - *allow_gap
                  - &per_second {type: CHANGE_PER_SECOND, parameters: ['']}
                  - {type: MULTIPLIER, parameters: ['8']}
            - uuid: fc06eb85aa8242c494ca7ff48ea038ca
              name: '{#NAME}: Bits received'
              key: 'ibmond.port.received[{#SNMPINDEX}]'
              snmp_oid: '{$IBMOND.OID}.1.5.1.2.{#SNMPINDEX}'
              <<: *traffic
            - uuid: d80bf4857e1c4d20ad6ffb0800f95335
              name: '{#NAME}: Transmit wait'
              key: 'ibmond.port.wait[{#SNMPINDEX}]'
              snmp_oid: '{$IBMOND.OID}.1.5.1.21.{#SNMPINDEX}'
              <<: *traffic
              units: ticks/s
              preprocessing: [*allow_gap, *per_second]
            - uuid: ef2b22c666184d9aa33fbc4b5559f3fd
              name: '{#NAME}: Symbol errors'
              key: 'ibmond.port.symbol_errors[{#SNMPINDEX}]'
              snmp_oid: '{$IBMOND.OID}.1.5.1.9.{#SNMPINDEX}'
              tags: *port_tags
              <<: &growth
                type: SNMP_AGENT
                delay: '{$IBMOND.INTERVAL}'
                history: 7d
                description: Since the poll before.
                preprocessing: [*allow_gap, {type: SIMPLE_CHANGE, parameters: ['']}]
            - uuid: 3c1f6b0a7d2e4c58a9b4e61f0d8c7a25
              name: '{#NAME}: Uncorrectable FEC blocks'
              key: 'ibmond.port.uncorrectable[{#SNMPINDEX}]'
              snmp_oid: '{$IBMOND.OID}.1.17.1.8.{#SNMPINDEX}'
              tags: *port_tags
              <<: *growth
            - uuid: 91d4a7e35b604f1c8e2a5c7b3f90d6e4
              name: '{#NAME}: Raw bit error rate'
              key: 'ibmond.port.raw_rate[{#SNMPINDEX}]'
              snmp_oid: '{$IBMOND.OID}.1.17.1.2.{#SNMPINDEX}'
              tags: *port_tags
              <<: *growth
              value_type: FLOAT
              description: Errors per bit before correction, over the last 10 to 20 minutes.
              preprocessing: [*allow_gap]
            - uuid: 5e8b2d9c04a7436fb1c3d70e6a42f819
              name: '{#NAME}: Reason for the last drop'
              key: 'ibmond.port.drop_reason[{#SNMPINDEX}]'
              snmp_oid: '{$IBMOND.OID}.1.4.1.39.{#SNMPINDEX}'
              tags: *port_tags
              <<: *growth
              value_type: CHAR
              trends: '0'
              description: As the firmware gives it.
              preprocessing: [*allow_gap, {type: DISCARD_UNCHANGED_HEARTBEAT, parameters: [1d]}]
            - uuid: b6d3532d97ef494fa67f28d7e5727f91
              name: '{#NAME}: Link recoveries'
              key: 'ibmond.port.recoveries[{#SNMPINDEX}]'
              snmp_oid: '{$IBMOND.OID}.1.5.1.10.{#SNMPINDEX}'
              tags: *port_tags
              <<: *growth
            - uuid: a428126ef49a45d49c59edbdc959e435
              name: '{#NAME}: Link losses'
              key: 'ibmond.port.downed[{#SNMPINDEX}]'
              snmp_oid: '{$IBMOND.OID}.1.5.1.11.{#SNMPINDEX}'
              tags: *port_tags
              <<: *growth
            - uuid: 6e90bc108a4d461ba57dfddfe390ac3e
              name: '{#NAME}: Receive errors'
              key: 'ibmond.port.receive_errors[{#SNMPINDEX}]'
              snmp_oid: '{$IBMOND.OID}.1.5.1.12.{#SNMPINDEX}'
              tags: *port_tags
              <<: *growth
            - uuid: ae6e437890fd4ee592f34e83c8eeb962
              name: '{#NAME}: Transmit discards'
              key: 'ibmond.port.discards[{#SNMPINDEX}]'
              snmp_oid: '{$IBMOND.OID}.1.5.1.15.{#SNMPINDEX}'
              tags: *port_tags
              <<: *growth
          graph_prototypes:
            - uuid: 073ccab8ea1f4ded8f4567ce8929b751
              name: '{#NAME}: Traffic'
              graph_items:
                - {color: 1A7C11, item: {host: ibmond hardware by SNMP, key: 'ibmond.port.received[{#SNMPINDEX}]'}}
                - {color: 2774A4, sortorder: '1', item: {host: ibmond hardware by SNMP, key: 'ibmond.port.sent[{#SNMPINDEX}]'}}
                - {color: FC6EA3, sortorder: '2', yaxisside: RIGHT, item: {host: ibmond hardware by SNMP, key: 'ibmond.port.wait[{#SNMPINDEX}]'}}
            - uuid: 7dd98f7d848847b990a72887c62656ae
              name: '{#NAME}: Errors'
              graph_items:
                - {color: F63100, item: {host: ibmond hardware by SNMP, key: 'ibmond.port.symbol_errors[{#SNMPINDEX}]'}}
                - {color: A54F10, sortorder: '1', item: {host: ibmond hardware by SNMP, key: 'ibmond.port.recoveries[{#SNMPINDEX}]'}}
                - {color: 6C59DC, sortorder: '2', item: {host: ibmond hardware by SNMP, key: 'ibmond.port.downed[{#SNMPINDEX}]'}}
                - {color: FC6EA3, sortorder: '3', item: {host: ibmond hardware by SNMP, key: 'ibmond.port.receive_errors[{#SNMPINDEX}]'}}
                - {color: 2774A4, sortorder: '4', item: {host: ibmond hardware by SNMP, key: 'ibmond.port.discards[{#SNMPINDEX}]'}}
        - uuid: 549c82fb7c6146ebba0556f27ed875a6
          name: Cables
          key: ibmond.cables.discovery
          snmp_oid: 'discovery[{#NAME},{$IBMOND.OID}.1.4.1.3,{#CODE},{$IBMOND.OID}.1.12.1.1]'
          <<: *discovery
          filter:
            evaltype: AND
            conditions:
              - {formulaid: A, macro: '{#CODE}', value: ^3$}
              - {formulaid: B, macro: '{#NAME}', value: '{$IBMOND.PORT.MATCHES}'}
              - {formulaid: C, macro: '{#NAME}', value: '{$IBMOND.PORT.NOT_MATCHES}', operator: NOT_MATCHES_REGEX}
          item_prototypes:
            - uuid: 5f6fb00c8a944feca22adb971ebda59b
              name: '{#NAME} cable: Health'
              key: 'ibmond.cable.health[{#SNMPINDEX}]'
              snmp_oid: '{$IBMOND.OID}.1.12.1.2.{#SNMPINDEX}'
              valuemap: &health {name: Health}
              tags: &cable_tags [{tag: component, value: cable}, {tag: interface, value: '{#NAME}'}]
              <<: *state
            - uuid: ce9510e2029843e8b3ec6d868f1905e1
              name: '{#NAME} cable: Part number'
              key: 'ibmond.cable.part[{#SNMPINDEX}]'
              snmp_oid: '{$IBMOND.OID}.1.12.1.10.{#SNMPINDEX}'
              tags: *cable_tags
              <<: *text
            - uuid: 1861cf5e11254adbb90f6070bb7e7b9b
              name: '{#NAME} cable: Serial number'
              key: 'ibmond.cable.serial[{#SNMPINDEX}]'
              snmp_oid: '{$IBMOND.OID}.1.12.1.12.{#SNMPINDEX}'
              tags: *cable_tags
              <<: *text
        - uuid: 326f951e80054660baea6b52beb62b34
          name: Supplies, fans and boards
          key: ibmond.parts.discovery
          snmp_oid: 'discovery[{#CODE},1.3.6.1.2.1.47.1.1.1.1.5,{#NAME},1.3.6.1.2.1.47.1.1.1.1.7]'
          <<: *discovery
          filter:
            evaltype: AND
            conditions:
              # powerSupply, fan and module. Chips and cables are modules too, with long indexes.
              - {formulaid: A, macro: '{#CODE}', value: '^[679]$'}
              - {formulaid: B, macro: '{#SNMPINDEX}', value: '^\d{4}$'}
          item_prototypes:
            - uuid: c86cea5fe02e4daebc010bcd7fa39a0a
              name: '{#NAME}: State'
              key: 'ibmond.part.state[{#SNMPINDEX}]'
              snmp_oid: '1.3.6.1.2.1.131.1.1.1.3.{#SNMPINDEX}'
              valuemap: {name: Part state}
              tags: [{tag: component, value: parts}]
              <<: *state
        - uuid: a3a8e69c8e814521aed4e6c2f04a1f97
          name: Sensors
          key: ibmond.sensors.discovery
          snmp_oid: 'discovery[{#NAME},1.3.6.1.2.1.47.1.1.1.1.7,{#PRECISION},1.3.6.1.2.1.99.1.1.1.3,{#CODE},1.3.6.1.2.1.99.1.1.1.6]'
          <<: *discovery
          preprocessing:
            - *clean_rows
            - type: JAVASCRIPT
              parameters:
                - |
                  var units = {C: '°C', RPM: '!rpm', mW: '!mW', mA: '!mA'};
                  var components = {C: 'temperature', RPM: 'fan', mW: 'cable', mA: 'cable'};

                  return JSON.stringify(JSON.parse(value).map(function (row) {
                      row['{#UNITS}'] = units[row['{#CODE}']] || row['{#CODE}'];
                      row['{#COMPONENT}'] = components[row['{#CODE}']] || 'power';
                      row['{#FACTOR}'] = '1e-' + row['{#PRECISION}'];
                      return row;
                  }));
          filter:
            conditions:
              - {formulaid: A, macro: '{#NAME}', value: '{$IBMOND.SENSOR.NOT_MATCHES}', operator: NOT_MATCHES_REGEX}
          item_prototypes:
            - uuid: 886b19ee9c764508b350854f8fe6b111
              name: '{#NAME}'
              key: 'ibmond.sensor[{#SNMPINDEX}]'
              snmp_oid: '1.3.6.1.2.1.99.1.1.1.4.{#SNMPINDEX}'
              value_type: FLOAT
              units: '{#UNITS}'
              tags: [{tag: component, value: '{#COMPONENT}'}]
              type: SNMP_AGENT
              delay: '{$IBMOND.INTERVAL}'
              history: 7d
              preprocessing: [*allow_gap, {type: MULTIPLIER, parameters: ['{#FACTOR}']}]
          graph_prototypes:
            - uuid: e0cd5900ef534370b3d45212f4355293
              name: '{#NAME}'
              graph_items:
                - {color: 1A7C11, item: {host: ibmond hardware by SNMP, key: 'ibmond.sensor[{#SNMPINDEX}]'}}

    - uuid: e5db0134c3e3425587ad716ab5931961
      template: ibmond switch by SNMP
      name: ibmond switch by SNMP
      description: One switch or director. "ibmond fabric by SNMP" creates the hosts and links it.
      groups: [{name: Templates/Network devices}]
      templates: [{name: ibmond hardware by SNMP}]
      macros:
        - macro: '{$IBMOND.INDEX}'
          description: The GUID, as the index of ibmondChassisTable. Discovery sets it.
        - macro: '{$IBMOND.SWITCH.NODATA}'
          value: 30m
          description: For how long a switch's context may be silent. Longer than for ibmond as a whole, so that the cause comes first.
      valuemaps:
        - {uuid: 0b3ec42a41c14310a6c8d0a1838128db, name: Health, mappings: *healths}
        - uuid: 80ab39d7c7d849cc9a90eff8b7cb640c
          name: Redundancy
          mappings:
            - {value: '1', newvalue: unknown}
            - {value: '2', newvalue: redundant}
            - {value: '3', newvalue: no spare}
            - {value: '4', newvalue: lost}
            - {value: '5', newvalue: insufficient}
      items:
        - uuid: 0ecb4a08661144c4bd16989d90e8db56
          name: Health
          key: ibmond.switch.health
          snmp_oid: '{$IBMOND.OID}.1.10.1.11.{$IBMOND.INDEX}'
          valuemap: *health
          tags: &system_tags [{tag: component, value: system}]
          <<: &reading
            type: SNMP_AGENT
            delay: '{$IBMOND.INTERVAL}'
            history: 7d
            preprocessing: [*allow_gap]
          triggers:
            - uuid: 3731b5f6cd4d457eabe7f93ac68bed3c
              name: No data about this switch
              expression: 'nodata(/ibmond switch by SNMP/ibmond.switch.health,{$IBMOND.SWITCH.NODATA})=1'
              priority: WARNING
              description: ibmond is away, has forgotten the switch, or snmpd.conf has no line for its context.
              tags: &availability [{tag: scope, value: availability}]
        - uuid: 34f8d97cea424cff9fbbe00abbf23256
          name: Model
          key: ibmond.switch.model
          snmp_oid: '{$IBMOND.OID}.1.10.1.5.{$IBMOND.INDEX}'
          inventory_link: MODEL
          tags: *system_tags
          <<: *text
        - uuid: f9932d7105fb48c78f780e33d4089a8f
          name: Serial number
          key: ibmond.switch.serial
          snmp_oid: '{$IBMOND.OID}.1.10.1.7.{$IBMOND.INDEX}'
          inventory_link: SERIALNO_A
          tags: *system_tags
          <<: *text
        - uuid: d729aba104614f02a733062f9246e33c
          name: Firmware
          key: ibmond.switch.firmware
          snmp_oid: '{$IBMOND.OID}.1.10.1.8.{$IBMOND.INDEX}'
          inventory_link: OS
          tags: *system_tags
          <<: *text
        - uuid: c4140022a9d84f3687cd6108106122c9
          name: Ports up
          key: ibmond.switch.ports_up
          snmp_oid: '{$IBMOND.OID}.1.10.1.17.{$IBMOND.INDEX}'
          tags: [{tag: component, value: network}]
          <<: *reading
        - uuid: 0a9db71f4bc94af8b155cdb575c501d7
          name: Power
          key: ibmond.switch.power
          snmp_oid: '{$IBMOND.OID}.1.10.1.13.{$IBMOND.INDEX}'
          units: W
          tags: [{tag: component, value: power}]
          <<: *reading
        - uuid: 660eba554d804e439a4f3e42382ca694
          name: Redundancy of supplies
          key: ibmond.switch.redundancy.supplies
          snmp_oid: '{$IBMOND.OID}.1.11.1.2.{$IBMOND.INDEX}.1'
          valuemap: {name: Redundancy}
          tags: [{tag: component, value: power}]
          <<: *state
        - uuid: 2aaf6e06961349fb97077c91855912eb
          name: Redundancy of fans
          key: ibmond.switch.redundancy.fans
          snmp_oid: '{$IBMOND.OID}.1.11.1.2.{$IBMOND.INDEX}.2'
          valuemap: {name: Redundancy}
          tags: [{tag: component, value: fan}]
          <<: *state

    - uuid: db12539afbef466eb8d7e110768e6ded
      template: ibmond node by SNMP
      name: ibmond node by SNMP
      description: A compute node's own InfiniBand adapters.
      groups: [{name: Templates/Network devices}]
      templates: [{name: ibmond hardware by SNMP}]
      macros:
        - macro: '{$IBMOND.PORT.MATCHES}'
          value: /
          description: The names of the ports to graph. Only this host's, such as mlx5_0/1, have a slash.
      valuemaps:
        - {uuid: 475fc7906ff8465289b7a1cfb40e44e4, name: Health, mappings: *healths}
      items:
        - uuid: 7b0d62083b8e4fc88bb847d7d1d079aa
          name: Health of the InfiniBand adapters
          key: ibmond.node.health
          snmp_oid: '{$IBMOND.OID}.1.10.1.11.0.0.0.0.0.0.0.0'
          valuemap: *health
          tags: *system_tags
          <<: *reading
          triggers:
            - uuid: 15af2a4081db4960a10e1de4635b977f
              name: No data about the InfiniBand adapters
              expression: 'nodata(/ibmond node by SNMP/ibmond.node.health,{$IBMOND.NODATA})=1'
              priority: HIGH
              description: ibmond or snmpd is away, the credentials are wrong, or the node has no adapter.
              tags: *availability

    - uuid: fbd0e7a7da94425c87d2d4b2a0acc6ec
      template: ibmond fabric by SNMP
      name: ibmond fabric by SNMP
      description: |
        For the host on which ibmond sweeps a fabric. It creates a host for each switch and director.

        The SNMP interface must name the context with a macro. In v2c the community is
        {$SNMP_COMMUNITY}@{$IBMOND.CONTEXT}, and in v3 the context name is {$IBMOND.CONTEXT}.
      groups: [{name: Templates/Network devices}]
      templates: [{name: ibmond alarms by SNMP}]
      macros:
        - macro: '{$IBMOND.SWITCH.MATCHES}'
          value: .*
          description: The names of the switches that get a host. The alarms of the others are not shown.
      valuemaps:
        - {uuid: 91bd1020d7ed4a379525766460b19714, name: Health, mappings: *healths}
      items:
        - uuid: f114c138420d4ce8942aee13b6b03aa4
          name: Health of the fabric
          key: ibmond.health
          snmp_oid: '{$IBMOND.OID}.1.1.3.0'
          valuemap: *health
          tags: *system_tags
          <<: *reading
          triggers:
            - uuid: d567534e071048238ca5709e5311ffe9
              name: No data from ibmond
              expression: 'nodata(/ibmond fabric by SNMP/ibmond.health,{$IBMOND.NODATA})=1'
              priority: HIGH
              description: ibmond or snmpd is away, or the credentials are wrong. Nothing watches the fabric meanwhile.
              tags: *availability
        - uuid: 6e58bda7904d4d23ae3e05ce4673b1b7
          name: Version of ibmond
          key: ibmond.version
          snmp_oid: '{$IBMOND.OID}.1.1.1.0'
          tags: *system_tags
          <<: *text
        - uuid: 8ce48eb931e64a89b6bcba8bbd611717
          name: Uptime of ibmond
          key: ibmond.uptime
          snmp_oid: '{$IBMOND.OID}.1.1.2.0'
          units: uptime
          tags: *system_tags
          <<: *reading
          preprocessing: [*allow_gap, {type: MULTIPLIER, parameters: ['0.01']}]
      discovery_rules:
        - uuid: bd725a33e06c416c8cbfbc7786533ea7
          name: Switches
          key: ibmond.switches.discovery
          snmp_oid: 'discovery[{#NAME},{$IBMOND.OID}.1.10.1.3,{#CONTEXT},{$IBMOND.OID}.1.10.1.2,{#CODE},{$IBMOND.OID}.1.10.1.4]'
          <<: *discovery
          filter:
            evaltype: AND
            conditions:
              # Fixed and modular, but not this host.
              - {formulaid: A, macro: '{#CODE}', value: '^[12]$'}
              - {formulaid: B, macro: '{#NAME}', value: '{$IBMOND.SWITCH.MATCHES}'}
          host_prototypes:
            # It inherits the SNMP interface, since Zabbix 6.0 cannot import one of its own.
            - uuid: 69f5d2e88a1d41a3bd19415a568522bd
              host: 'ib-{#CONTEXT}'
              name: '{#NAME} ({#CONTEXT})'
              inventory_mode: AUTOMATIC
              group_links: [{group: {name: InfiniBand switches}}]
              templates: [{name: ibmond switch by SNMP}]
              macros:
                - {macro: '{$IBMOND.CONTEXT}', value: '{#CONTEXT}'}
                - {macro: '{$IBMOND.ALARM.CONTEXT}', value: '{#CONTEXT}'}
                - {macro: '{$IBMOND.INDEX}', value: '{#SNMPINDEX}'}
        - uuid: e8e237d697b443cc9bb9629fd93a3b24
          name: Subnets
          key: ibmond.subnets.discovery
          snmp_oid: 'discovery[{#NAME},{$IBMOND.OID}.1.2.1.3,{#CODE},{$IBMOND.OID}.1.2.1.4]'
          <<: *discovery
          filter:
            conditions:
              - {formulaid: A, macro: '{#SNMPINDEX}', value: '^2\.'}
          item_prototypes:
            - uuid: 10a8d2b9f2884ee99ec31267a004b925
              name: 'Subnet {#NAME}: Switches'
              key: 'ibmond.subnet.switches["{#NAME}"]'
              snmp_oid: '{$IBMOND.OID}.1.2.1.10.{#SNMPINDEX}'
              tags: &subnet_tags [{tag: component, value: subnet}, {tag: subnet, value: '{#NAME}'}]
              <<: *reading
            - uuid: 4bafc781c939402b91759e2273164a14
              name: 'Subnet {#NAME}: Adapters'
              key: 'ibmond.subnet.adapters["{#NAME}"]'
              snmp_oid: '{$IBMOND.OID}.1.2.1.11.{#SNMPINDEX}'
              tags: *subnet_tags
              <<: *reading
            - uuid: ec907c38a4944d1fa8714441ddd63464
              name: 'Subnet {#NAME}: Unreachable devices'
              key: 'ibmond.subnet.unreachable["{#NAME}"]'
              snmp_oid: '{$IBMOND.OID}.1.2.1.12.{#SNMPINDEX}'
              tags: *subnet_tags
              <<: *reading
            - uuid: 29ccb2ce08b2499ca533d8b88699f24a
              name: 'Subnet {#NAME}: Links'
              key: 'ibmond.subnet.links["{#NAME}"]'
              snmp_oid: '{$IBMOND.OID}.1.2.1.14.{#SNMPINDEX}'
              tags: *subnet_tags
              <<: *reading
            - uuid: bde7df0b0f1b4314be4f04914b181817
              name: 'Subnet {#NAME}: Sweep time'
              key: 'ibmond.subnet.sweep["{#NAME}"]'
              snmp_oid: '{$IBMOND.OID}.1.2.1.9.{#SNMPINDEX}'
              value_type: FLOAT
              units: s
              tags: *subnet_tags
              <<: *reading
              preprocessing: [*allow_gap, {type: MULTIPLIER, parameters: ['0.001']}]
            - uuid: 0d2012bfc3b94bd18af43f304fce74c5
              name: 'Subnet {#NAME}: MAD timeouts'
              key: 'ibmond.subnet.timeouts["{#NAME}"]'
              snmp_oid: '{$IBMOND.OID}.1.2.1.16.{#SNMPINDEX}'
              tags: *subnet_tags
              <<: *growth
            - uuid: ca6cff7ffdbf47648c5ca18152f73169
              name: 'Subnet {#NAME}: Subnet manager'
              key: 'ibmond.subnet.manager["{#NAME}"]'
              snmp_oid: '{$IBMOND.OID}.1.2.1.25.{#SNMPINDEX}'
              tags: *subnet_tags
              <<: *text
          graph_prototypes:
            - uuid: 319fc085e14b49cbbeb16922ad4b1bed
              name: 'Subnet {#NAME}: Devices and links'
              graph_items:
                - {color: 1A7C11, item: {host: ibmond fabric by SNMP, key: 'ibmond.subnet.links["{#NAME}"]'}}
                - {color: 2774A4, sortorder: '1', item: {host: ibmond fabric by SNMP, key: 'ibmond.subnet.adapters["{#NAME}"]'}}
                - {color: 6C59DC, sortorder: '2', item: {host: ibmond fabric by SNMP, key: 'ibmond.subnet.switches["{#NAME}"]'}}
                - {color: F63100, sortorder: '3', item: {host: ibmond fabric by SNMP, key: 'ibmond.subnet.unreachable["{#NAME}"]'}}
