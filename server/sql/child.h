/* The child's side of protocol.h. */
#pragma once

/* Returns the exit status. */
int sql_child_main(void);
