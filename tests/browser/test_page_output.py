"""What a job printed, in its view."""

from browser.chromium import Browser
from harness.lab import Lab

# Whether the box fits the page, and shows its last line.
FITS = """(box => box.scrollWidth <= box.clientWidth && box.clientWidth < innerWidth &&
  box.scrollHeight > box.clientHeight && (range => {
    range.setStart(box.firstChild, box.firstChild.length - 5);
    range.setEnd(box.firstChild, box.firstChild.length);
    return range.getBoundingClientRect().bottom <= box.getBoundingClientRect().bottom;
  })(new Range()))(document.querySelector('.output'))"""


def test_a_progress_bar_is_one_line(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    bar = "".join(f"\rcopying {number / 30:5.1f}%" for number in range(3001))
    server.request("POST", "/ping/job/1", f"start\n{bar}\nno space left")
    page.visit(server, "agent=job")
    page.click(".run summary")
    page.expect(".run .output", "start copying 100.0% no space left")
    page.expect(".cut")


def test_a_long_output_is_wrapped_marked_as_cut_and_open_at_its_end(
    lab: Lab, page: Browser
) -> None:
    server = lab.serve()
    output = "x" * 20_000 + "\nno space left"
    server.beat("job", type="run-finished", exit_code=1, output=output)
    server.beat("service", output=output)
    page.emulate(width=390)
    for agent in "job", "service":
        page.visit(server, f"agent={agent}")
        page.expect("h1", agent)
        if agent == "job":
            page.click(".run summary")
        page.expect(".cut", "Earlier output was cut. This is the end of it.")
        assert page.evaluate(FITS)


def test_a_failed_fetch_is_tried_again(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    server.beat("job", type="run-finished", output="all done")
    page.visit(server, "agent=job")
    page.driver.execute_cdp_cmd("Network.enable", {})
    page.driver.execute_cdp_cmd("Network.setBlockedURLs", {"urls": ["*/runs/1/output*"]})
    try:
        page.click(".run summary")
        page.expect_within(".run", "The output cannot be read: no answer. Trying again…")
    finally:
        page.driver.execute_cdp_cmd("Network.setBlockedURLs", {"urls": []})
    page.expect(".run .output", "all done")
