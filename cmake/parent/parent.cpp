#include <quern/quern.h>

#include <cstdio>

int main() {
#if defined(__OPTIMIZE__) || __has_include("base/error.h")
  std::puts("quern's flags or its inner headers have reached its parent");
  return 1;
#endif
  const quern::Hash md5("md5");
  if (quern::find(md5, {md5.digest("fig")}, {.patterns = {"?l?{3}"}}).hits.at(0).text != "fig") return 1;
  try {
    quern::Hash("no hash");
  } catch (const quern::Error&) {
    return 0;
  }
  return 1;
}
