#include "cli/completions.h"

#include "cli/commands.h"
#include "cli/lttng_options.h"

/* The command's option after this one, which is NULL at first; or NULL. */
static const struct option *next_option(const struct command *command, const struct option *option)
{
	if (option)
		option++;
	else
		option = command->option_sets == OPTIONS_LTTNG ? lttng_options : options;
	while (option->name && !(option->set & command->option_sets))
		option++;
	return option->name ? option : NULL;
}

/* With spaces between. False if its value is no choice among words. */
static bool add_choices(struct text *out, const struct option *option)
{
	const char *choices = option->choices ? option->choices : option->argument;

	if (!choices || !strchr(choices, '|'))
		return false;
	for (; *choices; choices++)
		text_add_char(out, (char)(*choices == '|' ? ' ' : *choices));
	return true;
}

static bool takes_file(const struct option *option)
{
	return option->argument && strcmp(option->argument, "FILE") == 0;
}

/* Its first clause, with nothing that a shell would read. */
static void add_brief(struct text *out, const char *words)
{
	for (const char *at = words; *at && !strchr(":;(", *at) && strncmp(at, ", such as", 9) != 0;
	     at++)
		if (!strchr("'\"\\[]$`", *at))
			text_add_char(out, *at);
}

static void add_commands(struct text *out, const char *between)
{
	for (const struct command *const *command = commands; *command; command++)
		text_printf(out, "%s%s", command == commands ? "" : between, (*command)->name);
}

void completions_write_bash(struct text *out)
{
	text_add(out,
		 "_whylate() {\n\tlocal word command= words=\n"
		 "\tlocal current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}\n"
		 "\tfor word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n\t\tcase $word "
		 "in\n\t\t--) return ;;\n\t\t");
	add_commands(out, " | ");
	text_add(out, ") command=${command:-$word} ;;\n\t\tesac\n\tdone\n\tcase $previous in\n");
	for (const struct option *option = options; option->name; option++) {
		if (!option->argument || takes_file(option))
			continue;
		text_printf(out, "\t--%s) compopt +o default 2>/dev/null; words='", option->name);
		add_choices(out, option);
		text_add(out, "' ;;\n");
	}
	text_printf(out, "\t*) case ${command:-%s}:$current in\n", commands[0]->name);
	for (const struct command *const *command = commands; *command; command++) {
		text_printf(out, "\t\t%s:-*) words='", (*command)->name);
		for (const struct option *option = NULL; (option = next_option(*command, option));)
			text_printf(out, "--%s ", option->name);
		text_add(out, "' ;;\n");
	}
	text_add(out, "\t\t*) [ -n \"$command\" ] || words='");
	add_commands(out, " ");
	text_add(out, "' ;;\n\t\tesac ;;\n\tesac\n"
		      "\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n}\n"
		      "complete -o default -F _whylate whylate\n");
}

static void add_zsh_option(struct text *out, const struct option *option)
{
	struct text choices = { 0 };

	text_printf(out, "\t\t'*--%s%s[", option->name, option->argument ? "=" : "");
	add_brief(out, option->help);
	text_add_char(out, ']');
	if (add_choices(&choices, option))
		text_printf(out, ":value:(%s)", text_string(&choices));
	else if (option->argument)
		text_add(out, takes_file(option) ? ":file:_files" : ":value: ");
	text_add(out, "' \\\n");
	text_clear(&choices);
}

void completions_write_zsh(struct text *out)
{
	text_add(out, "#compdef whylate\n\nlocal -a known=(\n");
	for (const struct command *const *command = commands; *command; command++) {
		text_printf(out, "\t'%s:", (*command)->name);
		add_brief(out, (*command)->answers);
		text_add(out, "'\n");
	}
	text_add(out, ")\nlocal command=${${(M)words[2,CURRENT-1]:#(");
	add_commands(out, "|");
	text_printf(out,
		    ")}[1]}\n[[ -n $command || $PREFIX == -* || $words[CURRENT-1] == -* ]] || "
		    "_describe command known\n"
		    "case ${command:-%s} in\n",
		    commands[0]->name);
	for (const struct command *const *command = commands; *command; command++) {
		text_printf(out, "%s)\n\t_arguments -S \\\n", (*command)->name);
		for (const struct option *option = NULL; (option = next_option(*command, option));)
			add_zsh_option(out, option);
		text_add(out, "\t\t'*:trace:_files' ;;\n");
	}
	text_add(out, "esac\n");
}

void completions_write_fish(struct text *out)
{
	struct text choices = { 0 };

	text_add(out, "function __whylate_has_no_command\n\tnot __fish_seen_subcommand_from ");
	add_commands(out, " ");
	text_add(out, "\nend\n");
	for (const struct command *const *command = commands; *command; command++) {
		text_printf(out, "complete -c whylate -n __whylate_has_no_command -a %s -d '",
			    (*command)->name);
		add_brief(out, (*command)->answers);
		text_add(out, "'\n");
		for (const struct option *option = NULL; (option = next_option(*command, option));
		     choices.count = 0) {
			text_printf(
				out,
				"complete -c whylate -n '%s__fish_seen_subcommand_from %s' -l %s",
				command == commands ? "__whylate_has_no_command; or " : "",
				(*command)->name, option->name);
			if (add_choices(&choices, option))
				text_printf(out, " -x -a '%s'", text_string(&choices));
			else if (option->argument)
				text_add(out, takes_file(option) ? " -r" : " -x");
			text_add(out, " -d '");
			add_brief(out, option->help);
			text_add(out, "'\n");
		}
	}
	text_clear(&choices);
}
