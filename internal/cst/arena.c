//go:build cgo

#include <stdlib.h>
#include <string.h>
#include "arena.h"

void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));

// A block follows a word that holds its class. Classes step by 16 bytes up to SMALL, then double.
enum { WORD = 8, STEP = 16, SMALL = 32, CHUNK = 1 << 20 };

// A call from Go stays on one thread. Each keeps its first chunk, which is enough for most files.
static _Thread_local Arena *current;
static _Thread_local char *kept;

static size_t class_size(size_t c) { return c <= SMALL ? c * STEP : (size_t)(SMALL * STEP) << (c - SMALL); }

static size_t *class_of(void *block) { return (size_t *)((char *)block - WORD); }

static char *must(void *memory) {
  if (!memory) abort(); // as tree-sitter's own allocator does
  return memory;
}

static void grow(Arena *a, size_t need) {
  size_t size = need + WORD > CHUNK ? need + WORD : CHUNK;
  char *chunk = must(malloc(size));
  *(void **)chunk = a->chunks;
  a->chunks = chunk;
  a->next = chunk + WORD;
  a->end = chunk + size;
  if (size > a->room) a->full = 1;
  else a->room -= size;
}

static void *take(size_t size) {
  Arena *a = current;
  if (!a) return must(malloc(size + 1));
  size_t c = (size + WORD + STEP - 1) / STEP;
  if (c > SMALL) {
    for (c = SMALL; class_size(c) < size + WORD; c++) {}
  }
  void *block = a->spare[c];
  if (block) {
    a->spare[c] = *(void **)block;
    return block;
  }
  if ((size_t)(a->end - a->next) < class_size(c)) grow(a, class_size(c));
  block = a->next + WORD;
  a->next += class_size(c);
  *class_of(block) = c;
  return block;
}

static void give_back(void *block) {
  Arena *a = current;
  if (!a) {
    free(block);
  } else if (block) {
    *(void **)block = a->spare[*class_of(block)];
    a->spare[*class_of(block)] = block;
  }
}

static void *take_zeroed(size_t count, size_t size) { return memset(take(count * size), 0, count * size); }

static void *resize(void *block, size_t size) {
  if (!current) return must(realloc(block, size + 1));
  if (!block) return take(size);
  size_t old = class_size(*class_of(block)) - WORD;
  if (size <= old) return block;
  void *larger = memcpy(take(size), block, old);
  give_back(block);
  return larger;
}

void arena_install(void) { ts_set_allocator(take, take_zeroed, resize, give_back); }

void arena_open(Arena *arena, size_t room) {
  if (!kept) kept = must(malloc(CHUNK));
  *arena = (Arena){.next = kept + WORD, .end = kept + CHUNK, .room = room};
  current = arena;
}

void arena_close(Arena *arena) {
  current = NULL;
  while (arena->chunks) {
    void *chunk = arena->chunks;
    arena->chunks = *(void **)chunk;
    free(chunk);
  }
}
