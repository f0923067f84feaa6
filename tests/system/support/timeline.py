"""A daemon whose clock moves only a sweep at a time, so that days pass in seconds."""

import time

from lab.clocks import Clocks
from lab.fleet import Fleet
from lab.wait import until
from support.ctl import Ctl

MINUTE, HOUR, DAY = 60, 3600, 86400


class Timeline:
    """Starts at midnight UTC, so that no result depends on the hour at which the test runs."""

    def __init__(self, make_ibmond, fabric, interval, **fabric_keys):
        self.interval = interval
        self.daemon = make_ibmond(fabric, {
            "host": {"enabled": False},
            "fabric": {"interval": f"{interval}s", "uncabled_interval": f"{interval}s",
                       "detail_interval": "24h", "timeout": "1s", "registers": False,
                       **fabric_keys}})
        self.daemon.configure({"redfish": {"socket": self.daemon.scratch / "socket"}})
        self.ctl = Ctl(self.daemon)
        self.ctl.env["TZ"] = "UTC"
        self._clocks = Clocks(self.daemon)
        self._offset = -int(time.time()) % DAY
        self._clocks.step(self._offset)
        self.began = self.now() // DAY * DAY
        self.start()

    def now(self):
        return int(time.time()) + self._offset

    def at(self, seconds):
        """A TIME for ibmonctl, counted from the beginning."""
        return f"@{self.began + seconds}"

    def start(self):
        self.daemon.start()
        self.daemon.wait_sweep()
        self._sweeps = 1

    def skip(self, seconds):
        self._clocks.skip(seconds)
        self._offset += seconds

    def sweep(self, count=1):
        for _ in range(count):
            self.skip(self.interval)
            # The signal makes a waiting thread look at the clock.
            self.daemon.reload()
            self._sweeps += 1
            until(lambda: Fleet(self.daemon).source("sweeps") >= self._sweeps, "the next sweep")
