"""Devices that the tests of one process share. An idle one costs no CPU."""

import functools

from tilecore import Device

CONFIGURATIONS = {
    "default": {},
    "tight": {"VLEN": 128, "HARTS": 3, "LOCAL_KIB": 8, "HOSTILE": 1},
    "direct": {"VLEN": 1024, "HARTS": 2, "COPY": "direct", "HOSTILE": 1},
    "alone": {"HARTS": 1, "COPY": "direct"},
    "checked": {"VLEN": 128, "HARTS": 3, "LOCAL_KIB": 8, "CHECK": 1, "WATCHDOG": 0},
}


@functools.cache
def device(configuration="default"):
    return Device(timeout=600, **CONFIGURATIONS[configuration])
