#include "http/stream.h"

#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "util/alloc.h"

#define BLOCK_SIZE 16384

struct stream {
	struct http_stream source;
	struct watched *watched;
};

static atomic_uint open_streams;

/* The library would notice only when a write fails. */
static bool has_hung_up(int fd)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLRDHUP }, 1, 0) > 0;
}

static ssize_t read_stream(void *context, uint64_t position UNUSED, char *buffer, size_t size)
{
	struct stream *stream = context;
	ssize_t length = stream->source.read(stream->source.context, buffer, size);

	if (length > 0)
		return length;
	if (length < 0 || has_hung_up(stream->watched->fd) ||
	    !watch_park(stream->watched, clock_now() + HTTP_STREAM_POLL_MS))
		return MHD_CONTENT_READER_END_OF_STREAM;
	return 0;
}

static void close_stream(void *context)
{
	struct stream *stream = context;

	atomic_fetch_sub(&open_streams, 1);
	if (stream->source.release)
		stream->source.release(stream->source.context);
	free(stream);
}

struct MHD_Response *stream_open(struct http_stream *source, struct watched *watched)
{
	if (atomic_fetch_add(&open_streams, 1) >= HTTP_MAX_STREAMS) {
		atomic_fetch_sub(&open_streams, 1);
		return NULL;
	}

	struct stream *stream = xcalloc(1, sizeof(*stream));

	*stream = (struct stream){ *source, watched };
	*source = (struct http_stream){ 0 };

	struct MHD_Response *response = MHD_create_response_from_callback(
		MHD_SIZE_UNKNOWN, BLOCK_SIZE, read_stream, stream, close_stream);

	if (!response)
		abort(); /* out of memory, as in util/alloc.h */
	return response;
}
