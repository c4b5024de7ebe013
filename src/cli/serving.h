/* Serves the timechart: prints its address, opens a browser, and waits for Ctrl-C. */
#pragma once

#include "chart/server.h"
#include "chart/viewer.h"

/* Prints the address and opens a browser. The page waits for its data until view_serve(). */
bool view_start_serving(struct viewer *viewer, struct server *server, bool with_browser,
			struct error *err);
/* Answers the page until a signal ends it; or with a failure, tells the page that and returns. */
void view_serve(struct viewer *viewer, const struct error *failure);
