/* Completions for bash, zsh and fish. */
#include "cli/commands.h"

/* With spaces between. False if its value is no choice among words. */
static bool add_choices(struct text *out, const char *before, const struct option *option,
			const char *after)
{
	const char *choices = option->choices ? option->choices : option->argument;

	if (!choices || !strchr(choices, '|'))
		return false;
	text_add(out, before);
	for (; *choices; choices++)
		text_add_char(out, (char)(*choices == '|' ? ' ' : *choices));
	text_add(out, after);
	return true;
}

static bool takes_file(const struct option *option)
{
	return option->argument && word_is_among(option->argument, "FILE TRACE DIR");
}

/* Its first clause, with nothing that a shell would read. */
static void add_brief(struct text *out, const char *before, const char *words, const char *after)
{
	text_add(out, before);
	for (const char *at = words; *at && !strchr(":;(", *at) && strncmp(at, ", such as", 9) != 0;
	     at++)
		if (!strchr("'\"\\[]$`", *at))
			text_add_char(out, *at);
	text_add(out, after);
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
		add_choices(out, "", option, "");
		text_add(out, "' ;;\n");
	}
	text_printf(out, "\t*) case ${command:-%s}:$current in\n", commands[0]->name);
	for (const struct command *const *command = commands; *command; command++) {
		text_printf(out, "\t\t%s:-*) words='", (*command)->name);
		for (const struct option *option = NULL;
		     (option = option_next((*command)->option_sets, option));)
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
	text_printf(out, "\t\t'*--%s%s", option->name, option->argument ? "=" : "");
	add_brief(out, "[", option->help, "]");
	if (!add_choices(out, ":value:(", option, ")") && option->argument)
		text_add(out, takes_file(option) ? ":file:_files" : ":value: ");
	text_add(out, "' \\\n");
}

void completions_write_zsh(struct text *out)
{
	text_add(out, "#compdef whylate\n\nlocal -a known=(\n");
	for (const struct command *const *command = commands; *command; command++) {
		text_printf(out, "\t'%s", (*command)->name);
		add_brief(out, ":", (*command)->answers, "'\n");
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
		for (const struct option *option = NULL;
		     (option = option_next((*command)->option_sets, option));)
			add_zsh_option(out, option);
		text_add(out, "\t\t'*:trace:_files' ;;\n");
	}
	text_add(out, "esac\n");
}

static void add_fish_option(struct text *out, const struct command *command,
			    const struct option *option)
{
	text_printf(out, "complete -c whylate -n '%s__fish_seen_subcommand_from %s' -l %s",
		    command == commands[0] ? "__whylate_has_no_command; or " : "", command->name,
		    option->name);
	if (!add_choices(out, " -x -a '", option, "'") && option->argument)
		text_add(out, takes_file(option) ? " -r" : " -x");
	add_brief(out, " -d '", option->help, "'\n");
}

void completions_write_fish(struct text *out)
{
	text_add(out, "function __whylate_has_no_command\n\tnot __fish_seen_subcommand_from ");
	add_commands(out, " ");
	text_add(out, "\nend\n");
	for (const struct command *const *command = commands; *command; command++) {
		text_printf(out, "complete -c whylate -n __whylate_has_no_command -a %s",
			    (*command)->name);
		add_brief(out, " -d '", (*command)->answers, "'\n");
		for (const struct option *option = NULL;
		     (option = option_next((*command)->option_sets, option));)
			add_fish_option(out, *command, option);
	}
}
