#include "exporter/cluster/member.h"

#include <fmt/core.h>

#include "evaluator/base/crypto.h"
#include "evaluator/base/json.h"

namespace heartwatch {
namespace {

// The prefix keeps this signature apart from the key's other uses, such as acknowledgement links.
std::string SignatureOf(std::string_view text, const std::string& key) {
  return HmacSha256Hex(key, fmt::format("member {}", text));
}

}  // namespace

std::string ToText(const Member& member) {
  return Dump({{"id", member.id},
               {"url", member.url},
               {"sequence", member.sequence},
               {"post", Name(member.post)},
               {"term", member.term},
               {"remembers", member.remembers},
               {"hasTokens", member.has_tokens},
               {"config", member.config},
               {"selfBeats", member.self_beats},
               {"deaf", member.deaf},
               {"copiedAt", member.copied_at}});
}

std::optional<Member> ParseMember(std::string_view text) try {
  const Json json = Json::parse(text);
  return Member{json.at("id"),
                json.at("url"),
                json.at("sequence"),
                ParseName<Post>(json.at("post").get<std::string>()).value_or(Post::kFollower),
                json.at("term"),
                json.at("remembers"),
                json.at("hasTokens"),
                json.at("config"),
                json.at("selfBeats"),
                json.value("deaf", false),
                json.value("copiedAt", int64_t{0})};
} catch (const Json::exception&) {
  return std::nullopt;
}

std::string ToSignedText(const Member& member, const std::string& key) {
  const std::string text = ToText(member);
  return SignatureOf(text, key) + " " + text;
}

std::optional<Member> ParseSignedMember(std::string_view text, const std::string& key) {
  const size_t space = text.find(' ');
  if (key.empty() || space == std::string_view::npos) return std::nullopt;
  const std::string_view told = text.substr(space + 1);
  if (!EqualInConstantTime(text.substr(0, space), SignatureOf(told, key))) return std::nullopt;
  return ParseMember(told);
}

std::string UrlOfListener(const std::string& listen, const std::string& towards_database,
                          const std::string& host_name) {
  if (!listen.starts_with("0.0.0.0:") && !listen.starts_with("[::]:")) return "http://" + listen;
  const bool useful = !towards_database.empty() && !towards_database.starts_with("127.");
  return "http://" + (useful ? towards_database : host_name) + listen.substr(listen.rfind(':'));
}

}  // namespace heartwatch
