/* Prints the manual page, for the build. */
#include "cli/help.h"

int main(void)
{
	struct output out = { 0 };

	manual_write(&out.text);
	output_flush(&out);
	text_clear(&out.text);
	return out.failure != 0;
}
