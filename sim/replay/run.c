/* Holds the settings and the state of the one run that a process makes. */
#include "replay/run.h"

struct replay_settings settings;
struct run run = { .operator= { "replay-operator", ROLE_OPERATOR } };
