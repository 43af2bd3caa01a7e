// Debian's libasmjit.a is compiled for programs, and reaches `stderr` in a way that a shared library cannot. So the
// linker's --wrap sends it to this copy.
#include <cstdio>

extern "C" {
extern FILE* __real_stderr;
FILE* __wrap_stderr = __real_stderr;
}
