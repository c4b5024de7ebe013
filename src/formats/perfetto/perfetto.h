/* Perfetto's protobuf traces: their ftrace events and their list of processes. */
#pragma once

#include "formats/format.h"

extern const struct format perfetto_format;
