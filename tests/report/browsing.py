"""What a reader does in the page, and what they then see."""

HOSTILE = "</script><img src=x onerror=window.hacked=1>"
PATIENCE = 120  # seconds; only a test that has failed waits this long


def search(page, text):
    page.fill("#query", text)
    page.press("#query", "Enter")


def shown_range(page):
    chrom, ends = page.inner_text("#locus").split(" ")[0].split(":")
    return chrom, *(int(end) for end in ends.replace(",", "").split("-"))


def listed_carriers(page):
    """The state of each sample that the panel lists."""
    return dict(
        page.eval_on_selector_all(
            "#carriers a",
            "(all) => all.map((a) => [a.textContent, +a.closest('[data-state]').dataset.state])",
        )
    )


def carriers_in(table, samples):
    """The samples with a state other than 0 in the one row of a table of states."""
    return {sample: table[sample].item() for sample in samples if table[sample].item()}


def traces(page, plot, **wanted):
    """The `x y z text` of a plot's traces that have these properties."""
    return page.evaluate(
        """([plot, wanted]) => document.getElementById(plot).data
            .filter((trace) => Object.entries(wanted).every(([key, value]) => trace[key] === value))
            .map(({x, y, z, text}) => ({x, y, text, z: z?.map((row) => [...row])}))""",
        [plot, wanted],
    )


def point_in(page, plot, position, row):
    """Where on screen the heat map shows a position of the chromosome in view, and a row."""
    page.locator(plot).scroll_into_view_if_needed()
    box = page.locator(f"{plot} .nsewdrag").first.bounding_box()
    _, start, end = shown_range(page)
    rows = len(traces(page, plot[1:])[0]["z"])
    across, down = (position - start) / (end - start), (row + 0.5) / rows
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def heat_map_names(page):
    return page.locator("#samples-plot .ytick text").all_text_contents()


def open_table(page, title, filtered_by=""):
    page.click(f"#table-tabs button:has-text('{title}')")
    page.fill("#table-panel input", filtered_by)


def column(page, title, table="#table-panel"):
    number = page.locator(f"{table} th").all_inner_texts().index(title) + 1
    return page.locator(f"{table} tbody td:nth-child({number})").all_inner_texts()


def copied_by(page, button):
    """Click a button that copies, and read the clipboard once it has been written."""
    node = page.locator(button).element_handle()
    node.click()
    page.wait_for_function("(button) => button.textContent === 'Copied'", arg=node)
    return page.evaluate("navigator.clipboard.readText()").split("\n")


def go(page, steps):
    """Go back or forward, and wait for the page to follow.

    The driver's own Back would race with the page's last change of address.
    """
    page.evaluate(
        """(steps) => new Promise((followed) => {
            const left = location.href;
            addEventListener('hashchange', () => location.href !== left && followed());
            history.go(steps);
        })""",
        steps,
    )
