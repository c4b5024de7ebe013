/* write-reference man|bash|zsh|fish: prints the manual page or completions, for the build. */
#include "cli/commands.h"

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*write)(struct text *out);
	} forms[] = { { "man", manual_write },
		      { "bash", completions_write_bash },
		      { "zsh", completions_write_zsh },
		      { "fish", completions_write_fish } };
	struct output out = { 0 };
	bool is_known;

	for (size_t i = 0; argc == 2 && i < COUNT_OF(forms); i++)
		if (strcmp(argv[1], forms[i].name) == 0)
			forms[i].write(&out.text);
	is_known = out.text.count;
	output_flush(&out);
	text_clear(&out.text);
	return out.failure || !is_known;
}
