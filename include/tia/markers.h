/* Tells tia about dependencies that it cannot see in the code.
 *
 * Each marker but TIA_KEEP is a statement for any function body, in C or C++,
 * and concerns every test that reaches the function. Markers generate no code
 * and need neither Clang nor tia, so this header may be copied into a project.
 *
 * Paths are string literals, relative to the project's root. In a glob, a
 * double star crosses folders; a single star and a question mark do not.
 */
#ifndef TIA_MARKERS_H
#define TIA_MARKERS_H

/* The function uses this function or variable without naming it, for example
 * through dlsym. The name covers all overloads and template instances. */
#define TIA_DEPENDS_ON(...) TIA_MARKER_("symbol:" TIA_TEXT_(__VA_ARGS__))

/* The function reads this file, or starts or loads this binary. */
#define TIA_DEPENDS_ON_FILE(path) TIA_MARKER_("file:" path)

/* The same, for every file that matches now or later. */
#define TIA_DEPENDS_ON_GLOB(glob) TIA_MARKER_("glob:" glob)

/* The function wires the application together, so changes behind it do not
 * select the tests in front of it. This can hide a failure. */
#define TIA_COMPOSITION_ROOT() TIA_MARKER_("root:")

/* Written before a function, a variable or a type: `tia dead-code` takes it for
 * a root. tia looks for this very word, so do not wrap it in another macro. */
#define TIA_KEEP

#define TIA_TEXT_(...) #__VA_ARGS__
#ifdef __cplusplus
#define TIA_MARKER_(text) static_cast<void>(sizeof("tia-marker:" text))
#else
#define TIA_MARKER_(text) ((void)sizeof("tia-marker:" text))
#endif

#endif
