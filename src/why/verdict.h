/* A diagnosis in words. Nothing here is escaped yet. */
#pragma once

#include "output/actor_text.h"
#include "why/diagnosis.h"

enum why_mode { ASK_WORST, ASK_AT, ASK_PATH };

/* One sentence. */
void verdict_write(struct text *out, const struct model *model, const struct diagnosis *diagnosis,
		   enum why_mode mode);
/* What the finding's thread did, such as "waited on CPU 2 behind blocker (194), RT 50". */
void verdict_describe(struct text *out, const struct model *model, const struct finding *finding);
