// SQLite's allocator, which charges users' SQL for what it asks for.
#include "api.h"

enum { BYTES_PER_OP = 16 };

// A block begins with the size that was asked for. The room that malloc has really given differs from one platform to the next,
// and so would the budget, and how soon SQLite has to grow a block.
typedef int64_t header;

static header *header_of(void *p) { return (header *)p - 1; }

static void *after_header(header *block, int size) {
	if (!block) return 0;
	*block = size;
	return block + 1;
}

// Allocation counts as work too, or a loop over large blobs would take few steps and hours.
static int afford(int bytes) {
	conn *c = sg_running;
	if (!c) return 1;
	c->work_left -= bytes / BYTES_PER_OP;
	return (c->memory_left -= bytes) >= 0;
}

static int heap_size(void *p) { return *header_of(p); }

static void *heap_malloc(int n) { return afford(n) ? after_header(malloc(sizeof(header) + n), n) : 0; }

static void heap_free(void *p) {
	if (sg_running) sg_running->memory_left += heap_size(p);
	free(header_of(p));
}

static void *heap_realloc(void *p, int n) {
	int more = n - heap_size(p);
	return more <= 0 || afford(more) ? after_header(realloc(header_of(p), sizeof(header) + n), n) : 0;
}

static int heap_round_up(int n) { return (n + 7) & ~7; }

static int heap_init(void *unused) { return OK; }

const sqlite3_mem_methods sg_heap = {heap_malloc, heap_free, heap_realloc, heap_size, heap_round_up, heap_init};
