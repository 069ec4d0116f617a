#pragma once

#include <gtest/gtest.h>

#include <string>

#include "evaluator/store/store.h"
#include "tests/unit/support/values.h"

namespace heartwatch {

// The URL of a real database with no store in it. The first call starts the server.
std::string EmptyPostgres();

// Statements in the dialect of the store's engine.
void Tamper(const std::string& address, const std::string& sql);

int64_t CountRows(const std::string& address, std::string_view table);

// A new store, on each engine in turn.
class OnEachEngine : public testing::TestWithParam<std::string> {
 public:
  static auto Engines() { return testing::Values("sqlite", "postgresql"); }
  static std::string NameOf(const testing::TestParamInfo<std::string>& info) { return info.param; }

 protected:
  Scratch scratch_;
  std::string address_ = GetParam() == "sqlite" ? scratch_.Path("store") : EmptyPostgres();
  std::unique_ptr<Store> store_ = Must(Store::Open(address_));
};

}  // namespace heartwatch
