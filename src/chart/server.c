#include "chart/server.h"

#include "base/library.h"

#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>
#include <pthread.h>
#include <stdio.h>
#include <strings.h>
#include <sys/random.h>
#include <unistd.h>

#define SECRET_BYTES 16
#define CONNECTION_LIMIT 64
#define IDLE_SECONDS 300

/* clang-format off */
#define EACH_FUNCTION(X) \
	X(MHD_add_response_header) \
	X(MHD_create_response_from_buffer) \
	X(MHD_create_response_from_pipe) \
	X(MHD_destroy_response) \
	X(MHD_lookup_connection_value) \
	X(MHD_queue_response) \
	X(MHD_start_daemon) \
	X(MHD_stop_daemon)
/* clang-format on */
LAZY_LIBRARY(lib, "libmicrohttpd.so.12", EACH_FUNCTION)

struct secret {
	char address[96];
	const char *path; /* within that: the secret between slashes */
};

struct server {
	int listener; /* until the daemon owns it */
	struct MHD_Daemon *daemon;
	struct secret token;
	struct secret ticket;
	bool ticket_is_used;
	pthread_mutex_t lock;
	server_handler *handler;
	void *owner;
};

static bool make_secret(struct secret *secret, unsigned port)
{
	uint8_t bytes[SECRET_BYTES];
	char *at = secret->address + sprintf(secret->address, "http://127.0.0.1:%u/", port);

	if (getrandom(bytes, sizeof(bytes), 0) != (ssize_t)sizeof(bytes))
		return false;
	secret->path = at - 1;
	for (size_t i = 0; i < sizeof(bytes); i++)
		at += sprintf(at, "%02x", bytes[i]);
	*at = '/';
	return true;
}

/* Takes as long wherever the first difference is. */
static bool take_secret(const struct secret *secret, const char **path)
{
	size_t length = strlen(secret->path);
	unsigned difference = 0;

	if (strlen(*path) < length)
		return false;
	for (size_t i = 0; i < length; i++)
		difference |= (unsigned char)((*path)[i] ^ secret->path[i]);
	*path += difference ? 0 : length;
	return !difference;
}

/* With any port, as a tunnel may have another. */
static bool is_loopback_host(const char *host)
{
	static const char *const names[] = { "127.0.0.1", "localhost", "[::1]" };

	for (size_t i = 0; host && i < COUNT_OF(names); i++) {
		const char *port = host + strlen(names[i]);

		if (strncasecmp(host, names[i], strlen(names[i])) == 0 &&
		    (!*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")])))
			return true;
	}
	return false;
}

static enum MHD_Result send_reply(struct call *call, unsigned status, const char *location)
{
	struct MHD_Response *response =
		call->pipe ? lib.MHD_create_response_from_pipe(call->pipe) :
			     lib.MHD_create_response_from_buffer(call->body.count, call->body.items,
								 MHD_RESPMEM_MUST_FREE);

	if (!response)
		return MHD_NO;
	lib.MHD_add_response_header(response, "Content-Type", call->type);
	lib.MHD_add_response_header(response, "Cache-Control", "no-store");
	lib.MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
	lib.MHD_add_response_header(response, "Referrer-Policy", "no-referrer");
	lib.MHD_add_response_header(response, "Content-Security-Policy", "frame-ancestors 'self'");
	if (location)
		lib.MHD_add_response_header(response, "Location", location);
	enum MHD_Result result = lib.MHD_queue_response(call->connection, status, response);
	lib.MHD_destroy_response(response);
	return result;
}

/* In place of whatever the handler has written. */
static enum MHD_Result send_words(struct call *call, unsigned status, const char *words,
				  const char *location)
{
	call->type = "text/plain; charset=utf-8";
	call->body.count = 0;
	text_printf(&call->body, "%s\n", words);
	return send_reply(call, status, location);
}

static enum MHD_Result answer(struct server *server, struct call *call)
{
	if (!server->ticket_is_used && take_secret(&server->ticket, &call->path)) {
		server->ticket_is_used = true;
		return send_words(call, MHD_HTTP_SEE_OTHER, "", server->token.path);
	}
	if (!take_secret(&server->token, &call->path))
		return send_words(call, MHD_HTTP_FORBIDDEN,
				  "Use the whole address that whylate view printed.", NULL);
	server->handler(call);
	if (error_is_set(&call->failure))
		return send_words(call, MHD_HTTP_BAD_REQUEST, call->failure.text, NULL);
	if (!call->type)
		return send_words(call, MHD_HTTP_NOT_FOUND, "There is no such page.", NULL);
	return send_reply(call, MHD_HTTP_OK, NULL);
}

static enum MHD_Result take_call(void *owner, struct MHD_Connection *connection, const char *path,
				 const char *method, const char *version, const char *upload,
				 size_t *upload_size, void **progress)
{
	struct server *server = owner;
	struct call call = { connection, path, server->owner };

	(void)version;
	(void)upload;
	if (!is_loopback_host(lib.MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host")))
		return send_words(&call, MHD_HTTP_FORBIDDEN, "Only 127.0.0.1 is served.", NULL);
	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0)
		return send_words(&call, MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET is served.", NULL);
	/* A reply to the first call would close the connection. */
	if (!*progress || *upload_size) {
		*progress = server;
		*upload_size = 0;
		return MHD_YES;
	}
	pthread_mutex_lock(&server->lock);
	enum MHD_Result result = answer(server, &call);
	pthread_mutex_unlock(&server->lock);
	return result;
}

static bool listen_on(struct server *server, unsigned port)
{
	struct sockaddr_in address = { AF_INET, htons((uint16_t)port), { htonl(INADDR_LOOPBACK) } };
	socklen_t size = sizeof(address);

	server->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	return server->listener >= 0 &&
	       setsockopt(server->listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ==
		       0 &&
	       bind(server->listener, (struct sockaddr *)&address, size) == 0 &&
	       listen(server->listener, CONNECTION_LIMIT) == 0 &&
	       getsockname(server->listener, (struct sockaddr *)&address, &size) == 0 &&
	       make_secret(&server->token, ntohs(address.sin_port)) &&
	       make_secret(&server->ticket, ntohs(address.sin_port));
}

struct server *server_open(unsigned port, struct error *err)
{
	struct server *server = NEW(struct server);

	pthread_mutex_init(&server->lock, NULL);
	if (listen_on(server, port))
		return server;
	error_set(err, "cannot listen on port %u of 127.0.0.1: %s%s", port, strerror(errno),
		  port ? "; choose another --port, or leave it out for a free one" : "");
	server_close(server);
	return NULL;
}

bool server_start(struct server *server, server_handler *handler, void *owner, struct error *err)
{
	if (!lib_load(err))
		return error_set(err, "the server %s; write a file with -o instead", err->text);
	server->handler = handler;
	server->owner = owner;
	server->daemon = lib.MHD_start_daemon(
		MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL,
		NULL, take_call, server, MHD_OPTION_LISTEN_SOCKET, server->listener,
		MHD_OPTION_CONNECTION_LIMIT, CONNECTION_LIMIT, MHD_OPTION_CONNECTION_TIMEOUT,
		IDLE_SECONDS, MHD_OPTION_END);
	server->listener = -1;
	return server->daemon || error_set(err, "cannot start the server: %s", strerror(errno));
}

void server_close(struct server *server)
{
	if (!server)
		return;
	if (server->daemon)
		lib.MHD_stop_daemon(server->daemon);
	if (server->listener >= 0)
		close(server->listener);
	pthread_mutex_destroy(&server->lock);
	free(server);
}

const char *server_address(const struct server *server)
{
	return server->token.address;
}

const char *server_ticket(const struct server *server)
{
	return server->ticket.address;
}

const char *call_argument(const struct call *call, const char *name)
{
	return lib.MHD_lookup_connection_value(call->connection, MHD_GET_ARGUMENT_KIND, name);
}
