#include <stdbool.h>
#include <stdint.h>

// Laid out as the Go type node.
typedef struct {
  uint32_t start, end, next;
  uint16_t kind;
  uint8_t field, missing;
} FlatNode;

enum { FLAT_OK, FLAT_TOO_DEEP, FLAT_TOO_LARGE, FLAT_GAVE_UP };

typedef struct {
  FlatNode *nodes; // the caller frees it
  uint32_t count;
  int status;
} Flat;

Flat flatten(const void *language, const char *text, uint32_t length, uint32_t max_depth, uint32_t room, uint64_t micros);

uint32_t ts_language_symbol_count(const void *language);
uint32_t ts_language_field_count(const void *language);
const char *ts_language_symbol_name(const void *language, uint16_t symbol);
const char *ts_language_field_name_for_id(const void *language, uint16_t field);
