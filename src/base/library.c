#include "base/library.h"

#include <dlfcn.h>
#include <pthread.h>

static bool find_functions(void *library, const char *const *names, void **functions)
{
	size_t count = 0;

	while (library && names[count])
		count++;
	/* The first pointer is set last, so it shows that all of them were found. */
	while (count && (functions[count - 1] = dlsym(library, names[count - 1])))
		count--;
	return functions[0];
}

bool library_load(const char *file, const char *const *names, void *pointers, struct error *err)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	void **functions = pointers;

	pthread_mutex_lock(&lock);
	bool ok = functions[0] || find_functions(dlopen(file, RTLD_NOW), names, functions) ||
		  error_set(err, "needs the library %s: %s", file, dlerror());
	pthread_mutex_unlock(&lock);
	return ok;
}
