/* record --until: the flight recorder. */
#pragma once

#include "cli/recording.h"

enum status record_watch(struct recording *recording, struct error *err);
