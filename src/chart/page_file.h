#pragma once

#include "base/replacement.h"
#include "chart/page_json.h"

/* The page with its data in it. It leaves the model unfit for further questions of the chart. */
bool view_write_file(struct viewer *viewer, struct replacement *file, struct error *err);
