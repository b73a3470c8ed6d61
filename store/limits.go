package store

// The limits on users' SQL. Each is far above real use.
const (
	// MaxWork is the steps of SQLite's virtual machine that one statement may take: about a second.
	MaxWork = 100_000_000
	// WorkPerRow is what a query over all services gets on top, for each row of the tables that it names.
	WorkPerRow = 2_000
	// FreeWork is what each schema, transaction or query may take however many there are.
	// MaxExtraWork is what those of one Budget may take beyond that.
	FreeWork     = 2_000_000
	MaxExtraWork = 500_000_000
	// MaxValue is the bytes in one text or blob.
	MaxValue = 10 << 20
	// MaxOutput is the bytes that one statement may return, or one transaction change.
	MaxOutput = 64 << 20
	// MaxMemory is the bytes that one statement may hold.
	MaxMemory = 512 << 20
	// MaxDatabase is the bytes in one service's database.
	MaxDatabase = 512 << 20
	// MaxData is the bytes that all the databases of one Budget may gain, beyond FreeData for each commit.
	MaxData  = 256 << 20
	FreeData = 500
	// MaxColumns is the columns in one table or result.
	MaxColumns = 250
)
