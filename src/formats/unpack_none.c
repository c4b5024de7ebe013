/* Stands in for unpack.c in a build without libarchive. */
#include "formats/detect.h"

bool unpack_source(struct input *input, struct source source, struct error *err)
{
	input->packed_size = source.size;
	if (!detect_format(&(struct input_file){ (char[]){ "" }, source }) &&
	    source_is_binary(&source))
		return error_set(err,
				 "is not an uncompressed trace, and unpacking needs libarchive, "
				 "which this whylate was built without");
	return input_add_file(input, "", source, err);
}

bool unpack_recognises(struct source source)
{
	return source_is_binary(&source);
}
