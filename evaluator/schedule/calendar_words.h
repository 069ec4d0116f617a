#pragma once

#include <string>

#include "evaluator/schedule/calendar.h"

namespace heartwatch {

// Such as "every 15 minutes from 09:00 to 17:45 on Monday to Friday".
std::string CalendarInWords(const Calendar& calendar);

}  // namespace heartwatch
