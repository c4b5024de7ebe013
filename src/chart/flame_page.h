/* The flame graph as one file, which viewer/src/flame-main.ts draws. */
#pragma once

#include "base/replacement.h"
#include "report/flame.h"

/* Built into the program by tools/embed_page.py. The data goes between the two. */
extern const char flame_head[];
extern const char flame_tail[];

/* A failure is left in the file. */
void flame_page_write(const struct flame *flame, const struct session *session,
		      struct replacement *file);
/* Its rows alone, as JSON that viewer/src/flame-tree.ts reads. */
void flame_write_rows(struct text *out, const struct flame *flame, const struct model *model);
