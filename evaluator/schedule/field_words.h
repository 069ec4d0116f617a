#pragma once

#include <string>

#include "evaluator/schedule/time_fields.h"

namespace heartwatch {

// Such as "every 15 minutes from 09:00 to 17:45 on Monday to Friday".
std::string FieldsInWords(const TimeFields& calendar);

// Such as "Monday to Friday". Sunday is the lowest bit.
std::string WeekdaysInWords(uint64_t weekdays);

// Such as "a, b and c".
std::string WithAnd(const std::vector<std::string>& items);

}  // namespace heartwatch
