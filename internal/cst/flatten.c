//go:build cgo

// Parses a file and copies its tree into one array, in a single call from Go.
#include <stdlib.h>
#include "arena.h"
#include "flatten.h"

// The binding does not export its header, so these restate the ABI of its pinned version.
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;

void *ts_parser_new(void);
void ts_parser_delete(void *parser);
bool ts_parser_set_language(void *parser, const void *language);
void ts_parser_set_timeout_micros(void *parser, uint64_t micros);
void *ts_parser_parse_string(void *parser, const void *old, const char *text, uint32_t length);
void ts_parser_set_cancellation_flag(void *parser, const size_t *flag);
TSNode ts_tree_root_node(const void *tree);
TSTreeCursor ts_tree_cursor_new(TSNode node);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *cursor);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *cursor);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *cursor);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *cursor);
bool ts_tree_cursor_goto_parent(TSTreeCursor *cursor);
uint16_t ts_node_symbol(TSNode node);
uint32_t ts_node_start_byte(TSNode node);
uint32_t ts_node_end_byte(TSNode node);
uint32_t ts_node_descendant_count(TSNode node);
bool ts_node_is_named(TSNode node);
bool ts_node_is_missing(TSNode node);

// Copies the named nodes in preorder. While a node is open, its next holds its parent.
static int copy(TSTreeCursor *cursor, Flat *flat, uint32_t max_depth) {
  uint32_t open = 0, depth = 0;
  for (;;) {
    TSNode node = ts_tree_cursor_current_node(cursor);
    bool missing = ts_node_is_missing(node);
    if (missing || ts_node_is_named(node)) {
      uint32_t at = flat->count++;
      flat->nodes[at] = (FlatNode){ts_node_start_byte(node), ts_node_end_byte(node), at + 1, ts_node_symbol(node),
                                   (uint8_t)ts_tree_cursor_current_field_id(cursor), missing};
      if (ts_tree_cursor_goto_first_child(cursor)) {
        if (++depth > max_depth) return FLAT_TOO_DEEP;
        flat->nodes[at].next = open;
        open = at;
        continue;
      }
    }
    while (!ts_tree_cursor_goto_next_sibling(cursor)) {
      if (!ts_tree_cursor_goto_parent(cursor)) return FLAT_OK;
      uint32_t parent = flat->nodes[open].next;
      flat->nodes[open].next = flat->count;
      open = parent;
      depth--;
    }
  }
}

Flat flatten(const void *language, const char *text, uint32_t length, uint32_t max_depth, uint32_t room, uint64_t micros) {
  Flat flat = {NULL, 0, FLAT_GAVE_UP};
  Arena arena;
  arena_open(&arena, room);
  void *parser = ts_parser_new();
  ts_parser_set_cancellation_flag(parser, &arena.full);
  ts_parser_set_language(parser, language);
  ts_parser_set_timeout_micros(parser, micros);
  void *tree = ts_parser_parse_string(parser, NULL, text ? text : "", length);
  if (tree) {
    TSNode root = ts_tree_root_node(tree);
    flat.nodes = malloc(sizeof(FlatNode) * ((size_t)ts_node_descendant_count(root) + 1));
    if (flat.nodes) {
      TSTreeCursor cursor = ts_tree_cursor_new(root);
      flat.status = copy(&cursor, &flat, max_depth);
    }
  } else if (arena.full) {
    flat.status = FLAT_TOO_LARGE;
  }
  ts_parser_delete(parser); // the grammar's scanner is not in the arena
  arena_close(&arena);
  return flat;
}
