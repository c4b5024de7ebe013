/*
 * A shared library that is loaded when it is first needed. libarchive and libmicrohttpd bring
 * twenty others with them, and loading those takes longer than answering about a small trace.
 */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* Defines `name`, with a pointer to each function that EACH(X) lists, and `name_load(err)`. */
#if IS_STATIC
#define LAZY_LIBRARY(name, file, EACH)             \
	static const struct {                      \
		EACH(LIBRARY_POINTER)              \
	}(name) = { EACH(LIBRARY_ADDRESS) };       \
	static bool name##_load(struct error *err) \
	{                                          \
		(void)err;                         \
		return true;                       \
	}
#define LIBRARY_ADDRESS(function) function,
#else
#define LAZY_LIBRARY(name, file, EACH)                                          \
	static struct {                                                         \
		EACH(LIBRARY_POINTER)                                           \
	}(name);                                                                \
	static bool name##_load(struct error *err)                              \
	{                                                                       \
		static const char *const names[] = { EACH(LIBRARY_NAME) NULL }; \
		return library_load(file, names, &(name), err);                 \
	}
#endif
#define LIBRARY_POINTER(function) __typeof__(function) *(function);
#define LIBRARY_NAME(function) #function,

/* Fills in a pointer for each name, unless that has been done. Any thread may call it. */
bool library_load(const char *file, const char *const *names, void *pointers, struct error *err);
