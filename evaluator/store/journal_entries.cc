#include "evaluator/store/journal_entries.h"

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "evaluator/store/database.h"
#include "evaluator/store/records.h"

namespace heartwatch {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;
using protozero::pbf_writer;

// The numbers of the fields of a row, and of a history. Every other message has its fields in a
// fixed order, numbered from 1.
enum EntryField : protozero::pbf_tag_type { kHistoryEntry = 1, kRecordEntry };
enum HistoryField : protozero::pbf_tag_type {
  kErasedField = 1,
  kKeepRunsField,
  kRunField,
  kLastOutputField,
  kLogField,
  kSidePingField,
};

void AddField(pbf_writer& message, protozero::pbf_tag_type number, int64_t value) {
  message.add_sint64(number, value);
}
void AddField(pbf_writer& message, protozero::pbf_tag_type number, std::string_view bytes) {
  message.add_bytes(number, bytes.empty() ? "" : bytes.data(), bytes.size());
}
void AddField(pbf_writer& message, protozero::pbf_tag_type number, std::optional<Time> time) {
  if (time) AddField(message, number, UnixMillis(*time));
}

void AddMessage(std::string& text, protozero::pbf_tag_type number, const auto&... fields) {
  pbf_writer outer(text);
  pbf_writer message(outer, number);
  protozero::pbf_tag_type field = 0;
  (AddField(message, ++field, fields), ...);
}

// The fields of a message that AddMessage wrote.
class Numbered {
 public:
  explicit Numbered(pbf_reader& outer) {
    if (outer.wire_type() != pbf_wire_type::length_delimited) throw protozero::exception();
    for (pbf_reader message = outer.get_message(); message.next();) {
      if (message.tag() >= values_.size()) throw protozero::invalid_tag_exception();
      SqlValue& value = values_[message.tag()];
      if (message.wire_type() == pbf_wire_type::varint) {
        value = message.get_sint64();
      } else if (message.wire_type() == pbf_wire_type::length_delimited) {
        const protozero::data_view bytes = message.get_view();
        value = std::string_view(bytes.data(), bytes.size());
      } else {
        throw protozero::unknown_pbf_wire_type_exception();
      }
    }
  }

  [[nodiscard]] int64_t Integer(size_t field) const { return std::get<int64_t>(values_[field]); }
  [[nodiscard]] std::string_view Bytes(size_t field) const {
    return std::get<std::string_view>(values_[field]);
  }
  [[nodiscard]] Time TimeIn(size_t field) const { return Time(Duration(Integer(field))); }
  [[nodiscard]] std::optional<Time> OptionalTime(size_t field) const {
    return values_[field].index() == 0 ? std::nullopt : std::optional(TimeIn(field));
  }

 private:
  std::array<SqlValue, 7> values_;
};

void ForEachMessage(std::string_view text, auto visit) {
  try {
    for (pbf_reader reader(text.data(), text.size()); reader.next();) {
      const protozero::pbf_tag_type number = reader.tag();
      visit(number, Numbered(reader));
    }
  } catch (const protozero::exception&) {
    throw Unusable("damaged: its journal cannot be read");
  } catch (const std::bad_variant_access&) {
    throw Unusable("damaged: an entry of its journal lacks a field");
  }
}

}  // namespace

void AppendHistoryEntry(std::string& row, std::string_view agent, std::string_view history) {
  AddMessage(row, kHistoryEntry, agent, history);
}

void AppendRecordEntry(std::string& row, const AgentRecord& record) {
  const auto& [slot, heard_at, last_success, progress_at] = record.times;
  AddMessage(row, kRecordEntry, slot, heard_at, last_success, progress_at, record.json);
}

void ReadEntries(std::string_view row,
                 absl::FunctionRef<void(std::string_view agent, std::string_view history)> history,
                 absl::FunctionRef<void(AgentRecord)> record) {
  ForEachMessage(row, [&](protozero::pbf_tag_type number, const Numbered& entry) {
    if (number == kHistoryEntry) return history(entry.Bytes(1), entry.Bytes(2));
    const auto slot = static_cast<Slot>(entry.Integer(1));
    record({{slot, entry.OptionalTime(2), entry.OptionalTime(3), entry.TimeIn(4)},
            std::string(entry.Bytes(5))});
  });
}

// A run says whether its output is also the agent's last, which is then not written again.
std::string EncodeHistory(const LogbookRow& row, std::span<const StoredOutput> outputs) {
  std::string history;
  history.reserve(256);
  if (row.erased) AddMessage(history, kErasedField, 1);
  AddMessage(history, kKeepRunsField, row.keep_runs);
  bool has_last_output = !row.last_output;
  for (size_t i = 0; i < row.runs.size(); ++i) {
    const auto& [number, at, run, output] = row.runs[i];
    const bool is_last = output == row.last_output && !output->empty();
    has_last_output |= is_last;
    AddMessage(history, kRunField, number, at, Encode(run), outputs[i].id, outputs[i].bytes,
               is_last);
  }
  if (!has_last_output) AddMessage(history, kLastOutputField, *row.last_output);
  for (const RunLog& log : row.logs)
    AddMessage(history, kLogField, log.report, log.run_id, log.late, log.text);
  for (const SidePing& ping : row.side_pings)
    AddMessage(history, kSidePingField, ping.number, ping.at, Encode(ping), ping.body);
  return history;
}

NewHistory DecodeHistory(std::string agent, std::string_view history) {
  NewHistory row;
  ForEachMessage(history, [&](protozero::pbf_tag_type number, const Numbered& field) {
    if (number == kErasedField) row.erased = true;
    if (number == kKeepRunsField) row.keep_runs = field.Integer(1);
    if (number == kRunField) {
      row.runs.push_back({field.Integer(1), field.TimeIn(2), Decode<EndedRun>(field.Bytes(3)), {}});
      row.outputs.push_back({field.Integer(4), field.Integer(5)});
      if (field.Integer(6) != 0) row.last_output_id = field.Integer(4);
    }
    if (number == kLastOutputField) {
      row.last_output = std::make_shared<const std::string>(field.Bytes(1));
      row.last_output_id = 0;
    }
    if (number == kLogField) {
      row.logs.push_back({field.Integer(1), std::string(field.Bytes(2)), field.Integer(3) != 0,
                          std::string(field.Bytes(4))});
    }
    if (number == kSidePingField) {
      SidePing& ping = row.side_pings.emplace_back(Decode<SidePing>(field.Bytes(3)));
      ping.number = field.Integer(1);
      ping.at = field.TimeIn(2);
      ping.body = field.Bytes(4);
    }
  });
  row.agent = std::move(agent);
  if (row.last_output_id != 0) row.last_output = nullptr;
  return row;
}

}  // namespace heartwatch
