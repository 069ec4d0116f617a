#include "evaluator/push/group.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "evaluator/base/crypto.h"
#include "evaluator/config/config.h"
#include "evaluator/policy/heartbeat.h"

namespace heartwatch::push {
namespace {

// Leaves room for a digest, or for the `,all` of a job whose name is taken.
constexpr size_t kLongestId = kMaxAgentIdBytes - 16;

constexpr auto kLabelsOfOneRun =
    Names("run", "run_id", "runid", "build", "build_id", "build_number", "execution_id", "pid",
          "pipeline_id", "timestamp", "date");

// Whether the word has only the characters of Kubernetes's generated names.
bool IsMadeUp(std::string_view word) {
  return word.find_first_not_of("bcdfghjklmnpqrstvwxz2456789") == std::string_view::npos;
}

bool EndsLikePod(std::string_view value) {
  return value.size() > 6 && value[value.size() - 6] == '-' &&
         IsMadeUp(value.substr(value.size() - 5));
}

// The Deployment or CronJob whose pod has this name, or else nothing.
std::string_view OwnerOfPod(std::string_view value) {
  if (!EndsLikePod(value)) return "";
  value.remove_suffix(6);
  const size_t dash = value.rfind('-');
  if (dash == std::string_view::npos) return "";
  const std::string_view middle = value.substr(dash + 1);
  return middle.size() >= 8 && (IsMadeUp(middle) || IsDigits(middle)) ? value.substr(0, dash) : "";
}

// Whether the value has a run of 8 hex digits, as a UUID, container id, commit or Unix time does.
bool HasLongNumber(std::string_view value) {
  size_t length = 0;
  bool digit = false;
  for (const char byte : value) {
    const auto letter = static_cast<unsigned char>(byte);
    length = absl::ascii_isxdigit(letter) ? length + 1 : 0;
    digit = length > 0 && (digit || absl::ascii_isdigit(letter));
    if (length >= 8 && digit) return true;
  }
  return false;
}

std::optional<Duration> ProbationOf(std::string_view label, std::string_view value) {
  if (!OwnerOfPod(value).empty() || (label.starts_with("pod") && EndsLikePod(value)))
    return std::nullopt;
  const bool of_one_run =
      EndsLikePod(value) || HasLongNumber(value) || Contains(kLabelsOfOneRun, label);
  return of_one_run && label != "job" ? kProbation : 0s;
}

std::string LabelText(const Labels& labels) {
  std::string text;
  bool has_instance = labels.contains("instance");
  for (const auto& [name, value] : labels) {
    if (name > "instance" && !std::exchange(has_instance, true)) text += "instance=\"\",";
    text.append(name).append("=\"");
    AppendEscaped(value, text);
    text += "\",";
  }
  text.pop_back();
  return text;
}

// The id of a group's agent, such as `backup@db1,disk=a`. An id that is ambiguous or invalid is
// repaired and ends in a digest: two groups under one id would let a live one hide a dead one.
std::string IdOf(const std::string& tenant, const Labels& labels) {
  const std::string prefix = tenant.empty() ? "" : tenant + std::string(kAfterTenant);
  const std::string& job = labels.at("job");
  std::string id = prefix + job;
  bool ambiguous = job.find_first_of("@,") != std::string::npos;
  if (const auto host = labels.find("instance"); host != labels.end() && !host->second.empty())
    id.append("@").append(host->second);
  for (const auto& [name, value] : labels) {
    ambiguous |= value.find(',') != std::string::npos;
    if (name != "job" && name != "instance" && !value.empty())
      id.append(",").append(name).append("=").append(value);
  }
  if (!ambiguous && id != kSelfId && id.size() <= kLongestId && ParseAgentId(id).value_or("") == id)
    return id;

  id = Replace(Composed(OneLine(id)), "\uFFFD", "_");
  std::ranges::replace_if(
      id, [](char byte) { return byte == '/' || byte == '\\'; }, '_');
  const std::string digest = "~" + Hex(Sha256(LabelText(labels))).substr(0, 10);
  const std::string mended = std::string(Head(id, kLongestId)) + digest;
  return ParseAgentId(mended).value_or(ParseAgentId("_" + mended).value_or(prefix + digest));
}

}  // namespace

void AppendEscaped(std::string_view value, std::string& to) {
  for (const char byte : value) {
    if (byte == '\\' || byte == '"' || byte == '\n') to += '\\';
    to += byte == '\n' ? 'n' : byte;
  }
}

std::string Unescaped(std::string_view value) {
  std::string text;
  for (size_t i = 0; i < value.size(); ++i) {
    const bool escaped = value[i] == '\\' && i + 1 < value.size();
    if (escaped) ++i;
    text += escaped && value[i] == 'n' ? '\n' : value[i];
  }
  return text;
}

GroupNamePtr NameGroup(std::string tenant, Labels labels) {
  const auto name = std::make_shared<GroupName>();
  name->label_text = LabelText(labels);
  name->agent = IdOf(tenant, labels);
  name->key.append(name->agent).append("\n").append(tenant).append("\n").append(name->label_text);

  // The job's labels are those that do not look generated. If none looks generated, the groups are
  // hosts, and the job's only label is `job`.
  name->probation = 0s;
  for (const auto& [label, value] : labels) {
    const std::optional<Duration> probation = ProbationOf(label, value);
    if (probation != 0s && name->probation) name->probation = probation;
  }
  for (const auto& [label, value] : labels) {
    if (name->probation != 0s && ProbationOf(label, value) == 0s) name->job_labels[label] = value;
  }
  const std::string& job = labels.at("job");
  name->job_labels["job"] = OwnerOfPod(job).empty() ? std::string_view(job) : OwnerOfPod(job);
  if (name->job_labels != labels) name->job = IdOf(tenant, name->job_labels);
  if (name->job == name->agent) name->job.clear();

  name->tenant = std::move(tenant);
  name->labels = std::move(labels);
  return name;
}

}  // namespace heartwatch::push
