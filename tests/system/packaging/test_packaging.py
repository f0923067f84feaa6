"""What `make install` puts in place. tests/install has the packages, in a fresh Debian."""

import os
import platform
import re

import pytest

from lab import paths, tables
from lab.process import run
from support.packaging import PACKAGING, files_under, make, missing_hardening, systemd_analyze

PROGRAMS = {"ibmond": "sbin", "ibmonctl": "bin", "check_ibmond": "lib/nagios/plugins"}
SETTINGS = {"etc/ibmond/ibmond.conf", "etc/ibmond/users"}
OPTION = re.compile(r"(?<![\w-])(?:--[a-z][\w-]*|-\w(?![\w-]))")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    make("install", PREFIX=prefix)
    return prefix


def manual(prefix, name):
    page, = (prefix / "share/man").glob(f"man?/{name}.?")
    return re.sub(".\b", "", run(["mandoc", "-Tascii", "-Owidth=500", page]).stdout)


def test_install_keeps_settings_and_uninstall_removes_the_rest(tmp_path):
    root = tmp_path / "staging root"
    make("install", DESTDIR=root, PREFIX="/usr")
    installed = files_under(root)
    assert installed >= SETTINGS | {f"usr/{folder}/{name}" for name, folder in PROGRAMS.items()} | {
        "usr/lib/systemd/system/ibmond.service", "usr/lib/udev/rules.d/60-ibmond.rules",
        "usr/lib/sysusers.d/ibmond.conf", "usr/share/snmp/mibs/IBMOND-MIB.txt",
        "usr/share/bash-completion/completions/ibmonctl"}
    assert (root / "etc/ibmond").stat().st_mode & 0o007 == 0
    assert "ExecStart=/usr/sbin/ibmond --config /etc/ibmond/ibmond.conf\n" in (
        root / "usr/lib/systemd/system/ibmond.service").read_text()

    for name in SETTINGS:
        (root / name).write_text("# the site's own\n")
    make("install", DESTDIR=root, PREFIX="/usr")
    make("uninstall", DESTDIR=root, PREFIX="/usr")
    assert {name: (root / name).read_text() for name in files_under(root)} == dict.fromkeys(
        SETTINGS, "# the site's own\n")


def test_no_placeholder_is_left(prefix):
    assert run(["grep", "-rIE", "@(\\w*DIR|VERSION|REFERENCE)@", prefix], check=False).stdout == ""


def test_everything_for_other_systems_is_installed(prefix):
    installed = {(prefix / name).read_bytes(): os.access(prefix / name, os.X_OK)
                 for name in files_under(prefix)}
    ours = [PACKAGING / folder / name for folder in os.listdir(PACKAGING)
            if folder not in ("debian", "rpm", "systemd", "man")
            for name in files_under(PACKAGING / folder)]
    assert ours and [path for path in ours
                     if installed.get(path.read_bytes()) != os.access(path, os.X_OK)] == []


@pytest.mark.parametrize("sample", ["ibmond.conf", "fabric-host.conf", "compute-node.conf",
                                    "ibdiagnet.conf"])
@pytest.mark.parametrize("uncommented", [False, True])
def test_sample_is_valid(sample, uncommented, make_ibmond):
    ibmond = make_ibmond()
    text = (PACKAGING / sample).read_text()
    if uncommented:
        (ibmond.scratch / "names").touch()
        text = re.sub(r"^;(?=\S)", "", text, flags=re.MULTILINE).replace(
            "/etc/rdma/ib-node-name-map", "names")
    ibmond.config_file.write_text(text)
    (ibmond.scratch / "users").write_text((PACKAGING / "users").read_text())
    result = ibmond.run("--check-config")
    assert (result.returncode, result.stderr) == (0, "")


def test_manual_pages_are_well_formed(prefix):
    pages = sorted((prefix / "share/man").glob("man?/*"))
    assert [page.name for page in pages] == ["check_ibmond.1", "ibmonctl.1", "ibmond.conf.5",
                                             "ibmond.8"]
    assert run(["mandoc", "-Tlint", "-Wwarning", *pages], check=False).stdout == ""


@pytest.mark.parametrize("program", PROGRAMS)
def test_every_option_is_in_the_manual(prefix, program):
    options = set(OPTION.findall(run([paths.BUILD / program, "--help"], check=False).stdout))
    assert options > {"--help", "--version"}
    assert options - set(OPTION.findall(manual(prefix, program))) == set()


def test_every_key_is_in_the_manual(prefix):
    parts = re.findall(r"^(\[.*)\n((?:(?: .*)?\n)*)", manual(prefix, "ibmond.conf"), re.MULTILINE)
    assert len(tables.config_keys()) >= 10
    for section, keys in tables.config_keys().items():
        text, = [text for heading, text in parts if re.search(rf"\[{section}[]:]", heading)]
        assert set(keys) - set(re.findall(r"^ {7}(\w+)", text, re.MULTILINE)) == set(), section
        assert not re.search(r"\s\.$", text, re.MULTILINE), f"a key of [{section}] has no meaning"


@pytest.mark.parametrize("program", PROGRAMS)
def test_program_is_hardened(program):
    path = paths.BUILD / program
    units = re.findall(r"DW_AT_producer.*(GNU C17.*)",
                       run(["readelf", "--debug-dump=info", "--dwarf-depth=1", path]).stdout)
    flags = {"-fPIE", "-fstack-protector-strong", "-fstack-clash-protection"} | {
        "x86_64": {"-fcf-protection=full"},
        "aarch64": {"-mbranch-protection=standard"}}.get(platform.machine(), set())
    # The sanitizers' own start-up code is built with other flags.
    ours = [unit for unit in units if "-std=c17" in unit]
    assert ours and all(flags <= set(unit.split()) for unit in ours), "is build/obj out of date?"
    assert missing_hardening(path) == ({"FORTIFY"} if "-fsanitize" in ours[0] else set())


def test_unit_is_valid(prefix):
    unit = prefix / "lib/systemd/system/ibmond.service"
    complaints = systemd_analyze("verify", "--man=no", unit, check=False).stderr
    # A machine without systemd may lack procps and the standard targets.
    assert [line for line in complaints.splitlines() if line.startswith(str(unit))] == []


def test_unit_is_sandboxed(prefix):
    if int(systemd_analyze("--version").stdout.split()[1]) < 250:
        pytest.skip("this system's systemd is older than 250, and rates only a running unit")
    unit = prefix / "lib/systemd/system/ibmond.service"
    report = systemd_analyze("security", "--offline=true", unit).stdout
    assert float(re.search(r"Overall exposure level for \S+ ([\d.]+)", report)[1]) <= 2.5
