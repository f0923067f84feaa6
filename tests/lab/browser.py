"""Debian's Chromium, without a window, on one daemon's status page."""

import base64
import hashlib
import os
import shutil
from pathlib import Path
from typing import Any

from selenium.webdriver import ActionChains, ChromeOptions, Remote

from lab import wait
from lab.clients import Redfish
from lab.ports import accepts, free_port
from lab.process import Process, run

_FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
          "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
          "--disable-dev-shm-usage", "--window-size=1280,900", "--lang=en-US",
          "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
          # The browser ends when this pipe closes, so it cannot outlive its driver.
          "--remote-debugging-pipe"]


def _program(name: str) -> str:
    path = shutil.which(name)
    if not path:
        raise FileNotFoundError(f"{name} is missing: run `scripts/install-deps test-full`")
    return path


def _key_digest(certificate: Path) -> str:
    pem = run(["openssl", "x509", "-pubkey", "-noout", "-in", certificate]).stdout
    key = base64.b64decode("".join(line for line in pem.splitlines() if "-----" not in line))
    return base64.b64encode(hashlib.sha256(key).digest()).decode()


class Browser:
    """Trusts the service's certificate. Elements are named by CSS selectors."""

    ENTER, DOWN = "\ue007", "\ue015"  # WebDriver's codes

    def __init__(self, scratch: Path, service: Redfish) -> None:
        self._service = service
        scratch.mkdir(parents=True)
        options: Any = ChromeOptions()
        options.binary_location = _program("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        for flag in [*_FLAGS, *(["--no-sandbox"] if os.geteuid() == 0 else []),
                     f"--user-data-dir={scratch / 'profile'}",
                     f"--ignore-certificate-errors-spki-list={_key_digest(service.certificate)}"]:
            options.add_argument(flag)
        options.ignore_local_proxy_environment_variables()
        port = free_port()
        self._chromedriver = Process([_program("chromedriver"), f"--port={port}"],
                                     scratch / "chromedriver.log", {"HOME": str(scratch)})
        self._chromedriver.until(lambda: accepts(port), "chromedriver to listen")
        self.driver: Any = Remote(f"http://127.0.0.1:{port}", options=options)
        self.driver.set_page_load_timeout(wait.TIMEOUT)

    def stop(self) -> None:
        try:
            self.driver.quit()
        finally:
            self._chromedriver.stop()

    def set_width(self, width: int) -> None:
        self.devtools("Emulation.setDeviceMetricsOverride", width=width, height=900,
                      deviceScaleFactor=1, mobile=False)

    def devtools(self, command: str, **parameters: object) -> Any:
        self.driver.command_executor._commands["cdp"] = (
            "POST", "/session/$sessionId/goog/cdp/execute")
        return self.driver.execute("cdp", {"cmd": command, "params": parameters})["value"]

    def open(self, fragment: str = "") -> None:
        self.driver.get(f"{self._service.url}/{fragment}")

    def texts(self, selector: str) -> list[str]:
        """The texts of the elements that are displayed, all read at one moment."""
        found = self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter((each) => each.checkVisibility())"
            ".map((each) => each.innerText ?? each.textContent)", selector)
        return [" ".join(text.split()) for text in found]

    def see(self, selector: str, *texts: str) -> None:
        """Waits until one such element is displayed with all these texts in it."""
        try:
            wait.until(lambda: any(all(text in found for text in texts)
                                   for found in self.texts(selector)), f"{texts} in {selector}")
        except TimeoutError as error:
            raise TimeoutError(f"{error}; the page says {self.texts('body')}") from None

    def element(self, selector: str) -> Any:
        self.see(selector)
        return self.driver.find_element("css selector", selector)

    def press(self, *keys: str) -> None:
        self.driver.switch_to.active_element.send_keys(*keys)

    def activate(self, selector: str, *keys: str) -> None:
        """Puts the keyboard's focus on the element, and presses these keys, or else Enter."""
        element = self.element(selector)
        assert self.driver.execute_script(
            "arguments[0].focus(); return arguments[0].tabIndex >= 0"
            " || !!arguments[0].closest('#faceplate')", element), f"Tab skips {selector}"
        keyboard: Any = ActionChains
        keyboard(self.driver).send_keys(*keys or self.ENTER).perform()

    def log_in(self, user: str, password: str) -> None:
        self.element("[name=user]").clear()
        self.element("[name=user]").send_keys(user)
        self.element("[name=password]").send_keys(password + "\n")

    def complaints(self) -> list[str]:
        """Script errors and Content Security Policy violations since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["level"] == "SEVERE" and entry["source"] != "network"]
