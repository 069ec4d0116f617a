"""The README and the tutorial do what they say."""

from e2e.manual.pages import README, TUTORIAL
from e2e.manual.reader import Reader
from harness.heartwatch import ROOT
from harness.lab import Lab


def test_the_readme_starts_a_server_and_watches_a_job(lab: Lab) -> None:
    with Reader(lab, README) as reader:
        reader.env["NTFY_URL"] = reader.phone.receiver["url"]
        reader.serve(reader.take("sh", "deploy/run"))
        reader.run("/ping/backup")
        assert reader.server.agent("backup")["schedule"]["learned"]
        assert reader.server.get("/").headers.get_content_type() == "text/html"
        reader.server.get("/ping/backup/fail")
        assert "backup" in reader.phone.message(1)

        # That command is what runs this test.
        assert f"\n{reader.take('sh', 'tests/run')}" in (ROOT / ".ci/run").read_text()


def test_the_tutorial_leads_to_a_page_its_acknowledgement_and_its_recovery(lab: Lab) -> None:
    with Reader(lab, TUTORIAL) as reader:
        phone, server = reader.phone, reader.server
        server.token = None
        reader.run("deploy/build")
        phone.topic = reader.run("NTFY_URL").strip().rsplit("/", 1)[1]
        reader.console("test-receiver")
        assert "this receiver works" in phone.message(1)
        reader.serve(reader.take("sh", "heartwatch serve"))
        reader.console("declare backup --interval 1m --grace 30s")
        reader.console("heartwatch run backup")

        # In place of the wait. The schedule is put back, so that no later step races a deadline.
        reader.shell("heartwatch declare backup --interval 500ms --grace 500ms")
        reader.sees("MISSED", phone.message(2))
        reader.shell("heartwatch declare backup --interval 1m --grace 30s")

        reader.console("heartwatch ack")
        reader.sees("ACKNOWLEDGED", phone.message(3))
        reader.run("heartwatch run backup")
        reader.sees("RECOVERED", phone.message(4))
        reader.console("heartwatch archive")

        reader.save("heartwatch.yaml")
        reader.interrupt()
        reader.serve(reader.take("sh", "--config heartwatch.yaml"))
        server.token = reader.swaps["your-admin-token"] = reader.env["ADMIN_TOKEN"]
        assert "heartwatch" in reader.run("heartwatch status")
        assert server.request("GET", "/api/agents").status == 401

        server.beat("mailer", status="failed")
        assert "mailer" in phone.message(5)
        (button,) = (one for one in phone.messages[4]["actions"] if one["label"] == "Acknowledge")
        link = button["url"].removeprefix(server.url)
        assert server.request(button["method"], link, button.get("body")).status < 400
        assert server.agent("mailer")["alert"]["acknowledged"]
