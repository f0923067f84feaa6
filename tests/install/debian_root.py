"""A fresh Debian in a folder, which starts no service and leaves no mount behind."""

import os
import shutil
from pathlib import Path

from lab.process import CommandError, Process, run

LONG = 1500
# Mounts are made anew for each command, in a namespace that ends with it.
PRIVATE = ["unshare", "--mount", "--propagation", "private"]
ENTER = """
root=$1 shared=$2
shift 2
mount -t proc proc "$root/proc"
if [ -n "$shared" ]; then
    mkdir -p "$root$shared"
    mount --bind "$shared" "$root$shared"
fi
exec chroot "$root" "$@"
"""
PROXIES = {name: value for name, value in os.environ.items() if name.endswith("_proxy")}


class Root:
    def __init__(self, path):
        self.path = path
        # A folder of this machine that commands see under the same name.
        self.shared = ""

    @classmethod
    def bootstrap(cls, path):
        """From where this machine gets its own packages."""
        mirror = run(["apt-get", "indextargets", "--format", "$(REPO_URI)", "Release: bookworm",
                      "Origin: Debian"]).stdout.split()
        if not mirror:
            raise CommandError("apt has no source for Debian 12; try `apt-get update`")
        run([*PRIVATE, "debootstrap", "--variant=minbase", "bookworm", path, mirror[0]], PROXIES,
            timeout=LONG)
        root = cls(path)
        root.write("/usr/sbin/policy-rc.d", "#!/bin/sh\nexit 101\n").chmod(0o755)
        return root

    def copy(self, path):
        run(["cp", "-a", self.path, path], timeout=LONG)
        return Root(path)

    def remove(self):
        shutil.rmtree(self.path)

    def __truediv__(self, name):
        return self.path / Path(name).relative_to("/")

    def write(self, name, text):
        (self / name).write_text(text)
        return self / name

    def command(self, words, user=None, env=None):
        login = ["setpriv", "--reuid", user, "--regid", self.output("id", "-g", user),
                 "--init-groups", "--no-new-privs", "--bounding-set=-all",
                 "--pdeathsig=keep"] if user else []
        return [*PRIVATE, "sh", "-ec", ENTER, "sh", self.path, self.shared, *login, "env",
                *(f"{name}={value}" for name, value in (env or {}).items()), *words]

    def run(self, *words, user=None, env=None, check=True):
        return run(self.command(words, user, env), check=check, timeout=LONG)

    def output(self, *words, **options):
        return self.run(*words, **options).stdout.strip()

    def start(self, log, *words, user=None, env=None):
        return Process(self.command(words, user, env), log)

    def apt(self, *arguments):
        self.run("apt-get", "-qy", "--no-install-recommends", "-oDpkg::Options::=--force-confold",
                 *arguments, env={"DEBIAN_FRONTEND": "noninteractive", **PROXIES})
