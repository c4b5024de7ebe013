/* Answers the calls of viewer/src/server-source.ts. */
#pragma once

#include "chart/server.h"

/* The owner is a struct viewer. */
void page_api_handle(void *owner, const char *path, const struct call *call, struct reply *reply);
