/* Tells trip-svc when the drivers' states must all be sent again. */
#pragma once

/* A state was acknowledged that some shard has missed. */
void epoch_spoil(void);
