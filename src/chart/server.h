/*
 * HTTP on the loopback address, for one user. Other users of the machine lack the random token in
 * its address, and other sites that the browser visits lack that and the right Host.
 */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* One request, and the reply that the handler fills in. */
struct call {
	struct MHD_Connection *connection;
	const char *path; /* what follows the token and its slash */
	void *owner;	  /* of the server */
	const char *type; /* of the body; NULL if there is no such page */
	struct text body;
	int pipe; /* if it is not 0, the body is read from this, which is then closed */
	struct error failure;
};

/* It is never called twice at once. */
typedef void server_handler(struct call *call);

struct server;

/* Port 0 is any free one. It listens at once, but calls wait until server_start(). */
struct server *server_open(unsigned port, struct error *err);
bool server_start(struct server *server, server_handler *handler, void *owner, struct error *err);
void server_close(struct server *server);

const char *server_address(const struct server *server);
/* Leads to that address once. It may be shown to others, as a browser's command line is. */
const char *server_ticket(const struct server *server);

/* The value of an argument in the address, or NULL. */
const char *call_argument(const struct call *call, const char *name);
