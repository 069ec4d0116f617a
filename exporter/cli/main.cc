#include <CLI/CLI.hpp>
#include <climits>
#include <cstdio>
#include <functional>

#include "evaluator/base/status.h"
#include "evaluator/base/text.h"
#include "evaluator/config/agent_keys.h"
#include "evaluator/inquiry/weakness.h"
#include "exporter/cli/reference.h"
#include "exporter/cli/subcommands.h"

namespace heartwatch {
namespace {

constexpr int kUsageError = 2;

std::string Variable(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

// Named after a field of the API, or a setting: `boot_id` is `--boot-id`.
std::string FlagFor(std::string name) {
  std::replace(name.begin(), name.end(), '_', '-');
  return "--" + name;
}

// Those of its option groups too, which CLI11 keeps as commands with no name.
void AddArgumentsOf(const CLI::App& command, std::vector<ArgumentHelp>& arguments) {
  for (const CLI::App* group : command.get_subcommands({})) AddArgumentsOf(*group, arguments);
  for (const CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr()) continue;
    ArgumentHelp& argument = arguments.emplace_back();
    argument.name = option->get_name();
    argument.text = option->get_description();
    argument.takes_value = option->get_items_expected_max() > 0;
    argument.required = option->get_required();
    // Such as "TEXT:{text,json}".
    const std::string type = option->get_type_name();
    if (const size_t open = type.find('{'); open != std::string::npos) {
      const std::string list = type.substr(open + 1, type.find('}') - open - 1);
      argument.choices = SplitWords(Replace(list, ",", " "));
    }
  }
}

std::vector<CommandHelp> CommandsOf(const CLI::App& app) {
  std::vector<CommandHelp> commands;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (command->get_group().empty()) continue;  // It is hidden.
    commands.push_back(
        {command->get_name(), command->get_description(), command->get_footer(), {}});
    AddArgumentsOf(*command, commands.back().arguments);
  }
  return commands;
}

// Declares every command and its flags. Parsing runs the chosen one.
class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "heartwatch " HEARTWATCH_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("Run 'heartwatch COMMAND --help' for a command's flags.");
    AddServe();
    AddCheckConfig();
    AddOfflineCommands();
    AddStoreCommands();
    AddImport();
    AddReporters();
    AddDeclare();
    AddListings();
    AddHistory();
    AddInquiries();
    AddActions();
    AddRotations();
    AddReload();
    AddKubernetes();
    AddReference();
  }

  int Run(int argc, char** argv) {
    // CLI11 would take `[a,b]` in a job's arguments for a list of its own.
    if (argc > 1 && argv[1] == std::string_view("run")) {
      char** dashes = std::find(argv, argv + argc, std::string_view("--"));
      command_.assign(std::min(dashes + 1, argv + argc), argv + argc);
      argc = static_cast<int>(dashes - argv);
    }
    try {
      app_.parse(argc, argv);
      if (app_.get_subcommands().empty()) throw CLI::RequiredError("A command");
    } catch (const CLI::ParseError& error) {
      if (argc == 1) std::fputs(app_.help().c_str(), stderr);
      return app_.exit(error) == 0 ? 0 : kUsageError;
    }
    if (std::fflush(stdout) != 0) result_.Update(absl::UnavailableError("cannot write the output"));
    if (!result_.ok()) std::fprintf(stderr, "heartwatch: %s\n", Cause(result_).c_str());
    return result_.ok() ? 0 : 1;
  }

 private:
  CLI::App& Add(const char* name, const char* summary, const char* example,
                const std::function<absl::Status()>& run) {
    return *app_.add_subcommand(name, summary)
                ->footer(std::string("Example: heartwatch ") + name + " " + example)
                ->callback([this, run] { result_ = run(); });
  }

  CLI::App& AddClient(const char* name, const char* summary, const char* example,
                      const std::function<absl::Status()>& run, const char* ca_flag = "--ca-file") {
    CLI::App& command = Add(name, summary, example, run);
    command.add_option("--url", client_.url,
                       "The server. Default: HEARTWATCH_URL, or else http://127.0.0.1:10042");
    AddCredentials(command, ca_flag);
    return command;
  }

  void AddCredentials(CLI::App& command, const char* ca_flag = "--ca-file") {
    command.add_option("--token", client_.token,
                       "A token or the agent's key. Default: HEARTWATCH_TOKEN");
    command.add_option(ca_flag, client_.ca_file,
                       "Certificates to trust for https. Default: HEARTWATCH_CA_FILE");
  }

  CLI::Option* AddJsonFlag(CLI::App& command) {
    return command.add_flag("--json", client_.json, "Print JSON, for scripts");
  }

  CLI::Option* AddParameter(CLI::App& command, const std::string& name, const char* help) {
    return command.add_option(FlagFor(name), parameters_[name], help);
  }

  void AddSettings(CLI::App& command) {
    const auto add = [&](const std::string& flag, std::vector<std::string>& to,
                         std::string_view help) {
      command.add_option(flag, to, std::string(help))->allow_extra_args(false)->group("Settings");
    };
    for (const AgentKey& key : AgentKeys()) {
      const std::string name(key.name);
      if (!key.flag_help.empty()) add(FlagFor(name), settings_.named[name], key.flag_help);
    }
    add("--set", settings_.pairs, "Any other setting, such as 'ok_exit_codes=[0, 24]'");
  }

  void AddServe() {
    CLI::App& serve = Add("serve", "Run the service; it needs no file", "--config heartwatch.yaml",
                          [this] { return Serve(serve_); });
    serve.add_option("--config", serve_.config, "YAML configuration; SIGHUP reloads it");
    serve.add_option("--listen", serve_.listen, "Address and port (default 127.0.0.1:10042)");
    serve.add_option("--data-dir", serve_.data_dir,
                     "The directory of the store (default ./heartwatch-data)");
    serve.add_option("--log-format", serve_.log_format, "The format of the log, on standard error")
        ->check(CLI::IsMember({"text", "json"}));
  }

  void AddCheckConfig() {
    CLI::App& check = Add("check-config", "Validate a configuration, or try it on a server's past",
                          "heartwatch.yaml --against http://127.0.0.1:10042", [this] {
                            return app_.get_subcommand("check-config")->count("--against") > 0
                                       ? CheckConfigAgainst(client_, config_, parameters_["days"])
                                       : CheckConfig(config_, id_, parameters_["calendar"]);
                          });
    check.add_option("FILE", config_, "The configuration")->required();
    check.add_option("--agent", id_, "Print this agent's settings and where each came from");
    AddParameter(check, "calendar", "Read this calendar, and print its coming events")
        ->excludes("--agent");
    CLI::Option* against = check
                               .add_option("--against", client_.url,
                                           "Say what it would change on the server at this URL")
                               ->excludes("--agent", "--calendar");
    AddParameter(check, "days", "How much of its history to replay (default 30)")->needs(against);
    AddCredentials(check);
    AddJsonFlag(check)->needs(against);
  }

  void AddInquiries() {
    CLI::App& explain = AddClient("explain", "Say why an agent pages, or does not",
                                  "backup --at '2027-01-09 03:00'",
                                  [this] { return ExplainAgent(client_, id_, parameters_["at"]); });
    explain.add_option("ID", id_, "The agent")->required();
    AddParameter(explain, "at", "A time past or to come, in this machine's zone");
    AddJsonFlag(explain);

    CLI::App& audit =
        AddClient("audit", "List what would let a failure go unnoticed", "--ignore unused-match",
                  [this] { return AuditService(client_, values_); });
    audit.add_option("--ignore", values_, "A kind of finding that is meant. Repeat it for several")
        ->delimiter(',')
        ->check(CLI::IsMember(AllNames<Weakness>()));
    AddJsonFlag(audit);
  }

  void AddOfflineCommands() {
    CLI::App& simulate =
        Add("simulate", "Replay a timeline on a virtual clock",
            "--config heartwatch.yaml night.jsonl", [this] { return Simulate(config_, file_); });
    simulate
        .add_option("TIMELINE", file_, "JSON Lines, each with an 'at' time; - for standard input")
        ->required();
    simulate.add_option("--config", config_, "The configuration to try");

    CLI::App& schedule = Add("schedule", "Print the next runs of a schedule",
                             "'30 2 * * *' --timezone America/New_York",
                             [this] { return PrintSchedule(schedule_); });
    // Not an option group, as CLI11 does not look there for what follows `--`.
    CLI::Option* expression =
        schedule.add_option("EXPR", schedule_.expression, "Five fields, or a name such as @daily");
    CLI::Option* calendar =
        schedule.add_option("--on-calendar", schedule_.on_calendar, "A systemd timer's OnCalendar")
            ->excludes(expression);
    schedule.parse_complete_callback([=] {
      if (expression->empty() && calendar->empty())
        throw CLI::RequiredError("EXPR or --on-calendar");
    });
    schedule.add_option("--scheduler", schedule_.scheduler,
                        "Who runs EXPR: debian (default), kubernetes or systemd");
    schedule.add_option("--timezone", schedule_.timezone,
                        "Its zone, such as Europe/Oslo (default UTC)");
    schedule.add_option("--after", schedule_.after, "Start from this RFC 3339 time (default now)");
    schedule.add_option("--count", schedule_.count, "How many (default 5)")
        ->check(CLI::Range(1, 100'000));

    CLI::App& test =
        Add("test-receiver", "Send a test message and explain the answer",
            "--config heartwatch.yaml admin", [this] { return TestReceiver(config_, id_); });
    test.add_option("NAME", id_, "The receiver")->required();
    test.add_option("--config", config_,
                    "The configuration. A receiver from the environment needs none");
  }

  void AddStoreCommands() {
    CLI::App& backup =
        Add("backup", "Copy the store to a SQLite file, even while it is in use",
            "--data-dir /var/lib/heartwatch copy.db", [this] { return Backup(store_, file_); });
    backup.add_option("FILE", file_, "The copy, which must not exist yet")->required();
    CLI::App& copy = Add("copy-store", "Copy a stopped store between SQLite and PostgreSQL",
                         "--config heartwatch.yaml --to postgresql",
                         [this] { return CopyStore(store_, engine_ == "postgresql"); });
    copy.add_option("--to", engine_, "The engine that gets it, which must have none yet")
        ->required()
        ->check(CLI::IsMember({"postgresql", "sqlite"}));
    for (CLI::App* command : {&backup, &copy}) {
      command->add_option(
          "--config", store_.config,
          "The configuration that names the store. Without it, HEARTWATCH_DATABASE_URL does");
      command->add_option("--data-dir", store_.data_dir,
                          "The directory of the SQLite store (default ./heartwatch-data)");
    }
  }

  void AddImport() {
    std::vector<std::string> kinds = AllNames<ImportKind>();
    kinds.emplace_back("pushgateway");
    CLI::App& command = AddClient(
        "import", "Print a configuration for jobs elsewhere, or copy a Pushgateway's groups",
        "crontab /etc/crontab /etc/cron.d > conf.d/cron.yaml", [this] {
          const std::optional<ImportKind> kind = ParseName<ImportKind>(import_kind_);
          return kind ? PrintImport(*kind, import_) : ImportPushgateway(client_, import_.sources);
        });
    command.add_option("KIND", import_kind_, "What the sources are")
        ->required()
        ->check(CLI::IsMember(kinds));
    command
        .add_option("SOURCE", import_.sources,
                    "Files or directories; - for standard input; a Pushgateway's URL")
        ->required();
    command.add_option("--prefix", import_.prefix, "Starts each id, such as web1-");
    command.add_option("--timezone", import_.timezone,
                       "The zone of the machine that runs cron or systemd (default: this one's)");
    command.add_flag("--system", import_.system, "The crontab has a user before each command");
    command.add_flag("--ignore-cron-tz", import_.ignore_cron_tz,
                     "Ignore CRON_TZ, as Debian's and Ubuntu's cron do");
  }

  void AddReporters() {
    CLI::App& beat =
        AddClient("beat", "Send one heartbeat", "etl --status degraded --message 'slow source'",
                  [this] { return Beat(client_, parameters_, values_, settings_); });
    beat.add_option("ID", parameters_["agent_id"], "The agent")->required();
    AddParameter(beat, "type", "heartbeat, started, stopped, run-started, run-finished or log");
    AddParameter(beat, "status",
                 "healthy, degraded or failed; or ok, start, success, error and the like");
    AddParameter(beat, "timestamp", "When it happened, in RFC 3339 or Unix seconds");
    AddParameter(beat, "last_success",
                 "When the agent last succeeded, in RFC 3339 or Unix seconds");
    AddParameter(beat, "consecutive_failures", "Failures in a row");
    AddParameter(beat, "version", "The agent's version");
    AddParameter(beat, "message", "A short explanation, shown in pages");
    AddParameter(beat, "instance", "Which replica this is: a stable name, such as the pod's");
    AddParameter(beat, "boot_id", "Text that changes with each start of the process");
    AddParameter(beat, "run_id", "Ties a run's reports together");
    AddParameter(beat, "exit_code", "How a run ended: a number, or a signal's name such as TERM");
    AddParameter(beat, "output", "A run's output");
    AddParameter(beat, "snooze", "Expect nothing for this long, at most 7d");
    beat.add_flag("--busy{true}", parameters_["busy"],
                  "The agent holds work, so its silence counts");

    CLI::App& run = AddClient("run", "Run a job, and report its start, exit code and output",
                              "backup -- borgmatic --stats", [this]() -> absl::Status {
                                if (command_.empty()) throw CLI::RequiredError("-- COMMAND");
                                RunJob(client_, id_, command_, values_, settings_, verbose_);
                              });
    run.add_option("ID", id_, "The agent. After it come -- and the job's command")->required();
    run.add_flag("--verbose", verbose_, "Say so on standard error if heartwatch cannot be reached");
    for (CLI::App* command : {&beat, &run}) {
      command->add_option("--value", values_, "A number that the run reports, such as rows=7")
          ->allow_extra_args(false);
      command->add_option("--retry-for", client_.retry_for, "How long to keep trying (default 2m)");
      AddSettings(*command);
    }
  }

  void AddDeclare() {
    CLI::App& declare = AddClient("declare", "Declare an agent, and print its ping URL",
                                  "backup --cron '30 2 * * *' --timezone Europe/Oslo --grace 30m",
                                  [this] { return Declare(client_, declare_, settings_); });
    CLI::App& which = *declare.add_option_group("Agents")->require_option(1);
    which.add_option("ID", declare_.id, "The agent. The settings replace any that it had");
    CLI::Option* from = which.add_option("--from", declare_.from,
                                         "A file with a list of 'agents', as import prints");
    declare.add_option("--prefix", declare_.prefix, "Goes before each id, such as TENANT::");
    CLI::Option* new_key =
        declare
            .add_flag("--new-key", declare_.new_key, "Only replace its key, and so its ping URL")
            ->excludes(from);
    declare
        .add_flag("--keep-learned", declare_.keep_learned,
                  "Only declare the schedule that its runs show, in any --timezone")
        ->excludes(from, new_key);
    AddSettings(declare);
    AddJsonFlag(declare);
  }

  void AddListings() {
    CLI::App& status =
        AddClient("status", "Show the agents, those that are down first", "--state down",
                  [this] { return Status(client_, id_, parameters_); });
    status.add_option("ID", id_, "Only this agent");
    AddParameter(status, "state", "up, idle, down or paused");
    AddParameter(status, "kind", "always-on, scale-to-zero, ephemeral or presence");
    AddParameter(status, "match", "A glob of ids");
    AddJsonFlag(status);

    CLI::App& events = AddClient("events", "Show events, oldest first", "--agent etl",
                                 [this] { return Events(client_, parameters_); });
    AddParameter(events, "agent", "Only this agent's");
    AddParameter(events, "after", "Those that follow this event id, rather than the latest");
    AddParameter(events, "limit", "How many (default 1000)");
    AddJsonFlag(events);
  }

  void AddHistory() {
    CLI::App& runs = AddClient("runs", "Show a job's runs, newest first", "backup --limit 10",
                               [this] { return Runs(client_, id_, parameters_); });
    runs.add_option("ID", id_, "The agent")->required();
    AddParameter(runs, "limit", "How many (default 1000)");
    AddParameter(runs, "output", "Print the output of the run with this number");
    AddJsonFlag(runs);

    CLI::App& report = AddClient("report", "Show each agent's uptime, incidents and runs",
                                 "--from 2027-01-01 --to 2027-02-01 --csv",
                                 [this] { return Report(client_, parameters_, csv_); });
    AddParameter(report, "from",
                 "The start: a date or an RFC 3339 time (default 30 days before --to)");
    AddParameter(report, "to", "The end, which is not included (default now)");
    AddParameter(report, "match", "A glob of ids");
    AddJsonFlag(report);
    report.add_flag("--csv", csv_, "Print CSV, for spreadsheets")->excludes("--json");
  }

  void AddActions() {
    CLI::App& ack = AddClient("ack", "Acknowledge an incident, which holds its later steps", "etl",
                              [this] { return Ack(client_, id_, undo_); });
    ack.add_flag("--undo", undo_, "Take the acknowledgement back");
    CLI::App& archive = AddClient("archive", "Stop watching an agent until it next reports",
                                  "old-pod", [this] { return Archive(client_, id_, purge_); });
    archive.add_flag("--purge", purge_, "Also destroy its runs, outputs and events");
    CLI::App& pause = AddClient("pause", "Expect nothing of an agent until it next reports",
                                "backup", [this] { return Pause(client_, id_, parameters_); });
    pause.add_flag("--manual-resume{true}", parameters_["manual_resume"],
                   "Only 'resume' ends the pause");
    CLI::App& resume = AddClient("resume", "Watch a paused agent again, timed from now", "backup",
                                 [this] { return Resume(client_, id_); });
    for (CLI::App* command : {&ack, &archive, &pause, &resume}) {
      command->add_option("ID", id_, "The agent")->required();
      AddJsonFlag(*command);
    }
    CLI::App& silence =
        AddClient("silence", "Postpone paging", "'worker-*' 2h --comment 'node upgrade'",
                  [this] { return SilenceAgents(client_, parameters_); });
    silence.add_option("GLOB", parameters_["match"], "An id, or a glob of ids")->required();
    silence.add_option("DURATION", parameters_["duration"], "How long, such as 90m or 2d")
        ->required();
    AddParameter(silence, "comment", "Why it is silenced");
    silence.add_option("--starts-at", parameters_["startsAt"],
                       "For planned work, such as '2027-01-09 22:00' in this machine's zone");
    silence.add_flag("--no-runs{false}", parameters_["expectRuns"],
                     "Expect none of the runs that fall in it");
    AddParameter(silence, "tenant", "Only this tenant's agents");
    AddJsonFlag(silence);
  }

  void AddRotations() {
    CLI::App& on_call = AddClient("on-call", "Show who is on call now and next", "payments",
                                  [this] { return OnCall(client_, id_); });
    on_call.add_option("ROTATION", id_, "Show the coming shifts of this one");
    AddJsonFlag(on_call);

    CLI::App& cover =
        AddClient("cover", "Put a member on call in place of whoever would be",
                  "payments phone-2 --from '2027-01-09 09:00' --until '2027-01-11 09:00'",
                  [this] { return CoverShift(client_, id_, parameters_); });
    cover.add_option("ROTATION", id_, "The rotation")->required();
    CLI::Option* member =
        cover.add_option("MEMBER", parameters_["member"], "Who is on call instead");
    CLI::Option* from = AddParameter(
        cover, "from", "The start, in the rotation's zone unless it has an offset (default now)");
    CLI::Option* until = AddParameter(cover, "until", "The end (default the end of that shift)");
    AddParameter(cover, "remove", "Take back the cover with this number")
        ->excludes(member, from, until);
    AddJsonFlag(cover);
  }

  void AddReload() {
    CLI::App& reload =
        AddClient("reload", "Have the service read its configuration again",
                  "--url http://127.0.0.1:10042", [this] { return ReloadService(client_, pid_); });
    reload.add_option("--pid", pid_, "Signal this process instead, which needs no token")
        ->check(CLI::Range(1, INT_MAX))
        ->excludes("--url");
    AddJsonFlag(reload);
  }

  void AddKubernetes() {
    static constexpr const char* kCaFlag = "--url-ca-file";
    const auto run = [this] {
      client_.ca_flag = kCaFlag;
      return WatchKubernetes(client_, kubernetes_);
    };
    CLI::App& watch = AddClient("kubernetes", "Watch a cluster's CronJobs and workloads",
                                "--url http://heartwatch:10042 --namespace shop", run, kCaFlag);
    watch.get_option("--token")->description(
        "A token with the watcher role. Default: HEARTWATCH_TOKEN");
    watch.add_option("--server", kubernetes_.server, "The API server's URL. Not needed in a pod");
    watch.add_option("--kube-token-file", kubernetes_.token_file, "Holds the token for --server");
    watch.add_option("--ca-file", kubernetes_.ca_file, "Certificates to trust for --server");
    watch.add_option("--namespace", kubernetes_.namespaces, "Only this one. Repeat it for several")
        ->delimiter(',');
    watch.add_option("--selector", kubernetes_.selector, "Only objects with these labels");
    watch.add_option("--prefix", kubernetes_.prefix, "Goes before each id: one for each cluster");
    watch.add_option("--id", kubernetes_.id,
                     "The id of its own agent (default kubernetes, and its scope)");
    watch.add_option("--timezone", kubernetes_.timezone,
                     "The controller manager's zone, for CronJobs that name none (default UTC)");
    watch
        .add_option("--log-format", kubernetes_.log_format,
                    "The format of the log, on standard error")
        ->check(CLI::IsMember({"text", "json"}));
  }

  void AddReference() {
    const auto print = [](const std::string& text) {
      std::fputs(text.c_str(), stdout);
      return absl::OkStatus();
    };
    Add("manual", "Print the manual page, as roff", "| man -l -",
        [=, this] { return print(ManualPage(app_.get_description(), CommandsOf(app_))); });
    Add("completion", "Print a shell's completion script", "bash",
        [=, this] {
          return print((shell_ == "zsh" ? ZshCompletion : BashCompletion)(CommandsOf(app_)));
        })
        .add_option("SHELL", shell_, "The shell")
        ->required()
        ->check(CLI::IsMember({"bash", "zsh"}));
    Add("reference-tables", "Print the tables from which the reference is generated",
        "> tables.json", [=, this] { return print(ReferenceTables(CommandsOf(app_))); })
        .group("");
  }

  CLI::App app_{
      "heartwatch takes heartbeats, exports them to Prometheus, and pages once per failure.",
      "heartwatch"};
  absl::Status result_;

  ServeOptions serve_;
  ScheduleOptions schedule_;
  DeclareOptions declare_;
  kubernetes::Options kubernetes_;
  SettingFlags settings_;
  std::string import_kind_;
  ImportOptions import_;
  // With envname(), the commands that were not chosen would put a variable over the flag.
  ClientOptions client_{Variable("HEARTWATCH_URL", "http://127.0.0.1:10042"),
                        Variable("HEARTWATCH_TOKEN", ""), Variable("HEARTWATCH_CA_FILE", "")};
  Parameters parameters_;
  std::string config_;
  StoreOptions store_;
  std::string engine_;
  std::string file_;
  std::string shell_;
  std::string id_;
  std::vector<std::string> command_;
  bool csv_ = false;
  bool purge_ = false;
  bool undo_ = false;
  std::optional<int> pid_;
  std::vector<std::string> values_;
  bool verbose_ = false;
};

}  // namespace
}  // namespace heartwatch

int main(int argc, char** argv) {
  try {
    return heartwatch::CommandLine().Run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "heartwatch: %s\n", error.what());
    return 1;
  }
}
