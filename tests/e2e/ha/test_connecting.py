"""The ways in which people reach PostgreSQL, and move a store there and back."""

import sqlite3
import stat
import subprocess
from contextlib import closing

from e2e.deploy.shipped import sbin
from e2e.faults.test_old_stores import AGENTS, read
from e2e.faults.watch import Pager, await_empty_queue, went_down
from e2e.ha.cluster import await_log, insist
from harness.heartwatch import Heartwatch, command
from harness.lab import Lab
from harness.postgres import PASSWORD, Postgres, hand_over, unprivileged, url_of
from harness.tls import Authority
from harness.wait import free_port


def history(server: Heartwatch) -> list[object]:
    paths = "events", "notifications", "silences", "agents/job/runs", "agents/job/runs/1/output"
    return [server.get(f"/api/{path}").json for path in paths]


def test_a_store_goes_to_postgresql_and_back_whole(lab: Lab, postgres: Postgres) -> None:
    pager = lab.fake(Pager())
    server = lab.serve(pager.config(external_url="https://heartwatch.example.org"))
    server.beat("job", type="run-finished", exit_code=1, output="café \0 🔥")
    server.request("POST", "/api/silences", {"match": "db", "duration": "1d"})
    await_empty_queue(server)
    link = "/ack/" + str(pager.about("job")).split("/ack/")[1][:34]
    before = history(server)
    server.env = {"HEARTWATCH_DATABASE_URL": url_of(postgres.new_database(), postgres.port)}

    def copy(to: str) -> str:
        return command(
            "copy-store", "--data-dir", server.data_dir, "--to", to, env=server.env
        ).stderr

    assert "in use by another heartwatch" in copy("postgresql")
    assert server.stop() == 0
    unready = command("serve", "--data-dir", server.data_dir, "--listen", "0", env=server.env)
    assert unready.returncode == 1 and "copy-store" in unready.stderr
    assert copy("postgresql") == "" and "already has a store" in copy("postgresql")
    assert "already exists" in copy("sqlite")

    server.data_dir = server.directory / "new"
    assert history(server.start()) == before and server.request("GET", link).status == 200
    assert not server.data_dir.exists()
    server.beat("job", type="run-finished", run_id="second")
    assert "stop every instance" in copy("sqlite")
    server.beat("etl", status="failed")
    await_empty_queue(server)
    link = "/ack/" + str(pager.about("etl")).split("/ack/")[1][:34]
    before = history(server)
    assert server.stop() == 0 and copy("sqlite") == ""

    server.env = {}
    assert history(server.start()) == before and server.request("GET", link).status == 200


def test_the_oldest_format_is_copied_and_left_as_it_is(lab: Lab, postgres: Postgres) -> None:
    server = lab.prepare({"database_url": url_of(postgres.new_database(), postgres.port)})
    server.data_dir.mkdir()
    file = server.data_dir / "heartwatch.db"
    with closing(sqlite3.connect(file)) as store:
        store.executescript(read("store-v1.sql"))
    content = file.read_bytes()
    places = "--config", server.config_file, "--data-dir", server.data_dir
    assert command("copy-store", *places, "--to", "postgresql").returncode == 0
    assert file.read_bytes() == content
    server.start()
    assert len(server.events()) >= 12 and server.agent("acknowledged")["alert"]
    assert {view["agentId"] for view in server.get("/api/agents").json["agents"]} <= set(AGENTS)


def test_a_backup_of_a_running_database_is_a_sqlite_store(lab: Lab, postgres: Postgres) -> None:
    server = lab.prepare({"database_url_file": "url"})
    (server.directory / "url").write_text(url_of(postgres.new_database(), postgres.port) + "\n")
    restored = lab.prepare()
    restored.data_dir.mkdir()
    copy = restored.data_dir / "heartwatch.db"
    assert "there is no store" in command("backup", "--config", server.config_file, copy).stderr
    server.start().beat("etl", status="failed")

    done = command("backup", "--config", server.config_file, copy)
    assert done.returncode == 0 and PASSWORD not in done.stdout
    assert (
        list(restored.data_dir.iterdir()) == [copy] and stat.S_IMODE(copy.stat().st_mode) == 0o600
    )
    assert went_down(restored.start()) == ["etl"]


def test_a_wrong_password_is_named_and_not_shown(lab: Lab, postgres: Postgres) -> None:
    server = lab.serve({"database_url": url_of("any", postgres.port).replace("pg-", "wrong-")})
    await_log(server, "password authentication failed")
    assert "s3cret" not in server.log


def test_a_schema_that_an_administrator_made_is_enough(lab: Lab, postgres: Postgres) -> None:
    database = postgres.new_database("ENCODING SQL_ASCII")
    postgres.sql(f"ALTER DATABASE {database} OWNER TO admin")
    postgres.sql("CREATE SCHEMA AUTHORIZATION heartwatch; CREATE TABLE public.events ()", database)
    servers = [lab.serve({"database_url": url_of(database, postgres.port)}) for _ in range(3)]
    insist(servers[2], "café", status="failed")
    assert went_down(servers[1]) == ["café"]


def test_tls_is_verified(lab: Lab) -> None:
    server = lab.enter_context(Postgres())
    authority = Authority(server.directory)
    authority.server("DNS:localhost")
    for name, setting in (("server.pem", "ssl_cert_file"), ("server.key", "ssl_key_file")):
        hand_over(server.directory / name)
        server.settings |= {"ssl": "on", setting: server.directory / name}
    server.stop()
    server.start()
    url = url_of(server.new_database(), server.port)
    # SCRAM cannot be bound to an Ed25519 certificate, which is what the test's authority signs.
    url += f"?channel_binding=disable&sslmode=verify-full&sslrootcert={authority.file}"

    await_log(lab.serve({"database_url": url}), "does not match host name")
    verified = lab.serve({"database_url": url.replace("127.0.0.1", "localhost")})
    verified.beat_all([{"agent_id": f"agent-{n}", "status": "failed"} for n in range(3000)])
    assert len(went_down(verified)) == 3000


def test_a_transaction_pooler_makes_no_difference(lab: Lab, postgres: Postgres) -> None:
    database, port = postgres.new_database(), free_port()
    users, file = postgres.directory / f"{database}.users", postgres.directory / f"{database}.ini"
    users.write_text(f'"heartwatch" "{PASSWORD}"\n')
    file.write_text(
        f"[databases]\n{database} = host=127.0.0.1 port={postgres.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = scram-sha-256\nauth_file = {users}\n"
        "pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n"
    )
    pooler = subprocess.Popen([sbin("pgbouncer"), "--quiet", str(file)], **unprivileged())
    lab.callback(pooler.wait)
    lab.callback(pooler.kill)
    first, second = (
        lab.serve({"database_url": url_of(database, port)}).await_ready() for _ in "ab"
    )

    jobs = [{"agent_id": f"job-{n}", "type": "run-finished", "exit_code": 1} for n in range(1000)]
    second.beat_all(jobs)
    first.kill()
    insist(second, "last", status="failed")
    assert len(went_down(second)) == 1001
    assert "the store is failing" not in first.log + second.log
