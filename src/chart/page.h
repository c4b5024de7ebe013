/* The viewer, built into the program by tools/embed_page.py. A file's data goes between the two. */
#pragma once

extern const char page_head[];
extern const char page_tail[];
