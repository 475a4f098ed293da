"""The options of `fabricgen_device`. The action plugin of the same name does its work."""

DOCUMENTATION = """
module: fabricgen_device
short_description: Inspect, change or drain one device of a fabricgen build
description:
  - Reads the device's files from the build folder. A change rolls back on the device unless it is confirmed.
options:
  step:
    description: What to do. In check mode, C(push) only inspects.
    choices: [inspect, status, push, drain, undrain, lldp]
    required: true
  source:
    description: The config to reach. With C(none), C(inspect) reports only a switch's ports and sessions.
    choices: [build, backup, none]
    default: build
"""
