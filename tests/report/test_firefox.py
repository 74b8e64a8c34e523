"""The page in Firefox, which Playwright drives only in a build of its own."""

import shutil

import polars as pl
import pytest
from selenium.webdriver import Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from report.browsing import PATIENCE, carriers_in


@pytest.fixture
def firefox():
    binary = shutil.which("firefox-esr") or shutil.which("firefox")
    if not binary or not (geckodriver := shutil.which("geckodriver")):
        pytest.skip("needs firefox-esr and geckodriver on the PATH")
    options = FirefoxOptions()
    options.binary_location = binary
    options.add_argument("-headless")
    with Firefox(options, FirefoxService(geckodriver)) as driver:
        yield driver


def test_the_page_opens_searches_and_filters(firefox, run_folder, findings):
    def texts(selector):
        # In one step, since the page may replace a node between finding and reading it.
        script = "return [...document.querySelectorAll(arguments[0])].map((n) => n.textContent)"
        return firefox.execute_script(script, selector)

    def enter(selector, text):
        field = firefox.find_element(By.CSS_SELECTOR, selector)
        field.clear()
        field.send_keys(text, Keys.ENTER)

    wait = WebDriverWait(firefox, PATIENCE)
    firefox.get((run_folder / "report.html").as_uri() + "#table=Genes")
    wait.until(lambda _: texts("body[data-state=complete] h1"))
    enter("#query", "broad")
    row = findings.gene_states.filter(pl.col("gene") == "BROAD")
    assert sorted(texts("#carriers a")) == sorted(carriers_in(row, findings.samples))
    assert "BROAD" in texts("#genome-plot text")
    enter("#query", "T01")
    assert texts("#sample-arms a") == ["1q"] and "T01" in texts("#profile-plot text")
    firefox.back()
    wait.until(lambda _: not texts("#chosen-sample h3"))
    enter("#table-panel input", "3q loss")
    assert texts("#table-panel tbody td:first-child") == ["TINY"]
