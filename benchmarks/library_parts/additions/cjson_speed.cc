#include <benchmark/benchmark.h>

#include <string>

#include "cJSON.h"

static std::string document() {
  std::string text = "[";
  for (int id = 0; id < 50; id++) {
    text += R"({"name": "item", "tags": ["a", "b"], "id": )" + std::to_string(id) + "},";
  }
  return text + "null]";
}

static const std::string text = document();
static cJSON *const tree = cJSON_Parse(text.c_str());

static void Parse(benchmark::State &state) {
  for (auto _ : state) cJSON_Delete(cJSON_Parse(text.c_str()));
}

static void Print(benchmark::State &state) {
  for (auto _ : state) cJSON_free(cJSON_Print(tree));
}

static void Duplicate(benchmark::State &state) {
  for (auto _ : state) cJSON_Delete(cJSON_Duplicate(tree, true));
}

BENCHMARK(Parse);
BENCHMARK(Print);
BENCHMARK(Duplicate);
BENCHMARK_MAIN();
