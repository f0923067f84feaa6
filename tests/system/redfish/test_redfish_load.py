"""Clients that ask for more than ibmond's memory for replies."""

import http.client
import json
import socket
from concurrent.futures import ThreadPoolExecutor

from lab.topology import fat_tree
from lab.wait import until
from support.ctl import ibmonctl, start
from support.redfish import FABRIC

DEEP = f"{FABRIC}/Switches?$expand=*($levels=4)"


def test_unread_expansions_are_refused_but_a_health_check_is_not(start_fabric, make_ibmond,
                                                                 cleanup):
    ctl = start(make_ibmond, start_fabric(fat_tree(4, 4, 12, ports=36)),
                {"fabric": {"interval": "1h", "registers": False}})
    ctl.daemon.wait_sweep()
    unread = []

    def ask():
        client = cleanup.enter_context(socket.socket(socket.AF_UNIX))
        client.settimeout(30)
        client.connect(str(ctl.daemon.scratch / "socket"))
        client.sendall(f"GET {DEEP} HTTP/1.1\r\nHost: x\r\n\r\n".encode())
        response = http.client.HTTPResponse(client)
        response.begin()
        unread.extend([response, client])
        return response

    held = 0
    while (response := ask()).status == 200:
        held += int(response.headers["Content-Length"])
        assert held <= 32 << 20
    assert held and (response.status, response.headers["Retry-After"]) == (503, "1")
    assert json.load(response)["error"]["code"] == "Base.1.22.ServiceTemporarilyUnavailable"
    ctl("check", "cn02")
    assert ctl.daemon.redfish.get(DEEP)["Members"], "another account"

    for each in unread:
        each.close()
    until(lambda: ask().status == 200, "the memory to come back")


def test_ibmonctl_asks_again_within_its_timeout(tmp_path, cleanup):
    listener = cleanup.enter_context(socket.socket(socket.AF_UNIX))
    listener.settimeout(30)
    listener.bind(str(tmp_path / "s"))
    listener.listen()

    def answer(status, header, body):
        text = json.dumps(body)
        with listener.accept()[0] as client, client.makefile() as request:
            lines = list(iter(request.readline, "\n"))
            client.sendall(f"HTTP/1.1 {status} -\r\n{header}Connection: close\r\n"
                           f"Content-Length: {len(text)}\r\n\r\n{text}".encode())
        return lines[0]

    busy, command = {"error": {"message": "The limit."}}, ("--socket", tmp_path / "s", "alarms")
    with ThreadPoolExecutor() as thread:
        patient = thread.submit(ibmonctl, *command, "--json")
        assert answer(503, "retry-after: 1\r\n", busy) == answer(200, "", {"Members": []})
        assert json.loads(patient.result().stdout) == []

        hasty = thread.submit(ibmonctl, *command, "--timeout", "20", status=None)
        answer(503, "Retry-After: 20\r\n", busy)
        assert hasty.result().returncode and "busy. The limit." in hasty.result().stderr
