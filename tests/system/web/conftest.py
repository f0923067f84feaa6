import pytest

from lab.daemon import PASSWORD


@pytest.fixture
def open_page(new_dir, cleanup):
    from lab.browser import Browser  # only test-full installs Selenium
    browsers = []

    def start(daemon, log_in=True, user="viewer", width=1280):
        browser = Browser(new_dir("browser"), daemon.redfish)
        cleanup.callback(browser.stop)
        browsers.append(browser)
        browser.set_width(width)
        browser.open()
        if log_in:
            browser.log_in(user, PASSWORD)
            browser.see("#devices")
        return browser

    yield start
    assert [line for browser in browsers for line in browser.complaints()] == []
