// Pushes with prometheus-cpp. Its arguments are the port and the password.

#include <prometheus/gateway.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>

int main(int /*count*/, char** arguments) {
  const auto registry = std::make_shared<prometheus::Registry>();
  prometheus::BuildGauge().Name("cpp_rows").Register(*registry).Add({{"table", "a"}}).Set(7);
  prometheus::Gateway kept("127.0.0.1", arguments[1], "cpp", {{"instance", "a"}}, "job",
                           arguments[2]);
  prometheus::Gateway gone("127.0.0.1", arguments[1], "gone", {}, "job", arguments[2]);
  kept.RegisterCollectable(registry);
  gone.RegisterCollectable(registry);
  return kept.Push() == 200 && gone.PushAdd() == 200 && gone.Delete() == 202 ? 0 : 1;
}
