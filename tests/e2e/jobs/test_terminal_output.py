"""Output is kept as a terminal would show it, whichever way it comes in."""

from pathlib import Path

import pytest

from harness.heartwatch import CUT_MARK
from harness.lab import Lab

TOKEN = "QZ7XJ4WK9VQ2ZX8JW5KV3QX6ZJ1WV0KQ"
CONFIG = {"tokens": [{"token": TOKEN, "role": "admin"}]}


def bar(frames: int) -> str:
    return "".join(f"\rcopying {100 * (number + 1) // frames:3}%" for number in range(frames))


@pytest.mark.parametrize("frames", [3, 3000, 100_000])
def test_the_lines_around_progress_bars_are_kept(lab: Lab, tmp_path: Path, frames: int) -> None:
    server = lab.serve(CONFIG, token=TOKEN)
    text = f"start\r\n{bar(frames)}\nkey {TOKEN}\b\b\b\b\b\b\b\b\x1b[K!\n{bar(frames)}\nfull"
    (tmp_path / "output").write_text(text, newline="")
    assert server.request("POST", f"/ping/{TOKEN}/pinged?create=1", text).status == 201
    assert server.request("POST", f"/ping/{TOKEN}/logged/log?create=1", text).status == 201
    assert server.command("run", "wrapped", "--", "cat", tmp_path / "output").returncode == 0
    agents = ["pinged", "logged", "wrapped"]
    if frames < 100_000:
        server.beat("posted", output=text)
        assert server.command("beat", "sent", "--output", text).returncode == 0
        agents += ["posted", "sent"]
    for agent in agents:
        assert server.agent(agent)["output"] == "start\ncopying 100%\nkey !\ncopying 100%\nfull"


def test_a_packet_over_the_limit_shows_its_end_and_no_part_of_a_secret(lab: Lab) -> None:
    server = lab.serve(CONFIG, token=TOKEN)
    # The middle goes from within one token to within another, and each starts a line anew.
    server.beat("posted", output=f"\r{TOKEN}" * 50_000 + "\nfull")
    output = server.agent("posted")["output"]
    assert output == f"{CUT_MARK}[secret]\nfull"


def test_logs_that_add_up_to_a_cut_are_marked_once(lab: Lab) -> None:
    server = lab.serve()
    for letter in "abcd":
        server.request("POST", "/ping/job/log", letter * 6000)
    server.request("POST", "/ping/job", "done")
    output = server.get("/api/agents/job/runs/1/output").json["output"]
    assert (
        output == CUT_MARK + ("c" * 6000 + "\n" + "d" * 6000 + "\ndone")[len(CUT_MARK) - 10_000 :]
    )


def test_a_word_that_was_overwritten_still_fails_the_run(lab: Lab) -> None:
    server = lab.serve({"defaults": {"failure_words": ["ERROR"]}})
    text = "ERROR\rall done"
    server.request("POST", "/ping/pinged", text)
    server.beat("said", type="run-finished", message=text)
    server.command("run", "wrapped", "--", "printf", text)
    for agent in "pinged", "said", "wrapped":
        assert server.agent(agent)["state"] == "down", agent
    assert "all done" in server.agent("said")["message"]
