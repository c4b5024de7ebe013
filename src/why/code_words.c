/* Stacks in words. Each starts where the tracer's and the scheduler's own frames end. */
#include "output/actor_text.h"
#include "why/code.h"

/* Of the kernel's frames, and again of the program's. */
#define FRAMES_SHOWN 6

static struct stacks *stacks_of(const struct model *model)
{
	return model_info(model)->stacks;
}

static const char *function_of(const struct model *model, stack_id stack)
{
	return model_name(model, stacks_function(stacks_of(model), stack));
}

static stack_id caller_of(const struct model *model, stack_id stack)
{
	return stacks_frame(stacks_of(model), stack)->caller;
}

static bool is_in_kernel(const struct model *model, stack_id stack)
{
	return stacks_is_in_kernel(stacks_of(model), stack);
}

static stack_id trimmed(const struct model *model, stack_id stack)
{
	static const char *const tracing[] = { "trace_", "traceiter", "__schedule", "probe_wakeup",
					       NULL };

	while (stack && is_in_kernel(model, stack) &&
	       (span_has_any(span_of(function_of(model, stack)), tracing) ||
		strcmp(function_of(model, stack), "schedule") == 0))
		stack = caller_of(model, stack);
	return stack;
}

static void add_function(struct function_list *functions, const char *name)
{
	foreach (known, functions)
		if (*known == name)
			return;
	if (name)
		ARRAY_PUSH(functions, name);
}

void code_list_functions(const struct code *code, const struct model *model,
			 struct function_list *functions)
{
	const stack_id stacks[] = { code->last, code->stuck, code->culprit, code->of_tracer };

	add_function(functions, model_name(model, code->section));
	for (size_t i = 0; i < COUNT_OF(stacks); i++)
		for (stack_id at = trimmed(model, stacks[i]); at; at = caller_of(model, at))
			add_function(functions, function_of(model, at));
	add_function(functions, model_name(model, code->callback));
}

/* A static program has its C library within it, and that has no lines. */
static stack_id own_frame_of(const struct model *model, stack_id stack)
{
	stack_id without_line = STACK_NONE;

	for (; stack; stack = caller_of(model, stack)) {
		if (is_in_kernel(model, stack) || stacks_is_uninformative(stacks_of(model), stack))
			continue;
		struct span name = span_of(function_of(model, stack));
		if (span_starts(name, "__") || span_starts(name, "std::") ||
		    span_starts(name, "pthread_"))
			continue;
		if (stacks_source(stacks_of(model), stack))
			return without_line && stacks_frame(stacks_of(model), without_line)
							       ->module !=
						       stacks_frame(stacks_of(model), stack)
							       ->module ?
				       without_line :
				       stack;
		without_line = without_line ?: stack;
	}
	return without_line;
}

/* `inner` is a system call or a kernel function, or NULL. */
static const char *place_of(const struct model *model, const char *inner, stack_id stack)
{
	stack_id own = own_frame_of(model, stack);
	const char *source = own ? model_name(model, stacks_source(stacks_of(model), own)) : NULL;

	if (!own || (inner && strcmp(inner, function_of(model, own)) == 0))
		return inner;
	return label_printf(model, "%s%s%s%s%s%s", inner ?: "", inner ? ", called from " : "",
			    function_of(model, own), source ? " (" : "", source ?: "",
			    source ? ")" : "");
}

const char *code_place_of_sleep(const struct model *model, stack_id stack, name_id call)
{
	const char *inner = model_name(model, call);

	/* The sentence says that it is a lock, which tells more. */
	return place_of(model, inner && strcmp(inner, "futex") != 0 ? inner : NULL, stack);
}

const char *code_place_of_culprit(const struct model *model, const struct code *code)
{
	const char *inner =
		code->culprit && !code->culprit_slept && is_in_kernel(model, code->culprit) ?
			function_of(model, code->culprit) :
			NULL;

	if (code->callback)
		return is_digit(*model_name(model, code->callback)) ?
			       NULL :
			       model_name(model, code->callback);
	return place_of(model, inner && !is_digit(*inner) ? inner : NULL, code->culprit);
}

void code_add_stack(struct text *out, const struct model *model, stack_id stack)
{
	static const char *const glue[] = { "entry_SYSCALL",
					    "do_syscall_64",
					    "x64_sys_call",
					    "el0_svc",
					    "el0t_64_sync",
					    "invoke_syscall",
					    NULL };
	size_t shown[2] = { 0 };
	const char *separator = "";

	for (stack = trimmed(model, stack); stack; stack = caller_of(model, stack)) {
		size_t *count = &shown[is_in_kernel(model, stack)];

		if ((is_in_kernel(model, stack) &&
		     span_has_any(span_of(function_of(model, stack)), glue)) ||
		    ++*count > FRAMES_SHOWN + 1)
			continue;
		text_printf(out, "%s%s", separator,
			    *count > FRAMES_SHOWN ? "..." : function_of(model, stack));
		separator = " < ";
		/* Frame pointers lead astray from there on. */
		if (strcmp(function_of(model, stack), "main") == 0)
			return;
	}
}

const char *code_section_words(const struct code *code)
{
	return code->section_kind == KIND_IRQS_OFF    ? "interrupts" :
	       code->section_kind == KIND_PREEMPT_OFF ? "preemption" :
							"interrupts or preemption";
}
