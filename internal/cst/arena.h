#include <stddef.h>

// An Arena serves all of tree-sitter's allocations during one parse, and is
// released at once. That saves the walk which frees a tree, and bounds its size.
typedef struct {
  char *next, *end;
  void *chunks;   // each starts with a pointer to the one before
  void *spare[64]; // freed blocks, by class
  size_t room;
  size_t full; // set once room is used up; the parser reads it as its cancellation flag
} Arena;

// arena_install makes tree-sitter allocate here. Call it once, before any parse.
void arena_install(void);
void arena_open(Arena *arena, size_t room);
void arena_close(Arena *arena);
