// What kind of password one is, in words that do not give it away.
#pragma once

#include "audit/stock.h"

namespace quern::audit {

bool is_made_of_name(std::string_view password, const Account& account);
// Such as "a word and a year".
std::string kind_of(std::string_view password, const Account& account, const Stock& stock);

}  // namespace quern::audit
