-- The port that this server listens on.
SHOW port;
