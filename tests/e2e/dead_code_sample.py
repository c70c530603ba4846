"""The projects that the tests of the dead-code reports share."""

SAMPLE = """link: libcore.a = src/old.cpp src/parse.cpp util/text.cpp
link: app = main.cpp libcore.a
link: check = tests/check.cpp libcore.a
--- src/old.cpp
namespace old {
struct Cache {
  void clear() {}
};
void flush() {}
}
--- src/parse.cpp
namespace parse {
int digit() { return 0; }
int number() { return digit(); }
int pong(int n);
int ping(int n) {
  // </script><img src=x onerror="document.title='markup'"><!--
  return pong(n);
}
int pong(int n) {
  return ping(n);
}
}
--- util/text.cpp
int trim(const char *) { return 0; }
int probe() { return 0; }
int width() { return 0; }
--- main.cpp
namespace parse { int number(); }
int width();
int main() { return parse::number() + width(); }
--- tests/check.cpp
#include <stddef.h>
int probe();
int main() { return probe(); }
"""

# Its parts mean something in HTML, in Markdown, in a URI or in a CI log.
ODD_FILE = "<b>@a *%|[x](y) ##[error].h"
ODD_NAME = "pick(Box<int> (&)[2], int *, int *)"
ODD = f"""link: app = main.cpp
--- {ODD_FILE}
template <class> struct Box {{}};
inline void pick(Box<int> (&)[2], int *, int *) {{}}
--- main.cpp
#include "{ODD_FILE}"
int main() {{ return sizeof(Box<int>); }}
"""
