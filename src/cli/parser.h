/* From the words of the command line to a request. */
#pragma once

#include "cli/request.h"

/* The request points into `argv`. Clear it whether or not this succeeds. */
bool request_parse(struct request *request, int argc, char **argv, struct error *err);
void request_clear(struct request *request);
