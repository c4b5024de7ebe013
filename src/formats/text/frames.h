/* The lines of a stack, as ftrace, trace-cmd and perf script print them. */
#pragma once

#include "event/reader.h"

/* Perf's "ffffffffa7cd7cfe schedule+0x3e (vmlinux)", or ftrace's "=> schedule". */
bool line_is_frame(struct span line);
/* `is_user` is for ftrace, which says that only above the first line. */
struct stack_frame frame_parse(struct span line, bool is_user, const struct trace_info *info);
