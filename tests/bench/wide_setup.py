"""For `wide`: configurations, packet files and imports. These stop at 10,000."""

import json

from bench.measure import Rows, agent_id, fleet, reload, run, timed
from harness.heartwatch import command
from harness.lab import Lab

LARGEST = 10_000


def files(lab: Lab, size: int) -> Rows:
    entries = (f"- {{id: {agent_id(n)}, cron: '{n % 60} 3 * * *', key: k{n}}}" for n in range(size))
    text = "agents:\n" + "\n".join(entries)
    server = lab.serve(text)
    yield "`check-config`, as many entries", timed(lambda: run("check-config", server.config_file))
    yield "Their reload", timed(lambda: reload(server, text), 3)

    spool = lab.new_directory("spool")
    for packet in fleet(size):
        (spool / f"{packet['agent_id']}.json").write_text(json.dumps(packet))
    reader = lab.prepare({"spool_dirs": [str(spool)]})
    yield "Start with as many packet files", timed(reader.start)
    assert reader.agent(agent_id(size - 1))["lastHeartbeatAt"]


def includes(lab: Lab, size: int) -> Rows:
    folder = lab.new_directory("conf.d")
    for number in range(size):
        (folder / f"{number}.yaml").write_text(f"agents: [{{id: {agent_id(number)}}}]")
    config = {"include": [f"{folder}/*.yaml"]}
    server = lab.serve(config)
    yield "Reload of as many included files", timed(lambda: reload(server, config), 3)


def imports(lab: Lab, size: int) -> Rows:
    crontab, checks, imported = (lab.directory / name for name in ("tab", "checks", "imported"))
    crontab.write_text("".join(f"{n % 60} 3 * * * /opt/job-{n}\n" for n in range(size)))
    yield "`import crontab`, as many lines", timed(lambda: run("import", "crontab", crontab))

    imported.write_text(command("import", "crontab", crontab).stdout)
    server = lab.serve()
    declare = "declare", f"--url={server.url}", "--from", imported
    yield "`declare --from` that", timed(lambda: run(*declare))
    checks.write_text(server.get("/api/v3/checks/").text)
    yield "`import healthchecks`, as many", timed(lambda: run("import", "healthchecks", checks))


PARTS = (files, includes, imports)
