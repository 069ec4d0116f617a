#include "evaluator/config/key_tables.h"

#include "evaluator/config/agent_keys.h"

namespace heartwatch {
namespace key_tables {
namespace {

using namespace takes;
using enum KeyTable;
using K = ConfigKey;
using Table = std::vector<ConfigKey>;

constexpr std::string_view kAsInDefaults = "that of `defaults`";

Table Service() {
  const Config usual;
  return {
      K{"listen", Text(),
        "The address and port to listen on. Any address but loopback needs a token or "
        "`allow_anonymous`. On Debian 13 it can also be IPv6: `'[::1]:10042'`, or `'[::]:10042'` "
        "for every address of both kinds. `--listen` overrides it."}
          .Default(usual.listen),
      K{"data_dir", Path(), "The directory that holds the store. `--data-dir` overrides it."}
          .Default(usual.data_dir),
      K{"external_url", Url(),
        "The address at which people reach heartwatch. Setting it turns on the links in messages."},
      K{"defaults", Keys(kSettings), "The settings that every agent starts from."},
      K{"include", Path().List(), "More files to read, as paths that may have wildcards."},
      K{"self", Keys(kSelf), "How heartwatch watches itself."},
      K{"sign_in", Keys(kSignIn), "Lets a reverse proxy say which person is asking."},
      K{"allow_anonymous", Bool().Or({"ingest"}),
        "With `true`, heartwatch may listen beyond loopback though it has no tokens. With "
        "`ingest`, anyone may report, and everything else needs a token."}
          .Default("false"),
      K{"database_url", Text(),
        "The PostgreSQL database that several instances share, in place of `data_dir`."}
          .OrFile(),
      K{"advertise_url", Text(),
        "The URL or IP address at which the other instances reach this one."},
      K{"spool_dirs", Path().List(), "Directories in which agents write packet files."},
      K{"startup_grace", Length(),
        "The most time that an agent is given to report after heartwatch itself was away."}
          .Default(usual.startup_grace),
      K{"ack_timeout", Length(), "How long an acknowledgement holds back later pages."}.Default(
          usual.ack_timeout),
      K{"command_timeout", Length(),
        "How long a `log_command` or a `stop_command` may run before it is killed."}
          .Default(usual.command_timeout),
      K{"burst", Integer(1), "The `burst` of each receiver that does not set its own."}.Default(
          Receiver().burst),
      K{"digest_every", Length(), "The `digest_every` of each receiver that does not set its own."}
          .Default(Receiver().digest_every),
      K{"event_retention", Length(),
        "How long events, past notifications, the audit log and runs are kept."}
          .Default(usual.event_retention),
      K{"max_tenant_history_mib", Integer(1, 1 << 30),
        "How many MiB of history each tenant may have."}
          .Otherwise("4096, or a quarter of SQLite's disk if that is less"),
      K{"max_agents", Integer(1),
        "New ids are refused once there are this many agents. Each tenant has a share of them."}
          .Default(usual.max_agents),
      K{"max_pushed_series", Integer(1),
        "How many series all pushed groups may have together. Each tenant has a share of them."}
          .Default(usual.max_pushed_series),
      K{"max_connections", Integer(8, 65'536), "How many connections are served at once."}.Default(
          usual.max_connections),
  };
}

Table Team() {
  return {
      K{"agents", Keys(kAgent).List(),
        "Entries that declare one agent, or give settings to all whose ids fit a glob."},
      K{"receivers", ReceiverKeys().ByName(), "The places to which pages can be sent."},
      K{"escalations", Steps().ByName(), "Lists of steps that say who is paged, and when."},
      K{"hours", Keys(kHours).ByName(), "Office hours, for which a step can wait."},
      K{"maintenance", Keys(kMaintenance).List(), "Recurring windows in which pages wait."},
      K{"calendars", Keys(kCalendar).ByName(), "Lists of dates, and iCalendar feeds."},
      K{"rotations", Keys(kRotation).ByName(), "On-call rotations, which a step can page."},
      K{"tokens", Keys(kToken).List(), "The tokens that may use the API."},
      K{"tenants", Keys(kTenant).ByName(), "Teams that each see only their own agents."},
  };
}

Table AgentSettings() {
  Table keys;
  for (const AgentKey& key : AgentKeys()) keys.push_back(key.Described());
  return keys;
}

Table AgentEntry() {
  Table keys{
      K{"id", Text(),
        "Declares the agent with this id, which is then expected even if it never reports."},
      K{"match", Text().List(),
        "Gives the entry's settings to every agent whose id fits one of these globs."},
      K{"key", Text(),
        "A secret that may report for this agent only, and that its ping URL ends in. It needs "
        "`id`."}
          .OrFile(),
  };
  std::ranges::move(AgentSettings(), std::back_inserter(keys));
  return keys;
}

Table Bounds() {
  return {K{"min", Number(), "A run that reports less has failed."},
          K{"max", Number(), "A run that reports more has failed."}};
}

Table Rate() {
  return {K{"percent", Number(), "The share of runs that may fail, from 0 to less than 100."}
              .Required(),
          K{"window", Length(), "How far back the runs are counted."}.Required()};
}

Table Limit() {
  return {K{"count", Integer(1), "How many runs may begin."}.Required(),
          K{"per", Length(), "The time within which they are counted."}.Required()};
}

Table EscalationStep() {
  return {
      K{"notify", Text().List(),
        "The receivers and rotations to page. `ROTATION:next` is whoever comes on call next."}
          .Required(),
      K{"after", Length(),
        "When the step fires, counted from the start of the incident. Steps must be in this order."}
          .Default(Step().after),
      K{"urgency", OneOf(AllNames<Urgency>()), "How insistent the page is."}.Default(
          Name(Step().urgency)),
      K{"repeat", Length(), "Sends a reminder this often until the next step."},
      K{"during", Text(), "The step waits until it is within the `hours` of this name."},
      K{"outside", Text(), "The step waits until it is outside the `hours` of this name."},
  };
}

Table OfficeHours() {
  return {
      K{"days", Text().List(), "Days of the week, such as `sat`, or ranges, such as `mon-fri`."}
          .Otherwise("every day"),
      K{"from", Text(), "The time of day at which the hours begin, such as `\"09:00\"`."}.Otherwise(
          "the start of the day"),
      K{"until", Text(),
        "The time of day at which they end. If it is before `from`, they cross midnight."}
          .Otherwise("the end of the day"),
      K{"timezone", Text(), "The zone of those times."}.Otherwise(kAsInDefaults),
      K{"except", Text().List(), "Calendars whose events are outside the hours."},
  };
}

Table Window() {
  return {
      K{"match", Text().List(), "Globs for the ids of the agents that the window covers."}
          .Required(),
      K{"cron", Text().List(), "When the window opens, as Debian's cron would read it."},
      K{"duration", Length(), "How long it stays open."},
      K{"calendar", Text(),
        "A calendar whose events are the windows, in place of `cron` and `duration`."},
      K{"timezone", Text(), "The zone of its times."}.Otherwise(kAsInDefaults),
  };
}

Table DatesOrFeed() {
  return {
      K{"dates", Text().List(), "Whole days, such as `2027-03-26`."},
      K{"url", Url(), "The address of an iCalendar feed. `webcal://` means `https://`."}.OrFile(),
      K{"file", Path(), "An iCalendar feed on disk."},
      K{"timezone", Text(), "The zone of its whole days, and of times that name no zone."},
      K{"refresh", Length(), "How often a feed is read again."}.Default(CalendarSource().refresh),
  };
}

Table OnCall() {
  return {
      K{"members", Member().List(),
        "Up to 200 members, in the order of their turns. Each is a receiver, a list of one "
        "person's receivers, or a name with such a list: `{dba: [phone-1, mail-1]}`."}
          .Required(),
      K{"every", Length(), "The length of a shift."},
      K{"from", Text(), "When a shift of the first member begins, such as `\"2027-01-04 09:00\"`."},
      K{"calendar", Text(),
        "A feed whose events name the members, in place of `every` and `from`."},
      K{"timezone", Text(), "The zone in which shifts change."}.Otherwise(kAsInDefaults),
  };
}

Table Token() {
  return {
      K{"token", Text(), "The secret that a caller sends."}.Required().OrFile(),
      K{"role", OneOf(AllNames<Role>()), "What the token may do."}.Required(),
      K{"tenant", Text(), "Confines the token to this tenant's agents."},
      K{"name", Text(), "Whose it is. Acknowledgements, silences and the audit log record this."},
  };
}

Table OneTenant() {
  constexpr std::string_view kShare = "an equal share";
  return {
      K{"agents", Text().List(),
        "Globs for its agents' ids. An id that starts with the tenant's name and `::` is always "
        "its own."},
      K{"escalation", Steps(),
        "The escalation of the agents that are its alone, unless their entry or a `match` has one."}
          .Otherwise(kAsInDefaults),
      K{"notify", Text().List(),
        "Receivers that are told when its agents go down and recover, without acknowledgement "
        "links."},
      K{"receivers", Text().List(), "More receivers and rotations that its admins may route to."},
      K{"escalations", Text().List(), "Named escalations that its admins may use."},
      K{"max_agents", Integer(1), "How many agents may be its alone."}.Otherwise(kShare),
      K{"max_pushed_series", Integer(1), "How many series its pushed groups may have."}.Otherwise(
          kShare),
  };
}

Table Proxy() {
  const SignIn usual;
  return {
      K{"secret", Text(), "The proxy sends this as it would a token, to prove who it is."}
          .Required()
          .OrFile(),
      K{"grants", Keys(kGrant).List(), "Who has which role."}.Required(),
      K{"user_header", Text(), "The header in which the proxy names the person."}.Default(
          usual.user_header),
      K{"groups_header", Text(), "The header that lists their groups, with commas between."}
          .Default(usual.groups_header),
      K{"contact", Text(), "Whom a person with no grant is told to ask."}.Otherwise(
          "the groups and users that are `admin` with no tenant"),
  };
}

Table OneGrant() {
  std::vector<std::string> roles = AllNames<Role>();
  std::erase_if(roles, [](auto& role) { return !Includes(*ParseName<Role>(role), Role::kRead); });
  return {
      K{"role", OneOf(roles), "What these people may do."}.Required(),
      K{"group", Text(), "The exact name of a group that the person must be in."},
      K{"user", Text(),
        "A glob that the person's name must fit, in any letter case. `\"*\"` is anyone who has "
        "signed in."},
      K{"tenant", Text(), "Confines the role to this tenant's agents."},
  };
}

Table OwnHeartbeat() {
  const SelfConfig usual;
  return {
      K{"interval", Length(), "How often heartwatch beats. Its deadline is five of these."}.Default(
          usual.interval),
      K{"timeout", Length(), "A beat that is not stored within this time is logged and given up."}
          .Default(usual.timeout),
      K{"packet_file", Path(), "A file that is replaced after each healthy, stored beat."},
      K{"ping_url", Url(),
        "An address that is fetched at the same moments, such as that of another heartwatch."}
          .OrFile(),
      K{"escalation", Steps(), "Who is paged about heartwatch itself."}.Otherwise(kAsInDefaults),
  };
}

// In the order of KeyTable.
constexpr std::array kTables{Service,     Team,        AgentSettings,  AgentEntry,  Bounds,
                             Rate,        Limit,       EscalationStep, OfficeHours, Window,
                             DatesOrFeed, OnCall,      Token,          OneTenant,   Proxy,
                             OneGrant,    OwnHeartbeat};
static_assert(kTables.size() == kNames<KeyTable>.size());

}  // namespace
}  // namespace key_tables

std::vector<ConfigKey> KeysIn(KeyTable table) {
  return key_tables::kTables.at(static_cast<size_t>(table))();
}

const std::vector<std::string>& KeyNames(KeyTable table) {
  static const auto kAll = [] {
    std::vector<std::vector<std::string>> all;
    all.reserve(key_tables::kTables.size());
    for (const auto keys : key_tables::kTables) all.push_back(KeyNames(keys()));
    return all;
  }();
  return kAll.at(static_cast<size_t>(table));
}

}  // namespace heartwatch
