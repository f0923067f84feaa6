"""Debian's snmpsim, serving one recording on loopback."""

import os
import pwd
import shutil
import tempfile
import time
from pathlib import Path

from lab.clients import Snmp, SnmpUser
from lab.ports import free_port
from lab.process import Process

# For the empty v3 context it falls back on a file named after the transport, which is UDP.
_DEFAULT_CONTEXT = "1.3.6.1.6.1.1.0"
_PRIVACY = {"AES": "AES", "AES-192": "AES192BLMT", "AES-256": "AES256BLMT"}
_SYS_DESCR = "1.3.6.1.2.1.1.1.0"


def _sorted(recording: str | Path) -> str:
    text = recording.read_text() if isinstance(recording, Path) else recording
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    lines.sort(key=lambda line: [int(number) for number in line.partition("|")[0].split(".")])
    return "".join(f"{line}\n" for line in lines)


class Snmpsim:
    """A recording is lines of `OID|type|value`, in any order. With `user` it speaks only v3."""

    def __init__(self, scratch: Path, recording: str | Path, user: SnmpUser | None = None,
                 *, engine_id: str | None = None) -> None:
        scratch.mkdir(parents=True, exist_ok=True)
        self.scratch = scratch
        self.user = user
        self.community = "lab-community"
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self._engine_id = engine_id
        self._text = _sorted(recording)
        self._modified = 0
        self._home = scratch
        self._process: Process | None = None

    def __enter__(self) -> "Snmpsim":
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def keys(self) -> dict[str, object]:
        """The keys of a [chassis:NAME] section that reach it."""
        user = self.user
        if user is None:
            return {"address": self.address, "community": self.community}
        return {"address": self.address, "user": user.name,
                "auth": user.auth, "auth_password": user.auth_password,
                "privacy": user.privacy, "privacy_password": user.privacy_password}

    def start(self) -> None:
        """Returns once it answers. After stop() it comes back at the same address."""
        # It will not run as root, and another user may not be able to reach the scratch folder.
        self._home = Path(tempfile.mkdtemp(prefix="snmpsim"))
        for folder in ("data", "variation"):
            (self._home / folder).mkdir()
            (self._home / folder).chmod(0o755)
        self._write()
        (self._home / f"data/{_DEFAULT_CONTEXT}.snmprec").symlink_to(self._file())
        self._process = Process(
            [*self._unprivileged(), "snmpsimd", f"--cache-dir={self._home}/cache",
             f"--variation-modules-dir={self._home}/variation", "--logging-method=null",
             *self._v3_options(), f"--data-dir={self._home}/data",
             f"--agent-udpv4-endpoint={self.address}"],
            self.scratch / "snmpsim.log", {"HOME": str(self._home), "TMPDIR": str(self._home)})
        try:
            self._wait_answer()
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        if self._process:
            self._process.stop()
            self._process = None
            shutil.rmtree(self._home)

    def serve(self, recording: str | Path) -> None:
        """Replaces the data, whether it is running or not."""
        self._text = _sorted(recording)
        if self._process:
            self._write()
            # It would miss a second change that came while it was indexing this one.
            self._wait_answer()

    def _file(self) -> Path:
        return self._home / f"data/{self.community}.snmprec"

    def _write(self) -> None:
        # It notices a change by the time in whole seconds, if that is later than its index's.
        self._modified = max(self._modified + 1, int(time.time()) + 3600)
        draft = self._home / "draft"
        draft.write_text(self._text)
        draft.chmod(0o644)
        os.utime(draft, (self._modified, self._modified))
        draft.replace(self._file())

    def _unprivileged(self) -> list[str]:
        if os.getuid() != 0:
            return []
        nobody = pwd.getpwnam("nobody")
        os.chown(self._home, nobody.pw_uid, nobody.pw_gid)
        # Its own --process-user would cancel the signal that ends it with the lab.
        return ["setpriv", f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}",
                "--clear-groups", "--pdeathsig=keep"]

    def _v3_options(self) -> list[str]:
        user = self.user
        if user is None:
            return ["--v2c-arch"]
        return ["--v3-only", f"--v3-engine-id={self._engine_id or 'auto'}",
                f"--v3-user={user.name}", f"--v3-auth-key={user.auth_password}",
                f"--v3-auth-proto={user.auth.replace('-', '')}",
                f"--v3-priv-key={user.privacy_password}",
                f"--v3-priv-proto={_PRIVACY[user.privacy]}"]

    def _wait_answer(self) -> None:
        assert self._process
        client = Snmp(self.port, self.scratch / "client", self.community, self.user).impatient()
        self._process.until(
            lambda: client.run("snmpget", _SYS_DESCR, check=False).returncode == 0,
            "snmpsim to answer")
