/* What a call is made of. For io/ only. */
#pragma once

#include "io/redis/redis.h"

struct redis_script {
    const char *text;
    char *sha1;
};

struct redis_command {
    struct redis_call *call;
    const struct redis_script *script;
    size_t start, end; /* of its arguments in the call's text */
    size_t count;
    size_t key_start, key_length; /* of its second argument, which says where it goes */
    bool goes_anywhere;
    struct redis_node *asked; /* that a redirect has sent it to, for this once */
    int64_t sent_us;          /* to the node that has it now */
};

struct redis_call {
    struct request *request;
    GString *text;
    GArray *commands;
    bool is_partial;

    struct redisReply **replies;
    size_t unanswered;
    const char *lost_cause; /* of a command that got no reply */
    bool may_have_run;
    bool met_full_node; /* one that refused a command for want of memory */
    redis_step then;
    int64_t sent_us;
};

void redis_scripts_load(void);

/* The start of the command in the protocol, which its arguments follow. */
GString *command_head(const struct redis_command *command, bool with_source);
