#include "util/buffer.h"

#include <stdlib.h>

FILE *buffer_open(struct buffer *buffer)
{
	buffer->stream = open_memstream(&buffer->text, &buffer->length);
	if (!buffer->stream)
		abort();
	return buffer->stream;
}

char *buffer_close(struct buffer *buffer)
{
	if (ferror(buffer->stream) || fclose(buffer->stream))
		abort();
	return buffer->text;
}
