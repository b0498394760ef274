"""Three browsers under Selenium. Each driver is named by its path, and nothing calls beyond this machine."""

import shutil

import pytest

FIREFOX_OFFLINE = {
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
}
CHROMIUM_OFFLINE = (
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
)


def program(name):
    path = shutil.which(name)
    assert path, f"There is no {name}. Run these tests with .ci/browsers, which installs it."
    return path


def webkit(webdriver):
    options = webdriver.WebKitGTKOptions()
    options.arguments.extend(["--automation", "--javascript-can-open-windows-automatically=true"])
    return webdriver.WebKitGTK(options, webdriver.WebKitGTKService(program("WebKitWebDriver")))


def firefox(webdriver):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("--headless")
    options.preferences.update(FIREFOX_OFFLINE)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def chromium(webdriver):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    options.arguments.extend(["--headless", "--no-sandbox", "--screen-info={1400x1000}", *CHROMIUM_OFFLINE])
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


@pytest.fixture(scope="module", params=[webkit, firefox, chromium])
def driver(request):
    from selenium import webdriver

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SE_OFFLINE", "true")
        patch.setenv("SE_AVOID_STATS", "true")
        with request.param(webdriver) as driver:
            yield driver
