#include "evaluator/store/tables.h"

#include <fmt/core.h>

#include "evaluator/base/text.h"

namespace heartwatch {

size_t Table::width() const { return Split(columns, ',').size(); }

std::string Table::Put(std::string_view source) const {
  const std::vector<std::string_view> names = Split(columns, ',');
  std::vector<std::string> updates;
  for (const std::string_view column : std::span(names).subspan(fixed)) {
    updates.push_back(fmt::format("{0} = excluded.{0}", Trim(column)));
  }
  return fmt::format("INSERT INTO {} ({}) {} ON CONFLICT ({}) DO UPDATE SET {}", name, columns,
                     source, key(), Join(updates, ", "));
}

}  // namespace heartwatch
