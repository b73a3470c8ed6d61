package store

// The limits on users' SQL. Each is far above real use.
const (
	// MaxWork is the steps of SQLite's virtual machine that one statement may take: about a second.
	MaxWork = 100_000_000
	// WorkPerRow is what a query over all services gets on top, for each row of the tables that it names.
	WorkPerRow = 2_000
	// MaxValue is the bytes in one text or blob.
	MaxValue = 10 << 20
	// MaxOutput is the bytes that one statement may return or change.
	MaxOutput = 128 << 20
	// MaxMemory is the bytes that one statement may hold.
	MaxMemory = 512 << 20
	// MaxDatabase is the bytes in one service's database.
	MaxDatabase = 2 << 30
	// MaxColumns is the columns in one table or result.
	MaxColumns = 250
)
