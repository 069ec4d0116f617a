"""The wall clock is stepped under a running heartwatch, by libfaketime."""

import time
from datetime import datetime, timedelta, timezone

import pytest

from e2e.faults.watch import Pager, beating, went_down
from harness.heartwatch import Config, Heartwatch
from harness.lab import Lab
from harness.past import faked_clock
from harness.wait import eventually

DAY = 86400


class WallClock:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.file = lab.new_directory("clock") / "offset"
        self.set_error(0)

    def set_error(self, seconds: int) -> None:
        fresh = self.file.with_suffix(".new")
        fresh.write_text(f"{seconds:+d}")
        fresh.rename(self.file)

    def serve(self, config: Config) -> Heartwatch:
        env = faked_clock(FAKETIME_TIMESTAMP_FILE=str(self.file), FAKETIME_NO_CACHE="1")
        return self.lab.serve(config, env)


def seconds_ahead(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp() - time.time()


@pytest.mark.parametrize("error", [DAY, -DAY])
def test_a_clock_that_is_wrong_for_a_second_changes_nothing(lab: Lab, error: int) -> None:
    pager, clock = lab.fake(Pager()), WallClock(lab)
    slot = datetime.now(timezone.utc) - timedelta(minutes=30)
    agents = [
        {"id": "weekly", "cron": f"{slot:%M %H * * %a}", "grace": "1m"},
        {"id": "daily", "interval": "1d", "grace": "0s"},
        {"match": ["alive", "dead"], "threshold": "4s"},
    ]
    window = {"match": "serviced", "cron": f"{slot:%M %H * * %a}", "duration": "2h"}
    server = clock.serve(pager.config(agents=agents, maintenance=[window]))
    silence = server.request("POST", "/api/silences", {"match": "silenced", "duration": "1h"}).json
    for agent in ("silenced", "serviced"):
        server.beat(agent, status="failed")
    server.beat_all([{"agent_id": agent} for agent in ("weekly", "daily", "dead")])
    deadline = server.agent("weekly")["deadlineAt"]

    with beating(server, "alive"):
        clock.set_error(error)
        time.sleep(1)
        assert server.agent("serviced")["silenced"]
        clock.set_error(0)
        pager.expect("dead", "down")
    assert went_down(server)[:3] == ["silenced", "serviced", "dead"]
    assert pager.notices("silenced") == pager.notices("serviced") == []
    assert server.get("/api/silences").json["silences"] == [silence]
    assert server.agent("weekly")["deadlineAt"] == deadline


def test_a_lasting_step_moves_what_is_shown_and_no_age(lab: Lab) -> None:
    pager, clock = lab.fake(Pager()), WallClock(lab)
    server = clock.serve(pager.config())
    server.beat("etl")
    server.request("POST", "/api/silences", {"match": "x", "duration": "1h"})
    clock.set_error(DAY)
    eventually(lambda: seconds_ahead(server.get("/api/summary").json["now"]) > DAY / 2, "the step")

    assert server.stop() == 0
    server.start()
    etl = server.agent("etl")
    assert etl["heartbeatAgeSeconds"] < 300 and etl["state"] == "up"
    assert seconds_ahead(etl["lastHeartbeatAt"]) == pytest.approx(DAY, abs=300)
    [silence] = server.get("/api/silences").json["silences"]
    assert seconds_ahead(silence["endsAt"]) == pytest.approx(DAY + 3600, abs=300)
    server.beat("etl", status="failed")
    pager.expect("etl", "down")
    assert seconds_ahead(pager.about("etl")[0]["at"]) == pytest.approx(DAY, abs=300)
