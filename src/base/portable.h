// For headers in the C that CUDA, OpenCL and the host all compile. The build hands GPUs what is inside their
// namespace as text, and codegen/dialects.h then defines these words.
#pragma once

#include "base/types.h"

#define FUNCTION inline
#define GLOBAL
#define IN_SHARED
#define SCRATCH
