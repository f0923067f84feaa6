"""How ibmonctl reaches the daemon, and its commands for setting things up."""

import os
import pty
import re
import select
import shutil
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from lab import paths
from lab.clients import SnmpUser
from lab.daemon import PASSWORD, password_hash
from lab.process import Process, run
from lab.wait import TIMEOUT, until
from support.ctl import IBMONCTL, Ctl, ibmonctl, start

SYS_NAME = "1.3.6.1.2.1.1.5.0"


def test_https_checks_the_certificate_and_the_password(make_ibmond, tmp_path):
    ours, other = start(make_ibmond).daemon.redfish, start(make_ibmond).daemon.redfish
    (tmp_path / "right").write_text(f"{PASSWORD}\r\n")
    (tmp_path / "wrong").write_text("guess\n")
    env = {"IBMOND_URL": ours.url, "IBMOND_USER": "viewer", "IBMOND_CACERT": str(ours.certificate),
           "IBMOND_PASSWORD_FILE": str(tmp_path / "right"), "https_proxy": other.url}

    def complaint(*arguments, status=1, without=""):
        return ibmonctl(*arguments, env={**env, without or "UNUSED": ""}, status=status).stderr

    assert "Health" in ibmonctl("status", env=env).stdout
    assert "Health" in ibmonctl("status", "--url", f"localhost:{ours.port}", env=env).stdout
    assert "--cacert" in complaint("status", "--cacert", other.certificate)
    assert "--cacert" in complaint("status", without="IBMOND_CACERT")
    assert "does not take this password" in complaint("status", "--password-file",
                                                      tmp_path / "wrong")
    assert "--password-file" in complaint("status", without="IBMOND_PASSWORD_FILE", status=2)
    assert "not a URL" in complaint("status", "--url", f"http://127.0.0.1:{ours.port}", status=2)
    assert "cannot go in the URL" in complaint(
        "status", "--url", f"https://viewer:{PASSWORD}@127.0.0.1:{ours.port}", status=2)
    assert "role" in complaint("silence", "cn01", "1h")
    ibmonctl("silence", "cn01", "1h", "--user", "operator", env=env)


def test_root_and_the_group_need_no_set_up(make_ibmond, new_dir, cleanup):
    """In a mount namespace with a /run and an /etc of its own, where the defaults are the lab's."""
    if os.geteuid() or run(["unshare", "--mount", "true"], check=False).returncode:
        pytest.skip("only root can become other users")
    daemon = make_ibmond(None, {"redfish": {"socket": "/run/ibmond/redfish.sock"}})
    script = ('mount -t tmpfs lab /run && mkdir -m 755 /run/ibmond && cp "$2" /run/ibmonctl && '
              "cp /etc/ld.so.cache /run && mount -t tmpfs lab /etc && cp /run/ld.so.cache /etc && "
              'echo ibmond:x:4242: >/etc/group && exec "$0" --config "$1"')
    process = Process(["unshare", "--mount", "sh", "-c", script, paths.IBMOND, daemon.config_file,
                       IBMONCTL], new_dir("log"),
                      {**daemon.env(), "ASAN_OPTIONS": "detect_leaks=0"})
    cleanup.callback(process.stop)
    process.until(lambda: re.search(r"\bready\b", process.output()), "ibmond")

    def as_user(uid, groups, *arguments):
        return run(["nsenter", f"--target={process.popen.pid}", "--mount", "setpriv",
                    f"--reuid={uid}", f"--regid={uid}", f"--groups={groups}", "/run/ibmonctl",
                    *arguments], check=False)

    assert "uid 0" in as_user(0, 0, "silence", "cn01", "1h").stdout
    assert "uid 1234" in as_user(1234, 4242, "silence", "cn02", "1h").stdout
    stranger = as_user(1234, 1234, "status")
    assert stranger.returncode == 1 and "group ibmond" in stranger.stderr


def test_an_added_user_can_log_in_and_nothing_is_lost(make_ibmond):
    ctl = start(make_ibmond)
    link, file = ctl.daemon.scratch / "users", ctl.daemon.scratch / "real-users"
    before = (f"\ufeff  ann : {password_hash('old')} : Operator  # on call\r\n; caf\u00e9\n\n"
              f"#bob:retired\nannie:{password_hash('hers')}:ReadOnly").encode()
    file.write_bytes(before)
    file.chmod(0o640)
    owner = (1234, 4242) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(file, *owner)
    link.unlink()
    link.symlink_to(file)

    ctl("user", "add", "bob", "--role", "operator", stdin=" two words \n")
    assert re.fullmatch(re.escape(before) + rb"\nbob:\$[^:\n]+:Operator\n", file.read_bytes())
    added = file.read_bytes()
    for arguments, password, status in [
            (["ann"], "new", 1), (["eve"], "", 1), (["eve"], "x" * 600, 1), (["a:b"], "x", 2),
            (["a\nb"], "x", 2), (["#a"], "x", 2), (["eve", "--role", "root"], "x", 2)]:
        ctl("user", "add", *arguments, stdin=password, status=status)
    # A disk that fills while the new file is written.
    ctl("user", "add", "eve", stdin="x", status=1,
        under=["sh", "-c", "trap '' XFSZ; exec prlimit --fsize=64 \"$@\"", "sh"])
    assert file.read_bytes() == added

    ctl("user", "add", "ann", "--replace", stdin="new")
    assert re.sub(rb"(ann :)[^:]*", rb"\1", file.read_bytes()) == re.sub(
        rb"(ann :)[^:]*", rb"\1", added)
    ctl("user", "add", "ann", "--replace", "--role", "ReadOnly", stdin="new")
    assert b":ReadOnly  # on call\r\n" in file.read_bytes()
    names = [f"user{number}" for number in range(6)]
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(lambda name: ctl("user", "add", name, stdin=name), names))
    status = file.stat()
    assert (status.st_mode & 0o7777, status.st_uid, status.st_gid) == (0o640, *owner)
    assert link.is_symlink() and list(file.parent.glob("real-users*")) == [file]

    ctl.daemon.reload()
    for name, password in ("bob", " two words "), ("ann", "new"), ("annie", "hers"), *zip(
            names, names):
        login = ctl.daemon.redfish.login(name, password)
        until(lambda: login.request("GET", "/redfish/v1/Chassis").status == 200, name)


def test_a_new_users_file_is_private(tmp_path):
    ibmonctl("user", "add", "ann", "--users-file", tmp_path / "users", stdin="secret")
    assert (tmp_path / "users").stat().st_mode & 0o027 == 0
    assert (tmp_path / "users").read_text().endswith(":ReadOnly\n")


def test_an_acl_outlasts_a_new_account(tmp_path):
    file, name = tmp_path / "users", "system.posix_acl_access"
    file.touch()
    # ACL entries for the owner, one more user, the group, the mask and the others.
    acl = struct.pack("<I" + "HHi" * 5, 2, 1, 6, -1, 2, 4, os.geteuid(), 4, 0, -1, 16, 4, -1,
                      32, 0, -1)
    try:
        os.setxattr(file, name, acl)
    except OSError:
        pytest.skip("this file system has no ACLs")
    ibmonctl("user", "add", "ann", "--users-file", file, stdin="secret")
    assert os.getxattr(file, name) == acl


@pytest.mark.parametrize("again, status", [(b"hunter2", 0), (b"hunter3", 1)])
def test_a_terminal_is_asked_twice_without_echo(again, status, tmp_path, cleanup):
    ours, theirs = pty.openpty()
    cleanup.callback(os.close, ours)
    cleanup.callback(os.close, theirs)
    process = subprocess.Popen([IBMONCTL, "user", "add", "ann", "--users-file", tmp_path / "users"],
                               env={}, stdin=theirs, stdout=theirs, stderr=theirs,
                               start_new_session=True)
    cleanup.callback(process.kill)
    screen = b""
    for prompt, answer in (b"New password: ", b"hunter2"), (b"Again: ", again):
        while prompt not in screen:
            assert select.select([ours], [], [], TIMEOUT)[0], screen
            screen += os.read(ours, 1024)
        os.write(ours, answer + b"\n")
    assert process.wait(TIMEOUT) == status and b"hunter" not in screen
    assert (tmp_path / "users").exists() == (status == 0)


def test_snmpd_serves_every_switch_with_the_printed_lines(fabric, make_ibmond, start_snmpd):
    fabric.set_description("spine1", b"x\nrwcommunity private")
    snmpd, user = start_snmpd(), SnmpUser()
    snmpd.stop()
    ctl = start(make_ibmond, fabric, {"snmp": {"agentx": snmpd.agentx}})
    lines = ctl("snmpd-config", "--snmp-user", user.name, "--community", "ibmond").stdout
    assert not re.search("^rwcommunity", lines, re.MULTILINE)
    assert "com2sec" not in ctl("snmpd-config", "--snmp-user", user.name).stdout

    file = snmpd.scratch / "snmpd.conf"
    kept = re.findall(r"^(?:agentaddress|createUser) .*\n", file.read_text(), re.MULTILINE)
    file.write_text("".join(kept) + lines.replace("root ibmond-daemon",
                                                  f"{os.geteuid()} {os.getegid()}"))
    snmpd.start()
    for snmp in replace(snmpd.snmp, community="ibmond"), snmpd.snmp.v3():
        for name in "leaf1", "leaf2":
            until(lambda: snmp.run("snmpget", SYS_NAME, context=fabric[name].context,
                                   check=False).returncode == 0
                  and snmp.get(SYS_NAME, fabric[name].context) == name, name)
    assert replace(snmpd.snmp, community="ibmond@").get(SYS_NAME)
    assert not re.search(r"snmpd\.conf: line", snmpd.log())


def test_nagios_names_are_safe_and_unique(fabric, make_ibmond):
    fabric.set_description("leaf1", b"rack;1 $(id)")
    fabric.set_description("leaf2", b"RACK,1 `'id'")
    fabric.hardware("spine1", fans=0)
    ctl = start(make_ibmond, fabric)
    until(lambda: ctl.json("sensors"), "the readings")
    text = ctl("nagios-config").stdout
    objects = [dict(line.split(None, 1) for line in body.strip().splitlines())
               for body in re.findall(r"\{(.*?)\}", text, re.DOTALL)]
    assert not re.search(r"[;$`'(,]", text)
    assert {each["_IBMOND_DEVICE"]: each["host_name"] for each in objects
            if "_IBMOND_DEVICE" in each} == {
        fabric["spine1"].context: "spine1",
        fabric["leaf1"].context: f"rack_1___id_-{fabric['leaf1'].context}",
        fabric["leaf2"].context: f"RACK_1___id_-{fabric['leaf2'].context}"}
    assert {(each["address"], each["_IBMOND_PORT"]) for each in objects if "address" in each} == {
        ("127.0.0.1", str(ctl.daemon.snmp.port))}
    assert [each["check_command"].partition("!")[2] for each in objects
            if each["host_name"] == "spine1"] == [
        "", "links", "errors", "power", "temperature", "hardware"]
    assert re.search(r"address +::1\n.*\n +_IBMOND_PORT +1161\n",
                     ctl("nagios-config", "--agent", "[::1]:1161").stdout)
    ctl("nagios-config", "--agent", "a;b", status=2)


def findings(ctl, result="problem"):
    return {row["check"]: row["detail"] for row in ctl.json("doctor", status=None)
            if row["result"] == result}


def test_doctor_explains_what_is_missing(fabric, make_ibmond, start_snmpd):
    snmpd = start_snmpd()
    ctl = start(make_ibmond, fabric, {"snmp": {"agentx": snmpd.agentx}, "host": {
        "enabled": False, "sysfs_root": fabric.machine.root / "sys"}})
    assert findings(ctl) == {}
    ctl("doctor")

    snmpd.stop()
    assert "snmpd-config" in findings(ctl)["snmp"]
    ctl("doctor", status=1)
    fabric.set_m_key("leaf2", 0x1234)
    until(lambda: "key_dir" in findings(ctl).get("alarms", ""), "the missing key")

    fabric.set_adapter_access(False)
    ctl.daemon.stop()
    ctl.daemon.start()
    until(lambda: "permission denied" in findings(ctl).get("fabric", ""), "the closed device")

    ctl.daemon.stop()
    assert "Is it running" in findings(ctl)["daemon"]
    classes = fabric.machine.root / "sys/class"
    shutil.rmtree(classes / "infiniband_mad")
    assert "modprobe ib_umad" in findings(ctl)["modules"]
    shutil.rmtree(classes / "infiniband")
    assert "modprobe mlx5_ib" in findings(ctl)["modules"]


def test_doctor_sees_what_the_daemons_user_cannot_open(fabric, make_ibmond, tmp_path):
    daemon = make_ibmond(fabric, {"redfish": {"socket": tmp_path / "none"},
                                  "host": {"sysfs_root": fabric.machine.root / "sys"}})
    fabric.set_m_key("leaf2", 0x1234)
    fabric.write_key_files()
    (fabric.key_dir / "guid2mkey").chmod(0)
    fabric.set_adapter_access(False)
    (tmp_path / "passwd").write_text("ibmond:x:1234:1234::/:/bin/false\n")
    under = ["unshare", "--map-root-user", "--mount", "sh", "-c",
             'mount --bind "$0" /etc/passwd && exec "$@"', tmp_path / "passwd"]
    if run([*under, "true"], check=False).returncode:
        pytest.skip("this user may not make namespaces")
    text = Ctl(daemon)("doctor", under=under, status=1).stdout
    assert re.search(r"permissions +problem +ibmond cannot open \S+/umad0.*udev", text)
    assert re.search(r"keys +warning +ibmond cannot read \S+/guid2mkey", text)


def test_completion(fabric, make_ibmond, tmp_path):
    fabric.set_description("spine1", b"le$(touch${IFS}ran)")
    ctl = start(make_ibmond, fabric)
    script = ('. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
              '_ibmonctl "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')

    def complete(*words):
        return run(["bash", "-c", script, paths.ROOT / "packaging/completion/ibmonctl", IBMONCTL,
                    *words], ctl.env, cwd=tmp_path).stdout.split()

    assert complete("--json", "s") == ["status", "switches", "show", "sensors", "silence",
                                       "snmpd-config"]
    assert complete("ports", "--d") == ["--down", "--degraded"]
    assert complete("events", "--f") == ["--follow"]
    assert complete("show", "le") == ["leaf1", "leaf2"] and not (tmp_path / "ran").exists()
    assert complete("user", "add", "ann", "--role", "O") == ["Operator"]
    assert complete("ports", "--limit", "") == []
    (tmp_path / "site.conf").touch()
    assert complete("--config", "si") == ["site.conf"]


def test_a_full_disk_is_a_failure(make_ibmond):
    ctl = start(make_ibmond)
    with open("/dev/full", "w") as full:
        result = subprocess.run([IBMONCTL, "snmpd-config"], env=ctl.env, stdout=full,
                                stderr=subprocess.PIPE, text=True, timeout=60)
    assert result.returncode == 1 and "cannot write" in result.stderr
