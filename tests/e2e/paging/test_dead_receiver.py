"""A receiver that takes nothing is heartwatch's own trouble, and no reason to wake another team."""

from e2e.faults.watch import Pager
from harness.fake import Answer
from harness.lab import Lab


def test_the_operator_is_paged_about_it_and_the_page_stays_with_its_team(lab: Lab) -> None:
    pagers = {name: lab.fake(Pager()) for name in ("operator", "chat", "phone", "rival")}
    pagers["phone"].script = lambda _: Answer(404)
    steps = [{"notify": "chat"}, {"after": "1s", "notify": "phone"}]
    server = lab.serve(
        {
            "receivers": {name: pager.receiver for name, pager in pagers.items()},
            "tenants": {"acme": {"escalation": steps}, "rival": {"receivers": "rival"}},
        }
    )
    server.beat("acme::job", status="failed")
    pagers["operator"].expect("heartwatch", "down")
    assert "the receiver phone has not taken" in str(pagers["operator"].about("heartwatch"))

    server.beat("acme::job")
    pagers["operator"].expect("heartwatch", "down", "recovered")
    pagers["chat"].expect("acme::job", "down", "recovered")
    assert pagers["operator"].about("acme::job") == [] and pagers["rival"].requests == []
