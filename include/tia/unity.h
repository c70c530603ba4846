/* Lets tia run single cases of a Unity program whose `main` is written by hand.
 * Compile the tests with `-include tia/unity.h`.
 *
 * Unity's own RUN_TEST has no filter, but gives way to one that is already
 * defined. This one does the same as Unity's, unless TIA_UNITY_CASE names
 * another case. It calls nothing in the C library, which tests may replace.
 */
#if !defined(TIA_UNITY_H) && !defined(__ASSEMBLER__)
#define TIA_UNITY_H
#pragma GCC system_header

extern char **tia_environ __asm__("environ");

/* The rest of text, or null unless it begins with start. */
static __inline__ char *tia_unity_after(char *text, const char *start) {
  for (; *start; ++text, ++start)
    if (*text != *start)
      return 0;
  return text;
}

typedef void tia_unity_runner(void (*)(void), const char *, int);

/* Since 2.5, Unity leaves out its runner if RUN_TEST is defined: its header
 * then sets UNITY_SKIP_DEFAULT_RUNNER. This takes that back at a name which
 * comes between the header's choice and the runner's definition. */
#ifdef __cplusplus
extern "C" tia_unity_runner UnityDefaultTestRun;
#else
tia_unity_runner UnityDefaultTestRun;
#endif
#pragma push_macro("UNITY_SKIP_DEFAULT_RUNNER")
#define UnityPrintMask                                                         \
  _Pragma("pop_macro(\"UNITY_SKIP_DEFAULT_RUNNER\")")                          \
      _Pragma("push_macro(\"UNITY_SKIP_DEFAULT_RUNNER\")") UnityPrintMask

/* The plugin knows this name, also in C++. */
static __inline__ void tia_unity_run(tia_unity_runner *run, void (*body)(void),
                                     const char *name,
                                     int line) __asm__("tia_unity_run");

static __inline__ void tia_unity_run(tia_unity_runner *run, void (*body)(void),
                                     const char *name, int line) {
  char **setting, *only = 0, *rest;
  for (setting = tia_environ; setting && *setting && !only; ++setting)
    only = tia_unity_after(*setting, "TIA_UNITY_CASE=");
  if (!only || !*only) {
    run(body, name, line);
  } else if ((rest = tia_unity_after(only, name)) && !*rest) {
    /* The cases and the programs that this one runs must see no filter. */
    *only = '\0';
    run(body, name, line);
    *only = *name;
  }
}

#define RUN_TEST(...) TIA_RUN_TEST_(__VA_ARGS__, __LINE__, 0)
#define TIA_RUN_TEST_(body, line, ...)                                         \
  tia_unity_run(UnityDefaultTestRun, body, #body, line)

#endif
