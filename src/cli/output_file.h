/* The file that -o names. */
#pragma once

#include "base/replacement.h"
#include "cli/session.h"

/* Refuses to replace the trace. */
bool output_file_open(struct session *session, struct replacement *file, struct error *err);
