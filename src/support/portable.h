// For headers in the C that CUDA, OpenCL and the host all compile. The build hands GPUs what is inside their
// namespace as text, and emit/dialects.h then defines these words.
#pragma once

#include "support/types.h"

#define FUNCTION inline
#define GLOBAL
#define SCRATCH
