/* Chooses an instance's events, and copies what the kernel says of them. */
#pragma once

#include "query/query.h"
#include "record/dat_header.h"

struct tracefs_instance;

/* As kernel_open(). */
bool kernel_formats_enable(struct tracefs_instance *instance, const struct globs *extra,
			   struct description *description, struct text *unknown,
			   struct error *err);
