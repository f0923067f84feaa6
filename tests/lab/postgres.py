"""Debian's PostgreSQL, run privately from its unpacked packages."""

import os
import shutil
import signal
import tempfile
from contextlib import ExitStack
from pathlib import Path

from lab import paths
from lab.ports import free_port
from lab.process import Process, run

USER = "lab"

_PROGRAMS = "usr/lib/postgresql/15/bin"
_NOBODY = 65534
_SETTINGS = {"listen_addresses": "", "fsync": "off", "synchronous_commit": "off",
             "full_page_writes": "off", "wal_level": "minimal", "max_wal_senders": 0, "jit": "off"}


class Postgres:
    """A throw-away cluster that listens only on a socket in `folder`, which is private."""

    def __init__(self, log: Path) -> None:
        self.port = free_port()
        self._log = log
        self._stack = ExitStack()

    def __enter__(self) -> "Postgres":
        with ExitStack() as stack:
            # It refuses to run as root, and another user may be unable to enter the checkout or
            # pytest's folders. So it gets a folder of its own, with a copy of the programs.
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="postgres")))
            shutil.copytree(paths.unpacked("postgresql-15", "usr", "test-full"),
                            self.folder / "usr", symlinks=True,
                            ignore=shutil.ignore_patterns("bitcode", "locale", "man", "doc"))
            launch = ["setpriv", "--pdeathsig=QUIT"]
            if os.geteuid() == 0:
                os.chown(self.folder, _NOBODY, _NOBODY)
                launch += [f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"]
            programs, data = self.folder / _PROGRAMS, self.folder / "data"
            run([*launch, programs / "initdb", "--no-sync", "--auth=trust", "--encoding=UTF8",
                 f"--username={USER}", data], cwd=self.folder)
            server = Process([*launch, programs / "postgres", "-D", data, "-k", self.folder,
                              "-p", self.port,
                              *(f"--{name}={value}" for name, value in _SETTINGS.items())],
                             self._log)
            stack.callback(server.stop, signal.SIGQUIT)
            server.until(lambda: "ready to accept" in server.output(), "PostgreSQL to start", 120)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def execute(self, sql: str, database: str = "postgres", timeout: float = 120) -> str:
        """Returns the rows, one a line. The first error ends it."""
        psql = paths.unpacked("postgresql-client-15", f"{_PROGRAMS}/psql", "test-full")
        return run([psql, "--no-psqlrc", "--quiet", "--tuples-only", "--no-align",
                    "--set=ON_ERROR_STOP=1", "-h", self.folder, "-p", self.port, "-U", USER,
                    database], stdin=sql, timeout=timeout).stdout
